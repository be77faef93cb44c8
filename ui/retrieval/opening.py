"""How every page about retrieval starts, and the controls that several of them share."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import pandas as pd
import streamlit as st

from metrics.core.errors import InputError
from metrics.core.limits import Limits
from metrics.retrieval import measures
from metrics.retrieval.embeddings import Embeddings
from metrics.retrieval.evaluation import RetrievalSettings, query_metrics
from metrics.retrieval.hits import Rankings, RetrievalData
from metrics.retrieval.summary.overview import RetrievalSummary
from metrics.retrieval.texts import Texts
from ui.retrieval.picker import PickedRetrieval, pick_retrieval, rank, screen, unusual_rules
from ui.retrieval.recipes import recipe
from ui.settings.view import bounds
from ui.shell import controls, show
from ui.shell.page import Page
from ui.shell.presenting import offer_tour

Asked = TypeVar("Asked", bound=RetrievalSummary)
_SHALLOW = 100
_LISTED_QUERIES = 2000


def _too_deep(rankings: Rankings, shallow: RetrievalSettings) -> bool:
    """Whether keeping every hit down to the largest k would take more than the limit on rows."""
    relevant = query_metrics(rankings, shallow).top.relevant
    return isinstance(rankings, Embeddings) and relevant.clip(max=bounds("k")[1]).sum() > Limits.of_app().rows


def open_question(page: Page, title: str, ask: Callable[..., Asked], picked: PickedRetrieval | None = None) -> Asked:
    """Draw the data picker, the title and any notes. Returns the summary that ``ask`` makes of the chosen run.

    ``ask`` takes the arguments of a ``RetrievalSummary``.
    """
    picked = picked or pick_retrieval(page)
    data = picked.data
    runs = {run.name: run for run in data.runs}
    rankings = runs.get(page.view.run, data.runs[0])
    shallow = replace(page.view.retrieval_settings, cuts=(1,))
    rank(page, [rankings], shallow)
    if page.view.k > _SHALLOW and _too_deep(rankings, shallow):
        why = f"For this many vectors the app's limit is k = {_SHALLOW}. The ap-explorer command has none."
        page.overrule(page.view.changed(k=_SHALLOW), why)
    view = page.view
    rank(page, [rankings], view.retrieval_settings)
    summary = ask(
        rankings,
        view.retrieval_settings,
        title=page.title,
        asked=view.query,
        stop_at_k=view.cut,
        result_content=picked.result_content,
    )
    page.screen = screen(page, summary, picked)
    page.recipe = partial(recipe, page, data, [rankings], summary.settings, every=page.slug == "conventions")
    with st.container(horizontal=True, vertical_alignment="center"):
        show.heading(page.title or title, summary.heading()[1])
        if page.view.present and page.slug == "retrieval":
            offer_tour(page)
        if len(runs) > 1:
            controls.select("Run", list(runs), controls.setting("run", rankings.name), width=260)
    with st.container(key="notes"):
        unusual_rules(page, data)
        page.notes(summary.notes())
    if summary.worst_first.empty:
        raise InputError("No query is left. Switch off skipping in the sidebar, or lower the minimum grade.")
    return summary


def choose_k() -> None:
    """The field for the depth of the cut."""
    controls.number("k", "k", width=130, help="How many of the top results are looked at.")


def measure_of(page: Page, data: RetrievalData) -> str:
    """The view's measure, with its k. One that this data does not have is dropped, with a word."""
    try:
        measures.check_defined(page.view.measure, data.runs)
    except InputError as error:
        page.overrule(page.view.without("measure"), error.note)
    return page.view.measure.replace("@k", f"@{page.view.k}")


def choose_measure(page: Page, rankings: Rankings) -> None:
    """The select box for a measure, and the field for any k that it has."""
    keys = [key for key in measures.KEYS if key != "bpref" or rankings.has_judgments]
    titles = {key: measures.title(key).replace("@K", "@k") for key in keys}
    controls.select("Measure", titles, controls.setting("measure"), width=150)
    if page.view.measure.endswith("@k"):
        choose_k()


def choose_convention() -> None:
    """The select box for the way that a query's AP is counted."""
    titles = {key: convention.title for key, convention in measures.CONVENTIONS.items()}
    controls.select("Convention", titles, controls.setting("map"), width=160)


def choose_query(label: str, names: pd.Index, query: str, texts: Texts) -> None:
    """The select box for a query. Any that is not among the first of ``names`` can be typed."""
    ids = list(dict.fromkeys([*names[:_LISTED_QUERIES], query]))
    titles = {}
    for query_id, text in zip(ids, texts.of_queries(ids), strict=True):
        is_numbered = query_id.startswith("#")  # it had no id of its own, so its text tells it from the others
        titles[query_id] = f"{query_id} {text}" if is_numbered else query_id
    binding = controls.setting("query", query)
    controls.select(label, titles, binding, width=170, accept_new_options=len(names) > len(titles))
