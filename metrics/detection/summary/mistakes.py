"""What does the detector get wrong? The kinds of error and the confusion between classes, each with its pictures."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...core.arrays import Array, Json
from ...core.errors import counted, quoted
from ...core.text import ap_text, signed_text
from ...present.bars import value_figure
from ...present.confusion import ConfusionChart
from ...present.confusion_layout import confusion_blocks
from ...present.summary import Block, Chart, Gallery, Paging, Paragraph, Row, Slot, TableBlock
from ..confusion import confusion
from ..errors import KINDS, Errors, errors
from ..evaluation import map_of
from ..protocols import Protocol
from ..scenes import Highlight
from .base import DetectionSummary

SHOWN = 4
"""Pictures at a time."""
EVERY = "all"
COUNTING = (
    "The gains overlap, so they do not add up. The counts take in every detection, however low its confidence. "
    "An object under a loose or misnamed box is counted there, and not as missed."
)


def _cell_words(actual: str, said: str, count: int) -> str:
    if not actual:
        return f"{counted(count, 'detection')} of {quoted(said)} on no free object"
    outcome = "missed" if not said else "found" if said == actual else f"taken for {quoted(said)}"
    return f"{counted(count, 'object')} of the class {quoted(actual)} {outcome}"


class Cases(NamedTuple):
    """Ranked detections and true boxes, in pairs of which either may be -1."""

    words: str
    found: Array
    true: Array
    page: int

    @property
    def paging(self) -> Paging:
        return Paging(len(self.found), SHOWN, self.page)


@dataclass(frozen=True)
class DetectionMistakes(DetectionSummary):
    error: str = ""
    """A kind, or ``EVERY``. Without one, the largest."""
    error_page: int = 1
    cell: tuple[str, str] = ("", "")
    """The true class and the one that was said, where nothing means the background."""
    cell_page: int = 1
    asks = "What does the detector get wrong?"

    @property
    def single(self) -> Protocol:
        return self.settings.of("coco").at(self.settings.iou)

    @property
    def errors(self) -> Errors:
        return errors(self.boxes, self.single)

    @property
    def kind(self) -> str:
        return self.error or self.errors.largest_first[0]

    @property
    def lead(self) -> str:
        value, largest = map_of(self.boxes, self.single), self.errors.largest_first[0]
        start = f"Under COCO at an IoU of {self.settings.iou:g}, mAP is {ap_text(value)}"
        if math.isnan(value) or not (count := len(self.errors.rows[largest])):
            return f"{start}, and there is no error to cure."
        if not len(self.boxes.found.score):
            return f"{start}: there are no detections, so every object is missed."
        if ap_text(value + self.errors.gains[largest]) == ap_text(value):
            return f"{start}. Fixing any one kind of error alone would not raise it."
        every, cured = "the one" if count == 1 else f"all {count:,}", ap_text(value + self.errors.gains[largest])
        title = KINDS[largest].title.lower()
        return f"{start}. The costliest kind of error is “{title}”: curing {every} would raise it to {cured}."

    def table(self) -> pd.DataFrame:
        found = self.errors
        rows = [
            (KINDS[kind].title, f"{len(found.rows[kind]):,}", signed_text(found.gains[kind]), KINDS[kind].meaning)
            for kind in found.largest_first
        ]
        return pd.DataFrame(rows, columns=["Error", "Count", "mAP gained", "Meaning"])

    def figure(self) -> go.Figure:
        found, order = self.errors, self.errors.largest_first
        gains = {f"{KINDS[kind].title} ({len(found.rows[kind]):,})": found.gains[kind] for kind in order}
        chosen = order.index(self.kind) if self.kind in order else None
        return value_figure(gains, "mAP gained by curing it alone", chosen, signed=True)

    def _in_order(self, words: str, found: Array, true: Array, page: int) -> Cases:
        """The most confident first; then the objects that nothing lies on, the largest first."""
        score = np.append(self.verdicts.ranked.score, -np.inf)[found]
        order = np.lexsort((-np.append(self.boxes.truth.area, 0)[np.where(found < 0, true, -1)], -score))
        return Cases(words, found[order], true[order], page)

    @cached_property
    def error_cases(self) -> Cases:
        kinds, rows, label = list(KINDS) if self.kind == EVERY else [self.kind], self.errors.rows, self.label
        found = np.concatenate([np.zeros(0, int), *(rows[kind] for kind in kinds if kind != "missed")])
        true = rows["missed"] if "missed" in kinds else found[:0]
        if label is not None:
            found, true = found[self.verdicts.ranked.label[found] == label], true[self.boxes.truth.label[true] == label]
        among = "" if label is None else f" in the class {quoted(self.settings.label)}"
        meaning = "" if self.kind == EVERY else f"{KINDS[self.kind].meaning} "
        first = "largest" if self.kind == "missed" else "most confident"
        count = len(found) + len(true)
        words = f"{meaning}{counted(count, 'case')}{among}{f', the {first} first' if count > 1 else ''}."
        return self._in_order(words, np.append(found, 0 * true - 1), np.append(0 * found - 1, true), self.error_page)

    @cached_property
    def confusion(self) -> ConfusionChart:
        counts = confusion(self.boxes, self.single, self.confidence).cells
        return ConfusionChart(counts, self.boxes.classes, self.cell, _cell_words, "The detector said", "(background)")

    @cached_property
    def cell_cases(self) -> Cases:
        if (cells := self.confusion.cells).empty:
            return Cases("There is no object, and no detection is kept.", np.zeros(0, int), np.zeros(0, int), 1)
        entries, cell = confusion(self.boxes, self.single, self.confidence), cells.iloc[self.confusion.chosen]
        rows = (entries.actual == cell["actual"]) & (entries.said == cell["said"])
        return self._in_order(f"{cell['words']}.", entries.found[rows], entries.true[rows], self.cell_page)

    @property
    def confusion_words(self) -> str:
        return f"At a confidence of {self.confidence_text} or more. {self.confusion.words}"

    def pictures(self, cases: Cases) -> Gallery:
        pairs = zip(cases.found[cases.paging.part].tolist(), cases.true[cases.paging.part].tolist(), strict=True)
        on = self.verdicts.ranked.image, self.boxes.truth.image
        return self.gallery(
            [Highlight(int(on[0][found] if found >= 0 else on[1][true]), found, true) for found, true in pairs]
        )

    def numbers(self) -> dict[str, Json]:
        found = self.errors
        return {"errors": {kind: {"count": len(found.rows[kind]), "gain": found.gains[kind]} for kind in KINDS}}

    def brief(self) -> Iterator[Block]:
        yield from (Paragraph(self.lead), TableBlock("errors", self.table()))

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.lead, "lead")
        yield Slot("controls")
        kinds = [Chart("errors", self.figure()), Paragraph(COUNTING, "small")]
        errors = [Paragraph(self.error_cases.words), self.pictures(self.error_cases), Slot("error_pages")]
        yield Row([kinds, errors], (2, 3))
        yield Paragraph("Which classes are confused?", "h2")
        confused = [Paragraph(self.cell_cases.words), self.pictures(self.cell_cases), Slot("cell_pages")]
        yield Row([confusion_blocks(self.confusion, self.confusion_words), confused], (2, 3))
        yield Paragraph("The six kinds", "h2")
        yield TableBlock("errors", self.table())
