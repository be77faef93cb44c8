"""What a user can say about the files."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.doubts import AsIs
from ..core.errors import InputError, check_choice
from ..core.notes import Fix, Option
from ..core.text import quoted
from ..image_store import Size
from .box_formats import BOX_FORMATS
from .geometry import GEOMETRIES
from .written_shapes import ANGLES

FITS = {
    "stretched": "stretched to",
    "letterboxed": "shrunk to fit, and centred in",
    "padded": "shrunk to fit, in the top left corner of",
}
"""How an image is made the size of a network's input."""


def size_of(text: str) -> Size:
    """Return the width and height in a text such as 640x480."""
    match = re.fullmatch(r"([1-9]\d{0,8}) ?[xX×] ?([1-9]\d{0,8})", text.strip())
    if not match:
        raise InputError(f"{quoted(text)} is not a size. Give a width and a height, as in 640x480.")
    return int(match[1]), int(match[2])


def sigmas_of(text: str, name: str = "The sigmas") -> tuple[float, ...]:
    """Return the numbers in a text, whether they are on lines, between commas, or in JSON's or NumPy's brackets."""
    sigmas = []
    for word in re.findall(r"[^\s,;\[\]()]+", text):
        try:
            sigma = float(word)
        except ValueError:
            sigma = math.nan
        if not 1e-9 <= sigma <= 1e9:
            raise InputError(
                f"{name}: {quoted(word)} is not a number above 0. Give one σ for each keypoint, as in 0.025."
            )
        sigmas.append(sigma)
    return tuple(sigmas)


IN_ORDER = "in-order"
"""The map of classes under which a detection's number counts the truth's classes from 0, whatever their ids."""


def class_map_of(entries: Sequence[str]) -> Mapping[str, str] | str | None:
    """Return the map of classes in entries such as 'pedestrian=Person'; or ``IN_ORDER``, or None if there are none."""
    if list(entries) == [IN_ORDER]:
        return IN_ORDER
    pairs: dict[str, str] = {}
    for entry in entries:
        old, _, new = (part.strip() for part in entry.rpartition("="))
        if not old or not new or pairs.setdefault(old, new) != new:
            raise InputError(
                f"{quoted(entry)} cannot map a class. Give FROM=TO once for each, as in pedestrian=Person."
            )
    return pairs or None


class Rescale(NamedTuple):
    """How each image was made the size of a network's input: one of ``FITS``, and that size."""

    fit: str
    size: Size

    @classmethod
    def of(cls, text: str) -> "Rescale":
        """Return the scale in a text such as letterboxed:640x640."""
        fit, _, size = text.partition(":")
        if fit not in FITS:
            raise InputError(
                f"{quoted(text)} is not a network's scale. Give stretched, letterboxed or padded, and then its size, "
                "as in letterboxed:640x640."
            )
        return cls(fit, size_of(size))

    def __str__(self) -> str:
        return f"{self.fit}:{self.size[0]:g}x{self.size[1]:g}"

    def undone(self, box: Array, image_sizes: Array) -> Array:
        """Return boxes (4, n) moved from the network's pixels to those of their images, whose sizes are (2, n)."""
        network = np.array(self.size)[:, None]
        gain = network / image_sizes
        if self.fit != "stretched":
            gain = gain.min(axis=0)
        margin = (network - image_sizes * gain) / 2 if self.fit == "letterboxed" else 0
        return np.concatenate([(box[:2] - margin) / gain, box[2:] / gain]).round(8)  # so that IoUs still tie


SHARED_OPTIONS = ("shape", "sigmas", "truth_boxes", "image_size", "skip_missing")
"""Those that are about the ground truth or the images, and so hold for every detector."""


@dataclass(frozen=True)
class DetectionOptions:
    """What a user has said about how the files are to be read and joined."""

    image_size: Size | None = None
    boxes: str | None = None
    truth_boxes: str | None = None
    class_shift: int | None = None
    rescale: str | None = None
    drop_repeats: bool = False
    class_map: Mapping[str, str] | str | None = None
    """New names for the detections' classes; or ``IN_ORDER``."""
    as_is: AsIs = field(default_factory=AsIs)
    join_images: str | None = None
    """"id" or "name": what the detections' images are joined by."""
    skip_missing: bool = False
    """Whether to leave out the images that the detections do not name."""
    columns: str | None = None
    truth_columns: str | None = None
    """Which columns of a table have which role, as in ``image=1,class=2``."""
    shape: str | None = None
    """The key of the geometry to score."""
    sigmas: tuple[float, ...] | None = None
    """For OKS, one for each keypoint."""
    angles: str | None = None
    """How the detections give a rotated box's angle: one of ``ANGLES``."""
    class_agnostic: bool = False
    """Whether classes will not be told apart, so that it does not matter how the two sides name them."""

    def __post_init__(self) -> None:
        for box_format in (self.boxes, self.truth_boxes):
            if box_format:
                check_choice(box_format, BOX_FORMATS, "box format")
        size = self.image_size
        if size is not None and not (len(size) == 2 and all(0 < side < 1e9 for side in size)):
            raise InputError(f"An image's size is its width and height, both above 0; got {quoted(size)}.")
        if self.join_images:
            check_choice(self.join_images, ("id", "name"), "way of joining images called")
        if self.rescale:
            Rescale.of(self.rescale)
        if self.shape:
            check_choice(self.shape, GEOMETRIES, "shape")
        if self.angles:
            check_choice(self.angles, ANGLES, "way of giving angles called")
        if isinstance(self.class_map, str) and self.class_map != IN_ORDER:
            raise InputError(f"{quoted(self.class_map)} is not a map of classes. Give FROM=TO, or {IN_ORDER}.")

    def changes_for(self, choice: Fix) -> dict[str, Any]:
        """The fields that one of a doubt's choices sets, with their values."""
        parsers: dict[Option, Callable[[list[str]], object]] = {
            Option.AS_IS: lambda values: self.as_is.also(values[0]),
            Option.CLASS_MAP: class_map_of,
            Option.CLASS_SHIFT: lambda values: int(values[0]),
            Option.DROP_REPEATS: lambda values: True,
            Option.SKIP_MISSING: lambda values: True,
            Option.IMAGE_SIZE: lambda values: size_of(values[0]),
        }
        changes = {}
        for option, values in choice.settings.items():
            changes[option.name.lower()] = parsers[option](values) if option in parsers else values[0]
        return changes

    def answered(self, choice: Fix) -> "DetectionOptions":
        """Return the options with one of a doubt's choices made."""
        return replace(self, **self.changes_for(choice))
