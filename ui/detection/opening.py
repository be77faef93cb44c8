"""How every page about a detector starts: the data, the title, the choice of detector, and the notes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import streamlit as st

from metrics.core.errors import InputError
from metrics.core.memo import memoize
from metrics.core.text import listing
from metrics.detection.data import DetectionData, Detectors
from metrics.detection.geometry import GEOMETRIES
from metrics.detection.kind import DETECTION
from metrics.detection.protocols import PROTOCOLS, usual_protocols
from metrics.detection.scope import in_scope
from metrics.detection.slices import with_only_columns
from metrics.detection.summary import brief
from metrics.detection.summary.base import DetectionSettings, DetectionSummary
from metrics.detection.summary.brief import DetectorBrief
from metrics.detection.summary.browsing import ImageBrowser
from metrics.detection.summary.comparison import DetectorComparison
from metrics.detection.summary.overview import Overview
from metrics.detection.summary.review import LabelReview
from metrics.share_payload import SharePayload
from ui.detection.picker import STORIES, DetectionPicker
from ui.detection.recipes import recipe
from ui.detection.scoping import baked_into_a_link, choose_scope, own_sizes, scope_of, settled_scope
from ui.settings.fields import Setting, lines
from ui.shell import controls, show
from ui.shell.asking import Unanswered
from ui.shell.page import Page, Screen
from ui.shell.presenting import offer_tour

Shown = DetectionSummary | DetectorComparison | DetectorBrief
Asked = TypeVar("Asked", bound=DetectionSummary)


def settings_of(page: Page) -> DetectionSettings:
    """The view's settings, as a summary takes them."""
    view = page.view
    shows_brief = view.ship and page.slug in ("threshold", "compare")
    return DetectionSettings(
        protocol=view.protocol,
        iou=view.iou,
        max_detections=view.max_detections,
        confidence=view.confidence,
        rule=view.with_targets(view.confidence_rule),
        label=view.label,
        title=page.title or (brief.TITLE if shows_brief else ""),
        story=STORIES.get(view.boxes, ""),
        cross_validate=not view.in_sample,
        per_class=view.per_class,
        choose_on=lines(view.choose_images),
        by=view.slice_by,
        sizes=own_sizes(view)[0],
    )


def pick_detectors(picker: DetectionPicker) -> tuple[Detectors, bool]:
    """Draw the sidebar. Returns the detectors on the images and classes that count, and whether they are own data."""
    detectors, is_own = picker.pick()
    scoped = settled_scope(picker.page, detectors)
    choose_scope(picker.page, detectors)
    return scoped, is_own


def loaded_detectors(page: Page) -> Detectors:
    """The detectors that ``pick_detectors`` has returned in this run."""
    last = page.visit.kind_state(DETECTION).last
    return in_scope(last[1] if last else DetectionPicker(page).opening(), scope_of(page.view))


def among(detectors: Detectors, *names: str) -> Detectors:
    """Only the detectors of those names. It is the same object each time, so what is worked out from it is kept."""
    return detectors if names == tuple(detectors.named) else _some_of(detectors, names)


def screen_of(page: Page, summary: Shown, detectors: Detectors | None, names: dict[str, Setting]) -> Screen:
    """What Share takes. ``detectors`` are the visitor's own that are on screen, if any: a link carries no more."""
    if not isinstance(summary, LabelReview):
        names = names | {"label_errors": "", "model_errors": ""}
    if detectors is None:
        return Screen(summary, names=names)
    shown = summary.columns_shown
    names = names | baked_into_a_link(page.view)
    if page.view.slice_by not in shown:
        names["slice_by"] = ""
    if not isinstance(summary, ImageBrowser):
        names |= {"image_slice": "", "beside": ""}
    carried = f"The images' {listing(dict.fromkeys(shown))} go with it." if shown else ""
    return Screen(summary, SharePayload(DETECTION, with_only_columns(detectors, shown)), names, carried)


@memoize(keep=30)
def _some_of(detectors: Detectors, names: tuple[str, ...]) -> Detectors:
    return Detectors(tuple(detectors.named[name] for name in names))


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
    detectors, is_own = pick_detectors(picker)
    loaded = detectors.named.get(page.view.detector, detectors.models[-1])
    data = among(detectors, loaded.name).in_shape(page.view.shape).models[0]
    settle_protocol(picker, data)
    summary = ask(data, settings_of(page))
    with st.container(horizontal=True, vertical_alignment="center"):
        show.heading(*summary.heading())
        if page.view.present and isinstance(summary, Overview):
            offer_tour(page)
        choose_shape(Detectors((data,)), data)
        if len(detectors.models) > 1:
            controls.select("Detector", list(detectors.named), controls.setting("detector", data.name), width=200)
    if not isinstance(summary, ImageBrowser):  # so that an image left open does not greet the visitor's return
        page.visit.view = page.view.without("opened")
    on_screen = summary.detectors.named if isinstance(summary, LabelReview | ImageBrowser) else [data.name]
    names: dict[str, Setting] = {"detector": data.name if len(on_screen) > 1 else ""}
    page.screen = screen_of(page, summary, among(detectors, *on_screen) if is_own else None, names)
    page.recipe = partial(recipe, page, summary)
    show_notes(picker, summary.notes(), summary.advice)
    return summary


def with_company(page: Page, data: DetectionData, names: Sequence[str]) -> Detectors:
    """The detectors of these names, in the shape of ``data``, which is among them. Any that lack it are left out."""
    loaded = loaded_detectors(page)
    shape = data.geometry.key
    fitting = [name for name in names if name in loaded.named and shape in loaded.named[name].geometries]
    return among(loaded, *dict.fromkeys(fitting)).in_shape(shape)
