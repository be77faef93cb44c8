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
_NEAR_MISS = 0.5
"""How much less a detection counts if it partly covers an object of its class. That is mostly its own fault."""

SuspectKind = Literal["missing", "class", "loose", "repeat"]
SUSPECT_TITLES = {
    "missing": "Missing label",
    "class": "Wrong class",
    "loose": "Loose label",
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

    With several detectors, a suspect has their mean suspicion, in which one that does not raise it counts as 0.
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
    pooled = sorted((one for found in by_image.values() for one in found), key=lambda one: -one.suspicion)
    distinct = {one.key: one for one in reversed(pooled)}  # of two classes suggested for one object, the likelier
    best = [one for one in pooled if distinct[one.key] is one][:MOST_SUSPECTS]
    return [replace(one, suspicion=one.suspicion / len(detectors.models)) for one in best]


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


def _standing(verdicts: Verdicts, scores: Array) -> Array:
    """Return the share of the true positives that are less confident than each score, which suits any scale."""
    right = np.sort(verdicts.ranked.score[verdicts.is_tp])
    return (np.searchsorted(right, scores) + 1) / (len(right) + 2)


def _suspects_of(data: DetectionData, protocol: Protocol) -> Iterator[Suspect]:
    yield from _contradicted(data, protocol)
    yield from _repeated(data, protocol)


def _contradicted(data: DetectionData, protocol: Protocol) -> Iterator[Suspect]:
    """Yield a suspect for each confident false positive that some correction would make right."""
    verdicts = judge(data, protocol)
    ranked = verdicts.ranked
    (threshold,) = protocol.ious
    rows = ranked.by_score[verdicts.is_fp[ranked.by_score]][:_CANDIDATES]
    near = nearest(data, protocol, rows, min(BACKGROUND, threshold))
    standing = _standing(verdicts, ranked.score[rows])

    def support(truth: int) -> float:
        """Return how confidently the object is found as it is labelled, which speaks for its label."""
        found_by = verdicts.matched_detection[truth]
        return 0.0 if found_by < 0 else float(_standing(verdicts, ranked.score[found_by]))

    for position, row in enumerate(rows.tolist()):
        own = int(near.own[position])
        other = int(near.other[position])
        suspicion = float(standing[position])
        kind: SuspectKind
        if near.own_iou[position] >= threshold:  # a duplicate, which is the detector's fault
            continue
        if near.other_iou[position] >= threshold:
            kind = "class"
            truth = other
            # Two signs at once: a confident detection of another class, and none of the label's own.
            suspicion = np.sqrt(suspicion) if not support(other) else suspicion - support(other)
        elif own >= 0 and verdicts.matched_detection[own] < 0:
            kind = "loose"
            truth = own
            suspicion *= _NEAR_MISS
        else:
            kind = "missing"
            truth = -1
            suspicion *= 1 - _NEAR_MISS * near.own_iou[position] / threshold
        if suspicion > 0:
            shape = data.detections.shapes.take(ranked.rows[[row]])
            yield Suspect(
                kind=kind,
                data=data,
                image=int(ranked.image[row]),
                detection=row,
                truth=truth,
                label=int(ranked.label[row]),
                shape=data.truth.shapes.take(np.array([truth])) if kind == "class" else shape,
                suspicion=float(suspicion),
            )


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
