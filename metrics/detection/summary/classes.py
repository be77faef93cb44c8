"""Which classes and sizes are hard?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd
import plotly.graph_objects as go

from ...core.errors import counted, quoted
from ...core.text import ap_text
from ...present.summary import Block, Chart, Paragraph, Slot, Stat, long_table
from .. import figures
from ..evaluation import evaluate
from ..matching import SIZES, match
from .base import DetectionSummary, iou_detail

_SIDES = {"small": "up to 32 × 32 pixels", "medium": "up to 96 × 96", "large": "beyond 96 × 96"}
_FEW = 10


@dataclass(frozen=True)
class ClassBreakdown(DetectionSummary):
    asks = "Which classes and sizes are hard?"

    @property
    def has_pictures(self) -> bool:
        return False

    @property
    def aps(self) -> pd.Series:
        return self.result.per_class["ap"].dropna().sort_values(ascending=False, kind="stable")

    @property
    def lead(self) -> str:
        aps, objects = self.aps, self.result.per_class["objects"]
        if len(aps) < 2:
            return f"The truth has objects of {counted(len(aps), 'class', 'classes')}, so there are none to compare."
        zeros, few = int((aps == 0).sum()), int((objects[aps.index] < _FEW).sum())
        worst = f"{zeros:,} classes" if zeros > 1 else quoted(aps.index[-1])
        caution = f" With under {_FEW} objects, the AP of {counted(few, 'class', 'classes')} is rough." if few else ""
        return (
            f"Under {self.protocol.title}, AP runs from {ap_text(aps.iloc[0])} for {quoted(aps.index[0])} down to "
            f"{ap_text(aps.iloc[-1])} for {worst}. Each class counts equally in mAP, however rare it is.{caution}"
        )

    @property
    def stats(self) -> list[Stat]:
        """COCO's sizes, under any protocol."""
        sized = replace(self.protocol, sizes=True)
        mean, objects = (
            evaluate(self.boxes, sized).mean,
            dict(zip(SIZES, match(self.boxes, sized).counted, strict=False)),
        )
        stats = [Stat(f"mAP, {sized.title}", ap_text(mean["map"]), iou_detail(sized), True)]
        for size, sides in _SIDES.items():
            count = (
                f"{objects[size].sum():,} objects, {sides}" if size in objects else "The pictures' sizes are unknown"
            )
            stats.append(Stat(f"{size.title()} objects", ap_text(mean.get(f"map_{size}", math.nan)), count))
        return stats

    def figure(self) -> go.Figure:
        return figures.class_figure(self.aps, self.settings.label, f"AP {iou_detail(self.protocol)}")

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.lead, "lead")
        yield self.stats
        yield Slot("controls")
        if self.aps.empty:
            return
        yield Chart("classes", self.figure())
        yield Paragraph("Every class", "h2")
        yield Slot("class")
        yield from long_table("classes", self.class_table(), self.protocol.title)
