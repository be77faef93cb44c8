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
    "share": [("Alerts at most (%)", "alert_pct", _COST)],
    "each": [("Alerts in each", "budget", {})],
    "cost": [("Cost of a false alarm", "alarm_cost", _COST), ("Cost of a miss", "miss_cost", _COST)],
}
"""Each rule's fields: a label, a setting, and the field's options."""
_WIDTH = 140


def choose_rule(page: Page, choice: Choice, rule_setting: str = "rule", threshold_setting: str = "threshold") -> None:
    """Draw the select box for a rule, and its fields.

    The two settings are named: one holds the rule's key, and the other any threshold that is set by hand instead.
    """
    view = page.view
    threshold = choice.point.threshold

    def change(key: str) -> None:
        if key == "hand":
            page.visit.change(**{threshold_setting: threshold})
        else:
            page.visit.change(**{rule_setting: key, threshold_setting: None})

    chosen = getattr(view, rule_setting) if getattr(view, threshold_setting) is None else "hand"
    # Shares and segments are of rows, which only scores have.
    titles = {key: title for key, title in _TITLES.items() if rule_setting == "rule" or key not in ("share", "each")}
    controls.select(
        "Choose it by",
        titles | {chosen: _TITLES[chosen]},
        controls.bind(f"set_{rule_setting}", chosen, change),
        width=180,
    )
    if chosen == "hand":
        showing = threshold if abs(threshold) < 1e300 else None  # the field cannot hold an infinity
        binding = controls.setting(threshold_setting, showing)
        label = threshold_setting.title()
        st.number_input(
            label, step=0.01, format="%.15g", placeholder=threshold_text(threshold), width=_WIDTH, **binding
        )
    for label, name, options in _TARGETS.get(chosen, ()):
        controls.number(label, name, width=_WIDTH, **options)
