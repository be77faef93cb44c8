"""How far each gallery vector is from each query, as costs that are in the same order as the distances."""

import hashlib
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..core.arrays import Array

DISTANCES = {"cosine": "Cosine", "euclidean": "Euclidean", "dot": "Dot product"}
LARGEST_ROUNDED = 2**31 - 64
"""No rounded cost is further from 0. The rest of an int32's range is left for the caller."""
_CHUNK_VALUES = 1 << 17
_KEPT_VALUES = 1 << 23
"""How much of the gallery is kept as float64, between one block of queries and the next."""


def chunks(values: Array) -> Iterator[slice]:
    """Slices of rows that are small enough to stay in the processor's cache as float64."""
    step = max(1, _CHUNK_VALUES // values.shape[1])
    return (slice(start, start + step) for start in range(0, len(values), step))


class Costs:
    """The costs between queries and a gallery, both of the shape (vectors, dimensions).

    Terms that are the same for all of a query's items are dropped, and no root is taken, so equal angles and distances
    of whole numbers come out equal. tests/retrieval/test_embeddings.py checks the order against scikit-learn's.
    """

    def __init__(self, queries: Array, gallery: Array, distance: str) -> None:
        self._queries = queries
        self._gallery = gallery
        self._distance = distance
        self._kept_factors: dict[int, Array] = {}

    def _float64(self, values: Array) -> Array:
        """The values in float64. Distances are taken from the first vector, so that a large offset costs no digits."""
        if self._distance == "euclidean":
            return np.subtract(values, self._gallery[0], dtype=np.float64)
        return values.astype(np.float64, copy=False)

    @cached_property
    def _squares(self) -> Array:
        """Each gallery vector's squared length."""
        parts = (self._float64(self._gallery[chunk]) for chunk in chunks(self._gallery))
        return np.concatenate([np.einsum("ij,ij->i", part, part) for part in parts])

    @cached_property
    def _copies(self) -> tuple[Array, Array]:
        """Gallery vectors that repeat an earlier one, and that one. A matrix product may round them differently."""
        seen: dict[bytes, int] = {}
        first = np.empty(len(self._gallery), np.int64)
        for index, row in enumerate(self._gallery):
            digest = hashlib.blake2b((row + 0).tobytes()).digest()  # adding 0 turns -0.0 into 0.0
            first[index] = seen.setdefault(digest, index)
        copies = np.flatnonzero(first != np.arange(len(first)))
        return copies, first[copies]

    def _finish(self, products: Array, squares: Array) -> None:
        """Turn one query's negated dot products into costs, in place. ``squares`` are those of their items."""
        if self._distance == "cosine":
            products *= np.abs(products)  # the signed square needs no root
            products /= squares
        elif self._distance == "euclidean":
            products += squares / 2  # |q - g|² / 2, less the constant |q|² / 2

    def exact(self, rows: Array) -> Array:
        """The costs of these queries, as (queries, gallery)."""
        negated = -self._float64(self._queries[rows])
        costs = np.empty((len(negated), len(self._gallery)))
        for chunk in chunks(self._gallery):
            np.matmul(negated, self._float64(self._gallery[chunk]).T, out=costs[:, chunk])
        for row in costs:
            self._finish(row, self._squares)
        copies, originals = self._copies
        costs[:, copies] = costs[:, originals]
        return costs

    def exact_of(self, query: int, items: Array) -> Array:
        """One query's costs for a few items. Each is added up in the same way, so copies come out equal."""
        costs = -(self._float64(self._gallery[items]) * self._float64(self._queries[query])).sum(axis=1)
        self._finish(costs, self._squares[items])
        return costs

    def rounded(self, rows: Array) -> Array:
        """Costs in the same order as the exact ones but for rounding, as int32 of the shape (queries, gallery).

        Each query's are stretched to fill the range, by a bound that the Cauchy-Schwarz inequality gives.
        """
        negated = -self._float64(self._queries[rows])
        bound = np.linalg.norm(negated, axis=1)
        if self._distance != "cosine":
            bound *= np.sqrt(self._squares.max())
        if self._distance == "euclidean":
            bound += self._squares.max() / 2
            negated = np.column_stack([negated, np.ones(len(negated))])  # to meet the column of squares below
        stretched = negated * (LARGEST_ROUNDED / np.where(bound > 0, bound, 1))[:, None]
        costs = np.empty((len(negated), len(self._gallery)), np.int32)
        for chunk in chunks(self._gallery):
            costs[:, chunk] = stretched @ self._factors(chunk)
        return costs

    def _factors(self, chunk: slice) -> Array:
        """A chunk of the gallery as columns, whose plain products with the queries are in the order of the costs."""
        if chunk.start in self._kept_factors:
            return self._kept_factors[chunk.start]
        items = self._float64(self._gallery[chunk])
        if self._distance == "cosine":
            items = items * self._squares[chunk, None] ** -0.5
        elif self._distance == "euclidean":
            items = np.column_stack([items, self._squares[chunk] / 2])
        if chunk.start * items.shape[1] < _KEPT_VALUES:
            self._kept_factors[chunk.start] = items.T
        return items.T

    def scores(self, query: int, costs: Array) -> Array:
        """The distances or similarities that a query's exact costs stand for."""
        square = (self._float64(self._queries[query]) ** 2).sum()
        if self._distance == "euclidean":
            return np.sqrt(np.maximum(2 * costs + square, 0))
        if self._distance == "cosine":
            return -np.sign(costs) * np.sqrt(np.abs(costs) / square)
        return -costs
