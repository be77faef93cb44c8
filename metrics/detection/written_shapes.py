"""Masks, keypoints and rotated boxes as a file has them: in its own units, and not yet placed on an image."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeAlias

import msgspec
import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError
from ..core.limits import MOST_KEYPOINTS, MOST_MASK_PIXELS, MOST_RUNS
from ..core.text import counted
from .geometry.keypoints import Limbs, extent
from .geometry.masks import Masks, compress
from .geometry.rotated import RotatedBoxes, corners_of
from .geometry.run_lengths import BadMask

Where = Callable[[int], str]
"""Gives a row's place in its file, for messages."""
LARGEST_NUMBER = 1e15
ANGLES = {
    "radians": ("radians, clockwise", 1),
    "degrees": ("degrees, clockwise", np.pi / 180),
    "radians-anticlockwise": ("radians, anticlockwise", -1),
    "degrees-anticlockwise": ("degrees, anticlockwise", -np.pi / 180),
}
"""The ways of giving an angle: each in words, and the clockwise radians in one of its units."""


# With gc=False, these cost the garbage collector nothing.
class MaskSize(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    """The size of a mask's image, in COCO's order."""

    height: int
    width: int


class RunLengths(msgspec.Struct, gc=False):
    """A mask as COCO's files give it."""

    size: MaskSize
    counts: str | list[int]


class Patch(NamedTuple):
    """A mask as a bitmap of a part of its image, which is decoded only when it is needed."""

    left: float
    top: float
    bitmap: Callable[[], Array]
    """Gives (height, width), or raises ``ValueError``."""


Outline: TypeAlias = list[Array] | Patch
"""A mask that still has to be drawn: its polygons, each as x1, y1, x2, y2 and so on; or a patch."""


def _compressed(counts: list[int], size: MaskSize, row: int) -> str:
    """Return a list of counts as text, or raise ``BadMask`` for ``row`` if they cannot be right."""
    pixels = size.height * size.width
    if len(counts) > MOST_RUNS:
        raise BadMask(row, f"has more than {MOST_RUNS:,} runs, which is the limit")
    if not 0 < pixels <= MOST_MASK_PIXELS or size.height < 0:
        raise BadMask(row, f"must have from 1 to {MOST_MASK_PIXELS:,} pixels")
    if sum(counts) != pixels:
        raise BadMask(
            row, f"has counts that add up to {sum(counts):,} pixels, but it is {size.width:,} × {size.height:,}"
        )
    if min(counts) < 0:
        raise BadMask(row, "has counts that are negative")
    return compress(counts, size.width, size.height)


@dataclass(frozen=True, eq=False)
class WrittenMasks:
    """Each row has run lengths, or an outline, or neither and so only its box."""

    encoded: Masks
    """Those of a row without run lengths have the size 0."""
    outlines: Array
    """(n,) of ``Outline`` or None."""

    @classmethod
    def of(cls, cells: Iterable[RunLengths | Outline | None], where: Where) -> Self:
        """Sort the rows' masks into the two kinds. Refuse run lengths that cannot be right."""
        texts: list[str] = []
        sides: list[int] = []
        others: dict[int, Outline | None] = {}
        try:
            for row, cell in enumerate(cells):
                if isinstance(cell, RunLengths):
                    counts = cell.counts
                    texts.append(counts if isinstance(counts, str) else _compressed(counts, cell.size, len(texts)))
                    sides += (cell.size.width, cell.size.height)
                else:
                    others[row] = cell
            size = np.array(sides, float).clip(0, MOST_MASK_PIXELS + 1).astype(np.int64).reshape(-1, 2).T
            checked = Masks.of(texts, size.copy())
        except BadMask as error:
            rows = [row for row in range(len(texts) + len(others) + 1) if row not in others]
            raise InputError(f"{where(rows[error.row])}: the mask {error.fault}. Save it again, in full.") from None
        outlines = np.full(len(texts) + len(others), None, object)
        if not others:
            return cls(checked, outlines)
        is_encoded = np.ones(len(outlines), bool)
        for row, outline in others.items():
            outlines[row] = outline
            is_encoded[row] = False
        # Every other row takes a blank that is put after the checked masks.
        blank = Masks(np.array([""], object), np.zeros((2, 1), np.int64), np.zeros(1), np.zeros((4, 1)))
        positions = np.where(is_encoded, np.cumsum(is_encoded) - 1, len(texts))
        return cls(Masks.concatenate([checked, blank]).take(positions), outlines)

    @property
    def is_encoded(self) -> Array:
        return self.encoded.size[0] > 0

    def take(self, rows: Array) -> Self:
        return type(self)(self.encoded.take(rows), self.outlines[rows])

    def bounds(self) -> Array:
        """Return (4, n): left, top, right and bottom. They are NaN for a row that has neither runs nor polygons."""
        bounds = np.where(self.is_encoded, self.encoded.bounds(), np.nan)
        for row in np.flatnonzero(~self.is_encoded):
            outline = self.outlines[row]
            if isinstance(outline, list) and all(len(polygon) >= 2 and len(polygon) % 2 == 0 for polygon in outline):
                points = np.concatenate(outline).reshape(-1, 2)
                bounds[:, row] = [*points.min(axis=0), *points.max(axis=0)]
        return bounds

    def as_rotated(self) -> "WrittenRotated | None":
        """Return the same shapes as rotated boxes, if every one is a single polygon of four corners."""
        for outline in self.outlines:
            if not isinstance(outline, list) or len(outline) != 1 or len(outline[0]) != 8:
                return None
        return WrittenRotated(np.array([outline[0] for outline in self.outlines]).reshape(-1, 4, 2))


@dataclass(frozen=True, eq=False)
class WrittenRotated:
    """Rotated boxes, by their corners; and by their angles too, if that is how they were given."""

    corners: Array
    """(n, 4, 2). They are NaN for a row that has only an upright box."""
    with_angles: Array | None = None
    """(5, n): centre, width, height and angle."""
    angles: str = "radians"
    """Which of ``ANGLES`` the corners follow."""

    @classmethod
    def of_angles(cls, numbers: Array, angles: str | None = None) -> Self:
        """Return the boxes (5, n). Unless it is said, angles are clockwise, and in degrees only if they must be."""
        if angles is None:
            angles = "degrees" if (np.abs(numbers[4]) > 2.01 * np.pi).any() else "radians"
        _, radians_in_a_unit = ANGLES[angles]
        with np.errstate(invalid="ignore"):  # an infinity gives NaN, which is refused later
            return cls(corners_of(numbers[:4], numbers[4] * radians_in_a_unit), numbers, angles)

    def read_as(self, angles: str | None) -> Self:
        """Return the boxes with their angles understood in another way, if they have angles."""
        if angles is None or self.with_angles is None:
            return self
        return self.of_angles(self.with_angles, angles)

    def take(self, rows: Array) -> Self:
        with_angles = None if self.with_angles is None else self.with_angles[:, rows]
        return replace(self, corners=self.corners[rows], with_angles=with_angles)

    def bounds(self) -> Array:
        return RotatedBoxes(self.corners).bounds()

    def as_masks(self) -> WrittenMasks:
        cells = [None if np.isnan(corners).all() else [corners.ravel()] for corners in self.corners]
        return WrittenMasks.of(cells, str)


@dataclass(frozen=True, eq=False)
class WrittenPoses:
    """Keypoints, with what the file says of their skeleton."""

    points: Array
    """(n, k, 3), as in ``Poses``."""
    names: tuple[str, ...] = ()
    limbs: Limbs = ()

    @classmethod
    def of(cls, rows: Sequence[Sequence[float] | None], where: Where, count: int = 0) -> Self:
        """Return rows of x, y and a flag for each of ``count`` keypoints, or else for as many as the first has.

        A row without any has no labelled points.
        """
        count = count or next(len(row) for row in rows if row) // 3
        if not 0 < count <= MOST_KEYPOINTS:
            raise InputError(f"{where(0)}: a pose must have from 1 to {MOST_KEYPOINTS:,} keypoints, each of 3 numbers.")
        points = np.zeros((len(rows), 3 * count))
        for position, row in enumerate(rows):
            if row and len(row) != 3 * count:
                raise InputError(
                    f"{where(position)} has {counted(len(row), 'number')} for its keypoints, where {count:,} keypoints "
                    f"have {3 * count:,}: an x, a y and a flag for each. Give every pose the same keypoints."
                )
            if row:
                points[position] = row
        return cls(points.reshape(len(rows), count, 3))

    def take(self, rows: Array) -> Self:
        return replace(self, points=self.points[rows])

    def bounds(self) -> Array:
        return extent(self.points).bounds()


WrittenShapes: TypeAlias = WrittenMasks | WrittenRotated | WrittenPoses
