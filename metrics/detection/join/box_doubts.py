"""Would the boxes fit the ground truth far better if they were read another way? Only the best few are tried."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.doubts import Doubt
from ...core.errors import InputError
from ...core.notes import Fix, Option
from ..annotations import RawAnnotations
from ..box_formats import BOX_FORMATS, could_be_corners, from_xywh, to_xywh
from ..data import DetectionData, Detections, Instances
from ..geometry.boxes import BOX, Boxes
from ..options import FITS, DetectionOptions, Rescale
from ..overlaps import Overlaps, overlaps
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

    def __init__(self, data: DetectionData) -> None:
        truth = data.truth
        rows = best_rows(data.detections.score, min(_SAMPLE, len(truth)))
        objects = np.bincount(truth.image, minlength=len(data.images))
        pairs_so_far = np.cumsum(objects[data.detections.image[rows]])
        self.detections = data.detections.take(rows[pairs_so_far <= _MOST_PAIRS])
        self.truth = truth.take(np.flatnonzero(np.isin(truth.image, self.detections.image) & ~truth.crowd))
        self.detected_box = Boxes.around(self.detections.shapes).xywh
        self.true_box = Boxes.around(self.truth.shapes).xywh
        self.as_read = self.fit(self.detected_box, self.true_box)

    def _overlaps(self, detected: Array, true: Array, min_iou: float) -> Overlaps:
        return overlaps(
            BOX,
            detections=Boxes(detected),
            detection_group=self.detections.image,
            truth=Boxes(true),
            truth_group=self.truth.image,
            min_iou=min_iou,
        )

    def fit(self, detected: Array, true: Array) -> _Fit:
        """Return how well the two sides fit if these are their boxes."""
        if (detected[2:] < 0).any() or (true[2:] < 0).any():
            return _Fit()
        with suppress(InputError):
            pairs = self._overlaps(detected, true, min_iou=0.3)
            best_iou = np.zeros(true.shape[1])
            np.maximum.at(best_iou, pairs.truth, pairs.iou)
            return _Fit(close=float((2 * best_iou - 1).clip(0).sum()), rough=int((best_iou > 0).sum()))
        return _Fit()

    def is_in_place(self, close_iou: float) -> bool:
        """Return whether the best detections mostly fit closely, which they would not at another scale."""
        pairs = self._overlaps(self.detected_box, self.true_box, min_iou=close_iou)
        return len(np.unique(pairs.detection)) >= 0.6 * len(self.detections)

    def is_far_better(self, fit: _Fit) -> bool:
        """Return whether this fit beats the plain reading by far. Among so many, some do a little better by chance."""
        count = len(self.detections)
        is_closer = fit.close >= max(1.5 * self.as_read.close + 1, count / 10, 1.5)
        return is_closer or fit.rough >= max(4 * self.as_read.rough + 2, count / 4, 6)


def misplaced(data: DetectionData, placement: Placement, options: DetectionOptions) -> Doubt | None:
    """Return a doubt for the reading that fits best, if it fits far better. What the user said is not questioned."""
    if options.rescale:
        return None
    close_iou = 0.65 if data.has_whole_objects else 0.35
    data = data.in_shape("box")
    is_format_open = not (options.boxes or options.truth_boxes)
    sample = _Sample(data)
    perfect = _Fit(len(sample.detections), len(sample.detections))
    better: list[tuple[float, Doubt]] = []
    if sample.is_far_better(perfect):
        if is_format_open:  # a wrong format is the likelier fault, so it gets a head start of 1
            better += [
                (fit.close + 1, doubt) for fit, doubt in _formats(sample, placement) if sample.is_far_better(fit)
            ]
        if not placement.detections.fractions and not sample.is_in_place(close_iou):
            better += [(fit.close, doubt) for fit, doubt in _scales(data, sample) if sample.is_far_better(fit)]
    if better:
        return max(better, key=lambda pair: pair[0])[1]
    return _corners_on_both_sides(placement) if not options.truth_boxes else None


def _formats(sample: _Sample, placement: Placement) -> Iterator[tuple[_Fit, Doubt]]:
    """Yield how well each box format would fit, on either side, with the doubt that would propose it."""

    def reread(instances: Instances, side: RawAnnotations, box_format: str) -> Array:
        scale = placement.scale(side, instances.image)
        as_written = from_xywh(Boxes.around(instances.shapes).xywh / scale, side.box_format)
        return to_xywh(as_written, box_format) * scale

    def doubt(side: RawAnnotations, option: Option, box_format: str) -> Doubt:
        words = BOX_FORMATS[box_format]
        fact = f"The boxes of {side.name} were read as {BOX_FORMATS[side.box_format]}, but fit far better as {words}."
        return Doubt(fact, Fix(f"Read them as {words}", option, box_format), plain=_AS_THEY_ARE)

    detections = placement.detections
    truth = placement.truth
    for box_format in BOX_FORMATS:
        fit = sample.fit(reread(sample.detections, detections, box_format), sample.true_box)
        is_y_first = box_format.startswith("y")
        # Boxes with their axes swapped lie elsewhere altogether, and do not just fit more loosely.
        if detections.states_boxes and (not is_y_first or fit.rough > 2 * sample.as_read.rough):
            yield fit, doubt(detections, Option.BOXES, box_format)
        if truth.states_boxes and not is_y_first:  # which is a detector's habit, and not a labelling tool's
            fit = sample.fit(sample.detected_box, reread(sample.truth, truth, box_format))
            yield fit, doubt(truth, Option.TRUTH_BOXES, box_format)


def _corners_on_both_sides(placement: Placement) -> Doubt | None:
    """Return a doubt if corners seem to have been read as sizes on both sides.

    Such boxes fit each other well, so only the images or the areas give them away.
    """
    truth = placement.truth
    detections = placement.detections
    if (
        not truth.states_boxes
        or truth.box_format != "xywh"
        or len(truth) < 3
        or (truth.numbers[2:] <= truth.numbers[:2]).any()
    ):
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
    is_alike = detections.states_boxes and detections.box_format == "xywh" and could_be_corners(detections.numbers)
    if is_alike:
        fix = Fix("Read the boxes of both files as corners", Option.TRUTH_BOXES, "xyxy", ((Option.BOXES, "xyxy"),))
    else:
        fix = Fix("Read them as corners", Option.TRUTH_BOXES, "xyxy")
    return Doubt(fact, fix, plain=_AS_THEY_ARE)


def _scales(data: DetectionData, sample: _Sample) -> Iterator[tuple[_Fit, Doubt]]:
    """Yield how well the detections would fit if scaled back from each usual network's size, with its doubt."""
    # An image of unknown size is taken to reach just past the furthest object.
    furthest = data.truth.shapes.bounds()[2:].max(axis=1)
    reach = np.ceil(furthest.clip(1, 1e6) / 8) * 8
    known = [data.size(image) for image in sample.detections.image]
    sizes = np.array([size or reach for size in known]).T
    guessed_size = () if all(known) else ((Option.IMAGE_SIZE, "{:.0f}x{:.0f}".format(*reach)),)
    for side in _NETWORK_SIDES:
        oblong = np.ceil(sizes[:, 0] / sizes[:, 0].max() * side / 32) * 32  # as Ultralytics pads a single image
        ways = [*(Rescale(fit, (side, side)) for fit in FITS), Rescale("letterboxed", (*oblong,))]
        for way in dict.fromkeys(ways):
            fact = (
                f"The boxes of {data.name} seem to be at the network's scale: they fit far better if each image "
                f"was {FITS[way.fit]} {way.size[0]:g} × {way.size[1]:g}."
            )
            doubt = Doubt(fact, Fix("Scale them back", Option.RESCALE, str(way), guessed_size), plain=_AS_THEY_ARE)
            yield sample.fit(way.undone(sample.detected_box, sizes), sample.true_box), doubt


def without_repeats(detections: Detections) -> Detections:
    """Return the detections without any that repeats an earlier one exactly."""
    columns = np.vstack([detections.image, detections.label, detections.shapes.identity(), detections.score])
    _, firsts = np.unique(columns, axis=1, return_index=True)
    return detections.take(np.sort(firsts))


def repeated(data: DetectionData) -> Doubt | None:
    """Return a doubt if many detections repeat another exactly.

    A repeat has the same score as its original, so the two are among the best together.
    """
    best = data.detections.take(best_rows(data.detections.score, 10 * _SAMPLE))
    repeats = len(best) - len(without_repeats(best))
    if repeats < max(len(best) / 5, 3):
        return None
    return Doubt(
        f"{repeats:,} of the best {len(best):,} detections in {data.name} repeat another exactly, "
        "as when predictions are saved twice into one folder.",
        Fix("Count each once", Option.DROP_REPEATS),
        plain="Count every one",
    )


def copied_from_truth(data: DetectionData, truth_name: str) -> Doubt | None:
    """Return a doubt if the true boxes are among the detections with a score of 1, as from Ultralytics' save_hybrid."""
    data = data.in_shape("box")
    detections = data.detections
    truth = data.truth
    certain = np.flatnonzero(detections.score == 1)
    if len(certain) < max(5, 0.8 * len(truth)) or len(certain) == len(detections):
        return None
    with suppress(InputError):
        pairs = overlaps(
            data.geometry,
            detections=detections.shapes.take(certain),
            detection_group=detections.image[certain],
            truth=truth.shapes,
            truth_group=truth.image,
            min_iou=0.995,
            truth_area=truth.area,
        )
        copied = len(np.unique(pairs.truth))
        if copied >= 0.8 * len(truth):
            return Doubt(
                f"{data.name} has an exact copy of {copied:,} of the {len(truth):,} boxes in {truth_name}, "
                "each with a score of 1, as Ultralytics' save_hybrid writes. The copies have displaced the detector's "
                "own boxes, so run it again with save_hybrid=False.",
                plain="Score the copies as detections",
            )
    return None
