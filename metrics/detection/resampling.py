"""How much mAP would move with other pictures. Nothing is matched again: only the pictures' weights change.

A plain bootstrap leaves a third of the pictures out of each resample, and with them whole rare classes, so that its
mAP is a mean over other classes. Here every picture stays in, with a random weight: Rubin's Bayesian bootstrap.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.bootstrap import RESAMPLES, Interval, percentiles
from ..core.compare import Comparison
from ..core.memo import remembered
from ..core.pace import checkpoint
from .areas import Weighed
from .boxes import Boxes, Detectors
from .evaluation import map_of
from .matching import match
from .protocols import Protocol

_AT_ONCE = 1 << 19
"""Weights of one class's detections."""


class _Class(NamedTuple):
    """Which pictures one class's objects and detections are on."""

    objects: Array
    detections: Array
    takers: Array
    """The detections that take a box at some IoU."""
    verdicts: list[tuple[Array, Array]]
    """For each IoU: the takers that take one there, and which of those are right."""


def _classes(boxes: Boxes, protocol: Protocol, place: Array) -> Iterator[_Class]:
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
                Weighed(tp, so_far[takes[right]] - took[right], total, after[-1] - took[-1])
            )
    return summed


def shared_pictures(models: Sequence[Boxes]) -> tuple[list[Array], int]:
    """Each model's pictures as places in one list, and its length. A detector can add pictures that the truth lacks."""
    known: dict[tuple[str, int], int] = {}
    places = []
    for boxes in models:
        seen = Counter[str]()
        keys = [(name, seen.update([name]) or seen[name]) for name in boxes.images]
        places.append(np.array([known.setdefault(key, len(known)) for key in keys], np.intp))
    return places, len(known)


class Weigher:
    """mAP for several detectors, under the same weights."""

    def __init__(self, models: Sequence[Boxes], protocol: Protocol) -> None:
        places, self.pictures = shared_pictures(models)
        self.protocol = protocol
        self.models = [list(_classes(boxes, protocol, place)) for boxes, place in zip(models, places, strict=True)]

    @property
    def batch(self) -> int:
        sizes = [max(len(one.detections), len(one.objects)) for classes in self.models for one in classes]
        return max(1, _AT_ONCE // max(1, self.pictures, *sizes))

    def maps(self, weights: Array) -> Array:
        """From [picture, weighting] to [weighting, model]."""
        maps = np.full((weights.shape[1], len(self.models)), np.nan)
        for model, classes in enumerate(self.models):
            if classes:
                summed = sum(_summed_ap(one, self.protocol, weights) for one in classes)
                maps[:, model] = summed / (len(classes) * len(self.protocol.ious))
        return maps


@remembered(keep=3)
def resampled(detectors: Detectors, protocol: Protocol, resamples: int = RESAMPLES) -> Comparison:
    """The envelope keeps the luckiest precision, so resamples run high. They are moved back, onto the measured mAP."""
    weigher, rng = Weigher(detectors.models, protocol), np.random.default_rng(0)
    counts = np.diff([*range(0, resamples, weigher.batch), resamples])
    weights = (rng.standard_exponential((count, weigher.pictures)).T.copy() for count in counts)
    draws = np.concatenate(list(map(weigher.maps, weights)))
    values = np.array([map_of(boxes, protocol) for boxes in detectors.models])
    first = detectors.models[0]
    evidence = len(np.unique(first.truth.image[match(first, protocol).counted[0]]))
    drawing = "one weight for each picture, the same for every detector, so that no rare class drops out"
    centred = draws + (values - draws.mean(axis=0))
    return Comparison(list(detectors.named), values, centred, evidence, "pictures", drawing=drawing)


def intervals(comparison: Comparison) -> dict[str, Interval]:
    return dict(zip(comparison.names, map(percentiles, comparison.draws.clip(0, 1).T), strict=True))
