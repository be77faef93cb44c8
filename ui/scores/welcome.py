"""The first minute: what the opening data is, and the ways on from it."""

from functools import partial

import streamlit as st

from metrics.detection.kind import DETECTION
from metrics.kind import AnyKind
from metrics.retrieval.kind import RETRIEVAL
from metrics.scores.kind import SCORES
from ui.scores.picker import ScorePicker
from ui.shell import show
from ui.shell.callbacks import button
from ui.shell.page import Page
from ui.shell.places import Place

_COIN_FLIPS = "This data is coin flips, so the model is useless."


def is_coin_flips(page: Page) -> bool:
    """Whether the page shows the tutorial's random data, unedited."""
    return page.view.data == "tutorial" and not page.visit.edits


def offer_real_model(page: Page) -> None:
    """Draw a line that leads from the random data to a real model."""
    show.aside(_COIN_FLIPS, "See a real one", partial(page.visit.switch, SCORES, "tumours"))


def ask_for_files(page: Page) -> None:
    """For a callback: go to the home page, and open an uploader there."""
    page.visit.wants_uploader = True
    if page.slug:
        page.visit.going_to = Place("")


def _open_sample(page: Page, kind: AnyKind, source: str) -> None:
    """For a callback: go to a sample of another kind. The visitor's own data stays in its list of sources."""
    page.visit.switch(kind, source)
    page.visit.going_to = Place.of(kind.page, {})


def welcome(page: Page) -> None:
    """Draw the uploader that was asked for; or, above the random data, the ways on from it."""
    if page.visit.wants_uploader:
        ScorePicker(page).uploader("Drop scores and labels, boxes, or a search's results", name="welcome")
    elif is_coin_flips(page):
        with st.container(key="welcome", horizontal=True, vertical_alignment="center", gap="xsmall"):
            show.text(f"{_COIN_FLIPS} Try:")
            button("A cancer test", page.visit.switch, SCORES, "tumours")
            button("Image search", _open_sample, page, RETRIEVAL, "images")
            button("A digit detector", _open_sample, page, DETECTION, "handwriting")
            button("Take the tour", setattr, page.visit, "going_to", Place("tour"))
            button("Drop your files", ask_for_files, page, icon=":material/upload:")
