"""The controls that several pages about a detector share."""

from collections.abc import Sequence

import plotly.graph_objects as go
import streamlit as st

from metrics.detection.summary.base import DetectionSummary
from metrics.detection.summary.mistakes import EVERY
from metrics.detection.summary.overview import Overview
from metrics.present import markup
from ui.shell import controls, show
from ui.shell.callbacks import button
from ui.shell.page import Page
from ui.shell.view import Setting

_LISTED = 300
"""Pictures. Any other can be typed."""


def iou(page: Page, drawn: bool = False) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="iou"):
        with show.expert("iou"):
            controls.slider("IoU needed", "iou", step=0.05)
        if drawn:
            st.html(markup.overlap(page.view.iou))


def label(summary: DetectionSummary, every: bool = True, **resets: Setting) -> None:
    names = ({"": "All classes"} if every else {}) | {name: name for name in summary.class_names}
    showing = "" if summary.label is None else summary.boxes.classes[summary.label]
    controls.select("Class", names, controls.setting("label", showing, **resets), width=140)


def confidence(page: Page, summary: DetectionSummary) -> None:
    low, high = summary.score_range
    binding = controls.setting("confidence", min(max(summary.confidence, low), high), error_page=1, cell_page=1)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        words = "Pictures show the detections of at least this confidence. It does not change mAP."
        st.slider("Confidence shown", low, high, step=(high - low) / 100, help=words, **binding)
        if page.view.confidence is not None:
            button("Reset", lambda: page.visit.change(confidence=None), key="reset_confidence", type="tertiary")


def picture(page: Page, summary: Overview) -> None:
    if (image := summary.image) is None:
        return
    images, order = summary.boxes.images, summary.pictures.tolist() or [image]
    following = order[(order.index(image) + 1) % len(order)] if image in order else order[0]
    names = list(dict.fromkeys(images[one] for one in (*sorted(order[:_LISTED]), image)))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        binding = controls.setting("picture", images[image])
        controls.select("Picture", names, binding, accept_new_options=len(order) > _LISTED)
        button("Next", lambda: page.visit.change(picture=images[following]), disabled=len(order) < 2)
    if page.view.picture not in ("", images[image]):
        show.callout(f"There is no picture called '{page.view.picture}', so another is shown.", "warning")


def open_mistakes(page: Page, name: str) -> None:
    page.go("mistakes", label=name, error=EVERY, error_page=1, picture="", box=1)


def class_bars(page: Page, figure: go.Figure, names: Sequence[str]) -> None:
    show.chart(figure, "classes", lambda row: open_mistakes(page, names[row]))
    show.text("Click a bar to see that class's mistakes.", "small")
