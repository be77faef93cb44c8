"""Gathering instances one at a time, for the formats that are not read as arrays."""

import sys
from array import array
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from ...core.errors import InputError
from ...core.text import counted
from ..annotations import ImageInfo, RawAnnotations, unless_all_nan
from ..box_formats import are_fractions
from ..written_shapes import Outline, Where, WrittenMasks, WrittenPoses, WrittenRotated, WrittenShapes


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


class ExtraShape(NamedTuple):
    """What an instance has apart from its upright box."""

    outline: Outline | None = None
    corners: Sequence[float] | None = None
    """The eight numbers of a rotated box."""
    with_angle: Sequence[float] | None = None
    """Its centre, width, height and angle, if that is how it was given."""
    keypoints: Sequence[float] | None = None
    """An x, a y and a flag for each."""

    @classmethod
    def polygon(cls, vertices: Sequence[float]) -> "ExtraShape":
        return cls(outline=[np.array(vertices, float)])


_NO_EXTRA = ExtraShape()


class Collector:
    """Gathers instances in compact columns."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.images: dict[str, ImageInfo] = {}
        self.class_names: dict[str, str] = {}
        self.shapes_without_a_box = 0
        """Points, lines and painted masks, which are left out."""
        self._extras: dict[int, ExtraShape] = {}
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
        extra: ExtraShape | None = None,
    ) -> None:
        """Add one instance, with the four ``numbers`` of its box. Refuse it if it has no class."""
        label = (label or "").strip()
        if not label:
            raise InputError(f"{place} has no class. Give it one, or delete it.")
        if extra is not None:
            self._extras[len(self._image)] = extra
        self._image.append(image)
        self._label.append(sys.intern(label))
        self._place_words.append(place.words)
        self._place_number.append(place.number)
        self._numbers.extend(numbers)
        self._score.append(np.nan if score is None else score)
        self._difficult.append(difficult)
        self._region.append(region)

    def annotations(
        self, box_format: str, *, lists_every_image: bool = False, with_boxes: bool = False
    ) -> RawAnnotations:
        """Return all that was gathered. ``with_boxes`` says that the format has a box beside each mask."""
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

        def where(row: int) -> str:
            return str(FilePlace(place_words[row], place_number[row]))

        extras = [self._extras.get(row, _NO_EXTRA) for row in range(len(score))] if self._extras else []
        shapes = _shapes(extras, where)
        mostly_masks = 2 * sum(extra.outline is not None for extra in extras) > len(score)
        return RawAnnotations(
            shapes=shapes,
            states_boxes="rotated" not in shapes and (with_boxes or not mostly_masks),
            name=self.name,
            image=pl.Series(self._image, dtype=pl.String),
            label=pl.Series(self._label, dtype=pl.String),
            numbers=numbers,
            box_format=box_format,
            where=where,
            score=unless_all_nan(score),
            difficult=np.array(self._difficult, bool),
            region=region,
            fractions=are_fractions(numbers),
            images=self.images,
            lists_every_image=lists_every_image,
            class_names=self.class_names,
            notes=notes,
        )


def _shapes(extras: list[ExtraShape], where: Where) -> dict[str, Callable[[], WrittenShapes]]:
    """Return what gives each kind of shape that any instance has."""

    def masks() -> WrittenShapes:
        # Among masks, a rotated box is one more polygon.
        cells = [ExtraShape.polygon(extra.corners).outline if extra.corners else extra.outline for extra in extras]
        return WrittenMasks.of(cells, where)

    def rotated() -> WrittenShapes:
        if all(extra.with_angle for extra in extras):
            return WrittenRotated.of_angles(np.array([extra.with_angle for extra in extras]).T)
        return WrittenRotated(np.array([extra.corners or [np.nan] * 8 for extra in extras]).reshape(-1, 4, 2))

    def poses() -> WrittenShapes:
        return WrittenPoses.of([extra.keypoints for extra in extras], where)

    shapes: dict[str, Callable[[], WrittenShapes]] = {}
    if any(extra.outline is not None for extra in extras):
        shapes["mask"] = cache(masks)
    elif any(extra.corners for extra in extras):
        shapes["rotated"] = cache(rotated)
    if any(extra.keypoints for extra in extras):
        shapes["keypoints"] = cache(poses)
    return shapes
