"""The precision-recall curve: cumulative counts at each threshold."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Array, as_float, previous, run_ends
from .conventions import RecallSteps
from .errors import InputError


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


@dataclass(frozen=True)
class OperatingPoint:
    """The four outcomes at one threshold. A measure that would divide by zero is NaN.

    Attributes
    ----------
    threshold : float
        Rows that score at least this are flagged.
    tp, fp, fn, tn : float
        True and false positives, and false and true negatives: counts, or sums of weights.
    """

    threshold: float
    tp: float
    fp: float
    fn: float
    tn: float

    @property
    def precision(self) -> float:
        return _ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float:
        return _ratio(self.tp, self.tp + self.fn)

    @property
    def accuracy(self) -> float:
        return _ratio(self.tp + self.tn, self.tp + self.fp + self.fn + self.tn)

    @property
    def f1(self) -> float:
        return _ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)


@dataclass(frozen=True, eq=False)
class CountCurve:
    """Thresholds from strictest to loosest, with the true and false positives let in so far, shape (thresholds,)."""

    thresholds: Array
    tp: Array
    fp: Array
    total_positives: float
    grid: str = "exact"
    lower_is_better: bool = False
    unscaled_recall: Array | None = None
    """Where the counts were rescaled: the recall before, so that the curve reaches the same levels."""

    @cached_property
    def precision(self) -> Array:
        return self.tp / (self.tp + self.fp)

    @cached_property
    def recall(self) -> Array:
        return self.tp / (self.total_positives or math.nan)

    def ap(self, convention: str = "step") -> float:
        """Average precision under one convention; NaN without positives."""
        return self.recall_steps.ap(convention, self.grid)

    def at(self, threshold: float) -> OperatingPoint:
        """The outcomes when every score at or beyond ``threshold`` is predicted positive."""
        if math.isnan(as_float(threshold, "The threshold")):
            raise InputError("The threshold is NaN. Give a number.")
        return self.point(self.rows_within(threshold), threshold)

    @cached_property
    def rise_rows(self) -> Array:
        """The rows at which recall rises."""
        return np.flatnonzero(self.tp > previous(self.tp))

    @cached_property
    def recall_steps(self) -> RecallSteps:
        rows = self.rise_rows
        recall = None if self.unscaled_recall is None else self.unscaled_recall[rows]
        return RecallSteps(
            tp=self.tp[rows],
            fp=self.fp[rows],
            fp_before=previous(self.fp)[rows],
            total=self.total_positives,
            recall=recall,
        )

    @cached_property
    def stops(self) -> Array:
        """The rows that a threshold can select: the last of each run of tied scores."""
        return run_ends(self.thresholds)

    @property
    def negatives(self) -> float:
        return self.fp[-1].item() if len(self.fp) else 0

    @property
    def start(self) -> float:
        """The strictest threshold that there can be."""
        return -math.inf if self.lower_is_better else math.inf

    def rows_within(self, threshold: float) -> int:
        """How many of the curve's rows this threshold lets in."""
        if self.lower_is_better:
            return int(np.searchsorted(self.thresholds, threshold, "right"))
        # NumPy searches only upwards, and would copy the whole of a reversed view.
        return bisect_left(self.thresholds, True, key=lambda value: not float(value) >= threshold)

    def point(self, rows: int, threshold: float | None = None) -> OperatingPoint:
        """The outcomes once the first ``rows`` thresholds are let in."""
        if threshold is None:
            threshold = float(self.thresholds[rows - 1]) if rows else self.start
        if rows:
            tp = self.tp[rows - 1].item()
            fp = self.fp[rows - 1].item()
        else:
            tp = 0
            fp = 0
        return OperatingPoint(threshold, tp=tp, fp=fp, fn=self.total_positives - tp, tn=self.negatives - fp)
