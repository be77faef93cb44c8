"""The first minute: the ways on from the sample, and the panel for the visitor's own data."""

import streamlit as st

from metrics.scores.kind import SCORES
from ui.scores import own
from ui.scores.picker import ScorePicker
from ui.settings.fields import OWN
from ui.shell import show
from ui.shell.callbacks import button, callback
from ui.shell.page import Page
from ui.shell.places import Place
from ui.shell.presenting import offer_tour


def ask_for_files(page: Page) -> None:
    """For a callback: go to the home page, and open the panel for the visitor's own data there."""
    page.visit.wants_uploader = True
    if page.slug:
        page.visit.going_to = Place("")


def ways_on(page: Page) -> None:
    """Draw the buttons beside the title: to the tour while presenting, and else away from any sample."""
    source = page.view.data
    if page.view.present:
        offer_tour(page)
        return
    if source in OWN:
        return
    with st.container(key="welcome", horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        button("Try your own data", ask_for_files, page, type="primary", icon=":material/upload:")
        if source == "tumours":
            button("Random data", page.visit.switch, SCORES, "tutorial")
        else:
            button("A real model", page.visit.switch, SCORES, "tumours")


def own_data(page: Page) -> None:
    """Draw the panel that takes files or pasted rows, if it was asked for."""
    visit = page.visit
    if not visit.wants_uploader:
        return

    def use_pasted() -> None:
        text = st.session_state["welcome_paste"]
        if text.strip():
            visit.switch(SCORES, "paste")
            own.paste(visit, text)

    with st.container(key="own_data", border=True):
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            show.text("Each row needs its true label and your model's score. Detections and search results work too.")
            button("Close", setattr, visit, "wants_uploader", False, type="tertiary", icon=":material/close:")
        files, pasted = st.columns(2)
        with files:
            ScorePicker(page).uploader("Upload files", name="welcome")
        with pasted, st.form("pasting", border=False):
            st.text_area("Or paste two columns from a spreadsheet", key="welcome_paste", placeholder=own.PASTE_EXAMPLE)
            st.form_submit_button("Use these rows", on_click=callback(use_pasted))
