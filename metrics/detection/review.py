"""Labels that are likely to be wrong, and the ground truth as it would be with some of them corrected."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..core.arrays import Array
from ..core.memo import memoize
from .data import DetectionData, Detectors, GroundTruth, Instances
from .errors import BACKGROUND
from .geometry.declaration import Shapes
from .overlaps import overlaps
from .protocols import Protocol
from .verdicts import Verdicts, judge, nearest

MOST_SUSPECTS = 200
_CANDIDATES = 2000
"""The most confident false positives of each detector are the ones looked into."""
_REPEAT_IOU = 0.85
_SAME_PLACE_IOU = 0.5
_ERROR_RATES = {"missing": 0.02, "class": 0.02, "misplaced": 0.005}
"""The share of labels that are taken to have each fault, before anything is seen."""
_BORNE_OUT = 0.05
_AGREEMENT = 4.0
"""Factors on the odds. A second detector's is modest, since checkpoints of one model share their mistakes."""
_SMOOTHING = 4
"""Detections of the usual mix that are added to those with a trait, so that a rare trait says little."""

SuspectKind = Literal["missing", "class", "misplaced", "repeat"]
SUSPECT_TITLES = {
    "missing": "Missing label",
    "class": "Wrong class",
    "misplaced": "Misplaced label",
    "repeat": "Repeated label",
}


@dataclass(frozen=True, eq=False)
class Suspect:
    """A label that may be wrong or missing, as one detector's data shows it."""

    kind: SuspectKind
    data: DetectionData
    image: int
    detection: int
    """The ranked detection that contradicts the labels, or -1."""
    truth: int
    """The object that is in doubt, or -1."""
    label: int
    """The class that it should have."""
    shape: Shapes
    """The one shape that it should have; or for a repeat, that it has."""
    suspicion: float
    """From 0 to 1. It orders the suspects, and is no probability."""
    agreeing: int = 1
    """How many detectors raise it."""

    @property
    def image_name(self) -> str:
        return self.data.images[self.image]

    @property
    def class_name(self) -> str:
        return self.data.classes[self.label]

    @property
    def key(self) -> str:
        """A short name for it, which stays the same when other images or classes are left out."""
        bounds = self.shape.bounds() if self.truth < 0 else _bounds_of(self.data.truth, self.truth)
        content = repr((self.kind, self.image_name, bounds.round(6).ravel().tolist()))
        return hashlib.sha256(content.encode()).hexdigest()[:10]


def _bounds_of(instances: Instances, row: int) -> Array:
    return instances.shapes.take(np.array([row])).bounds()


@memoize(keep=2)
def suspects(detectors: Detectors, protocol: Protocol) -> list[Suspect]:
    """Return the likeliest label errors first, under a protocol that has one IoU threshold.

    With several detectors, a suspect has their mean suspicion, in which one that does not raise it counts as 0. Its
    odds are then raised for each that agrees.
    """
    by_image: dict[str, list[Suspect]] = {}
    for data in detectors.models:
        earlier = {name: len(found) for name, found in by_image.items()}
        seconded = set()
        for new in sorted(_suspects_of(data, protocol), key=lambda one: -one.suspicion)[: 2 * MOST_SUSPECTS]:
            found = by_image.setdefault(new.image_name, [])
            same = [place for place, old in enumerate(found) if _is_the_same(old, new)]
            if not same:
                found.append(new)
                continue
            place = same[0]
            # A detector's second detection of the same thing adds nothing.
            if place < earlier.get(new.image_name, 0) and (new.image_name, place) not in seconded:
                seconded.add((new.image_name, place))
                old = found[place]
                found[place] = replace(old, suspicion=old.suspicion + new.suspicion, agreeing=old.agreeing + 1)
    pooled = [_pooled(one, len(detectors.models)) for found in by_image.values() for one in found]
    pooled.sort(key=lambda one: -one.suspicion)
    distinct = {one.key: one for one in reversed(pooled)}  # of two classes suggested for one object, the likelier
    return [one for one in pooled if distinct[one.key] is one][:MOST_SUSPECTS]


def _pooled(summed: Suspect, detector_count: int) -> Suspect:
    """Return a suspect whose detectors' suspicions are added up, with one suspicion from 0 to 1 instead."""
    mean = summed.suspicion / detector_count
    raised = mean * _AGREEMENT ** (summed.agreeing - 1)
    return replace(summed, suspicion=raised / (raised + 1 - mean))


def _is_the_same(old: Suspect, new: Suspect) -> bool:
    """Return whether two suspects on one image ask for the same correction."""
    if (old.kind, old.class_name) != (new.kind, new.class_name):
        return False
    if old.kind != "missing":
        return old.key == new.key
    first = old.shape.bounds()[:, 0]
    second = new.shape.bounds()[:, 0]
    shared = (np.minimum(first[2:], second[2:]) - np.maximum(first[:2], second[:2])).clip(0).prod()
    either = (first[2:] - first[:2]).prod() + (second[2:] - second[:2]).prod() - shared
    return bool(shared >= _SAME_PLACE_IOU * either)


def _suspects_of(data: DetectionData, protocol: Protocol) -> Iterator[Suspect]:
    yield from _contradicted(data, protocol)
    yield from _repeated(data, protocol)


def _contradicted(data: DetectionData, protocol: Protocol) -> Iterator[Suspect]:
    """Yield a suspect for each confident false positive that some correction would make right."""
    verdicts = judge(data, protocol)
    ranked = verdicts.ranked
    (threshold,) = protocol.ious
    rows = ranked.by_score[verdicts.is_fp[ranked.by_score]][:_CANDIDATES]
    if not len(rows):
        return
    near = nearest(data, protocol, rows, min(BACKGROUND, threshold))
    is_found = np.append(verdicts.matched_detection >= 0, False)  # -1 picks the False
    is_duplicate = near.own_iou >= threshold  # which is the detector's own fault
    is_on_another_class = ~is_duplicate & (near.other_iou >= threshold)
    is_loose = ~is_duplicate & ~is_on_another_class & (near.own >= 0) & ~is_found[near.own]
    is_missing = ~(is_duplicate | is_on_another_class | is_loose)
    # A label that another detection bears out is hardly in doubt, and nor is a detection that strays from a found one.
    is_borne_out = (is_on_another_class & is_found[near.other]) | (is_missing & (near.own_iou >= threshold / 2))
    odds = _odds_of_being_right(data, verdicts, rows) * np.where(is_borne_out, _BORNE_OUT, 1)

    kinds: dict[SuspectKind, tuple[Array, Array]] = {
        "class": (is_on_another_class, near.other),
        "misplaced": (is_loose, near.own),
        "missing": (is_missing, np.full(len(rows), -1)),
    }
    for kind, (is_of_kind, objects) in kinds.items():
        # The commoner this kind of error is for the detector, the less any one of them says about the labels.
        own_odds = odds * _ERROR_RATES[kind] / (np.count_nonzero(is_of_kind & ~is_borne_out) + 1)
        for position in np.flatnonzero(is_of_kind).tolist():
            row = int(rows[position])
            truth = int(objects[position])
            detected = data.detections.shapes.take(ranked.rows[[row]])
            yield Suspect(
                kind=kind,
                data=data,
                image=int(ranked.image[row]),
                detection=row,
                truth=truth,
                label=int(ranked.label[row]),
                shape=data.truth.shapes.take(np.array([truth])) if kind == "class" else detected,
                suspicion=float(own_odds[position] / (1 + own_odds[position])),
            )


def _odds_of_being_right(data: DetectionData, verdicts: Verdicts, rows: Array) -> Array:
    """Return how many true positives there are, weighed for each of these false positives by its likeness to them.

    Where a label is wrong, the detection is really a true positive, and so looks like the others: in its class, its
    confidence, its size, and how many false positives its image has besides. Each trait gives a likelihood ratio,
    and they are multiplied, as in naive Bayes.
    """
    ranked = verdicts.ranked
    right = np.flatnonzero(verdicts.is_tp & (ranked.score >= ranked.score[rows].min()))
    both = np.append(right, rows)
    is_false = np.arange(len(both)) >= len(right)
    image = ranked.image[both]
    other_false = np.bincount(ranked.image[rows], minlength=len(data.images))[image] - is_false
    confidence = _ranks(ranked.score[both])
    size = _ranks(data.detections.shapes.take(ranked.rows[both]).area())

    odds = (len(right) + 1) * (0.5 + confidence[is_false])  # so that of two alike, the more confident comes first
    for trait in (
        ranked.label[both],
        (4 * confidence).astype(int),
        (3 * size).astype(int),
        np.digitize(other_false, (1, 3)),
    ):
        count = np.bincount(trait)
        false_share = (np.bincount(trait, is_false) + _SMOOTHING * is_false.mean()) / (count + _SMOOTHING)
        ratio = (1 - false_share) / false_share * len(rows) / max(len(right), 1)
        odds *= ratio[trait[is_false]] if len(right) else 1
    return odds


def _ranks(values: Array) -> Array:
    """Return the share of the values that lie below each, which suits any scale."""
    return np.searchsorted(np.sort(values), values) / len(values)


def _repeated(data: DetectionData, protocol: Protocol) -> Iterator[Suspect]:
    """Yield each object that nothing finds, and that all but coincides with another of its class."""
    verdicts = judge(data, protocol)
    truth = data.truth
    is_found = verdicts.matched_detection >= 0
    unfound = np.flatnonzero(verdicts.is_counted & ~is_found)
    group = data.group(truth.image, truth.label)
    pairs = overlaps(
        data.geometry,
        detections=truth.shapes.take(unfound),
        detection_group=group[unfound],
        truth=truth.shapes,
        truth_group=np.where(verdicts.is_counted, group, -1),
        min_iou=_REPEAT_IOU,
        truth_area=truth.area,
        rules=protocol.overlap_rules(data.in_pixels),
    )
    repeats = unfound[pairs.detection]
    is_the_spare = is_found[pairs.truth] | (pairs.truth < repeats)  # of two that nothing finds, the first stays
    for row, iou in zip(repeats[is_the_spare][:_CANDIDATES].tolist(), pairs.iou[is_the_spare].tolist(), strict=False):
        yield Suspect(
            kind="repeat",
            data=data,
            image=int(truth.image[row]),
            detection=-1,
            truth=row,
            label=int(truth.label[row]),
            shape=truth.shapes.take(np.array([row])),
            suspicion=iou,
        )


@memoize(keep=2)
def corrected(detectors: Detectors, protocol: Protocol, keys: frozenset[str]) -> Detectors:
    """Return the detectors against a ground truth in which the suspects of these keys are corrected."""
    chosen = [one for one in suspects(detectors, protocol) if one.key in keys]
    return Detectors(tuple(_with_corrections(data, chosen) for data in detectors.models))


def _with_corrections(data: DetectionData, chosen: Sequence[Suspect]) -> DetectionData:
    """Take out each object that is in doubt, and put in what should be there. Only the scored geometry is kept."""
    chosen = [one for one in chosen if one.image_name in data.images]  # another detector may have more images
    classes = list(dict.fromkeys([*data.classes, *(one.class_name for one in chosen)]))
    old = data.truth
    truth = GroundTruth(
        image=old.image, label=old.label, shapes=old.shapes, area=old.area, crowd=old.crowd, difficult=old.difficult
    )
    is_kept = np.ones(len(truth), bool)
    added = []
    for one in chosen:
        image = one.image if one.data is data else data.images.index(one.image_name)
        new = GroundTruth.unmarked(
            image=np.array([image]), label=np.array([classes.index(one.class_name)]), shapes=one.shape
        )
        if one.truth >= 0:
            rows = _rows_like(data, image, one)
            rows = rows[is_kept[rows]]
            if not len(rows):  # another correction has dealt with it
                continue
            is_kept[rows[-1]] = False
            new = replace(new, area=truth.area[rows[-1:]]) if one.kind == "class" else new
        if one.kind != "repeat":
            added.append(new)
    return replace(
        data,
        classes=classes,
        truth=GroundTruth.concatenate([truth.take(np.flatnonzero(is_kept)), *added]),
        detections=replace(data.detections, other_shapes={}),
        other_geometries={},
        stated_shapes=(data.geometry.key,),
        class_frequency=data.class_frequency and (*data.class_frequency, *[""] * (len(classes) - len(data.classes))),
        corrections=(),
    )


def _rows_like(data: DetectionData, image: int, suspect: Suspect) -> Array:
    """Return the objects on an image that have the class and the bounds of the one that a suspect is about."""
    theirs = suspect.data
    rows = np.flatnonzero(data.truth.image == image)
    is_in_place = (data.truth.shapes.take(rows).bounds() == _bounds_of(theirs.truth, suspect.truth)).all(axis=0)
    name = theirs.classes[theirs.truth.label[suspect.truth]]
    return rows[is_in_place & (data.truth.label[rows] == data.classes.index(name))]
