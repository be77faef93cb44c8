"""The conventions page, for a detector."""

from dataclasses import replace

import streamlit as st

from metrics.detection.bridge import candidates, other_candidates
from metrics.detection.kind import DETECTION
from metrics.detection.summary.protocols import Bridge, SideBySide
from ui.detection.opening import PROTOCOL_TITLES, choose_protocol, open_question, settings_of
from ui.detection.recipes import recipe_for
from ui.shell import controls, show
from ui.shell.page import Page
from ui.shell.which_ap import which_ap


def show_protocols(page: Page) -> None:
    view = page.view
    settings = replace(settings_of(page), only_that_iou=not view.own_ious)
    summary = open_question(page, lambda boxes, _: Bridge(boxes, settings, view.bridge))
    show.text(summary.lead, "lead")
    show.stats(summary.stats)
    with controls.row():
        choose_protocol("From")
        controls.select("To", PROTOCOL_TITLES, controls.setting("bridge", summary.end.key), width=150)
        controls.segments(
            "IoU", {False: f"All at IoU {view.iou:g}", True: "Each at its own"}, controls.setting("own_ious")
        )

    left, right = st.columns(2, gap="medium")
    with left:
        show.chart(summary.figure(), "bridge")
    with right:
        show.chart(summary.credit_figure(), "credit")
        show.text(summary.credit_words, "small")
    show.table(summary.table())

    last = page.visit.kind_state(DETECTION).last
    st.header("Which mAP is this?", anchor=False)
    which_ap(
        page,
        "find_boxes",
        lambda: candidates(summary.boxes, view.iou),
        lambda: other_candidates(last[1].models if last else (), summary.boxes, view.iou),
        lambda cut, protocol: recipe_for(page, [cut or summary.boxes], [protocol], {}),
    )

    st.header("As each tool prints it", anchor=False)
    show.table(SideBySide(summary.boxes, replace(settings, iou=0.5, only_that_iou=False)).table())
