"""How is AP worked out? The threshold table, a row at a time, with the curve so far and the sum."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ...core.conventions import CONVENTIONS
from ...core.lazy_import import pd
from ...core.text import ap_text, short_thresholds, signed_text
from ...present.blocks import Block, Chart, Download, Formula, Paragraph, Row, Slot, TableBlock
from .. import sentences, working
from ..figures.curve import area_figure
from ..mistakes import costliest
from .model import ModelSummary

_WINDOW = 30
"""Rows that are shown at once."""


@dataclass(frozen=True)
class WorkedTable(ModelSummary):
    """One series' AP, row by row."""

    asked_row: int | None = None
    """The row that has been stepped to, if any."""
    all_rows: bool = False
    """Whether the table goes on after recall reaches 1."""

    @property
    def has_curve(self) -> bool:
        return bool(self.series.positives and self.series.rows)

    @property
    def row_count(self) -> int:
        if self.all_rows:
            return len(self.curve.tp) + 1
        return working.rows_to_full_recall(self.curve)

    @property
    def row(self) -> int | None:
        return None if self.asked_row is None else min(self.asked_row, self.row_count - 1)

    def full(self) -> Iterator[Block]:
        convention = CONVENTIONS[self.settings.convention]
        yield Paragraph(f"AP is {ap_text(self.ap)} ({convention.title}): {convention.formula}.", "lead")
        yield Paragraph(sentences.TABLE_KEY, "small")
        yield Slot("controls")
        if self.has_curve:
            yield Row([self._table(), self._curve_so_far()], (3, 2), "worked")
        what_if = [Paragraph("What if?", "h2"), Row([[Slot("editor")], self._costliest()], (2, 3))]
        yield Row([what_if], (1,), "expert_what_if")

    def _table(self) -> Iterator[Block]:
        """A window of rows around the one that was stepped to, and the sum."""
        key = self.settings.convention
        count = self.row_count
        start = max(0, min((self.row or 0) - 8, count - _WINDOW))
        stop = min(start + _WINDOW, count)
        table = working.threshold_table(self.series, self.counting, key, start, stop)
        current = None if self.row is None else self.row - start
        yield TableBlock("working", table, convention=self.convention, current=current, tall=True)
        if len(table) < count:
            yield Paragraph(f"Rows {start:,} to {stop - 1:,} of {count - 1:,}", "small")
        if CONVENTIONS[key].levels == 11:
            levels = working.level_table(self.curve, key).set_index("Recall level")
            yield TableBlock("levels", levels.T.reset_index(names="Recall level"), convention=self.convention)
        if working.is_small(self.curve):
            latex = working.sum_text(self.curve, key, latex=True)
            yield Formula(f"AP = {working.sum_text(self.curve, key)}", f"\\text{{AP}} = {latex}")
        else:
            yield Paragraph(f"The shares of all rows add up to {ap_text(self.ap)}.")
        yield Slot("all_rows")
        yield Download("CSV", "threshold-table.csv", self._whole_table, self.convention)

    def _whole_table(self) -> pd.DataFrame:
        table = working.worked_table(self.curve, self.settings.convention, 0, self.row_count)
        return table.rename(columns=working.TITLES)

    def _curve_so_far(self) -> Iterator[Block]:
        key = self.settings.convention
        if self.row is None:
            yield Chart("curve_so_far", area_figure(self.curve, key, height=330))
            return
        yield Chart("curve_so_far", area_figure(self.curve, key, self.curve.point(self.row), upto=self.row, height=330))
        so_far = working.ap_so_far(self.curve, key, self.row)
        yield Paragraph(f"The shares up to row {self.row:,} add up to {ap_text(so_far)}.")

    def _costliest(self) -> Iterator[Block]:
        """The rows that cost the most AP."""
        series = self.series
        words = self.settings.words
        if series.counted:
            yield Paragraph("The costliest mistakes need rows, and a counts table has none.", "small")
            return
        if not series.found:
            return
        rows = costliest(series, self.counting)
        if rows.empty:
            yield Paragraph("There are no mistakes in the ranking: no negative outranks a positive.")
            return
        yield Paragraph(f"The costliest mistakes: {words.others} ranked highest, and {words.positives} ranked lowest.")
        without_it = rows[self.settings.convention]
        id_title = "Row" if series.ids is None else series.ids.name.title()
        table = {
            id_title: rows["row"],
            "Label": rows["positive"].map({True: "✓ positive", False: "✗ negative"}),
            "Score": short_thresholds(rows["score"].tolist()),
            "Rank": rows["rank"].map("{:,}".format),
            "AP without it": without_it.map(ap_text),
            "Change": (without_it - self.ap).map(signed_text),
        }
        yield TableBlock("costliest", pd.DataFrame(table), convention=self.convention)
