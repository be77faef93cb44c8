"""Would the boxes fit the truth far better if they were read another way? Only the best few detections are tried."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.doubts import Doubt
from ...core.errors import Cure, InputError, Option
from ..boxes import Boxes, Found
from ..overlaps import overlaps
from .listed import LAYOUTS, Listed, as_box, as_numbers
from .options import FITS, Options, Rescale

_SAMPLE, _PAIRS = 300, 60_000
_SIDES = (300, *range(128, 2049, 32))
"""Of the square pictures that networks take."""


_AS_THEY_ARE = "Keep the boxes as they are"


def best_rows(score: Array, most: int) -> Array:
    """The most confident detections, best first."""
    rows = np.argpartition(-score, most)[:most] if len(score) > most else np.arange(len(score))
    return rows[np.argsort(-score[rows], kind="stable")]


class _Fit(NamedTuple):
    close: float = 0
    """Each object counts from 0, if no detection reaches an IoU of 0.5, to 1 if one covers it exactly."""
    rough: int = 0
    """The objects that a detection overlaps by 0.3, which is all that a weak detector manages."""


class _Sample:
    def __init__(self, boxes: Boxes) -> None:
        truth, rows = boxes.truth, best_rows(boxes.found.score, min(_SAMPLE, len(boxes.truth.image)))
        objects = np.bincount(truth.image, minlength=len(boxes.images))
        self.found = boxes.found.take(rows[np.cumsum(objects[boxes.found.image[rows]]) <= _PAIRS])
        self.truth = truth.take(np.flatnonzero(np.isin(truth.image, self.found.image) & ~truth.crowd))
        self.as_read = self.fit(self.found.box, self.truth.box)

    def fit(self, ours: Array, theirs: Array) -> _Fit:
        if (ours[2:] < 0).any() or (theirs[2:] < 0).any():
            return _Fit()
        with suppress(InputError):
            pairs, best = overlaps(ours, self.found.image, theirs, self.truth.image, 0.3), np.zeros(theirs.shape[1])
            np.maximum.at(best, pairs.true, pairs.iou)
            return _Fit(float((2 * best - 1).clip(0).sum()), int((best > 0).sum()))
        return _Fit()

    @property
    def is_in_place(self) -> bool:
        """Whether the best detections mostly fit closely, which they would not at another scale."""
        pairs = overlaps(self.found.box, self.found.image, self.truth.box, self.truth.image, 0.65)
        return len(np.unique(pairs.found)) >= 0.6 * len(self.found.score)

    def is_far_better(self, fit: _Fit) -> bool:
        """Among so many readings, some would do a little better by chance."""
        count, as_read = len(self.found.score), self.as_read
        is_closer = fit.close >= max(1.5 * as_read.close + 1, count / 10, 1.5)
        return is_closer or fit.rough >= max(4 * as_read.rough + 2, count / 4, 6)


def misplaced(boxes: Boxes, found: Listed, truth: Listed, options: Options) -> Iterator[Doubt]:
    """The one reading that fits best, if it fits far better. What the user has said is not questioned."""
    if options.rescale:
        return
    sample = _Sample(boxes)
    if not sample.is_far_better(_Fit(len(sample.found.score), len(sample.found.score))):
        return
    layouts = () if options.boxes or options.truth_boxes else _layouts(sample, found, truth)
    scales = () if found.fractions or sample.is_in_place else _scales(boxes, sample)
    better = [(fit.close + 1, doubt) for fit, doubt in layouts if sample.is_far_better(fit)]  # the likelier fault
    better += [(fit.close, doubt) for fit, doubt in scales if sample.is_far_better(fit)]
    if better:
        yield max(better, key=lambda pair: pair[0])[1]


def _layouts(sample: _Sample, found: Listed, truth: Listed) -> Iterator[tuple[_Fit, Doubt]]:
    ours, theirs = sample.found.box, sample.truth.box
    for layout, words in LAYOUTS.items():
        fits = {
            Option.BOXES: sample.fit(as_box(as_numbers(ours, found.layout), layout), theirs),
            Option.TRUTH_BOXES: sample.fit(ours, as_box(as_numbers(theirs, truth.layout), layout)),
        }
        for (option, fit), side in zip(fits.items(), (found, truth), strict=True):
            fact = f"The boxes of {side.name} were read as {LAYOUTS[side.layout]}, but fit far better as {words}."
            yield fit, Doubt(fact, Cure(f"Read them as {words}", option, layout), plain=_AS_THEY_ARE)


def _scales(boxes: Boxes, sample: _Sample) -> Iterator[tuple[_Fit, Doubt]]:
    reach = np.ceil((boxes.truth.box[:2] + boxes.truth.box[2:]).max(axis=1).clip(1, 1e6) / 8) * 8
    known = [boxes.size(image) for image in sample.found.image]
    sizes = np.array([size or reach for size in known]).T
    guess = () if all(known) else ((Option.IMAGE_SIZE, "{:.0f}x{:.0f}".format(*reach)),)
    for side in _SIDES:
        oblong = np.ceil(sizes[:, 0] / sizes[:, 0].max() * side / 32) * 32  # as Ultralytics pads a single picture
        for way in dict.fromkeys([*(Rescale(fit, (side, side)) for fit in FITS), Rescale("letterboxed", (*oblong,))]):
            fact = (
                f"The boxes of {boxes.name} seem to be at the network's scale: they fit far better if each picture "
                f"was {FITS[way.fit]} {way.size[0]:g} × {way.size[1]:g}."
            )
            note = Doubt(fact, Cure("Scale them back", Option.RESCALE, str(way), guess), plain=_AS_THEY_ARE)
            yield sample.fit(way.undone(sample.found.box, sizes), sample.truth.box), note


def without_repeats(found: Found) -> Found:
    firsts = np.unique(np.vstack([found.image, found.label, found.box, found.score]), axis=1, return_index=True)[1]
    return found.take(np.sort(firsts))


def repeated(boxes: Boxes) -> Iterator[Doubt]:
    """A repeat has the same score as its original, so the two are among the best together."""
    best = boxes.found.take(best_rows(boxes.found.score, 10 * _SAMPLE))
    if (repeats := len(best.score) - len(without_repeats(best).score)) >= max(len(best.score) / 5, 3):
        yield Doubt(
            f"{repeats:,} of the best {len(best.score):,} detections in {boxes.name} repeat another exactly, "
            "as when predictions are saved twice into one folder.",
            Cure("Count each once", Option.DROP_REPEATS),
            plain="Count every one",
        )
