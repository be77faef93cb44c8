"""The table page, for a detector."""

import streamlit as st

from metrics.detection.summary.working import Working
from ui.detection import choices
from ui.detection.opening import choose_protocol, open_question
from ui.shell import controls, show
from ui.shell.page import Page


def show_working(page: Page) -> None:
    summary = open_question(page, lambda boxes, settings: Working(boxes, settings, page.view.box))
    show.text(summary.lead, "lead")
    with controls.row():
        choose_protocol()
        choices.label(summary, every=False, box=1, picture="")
        if count := len(summary.rows):
            binding = controls.setting("box", summary.position + 1)
            st.number_input(f"Box, of {count:,}", 1, count, width=170, **binding)
        choices.iou(page)
    if count:
        with st.container(key="turns"):
            show.table(*summary.page())
        show.text(summary.sum_words)
    left, right = st.columns(2, gap="medium")
    with left:
        show.gallery(summary.judged_picture())
    with right:
        show.chart(summary.figure(), "curve")
        show.text(summary.method, "small")
    by_iou = summary.by_iou()
    if by_iou is not None:
        show.table(by_iou)
    show.download("Every box, as CSV", "boxes.csv", lambda: summary.table(digits=12), summary.protocol.title)
