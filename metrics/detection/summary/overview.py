"""How good is the detector?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...core.arrays import Array, Json
from ...core.text import ap_text, percent_text
from ...present.summary import Appendix, Block, Chart, Details, Gallery, Paragraph, Row, Slot, Stat, TableBlock
from .. import figures
from ..advice import advice
from ..evaluation import map_of
from ..scenes import Highlight, telling_order
from .base import DetectionSummary, iou_detail


def _title(key: str) -> str:
    """Return the title of one of a result's means, from a key such as map, map_50, map_small or mar_100."""
    measure, _, part = key.partition("_")
    if measure == "mar":
        return f"Mean recall, best {part} of a picture and class" if part.isdigit() else f"Mean recall, {part} objects"
    if not part:
        return "mAP"
    return f"mAP at IoU 0.{part}" if part.isdigit() else f"mAP, {part} objects"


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
            demand = f"by an IoU of at least {protocol.iou_words}"
        else:
            demand = "enough, averaged over ten levels of strictness"
        return (
            f"Under the {protocol.title} protocol, mAP is {ap_text(value)}: the mean of each class's average "
            f"precision, where 1 is perfect. A box is right if it overlaps an object of its class {demand}."
        )

    @property
    def plain_lead(self) -> str:
        """The lead, after a sentence for someone who has never heard of mAP."""
        point = self.verdicts.curve(None).at(self.confidence)
        if not point.tp:
            return self.lead
        return (
            f"At a confidence of {self.confidence_text} or more, it finds {percent_text(point.recall)} of the objects, "
            f"and {percent_text(point.precision)} of its boxes are right. {self.lead}"
        )

    @property
    def stats(self) -> list[Stat]:
        """The protocol's mAP; and beside it, its mAP at the one IoU, and VOC's."""
        protocol = self.protocol
        beside = {}
        if len(protocol.ious) > 1:
            beside[f"mAP, {protocol.title} at one IoU"] = self.single
        for key in ("voc07", "voc10"):
            if key != protocol.key:
                voc = self.settings.of(key)
                beside[f"mAP, {voc.title}"] = voc
        stats = [Stat(f"mAP, {protocol.title}", ap_text(self.result.mean["map"]), iou_detail(protocol), chosen=True)]
        for title, other in beside.items():
            stats.append(Stat(title, ap_text(map_of(self.data, other)), iou_detail(other)))
        return stats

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
        return figures.class_figure(self.class_aps, self.settings.label, f"AP at IoU {self.settings.iou:g}")

    def measures(self) -> pd.DataFrame:
        means = [(_title(key), ap_text(value)) for key, value in self.result.mean.items()]
        return pd.DataFrame(means, columns=["Measure", "Mean"])

    @property
    def area_words(self) -> str:
        return f"A class's AP is {self.protocol.area.words}."

    def numbers(self) -> dict[str, Json]:
        results = {"mean": self.result.mean, "per_class": self.result.per_class.to_dict("index")}
        return {"protocol": self.protocol.key, **self.counts, **results}

    def _tables(self) -> Iterator[Block]:
        yield TableBlock("measures", self.measures(), convention=self.protocol.title)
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
