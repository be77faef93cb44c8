"""A detector's boxes and their truth, on one list of pictures and one list of classes."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..core.errors import InputError, listing
from ..image_store import ImageStore, Size


@dataclass(frozen=True, eq=False)
class Instances:
    image: Array
    label: Array
    """Positions in the lists of pictures and classes."""
    box: Array
    """Four rows: left, top, width and height."""

    def take(self, rows: Array) -> Self:
        return replace(self, **{column.name: getattr(self, column.name).take(rows, -1) for column in fields(self)})


@dataclass(frozen=True, eq=False)
class GroundTruth(Instances):
    area: Array
    crowd: Array
    difficult: Array

    def repeats(self) -> Array:
        """Which objects have the image, the class and the very box of an earlier one."""
        columns = [self.image, self.label, self.crowd, *self.box]
        rows = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
        return ~rows.select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy() & ~self.crowd


@dataclass(frozen=True, eq=False)
class Detections(Instances):
    score: Array


class Correction(NamedTuple):
    """What seems to be wrong with the files, and the boxes as they would be read after its cure."""

    note: str
    boxes: DetectionData


@dataclass(frozen=True, eq=False)
class DetectionData:
    name: str
    images: list[str]
    """In the order in which equal scores rank."""
    classes: list[str]
    truth: GroundTruth
    found: Detections
    in_pixels: bool = True
    """Or else in fractions of pictures whose sizes are unknown."""
    notes: tuple[str, ...] = ()
    measured: bool = True
    """Whether every box's area is known in pixels. On a picture with boxes of one side only, nothing else needs it."""
    sizes: Array | None = None
    """Two rows, of the widths and heights that the files state. They are NaN where unknown."""
    image_store: ImageStore = field(default_factory=ImageStore)
    corrections: tuple[Correction, ...] = ()
    file: str = ""
    """Under which its own options are kept, where it came from an upload."""

    @property
    def findings(self) -> list[str]:
        """All that its reader found: what could be mended, and the notes."""
        return [*(mend.note for mend in self.corrections), *self.notes]

    def size(self, image: int) -> Size | None:
        if self.sizes is not None and not np.isnan(self.sizes[0, image]):
            return float(self.sizes[0, image]), float(self.sizes[1, image])
        with suppress(InputError):
            return self.image_store.size(self.images[image]) if self.images[image] in self.image_store else None
        return None


@dataclass(frozen=True, eq=False)
class Detectors:
    """One or more, with different names, against the same truth."""

    models: tuple[DetectionData, ...]
    roles: dict[int, str] = field(default_factory=dict)
    """What each file turned out to hold, by its serial number."""

    @property
    def name(self) -> str:
        return self.models[0].name if len(self.models) == 1 else listing(self.named, most=3)

    @property
    def named(self) -> dict[str, DetectionData]:
        return {boxes.name: boxes for boxes in self.models}
