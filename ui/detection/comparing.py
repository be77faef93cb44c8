"""The comparison page, for detectors."""

from functools import partial

import streamlit as st

from metrics.detection.kind import DETECTION
from metrics.detection.summary.comparison import DetectorComparison
from metrics.samples.handwriting import handwriting
from ui.detection import choices
from ui.detection.opening import (
    choose_protocol,
    choose_shape,
    pick_detectors,
    screen_of,
    settings_of,
    settle_protocol,
    show_notes,
)
from ui.detection.picker import DetectionPicker, simulated
from ui.detection.recipes import recipe_for
from ui.detection.scoping import settled_scope
from ui.detection.shipping import offer_brief, show_brief
from ui.shell import comparison, controls, layout, show
from ui.shell.page import Page


def show_detectors(page: Page) -> None:
    """Draw the page. With only one detector, it has a sample to show."""
    picker = DetectionPicker(page)
    detectors, is_own = pick_detectors(picker)
    fix = "To compare yours, upload another detector's output for the same images."
    why = ""
    if page.visit.source(DETECTION) == "handwriting":
        detectors = settled_scope(page, handwriting(True))
        why = f"The digit finder is set against a smaller network. {fix}"
    elif len(detectors.models) < 2:
        if comparison.offers_sample(page, DETECTION, detectors.name, f"One detector is loaded. {fix}"):
            return
        detectors = simulated(page.visit, with_baseline=True)
        if not is_own:
            detectors = settled_scope(page, detectors)
        is_own = False
        why = f"The simulated detector is set against a fixed baseline, which is simulated too. {fix}"
    own = detectors if is_own else None
    view = page.view
    detectors = detectors.in_shape(view.shape)
    settle_protocol(picker, detectors.models[0])
    summary = DetectorComparison(detectors, settings_of(page), view.baseline, view.rival)
    rival = summary.each[summary.rival]
    page.screen = screen_of(page, summary, own, dict(comparison.names(view, detectors.named)))
    both = [detectors.named[summary.rival], detectors.named[summary.baseline]]
    page.recipe = partial(recipe_for, page, both, [summary.resampling], {})
    with st.container(horizontal=True, vertical_alignment="center"):
        show.heading(*summary.heading())
        choose_shape(detectors, rival.data)
    show.text(why, "small")
    show_notes(picker, summary.notes(), summary.advice)
    if view.ship:
        show_brief(page, summary, "Back to the comparison")
        return

    def choose() -> None:
        with controls.row():
            comparison.choose_baseline(list(detectors.named), summary.baseline, width=200)
            choose_protocol(rival)
            offer_brief(page)

    def choose_rival() -> None:
        if len(summary.others) > 1:
            controls.select("Detector", summary.others, controls.setting("rival", summary.rival), width=260)

    layout.draw(summary.full(), {"controls": choose, "rival": choose_rival, "iou": partial(choices.iou, rival)})
