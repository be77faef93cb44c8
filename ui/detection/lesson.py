"""Showing what overlap is: beside the IoU slider, and in the tour's step from IoU to mAP."""

import streamlit as st

from metrics.core.text import ap_text
from metrics.detection.geometry.boxes import Boxes
from metrics.detection.scenes import Highlight, iou_text, reasons
from metrics.detection.simulated import one_scene
from metrics.detection.simulated_shapes import example_pair
from metrics.detection.summary.base import DetectionSettings
from metrics.detection.summary.overview import Overview
from metrics.present import markup
from metrics.present.blocks import Stat
from ui.live.box import live_box
from ui.settings.view import bounds
from ui.shell import show
from ui.shell.page import Page

_MEANINGS = {
    "mask": "IoU is the pixels that two masks share, divided by the pixels that they cover.",
    "keypoints": "OKS is how near a pose's points are to the true ones, for the object's size, from 0 to 1.",
    "rotated": "IoU is the area that two rotated boxes share, divided by the area that they cover.",
}


def show_overlap(shape: str, overlap: float) -> None:
    """Draw two shapes of one kind that overlap by this much, beside what that means."""
    if shape not in _MEANINGS:
        st.html(markup.overlap(overlap))
        return
    words = f"{_MEANINGS[shape]} These two have {overlap:g}."
    st.html(markup.overlap_of_shapes(*example_pair(shape, overlap), words))


def drag_a_box(page: Page) -> None:
    """Draw the step: a scene with one box to drag, and the APs that follow from where it is."""
    data = one_scene(page.view.tour_x, page.view.tour_y)
    summary = Overview(data, DetectionSettings(only_that_iou=True, confidence=0))
    width, height = data.size(0) or (1, 1)
    circles = Boxes.around(data.truth.shapes).xywh[:, data.truth.label == 0].T / (width, height, width, height)

    def move(left: float, top: float) -> None:
        x = min(round(left * width), bounds("tour_x")[1])
        y = min(round(top * height), bounds("tour_y")[1])
        page.visit.change(tour_x=x, tour_y=y)

    left, right = st.columns([3, 2], gap="large")
    with left:
        live_box(summary.gallery([Highlight(0)]).scenes[0], circles.tolist(), summary.settings.iou, move)
    with right:
        reason = next(reasons(data, summary.single, summary.verdicts.of(0)))
        aps = summary.class_aps
        show.stats(
            [
                Stat(
                    "IoU of your box",
                    iou_text(reason.iou),
                    f"so it is {'right' if reason.verdict == 'right' else 'a false alarm'}",
                ),
                Stat("AP of circles", ap_text(aps["circle"]), "from two boxes"),
                Stat("AP of stars", ap_text(aps["star"]), "from one box"),
                Stat("mAP", ap_text(aps.mean()), "the mean of the two", True),
            ]
        )
        show.text(
            "Your box is the most confident one. While it is a false positive, "
            "a circle is missed and precision falls too."
        )
    with right, st.popover("What about masks, keypoints and rotated boxes?", type="tertiary"):
        for shape in _MEANINGS:
            show_overlap(shape, summary.settings.iou)
