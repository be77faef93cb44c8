"""All five conventions side by side, and why two tools disagree."""

import streamlit as st

from metrics.scores.candidates import score_candidates
from ui.scores import disagreement
from ui.scores.focus import open_focus
from ui.shell import show
from ui.shell.frame import frame
from ui.shell.which_ap import which_ap

with frame("conventions") as page:
    focus = open_focus(page, "Why do two tools disagree?")
    disagreement.small_charts(focus)

    left, right = st.columns(2, gap="medium")
    with left:
        st.header("Which AP is this?", anchor=False)
        which_ap("find", lambda: score_candidates(focus.series))
    with right:
        st.header("Ties and the recall grid", anchor=False)
        disagreement.ties(focus)

    st.header("Compute it as a tool does", anchor=False)
    disagreement.presets(page, focus)

    st.header("The definitions", anchor=False)
    show.table(focus.convention_table({}))
