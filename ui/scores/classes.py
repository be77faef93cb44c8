"""The parts of the classes page."""

from dataclasses import replace

import streamlit as st

from metrics import samples
from metrics.core.conventions import CONVENTIONS
from metrics.core.errors import InputError
from metrics.scores.figures.bars import class_figure
from metrics.scores.kind import SCORES
from metrics.scores.summary.classes import ClassesSummary
from ui.scores import rows
from ui.scores.choosing import segment_table
from ui.scores.focus import choose_model, groups_of, holding
from ui.scores.picker import PickedScores, pick_scores, screen, summary_settings, unusual_settings, with_threshold
from ui.shell import controls, show
from ui.shell.callbacks import button
from ui.shell.page import Page


def _open(page: Page) -> ClassesSummary | None:
    """Draw the data picker, title and notes. There is no summary if the visitor's data has no classes."""
    picked = pick_scores(page)
    loaded, view = picked.scores, page.view
    fix = "Choose a column to group by." if loaded.columns else "To see yours, load a score column for each class."
    why = f"{loaded.name} has no classes, so this page shows a sample. {fix}"
    try:
        groups = groups_of(loaded, view)
    except InputError as error:
        groups, why = None, "Meanwhile, this page shows a sample."
        with page.messages:
            show.callout(error.note, "error")
    scores = groups or samples.digits()
    settings = summary_settings(page, loaded if groups else scores)
    settings = with_threshold(settings, view, [scores.whole]) if scores.whole else settings
    summary = ClassesSummary(scores, replace(settings, chosen=view.group))
    with st.container(horizontal=True, vertical_alignment="center"):
        title = st.container(key="title")
        if loaded.kind == "models" and loaded.columns:
            if groups:
                choose_model(loaded, view)
            rows.segment_controls(page, loaded)
    offered = not groups and page.offers_sample(SCORES, f"{loaded.name} has no classes. {fix}")
    show.heading(
        page.title or f"Which {scores.kind} are hard?", loaded.name if offered else summary.heading()[1], title
    )
    if offered:
        return None
    names = {"group": view.group} if view.group in scores.named else {}
    page.screen = replace(screen(page, summary, picked if groups else PickedScores(scores, scores, False)), names=names)
    with st.container(key="notes"):
        show.text(None if groups else why, "small")
        unusual_settings(page, summary, loaded if groups else scores)
        (page.notes if groups else show.notes)(summary.notes())
    return summary


def go(page: Page, summary: ClassesSummary, name: str, slug: str) -> None:
    """Take a class or a segment to another page."""
    if summary.scores is samples.digits() and page.view.data != "digits":
        page.visit.switch(SCORES, "digits")
    page.go(slug, group=name, row=None, **holding(summary.overall) if summary.overall else {})


def _every_class(summary: ClassesSummary) -> None:
    scores, titled = summary.scores, summary.titled
    show.download("CSV", f"{scores.kind}.csv", lambda: summary.with_means, "; ".join(summary.unusual))
    four_places = st.column_config.NumberColumn(format="%.4f")
    columns = dict.fromkeys(["Guessing", *(convention.short for convention in CONVENTIONS.values())], four_places)
    st.dataframe(titled, hide_index=True, column_config=columns, placeholder="undefined")
    show.table(summary.mean_table)
    if scores is samples.digits():
        show.text(f"Data: {samples.DIGITS_CREDIT}", "small")


def show_classes(page: Page) -> None:
    if (summary := _open(page)) is None:
        return
    scores, table = summary.scores, summary.table
    show.text(summary.lead, "lead")
    show.stats(summary.stats)
    with controls.row():
        controls.select(summary.unit, list(scores.named), controls.setting("group", summary.chosen), width=170)
        controls.convention(not scores.series[0].counted)

    left, right = st.columns(2, gap="medium")
    with left:
        bars = class_figure(table, summary.unit, summary.chosen)
        show.chart(bars, "bars", lambda row: go(page, summary, table["name"][row], ""))
        show.text("Click a bar to open its curve.", "small")
    with right:
        show.chart(summary.curves(), "overlay")
        with st.container(horizontal=True, gap="small"):
            for label, slug in (("Open its curve", ""), ("Open its table", "table"), ("See its mistakes", "mistakes")):
                button(label, go, page, summary, summary.chosen, slug, type="tertiary", icon=":material/arrow_forward:")
        if len(summary.telling) < table["ap"].count():
            show.text(f"In grey are {len(summary.telling)} curves, at even steps from the best to the worst.", "small")

    if summary.segments and summary.overall:
        st.header("At the one threshold", anchor=False)
        show.text(f"At {summary.overall.threshold_words}, which the Threshold page sets. {summary.segments.lead}")
        segment_table(summary.segments)

    st.header(f"Every {summary.unit.lower()}", anchor=False)
    _every_class(summary)
