"""The mistakes page, for a detector."""

import streamlit as st

from metrics.detection.errors import KINDS
from metrics.detection.summary.mistakes import COUNTING, EVERY, Cases, DetectionMistakes
from ui.detection import choices
from ui.detection.opening import open_question
from ui.shell import browsing, controls, show
from ui.shell.page import Page

_ERRORS = {key: kind.title for key, kind in KINDS.items()} | {EVERY: "Every kind"}


def _gallery(page: Page, summary: DetectionMistakes, cases: Cases, setting: str) -> None:
    show.text(cases.words)
    show.gallery(summary.pictures(cases))
    browsing.pager(page, setting, cases.paging)


def show_mistakes(page: Page) -> None:
    view, change = page.view, page.visit.change
    chosen = view.error, view.error_page, (view.actual, view.said), view.cell_page
    summary = open_question(page, lambda boxes, settings: DetectionMistakes(boxes, settings, *chosen))
    show.text(summary.lead, "lead")
    with controls.row():
        controls.select("Kind of error", _ERRORS, controls.setting("error", summary.kind, error_page=1), width=200)
        choices.label(summary, error_page=1, box=1, picture="")
        choices.confidence(page, summary)
        choices.iou(page)

    order = summary.errors.largest_first
    left, right = st.columns([2, 3], gap="medium")
    with left:
        show.chart(summary.figure(), "errors", lambda row: change(error=order[row], label="", error_page=1))
        show.text(f"Click a bar to see its pictures. {COUNTING}", "small")
    with right:
        _gallery(page, summary, summary.error_cases, "error_page")

    st.header("Which classes are confused?", anchor=False)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        words = f"{summary.confusion_words} Click a square to see its pictures."
        browsing.confusion(summary.confusion, words, lambda actual, said: change(actual=actual, said=said, cell_page=1))
    with right:
        _gallery(page, summary, summary.cell_cases, "cell_page")

    st.header("The six kinds", anchor=False)
    show.table(summary.table())
