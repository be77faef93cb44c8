"""Which points of a large curve to draw. Numbers never come from these."""

from itertools import pairwise

import numpy as np

from ...core.arrays import Array
from ...core.curve import CountCurve
from ...core.memo import memoize


@memoize()
def drawn_rises(curve: CountCurve, strips: int) -> Array:
    """In each strip of recall, the first and last rise and those with the lowest and highest precision."""
    recall_steps = curve.recall_steps
    if len(recall_steps.tp) <= 4 * strips:
        return np.arange(len(recall_steps.tp))
    strip_starts = np.searchsorted(recall_steps.tp, np.linspace(0, recall_steps.tp[-1], strips)[:-1])
    edges = np.unique([*strip_starts, len(recall_steps.tp)])
    drawn = []
    for start, stop in pairwise(edges):
        precision = recall_steps.precision[start:stop]
        drawn += [start, stop - 1, start + precision.argmin(), start + precision.argmax()]
    return np.unique(drawn)


def drawn_rows(curve: CountCurve, strips: int) -> Array:
    """Every row of a short curve. Of a long one, the drawn rises, the dip before each, and the end."""
    if len(curve.tp) <= 4 * strips:
        return np.arange(len(curve.tp))
    rows = curve.rise_rows[drawn_rises(curve, strips)]
    return np.unique(np.concatenate((rows, np.maximum(rows - 1, 0), [len(curve.tp) - 1])))
