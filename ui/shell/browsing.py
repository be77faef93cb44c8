"""Going from a count to the cases behind it, for every kind."""

from collections.abc import Callable

import streamlit as st

from metrics.present.confusion import ConfusionChart
from metrics.present.summary import Paging
from ui.shell import controls, show
from ui.shell.callbacks import button
from ui.shell.page import Page


def pager(page: Page, setting: str, paging: Paging) -> None:
    def turn(by: int) -> None:
        now = min(getattr(page.view, setting), paging.pages)  # not the page that was drawn, so that quick clicks count
        page.visit.change(**{setting: max(1, min(now + by, paging.pages))})

    if paging.pages > 1:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            show.text(f"These are {paging.part.start + 1:,} to {paging.part.stop:,} of {paging.total:,}.", "small")
            for label, by in (("Previous", -1), ("Next", 1)):
                button(label, turn, by, key=f"{setting}_{label}", disabled=not 1 <= paging.page + by <= paging.pages)


def confusion(chart: ConfusionChart, words: str, choose: Callable[[str, str], object]) -> None:
    """The select box does for a keyboard what a click on a square does."""
    if (cells := chart.cells).empty:
        return

    def choose_row(row: int) -> None:
        choose(*cells["names"][row])

    show.chart(chart.figure(), "confusion", choose_row)
    show.text(words, "small")
    binding = controls.bind(f"cell_{hash(tuple(cells['words']))}", chart.chosen, choose_row)
    controls.select("Square", cells["words"].to_dict(), binding)
    show.download("Every count, as CSV", "confusion.csv", chart.table)
