"""How every page about a detector starts: the data, the title, the choice of detector, and the notes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import streamlit as st

from metrics.core.memo import memoize
from metrics.detection.data import DetectionData, Detectors
from metrics.detection.kind import DETECTION
from metrics.detection.protocols import PROTOCOLS
from metrics.detection.resampling import resampled
from metrics.detection.summary.base import DetectionSettings, DetectionSummary
from metrics.detection.summary.comparison import DetectorComparison
from metrics.share_payload import SharePayload
from ui.detection.picker import BoxPicker
from ui.detection.recipes import recipe
from ui.shell import controls, show
from ui.shell.background import when_ready
from ui.shell.page import Page, Screen

Asked = TypeVar("Asked", bound=DetectionSummary)
PROTOCOL_TITLES = {key: protocol.title for key, protocol in PROTOCOLS.items()}


def settings_of(page: Page) -> DetectionSettings:
    view = page.view
    rule = view.with_targets(view.confidence_rule)
    return DetectionSettings(
        view.protocol,
        view.iou,
        False,
        view.max_detections,
        view.confidence,
        rule,
        view.label,
        page.title,
        cross_validate=not view.in_sample,
    )


@memoize(keep=30)
def _alone(detectors: Detectors, name: str) -> Detectors:
    return Detectors((detectors.named[name],))


def how_sure(page: Page, summary: DetectionSummary) -> None:
    last = page.visit.kind_state(DETECTION).last
    detectors = last[1] if last else BoxPicker(page).opening()
    alone = _alone(detectors, summary.boxes.name) if len(detectors.models) > 1 else detectors
    resamples = DetectorComparison(alone, summary.settings)
    ready = when_ready(resampled, alone, resamples.resampling)
    show.text(resamples.sureness if ready else "How sure is it? Resampling…", "small")


def choose_protocol(label: str = "Protocol") -> None:
    controls.select(label, PROTOCOL_TITLES, controls.setting("protocol"), width=150)


def show_notes(picker: BoxPicker, notes: Sequence[str], advice: Sequence[str]) -> None:
    with st.container(key="notes"):
        picker.unusual()
        for place, note in enumerate(dict.fromkeys(advice)):
            picker.advise(note, f"advice_{place}")
        picker.page.notes(note for note in notes if note not in advice)


def open_question(page: Page, ask: Callable[[DetectionData, DetectionSettings], Asked]) -> Asked:
    picker = BoxPicker(page)
    detectors, is_own = picker.pick()
    boxes, several = detectors.named.get(page.view.detector, detectors.models[-1]), len(detectors.models) > 1
    summary = ask(boxes, settings_of(page))
    with st.container(horizontal=True, vertical_alignment="center"):
        show.heading(*summary.heading())
        if several:
            binding = controls.setting("detector", boxes.name)
            controls.select("Detector", list(detectors.named), binding, width=200)
    shown = _alone(detectors, boxes.name) if several else detectors  # a link carries only what is on screen
    page.screen = Screen(summary, SharePayload(DETECTION, shown) if is_own else SharePayload(), {"detector": ""})
    page.recipe = partial(recipe, page, summary)
    show_notes(picker, summary.notes(), summary.advice)
    return summary
