"""Why do two tools disagree? The five protocols, and the bridge between two of them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import pandas as pd
import plotly.graph_objects as go

from ...core.arrays import Json
from ...core.text import ap_text, signed_text
from ...present.summary import Block, Chart, Paragraph, Row, Slot, Stat, TableBlock
from .. import figures
from ..bridge import BridgeStep, bridge
from ..evaluation import evaluate, map_of
from ..protocols import PROTOCOLS, Protocol
from ..verdicts import judge
from .base import DetectionSummary, iou_detail


@dataclass(frozen=True)
class SideBySide(DetectionSummary):
    asks = "Why do two tools disagree?"

    def _means(self, key: str) -> dict[str, float]:
        protocol = self.settings.of(key)
        mean = evaluate(self.boxes, replace(protocol, sizes=protocol == self.protocol and protocol.sizes)).mean
        return {name: mean[name] for name in ("map", "map_50") if name in mean}

    def table(self) -> pd.DataFrame:
        rows = []
        for key in PROTOCOLS:
            one, means = self.settings.of(key), self._means(key)
            row = {"Protocol": one.title, "mAP": ap_text(means["map"]), "IoU": one.iou_words}
            at_half = {"mAP at IoU 0.5": ap_text(means["map_50"]) if "map_50" in means else ""}
            rows.append(row | at_half | {"As in": one.used_by})
        return pd.DataFrame(rows)

    def numbers(self) -> dict[str, Json]:
        return {"protocols": {key: self._means(key) for key in PROTOCOLS}}

    def full(self) -> Iterator[Block]:
        yield from (Paragraph("Five protocols", "h2"), TableBlock("protocols", self.table()))


@dataclass(frozen=True)
class Bridge(DetectionSummary):
    to: str = ""
    asks = SideBySide.asks

    @property
    def has_pictures(self) -> bool:
        return False

    @property
    def end(self) -> Protocol:
        start = self.protocol.key
        return self.settings.of(self.to or ("coco" if start == "yolov5" else "yolov5"))

    @property
    def steps(self) -> list[BridgeStep]:
        return bridge(self.boxes, self.protocol, self.end)

    @property
    def stats(self) -> list[Stat]:
        every = map(self.settings.of, PROTOCOLS)
        ends = (self.protocol.key, self.end.key)
        return [Stat(one.title, ap_text(map_of(self.boxes, one)), iou_detail(one), one.key in ends) for one in every]

    @property
    def lead(self) -> str:
        steps, start, end = self.steps, self.protocol.title, self.end.title
        if math.isnan(gap := steps[-1].map - steps[0].map):
            return "mAP is undefined under one of the two, because the truth has no object that counts there."
        both = f"On the same boxes, {start} gives {ap_text(steps[0].map)} and {end} gives {ap_text(steps[-1].map)}."
        if len(steps) == 1 or abs(gap) < 1e-12:
            return both
        change, step = max(((b.map - a.map, b) for a, b in pairwise(steps)), key=lambda pair: abs(pair[0]))
        words = step.words if step.words.startswith("AP") else step.words[0].lower() + step.words[1:]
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
        return figures.bridge_figure(self.steps, self.end.title)

    def credit_figure(self) -> go.Figure:
        first, last = (
            judge(self.boxes, one.at(self.settings.iou)).heights(one.area, None) for one in (self.protocol, self.end)
        )
        return figures.credit_figure([self.protocol.title, self.end.title], [first, last])

    @property
    def credit_words(self) -> str:
        return f"The area that each credits at an IoU of {self.settings.iou:g}, as a mean over the classes."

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
        yield TableBlock("protocols", SideBySide(self.boxes, as_printed).table())

    def brief(self) -> Iterator[Block]:
        yield from (Paragraph(self.lead), TableBlock("bridge", self.table()))
