"""The mistakes page and the classes page, for a search."""

from functools import partial

import streamlit as st

from metrics.retrieval.kind import RETRIEVAL
from metrics.retrieval.summary.mistakes import RetrievalClasses, WorstQueries
from metrics.retrieval.summary.segments import QuerySegments, segment_columns
from ui.retrieval.opening import choose_k, choose_measure, measure_of, open_question
from ui.retrieval.picker import PickedRetrieval, RetrievalPicker, pick_retrieval
from ui.shell import browsing, controls, layout, show
from ui.shell.callbacks import button
from ui.shell.layout import Click
from ui.shell.page import Page

_LISTED_CLASSES = 2000


def show_worst(page: Page) -> None:
    """Draw the mistakes page."""
    view = page.view
    ask = partial(WorstQueries, cell=(view.query_class, view.first_class), page=view.query_page)
    summary = open_question(page, "Which queries fail?", ask)

    def choose() -> None:
        with controls.row():
            choose_k()
            if summary.rankings.classes:
                _choose_class(page, summary, "The query's class", "query_class")
                _choose_class(page, summary, "Its first result's", "first_class")

    def offer_working(place: int, query: str) -> None:
        button("See its working", partial(page.go, "table", query=query), key=f"working_{place}", type="tertiary")

    slots: layout.Slots = {
        "controls": choose,
        "working": offer_working,
        "pages": lambda: browsing.pager(page, "query_page", summary.paging),
    }
    layout.draw(summary.full(), slots)


def _choose_class(page: Page, summary: WorstQueries, label: str, setting: str) -> None:
    titles = {"": "Any"} | {name: name for name in sorted(summary.rankings.class_names)[:_LISTED_CLASSES]}
    chosen = getattr(page.view, setting)
    titles.setdefault(chosen, chosen)
    controls.select(label, titles, controls.setting(setting, query_page=1), width=160)


def _show_segments(page: Page, picked: PickedRetrieval, columns: list[str]) -> None:
    by = page.view.queries_by if page.view.queries_by in columns else columns[0]
    measure = measure_of(page, picked.data)
    ask = partial(QuerySegments, measure=measure, query_columns=picked.data.query_columns, by=by)
    summary = open_question(page, "Which kinds of query are hard?", ask, picked)

    def choose() -> None:
        with controls.row():
            controls.select("Segments", columns, controls.setting("queries_by", by), width=170)
            choose_measure(page, summary.rankings)

    layout.draw(summary.full(), {"controls": choose})


def show_query_classes(page: Page) -> None:
    """Draw the classes page. If the queries have no classes, it has a sample to show."""
    picked = pick_retrieval(page)
    columns = segment_columns(picked.data.query_columns)
    if columns:
        _show_segments(page, picked, columns)
        return
    title = "Which classes are hard?"
    why_a_sample = ""
    if picked.data.runs[0].classes is None:
        lack = f"The queries of {picked.data.name} have no classes. "
        lack += "To see segments of them, upload their texts with another column, such as a topic or a date."
        place = st.empty()
        if page.offers_sample(RETRIEVAL, lack):
            show.heading(page.title or title, picked.data.name, place)
            return
        picked = PickedRetrieval(RetrievalPicker(page).opening())
        why_a_sample = f"This page shows a sample. {lack}"
    summary = open_question(page, title, RetrievalClasses, picked)
    show.text(why_a_sample, "small")

    def open_queries(actual: str, said: str = "") -> None:
        if why_a_sample:
            RetrievalPicker(page).switch("images")
        page.go("mistakes", query_class=actual, first_class=said, query_page=1)

    bar_click = Click(
        lambda row: open_queries(summary.maps.index[row]), "Click a bar to see that class's worst queries."
    )
    cell_click = browsing.cell_click(summary.confusion, "queries", open_queries)
    slots = {"confusion": partial(browsing.choose_cell, summary.confusion, cell_click)}
    layout.draw(summary.full(), slots, {"classes": bar_click, "confusion": cell_click})
