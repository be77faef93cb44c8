"""The brief on a detector, which the threshold page and the comparison page both lead to."""

from functools import partial

import streamlit as st

from metrics.detection.data import Detectors
from metrics.detection.resampling import resampled
from metrics.detection.summary.brief import DetectorBrief
from metrics.detection.summary.comparison import DetectorComparison
from metrics.present.comparing import RESAMPLING
from ui.detection.opening import screen_of
from ui.shell import briefs, layout, show
from ui.shell.background import when_ready
from ui.shell.page import Page


def offer_brief(page: Page) -> None:
    """The button that leads to it."""
    briefs.offer(partial(page.visit.change, ship=True))


def show_brief(page: Page, compared: DetectorComparison, back_label: str) -> None:
    """Draw it in place of the page's own answer."""
    brief = DetectorBrief(compared)
    own: Detectors | None = compared.detectors if page.screen.payload else None
    page.screen = screen_of(page, brief, own, dict(page.screen.names))
    with st.container(key="brief"):
        if compared.others and when_ready(resampled, compared.detectors, compared.resampling) is None:
            show.callout(RESAMPLING)
            return
        layout.draw(brief.full())
    briefs.foot(brief, back_label, partial(page.visit.change, ship=False))
