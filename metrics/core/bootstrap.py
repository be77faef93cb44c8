"""Bootstrap intervals. Resampling changes counts but never the order, so nothing is sorted twice."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from .arrays import ROUNDING, Array
from .cancellation import checkpoint
from .conventions import CONVENTIONS, USUAL, Counting, RecallSteps
from .draws import IN_CACHE, cells_of, drawn_tallies
from .errors import InputError, check_choice, check_whole
from .lazy_import import pd
from .limits import MOST_RESAMPLES
from .memo import memoize
from .series import Series

RESAMPLES = 1000
FEW = 30
"""Below this many positives, or queries, an interval is too rough to lean on."""
Interval = tuple[float, float]


@dataclass(frozen=True)
class Resampling:
    """Which APs to resample, and how. The draws do not depend on the conventions."""

    conventions: tuple[str, ...] = tuple(CONVENTIONS)
    counting: Counting = USUAL
    resamples: int = RESAMPLES
    seed: int = 0

    def __post_init__(self) -> None:
        check_whole(self.resamples, "resamples", 2, MOST_RESAMPLES)
        check_whole(self.seed, "seed", 0)
        for key in self.conventions:
            check_choice(key, CONVENTIONS, "convention")


def too_few(evidence: int, unit: str) -> str:
    """A warning if there are too few positives or queries for a good interval, and else empty text."""
    if 0 < evidence < FEW:
        return f"With under {FEW} {unit}, an interval is only approximate."
    return ""


@memoize()
def intervals(series: Series, how: Resampling) -> dict[str, Interval]:
    """A 95% interval for AP under each convention's key."""
    draws = resampled_ap([series], how)[:, 0]
    return {key: percentiles(draws[:, column]) for column, key in enumerate(how.conventions)}


def percentiles(draws: Array) -> Interval:
    """The middle 95% of the draws in which the measure is defined."""
    defined = draws[~np.isnan(draws)]
    if not len(defined):
        return math.nan, math.nan
    low, high = np.percentile(defined, (2.5, 97.5))
    return float(low), float(high)


def resampled_ap(models: Sequence[Series], how: Resampling) -> Array:
    """Resampled AP, shape (resamples, models, conventions). The models share their rows, and each draw of them.

    tests/core/test_bootstrap.py checks it against SciPy, and against the exact distribution.
    """
    ties = how.counting.ties
    for series in models:
        series.check_ties(ties)
    first = models[0]
    _check_weights(first)
    draws = np.full((how.resamples, len(models), len(how.conventions)), np.nan)
    if not first.positives:
        return draws
    cells = [cells_of(series, ties) for series in models]
    tallies = drawn_tallies(first, cells, how.seed)
    step = max(1, IN_CACHE // max(size for _, size in cells))  # resamples that are scored at once
    for start in range(0, how.resamples, step):
        checkpoint()
        batch = draws[start : start + step]
        by_model = zip(*islice(tallies, len(batch)), strict=True)
        for model, rows in enumerate(by_model):
            stacked = np.array(rows) if len(rows) > 1 else rows[0][None]  # a single, long tally is not copied
            recall_steps = _Resamples.of(stacked)
            with np.errstate(invalid="ignore"):  # 0 / 0 in a resample without positives
                aps = [CONVENTIONS[key].terms(recall_steps, how.counting.grid).value for key in how.conventions]
            batch[:, model] = np.transpose(aps)
            batch[recall_steps.total == 0, model] = np.nan
    return draws


BAND = np.linspace(0, 1, 101)[1:]
"""Recalls."""


@memoize()
def precision_band(series: Series, counting: Counting) -> tuple[Array, Array]:
    """At each of ``BAND``, the middle 95% of the precisions with which 200 resamples first reach it."""
    _check_weights(series)
    tallies = drawn_tallies(series, [cells_of(series, counting.ties)], 0)
    draws = []
    for (tally,) in islice(tallies, 200):
        checkpoint()
        recall_steps = _Resamples.of(tally[None])
        if recall_steps.total[0]:
            reached = np.searchsorted(recall_steps.tp[0], BAND * recall_steps.total[0] * (1 - ROUNDING))
            draws.append(np.append(recall_steps.precision[0], 0)[reached])
    low, high = np.percentile(draws, (2.5, 97.5), axis=0)
    return low, high


def _check_weights(series: Series) -> None:
    if series.weight is not None and not series.counted and series.total_positives is not None:
        raise InputError(
            "An interval cannot use both weights and a total of positives, because the weights of the missed "
            "positives are unknown. Leave out one of the two."
        )


def resampled_means(values: Array) -> Array:
    """Column means of resampled rows, shape (resamples, columns). In retrieval, the rows of ``values`` are queries."""
    rng = np.random.default_rng(0)
    rows = len(values)
    sums = []
    for _ in range(RESAMPLES):
        checkpoint()
        times_drawn = np.bincount(rng.integers(rows, size=rows), minlength=rows)
        sums.append(times_drawn @ values)
    return np.array(sums) / rows


def mean_intervals(per_query: pd.DataFrame) -> dict[str, Interval]:
    """A 95% interval for each column's mean, from resampling the rows."""
    if per_query.empty:
        return dict.fromkeys(per_query.columns, (math.nan, math.nan))
    draws = resampled_means(per_query.to_numpy())
    return {name: percentiles(column) for name, column in zip(per_query.columns, draws.T, strict=True)}


class _Resamples(RecallSteps):
    """The rises of several resamples, one to a row. A rise that was not drawn stays, and gains nothing."""

    @classmethod
    def of(cls, tallies: Array) -> _Resamples:
        """From tallies of shape (resamples, cells), in the cells that ``cells_of`` describes."""
        negatives_above = tallies[:, 0:-2:3]
        negatives_tied = tallies[:, 1:-2:3]
        positives = tallies[:, 2:-2:3]
        missed = tallies[:, -1]
        tp = positives.cumsum(axis=1)
        fp = (negatives_above + negatives_tied).cumsum(axis=1)
        found = tp[:, -1:].sum(axis=1)  # the last column, or 0 if there is none
        return cls(tp=tp, fp=fp, fp_before=fp - negatives_tied, total=found + missed)

    @cached_property
    def precision(self) -> Array:
        flagged = self.tp + self.fp
        flagged[flagged == 0] = 1
        return self.tp / flagged

    def envelope_at(self, rise: Array) -> Array:
        return np.take_along_axis(np.pad(self.envelope, ((0, 0), (0, 1))), rise, axis=1)

    def reaching(self, steps: int, grid: str) -> Array:
        each = zip(self.tp, self.fp, self.fp_before, self.total, strict=True)
        return np.array([RecallSteps(*one).reaching(steps, grid) for one in each])


def usual_resamples(rows: int) -> int:
    """How many resamples to draw unasked. Very large data gets fewer, since its intervals are narrow anyway."""
    return RESAMPLES if rows <= 300_000 else 200
