"""The curve as Python callers get it: the released part of the core's, with its table and its plot."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core import curve
from ..core.arrays import Array, check_lengths, numbers, run_ends
from ..core.curve import OperatingPoint
from ..core.errors import InputError
from .working import worked_table

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False)
class Curve:
    """Thresholds from strictest to loosest, with the true and false positives let in so far.

    >>> counted = Curve.from_counts(score=[0.9, 0.2], positives=[3, 1], negatives=[1, 5])
    >>> counted.at(0.5).precision, round(counted.ap("step"), 4)
    (0.75, 0.6625)
    """

    thresholds: Array
    tp: Array
    fp: Array
    total_positives: float
    grid: str = "exact"
    lower_is_better: bool = False

    @classmethod
    def from_counts(cls, score: ArrayLike, positives: ArrayLike, negatives: ArrayLike) -> Curve:
        """The curve of a counts table, such as ``score_counts`` makes. Its rows may be in any order."""
        scores = numbers(score, "score").astype(float)
        tp, fp = (
            numbers(counts, name).astype(float) for counts, name in ((positives, "positives"), (negatives, "negatives"))
        )
        check_lengths(score=scores, positives=tp, negatives=fp)
        if any(((counts < 0) | (counts >= 2**53) | (counts != np.floor(counts))).any() for counts in (tp, fp)):
            raise InputError("positives and negatives must be whole numbers, 0 or more.")
        order = np.argsort(-scores)
        order = order[(tp + fp)[order] > 0]
        ends = run_ends(scores[order])
        found, alarms = (counts[order].astype(np.int64).cumsum()[ends] for counts in (tp, fp))
        return cls(scores[order][ends], found, alarms, int(tp.sum()))

    @cached_property
    def _core(self) -> curve.Curve:
        return curve.Curve(self.thresholds, self.tp, self.fp, self.total_positives, self.grid, self.lower_is_better)

    @property
    def precision(self) -> Array:
        return self._core.precision

    @property
    def recall(self) -> Array:
        return self._core.recall

    def ap(self, convention: str = "step") -> float:
        """Average precision under one convention; NaN without positives."""
        return self._core.ap(convention)

    def at(self, threshold: float) -> OperatingPoint:
        """The outcomes when every score at or beyond ``threshold`` is predicted positive."""
        return self._core.at(threshold)

    def table(self, convention: str = "step") -> pd.DataFrame:
        """The worked table: the start point, then one row for each threshold, with its share of AP."""
        return worked_table(self._core, convention)

    def plot(self, convention: str = "step", *, threshold: float | None = None) -> Figure:
        """A Plotly figure that shades the area which ``convention`` sums."""
        from .figures.curve import area_figure

        return area_figure(self._core, convention, None if threshold is None else self.at(threshold))
