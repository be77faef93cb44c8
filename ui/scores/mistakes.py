"""The mistakes page, for scores."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from metrics.present.blocks import Paragraph
from metrics.scores.data import Scores
from metrics.scores.listing import CELLS
from metrics.scores.summary.mistakes import MistakesQuery, ScoreMistakes
from ui.scores.focus import FocusedSeries, keeping_threshold, open_focus
from ui.scores.picker import screen
from ui.settings.fields import lines
from ui.settings.view import View
from ui.shell import browsing, controls, layout, show
from ui.shell.callbacks import button
from ui.shell.page import Page

_USUAL_COLUMNS = 8
_MOST_COLUMNS = 30
_PARTS = {"confirming": "Confirming rows", "choosing": "Choosing rows", "all": "All rows"}


def _asked(view: View, focus: FocusedSeries) -> MistakesQuery:
    """Which rows and columns the view asks for."""
    known = list(focus.series.columns)
    columns = known[:_USUAL_COLUMNS]
    if view.shown:
        columns = [name for name in lines(view.shown) if name in known]
    actual, _, said = view.pair.partition("\n")
    sort = view.sort if view.sort in columns else ""
    return MistakesQuery(
        columns=tuple(columns[:_MOST_COLUMNS]),
        cell=view.cell,
        text=view.having,
        sort=sort,
        descending=view.descending,
        page=view.rows_page,
        pair=(actual, said),
    )


def _classes(focus: FocusedSeries) -> Scores | None:
    """The scores of every class, if the rows on screen are theirs too."""
    scores = focus.loaded
    if scores.kind == "classes" and scores.paired and focus.series in scores.series:
        return scores
    return None


def _controls(page: Page, summary: ScoreMistakes) -> None:
    asked = summary.asked
    known = list(summary.series.columns)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        titles = {cell: CELLS[cell] for cell in summary.cells}
        controls.segments("Rows", titles, controls.setting("cell", summary.cell, rows_page=1))
        binding = controls.setting("having", rows_page=1)
        with st.container(width=190):
            st.text_input("Search", placeholder="Search", max_chars=200, label_visibility="collapsed", **binding)
        label = "Columns and order" if known else "Order"
        with st.popover(label):
            if known:

                def show_columns(names: list[str]) -> None:
                    page.visit.change(shown="\n".join(names) + "\n")

                binding = controls.bind(f"shown_{page.visit.renewals['data']}", list(asked.columns), show_columns)
                controls.several("Columns", known, binding, max_selections=_MOST_COLUMNS, placeholder="None")
            orders = {"": "Confidence"} | {name: name for name in asked.columns}
            controls.select("Sort by", orders, controls.setting("sort", asked.sort, rows_page=1))
            st.toggle("The other way round", **controls.setting("descending", rows_page=1))
            if summary.settings.split:
                controls.select("Of", _PARTS, controls.setting("part", rows_page=1))


def _which_part(page: Page, summary: ScoreMistakes) -> None:
    """With a split, say which of its rows are listed."""
    if not summary.settings.split:
        return
    choosing, confirming = summary.settings.split
    listed = {"choosing": choosing, "confirming": confirming, "all": "all rows"}[page.view.part]
    words = f"These are {listed}."
    if summary.rule:
        words = f"The threshold was chosen on {choosing}. {words}"
    show.text(words, "small")
    page.pass_on("split", [Paragraph(words, "small")])


def _open_cluster(page: Page, summary: ScoreMistakes, place: int) -> None:
    """The button that lists the rows of one of the segments where mistakes gather."""
    cluster = summary.error_clusters[place]
    segment = {"by": cluster.column, "bins": True, "group": cluster.segment, "cell": cluster.cell, "rows_page": 1}
    button("Show them", partial(page.visit.change, **segment, **keeping_threshold(summary)), key=f"gathering_{place}")


def show_rows(page: Page) -> None:
    """Draw the page."""
    focus = open_focus(page, "What goes wrong?", page.view.part, with_baseline=True)
    summary = ScoreMistakes(focus.scores, focus.settings, _asked(page.view, focus), _classes(focus))
    page.screen = screen(page, summary, focus.picked, summary.asked.columns)
    summary.check_curve()

    def turn_pages() -> None:
        browsing.pager(page, "rows_page", summary.paging)
        show.text(summary.columns_words, "small")

    def open_pair(actual: str, said: str) -> None:
        page.visit.change(pair=f"{actual}\n{said}", rows_page=1)

    slots: dict[str, Callable[..., None]] = {
        "split": partial(_which_part, page, summary),
        "controls": partial(_controls, page, summary),
        "pages": turn_pages,
        "cluster": partial(_open_cluster, page, summary),
    }
    clicks = {}
    if summary.confusion:
        clicks["confusion"] = browsing.cell_click(summary.confusion, "rows", open_pair)
        slots["confusion"] = partial(browsing.choose_cell, summary.confusion, clicks["confusion"])
    layout.draw(summary.full(), slots, clicks)
