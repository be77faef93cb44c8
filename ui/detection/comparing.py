"""The comparison page, for detectors."""

from functools import partial

import streamlit as st

from metrics.detection.kind import DETECTION
from metrics.detection.summary.comparison import DetectorComparison
from metrics.samples.handwriting import handwriting
from metrics.share_payload import SharePayload
from ui.detection import choices
from ui.detection.opening import choose_protocol, choose_shape, settings_of, settle_protocol, show_notes
from ui.detection.picker import DetectionPicker, simulated
from ui.detection.recipes import recipe_for
from ui.shell import comparison, controls, layout, show
from ui.shell.page import Page, Screen


def show_detectors(page: Page) -> None:
    """Draw the page. With only one detector, it has a sample to show."""
    picker = DetectionPicker(page)
    view = page.view
    detectors, is_own = picker.pick()
    fix = "To compare yours, upload another detector's output for the same pictures."
    why = ""
    if detectors is handwriting(False):
        detectors = handwriting(True)
        why = f"The digit finder is set against a smaller network. {fix}"
    elif len(detectors.models) < 2:
        if comparison.offers_sample(page, DETECTION, detectors.name, f"One detector is loaded. {fix}"):
            return
        detectors = simulated(page.visit, with_baseline=True)
        is_own = False
        why = f"The simulated detector is set against a fixed baseline, which is simulated too. {fix}"
    payload = SharePayload(DETECTION, detectors) if is_own else SharePayload()
    detectors = detectors.in_shape(view.shape)
    settle_protocol(picker, detectors.models[0])
    summary = DetectorComparison(detectors, settings_of(page), view.baseline, view.rival)
    rival = summary.each[summary.rival]
    page.screen = Screen(summary, payload, comparison.names(view, detectors.named))
    both = [detectors.named[summary.rival], detectors.named[summary.baseline]]
    page.recipe = partial(recipe_for, page, both, [summary.resampling], {})
    with st.container(horizontal=True, vertical_alignment="center"):
        show.heading(*summary.heading())
        choose_shape(detectors, rival.data)
    show.text(why, "small")
    show_notes(picker, summary.notes(), summary.advice)

    def choose() -> None:
        with controls.row():
            comparison.choose_baseline(list(detectors.named), summary.baseline, width=200)
            choose_protocol(rival)

    def choose_rival() -> None:
        if len(summary.others) > 1:
            controls.select("Detector", summary.others, controls.setting("rival", summary.rival), width=260)

    layout.draw(summary.full(), {"controls": choose, "rival": choose_rival, "iou": partial(choices.iou, page, rival)})
