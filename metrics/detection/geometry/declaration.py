"""What a kind of shape must declare. Matching, errors, intervals, scenes and links know nothing else about it.

There are two parts. ``Shapes`` holds the shapes of n instances, and says all that can be said of each alone.
``Geometry`` compares two of those and packs them, and holds any constants that it needs, such as keypoints' sigmas.

Lengths are in pixels, or in fractions of the image where its size is unknown.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np

from ...core.arrays import Array, Json
from ...core.errors import InputError
from ...core.notes import Note
from ...packing import PayloadReader, PayloadWriter
from ...present.drawing import Drawing


class Shapes(ABC):
    """The shapes of n instances, stored in whatever form suits them. They need not be of one length."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, rows: Array) -> Self:
        """Return the shapes at the positions ``rows``, which may repeat."""

    @classmethod
    @abstractmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Return the shapes of one or more collections, in their order."""

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """The memory that they take."""

    @abstractmethod
    def area(self) -> Array:
        """Return each one's area, as (n,). It decides which size range a detection is in."""

    @abstractmethod
    def bounds(self) -> Array:
        """Return the upright rectangle around each, as (4, n): left, top, right and bottom."""

    @abstractmethod
    def identity(self) -> Array:
        """Return numbers of the shape (k, n), in which two columns are equal just when the two shapes are the same.

        Repeats are found by these. Shapes that have no fixed length can give a hash.
        """

    def is_unlabelled(self) -> Array:
        """Return which objects have nothing to compare a detection with, as a pose without labelled points has not."""
        return np.zeros(len(self), bool)

    @abstractmethod
    def drawing(self, row: int) -> Drawing:
        """Return how the shape at ``row`` is drawn, in its own units."""

    @abstractmethod
    def cell_text(self, row: int) -> str:
        """Return the shape at ``row`` in a few words, for a cell of a table."""


class ShapePairs(NamedTuple):
    """Pairs of a detection and an object whose overlap is wanted. Each array has a value for each pair.

    The two of a pair are on the same image, and the pairs of one detection lie side by side.
    """

    detection: Array
    truth: Array
    """Positions among each side's shapes."""
    truth_area: Array
    """The object's area, as the files state it."""
    is_crowd: Array
    """Whether the object is a region of many, so that the intersection is divided by the detection's own area."""


class OverlapRules(NamedTuple):
    """What a protocol says about measuring overlap. A geometry passes over the rules that are for other shapes."""

    plus_one: bool = False
    """PASCAL VOC's convention for boxes, that a side counts the pixels at both of its ends."""
    prob_iou: bool = False
    """Whether rotated boxes are compared as Gaussians, rather than as polygons."""
    area_from_box: bool = False
    """Whether OKS takes an object's area from its box, rather than from the files."""
    even_sigmas: bool = False
    """Whether k keypoints that have no σ of their own each get 1 / k."""
    ignores_unlabelled: bool = True
    """Whether an object without labelled keypoints excuses a detection near it, rather than being missed."""


ShapesT = TypeVar("ShapesT", bound=Shapes)


@dataclass(frozen=True)
class Geometry(ABC, Generic[ShapesT]):
    """A kind of shape: how two of them are compared, and how they are packed into a link."""

    key: ClassVar[str]
    """Its name in an option and in a link."""
    noun: ClassVar[str] = "shape"
    plural: ClassVar[str] = "shapes"
    """What a sentence calls one, and several."""

    @abstractmethod
    def overlap(self, detections: ShapesT, truth: ShapesT, pairs: ShapePairs, rules: OverlapRules) -> Array:
        """Return each pair's overlap, from 0 to 1, which is held against the protocol's IoU thresholds."""

    def can_overlap_apart(self, rules: OverlapRules) -> bool:
        """Return whether shapes whose bounds do not meet can overlap. If not, such pairs are never measured."""
        return False

    def check(self, rules: OverlapRules) -> None:
        """Raise an ``InputError`` if overlap cannot be measured under these rules."""
        return

    def assumptions(self, rules: OverlapRules) -> list[str]:
        """Return a note on anything that these rules assume for want of the user's word."""
        return []

    def are_comparable(self, detections: ShapesT, truth: ShapesT, detection_image: Array, truth_image: Array) -> bool:
        """Return whether a link's shapes of each image can be compared with one another."""
        return True

    @classmethod
    def unscored(cls, error: InputError) -> Note:
        """Return the note for a fault in these shapes, where others are scored and the fault need stop nothing."""
        note = error.note if isinstance(error.note, Note) else Note(error.note)
        return Note(f"The {cls.plural} are not scored. {note.fact}", *note.fixes)

    def as_coco(self, shapes: ShapesT) -> dict[str, list[Json]]:
        """Return the keys that COCO's files have for these shapes, each with a value for every instance."""
        return {}

    @abstractmethod
    def pack(self, writer: PayloadWriter, shapes: ShapesT) -> dict[str, Json]:
        """Write one side's shapes into a link, and return the entries under which ``unpack`` will find them."""

    @abstractmethod
    def unpack(self, reader: PayloadReader, entries: Json, count: int) -> ShapesT:
        """Read ``count`` shapes from a link. Anyone can write a link, so raise ``ValueError`` unless they are sound."""

    def pack_constants(self, writer: PayloadWriter) -> dict[str, Json]:
        """Write the geometry's own fields into a link, if it has any, and return their entries."""
        return {}

    @classmethod
    def unpack_constants(cls, reader: PayloadReader, entries: Json) -> Self:
        """Return the geometry that ``pack_constants`` wrote. Raise ``ValueError`` unless its fields are sound."""
        return cls()


AnyGeometry = Geometry[Any]


def iou_of(intersection: Array, detection_area: Array, true_area: Array, is_crowd: Array) -> Array:
    """Return each pair's intersection over its union; or, on a crowd, over the detection's own area."""
    whole = np.where(is_crowd, detection_area, detection_area + true_area - intersection)
    return np.divide(intersection, whole, out=np.zeros(len(whole)), where=intersection > 0)
