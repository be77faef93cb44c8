"""The segments in which mistakes gather, beyond what chance would do among so many."""

import math
from collections.abc import Iterator, Mapping
from itertools import chain
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.bootstrap import FEW
from ..core.cancellation import checkpoint
from ..core.memo import memoize
from ..core.series import Series
from ..core.text import percent_text, quoted
from ..tables.segments import Segments, has_order, segments
from .sentences import Nouns

_MOST_SEGMENTS = 200
_LEVEL = 0.05
"""The chance of naming any segment, where none differs."""
_ODDS = 1.5
"""A segment's odds of a mistake must also be this many times the others'."""


class SegmentSearch(NamedTuple):
    """Where to look for clusters of mistakes: at which threshold, and in which of the user's columns."""

    threshold: float
    columns: tuple[str, ...]


class ErrorCluster(NamedTuple):
    """One kind of mistake in one segment: its rate there and elsewhere, and the z-score of the difference."""

    column: str
    segment: str
    cell: str
    """``fn`` or ``fp``."""
    rate: float
    elsewhere: float
    z: float

    @property
    def matters(self) -> bool:
        """Whether the odds of a mistake are enough higher here than elsewhere."""
        return self.rate * (1 - self.elsewhere) >= _ODDS * self.elsewhere * (1 - self.rate)

    def words(self, words: Nouns) -> str:
        if self.cell == "fn":
            fate = f"{words.positives} are missed"
        else:
            fate = f"{words.others} raise a false alarm"
        return (
            f"Where {quoted(self.column)} is {quoted(self.segment)}, {percent_text(self.rate)} of the {fate}, "
            f"against {percent_text(self.elsewhere)} elsewhere."
        )


class _UnitCorrelation(NamedTuple):
    """How alike the rows of one unit are, in whether they are mistakes."""

    correlation: float = 0
    freedom: float = math.inf
    """The degrees of freedom of that estimate."""


class _RowsAtRisk(NamedTuple):
    """The positives, or the negatives."""

    among: Array
    """Which rows of the series these are."""
    weight: Array
    squared: Array
    """Each weight's square. A count stands for that many separate rows, so it is its own."""
    wrong: Array
    units: Array | None


def _unit_correlation(rows: _RowsAtRisk) -> _UnitCorrelation:
    """The intraclass correlation, from the products of the residuals of every two rows of a unit.

    Pooling those products leans on the largest units, and averaging them unit by unit leans on the commonest. The
    larger of the two is taken.
    """
    rate = rows.weight @ rows.wrong / rows.weight.sum()
    if rows.units is None or not 0 < rate < 1:
        return _UnitCorrelation()
    residuals = rows.weight * (rows.wrong - rate) / math.sqrt(rate * (1 - rate))
    products = np.bincount(rows.units, residuals) ** 2 - np.bincount(rows.units, residuals**2)
    pairs = np.bincount(rows.units, rows.weight) ** 2 - np.bincount(rows.units, rows.squared)
    several = np.bincount(rows.units, rows.weight > 0) > 1
    if not several.any():
        return _UnitCorrelation()
    pooled = products.sum() / pairs.sum()
    averaged = (products[several] / pairs[several]).mean()
    return _UnitCorrelation(min(max(pooled, averaged, 0), 1), max(int(several.sum()) - 1, 1))


def _effective_sizes(rows: _RowsAtRisk, codes: Array, correlation: float) -> tuple[Array, Array]:
    """For each segment, and for the rest: how many independent rows would tell as much (Kish's design effect).

    A segment of a few large units tells little, however many rows it has.
    """
    weight = np.bincount(codes, rows.weight)
    squared = np.bincount(codes, rows.squared)
    spreads = np.array([squared, squared.sum() - squared])
    if rows.units is not None:
        count = rows.units.max() + 1
        cells, cell = np.unique(codes.astype(np.int64) * count + rows.units, return_inverse=True)  # segment and unit
        segment, unit = np.divmod(cells, count)
        inside = np.bincount(cell, rows.weight)
        whole = np.bincount(rows.units, rows.weight)
        # The squares of each unit's weight inside the segment, and of its weight outside.
        squares_inside = np.bincount(segment, inside**2)
        squares_outside = whole @ whole - np.bincount(segment, whole[unit] ** 2 - (whole[unit] - inside) ** 2)
        spreads = (1 - correlation) * spreads + correlation * np.array([squares_inside, squares_outside])
    weights = np.array([weight, weight.sum() - weight])
    own, rest = np.divide(weights**2, spreads, out=np.zeros_like(spreads), where=spreads > 0)
    return own, rest


def _z(rates: Array, sizes: Array, freedom: float) -> Array:
    """Each segment against the rest: the root of the likelihood-ratio statistic, with Yates's correction.

    Both arrays have a row for the segments and a row for the rest.
    """
    pooled = (rates * sizes).sum(axis=0) / sizes.sum(axis=0)
    excess = np.maximum((rates[0] - pooled) * sizes[0] - 0.5, 0)
    expected = np.concatenate([sizes * pooled, sizes * (1 - pooled)])
    seen = (expected + np.outer([1, -1, -1, 1], excess)).clip(0)
    ratio = np.divide(seen, expected, out=np.ones_like(seen), where=(seen > 0) & (expected > 0))
    statistic = (2 * (seen * np.log(ratio)).sum(axis=0)).clip(0)
    if math.isinf(freedom):
        return np.sqrt(statistic)
    # With few units it follows Student's t. This is Wallace's approximation to the normal value of the same chance.
    return np.sqrt(freedom * np.log1p(statistic / freedom)) * (8 * freedom + 1) / (8 * freedom + 3)


def _rows(series: Series, threshold: float, cell: str) -> _RowsAtRisk:
    """The rows among which this kind of mistake can happen.

    Misses are counted among positives and false alarms among negatives, so prevalence alone names nothing.
    """
    among = series.positive if cell == "fn" else ~series.positive
    wrong = (series.flagged(threshold) != series.positive)[among]
    if series.weight is None:
        weight = np.ones(len(wrong))
    else:
        weight = series.weight[among].astype(float)
    if not series.counted and weight.any():
        weight = weight / weight.max()  # so that no square overflows
    units = None if series.units is None else series.units[among]
    squared = weight if series.counted else weight**2
    return _RowsAtRisk(among=among, weight=weight, squared=squared, wrong=wrong, units=units)


def _tested(
    series: Series, threshold: float, cell: str, columns: Mapping[str, Segments]
) -> Iterator[list[ErrorCluster]]:
    """For each column, every segment against the rest, in one kind of mistake."""
    rows = _rows(series, threshold, cell)
    if not rows.weight.any():
        return
    alike = _unit_correlation(rows)
    for name, found in columns.items():
        checkpoint()
        codes = series.columns.own(found.codes)[rows.among]
        size = np.bincount(codes, rows.weight)
        errors = np.bincount(codes, rows.weight * rows.wrong)
        present = np.flatnonzero(size)
        if len(present) < 2:
            continue
        size = size[present]
        errors = errors[present]
        rates = np.array([errors / size, (errors.sum() - errors) / (size.sum() - size)])
        # Taking a unit's rows to be all alike needs no estimate, and so can be surer where few units give one.
        assumptions = [alike]
        if alike.freedom < FEW:
            assumptions.append(_UnitCorrelation(1))
        sizes = [np.array(_effective_sizes(rows, codes, one.correlation))[:, present] for one in assumptions]
        z = np.max([_z(rates, size, one.freedom) for size, one in zip(sizes, assumptions, strict=True)], axis=0)
        each = zip(present, *rates.tolist(), z.tolist(), strict=True)
        yield [
            ErrorCluster(column=name, segment=found.names[place], cell=cell, rate=rate, elsewhere=elsewhere, z=z)
            for place, rate, elsewhere, z in each
        ]


def _beyond_chance(tested: list[list[ErrorCluster]]) -> list[list[ErrorCluster]]:
    """Of each column's segments, those that pass, allowing for the number of tests (Bonferroni)."""
    if not tested:
        return []
    least = NormalDist().inv_cdf(1 - _LEVEL / sum(map(len, tested)))
    return [[one for one in some if one.z > least and one.matters] for some in tested]


@memoize(keep=2)
def error_clusters(series: Series, search: SegmentSearch) -> list[ErrorCluster]:
    """For each column and kind of mistake, the worst segment that chance does not explain; the misses first."""
    columns = {}
    for name in search.columns:
        column = series.columns.whole[name]
        if name != series.unit and (len(column.spellings) <= _MOST_SEGMENTS or has_order(column)):
            columns[name] = segments(column, True)
    tested = [some for cell in ("fn", "fp") for some in _tested(series, search.threshold, cell, columns)]
    named = (max(some, key=lambda one: one.rate) for some in _beyond_chance(tested) if some)
    return sorted(named, key=lambda one: (one.cell, -one.z))


@memoize(keep=2)
def weak_segments(series: Series, threshold: float, by: str, binned: bool) -> list[ErrorCluster]:
    """The segments of one column in which more positives are missed than chance explains, the worst first."""
    tested = list(_tested(series, threshold, "fn", {by: segments(series.columns.whole[by], binned)}))
    return sorted(chain.from_iterable(_beyond_chance(tested)), key=lambda one: (-one.rate, -one.z))
