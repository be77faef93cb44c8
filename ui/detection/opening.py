"""How every page about a detector starts: the data, the title, the choice of detector, and the notes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import streamlit as st

from metrics.core.errors import InputError
from metrics.core.memo import memoize
from metrics.detection.data import DetectionData, Detectors
from metrics.detection.geometry import GEOMETRIES
from metrics.detection.kind import DETECTION
from metrics.detection.protocols import PROTOCOLS, usual_protocols
from metrics.detection.summary.base import DetectionSettings, DetectionSummary
from metrics.share_payload import SharePayload
from ui.detection.picker import DetectionPicker
from ui.detection.recipes import recipe
from ui.shell import controls, show
from ui.shell.asking import Unanswered
from ui.shell.page import Page, Screen

Asked = TypeVar("Asked", bound=DetectionSummary)


def settings_of(page: Page) -> DetectionSettings:
    """The view's settings, as a summary takes them."""
    view = page.view
    return DetectionSettings(
        protocol=view.protocol,
        iou=view.iou,
        max_detections=view.max_detections,
        confidence=view.confidence,
        rule=view.with_targets(view.confidence_rule),
        label=view.label,
        title=page.title,
        cross_validate=not view.in_sample,
    )


def alone(detectors: Detectors, name: str) -> Detectors:
    """Only the detector of that name. It is the same object each time, so what is worked out from it is kept."""
    return _one_of(detectors, name) if len(detectors.models) > 1 else detectors


@memoize(keep=30)
def _one_of(detectors: Detectors, name: str) -> Detectors:
    return Detectors((detectors.named[name],))


def protocol_titles(data: DetectionData, *also: str) -> dict[str, str]:
    """The titles of the protocols that are usual for the data, and of any others that are named, by their keys."""
    return {key: PROTOCOLS[key].title for key in (*usual_protocols(data), *also)}


def choose_protocol(summary: DetectionSummary, label: str = "Protocol") -> None:
    """The select box for the rules that the number follows."""
    key = summary.protocol.key
    controls.select(label, protocol_titles(summary.data, key), controls.setting("protocol", key), width=150)


def choose_shape(detectors: Detectors, shown: DetectionData) -> None:
    """The switch between the shapes that the files have, if every detector has more than one."""
    keys = [key for key in shown.stated_shapes if all(key in data.geometries for data in detectors.models)]
    titles = {key: shown.geometries[key].plural.capitalize() for key in (*keys, shown.geometry.key)}
    if len(titles) > 1:
        controls.segments("Shape", titles, controls.setting("shape", shown.geometry.key, bridge=""))


def settle_protocol(picker: DetectionPicker, data: DetectionData) -> None:
    """Drop a protocol that was chosen for other data and cannot score this. Ask for any σ that are missing."""
    page = picker.page
    for setting in ("protocol", "bridge"):
        key = getattr(page.view, setting)
        is_lacking = key in GEOMETRIES and key not in data.geometries
        if is_lacking or (key == "lvis" and data.detections.coverage is None):
            page.visit.view = page.view.without(setting)
    if (
        page.view.bridge in PROTOCOLS
        and data.geometry.key == "keypoints"
        and page.view.bridge not in usual_protocols(data)
    ):
        page.visit.view = page.view.without("bridge")
    try:
        settings_of(page).protocol_for(data)
    except InputError as error:
        picker.ask_for_sigmas(error)
        raise Unanswered from None


def show_notes(picker: DetectionPicker, notes: Sequence[str], advice: Sequence[str]) -> None:
    """Draw what is unusual about the reading, then the advice with its buttons, then the other notes."""
    with st.container(key="notes"):
        picker.unusual()
        for place, note in enumerate(dict.fromkeys(advice)):
            picker.advise(note, f"advice_{place}")
        picker.page.notes(note for note in notes if note not in advice)


def open_question(page: Page, ask: Callable[[DetectionData, DetectionSettings], Asked]) -> Asked:
    """Draw the data picker, the title and any notes. Returns the summary that ``ask`` makes of the chosen detector."""
    picker = DetectionPicker(page)
    detectors, is_own = picker.pick()
    loaded = detectors.named.get(page.view.detector, detectors.models[-1])
    data = alone(detectors, loaded.name).in_shape(page.view.shape).models[0]
    settle_protocol(picker, data)
    summary = ask(data, settings_of(page))
    with st.container(horizontal=True, vertical_alignment="center"):
        show.heading(*summary.heading())
        choose_shape(Detectors((data,)), data)
        if len(detectors.models) > 1:
            controls.select("Detector", list(detectors.named), controls.setting("detector", data.name), width=200)
    payload = SharePayload()
    if is_own:  # a link carries only what is on screen
        payload = SharePayload(DETECTION, alone(detectors, data.name))
    page.screen = Screen(summary, payload, names={"detector": ""})
    page.recipe = partial(recipe, page, summary)
    show_notes(picker, summary.notes(), summary.advice)
    return summary
