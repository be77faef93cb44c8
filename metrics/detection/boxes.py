"""A detector's boxes and their truth, on one list of pictures and one list of classes."""

from dataclasses import dataclass

from ..core.arrays import Array


@dataclass(frozen=True, eq=False)
class Side:
    image: Array
    label: Array
    """Positions in the lists of pictures and classes."""
    box: Array
    """Four rows: left, top, width and height."""


@dataclass(frozen=True, eq=False)
class Truth(Side):
    area: Array
    crowd: Array
    difficult: Array


@dataclass(frozen=True, eq=False)
class Found(Side):
    score: Array


@dataclass(frozen=True, eq=False)
class Boxes:
    name: str
    images: list[str]
    """In the order in which equal scores rank."""
    classes: list[str]
    truth: Truth
    found: Found
    in_pixels: bool = True
    """Or else in fractions of pictures whose sizes are unknown."""
    notes: tuple[str, ...] = ()
    measured: bool = True
    """Whether every box's area is known in pixels. On a picture with boxes of one side only, nothing else needs it."""
