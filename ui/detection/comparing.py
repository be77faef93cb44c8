"""The comparison page, for detectors."""

from functools import partial

import streamlit as st

from metrics.detection.kind import DETECTION
from metrics.detection.resampling import resampled
from metrics.detection.summary.comparison import DetectorComparison
from metrics.samples.handwriting import handwriting
from metrics.share_payload import SharePayload
from ui.detection import choices
from ui.detection.opening import choose_protocol, settings_of, show_notes
from ui.detection.picker import BoxPicker, simulated
from ui.detection.recipes import recipe_for
from ui.shell import comparison, controls, show
from ui.shell.background import when_ready
from ui.shell.page import Page, Screen


def show_detectors(page: Page) -> None:
    picker, view = BoxPicker(page), page.view
    detectors, is_own = picker.pick()
    fix, why = "To compare yours, upload another detector's output for the same pictures.", ""
    if detectors is handwriting(False):
        detectors, why = handwriting(True), f"The digit finder is set against a smaller network. {fix}"
    elif len(detectors.models) < 2:
        if comparison.offers_sample(page, DETECTION, detectors.name, f"One detector is loaded. {fix}"):
            return
        why = f"The simulated detector is set against a fixed baseline, which is simulated too. {fix}"
        detectors, is_own = simulated(page.visit, with_baseline=True), False
    summary = DetectorComparison(detectors, settings_of(page), view.baseline, view.rival)
    payload = SharePayload(DETECTION, detectors) if is_own else SharePayload()
    page.screen = Screen(summary, payload, comparison.names(view, detectors.named))
    both = [detectors.named[name] for name in (summary.rival, summary.baseline)]
    page.recipe = partial(recipe_for, page, both, [summary.resampling], {})
    show.heading(*summary.heading())
    show.text(why, "small")
    show_notes(picker, summary.notes(), summary.advice)

    with st.container():
        if ready := when_ready(resampled, detectors, summary.resampling):
            comparison.verdict(summary)
        else:
            show.callout(comparison.RESAMPLING)
    with controls.row():
        controls.select("Baseline", list(detectors.named), controls.setting("baseline", summary.baseline), width=200)
        choose_protocol()
    with st.container():
        if ready:
            comparison.differences(summary)
            comparison.table(summary, "mAP")

    st.header("Which classes moved?", anchor=False)
    if len(summary.others) > 1:
        controls.select("Detector", summary.others, controls.setting("rival", summary.rival), width=260)
    show.text(summary.moved)
    left, right = st.columns(2, gap="medium")
    with left:
        show.chart(summary.moved_figure(), "moved")
    with right:
        show.chart(summary.figure(), "overlay")
        show.text(f"Each curve is a mean over the classes, at an IoU of {view.iou:g}.", "small")

    st.header("Where they differ most", anchor=False)
    choices.iou(page)
    pairs = summary.differing()
    show.text(
        summary.differing_words if pairs else "They make as many mistakes as each other on every picture.", "small"
    )
    for pair in pairs:
        show.gallery(pair)
