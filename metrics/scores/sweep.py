"""A curve laid along its score axis: what a slider needs to move the threshold without asking again.

A point is an index into the curve's arrays, which ``CountCurve`` calls a row, as in ``rise_rows`` and ``rows_within``.
In this module's own words, a row is always a row of the data, and a threshold is always a score.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, spread
from ..core.curve import CountCurve

_EVERY_SCORE = 200
"""Up to this many different scores, the slider stops at each."""
_DOTS = 100
"""Up to this many rows, each is drawn as a dot."""
_DOT_WIDTH = 0.028
"""The room that a dot needs, as a share of the axis. Dots that are closer are stacked."""
_BINS = 50
_ONE_SCALE_WITHIN = 4
"""Two histograms share a scale if one's tallest bar is at most this many times the other's."""
_MARGIN = 0.06
"""The room at each end of the axis, as a share of the scores' range."""
_LEAST_RELATIVE_MARGIN = 1e-12
"""As a share of the highest score. Where scores differ only in their last digits, less could be lost in rounding."""
_LEAST_MARGIN = 1e-300
"""Keeps the axis long enough to divide into steps without underflow."""
_LARGEST_SCORE = 1e300
"""Scores are clipped to this size, so that the length of the axis cannot overflow."""


@dataclass(frozen=True)
class Axis:
    """The range of scores that the slider spans."""

    low: float
    high: float

    @classmethod
    def of(cls, curve: CountCurve) -> Axis:
        """The finite scores, with a margin."""
        finite = curve.thresholds[np.isfinite(curve.thresholds)]
        low: float = 0
        high: float = 1
        if len(finite):
            low, high = sorted(finite[[0, -1]].clip(-_LARGEST_SCORE, _LARGEST_SCORE).tolist())
        if high > low:
            margin = max((high - low) * _MARGIN, abs(high) * _LEAST_RELATIVE_MARGIN, _LEAST_MARGIN)
        else:
            margin = max(abs(high) / 10, 0.5)
        return cls(low - margin, high + margin)

    def place(self, score: float) -> float:
        """From 0 at the left to 1 at the right."""
        return (min(max(score, self.low), self.high) - self.low) / (self.high - self.low)

    def round_values(self, most: int) -> list[float]:
        """Evenly spaced values with few digits, which cut the axis into at most ``most`` steps."""
        length = self.high - self.low
        power = math.floor(math.log10(length / most))
        multiple = next(candidate for candidate in (1, 2, 5, 10) if candidate * 10.0**power * most >= length)
        step = multiple * 10.0**power
        indices = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        # Parsing "3e-1" gives the float that prints as 0.3, whereas 3 * 0.1 is 0.30000000000000004.
        return [float(f"{index * multiple}e{power}") for index in indices]


def usual_threshold(curve: CountCurve) -> float:
    """0.5 for probabilities on both sides of it. Otherwise, where as many rows are flagged as are positive."""
    low, high = sorted(curve.thresholds[[0, -1]].tolist())
    if 0 <= low < 0.5 <= high <= 1:
        return 0.5
    flagged = curve.tp + curve.fp
    # The last point is left out of the search: it is then the answer if no earlier one flags enough rows.
    point = np.searchsorted(flagged[:-1], curve.tp[-1])
    return float(curve.thresholds[point])


def stops(curve: CountCurve, axis: Axis) -> list[float]:
    """Thresholds to stop at, ascending: every score if few, else round values and steps of equal recall."""
    distinct_points = curve.stops  # one for each different score
    if len(distinct_points) <= _EVERY_SCORE:
        return sorted({*curve.thresholds[distinct_points].tolist(), curve.start})
    recall_points = curve.rise_rows[spread(len(curve.rise_rows), 50)]
    recall_thresholds = [float(f"{value:.5g}") for value in curve.thresholds[recall_points]]  # to five digits
    end_thresholds = (curve.start, float(curve.thresholds[-1]))
    return sorted({*axis.round_values(250), *recall_thresholds, *end_thresholds})


def has_dots(curve: CountCurve) -> bool:
    """Whether the rows are unweighted, and few enough to draw a dot for each."""
    return curve.tp.dtype.kind == "i" and int(curve.tp[-1] + curve.fp[-1]) <= _DOTS


def dots(curve: CountCurve, axis: Axis, counts: Array) -> list[tuple[float, int]]:
    """The place of each row that ``counts`` (the curve's tp or fp) accumulates, and its level in a stack."""
    rows_per_point = np.diff(counts, prepend=0)
    scores = curve.thresholds.repeat(rows_per_point).tolist()
    tops: list[float] = []  # the place of the last dot on each level
    placed = []
    for place in sorted(map(axis.place, scores)):
        level = next((level for level, top in enumerate(tops) if place - top > _DOT_WIDTH), len(tops))
        if level == len(tops):
            tops.append(place)
        else:
            tops[level] = place
        placed.append((place, level))
    return placed


def histograms(curve: CountCurve, axis: Axis) -> tuple[list[list[float]], bool]:
    """The bars of the positives and of the negatives, from 0 to 1, and whether the two share one scale.

    They do unless the shorter would be too flat to see.
    """
    sides = [_binned(curve, axis, counts) for counts in (curve.tp, curve.fp)]
    tallest = [side.max() for side in sides]
    has_one_scale = bool(max(tallest) <= _ONE_SCALE_WITHIN * min(tallest))
    if has_one_scale:
        tallest = [max(tallest)] * 2
    bars = [(side / (height or 1)).round(3).tolist() for side, height in zip(sides, tallest, strict=True)]
    return bars, has_one_scale


def _binned(curve: CountCurve, axis: Axis, counts: Array) -> Array:
    """How many of the rows that ``counts`` accumulates lie in each bin, from left to right."""
    inner_edges = np.linspace(axis.low, axis.high, _BINS + 1)[1:-1]
    inner_points = [curve.rows_within(edge) for edge in inner_edges]
    # How many points each edge lets in. The outer edges let in none and all, so that infinite scores are counted too.
    if curve.lower_is_better:
        points_within = np.array([0, *inner_points, len(counts)])
    else:
        points_within = np.array([len(counts), *inner_points, 0])
    count_at_edge = counts[points_within - 1]
    count_at_edge[points_within == 0] = 0  # there the index was -1, which wrapped round to the last point
    return np.abs(np.diff(count_at_edge))
