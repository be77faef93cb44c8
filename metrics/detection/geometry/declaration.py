"""What a kind of shape must declare. Matching, errors, intervals, scenes and links know nothing else about it.

There are two parts. ``Shapes`` holds the shapes of n instances, and says all that can be said of each alone.
``Geometry`` compares two of those and packs them, and holds any constants that it needs, such as keypoints' sigmas.

Lengths are in pixels, or in fractions of the image where its size is unknown.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from ...core.arrays import Array, Json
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

    @abstractmethod
    def drawing(self, row: int) -> Drawing:
        """Return how the shape at ``row`` is drawn, in its own units."""

    @abstractmethod
    def cell_text(self, row: int) -> str:
        """Return the shape at ``row`` in a few words, for a cell of a table."""


class Pairs(NamedTuple):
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


ShapesT = TypeVar("ShapesT", bound=Shapes)


@dataclass(frozen=True)
class Geometry(ABC, Generic[ShapesT]):
    """A kind of shape: how two of them are compared, and how they are packed into a link."""

    key: ClassVar[str]
    """Its name in a link."""
    can_overlap_apart: ClassVar[bool] = False
    """Whether shapes whose bounds do not meet can overlap, as two poses can. If not, such pairs are never measured."""

    @abstractmethod
    def overlap(self, detections: ShapesT, truth: ShapesT, pairs: Pairs, *, plus_one: bool) -> Array:
        """Return each pair's overlap, from 0 to 1, which is held against the protocol's IoU thresholds.

        ``plus_one`` is PASCAL VOC's convention, that a side counts the pixels at both of its ends. A geometry to
        which that does not apply passes over it.
        """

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
