"""Pairing the things of one list with those of another, by how well each pair fits."""

import numpy as np

from .arrays import Array


def best_pairs(rows: Array, columns: Array, fits: Array) -> dict[int, int]:
    """A column for each row, with none used twice. The three arrays list the candidate pairs.

    The best-fitting pair is taken first. That is the best assignment wherever one stands out clearly, and no other is
    ever offered.
    """
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    order = np.argsort(-fits, kind="stable")
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return pairs
