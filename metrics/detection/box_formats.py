"""The ways in which four numbers describe a box. Arrays of boxes have the shape (4, n)."""

import numpy as np

from ..core.arrays import Array

BOX_FORMATS = {
    "xyxy": "corners",
    "xywh": "left, top, width and height",
    "cxcywh": "centre, width and height",
    "yxyx": "corners, with y before x",
    "yxhw": "top, left, height and width",
}
CORNER_FORMATS = ("xyxy", "yxyx")
_Y_FIRST = {"yxyx": "xyxy", "yxhw": "xywh"}
_SWAP_AXES = [1, 0, 3, 2]


def to_xywh(numbers: Array, box_format: str) -> Array:
    """Left, top, width and height, from four numbers in any format."""
    if box_format in _Y_FIRST:
        return to_xywh(numbers[_SWAP_AXES], _Y_FIRST[box_format])
    first = numbers[:2]
    second = numbers[2:]
    if box_format == "xyxy":
        return np.concatenate([first, second - first])
    if box_format == "cxcywh":
        return np.concatenate([first - second / 2, second])
    return numbers


def from_xywh(box: Array, box_format: str) -> Array:
    """The inverse of ``to_xywh``."""
    if box_format in _Y_FIRST:
        return from_xywh(box, _Y_FIRST[box_format])[_SWAP_AXES]
    top_left = box[:2]
    size = box[2:]
    if box_format == "xyxy":
        return np.concatenate([top_left, top_left + size])
    if box_format == "cxcywh":
        return np.concatenate([top_left + size / 2, size])
    return box


def within_unit_square(numbers: Array) -> bool:
    """Whether the numbers could be fractions of an image. A box may reach a little beyond its image."""
    return bool(numbers.size and numbers.max() <= 1.5 and numbers.min() >= -1.5)


def are_fractions(numbers: Array) -> bool:
    """Whether the numbers must be fractions of an image, rather than pixels."""
    return within_unit_square(numbers) and bool((numbers != np.round(numbers)).any())


def are_few(faulty: Array) -> bool:
    """Whether the boxes marked in ``faulty`` are so rare that they are slips, and not the sign of another format."""
    return len(faulty) >= 6 and int(faulty.sum()) <= max(1, len(faulty) / 50)


def could_be_corners(numbers: Array) -> bool:
    """Whether the second point lies below and to the right of the first, a few flipped boxes aside."""
    is_flipped = (numbers[2] < numbers[0]) | (numbers[3] < numbers[1])
    return not is_flipped.any() or are_few(is_flipped)
