"""The classes page, for a detector."""

import streamlit as st

from metrics.detection.summary.classes import ClassBreakdown
from ui.detection import choices
from ui.detection.opening import choose_protocol, open_question
from ui.shell import controls, show
from ui.shell.callbacks import button
from ui.shell.page import Page


def show_classes_and_sizes(page: Page) -> None:
    summary = open_question(page, ClassBreakdown)
    show.text(summary.lead, "lead")
    show.stats(summary.stats)
    choose_protocol()
    if not len(names := summary.aps.index):
        return
    choices.class_bars(page, summary.figure(), names)

    st.header("Every class", anchor=False)
    name = names[-1] if summary.label is None else page.view.label
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.select("Class", summary.class_names, controls.setting("label", name), width=200)
        button("See its mistakes", choices.open_mistakes, page, name)
        button("Open its table", lambda: page.go("table", label=name, box=1, picture=""))
    show.long_table(summary.class_table(), "classes.csv", summary.protocol.title)
