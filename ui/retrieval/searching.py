"""The overview of a search, one query's working, and the conventions."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeVar

import pandas as pd
import streamlit as st

from metrics.core.bootstrap import Interval, too_few
from metrics.core.errors import InputError, quoted
from metrics.core.identify import Candidate, of_another
from metrics.core.limits import Limits
from metrics.present.summary import Paragraph
from metrics.retrieval import measures
from metrics.retrieval.candidates import retrieval_candidates
from metrics.retrieval.embeddings import Embeddings
from metrics.retrieval.evaluation import RetrievalSettings, query_metrics
from metrics.retrieval.figures import query_figure
from metrics.retrieval.hits import Rankings, RetrievalData
from metrics.retrieval.kind import RETRIEVAL
from metrics.retrieval.means import query_intervals
from metrics.retrieval.summary.conventions import convention_table, gap_words
from metrics.retrieval.summary.overview import RetrievalSummary
from metrics.retrieval.texts import Texts
from metrics.retrieval.working import telling_ranks
from ui.retrieval.picker import PickedRetrieval, RetrievalPicker, pick_retrieval, rank, screen, unusual_rules
from ui.retrieval.recipes import recipe
from ui.shell import controls, show
from ui.shell.background import when_ready
from ui.shell.callbacks import button
from ui.shell.page import Page
from ui.shell.view import bounds
from ui.shell.which_ap import which_ap

Asked = TypeVar("Asked", bound=RetrievalSummary)
_SHALLOW = 100
_SHOWN_RANKS = 100
_LISTED_QUERIES = 2000


def _too_deep(rankings: Rankings, shallow: RetrievalSettings) -> bool:
    """Whether keeping every hit down to the largest k would take more than the limit on rows."""
    relevant = query_metrics(rankings, shallow).top.relevant
    return isinstance(rankings, Embeddings) and relevant.clip(max=bounds("k")[1]).sum() > Limits.of_app().rows


def open_search(page: Page, title: str, ask: Callable[..., Asked], picked: PickedRetrieval | None = None) -> Asked:
    """Draw the data picker, the title and any notes. ``ask`` takes the arguments of a ``RetrievalSummary``."""
    picked = picked or pick_retrieval(page)
    view, search, shallow = page.view, picked.search, replace(page.view.search_settings, cuts=(1,))
    runs = {run.name: run for run in search.runs}
    rankings = runs.get(view.run, search.runs[0])
    rank(page, [rankings], shallow)
    if view.k > _SHALLOW and _too_deep(rankings, shallow):
        why = f"For this many vectors the app's limit is k = {_SHALLOW}. The ap-explorer command has none."
        page.overrule(view := replace(view, k=_SHALLOW), why)
    rank(page, [rankings], view.search_settings)
    summary = ask(
        rankings, view.search_settings, False, page.title, view.query, view.cut, result_content=picked.result_content
    )
    page.screen = screen(page, summary, picked)
    page.recipe = partial(recipe, page, search, [rankings], summary.settings, every=page.slug == "conventions")
    with st.container(horizontal=True, vertical_alignment="center"):
        show.heading(page.title or title, summary.heading()[1])
        if len(runs) > 1:
            controls.select("Run", list(runs), controls.setting("run", rankings.name), width=260)
    with st.container(key="notes"):
        unusual_rules(page, search)
        page.notes(summary.notes())
    if summary.worst_first.empty:
        raise InputError("No query is left. Switch off skipping in the sidebar, or lower the minimum grade.")
    return summary


def headline(summary: RetrievalSummary) -> dict[str, Interval]:
    """Gives the intervals, once they are in."""
    with st.container():
        ranges = when_ready(query_intervals, summary.rankings, summary.settings)
        show.headline(summary.stats(ranges or {}), waiting=ranges is None)
        show.text(f"{summary.judged_words} {too_few(len(summary.worst_first), 'queries')}".strip(), "small")
    return ranges or {}


def choose_k() -> None:
    controls.number("k", "k", width=130, help="How many of the top results are looked at.")


def choose_query(label: str, names: pd.Index, query: str, texts: Texts) -> None:
    ids = list(dict.fromkeys([*names[:_LISTED_QUERIES], query]))
    listed = {
        id: f"{id} {text}" if id.startswith("#") else id for id, text in zip(ids, texts.of_queries(ids), strict=True)
    }
    binding = controls.setting("query", query)
    controls.select(label, listed, binding, width=170, accept_new_options=len(names) > len(listed))


def choices(page: Page, summary: RetrievalSummary) -> None:
    visit, names = page.visit, summary.worst_first.index
    with controls.row():
        choose_k()
        controls.search_convention(width=160)
        choose_query("Query, worst first", names, summary.query, summary.result_content.texts)
        button("Worst query", lambda: visit.change(query=names[0]))
        button("Best query", lambda: visit.change(query=names[-1]))
        other, label = ("images", "Image search") if page.view.search == "example" else ("example", "Worked example")
        button(label, RetrievalPicker(page).switch, other, type="tertiary", icon=":material/arrow_forward:")
    if summary.asked not in ("", summary.query):
        show.callout(f"No query that counts has the id “{summary.asked}”, so another is shown.", "warning")


def top_results(page: Page, summary: RetrievalSummary) -> None:
    show.results(summary.results(summary.query, most_missed=10 if summary.result_content.texts else 0))
    show.text(summary.query_words(summary.query))
    opened = partial(page.go, "table", query=summary.query)
    show.aside(f"Query {summary.query}: {summary.working[1]}", "See the working", opened)


def by_query(page: Page, summary: RetrievalSummary) -> None:
    names, every = summary.worst_first.index, summary.result.per_query.rename(columns=measures.title)
    figure = query_figure(summary.worst_first, chosen=summary.query)
    show.chart(figure, "queries", lambda row: page.visit.change(query=names[row]))
    show.text("Click a bar to see that query, above.", "small")
    table = partial(with_texts, every, summary.result_content.texts)
    show.download("Every query, as CSV", "queries.csv", table, summary.convention)


def with_texts(by_query: pd.DataFrame, texts: Texts) -> pd.DataFrame:
    """For a download: each query's id, then its text if there are any, then its measures."""
    table = by_query.rename_axis("Query").reset_index()
    if len(texts.queries):
        table.insert(1, "Text", texts.of_queries(table["Query"].tolist()))
    return table


def which_map(page: Page, summary: RetrievalSummary) -> None:
    def candidates(run: Rankings) -> list[Candidate]:
        found = retrieval_candidates(run, summary.settings.rules, summary.k)
        return [replace(one, how=one.how and (RetrievalData((run,)), [run], *one.how)) for one in found]

    def of_other_runs() -> Iterator[Candidate]:
        last = page.visit.kind_state(RETRIEVAL).last
        for run in last[1].runs if last else ():
            if run.name != summary.rankings.name:
                run = run.at_distance(page.view.distance) if isinstance(run, Embeddings) else run
                yield from of_another(f"the run {quoted(run.name)}", candidates(run))

    with show.expert("which"):
        st.header("Which mAP is this?", anchor=False)
        which_ap(page, "find_map", partial(candidates, summary.rankings), of_other_runs, partial(recipe, page))


def show_query(page: Page) -> None:
    summary = open_search(page, "How is a query's AP worked out?", RetrievalSummary)
    convention, (table, total) = measures.CONVENTIONS[page.view.map], summary.working
    show.text(f"Query {summary.query}: {total}", "lead")
    show.text(f"{convention.title}: {convention.formula}. mAP is the mean over the queries.", "small")
    choices(page, summary)
    shown, words = telling_ranks(table, _SHOWN_RANKS)
    show.table(shown, tall=True)
    show.text(words, "small")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.toggle("Stop at k", **controls.setting("cut"))
        show.download(f"All {len(table):,} ranks, as CSV", "working.csv", lambda: table, summary.convention)
    show.results(summary.results(summary.query))


def show_every_map(page: Page) -> None:
    summary = open_search(page, "Why do two tools disagree?", RetrievalSummary)
    lead = Paragraph(gap_words(summary.rankings, summary.settings), "lead")
    show.text(*lead)
    page.screen = replace(page.screen, answers=(lead,))
    choose_k()
    show.table(convention_table(summary.rankings, summary.settings))
    which_map(page, summary)
