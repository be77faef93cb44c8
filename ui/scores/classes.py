"""The classes page, for scores."""

from dataclasses import replace

import streamlit as st

from metrics import samples
from metrics.core.conventions import CONVENTIONS
from metrics.core.errors import InputError
from metrics.scores.kind import SCORES
from metrics.scores.summary.classes import ClassesSummary
from ui.scores import counting, rows
from ui.scores.focus import choose_model, groups_of, keeping_threshold
from ui.scores.picker import PickedScores, pick_scores, screen, summary_settings, unusual_settings, with_threshold
from ui.shell import controls, layout, show
from ui.shell.callbacks import button
from ui.shell.layout import Click
from ui.shell.page import Page


def _open(page: Page) -> ClassesSummary | None:
    """Draw the data picker, title and notes. There is no summary while a sample is only being offered."""
    picked = pick_scores(page)
    loaded = picked.scores
    view = page.view
    fix = (
        "To see its segments instead, choose a column."
        if loaded.columns
        else "To see yours, load a score column for each class."
    )
    why_a_sample = f"{loaded.name} has no classes, so this page shows a sample. {fix}"
    try:
        groups = groups_of(loaded, view)
    except InputError as error:
        groups = None
        why_a_sample = "Meanwhile, this page shows a sample."
        with page.messages:
            show.callout(error.note, "error")
    scores = groups or samples.digits()
    if groups is None:
        picked = PickedScores(scores, scores, own=False)
    settings = summary_settings(page, picked.scores)
    if scores.whole:
        settings = with_threshold(settings, view, [scores.whole])
    summary = ClassesSummary(scores, replace(settings, chosen=view.group))

    with st.container(horizontal=True, vertical_alignment="center"):
        title_place = st.container(key="title")
        if loaded.kind == "models" and loaded.columns:
            if groups:
                choose_model(loaded, view)
            rows.segment_controls(page, loaded)
    title = page.title or f"Which {scores.kind} are hard?"
    if groups is None and page.offers_sample(SCORES, f"{loaded.name} has no classes. {fix}"):
        show.heading(title, loaded.name, title_place)
        return None
    show.heading(title, summary.heading()[1], title_place)

    names = {"group": view.group} if view.group in scores.named else {}
    page.screen = replace(screen(page, summary, picked), names=names)
    with st.container(key="notes"):
        if groups is None:
            show.text(why_a_sample, "small")
            unusual_settings(page, summary, scores)
            show.notes(summary.notes())
        else:
            unusual_settings(page, summary, loaded)
            page.notes(summary.notes())
    return summary


def _go(page: Page, summary: ClassesSummary, name: str, slug: str) -> None:
    """For a callback: take a class or a segment to another page."""
    if summary.scores is samples.digits() and page.view.data != "digits":
        page.visit.switch(SCORES, "digits")
    kept_threshold = keeping_threshold(summary.overall) if summary.overall else {}
    page.go(slug, group=name, row=None, **kept_threshold)


def _sortable_table(summary: ClassesSummary) -> None:
    four_places = st.column_config.NumberColumn(format="%.4f")
    columns = dict.fromkeys(["Guessing", *(convention.short for convention in CONVENTIONS.values())], four_places)
    st.dataframe(summary.titled, hide_index=True, column_config=columns, placeholder="undefined")


def show_classes(page: Page) -> None:
    """Draw the page."""
    summary = _open(page)
    if summary is None:
        return
    scores = summary.scores

    def choose() -> None:
        with controls.row():
            controls.select(summary.unit, list(scores.named), controls.setting("group", summary.chosen), width=170)
            counting.convention(not scores.series[0].counted)

    def ways_on() -> None:
        with st.container(horizontal=True, gap="small"):
            for label, slug in (("Open its curve", ""), ("Open its table", "table"), ("See its mistakes", "mistakes")):
                button(
                    label, _go, page, summary, summary.chosen, slug, type="tertiary", icon=":material/arrow_forward:"
                )

    click = Click(lambda row: _go(page, summary, summary.table["name"][row], ""), "Click a bar to open its curve.")
    slots = {"controls": choose, "open": ways_on, "table": lambda: _sortable_table(summary)}
    layout.draw(summary.full(), slots, {"bars": click})
    if scores is samples.digits():
        show.text(f"Data: {samples.DIGITS_CREDIT}", "small")
