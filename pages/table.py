"""The worked threshold table, and what-if edits."""

import streamlit as st

from ui.scores import what_if, worked
from ui.scores.focus import open_focus
from ui.shell import controls
from ui.shell.frame import frame

with frame("table") as page:
    focus = open_focus(page, "How is AP worked out?")
    worked.answer(focus)
    controls.convention(not focus.series.counted)
    with st.container():
        if focus.series.positives and focus.series.rows:
            worked.steps(page, focus)

    st.header("What if?", anchor=False)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        what_if.editor(page, focus)
    with right:
        what_if.mistakes(focus)
