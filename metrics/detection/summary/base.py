"""What every question about a detector shares."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import ClassVar

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...core.arrays import Json
from ...core.errors import counted
from ...core.text import ap_text, interval_text
from ...core.thresholds import Choice, Rule, brief_threshold, choose
from ...present import standalone
from ...present.summary import Block, Gallery, Summary
from .. import figures
from ..advice import advice
from ..data import DetectionData, Detectors
from ..evaluation import DetectionResult, evaluate
from ..protocols import Protocol, protocol_of
from ..resampling import AT_THIS_SIZE, resampled
from ..scenes import Highlight, scene
from ..verdicts import Verdicts, judge


@dataclass(frozen=True)
class DetectionSettings:
    protocol: str = "coco"
    iou: float = 0.5
    """At which boxes are judged. A protocol with one IoU takes this one."""
    only_that_iou: bool = False
    """Whether a protocol with ten takes it too."""
    max_detections: int | None = None
    confidence: float | None = None
    """Set by hand. Without it, the rule chooses."""
    rule: Rule = field(default_factory=Rule)
    label: str = ""
    title: str = ""
    cross_validate: bool = True
    """Whether a confidence that a rule chose is judged by cross-validation."""

    def of(self, key: str) -> Protocol:
        keeps_ten = len(protocol_of(key).ious) > 1 and not self.only_that_iou
        return protocol_of(key, None if keeps_ten else self.iou, self.max_detections)


def iou_detail(protocol: Protocol) -> str:
    return f"at IoU {protocol.iou_words}" if len(protocol.ious) == 1 else "over IoU 0.50 to 0.95"


@dataclass(frozen=True)
class DetectionSummary(Summary):
    boxes: DetectionData
    settings: DetectionSettings
    asks: ClassVar[str]

    @property
    def protocol(self) -> Protocol:
        return self.settings.of(self.settings.protocol)

    @property
    def single(self) -> Protocol:
        """The protocol, at the one IoU at which boxes are judged."""
        return self.protocol.at(self.settings.iou)

    @property
    def result(self) -> DetectionResult:
        return evaluate(self.boxes, self.protocol)

    @property
    def verdicts(self) -> Verdicts:
        return judge(self.boxes, self.single)

    @property
    def class_names(self) -> list[str]:
        """Of those with objects or detections."""
        return sorted(evaluate(self.boxes, self.single).per_class.index, key=str.casefold)

    @property
    def label(self) -> int | None:
        name = self.settings.label
        return self.boxes.classes.index(name) if name and name in self.class_names else None

    @property
    def class_aps(self) -> pd.Series:
        """At the one IoU, best first, without those that are undefined."""
        return evaluate(self.boxes, self.single).per_class["ap"].dropna().sort_values(ascending=False, kind="stable")

    @property
    def choice(self) -> Choice:
        curve, given = self.verdicts.curve(None), self.settings.confidence
        return choose(curve, self.settings.rule) if given is None else Choice(curve.at(given))

    @property
    def score_range(self) -> tuple[float, float]:
        finite = (score := self.verdicts.curve(None).thresholds)[np.isfinite(score)]
        return float(math.floor(finite.min(initial=0))), float(math.ceil(finite.max(initial=1)))

    @property
    def confidence(self) -> float:
        """For pictures. Where nothing is right, a rule keeps nothing, and yet those boxes are the ones to look at."""
        if self.settings.confidence is None and not self.choice.point.tp:
            return self.score_range[0]
        return self.choice.point.threshold

    @property
    def confidence_text(self) -> str:
        return brief_threshold(self.verdicts.curve(None), self.confidence)

    def gallery(self, spots: list[Highlight]) -> Gallery:
        side = 720 if len(spots) == 1 else 480
        return Gallery([scene(self.boxes, self.single, self.confidence, spot, side) for spot in spots])

    @property
    def has_pictures(self) -> bool:
        return bool(self.boxes.image_store.files)

    @property
    def counts(self) -> dict[str, int]:
        objects = int(self.result.per_class["objects"].sum())
        return {"images": len(self.boxes.images), "objects": objects, "detections": len(self.boxes.found.score)}

    def heading(self) -> tuple[str, str]:
        sizes = map(counted, self.counts.values(), ("picture", "object", "detection"))
        return self.settings.title or self.asks, " · ".join([self.boxes.name, *sizes])

    def class_table(self) -> pd.DataFrame:
        table = self.result.per_class.sort_values("ap", ascending=False, kind="stable")
        columns = {"Class": table.index} | {name.title(): table[name].map("{:,}".format) for name in table.columns[:2]}
        columns["AP"] = table["ap"].map(ap_text)
        if len(self.protocol.ious) > 1:
            at_one = evaluate(self.boxes, self.single).per_class["ap"]
            columns[f"AP at IoU {self.settings.iou:g}"] = at_one[table.index].map(ap_text)
        return pd.DataFrame(columns).reset_index(drop=True)

    def curve_figure(self) -> go.Figure:
        label, aps = self.label, self.class_aps
        name = (
            f"mAP {ap_text(aps.mean())}"
            if label is None
            else f"AP {ap_text(aps.get(self.boxes.classes[label], math.nan))}"
        )
        heights, curve = (
            self.verdicts.heights(self.protocol.area, label),
            None if label is None else self.verdicts.curve(label),
        )
        return figures.curve_figure(heights, f"Area: {name}", curve)

    def headline(self) -> dict[str, float]:
        return {f"mAP ({self.protocol.title})": self.result.mean["map"]}

    def standalone_figure(self, band: bool = False) -> go.Figure:
        """Resampling keeps no curves, so the interval is given in words."""
        protocol, value = self.protocol, ap_text(self.result.mean["map"])
        if band:
            (ends,) = resampled(Detectors((self.boxes,)), replace(protocol, sizes=False)).intervals.values()
            value += f" (95% interval {interval_text(ends)}, {AT_THIS_SIZE})"
        which = "the mean over classes" if self.label is None else self.boxes.classes[self.label]
        title = self.settings.title or f"Precision and recall at IoU {self.settings.iou:g}: {which}"
        scope = "" if self.label is None else "All classes: "
        subtitle = f"{scope}{protocol.title} mAP {value} {iou_detail(protocol)} · {self.heading()[1]}"
        return standalone.titled(self.curve_figure(), title, subtitle)

    def numbers(self) -> dict[str, Json]:
        return {}

    def brief(self) -> Iterator[Block]:
        return self.full()

    @property
    def advice(self) -> list[str]:
        return advice(self.boxes, self.protocol).corrections

    def notes(self) -> list[str]:
        return [*chain(*advice(self.boxes, self.protocol)), *self.result.notes]

    def used(self) -> dict[str, str]:
        protocol = self.protocol
        return {
            "Protocol": protocol.title,
            "IoU": protocol.iou_words,
            "Detections kept": "all" if protocol.kept is None else f"{protocol.kept:,} for each picture and class",
            "Boxes are judged at": f"an IoU of {self.settings.iou:g} and a confidence of {self.confidence_text}",
        }
