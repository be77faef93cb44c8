"""The parts of the classes page."""

from dataclasses import replace

import streamlit as st

from metrics import samples
from metrics.core.conventions import CONVENTIONS
from metrics.core.errors import InputError
from metrics.scores.data import Scores
from metrics.scores.kind import SCORES
from metrics.scores.summary.several import ClassesSummary
from ui.scores.focus import choose_model, groups_of
from ui.scores.picker import pick_scores, summary_settings, unusual_settings
from ui.share.parcel import Parcel
from ui.shell import controls, show
from ui.shell.callbacks import button
from ui.shell.page import Page, Screen


def open_classes(page: Page) -> ClassesSummary:
    """Draw the data picker, title and notes."""
    loaded, parcel = pick_scores(page)
    view = page.view
    cure = "Choose a column to group by." if loaded.columns else "To see yours, load a score column for each class."
    why = f"{loaded.name} has no classes, so this page shows a sample. {cure}"
    try:
        groups = groups_of(loaded, view)
    except InputError as error:
        groups, why = None, "Meanwhile, this page shows a sample."
        with page.messages:
            show.callout(error.note, "error")
    scores = groups or samples.digits()
    settings = summary_settings(page, loaded if groups else scores)
    summary = ClassesSummary(scores, replace(settings, chosen=view.group))
    page.screen = Screen(
        summary, parcel if groups else Parcel(), {"group": view.group} if view.group in scores.named else {}
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        show.heading(view.title or f"Which {scores.kind} are hard?", summary.heading()[1])
        if loaded.kind == "models" and loaded.columns:
            if groups:
                choose_model(loaded, view)
            tie = controls.setting("by", view.by if view.by in loaded.columns else "", group="")
            controls.select("Group by", {"": "Nothing"} | {name: name for name in loaded.columns}, tie, width=200)
    with st.container(key="notes"):
        show.text(None if groups else why, "small")
        unusual_settings(page, summary)
        (page.notes if groups else show.notes)(summary.notes())
    return summary


def go(page: Page, scores: Scores, name: str, slug: str) -> None:
    """Take a class to another page."""
    if scores is samples.digits():
        page.visit.switch(SCORES, "digits")
    page.visit.change(group=name, threshold=None, row=None)
    page.visit.going_to = slug


def every_class(page: Page, summary: ClassesSummary) -> None:
    scores, titled = summary.scores, summary.titled
    name = page.view.group if page.view.group in scores.named else summary.weakest
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.select(summary.unit, list(scores.named), controls.setting("group", name), width=240)
        button("Open its curve", go, page, scores, name, "")
        button("Open its table", go, page, scores, name, "table")
        show.download("CSV", f"{scores.kind}.csv", lambda: summary.with_means, "; ".join(summary.unusual))
    four_places = st.column_config.NumberColumn(format="%.4f")
    columns = dict.fromkeys(["Guessing", *(convention.short for convention in CONVENTIONS.values())], four_places)
    st.dataframe(titled, hide_index=True, column_config=columns, placeholder="undefined")
    show.table(summary.mean_table)
    if scores is samples.digits():
        show.text(f"Data: {samples.DIGITS_CREDIT}", "small")
