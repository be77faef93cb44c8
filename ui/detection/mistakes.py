"""The mistakes page, for a detector."""

import streamlit as st

from metrics.detection.errors import KINDS
from metrics.detection.summary.mistakes import EVERY, Cases, Mistakes
from ui.detection import choices
from ui.detection.opening import open_question
from ui.shell import controls, show
from ui.shell.callbacks import button
from ui.shell.page import Page

_ERRORS = {key: kind.title for key, kind in KINDS.items()} | {EVERY: "Every kind"}


def _gallery(page: Page, summary: Mistakes, cases: Cases, setting: str) -> None:
    number = min(cases.page, cases.pages)
    show.text(cases.words)
    show.gallery(summary.pictures(cases))
    if cases.pages > 1:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            show.text(f"These are {cases.part.start + 1:,} to {cases.part.stop:,} of {len(cases.found):,}.", "small")
            for label, target in (("Previous", number - 1), ("Next", number + 1)):
                options = {"key": f"{setting}_{label}", "disabled": not 1 <= target <= cases.pages}
                button(label, lambda to: page.visit.change(**{setting: to}), target, **options)


def show_mistakes(page: Page) -> None:
    view, change = page.view, page.visit.change
    chosen = view.error, view.error_page, (view.actual, view.said), view.cell_page
    summary = open_question(page, lambda boxes, settings: Mistakes(boxes, settings, *chosen), protocol=False)
    show.text(summary.lead, "lead")

    order = summary.errors.largest_first
    left, right = st.columns([2, 3], gap="medium")
    with left:
        show.chart(summary.figure(), "errors", lambda row: change(error=order[row], label="", error_page=1))
        show.text("Click a bar to see its pictures. The gains overlap, so they do not add up.", "small")
        with st.container(horizontal=True, gap="xsmall"):
            controls.select("Kind of error", _ERRORS, controls.setting("error", summary.kind, error_page=1), width=200)
            choices.label(summary, error_page=1, box=1, picture="")
        choices.confidence(page, summary)
        choices.iou(page)
    with right:
        _gallery(page, summary, summary.error_cases, "error_page")

    st.header("Which classes are confused?", anchor=False)
    cells = summary.cells

    def choose(row: int) -> None:
        actual, said = cells["names"][row]
        change(actual=actual, said=said, cell_page=1)

    left, right = st.columns([2, 3], gap="medium")
    with left:
        if len(cells):
            show.chart(summary.confusion_figure(), "confusion", choose)
            show.text(f"{summary.confusion_words} Click a square to see its pictures.", "small")
            tie = controls.held(f"cell_{hash(tuple(cells['words']))}", summary.chosen_cell, choose)
            controls.select("Square", cells["words"].to_dict(), tie)
            show.download("Every count, as CSV", "confusion.csv", summary.confusion_table)
    with right:
        _gallery(page, summary, summary.cell_cases, "cell_page")

    st.header("The six kinds", anchor=False)
    show.table(summary.table())
