"""The one matcher, which decides which detections are true positives.

The rule: the most confident detection goes first, and takes the free object of its image and class that it overlaps
most, if the IoU reaches the threshold. An object that counts is preferred to one that is ignored. ``verdicts``, in
tests/detection/reference.py, is the slow twin.

A protocol asks for this at several IoU thresholds and in several size ranges. Each combination is one bit of an
integer, so all are matched at once: bit ``size * len(ious) + iou``, where size 0 is objects of any size.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..core.arrays import Array
from ..core.cancellation import checkpoint
from ..core.errors import InputError
from ..core.limits import MOST_OVERLAPS_IN_AN_IMAGE, MOST_PAIRS_IN_AN_IMAGE
from ..core.memo import memoize
from ..core.text import quoted
from .data import Coverage, DetectionData
from .overlaps import Overlaps, overlaps
from .protocols import PROTOCOLS, Protocol, SizeRange
from .ranking import Ranking, most_objects_in_a_group, positions_in_runs, ranking, stable_order

_IOU_FLOORS = (0.5, 0.25, 0.05)
"""Overlaps are measured down to one of these, so that they serve again when the IoU threshold moves."""
_BITS = 63
"""Those of an int64, without its sign."""


@dataclass(frozen=True, eq=False)
class Matches:
    """What became of each ranked detection, at every IoU threshold and in every size range."""

    ranked: Ranking
    is_tp: Array
    """(detections,) of bits: it took an object that counts."""
    is_ignored: Array
    """(detections,) of bits: it took an object that does not count."""
    can_be_false: Array
    """(sizes, detections): whether it is a false positive there, if it takes no object.

    It is not where its own area is of another size, nor anywhere if the protocol excuses its class on its image.
    """
    is_counted: Array
    """(sizes, objects): which objects count."""
    pairs: Overlaps
    """Which ranked detection took which object, at the first IoU threshold and at any size."""


def match(data: DetectionData, protocol: Protocol) -> Matches:
    """Match the detections to the ground truth under a protocol.

    Protocols that differ only in their names, or in how they measure the area under the curve, share their matches.
    """
    return _match(data, replace(protocol, key="", title="", used_by="", area=PROTOCOLS["coco"].area))


@memoize(keep=3)
def _match(data: DetectionData, protocol: Protocol) -> Matches:
    truth = data.truth
    ranked = ranking(data, protocol.max_detections, protocol.caps_whole_image)
    size_ranges = protocol.size_ranges if protocol.sizes and data.measured else ()

    is_reusable = truth.crowd | (truth.difficult & protocol.ignores_difficult)
    is_ignored_object = is_reusable | (truth.shapes.is_unlabelled() & protocol.ignores_unlabelled)
    is_scored = ~(is_ignored_object | _is_removed(data, protocol))
    is_counted = np.array([is_scored, *(is_scored & size.holds(truth.area) for size in size_ranges)])

    thresholds = np.minimum(protocol.ious, 1 - 1e-10)  # so that a shape matches itself at 1, whatever the rounding
    if protocol.exceeds:
        thresholds = np.nextafter(thresholds, 1)
    floor = max((floor for floor in _IOU_FLOORS if floor <= thresholds[0]), default=thresholds[0])
    candidates = _candidates(data, protocol.at(floor))
    tp_bits, ignored_bits = _possible_bits(candidates, thresholds, is_counted)
    is_tp, is_ignored, pairs = _assign(
        data, ranked, candidates, tp_bits=tp_bits, ignored_bits=ignored_bits, is_reusable=is_reusable
    )
    return Matches(
        ranked=ranked,
        is_tp=is_tp,
        is_ignored=is_ignored,
        can_be_false=_is_in_range(data, ranked, size_ranges) & ~_is_excused(data, protocol, ranked),
        is_counted=is_counted,
        pairs=pairs,
    )


def _is_in_range(data: DetectionData, ranked: Ranking, size_ranges: tuple[SizeRange, ...]) -> Array:
    """Return (sizes, detections): whether each ranked detection's area is in each range, after a row for any size."""
    is_in_range = np.ones((1 + len(size_ranges), len(ranked.rows)), bool)
    if size_ranges:
        detections = data.detections
        area = (detections.shapes.area() if detections.area is None else detections.area)[ranked.rows]
        is_in_range[1:] = [size.holds(area) for size in size_ranges]
    return is_in_range


def _is_excused(data: DetectionData, protocol: Protocol, ranked: Ranking) -> Array:
    """Return which ranked detections cannot be called false, since their class is not fully labelled on their image."""
    is_excused = np.zeros(len(ranked.rows), bool)
    coverage = data.detections.coverage
    if coverage is not None and protocol.ignores_unverified:
        is_excused |= coverage[ranked.rows] == Coverage.UNVERIFIED
    if coverage is not None and protocol.ignores_partly_labelled:
        is_excused |= coverage[ranked.rows] == Coverage.PARTIAL
    return is_excused


def _is_removed(data: DetectionData, protocol: Protocol) -> Array:
    """Return which objects the protocol takes out before it matches, so that a detection on one is a false positive."""
    is_removed = data.truth.crowd & (protocol.crowds == "removed")
    if protocol.drops_repeats:
        is_removed |= data.truth.repeats()
    return is_removed


@memoize()
def _candidates(data: DetectionData, protocol: Protocol) -> Overlaps:
    """Return the objects that each ranked detection could take, in the order in which it tries them."""
    cap = protocol.max_detections
    whole = ranking(data, None)
    if cap and not protocol.caps_whole_image and cap < min(whole.most_in_an_image, most_objects_in_a_group(data)):
        # The advice on such a cap needs every detection's candidates, so the kept ones' are picked from those.
        pairs = _candidates(data, replace(protocol, max_detections=whole.most_in_an_image))
        is_kept = whole.rank_in_image < cap
        pairs = pairs.take(is_kept[pairs.detection])
        return pairs._replace(detection=np.cumsum(is_kept)[pairs.detection] - 1)

    truth = data.truth
    ranked = ranking(data, cap, protocol.caps_whole_image)
    _check_pairs(data, ranked)
    truth_group = data.group(truth.image, truth.label)
    detection_group = data.group(ranked.image, ranked.label)
    hopeful = np.flatnonzero(np.isin(detection_group, truth_group))  # most have no object of their class to try
    hopeful = hopeful[stable_order(ranked.image[hopeful], len(data.images))]  # an image at a time stays in the cache
    pairs = overlaps(
        data.geometry,
        detections=data.detections.shapes.take(ranked.rows[hopeful]),
        detection_group=detection_group[hopeful],
        truth=truth.shapes,
        truth_group=np.where(_is_removed(data, protocol), -1, truth_group),  # no detection is in the group -1
        min_iou=protocol.ious[0],
        truth_area=truth.area,
        is_crowd=truth.crowd & (protocol.crowds == "regions"),
        rules=protocol.overlap_rules(data.in_pixels),
    )
    tie_break = -pairs.truth if protocol.last_of_equals else pairs.truth
    pairs = pairs.sorted_within_detections(-pairs.iou, tie_break)
    pairs = pairs._replace(detection=hopeful[pairs.detection])
    if protocol.best_only:
        return pairs.take(positions_in_runs(pairs.detection) == 0)
    return pairs


def _check_pairs(data: DetectionData, ranked: Ranking) -> None:
    """Refuse an image that has too many pairs of a detection and an object to measure."""
    detections = np.bincount(ranked.image, minlength=len(data.images))
    objects = np.bincount(data.truth.image, minlength=len(data.images))
    has_too_many = detections * objects > MOST_PAIRS_IN_AN_IMAGE
    if has_too_many.any():
        image = has_too_many.argmax()
        raise InputError(
            f"The image {quoted(data.images[image])} has {detections[image]:,} detections and {objects[image]:,} "
            f"objects. The limit is {MOST_PAIRS_IN_AN_IMAGE:,} pairs of the two. Cut it into tiles."
        )


def _possible_bits(candidates: Overlaps, thresholds: Array, is_counted: Array) -> tuple[Array, Array]:
    """Return each pair's bits at which it would make a true positive, and those at which it would be ignored."""
    assert len(is_counted) * len(thresholds) <= _BITS, "too many size ranges and IoU thresholds for one integer"
    size_shifts = len(thresholds) * np.arange(len(is_counted))
    # The thresholds rise, so a pair that reaches k of them sets the k lowest bits. Multiplying by a number with one
    # bit at the start of each size copies those to every size.
    thresholds_reached = np.searchsorted(thresholds, candidates.iou, "right")
    reached_bits = ((1 << thresholds_reached) - 1) * (1 << size_shifts).sum()
    # No two sizes share a bit, so this product, which adds, gives each object all the bits of the sizes it counts in.
    size_bits = ((1 << len(thresholds)) - 1) << size_shifts
    counted_bits = (size_bits @ is_counted)[candidates.truth]
    return reached_bits & counted_bits, reached_bits & ~counted_bits


def _assign(
    data: DetectionData,
    ranked: Ranking,
    candidates: Overlaps,
    *,
    tp_bits: Array,
    ignored_bits: Array,
    is_reusable: Array,
) -> tuple[Array, Array, Overlaps]:
    """Give each detection its first free candidate. Return ``is_tp``, ``is_ignored`` and ``pairs`` of ``Matches``.

    An attempt is one detection trying one object. Each candidate is listed twice, so that a detection tries all the
    objects that count before any that is ignored. Any number of detections can take an object that ``is_reusable``.
    """
    candidate_count = len(candidates.detection)
    bits = np.concatenate([tp_bits, ignored_bits])
    attempts = np.flatnonzero(bits)
    order, turn_ends = _schedule(data, ranked, np.tile(candidates.detection, 2)[attempts])
    attempts = attempts[order]
    tried = candidates.take(attempts % max(candidate_count, 1))
    won_bits = bits[attempts]  # what each attempt could win, until its turn narrows that to what it does win

    matched_bits = np.zeros(len(ranked.rows), np.int64)
    taken_bits = np.zeros(len(is_reusable), np.int64)
    can_be_taken = is_reusable - 1  # 0 for a reusable object; for any other -1, which has every bit set
    for start, end in pairwise([0, *turn_ends]):
        checkpoint()
        detection = tried.detection[start:end]
        truth = tried.truth[start:end]
        won = won_bits[start:end]  # a view, so the next line writes to won_bits
        won &= ~(matched_bits[detection] | taken_bits[truth])
        matched_bits[detection] |= won
        taken_bits[truth] |= won & can_be_taken[truth]

    is_tp = np.zeros_like(matched_bits)
    is_on_counted = attempts < candidate_count
    np.bitwise_or.at(is_tp, tried.detection[is_on_counted], won_bits[is_on_counted])
    is_ignored = matched_bits ^ is_tp
    return is_tp, is_ignored, tried.take((won_bits & 1) != 0)


def _schedule(data: DetectionData, ranked: Ranking, detection: Array) -> tuple[Array, Array]:
    """Put attempts into turns, given each one's ranked detection. Return their order, and where each turn ends.

    Turn k holds the k-th attempt of every image and class. These share no detection and no object, so a whole turn
    can be made at once.
    """
    group = data.group(ranked.image[detection], ranked.label[detection])
    # One key for the group and then the detection sorts more quickly than the two.
    by_group = np.argsort(group * len(ranked.rows) + detection, kind="stable")
    turn = positions_in_runs(group[by_group])
    if turn.max(initial=0) >= 2 * MOST_OVERLAPS_IN_AN_IMAGE:
        image = ranked.image[detection[by_group[turn.argmax()]]]
        raise InputError(
            f"In the image {quoted(data.images[image])}, the detections and objects of one class "
            f"overlap in more than {MOST_OVERLAPS_IN_AN_IMAGE:,} pairs, which is the limit. Remove the duplicates."
        )
    return by_group[np.argsort(turn, kind="stable")], np.cumsum(np.bincount(turn))
