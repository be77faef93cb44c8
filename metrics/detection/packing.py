"""Detections and their ground truth inside a link. Images never are: only their names and sizes.

Stored links must go on opening, so each key is spelled out here, and none follows the name of a field.
"""

from dataclasses import replace

import numpy as np

from ..core.arrays import Array, Json
from ..core.columns import UserColumns
from ..core.limits import MOST_CLASSES, MOST_MODELS
from ..packing import PayloadReader, PayloadWriter, pack_notes, require, typed
from .data import (
    Correction,
    Coverage,
    DetectionData,
    Detections,
    Detectors,
    GroundTruth,
    ImageMetadata,
    Instances,
    ScopeNote,
)
from .geometry import GEOMETRIES
from .geometry.declaration import AnyGeometry
from .join.metadata import MOST_COLUMNS

_UNSTATED_GEOMETRY = "box"
"""That of a link which names none."""
_LARGEST_SIDE = 1e30
_MOST_CORRECTIONS = 3


def pack_detectors(writer: PayloadWriter, detectors: Detectors) -> Json:
    """Write the detectors' columns into a link, and return the entries that point at them."""
    return [_pack(writer, data) for data in detectors.models]


def _pack(writer: PayloadWriter, data: DetectionData) -> Json:
    sizes = np.array([data.size(image) or (0, 0) for image in range(len(data.images))], float).T
    entries = {
        "name": data.name,
        "images": writer.column(data.images),
        "classes": writer.column(data.classes),
        "sizes": writer.column(sizes),
        "truth": {
            **_pack_instances(writer, data.geometry, data.truth),
            "area": writer.column(data.truth.area),
            "crowd": writer.column(data.truth.crowd),
            "difficult": writer.column(data.truth.difficult),
        },
        "found": {
            **_pack_instances(writer, data.geometry, data.detections),
            "score": writer.column(data.detections.score),
        },
        "in_pixels": data.in_pixels,
        "measured": data.measured,
        "notes": pack_notes(data.notes),
        "mends": [
            {"note": getattr(note, "fact", note), "boxes": _pack(writer, corrected)}
            for note, corrected in data.corrections
        ],
    }
    if data.geometry.key != _UNSTATED_GEOMETRY:
        entries["shape"] = _pack_geometry(writer, data.geometry)
    if _needs_format_3(data):
        entries["more"] = _pack_format_3(writer, data)
    return entries


def _needs_format_3(data: DetectionData) -> bool:
    has_other_shapes = list(data.geometries) != [_UNSTATED_GEOMETRY]
    has_a_scope = bool(data.metadata.columns or data.scope_notes)
    return has_other_shapes or has_a_scope or data.detections.coverage is not None


def format_of(detectors: Detectors) -> int:
    """Return the earliest format of links that can hold the detectors. Format 2 has plain boxes, and no more."""
    return 3 if any(map(_needs_format_3, detectors.models)) else 2


def _pack_geometry(writer: PayloadWriter, geometry: AnyGeometry) -> dict[str, Json]:
    return {"key": geometry.key, **geometry.pack_constants(writer)}


def _pack_format_3(writer: PayloadWriter, data: DetectionData) -> dict[str, Json]:
    others = [
        {
            "shape": _pack_geometry(writer, geometry),
            "truth": geometry.pack(writer, data.truth.other_shapes[key]),
            "found": geometry.pack(writer, data.detections.other_shapes[key]),
        }
        for key, geometry in data.other_geometries.items()
    ]
    return {
        "shapes": others,
        "stated": list(data.stated_shapes),
        "stated_area": writer.column(data.truth.is_area_stated),
        "found_area": writer.column(data.detections.area),
        "coverage": writer.column(data.detections.coverage),
        "frequency": writer.column(list(data.class_frequency)),
        "metadata": {name: writer.column(data.metadata.columns.text(name).to_list()) for name in data.metadata.columns},
        "scope_notes": data.scope_notes,
        "unit": data.metadata.unit,
        "withheld": data.metadata.withheld,
    }


def _pack_instances(writer: PayloadWriter, geometry: AnyGeometry, instances: Instances) -> dict[str, Json]:
    return {
        "image": writer.column(instances.image),
        "label": writer.column(instances.label),
        **geometry.pack(writer, instances.shapes),
    }


def unpack_detectors(reader: PayloadReader, part: Json) -> Detectors:
    """Return the detectors that ``pack_detectors`` wrote, having checked every value."""
    require(len(typed(part, list)) <= MOST_MODELS)
    detectors = Detectors(tuple(_unpack(reader, entries, _MOST_CORRECTIONS) for entries in part))
    require(len(detectors.named) == len(part))
    require(len(part) == 1 or all("box" in data.geometries for data in detectors.models))  # to be compared by
    return detectors


def _unpack(reader: PayloadReader, entries: Json, most_corrections: int) -> DetectionData:
    images = reader.text(entries["images"]).to_list()
    classes = reader.text(entries["classes"]).to_list()
    require(len(set(classes)) == len(classes) <= 2 * MOST_CLASSES)
    geometry = _unpack_geometry(reader, entries.get("shape", {"key": _UNSTATED_GEOMETRY}))

    def instances(side: Json) -> Instances:
        image = reader.numbers(side["image"], "i", low=0, high=len(images) - 1)
        label = reader.numbers(side["label"], "i", low=0, high=len(classes) - 1)
        require(len(label) == len(image))
        shapes = geometry.unpack(reader, side, len(image))
        require(len(shapes) == len(image))
        reader.limits.check("rows", len(image), "This link's data")
        return Instances(image=image, label=label, shapes=shapes)

    truth = _unpack_truth(reader, entries["truth"], instances(entries["truth"]))
    detections = _unpack_detections(reader, entries["found"], instances(entries["found"]))
    sizes = reader.numbers(entries["sizes"], "f", low=0, high=_LARGEST_SIDE).reshape(2, len(images))
    require(len(entries["mends"]) <= most_corrections)
    corrections = [
        Correction(typed(correction["note"], str), _unpack(reader, correction["boxes"], most_corrections=0))
        for correction in entries["mends"]
    ]
    require(geometry.are_comparable(detections.shapes, truth.shapes, detections.image, truth.image))
    data = DetectionData(
        name=typed(entries["name"], str),
        images=images,
        classes=classes,
        geometry=geometry,
        truth=truth,
        detections=detections,
        in_pixels=typed(entries["in_pixels"], bool),
        notes=tuple(typed(note, str) for note in entries["notes"]),
        measured=typed(entries["measured"], bool),
        sizes=np.where(sizes.all(axis=0), sizes, np.nan),  # an unknown size is packed as 0
        corrections=tuple(corrections),
    )
    if "more" in entries:
        data = _with_format_3(reader, entries["more"], data)
    for _, corrected in corrections:  # each is scored under the data's protocol
        require(corrected.geometry == data.geometry)
    return data


def _unpack_geometry(reader: PayloadReader, entries: Json) -> AnyGeometry:
    return GEOMETRIES[entries["key"]].unpack_constants(reader, entries)


def _with_format_3(reader: PayloadReader, entries: Json, data: DetectionData) -> DetectionData:
    """Return the data with its other shapes, its metadata, and what LVIS records."""
    truth = data.truth
    detections = data.detections

    def column(key: str, kind: str, count: int, high: float = np.inf) -> Array | None:
        if entries[key] is None:
            return None
        return reader.numbers(entries[key], kind, low=0, high=high).reshape(count)

    geometries = {}
    true_shapes = {}
    detected_shapes = {}
    for other in entries["shapes"]:
        geometry = _unpack_geometry(reader, other["shape"])
        key = geometry.key
        require(key != data.geometry.key and key not in geometries)
        geometries[key] = geometry
        true_shapes[key] = geometry.unpack(reader, other["truth"], len(truth))
        detected_shapes[key] = geometry.unpack(reader, other["found"], len(detections))
        require(geometry.are_comparable(detected_shapes[key], true_shapes[key], detections.image, truth.image))
    coverage = column("coverage", "i", len(detections), high=max(Coverage))
    frequency = tuple(reader.text(entries["frequency"]))
    require(coverage is None or len(frequency) == len(data.classes))
    data = replace(
        data,
        other_geometries=geometries,
        stated_shapes=tuple(entries["stated"]),
        class_frequency=frequency,
        notes=tuple(ScopeNote(note) if note in typed(entries["scope_notes"], list) else note for note in data.notes),
        metadata=_unpack_metadata(reader, entries, len(data.images)),
        truth=replace(truth, other_shapes=true_shapes, is_area_stated=column("stated_area", "b", len(truth))),
        detections=replace(
            detections, other_shapes=detected_shapes, area=column("found_area", "f", len(detections)), coverage=coverage
        ),
    )
    require(set(data.stated_shapes) <= set(data.geometries))
    return data


def _unpack_metadata(reader: PayloadReader, entries: Json, image_count: int) -> ImageMetadata:
    require(len(typed(entries["metadata"], dict)) <= 2 * MOST_COLUMNS)
    columns = {name: reader.text(column) for name, column in entries["metadata"].items()}
    require(all(len(column) == image_count for column in columns.values()))
    require(typed(entries["unit"], str) in ("", *columns) and 0 <= typed(entries["withheld"], int) <= 2 * MOST_COLUMNS)
    return ImageMetadata(UserColumns.of(columns), entries["unit"], entries["withheld"])


def _unpack_truth(reader: PayloadReader, side: Json, instances: Instances) -> GroundTruth:
    area = reader.numbers(side["area"], "f", low=0)
    crowd = reader.numbers(side["crowd"], "b") > 0
    difficult = reader.numbers(side["difficult"], "b") > 0
    require(len(area) == len(crowd) == len(difficult) == len(instances))
    return GroundTruth(
        image=instances.image,
        label=instances.label,
        shapes=instances.shapes,
        area=area,
        crowd=crowd,
        difficult=difficult,
    )


def _unpack_detections(reader: PayloadReader, side: Json, instances: Instances) -> Detections:
    score = reader.numbers(side["score"], "f")
    require(len(score) == len(instances))
    return Detections(image=instances.image, label=instances.label, shapes=instances.shapes, score=score)
