"""Judging unjudged results, one key at a time, in place of the overview or the comparison."""

from dataclasses import replace
from functools import partial

import streamlit as st

from metrics.core.text import counted
from metrics.retrieval import measures
from metrics.retrieval.judging import Judgment
from metrics.retrieval.kind import RETRIEVAL
from metrics.retrieval.summary.judging import Judging
from ui.retrieval.picker import PickedRetrieval, collection_key, judgments_of
from ui.shell import layout, show
from ui.shell.callbacks import button
from ui.shell.page import Page

_ANSWERS = {True: ("Relevant", "Y"), False: ("Not relevant", "N"), None: ("Skip", "S")}
"""Each answer's button and key."""


def offer_judging(page: Page, picked: PickedRetrieval, judged_share: float) -> None:
    """Draw the way to judging, if some top results are unjudged or the visitor has judged some."""
    if picked.as_loaded is None:
        return
    count = sum(one.grade is not None for one in judgments_of(page.visit, picked.as_loaded))
    if count or judged_share < 1:
        words = (
            f"These numbers take in {counted(count, 'judgment')} of yours." if count else "Some results are unjudged."
        )
        label = "Go on judging" if count else "Judge those that matter most"
        show.aside(words, label, partial(page.visit.change, judging=True))


def shows_judging(page: Page, picked: PickedRetrieval) -> bool:
    """Draw the next pair to judge, if that is what the visitor is doing. Returns whether it is."""
    view = page.view
    data = picked.as_loaded
    if not view.judging or data is None:
        return False
    measure = view.measure.replace("@k", f"@{view.k}")
    settings = replace(view.retrieval_settings, cuts=measures.cuts_of(measure) or (1,), explained=False)
    summary = Judging(data, picked.data, judgments_of(page.visit, data), settings, measure, view.baseline)
    page.is_asking = True

    def keep(judgments: tuple[Judgment, ...]) -> None:
        kind_state = page.visit.kind_state(RETRIEVAL)
        kind_state.work = {**kind_state.work, collection_key(data): judgments}

    def add(new: Judgment) -> None:
        """A second key, pressed before the next pair has come, corrects the first and never judges one unseen."""
        keep((*(old for old in judgments_of(page.visit, data) if old[:2] != new[:2]), new))

    def buttons() -> None:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            for answer, (label, key) in _ANSWERS.items() if summary.pair else ():
                kind = "secondary" if answer is None else "primary"
                button(
                    label,
                    add,
                    summary.judgment(answer),
                    key=f"judge_{key}_{hash(summary.pair)}",
                    shortcut=key,
                    type=kind,
                )
            button(
                "Undo", lambda: keep(judgments_of(page.visit, data)[:-1]), shortcut="U", disabled=not summary.judgments
            )
            button("Done", partial(page.visit.change, judging=False), type="tertiary")

    show.heading(*summary.heading())
    if not len(data.texts.documents) and not data.image_store.files:
        show.callout("To read what you judge, upload the texts of the queries and the documents too.")
    with st.container(key="judging"):
        layout.draw(summary.full(), {"buttons": buttons})
    return True
