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
    """The recall levels from 0 to 1, as that grid's floats have them.

    NumPy counts up from 0. MATLAB's colon counts from both ends, and meets in the middle.
    """
    rising = np.linspace(0, 1, steps + 1)
    if grid == "float":
        return rising
    return np.where(rising <= 0.5, rising, 1 - rising[::-1])


@dataclass(frozen=True, eq=False)
class RecallSteps:
    """The thresholds at which recall rises: all that AP needs of a curve.

    The arrays have shape (rises,). They may hold ``Fraction`` objects, and then every result is exact.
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
        """The true positives that each rise adds."""
        return self.tp - previous(self.tp)

    @cached_property
    def precision(self) -> Array:
        return self.tp / (self.tp + self.fp)

    @cached_property
    def precision_before(self) -> Array:
        """The precision one threshold before each rise."""
        tp = previous(self.tp)
        at_start = (tp + self.fp_before == 0).astype(tp.dtype)  # the curve starts at precision 1
        return (tp + at_start) / (tp + self.fp_before + at_start)

    @cached_property
    def envelope(self) -> Array:
        """At each rise, the best precision there or at any higher recall."""
        return np.maximum.accumulate(self.precision[..., ::-1], axis=-1)[..., ::-1]

    def envelope_at(self, rise: Array) -> Array:
        """The envelope at these rises, and 0 beyond the last."""
        zero = 0 * self.total  # of the total's type, which may be Fraction
        return np.concatenate([self.envelope, [zero]])[rise]

    def reaching(self, steps: int, grid: str) -> Array:
        """For each recall level 0, 1/steps, ..., 1, the first rise that reaches it."""
        if grid != "exact":
            if self.recall is None:
                recall = self.tp.astype(float) / float(self.total)
            else:
                recall = self.recall
            return np.searchsorted(recall, _rounded_levels(steps, grid))
        # tp / total >= level / steps, multiplied out so that whole numbers compare exactly.
        slack = 1 - ROUNDING if self.tp.dtype.kind == "f" else 1
        return np.searchsorted(self.tp * steps, np.arange(steps + 1) * self.total * slack)

    def exact(self) -> RecallSteps:
        """The same steps in fractions."""

        def fractions(counts: Array) -> Array:
            return np.array([Fraction(count) for count in counts.tolist()], dtype=object)

        return RecallSteps(
            tp=fractions(self.tp),
            fp=fractions(self.fp),
            fp_before=fractions(self.fp_before),
            total=Fraction(self.total),
        )

    def ap(self, convention: str, grid: str = "exact") -> float:
        """AP under one convention; NaN without positives."""
        check_choice(convention, CONVENTIONS, "convention")
        check_choice(grid, GRIDS, "grid")
        if not self.total:
            return float("nan")
        return float(CONVENTIONS[convention].terms(self, grid).value)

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
    return Terms(weight=np.ones(steps + 1, int), height=recall_steps.envelope_at(rise), divisor=steps + 1, rise=rise)


def _all_point(recall_steps: RecallSteps, grid: str) -> Terms:
    return Terms(weight=recall_steps.gain, height=recall_steps.envelope, divisor=recall_steps.total)


def _step(recall_steps: RecallSteps, grid: str) -> Terms:
    return Terms(weight=recall_steps.gain, height=recall_steps.precision, divisor=recall_steps.total)


def _trapezoid(recall_steps: RecallSteps, grid: str) -> Terms:
    height = (recall_steps.precision_before + recall_steps.precision) / 2
    return Terms(weight=recall_steps.gain, height=height, divisor=recall_steps.total)


@dataclass(frozen=True)
class Convention:
    """One meaning of AP: its names, its formula in words, and the function that gives its terms on a grid."""

    key: str
    title: str
    short: str
    formula: str
    used_by: str
    terms: Callable[[RecallSteps, str], Terms]
    levels: int = 0
    """How many recall levels it samples, if it does."""
    is_rare: bool = False
    """Whether few would judge a classifier by it, so that a verdict under another need not mention it."""


CONVENTIONS = {
    convention.key: convention
    for convention in (
        Convention(
            key="voc07",
            title="VOC 2007, 11-point",
            short="VOC 2007",
            formula="the mean interpolated precision at recall 0, 0.1, …, 1",
            used_by="PASCAL VOC before 2010",
            terms=partial(_sampled, 10),
            levels=11,
        ),
        Convention(
            key="voc10",
            title="VOC 2010+, all-point",
            short="VOC 2010+",
            formula="the sum of recall gained × interpolated precision",
            used_by="PASCAL VOC 2010 to 2012",
            terms=_all_point,
        ),
        Convention(
            key="step",
            title="Non-interpolated",
            short="Non-interpolated",
            formula="the sum of recall gained × precision",
            used_by="scikit-learn, and many tutorials that call it “VOC 2010+”",
            terms=_step,
        ),
        Convention(
            key="coco101",
            is_rare=True,
            title="COCO 101-point",
            short="COCO",
            formula="the mean interpolated precision at recall 0, 0.01, …, 1",
            used_by="the interpolation in pycocotools",
            terms=partial(_sampled, 100),
            levels=101,
        ),
        Convention(
            key="trapezoid",
            is_rare=True,
            title="Trapezoid area",
            short="Trapezoid",
            formula="the area under straight lines between the points",
            used_by="auc(recall, precision); it can flatter a model with many ties",
            terms=_trapezoid,
        ),
    )
}
