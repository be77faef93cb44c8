"""Poses: a fixed list of keypoints for each instance, compared by object keypoint similarity (OKS)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...core.arrays import Array, Json
from ...core.errors import InputError
from ...core.limits import MOST_KEYPOINTS
from ...core.memo import memoize
from ...core.notes import Fix, Note, Option
from ...packing import PayloadReader, PayloadWriter, require
from ...present.drawing import Drawing, Stroke
from .boxes import BOX, LARGEST_COORDINATE, Boxes
from .declaration import Geometry, OverlapRules, ShapePairs, Shapes

Limbs = tuple[tuple[int, int], ...]
"""Pairs of keypoints that are drawn joined, counted from 0."""

_COCO_PARTS = {
    "eye": 0.025,
    "ear": 0.035,
    "shoulder": 0.079,
    "elbow": 0.072,
    "wrist": 0.062,
    "hip": 0.107,
    "knee": 0.087,
    "ankle": 0.089,
}
COCO_SIGMAS = {"nose": 0.026} | {
    f"{side}_{part}": sigma for part, sigma in _COCO_PARTS.items() for side in ("left", "right")
}
"""COCO's 17 keypoints in their order, each with how much its annotators differed, as a share of the person's size."""
COCO_LIMBS: Limbs = (
    *((0, 1), (0, 2), (1, 3), (2, 4)),  # the head
    *((5, 6), (5, 11), (6, 12), (11, 12)),  # the trunk
    *((5, 7), (7, 9), (6, 8), (8, 10)),  # the arms
    *((11, 13), (13, 15), (12, 14), (14, 16)),  # the legs
)
_SHARE_OF_BOX = 0.53
"""How much of its box a person covers, on average."""
_NUMBERS_AT_ONCE = 1 << 14


def extent(points: Array) -> Boxes:
    """Return the box around each row of points, which have the shape (n, k, 2 or 3)."""
    low = np.array([points[..., 0].min(axis=1), points[..., 1].min(axis=1)])
    high = np.array([points[..., 0].max(axis=1), points[..., 1].max(axis=1)])
    return Boxes(np.vstack([low, high - low]))


@dataclass(frozen=True, eq=False)
class Poses(Shapes):
    """The keypoints of n instances."""

    points: Array
    """(n, k, 3): x, y, and a third number that is above 0 where the point is labelled. A detector's is a confidence."""
    boxes: Boxes
    """Around each whole object."""
    limbs: Limbs = ()

    def __len__(self) -> int:
        return len(self.points)

    def take(self, rows: Array) -> Self:
        return replace(self, points=self.points.take(rows, axis=0), boxes=self.boxes.take(rows))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        points = np.concatenate([part.points for part in parts])
        return cls(points, Boxes.concatenate([part.boxes for part in parts]), parts[0].limbs)

    @property
    def nbytes(self) -> int:
        return self.points.nbytes + self.boxes.nbytes

    def area(self) -> Array:
        """Return an estimate of each object's area, for where the files state none."""
        return _SHARE_OF_BOX * self.boxes.area()

    def bounds(self) -> Array:
        return self.boxes.bounds()

    def identity(self) -> Array:
        return np.vstack([self.boxes.xywh, self.points[..., 0].T, self.points[..., 1].T])

    @memoize()
    def is_unlabelled(self) -> Array:
        return np.count_nonzero(self.points[..., 2] > 0, axis=1) == 0

    def drawing(self, row: int) -> Drawing:
        points = self.points[row]
        is_shown = points[:, 2] > 0
        if not is_shown.any():
            return self.boxes.drawing(row)
        places = [(x, y) for x, y, _ in points.tolist()]
        lines = [Stroke("line", [places[a], places[b]]) for a, b in self.limbs if is_shown[a] and is_shown[b]]
        return Drawing.of(*lines, Stroke("dots", [places[point] for point in np.flatnonzero(is_shown)]))

    def cell_text(self, row: int) -> str:
        return f"{np.count_nonzero(self.points[row, :, 2] > 0)} keypoints in {self.boxes.cell_text(row)}"


@dataclass(frozen=True)
class KeypointGeometry(Geometry[Poses]):
    """Poses overlap by OKS: the mean, over the labelled points, of exp(-d² / (8 σ² area)) at a distance of d."""

    names: tuple[str, ...]
    sigmas: tuple[float, ...] | None = None
    limbs: Limbs = ()

    key = "keypoints"
    noun = "pose"
    plural = "keypoints"

    def can_overlap_apart(self, rules: OverlapRules) -> bool:
        return True

    def sigmas_under(self, rules: OverlapRules) -> Array:
        """Return each keypoint's σ, or raise an ``InputError`` if neither the user nor the protocol gives them."""
        count = len(self.names)
        if self.sigmas is not None:
            return np.array(self.sigmas)
        if rules.even_sigmas:
            return np.full(count, 1 / count)
        raise InputError(
            f"OKS needs a σ for each keypoint, which says how far off it may be. COCO's serve only its own 17 points "
            f"of a person, and these files have {count:,} others. The Ultralytics protocol takes 1/{count} for each.",
            Fix(f"For any other, give the {count:,} numbers", Option.SIGMAS),
        )

    def check(self, rules: OverlapRules) -> None:
        self.sigmas_under(rules)

    def assumptions(self, rules: OverlapRules) -> list[str]:
        if self.sigmas is not None:
            return []
        fact = f"As Ultralytics does for keypoints other than COCO's, each has a σ of 1/{len(self.names)}."
        return [Note(fact, Fix("You can give your own", Option.SIGMAS))]

    def similarities(self, detections: Poses, truth: Poses, pairs: ShapePairs, rules: OverlapRules) -> Array:
        """Return (pairs, keypoints): how close each detected point is to the true one, from 0 to 1."""
        offsets = detections.points.take(pairs.detection, axis=0)
        offsets -= truth.points.take(pairs.truth, axis=0)
        # For an object without labelled points, pycocotools measures to a box three times as wide and high as its own.
        unlabelled = np.flatnonzero(truth.is_unlabelled()[pairs.truth])
        if len(unlabelled):
            corner, size = truth.boxes.xywh[:, pairs.truth[unlabelled]].T.reshape(-1, 2, 1, 2).swapaxes(0, 1)
            places = detections.points[pairs.detection[unlabelled], :, :2]
            offsets[unlabelled, :, :2] = places - places.clip(corner - size, corner + 2 * size)

        area = truth.area()[pairs.truth] if rules.area_from_box else pairs.truth_area
        offsets *= offsets
        exponent = offsets[..., 0] + offsets[..., 1]
        exponent *= -1 / (8 * self.sigmas_under(rules) ** 2)
        exponent /= area[:, None] + np.spacing(1)
        exponent.clip(min=-100, out=exponent)  # beyond that it is 0 to all purposes, and slow to work out
        return np.exp(exponent, out=exponent)

    def overlap(self, detections: Poses, truth: Poses, pairs: ShapePairs, rules: OverlapRules) -> Array:
        """Return each pair's OKS. tests/detection/test_keypoints.py holds it to pycocotools' ``computeOks``."""
        counts_in_mean = truth.points[..., 2] > 0
        if rules.ignores_unlabelled:
            counts_in_mean[truth.is_unlabelled()] = True
        weights = counts_in_mean / counts_in_mean.sum(axis=1, keepdims=True).clip(min=1)
        oks = np.empty(len(pairs.truth))
        step = max(_NUMBERS_AT_ONCE // len(self.names), 1)
        for start in range(0, len(oks), step):
            part = slice(start, start + step)
            some = ShapePairs(*(column[part] for column in pairs))
            oks[part] = np.vecdot(self.similarities(detections, truth, some, rules), weights[some.truth])
        return oks

    def as_coco(self, shapes: Poses) -> dict[str, list[Json]]:
        numbers = shapes.points.reshape(len(shapes), 3 * len(self.names))
        return {"keypoints": numbers.tolist(), "num_keypoints": (shapes.points[..., 2] > 0).sum(axis=1).tolist()}

    def pack(self, writer: PayloadWriter, shapes: Poses) -> dict[str, Json]:
        return {"keypoints": {"points": writer.column(shapes.points), **BOX.pack(writer, shapes.boxes)}}

    def unpack(self, reader: PayloadReader, entries: Json, count: int) -> Poses:
        own = entries["keypoints"]
        numbers = reader.numbers(own["points"], "f", low=-LARGEST_COORDINATE, high=LARGEST_COORDINATE)
        return Poses(numbers.reshape(count, len(self.names), 3), BOX.unpack(reader, own, count), self.limbs)

    def pack_constants(self, writer: PayloadWriter) -> dict[str, Json]:
        sigmas = None if self.sigmas is None else writer.column(np.array(self.sigmas, float))
        limbs = writer.column(np.array(self.limbs, int))
        return {"names": writer.column(list(self.names)), "sigmas": sigmas, "limbs": limbs}

    @classmethod
    def unpack_constants(cls, reader: PayloadReader, entries: Json) -> Self:
        names = tuple(reader.text(entries["names"]))
        require(0 < len(names) <= MOST_KEYPOINTS)
        sigmas = None
        if entries["sigmas"] is not None:
            sigmas = tuple(reader.numbers(entries["sigmas"], "f", low=1e-9, high=1e9).tolist())
            require(len(sigmas) == len(names))
        ends = reader.numbers(entries["limbs"], "i", low=0, high=len(names) - 1).reshape(-1, 2)
        require(len(ends) <= 2 * MOST_KEYPOINTS)
        return cls(names, sigmas, tuple((a, b) for a, b in ends.tolist()))
