"""Choosing a threshold, and what it does at another prevalence."""

from dataclasses import replace

import streamlit as st

from ui.scores import choosing
from ui.scores.focus import open_focus
from ui.shell import show
from ui.shell.frame import frame

with frame("threshold") as page:
    page.visit.view = replace(page.view, rule=page.view.rule or "f")
    focus = open_focus(page, "Where should the threshold be?")
    show.text(focus.outcome, "lead")
    show.stats(focus.threshold_stats)

    left, right = st.columns([2, 3], gap="medium")
    with left:
        choosing.rule(page, focus)
        show.text(
            "Every page uses this threshold. It was picked on this data, "
            "so it looks a little better here than it will on new data.",
            "small",
        )
    with right:
        choosing.chart(focus)

    st.header("At another prevalence", anchor=False)
    choosing.prevalence(focus)
