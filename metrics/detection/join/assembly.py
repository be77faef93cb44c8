"""The steps of a join in their order, and the doubts about its result."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.doubts import Doubt
from ...core.errors import InputError
from ...core.notes import Fix, Note, Option
from ...core.text import counted
from ...image_store import ImageStore
from ..annotations import RawAnnotations, Readings
from ..data import Correction, DetectionData, Detections, GroundTruth, only_images
from ..options import DetectionOptions
from . import box_doubts
from .angle_doubts import wrong_angles
from .class_choice import joined_classes, with_one_class
from .classes import JoinedClasses
from .coverage import unseen_images
from .federation import coverage
from .images import codes, join_images
from .metadata import image_ids, stated_metadata
from .placing import Placement, best_placement, fits_clearly_better
from .regions import as_crowds, with_regions_marked
from .shapes import JoinedShapes, joined_shapes


class JoinResult(NamedTuple):
    """Both sides joined, and how their boxes were placed on the images."""

    data: DetectionData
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
    """Join the two sides as the files and the options have them; and, for each doubt, as its answer would."""
    _require_scores(sides.detections[0], sides.truth[0])
    plain = _assemble(sides, options)
    notes = [note for note in plain.data.notes if not isinstance(note, Doubt)]
    corrections = []
    for finding in _findings(sides, options, plain):
        if not isinstance(finding, Doubt) or not finding.fixes:
            notes.append(finding)
            continue
        with suppress(InputError):  # what suits the sample may not suit every box
            answered = _assemble(sides, options.answered(finding.fixes[0]))
            corrections.append(Correction(options.as_is.waive([finding])[0], answered.data))
    if not corrections and len(plain.data.detections) >= 10 and plain.hardly_fits and plain.data.has_whole_objects:
        fact = f"Hardly any of the best detections in {plain.data.name} lies on an object. Were the images resized?"
        notes.append(Note(fact, Fix("Or the box format may be another", Option.BOXES)))
    return plain._replace(data=replace(plain.data, notes=options.as_is.waive(notes), corrections=tuple(corrections)))


def _require_scores(detections: RawAnnotations, truth: RawAnnotations) -> None:
    if detections.score is not None or not len(detections):
        return
    sentences = [f"{detections.name} has no scores, and AP needs them to rank the boxes.", *detections.notes]
    if detections.fractions:
        sentences.append("Ultralytics saves them with save_conf=True.")
    else:
        sentences.append("Give each a score.")
    if truth.has_scores:
        sentences.append(f"{truth.name} has scores: are the two given the wrong way round?")
    raise InputError(" ".join(sentences))


def _findings(sides: Sides, options: DetectionOptions, plain: JoinResult) -> Iterator[str]:
    """Yield doubts, and notes of the same checks. Classes are judged only once images and boxes are in place."""
    data, placement = plain
    misjoined = _other_way_of_joining(sides, options, placement)
    if not misjoined and not options.angles:
        misjoined = wrong_angles(
            data, placement.detections, lambda angles: _assemble(sides, replace(options, angles=angles)).data
        )
    misjoined = misjoined or box_doubts.misplaced(data, placement, options)
    if misjoined:
        yield misjoined
    else:
        yield from (note for note in data.notes if isinstance(note, Doubt))
    for doubt in (box_doubts.repeated(data), box_doubts.copied_from_truth(data, placement.truth.name)):
        if doubt:
            yield doubt
    if not options.skip_missing and not misjoined:
        yield from unseen_images(data, placement.images.seen, placement.truth.name)


def _other_way_of_joining(sides: Sides, options: DetectionOptions, placement: Placement) -> Doubt | None:
    """Return a doubt if the boxes fit far better when the images are joined the other way.

    Numbers that were taken as COCO's ids may be the stems of files such as 1.jpg, or the other way round.
    """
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
    """Join the images, then place the boxes, then join the classes."""
    truths = [with_regions_marked(truth, options.as_is) for truth in sides.truth]
    images = join_images(sides.detections[0], truths[0], options.join_images or "")
    placement = best_placement(sides.detections, truths, images, options, sides.image_store)
    placement = with_one_class(placement, options)
    classes, class_notes = joined_classes(placement, options, sides.class_names)
    notes = [*placement.detections.notes, *placement.truth.notes, *images.notes, *class_notes]
    shapes = joined_shapes(placement, options, sides.image_store)
    notes += shapes.notes

    truth = _truth(placement, classes, shapes)
    detections = _detections(placement, classes, shapes)
    federation = placement.truth.federation
    class_frequency: tuple[str, ...] = ()
    if federation:
        covered = coverage(
            federation,
            detections,
            truth,
            image_of=images.positions,
            class_of=classes.of_truth,
            class_count=len(classes.names),
        )
        detections = replace(detections, coverage=covered)
        by_position = {position: federation.frequency.get(key, "") for key, position in classes.of_truth.items()}
        class_frequency = tuple(by_position.get(position, "") for position in range(len(classes.names)))
    if options.drop_repeats:
        distinct = box_doubts.without_repeats(detections)
        repeats = len(detections) - len(distinct)
        notes.append(f"Counting each detection once leaves out {counted(repeats, 'repeat')}.")
        detections = distinct
    if placement.truth.region is not None and placement.truth.region.any():
        truth = as_crowds(truth, placement.truth.region, detections, len(classes.names))
    skipped = int(np.count_nonzero(~images.seen)) if options.skip_missing else 0
    if skipped:
        notes.append(f"Skipped: {counted(skipped, 'image')} that {placement.detections.name} has no detections for.")
    data = DetectionData(
        name=placement.detections.name,
        images=images.names,
        classes=classes.names,
        geometry=shapes.scored.geometry,
        other_geometries={key: both.geometry for key, both in shapes.others.items()},
        stated_shapes=shapes.stated,
        class_frequency=class_frequency,
        truth=truth,
        detections=detections,
        in_pixels=placement.in_pixels,
        notes=tuple(notes),
        measured=placement.measured,
        sizes=placement.sizes,
        image_store=sides.image_store,
        metadata=stated_metadata(placement.truth, images),
        image_ids=image_ids(placement.truth, images),
    )
    if skipped:
        data = only_images(data, images.seen)
    return JoinResult(data, placement)


def _detections(placement: Placement, classes: JoinedClasses, shapes: JoinedShapes) -> Detections:
    """Return the detections that are on one of the joined images."""
    raw = placement.detections
    score = np.zeros(0) if raw.score is None else raw.score
    area = None
    if shapes.others:  # as in pycocotools: a stated box's, or else the shape's own; for keypoints, their extent's
        own = [key for key in ("mask", "rotated") if key in shapes.by_key and not raw.states_boxes]
        area = shapes.by_key[[*own, "box"][0]].detections.area()
    detections = Detections(
        image=placement.images.of_detections,
        label=codes(raw.label, classes.of_detections),
        shapes=shapes.scored.detections,
        other_shapes={key: both.detections for key, both in shapes.others.items()},
        area=area,
        score=score,
    )
    is_kept = detections.image >= 0
    return detections if is_kept.all() else detections.take(np.flatnonzero(is_kept))


def _truth(placement: Placement, classes: JoinedClasses, shapes: JoinedShapes) -> GroundTruth:
    """Return the objects on the joined images and classes. An area that the file states in pixels is kept."""
    truth = placement.truth
    unmarked = np.zeros(len(truth), bool)
    area = shapes.scored.truth.area()
    is_area_stated = unmarked
    if truth.area is not None and not truth.fractions:
        is_area_stated = truth.area >= 0
        area = np.where(is_area_stated, truth.area, area)
    crowd = unmarked if truth.crowd is None else truth.crowd
    difficult = unmarked if truth.difficult is None else truth.difficult
    return GroundTruth(
        image=placement.images.of_truth,
        label=codes(truth.label, classes.of_truth),
        shapes=shapes.scored.truth,
        other_shapes={key: both.truth for key, both in shapes.others.items()},
        is_area_stated=is_area_stated,
        area=area,
        crowd=crowd,
        difficult=difficult,
    )
