"""How sure a share such as precision is, when rows have weights or come in units."""

import math

import numpy as np

from .arrays import Array
from .bootstrap import Interval
from .memo import memoize
from .series import Series

Z = 1.959964
"""A normal draw lies within this many standard deviations in 95% of cases."""


def _by_unit(parts: Array, sizes: Array, least: float) -> float:
    """How much tells as much about a share as one independent row would, where each unit has a part and a size.

    It is the variance that resampling the units would show, over that of independent rows (Kish's design effect).
    """
    total = sizes.sum()
    count = np.count_nonzero(sizes)
    share = parts.sum() / total
    if count < 2 or not 0 < share < 1:  # nothing shows how alike a unit's rows are, so they count as one
        return float(sizes / total @ sizes)
    misfits = parts - share * sizes
    return float(max(misfits / total @ misfits * count / (count - 1) / (share * (1 - share)), least))


def dispersion(series: Series, part: Array, whole: Array) -> float:
    """The design effect, by weight, for ``part``'s share of ``whole``. Both are masks of shape (rows,)."""
    total = series.amount(whole)
    are_independent = not series.unit and (series.weight is None or series.counted)
    if not total or are_independent:
        return 1
    if series.weight is None:
        weight = np.ones(whole.sum())
    else:
        weight = series.weight[whole] / 1.0
    units = np.arange(len(weight)) if series.units is None else series.units[whole]
    least = 1 if series.counted else float(weight / total @ weight)
    return _by_unit(np.bincount(units, weight * part[whole]), np.bincount(units, weight), least)


def wilson(part: float, whole: float) -> Interval:
    """Wilson's 95% score interval for the share ``part / whole``."""
    if not whole:
        return math.nan, math.nan
    middle = part + Z**2 / 2
    reach = Z * math.sqrt(max(part * (1 - part / whole), 0) + Z**2 / 4)
    return max((middle - reach) / (whole + Z**2), 0), min((middle + reach) / (whole + Z**2), 1)


def share_interval(parts: Array, sizes: Array) -> Interval:
    """A 95% interval for a share, from each unit's part and size, shape (units,)."""
    each = _by_unit(parts, sizes, 1) if sizes.any() else 1
    return wilson(parts.sum() / each, sizes.sum() / each)


@memoize(keep=2)
def outcome_intervals(series: Series, threshold: float) -> dict[str, Interval]:
    """95% intervals for precision, recall and F1."""
    flagged = series.flagged(threshold)
    point = series.outcomes(threshold)

    def interval(rows: Array, whole: float) -> Interval:
        each = dispersion(series, part=flagged & series.positive, whole=rows)
        return wilson(point.tp / each, whole / each)

    low, high = interval(flagged | series.positive, point.tp + point.fp + point.fn)  # Jaccard's index, which fixes F1
    return {
        "precision": interval(flagged, point.tp + point.fp),
        "recall": interval(series.positive, point.tp + point.fn),
        "f1": (2 * low / (1 + low), 2 * high / (1 + high)),
    }
