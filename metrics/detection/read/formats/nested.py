"""JSON with a record for each image, and a list of objects in each. The formats differ only in where things lie."""

import base64
import io
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from PIL import Image

from ....core.arrays import Array, Json
from ....core.cancellation import checkpoint
from ....core.errors import InputError
from ....core.limits import MOST_PIXELS
from ....core.text import quoted
from ....image_store import Size
from ...annotations import ImageInfo, Readings, known_size, likeliest_for_bbox, open_readings
from ...written_shapes import Patch
from ..collector import Collector, ExtraShape, FilePlace, bounds
from .declaration import FileBatch, Format, Sample, TextFile
from .json_text import decode, is_json_lines

Record = dict[str, Any]
_LABELME_ROTATED = ("rotation", "oriented_rectangle")


def value_at(record: Json, paths: str) -> Json:
    """The value at the first of some dotted paths that has one. Spaces separate the paths."""
    for path in paths.split():
        value = record
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            return value
    return None


def parsed(file: TextFile) -> Json:
    """A file of JSON, or the list of a file's JSON Lines."""
    if not is_json_lines(file.text):
        return decode(file.name, file.text or b"[]", object)
    lines = enumerate(file.text.split(b"\n"), 1)
    return [decode(f"{file.name}, record {number:,}", line, object) for number, line in lines if line.strip()]


def _records(file: TextFile) -> list[Json]:
    value = parsed(file)
    return value if isinstance(value, list) else [value]


@dataclass(frozen=True, kw_only=True)
class Nested:
    """Where a format keeps things. Each text is a dotted path, or several to try in turn."""

    records: Callable[[TextFile], list[Json]] = _records
    image: str | Callable[[Record], str | None] = ""
    """In a record. If there is none, the image is the one that the file is named for."""
    size: tuple[str, str] = ("", "")
    objects: str | Callable[[Record, bool], list[Record] | None]
    """In a record; or a function of it and of whether ground truth is wanted, which gives None to skip the image."""
    label: str
    """In an object, as are the rest."""
    class_number: str = ""
    score: str = "score confidence"
    box: tuple[str, ...] = ()
    """Four numbers, or one list of them."""
    points: str = ""
    """A flat list of x and y, whose bounds are the box."""
    extra: Callable[[Record], ExtraShape | None] = lambda item: None
    """Gives an object's mask, rotated box or keypoints."""
    with_boxes: bool = False
    """Whether it states a box beside a mask."""
    box_formats: tuple[str, ...] = ("xyxy",)
    """Several, if the format leaves it open."""

    def read(self, batch: FileBatch) -> Readings:
        """Read the files, and return each way in which their boxes can be understood."""
        collector = Collector(batch.name)
        numbers: list[str | None] = []
        for file in batch.files():
            records = self.records(file)
            for number, record in enumerate(records, 1):
                checkpoint()
                if len(records) == 1:
                    place = file.name
                    image = self._image(record, place, by_file=file.image)
                else:
                    place = f"{file.name}, record {number:,}"
                    image = self._image(record, place, by_file=None)
                if batch.is_truth and image in collector.images:
                    raise InputError(f"{place} is for {quoted(image)}, as an earlier record is. Keep one of the two.")
                try:
                    numbers += self._add_record(collector, record, image, place, batch.is_truth)
                except InputError:
                    raise
                except (TypeError, ValueError, LookupError, AttributeError, OverflowError):
                    raise InputError(
                        f"{place} lacks a key, or has a value that is no number. Export it again."
                    ) from None
        annotations = collector.annotations(self.box_formats[0], lists_every_image=True, with_boxes=self.with_boxes)
        if numbers and all(numbers):
            annotations = replace(annotations, label=pl.Series(numbers)).with_class_names(annotations.label)
        if len(self.box_formats) == 1:
            return [annotations]
        return open_readings(annotations, likeliest_for_bbox(annotations))

    def _image(self, record: Json, place: str, by_file: str | None) -> str:
        """Return the image that a record names, or else ``by_file``. Refuse a record that has neither."""
        name = value_at(record, self.image) if isinstance(self.image, str) else self.image(record)
        if isinstance(name, str | int) and name != "":
            return str(name)
        if by_file is None:
            raise InputError(f"{place} does not name its image. Save a file for each image, under the image's name.")
        return by_file

    def _add_record(
        self, collector: Collector, record: Record, image: str, place: str, is_truth: bool
    ) -> list[str | None]:
        """Add one image's objects, and give the number of each one's class."""
        if isinstance(self.objects, str):
            objects = value_at(record, self.objects)
            if objects is None:
                raise InputError(f"{place} has no {quoted(self.objects.split()[0])}. Export it again.")
        else:
            objects = self.objects(record, is_truth)
            if objects is None:
                return []
        collector.images[image] = ImageInfo(image, self._size(record, objects))
        words = f"{place}, object"
        class_numbers = []
        for number, item in enumerate(objects, 1):
            where = FilePlace(words, number)
            box = self._box(item, where)
            if box is None:
                collector.shapes_without_a_box += 1
                continue
            class_number = _text(value_at(item, self.class_number))
            label = _text(value_at(item, self.label))
            if label is None:
                label = class_number
            score = value_at(item, self.score)
            if score is not None:
                score = _number(score, where, "score")
            collector.add(where, image, label, box, score=score, extra=self.extra(item))
            class_numbers.append(class_number)
        return class_numbers

    def _size(self, record: Record, objects: list[Record]) -> Size | None:
        """Return the image's size, from its record; or else from its first object, where Label Studio states it."""
        sides = []
        for path in self.size:
            side = value_at(record, path) or value_at(next(iter(objects), None), path)
            sides.append(float(side or 0))
        return known_size(*sides)

    def _box(self, item: Record, place: FilePlace) -> list[float] | None:
        """Its four numbers; or None, for a shape that has no box."""
        if self.points:
            points = [_number(value, place, "points") for value in value_at(item, self.points) or ()]
            return bounds(points) if len(points) >= 4 else None
        if len(self.box) == 4:
            return [_number(value_at(item, path), place, path.split()[0]) for path in self.box]
        numbers = value_at(item, self.box[0])
        if not isinstance(numbers, list) or len(numbers) != 4:
            raise InputError(f"{place}: its box, {quoted(numbers)}, is not four numbers. Correct it.")
        return [_number(value, place, "box") for value in numbers]


def _text(value: Json) -> str | None:
    return None if value is None else str(value)


def _number(value: Json, place: FilePlace, what: str) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        fault = "is missing" if value is None else f"is {quoted(value)}, which is not a number"
        raise InputError(f"{place}: {quoted(what)} {fault}. Correct it.") from None


def _declare(name: str, recognises: Callable[[Sample], bool], nested: Nested, **traits: bool) -> Format:
    return Format(name, recognises, nested.read, **traits)


def _labelme_objects(record: Record, is_truth: bool) -> list[Record]:
    objects = []
    for shape in record["shapes"]:
        points = [value for point in shape["points"] for value in point]
        kind = shape.get("shape_type") or "polygon"
        if kind == "circle":  # its centre, and a point on it
            radius = math.dist(points[:2], points[2:4])
            turns = np.linspace(0, 2 * np.pi, 64, endpoint=False)
            points = (points[:2] + radius * np.column_stack([np.cos(turns), np.sin(turns)])).ravel().tolist()
        elif kind not in ("rectangle", "polygon", "mask", *_LABELME_ROTATED):  # it has no area
            points = []
        objects.append(shape | {"points": points, "shape_type": kind})
    return objects


def _labelme_extra(shape: Record) -> ExtraShape | None:
    points = [float(value) for value in shape["points"]]
    if shape["shape_type"] in ("polygon", "circle"):
        return ExtraShape.polygon(points)
    if shape["shape_type"] in _LABELME_ROTATED and len(points) == 8:
        return ExtraShape(corners=points)
    if shape["shape_type"] == "mask":
        left, top, _, _ = bounds(points)
        return ExtraShape(outline=Patch(left, top, partial(_png_bitmap, str(shape.get("mask")))))
    return None


def _png_bitmap(text: str) -> Array:
    """Return where a PNG, written in base 64, is not black."""
    try:
        image = Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"])
        if image.width * image.height > MOST_PIXELS:
            raise ValueError
        return np.asarray(image.convert("L")) > 0
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise ValueError from None


LABELME = _declare(
    "LabelMe",
    lambda sample: sample.has_keys("shapes") or sample.has_keys("imagePath"),
    Nested(
        size=("imageWidth", "imageHeight"),
        objects=_labelme_objects,
        label="label",
        points="points",
        extra=_labelme_extra,
    ),
    many_files=True,
)


def _hugging_face_objects(record: Record, is_truth: bool) -> list[Record]:
    """A list for each key, as in {"bbox": [...], "category": [...]}, becomes an object for each box."""
    objects = record["objects"] or []
    if isinstance(objects, list):
        return objects
    columns = {key: values for key, values in objects.items() if isinstance(values, list) and values}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


HUGGING_FACE = _declare(
    "Hugging Face",
    lambda sample: sample.has_keys("objects", "bbox") and not sample.has_keys("annotations"),
    Nested(
        image="file_name image.path image image_id",
        size=("width", "height"),
        objects=_hugging_face_objects,
        label="category categories label labels category_id",
        score="score scores",
        box=("bbox",),
        box_formats=("xywh", "xyxy"),
    ),
)

CREATE_ML = _declare(
    "Create ML",
    lambda sample: sample.has_keys("coordinates", "label"),
    Nested(
        image="image imagefilename",
        objects="annotations annotation",
        label="label",
        box=("coordinates.x", "coordinates.y", "coordinates.width", "coordinates.height"),
        box_formats=("cxcywh",),
    ),
    many_files=True,
    whole_data_sets=True,
)


def _darknet_records(file: TextFile) -> list[Json]:
    """On Windows, darknet writes a path's backslashes as they are, which JSON does not allow."""
    text = re.sub(rb'"filename":\s*+"[^"]*+', lambda path: path[0].replace(b"\\", b"/"), file.text)
    return _records(file._replace(text=text))


DARKNET = _declare(
    "darknet",
    lambda sample: sample.has_keys("relative_coordinates") or sample.has_keys("frame_id", "objects"),
    Nested(
        records=_darknet_records,
        image="filename frame_id",
        objects="objects",
        label="name",
        class_number="class_id",
        box=tuple(f"relative_coordinates.{key}" for key in ("center_x", "center_y", "width", "height")),
        box_formats=("cxcywh",),
    ),
)


def _ultralytics_extra(item: Record) -> ExtraShape | None:
    """It keeps the x of every point in one list, and the y in another."""

    def interleaved(*columns: list[float]) -> list[float]:
        return [float(value) for point in zip(*columns, strict=True) for value in point]

    if len(item["points"]) == 8:
        return ExtraShape(corners=[float(item["box"][f"{axis}{corner}"]) for corner in "1234" for axis in "xy"])
    if value_at(item, "segments.x"):
        return ExtraShape.polygon(interleaved(item["segments"]["x"], item["segments"]["y"]))
    if value_at(item, "keypoints.x"):
        points = item["keypoints"]
        flags = points.get("visible") or [1] * len(points["x"])
        return ExtraShape(keypoints=interleaved(points["x"], points["y"], flags))
    return None


ULTRALYTICS = _declare(
    "Ultralytics JSON",
    lambda sample: sample.has_keys("name", "class", "box", "x1") and not sample.has_keys("image"),
    Nested(
        records=lambda file: [{"objects": parsed(file)}],
        objects=lambda record, _: [item | {"points": list(item["box"].values())} for item in record["objects"]],
        label="name",
        class_number="class",
        points="points",  # two corners, or the four of a rotated box
        extra=_ultralytics_extra,
        with_boxes=True,
    ),
    many_files=True,
)


def _roboflow_records(file: TextFile) -> list[Json]:
    """A workflow wraps the model's reply in another 'predictions'."""
    records = []
    for record in _records(file):
        if isinstance(value_at(record, "predictions"), dict):
            record = record["predictions"]
        records.append(record)
    return records


def _roboflow_extra(item: Record) -> ExtraShape | None:
    if not item.get("points"):
        return None
    return ExtraShape.polygon([point[axis] for point in item["points"] for axis in "xy"])


ROBOFLOW = _declare(
    "Roboflow JSON",
    lambda sample: sample.has_keys("predictions") and (sample.has_keys("x", "class") or sample.has_keys("image")),
    Nested(
        records=_roboflow_records,
        size=("image.width", "image.height"),
        objects="predictions",
        label="class",
        class_number="class_id",
        box=("x", "y", "width", "height"),
        extra=_roboflow_extra,
        with_boxes=True,
        box_formats=("cxcywh",),
    ),
    many_files=True,
)
