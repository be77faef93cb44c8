"""The table page, for a detector."""

import streamlit as st

from metrics.detection.summary.working import Working
from ui.detection import choices
from ui.detection.opening import choose_protocol, open_question
from ui.shell import controls, layout
from ui.shell.page import Page


def show_working(page: Page) -> None:
    """Draw the page."""
    summary = open_question(page, lambda data, settings: Working(data, settings, page.view.box))
    count = len(summary.rows)

    def choose() -> None:
        with controls.row():
            choose_protocol(summary)
            choices.label(summary, every=False, box=1, picture="")
            if count:
                binding = controls.setting("box", summary.position + 1)
                st.number_input(f"Rank, of {count:,}", 1, count, width=170, **binding)
            choices.iou(summary)

    with st.container(key="turns", gap="xsmall"):
        layout.draw(summary.full(), {"controls": choose})
