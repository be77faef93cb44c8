"""A detector's output and its ground truth, on one list of images and one list of classes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..core.columns import UserColumns
from ..core.errors import InputError
from ..core.memo import memoize
from ..core.notes import Note
from ..core.text import listing, quoted
from ..image_store import ImageStore, Size
from .geometry.declaration import AnyGeometry, Shapes

ONLY_CLASS = "object"
"""The class of every box, in a file that has no classes."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Instances:
    """Shapes on images, each of a class. Every array has one value for each instance."""

    image: Array
    """Positions in the list of images."""
    label: Array
    """Positions in the list of classes."""
    shapes: Shapes
    other_shapes: Mapping[str, Shapes] = field(default_factory=dict)
    """The same instances in the data's other geometries, by their keys."""

    def __len__(self) -> int:
        return len(self.image)

    def _columns(self) -> dict[str, Array]:
        values = {column.name: getattr(self, column.name) for column in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    def take(self, rows: Array) -> Self:
        """Return the instances at the positions ``rows``, which may repeat."""
        columns: dict[str, Any] = {name: column.take(rows) for name, column in self._columns().items()}
        other_shapes = {key: shapes.take(rows) for key, shapes in self.other_shapes.items()}
        return replace(self, shapes=self.shapes.take(rows), other_shapes=other_shapes, **columns)

    def swapped(self, old_key: str, new_key: str) -> Self:
        """Return the instances with other shapes in front. ``old_key`` is that of the shapes that were."""
        others = {old_key: self.shapes, **self.other_shapes}
        return replace(self, shapes=others.pop(new_key), other_shapes=others)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Return the instances of one or more collections, in their order."""
        first = parts[0]
        columns: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts]) for name in cls._columns(first)
        }
        other_shapes = {
            key: shapes.concatenate([part.other_shapes[key] for part in parts])
            for key, shapes in first.other_shapes.items()
        }
        shapes = first.shapes.concatenate([part.shapes for part in parts])
        return cls(shapes=shapes, other_shapes=other_shapes, **columns)


@dataclass(frozen=True, eq=False, kw_only=True)
class GroundTruth(Instances):
    """The objects that a detector should find."""

    area: Array
    """As the files state it, or else the shape's own. It decides which size range an object is in."""
    crowd: Array
    difficult: Array
    is_area_stated: Array | None = None
    """Where it is not, the area changes with the geometry. Data of one geometry can do without this."""

    def swapped(self, old_key: str, new_key: str) -> Self:
        truth = super().swapped(old_key, new_key)
        if self.is_area_stated is None:
            return truth
        return replace(truth, area=np.where(self.is_area_stated, self.area, truth.shapes.area()))

    @classmethod
    def unmarked(cls, *, image: Array, label: Array, shapes: Shapes) -> Self:
        """Return objects that have their shapes' own areas, and of which none is a crowd or difficult."""
        none = np.zeros(len(image), bool)
        return cls(image=image, label=label, shapes=shapes, area=shapes.area(), crowd=none, difficult=none)

    def repeats(self) -> Array:
        """Return which objects, crowds aside, have the image, the class and the very shape of an earlier one."""
        columns = [self.image, self.label, self.crowd, *self.shapes.identity()]
        table = pl.DataFrame({str(position): column for position, column in enumerate(columns)})
        is_first = table.select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy()
        return ~is_first & ~self.crowd


class Coverage(IntEnum):
    """How fully a detection's class was labelled on its image."""

    EXHAUSTIVE = 0
    PARTIAL = 1
    UNVERIFIED = 2
    """Nobody looked for it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Detections(Instances):
    """What a detector reports, each with its confidence."""

    score: Array
    area: Array | None = None
    """What decides its size range under every geometry, if not its shape's own area."""
    coverage: Array | None = None
    """Each one's ``Coverage``, where the ground truth records that, as LVIS does."""


@dataclass(frozen=True, eq=False)
class ImageMetadata:
    """What the user knows about each image, such as its light or its site: columns with a row for each."""

    columns: UserColumns = field(default_factory=UserColumns)
    unit: str = ""
    """The column whose values were sampled, such as videos, if the images themselves were not."""
    withheld: int = 0
    """How many columns a link has left out. A search for weak slices must still allow for having tried them."""

    def take(self, images: Array) -> ImageMetadata:
        """Return the rows of these images alone."""
        return replace(self, columns=self.columns.take(images).settled())

    def units(self, image_count: int) -> Array:
        """Return the number of each image's unit, from 0. An image that has no value is a unit of its own."""
        if not self.unit:
            return np.arange(image_count)
        column = self.columns.whole[self.unit]
        codes = np.where((column.text == "").to_numpy(), -1 - np.arange(image_count), column.codes)
        return np.unique(codes, return_inverse=True)[1]

    @property
    def unit_words(self) -> str:
        """What the units are called, in the plural."""
        return f"values of {quoted(self.unit)}" if self.unit else "images"


class ScopeNote(Note):
    """Says that only some images or classes are scored, or that they are counted together."""


class Correction(NamedTuple):
    """What seems to be wrong with the files, and the data as it would be read once that is fixed."""

    note: str
    data: DetectionData


@dataclass(frozen=True, eq=False, kw_only=True)
class DetectionData:
    """One detector's detections and their ground truth: all that is needed to score it."""

    name: str
    images: list[str]
    """In the order in which equal scores rank."""
    classes: list[str]
    geometry: AnyGeometry
    """The kind of shape that is scored."""
    truth: GroundTruth
    detections: Detections
    in_pixels: bool = True
    """Or else in fractions of images whose sizes are unknown."""
    notes: tuple[str, ...] = ()
    measured: bool = True
    """Whether every area is known in pixels. On an image with shapes of one side only, nothing else needs it."""
    sizes: Array | None = None
    """(2, images): the widths and heights that the files state. They are NaN where unknown."""
    image_store: ImageStore = field(default_factory=ImageStore)
    corrections: tuple[Correction, ...] = ()
    file: str = ""
    """Under which its own options are kept, where it came from an upload."""
    other_geometries: Mapping[str, AnyGeometry] = field(default_factory=dict)
    """In which it can be scored too, by their keys."""
    stated_shapes: tuple[str, ...] = ()
    """The keys of the geometries that the files have, which boxes drawn around other shapes are not."""
    class_frequency: tuple[str, ...] = ()
    """For each class, LVIS's letter for rare, common or frequent."""
    metadata: ImageMetadata = field(default_factory=ImageMetadata)
    image_ids: Sequence[str] = ()
    """COCO's id of each image, where the ground truth has those. A table of metadata may go by them."""

    @property
    def geometries(self) -> dict[str, AnyGeometry]:
        return {self.geometry.key: self.geometry, **self.other_geometries}

    @property
    def has_whole_objects(self) -> bool:
        """Whether the detections' bounds should fit the objects'. Those of a few keypoints need not."""
        return self.stated_shapes != ("keypoints",)

    def in_shape(self, key: str) -> DetectionData:
        """Return the same instances under another of its geometries. It is the same value each time."""
        if key in ("", self.geometry.key):
            return self
        if key not in self.other_geometries:
            raise InputError(f"{self.name} cannot be scored by {quoted(key)}, but only by {listing(self.geometries)}.")
        return self._swapped(key)

    @memoize(keep=3)
    def _swapped(self, key: str) -> DetectionData:
        others = self.geometries
        return replace(
            self,
            geometry=others.pop(key),
            other_geometries=others,
            truth=self.truth.swapped(self.geometry.key, key),
            detections=self.detections.swapped(self.geometry.key, key),
            corrections=tuple(
                Correction(note, data.in_shape(key)) for note, data in self.corrections if key in data.geometries
            ),
        )

    @property
    def findings(self) -> list[str]:
        """All that its reader found: what could be corrected, and the notes."""
        return [*(correction.note for correction in self.corrections), *self.notes]

    @property
    def scope_notes(self) -> list[str]:
        """What must be said even where other notes are left out, since it changes what the numbers are of."""
        return [note.fact for note in self.notes if isinstance(note, ScopeNote)]

    def size(self, image: int) -> Size | None:
        """Return an image's width and height, as the files state them or else from the image itself; or None."""
        if self.sizes is not None and not np.isnan(self.sizes[0, image]):
            return float(self.sizes[0, image]), float(self.sizes[1, image])
        name = self.images[image]
        try:
            return self.image_store.size(name) if name in self.image_store else None
        except InputError:
            return None

    @property
    def units(self) -> Array:
        """The number of each image's unit, from 0."""
        return self.metadata.units(len(self.images))

    def group(self, image: Array, label: Array) -> Array:
        """Return one number for each pair of an image and a class. Matching never crosses these groups."""
        return image * len(self.classes) + label


@dataclass(frozen=True, eq=False)
class Detectors:
    """One or more detectors, with different names, against the same ground truth."""

    models: tuple[DetectionData, ...]
    roles: dict[int, str] = field(default_factory=dict)
    """What each file turned out to hold, by its serial number."""

    @property
    def name(self) -> str:
        if len(self.models) == 1:
            return self.models[0].name
        return listing(self.named, most=3)

    @property
    def named(self) -> dict[str, DetectionData]:
        return {data.name: data for data in self.models}

    def in_shape(self, key: str = "") -> Detectors:
        """Return the detectors under one geometry: that of the key, or else of any of them, which all of them have."""
        wanted = [key, *(data.geometry.key for data in reversed(self.models)), "box"]
        shared = next(key for key in wanted if all(key in data.geometries for data in self.models))
        if all(data.geometry.key == shared for data in self.models):
            return self
        return self._swapped(shared)

    @memoize(keep=3)
    def _swapped(self, key: str) -> Detectors:
        return replace(self, models=tuple(data.in_shape(key) for data in self.models))


def only_images(data: DetectionData, keep: Array) -> DetectionData:
    """Return the data with only the images that are marked in ``keep``."""
    new_place = np.cumsum(keep) - 1
    truth = data.truth.take(np.flatnonzero(keep[data.truth.image]))
    detections = data.detections.take(np.flatnonzero(keep[data.detections.image]))
    return replace(
        data,
        images=list(compress(data.images, keep)),
        truth=replace(truth, image=new_place[truth.image]),
        detections=replace(detections, image=new_place[detections.image]),
        sizes=None if data.sizes is None else data.sizes[:, keep],
        metadata=data.metadata.take(np.flatnonzero(keep)),
        image_ids=list(compress(data.image_ids, keep)),
    )
