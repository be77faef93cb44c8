"""The mistakes page, for scores."""

from functools import partial

import streamlit as st

from metrics.scores.data import Scores
from metrics.scores.error_clusters import error_clusters
from metrics.scores.listing import CELLS
from metrics.scores.summary.mistakes import MistakesQuery, ScoreMistakes
from ui.scores.focus import FocusedSeries, holding, open_focus
from ui.scores.picker import screen
from ui.shell import browsing, controls, show
from ui.shell.background import when_ready
from ui.shell.callbacks import button
from ui.shell.page import Page
from ui.shell.view import View, lines

_USUAL, _MOST = 8, 30
"""Columns."""
_PARTS = {"confirming": "Confirming rows", "choosing": "Choosing rows", "all": "All rows"}


def _asked(view: View, focus: FocusedSeries) -> MistakesQuery:
    known = list(focus.series.columns)
    columns = [name for name in lines(view.shown) if name in known] if view.shown else known[:_USUAL]
    actual, _, said = view.pair.partition("\n")
    sort = view.sort if view.sort in columns else ""
    return MistakesQuery(
        tuple(columns[:_MOST]), view.cell, view.having, sort, view.descending, view.rows_page, (actual, said)
    )


def _classes(focus: FocusedSeries) -> Scores | None:
    """If the rows on screen are those of every class."""
    scores = focus.loaded
    return scores if scores.kind == "classes" and scores.paired and focus.series in scores.series else None


def _controls(page: Page, summary: ScoreMistakes) -> None:
    asked, known = summary.asked, list(summary.series.columns)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        titles = {cell: CELLS[cell] for cell in summary.cells}
        controls.segments("Rows", titles, controls.setting("cell", summary.cell, rows_page=1))
        binding = controls.setting("having", rows_page=1)
        with st.container(width=190):
            st.text_input("Search", placeholder="Search", max_chars=200, label_visibility="collapsed", **binding)
        with st.popover("Columns and order" if known else "Order"):
            if known:

                def show_columns(names: list[str]) -> None:
                    page.visit.change(shown="\n".join(names) + "\n")

                binding = controls.bind(f"shown_{page.visit.renewals['data']}", list(asked.columns), show_columns)
                controls.several("Columns", known, binding, max_selections=_MOST, placeholder="None")
            orders = {"": "Confidence"} | {name: name for name in asked.columns}
            controls.select("Sort by", orders, controls.setting("sort", asked.sort, rows_page=1))
            st.toggle("The other way round", **controls.setting("descending", rows_page=1))
            if summary.settings.split:
                controls.select("Of", _PARTS, controls.setting("part", rows_page=1))


def _gatherings(page: Page, summary: ScoreMistakes) -> None:
    if when_ready(error_clusters, summary.series, summary.search) is None:
        show.text("Looking through the segments…", "small")
        return
    for place, one in enumerate(summary.error_clusters):
        segment = {"by": one.column, "bins": True, "group": one.segment, "cell": one.cell, "rows_page": 1}
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            show.text(one.words(page.view.words))
            button("Show them", partial(page.visit.change, **segment, **holding(summary)), key=f"gathering_{place}")
    show.text(summary.cluster_words, "small")


def show_rows(page: Page) -> None:
    focus = open_focus(page, "What goes wrong?", page.view.part, with_baseline=True)
    summary = ScoreMistakes(focus.scores, focus.settings, _asked(page.view, focus), _classes(focus))
    page.screen = screen(page, summary, focus.picked, summary.asked.columns)
    summary.check_curve()
    show.text(summary.lead, "lead")
    if split := summary.settings.split:
        rows = {"choosing": split[0], "confirming": split[1]}.get(page.view.part, "all rows")
        origin = f"The threshold was chosen on {split[0]}. " if summary.rule else ""
        show.text(f"{origin}These are {rows}.", "small")
    show.text(summary.change_words)

    _controls(page, summary)
    if summary.confusion and summary.cell == "confused":

        def choose(actual: str, said: str) -> None:
            page.visit.change(pair=f"{actual}\n{said}", rows_page=1)

        left, right = st.columns([2, 3], gap="medium")
        with left:
            browsing.confusion(summary.confusion, f"{summary.confusion.words} Click a square to see its rows.", choose)
    else:
        right = st.container()
    with right:
        show.text(summary.rows_words, "small")
        if len(summary.rows):
            show.table(summary.page(), tall=True)
            browsing.pager(page, "rows_page", summary.paging)
            show.text(summary.columns_words, "small")
            show.download("All of these, as CSV", "mistakes.csv", summary.with_every_column, own=True)

    st.header("Where do they gather?", anchor=False)
    _gatherings(page, summary)
