"""Large libraries, imported at their first use, so that a small job starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["coco_mask", "contourpy", "go", "msgspec", "nw", "pd", "pl", "shapely"]


class _LazyModule:
    """Stands for a module, and imports it when one of its attributes is first read."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> object:
        return getattr(import_module(self._module), name)


if TYPE_CHECKING:
    import contourpy
    import hotcoco.mask as coco_mask
    import msgspec
    import narwhals as nw
    import pandas as pd
    import plotly.graph_objects as go
    import polars as pl
    import shapely
else:
    coco_mask = _LazyModule("hotcoco.mask")
    contourpy = _LazyModule("contourpy")
    shapely = _LazyModule("shapely")
    go = _LazyModule("plotly.graph_objects")
    msgspec = _LazyModule("msgspec")
    nw = _LazyModule("narwhals")
    pd = _LazyModule("pandas")
    pl = _LazyModule("polars")
