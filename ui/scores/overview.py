"""The first page about scores: the curve, AP under each convention, and a live threshold."""

import streamlit as st

from metrics.core.bootstrap import RESAMPLES, intervals, too_few
from metrics.core.errors import InputError
from metrics.present.summary import still_resampling
from metrics.scores import sentences
from ui.live import live_threshold
from ui.scores import counting
from ui.scores.focus import FocusedSeries, open_focus
from ui.scores.welcome import welcome
from ui.shell import layout, show
from ui.shell.background import when_ready
from ui.shell.page import Page


def show_overview(page: Page) -> None:
    """Draw the page."""
    focus = open_focus(page, "How good is the ranking?")
    with st.container():
        welcome(page)
    places = []
    slots = {
        "cards": lambda: places.append(st.container(gap="xsmall")),
        "threshold": lambda: _threshold(page, focus),
    }
    layout.draw(focus.full(), slots)
    focus.check_curve()
    with places[0]:  # last, so that the chart does not wait for their intervals
        _cards(focus)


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
    live_threshold(series, focus.choice.point, page.view.words, move, chart="curve", open_cell=opener)


def _cards(focus: FocusedSeries) -> None:
    """The AP under each convention, with its interval once that is in, and what to know about those."""
    series = focus.series
    how = focus.resampling
    caution = too_few(series.positive_rows, series.evidence)
    try:
        ranges = when_ready(intervals, series, how)
    except InputError as error:
        ranges = {}
        caution = error.note
    if ranges is None:
        counting.convention_cards(still_resampling(focus.stats({})))
    else:
        counting.convention_cards(focus.stats(ranges))
    asides = [sentences.naming(focus.aps["voc10"], series.every_ap()["step"]), caution]
    if how.resamples < RESAMPLES:
        asides.append(f"For this many rows, intervals use {how.resamples} resamples.")
    asides.append("Click a card to draw it.")
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key="asides"):
        show.text(" ".join(filter(None, asides)), "small")
        counting.options(not series.counted)
