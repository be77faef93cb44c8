"""A user's images, by name. One is opened only when its size is needed, and decoded only when it is shown."""

import base64
import io
import re
import struct
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin

from .core.errors import InputError
from .core.limits import MOST_PIXELS
from .core.memo import memoize

IMAGE_FILE = re.compile(r"\.(jpe?g|png|bmp|gif|webp|tiff?|ppm|pgm|jp2|avif|heic|dng|mpo)$", re.IGNORECASE)
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP", "TIFF", "PPM", "JPEG2000", "AVIF")
"""Pillow knows others, some of which it hands to outside programs."""
_DECORATION = re.compile(r"^[0-9a-f]{8}(-|__)(?![0-9a-f]{4}-)|(_[A-Za-z]{3,4})?\.rf\.[0-9A-Za-z]{20,32}$")
"""Label Studio puts a hash before an upload's name, and Roboflow one after it."""
Size = tuple[float, float]
StoredImage = Path | bytes | Callable[[], bytes]


def stem(file: str) -> str:
    """A file's name without its folder. Only an image's extension goes, since a stem may have dots of its own."""
    return IMAGE_FILE.sub("", file.replace("\\", "/").rpartition("/")[2])


def bare(text: str) -> str:
    """A number without zeros in front, or other text as it is.

    Ultralytics writes the stem 000139 as the number 139, and so does a spreadsheet.
    """
    if not text.isdecimal():
        return text
    return text.lstrip("0") or "0"


def is_decorated(name: str) -> bool:
    """Whether a labelling tool has added a hash to the name."""
    return bool(_DECORATION.search(stem(name)))


def undecorated(name: str) -> str:
    """The loosest spelling of an image's stem: without what a tool added, and with any punctuation as a hyphen."""
    original = _DECORATION.sub("", unicodedata.normalize("NFC", stem(name)))
    return re.sub(r"[\W_]+", "-", bare(original)).strip("-").casefold()


def _keys(name: str) -> tuple[str, ...]:
    """What an image is found by, from the strictest to the loosest."""
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    folder = name.rpartition("/")[0].rpartition("/")[2]
    return f"{folder}/{stem(name)}", stem(name), bare(stem(name)).casefold(), f"/{undecorated(name)}/"


@dataclass(frozen=True, eq=False)
class ImageStore:
    """Images that can be found by any usual spelling of their names."""

    files: Mapping[str, StoredImage] = field(default_factory=dict)
    """By the file's name. An image is found by its stem: within its folder if that is named, and else the last."""

    @classmethod
    def of(cls, *collections: Mapping[str, StoredImage]) -> "ImageStore":
        """Where two collections have an image of one name, the later one's is used."""
        files: dict[str, StoredImage] = {}
        for collection in collections:
            for name, stored in collection.items():
                files.pop(name, None)  # so that it moves to the end
                files[name] = stored
        return cls(files)

    @cached_property
    def _stems(self) -> dict[str, str]:
        """The file for each key. Stricter keys are written last, so that they win."""
        keys = {file: _keys(file) for file in self.files}
        return {own[place]: file for place in (3, 2, 1, 0) for file, own in keys.items()}

    def file_of(self, name: str) -> str:
        """The file that the name's strictest key finds, or empty text."""
        for key in _keys(name):
            file = self._stems.get(key)
            if file:
                return file
        return ""

    def __contains__(self, name: str) -> bool:
        return bool(self.files) and bool(self.file_of(name))

    @property
    def nbytes(self) -> int:
        return sum(len(stored) for stored in self.files.values() if isinstance(stored, bytes))

    def content(self, name: str) -> bytes:
        """The image's file, as it was given."""
        stored = self.files[self.file_of(name)]
        content = stored() if callable(stored) else stored
        return content if isinstance(content, bytes) else content.read_bytes()

    @contextmanager
    def _opened(self, name: str) -> Iterator[Image.Image]:
        stored = self.files[self.file_of(name)]
        try:
            content = stored() if callable(stored) else stored
            file = io.BytesIO(content) if isinstance(content, bytes) else content
            with Image.open(file, formats=_FORMATS) as image:
                yield image
        except InputError:
            raise
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            raise InputError(
                f"The image {self.file_of(name)} is damaged, too large, or of a kind that cannot be shown. "
                "Save it again, as JPEG or PNG."
            ) from None

    def size(self, name: str) -> Size:
        """The image's width and height as it is shown, since a photograph may be stored on its side."""
        try:
            with self._opened(name) as image:
                # PNG's own method would decode the image, and Pillow turns a TIFF as it opens it.
                orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
                is_turned = image.format != "TIFF" and orientation in (5, 6, 7, 8)
                return (image.height, image.width) if is_turned else image.size
        except InputError:
            stored = self.files[self.file_of(name)]
            if re.search(r"(?i)\.tiff?$", self.file_of(name)) and not callable(stored):
                size = _tiff_size(self.content(name))
                if size:
                    return size
            raise

    @memoize(keep=48)
    def thumbnail(self, name: str, side: int, window: tuple[float, ...] | None = None) -> str:
        """The image, at most ``side`` pixels across, as a data URL: upright, and without the file's metadata.

        ``window`` is the left, top, right and bottom of the part to show, as shares of the image.
        """
        with self._opened(name) as image:
            if image.width * image.height > MOST_PIXELS:
                raise InputError(f"{self.file_of(name)} is over the limit of {MOST_PIXELS:,} pixels. Shrink it.")
            if window is None:
                image.draft("RGB", (side, side))
            small = ImageOps.exif_transpose(image)
            if small.mode.startswith(("I", "F")):
                small = _stretched(small)
            small = small.convert("RGB")
            if window:
                left, top, right, bottom = (share * size for share, size in zip(window, small.size * 2, strict=True))
                small = small.crop(
                    (round(left), round(top), max(round(right), round(left) + 1), max(round(bottom), round(top) + 1))
                )
            small.thumbnail((side, side))
            small.info.clear()
            buffer = io.BytesIO()
            small.save(buffer, "JPEG", quality=80)
        return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _stretched(image: Image.Image) -> Image.Image:
    """A 16-bit or float image in 8 bits. Thermal and medical images use only a sliver of their range."""
    values = np.asarray(image, np.float32)
    finite = values[np.isfinite(values)]
    low, high = np.percentile(finite, (0.5, 99.5)) if finite.size else (0, 1)
    scaled = (np.nan_to_num(values, nan=low).clip(low, high) - low) / max(high - low, 1e-30)
    return Image.fromarray((255 * scaled).astype(np.uint8))


def _tiff_size(content: bytes) -> Size | None:
    """A TIFF's size from its tags alone, for those that Pillow cannot decode, such as floats in several bands."""
    with suppress(SyntaxError, KeyError, ValueError, TypeError, OSError, struct.error):
        header_size = 16 if content[2] == 43 else 8  # 43 marks a BigTIFF
        tags = TiffImagePlugin.ImageFileDirectory_v2(content[:header_size])
        file = io.BytesIO(content)
        file.seek(tags.next)
        tags.load(file)
        return int(tags[TiffImagePlugin.IMAGEWIDTH]), int(tags[TiffImagePlugin.IMAGELENGTH])
    return None
