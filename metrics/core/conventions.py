"""The five meanings of AP, each declared once as a short function of where recall rises."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from .arrays import ROUNDING, Array, previous
from .errors import check_choice

TIES = {"group": "One threshold", "order": "File order", "best": "Positives first", "worst": "Positives last"}
GRIDS = {"exact": "Exact", "matlab": "As MATLAB", "float": "Floating point"}


@dataclass(frozen=True)
class Counting:
    """How equal scores rank, and how recall levels are computed."""

    ties: str = "group"
    grid: str = "exact"

    def __post_init__(self) -> None:
        check_choice(self.ties, TIES, "tie rule")
        check_choice(self.grid, GRIDS, "grid")


USUAL = Counting()
Amount = Any
"""A count or a sum of weights: an int, a float, a ``Fraction``, or an array with one for each resample."""


@cache
def _rounded_levels(steps: int, grid: str) -> Array:
    """NumPy counts up from 0. MATLAB's colon counts from both ends, and meets in the middle."""
    rising = np.linspace(0, 1, steps + 1)
    return rising if grid == "float" else np.where(rising <= 0.5, rising, 1 - rising[::-1])


@dataclass(frozen=True, eq=False)
class RecallSteps:
    """The thresholds at which recall rises: all that AP needs of a curve.

    The arrays may hold ``Fraction`` objects, and then every result is exact.
    """

    tp: Array
    fp: Array
    fp_before: Array
    """False positives one threshold earlier."""
    total: Amount
    recall: Array | None = None
    """Given where the counts were rescaled: the float grid feels the last bit, which tp / total might change."""

    @cached_property
    def gain(self) -> Array:
        return self.tp - previous(self.tp)

    @cached_property
    def precision(self) -> Array:
        return self.tp / (self.tp + self.fp)

    @cached_property
    def precision_before(self) -> Array:
        tp = previous(self.tp)
        at_start = (tp + self.fp_before == 0).astype(tp.dtype)  # the curve starts at precision 1
        return (tp + at_start) / (tp + self.fp_before + at_start)

    @cached_property
    def envelope(self) -> Array:
        return np.maximum.accumulate(self.precision[..., ::-1], axis=-1)[..., ::-1]

    def envelope_at(self, rise: Array) -> Array:
        """The envelope at these rises, and 0 beyond the last."""
        return np.concatenate([self.envelope, [0 * self.total]])[rise]

    def reaching(self, steps: int, grid: str) -> Array:
        """For each recall level 0, 1/steps, ..., 1, the first rise that reaches it."""
        if grid != "exact":
            recall = self.tp.astype(float) / float(self.total) if self.recall is None else self.recall
            return np.searchsorted(recall, _rounded_levels(steps, grid))
        slack = 1 - ROUNDING if self.tp.dtype.kind == "f" else 1
        return np.searchsorted(self.tp * steps, np.arange(steps + 1) * self.total * slack)

    def exact(self) -> RecallSteps:
        tp, fp, fp_before = (
            np.array([Fraction(count) for count in counts.tolist()], dtype=object)
            for counts in (self.tp, self.fp, self.fp_before)
        )
        return RecallSteps(tp, fp, fp_before, Fraction(self.total))

    def ap(self, convention: str, grid: str = "exact") -> float:
        check_choice(convention, CONVENTIONS, "convention")
        check_choice(grid, GRIDS, "grid")
        return float(CONVENTIONS[convention].terms(self, grid).value) if self.total else float("nan")

    def every_ap(self, grid: str = "exact") -> dict[str, float]:
        return {key: self.ap(key, grid) for key in CONVENTIONS}


@dataclass(frozen=True, eq=False)
class Terms:
    """AP written as sum(weight x height) / divisor."""

    weight: Array
    height: Array
    divisor: Amount
    rise: Array | None = None
    """The rise that earns each term, where terms are not one for each rise."""

    @property
    def value(self) -> Amount:
        return (self.weight * self.height).sum(axis=-1) / self.divisor


def _sampled(steps: int, recall_steps: RecallSteps, grid: str) -> Terms:
    rise = recall_steps.reaching(steps, grid)
    return Terms(np.ones(steps + 1, int), recall_steps.envelope_at(rise), steps + 1, rise)


def _all_point(recall_steps: RecallSteps, grid: str) -> Terms:
    return Terms(recall_steps.gain, recall_steps.envelope, recall_steps.total)


def _step(recall_steps: RecallSteps, grid: str) -> Terms:
    return Terms(recall_steps.gain, recall_steps.precision, recall_steps.total)


def _trapezoid(recall_steps: RecallSteps, grid: str) -> Terms:
    return Terms(recall_steps.gain, (recall_steps.precision_before + recall_steps.precision) / 2, recall_steps.total)


@dataclass(frozen=True)
class Convention:
    key: str
    title: str
    short: str
    formula: str
    used_by: str
    terms: Callable[[RecallSteps, str], Terms]
    levels: int = 0
    """How many recall levels it samples, if it does."""


CONVENTIONS = {
    convention.key: convention
    for convention in (
        Convention(
            "voc07",
            "VOC 2007, 11-point",
            "VOC 2007",
            "the mean of the envelope at recall 0, 0.1, …, 1",
            "PASCAL VOC before 2010",
            partial(_sampled, 10),
            levels=11,
        ),
        Convention(
            "voc10",
            "VOC 2010+, all-point",
            "VOC 2010+",
            "the sum of recall gained × envelope",
            "PASCAL VOC 2010 to 2012",
            _all_point,
        ),
        Convention(
            "step",
            "Non-interpolated",
            "Non-interpolated",
            "the sum of recall gained × precision",
            "scikit-learn, and many tutorials that call it “VOC 2010+”",
            _step,
        ),
        Convention(
            "coco101",
            "COCO 101-point",
            "COCO",
            "the mean of the envelope at recall 0, 0.01, …, 1",
            "the interpolation in pycocotools",
            partial(_sampled, 100),
            levels=101,
        ),
        Convention(
            "trapezoid",
            "Trapezoid area",
            "Trapezoid",
            "the area under straight lines between the points",
            "auc(recall, precision); it can flatter a model with many ties",
            _trapezoid,
        ),
    )
}
