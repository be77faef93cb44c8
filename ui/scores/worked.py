"""The table page, for scores."""

from dataclasses import replace

import streamlit as st

from metrics.scores.summary.worked_table import WorkedTable
from ui.scores import counting, what_if
from ui.scores.focus import open_focus
from ui.shell import controls, layout
from ui.shell.callbacks import button
from ui.shell.page import Page


def _stepper(page: Page, row: int | None, count: int) -> None:
    """The buttons and the field that go through the table's ``count`` rows."""
    last = count - 1

    def step(by: int) -> None:
        now = page.view.row  # not the row that was drawn, so that quick clicks all count
        if now is None:
            page.visit.change(row=0)
        else:
            page.visit.change(row=max(0, min(min(now, last) + by, last)))

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        button("Back", step, -1, disabled=not row)
        forward = "Step through" if row is None else "Next"
        button(forward, step, 1, key="next_row", disabled=row == last)
        binding = controls.clearable(controls.setting("row", row))
        st.number_input("Row", 0, last, placeholder="Go to row", label_visibility="collapsed", width=110, **binding)
        if row is not None:
            button("Show all", lambda: page.visit.change(row=None), type="tertiary")


def show_table(page: Page) -> None:
    """Draw the page."""
    focus = open_focus(page, "How is AP worked out?")
    summary = WorkedTable(focus.scores, focus.settings, asked_row=page.view.row, all_rows=page.view.all_rows)
    page.screen = replace(page.screen, summary=summary)

    def choose() -> None:
        with controls.row():
            counting.convention(not focus.series.counted)
            if summary.has_curve:
                _stepper(page, summary.row, summary.row_count)

    slots: layout.Slots = {
        "controls": choose,
        "all_rows": lambda: st.toggle("Go on after recall reaches 1", **controls.setting("all_rows")),
        "editor": lambda: what_if.editor(page, focus),
    }
    layout.draw(summary.full(), slots)
