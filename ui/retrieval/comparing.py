"""The comparison page, for runs."""

from dataclasses import replace
from functools import partial

import streamlit as st

from metrics import samples
from metrics.present.comparing import TITLE
from metrics.retrieval import measures
from metrics.retrieval.kind import RETRIEVAL
from metrics.retrieval.summary.comparison import RetrievalComparison
from ui.retrieval.judging import offer_judging, shows_judging
from ui.retrieval.opening import choose_convention, choose_measure, choose_query, measure_of
from ui.retrieval.picker import PickedRetrieval, pick_retrieval, rank, screen, unusual_rules
from ui.retrieval.recipes import recipe
from ui.shell import comparison, controls, layout, show
from ui.shell.callbacks import button
from ui.shell.layout import Click
from ui.shell.page import Page


def _open(page: Page, picked: PickedRetrieval) -> RetrievalComparison | None:
    """Draw the title and notes. There is no summary while a sample is only being offered."""
    view = page.view
    why = ""
    if len(picked.data.runs) < 2:
        fix = "To compare yours, add another run, other label lists, or other vectors for the same rows."
        if comparison.offers_sample(page, RETRIEVAL, picked.data.name, f"One run is loaded. {fix}"):
            return None
        why = f"One run is loaded, so this page shows a sample: three ways to compare the digit images. {fix}"
        picked = PickedRetrieval(samples.image_runs())
    data = picked.data
    measure = measure_of(page, data)
    settings = replace(view.retrieval_settings, cuts=measures.cuts_of(measure) or (1,))
    summary = RetrievalComparison(
        data, settings, view.baseline, page.title, measure, view.rival, view.query, picked.result_content
    )
    rank(page, data.runs, settings)
    if view.against_leader and view.baseline not in summary.comparison.names:
        summary = replace(summary, asked=summary.comparison.ranked[0])
    page.screen = replace(screen(page, summary, picked), names=comparison.names(view, summary.comparison.names))
    pair = [run for name in (summary.rival, summary.baseline) for run in data.runs if run.name == name]
    page.recipe = partial(recipe, page, data, pair, settings, measure)
    show.heading(page.title or TITLE, summary.heading()[1])
    with st.container(key="notes"):
        show.text(why, "small")
        unusual_rules(page, data)
        page.notes(summary.notes())
    return summary


def _choose_query(page: Page, summary: RetrievalComparison) -> None:
    names = summary.losses_first.index
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choose_query("Query, largest loss first", names, summary.query, summary.result_content.texts)
        button("Largest loss", lambda: page.visit.change(query=names[0]))
        button("Largest gain", lambda: page.visit.change(query=names[-1]))


def _choices(page: Page, summary: RetrievalComparison) -> None:
    with controls.row():
        comparison.choose_baseline(summary.comparison.names, summary.baseline, width=170)
        if len(summary.others) > 1:
            controls.select("Run", summary.others, controls.setting("rival", summary.rival), width=170)
        choose_measure(page, summary.data.runs[0])
        if page.view.measure in ("map", "map@k"):
            choose_convention()


def show_runs(page: Page) -> None:
    """Draw the page."""
    picked = pick_retrieval(page)
    summary = None if shows_judging(page, picked) else _open(page, picked)
    if summary is None:
        return
    names = summary.losses_first.index
    slots: layout.Slots = {
        "judging": partial(offer_judging, page, picked, min(summary.judged.values(), default=1)),
        "controls": partial(_choices, page, summary),
        "query": partial(_choose_query, page, summary),
    }
    click = Click(lambda row: page.visit.change(query=names[row]), "Click a bar to read that query, side by side.")
    layout.draw(summary.full(), slots, {"changes": click})
