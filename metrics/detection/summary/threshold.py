"""Which confidence should be kept?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import polars as pl

from ...core.arrays import Array
from ...core.columns import UserColumns
from ...core.cross_validation import FLAGGED, cross_validated
from ...core.curve import OperatingPoint
from ...core.errors import counted
from ...core.memo import memoize
from ...core.series import Series
from ...core.shares import share_interval
from ...core.text import percent_range, percent_text
from ...core.thresholds import RULES, Rule, brief_threshold
from ...present import standalone
from ...present.summary import Block, Chart, Paragraph, Slot, Stat, long_table
from ...scores.figures.threshold import measures_figure
from ..scenes import ImageCounts, counts_by_image
from ..verdicts import Verdicts
from .base import DetectionSummary

SCOPE = "It holds for all classes, and the pictures on every page follow it. mAP counts every detection all the same."


@memoize(keep=2)
def _held_out(verdicts: Verdicts, rule: Rule, image_count: int) -> tuple[Array, Array] | None:
    """Return each image's true and false positives, at the confidence that the rule chooses on other images.

    Return None where there is too little to cross-validate.
    """
    rows = np.flatnonzero(verdicts.is_tp | verdicts.is_fp)
    image = verdicts.ranked.image[rows]
    is_tp = verdicts.is_tp[rows]
    series = Series(
        "",
        is_tp,
        verdicts.ranked.score[rows],
        total_positives=int(verdicts.totals.sum()),
        columns=UserColumns.of({"image": pl.Series(image)}),
        unit="image",
    )
    held_out = cross_validated(series, rule) if len(rows) else None
    if held_out is None:
        return None
    is_kept = held_out.flagged(FLAGGED)
    tp = np.bincount(image[is_kept & is_tp], minlength=image_count)
    fp = np.bincount(image[is_kept & ~is_tp], minlength=image_count)
    return tp, fp


def _aim(rule: Rule) -> str:
    """Return what a rule aims at, in the words of detection."""
    aim = RULES[rule.key].description.format(*rule.targets).replace("positives", "objects")
    if rule.key == "f":
        return f"the best balance of the two ({aim.removeprefix('the best ')})"
    return aim


@dataclass(frozen=True)
class Threshold(DetectionSummary):
    """One confidence threshold for all classes, and the precision and recall that it gives."""

    asks = "Which confidence should be kept?"

    @property
    def has_images(self) -> bool:
        return False

    @property
    def confidence(self) -> float:
        return self.choice.point.threshold

    @property
    def lead(self) -> str:
        point = self.choice.point
        how = ""
        if self.settings.confidence is None and not self.choice.shortfall:
            how = f" That gives {_aim(self.settings.rule)}."
        if not point.tp + point.fp:
            return f"No detection is kept, so all {counted(point.fn, 'object')} are missed.{how}"
        return (
            f"Keeping the detections with a confidence of {self.confidence_text} or more finds {point.tp:,} of "
            f"{counted(point.tp + point.fn, 'object')} here, with {counted(point.fp, 'false alarm')}.{how}"
        )

    @property
    def _cross_validated(self) -> tuple[Array, Array] | None:
        if self.settings.confidence is not None or not self.settings.cross_validate:
            return None
        return _held_out(self.verdicts, self.settings.rule, len(self.data.images))

    @cached_property
    def _by_image(self) -> ImageCounts:
        """Each image's counts, cross-validated if a rule chose the confidence."""
        counts = counts_by_image(self.data, self.single, self.confidence)
        if self._cross_validated is None:
            return counts
        tp, fp = self._cross_validated
        objects = counts.tp + counts.fn
        return ImageCounts(tp=tp, fp=fp, fn=objects - tp)

    @property
    def expected(self) -> OperatingPoint:
        """What the confidence can be expected to do on new images."""
        tp, fp, fn = (int(counts.sum()) for counts in self._by_image)
        return OperatingPoint(self.confidence, tp, fp, fn, 0)

    @property
    def basis(self) -> str:
        """The sentence on whether the numbers come from the images that chose the confidence."""
        if self._cross_validated is not None:
            return "These are cross-validated: each picture is judged at the confidence that other pictures choose."
        is_chosen = self.settings.confidence is None
        return "The confidence was chosen on these same pictures, which flatters it." if is_chosen else ""

    @property
    def _ranges(self) -> list[str]:
        """The intervals of precision and recall, if both are defined. Verdicts on one image may be alike."""
        tp, fp, fn = self._by_image
        if not (tp + fp).any() or not (tp + fn).any():
            return []
        return [percent_range(share_interval(tp, tp + fp)), percent_range(share_interval(tp, tp + fn))]

    @property
    def sureness(self) -> str:
        """The sentences on how far precision and recall can be trusted."""
        ranges = self._ranges
        if not ranges:
            return self.basis
        precision, recall = ranges
        words = (
            f"{self.basis} How sure is it? With 95% confidence, {precision} of the detections kept are right, and "
            f"{recall} of the objects are found."
        )
        point = self.choice.point
        kept = point.tp + point.fp
        every = (self.verdicts.is_tp | self.verdicts.is_fp).sum()
        lowest_score = self.verdicts.curve(None).thresholds[-1]
        if self.settings.confidence is None and kept >= 0.95 * every and 0.05 <= lowest_score < 1:
            words += (
                f" It keeps {kept:,} of {every:,} detections, so a confidence below any in the files might do better."
            )
        return words.strip()

    @property
    def stats(self) -> list[Stat]:
        point = self.expected
        confidence = brief_threshold(self.verdicts.curve(None), point.threshold)
        return [
            Stat("Confidence", confidence, f"at {self.overlap} {self.settings.iou:g}", chosen=True),
            Stat("Precision", percent_text(point.precision), "of the detections kept are right"),
            Stat("Recall", percent_text(point.recall), "of the objects are found"),
            Stat("False alarms", f"{point.fp / max(len(self.data.images), 1):.2f}", "in a picture, on average"),
        ]

    def figure(self) -> go.Figure:
        rule = self.settings.rule
        beta = rule.targets[0] if rule.key == "f" else 1
        figure = measures_figure(self.verdicts.curve(None), self.choice.point, beta)
        return figure.update_xaxes(title_text="Confidence")

    def standalone_figure(self, band: bool = False) -> go.Figure:
        point = self.expected
        ranges = " and ".join(self._ranges)
        shares = f"precision {percent_text(point.precision)}, recall {percent_text(point.recall)}"
        how = "" if self._cross_validated is None else ", cross-validated"
        parts = [f"At {self.confidence_text}{how}: {shares}"]
        if band and ranges:
            parts.append(f"95% intervals {ranges}")
        parts += [f"{self.protocol.title} at {self.overlap} {self.settings.iou:g}", self.heading()[1]]
        return standalone.titled(self.figure(), self.settings.title or "Against the confidence", " · ".join(parts))

    def table(self) -> pd.DataFrame:
        """Return each class at the one confidence, the lowest recall first."""
        verdicts = self.verdicts
        classes = self.data.classes
        objects = verdicts.totals
        is_kept = verdicts.ranked.score >= self.confidence
        tp = np.bincount(verdicts.ranked.label[is_kept & verdicts.is_tp], minlength=len(classes))
        fp = np.bincount(verdicts.ranked.label[is_kept & verdicts.is_fp], minlength=len(classes))
        precision = tp / np.where(tp + fp, tp + fp, math.nan)
        recall = tp / np.where(objects, objects, math.nan)
        table = pd.DataFrame(
            {
                "Class": classes,
                "Objects": [f"{count:,}" for count in objects],
                "Found": [f"{count:,}" for count in tp],
                "False alarms": [f"{count:,}" for count in fp],
                "Precision": [percent_text(share) for share in precision],
                "Recall": [percent_text(share) for share in recall],
            }
        )
        order = np.argsort(recall, kind="stable")
        is_present = objects + fp > 0
        return table.iloc[order[is_present[order]]]

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.lead, "lead")
        yield self.stats
        yield Paragraph(self.sureness, "small")
        yield Slot("controls")
        yield Paragraph(self.choice.shortfall, "warning")
        yield Chart("choice", self.figure())
        yield Paragraph(SCOPE, "small")
        yield Paragraph("Each class, at that confidence", "h2")
        yield from long_table("classes", self.table())
