"""The first page about scores: AP, the curve, and a live threshold."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.core.bootstrap import RESAMPLES, intervals, too_few
from metrics.core.errors import InputError
from metrics.present.blocks import still_resampling
from metrics.scores import sentences
from ui.live import OUTCOME_PARTS, live_threshold
from ui.scores import counting, welcome
from ui.scores.focus import FocusedSeries, open_focus
from ui.scores.picker import PickedScores, pick_scores
from ui.shell import layout, show
from ui.shell.background import when_ready
from ui.shell.callbacks import button
from ui.shell.page import Page
from ui.shell.redrawing import draw_apart

_PRESENTED_PARTS = ("matrix", "precision", "recall")


def show_overview(page: Page) -> None:
    """Draw the page."""
    draw_apart(page, partial(_body, page, pick_scores(page)), own_settings=("convention", "group", "row", "threshold"))


def _body(page: Page, picked: PickedScores) -> None:
    focus = open_focus(page, "How good is the model?", beside_title=partial(welcome.ways_on, page), picked=picked)
    with st.container():
        welcome.own_data(page)
    places: dict[str, DeltaGenerator] = {}
    slots = {
        "cards": lambda: places.update(cards=st.container(gap="xsmall")),
        "asides": lambda: places.update(asides=st.container(gap="xxsmall")),
        "threshold": lambda: _threshold(page, focus),
    }
    layout.draw(focus.presented() if page.view.present else focus.full(), slots)
    focus.check_curve()
    if not places:
        return
    with places["cards"]:  # last, so that the chart does not wait for their intervals
        caution = _cards(focus)
    with places["asides"]:
        _asides(page, focus, caution)


def _threshold(page: Page, focus: FocusedSeries) -> None:
    def move(threshold: float) -> None:
        if page.view.pin is None:
            page.visit.change(threshold=threshold)
        else:
            page.visit.change(pin=threshold)

    def open_cell(cell: str) -> None:
        page.go("mistakes", cell=cell, part="all", having="", rows_page=1)

    series = focus.series
    opener = None if series.counted else open_cell
    parts = _PRESENTED_PARTS if page.view.present else OUTCOME_PARTS
    live_threshold(series, focus.choice.point, focus.settings.words, move, chart="curve", parts=parts, open_cell=opener)


def _cards(focus: FocusedSeries) -> str:
    """Draw each AP, with its interval once that is in. Returns what there is to know about the intervals."""
    series = focus.series
    how = focus.resampling
    caution = too_few(series.positive_rows, series.evidence)
    try:
        ranges = when_ready(intervals, series, how)
    except InputError as error:
        ranges = {}
        caution = error.note
    cards = still_resampling(focus.stats({})) if ranges is None else focus.stats(ranges)
    counting.convention_cards(cards, focus.shown_conventions)
    if how.resamples < RESAMPLES:
        caution += f" For this many rows, intervals use {how.resamples} resamples."
    return caution.strip()


def _asides(page: Page, focus: FocusedSeries, caution: str) -> None:
    series = focus.series
    naming = None
    if page.view.convention == "voc10":
        naming = sentences.naming(focus.aps["voc10"], series.every_ap()["step"])
    show.text(" ".join(filter(None, [naming, caution])), "small")
    with st.container(horizontal=True, vertical_alignment="center", key="asides"):
        show.text("Click a card to draw its area.", "small")
        button("All five conventions", page.go, "conventions", type="tertiary", icon=":material/arrow_forward:")
        counting.options(not series.counted)
