"""Slow, obvious versions of AP in exact fractions, written from the definitions, and data to try them on."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from math import inf

import numpy as np
from hypothesis import strategies as st

from metrics.core.series import Series

CONVENTIONS = ("voc07", "voc10", "step", "coco101", "trapezoid")
TIES = ("group", "order", "best", "worst")
GRIDS = ("exact", "matlab", "float")


@dataclass(frozen=True)
class Rows:
    labels: list
    scores: list
    weights: list | None = None
    total: float | None = None
    lower_is_better: bool = False

    def series(self, name="score"):
        weight = None if self.weights is None else np.array(self.weights, float)
        positive, score = np.array(self.labels, bool), np.array(self.scores, float)
        return Series(name, positive, score, weight, self.total, self.lower_is_better)

    def weight(self, row):
        return Fraction(1 if self.weights is None else self.weights[row])

    def merit(self, row):
        return -self.scores[row] if self.lower_is_better else self.scores[row]

    @property
    def counting(self):
        return [row for row in range(len(self.labels)) if self.weight(row)]

    @property
    def positives(self):
        return self.counts(self.counting)[0] if self.total is None else Fraction(self.total)

    def counts(self, alerts):
        """True and false positives among these rows."""
        tp = sum(self.weight(row) for row in alerts if self.labels[row])
        return Fraction(tp), Fraction(sum(map(self.weight, alerts)) - tp)

    def ranked(self, ties):
        first = {"best": lambda row: not self.labels[row], "worst": lambda row: bool(self.labels[row])}
        return sorted(self.counting, key=lambda row: (-self.merit(row), first.get(ties, int)(row), row))

    def alert_sets(self, ties="group"):
        """The rows predicted positive at each threshold, strictest first."""
        if ties == "group":
            levels = sorted(set(map(self.merit, self.counting)), reverse=True)
            return [[row for row in self.counting if self.merit(row) >= level] for level in levels]
        ranked = self.ranked(ties)
        return [ranked[: count + 1] for count in range(len(ranked))]

    def points(self, ties="group"):
        """(recall, precision) at each threshold."""
        total = self.positives
        return [(tp / total, tp / (tp + fp)) for tp, fp in map(self.counts, self.alert_sets(ties))]

    def aps(self, ties="group", grid="exact"):
        points = self.points(ties)
        segments = list(pairwise([(0, 1), *points]))

        def sampled(steps):
            if grid == "exact":
                return sum(envelope(points, Fraction(i, steps)) for i in range(steps + 1)) / (steps + 1)
            rounded = [(float(recall), precision) for recall, precision in points]
            step = 1 / steps
            levels = [i * step if 2 * i <= steps else 1 - (steps - i) * step for i in range(steps + 1)]
            levels = np.linspace(0, 1, steps + 1).tolist() if grid == "float" else levels
            return sum(envelope(rounded, level) for level in levels) / (steps + 1)

        return {
            "voc07": sampled(10),
            "voc10": sum((r - before) * envelope(points, r) for (before, _), (r, _) in segments),
            "step": sum((r - before) * p for (before, _), (r, p) in segments),
            "coco101": sampled(100),
            "trapezoid": sum((r1 - r0) * (p0 + p1) / 2 for (r0, p0), (r1, p1) in segments),
        }


def envelope(points, level):
    return max((precision for recall, precision in points if recall >= level), default=Fraction(0))


def floats(values):
    return {key: float(value) for key, value in values.items()}


@st.composite
def rows(draw, weights=True, totals=True, reverse=True, infinities=True, most=24):
    """Rows with a positive that counts. Ties are common, and weights are quarters, which add up exactly."""
    count = draw(st.integers(1, most))

    def column(values):
        return draw(st.lists(values, min_size=count, max_size=count))

    few = st.sampled_from([0.5, 0.1, 0.9, 0.0, -0.0, -3.0, 0.1 + 0.2, 0.3, *[inf, -inf] * infinities])
    labels, scores = column(st.integers(0, 1)), column(few if draw(st.booleans()) else few | st.floats(-10, 10))
    weight = column(st.sampled_from([1, 0, 0.25, 2, 3.5])) if weights and draw(st.booleans()) else None
    sure = draw(st.integers(0, count - 1))
    labels[sure] = 1
    if weight:
        weight[sure] = weight[sure] or 1
    found = float(Rows(labels, scores, weight).positives)
    total = found + draw(st.integers(0, 6)) if totals and draw(st.booleans()) else None
    return Rows(labels, scores, weight, total, reverse and draw(st.booleans()))
