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
from ..scenes import mistakes_by_picture
from ..verdicts import Verdicts
from .base import DetectionSummary

SCOPE = "It holds for all classes, and the pictures on every page follow it. mAP counts every detection all the same."


@memoize(keep=2)
def _held_out(verdicts: Verdicts, rule: Rule, pictures: int) -> tuple[Array, Array] | None:
    """Each picture's right and false detections, at the confidence that the rule chooses on other pictures."""
    rows = np.flatnonzero(verdicts.right | verdicts.false)
    image, right = verdicts.ranked.image[rows], verdicts.right[rows]
    series = Series(
        "",
        right,
        verdicts.ranked.score[rows],
        total_positives=int(verdicts.totals.sum()),
        columns=UserColumns.of({"image": pl.Series(image)}),
        unit="image",
    )
    held_out = cross_validated(series, rule) if len(rows) else None
    if held_out is None:
        return None
    kept = held_out.flagged(FLAGGED)
    return np.bincount(image[kept & right], minlength=pictures), np.bincount(image[kept & ~right], minlength=pictures)


@dataclass(frozen=True)
class Threshold(DetectionSummary):
    asks = "Which confidence should be kept?"

    @property
    def has_pictures(self) -> bool:
        return False

    @property
    def confidence(self) -> float:
        return self.choice.point.threshold

    @property
    def lead(self) -> str:
        point, rule = self.choice.point, self.settings.rule
        reason = RULES[rule.key].description.format(*rule.targets).replace("positives", "objects")
        reason = f"the best balance of the two ({reason.removeprefix('the best ')})" if rule.key == "f" else reason
        how = f" That gives {reason}." if self.settings.confidence is None and not self.choice.shortfall else ""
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
        return _held_out(self.verdicts, self.settings.rule, len(self.boxes.images))

    @cached_property
    def _by_picture(self) -> tuple[Array, Array, Array]:
        """Right, false and missed, cross-validated if a rule chose the confidence."""
        right, false, missed = mistakes_by_picture(self.boxes, self.single, self.confidence)
        objects = right + missed
        right, false = self._cross_validated or (right, false)
        return right, false, objects - right

    @property
    def expected(self) -> OperatingPoint:
        """What the confidence can be expected to do on new pictures."""
        tp, fp, fn = (int(counts.sum()) for counts in self._by_picture)
        return OperatingPoint(self.confidence, tp, fp, fn, 0)

    @property
    def basis(self) -> str:
        if self._cross_validated is not None:
            return "These are cross-validated: each picture is judged at the confidence that other pictures choose."
        is_chosen = self.settings.confidence is None
        return "The confidence was chosen on these same pictures, which flatters it." if is_chosen else ""

    @property
    def _ranges(self) -> list[str]:
        """Of precision and recall, if both are defined. They allow for the boxes of one picture being alike."""
        right, false, missed = self._by_picture
        if not (right + false).any() or not (right + missed).any():
            return []
        return [percent_range(share_interval(right, right + wrong)) for wrong in (false, missed)]

    @property
    def sureness(self) -> str:
        if not (ranges := self._ranges):
            return self.basis
        (precision, recall), point = ranges, self.choice.point
        kept, every = point.tp + point.fp, (self.verdicts.right | self.verdicts.false).sum()
        lowest = self.verdicts.curve(None).thresholds[-1]
        is_cut = self.settings.confidence is None and kept >= 0.95 * every and 0.05 <= lowest < 1
        lower = f" It keeps {kept:,} of {every:,} detections, so a confidence below any in the files might do better."
        return (
            f"{self.basis} How sure is it? With 95% confidence, {precision} of the boxes kept are right, and "
            f"{recall} of the objects are found.{lower if is_cut else ''}"
        ).strip()

    @property
    def stats(self) -> list[Stat]:
        point = self.expected
        confidence = brief_threshold(self.verdicts.curve(None), point.threshold)
        return [
            Stat("Confidence", confidence, f"at IoU {self.settings.iou:g}", True),
            Stat("Precision", percent_text(point.precision), "of the boxes kept are right"),
            Stat("Recall", percent_text(point.recall), "of the objects are found"),
            Stat("False alarms", f"{point.fp / max(len(self.boxes.images), 1):.2f}", "in a picture, on average"),
        ]

    def figure(self) -> go.Figure:
        rule, curve = self.settings.rule, self.verdicts.curve(None)
        figure = measures_figure(curve, self.choice.point, rule.targets[0] if rule.key == "f" else 1)
        return figure.update_xaxes(title_text="Confidence")

    def standalone_figure(self, band: bool = False) -> go.Figure:
        point, ranges = self.expected, " and ".join(self._ranges)
        shares = f"precision {percent_text(point.precision)}, recall {percent_text(point.recall)}"
        how = "" if self._cross_validated is None else ", cross-validated"
        parts = [f"At {self.confidence_text}{how}: {shares}", *([f"95% intervals {ranges}"] if band and ranges else [])]
        parts += [f"{self.protocol.title} at IoU {self.settings.iou:g}", self.heading()[1]]
        return standalone.titled(self.figure(), self.settings.title or "Against the confidence", " · ".join(parts))

    def table(self) -> pd.DataFrame:
        """Each class at the one confidence, the lowest recall first."""
        verdicts, classes = self.verdicts, self.boxes.classes
        kept, label, totals = verdicts.ranked.score >= self.confidence, verdicts.ranked.label, verdicts.totals
        tp, fp = (
            np.bincount(label[kept & flags], minlength=len(classes)) for flags in (verdicts.right, verdicts.false)
        )
        precision, recall = tp / np.where(tp + fp, tp + fp, math.nan), tp / np.where(totals, totals, math.nan)
        counts = {"Objects": totals, "Found": tp, "False alarms": fp}
        table = pd.DataFrame(
            {"Class": classes}
            | {title: list(map("{:,}".format, values)) for title, values in counts.items()}
            | {"Precision": list(map(percent_text, precision)), "Recall": list(map(percent_text, recall))}
        )
        order = np.argsort(recall, kind="stable")
        return table.iloc[order[(totals + fp)[order] > 0]]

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
