"""Choosing a threshold by a rule, or by hand."""

from collections.abc import Mapping

import streamlit as st

from metrics.core.text import threshold_text
from metrics.core.thresholds import RULES, Choice
from ui.settings.fields import Setting
from ui.shell import controls
from ui.shell.page import Page

_TITLES = {key: way.title for key, way in RULES.items()} | {"hand": "Set by hand"}
_PERCENT = {"step": 5.0, "format": "%g"}
_COST = {"step": 1.0, "format": "%g"}
_BETA = {"step": 0.5, "format": "%g", "help": "How many times as much recall matters as precision."}
_TARGETS: dict[str, list[tuple[str, str, Mapping[str, Setting]]]] = {
    "f": [("Beta", "beta", _BETA)],
    "precision": [("Precision at least (%)", "precision_pct", _PERCENT)],
    "recall": [("Recall at least (%)", "recall_pct", _PERCENT)],
    "budget": [("Alerts at most", "budget", {})],
    "cost": [("Cost of a false alarm", "alarm_cost", _COST), ("Cost of a miss", "miss_cost", _COST)],
}
"""Each rule's fields: a label, a setting, and the field's options."""
_WIDTH = 140


def rule(page: Page, choice: Choice, setting: str = "rule", by_hand: str = "threshold") -> None:
    """Draw the select box for a rule, and its fields. ``setting`` holds the rule, and ``by_hand`` overrides it."""
    view = page.view
    threshold = choice.point.threshold

    def choose(rule: str) -> None:
        if rule == "hand":
            page.visit.change(**{by_hand: threshold})
        else:
            page.visit.change(**{setting: rule, by_hand: None})

    chosen = getattr(view, setting) if getattr(view, by_hand) is None else "hand"
    controls.select("Choose it by", _TITLES, controls.bind(f"set_{setting}", chosen, choose), width=180)
    if chosen == "hand":
        showing = threshold if abs(threshold) < 1e300 else None  # the field cannot hold an infinity
        binding = controls.setting(by_hand, showing)
        words = threshold_text(threshold)
        st.number_input(by_hand.title(), step=0.01, format="%.15g", placeholder=words, width=_WIDTH, **binding)
    for label, name, options in _TARGETS.get(chosen, ()):
        controls.number(label, name, width=_WIDTH, **options)
