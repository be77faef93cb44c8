"""How good is the detector?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...core.arrays import Array, Json
from ...core.errors import InputError
from ...core.text import ap_text, percent_text
from ...present.summary import Appendix, Block, Chart, Details, Gallery, Paragraph, Row, Slot, Stat, TableBlock
from .. import figures
from ..advice import advice
from ..evaluation import DetectionResult, map_of
from ..protocols import Protocol, usual_protocols
from ..scenes import Highlight, telling_order
from .base import DetectionSummary, iou_detail

_FREQUENCIES = ("rare", "common", "frequent")


def _title(key: str, protocol: Protocol) -> str:
    """Return the title of one of a result's means, from a key such as map, map_50, map_small or mar_100."""
    measure, _, part = key.partition("_")
    if measure == "mar":
        return f"Mean recall, best {part} of {protocol.cap_words}" if part.isdigit() else f"Mean recall, {part} objects"
    if not part:
        return "mAP"
    if part in _FREQUENCIES:
        return f"mAP, {part} classes"
    return f"mAP at {protocol.overlap} 0.{part}" if part.isdigit() else f"mAP, {part} objects"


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
            return "mAP is undefined, because the truth has no object that counts."
        if len(protocol.ious) == 1:
            demand = f"by an {self.overlap} of at least {protocol.iou_words}"
        else:
            demand = "enough, averaged over ten levels of strictness"
        return (
            f"Under the {protocol.title} protocol, mAP is {ap_text(value)}: the mean of each class's average "
            f"precision, where 1 is perfect. A {self.data.geometry.noun} is right if it overlaps an object"
            f" of its class {demand}."
        )

    @property
    def plain_lead(self) -> str:
        """The lead, after a sentence for someone who has never heard of mAP."""
        point = self.verdicts.curve(None).at(self.confidence)
        if not point.tp:
            return self.lead
        return (
            f"At a confidence of {self.confidence_text} or more, it finds {percent_text(point.recall)} of the objects, "
            f"and {percent_text(point.precision)} of its detections are right. {self.lead}"
        )

    @property
    def shapes(self) -> dict[str, dict[str, float]]:
        """The means of each other shape that the files have."""
        return {key: result.mean for key, result in self.other_shapes.items() if isinstance(result, DetectionResult)}

    @property
    def stats(self) -> list[Stat]:
        """The protocol's mAP; and beside it, its mAP at the one IoU, that of each other shape, and other tools'."""
        protocol = self.protocol
        mean = self.result.mean
        stats = [Stat(f"mAP, {protocol.title}", ap_text(mean["map"]), iou_detail(protocol), chosen=True)]
        if len(protocol.ious) > 1:
            title = f"mAP, {protocol.title} at one {self.overlap}"
            stats.append(Stat(title, ap_text(map_of(self.data, self.single)), iou_detail(self.single)))
        for key, other_mean in self.shapes.items():
            other = self.data.in_shape(key)
            detail = iou_detail(self.settings.protocol_for(other))
            stats.append(Stat(f"mAP of {other.geometry.plural}", ap_text(other_mean["map"]), detail))
        if "map_rare" in mean:
            return stats + [
                Stat(f"{part.title()} classes", ap_text(mean[f"map_{part}"]), "mAP") for part in _FREQUENCIES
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
        yield TableBlock("measures", self.measures(), convention=self.protocol.title, headline="mAP")
        yield TableBlock("classes", self.class_table(), convention=self.protocol.title)

    def brief(self) -> Iterator[Block]:
        yield Paragraph(f"{self.lead} {self.area_words}")
        yield from self._tables()

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.plain_lead, "lead")
        yield self.stats
        yield Slot("interval")
        yield Slot("controls")
        shading = Paragraph(f"The more of the chart is shaded, the better. {self.area_words}", "small")
        yield Row([[self.judged_image(), Slot("image")], [Chart("curve", self.curve_figure()), shading]])
        yield Paragraph("AP by class", "h2")
        yield Chart("classes", self.class_figure())
        title = self.protocol.title
        yield Details(
            f"Every number of the {title} protocol", [TableBlock("measures", self.measures(), convention=title)]
        )
        yield Appendix(lambda: [TableBlock("classes", self.class_table(), convention=title)])
