"""The one matcher. Each combination of size and IoU is a bit of one integer, so all are matched at once."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError, quoted
from ..core.limits import MOST_OVERLAPS_IN_A_PICTURE, MOST_PAIRS_IN_A_PICTURE
from ..core.pace import checkpoint
from .boxes import Boxes
from .overlaps import Overlaps, overlaps
from .protocols import Protocol

SIZES = {"": (0, np.inf), "small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, np.inf)}
"""Ranges of area. As in pycocotools, an area on a boundary is in both."""
_ONE_MORE = np.array([[0], [0], [1], [1]])


@dataclass(frozen=True, eq=False)
class Matches:
    """Bit ``size * len(ious) + iou`` of a verdict holds for that size and that IoU."""

    rows: Array
    """The detections that are kept, by class and then by rank. The next four are in this order."""
    place: Array
    """Its rank among those of its picture and class, from 0."""
    right: Array
    """It took an object that counts."""
    excused: Array
    """It took an object that does not count, and so is ignored."""
    sized: Array
    """For each size, whether its own area is of that size. If not, it is no false alarm there."""
    counted: Array
    """For each size, which true boxes count."""


def match(boxes: Boxes, protocol: Protocol) -> Matches:
    truth, found = boxes.truth, boxes.found
    rows, place = _ranked(boxes, protocol.kept)
    group, true_group = (side.image * len(boxes.classes) + side.label for side in (found, truth))
    group, box = group[rows], found.box.take(rows, 1)
    _check_pairs(boxes, found.image[rows])

    bands = list(SIZES.values())[: None if protocol.sizes and boxes.measured else 1]
    uncounted = truth.crowd | (truth.difficult & protocol.ignores_difficult)
    counted = np.array([~uncounted & (low <= truth.area) & (truth.area <= high) for low, high in bands])
    area = box[2] * box[3]
    sized = np.array([(low <= area) & (area <= high) for low, high in bands])

    ious = np.minimum(protocol.ious, 1 - 1e-10)  # so that a box matches itself at 1, whatever the rounding
    true_box = truth.box
    if protocol.plus_one and boxes.in_pixels:
        box, true_box = box + _ONE_MORE, true_box + _ONE_MORE
    true_group = np.where(truth.crowd, -1, true_group) if protocol.crowds == "removed" else true_group
    regions = truth.crowd if protocol.crowds == "regions" else None
    pairs = _preferred(overlaps(box, group, true_box, true_group, ious[0], regions), protocol)

    band = (1 << len(ious)) - 1
    shifts = len(ious) * np.arange(len(bands))
    reached = ((1 << np.searchsorted(ious, pairs.iou, "right")) - 1) * (1 << shifts).sum()
    counts = ((band << shifts) @ counted)[pairs.true]
    right, excused = _walk(boxes, pairs, group, (reached & counts, reached & ~counts), uncounted)
    return Matches(rows, place, right, excused, sized, counted)


def _ranked(boxes: Boxes, kept: int | None) -> tuple[Array, Array]:
    found, pictures = boxes.found, len(boxes.images)
    rows = _stable_order(found.image, pictures)
    rows = rows[_by_falling_score(found.score[rows])]
    rows = rows[_stable_order(found.label[rows], len(boxes.classes))]
    by_image, place = _stable_order(found.image[rows], pictures), np.empty(len(rows), np.intp)
    place[by_image] = _places((found.image * len(boxes.classes) + found.label)[rows[by_image]])
    if kept is None or place.max(initial=0) < kept:
        return rows, place
    return rows[place < kept], place[place < kept]


def _stable_order(codes: Array, count: int) -> Array:
    """NumPy sorts integers of up to 16 bits in linear time."""
    return np.argsort(codes.astype(np.min_scalar_type(count)), kind="stable")


def _by_falling_score(score: Array) -> Array:
    """Ties stay in order. Two of NumPy's vectorised sorts are quicker than its one stable sort."""
    order = np.argsort(-score)
    ranked = score[order]
    level = np.cumsum(ranked != np.append(ranked[:1], ranked[:-1]))
    return np.sort(level << 32 | order) & 0xFFFF_FFFF


def _places(runs: Array) -> Array:
    """Each value's position in its run of equal values."""
    index = np.arange(len(runs))
    return index - np.maximum.accumulate(np.where(np.diff(runs, prepend=-1) != 0, index, 0))


def _check_pairs(boxes: Boxes, images: Array) -> None:
    ours, theirs = (np.bincount(side, minlength=len(boxes.images)) for side in (images, boxes.truth.image))
    for image in np.flatnonzero(ours * theirs > MOST_PAIRS_IN_A_PICTURE)[:1]:
        raise InputError(
            f"The picture {quoted(boxes.images[image])} has {ours[image]:,} detections and {theirs[image]:,} objects. "
            f"The limit is {MOST_PAIRS_IN_A_PICTURE:,} pairs of the two. Cut it into tiles."
        )


def _preferred(pairs: Overlaps, protocol: Protocol) -> Overlaps:
    """Each detection's boxes, in the order in which it tries them."""
    order = np.lexsort((-pairs.true if protocol.last_of_equals else pairs.true, -pairs.iou, pairs.found))
    order = order[_places(pairs.found[order]) == 0] if protocol.best_only else order
    return Overlaps(*(values[order] for values in pairs))


def _walk(
    boxes: Boxes, pairs: Overlaps, group: Array, offers: tuple[Array, Array], reusable: Array
) -> tuple[Array, Array]:
    """A detection tries the boxes that count, and then the rest. All pictures and classes take a turn together."""
    offer = np.concatenate(offers)
    tries = np.flatnonzero(offer)
    tries = tries[np.lexsort((np.tile(pairs.found, 2)[tries], np.tile(group[pairs.found], 2)[tries]))]
    turn = _places(np.tile(group[pairs.found], 2)[tries])
    if turn.max(initial=0) >= 2 * MOST_OVERLAPS_IN_A_PICTURE:
        image = boxes.truth.image[np.tile(pairs.true, 2)[tries[turn.argmax()]]]
        raise InputError(
            f"In the picture {quoted(boxes.images[image])}, the boxes of one class overlap in more than "
            f"{MOST_OVERLAPS_IN_A_PICTURE:,} pairs, which is the limit. Remove the duplicates."
        )
    tries = tries[np.argsort(turn, kind="stable")]
    ours, theirs, offer = np.tile(pairs.found, 2)[tries], np.tile(pairs.true, 2)[tries], offer[tries]
    matched, taken, lasting = np.zeros(len(group), np.int64), np.zeros(len(reusable), np.int64), reusable - 1
    for start, end in pairwise([0, *np.cumsum(np.bincount(turn))]):
        checkpoint()
        detection, box, won = ours[start:end], theirs[start:end], offer[start:end]
        won &= ~(matched[detection] | taken[box])
        matched[detection] |= won
        taken[box] |= won & lasting[box]
    right, counts = np.zeros_like(matched), tries < len(pairs.found)
    np.bitwise_or.at(right, ours[counts], offer[counts])
    return right, matched & ~right
