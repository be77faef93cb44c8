"""What does the detector get wrong? The kinds of error and the confusion between classes, each with its images."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...core.arrays import Array, Json
from ...core.text import ap_text, counted, quoted, signed_text
from ...present.bars import value_figure
from ...present.blocks import Block, Chart, Gallery, Paging, Paragraph, Row, Slot, TableBlock
from ...present.confusion import ConfusionChart
from ...present.confusion_layout import confusion_blocks
from ..confusion import confusion
from ..errors import KINDS, Errors, errors
from ..evaluation import map_of
from ..protocols import Protocol
from ..scenes import Highlight
from .base import DetectionSummary
from .shape_errors import SHAPE_ERRORS

SHOWN = 4
"""Images at a time."""
EVERY = "all"
COUNTING = (
    "The gains overlap, so they do not add up. The counts take in every detection, however low its confidence. "
    "So an object that an image marks FN may count here as a localisation error or a wrong class, or have been found "
    "below the confidence threshold."
)


def _cell_words(actual: str, predicted: str, count: int) -> str:
    """Return what a cell of the confusion matrix holds. An empty name is the background."""
    if not actual:
        return f"{counted(count, 'detection')} of {quoted(predicted)} on no free object"
    objects = f"{counted(count, 'object')} of the class {quoted(actual)}"
    if not predicted:
        return f"{objects} missed"
    if predicted == actual:
        return f"{objects} found"
    return f"{objects} taken for {quoted(predicted)}"


class Cases(NamedTuple):
    """Ranked detections and objects, in pairs of which either may be -1."""

    words: str
    detections: Array
    objects: Array
    page: int

    @property
    def paging(self) -> Paging:
        return Paging(len(self.detections), SHOWN, self.page)


@dataclass(frozen=True)
class DetectionMistakes(DetectionSummary):
    """A detector's kinds of error and its confusion matrix, with the cases of one kind and of one cell."""

    error: str = ""
    """A kind, or ``EVERY``. Without one, the largest."""
    error_page: int = 1
    cell: tuple[str, str] = ("", "")
    """The true class and the one that was predicted, where nothing means the background."""
    cell_page: int = 1
    asks = "What does the detector get wrong?"

    @property
    def single(self) -> Protocol:
        """The data's own rules at the one IoU, whichever protocol is chosen."""
        return self.standard.at(self.settings.iou)

    @cached_property
    def shape_errors(self) -> DetectionSummary | None:
        """What only this shape can tell, if anything."""
        summary = SHAPE_ERRORS.get(self.data.geometry.key)
        return summary(self.data, self.settings) if summary else None

    @property
    def errors(self) -> Errors:
        return errors(self.data, self.single)

    @property
    def kind(self) -> str:
        """The kind of error whose cases are shown."""
        return self.error or self.errors.largest_first[0]

    @property
    def lead(self) -> str:
        value = map_of(self.data, self.single)
        largest = self.errors.largest_first[0]
        count = len(self.errors.rows[largest])
        start = f"{self.single.title} mAP is {ap_text(value)} at an {self.overlap} threshold of {self.settings.iou:g}"
        if math.isnan(value) or not count:
            return f"{start}, and there is no error to fix."
        if not len(self.data.detections.score):
            return f"{start}: there are no detections, so every object is missed."
        fixed = ap_text(value + self.errors.gains[largest])
        if fixed == ap_text(value):
            return f"{start}. Fixing any one kind of error alone would not raise it."
        every = "the one" if count == 1 else f"all {count:,}"
        title = KINDS[largest].title.lower()
        return f"{start}. The costliest kind of error is “{title}”: fixing {every} would raise it to {fixed}."

    def table(self) -> pd.DataFrame:
        rows = []
        for kind in self.errors.largest_first:
            count = len(self.errors.rows[kind])
            rows.append((KINDS[kind].title, f"{count:,}", signed_text(self.errors.gains[kind]), KINDS[kind].meaning))
        return pd.DataFrame(rows, columns=["Error", "Count", "mAP gained", "Meaning"])

    def figure(self) -> go.Figure:
        order = self.errors.largest_first
        gains = {f"{KINDS[kind].title} ({len(self.errors.rows[kind]):,})": self.errors.gains[kind] for kind in order}
        chosen = order.index(self.kind) if self.kind in order else None
        return value_figure(gains, "mAP gained by fixing it alone", chosen, signed=True)

    def _in_order(self, words: str, *, detections: Array, objects: Array, page: int) -> Cases:
        """Return the cases, the most confident first; then the objects that nothing lies on, the largest first."""
        # The position -1 picks the value that is appended.
        score = np.append(self.verdicts.ranked.score, -np.inf)[detections]
        lone_objects = np.where(detections < 0, objects, -1)
        area = np.append(self.data.truth.area, 0)[lone_objects]
        order = np.lexsort((-area, -score))
        return Cases(words, detections=detections[order], objects=objects[order], page=page)

    @cached_property
    def error_cases(self) -> Cases:
        """The cases of the chosen kind of error, in the chosen class."""
        kinds = list(KINDS) if self.kind == EVERY else [self.kind]
        false_positives = np.zeros(0, int)
        missed = np.zeros(0, int)
        for kind in kinds:
            if kind == "missed":
                missed = self.errors.rows[kind]
            else:
                false_positives = np.append(false_positives, self.errors.rows[kind])
        label = self.label
        if label is not None:
            false_positives = false_positives[self.verdicts.ranked.label[false_positives] == label]
            missed = missed[self.data.truth.label[missed] == label]
        return self._in_order(
            self._error_words(len(false_positives) + len(missed)),
            detections=np.append(false_positives, np.full(len(missed), -1)),
            objects=np.append(np.full(len(false_positives), -1), missed),
            page=self.error_page,
        )

    def _error_words(self, count: int) -> str:
        words = counted(count, "case")
        if self.label is not None:
            words += f" in the class {quoted(self.settings.label)}"
        if count > 1:
            first = "largest" if self.kind == "missed" else "most confident"
            words += f", the {first} first"
        if self.kind == EVERY:
            return f"{words}."
        return f"{KINDS[self.kind].meaning} {words}."

    @cached_property
    def confusion(self) -> ConfusionChart:
        counts = confusion(self.data, self.single, self.confidence).cells
        return ConfusionChart(
            counts,
            classes=self.data.classes,
            cell=self.cell,
            describe=_cell_words,
            said_title="Predicted class",
            none_title="(background)",
        )

    @cached_property
    def cell_cases(self) -> Cases:
        """The cases in the chosen cell of the confusion matrix."""
        cells = self.confusion.cells
        if cells.empty:
            nothing = np.zeros(0, int)
            return Cases("There is no object, and no detection is kept.", detections=nothing, objects=nothing, page=1)
        cell = cells.iloc[self.confusion.chosen]
        entries = confusion(self.data, self.single, self.confidence)
        is_in_cell = (entries.actual == cell["actual"]) & (entries.predicted == cell["said"])
        return self._in_order(
            f"{cell['words']}.",
            detections=entries.detection[is_in_cell],
            objects=entries.truth[is_in_cell],
            page=self.cell_page,
        )

    @property
    def confusion_words(self) -> str:
        return f"At the confidence threshold {self.confidence_text}. {self.confusion.words}"

    def gallery_of(self, cases: Cases) -> Gallery:
        """Return a scene for each case on the current page."""
        part = cases.paging.part
        highlights = []
        for detection, truth in zip(cases.detections[part].tolist(), cases.objects[part].tolist(), strict=True):
            if detection >= 0:
                image = self.verdicts.ranked.image[detection]
            else:
                image = self.data.truth.image[truth]
            highlights.append(Highlight(int(image), detection=detection, truth=truth))
        return self.gallery(highlights)

    def numbers(self) -> dict[str, Json]:
        kinds = {kind: {"count": len(self.errors.rows[kind]), "gain": self.errors.gains[kind]} for kind in KINDS}
        of_the_shape = self.shape_errors.numbers() if self.shape_errors else {}
        return {"errors": kinds, **of_the_shape}

    def terse(self) -> Iterator[Block]:
        yield Paragraph(self.lead)
        yield TableBlock("errors", self.table())
        if self.shape_errors:
            yield from self.shape_errors.terse()

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.lead, "lead")
        yield Slot("controls")
        kinds = [Chart("errors", self.figure()), Paragraph(COUNTING, "small")]
        errors = [Paragraph(self.error_cases.words), self.gallery_of(self.error_cases), Slot("error_pages")]
        yield Row([kinds, errors], (2, 3))
        if self.shape_errors:
            yield from self.shape_errors.full()
        yield Paragraph("Confusion matrix", "h2")
        confused = [Paragraph(self.cell_cases.words), self.gallery_of(self.cell_cases), Slot("cell_pages")]
        yield Row([confusion_blocks(self.confusion, self.confusion_words), confused], (2, 3))
        yield Paragraph("The six kinds", "h2")
        yield TableBlock("errors", self.table())
