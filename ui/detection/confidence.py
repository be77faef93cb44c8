"""The threshold page, for a detector."""

from metrics.detection.summary.threshold import Threshold
from ui.detection import choices
from ui.detection.opening import choose_protocol, open_question
from ui.shell import controls, layout
from ui.shell.page import Page
from ui.shell.rules import choose_rule


def show_confidence(page: Page) -> None:
    """Draw the page."""
    summary = open_question(page, Threshold)

    def choose() -> None:
        with controls.row():
            choose_rule(page, summary.choice, "confidence_rule", "confidence")
            choose_protocol(summary)
            choices.iou(page, summary)

    layout.draw(summary.full(), {"controls": choose})
