"""Upright boxes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...core.arrays import Array, Json
from ...packing import PayloadReader, PayloadWriter, require
from ...present.drawing import Drawing
from .declaration import Geometry, OverlapRules, ShapePairs, Shapes, iou_of

LARGEST_COORDINATE = 1e30


@dataclass(frozen=True, eq=False)
class Boxes(Shapes):
    """The boxes of n instances."""

    xywh: Array
    """(4, n): left, top, width and height."""

    @classmethod
    def around(cls, shapes: Shapes) -> Self:
        """Return the box around each of any shapes. Boxes are their own, to the last digit."""
        if isinstance(shapes, cls):
            return shapes
        left, top, right, bottom = shapes.bounds()
        return cls(np.array([left, top, right - left, bottom - top]))

    def __len__(self) -> int:
        return self.xywh.shape[1]

    def take(self, rows: Array) -> Self:
        return type(self)(self.xywh.take(rows, axis=1))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(np.hstack([part.xywh for part in parts]))

    @property
    def nbytes(self) -> int:
        return self.xywh.nbytes

    def area(self) -> Array:
        return self.xywh[2] * self.xywh[3]

    def bounds(self) -> Array:
        corners = self.xywh.copy()
        corners[2:] += corners[:2]
        return corners

    def identity(self) -> Array:
        return self.xywh

    def drawing(self, row: int) -> Drawing:
        left, top, width, height = self.xywh[:, row]
        return Drawing(box=(left, top, width, height))

    def cell_text(self, row: int) -> str:
        left, top, width, height = self.xywh[:, row]
        return f"{width:g} × {height:g} at ({left:g}, {top:g})"


@dataclass(frozen=True)
class BoxGeometry(Geometry[Boxes]):
    """Boxes overlap by the area that they share, divided by the area that they cover."""

    key = "box"
    noun = "box"
    plural = "boxes"

    def overlap(self, detections: Boxes, truth: Boxes, pairs: ShapePairs, rules: OverlapRules) -> Array:
        """Return each pair's intersection over its union. The slow twin is ``iou`` in tests/detection/reference.py."""
        left, top, width, height = _as_measured(detections.take(pairs.detection), rules.plus_one)
        true_left, true_top, true_width, true_height = _as_measured(truth.take(pairs.truth), rules.plus_one)
        intersection = _shared_length(left, width, true_left, true_width)
        intersection *= _shared_length(top, height, true_top, true_height)
        return iou_of(intersection, width * height, true_width * true_height, pairs.is_crowd)

    def as_coco(self, shapes: Boxes) -> dict[str, list[Json]]:
        return {"bbox": shapes.xywh.T.tolist()}

    def pack(self, writer: PayloadWriter, shapes: Boxes) -> dict[str, Json]:
        return {"box": writer.column(shapes.xywh)}

    def unpack(self, reader: PayloadReader, entries: Json, count: int) -> Boxes:
        numbers = reader.numbers(entries["box"], "f", low=-LARGEST_COORDINATE, high=LARGEST_COORDINATE)
        xywh = numbers.reshape(4, count)
        require((xywh[2:] >= 0).all())
        return Boxes(xywh)


def _as_measured(boxes: Boxes, plus_one: bool) -> Array:
    """Return the boxes' four rows, with VOC's extra pixel in each width and height if ``plus_one``."""
    if plus_one:
        return boxes.xywh + np.array([[0], [0], [1], [1]])
    return boxes.xywh


def _shared_length(start: Array, length: Array, other_start: Array, other_length: Array) -> Array:
    """Return the length that each pair of stretches along one axis has in common."""
    shared = np.minimum(start + length, other_start + other_length)
    shared -= np.maximum(start, other_start)
    return np.maximum(shared, 0, out=shared)


BOX = BoxGeometry()
