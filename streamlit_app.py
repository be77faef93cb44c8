"""The home page: the curve, AP and a live threshold."""

import streamlit as st

from ui.live import live_threshold
from ui.scores.focus import open_focus
from ui.shell import controls, show
from ui.shell.frame import frame

with frame("") as page:
    focus = open_focus(page, "How good is the ranking?")
    view, series = focus.view, focus.series
    show.text(focus.lead, "lead")
    focus.headline()

    point = focus.choice.point
    left, right = st.columns([3, 2], gap="medium")
    with left:
        controls.convention(not series.counted)
        show.chart(focus.figure(height=350), "curve")
    with right:
        live_threshold(series, point, view.words, lambda value: page.visit.change(threshold=value), "curve")
