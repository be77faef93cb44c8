"""The one matcher. Each combination of size and IoU is a bit of one integer, so all are matched at once."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..core.arrays import Array
from ..core.cancellation import checkpoint
from ..core.errors import InputError, quoted
from ..core.limits import MOST_OVERLAPS_IN_A_PICTURE, MOST_PAIRS_IN_A_PICTURE
from ..core.memo import memoize
from .data import DetectionData
from .overlaps import Overlaps, overlaps
from .protocols import PROTOCOLS, Protocol
from .ranking import Ranking, places, ranking

SIZES = {"": (0, np.inf), "small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, np.inf)}
"""Ranges of area. As in pycocotools, an area on a boundary is in both."""
_ONE_MORE = np.array([[0], [0], [1], [1]])
_FLOORS = (0.5, 0.25, 0.05)
"""Overlaps are measured down to one of these, so that they serve again when the IoU moves."""


@dataclass(frozen=True, eq=False)
class Matches:
    """Bit ``size * len(ious) + iou`` of a verdict holds for that size and that IoU."""

    ranked: Ranking
    right: Array
    """For each ranked detection: it took an object that counts."""
    excused: Array
    """It took an object that does not count, and so is ignored."""
    sized: Array
    """For each size, whether its own area is of that size. If not, it is no false alarm there."""
    counted: Array
    """For each size, which true boxes count."""
    taken: Overlaps
    """Which ranked detection took which true box, at the first IoU and at any size."""


def match(boxes: DetectionData, protocol: Protocol) -> Matches:
    """Protocols that differ only in their area share their matches."""
    return _match(boxes, replace(protocol, key="", title="", used_by="", area=PROTOCOLS["coco"].area))


@memoize(keep=3)
def _match(boxes: DetectionData, protocol: Protocol) -> Matches:
    truth, ranked = boxes.truth, ranking(boxes, protocol.kept)
    bands = list(SIZES.values())[: None if protocol.sizes and boxes.measured else 1]
    uncounted = truth.crowd | (truth.difficult & protocol.ignores_difficult)
    is_out = uncounted | _removed(boxes, protocol)
    counted = np.array([~is_out & (low <= truth.area) & (truth.area <= high) for low, high in bands])
    sized = np.ones((len(bands), len(ranked.rows)), bool)
    if len(bands) > 1:
        area = (boxes.found.box[2] * boxes.found.box[3])[ranked.rows]
        sized[1:] = [(low <= area) & (area <= high) for low, high in bands[1:]]

    ious = np.minimum(protocol.ious, 1 - 1e-10)  # so that a box matches itself at 1, whatever the rounding
    floor = next((floor for floor in _FLOORS if floor <= ious[0]), ious[0])
    pairs = _candidates(boxes, protocol.at(floor))
    band = (1 << len(ious)) - 1
    shifts = len(ious) * np.arange(len(bands))
    reached = ((1 << np.searchsorted(ious, pairs.iou, "right")) - 1) * (1 << shifts).sum()
    counts = ((band << shifts) @ counted)[pairs.true]
    right, excused, taken = _walk(boxes, ranked, pairs, (reached & counts, reached & ~counts), uncounted)
    return Matches(ranked, right, excused, sized, counted, taken)


def _removed(boxes: DetectionData, protocol: Protocol) -> Array:
    """The true boxes that the protocol takes out before it matches, so that a detection on one is false."""
    removed = boxes.truth.crowd & (protocol.crowds == "removed")
    return removed | boxes.truth.repeats() if protocol.drops_repeats else removed


def as_measured(boxes: DetectionData, protocol: Protocol, box: Array) -> Array:
    return box + _ONE_MORE if protocol.plus_one and boxes.in_pixels else box


@memoize()
def _candidates(boxes: DetectionData, protocol: Protocol) -> Overlaps:
    """Each ranked detection's true boxes, in the order in which it tries them."""
    truth, ranked, classes = boxes.truth, ranking(boxes, protocol.kept), len(boxes.classes)
    _check_pairs(boxes, ranked.image)
    true_group = truth.image * classes + truth.label
    pairs = overlaps(
        as_measured(boxes, protocol, boxes.found.box.take(ranked.rows, 1)),
        ranked.image * classes + ranked.label,
        as_measured(boxes, protocol, truth.box),
        np.where(_removed(boxes, protocol), -1, true_group),
        protocol.ious[0],
        truth.crowd if protocol.crowds == "regions" else None,
    )
    pairs = pairs.take(np.lexsort((-pairs.true if protocol.last_of_equals else pairs.true, -pairs.iou, pairs.found)))
    return pairs.take(places(pairs.found) == 0) if protocol.best_only else pairs


def _check_pairs(boxes: DetectionData, images: Array) -> None:
    ours, theirs = (np.bincount(side, minlength=len(boxes.images)) for side in (images, boxes.truth.image))
    for image in np.flatnonzero(ours * theirs > MOST_PAIRS_IN_A_PICTURE)[:1]:
        raise InputError(
            f"The picture {quoted(boxes.images[image])} has {ours[image]:,} detections and {theirs[image]:,} objects. "
            f"The limit is {MOST_PAIRS_IN_A_PICTURE:,} pairs of the two. Cut it into tiles."
        )


def _walk(
    boxes: DetectionData, ranked: Ranking, pairs: Overlaps, offers: tuple[Array, Array], reusable: Array
) -> tuple[Array, Array, Overlaps]:
    """A detection tries the boxes that count, and then the rest. All pictures and classes take a turn together."""
    offer = np.concatenate(offers)
    tries = np.flatnonzero(offer)
    found = np.tile(pairs.found, 2)[tries]
    group = ranked.image[found] * len(boxes.classes) + ranked.label[found]
    order = np.lexsort((found, group))
    tries, turn = tries[order], places(group[order])
    if turn.max(initial=0) >= 2 * MOST_OVERLAPS_IN_A_PICTURE:
        raise InputError(
            f"In the picture {quoted(boxes.images[ranked.image[found[order[turn.argmax()]]]])}, the boxes of one class "
            f"overlap in more than {MOST_OVERLAPS_IN_A_PICTURE:,} pairs, which is the limit. Remove the duplicates."
        )
    tries = tries[np.argsort(turn, kind="stable")]
    tried, offer = pairs.take(tries % max(len(pairs.found), 1)), offer[tries]
    matched, taken, lasting = np.zeros(len(ranked.rows), np.int64), np.zeros(len(reusable), np.int64), reusable - 1
    for start, end in pairwise([0, *np.cumsum(np.bincount(turn))]):
        checkpoint()
        detection, box, won = tried.found[start:end], tried.true[start:end], offer[start:end]
        won &= ~(matched[detection] | taken[box])
        matched[detection] |= won
        taken[box] |= won & lasting[box]
    right, counts = np.zeros_like(matched), tries < len(pairs.found)
    np.bitwise_or.at(right, tried.found[counts], offer[counts])
    return right, matched ^ right, tried.take(offer & 1 != 0)
