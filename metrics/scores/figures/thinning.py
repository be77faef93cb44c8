"""Which points of a large curve to draw. Numbers never come from these."""

from itertools import pairwise

import numpy as np

from ...core.arrays import Array
from ...core.curve import Curve
from ...core.memo import remembered


@remembered()
def drawn_rises(curve: Curve, strips: int) -> Array:
    """In each strip of recall, the first and last rise and those with the lowest and highest precision."""
    rises = curve.rises
    if len(rises.tp) <= 4 * strips:
        return np.arange(len(rises.tp))
    edges = np.unique([*np.searchsorted(rises.tp, np.linspace(0, rises.tp[-1], strips)[:-1]), len(rises.tp)])
    parts = [(start, rises.precision[start:stop]) for start, stop in pairwise(edges)]
    return np.unique([start + np.array([0, len(p) - 1, p.argmin(), p.argmax()]) for start, p in parts])


def drawn_rows(curve: Curve, strips: int) -> Array:
    """Every row of a short curve. Of a long one, the drawn rises, the dip before each, and the end."""
    if len(curve.tp) <= 4 * strips:
        return np.arange(len(curve.tp))
    rows = curve.rise_rows[drawn_rises(curve, strips)]
    return np.unique(np.concatenate((rows, np.maximum(rows - 1, 0), [len(curve.tp) - 1])))
