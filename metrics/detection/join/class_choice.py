"""Joining the classes as the options say, and checking that against the objects that the detections lie on."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from ...core.doubts import AppliedNote, Doubt
from ...core.errors import InputError
from ...core.notes import Fix, Option
from ...core.text import counted, quoted
from ..annotations import RawAnnotations
from ..data import ONLY_CLASS
from ..options import IN_ORDER, DetectionOptions
from ..overlaps import Overlaps
from .class_doubts import OnObjects, reassigned, renumbered
from .classes import JoinedClasses, Vocabulary
from .placing import SAMPLE, Placement, fits_clearly_better


def _objects(truth: RawAnnotations) -> RawAnnotations:
    """Without the regions to ignore, which have no class."""
    return truth if truth.region is None else truth.take(np.flatnonzero(~truth.region))


def with_one_class(placement: Placement, options: DetectionOptions) -> Placement:
    """A side that has no classes takes the one class of the other."""
    detections = placement.detections
    truth = placement.truth
    if detections.has_classes == truth.has_classes or options.class_map:
        return placement
    bare = truth if detections.has_classes else detections
    other = detections if detections.has_classes else truth
    labels = _objects(other).label.unique(maintain_order=True)
    if len(labels) > 1 and options.class_agnostic:
        return placement
    if len(labels) > 1:
        first = other.class_names.get(labels[0], labels[0])
        example = f"{first}={ONLY_CLASS}" if other is detections else f"{ONLY_CLASS}={first}"
        raise InputError(
            f"{bare.name} has no classes, but {other.name} has {counted(len(labels), 'class', 'classes')}.",
            Fix("Say which one its boxes are", Option.CLASS_MAP, example),
        )
    if not len(labels):
        return placement
    named = replace(bare, label=pl.repeat(labels[0], len(bare), eager=True), class_names=other.class_names)
    return replace(placement, truth=named) if bare is truth else replace(placement, detections=named)


def _on_objects(placement: Placement, pairs: Overlaps, classes: JoinedClasses) -> OnObjects:
    """Each object once, with the most confident detection on it. One of its own class comes first."""
    both = OnObjects(placement.detections.label.gather(pairs.detection), placement.truth.label.gather(pairs.truth))
    agrees = np.equal(*both.sides(classes))
    agrees_elsewhere = np.isin(pairs.detection, pairs.detection[agrees])
    usable = np.flatnonzero(agrees | ~agrees_elsewhere)
    firsts = usable[np.unique(pairs.truth[usable], return_index=True)[1]]  # pairs are in the order of confidence
    return OnObjects(both.detections.gather(firsts), both.truth.gather(firsts))


def _doubt(placement: Placement, vocabulary: Vocabulary, plain: JoinedClasses, on_objects: OnObjects) -> Doubt | None:
    """Another numbering is the simpler answer, unless a map of the classes explains clearly more."""
    names = placement.detections.name, placement.truth.name
    by_numbering = renumbered(*names, vocabulary, on_objects, plain)
    by_map = reassigned(*names, vocabulary, on_objects, plain)

    def agreeing(doubt: Doubt) -> int:
        options = DetectionOptions().answered(doubt.fixes[0])
        return on_objects.agreeing(vocabulary.joined(options.class_shift or 0, options.class_map))

    if by_numbering and not (by_map and agreeing(by_map) > 1.1 * agreeing(by_numbering) + 1):
        return by_numbering
    has_strays = len(plain.names) > len(vocabulary.true_names)
    if has_strays or by_map:  # rare classes need more than the sample
        thorough = _on_objects(placement, placement.on_objects(50 * SAMPLE), plain)
        return reassigned(*names, vocabulary, thorough, plain)
    return None


def _counted_from_one(
    placement: Placement, vocabulary: Vocabulary, plain: JoinedClasses, on_objects: OnObjects
) -> bool:
    """Against YOLO's labels, Ultralytics' JSON has counted classes from 0 in some releases, and from 1 in others."""
    truth = placement.truth
    if not (
        vocabulary.shiftable and placement.detections.has_image_ids and truth.fractions and not truth.has_image_ids
    ):
        return False
    lowered = vocabulary.joined(-1)
    fits_better = fits_clearly_better(
        on_objects.agreeing(lowered), on_objects.agreeing(plain), len(on_objects.detections)
    )
    return fits_better or bool(plain.unnamed and not lowered.unnamed)


def joined_classes(
    placement: Placement, options: DetectionOptions, names: Mapping[str, str]
) -> tuple[JoinedClasses, list[str]]:
    """One list of classes, with notes and any doubt."""
    detections = placement.detections
    truth = _objects(placement.truth)
    vocabulary = Vocabulary(detections, truth, names, is_mapped=bool(options.class_map))
    if (options.class_shift or options.class_map == IN_ORDER) and not vocabulary.detections.numbers and len(detections):
        raise InputError(f"The classes of {detections.name} are names, so they cannot be shifted or counted.")
    classes = vocabulary.joined(options.class_shift or 0, options.class_map)
    if options.class_agnostic:
        return classes, []
    on_objects = _on_objects(placement, placement.sample, classes)
    note: str | None = None
    if options.class_shift is None and not options.class_map:
        if _counted_from_one(placement, vocabulary, classes, on_objects):
            fact = f"The classes of {detections.name} fit {truth.name} when -1 is added to them, so it was."
            note = AppliedNote(fact, Fix("To keep them as they are, say so", Option.CLASS_SHIFT, "0"))
            classes = vocabulary.joined(-1)
        else:
            note = _doubt(placement, vocabulary, classes, on_objects)
    count = len(on_objects.detections)
    agreeing = on_objects.agreeing(classes)
    if not note and count >= 10 and agreeing < count / 4:
        note = (
            f"Of {count:,} objects that the best detections in {detections.name} lie on, {agreeing:,} get their class."
        )
    if not note and classes.unnamed and (names or detections.class_names):
        note = f"The list of names does not reach the class {quoted(classes.unnamed[0])} of {detections.name}."
    if note:
        return classes, [note, *vocabulary.notes]
    return classes, vocabulary.notes
