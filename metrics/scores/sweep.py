"""A curve laid along its score axis: what a slider needs to move the threshold without asking again."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, spread
from ..core.curve import CountCurve

_EVERY_SCORE = 200
"""Up to this many different scores, the slider stops at each."""
_DOTS = 100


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
            low, high = sorted(finite[[0, -1]].clip(-1e300, 1e300).tolist())
        if high > low:
            margin = max((high - low) * 0.06, abs(high) * 1e-12, 1e-300)
        else:
            margin = max(abs(high) / 10, 0.5)
        return cls(low - margin, high + margin)

    def place(self, score: float) -> float:
        """From 0 at the left to 1 at the right."""
        return (min(max(score, self.low), self.high) - self.low) / (self.high - self.low)

    def round_values(self, most: int) -> list[float]:
        """Evenly spaced values with few digits."""
        power = math.floor(math.log10((self.high - self.low) / most))
        step = next(step for step in (1, 2, 5, 10) if step * 10.0**power * most >= self.high - self.low)
        first, last = (end / (step * 10.0**power) for end in (self.low, self.high))
        return [float(f"{index * step}e{power}") for index in range(math.ceil(first), math.floor(last) + 1)]


def usual_threshold(curve: CountCurve) -> float:
    """0.5 for probabilities on both sides of it. Otherwise, where as many rows are flagged as are positive."""
    low, high = sorted(curve.thresholds[[0, -1]].tolist())
    if 0 <= low < 0.5 <= high <= 1:
        return 0.5
    return float(curve.thresholds[np.searchsorted((curve.tp + curve.fp)[:-1], curve.tp[-1])])


def stops(curve: CountCurve, axis: Axis) -> list[float]:
    """Thresholds to stop at, ascending: every score if few, else round values and steps of equal recall."""
    if len(curve.stops) <= _EVERY_SCORE:
        return sorted({*curve.thresholds[curve.stops].tolist(), curve.start})
    rising = curve.thresholds[curve.rise_rows[spread(len(curve.rise_rows), 50)]]
    ends = (curve.start, float(curve.thresholds[-1]))
    return sorted({*axis.round_values(250), *(float(f"{value:.5g}") for value in rising), *ends})


def has_dots(curve: CountCurve) -> bool:
    """Whether the rows are unweighted, and few enough to draw a dot for each."""
    return curve.tp.dtype.kind == "i" and curve.tp[-1] + curve.fp[-1] <= _DOTS


def dots(curve: CountCurve, axis: Axis, counts: Array) -> list[tuple[float, int]]:
    """The place of each row that ``counts`` (the curve's tp or fp) accumulates, and its level in a stack."""
    tops: list[float] = []  # the place of the last dot on each level
    placed = []
    for place in sorted(map(axis.place, curve.thresholds.repeat(np.diff(counts, prepend=0)).tolist())):
        level = next((level for level, top in enumerate(tops) if place - top > 0.028), len(tops))
        if level == len(tops):
            tops.append(place)
        else:
            tops[level] = place
        placed.append((place, level))
    return placed


def histogram(curve: CountCurve, axis: Axis, counts: Array, bins: int = 50) -> list[float]:
    """Bar heights from left to right, as shares of the tallest."""
    inner = [curve.rows_within(edge) for edge in np.linspace(axis.low, axis.high, bins + 1)[1:-1]]
    if curve.lower_is_better:
        rows = np.array([0, *inner, len(counts)])
    else:
        rows = np.array([len(counts), *inner, 0])
    heights = np.abs(np.diff(np.where(rows > 0, counts[rows - 1], 0)))
    return (heights / (heights.max() or 1)).round(3).tolist()
