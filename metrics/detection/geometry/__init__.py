"""The kinds of shape that a detector can report. To add one, write a module like ``boxes.py`` and list it here."""

from .boxes import BoxGeometry
from .declaration import AnyGeometry

GEOMETRIES: dict[str, type[AnyGeometry]] = {geometry.key: geometry for geometry in (BoxGeometry,)}
"""Those that a link can hold, by their keys."""
