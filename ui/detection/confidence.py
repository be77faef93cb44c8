"""The threshold page, for a detector."""

import streamlit as st

from metrics.detection.summary.threshold import SCOPE, Threshold
from ui.detection import choices
from ui.detection.opening import choose_protocol, open_question
from ui.shell import controls, show
from ui.shell.page import Page
from ui.shell.rules import rule


def show_confidence(page: Page) -> None:
    summary = open_question(page, Threshold)
    show.text(summary.lead, "lead")
    show.stats(summary.stats)
    show.text(summary.sureness, "small")
    with controls.row():
        rule(page, summary.choice, "confidence_rule", "confidence")
        choose_protocol()
        choices.iou(page)
    with st.container():
        show.callout(summary.choice.shortfall, "warning")
    show.chart(summary.figure(), "choice")
    show.text(SCOPE, "small")
    st.header("Each class, at that confidence", anchor=False)
    show.long_table(summary.table(), "classes.csv")
