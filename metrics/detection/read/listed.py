"""One side's boxes as its files list them, before they are joined to the other side's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from ...album import Size
from ...core.arrays import Array
from ...core.errors import Cure, InputError, Note, Option

LAYOUTS = {"xyxy": "corners", "xywh": "left, top, width and height", "cxcywh": "centre, width and height"}
NOT_SCORED = "Masks, keypoints and rotated boxes are not scored."


class Picture(NamedTuple):
    file: str = ""
    size: Size | None = None


def picture(file: str, width: float | None, height: float | None) -> Picture:
    """Tools write 0 for a size that they do not know."""
    return Picture(file, (width, height) if width and height and 0 < width < 1e9 and 0 < height < 1e9 else None)


def as_box(numbers: Array, layout: str) -> Array:
    start, end = numbers[:2], numbers[2:]
    if layout == "xywh":
        return numbers
    return np.concatenate([start, end - start] if layout == "xyxy" else [start - end / 2, end])


def as_numbers(box: Array, layout: str) -> Array:
    start, size = box[:2], box[2:]
    if layout == "xywh":
        return box
    return np.concatenate([start, start + size] if layout == "xyxy" else [start + size / 2, size])


@dataclass(frozen=True, eq=False)
class Listed:
    name: str
    image: pl.Series
    label: pl.Series
    """Both as text."""
    numbers: Array
    """Four rows, whose meaning is ``layout``."""
    layout: str
    where: Callable[[int], str]
    score: Array | None = None
    area: Array | None = None
    """NaN where it is not given."""
    crowd: Array | None = None
    difficult: Array | None = None
    fractions: bool = False
    pictures: dict[str, Picture] = field(default_factory=dict)
    """By their values in ``image``. Some may have no boxes."""
    complete: bool = False
    """Whether those are all the pictures."""
    has_ids: bool = False
    """Whether ``image`` holds COCO's ids rather than names."""
    names: dict[str, str] = field(default_factory=dict)
    """For the values of ``label``, where those are numbers."""
    guess: str = ""
    """What this reading assumes, where the format leaves it open."""
    notes: tuple[str, ...] = ()

    @property
    def box(self) -> Array:
        """Left, top, width and height."""
        return as_box(self.numbers, self.layout)

    def checked(self, option: Option) -> "Listed":
        for row in np.flatnonzero(~((self.numbers > -1e15) & (self.numbers < 1e15)).all(axis=0))[:1]:
            raise InputError(f"{self.where(row)}: the box has a number that is not finite. Correct it, or delete it.")
        for row in np.flatnonzero((self.box[2:] < 0).any(axis=0))[:1]:
            raise InputError(
                f"{self.where(row)}: read as {LAYOUTS[self.layout]}, the box has a negative size. Correct it.",
                Cure("Or say what its four numbers are", option),
            )
        for row in np.flatnonzero(np.isnan([] if self.score is None else self.score))[:1]:
            raise InputError(f"{self.where(row)}: the detection has no score. Give it one, or delete it.")
        guess = [Note(self.guess, Cure("You can say what a box's four numbers are", option))] if self.guess else []
        return replace(self, notes=(*self.notes, *guess))


def are_fractions(numbers: Array) -> bool:
    """A box may reach a little beyond its picture."""
    return bool(
        numbers.size and numbers.max() <= 1.5 and numbers.min() >= -1.5 and (numbers != np.round(numbers)).any()
    )


def open_layouts(listed: Listed, layouts: Sequence[str], more: str = "") -> list[Listed]:
    """A reading for each layout that the numbers allow, the likeliest first."""
    corners_fit = (listed.numbers[2:] >= listed.numbers[:2]).all()
    words = f"The boxes of {listed.name} were read as"
    unit = " in fractions of the picture" if listed.fractions else ""
    return [
        replace(listed, layout=layout, guess=f"{words} {LAYOUTS[layout]}{unit}{more}." if len(listed.image) else "")
        for layout in sorted(layouts, key=lambda layout: layout == "xyxy" and not corners_fit)
    ]


class Entry(NamedTuple):
    """One box, for the formats that are read a box at a time."""

    place: str
    image: str
    label: str
    numbers: Sequence[float]
    difficult: bool = False


def of_entries(name: str, entries: Sequence[Entry], start: int = 0) -> Listed:
    """Four of each entry's numbers, from ``start``, are its corners."""
    return Listed(
        name,
        pl.Series([entry.image for entry in entries], dtype=pl.String),
        pl.Series([entry.label for entry in entries], dtype=pl.String),
        np.array([entry.numbers[start : start + 4] for entry in entries], float).reshape(-1, 4).T,
        "xyxy",
        lambda row: entries[row].place,
        difficult=np.array([entry.difficult for entry in entries], bool),
    )
