"""Which shapes the two sides share, and each side's on one scale."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.errors import InputError
from ...core.notes import Fix, Note, Option
from ...core.text import listing
from ...image_store import ImageStore
from ..annotations import RawAnnotations
from ..box_formats import from_xywh
from ..geometry import GEOMETRIES
from ..geometry.boxes import BOX, Boxes
from ..geometry.declaration import AnyGeometry, Shapes
from ..geometry.keypoints import COCO_LIMBS, COCO_SIGMAS, KeypointGeometry, Poses
from ..geometry.masks import MASK
from ..geometry.rotated import ROTATED, RotatedBoxes, corners_of, crosses_itself
from ..options import DetectionOptions
from ..written_shapes import ANGLES, LARGEST_NUMBER, WrittenMasks, WrittenPoses, WrittenRotated, WrittenShapes
from .placing import SIZE_FIXES, Placement
from .rasterising import placed_masks

_GRID = 1024
"""The side of the image on which polygons are drawn, where they are fractions of an image of unknown size."""


class BothSides(NamedTuple):
    """One kind of shape, for every row of the detections and of the ground truth."""

    geometry: AnyGeometry
    detections: Shapes
    truth: Shapes
    notes: tuple[str, ...] = ()


class JoinedShapes(NamedTuple):
    """Every kind of shape that can be scored."""

    by_key: dict[str, BothSides]
    """Boxes are always among them."""
    chosen: str
    """The key of the one to score."""
    stated: tuple[str, ...]
    """The keys of those that the files have, which the bounds of other shapes are not."""
    notes: list[str]

    @property
    def scored(self) -> BothSides:
        return self.by_key[self.chosen]

    @property
    def others(self) -> dict[str, BothSides]:
        return {key: both for key, both in self.by_key.items() if key != self.chosen}


@dataclass(frozen=True, eq=False)
class _Side:
    """One side's rows, with what takes their numbers to the scale on which the two sides are compared."""

    raw: RawAnnotations
    image: Array
    """Is -1 for a detection on no image of the ground truth."""
    box: Array
    gain: Array
    offset: Array
    """(2, n): for x and y."""

    def placed(self, points: Array) -> Array:
        """Return points (n, k, 2 or more) with their x and y on the common scale. Refuse any that is not finite."""
        if points.size and not -LARGEST_NUMBER < points.min() <= points.max() < LARGEST_NUMBER:
            row = int((np.abs(points) < LARGEST_NUMBER).all(axis=(1, 2)).argmin())
            raise InputError(f"{self.raw.where(row)}: a point has a number that is not finite. Correct it.")
        if (self.gain == 1).all() and not self.offset.any():
            return points
        points = points.copy()
        points[..., :2] = points[..., :2] * self.gain.T[:, None] + self.offset.T[:, None]
        return points


def _sides(placement: Placement) -> tuple[_Side, _Side]:
    def side(raw: RawAnnotations, image: Array, box: Array, is_rescaled: bool) -> _Side:
        # Whatever is done to a box is done to the unit square, whose corner is then the offset and its size the gain.
        unit = np.repeat([[0.0], [0.0], [1.0], [1.0]], len(raw), axis=1) * placement.scale(raw, image)
        if placement.rescale and is_rescaled:
            unit = placement.rescale.undone(unit, np.nan_to_num(placement.sizes, nan=1)[:, image])
        return _Side(raw, image, box, gain=unit[2:], offset=unit[:2])

    images = placement.images
    return (
        side(placement.detections, images.of_detections, placement.detected_box, is_rescaled=True),
        side(placement.truth, images.of_truth, placement.true_box, is_rescaled=False),
    )


def _shared(
    detections: RawAnnotations, truth: RawAnnotations
) -> dict[str, tuple[WrittenShapes, WrittenShapes] | InputError]:
    """Return both sides' shapes of each kind that both have, or what is wrong with them."""
    shared: dict[str, tuple[WrittenShapes, WrittenShapes] | InputError] = {}
    for key in detections.shapes:
        try:
            true = _truth_as(truth, key)
            if true is not None:
                shared[key] = detections.shapes[key](), true
            elif key == "rotated" and "mask" in truth.shapes:
                rotated = detections.shapes[key]()
                assert isinstance(rotated, WrittenRotated)
                shared["mask"] = rotated.as_masks(), truth.shapes["mask"]()
        except InputError as error:
            shared[key] = error
    return shared


def _truth_as(truth: RawAnnotations, key: str) -> WrittenShapes | None:
    """Return the ground truth's shapes of a kind. Polygons of four corners and rotated boxes serve for each other."""
    if key in truth.shapes:
        return truth.shapes[key]()
    twin = {"mask": "rotated", "rotated": "mask"}.get(key, "")
    written = truth.shapes[twin]() if twin in truth.shapes else None
    if isinstance(written, WrittenRotated):
        return written.as_masks()
    if isinstance(written, WrittenMasks):
        return written.as_rotated()
    return None


@dataclass(frozen=True)
class _Placer:
    placement: Placement
    options: DetectionOptions
    image_store: ImageStore

    def both(self, detected: WrittenShapes, true: WrittenShapes) -> BothSides:
        """Return the two sides' shapes of one kind, checked and on one scale."""
        if isinstance(detected, WrittenMasks) and isinstance(true, WrittenMasks):
            return self._masks(detected, true)
        if isinstance(detected, WrittenPoses) and isinstance(true, WrittenPoses):
            return self._poses(detected, true)
        assert isinstance(detected, WrittenRotated) and isinstance(true, WrittenRotated)
        return self._rotated(detected.read_as(self.options.angles), true)

    def _rotated(self, detected: WrittenRotated, true: WrittenRotated) -> BothSides:
        shapes = []
        notes = []
        for side, written in zip(_sides(self.placement), (detected, true), strict=True):
            is_upright = np.asarray(np.isnan(written.corners).all(axis=(1, 2)))
            corners = side.placed(np.where(is_upright[:, None, None], 0, written.corners))
            corners[is_upright] = corners_of(from_xywh(side.box[:, is_upright], "cxcywh"), np.zeros(is_upright.sum()))
            is_crossed = crosses_itself(corners)
            if is_crossed.any():
                raise InputError(
                    f"{side.raw.where(int(is_crossed.argmax()))}: the outline crosses itself. "
                    "List its four corners in their order round the box."
                )
            shapes.append(RotatedBoxes(corners))
            if written.angles != "radians":
                notes.append(f"The angles of {side.raw.name} were read as {ANGLES[written.angles][0]}.")
        return BothSides(ROTATED, shapes[0], shapes[1], tuple(notes))

    def _poses(self, detected: WrittenPoses, true: WrittenPoses) -> BothSides:
        detections, truth = _sides(self.placement)
        count = true.points.shape[1]
        if detected.points.shape[1] != count:
            raise InputError(
                f"{detections.raw.where(0)} has {detected.points.shape[1]:,} keypoints, but the objects of "
                f"{truth.raw.name} have {count:,}. Give both the same keypoints, in the same order."
            )
        if not self.placement.in_pixels:
            raise InputError(
                f"The keypoints of {truth.raw.name} are fractions of their images, and OKS needs distances in pixels.",
                *SIZE_FIXES,
            )
        geometry = _skeleton(true, self.options.sigmas)
        return BothSides(
            geometry,
            Poses(detections.placed(detected.points), Boxes(detections.box), geometry.limbs),
            Poses(truth.placed(true.points), Boxes(truth.box), geometry.limbs),
        )

    def _masks(self, detected: WrittenMasks, true: WrittenMasks) -> BothSides:
        sides = _sides(self.placement)
        in_pixels = self.placement.in_pixels
        grid = 1 if in_pixels else _GRID
        sizes = self._mask_sizes(sides, (detected, true))
        shapes = []
        notes = []
        for side, written in zip(sides, (detected, true), strict=True):
            size = sizes[:, side.image]
            # A detection on no image is dropped later. Until then it keeps its own size, if it has one.
            is_stray = (side.image < 0) & written.is_encoded
            size[:, is_stray] = written.encoded.size[:, is_stray]
            masks = placed_masks(
                written, box=side.box * grid, gain=side.gain * grid, offset=side.offset, size=size, where=side.raw.where
            )
            shapes.append(replace(masks, pixel_side=1 / grid))
            unmasked = sum(outline is None for outline in written.outlines[~written.is_encoded])
            if unmasked:
                notes.append(f"{side.raw.name} has only a box for {unmasked:,} of its masks, so each fills its box.")
        if not in_pixels:
            fact = f"The images' sizes are unknown, so masks were drawn on {_GRID:,} × {_GRID:,} pixels."
            notes.append(Note(fact, *SIZE_FIXES))
        return BothSides(MASK, shapes[0], shapes[1], tuple(notes))

    def _mask_sizes(self, sides: tuple[_Side, _Side], written: tuple[WrittenMasks, WrittenMasks]) -> Array:
        """Return (2, images + 1): each image's size in whole pixels. The last is for detections on no image.

        One that is not known is that of its run lengths; and without any, it just holds its polygons.
        """
        images = self.placement.images
        count = len(images.names)
        if not self.placement.in_pixels:
            return np.full((2, count + 1), _GRID)
        sizes = np.ones((2, count + 1))
        for side in sides:
            for axis in (0, 1):
                np.maximum.at(sizes[axis], side.image, np.ceil(side.box[axis] + side.box[axis + 2]) + 1)
        for side, masks in zip(sides, written, strict=True):
            rows = np.flatnonzero(masks.is_encoded)[::-1]  # so that the first on an image is written last, and stays
            sizes[:, side.image[rows]] = masks.encoded.size[:, rows]
        known = images.sizes(np.arange(count), self.image_store, self.options.image_size)
        sizes[:, :count] = np.where(np.isnan(known), sizes[:, :count], known)
        return sizes.round().clip(1, 2**31).astype(np.int64)


def _skeleton(true: WrittenPoses, sigmas: tuple[float, ...] | None) -> KeypointGeometry:
    """Return the geometry of the ground truth's keypoints. COCO's 17 bring their own names, limbs and σ."""
    count = true.points.shape[1]
    names = true.names
    # Animals' data sets have 17 points too, but others.
    is_cocos = count == len(COCO_SIGMAS) and (not names or ("nose" in names[0].lower() and "ank" in names[-1].lower()))
    if sigmas is not None and len(sigmas) != count:
        raise InputError(
            f"There are {len(sigmas):,} sigmas, but {count:,} keypoints.", Fix("Give one for each", Option.SIGMAS)
        )
    if is_cocos:
        return KeypointGeometry(
            names or tuple(COCO_SIGMAS), sigmas or tuple(COCO_SIGMAS.values()), true.limbs or COCO_LIMBS
        )
    return KeypointGeometry(names or tuple(f"keypoint {number + 1}" for number in range(count)), sigmas, true.limbs)


def _lacking(placement: Placement, key: str) -> InputError:
    plural = GEOMETRIES[key].plural
    without = [side.name for side in (placement.detections, placement.truth) if key not in side.shapes]
    return InputError(f"There are no {plural} in {listing(without)}.", Fix("Score another shape", Option.SHAPE))


def joined_shapes(placement: Placement, options: DetectionOptions, image_store: ImageStore) -> JoinedShapes:
    """Return every kind of shape that both sides have.

    Unless the user has chosen, boxes are scored where both sides state them, and otherwise the shape that they share.
    A fault in any other shape is only a note.
    """
    detections = placement.detections
    truth = placement.truth
    shared = _shared(detections, truth)
    if not len(detections) and options.shape and options.shape in truth.shapes:  # an empty file has no shapes
        true = truth.shapes[options.shape]()
        shared[options.shape] = true.take(np.zeros(0, int)), true
    chosen = options.shape or "box"
    if not options.shape and shared and not (detections.states_boxes and truth.states_boxes):
        chosen = next(iter(shared))
    if chosen != "box" and chosen not in shared:
        raise _lacking(placement, chosen)

    placer = _Placer(placement, options, image_store)
    by_key = {"box": BothSides(BOX, Boxes(placement.detected_box), Boxes(placement.true_box))}
    notes: list[str] = []
    for key, written in shared.items():
        try:
            if isinstance(written, InputError):
                raise written
            by_key[key] = placer.both(*written)
        except InputError as error:
            if key == chosen:
                raise
            notes.append(GEOMETRIES[key].unscored(error))
        else:
            notes += by_key[key].notes
    if "rotated" in by_key and options.angles and not detections.states_boxes:  # their bounds follow their angles
        by_key["box"] = by_key["box"]._replace(detections=Boxes.around(by_key["rotated"].detections))
    if not shared and not detections.states_boxes and not options.shape:
        plural = GEOMETRIES[next(iter(detections.shapes))].plural
        notes.append(f"{detections.name} has {plural}, but {truth.name} has none, so the boxes around them are scored.")

    stated = tuple(key for key in by_key if key != "box" or detections.states_boxes)
    return JoinedShapes(by_key, chosen, stated, notes)
