"""Going from a count to the cases behind it, for every kind."""

from collections.abc import Callable

import streamlit as st

from metrics.present.blocks import Paging
from metrics.present.confusion import ConfusionChart
from ui.shell import controls, show
from ui.shell.callbacks import button
from ui.shell.layout import Click
from ui.shell.page import Page


def pager(page: Page, setting: str, paging: Paging) -> None:
    """Previous and Next for a list of more than one page. ``setting`` holds the page's number."""
    if paging.pages == 1:
        return

    def turn(by: int) -> None:
        now = min(getattr(page.view, setting), paging.pages)  # not the page that was drawn, so that quick clicks count
        page.visit.change(**{setting: max(1, min(now + by, paging.pages))})

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        show.text(f"These are {paging.part.start + 1:,} to {paging.part.stop:,} of {paging.total:,}.", "small")
        button("Previous", turn, -1, key=f"{setting}_Previous", disabled=paging.page == 1)
        button("Next", turn, 1, key=f"{setting}_Next", disabled=paging.page == paging.pages)


def cell_click(chart: ConfusionChart, cases: str, choose: Callable[[str, str], object]) -> Click:
    """A click on a confusion matrix. ``choose`` gets the actual class and the predicted one."""
    return Click(lambda row: choose(*chart.cells["names"][row]), f"Click a cell to see its {cases}.")


def choose_cell(chart: ConfusionChart, click: Click) -> None:
    """A select box that does for a keyboard what a click on the confusion matrix does."""
    words = chart.cells["words"]
    binding = controls.bind(f"cell_{hash(tuple(words))}", chart.chosen, click.action)
    controls.select("Cell", words.to_dict(), binding)
