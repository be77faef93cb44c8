"""The kinds of shape that a detector can report. To add one, write a module like ``boxes.py`` and list it here."""

from .boxes import BoxGeometry
from .declaration import AnyGeometry
from .keypoints import KeypointGeometry
from .masks import MaskGeometry
from .rotated import RotatedGeometry

GEOMETRIES: dict[str, type[AnyGeometry]] = {
    geometry.key: geometry for geometry in (BoxGeometry, MaskGeometry, KeypointGeometry, RotatedGeometry)
}
"""Those that an option can name and a link can hold, by their keys."""
