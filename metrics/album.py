"""A user's pictures, by name. One is opened only when its size is needed, and decoded only when it is shown."""

import base64
import io
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from PIL import ExifTags, Image, ImageOps

from .core.errors import InputError
from .core.limits import MOST_PIXELS
from .core.memo import remembered

PICTURE = re.compile(r"\.(jpe?g|png|bmp|gif|webp|tiff?|ppm|pgm|jp2|avif|heic|dng|mpo)$", re.IGNORECASE)
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP", "TIFF", "PPM", "JPEG2000", "AVIF")
"""Pillow knows others, some of which it hands to outside programs."""
Size = tuple[float, float]
Stored = Path | bytes | Callable[[], bytes]


def stem(file: str) -> str:
    """Only a picture's extension goes, since a stem may have dots of its own."""
    return PICTURE.sub("", file.replace("\\", "/").rpartition("/")[2])


def bare(text: str) -> str:
    """Ultralytics writes the stem 000139 as the number 139, and so does a spreadsheet."""
    return (text.lstrip("0") or "0") if text.isdecimal() else text


def _keys(name: str) -> tuple[str, str, str]:
    """From the strictest to the loosest."""
    folder = name.replace("\\", "/").rpartition("/")[0].rpartition("/")[2]
    return f"{folder}/{stem(name)}" if folder else stem(name), stem(name), bare(stem(name)).casefold()


@dataclass(frozen=True, eq=False)
class Album:
    files: Mapping[str, Stored] = field(default_factory=dict)
    """By the file's name. A picture is found by its stem: within its folder if that is named, and else the last."""

    @cached_property
    def _stems(self) -> dict[str, str]:
        return {key: file for place in (2, 1, 0) for file in self.files for key in _keys(file)[place : place + 1]}

    def _file(self, name: str) -> str:
        return next(filter(None, map(self._stems.get, _keys(name))), "")

    def __contains__(self, name: str) -> bool:
        return bool(self._file(name))

    @property
    def nbytes(self) -> int:
        return sum(len(stored) for stored in self.files.values() if isinstance(stored, bytes))

    @contextmanager
    def _opened(self, name: str) -> Iterator[Image.Image]:
        stored = self.files[self._file(name)]
        try:
            content = stored() if callable(stored) else stored
            with Image.open(io.BytesIO(content) if isinstance(content, bytes) else content, formats=_FORMATS) as image:
                yield image
        except InputError:
            raise
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            raise InputError(
                f"The picture {self._file(name)} is damaged, or too large to open. Save it again, as JPEG or PNG."
            ) from None

    def size(self, name: str) -> Size:
        """As it is shown, since a photograph may be stored on its side."""
        with self._opened(name) as image:
            orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation)  # PNG's own method would decode it
            turned = image.format != "TIFF" and orientation in (5, 6, 7, 8)  # Pillow turns a TIFF as it opens it
            return (image.height, image.width) if turned else image.size

    @remembered(keep=48)
    def thumbnail(self, name: str, side: int) -> str:
        """As a data URL, upright, and without any of the file's metadata."""
        with self._opened(name) as image:
            if image.width * image.height > MOST_PIXELS:
                raise InputError(f"{self._file(name)} is over the limit of {MOST_PIXELS:,} pixels. Shrink it.")
            image.draft("RGB", (side, side))
            small = ImageOps.exif_transpose(image)
            small = small.point(lambda value: value / 256) if small.mode.startswith("I") else small
            small = small.convert("RGB")
            small.thumbnail((side, side))
            small.info.clear()
            small.save(buffer := io.BytesIO(), "JPEG", quality=80)
        return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"
