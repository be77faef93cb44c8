"""The parts of the retrieval page."""

from dataclasses import replace

import streamlit as st

from metrics.core.bootstrap import Interval, too_few
from metrics.core.errors import InputError
from metrics.core.limits import Limits
from metrics.core.text import amount, ap_text
from metrics.retrieval import measures
from metrics.retrieval.embeddings import Embeddings
from metrics.retrieval.evaluation import Settings, survey
from metrics.retrieval.figures import query_figure
from metrics.retrieval.hits import Rankings
from metrics.retrieval.summary import SearchSummary, query_intervals
from ui.retrieval.picker import SearchPicker, pick_search, rank, unusual_rules
from ui.retrieval.results import results_strip
from ui.shell import controls, show
from ui.shell.background import when_ready
from ui.shell.callbacks import button
from ui.shell.page import Page, Screen
from ui.shell.view import bounds

_SHALLOW = 100
_SHOWN_RANKS = 100
_LISTED_QUERIES = 2000


def _too_deep(rankings: Rankings, shallow: Settings) -> bool:
    """Whether keeping every hit down to the largest k would take more than the limit on rows."""
    relevant = survey(rankings, shallow).top.relevant
    return isinstance(rankings, Embeddings) and relevant.clip(max=bounds("k")[1]).sum() > Limits.of_app().rows


def open_search(page: Page) -> SearchSummary:
    """Draw the data picker, the title and any notes."""
    search, parcel = pick_search(page)
    view, runs, shallow = (
        page.view,
        {run.name: run for run in search.runs},
        replace(page.view.search_settings, cuts=(1,)),
    )
    rankings = runs.get(view.run, search.runs[0])
    rank(page, [rankings], shallow)
    if view.k > _SHALLOW and _too_deep(rankings, shallow):
        view = page.visit.view = replace(view, k=_SHALLOW)
        with page.messages:
            show.callout(f"For this many vectors the app's limit is k = {_SHALLOW}. The ap-explorer command has none.")
    rank(page, [rankings], view.search_settings)
    summary = SearchSummary(rankings, view.search_settings, title=view.title, asked=view.query, stop_at_k=view.cut)
    page.screen = Screen(summary, parcel)
    with st.container(horizontal=True, vertical_alignment="center"):
        show.heading(view.title or "How good is the search?", summary.heading()[1])
        if len(runs) > 1:
            controls.select("Run", list(runs), controls.setting("run", rankings.name), width=260)
    with st.container(key="notes"):
        unusual_rules(page, search)
        page.notes(summary.notes())
    return summary


def headline(summary: SearchSummary) -> dict[str, Interval]:
    """Gives the intervals, once they are in."""
    if not (count := len(summary.worst_first)):
        raise InputError("No query is left. Switch off skipping in the sidebar, or lower the minimum grade.")
    with st.container():
        ranges = when_ready(query_intervals, summary.rankings, summary.settings)
        show.headline(summary.stats(ranges or {}), waiting=ranges is None)
        show.text(too_few(count, "queries"), "small")
    return ranges or {}


def choices(page: Page, summary: SearchSummary) -> None:
    visit, names = page.visit, summary.worst_first.index
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.number("k", "k", width=130, help="How many of the top results are looked at.")
        controls.search_convention(width=160)
        listed, tie = (
            list(dict.fromkeys([*names[:_LISTED_QUERIES], summary.query])),
            controls.setting("query", summary.query),
        )
        controls.select("Query, worst first", listed, tie, width=180, accept_new_options=len(names) > len(listed))
        button("Worst query", lambda: visit.change(query=names[0]))
        button("Best query", lambda: visit.change(query=names[-1]))
        other, label = ("images", "Image search") if visit.view.search == "example" else ("example", "Worked example")
        button(label, SearchPicker(page).switch, other, type="tertiary", icon=":material/arrow_forward:")


def top_results(summary: SearchSummary) -> None:
    k, query, hits = summary.k, summary.query, int(summary.ranking["hit"].head(summary.k).sum())
    with st.container():
        if summary.asked not in ("", query):
            show.callout(f"No query that counts has the id “{summary.asked}”, so another is shown.", "warning")
        results_strip(summary.rankings, summary.position, summary.ranking.head(min(max(k, 5), 20)), k)
    show.text(
        f"Query {query} has {hits:,} of its {amount(summary.relevant, 'right answers')} in the top {k:,}. "
        f"Its AP is {ap_text(summary.worst_first[query])}."
    )


def by_query(page: Page, summary: SearchSummary) -> None:
    names, convention = summary.worst_first.index, measures.CONVENTIONS[page.view.map]
    left, right = st.columns([2, 3], gap="medium")
    with left:
        show.chart(query_figure(summary.worst_first), "queries", lambda row: page.visit.change(query=names[row]))
        show.text("Click a bar to see that query.", "small")
        every = summary.result.per_query.rename(columns=measures.title)
        show.download(
            "Every query, as CSV", "queries.csv", lambda: every.rename_axis("Query").reset_index(), summary.convention
        )
    with right:
        table, total = summary.working
        show.text(f"Query {summary.query}: {total}", "lead")
        show.text(f"{convention.title}: {convention.formula}.", "small")
        show.table(table.head(_SHOWN_RANKS), tall=True)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.toggle("Stop at k", **controls.setting("cut"))
            show.download(f"All {len(table):,} ranks, as CSV", "working.csv", lambda: table, summary.convention)


def by_class(summary: SearchSummary) -> None:
    if (table := summary.class_table()) is not None:
        with st.expander("By class, worst first"):
            show.table(table.head(_SHOWN_RANKS), tall=True)
            show.download("Every class, as CSV", "classes.csv", lambda: table, summary.convention)
