"""A shape as lines, which any renderer can draw without knowing what kind of shape it is."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self


class Stroke(NamedTuple):
    """Points that are joined into a closed outline or an open line, or are shown as dots."""

    kind: Literal["outline", "line", "dots"]
    points: Sequence[tuple[float, float]]
    """Each one's x and y."""


class Drawing(NamedTuple):
    """One shape: its strokes, and the box around them at which its tag is put."""

    box: tuple[float, float, float, float]
    """Left, top, width and height."""
    strokes: tuple[Stroke, ...] = ()
    """Without any, the box itself is drawn."""

    @classmethod
    def of(cls, *strokes: Stroke) -> Self:
        """Return the drawing of these strokes, which must have a point between them."""
        xs = [x for stroke in strokes for x, _ in stroke.points]
        ys = [y for stroke in strokes for _, y in stroke.points]
        return cls(box=(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)), strokes=strokes)

    def moved(self, right: float, down: float) -> "Drawing":
        """Return the drawing in another place."""
        left, top, width, height = self.box
        strokes = (Stroke(kind, [(x + right, y + down) for x, y in points]) for kind, points in self.strokes)
        return Drawing((left + right, top + down, width, height), tuple(strokes))

    def in_shares_of(self, image_width: float, image_height: float) -> "Drawing":
        """Return the drawing with every length as a share of an image of this size."""
        left, top, width, height = self.box
        box = (left / image_width, top / image_height, width / image_width, height / image_height)
        strokes = []
        for stroke in self.strokes:
            points = [(x / image_width, y / image_height) for x, y in stroke.points]
            strokes.append(Stroke(stroke.kind, points))
        return Drawing(box, tuple(strokes))
