"""The ways in which protocols measure the area under one class's precision-recall curve.

The envelope is the best precision at a recall or beyond it. ``area``, in tests/detection/reference.py, is the slow twin
of all of these.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..core.arrays import ROUNDING, Array
from ..core.conventions import CONVENTIONS, RecallSteps

_RECALLS = np.linspace(0, 1, 101)


def steps_of_hits(fp_ahead: Array, objects: int) -> RecallSteps:
    """Return a class's recall steps, given the number of false positives ahead of each true positive."""
    return RecallSteps(tp=np.arange(1, len(fp_ahead) + 1), fp=fp_ahead, fp_before=fp_ahead, total=objects)


@lru_cache(maxsize=4096)
def _first_hits(objects: int, levels: int, grid: str) -> Array:
    """Return which true positive, from 0, is the first to reach each sampled recall of a class with so many objects."""
    return steps_of_hits(np.zeros(objects, int), objects).reaching(levels - 1, grid)


class WeightedCurves(NamedTuple):
    """One class's curve under many weightings of the images."""

    tp: Array
    """(true positives, weightings): the weight of the true positives up to and including each."""
    fp: Array
    """(true positives, weightings): the weight of the false positives ahead of each."""
    objects: Array
    """(weightings,): the weight of all the objects."""
    total_fp: Array
    """(weightings,): the weight of all the false positives."""

    @property
    def envelope(self) -> Array:
        precision = self.tp / (self.tp + self.fp)
        # Positive floats are in the order of their bits, and a running maximum of integers takes half as long.
        return np.maximum.accumulate(precision.view(np.int64)[::-1])[::-1].view(float)


def _increments(values: Array) -> Array:
    """Return each row less the row before it. The first stays as it is."""
    increments = np.empty_like(values)
    increments[0] = values[0]
    np.subtract(values[1:], values[:-1], out=increments[1:])
    return increments


@dataclass(frozen=True)
class Area(ABC):
    """A way to turn a class's curve into its AP. ``steps`` are where recall rises, one for each true positive."""

    words: str

    @abstractmethod
    def ap(self, steps: RecallSteps, total_fp: int) -> float:
        """Return the class's AP."""

    def class_aps(self, fp_ahead: Array, edges: Array, objects: Array, total_fp: Array) -> Array:
        """Return every class's AP, which is NaN for one without objects.

        ``fp_ahead`` has the false positives ahead of each true positive, class by class. ``edges`` says where each
        class starts in it, and where the last ends. ``objects`` and ``total_fp`` have a value for each class.
        """
        aps = np.full(len(objects), np.nan)
        for label in np.flatnonzero(objects).tolist():
            steps = steps_of_hits(fp_ahead[edges[label] : edges[label + 1]], objects[label])
            aps[label] = self.ap(steps, total_fp[label])
        return aps

    @abstractmethod
    def heights(self, steps: RecallSteps, total_fp: int, recalls: Array) -> Array:
        """Return, at each of ``recalls``, the top of the shape whose area from recall 0 to 1 is AP."""

    @abstractmethod
    def shares(self, steps: RecallSteps, total_fp: int) -> Array:
        """Return what each true positive adds to AP, and last the credit beyond the last recall. They sum to AP."""

    @abstractmethod
    def weighted_ap(self, curves: WeightedCurves) -> Array:
        """Return AP under each weighting, for a class with at least one true positive."""


@dataclass(frozen=True)
class AllPointArea(Area):
    """The whole area under the envelope."""

    def ap(self, steps: RecallSteps, total_fp: int) -> float:
        return steps.ap("voc10")

    def heights(self, steps: RecallSteps, total_fp: int, recalls: Array) -> Array:
        return steps.envelope_at(np.searchsorted(steps.tp / steps.total, recalls))

    def shares(self, steps: RecallSteps, total_fp: int) -> Array:
        return np.append(steps.envelope / steps.total, 0)

    def weighted_ap(self, curves: WeightedCurves) -> Array:
        return (_increments(curves.tp) * curves.envelope).sum(axis=0) / curves.objects


@dataclass(frozen=True)
class SampledArea(Area):
    """The mean of the envelope at evenly spaced recalls."""

    convention: str
    grid: str

    @property
    def levels(self) -> int:
        """How many recalls are sampled."""
        return CONVENTIONS[self.convention].levels

    def ap(self, steps: RecallSteps, total_fp: int) -> float:
        return steps.ap(self.convention, self.grid)

    def class_aps(self, fp_ahead: Array, edges: Array, objects: Array, total_fp: Array) -> Array:
        """Return the same as ``ap`` does for each class, but for all at once.

        The sampled recalls cut a class's true positives into stretches. The envelope at one is the best precision in
        its own stretch or any later.
        """
        hits = np.diff(edges)
        aps = np.where(objects > 0, 0.0, np.nan)
        labels = np.flatnonzero(hits)
        if not len(labels):
            return aps
        tp = np.arange(1, len(fp_ahead) + 1) - np.repeat(edges[:-1], hits)
        precision = np.append(tp / (tp + fp_ahead), 0)  # so that a stretch can start at the very end
        needed = np.array([_first_hits(total, self.levels, self.grid) for total in objects[labels].tolist()])
        is_reached = needed < hits[labels, None]
        starts = edges[labels, None] + np.minimum(needed, hits[labels, None])
        best = np.maximum.reduceat(precision, starts.ravel()).reshape(starts.shape) * is_reached
        envelope = np.maximum.accumulate(best[:, ::-1], axis=1)[:, ::-1]
        aps[labels] = envelope.mean(axis=1)
        return aps

    def heights(self, steps: RecallSteps, total_fp: int, recalls: Array) -> Array:
        # Each sample is a bar, and all are equally wide.
        samples = CONVENTIONS[self.convention].terms(steps, self.grid).height
        bar = np.minimum(recalls * self.levels, self.levels - 1).astype(int)
        return samples[bar]

    def shares(self, steps: RecallSteps, total_fp: int) -> Array:
        # Each sample belongs to the first detection that reaches its recall.
        terms = CONVENTIONS[self.convention].terms(steps, self.grid)
        assert terms.rise is not None
        return np.bincount(terms.rise, weights=terms.height, minlength=len(steps.tp) + 1) / self.levels

    def weighted_ap(self, curves: WeightedCurves) -> Array:
        # A true positive's envelope counts once for each sampled recall that it is the first to reach.
        levels_per_tp = (self.levels - 1) * (1 + ROUNDING) / curves.objects
        levels_gained = _increments(np.floor(curves.tp * levels_per_tp))
        levels_gained[0] += 1  # recall 0
        return np.einsum("tw,tw->w", levels_gained, curves.envelope) / self.levels


@dataclass(frozen=True)
class TrapezoidArea(Area):
    """Trapezoids under the envelope's points, joined by straight lines and sampled at 101 recalls."""

    drops: bool
    """Whether it falls to 0 at the last recall, or slopes on to recall 1."""

    def _samples(self, steps: RecallSteps, total_fp: int) -> Array:
        """Return the height of the joined points at each of the 101 recalls."""
        total_tp = len(steps.tp)
        if not total_tp:
            return np.zeros(len(_RECALLS))
        # Each true positive gives a straight piece, from the point just before it to its own.
        end_recall = steps.tp / steps.total
        start_recall = np.append(0, end_recall[:-1])
        start_height = np.maximum(steps.precision_before, steps.envelope)
        x = np.column_stack([start_recall, end_recall]).ravel()
        y = np.column_stack([start_height, steps.envelope]).ravel()

        last_recall = end_recall[-1]
        last_precision = total_tp / (total_tp + total_fp)
        reaches_zero_at = last_recall if self.drops else 1
        x = np.append(x, [last_recall, reaches_zero_at, 1])
        y = np.append(y, [last_precision, 0, 0])
        return np.interp(_RECALLS, x, y)

    def ap(self, steps: RecallSteps, total_fp: int) -> float:
        return float(np.trapezoid(self._samples(steps, total_fp), _RECALLS))

    def heights(self, steps: RecallSteps, total_fp: int, recalls: Array) -> Array:
        return np.interp(recalls, _RECALLS, self._samples(steps, total_fp))

    def shares(self, steps: RecallSteps, total_fp: int) -> Array:
        # Each sample belongs to the first detection that reaches its recall. The two at the ends count half.
        widths = np.full(len(_RECALLS), 0.01)
        widths[[0, -1]] /= 2
        owners = np.searchsorted(steps.tp / steps.total, _RECALLS - ROUNDING)
        return np.bincount(owners, weights=widths * self._samples(steps, total_fp), minlength=len(steps.tp) + 1)

    def weighted_ap(self, curves: WeightedCurves) -> Array:
        # The straight pieces are those of _samples: one for each true positive, and perhaps one that slopes on to 1.
        tp = curves.tp
        tp_before = tp - _increments(tp)
        precision_before = np.divide(tp_before, tp_before + curves.fp, out=np.zeros_like(tp), where=tp_before > 0)
        end_height = curves.envelope
        start_height = np.maximum(precision_before, end_height)
        if not self.drops:
            last_precision = tp[-1] / (tp[-1] + curves.total_fp)
            tp = np.vstack([tp, curves.objects])
            start_height = np.vstack([start_height, last_precision])
            end_height = np.vstack([end_height, np.zeros_like(last_precision)])

        # With recall in hundredths, the samples lie at whole numbers.
        end = tp * (100 / curves.objects)
        width = _increments(end)
        start = end - width
        samples_before_end = np.ceil(end * (1 - ROUNDING))
        sample_count = _increments(samples_before_end)

        # The samples on one straight piece add up to their count times the one in the middle.
        middle = samples_before_end - (sample_count + 1) / 2
        fraction_along = np.divide(middle - start, width, out=np.zeros_like(tp), where=sample_count > 0)
        middle_height = start_height + fraction_along * (end_height - start_height)
        sum_of_samples = (sample_count * middle_height).sum(axis=0)
        return (sum_of_samples - start_height[0] / 2) / 100  # the first sample counts half, and the last is 0
