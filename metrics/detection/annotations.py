"""One side's boxes as its files list them: what every format is read into, and what joining starts from."""

import sys
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..core.errors import InputError, counted
from ..image_store import Size
from .box_formats import BOX_FORMATS, are_fractions, could_be_corners, to_xywh

ONLY_CLASS = "object"
"""The class of every box, in a file that has no classes."""


class ImageInfo(NamedTuple):
    """What a file says about an image."""

    file: str = ""
    size: Size | None = None
    id: str = ""
    """COCO's, where the image is listed under its file name instead."""


def known_size(width: float | None, height: float | None) -> Size | None:
    """The size, unless it is a placeholder. Tools write 0 for a size that they do not know."""
    if width and height and 0 < width < 1e9 and 0 < height < 1e9:
        return width, height
    return None


@dataclass(frozen=True, eq=False)
class RawAnnotations:
    """Detections or ground truth, with a row for each box. Images and classes are still as they were written."""

    name: str
    image: pl.Series
    label: pl.Series
    numbers: Array
    """Shape (4, n), in ``box_format``."""
    box_format: str
    where: Callable[[int], str]
    """A row's place in its file, for messages."""
    score: Array | None = None
    area: Array | None = None
    """NaN where it is not given."""
    crowd: Array | None = None
    difficult: Array | None = None
    region: Array | None = None
    """Which rows are no objects, but regions in which a detection of any class counts neither way."""
    fractions: bool = False
    """Whether the numbers are fractions of the image, rather than pixels."""
    images: dict[str, ImageInfo] = field(default_factory=dict)
    """By their values in ``image``. Some may have no boxes."""
    lists_every_image: bool = False
    other_splits: frozenset[str] = frozenset()
    """The stems of the project's images that belong to its other splits."""
    has_image_ids: bool = False
    """Whether its images have ids, as in COCO."""
    has_classes: bool = True
    class_names: dict[str, str] = field(default_factory=dict)
    """For the values of ``label``, where those are numbers."""
    guess: str = ""
    """What this reading assumes, where the format leaves the meaning of the four numbers open."""
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.image)

    @property
    def box(self) -> Array:
        """Left, top, width and height."""
        return to_xywh(self.numbers, self.box_format)

    @property
    def has_scores(self) -> bool:
        """Whether most rows have scores, and not all of those are 0 or 1.

        Open Images gives each true box a confidence of 1, and other tools write a flag in the score's place.
        """
        if self.score is None:
            return False
        stated = self.score[~np.isnan(self.score)]
        return 2 * len(stated) >= len(self.score) and not np.isin(stated, (0, 1)).all()

    def take(self, rows: Array) -> "RawAnnotations":
        """Only these rows. The list of images stays as it is."""

        def taken(column: Array | None) -> Array | None:
            return None if column is None else column[rows]

        return replace(
            self,
            image=self.image.gather(rows),
            label=self.label.gather(rows),
            numbers=self.numbers[:, rows],
            where=lambda row: self.where(int(rows[row])),
            score=taken(self.score),
            area=taken(self.area),
            crowd=taken(self.crowd),
            difficult=taken(self.difficult),
            region=taken(self.region),
        )

    def noting(self, *notes: str) -> "RawAnnotations":
        """Return the annotations with these notes too."""
        return replace(self, notes=(*self.notes, *notes))

    def with_class_names(self, names: pl.Series) -> "RawAnnotations":
        """With the name that stands beside each row's class number. If a number has several, the names alone count."""
        pairs = pl.DataFrame({"number": self.label, "name": names}).unique(maintain_order=True)
        if pairs["number"].is_duplicated().any() or pairs["name"].is_duplicated().any():
            return replace(self, label=names)
        return replace(self, class_names=dict(pairs.iter_rows()))


Readings = list[RawAnnotations]
"""Every way in which one side's numbers can be read, the likeliest first. Most formats allow only one."""


def open_readings(annotations: RawAnnotations, box_formats: Sequence[str], more_words: str = "") -> Readings:
    """A reading for each of the formats, in their order. Corners go last unless the numbers allow them."""
    if not could_be_corners(annotations.numbers):
        box_formats = sorted(box_formats, key=lambda box_format: box_format == "xyxy")
    unit = " in fractions of the image" if annotations.fractions else ""
    readings = []
    for box_format in box_formats:
        guess = ""
        if len(annotations):
            guess = f"The boxes of {annotations.name} were read as {BOX_FORMATS[box_format]}{unit}{more_words}."
        readings.append(replace(annotations, box_format=box_format, guess=guess))
    return readings


def likeliest_for_bbox(annotations: RawAnnotations) -> list[str]:
    """The formats that a bare 'bbox' may have, the likeliest first.

    It is COCO's word, but sizes that always exceed their offsets are corners, unless such boxes fit their images.
    """
    sizes = [annotations.images.get(image, ImageInfo()).size for image in annotations.image.head(1000)]
    far_corner = (annotations.numbers[:2] + annotations.numbers[2:])[:, :1000]
    fit_as_sizes = all(sizes) and (far_corner <= 1.02 * np.array(sizes).reshape(-1, 2).T).all()
    if len(annotations) >= 6 and not fit_as_sizes:
        return ["xyxy", "xywh", "cxcywh"]
    return ["xywh", "xyxy", "cxcywh"]


def unless_all_nan(score: Array) -> Array | None:
    """Return the scores, or None if no row has one."""
    return None if np.isnan(score).all() else score


class FilePlace(NamedTuple):
    """Where a box is written: for 'a.txt, line 3', the words and the number. Many boxes share the words."""

    words: str
    number: int

    def __str__(self) -> str:
        return f"{self.words} {self.number:,}"


def bounds(points: Sequence[float]) -> list[float]:
    """The corners of the upright box around x1, y1, x2, y2 and so on."""
    xs = points[0::2]
    ys = points[1::2]
    return [min(xs), min(ys), max(xs), max(ys)]


class Collector:
    """Gathers boxes one at a time, in compact columns, for the formats that are not read as arrays."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.images: dict[str, ImageInfo] = {}
        self.class_names: dict[str, str] = {}
        self.shapes_without_a_box = 0
        """Points, lines and painted masks, which are left out."""
        self._image: list[str] = []
        self._label: list[str] = []
        self._place_words: list[str] = []
        self._place_number = array("q")
        self._numbers = array("d")
        self._score = array("d")
        self._difficult = array("b")
        self._region = array("b")

    def add(
        self,
        place: FilePlace,
        image: str,
        label: str | None,
        numbers: Sequence[float],
        *,
        score: float | None = None,
        difficult: bool = False,
        region: bool = False,
    ) -> None:
        """Add one box. Refuse it if it has no class."""
        label = (label or "").strip()
        if not label:
            raise InputError(f"{place} has no class. Give it one, or delete it.")
        self._image.append(image)
        self._label.append(sys.intern(label))
        self._place_words.append(place.words)
        self._place_number.append(place.number)
        self._numbers.extend(numbers)
        self._score.append(np.nan if score is None else score)
        self._difficult.append(difficult)
        self._region.append(region)

    def annotations(self, box_format: str, *, lists_every_image: bool = False) -> RawAnnotations:
        """All that was gathered."""
        notes: tuple[str, ...] = ()
        if self.shapes_without_a_box:
            if not self._image:
                raise InputError(f"{self.name} has only points, lines or painted masks. Export it with boxes.")
            left_out = counted(self.shapes_without_a_box, "shape")
            notes = (f"Points, lines and painted masks have no box. That leaves out {left_out} of {self.name}.",)
        numbers = np.array(self._numbers).reshape(-1, 4).T
        score = np.array(self._score)
        region = np.array(self._region, bool) if any(self._region) else None
        # ``where`` holds on to just these two, so that the other lists can be freed.
        place_words = self._place_words
        place_number = self._place_number
        return RawAnnotations(
            name=self.name,
            image=pl.Series(self._image, dtype=pl.String),
            label=pl.Series(self._label, dtype=pl.String),
            numbers=numbers,
            box_format=box_format,
            where=lambda row: str(FilePlace(place_words[row], place_number[row])),
            score=unless_all_nan(score),
            difficult=np.array(self._difficult, bool),
            region=region,
            fractions=are_fractions(numbers),
            images=self.images,
            lists_every_image=lists_every_image,
            class_names=self.class_names,
            notes=notes,
        )
