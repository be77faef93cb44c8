"""The pages about one run as a whole: the overview, one query's working, and the conventions."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import streamlit as st

from metrics import samples
from metrics.core.identify import Candidate, of_another
from metrics.core.text import quoted
from metrics.retrieval.candidates import retrieval_candidates
from metrics.retrieval.embeddings import Embeddings
from metrics.retrieval.hits import Rankings, RetrievalData
from metrics.retrieval.kind import RETRIEVAL
from metrics.retrieval.summary.explained import EveryMap, QueryWorking
from metrics.retrieval.summary.overview import RetrievalSummary
from ui.retrieval.judging import offer_judging, shows_judging
from ui.retrieval.opening import choose_convention, choose_k, choose_query, open_question
from ui.retrieval.picker import RetrievalPicker, pick_retrieval
from ui.retrieval.recipes import recipe
from ui.shell import controls, layout, show
from ui.shell.callbacks import button
from ui.shell.layout import Click
from ui.shell.page import Page
from ui.shell.which_ap import which_ap


def show_overview(page: Page) -> None:
    """Draw the first page about retrieval."""
    picked = pick_retrieval(page)
    if shows_judging(page, picked):
        return
    summary = open_question(page, "How good is the search?", RetrievalSummary, picked)

    def offer_working() -> None:
        opened = partial(page.go, "table", query=summary.query)
        show.aside(f"Query {summary.query}: {summary.working[1]}", "See the working", opened)

    def open_query(row: int) -> None:
        page.visit.change(query=summary.worst_first.index[row])

    slots: dict[str, Callable[[], None]] = {"controls": partial(_choices, page, summary), "working": offer_working}
    slots["judging"] = partial(offer_judging, page, picked, summary.judged.get(summary.k, 1))
    if page.view.find_map:  # which a link to this page may ask
        slots["which_ap"] = partial(_which_map, page, summary)
    if page.view.present and page.view.search == "images":
        show.text(samples.IMAGE_SEARCH_STORY, "lead")
    blocks = summary.presented() if page.view.present else summary.full()
    layout.draw(blocks, slots, {"queries": Click(open_query, "Click a bar to see that query, above.")})


def show_query(page: Page) -> None:
    """Draw the table page."""
    summary = open_question(page, "How is a query's AP worked out?", QueryWorking)
    slots: layout.Slots = {
        "controls": partial(_choices, page, summary),
        "cut": lambda: st.toggle("Stop at k", **controls.setting("cut")),
    }
    layout.draw(summary.full(), slots)


def show_every_map(page: Page) -> None:
    """Draw the conventions page."""
    summary = open_question(page, "Why do two tools disagree?", EveryMap)
    layout.draw(summary.full(), {"controls": choose_k, "which_ap": partial(_which_map, page, summary)})


def _choices(page: Page, summary: RetrievalSummary) -> None:
    names = summary.worst_first.index
    other_sample = "images" if page.view.search == "example" else "example"
    label = {"images": "Image search", "example": "Worked example"}[other_sample]
    with controls.row():
        if not page.view.present:
            choose_k()
            choose_convention()
        choose_query("Query, worst first", names, summary.query, summary.result_content.texts)
        button("Worst query", lambda: page.visit.change(query=names[0]))
        button("Best query", lambda: page.visit.change(query=names[-1]))
        button(label, RetrievalPicker(page).switch, other_sample, type="tertiary", icon=":material/arrow_forward:")
    if summary.asked not in ("", summary.query):
        show.callout(f"No query that counts has the id “{summary.asked}”, so another is shown.", "warning")


def _which_map(page: Page, summary: RetrievalSummary) -> None:
    def candidates(run: Rankings) -> Iterator[Candidate]:
        """Every number that the run can give, each with all the arguments of its recipe."""
        for candidate in retrieval_candidates(run, summary.settings.rules, summary.k):
            if candidate.how:
                yield replace(candidate, how=(RetrievalData((run,)), [run], *candidate.how))
            else:
                yield candidate

    def of_other_runs() -> Iterator[Candidate]:
        last = page.visit.kind_state(RETRIEVAL).last
        if last is None:
            return
        for run in last[1].runs:
            if run.name == summary.rankings.name:
                continue
            ranked = run.at_distance(page.view.distance) if isinstance(run, Embeddings) else run
            yield from of_another(f"the run {quoted(run.name)}", list(candidates(ranked)))

    with show.expert("which"):
        show.section("Which mAP is this?")
        which_ap(page, "find_map", partial(candidates, summary.rankings), of_other_runs, partial(recipe, page))
