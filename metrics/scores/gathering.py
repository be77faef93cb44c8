"""The segments in which mistakes gather, beyond what chance would do among so many."""

import math
from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.errors import quoted
from ..core.memo import remembered
from ..core.pace import checkpoint
from ..core.series import Series
from ..core.shares import dispersion
from ..core.text import percent_text
from .segments import has_order, segments
from .sentences import Words

_MOST_SEGMENTS, _LEVEL, _ODDS = 200, 0.05, 1.5
"""A segment's odds of a mistake must also be this many times the others'."""


class Search(NamedTuple):
    threshold: float
    columns: tuple[str, ...]


class Gathering(NamedTuple):
    column: str
    segment: str
    cell: str
    """``fn`` or ``fp``."""
    rate: float
    elsewhere: float
    z: float

    @property
    def matters(self) -> bool:
        return self.rate * (1 - self.elsewhere) >= _ODDS * self.elsewhere * (1 - self.rate)

    def words(self, words: Words) -> str:
        fate = f"{words.positives} are missed" if self.cell == "fn" else f"{words.others} raise a false alarm"
        return (
            f"Where {quoted(self.column)} is {quoted(self.segment)}, {percent_text(self.rate)} of the {fate}, "
            f"against {percent_text(self.elsewhere)} elsewhere."
        )


def _z(wrong: Array, size: Array) -> Array:
    """Each segment against the rest: the root of the likelihood-ratio statistic, with Yates's correction."""
    rate = wrong.sum() / size.sum()
    wrong = np.maximum(wrong - 0.5, size * rate)
    seen = np.array([wrong, size - wrong, rate * size.sum() - wrong, (1 - rate) * size.sum() - size + wrong]).clip(0)
    expected = np.array([size, size, size.sum() - size, size.sum() - size]) * np.tile([[rate], [1 - rate]], (2, 1))
    ratio = np.divide(seen, expected, out=np.ones_like(seen), where=(seen > 0) & (expected > 0))
    return np.sqrt((2 * (seen * np.log(ratio)).sum(axis=0)).clip(0))


def _tested(series: Series, search: Search) -> Iterator[list[Gathering]]:
    """Misses are counted among positives and false alarms among negatives, so prevalence alone names nothing."""
    wrong = series.flagged(search.threshold) != series.positive
    weight = np.ones(len(wrong)) if series.weight is None else series.weight
    for cell, among in (("fn", series.positive), ("fp", ~series.positive)):
        weights = weight[among] / dispersion(series, wrong & among, among)
        for name in search.columns if weights.any() else ():
            checkpoint()
            column = series.columns.whole[name]
            if name == series.unit or not (len(column.spellings) <= _MOST_SEGMENTS or has_order(column)):
                continue
            found = segments(column, True)
            codes = series.columns.own(found.codes)[among]
            size, errors = np.bincount(codes, weights), np.bincount(codes, weights * wrong[among])
            if np.count_nonzero(size) > 1:
                z, present = _z(errors, size), np.flatnonzero(size)
                rates = errors[present] / size[present], (errors.sum() - errors[present]) / (size.sum() - size[present])
                each = zip(present, *(rate.tolist() for rate in rates), strict=True)
                yield [Gathering(name, found.names[place], cell, own, rest, z[place]) for place, own, rest in each]


@remembered(keep=2)
def gatherings(series: Series, search: Search) -> list[Gathering]:
    """For each column and kind of mistake, the worst segment that chance does not explain; the misses first."""
    tested = list(_tested(series, search))
    least = NormalDist().inv_cdf(1 - _LEVEL / sum(map(len, tested))) if tested else math.inf
    clear = ([one for one in some if one.z > least and one.matters] for some in tested)
    named = (max(some, key=lambda one: one.rate) for some in clear if some)
    return sorted(named, key=lambda one: (one.cell, -one.z))
