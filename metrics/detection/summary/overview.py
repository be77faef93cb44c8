"""How good is the detector?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...core.arrays import Array, Json
from ...core.curve import OperatingPoint
from ...core.errors import InputError
from ...core.text import ap_text, counted, listing, percent_text
from ...present.blocks import Appendix, Block, Chart, Details, Gallery, Paragraph, Row, Slot, Stat, TableBlock
from .. import figures
from ..advice import advice
from ..evaluation import DetectionResult, map_of
from ..protocols import Protocol, usual_protocols
from ..scenes import Highlight, telling_order
from .base import DetectionSummary, iou_detail, map_stat

_FREQUENCIES = ("rare", "common", "frequent")
_WHAT_MAP_IS = (
    "Mean average precision (mAP) grades the detector in one number. It is high when the detector finds every object, "
    "places each closely, and is more confident of those than of its false alarms."
)
_TRADE = (
    "In use, only detections that reach a confidence threshold are kept. Lower it, and the detector finds more objects "
    "but raises more false alarms."
)


def _title(key: str, protocol: Protocol) -> str:
    """Return the title of one of a result's means, from a key such as map, map_50, map_small or mar_100."""
    measure, _, part = key.partition("_")
    if measure == "mar":
        return f"AR@{part}" if part.isdigit() else f"AR, {part} objects"
    if not part:
        return protocol.map_name
    if part.isdigit():
        return f"mAP{part}"
    return f"{protocol.map_name}, {part} {'classes' if part in _FREQUENCIES else 'objects'}"


@dataclass(frozen=True)
class Overview(DetectionSummary):
    """A detector's mAP, with its curve, its classes and one of its images."""

    image_name: str = ""
    """The name of the image to show. Without one, the most telling."""
    asks = "How good is the detector?"

    @property
    def lead(self) -> str:
        protocol = self.protocol
        value = self.result.mean["map"]
        if math.isnan(value):
            return "mAP is undefined, because the ground truth has no object that counts."
        scope = f"at an {self.overlap} threshold of {protocol.iou_words}"
        if len(protocol.ious) > 1:
            scope = f"and over {self.overlap} thresholds from 0.50 to 0.95"
        number = f"{protocol.title} mAP is {ap_text(value)} ({protocol.map_name})"
        return f"{number}, where 1 is perfect: the mean AP over the classes, {scope}."

    @property
    def point(self) -> OperatingPoint:
        """The outcomes at the confidence threshold."""
        return self.verdicts.curve(None).at(self.confidence)

    @property
    def outcome(self) -> str:
        """A sentence for someone who has never heard of mAP; or none, if nothing is found."""
        point = self.point
        if not point.tp:
            return ""
        return (
            f"At a confidence threshold of {self.confidence_text}, "
            f"it finds {percent_text(point.recall)} of the objects, "
            f"and {percent_text(point.precision)} of its detections are right."
        )

    @property
    def outcome_scope(self) -> str:
        """Where the counts come from, and the precision and recall that they make."""
        point = self.point
        return (
            f"TP and FP are the detections that reach this threshold, on all images. At {self.overlap} "
            f"{self.settings.iou:g}, precision is {percent_text(point.precision)} and recall "
            f"{percent_text(point.recall)}. mAP uses every detection."
        )

    @property
    def outcome_stats(self) -> list[Stat]:
        """The confidence threshold, and the counts that it gives."""
        point = self.point
        rule = self.settings.rule
        how = f"chosen for the best F{rule.targets[0]:g}" if rule.key == "f" else "chosen by your rule"
        if self.settings.confidence is not None:
            how = "set by hand"
        return [
            Stat("Confidence threshold", self.confidence_text, how),
            Stat("TP", f"{point.tp:,}", "found"),
            Stat("FP", f"{point.fp:,}", "false alarms"),
            Stat("FN", f"{point.fn:,}", "missed"),
        ]

    @property
    def shapes(self) -> dict[str, dict[str, float]]:
        """The means of each other shape that the files have."""
        return {key: result.mean for key, result in self.other_shapes.items() if isinstance(result, DetectionResult)}

    @property
    def stats(self) -> list[Stat]:
        """The protocol's mAP, then its mAP at the one IoU, its recall, and the mAP of other shapes and tools."""
        protocol = self.protocol
        mean = self.result.mean
        stats = [map_stat(protocol, mean["map"], chosen=True)]
        if len(protocol.ious) > 1:
            stats.append(map_stat(self.single, map_of(self.data, self.single)))
        recall_key = f"mar_{protocol.max_detections}"
        if recall_key in mean:
            stats.append(Stat(_title(recall_key, protocol), ap_text(mean[recall_key]), "average recall"))
        for key, other_mean in self.shapes.items():
            other = self.data.in_shape(key)
            stat = map_stat(self.settings.protocol_for(other), other_mean["map"])
            stats.append(stat._replace(label=f"{stat.label} of {other.geometry.plural}"))
        if "map_rare" in mean:
            return stats + [
                Stat(f"{part.title()} classes", ap_text(mean[f"map_{part}"]), protocol.map_name)
                for part in _FREQUENCIES
            ]
        usual = usual_protocols(self.data)
        for key in [key for key in ("voc07", "voc10") if key in usual] or usual:
            if key != protocol.key:
                beside = self.settings.protocol_for(self.data, key)
                stats.append(Stat(f"mAP, {beside.title}", ap_text(map_of(self.data, beside)), iou_detail(beside)))
        return stats

    def notes(self) -> list[str]:
        notes = super().notes()
        for key, result in self.other_shapes.items():
            if isinstance(result, InputError):
                notes.append(self.data.geometries[key].unscored(result))
        return notes

    @property
    def advice(self) -> list[str]:
        return [*super().advice, *advice(self.data, self.protocol).warnings]

    @property
    def image_order(self) -> Array:
        """The images with an object or a detection of the class, the most telling first."""
        order = telling_order(self.data)
        label = self.label
        truth = self.data.truth
        if label is None:
            return order
        with_objects = np.isin(order, truth.image[truth.label == label])
        with_detections = np.isin(order, self.verdicts.ranked.image[self.verdicts.of(label)])
        return np.append(order[with_objects], order[with_detections & ~with_objects])

    @property
    def image(self) -> int | None:
        """The image to show, or None if there is none."""
        if self.image_name in self.data.images:
            return self.data.images.index(self.image_name)
        images = self.image_order
        return int(images[0]) if len(images) else None

    def judged_image(self) -> Gallery:
        """Return the image to show, with its verdicts drawn on it."""
        image = self.image
        if image is None:
            return self.gallery([])
        return self.gallery([Highlight(image, label=self.label)])

    def class_figure(self) -> go.Figure:
        return figures.class_figure(self.class_aps, self.settings.label, f"AP at {self.overlap} {self.settings.iou:g}")

    def measures(self) -> pd.DataFrame:
        """Return each of the protocol's means; and where there are other shapes, a column for each."""
        if not self.shapes:
            means = [(_title(key, self.protocol), ap_text(value)) for key, value in self.result.mean.items()]
            return pd.DataFrame(means, columns=["Measure", "Mean"])
        rows: dict[str, dict[str, str]] = {}
        for shape, mean in {self.data.geometry.key: self.result.mean, **self.shapes}.items():
            for key, value in mean.items():
                row = rows.setdefault(key, {"Measure": _title(key, self.protocol)})
                row[self.data.geometries[shape].plural.capitalize()] = ap_text(value)
        return pd.DataFrame(rows.values()).fillna("")

    @property
    def area_words(self) -> str:
        return f"A class's AP is {self.protocol.area.words}."

    def numbers(self) -> dict[str, Json]:
        results = {"mean": self.result.mean, "per_class": self.result.per_class.to_dict("index")}
        shapes = {"shape": self.data.geometry.key, "shapes": self.shapes}
        return {"protocol": self.protocol.key, **shapes, **self.counts, **results}

    def _tables(self) -> Iterator[Block]:
        yield TableBlock("measures", self.measures(), convention=self.protocol.title, headline=self.protocol.map_name)
        yield TableBlock("classes", self.class_table(), convention=self.protocol.title)

    def terse(self) -> Iterator[Block]:
        yield Paragraph(f"{self.lead} {self.area_words}")
        yield from self._tables()

    def full(self) -> Iterator[Block]:
        yield Paragraph(f"{self.lead} {self.outcome}".strip(), "lead")
        yield self.stats
        yield Slot("interval")
        shading = Paragraph(f"The more of the chart is shaded, the better. {self.area_words}", "small")
        at_the_threshold = [self.outcome_stats, Paragraph(self.outcome_scope, "small"), Slot("confidence")]
        curve = [Slot("controls"), Chart("curve", self.curve_figure()), shading, Slot("overlap")]
        yield Row([[self.judged_image(), Slot("image")], [*at_the_threshold, *curve]], name="detector")
        yield Paragraph("AP by class", "h2")
        yield Chart("classes", self.class_figure())
        title = self.protocol.title
        yield Details(
            f"Every number of the {title} protocol", [TableBlock("measures", self.measures(), convention=title)]
        )
        yield Appendix(lambda: [TableBlock("classes", self.class_table(), convention=title)])

    def presented(self) -> Iterator[Block]:
        protocol = self.protocol
        if math.isnan(self.result.mean["map"]):
            yield from self.full()
            return
        classes = listing(self.class_aps.index, most=4)
        images = counted(len(self.data.images), "image")
        story = self.settings.story or f"The detector looks for {classes} in {images}."
        yield Paragraph(f"{story} {self.outcome}".strip(), "lead")
        numbers = [Stat(protocol.map_name, ap_text(self.result.mean["map"]), "1 is perfect.", chosen=True)]
        if len(protocol.ious) > 1:
            numbers.append(Stat(self.single.map_name, ap_text(map_of(self.data, self.single)), "needs less overlap"))
        ranking = Row([[numbers], [Paragraph(_WHAT_MAP_IS)]], name="one_number")
        at_the_threshold = [
            Paragraph(_TRADE),
            self.outcome_stats,
            Paragraph(self.outcome_scope, "small"),
            Slot("confidence"),
        ]
        yield Row([[self.judged_image(), Slot("image")], [ranking, *at_the_threshold]], (5, 6), name="detector")
