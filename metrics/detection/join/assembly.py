"""The steps of a join in their order, and the doubts about its result."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.doubts import Doubt
from ...core.errors import Fix, InputError, Note, Option, counted
from ...image_store import ImageStore
from ..annotations import RawAnnotations, Readings
from ..data import Correction, DetectionData, Detections, GroundTruth
from ..options import DetectionOptions
from . import box_doubts
from .class_choice import joined_classes, with_one_class
from .classes import JoinedClasses
from .coverage import only_images, unseen_images
from .images import codes, join_images
from .placing import Placement, best_placement, fits_clearly_better
from .regions import as_crowds, with_regions_marked


class JoinResult(NamedTuple):
    boxes: DetectionData
    placement: Placement

    @property
    def hardly_fits(self) -> bool:
        """Whether next to none of the best detections lie on an object."""
        return self.placement.fit < self.placement.best_possible_fit / 20


@dataclass(frozen=True)
class Sides:
    """All that a join starts from, apart from the user's options."""

    detections: Readings
    truth: Readings
    image_store: ImageStore
    class_names: Mapping[str, str]
    """For a side whose classes are bare numbers."""


def join(sides: Sides, options: DetectionOptions) -> JoinResult:
    """The boxes as the files and the options have them; and, for each doubt, as its answer would have them."""
    _require_scores(sides.detections[0], sides.truth[0])
    plain = _assemble(sides, options)
    notes = [note for note in plain.boxes.notes if not isinstance(note, Doubt)]
    corrections = []
    for finding in _findings(sides, options, plain):
        if not isinstance(finding, Doubt) or not finding.fixes:
            notes.append(finding)
            continue
        with suppress(InputError):  # what suits the sample may not suit every box
            answered = _assemble(sides, options.answered(finding.fixes[0]))
            corrections.append(Correction(options.as_is.waive([finding])[0], answered.boxes))
    if not corrections and len(plain.boxes.found.score) >= 10 and plain.hardly_fits:
        fact = f"Hardly any of the best detections in {plain.boxes.name} lies on an object. Were the images resized?"
        notes.append(Note(fact, Fix("Or the box format may be another", Option.BOXES)))
    return plain._replace(boxes=replace(plain.boxes, notes=options.as_is.waive(notes), corrections=tuple(corrections)))


def _require_scores(detections: RawAnnotations, truth: RawAnnotations) -> None:
    if detections.score is not None or not len(detections):
        return
    sentences = [f"{detections.name} has no scores, and AP needs them to rank the boxes.", *detections.notes]
    sentences.append("Ultralytics saves them with save_conf=True." if detections.fractions else "Give each a score.")
    if truth.has_scores:
        sentences.append(f"{truth.name} has scores: are the two given the wrong way round?")
    raise InputError(" ".join(sentences))


def _findings(sides: Sides, options: DetectionOptions, plain: JoinResult) -> Iterator[str]:
    """Doubts, and notes of the same checks. Classes are judged only once the images and the boxes are in place."""
    boxes, placement = plain
    misjoined = _other_way_of_joining(sides, options, placement) or box_doubts.misplaced(boxes, placement, options)
    yield from [misjoined] if misjoined else [note for note in boxes.notes if isinstance(note, Doubt)]
    yield from filter(None, [box_doubts.repeated(boxes), box_doubts.copied_from_truth(boxes, placement.truth.name)])
    if not options.skip_missing and not misjoined:
        yield from unseen_images(boxes, placement.images.seen, placement.truth.name)


def _other_way_of_joining(sides: Sides, options: DetectionOptions, placement: Placement) -> Doubt | None:
    """Numbers that were taken as COCO's ids may be the stems of files such as 1.jpg, or the other way round."""
    other_way = placement.images.other_way
    if not other_way or 2 * placement.fit > placement.best_possible_fit:
        return None
    with suppress(InputError):
        other = _assemble(sides, replace(options, join_images=other_way)).placement
        if other.fit >= 3 and fits_clearly_better(other.fit, placement.fit, len(placement.detections)):
            meaning = "the names of its files" if other_way == "name" else "its ids"
            return Doubt(
                f"The images' numbers in {placement.detections.name} fit {placement.truth.name} far better "
                f"as {meaning}.",
                Fix(f"Join the images by {other_way}", Option.JOIN_IMAGES, other_way),
                plain="Keep the images as they are",
            )
    return None


def _assemble(sides: Sides, options: DetectionOptions) -> JoinResult:
    """Images, then boxes, then classes."""
    truths = [with_regions_marked(truth, options.as_is) for truth in sides.truth]
    images = join_images(sides.detections[0], truths[0], options.join_images or "")
    placement = best_placement(sides.detections, truths, images, options, sides.image_store)
    placement = with_one_class(placement, options)
    classes, class_notes = joined_classes(placement, options, sides.class_names)
    notes = [*placement.detections.notes, *placement.truth.notes, *images.notes, *class_notes]

    found = _detections(placement, classes)
    if options.drop_repeats:
        distinct = box_doubts.without_repeats(found)
        repeats = len(found.score) - len(distinct.score)
        notes.append(f"Counting each detection once leaves out {counted(repeats, 'repeat')}.")
        found = distinct
    truth = _truth(placement, classes)
    if placement.truth.region is not None and placement.truth.region.any():
        truth = as_crowds(truth, placement.truth.region, found, len(classes.names))
    skipped = int(np.count_nonzero(~images.seen)) if options.skip_missing else 0
    if skipped:
        notes.append(f"Skipped: {counted(skipped, 'image')} that {placement.detections.name} has no detections for.")
    boxes = DetectionData(
        name=placement.detections.name,
        images=images.names,
        classes=classes.names,
        truth=truth,
        found=found,
        in_pixels=placement.in_pixels,
        notes=tuple(notes),
        measured=placement.measured,
        sizes=placement.sizes,
        image_store=sides.image_store,
    )
    return JoinResult(only_images(boxes, images.seen) if skipped else boxes, placement)


def _detections(placement: Placement, classes: JoinedClasses) -> Detections:
    detections = placement.detections
    found = Detections(
        image=placement.images.of_detections,
        label=codes(detections.label, classes.of_found),
        box=placement.detected_box,
        score=np.zeros(0) if detections.score is None else detections.score,
    )
    is_kept = found.image >= 0
    return found if is_kept.all() else found.take(np.flatnonzero(is_kept))


def _truth(placement: Placement, classes: JoinedClasses) -> GroundTruth:
    truth, box = placement.truth, placement.true_box
    area = box[2] * box[3]
    if truth.area is not None and not truth.fractions:
        area = np.where(truth.area >= 0, truth.area, area)
    unmarked = np.zeros(len(truth), bool)
    return GroundTruth(
        image=placement.images.of_truth,
        label=codes(truth.label, classes.of_truth),
        box=box,
        area=area,
        crowd=unmarked if truth.crowd is None else truth.crowd,
        difficult=unmarked if truth.difficult is None else truth.difficult,
    )
