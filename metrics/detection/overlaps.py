"""Which detections overlap which true boxes, and by how much."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.cancellation import checkpoint
from ..core.errors import InputError
from ..core.limits import MOST_OVERLAPS

_BLOCK = 1 << 17
"""Pairs that are measured at once."""


class Overlaps(NamedTuple):
    found: Array
    true: Array
    iou: Array

    def take(self, rows: Array) -> "Overlaps":
        return Overlaps(self.found[rows], self.true[rows], self.iou[rows])

    def best(self, count: int) -> tuple[Array, Array]:
        """For each of ``count`` detections, the first true box with its highest IoU, and that IoU; or -1 and 0."""
        true, iou = np.full(count, -1), np.zeros(count)
        np.maximum.at(iou, self.found, self.iou)
        highest = np.flatnonzero(self.iou == iou[self.found])
        highest = highest[np.diff(self.found[highest], prepend=-1) != 0]
        true[self.found[highest]] = self.true[highest]
        return true, iou


def overlaps(
    found: Array, found_group: Array, true: Array, true_group: Array, least: float, regions: Array | None = None
) -> Overlaps:
    """Pairs in the same group whose IoU is at least ``least``, in the order of ``found`` and then of ``true``.

    For a true box that is one of ``regions``, the overlap is divided by the detection's own area.
    """
    order = np.argsort(true_group, kind="stable")
    groups, firsts, sizes = np.unique(true_group[order], return_index=True, return_counts=True)
    rows = np.flatnonzero(np.isin(found_group, groups))
    place = np.searchsorted(groups, found_group[rows])
    first, count = firsts[place], sizes[place]
    left, right = true[0, order], (true[0] + true[2])[order]
    cuts = np.flatnonzero(np.diff(np.cumsum(count) // _BLOCK)) + 1
    parts, kept = [], 0
    for start, end in pairwise([0, *cuts, len(rows)]):
        checkpoint()
        block, many = rows[start:end], count[start:end]
        theirs = np.arange(many.sum()) + np.repeat(first[start:end] - (np.cumsum(many) - many), many)
        x = found[0, block]
        width = np.minimum(np.repeat(x + found[2, block], many), right[theirs])
        width -= np.maximum(np.repeat(x, many), left[theirs])
        near = np.flatnonzero(width > 0)  # in a crowded picture, most pairs end here
        ours, theirs = np.repeat(block, many)[near], order[theirs[near]]
        (top, wide, tall), (true_top, true_wide, true_tall) = found[1:].take(ours, 1), true[1:].take(theirs, 1)
        shared = width[near] * (np.minimum(top + tall, true_top + true_tall) - np.maximum(top, true_top)).clip(0)
        union = wide * tall + true_wide * true_tall - shared
        union = union if regions is None else np.where(regions[theirs], wide * tall, union)
        iou = np.divide(shared, union, out=np.zeros(len(near)), where=shared > 0)
        enough = iou >= least
        parts.append((ours[enough], theirs[enough], iou[enough]))
        if (kept := kept + int(enough.sum())) > MOST_OVERLAPS:
            raise InputError(
                f"The boxes overlap in more than {MOST_OVERLAPS:,} pairs, which is the limit. "
                "Suppress duplicate detections, or keep fewer for each picture."
            )
    return Overlaps(*map(np.concatenate, zip(*parts, strict=True)))
