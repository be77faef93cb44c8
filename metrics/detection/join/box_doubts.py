"""Would the boxes fit the ground truth far better if they were read another way? Only the best few are tried."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.doubts import Doubt
from ...core.errors import Fix, InputError, Option
from ..annotations import RawAnnotations
from ..box_formats import BOX_FORMATS, could_be_corners, from_xywh, to_xywh
from ..data import DetectionData, Detections, Instances
from ..options import FITS, DetectionOptions, Rescale
from ..overlaps import overlaps
from .placing import Placement, best_rows

_SAMPLE = 300
_MOST_PAIRS = 60_000
_NETWORK_SIDES = (300, *range(128, 2049, 32))
"""Of the square images that networks take."""
_AS_THEY_ARE = "Keep the boxes as they are"


class _Fit(NamedTuple):
    close: float = 0
    """Each object counts from 0, if no detection reaches an IoU of 0.5, to 1 if one covers it exactly."""
    rough: int = 0
    """The objects that a detection overlaps by 0.3, which is all that a weak detector manages."""


class _Sample:
    """The best detections, and the objects in their images."""

    def __init__(self, boxes: DetectionData) -> None:
        truth = boxes.truth
        rows = best_rows(boxes.found.score, min(_SAMPLE, len(truth.image)))
        objects = np.bincount(truth.image, minlength=len(boxes.images))
        pairs_so_far = np.cumsum(objects[boxes.found.image[rows]])
        self.found = boxes.found.take(rows[pairs_so_far <= _MOST_PAIRS])
        self.truth = truth.take(np.flatnonzero(np.isin(truth.image, self.found.image) & ~truth.crowd))
        self.as_read = self.fit(self.found.box, self.truth.box)

    def fit(self, detected: Array, true: Array) -> _Fit:
        if (detected[2:] < 0).any() or (true[2:] < 0).any():
            return _Fit()
        with suppress(InputError):
            pairs = overlaps(detected, self.found.image, true, self.truth.image, 0.3)
            best_iou = np.zeros(true.shape[1])
            np.maximum.at(best_iou, pairs.true, pairs.iou)
            return _Fit(close=float((2 * best_iou - 1).clip(0).sum()), rough=int((best_iou > 0).sum()))
        return _Fit()

    @property
    def is_in_place(self) -> bool:
        """Whether the best detections mostly fit closely, which they would not at another scale."""
        pairs = overlaps(self.found.box, self.found.image, self.truth.box, self.truth.image, 0.65)
        return len(np.unique(pairs.found)) >= 0.6 * len(self.found.score)

    def is_far_better(self, fit: _Fit) -> bool:
        """Among so many readings, some would do a little better by chance."""
        count = len(self.found.score)
        is_closer = fit.close >= max(1.5 * self.as_read.close + 1, count / 10, 1.5)
        return is_closer or fit.rough >= max(4 * self.as_read.rough + 2, count / 4, 6)


def misplaced(boxes: DetectionData, placement: Placement, options: DetectionOptions) -> Doubt | None:
    """The one reading that fits best, if it fits far better. What the user has said is not questioned."""
    if options.rescale:
        return None
    is_format_open = not (options.boxes or options.truth_boxes)
    sample = _Sample(boxes)
    perfect = _Fit(len(sample.found.score), len(sample.found.score))
    better: list[tuple[float, Doubt]] = []
    if sample.is_far_better(perfect):
        formats = _formats(sample, placement) if is_format_open else ()
        scales = () if placement.detections.fractions or sample.is_in_place else _scales(boxes, sample)
        better += [(fit.close + 1, doubt) for fit, doubt in formats if sample.is_far_better(fit)]  # the likelier fault
        better += [(fit.close, doubt) for fit, doubt in scales if sample.is_far_better(fit)]
    if better:
        return max(better, key=lambda pair: pair[0])[1]
    return _corners_on_both_sides(placement) if not options.truth_boxes else None


def _formats(sample: _Sample, placement: Placement) -> Iterator[tuple[_Fit, Doubt]]:
    def reread(instances: Instances, side: RawAnnotations, box_format: str) -> Array:
        scale = placement.scale(side, instances.image)
        return to_xywh(from_xywh(instances.box / scale, side.box_format), box_format) * scale

    def doubt(side: RawAnnotations, option: Option, box_format: str) -> Doubt:
        words = BOX_FORMATS[box_format]
        fact = f"The boxes of {side.name} were read as {BOX_FORMATS[side.box_format]}, but fit far better as {words}."
        return Doubt(fact, Fix(f"Read them as {words}", option, box_format), plain=_AS_THEY_ARE)

    detections, truth = placement.detections, placement.truth
    for box_format in BOX_FORMATS:
        fit = sample.fit(reread(sample.found, detections, box_format), sample.truth.box)
        is_y_first = box_format.startswith("y")
        # Boxes with their axes swapped lie elsewhere altogether, and do not just fit more loosely.
        if not is_y_first or fit.rough > 2 * sample.as_read.rough:
            yield fit, doubt(detections, Option.BOXES, box_format)
        if not is_y_first:  # which is a detector's habit, and not a labelling tool's
            fit = sample.fit(sample.found.box, reread(sample.truth, truth, box_format))
            yield fit, doubt(truth, Option.TRUTH_BOXES, box_format)


def _corners_on_both_sides(placement: Placement) -> Doubt | None:
    """Corners that are read as sizes on both sides fit each other well. Only the images or the areas give them away."""
    truth, detections = placement.truth, placement.detections
    if truth.box_format != "xywh" or len(truth) < 3 or (truth.numbers[2:] <= truth.numbers[:2]).any():
        return None
    size = np.ones((2, 1)) if truth.fractions else placement.sizes[:, placement.images.of_truth]
    runs_off = (truth.numbers[:2] + truth.numbers[2:] > 1.05 * size).any(axis=0)
    as_corners = to_xywh(truth.numbers, "xyxy")
    has_their_area = truth.area is not None and np.allclose(truth.area, as_corners[2] * as_corners[3], rtol=0.01)
    if runs_off.sum() >= max(2, len(truth) / 10) and (truth.numbers[2:] <= 1.02 * size).all():
        evidence = f"{runs_off.sum():,} of them run off their images"
    elif has_their_area and truth.numbers[:2].any(axis=0).mean() > 0.5:
        evidence = "their areas are those of corners"
    else:
        return None
    fact = f"The boxes of {truth.name} were read as {BOX_FORMATS['xywh']}, but seem to be corners: {evidence}."
    is_alike = detections.box_format == "xywh" and could_be_corners(detections.numbers)
    words = "Read the boxes of both files as corners" if is_alike else "Read them as corners"
    fix = Fix(words, Option.TRUTH_BOXES, "xyxy", ((Option.BOXES, "xyxy"),) if is_alike else ())
    return Doubt(fact, fix, plain=_AS_THEY_ARE)


def _scales(boxes: DetectionData, sample: _Sample) -> Iterator[tuple[_Fit, Doubt]]:
    # An image of unknown size is taken to reach just past the furthest object.
    reach = np.ceil((boxes.truth.box[:2] + boxes.truth.box[2:]).max(axis=1).clip(1, 1e6) / 8) * 8
    known = [boxes.size(image) for image in sample.found.image]
    sizes = np.array([size or reach for size in known]).T
    guessed_size = () if all(known) else ((Option.IMAGE_SIZE, "{:.0f}x{:.0f}".format(*reach)),)
    for side in _NETWORK_SIDES:
        oblong = np.ceil(sizes[:, 0] / sizes[:, 0].max() * side / 32) * 32  # as Ultralytics pads a single image
        ways = [*(Rescale(fit, (side, side)) for fit in FITS), Rescale("letterboxed", (*oblong,))]
        for way in dict.fromkeys(ways):
            fact = (
                f"The boxes of {boxes.name} seem to be at the network's scale: they fit far better if each image "
                f"was {FITS[way.fit]} {way.size[0]:g} × {way.size[1]:g}."
            )
            doubt = Doubt(fact, Fix("Scale them back", Option.RESCALE, str(way), guessed_size), plain=_AS_THEY_ARE)
            yield sample.fit(way.undone(sample.found.box, sizes), sample.truth.box), doubt


def without_repeats(found: Detections) -> Detections:
    firsts = np.unique(np.vstack([found.image, found.label, found.box, found.score]), axis=1, return_index=True)[1]
    return found.take(np.sort(firsts))


def repeated(boxes: DetectionData) -> Doubt | None:
    """A repeat has the same score as its original, so the two are among the best together."""
    best = boxes.found.take(best_rows(boxes.found.score, 10 * _SAMPLE))
    repeats = len(best.score) - len(without_repeats(best).score)
    if repeats < max(len(best.score) / 5, 3):
        return None
    return Doubt(
        f"{repeats:,} of the best {len(best.score):,} detections in {boxes.name} repeat another exactly, "
        "as when predictions are saved twice into one folder.",
        Fix("Count each once", Option.DROP_REPEATS),
        plain="Count every one",
    )


def copied_from_truth(boxes: DetectionData, truth_name: str) -> Doubt | None:
    """Ultralytics' save_hybrid writes every true box among the detections, with a score of 1."""
    found, truth = boxes.found, boxes.truth
    certain = np.flatnonzero(found.score == 1)
    if len(certain) < max(5, 0.8 * len(truth.image)) or len(certain) == len(found.score):
        return None
    with suppress(InputError):
        pairs = overlaps(found.box[:, certain], found.image[certain], truth.box, truth.image, 0.995)
        copied = len(np.unique(pairs.true))
        if copied >= 0.8 * len(truth.image):
            return Doubt(
                f"{boxes.name} has an exact copy of {copied:,} of the {len(truth.image):,} boxes in {truth_name}, "
                "each with a score of 1, as Ultralytics' save_hybrid writes. The copies have displaced the detector's "
                "own boxes, so run it again with save_hybrid=False.",
                plain="Score the copies as detections",
            )
    return None
