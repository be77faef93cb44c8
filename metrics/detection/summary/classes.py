"""Which classes and sizes are hard?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd
import plotly.graph_objects as go

from ...core.text import ap_text, counted, quoted
from ...present.blocks import Block, Chart, Paragraph, Slot, Stat, long_table
from .. import figures
from ..evaluation import evaluate
from ..matching import match
from .base import DetectionSummary, iou_detail, map_stat
from .slices import SizeBreakdown, SliceBreakdown

_FEW = 10


@dataclass(frozen=True)
class ClassBreakdown(DetectionSummary):
    """AP for each class, and mAP for each size of object."""

    asks = "Which classes and sizes are hard?"

    @property
    def has_images(self) -> bool:
        return False

    @property
    def by_slice(self) -> SliceBreakdown:
        return SliceBreakdown(self.data, self.settings)

    @property
    def columns_shown(self) -> list[str]:
        return self.by_slice.columns_shown

    @property
    def aps(self) -> pd.Series:
        """Each class's AP, best first, without those that are undefined."""
        return self.result.per_class["ap"].dropna().sort_values(ascending=False, kind="stable")

    @property
    def lead(self) -> str:
        aps = self.aps
        if len(aps) < 2:
            return (
                f"The ground truth has objects of {counted(len(aps), 'class', 'classes')}, "
                "so there are none to compare."
            )
        zeros = int((aps == 0).sum())
        worst = f"{zeros:,} classes" if zeros > 1 else quoted(aps.index[-1])
        lead = (
            f"Under {self.protocol.title}, AP runs from {ap_text(aps.iloc[0])} for {quoted(aps.index[0])} down to "
            f"{ap_text(aps.iloc[-1])} for {worst}. Each class counts equally in mAP, however rare it is."
        )
        objects = self.result.per_class["objects"]
        rare = int((objects[aps.index] < _FEW).sum())
        if rare:
            lead += (
                f" {counted(rare, 'class has', 'classes have')} fewer than {_FEW} objects, too few for a reliable AP."
            )
        return lead

    @property
    def stats(self) -> list[Stat]:
        """Overall mAP, and mAP in each size range, even under a protocol that does not usually give those."""
        protocol = replace(self.protocol, sizes=True)
        mean = evaluate(self.data, protocol).mean
        is_counted = match(self.data, protocol).is_counted
        stats = [map_stat(protocol, mean["map"], chosen=True)]
        for row, size in enumerate(protocol.size_ranges, start=1):
            if self.data.measured:
                detail = f"{counted(is_counted[row].sum(), 'object')}, {size.words}"
            else:
                detail = "The images' sizes are unknown"
            stats.append(Stat(f"{size.name.title()} objects", ap_text(mean[f"map_{size.name}"]), detail))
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
        yield from self.by_slice.full()
        yield from SizeBreakdown(self.data, self.settings).full()
        yield Paragraph("Every class", "h2")
        yield Slot("class")
        yield from long_table("classes", self.class_table(), self.protocol.title, exact=self.exact_class_table())
