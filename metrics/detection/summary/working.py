"""How is one class's AP worked out? Box by box."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...core.arrays import Array
from ...core.errors import counted, quoted
from ...core.text import ap_text
from ...present.summary import Appendix, Block, Chart, Download, Gallery, Paragraph, Row, Slot, TableBlock
from .. import figures
from ..evaluation import aps_by_iou
from ..scenes import SIGNS, Highlight, iou_text, reasons
from .base import DetectionSummary

SHOWN = 10


@dataclass(frozen=True)
class Working(DetectionSummary):
    box: int = 1
    """The rank of the detection to look at, from 1."""
    asks = "How is a class's AP worked out?"

    @property
    def label(self) -> int | None:
        """Unless one is chosen, the class with the most objects."""
        chosen = super().label
        return int(self.verdicts.totals.argmax()) if chosen is None and self.class_names else chosen

    @property
    def name(self) -> str:
        return "" if (label := self.label) is None else self.boxes.classes[label]

    @property
    def rows(self) -> Array:
        return self.verdicts.of(self.label)

    @property
    def position(self) -> int:
        return max(min(self.box, len(self.rows)), 1) - 1

    @property
    def ap(self) -> float:
        return self.class_aps.get(self.name, math.nan)

    @property
    def total(self) -> int:
        return 0 if (label := self.label) is None else int(self.verdicts.totals[label])

    @property
    def lead(self) -> str:
        if not self.total:
            return f"AP is undefined for {quoted(self.name)}, because the truth has no such object that counts."
        return (
            f"For {quoted(self.name)}, AP is {ap_text(self.ap)} at an IoU of {self.settings.iou:g}. Its "
            f"{counted(len(self.rows), 'detection')} take turns, the most confident first, and find "
            f"{self.verdicts.right[self.rows].sum():,} of its {counted(self.total, 'object')}. Each turn gives a "
            f"precision and a recall, and AP is {self.protocol.area.words}."
        )

    @property
    def method(self) -> str:
        ten = f"{self.protocol.title} does this at ten IoUs, and averages the results. "
        return (
            f"{ten if len(self.protocol.ious) > 1 else ''}The envelope is the best precision at a recall or beyond it."
        )

    def _running(self) -> tuple[Array, Array]:
        """The right detections so far, and those that are right or false."""
        right = self.verdicts.right[self.rows]
        return np.cumsum(right), np.cumsum(right | self.verdicts.false[self.rows])

    @cached_property
    def _shares(self) -> tuple[Array, float]:
        """What each detection adds to AP, and what the protocol credits beyond the last of them."""
        shares = np.zeros(len(self.rows))
        if not self.total or self.label is None:
            return shares, 0
        of_right = self.protocol.area.shares(*self.verdicts.recall_steps(self.label))
        shares[self.verdicts.right[self.rows]] = of_right[:-1]
        return shares, float(of_right[-1])

    @property
    def sum_words(self) -> str:
        shares, beyond = self._shares
        if not self.total:
            return ""
        words = f"The shares of all {counted(len(shares), 'detection')} add up to {ap_text(shares.sum())}"
        if beyond < 5e-5:
            return f"{words}, which is the AP."
        credit = f"{self.protocol.title} adds {ap_text(beyond)} for recall that was never reached"
        return f"{words}. {credit}, which makes the AP {ap_text(self.ap)}."

    def by_iou(self) -> pd.DataFrame | None:
        """The class's AP at each of the protocol's IoUs, and their mean, if it has several."""
        if len(self.protocol.ious) == 1 or not self.total:
            return None
        aps = aps_by_iou(self.boxes, self.protocol)[:, self.label]
        columns = {f"{iou:.2f}": ap_text(ap) for iou, ap in zip(self.protocol.ious, aps, strict=True)}
        return pd.DataFrame([{"IoU": "AP"} | columns | {"Mean": ap_text(aps.mean())}])

    def table(self, part: slice = slice(None), digits: int = 4) -> pd.DataFrame:
        """A row for each detection. The last row of the whole table is any credit beyond them."""
        shares, beyond = self._shares
        every_tp, every_judged = self._running()
        envelope = np.maximum.accumulate((every_tp / every_judged.clip(1))[::-1])[::-1]
        sums = {"Envelope": envelope, "Share of AP": shares, "AP so far": np.cumsum(shares)}
        table = self._verdicts(part).assign(
            **{title: [f"{value:.{digits}f}" for value in values[part]] for title, values in sums.items()}
        )
        if beyond and (part.stop is None or part.stop >= len(shares)):
            credit = {"Share of AP": f"{beyond:.{digits}f}", "AP so far": f"{self.ap:.{digits}f}"}
            last = pd.DataFrame([{"Why": "Credit for recall that was never reached."} | credit])
            table = pd.concat([table.astype(str), last]).fillna("")
        return table

    def _verdicts(self, part: slice) -> pd.DataFrame:
        ranked, places = self.verdicts.ranked, np.arange(len(self.rows))[part]
        rows, (tp, judged) = self.rows[part], (counts[part] for counts in self._running())
        told = list(reasons(self.boxes, self.single, rows))
        return pd.DataFrame(
            {
                "Box": places + 1,
                "Picture": [self.boxes.images[image] for image in ranked.image[rows]],
                "Score": [
                    f"{score:.4f}" if 0.01 <= abs(score) < 100 else f"{score:.4g}" for score in ranked.score[rows]
                ],
                "IoU": [iou_text(reason.iou) for reason in told],
                "Verdict": [f"{SIGNS[reason.verdict]} {reason.verdict}" for reason in told],
                "Why": [reason.why for reason in told],
                "Precision": [f"{a}/{b}" if b else "undefined" for a, b in zip(tp, judged, strict=True)],
                "Recall": [f"{a}/{self.total}" if self.total else "undefined" for a in tp],
            }
        )

    def page(self) -> tuple[pd.DataFrame, int]:
        """The rows around the box, and its place among them."""
        start = self.position // SHOWN * SHOWN
        return self.table(slice(start, start + SHOWN)), self.position - start

    def judged_picture(self) -> Gallery:
        rows = self.rows[self.position : self.position + 1].tolist()
        return self.gallery([Highlight(int(self.verdicts.ranked.image[row]), row) for row in rows])

    def figure(self) -> go.Figure:
        tp, judged = (counts[self.position : self.position + 1].sum() for counts in self._running())
        point = (tp / self.total, tp / judged) if self.total and judged else None
        heights, curve = self.verdicts.heights(self.protocol.area, self.label), self.verdicts.curve(self.label)
        return figures.curve_figure(heights, f"Area: AP {ap_text(self.ap)}", curve, point)

    def full(self) -> Iterator[Block]:
        title = self.protocol.title
        yield Paragraph(self.lead, "lead")
        yield Slot("controls")
        if len(self.rows):
            rows, current = self.page()
            yield TableBlock("boxes", rows, convention=title, current=current)
            yield Paragraph(self.sum_words)
        yield Row([[self.judged_picture()], [Chart("curve", self.figure()), Paragraph(self.method, "small")]])
        by_iou = self.by_iou()
        if by_iou is not None:
            yield TableBlock("ious", by_iou, convention=title)
        yield Download("Every box, as CSV", "boxes.csv", lambda: self.table(digits=12), title)
        yield Appendix(lambda: [TableBlock("boxes", self.table(slice(100)), rows=len(self.rows), convention=title)])
