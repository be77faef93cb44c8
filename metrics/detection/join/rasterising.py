"""Putting one side's masks on their images: run lengths are checked against the image, and the rest are drawn."""

from collections import defaultdict

import numpy as np

from ...core.arrays import Array
from ...core.cancellation import checkpoint
from ...core.errors import InputError
from ...core.limits import MOST_MASK_PIXELS, MOST_OUTLINE_PIXELS, MOST_PIXELS, MOST_VERTICES
from ..geometry.masks import Masks, encode, rasterise
from ..geometry.run_lengths import BadMask
from ..written_shapes import Patch, Where, WrittenMasks

_AT_ONCE = 100
_FURTHEST = 10_000_000
"""Pixels from the origin. The rasteriser works in 32 bits, at five times the scale."""


def placed_masks(written: WrittenMasks, *, box: Array, gain: Array, offset: Array, size: Array, where: Where) -> Masks:
    """Return the masks on images of the widths and heights ``size``, which is (2, n).

    A written x and y become pixels when multiplied by ``gain`` and added to ``offset``, which are (2, n) too. A row
    without a mask is filled from its ``box``, which is in pixels already.
    """
    encoded = written.encoded
    is_misfit = written.is_encoded & (encoded.size != size).any(axis=0)
    if is_misfit.any():
        row = int(is_misfit.argmax())
        raise InputError(
            "{}: the mask is {:,} × {:,}, but its image is {:,} × {:,}. ".format(
                where(row), *encoded.size[:, row], *size[:, row]
            )
            + "Resize each mask to its image before you save it."
        )
    rows = np.flatnonzero(~written.is_encoded)
    if not len(rows):
        return encoded
    is_too_large = size.prod(axis=0, dtype=float)[rows] > MOST_MASK_PIXELS
    if is_too_large.any():
        place = where(int(rows[is_too_large.argmax()]))
        raise InputError(f"{place}: a mask's image can have up to {MOST_MASK_PIXELS:,} pixels. Cut it into tiles.")

    is_moved = (gain != 1).any(axis=0) | (offset != 0).any(axis=0)
    polygons = {}
    for row in rows.tolist():
        outline = written.outlines[row]
        if outline is None:
            left, top, width, height = box[:, row]
            polygons[row] = [np.array([left, top, left, top + height, left + width, top + height, left + width, top])]
        elif isinstance(outline, list):
            _check_vertices(outline, where, row)
            if is_moved[row]:
                outline = [(part.reshape(-1, 2) * gain[:, row] + offset[:, row]).ravel() for part in outline]
            polygons[row] = outline
    _check_extents(polygons, where)
    texts = _drawn(polygons, size)
    for row in rows.tolist():
        if row not in texts:
            checkpoint()
            texts[row] = _pasted(written.outlines[row], size[0, row], size[1, row], where(row))
    try:
        drawn = Masks.of([texts[row] for row in rows.tolist()], size[:, rows])
    except BadMask as error:
        raise InputError(f"{where(int(rows[error.row]))}: the mask {error.fault}. Simplify it.") from None
    positions = np.arange(len(encoded))
    positions[rows] = len(encoded) + np.arange(len(rows))
    return Masks.concatenate([encoded, drawn]).take(positions)


def _drawn(polygons: dict[int, list[Array]], size: Array) -> dict[int, str]:
    """Return the run lengths of each row's polygons. Those on images of one size go to the library together."""
    by_size = defaultdict(list)
    widths, heights = size.tolist()
    for row in polygons:
        by_size[widths[row], heights[row]].append(row)
    texts: dict[int, str] = {}
    for (width, height), rows in by_size.items():
        for start in range(0, len(rows), _AT_ONCE):
            checkpoint()
            some = rows[start : start + _AT_ONCE]
            masks = [[part.tolist() for part in polygons[row] if len(part) >= 6] for row in some]
            texts.update(zip(some, rasterise(masks, width, height), strict=True))
    return texts


def _check_vertices(polygons: list[Array], where: Where, row: int) -> None:
    """Refuse a mask's polygons unless they enclose something. Like COCO's own, they may cross themselves."""
    lengths = list(map(len, polygons))
    if any(length % 2 for length in lengths):
        raise InputError(f"{where(row)}: a polygon has an odd count of numbers. Give an x and a y for each vertex.")
    if max(lengths) < 6:
        raise InputError(f"{where(row)}: the polygon has fewer than three vertices. Draw it again, or delete it.")
    if sum(lengths) > 2 * MOST_VERTICES:
        raise InputError(f"{where(row)}: the mask has more than {MOST_VERTICES:,} vertices, the limit. Simplify it.")


def _check_extents(polygons: dict[int, list[Array]], where: Where) -> None:
    """Refuse a mask, of those by their rows, whose vertices lie too far out or too far apart to be drawn."""
    if not polygons:
        return
    rows = list(polygons)
    points = np.concatenate([part for parts in polygons.values() for part in parts]).reshape(-1, 2)
    ends = np.cumsum([sum(map(len, parts)) // 2 for parts in polygons.values()])
    starts = np.append(0, ends[:-1])
    is_wild = np.logical_or.reduceat(~(np.abs(points) < _FURTHEST).all(axis=1), starts)
    if is_wild.any():
        raise InputError(
            f"{where(rows[is_wild.argmax()])}: a vertex is not a number, or far off the image. Correct it."
        )
    steps = np.abs(np.diff(points, axis=0, prepend=points[:1])).max(axis=1)
    steps[starts] = 0  # which come from the mask before
    is_too_long = np.add.reduceat(steps, starts) > MOST_OUTLINE_PIXELS
    if is_too_long.any():
        raise InputError(
            f"{where(rows[is_too_long.argmax()])}: the mask's outline is longer than {MOST_OUTLINE_PIXELS:,} pixels, "
            "which is the limit. Simplify it."
        )


def _pasted(patch: Patch, width: int, height: int, place: str) -> str:
    """Return the run lengths of a patch on its image. Whatever lies outside the image is cut off."""
    if width * height > MOST_PIXELS:
        raise InputError(f"{place}: a painted mask's image can have up to {MOST_PIXELS:,} pixels. Export polygons.")
    try:
        bitmap = patch.bitmap()
        left = round(patch.left)
        top = round(patch.top)
    except (ValueError, OverflowError):
        raise InputError(f"{place}: the mask is damaged, or its counts do not fill its box. Export it again.") from None
    whole = np.zeros((height, width), np.uint8, order="F")
    inside = bitmap[max(-top, 0) : max(height - top, 0), max(-left, 0) : max(width - left, 0)]
    left = max(left, 0)
    top = max(top, 0)
    whole[top : top + inside.shape[0], left : left + inside.shape[1]] = inside
    return encode(whole)
