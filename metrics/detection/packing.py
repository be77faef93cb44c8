"""Boxes inside a link. Pictures never are: only their names and sizes."""

import numpy as np

from ..core.arrays import Json
from ..core.limits import MOST_CLASSES, MOST_MODELS
from ..packing import PayloadReader, PayloadWriter, pack_notes, require, typed
from .data import Correction, DetectionData, Detections, Detectors, GroundTruth, Instances

_FAR = 1e30


def _pack(writer: PayloadWriter, boxes: DetectionData) -> Json:
    sizes = np.array([boxes.size(image) or (0, 0) for image in range(len(boxes.images))], float).T
    return {
        "name": boxes.name,
        "images": writer.column(boxes.images),
        "classes": writer.column(boxes.classes),
        "sizes": writer.column(sizes),
        "truth": {name: writer.column(column) for name, column in vars(boxes.truth).items()},
        "found": {name: writer.column(column) for name, column in vars(boxes.found).items()},
        "in_pixels": boxes.in_pixels,
        "measured": boxes.measured,
        "notes": pack_notes(boxes.notes),
        "mends": [
            {"note": getattr(note, "fact", note), "boxes": _pack(writer, mended)} for note, mended in boxes.corrections
        ],
    }


def pack_detectors(writer: PayloadWriter, detectors: Detectors) -> Json:
    return [_pack(writer, boxes) for boxes in detectors.models]


def _side(reader: PayloadReader, part: Json, images: int, classes: int) -> Instances:
    image = reader.numbers(part["image"], "i", low=0, high=images - 1)
    label = reader.numbers(part["label"], "i", low=0, high=classes - 1)
    box = reader.numbers(part["box"], "f", low=-_FAR, high=_FAR).reshape(4, len(image))
    require(len(label) == len(image) and (box[2:] >= 0).all())
    reader.limits.check("rows", len(image), "This link's data")
    return Instances(image, label, box)


def _unpack(reader: PayloadReader, part: Json, is_mended: bool = False) -> DetectionData:
    images, classes = reader.text(part["images"]).to_list(), reader.text(part["classes"]).to_list()
    true, ours = (_side(reader, part[side], len(images), len(classes)) for side in ("truth", "found"))
    area, score = reader.numbers(part["truth"]["area"], "f", low=0), reader.numbers(part["found"]["score"], "f")
    crowd, difficult = (reader.numbers(part["truth"][flag], "b") > 0 for flag in ("crowd", "difficult"))
    sizes = reader.numbers(part["sizes"], "f", low=0, high=_FAR).reshape(2, len(images))
    require(len(area) == len(crowd) == len(difficult) == len(true.image) and len(score) == len(ours.image))
    require(len(set(classes)) == len(classes) <= 2 * MOST_CLASSES and len(part["mends"]) <= (0 if is_mended else 3))
    return DetectionData(
        typed(part["name"], str),
        images,
        classes,
        GroundTruth(true.image, true.label, true.box, area, crowd, difficult),
        Detections(ours.image, ours.label, ours.box, score),
        typed(part["in_pixels"], bool),
        tuple(typed(note, str) for note in part["notes"]),
        typed(part["measured"], bool),
        np.where(sizes.all(axis=0), sizes, np.nan),
        corrections=tuple(
            Correction(typed(mend["note"], str), _unpack(reader, mend["boxes"], True)) for mend in part["mends"]
        ),
    )


def unpack_detectors(reader: PayloadReader, part: Json) -> Detectors:
    require(len(typed(part, list)) <= MOST_MODELS)
    detectors = Detectors(tuple(_unpack(reader, one) for one in part))
    require(len(detectors.named) == len(part))
    return detectors
