"""COCO's compressed run lengths: checking them, and measuring the masks that they describe.

A mask is read down its columns, as runs that are in turn empty and filled. From the fourth on, each is written as its
difference from the run before last. A number takes five bits a character, lowest first; the character's code is 48
more than those, and 32 more again if another follows. The highest bit of the last five is the sign.

The mask library does not check that runs add up to their image, so nothing reaches it that has not been through here.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.limits import MOST_MASK_PIXELS, MOST_RUNS
from ...core.threads import in_threads

_BLOCK = 1 << 19
"""Characters that are decoded at once, which keeps the work near the processor's cache."""
_MOST_CHARACTERS = 7
"""Of one number. That holds the largest mask's pixels, and a sign."""


class BadMask(ValueError):
    """The mask at the position ``row`` cannot be right. ``fault`` completes a sentence that starts "The mask"."""

    def __init__(self, row: int, fault: str) -> None:
        super().__init__(fault)
        self.row = row
        self.fault = fault


class Runs(NamedTuple):
    """The runs of several masks, one after another, in pairs of an empty run and a filled one."""

    empty: Array
    filled: Array
    starts: Array
    """Each mask's first pair."""


def _refuse(is_bad: Array, fault: str, starts: Array | None = None) -> None:
    """Raise ``BadMask`` for the first that is bad. With ``starts``, ``is_bad`` is about the parts of each mask."""
    if is_bad.any():
        row = int(is_bad.argmax())
        if starts is not None:
            row = int(np.searchsorted(starts, row, "right")) - 1
        raise BadMask(row, fault)


def _numbers(texts: Sequence[str]) -> tuple[Array, Array]:
    """Return all the numbers that the texts spell, and the position of each text's first."""
    damaged = "has counts that are not COCO's run lengths"
    lengths = np.fromiter(map(len, texts), np.intp, len(texts))
    _refuse(lengths == 0, "has no counts")
    _refuse(lengths > MOST_RUNS * _MOST_CHARACTERS, f"has more than {MOST_RUNS:,} runs, which is the limit")
    text_ends = np.cumsum(lengths)
    text_starts = text_ends - lengths
    joined = "".join(texts)
    if not joined.isascii():
        _refuse(np.array([not text.isascii() for text in texts]), damaged)
    codes = np.frombuffer(joined.encode(), np.uint8) - np.uint8(48)  # one below 48 wraps round, to above 63
    _refuse(codes > 63, damaged, text_starts)
    is_last = codes < 32
    _refuse(~is_last[text_ends - 1], "has counts that are cut short")

    # Five bits with a sign: 16 to 31 become negative.
    numbers = ((codes[is_last].view(np.int8) ^ 16) - 16).astype(np.int32)
    # Most numbers have one character. The others gain five lower bits for each character before their last.
    earlier = np.flatnonzero(~is_last)
    starts = text_starts - np.searchsorted(earlier, text_starts)
    is_next_to_last = is_last[earlier + 1]
    longer = (earlier - np.arange(len(earlier)))[is_next_to_last]  # the numbers that they belong to
    places = earlier[is_next_to_last]
    values = numbers[longer].astype(np.int64)
    unfinished = np.arange(len(longer))
    for _ in range(_MOST_CHARACTERS - 1):
        values[unfinished] = 32 * values[unfinished] + (codes[places] & 31)
        goes_on = ~is_last[places - 1]  # before the very first comes the very last, which ends a number
        unfinished = unfinished[goes_on]
        places = places[goes_on] - 1
    is_too_long = np.abs(values) > MOST_MASK_PIXELS
    is_too_long[unfinished] = True
    if is_too_long.any():
        raise BadMask(int(np.searchsorted(starts, longer[is_too_long.argmax()], "right")) - 1, damaged)
    numbers[longer] = values
    return numbers, starts


def _sums_within(values: Array, starts: Array) -> Array:
    """Return running sums that begin afresh at each of ``starts``. It overwrites ``values``.

    The sums may wrap round in 32 bits. Those that fit come out right all the same.
    """
    totals = np.add.reduceat(values, starts, dtype=np.int32)
    values[starts[1:]] -= totals[:-1]
    return np.cumsum(values, dtype=np.int32, out=values)


def decode(texts: Sequence[str]) -> Runs:
    """Return the runs of one or more masks. The slow twin is ``runs_of`` in tests/detection/test_masks.py."""
    numbers, starts = _numbers(texts)
    counts = np.diff(starts, append=len(numbers))
    _refuse(counts > MOST_RUNS, f"has more than {MOST_RUNS:,} runs, which is the limit")
    # A mask that ends on an empty run gets one more, so that every mask is a whole number of pairs.
    is_odd = counts % 2 == 1
    numbers = np.insert(numbers, (starts + counts)[is_odd], 0)
    pair_counts = (counts + 1) // 2
    ends = np.cumsum(pair_counts)
    starts = ends - pair_counts

    filled = _sums_within(numbers[1::2].copy(), starts)
    filled[ends[is_odd] - 1] = 0
    empty = numbers[0::2].copy()
    first_empty = empty[starts]
    empty[starts] = 0  # the second empty run is written in full, and not as a difference from the first
    empty = _sums_within(empty, starts)
    empty[starts] = first_empty
    # The first run that is out of range cannot have wrapped, and without its sign a negative one is huge.
    is_impossible = (empty | filled).view(np.uint32) >= 1 << 30
    _refuse(is_impossible, "has counts that are not COCO's run lengths", starts)
    return Runs(empty, filled, starts)


def _measure_block(texts: Sequence[str], height: Array, width: Array) -> tuple[Array, Array]:
    empty, filled, starts = decode(texts)
    pair_counts = np.diff(starts, append=len(empty))
    both = empty + filled
    totals = np.add.reduceat(both, starts, dtype=np.int64)
    is_wrong = totals != height * width
    if is_wrong.any():
        row = int(is_wrong.argmax())
        size = f"{width[row]:,} × {height[row]:,}"
        raise BadMask(row, f"has counts that add up to {totals[row]:,} pixels, but it is {size}")

    run_ends = _sums_within(both, starts)
    first_pixel = run_ends - filled
    heights = height.astype(np.int32)
    if (heights == heights[0]).all():  # NumPy divides by one number several times as quickly as by many
        heights = heights[0]
    else:
        heights = np.repeat(heights, pair_counts)
    top = first_pixel - first_pixel // heights * heights
    bottom = top + filled
    top[bottom > heights] = 0  # a run that goes on into the next column touches both edges
    nothing = np.flatnonzero(filled == 0)
    top[nothing] = MOST_MASK_PIXELS
    first_pixel[nothing] = MOST_MASK_PIXELS
    bottom[nothing] = 0
    run_ends[nothing] = 0
    bounds = np.array(
        [
            np.minimum.reduceat(first_pixel, starts) // height,
            np.minimum.reduceat(top, starts),
            (np.maximum.reduceat(run_ends, starts) - 1) // height + 1,
            np.minimum(np.maximum.reduceat(bottom, starts), height),
        ]
    )
    area = np.add.reduceat(filled, starts, dtype=np.int32)
    return area, bounds * (area > 0)


def measure(texts: Sequence[str], size: Array) -> tuple[Array, Array]:
    """Return n masks' areas, as (n,), and their bounds, as (4, n). Raise ``BadMask`` for one that is unsound.

    ``size`` is (2, n): each one's width and height.
    """
    width, height = size
    _refuse((width < 1) | (height < 1), "has a size of less than one pixel")
    is_too_large = width.astype(float) * height > MOST_MASK_PIXELS
    _refuse(is_too_large, f"has more than {MOST_MASK_PIXELS:,} pixels, which is the limit")
    area = np.zeros(len(texts))
    bounds = np.zeros((4, len(texts)))
    characters = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    cuts = np.flatnonzero(np.diff(characters // _BLOCK, prepend=-1))

    def fill_in(part: slice) -> None:
        try:
            area[part], bounds[:, part] = _measure_block(texts[part], height[part], width[part])
        except BadMask as error:
            raise BadMask(part.start + error.row, error.fault) from None

    parts = [slice(start, end) for start, end in pairwise([*cuts.tolist(), len(texts)])]
    list(in_threads(fill_in, parts))
    return area, bounds
