"""Vectors with classes: each query ranks a gallery by similarity, one block of queries at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
import polars as pl

from ..core.arrays import Array
from ..core.errors import InputError, check_choice
from ..core.memo import memoize
from ..core.notes import Fix, Option
from ..core.text import counted
from ..core.threads import in_threads, one_blas_thread
from .costs import DISTANCES, Costs, chunks
from .hit_order import hit_order
from .hits import Hits, Rankings, RelevanceRules
from .lists import encode, exact_key

_BLOCK_PAIRS = 8_000_000
_BLOCK_QUERIES = 256
_BLOCK_HITS = 1_000_000


@dataclass(frozen=True, eq=False)
class Vectors:
    """One side of a search. ``values`` has shape (vectors, dimensions), and the rest one entry for each vector."""

    name: str
    values: Array
    labels: Array
    ids: list[str] | None = None
    notes: tuple[str, ...] = ()
    cameras: Array | None = None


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

    @cached_property
    def _costs(self) -> Costs:
        return Costs(self.own.values, self.gallery.values, self.distance)

    def _is_relevant(self, rows: Array) -> Array:
        """Which gallery items have each query's class, as (queries, gallery)."""
        narrow = np.min_scalar_type(len(self.class_names))  # which compares more quickly
        return self.labels[rows, None].astype(narrow) == self.gallery_labels.astype(narrow)

    def _left_out(self, rows: Array, is_relevant: Array) -> Array:
        """Positions in the flattened ``is_relevant``: each query itself, and the items of its class and camera."""
        present = np.flatnonzero(self.selves[rows] >= 0)
        selves = present * is_relevant.shape[1] + self.selves[rows[present]]
        if self.cameras is None:
            return selves
        gallery_cameras = self.cameras[-len(self.gallery_labels) :]
        return np.append(selves, np.flatnonzero(is_relevant & (self.cameras[rows, None] == gallery_cameras)))

    def _hits(self, costs: Costs, rows: Array) -> Hits:
        is_relevant = self._is_relevant(rows)
        order = hit_order(costs, rows, is_relevant=is_relevant, left_out=self._left_out(rows, is_relevant))
        positions = np.flatnonzero(order.is_hit)
        row_starts = np.arange(len(rows) + 1) * len(self.gallery_labels)
        counts = np.diff(np.searchsorted(positions, row_starts))
        positions -= (row_starts[:-1] - 1).repeat(counts)  # which makes them ranks, from 1
        return Hits(
            query=np.arange(len(rows)).repeat(counts),
            rank=positions,
            relevant=counts,
            first_class=np.where(order.first_item >= 0, self.gallery_labels[order.first_item], -1),
        )

    def blocks(self, rules: RelevanceRules) -> Iterator[Hits]:
        largest_class = int(np.bincount(self.gallery_labels).max())
        step = max(1, min(_BLOCK_QUERIES, _BLOCK_PAIRS // max(self.gallery.values.shape), _BLOCK_HITS // largest_class))
        queries = np.arange(len(self.labels))
        blocks = (queries[start : start + step] for start in range(0, len(queries), step))
        costs = Costs(self.own.values, self.gallery.values, self.distance)  # so that what it keeps ends with the pass
        with one_blas_thread():
            yield from in_threads(partial(self._hits, costs), blocks)

    def ranking(self, query: int, rules: RelevanceRules) -> pd.DataFrame:
        rows = np.array([query])
        costs = self._costs.exact(rows)[0]
        costs[self._left_out(rows, self._is_relevant(rows))] = np.inf
        order = np.argsort(costs, kind="stable")[: np.count_nonzero(costs < np.inf)]
        if self.gallery.ids is None:
            items = (order + 1).astype(str)
        else:
            items = np.array(self.gallery.ids, object)[order]
        return pd.DataFrame(
            {
                "item": items,
                "class": np.array(self.class_names, object)[self.gallery_labels[order]],
                "score": self._costs.scores(query, costs[order]),
                "hit": self.gallery_labels[order] == self.labels[query],
            }
        )


def _check(side: Vectors, distance: str) -> None:
    """Raises an error unless there is a label for each vector, and each vector can be compared."""
    values = side.values
    if len(values) != len(side.labels) or not values.size:
        raise InputError(
            f"{side.name} has {counted(len(values), 'vector')}, with {counted(len(side.labels), 'label')}. "
            "Give one label for each vector, with vectors as rows."
        )
    for chunk in chunks(values):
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
