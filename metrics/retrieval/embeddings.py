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
    name: str
    values: Array
    labels: Array
    ids: list[str] | None = None
    notes: tuple[str, ...] = ()
    cameras: Array | None = None


def _chunks(values: Array) -> Iterator[slice]:
    step = max(1, _CHUNK_VALUES // values.shape[1])
    return (slice(start, start + step) for start in range(0, len(values), step))


@dataclass(eq=False)
class Embeddings(Rankings):
    """Without a gallery, each vector is searched for among all the others."""

    name: str
    own: Vectors
    other: Vectors | None = None
    distance: str = "cosine"
    key: Callable[[object], str] = exact_key

    def __post_init__(self) -> None:
        check_choice(self.distance, DISTANCES, "distance")
        own, self.gallery = self.own, self.other or self.own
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
            return (
                f"The label of row {row + 1} of {own.name}"
                if row < count
                else f"The label of gallery row {row - count + 1}"
            )

        codes, self.class_names, notes = encode(
            np.concatenate([s.labels.astype(object) for s in sides]), place, self.key
        )
        self.labels, self.gallery_labels = codes[:count], codes[-len(self.gallery.values) :]
        self.queries = own.ids or [str(row) for row in range(1, count + 1)]
        self.classes = [self.class_names[label] for label in self.labels]
        self.selves = np.arange(count) if self.other is None else _selves(own, self.other)
        self.cameras = _cameras(sides, self.key)
        if self.cameras is not None:
            notes.append("As in Market-1501, a result with the query's class and camera is taken out before counting.")
        self.depth = len(self.gallery.values) - int((self.selves >= 0).all())
        if self.other is not None and (found := int(np.count_nonzero(self.selves >= 0))):
            notes.append(
                f"The gallery holds {counted(found, 'query', 'queries')} too, each left out of its own results."
            )
        self.notes = tuple(dict.fromkeys([*(note for side in sides for note in side.notes), *notes]))

    @property
    def documents(self) -> pl.Series:
        return pl.Series(self.gallery.ids or [str(row + 1) for row in range(len(self.gallery.values))])

    @memoize(keep=1)
    def at_distance(self, distance: str) -> Embeddings:
        return replace(self, distance=distance)

    def _exact(self, values: Array) -> Array:
        """In float64. Distances are taken from the first vector, so that a large offset costs no digits."""
        if self.distance == "euclidean":
            return np.subtract(values, self.gallery.values[0], dtype=np.float64)
        return values.astype(np.float64, copy=False)

    @cached_property
    def _squares(self) -> Array:
        parts = (self._exact(self.gallery.values[chunk]) for chunk in _chunks(self.gallery.values))
        return np.concatenate([np.einsum("ij,ij->i", part, part) for part in parts])

    @cached_property
    def _copies(self) -> tuple[Array, Array]:
        """Gallery vectors that repeat an earlier one, and that one. A matrix product may round them differently."""
        seen: dict[bytes, int] = {}
        rows = enumerate(self.gallery.values)
        first = np.array([seen.setdefault(hashlib.blake2b((row + 0).tobytes()).digest(), index) for index, row in rows])
        copies = np.flatnonzero(first != np.arange(len(first)))
        return copies, first[copies]

    def _costs(self, rows: slice) -> Array:
        """[query, gallery item], ordered as distance is. Equal angles and distances of whole numbers come out equal."""
        queries = self._exact(self.own.values[rows])
        costs = np.empty((len(queries), len(self.gallery.values)))
        for chunk in _chunks(self.gallery.values):
            np.matmul(-queries, self._exact(self.gallery.values[chunk]).T, out=costs[:, chunk])
        if self.distance == "cosine":
            for row in costs:
                row *= np.abs(row)  # the signed square needs no root
                row /= self._squares
        elif self.distance == "euclidean":
            costs += self._squares / 2
        copies, originals = self._copies
        costs[:, copies] = costs[:, originals]
        present = np.flatnonzero(self.selves[rows] >= 0)
        costs[present, self.selves[rows][present]] = np.inf
        if self.cameras is not None:
            ours, theirs = self.cameras[: len(self.labels)][rows], self.cameras[-len(self.gallery_labels) :]
            costs[(ours[:, None] == theirs) & (self.labels[rows, None] == self.gallery_labels)] = np.inf
        return costs

    def blocks(self, rules: RelevanceRules) -> Iterator[Hits]:
        sizes = np.bincount(self.gallery_labels, minlength=len(self.class_names))
        members = np.split(np.argsort(self.gallery_labels, kind="stable"), sizes.cumsum()[:-1])
        step = max(1, min(_BLOCK_PAIRS // max(self.gallery.values.shape), _BLOCK_HITS // int(sizes.max())))

        def ranks(costs: Array, labels: Array) -> list[tuple[Array, int]]:
            """With the class of the first result."""
            return [
                (_ranks(row, members[label]), self.gallery_labels[best] if row[best := row.argmin()] < np.inf else -1)
                for row, label in zip(costs, labels, strict=True)
            ]

        with ThreadPoolExecutor(2) as pool:
            for start in range(0, len(self.labels), step):
                rows = slice(start, start + step)
                halves = pool.map(ranks, np.array_split(self._costs(rows), 2), np.array_split(self.labels[rows], 2))
                found, first = zip(*(pair for half in halves for pair in half), strict=True)
                counts = np.array([len(row) for row in found])
                yield Hits(np.arange(len(found)).repeat(counts), np.concatenate(found), counts, None, np.array(first))

    def ranking(self, query: int, rules: RelevanceRules) -> pd.DataFrame:
        costs = self._costs(slice(query, query + 1))[0]
        order = np.argsort(costs, kind="stable")[: np.count_nonzero(costs < np.inf)]
        square, costs = (self._exact(self.own.values[query]) ** 2).sum(), costs[order]
        if self.distance == "euclidean":
            score = np.sqrt(np.maximum(2 * costs + square, 0))
        else:
            score = -np.sign(costs) * np.sqrt(np.abs(costs) / square) if self.distance == "cosine" else -costs
        return pd.DataFrame(
            {
                "item": (order + 1).astype(str)
                if self.gallery.ids is None
                else np.array(self.gallery.ids, object)[order],
                "class": np.array(self.class_names, object)[self.gallery_labels[order]],
                "score": score,
                "hit": self.gallery_labels[order] == self.labels[query],
            }
        )


def _ranks(costs: Array, members: Array) -> Array:
    """The ranks of a query's relevant items. Sorting bare values is enough, except where they are tied."""
    own = np.sort(costs[members])
    own = own[: np.searchsorted(own, np.inf)]  # without the query itself, and junk
    everything = np.sort(costs)
    before = np.searchsorted(everything, own)
    tied = (everything.take(before + 1, mode="clip") == own) & (before + 1 < len(costs))
    if tied.any():  # gallery order decides
        values = np.unique(own[tied])
        sharing = np.flatnonzero(np.isin(costs, values))
        sharing = sharing[np.argsort(costs[sharing], kind="stable")]
        offset = np.arange(len(sharing)) - np.searchsorted(costs[sharing], costs[sharing])
        relevant = np.zeros(len(costs), bool)
        relevant[members] = True
        before[tied] += offset[relevant[sharing]]
    return before + 1


def _check(side: Vectors, distance: str) -> None:
    values = side.values
    if len(values) != len(side.labels) or not values.size:
        raise InputError(
            f"{side.name} has {counted(len(values), 'vector')}, with {counted(len(side.labels), 'label')}. "
            "Give one label for each vector, with vectors as rows."
        )
    for chunk in _chunks(values):
        largest = np.abs(values[chunk], dtype=np.float64).max(axis=1)
        for bad, problem, fix in (
            (~np.isfinite(largest), "holds NaN or infinity. Recompute it, or leave it out", None),
            (
                (largest > 1e60) | ((largest > 0) & (largest < 1e-60)),
                "is too large or small to compare. Rescale it",
                None,
            ),
            (
                (largest == 0) & (distance == "cosine"),
                "is all zero, so it has no direction for cosine",
                Fix("Leave it out, or choose another distance", Option.DISTANCE),
            ),
        ):
            if bad.any():
                place = f"{side.name}, vector {chunk.start + bad.argmax() + 1:,} (counting from 1)"
                raise InputError(f"{place} {problem}.", fix)


def _cameras(sides: Sequence[Vectors], key: Callable[[object], str]) -> Array | None:
    """A number for each vector of each side, end to end."""
    given = [side.cameras.astype(object) for side in sides if side.cameras is not None]
    if not given:
        return None
    for side, option in zip(sides, (Option.CAMERAS, Option.GALLERY_CAMERAS), strict=False):
        if side.cameras is None or len(side.cameras) != len(side.values):
            count = counted(0 if side.cameras is None else len(side.cameras), "camera")
            fact = f"{side.name} has {counted(len(side.values), 'vector')}, with {count}."
            raise InputError(fact, Fix("Give one camera for each vector", option))
    return encode(np.concatenate(given), lambda row: f"Camera number {row + 1:,}", key)[0]


def _selves(queries: Vectors, gallery: Vectors) -> Array:
    """Each query's own row in the gallery: the one with its id and its vector, or -1."""
    count = len(queries.values)
    if queries.ids is None or gallery.ids is None:
        return np.arange(count) if np.array_equal(queries.values, gallery.values) else np.full(count, -1)
    rows = {name: row for row, name in enumerate(gallery.ids)}
    return np.array(
        [
            rows[name] if name in rows and np.array_equal(vector, gallery.values[rows[name]]) else -1
            for name, vector in zip(queries.ids, queries.values, strict=True)
        ]
    )
