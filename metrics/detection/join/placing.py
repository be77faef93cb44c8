"""Both sides' boxes on one scale. Where a format is open, the reading that fits the other side wins."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.arrays import Array
from ...core.errors import InputError
from ...core.notes import Fix, Option
from ...core.text import listing
from ...image_store import ImageStore
from ..annotations import RawAnnotations, Readings
from ..box_formats import within_unit_square
from ..geometry.boxes import BOX, Boxes
from ..options import DetectionOptions, Rescale
from ..overlaps import Overlaps, overlaps
from ..written_shapes import WrittenMasks
from .checking import checked
from .images import JoinedImages

SAMPLE = 1000
"""How many of the best detections a reading is tried on."""
SIZE_FIXES = (
    Fix("Give the folder of images", Option.IMAGES),
    Fix("Or their size, if they all have the same", Option.IMAGE_SIZE),
)


def best_rows(score: Array, most: int) -> Array:
    """Return the positions of the ``most`` highest scores, the highest first."""
    if len(score) > most:
        rows = np.argpartition(-score, most)[:most]
    else:
        rows = np.arange(len(score))
    return rows[np.argsort(-score[rows], kind="stable")]


@dataclass(eq=False)
class Placement:
    """One reading of each side. Boxes are in pixels, unless both sides have fractions and a size is unknown."""

    detections: RawAnnotations
    truth: RawAnnotations
    images: JoinedImages
    sizes: Array
    in_pixels: bool = True
    measured: bool = True
    rescale: Rescale | None = None

    def scale(self, side: RawAnnotations, image: Array) -> Array | int:
        """What one side's boxes on these images are multiplied by."""
        if side.fractions and self.in_pixels:
            return np.tile(np.nan_to_num(self.sizes, nan=1), (2, 1))[:, image]
        return 1

    def _scaled(self, side: RawAnnotations, image: Array) -> Array:
        return side.box * self.scale(side, image) if side.fractions else side.box

    @cached_property
    def detected_box(self) -> Array:
        image = self.images.of_detections
        box = self._scaled(self.detections, image)
        if self.rescale:
            return self.rescale.undone(box, np.nan_to_num(self.sizes, nan=1)[:, image])
        return box

    @cached_property
    def true_box(self) -> Array:
        return self._scaled(self.truth, self.images.of_truth)

    def on_objects(self, most: int) -> Overlaps:
        """Where the best detections lie on an object of any class, in the order of their confidence."""
        score = np.zeros(0) if self.detections.score is None else self.detections.score
        rows = best_rows(score, most)
        true_image = self.images.of_truth
        if self.truth.region is not None:
            true_image = np.where(self.truth.region, -2, true_image)  # an image that no detection has
        pairs = overlaps(
            BOX,
            detections=Boxes(self.detected_box).take(rows),
            detection_group=self.images.of_detections[rows],
            truth=Boxes(self.true_box),
            truth_group=true_image,
            min_iou=0.5,
        )
        return pairs._replace(detection=rows[pairs.detection])

    @cached_property
    def sample(self) -> Overlaps:
        return self.on_objects(SAMPLE)

    @cached_property
    def fit(self) -> int:
        """How many of the best detections lie on an object."""
        return len(np.unique(self.sample.detection))

    @property
    def best_possible_fit(self) -> int:
        return min(len(self.detections), len(self.truth), SAMPLE)


def place(
    detections: RawAnnotations,
    truth: RawAnnotations,
    images: JoinedImages,
    options: DetectionOptions,
    image_store: ImageStore,
) -> Placement:
    """Put these two readings on one scale, having found the sizes of the images that need one."""
    if detections.fractions != truth.fractions and all(within_unit_square(one.numbers) for one in (detections, truth)):
        # One side has only 0 and 1, which looked like pixels.
        detections = replace(detections, fractions=True)
        truth = replace(truth, fractions=True)
    rescale = Rescale.of(options.rescale) if options.rescale else None
    if rescale and detections.fractions:
        raise InputError(f"The boxes of {detections.name} are fractions, and only pixels can be scaled back.")
    needed = [np.zeros(0, int)]
    if detections.fractions or rescale:
        needed.append(images.of_detections[images.of_detections >= 0])
    if truth.fractions:
        needed.append(images.of_truth)
    needed_images = np.unique(np.concatenate(needed))
    sizes = images.sizes(needed_images, image_store, options.image_size)
    if np.isnan(sizes[0, needed_images]).any():
        sizes = _with_sizes_of_masks(sizes, detections, images.of_detections)
    unknown = needed_images[np.isnan(sizes[0, needed_images])]
    if not len(unknown):
        return Placement(detections, truth, images, sizes, rescale=rescale)
    in_pixels = [side for side in (detections, truth) if len(side) and not side.fractions]
    if not in_pixels:
        return Placement(detections, truth, images, sizes, in_pixels=False, measured=False)
    # On an image with boxes of one side only, nothing is compared.
    unknown = unknown[np.isin(unknown, images.of_detections) & np.isin(unknown, images.of_truth)]
    if not len(unknown):
        return Placement(detections, truth, images, sizes, measured=False, rescale=rescale)
    names = listing((images.names[image] for image in unknown), most=3)
    if rescale:
        raise InputError(f"To scale the boxes of {detections.name} back, the size of {names} is needed.", *SIZE_FIXES)
    in_fractions = detections if detections.fractions else truth
    raise InputError(
        f"The boxes of {in_pixels[0].name} are in pixels and those of {in_fractions.name} in fractions, and the "
        f"size of {names} is unknown.",
        *SIZE_FIXES,
    )


def _with_sizes_of_masks(sizes: Array, side: RawAnnotations, image: Array) -> Array:
    """Return the images' sizes, with any that is unknown taken from run lengths, which state theirs."""
    sizes = sizes.copy()
    with suppress(InputError):
        masks = side.shapes["mask"]() if "mask" in side.shapes else None
        if isinstance(masks, WrittenMasks):
            rows = np.flatnonzero(masks.is_encoded & (image >= 0) & np.isnan(sizes[0, image]))
            sizes[:, image[rows]] = masks.encoded.size[:, rows]
    return sizes


def fits_clearly_better(other: int, usual: int, tried: int) -> bool:
    """Whether a count of detections that fit is so much higher that the other reading must be the right one."""
    return other > 2 * usual and other >= min(tried, SAMPLE) / 10


def _in_format(readings: Readings, box_format: str | None) -> Readings:
    """Return the readings that the user's word on the box format leaves."""
    if not box_format:
        return readings
    fitting = [one for one in readings if one.box_format == box_format]
    if len(fitting) > 1:  # the score's place is still a guess
        return fitting
    return [replace((fitting or readings)[0], box_format=box_format, guess="")]


def best_placement(
    detections: Readings, truths: Readings, images: JoinedImages, options: DetectionOptions, image_store: ImageStore
) -> Placement:
    """Place the likeliest reading of each side, unless another reading of one of them fits clearly better."""
    detected, *other_detections = _in_format(detections, options.boxes)
    true, *other_truths = _in_format(truths, options.truth_boxes)
    true = checked(true, Option.TRUTH_BOXES)
    detected = checked(detected, Option.BOXES)
    usual = place(detected, true, images, options, image_store)
    others = []
    for reading in other_detections:
        with suppress(InputError):
            others.append(place(checked(reading, Option.BOXES), true, images, options, image_store))
    for reading in other_truths:
        with suppress(InputError):
            others.append(place(detected, checked(reading, Option.TRUTH_BOXES), images, options, image_store))
    best = max(others, key=lambda one: one.fit, default=usual)  # the first of equals changes the detections
    if best is not usual and fits_clearly_better(best.fit, usual.fit, len(detected)):
        return best
    return usual
