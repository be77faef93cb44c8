"""The controls that several pages about a detector share."""

from collections.abc import Sequence

import streamlit as st

from metrics.detection.summary.base import DetectionSummary
from metrics.detection.summary.mistakes import EVERY
from metrics.detection.summary.overview import Overview
from ui.settings.detection import LOOKS
from ui.settings.fields import Setting
from ui.shell import controls, show
from ui.shell.callbacks import button
from ui.shell.layout import Click
from ui.shell.page import Page

_LISTED = 300
"""Images. Any other can be typed."""


def iou(summary: DetectionSummary) -> None:
    """The slider for the IoU threshold."""
    with st.container(horizontal=True, vertical_alignment="center", key="iou"), show.expert("iou"):
        controls.slider(f"{summary.overlap} threshold", "iou", step=0.05)


def look() -> None:
    """The switch between the three ways of looking at mistakes."""
    controls.segments("Look at", LOOKS, controls.setting("look", opened=0))


def label(summary: DetectionSummary, every: bool = True, **resets: Setting) -> None:
    """The select box for a class. With ``every``, all classes together are a choice too."""
    names = {name: name for name in summary.class_names}
    if every:
        names = {"": "All classes"} | names
    showing = "" if summary.label is None else summary.data.classes[summary.label]
    controls.select("Class", names, controls.setting("label", showing, **resets), width=140)


def confidence(page: Page, summary: DetectionSummary) -> None:
    """The slider for the confidence below which images leave detections out."""
    low, high = summary.score_range
    binding = controls.setting(
        "confidence", min(max(summary.confidence, low), high), error_page=1, cell_page=1, image_page=1
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        words = "Images show the detections of at least this confidence. It does not change mAP."
        st.slider("Confidence threshold", low, high, step=(high - low) / 100, format="%.3g", help=words, **binding)
        if page.view.confidence is not None:
            button("Reset", lambda: page.visit.change(confidence=None), key="reset_confidence", type="tertiary")


def image(page: Page, summary: Overview) -> None:
    """The select box for the image that is judged, and a button for the next one."""
    shown = summary.image
    if shown is None:
        return
    images = summary.data.images
    order = summary.image_order.tolist() or [shown]
    following = order[0]
    if shown in order:
        following = order[(order.index(shown) + 1) % len(order)]
    names = list(dict.fromkeys(images[one] for one in (*sorted(order[:_LISTED]), shown)))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        binding = controls.setting("picture", images[shown])
        controls.select("Image", names, binding, accept_new_options=len(order) > _LISTED)
        button("Next", lambda: page.visit.change(picture=images[following]), disabled=len(order) < 2)
    if page.view.picture not in ("", images[shown]):
        show.callout(f"There is no image called '{page.view.picture}', so another is shown.", "warning")


def open_mistakes(page: Page, name: str) -> None:
    """For a callback: go to the mistakes of one class."""
    page.go("mistakes", label=name, look="errors", error=EVERY, error_page=1, picture="", box=1)


def class_click(page: Page, names: Sequence[str]) -> Click:
    """A click on a chart with a bar for each of these classes."""
    return Click(lambda row: open_mistakes(page, names[row]), "Click a bar to see that class's mistakes.")
