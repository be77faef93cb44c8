"""The threshold table, one row at a time, with the curve so far and the sum."""

from functools import partial

import streamlit as st

from metrics.core.conventions import CONVENTIONS
from metrics.core.text import ap_text
from metrics.scores import sentences, working
from metrics.scores.figures.curve import area_figure
from ui.scores import what_if
from ui.scores.focus import FocusedSeries, open_focus
from ui.shell import controls, show
from ui.shell.callbacks import button
from ui.shell.page import Page

_WINDOW = 30


def answer(focus: FocusedSeries) -> None:
    convention = CONVENTIONS[focus.view.convention]
    show.text(f"AP is {ap_text(focus.ap)} ({convention.title}): {convention.formula}.", "lead")
    show.text(sentences.TABLE_KEY, "small")


def _position(focus: FocusedSeries) -> tuple[int | None, int]:
    """The row that has been stepped to, and the number of rows."""
    view, curve = focus.view, focus.curve
    count = len(curve.tp) + 1 if view.all_rows else working.rows_to_full_recall(curve)
    return None if view.row is None else min(view.row, count - 1), count


def steps(focus: FocusedSeries) -> None:
    view, curve, (row, count) = focus.view, focus.curve, _position(focus)
    size = count if working.is_small(curve) and count <= _WINDOW else _WINDOW
    start = max(0, min((row or 0) - 8, count - size))
    table = working.threshold_table(focus.series, view.counting, view.convention, start, min(start + size, count))

    left, right = st.container(key="worked").columns([3, 2], gap="small")
    with left:
        show.table(table, None if row is None else row - start, tall=True)
        with st.container():
            _total(focus)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.toggle("Go on after recall reaches 1", **controls.setting("all_rows"))
            whole = partial(working.worked_table, curve, view.convention, 0, count)
            show.download(
                "CSV", "threshold-table.csv", lambda: whole().rename(columns=working.TITLES), focus.convention
            )
            if len(table) < count:
                show.text(f"Rows {start:,} to {start + len(table) - 1:,} of {count - 1:,}", "small")
    with right:
        point = None if row is None else curve.point(row)
        show.chart(area_figure(curve, view.convention, point, upto=row, height=330), "curve_so_far")
        if row is not None:
            show.text(
                f"The shares up to row {row:,} add up to {ap_text(working.ap_so_far(curve, view.convention, row))}."
            )


def _stepper(page: Page, row: int | None, count: int) -> None:
    def step(by: int) -> None:
        now = page.view.row  # not the row that was drawn, so that quick clicks all count
        page.visit.change(row=0 if now is None else max(0, min(min(now, count - 1) + by, count - 1)))

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        button("Back", step, -1, disabled=not row)
        button("Step through" if row is None else "Next", step, 1, key="next_row", disabled=row == count - 1)
        binding = controls.clearable(controls.setting("row", row))
        st.number_input(
            "Row", 0, count - 1, placeholder="Go to row", label_visibility="collapsed", width=110, **binding
        )
        if row is not None:
            button("Show all", lambda: page.visit.change(row=None), type="tertiary")


def _total(focus: FocusedSeries) -> None:
    curve, key = focus.curve, focus.view.convention
    if CONVENTIONS[key].levels == 11:
        show.table(working.level_table(curve, key).set_index("Recall level").T.reset_index(names="Recall level"))
    if working.is_small(curve):
        st.markdown(f"$\\displaystyle \\text{{AP}} = {working.sum_text(curve, key, latex=True)}$")
    else:
        show.text(f"The shares of all rows add up to {ap_text(focus.ap)}.")


def show_table(page: Page) -> None:
    focus = open_focus(page, "How is AP worked out?")
    answer(focus)
    has_curve = focus.series.positives and focus.series.rows
    with controls.row():
        controls.convention(not focus.series.counted)
        if has_curve:
            _stepper(page, *_position(focus))
    with st.container():
        if has_curve:
            steps(focus)

    section = show.expert("what_if")
    section.header("What if?", anchor=False)
    left, right = section.columns([2, 3], gap="medium")
    with left:
        what_if.editor(page, focus)
    with right:
        what_if.mistakes(focus)
