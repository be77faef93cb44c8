"""Rotated boxes, and any other shapes of four corners. Shapely clips them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...core.arrays import Array, Json
from ...core.lazy_import import shapely
from ...packing import PayloadReader, PayloadWriter, require
from ...present.drawing import Drawing, Stroke
from .boxes import LARGEST_COORDINATE
from .declaration import Geometry, OverlapRules, ShapePairs, Shapes, iou_of


def corners_of(cxcywh: Array, radians: Array) -> Array:
    """Return (n, 4, 2): the corners of boxes (4, n) that are turned clockwise on screen about their centres."""
    cx, cy, width, height = cxcywh[..., None]
    along = width / 2 * np.array([-1, 1, 1, -1])
    across = height / 2 * np.array([-1, -1, 1, 1])
    cos = np.cos(radians)[:, None]
    sin = np.sin(radians)[:, None]
    return np.stack([cx + along * cos - across * sin, cy + along * sin + across * cos], axis=-1)


def crosses_itself(corners: Array) -> Array:
    """Return which of the shapes (n, 4, 2) are bow ties. One that is all but flat is none, however it is rounded."""
    sides = np.roll(corners, -1, axis=1) - corners
    following = np.roll(sides, -1, axis=1)
    turns = sides[..., 0] * following[..., 1] - sides[..., 1] * following[..., 0]
    # Going round a simple shape of four corners, at most one turn is the other way. A bow tie has two each way.
    slight = 1e-3 * (sides**2).sum(axis=2).max(axis=1, keepdims=True, initial=0)
    return ((turns > slight).sum(axis=1) == 2) & ((turns < -slight).sum(axis=1) == 2)


@dataclass(frozen=True, eq=False)
class RotatedBoxes(Shapes):
    """The rotated boxes of n instances."""

    corners: Array
    """(n, 4, 2): the x and y of each corner, in order round the shape."""

    def __len__(self) -> int:
        return len(self.corners)

    def take(self, rows: Array) -> Self:
        return type(self)(self.corners[rows])

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(np.concatenate([part.corners for part in parts]))

    @property
    def nbytes(self) -> int:
        return self.corners.nbytes

    def area(self) -> Array:
        """Return half the cross product of each one's diagonals."""
        first = self.corners[:, 2] - self.corners[:, 0]
        second = self.corners[:, 3] - self.corners[:, 1]
        return np.abs(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]) / 2

    def bounds(self) -> Array:
        return np.vstack([self.corners.min(axis=1).T, self.corners.max(axis=1).T])

    def identity(self) -> Array:
        return self.corners.reshape(-1, 8).T

    def drawing(self, row: int) -> Drawing:
        return Drawing.of(Stroke("outline", self.corners[row].tolist()))

    def cell_text(self, row: int) -> str:
        first, second, third, _ = self.corners[row]
        dx, dy = second - first
        cx, cy = self.corners[row].mean(axis=0)
        size = f"{np.hypot(dx, dy):.4g} × {np.hypot(*(third - second)):.4g}"
        return f"{size} about ({cx:.4g}, {cy:.4g}), turned {np.degrees(np.arctan2(dy, dx)) % 180:.0f}°"

    def gaussians(self) -> tuple[Array, Array]:
        """Return the mean, (n, 2), and the covariance, (n, 2, 2), of an even spread over each one's rectangle.

        A shape that is no rectangle takes the smallest one around it.
        """
        rectangles = shapely.oriented_envelope(shapely.multipoints(self.corners))
        has_area = shapely.get_num_coordinates(rectangles) == 5
        corners = np.repeat(self.corners[:, :1], 4, axis=1)
        corners[has_area] = shapely.get_coordinates(rectangles[has_area]).reshape(-1, 5, 2)[:, :4]
        sides = corners[:, 1:3] - corners[:, 0:2]
        # An even spread along a side s has the covariance s sᵀ / 12, and those of the two sides add.
        return corners.mean(axis=1), sides.transpose(0, 2, 1) @ sides / 12


@dataclass(frozen=True)
class RotatedGeometry(Geometry[RotatedBoxes]):
    """Rotated boxes overlap by the IoU of their polygons, or by ProbIoU where the protocol says so."""

    key = "rotated"
    noun = "rotated box"
    plural = "rotated boxes"

    def can_overlap_apart(self, rules: OverlapRules) -> bool:
        return rules.prob_iou

    def overlap(self, detections: RotatedBoxes, truth: RotatedBoxes, pairs: ShapePairs, rules: OverlapRules) -> Array:
        """Return each pair's overlap. The slow twins are in tests/detection/test_rotated.py."""
        if rules.prob_iou:
            return _prob_iou(detections, truth, pairs)
        detected = _polygons(detections, pairs.detection)
        true = _polygons(truth, pairs.truth)
        intersection = shapely.area(shapely.intersection(detected, true))
        return iou_of(intersection, shapely.area(detected), shapely.area(true), pairs.is_crowd)

    def as_coco(self, shapes: RotatedBoxes) -> dict[str, list[Json]]:
        return {"poly": shapes.corners.reshape(-1, 8).tolist()}

    def pack(self, writer: PayloadWriter, shapes: RotatedBoxes) -> dict[str, Json]:
        return {"corners": writer.column(shapes.corners)}

    def unpack(self, reader: PayloadReader, entries: Json, count: int) -> RotatedBoxes:
        numbers = reader.numbers(entries["corners"], "f", low=-LARGEST_COORDINATE, high=LARGEST_COORDINATE)
        corners = numbers.reshape(count, 4, 2)
        require(not crosses_itself(corners).any())
        return RotatedBoxes(corners)


def _polygons(boxes: RotatedBoxes, rows: Array) -> Array:
    """Return Shapely's polygon for each of ``rows``. One too flat to be valid is empty, and so overlaps nothing."""
    distinct, positions = np.unique(rows, return_inverse=True)
    polygons = shapely.polygons(boxes.corners[distinct])
    polygons[~shapely.is_valid(polygons)] = shapely.Polygon()
    return polygons[positions]


def _gaussians(boxes: RotatedBoxes, rows: Array) -> tuple[Array, Array]:
    distinct, positions = np.unique(rows, return_inverse=True)
    mean, covariance = boxes.take(distinct).gaussians()
    return mean[positions], covariance[positions]


def _determinant(matrices: Array) -> Array:
    return matrices[:, 0, 0] * matrices[:, 1, 1] - matrices[:, 0, 1] * matrices[:, 1, 0]


def _prob_iou(detections: RotatedBoxes, truth: RotatedBoxes, pairs: ShapePairs) -> Array:
    """Return 1 less the Hellinger distance between the boxes' Gaussians (Murrugarra-Llerena et al., 2021)."""
    mean, covariance = _gaussians(detections, pairs.detection)
    true_mean, true_covariance = _gaussians(truth, pairs.truth)
    pooled = (covariance + true_covariance) / 2
    dx, dy = (mean - true_mean).T
    with np.errstate(all="ignore"):  # a box without area gives NaN, which becomes 0
        apart = (pooled[:, 1, 1] * dx**2 - 2 * pooled[:, 0, 1] * dx * dy + pooled[:, 0, 0] * dy**2) / _determinant(
            pooled
        )
        unlike = np.log(_determinant(pooled) / np.sqrt(_determinant(covariance) * _determinant(true_covariance)))
        bhattacharyya = (apart / 8 + unlike / 2).clip(min=0)
        return np.nan_to_num(1 - np.sqrt(-np.expm1(-bhattacharyya)))


ROTATED = RotatedGeometry()
