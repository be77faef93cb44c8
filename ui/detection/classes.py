"""The classes page, for a detector."""

import streamlit as st

from metrics.detection.slices import sliceable
from metrics.detection.summary.classes import ClassBreakdown
from ui.detection import choices
from ui.detection.opening import choose_protocol, open_question
from ui.detection.scoping import own_sizes
from ui.shell import controls, layout, show
from ui.shell.callbacks import button
from ui.shell.page import Page


def show_classes_and_sizes(page: Page) -> None:
    """Draw the page."""
    summary = open_question(page, ClassBreakdown)
    names = summary.aps.index

    def choose_class() -> None:
        name = names[-1] if summary.label is None else page.view.label
        with st.container(horizontal=True, vertical_alignment="bottom"):
            controls.select("Class", summary.class_names, controls.setting("label", name), width=200)
            button("See its mistakes", choices.open_mistakes, page, name)
            button("Open its table", lambda: page.go("table", label=name, box=1, picture=""))

    def choose_column() -> None:
        shown = summary.by_slice.column
        columns = list(dict.fromkeys([*sliceable(summary.data), shown]))
        if len(columns) > 1:
            controls.select("Slice the images by", columns, controls.setting("slice_by", shown), width=200)

    def choose_sizes() -> None:
        st.text_input("Your own sizes, in pixels", placeholder="Such as 16, 32", width=200, **controls.setting("sizes"))
        show.callout(own_sizes(page.view)[1] or None, "warning")

    slots: layout.Slots = {
        "controls": lambda: choose_protocol(summary),
        "slices": choose_column,
        "sizes": choose_sizes,
        "class": choose_class,
    }
    layout.draw(summary.full(), slots, {"classes": choices.class_click(page, names)})
