"""Vectors with classes: each query ranks a gallery by similarity, one block of queries at a time."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import polars as pl

from ..core.arrays import Array
from ..core.errors import Fix, InputError, Option, check_choice, counted
from ..core.memo import memoize
from .hits import Hits, Rankings, RelevanceRules
from .lists import encode, exact_key

DISTANCES = {"cosine": "Cosine", "euclidean": "Euclidean", "dot": "Dot product"}
_BLOCK_PAIRS = 6_000_000
_BLOCK_HITS = 1_000_000
_CHUNK_VALUES = 4_000_000


@dataclass(frozen=True, eq=False)
class Vectors:
    """One side of a search. ``values`` has shape (vectors, dimensions), and the rest one entry for each vector."""

    name: str
    values: Array
    labels: Array
    ids: list[str] | None = None
    notes: tuple[str, ...] = ()
    cameras: Array | None = None


def _chunks(values: Array) -> Iterator[slice]:
    """Slices of rows that are small enough to be copied as float64."""
    step = max(1, _CHUNK_VALUES // values.shape[1])
    return (slice(start, start + step) for start in range(0, len(values), step))


@dataclass(eq=False)
class Embeddings(Rankings):
    """Rankings of a gallery by its similarity to each query. An item is relevant if it has the query's class.

    ``own`` holds the queries and ``other`` the gallery. Without one, each vector is searched for among all the others.
    """

    name: str
    own: Vectors
    other: Vectors | None = None
    distance: str = "cosine"
    key: Callable[[object], str] = exact_key

    def __post_init__(self) -> None:
        check_choice(self.distance, DISTANCES, "distance")
        own = self.own
        self.gallery = self.other or own
        sides = (own,) if self.other is None else (own, self.other)
        for side in sides:
            _check(side, self.distance)
        if own.values.shape[1] != self.gallery.values.shape[1]:
            raise InputError(
                f"{own.name} has {own.values.shape[1]:,} numbers a vector, and {self.gallery.name} has "
                f"{self.gallery.values.shape[1]:,}. Make both with the same model."
            )
        count = len(own.values)

        def place(row: int) -> str:
            if row < count:
                return f"The label of row {row + 1} of {own.name}"
            return f"The label of gallery row {row - count + 1}"

        every_label = np.concatenate([side.labels.astype(object) for side in sides])
        codes, self.class_names, notes = encode(every_label, place, self.key)
        self.labels = codes[:count]
        self.gallery_labels = codes[-len(self.gallery.values) :]
        self.queries = own.ids or [str(row) for row in range(1, count + 1)]
        self.classes = [self.class_names[label] for label in self.labels]
        if self.other is None:
            self.selves = np.arange(count)
        else:
            self.selves = _selves(own, self.other)
        self.cameras = _cameras(sides, self.key)
        if self.cameras is not None:
            notes.append("As in Market-1501, a result with the query's class and camera is taken out before counting.")
        self.depth = len(self.gallery.values) - int((self.selves >= 0).all())
        in_gallery = int(np.count_nonzero(self.selves >= 0))
        if self.other is not None and in_gallery:
            notes.append(
                f"The gallery holds {counted(in_gallery, 'query', 'queries')} too, each left out of its own results."
            )
        self.notes = tuple(dict.fromkeys([*(note for side in sides for note in side.notes), *notes]))

    @property
    def documents(self) -> pl.Series:
        return pl.Series(self.gallery.ids or [str(row + 1) for row in range(len(self.gallery.values))])

    @memoize(keep=1)
    def at_distance(self, distance: str) -> Embeddings:
        """The same vectors, ranked by another distance."""
        return replace(self, distance=distance)

    def _exact(self, values: Array) -> Array:
        """The values in float64. Distances are taken from the first vector, so that a large offset costs no digits."""
        if self.distance == "euclidean":
            return np.subtract(values, self.gallery.values[0], dtype=np.float64)
        return values.astype(np.float64, copy=False)

    @cached_property
    def _squares(self) -> Array:
        """Each gallery vector's squared length."""
        parts = (self._exact(self.gallery.values[chunk]) for chunk in _chunks(self.gallery.values))
        return np.concatenate([np.einsum("ij,ij->i", part, part) for part in parts])

    @cached_property
    def _copies(self) -> tuple[Array, Array]:
        """Gallery vectors that repeat an earlier one, and that one. A matrix product may round them differently."""
        seen: dict[bytes, int] = {}
        first = np.empty(len(self.gallery.values), np.int64)
        for index, row in enumerate(self.gallery.values):
            digest = hashlib.blake2b((row + 0).tobytes()).digest()  # adding 0 turns -0.0 into 0.0
            first[index] = seen.setdefault(digest, index)
        copies = np.flatnonzero(first != np.arange(len(first)))
        return copies, first[copies]

    def _costs(self, rows: slice) -> Array:
        """Costs of shape (queries, gallery), which are ordered as distances are, and infinite for items left out.

        Terms that are the same for a whole row are dropped, and no root is taken, so equal angles and distances of
        whole numbers come out equal. tests/retrieval/test_embeddings.py checks the order against scikit-learn's.
        """
        queries = self._exact(self.own.values[rows])
        costs = np.empty((len(queries), len(self.gallery.values)))
        for chunk in _chunks(self.gallery.values):
            np.matmul(-queries, self._exact(self.gallery.values[chunk]).T, out=costs[:, chunk])
        if self.distance == "cosine":
            for row in costs:
                row *= np.abs(row)  # the signed square needs no root
                row /= self._squares
        elif self.distance == "euclidean":
            costs += self._squares / 2  # |q - g|² / 2, less the constant |q|² / 2
        copies, originals = self._copies
        costs[:, copies] = costs[:, originals]
        present = np.flatnonzero(self.selves[rows] >= 0)
        costs[present, self.selves[rows][present]] = np.inf
        if self.cameras is not None:
            query_cameras = self.cameras[: len(self.labels)][rows]
            gallery_cameras = self.cameras[-len(self.gallery_labels) :]
            is_junk = (query_cameras[:, None] == gallery_cameras) & (self.labels[rows, None] == self.gallery_labels)
            costs[is_junk] = np.inf
        return costs

    def blocks(self, rules: RelevanceRules) -> Iterator[Hits]:
        sizes = np.bincount(self.gallery_labels, minlength=len(self.class_names))
        members = np.split(np.argsort(self.gallery_labels, kind="stable"), sizes.cumsum()[:-1])
        step = max(1, min(_BLOCK_PAIRS // max(self.gallery.values.shape), _BLOCK_HITS // int(sizes.max())))

        def ranks(costs: Array, labels: Array) -> list[tuple[Array, int]]:
            """For each row of costs: the ranks of its hits, and the class of its first result, or -1."""
            results = []
            for row, label in zip(costs, labels, strict=True):
                best = row.argmin()
                first_class = self.gallery_labels[best] if row[best] < np.inf else -1
                results.append((_ranks(row, members[label]), first_class))
            return results

        with ThreadPoolExecutor(2) as pool:
            for start in range(0, len(self.labels), step):
                rows = slice(start, start + step)
                halves = pool.map(ranks, np.array_split(self._costs(rows), 2), np.array_split(self.labels[rows], 2))
                hit_ranks, first_classes = zip(*(pair for half in halves for pair in half), strict=True)
                counts = np.array([len(row) for row in hit_ranks])
                yield Hits(
                    query=np.arange(len(hit_ranks)).repeat(counts),
                    rank=np.concatenate(hit_ranks),
                    relevant=counts,
                    first_class=np.array(first_classes),
                )

    def _scores(self, query: int, costs: Array) -> Array:
        """The distances or similarities that a query's costs stand for."""
        square = (self._exact(self.own.values[query]) ** 2).sum()
        if self.distance == "euclidean":
            return np.sqrt(np.maximum(2 * costs + square, 0))
        if self.distance == "cosine":
            return -np.sign(costs) * np.sqrt(np.abs(costs) / square)
        return -costs

    def ranking(self, query: int, rules: RelevanceRules) -> pd.DataFrame:
        costs = self._costs(slice(query, query + 1))[0]
        order = np.argsort(costs, kind="stable")[: np.count_nonzero(costs < np.inf)]
        if self.gallery.ids is None:
            items = (order + 1).astype(str)
        else:
            items = np.array(self.gallery.ids, object)[order]
        return pd.DataFrame(
            {
                "item": items,
                "class": np.array(self.class_names, object)[self.gallery_labels[order]],
                "score": self._scores(query, costs[order]),
                "hit": self.gallery_labels[order] == self.labels[query],
            }
        )


def _ranks(costs: Array, members: Array) -> Array:
    """The ascending ranks, from 1, that a stable sort of one query's ``costs`` gives the gallery rows ``members``.

    Sorting bare values is quicker than an argsort, and is enough except where they are tied.
    ``test_equal_similarities_keep_gallery_order`` in tests/retrieval/test_embeddings.py has the slow version.
    """
    own = np.sort(costs[members])
    own = own[: np.searchsorted(own, np.inf)]  # without the query itself, and junk
    everything = np.sort(costs)
    before = np.searchsorted(everything, own)
    tied = (everything.take(before + 1, mode="clip") == own) & (before + 1 < len(costs))
    if tied.any():  # gallery order decides
        values = np.unique(own[tied])
        sharing = np.flatnonzero(np.isin(costs, values))
        sharing = sharing[np.argsort(costs[sharing], kind="stable")]
        # Each item's place among those with the same cost.
        offset = np.arange(len(sharing)) - np.searchsorted(costs[sharing], costs[sharing])
        relevant = np.zeros(len(costs), bool)
        relevant[members] = True
        before[tied] += offset[relevant[sharing]]
    return before + 1


def _check(side: Vectors, distance: str) -> None:
    """Raises an error unless there is a label for each vector, and each vector can be compared."""
    values = side.values
    if len(values) != len(side.labels) or not values.size:
        raise InputError(
            f"{side.name} has {counted(len(values), 'vector')}, with {counted(len(side.labels), 'label')}. "
            "Give one label for each vector, with vectors as rows."
        )
    for chunk in _chunks(values):
        largest = np.abs(values[chunk], dtype=np.float64).max(axis=1)
        is_extreme = (largest > 1e60) | ((largest > 0) & (largest < 1e-60))
        _refuse_any(side, chunk, ~np.isfinite(largest), "holds NaN or infinity. Recompute it, or leave it out")
        _refuse_any(side, chunk, is_extreme, "is too large or small to compare. Rescale it")
        if distance == "cosine":
            fix = Fix("Leave it out, or choose another distance", Option.DISTANCE)
            _refuse_any(side, chunk, largest == 0, "is all zero, so it has no direction for cosine", fix=fix)


def _refuse_any(side: Vectors, chunk: slice, is_bad: Array, problem: str, fix: Fix | None = None) -> None:
    """Raises an error that names the first bad vector of the chunk, if there is one."""
    if is_bad.any():
        place = f"{side.name}, vector {chunk.start + is_bad.argmax() + 1:,} (counting from 1)"
        raise InputError(f"{place} {problem}.", fix)


def _cameras(sides: Sequence[Vectors], key: Callable[[object], str]) -> Array | None:
    """The camera of each vector of each side as a number, end to end; or None if no side has cameras."""
    given = [side.cameras.astype(object) for side in sides if side.cameras is not None]
    if not given:
        return None
    for side, option in zip(sides, (Option.CAMERAS, Option.GALLERY_CAMERAS), strict=False):
        count = 0 if side.cameras is None else len(side.cameras)
        if count != len(side.values):
            fact = f"{side.name} has {counted(len(side.values), 'vector')}, with {counted(count, 'camera')}."
            raise InputError(fact, Fix("Give one camera for each vector", option))
    codes, _, _ = encode(np.concatenate(given), lambda row: f"Camera number {row + 1:,}", key)
    return codes


def _selves(queries: Vectors, gallery: Vectors) -> Array:
    """Each query's own row in the gallery: the one with its id and its vector, or -1."""
    selves = np.full(len(queries.values), -1)
    if queries.ids is None or gallery.ids is None:
        if np.array_equal(queries.values, gallery.values):
            return np.arange(len(selves))
        return selves
    rows = {name: row for row, name in enumerate(gallery.ids)}
    for query, (name, vector) in enumerate(zip(queries.ids, queries.values, strict=True)):
        if name in rows and np.array_equal(vector, gallery.values[rows[name]]):
            selves[query] = rows[name]
    return selves
