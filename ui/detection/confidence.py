"""The threshold page, for a detector."""

import streamlit as st

from metrics.detection.summary.comparison import DetectorComparison
from metrics.detection.summary.threshold import Threshold
from ui.detection import choices
from ui.detection.opening import choose_protocol, open_question, with_company
from ui.detection.scoping import choose_conditions
from ui.detection.shipping import offer_brief, show_brief
from ui.shell import controls, layout
from ui.shell.page import Page
from ui.shell.rules import choose_rule


def show_confidence(page: Page) -> None:
    """Draw the page."""
    summary = open_question(page, Threshold)
    data = summary.data
    if page.view.ship:
        alone = with_company(page, data, [data.name])
        show_brief(page, DetectorComparison(alone, summary.settings), "Change the thresholds")
        return

    def choose() -> None:
        with controls.row():
            choose_rule(page, summary.choice, "confidence_rule", "confidence")
            if len(summary.class_names) > 1 and page.view.confidence is None:
                st.toggle("One for each class", **controls.setting("per_class"))
            choose_protocol(summary)
            choices.iou(summary)
            if data.metadata.columns:
                choose_conditions(page, data, "Choose it on", "choose_images", placeholder="All images", width=220)
            offer_brief(page)

    layout.draw(summary.full(), {"controls": choose})
