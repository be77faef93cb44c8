"""How is one class's AP worked out? Detection by detection."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...core.arrays import Array
from ...core.text import ap_text, counted, quoted
from ...present.blocks import Appendix, Block, Chart, Download, Gallery, Paragraph, Row, Slot, TableBlock
from .. import figures
from ..evaluation import aps_by_iou
from ..scenes import SIGNS, VERDICT_TITLES, Highlight, iou_text, reasons
from .base import DetectionSummary

SHOWN = 10
"""Rows of the table at a time."""


_CREDIT = "Credit for recall that was never reached."


def _score_text(score: float) -> str:
    return f"{score:.4f}" if 0.01 <= abs(score) < 100 else f"{score:.4g}"


def _fraction_text(part: int, whole: int) -> str:
    return f"{part}/{whole}" if whole else "undefined"


@dataclass(frozen=True)
class Working(DetectionSummary):
    """One class's detections in their turn, with what each adds to its AP."""

    rank: int = 1
    """The rank of the detection to look at, from 1."""
    asks = "How is a class's AP worked out?"

    @property
    def label(self) -> int | None:
        """Unless one is chosen, the class with the most objects."""
        chosen = super().label
        if chosen is None and self.class_names:
            return int(self.verdicts.totals.argmax())
        return chosen

    @property
    def name(self) -> str:
        """The name of the class."""
        label = self.label
        return "" if label is None else self.data.classes[label]

    @property
    def rows(self) -> Array:
        """The class's ranked detections, the most confident first."""
        return self.verdicts.of(self.label)

    @property
    def position(self) -> int:
        """Where in ``rows`` the detection to look at is."""
        return max(min(self.rank, len(self.rows)), 1) - 1

    @property
    def ap(self) -> float:
        return self.class_aps.get(self.name, math.nan)

    @property
    def total(self) -> int:
        """The number of its objects that count."""
        label = self.label
        return 0 if label is None else int(self.verdicts.totals[label])

    @property
    def lead(self) -> str:
        if not self.total:
            return f"AP is undefined for {quoted(self.name)}, because the ground truth has no such object that counts."
        return (
            f"For {quoted(self.name)}, AP is {ap_text(self.ap)} at an {self.overlap} "
            f"threshold of {self.settings.iou:g}. "
            f"We go through its {counted(len(self.rows), 'detection')}, the most confident first, and find "
            f"{self.verdicts.is_tp[self.rows].sum():,} of its {counted(self.total, 'object')}. Each one gives a "
            f"precision and a recall, and AP is {self.protocol.area.words}."
        )

    @property
    def method(self) -> str:
        envelope = "The envelope, or interpolated precision, is the best precision at a recall or beyond it."
        if len(self.protocol.ious) == 1:
            return envelope
        return f"{self.protocol.title} does this at ten {self.overlap} thresholds, and averages the results. {envelope}"

    def _running(self) -> tuple[Array, Array]:
        """Return, at each detection, the true positives so far, and the true and false positives together."""
        is_tp = self.verdicts.is_tp[self.rows]
        is_fp = self.verdicts.is_fp[self.rows]
        return np.cumsum(is_tp), np.cumsum(is_tp | is_fp)

    @cached_property
    def _shares(self) -> tuple[Array, float]:
        """What each detection adds to AP, and what the protocol credits beyond the last of them."""
        shares = np.zeros(len(self.rows))
        if not self.total or self.label is None:
            return shares, 0
        tp_shares = self.protocol.area.shares(*self.verdicts.recall_steps(self.label))
        shares[self.verdicts.is_tp[self.rows]] = tp_shares[:-1]
        return shares, float(tp_shares[-1])

    @property
    def sum_words(self) -> str:
        """The sentence that adds the shares up to the AP."""
        shares, beyond = self._shares
        if not self.total:
            return ""
        words = f"The shares of all {counted(len(shares), 'detection')} add up to {ap_text(shares.sum())}"
        if beyond < 5e-5:
            return f"{words}, which is the AP."
        credit = f"{self.protocol.title} adds {ap_text(beyond)} for recall that was never reached"
        return f"{words}. {credit}, which makes the AP {ap_text(self.ap)}."

    def by_iou(self) -> pd.DataFrame | None:
        """Return the class's AP at each of the protocol's IoUs, and their mean, if it has several."""
        if len(self.protocol.ious) == 1 or not self.total:
            return None
        aps = aps_by_iou(self.data, self.protocol)[:, self.label]
        columns = {f"{iou:.2f}": ap_text(ap) for iou, ap in zip(self.protocol.ious, aps, strict=True)}
        return pd.DataFrame([{self.overlap: "AP"} | columns | {"Mean": ap_text(aps.mean())}])

    def table(self, part: slice = slice(None)) -> pd.DataFrame:
        """Return a row for each detection in ``part``. The last row of the whole table is any credit beyond them."""
        shares, beyond = self._shares
        tp, judged = self._running()
        precision = tp / judged.clip(1)
        envelope = np.maximum.accumulate(precision[::-1])[::-1]
        table = self._verdicts(part)
        for title, values in {"Envelope": envelope, "Share of AP": shares, "AP so far": np.cumsum(shares)}.items():
            table[title] = [f"{value:.4f}" for value in values[part]]
        reaches_the_end = part.stop is None or part.stop >= len(shares)
        if beyond and reaches_the_end:
            credit = {
                "Why": _CREDIT,
                "Share of AP": f"{beyond:.4f}",
                "AP so far": f"{self.ap:.4f}",
            }
            table = pd.concat([table.astype(str), pd.DataFrame([credit])]).fillna("")
        return table

    def exact_table(self) -> pd.DataFrame:
        """Return the whole table with every digit, for a download."""
        shares, beyond = self._shares
        tp, judged = self._running()
        table = self._verdicts(slice(None))
        table["Score"] = self.verdicts.ranked.score[self.rows]
        table[self.overlap] = [reason.iou for reason in reasons(self.data, self.single, self.rows)]
        table["Envelope"] = np.maximum.accumulate((tp / judged.clip(1))[::-1])[::-1]
        table["Share of AP"] = shares
        table["AP so far"] = np.cumsum(shares)
        if beyond:
            table = pd.concat([table, pd.DataFrame([{"Why": _CREDIT, "Share of AP": beyond, "AP so far": self.ap}])])
            table["Rank"] = table["Rank"].astype("Int64")
        return table

    def _verdicts(self, part: slice) -> pd.DataFrame:
        """Return the table's columns up to precision and recall."""
        ranked = self.verdicts.ranked
        rows = self.rows[part]
        tp, judged = self._running()
        objects = self.total
        explained = list(reasons(self.data, self.single, rows))
        return pd.DataFrame(
            {
                "Rank": np.arange(len(self.rows))[part] + 1,
                "Image": [self.data.images[image] for image in ranked.image[rows]],
                "Score": [_score_text(score) for score in ranked.score[rows]],
                self.overlap: [iou_text(reason.iou) for reason in explained],
                "Verdict": [f"{SIGNS[reason.verdict]} {VERDICT_TITLES[reason.verdict]}" for reason in explained],
                "Why": [reason.why for reason in explained],
                "Precision": list(map(_fraction_text, tp[part], judged[part])),
                "Recall": [_fraction_text(count, objects) for count in tp[part]],
            }
        )

    def page(self) -> tuple[pd.DataFrame, int]:
        """Return the rows around the detection to look at, and its position among them."""
        start = self.position // SHOWN * SHOWN
        return self.table(slice(start, start + SHOWN)), self.position - start

    def judged_image(self) -> Gallery:
        """Return the image of the detection to look at, with that detection standing out."""
        if not len(self.rows):
            return self.gallery([])
        row = int(self.rows[self.position])
        return self.gallery([Highlight(int(self.verdicts.ranked.image[row]), detection=row)])

    def figure(self) -> go.Figure:
        tp, judged = self._running()
        position = self.position
        point = None
        if self.total and len(judged) and judged[position]:
            point = (tp[position] / self.total, tp[position] / judged[position])
        heights = self.verdicts.heights(self.protocol.area, self.label)
        curve = self.verdicts.curve(self.label)
        return figures.curve_figure(heights, f"Area: AP {ap_text(self.ap)}", curve, point)

    def full(self) -> Iterator[Block]:
        title = self.protocol.title
        yield Paragraph(self.lead, "lead")
        yield Slot("controls")
        if len(self.rows):
            rows, current = self.page()
            yield TableBlock("boxes", rows, convention=title, current=current)
            yield Paragraph(self.sum_words)
        yield Row([[self.judged_image()], [Chart("curve", self.figure()), Paragraph(self.method, "small")]])
        by_iou = self.by_iou()
        if by_iou is not None:
            yield TableBlock("ious", by_iou, convention=title)
        yield Download("Every detection, as CSV", "boxes.csv", self.exact_table, title)
        yield Appendix(lambda: [TableBlock("boxes", self.table(slice(100)), rows=len(self.rows), convention=title)])
