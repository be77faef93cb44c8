"""The comparison page, for runs."""

from dataclasses import replace
from functools import partial

import streamlit as st

from metrics import samples
from metrics.retrieval import measures
from metrics.retrieval.kind import RETRIEVAL
from metrics.retrieval.summary.comparison import RunsSummary
from ui.retrieval.picker import PickedRetrieval, pick_retrieval, rank, screen, unusual_rules
from ui.retrieval.recipes import recipe
from ui.retrieval.searching import choose_k, choose_query, with_texts
from ui.shell import comparison, controls, show
from ui.shell.callbacks import button
from ui.shell.page import Page

_MEASURES = {key: measures.title(key).replace("@K", "@k") for key in measures.KEYS}


def _open(page: Page) -> RunsSummary | None:
    picked, view, why = pick_retrieval(page), page.view, ""
    if len(picked.search.runs) < 2:
        fix = "To compare yours, add another run, other label lists, or other vectors for the same rows."
        if comparison.offers_sample(page, RETRIEVAL, picked.search.name, f"One run is loaded. {fix}"):
            return None
        why = f"One run is loaded, so this page shows a sample: three ways to compare the digit pictures. {fix}"
        picked = PickedRetrieval(samples.image_runs())
    search, measure = picked.search, view.measure.replace("@k", f"@{view.k}")
    settings = replace(view.search_settings, cuts=measures.cuts_of(measure) or (1,))
    summary = RunsSummary(
        search, settings, view.baseline, page.title, measure, view.rival, view.query, picked.result_content
    )
    rank(page, search.runs, settings)
    if view.against_leader and view.baseline not in summary.comparison.names:
        summary = replace(summary, asked=summary.comparison.ranked[0])
    page.screen = replace(screen(page, summary, picked), names=comparison.names(view, summary.comparison.names))
    pair = [run for name in (summary.rival, summary.baseline) for run in search.runs if run.name == name]
    page.recipe = partial(recipe, page, search, pair, settings, measure)
    show.heading(page.title or comparison.TITLE, summary.heading()[1])
    with st.container(key="notes"):
        show.text(why, "small")
        unusual_rules(page, search)
        page.notes(summary.notes())
    return summary


def _one_query(page: Page, summary: RunsSummary) -> None:
    names = summary.losses_first.index
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choose_query("Query, largest loss first", names, summary.query, summary.result_content.texts)
        button("Largest loss", lambda: page.visit.change(query=names[0]))
        button("Largest gain", lambda: page.visit.change(query=names[-1]))
    show.text(summary.query_words, "lead")
    show.results(summary.side_by_side())
    if (moved := summary.moved()) is not None:
        st.header("Which right answers moved?", anchor=False)
        show.table(moved)


def show_runs(page: Page) -> None:
    if (summary := _open(page)) is None:
        return
    comparison.verdict(summary)
    with controls.row():
        controls.select("Baseline", summary.comparison.names, controls.setting("baseline", summary.baseline), width=170)
        if len(summary.others) > 1:
            controls.select("Run", summary.others, controls.setting("rival", summary.rival), width=170)
        controls.select("Measure", _MEASURES, controls.setting("measure"), width=150)
        if page.view.measure.endswith("@k"):
            choose_k()
        if page.view.measure in ("map", "map@k"):
            controls.search_convention(width=160)
    comparison.differences(summary)
    comparison.table(summary, measures.title(summary.measure))

    st.header("Query by query", anchor=False)
    show.text(f"{summary.record(summary.rival)} Click a bar to read that query, side by side.")
    names = summary.losses_first.index
    show.chart(summary.change_figure(), "changes", lambda row: page.visit.change(query=names[row]))
    _one_query(page, summary)

    st.header("The largest changes, and the mean curves", anchor=False)
    left, right = st.columns(2, gap="medium")
    with left:
        show.table(summary.changed_queries(summary.rival))
        every = summary.per_query.add_prefix(f"{summary.query_measure}, ")
        show.download(
            "Every query, as CSV",
            "queries.csv",
            partial(with_texts, every, summary.result_content.texts),
            summary.convention,
        )
    with right:
        show.chart(summary.figure(), "overlay")
