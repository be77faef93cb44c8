"""The home page: the curve, AP and a live threshold."""

import streamlit as st

from ui.live import live_threshold
from ui.scores.focus import open_focus
from ui.scores.welcome import welcome
from ui.shell import show
from ui.shell.frame import frame


def move(threshold: float) -> None:
    page.visit.change(**{"threshold" if page.view.pin is None else "pin": threshold})


def open_cell(cell: str) -> None:
    page.go("mistakes", cell=cell, part="all", having="", rows_page=1)


with frame("") as page:
    focus = open_focus(page, "How good is the ranking?")
    view, series = focus.view, focus.series
    with st.container():
        welcome(page)
    show.text(focus.lead, "lead")
    cards = st.container(gap="xsmall")

    point = focus.choice.point
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show.chart(focus.figure(height=320), "curve")
    with right:
        live_threshold(series, point, view.words, move, "curve", open_cell=None if series.counted else open_cell)
    with cards:  # last, so that the chart does not wait for their intervals
        focus.show_headline()
