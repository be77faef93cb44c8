"""How much mAP would move with other images. Nothing is matched again: only the images' weights change.

A plain bootstrap leaves a third of the images out of each resample, and with them whole rare classes, so that its
mAP is a mean over other classes. Here every image stays in, with a random weight: Rubin's Bayesian bootstrap.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.bootstrap import Interval, percentiles, usual_resamples
from ..core.compare import Comparison, Difference
from ..core.memo import memoize
from ..core.text import quoted
from ..core.threads import in_threads
from .areas import WeightedCurves
from .data import DetectionData, Detectors
from .evaluation import evaluate, map_of
from .matching import match
from .protocols import Protocol

_WEIGHTS_AT_ONCE = 1 << 20
"""The most weights of one class's detections that are held together."""

FEWEST_FOR_A_CLASS = 5
"""Images or other units with its objects, for a class to be called better or worse."""
_VANISHED = 10
"""A class that the baseline reports this often, and another detector never, has not gone by chance."""
AT_THIS_SIZE = "for test sets of this size"
LARGER_SETS = "Classes with few objects tend to score too high, so a much larger test set may score lower."
"""What an interval covers and what it does not, to be said wherever one is shown."""


class _AtIou(NamedTuple):
    """One class's matches at one IoU threshold."""

    tp: Array
    """Positions in ``ever_matched`` of the true positives."""
    ignored: Array
    """Those of the detections that count neither way."""


class _ClassMatches(NamedTuple):
    """One class's matches, and the images that its objects and its ranked detections are on."""

    name: str
    object_images: Array
    detection_images: Array
    ever_matched: Array
    """Positions of the detections that take an object at some IoU threshold."""
    by_iou: list[_AtIou]


def _class_matches(data: DetectionData, protocol: Protocol, image_positions: Array) -> Iterator[_ClassMatches]:
    """Yield each class that has objects. ``image_positions`` says where the data's images are among the weights."""
    matches = match(data, protocol)
    objects = np.flatnonzero(matches.is_counted[0])
    objects = objects[np.argsort(data.truth.label[objects], kind="stable")]
    labels, starts = np.unique(data.truth.label[objects], return_index=True)
    for label, own_objects in zip(labels, np.split(objects, starts[1:]), strict=False):
        part = matches.ranked.of_class(label)
        tp_bits = matches.is_tp[part]
        matched_bits = tp_bits | matches.is_ignored[part]
        matched_bits[~matches.can_be_false[0, part]] = -1  # it is ignored wherever it is no true positive
        ever_matched = np.flatnonzero(matched_bits)
        own_tp_bits = tp_bits[ever_matched]
        own_ignored_bits = matched_bits[ever_matched] & ~own_tp_bits
        by_iou = []
        for iou in range(len(protocol.ious)):
            bit = 1 << iou
            by_iou.append(_AtIou(tp=np.flatnonzero(own_tp_bits & bit), ignored=np.flatnonzero(own_ignored_bits & bit)))
        yield _ClassMatches(
            name=data.classes[label],
            object_images=image_positions[data.truth.image[own_objects]],
            detection_images=image_positions[matches.ranked.image[part]],
            ever_matched=ever_matched,
            by_iou=by_iou,
        )


def _summed_ap(matches: _ClassMatches, protocol: Protocol, weights: Array) -> Array:
    """Return a class's AP summed over the IoU thresholds, for each column of ``weights`` (images, weightings).

    The false positives ahead of a detection weigh as much as all the detections ahead of it, less the matched ones.
    The first of those sums serves every threshold. The slow twin repeats each image, in
    ``test_a_whole_weight_is_that_many_copies_of_an_image``.
    """
    summed = np.zeros(weights.shape[1])
    ever_matched = matches.ever_matched
    if not len(ever_matched):
        return summed
    object_weight = weights.take(matches.object_images, axis=0).sum(axis=0)
    detection_weights = weights.take(matches.detection_images, axis=0)
    own_weights = detection_weights.take(ever_matched, axis=0)

    # The running sum is needed only at the matched detections, so the stretches between them are added up first.
    before_first = detection_weights[: ever_matched[0]].sum(axis=0)
    stretches = np.add.reduceat(_paired(detection_weights), ever_matched).view(float)
    before_next = _running_sums(stretches) + before_first
    all_so_far = np.vstack([before_first, before_next[:-1]]) + own_weights
    all_detections = before_next[-1]

    for tp, ignored in matches.by_iou:
        if not len(tp):
            continue
        tp_so_far = _running_sums(own_weights.take(tp, axis=0))
        fp_ahead = all_so_far.take(tp, axis=0)
        fp_ahead -= tp_so_far
        total_fp = all_detections - tp_so_far[-1]
        if len(ignored):
            ignored_so_far = _running_sums(own_weights.take(ignored, axis=0))
            first_behind = np.searchsorted(tp, ignored[0])
            last_ahead = np.searchsorted(ignored, tp[first_behind:]) - 1
            fp_ahead[first_behind:] -= ignored_so_far.take(last_ahead, axis=0)
            total_fp -= ignored_so_far[-1]
        curves = WeightedCurves(tp=tp_so_far, fp=fp_ahead, objects=object_weight, total_fp=total_fp)
        summed += protocol.area.weighted_ap(curves)
    return summed


def _paired(columns: Array) -> Array:
    """Return each two columns as one of complex numbers. NumPy adds down a column of those as quickly as of floats."""
    return columns.view(complex)


def _running_sums(columns: Array) -> Array:
    """Return the same as ``np.cumsum(columns, axis=0)``, for an even number of columns."""
    return np.cumsum(_paired(columns), axis=0).view(float)


def shared_images(models: Sequence[DetectionData]) -> tuple[list[Array], int]:
    """Return each model's images as positions in one list of them all, and the length of that list.

    A detector can add images that the ground truth lacks. Images of the same name pair up in their order.
    """
    known: dict[tuple[str, int], int] = {}
    by_model = []
    for data in models:
        times_seen = Counter[str]()
        positions = []
        for name in data.images:
            times_seen[name] += 1
            positions.append(known.setdefault((name, times_seen[name]), len(known)))
        by_model.append(np.array(positions, np.intp))
    return by_model, len(known)


def shared_units(models: Sequence[DetectionData]) -> tuple[list[Array], int]:
    """Return the unit of each model's images as positions in one list of them all, and the length of that list."""
    image_positions, image_count = shared_images(models)
    first = models[0]
    if not first.metadata.unit:
        return image_positions, image_count
    units = np.arange(image_count) + image_count  # an image that the first model lacks is a unit of its own
    units[image_positions[0]] = first.units
    distinct, units = np.unique(units, return_inverse=True)
    return [units[positions] for positions in image_positions], len(distinct)


class WeightedMap:
    """Each class's AP for several detectors, under the same weights on the images. Those of one unit share a weight."""

    def __init__(self, models: Sequence[DetectionData], protocol: Protocol) -> None:
        image_positions, self.image_count = shared_units(models)
        self.protocol = protocol
        self.models = [
            list(_class_matches(data, protocol, positions))
            for data, positions in zip(models, image_positions, strict=True)
        ]

    @property
    def batch_size(self) -> int:
        """How many weightings to work out at once."""
        rows = max(1, self.image_count)
        for classes in self.models:
            for matches in classes:
                rows = max(rows, len(matches.detection_images), len(matches.object_images))
        return max(1, _WEIGHTS_AT_ONCE // rows)

    def aps(self, weights: Array) -> list[Array]:
        """From weights of the shape (images, weightings), return each model's AP as (classes, weightings)."""
        count = weights.shape[1]
        even = np.ones((len(weights), count + count % 2))  # the weightings are added up in pairs
        even[:, :count] = weights
        by_model = []
        for classes in self.models:
            sums = [_summed_ap(matches, self.protocol, even)[:count] for matches in classes]
            by_model.append(np.reshape(sums, (-1, count)) / len(self.protocol.ious))
        return by_model


class ClassSpread(NamedTuple):
    """Each class's AP for several detectors, and how far the differences between them would move."""

    names: list[str]
    aps: Array
    """(models, classes)."""
    errors: Array
    """(models, models, classes): the standard error of each difference."""
    units: Array
    """For each class, how many images or other units have its objects."""
    detections: Array
    """(models, classes): how many detections each has."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Resamples(Comparison):
    """Several detectors' mAP under the same random weightings."""

    optimism: Array
    """How far each detector's resamples lay above its mAP, before they were moved back."""
    classes: ClassSpread

    def class_differences(self, name: str, baseline: str) -> dict[str, Difference]:
        """Return each class's AP under one detector minus that under the baseline, the largest loss first.

        The intervals hold together, for all classes and all the baseline's rivals, by Bonferroni's rule. A class is
        often on few images, so they follow Student's t.
        """
        own = self.names.index(name)
        other = self.names.index(baseline)
        classes = self.classes
        tests = max(int((classes.units >= FEWEST_FOR_A_CLASS).sum()), 1) * (len(self.names) - 1)
        z = NormalDist().inv_cdf(1 - 0.025 / tests)
        gaps = classes.aps[own] - classes.aps[other]
        differences = {}
        for position in np.argsort(gaps, kind="stable").tolist():
            gap = float(gaps[position])
            units = int(classes.units[position])
            margin = math.nan
            obstacle = (
                f"a verdict needs its objects in at least {FEWEST_FOR_A_CLASS} {self.unit}, and they are in {units}"
            )
            if units >= FEWEST_FOR_A_CLASS:
                margin = _student(z, min(units, len(self.draws)) - 1) * float(classes.errors[own, other, position])
                obstacle = ""
            low = float(np.maximum(gap - margin, -1))
            high = float(np.minimum(gap + margin, 1))
            if gap < 0 and not classes.detections[own, position] and classes.detections[other, position] >= _VANISHED:
                # Its AP is 0 on any images at all, so it is worse however rare the class is.
                low = float(np.nan_to_num(low, nan=-1))
                high = float(np.fmin(high, -1e-9))
                obstacle = ""
            differences[classes.names[position]] = Difference(
                name=name,
                baseline=baseline,
                value=gap,
                low=low,
                high=high,
                obstacle=obstacle,
                identical=abs(gap) + margin <= 1e-12,
                measure=f"the AP of {quoted(classes.names[position])}",
            )
        return differences

    @property
    def intervals(self) -> dict[str, Interval]:
        """Each detector's 95% interval. A small test set flatters mAP too, so the lower end allows for that.

        The weights halve the effective number of images, and the flattery grows as one over its square root.
        """
        flattery = self.optimism.clip(0) / (np.sqrt(2) - 1)
        ends = np.array([percentiles(column) for column in self.draws.T])
        ends[:, 0] -= flattery
        return {name: (low, high) for name, (low, high) in zip(self.names, ends.clip(0, 1).tolist(), strict=True)}


def _student(z: float, freedom: int) -> float:
    """Return the value of Student's t that is as rare as the normal value ``z``, by Wallace's approximation."""
    ratio = (8 * freedom + 3) / (8 * freedom + 1)
    return math.sqrt(freedom * math.expm1((ratio * z) ** 2 / freedom))


def _random_weights(weighted_map: WeightedMap, resamples: int) -> Iterator[Array]:
    """Yield batches of the shape (images, weightings), which are the same on every run."""
    rng = np.random.default_rng(0)
    pairs_of_batches = math.ceil(resamples / weighted_map.batch_size / 2)  # so that two threads end together
    batch_size = math.ceil(resamples / pairs_of_batches / 2)
    for start in range(0, resamples, batch_size):
        count = min(batch_size, resamples - start)
        # Drawn a weighting at a time, so that the numbers do not depend on the size of a batch.
        yield rng.standard_exponential((count, weighted_map.image_count)).T.copy()


def _stretched(weighted_map: WeightedMap, batches: Iterable[Array]) -> tuple[Array, ClassSpread]:
    """Return mAP as (weightings, models), and each class's spread. A class's AP moves as it would between test sets.

    Weights on n images show only (n - 1) / (n + 1) of its variance. On one image they show none, so such a class
    moves by its distance from mAP.
    """
    class_images = [np.unique(matches.object_images) for matches in weighted_map.models[0]]
    image_counts = np.array([len(images) for images in class_images])
    stretch = np.sqrt((image_counts + 1) / np.maximum(image_counts - 1, 1))
    is_on_one_image = image_counts == 1
    lone_images = np.array([images[0] for images in class_images])[is_on_one_image]
    unweighted = np.ones((weighted_map.image_count, 1))
    outcomes = in_threads(lambda weights: (weights, weighted_map.aps(weights)), chain([unweighted], batches))
    _, unweighted_aps = next(outcomes)
    measured = np.array(unweighted_aps)[..., 0]
    from_map = measured - measured.mean(axis=1, keepdims=True)

    map_changes = []
    sums = np.zeros(measured.shape)
    products = np.zeros((len(measured), *measured.shape))
    for weights, aps in outcomes:
        change = stretch[:, None] * (np.array(aps) - measured[..., None])
        lone_change = from_map[:, is_on_one_image] @ (weights[lone_images] - 1)
        map_changes.append((change.sum(axis=1) + lone_change).T / len(class_images))
        sums += change.sum(axis=2)
        products += np.einsum("acw,bcw->abc", change, change)
    draws = np.concatenate(map_changes) + measured.mean(axis=1)

    means = sums / len(draws)
    covariance = products / len(draws) - means[:, None] * means
    variance = np.einsum("aac->ac", covariance)
    errors = np.sqrt((variance[:, None] + variance - 2 * covariance).clip(0))
    detections = [[len(matches.detection_images) for matches in classes] for classes in weighted_map.models]
    names = [matches.name for matches in weighted_map.models[0]]
    return draws, ClassSpread(names, aps=measured, errors=errors, units=image_counts, detections=np.array(detections))


@memoize(keep=3)
def resampled(detectors: Detectors, protocol: Protocol) -> Resamples:
    """Return every detector's mAP under the same random weightings of the images.

    The envelope keeps the luckiest precision, so resamples run high. They are moved back, onto the measured mAP.
    """
    resamples = usual_resamples(max(len(data.detections) for data in detectors.models))
    weighted_map = WeightedMap(detectors.models, protocol)
    maps = np.array([map_of(data, protocol) for data in detectors.models])
    first = detectors.models[0]
    is_counted = match(first, protocol).is_counted[0]
    units_with_objects = len(np.unique(first.units[first.truth.image[is_counted]]))
    if units_with_objects:
        draws, classes = _stretched(weighted_map, _random_weights(weighted_map, resamples))
        # Weighted curves sample recall exactly, whereas a protocol may do so in floating point. Its own APs are shown.
        results = (evaluate(data, replace(protocol, sizes=False)) for data in detectors.models)
        classes = classes._replace(aps=np.array([result.per_class["ap"][classes.names] for result in results]))
    else:
        draws = np.full((resamples, len(maps)), np.nan)
        nothing = np.zeros((len(maps), 0))
        classes = ClassSpread([], aps=nothing, errors=nothing, units=nothing[0], detections=nothing)
    each = f"value of {quoted(first.metadata.unit)}" if first.metadata.unit else "image"
    optimism = draws.mean(axis=0) - maps
    return Resamples(
        names=list(detectors.named),
        values=maps,
        draws=draws - optimism,
        evidence=units_with_objects,
        unit=first.metadata.unit_words,
        paired=True,
        drawing=f"one weight for each {each}, the same for every detector, so that no rare class drops out",
        measure=f"{protocol.title} mAP",
        optimism=optimism,
        classes=classes,
    )
