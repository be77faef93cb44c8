"""What a user can say about the files."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...album import Size
from ...core.arrays import Array
from ...core.errors import Cure, InputError, Option, check_choice, quoted
from .listed import LAYOUTS

FITS = {
    "stretched": "stretched to",
    "letterboxed": "shrunk to fit, and centred in",
    "padded": "shrunk to fit, in the top left corner of",
}
"""How a picture is made the size of a network's input."""


def size_of(text: str) -> Size:
    if not (found := re.fullmatch(r"([1-9]\d{0,8}) ?[xX×] ?([1-9]\d{0,8})", text.strip())):
        raise InputError(f"{quoted(text)} is not a size. Give a width and a height, as in 640x480.")
    return int(found[1]), int(found[2])


class Rescale(NamedTuple):
    fit: str
    size: Size

    @classmethod
    def of(cls, text: str) -> "Rescale":
        fit, _, size = text.partition(":")
        if fit not in FITS:
            raise InputError(
                f"{quoted(text)} is not a network's scale. Give stretched, letterboxed or padded, and then its size, "
                "as in letterboxed:640x640."
            )
        return cls(fit, size_of(size))

    def __str__(self) -> str:
        return f"{self.fit}:{self.size[0]:g}x{self.size[1]:g}"

    def undone(self, box: Array, pictures: Array) -> Array:
        """From the network's pixels to those of each box's picture, whose width and height are given."""
        network = np.array(self.size)[:, None]
        gain = network / pictures if self.fit == "stretched" else (network / pictures).min(axis=0)
        margin = (network - pictures * gain) / 2 if self.fit == "letterboxed" else 0
        return np.concatenate([(box[:2] - margin) / gain, box[2:] / gain]).round(8)  # so that IoUs still tie


@dataclass(frozen=True)
class Options:
    image_size: Size | None = None
    boxes: str | None = None
    truth_boxes: str | None = None
    class_shift: int | None = None
    rescale: str | None = None
    drop_repeats: bool = False

    def __post_init__(self) -> None:
        for layout in filter(None, (self.boxes, self.truth_boxes)):
            check_choice(layout, LAYOUTS, "layout of boxes")
        if (size := self.image_size) is not None and not (len(size) == 2 and all(0 < side < 1e9 for side in size)):
            raise InputError(f"A picture's size is its width and height, both above 0; got {quoted(size)}.")
        if self.rescale:
            Rescale.of(self.rescale)

    def cured(self, *cures: Cure) -> "Options":
        """With each cure's value, as the command would take it."""
        parsers = {Option.IMAGE_SIZE: size_of, Option.CLASS_SHIFT: int, Option.DROP_REPEATS: lambda text: True}
        values = {cure.option.name.lower(): parsers.get(cure.option, str)(cure.value) for cure in cures}  # type: ignore[operator]
        return replace(self, **values)
