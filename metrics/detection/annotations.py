"""One side's instances as its files list them: what every format is read into, and what joining starts from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..image_store import Size
from .box_formats import BOX_FORMATS, could_be_corners, to_xywh
from .written_shapes import WrittenShapes


class ImageInfo(NamedTuple):
    """What a file says about an image."""

    file: str = ""
    size: Size | None = None
    id: str = ""
    """COCO's, where the image is listed under its file name instead."""
    fields: tuple[tuple[str, str], ...] = ()
    """The names and values of whatever else the user has recorded about it."""


def known_size(width: float | None, height: float | None) -> Size | None:
    """The size, unless it is a placeholder. Tools write 0 for a size that they do not know."""
    if width and height and 0 < width < 1e9 and 0 < height < 1e9:
        return width, height
    return None


class Federation(NamedTuple):
    """What LVIS says of how far each image was labelled. Images and classes are by their ids."""

    absent: dict[str, list[str]]
    """For each image, the classes that were looked for and are not there."""
    not_exhaustive: dict[str, list[str]]
    """For each image, the classes of which only some objects were labelled."""
    frequency: dict[str, str]
    """For each class: r, c or f, for rare, common or frequent."""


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
    shapes: Mapping[str, Callable[[], WrittenShapes]] = field(default_factory=dict)
    """What gives the rows' other shapes, by their geometry's key. They are parsed only if the other side has them."""
    states_boxes: bool = True
    """Or else ``numbers`` are only the bounds of those."""
    federation: Federation | None = None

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

        def taken_later(shapes: Callable[[], WrittenShapes]) -> Callable[[], WrittenShapes]:
            return cache(lambda: shapes().take(rows))

        return replace(
            self,
            shapes={key: taken_later(shapes) for key, shapes in self.shapes.items()},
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
