"""A detector's output and its ground truth, on one list of images and one list of classes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..core.errors import InputError, listing
from ..image_store import ImageStore, Size
from .geometry.declaration import AnyGeometry, Shapes


@dataclass(frozen=True, eq=False, kw_only=True)
class Instances:
    """Shapes on images, each of a class. Every array has one value for each instance."""

    image: Array
    """Positions in the list of images."""
    label: Array
    """Positions in the list of classes."""
    shapes: Shapes

    def __len__(self) -> int:
        return len(self.image)

    def take(self, rows: Array) -> Self:
        """Return the instances at the positions ``rows``, which may repeat."""
        taken = {column.name: getattr(self, column.name).take(rows) for column in fields(self)}
        return replace(self, **taken)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Return the instances of one or more collections, in their order."""
        shapes = type(parts[0].shapes).concatenate([part.shapes for part in parts])
        names = [column.name for column in fields(cls) if column.name != "shapes"]
        arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return cls(shapes=shapes, **arrays)


@dataclass(frozen=True, eq=False, kw_only=True)
class GroundTruth(Instances):
    """The objects that a detector should find."""

    area: Array
    """As the files state it, or else the shape's own. It decides which size range an object is in."""
    crowd: Array
    difficult: Array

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


@dataclass(frozen=True, eq=False, kw_only=True)
class Detections(Instances):
    """What a detector reports, each with its confidence."""

    score: Array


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
    """The kind of shape that both sides have."""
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

    @property
    def findings(self) -> list[str]:
        """All that its reader found: what could be corrected, and the notes."""
        return [*(correction.note for correction in self.corrections), *self.notes]

    def size(self, image: int) -> Size | None:
        """Return an image's width and height, as the files state them or else from the image itself; or None."""
        if self.sizes is not None and not np.isnan(self.sizes[0, image]):
            return float(self.sizes[0, image]), float(self.sizes[1, image])
        name = self.images[image]
        try:
            return self.image_store.size(name) if name in self.image_store else None
        except InputError:
            return None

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
