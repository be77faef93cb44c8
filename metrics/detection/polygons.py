"""Outlines, as flat lists of x1, y1, x2, y2 and so on."""

import math
from collections.abc import Sequence


def rotated_corners(xywh: Sequence[float], radians: float, about: tuple[float, float]) -> list[float]:
    """Return the corners of an upright box, after it has been turned clockwise on screen about a point."""
    left, top, width, height = xywh
    if not math.isfinite(radians):
        return [math.nan] * 8
    cos = math.cos(radians)
    sin = math.sin(radians)
    corners = []
    for x, y in ((left, top), (left + width, top), (left + width, top + height), (left, top + height)):
        dx = x - about[0]
        dy = y - about[1]
        corners += [about[0] + dx * cos - dy * sin, about[1] + dx * sin + dy * cos]
    return corners
