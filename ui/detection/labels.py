"""The likely label errors, on the mistakes page."""

from functools import partial

import streamlit as st

from metrics.detection.data import DetectionData
from metrics.detection.summary.base import DetectionSettings
from metrics.detection.summary.review import LabelReview
from ui.detection import choices
from ui.detection.opening import loaded_detectors, open_question, with_company
from ui.shell import browsing, controls, layout
from ui.shell.page import Page

_MARKS = {"label_errors": "Label error", "model_errors": "Model error"}
"""By the setting that holds the keys of the suspects with that mark."""


def _marked(page: Page, setting: str) -> frozenset[str]:
    return frozenset(filter(None, getattr(page.view, setting).split(".")))


def show_label_errors(page: Page) -> None:
    """Draw the page."""

    def ask(data: DetectionData, settings: DetectionSettings) -> LabelReview:
        return LabelReview(
            data,
            settings,
            detectors=with_company(page, data, list(loaded_detectors(page).named)),
            label_errors=_marked(page, "label_errors"),
            model_errors=_marked(page, "model_errors"),
            page=page.view.suspect_page,
            named_baseline=page.view.baseline,
        )

    summary = open_question(page, ask)
    choices.look()
    slots: layout.Slots = {
        "mark": partial(_choose_mark, page),
        "suspect_pages": lambda: browsing.pager(page, "suspect_page", summary.paging),
    }
    layout.draw(summary.full(), slots)


def _choose_mark(page: Page, key: str) -> None:
    """Draw one suspect's two buttons. A second click takes the mark away."""

    def change(chosen: str | None) -> None:
        marks = {setting: _marked(page, setting) - {key} for setting in _MARKS}
        if chosen:
            marks[chosen] |= {key}
        page.visit.change(**{setting: ".".join(sorted(keys)) for setting, keys in marks.items()})

    current = next((setting for setting in _MARKS if key in _marked(page, setting)), None)
    binding = controls.bind(f"mark_{key}", current, change)
    binding["default"] = binding.pop("value")
    st.segmented_control(
        "Whose error", list(_MARKS), format_func=_MARKS.__getitem__, label_visibility="collapsed", **binding
    )
