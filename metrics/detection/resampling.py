"""How much mAP would move with other pictures. Nothing is matched again: only the pictures' weights change.

A plain bootstrap leaves a third of the pictures out of each resample, and with them whole rare classes, so that its
mAP is a mean over other classes. Here every picture stays in, with a random weight: Rubin's Bayesian bootstrap.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.bootstrap import RESAMPLES, Interval, percentiles
from ..core.cancellation import checkpoint
from ..core.compare import Comparison
from ..core.memo import memoize
from .areas import WeightedCurves
from .data import DetectionData, Detectors
from .evaluation import map_of
from .matching import match
from .protocols import Protocol

_AT_ONCE = 1 << 19
"""Weights of one class's detections."""

AT_THIS_SIZE = "for test sets of this size"
LARGER_SETS = "A far larger set can score lower, since a class with few objects flatters mAP."
"""What an interval covers and what it does not, to be said wherever one is shown."""


class _Class(NamedTuple):
    """Which pictures one class's objects and detections are on."""

    objects: Array
    detections: Array
    takers: Array
    """The detections that take a box at some IoU."""
    verdicts: list[tuple[Array, Array]]
    """For each IoU: the takers that take one there, and which of those are right."""


def _classes(boxes: DetectionData, protocol: Protocol, place: Array) -> Iterator[_Class]:
    matches = match(boxes, protocol)
    objects = np.flatnonzero(matches.counted[0])
    objects = objects[np.argsort(boxes.truth.label[objects], kind="stable")]
    labels, starts = np.unique(boxes.truth.label[objects], return_index=True)
    for label, rows in zip(labels, np.split(objects, starts[1:]), strict=False):
        part = slice(*matches.ranked.edges[label : label + 2])
        right, took = matches.right[part], matches.right[part] | matches.excused[part]
        takers = np.flatnonzero(took)
        takes = [np.flatnonzero(took[takers] >> bit & 1) for bit in range(len(protocol.ious))]
        verdicts = [(some, np.flatnonzero(right[takers[some]] >> bit & 1)) for bit, some in enumerate(takes)]
        yield _Class(place[boxes.truth.image[rows]], place[matches.ranked.image[part]], takers, verdicts)


def _summed_ap(one: _Class, protocol: Protocol, weights: Array) -> Array:
    """Over the IoUs, for each column of weights."""
    checkpoint()
    summed = np.zeros(weights.shape[1])
    if not len(one.takers):
        return summed
    each, total = weights[one.detections], weights[one.objects].sum(axis=0)
    own, before = each[one.takers], each[: one.takers[0]].sum(axis=0)
    after = np.cumsum(np.add.reduceat(each, one.takers), axis=0) + before
    so_far = np.vstack([before, after[:-1]]) + own
    for takes, right in one.verdicts:
        if len(right):
            took = np.cumsum(own[takes], axis=0)
            tp = took if len(right) == len(takes) else np.cumsum(own[takes[right]], axis=0)
            summed += protocol.area.weighed(
                WeightedCurves(tp, so_far[takes[right]] - took[right], total, after[-1] - took[-1])
            )
    return summed


def shared_pictures(models: Sequence[DetectionData]) -> tuple[list[Array], int]:
    """Each model's pictures as places in one list, and its length. A detector can add pictures that the truth lacks."""
    known: dict[tuple[str, int], int] = {}
    places = []
    for boxes in models:
        seen = Counter[str]()
        keys = [(name, seen.update([name]) or seen[name]) for name in boxes.images]
        places.append(np.array([known.setdefault(key, len(known)) for key in keys], np.intp))
    return places, len(known)


class WeightedMap:
    """mAP for several detectors, under the same weights."""

    def __init__(self, models: Sequence[DetectionData], protocol: Protocol) -> None:
        places, self.pictures = shared_pictures(models)
        self.protocol = protocol
        self.models = [list(_classes(boxes, protocol, place)) for boxes, place in zip(models, places, strict=True)]

    @property
    def batch(self) -> int:
        sizes = [max(len(one.detections), len(one.objects)) for classes in self.models for one in classes]
        return max(1, _AT_ONCE // max(1, self.pictures, *sizes))

    def aps(self, weights: Array) -> list[Array]:
        """From [picture, weighting] to each model's [class, weighting]."""
        shape, ious = (-1, weights.shape[1]), len(self.protocol.ious)
        return [
            np.reshape([_summed_ap(one, self.protocol, weights) for one in classes], shape) / ious
            for classes in self.models
        ]


@dataclass(frozen=True, eq=False, kw_only=True)
class Resamples(Comparison):
    optimism: Array
    """How far each detector's resamples lay above its mAP, before they were moved back."""

    @property
    def intervals(self) -> dict[str, Interval]:
        """A small test set flatters mAP too, so the lower end allows for that.

        The weights halve the effective number of pictures, and the flattery grows as one over its square root.
        """
        flattery = self.optimism.clip(0) / (np.sqrt(2) - 1)
        ends = np.array([percentiles(column) for column in self.draws.T]) - np.outer(flattery, (1, 0))
        return {name: (low, high) for name, (low, high) in zip(self.names, ends.clip(0, 1).tolist(), strict=True)}


def _stretched(weigher: WeightedMap, weightings: Iterable[Array]) -> Array:
    """mAP as [weighting, model], with each class's AP moving as far as it would between test sets.

    Weights on n pictures show only (n - 1) / (n + 1) of its variance. On one picture they show none, so such a class
    moves by its distance from mAP.
    """
    pictures = [np.unique(one.objects) for one in weigher.models[0]]
    counts, firsts = np.array(list(map(len, pictures))), np.array([some[0] for some in pictures])
    alone, stretch = counts == 1, np.sqrt((counts + 1) / np.maximum(counts - 1, 1))
    measured, draws = [aps[:, 0] for aps in weigher.aps(np.ones((weigher.pictures, 1)))], []
    for weights in weightings:
        each = zip(weigher.aps(weights), measured, strict=True)
        luck = weights[firsts[alone]] - 1
        moves = [stretch @ (aps - own[:, None]) + (own[alone] - own.mean()) @ luck for aps, own in each]
        draws.append(np.transpose(moves) / len(counts))
    return np.concatenate(draws) + np.mean(measured, axis=1)


@memoize(keep=3)
def resampled(detectors: Detectors, protocol: Protocol, resamples: int = RESAMPLES) -> Resamples:
    """The envelope keeps the luckiest precision, so resamples run high. They are moved back, onto the measured mAP."""
    weigher, rng, first = WeightedMap(detectors.models, protocol), np.random.default_rng(0), detectors.models[0]
    values = np.array([map_of(boxes, protocol) for boxes in detectors.models])
    evidence = len(np.unique(first.truth.image[match(first, protocol).counted[0]]))
    counts = np.diff([*range(0, resamples, weigher.batch), resamples])
    weights = (rng.standard_exponential((count, weigher.pictures)).T.copy() for count in counts)
    draws = _stretched(weigher, weights) if evidence else np.full((resamples, len(values)), np.nan)
    optimism = draws.mean(axis=0) - values
    drawing = "one weight for each picture, the same for every detector, so that no rare class drops out"
    names, measure = list(detectors.named), f"{protocol.title} mAP"
    return Resamples(names, values, draws - optimism, evidence, "pictures", True, drawing, measure, optimism=optimism)
