"""The mistakes page and the classes page, for a search."""

from functools import partial

import streamlit as st

from metrics.retrieval.kind import RETRIEVAL
from metrics.retrieval.summary.mistakes import RetrievalClasses, WorstQueries
from ui.retrieval.picker import PickedRetrieval, RetrievalPicker, pick_retrieval
from ui.retrieval.searching import choose_k, open_search
from ui.shell import browsing, controls, show
from ui.shell.callbacks import button
from ui.shell.page import Page


def show_worst(page: Page) -> None:
    view = page.view
    ask = partial(WorstQueries, cell=(view.query_class, view.first_class), page=view.query_page)
    summary = open_search(page, "Which queries fail?", ask)
    show.text(summary.lead, "lead")
    show.text(summary.judged_words, "small")
    with controls.row():
        choose_k()
        if summary.rankings.classes:
            names = {"": "Any"} | {name: name for name in sorted(summary.rankings.class_names)[:2000]}
            for label, setting in (("The query's class", "query_class"), ("Its first result's", "first_class")):
                chosen = getattr(view, setting)
                binding = controls.setting(setting, query_page=1)
                controls.select(label, names | ({chosen: chosen} if chosen else {}), binding, width=160)
    for place, (query, (words, *results)) in enumerate(summary.cases()):
        with st.container(border=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                show.blocks([words], "")
                opened = partial(page.go, "table", query=query)
                button("See its working", opened, key=f"working_{place}", type="tertiary")
            show.blocks(results, "")
    browsing.pager(page, "query_page", summary.paging)


def show_search_classes(page: Page) -> None:
    picked, title, why = pick_retrieval(page), "Which classes are hard?", ""
    if picked.search.runs[0].classes is None:
        lack = f"The queries of {picked.search.name} have no classes. Embeddings and label lists have them."
        place = st.empty()
        if page.offers_sample(RETRIEVAL, lack):
            show.heading(page.title or title, picked.search.name, place)
            return
        picked, why = PickedRetrieval(RetrievalPicker(page).opening()), f"This page shows a sample. {lack}"
    summary = open_search(page, title, RetrievalClasses, picked)
    show.text(why, "small")
    show.text(summary.lead, "lead")

    def open_queries(actual: str, said: str = "") -> None:
        if why:
            RetrievalPicker(page).switch("images")
        page.go("mistakes", query_class=actual, first_class=said, query_page=1)

    left, right = st.columns(2, gap="medium")
    with left:
        show.chart(summary.figure(), "classes", lambda row: open_queries(summary.maps.index[row]))
        show.text("Click a bar to see that class's worst queries.", "small")
    with right:
        browsing.confusion(
            summary.confusion, f"{summary.confusion.words} Click a square to see its queries.", open_queries
        )
    st.header("Every class, the worst first", anchor=False)
    show.long_table(summary.class_table(), "classes.csv", summary.convention)
