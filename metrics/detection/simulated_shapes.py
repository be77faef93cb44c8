"""The simulated detector's masks, keypoints and rotated boxes, each made from its boxes; and pairs for a lesson."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..core.arrays import Array
from ..present.drawing import Drawing
from .data import DetectionData, Instances
from .geometry.boxes import BOX, Boxes
from .geometry.declaration import AnyGeometry, OverlapRules, ShapePairs, Shapes
from .geometry.keypoints import KeypointGeometry, Poses
from .geometry.masks import MASK, Masks, rasterise
from .geometry.rotated import ROTATED, RotatedBoxes, corners_of
from .simulated import CELLS, HEIGHT, WIDTH, Faults, outline_of, scene_images

_POINTS = {"top": (0.5, 0.1), "left": (0.2, 0.5), "centre": (0.5, 0.5), "right": (0.8, 0.5), "bottom": (0.5, 0.9)}
"""Where the keypoints lie in a box."""
_SKELETON = KeypointGeometry(tuple(_POINTS), sigmas=(0.1,) * len(_POINTS), limbs=((0, 2), (1, 2), (3, 2), (4, 2)))
_MIRRORED = [0, 3, 2, 1, 4]
_FLATNESS = 0.55
"""A rotated box's height, as a share of its width."""
_STAR = 4


def _masks(label: Array, boxes: Array) -> Masks:
    polygons = [outline_of(shape, box).ravel().tolist() for shape, box in zip(label, boxes.T, strict=True)]
    counts = rasterise([[polygon] for polygon in polygons], WIDTH, HEIGHT)
    return Masks.of(counts, np.tile([[WIDTH], [HEIGHT]], len(counts)))


def _poses(boxes: Array) -> Poses:
    places = boxes[:2].T[:, None] + np.array(list(_POINTS.values())) * boxes[2:].T[:, None]
    return Poses(np.dstack([places, np.ones(places.shape[:2])]), Boxes(boxes), _SKELETON.limbs)


def _flattened(boxes: Array) -> Array:
    """Return the boxes made less high, about their centres."""
    left, top, width, height = boxes
    return np.array([left, top + height * (1 - _FLATNESS) / 2, width, height * _FLATNESS])


def _rotated(boxes: Array, radians: Array) -> RotatedBoxes:
    return RotatedBoxes(corners_of(np.vstack([boxes[:2] + boxes[2:] / 2, boxes[2:]]), radians))


def _angles(instances: Instances, by_cell: Array) -> Array:
    """Return the angle of the cell that each instance is nearest to, so that a detection turns with its object."""
    boxes = Boxes.around(instances.shapes).xywh
    centres = (boxes[:2] + boxes[2:] / 2).T
    cell = np.linalg.norm(centres[:, None] - CELLS, axis=2).argmin(axis=1)
    return by_cell[instances.image, cell]


def with_shape(data: DetectionData, shape: str, faults: Faults, seed: int, luck: int = 0) -> DetectionData:
    """Return what ``simulate`` gave, as another shape. Its points and angles get errors of their own."""
    truth = data.truth
    detections = data.detections
    true_boxes = Boxes.around(truth.shapes).xywh
    boxes = Boxes.around(detections.shapes).xywh
    rng = np.random.default_rng([seed, luck, 1])
    geometry: AnyGeometry
    true: Shapes
    detected: Shapes
    if shape == "mask":
        geometry = MASK
        true = _masks(truth.label, true_boxes)
        detected = _masks(detections.label, boxes)
    elif shape == "keypoints":
        geometry = _SKELETON
        true = _poses(true_boxes)
        points = _poses(boxes).points
        points[..., :2] += rng.normal(0, 0.1 * faults.loose, (len(points), len(_POINTS), 2)) * boxes[2:].T[:, None]
        is_mirrored = rng.random(len(points)) < faults.confused
        points[is_mirrored] = points[is_mirrored][:, _MIRRORED]
        detected = Poses(points, Boxes(boxes), _SKELETON.limbs)
    else:
        geometry = ROTATED
        by_cell = np.random.default_rng([seed, 2]).uniform(0, np.pi, (len(data.images), len(CELLS)))
        true_angles = _angles(truth, by_cell)
        angles = _angles(detections, by_cell) + rng.normal(0, 0.5 * faults.loose, len(detections))
        true = _rotated(_flattened(true_boxes), true_angles)
        detected = _rotated(_flattened(boxes), angles)
        data = replace(data, image_store=scene_images(data.images, truth, _flattened(true_boxes), true_angles))
    return replace(
        data,
        geometry=geometry,
        other_geometries={"box": BOX},
        stated_shapes=(shape,),
        truth=replace(truth, shapes=true, other_shapes={"box": Boxes.around(true)}, area=true.area()),
        detections=replace(detections, shapes=detected, other_shapes={"box": Boxes.around(detected)}),
    )


_EXAMPLES: dict[str, tuple[AnyGeometry, Callable[[Array], Shapes]]] = {
    "mask": (MASK, lambda box: _masks(np.array([_STAR]), box)),
    "keypoints": (_SKELETON, _poses),
    "rotated": (ROTATED, lambda box: _rotated(_flattened(box), np.array([-0.5]))),
}


@lru_cache(maxsize=64)
def example_pair(shape: str, overlap: float) -> tuple[Drawing, Drawing]:
    """Return two equal shapes, as shares of a square, that are moved apart until they overlap by this much."""
    geometry, make = _EXAMPLES[shape]
    side = 240

    def at(shift: float) -> Shapes:
        return make(np.array([[10 + shift], [10 + shift], [side], [side]], float))

    true = at(0)
    first = np.zeros(1, int)
    pair = ShapePairs(first, first, truth_area=true.area(), is_crowd=np.zeros(1, bool))
    near = 0.0
    far = 0.9 * side
    for _ in range(12):  # by halving
        shift = (near + far) / 2
        if geometry.overlap(at(shift), true, pair, OverlapRules())[0] >= overlap:
            near = shift
        else:
            far = shift
    frame = side + near + 20
    return true.drawing(0).in_shares_of(frame, frame), at(near).drawing(0).in_shares_of(frame, frame)
