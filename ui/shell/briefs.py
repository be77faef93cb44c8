"""The one-page brief, for every kind that has one."""

from collections.abc import Callable

import streamlit as st

from metrics.present import report
from metrics.present.summary import Summary
from ui.shell import controls
from ui.shell.callbacks import button, weakly


def offer(show_it: Callable[[], object]) -> None:
    """The button that leads to the brief."""
    button("One-page brief", show_it, icon=":material/description:")


def foot(brief: Summary, back_label: str, go_back: Callable[[], object]) -> None:
    """The buttons under a brief: to download it, and to leave it."""
    with st.container(horizontal=True, vertical_alignment="center"):
        options: controls.Binding = {"on_click": "ignore", "icon": ":material/print:", "type": "primary"}
        st.download_button("Download it, to print", weakly(report.report, brief), "brief.html", "text/html", **options)
        button(back_label, go_back)
