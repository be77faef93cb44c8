"""Why do two tools disagree? Every protocol, and the bridge between two of them or between two shapes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import pandas as pd
import plotly.graph_objects as go

from ...core.arrays import Json
from ...core.text import ap_text, signed_text
from ...present.blocks import Block, Chart, Paragraph, Row, Slot, Stat, TableBlock
from .. import figures
from ..bridge import BridgeStep, bridge, bridge_to_shape
from ..data import DetectionData
from ..evaluation import evaluate, map_of
from ..protocols import PROTOCOLS, Protocol, usual_protocols
from ..verdicts import judge
from .base import DetectionSummary, iou_detail


@dataclass(frozen=True)
class SideBySide(DetectionSummary):
    """A detector's mAP under every protocol."""

    asks = "Why do two tools disagree?"

    def _means(self, key: str) -> dict[str, float]:
        """Return a protocol's ``map``, and its ``map_50`` if it has one."""
        protocol = self.settings.protocol_for(self.data, key)
        if protocol != self.protocol:  # the chosen protocol's whole result is known already
            protocol = replace(protocol, sizes=False)
        mean = evaluate(self.data, protocol).mean
        return {name: mean[name] for name in ("map", "map_50") if name in mean}

    def table(self) -> pd.DataFrame:
        rows = []
        for key in usual_protocols(self.data):
            protocol = self.settings.protocol_for(self.data, key)
            means = self._means(key)
            at_half = ap_text(means["map_50"]) if "map_50" in means else ""
            row = {
                "Protocol": protocol.title,
                "mAP": ap_text(means["map"]),
                self.overlap: protocol.iou_words,
                f"mAP at {self.overlap} 0.5": at_half,
                "As in": protocol.used_by,
            }
            rows.append(row)
        return pd.DataFrame(rows)

    def numbers(self) -> dict[str, Json]:
        return {"protocols": {key: self._means(key) for key in usual_protocols(self.data)}}

    def full(self) -> Iterator[Block]:
        yield Paragraph("Every protocol", "h2")
        yield TableBlock("protocols", self.table())


@dataclass(frozen=True)
class Bridge(DetectionSummary):
    """The way from the chosen protocol's mAP to that of ``to``, a rule at a time. That is a protocol or a shape."""

    to: str = ""
    asks = SideBySide.asks

    @property
    def has_images(self) -> bool:
        return False

    @property
    def end_data(self) -> DetectionData:
        """The data in the shape at which the bridge ends."""
        return self.data if self.to in PROTOCOLS else self.data.in_shape(self.to)

    @property
    def end(self) -> Protocol:
        """The protocol at which the bridge ends. Unless one is asked for, it is one that often causes surprise."""
        key = self.to
        if not key:
            others = [key for key in usual_protocols(self.data) if key != self.protocol.key]
            likeliest = ["coco"] if self.protocol.is_federated else ["yolov5", "coco", "ultralytics"]
            key = next((key for key in likeliest if key in others), self.protocol.key)
        elif key not in PROTOCOLS:
            key = self.protocol.key
        return self.settings.protocol_for(self.end_data, key)

    @property
    def changes_shape(self) -> bool:
        return self.end_data is not self.data

    @property
    def end_key(self) -> str:
        """What ``to`` would be, to ask for this bridge."""
        return self.to if self.changes_shape else self.end.key

    @property
    def titles(self) -> tuple[str, str]:
        """What the two ends are called."""
        if self.changes_shape:
            return self.data.geometry.plural.capitalize(), self.end_data.geometry.plural.capitalize()
        return self.protocol.title, self.end.title

    @property
    def steps(self) -> list[BridgeStep]:
        if self.changes_shape:
            return bridge_to_shape(self.data, self.protocol, self.end_data, self.end)
        return bridge(self.data, self.protocol, self.end)

    @property
    def stats(self) -> list[Stat]:
        every = [self.settings.protocol_for(self.data, key) for key in usual_protocols(self.data)]
        ends = (self.protocol.key, self.end.key)
        return [Stat(one.title, ap_text(map_of(self.data, one)), iou_detail(one), one.key in ends) for one in every]

    @property
    def lead(self) -> str:
        steps = self.steps
        start, end = self.titles
        gap = steps[-1].map - steps[0].map
        if math.isnan(gap):
            return "mAP is undefined under one of the two, because the ground truth has no object that counts there."
        if self.changes_shape:
            return (
                f"Under {self.protocol.title}, the same detections get {ap_text(steps[0].map)} "
                f"by their {start.lower()} and {ap_text(steps[-1].map)} by their {end.lower()}: "
                f"a gap of {signed_text(gap)}."
            )
        both = (
            f"On the same detections, {start} gives {ap_text(steps[0].map)} and {end} gives {ap_text(steps[-1].map)}."
        )
        if len(steps) == 1 or abs(gap) < 1e-12:
            return both
        changes = [after.map - before.map for before, after in pairwise(steps)]
        change = max(changes, key=abs)
        words = steps[1 + changes.index(change)].words
        if not words.startswith(("AP", "OKS")):
            words = words[0].lower() + words[1:]
        if signed_text(change) == signed_text(gap):
            cause = f"One rule makes all of that gap of {signed_text(gap)}"
        elif 0 < change / gap < 1:
            cause = f"One rule makes {signed_text(change)} of that gap of {signed_text(gap)}"
        else:
            cause = f"Their rules pull both ways, and leave a gap of {signed_text(gap)}. "
            cause += f"The strongest makes {signed_text(change)}"
        return f"{both} {cause}: under {end}, {words}"

    def table(self) -> pd.DataFrame:
        steps = self.steps
        changes = ["", *(signed_text(after.map - before.map) for before, after in pairwise(steps))]
        columns = {"Step": [step.words for step in steps], "Change": changes}
        return pd.DataFrame(columns | {"mAP": [ap_text(step.map) for step in steps]})

    def figure(self) -> go.Figure:
        return figures.bridge_figure(self.steps, self.titles[1])

    def credit_figure(self) -> go.Figure:
        """Return a chart of the area that both protocols credit, and of what only one does."""
        ends = [(self.data, self.protocol), (self.end_data, self.end)]
        heights = [judge(data, protocol.at(self.settings.iou)).heights(protocol.area, None) for data, protocol in ends]
        return figures.credit_figure(list(self.titles), heights)

    @property
    def credit_words(self) -> str:
        return f"The area that each credits at an {self.overlap} of {self.settings.iou:g}, as a mean over the classes."

    def numbers(self) -> dict[str, Json]:
        return {"bridge": [{"step": step.words, "map": step.map} for step in self.steps]}

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.lead, "lead")
        yield self.stats
        yield Slot("controls")
        credit = [Chart("credit", self.credit_figure()), Paragraph(self.credit_words, "small")]
        yield Row([[Chart("bridge", self.figure())], credit])
        yield TableBlock("bridge", self.table())
        yield Slot("which_ap")
        yield Paragraph("As each tool prints it", "h2")
        as_printed = replace(self.settings, iou=0.5, only_that_iou=False)
        yield TableBlock("protocols", SideBySide(self.data, as_printed).table())

    def terse(self) -> Iterator[Block]:
        yield Paragraph(self.lead)
        yield TableBlock("bridge", self.table())
