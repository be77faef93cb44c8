"""What every question about a detector shares."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import ClassVar

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...core.arrays import Json
from ...core.errors import InputError
from ...core.text import ap_text, counted, interval_text
from ...core.thresholds import Choice, Rule, brief_threshold
from ...present import standalone
from ...present.blocks import Block, Gallery, Stat
from ...present.summary import Summary
from ...tables.conditions import conditions
from .. import figures
from ..advice import advice
from ..data import DetectionData, Detectors
from ..evaluation import DetectionResult, evaluate
from ..protocols import Protocol, protocol_for, protocol_of, size_ranges, usual_protocols
from ..resampling import AT_THIS_SIZE, resampled
from ..scenes import Highlight, scene
from ..thresholds import Policy, Thresholds, choice_for_all, split_of, thresholds
from ..verdicts import Verdicts, judge


@dataclass(frozen=True)
class DetectionSettings:
    """What a user has chosen about how a detector is scored and shown."""

    protocol: str = ""
    """Without one, the data's own."""
    iou: float = 0.5
    """At which detections are judged. A protocol with one IoU takes this one."""
    only_that_iou: bool = False
    """Whether a protocol with ten takes it too."""
    max_detections: int | None = None
    confidence: float | None = None
    """Set by hand. Without it, the rule chooses."""
    rule: Rule = field(default_factory=Rule)
    label: str = ""
    title: str = ""
    story: str = ""
    """What the data is and whose, if it is a sample."""
    cross_validate: bool = True
    """Whether a confidence that a rule chose is judged by cross-validation."""
    per_class: bool = False
    """Whether the rule chooses a confidence for each class."""
    choose_on: tuple[str, ...] = ()
    """Conditions for the images on which it chooses."""
    by: str = ""
    """The column of the metadata that slices the images."""
    sizes: tuple[float, ...] = ()
    """The sides in pixels that divide the user's own size ranges."""

    @property
    def policy(self) -> Policy:
        return Policy(self.rule, self.confidence, self.per_class, self.choose_on, confirms=self.cross_validate)

    def under(self, policy: Policy | None) -> "DetectionSettings":
        """Return the settings with a policy's way of choosing thresholds, if there is one."""
        if policy is None:
            return self
        return replace(
            self, rule=policy.rule, confidence=policy.at, per_class=policy.per_class, choose_on=policy.choose_on
        )

    def check(self, key: str = "") -> None:
        """Refuse a protocol, an IoU threshold or a cap that no data could make right."""
        protocol_of(key or self.protocol or "coco", self.iou, self.max_detections)
        if self.sizes:
            size_ranges(self.sizes)

    def protocol_for(self, data: DetectionData, key: str = "") -> Protocol:
        """Return the protocol of this key, or else the chosen one, for this data and under these settings."""
        usual = protocol_for(data, key or self.protocol)
        keeps_its_ious = len(usual.ious) > 1 and not self.only_that_iou
        iou = None if keeps_its_ious else self.iou
        return protocol_for(data, usual.key, iou, self.max_detections)


def iou_detail(protocol: Protocol) -> str:
    """Return the words that say at which IoU thresholds a protocol's mAP is measured."""
    if len(protocol.ious) == 1:
        return f"at {protocol.overlap} {protocol.iou_words}"
    return f"over {protocol.overlap} 0.50 to 0.95"


def map_stat(protocol: Protocol, value: float, chosen: bool = False) -> Stat:
    """Return the card for a protocol's mAP."""
    return Stat(protocol.map_name, ap_text(value), f"{protocol.title}, {iou_detail(protocol)}", chosen)


@dataclass(frozen=True)
class DetectionSummary(Summary):
    """The answer to one question about one detector."""

    data: DetectionData
    settings: DetectionSettings
    asks: ClassVar[str]

    @property
    def protocol(self) -> Protocol:
        return self.settings.protocol_for(self.data)

    @property
    def standard(self) -> Protocol:
        """The data's own protocol, whichever is chosen: COCO's, unless that cannot or should not score it."""
        return self.settings.protocol_for(self.data, usual_protocols(self.data)[0])

    @property
    def overlap(self) -> str:
        """What the overlap of this shape is called."""
        return self.standard.overlap

    @cached_property
    def other_shapes(self) -> dict[str, DetectionResult | InputError]:
        """The result for each other shape that the files have, or why it cannot be scored."""
        results: dict[str, DetectionResult | InputError] = {}
        for key in self.data.stated_shapes:
            if key != self.data.geometry.key:
                other = self.data.in_shape(key)
                try:
                    results[key] = evaluate(other, self.settings.protocol_for(other))
                except InputError as error:
                    results[key] = error
        return results

    @property
    def single(self) -> Protocol:
        """The protocol, at the one IoU at which detections are judged."""
        return self.protocol.at(self.settings.iou)

    @property
    def result(self) -> DetectionResult:
        return evaluate(self.data, self.protocol)

    @property
    def verdicts(self) -> Verdicts:
        return judge(self.data, self.single)

    @property
    def class_names(self) -> list[str]:
        """The classes with objects or detections, in alphabetical order."""
        return sorted(evaluate(self.data, self.single).per_class.index, key=str.casefold)

    @property
    def label(self) -> int | None:
        """The class that is chosen, or None for all of them."""
        name = self.settings.label
        if name and name in self.class_names:
            return self.data.classes.index(name)
        return None

    @property
    def class_aps(self) -> pd.Series:
        """Each class's AP at the one IoU, best first, without those that are undefined."""
        return evaluate(self.data, self.single).per_class["ap"].dropna().sort_values(ascending=False, kind="stable")

    @property
    def choice(self) -> Choice:
        """The confidence threshold that was set by hand, or else the one that the rule chooses."""
        return choice_for_all(self.data, self.single, self.settings.policy)

    @property
    def thresholds(self) -> Thresholds:
        return thresholds(self.data, self.single, self.settings.policy)

    @property
    def columns_shown(self) -> list[str]:
        """The columns of the metadata that the answer shows something of. A link carries these, and no other."""
        split = split_of(self.data, self.settings.policy)
        return [one.column for one in conditions(split.choose_on, self.data.metadata.columns.whole)] if split else []

    @property
    def score_range(self) -> tuple[float, float]:
        """Whole numbers between which every finite score lies. They take in at least 0 to 1."""
        scores = self.verdicts.curve(None).thresholds
        finite = scores[np.isfinite(scores)]
        return float(math.floor(finite.min(initial=0))), float(math.ceil(finite.max(initial=1)))

    @property
    def confidence(self) -> float:
        """The confidence at which images are drawn.

        Where there is no true positive, a rule keeps nothing, and yet those detections are the ones to look at.
        """
        if self.settings.confidence is None and not self.choice.point.tp:
            return self.score_range[0]
        return self.choice.point.threshold

    @property
    def confidence_text(self) -> str:
        return brief_threshold(self.verdicts.curve(None), self.confidence)

    def gallery(self, highlights: list[Highlight]) -> Gallery:
        """Return a scene for each highlight."""
        side = 720 if len(highlights) == 1 else 480
        return Gallery([scene(self.data, self.single, self.confidence, highlight, side) for highlight in highlights])

    @property
    def has_images(self) -> bool:
        return bool(self.data.image_store.files)

    @property
    def counts(self) -> dict[str, int]:
        objects = int(self.result.per_class["objects"].sum())
        return {"images": len(self.data.images), "objects": objects, "detections": len(self.data.detections.score)}

    def heading(self) -> tuple[str, str]:
        sizes = map(counted, self.counts.values(), ("image", "object", "detection"))
        parts = [self.data.name, *sizes]
        if self.data.other_geometries:
            parts.append(f"scored by {self.data.geometry.plural}")
        return self.settings.title or self.asks, " · ".join(parts)

    def class_table(self) -> pd.DataFrame:
        """Return each class's counts and AP as text, best first."""
        table = self.result.per_class.sort_values("ap", ascending=False, kind="stable")
        columns = {
            "Class": table.index,
            "Objects": table["objects"].map("{:,}".format),
            "Detections": table["detections"].map("{:,}".format),
            "AP": table["ap"].map(ap_text),
        }
        if len(self.protocol.ious) > 1:
            at_one_iou = evaluate(self.data, self.single).per_class["ap"]
            columns[f"AP at {self.overlap} {self.settings.iou:g}"] = at_one_iou[table.index].map(ap_text)
        return pd.DataFrame(columns).reset_index(drop=True)

    def exact_class_table(self) -> pd.DataFrame:
        """Return the same with every digit, for a download."""
        table = self.result.per_class.sort_values("ap", ascending=False, kind="stable")
        table = table.assign(at_one_iou=evaluate(self.data, self.single).per_class["ap"])
        table = table[["objects", "detections", "ap", "at_one_iou"]].reset_index()
        titles = self.class_table().columns
        return table.iloc[:, : len(titles)].set_axis(titles, axis=1)

    def curve_figure(self) -> go.Figure:
        """Return the chart of the chosen class's curve and area, or of the mean area over all classes."""
        label = self.label
        heights = self.verdicts.heights(self.protocol.area, label)
        if label is None:
            return figures.curve_figure(heights, f"Area: {self.single.map_name} {ap_text(self.class_aps.mean())}", None)
        ap = self.class_aps.get(self.data.classes[label], math.nan)
        return figures.curve_figure(heights, f"Area: AP {ap_text(ap)}", self.verdicts.curve(label))

    def headline(self) -> dict[str, float]:
        return {f"mAP ({self.protocol.title})": self.result.mean["map"]}

    def standalone_figure(self, band: bool = False) -> go.Figure:
        """Return the curve with its titles. Resampling keeps no curves, so any interval is given in words."""
        protocol = self.protocol
        value = ap_text(self.result.mean["map"])
        if band:
            (ends,) = resampled(Detectors((self.data,)), replace(protocol, sizes=False)).intervals.values()
            value += f" (95% interval {interval_text(ends)}, {AT_THIS_SIZE})"
        which = "the mean over classes" if self.label is None else self.data.classes[self.label]
        title = self.settings.title or f"Precision and recall at {self.overlap} {self.settings.iou:g}: {which}"
        scope = "" if self.label is None else "All classes: "
        subtitle = f"{scope}{protocol.title} {protocol.map_name} {value} · {self.heading()[1]}"
        return standalone.titled(self.curve_figure(), title, subtitle)

    def numbers(self) -> dict[str, Json]:
        return {}

    def terse(self) -> Iterator[Block]:
        return self.full()

    @property
    def advice(self) -> list[str]:
        return advice(self.data, self.protocol).corrections

    def notes(self) -> list[str]:
        return [*chain(*advice(self.data, self.protocol)), *self.result.notes]

    def used(self) -> dict[str, str]:
        protocol = self.protocol
        kept = "all"
        if protocol.max_detections is not None:
            kept = f"{protocol.max_detections:,} for {protocol.cap_words}"
        judged_at = f"{self.overlap} threshold {self.settings.iou:g}, confidence threshold {self.confidence_text}"
        about = {"Sample": self.settings.story} if self.settings.story else {}
        return about | {
            "Shape": self.data.geometry.plural,
            "Protocol": protocol.title,
            self.overlap: protocol.iou_words,
            "Detections kept": kept,
            "Detections are judged at": judged_at,
        }
