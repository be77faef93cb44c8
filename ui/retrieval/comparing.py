"""The comparison page, for runs."""

from dataclasses import replace

import streamlit as st

from metrics import samples
from metrics.retrieval.compare import RunsSummary
from metrics.retrieval.figures import query_figure
from metrics.retrieval.kind import SEARCH
from ui.retrieval.picker import pick_search, rank, unusual_rules
from ui.share.parcel import Parcel
from ui.shell import comparison, controls, show
from ui.shell.page import Page, Screen


def show_runs(page: Page) -> None:
    search, parcel = pick_search(page)
    view, why = page.view, ""
    if len(search.runs) < 2:
        cure = "To compare yours, upload several runs with their judgments."
        if comparison.offers_sample(page, SEARCH, search.name, f"One run is loaded. {cure}"):
            return
        why = f"One run is loaded, so this page shows a sample: three ways to compare the digit pictures. {cure}"
        search, parcel = samples.image_runs(), Parcel()
    summary = RunsSummary(search, replace(view.search_settings, cuts=(1,)), view.baseline, view.title)
    rank(page, search.runs, summary.settings)
    page.screen = Screen(summary, parcel, comparison.names(view, summary.comparison.names))
    show.heading(view.title or comparison.TITLE, summary.heading()[1])
    with st.container(key="notes"):
        show.text(why, "small")
        unusual_rules(page, search)
        page.notes(summary.notes())
    comparison.verdict(summary)
    with st.container(horizontal=True):
        controls.select("Baseline", summary.comparison.names, controls.setting("baseline", summary.baseline), width=260)
        controls.search_convention(width=200)
    left, right = st.columns([8, 5], gap="small")
    with left:
        comparison.table(summary, "mAP")
    with right:
        show.chart(summary.figure(), "overlay")

    st.header("Query by query", anchor=False)
    others = [name for name in summary.comparison.ranked if name != summary.baseline]
    rival = view.rival if view.rival in others else others[0]
    if len(others) > 1:
        controls.select("Run", others, controls.setting("rival", rival), width=260)
    show.text(summary.record(rival), "lead")
    left, right = st.columns(2, gap="medium")
    with left:
        show.chart(query_figure(summary.changes(rival).sort_values(), "Change in AP", "largest loss first"), "changes")
    with right:
        show.table(summary.changed_queries(rival))
        show.download(
            "Every query, as CSV",
            "queries.csv",
            lambda: summary.per_query.add_prefix("AP, ").rename_axis("Query").reset_index(),
            summary.convention,
        )
