"""Which detections overlap which true shapes, and by how much."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.cancellation import checkpoint
from ..core.errors import InputError
from ..core.limits import MOST_OVERLAPS
from .geometry.declaration import AnyGeometry, OverlapRules, ShapePairs, Shapes

_PLAIN = OverlapRules()
_BLOCK = 1 << 17
"""Pairs that are measured at once."""
_CROWDED = 8
"""With more true shapes than this to each detection, it pays to search for those that are near."""


class Overlaps(NamedTuple):
    """Pairs of a detection and a true shape, as their positions, with each pair's IoU."""

    detection: Array
    truth: Array
    iou: Array

    def take(self, rows: Array) -> "Overlaps":
        """Return the pairs that ``rows`` picks, by position or as a mask."""
        return Overlaps(self.detection[rows], self.truth[rows], self.iou[rows])

    def sorted_within_detections(self, *keys: Array) -> "Overlaps":
        """Return the pairs with each detection's in the order of the keys, of which the first matters most.

        The pairs must be in the order of their detections. Most detections have just one, which needs no sorting.
        """
        is_followed = np.append(self.detection[:-1] == self.detection[1:], False)[: len(self.detection)]
        several = np.flatnonzero(is_followed | np.roll(is_followed, 1))
        order = np.arange(len(self.detection))
        order[several] = several[np.lexsort([key[several] for key in (*reversed(keys), self.detection)])]
        return self.take(order)

    def best(self, count: int) -> tuple[Array, Array]:
        """Return, for each of ``count`` detections, the first true shape with its highest IoU, and that IoU.

        A detection that is in no pair gets -1 and 0. The pairs must be in the order of their detections.
        """
        best_iou = np.zeros(count)
        np.maximum.at(best_iou, self.detection, self.iou)
        highest = np.flatnonzero(self.iou == best_iou[self.detection])
        is_first = np.diff(self.detection[highest], prepend=-1) != 0
        chosen = highest[is_first]
        best_truth = np.full(count, -1)
        best_truth[self.detection[chosen]] = self.truth[chosen]
        return best_truth, best_iou


def overlaps(
    geometry: AnyGeometry,
    *,
    detections: Shapes,
    detection_group: Array,
    truth: Shapes,
    truth_group: Array,
    min_iou: float,
    truth_area: Array | None = None,
    is_crowd: Array | None = None,
    rules: OverlapRules = _PLAIN,
) -> Overlaps:
    """Return the pairs in the same group whose IoU is at least ``min_iou``, ordered by detection and then by truth.

    Each side's ``group`` has a number for each shape, and a group never spans two images. ``truth_area`` and
    ``is_crowd`` have a value for each true shape; without them, it has its own area and is no crowd. They and
    ``rules`` are for ``Geometry.overlap``. The slow twin is the loop of ``verdicts``, in
    tests/detection/reference.py.
    """
    if truth_area is None:
        truth_area = truth.area()
    if is_crowd is None:
        is_crowd = np.zeros(len(truth), bool)
    # With the true shapes sorted by group and then from the left, those that one detection must try lie side by side.
    true_bounds = truth.bounds()
    by_group = np.argsort(true_bounds[0])
    by_group = by_group[np.argsort(truth_group[by_group], kind="stable")]
    tries = _Tries.within_groups(detection_group, truth_group[by_group])
    bounds = None
    if not geometry.can_overlap_apart(rules):
        bounds = _Bounds(detections.bounds(), true_bounds.take(by_group, axis=1), rules.plus_one)
        if tries.counts.sum() > _CROWDED * len(tries.counts):
            tries = bounds.narrowed(tries, truth_group[by_group])

    parts = []
    total = 0
    for block in tries.blocks():
        checkpoint()
        detection_rows, sorted_rows = block.pairs() if bounds is None else bounds.meeting(block)
        truth_rows = by_group[sorted_rows]
        pairs = ShapePairs(detection_rows, truth_rows, truth_area=truth_area[truth_rows], is_crowd=is_crowd[truth_rows])
        iou = geometry.overlap(detections, truth, pairs, rules)
        enough = np.flatnonzero(iou >= min_iou)
        parts.append(Overlaps(detection_rows[enough], truth_rows[enough], iou[enough]))
        total += len(enough)
        if total > MOST_OVERLAPS:
            raise InputError(
                f"The {geometry.plural} overlap in more than {MOST_OVERLAPS:,} pairs, which is the limit. "
                "Suppress duplicate detections, or keep fewer for each image."
            )
    found = Overlaps(*map(np.concatenate, zip(*parts, strict=True)))
    return found.sorted_within_detections(found.truth)


class _Block(NamedTuple):
    """Some detections, each paired with every true shape of its group."""

    detections: Array
    counts: Array
    """How many pairs each detection has."""
    truths: Array
    """The true shape of each pair: those of the first detection, then those of the second, and so on."""

    def pairs(self) -> tuple[Array, Array]:
        """Return the detection and the true shape of each pair."""
        return np.repeat(self.detections, self.counts), self.truths


class _Tries(NamedTuple):
    """The detections that have true shapes to try, each with a stretch of the sorted true shapes."""

    detections: Array
    first_truths: Array
    counts: Array

    @classmethod
    def within_groups(cls, detection_group: Array, sorted_truth_group: Array) -> "_Tries":
        """Each detection tries every true shape of its group."""
        groups, group_starts, group_sizes = np.unique(sorted_truth_group, return_index=True, return_counts=True)
        detections = np.flatnonzero(np.isin(detection_group, groups))
        group = np.searchsorted(groups, detection_group[detections])
        return cls(detections, first_truths=group_starts[group], counts=group_sizes[group])

    def blocks(self) -> Iterator[_Block]:
        """Yield every pair, about ``_BLOCK`` at a time. There is always a block, though it may be empty."""
        cuts = np.flatnonzero(np.diff(np.cumsum(self.counts) // _BLOCK)) + 1
        for start, end in pairwise([0, *cuts, len(self.detections)]):
            counts = self.counts[start:end]
            # Number the pairs from 0, and then shift each detection's run of numbers to start at its first true shape.
            first_pairs = np.cumsum(counts) - counts
            truths = np.arange(counts.sum()) + np.repeat(self.first_truths[start:end] - first_pairs, counts)
            yield _Block(self.detections[start:end], counts, truths)


class _Bounds:
    """Both sides' bounds, each as (4, n). In a crowded image they rule out most pairs before any is measured."""

    def __init__(self, detections: Array, truth: Array, plus_one: bool) -> None:
        self.left, self.top, self.right, self.bottom = detections
        # VOC's extra pixel lets shapes meet across a gap of one. Widening one side's bounds all round allows for it.
        margin = 1 if plus_one else 0
        self.true_left, self.true_top = truth[:2] - margin
        self.true_right, self.true_bottom = truth[2:] + margin

    def narrowed(self, tries: _Tries, sorted_truth_group: Array) -> _Tries:
        """Return the tries without the true shapes that lie wholly to the left or to the right of their detection.

        Every group's x axis is squeezed into half a unit, and moved to the position of the group's first true shape.
        Then one binary search serves all groups. Rounding keeps the order, so it never loses a pair.
        """
        low = self.true_left.min()
        span = max(self.true_right.max() - low, 1)

        def on_one_axis(x: Array, group_start: Array) -> Array:
            return group_start + ((x - low) / span).clip(0, 1) / 2

        group_starts = np.searchsorted(sorted_truth_group, sorted_truth_group)
        lefts = on_one_axis(self.true_left, group_starts)
        furthest_right = np.maximum.accumulate(on_one_axis(self.true_right, group_starts))
        first = np.searchsorted(furthest_right, on_one_axis(self.left[tries.detections], tries.first_truths))
        end = np.searchsorted(lefts, on_one_axis(self.right[tries.detections], tries.first_truths), "right")
        return _Tries(tries.detections, first_truths=first, counts=(end - first).clip(0))

    def meeting(self, block: _Block) -> tuple[Array, Array]:
        """Return the detection and the true shape of each of the block's pairs whose bounds meet."""
        detection, truth = block.pairs()
        # Repeating a value is quicker than looking it up for each pair.
        meets = np.repeat(self.left[block.detections], block.counts) <= self.true_right[truth]
        meets &= np.repeat(self.right[block.detections], block.counts) >= self.true_left[truth]
        across = np.flatnonzero(meets)
        detection = detection[across]
        truth = truth[across]
        meets = (self.top[detection] <= self.true_bottom[truth]) & (self.bottom[detection] >= self.true_top[truth])
        both_ways = np.flatnonzero(meets)
        return detection[both_ways], truth[both_ways]
