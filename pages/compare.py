"""Is one model, or one retrieval run, really better than another?"""

import streamlit as st

from ui.retrieval.comparing import show_runs
from ui.scores.comparing import show_models
from ui.shell import controls
from ui.shell.frame import frame

with frame("compare") as page:
    with st.container(horizontal=True, vertical_alignment="center"):
        title = st.container(key="title")
        controls.segments(
            "Compare", {"models": "Models", "runs": "Search runs"}, controls.setting("compare", baseline="")
        )
    if page.view.compare == "models":
        show_models(page, title)
    else:
        show_runs(page, title)
