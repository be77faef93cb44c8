"""Were score columns that have no names given to the right classes?"""

import math
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array, spread
from ..core.assignment import best_pairs

_ROWS = 10_000
_MOST_CLASSES = 300
"""Every column is tried for every class, so the time grows with the square of their number."""


def _fits(positive: Array, score: Array) -> Array:
    """How many standard errors above chance each column ranks each class's rows (Mann-Whitney).

    Both inputs have the shape (rows, classes), and the result has the shape (classes, columns).
    """
    rows = len(score)
    ordered = np.sort(score, axis=0)
    ranks = np.column_stack(
        [
            (np.searchsorted(column, own, "left") + np.searchsorted(column, own, "right") - rows) / 2
            for column, own in zip(ordered.T, score.T, strict=True)
        ]
    )  # from the middle rank, with ties sharing theirs
    sizes = positive.sum(axis=0)
    errors = np.sqrt(np.maximum(sizes * (rows - sizes), 1) * (rows + 1) / 12)
    return (positive.T @ ranks) / errors[:, None]


def better_order(positives: Sequence[Array], scores: Sequence[Array]) -> list[int] | None:
    """For each class, the place of its column, if some order fits far better than the one given."""
    count = len(scores)
    if not 1 < count <= _MOST_CLASSES:
        return None
    rows = spread(len(scores[0]), _ROWS)
    positive = np.column_stack([one[rows] for one in positives]).astype(float)
    fits = _fits(positive, np.column_stack([one[rows] for one in scores]))
    classes, columns = np.indices(fits.shape).reshape(2, -1)
    best = best_pairs(classes, columns, fits.ravel())
    moved = [place for place in range(count) if best[place] != place]
    if not moved:
        return None
    given = np.mean([fits[place, place] for place in moved])
    better = np.mean([fits[place, best[place]] for place in moved])
    luck = math.sqrt(2 * math.log(count**2))  # about the highest of so many fits, where the scores are random
    if better > luck + 2 and given < better / 4:
        return [best[place] for place in range(count)]
    return None
