"""The ways in which protocols measure the area under one class's curve."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.arrays import ROUNDING, Array
from ..core.conventions import CONVENTIONS, RecallSteps

_RECALLS = np.linspace(0, 1, 101)


class WeightedCurves(NamedTuple):
    """One class under many weightings of the pictures: a row for each right detection, and a column for each."""

    tp: Array
    fp: Array
    total: Array
    false_alarms: Array

    @property
    def envelope(self) -> Array:
        return np.maximum.accumulate((self.tp / (self.tp + self.fp))[::-1])[::-1]


def _gains(values: Array) -> Array:
    gains = values.copy()
    gains[1:] -= values[:-1]
    return gains


@dataclass(frozen=True)
class Area(ABC):
    words: str

    @abstractmethod
    def ap(self, recall_steps: RecallSteps, false_alarms: int) -> float:
        """From where a class's recall rises, and from all its false alarms."""

    @abstractmethod
    def heights(self, recall_steps: RecallSteps, false_alarms: int, recalls: Array) -> Array:
        """The top of the shape whose area, from recall 0 to 1, is AP."""

    @abstractmethod
    def shares(self, recall_steps: RecallSteps, false_alarms: int) -> Array:
        """What each right detection adds to AP; and last, what is credited beyond the last recall. They sum to AP."""

    @abstractmethod
    def weighed(self, curves: WeightedCurves) -> Array:
        """AP under each weighting, for a class with at least one right detection."""


@dataclass(frozen=True)
class AllPointArea(Area):
    def ap(self, recall_steps: RecallSteps, false_alarms: int) -> float:
        return recall_steps.ap("voc10")

    def heights(self, recall_steps: RecallSteps, false_alarms: int, recalls: Array) -> Array:
        return recall_steps.envelope_at(np.searchsorted(recall_steps.tp / recall_steps.total, recalls))

    def shares(self, recall_steps: RecallSteps, false_alarms: int) -> Array:
        return np.append(recall_steps.envelope / recall_steps.total, 0)

    def weighed(self, curves: WeightedCurves) -> Array:
        return (_gains(curves.tp) * curves.envelope).sum(axis=0) / curves.total


@dataclass(frozen=True)
class SampledArea(Area):
    convention: str
    grid: str

    @property
    def levels(self) -> int:
        return CONVENTIONS[self.convention].levels

    def ap(self, recall_steps: RecallSteps, false_alarms: int) -> float:
        return recall_steps.ap(self.convention, self.grid)

    def heights(self, recall_steps: RecallSteps, false_alarms: int, recalls: Array) -> Array:
        """Each sample is a bar, and all are equally wide."""
        samples = CONVENTIONS[self.convention].terms(recall_steps, self.grid).height
        return samples[np.minimum(recalls * self.levels, self.levels - 1).astype(int)]

    def shares(self, recall_steps: RecallSteps, false_alarms: int) -> Array:
        """Each sample belongs to the first detection that reaches its recall."""
        terms = CONVENTIONS[self.convention].terms(recall_steps, self.grid)
        assert terms.rise is not None
        return np.bincount(terms.rise, terms.height, len(recall_steps.tp) + 1) / self.levels

    def weighed(self, curves: WeightedCurves) -> Array:
        reached = np.floor(curves.tp * ((self.levels - 1) * (1 + ROUNDING) / curves.total)) + 1
        return (_gains(reached) * curves.envelope).sum(axis=0) / self.levels


@dataclass(frozen=True)
class TrapezoidArea(Area):
    """Trapezoids under the envelope's points, joined by straight lines and sampled at 101 recalls."""

    drops: bool
    """Whether it falls to 0 at the last recall, or slopes on to recall 1."""

    def _samples(self, recall_steps: RecallSteps, false_alarms: int) -> Array:
        if not (found := len(recall_steps.tp)):
            return 0 * _RECALLS
        recall = recall_steps.tp / recall_steps.total
        before = np.maximum(recall_steps.precision_before, recall_steps.envelope)
        x = np.column_stack([np.append(0, recall[:-1]), recall]).ravel()
        y = np.column_stack([before, recall_steps.envelope]).ravel()
        x = np.append(x, [recall[-1], recall[-1] if self.drops else 1, 1])
        y = np.append(y, [found / (found + false_alarms), 0, 0])
        return np.interp(_RECALLS, x, y)

    def ap(self, recall_steps: RecallSteps, false_alarms: int) -> float:
        return float(np.trapezoid(self._samples(recall_steps, false_alarms), _RECALLS))

    def heights(self, recall_steps: RecallSteps, false_alarms: int, recalls: Array) -> Array:
        return np.interp(recalls, _RECALLS, self._samples(recall_steps, false_alarms))

    def shares(self, recall_steps: RecallSteps, false_alarms: int) -> Array:
        """Each sample belongs to the first detection that reaches its recall. The two at the ends count half."""
        weights = np.full(len(_RECALLS), 0.01)
        weights[[0, -1]] /= 2
        owners = np.searchsorted(recall_steps.tp / recall_steps.total, _RECALLS - ROUNDING)
        return np.bincount(owners, weights * self._samples(recall_steps, false_alarms), len(recall_steps.tp) + 1)

    def weighed(self, curves: WeightedCurves) -> Array:
        """The samples on one straight piece add up to their count times the one in the middle."""
        tp, fp, total, false_alarms = curves
        ends = curves.envelope
        earlier = tp - _gains(tp)
        starts = np.maximum(np.divide(earlier, earlier + fp, out=np.zeros_like(tp), where=earlier > 0), ends)
        if not self.drops:
            last = tp[-1] / (tp[-1] + false_alarms)
            tp, starts, ends = np.vstack([tp, total]), np.vstack([starts, last]), np.vstack([ends, 0 * last])
        right = tp * (100 / total)
        below = np.ceil(right * (1 - ROUNDING))
        count, width = _gains(below), _gains(right)
        along = np.divide(below - (count + 1) / 2 - (right - width), width, out=np.zeros_like(tp), where=count > 0)
        return ((count * (starts + along * (ends - starts))).sum(axis=0) - starts[0] / 2) / 100
