"""Choosing a threshold by a rule, or by hand."""

import streamlit as st

from metrics.core.text import threshold_text
from metrics.core.thresholds import RULES, Choice
from ui.shell import controls, show
from ui.shell.page import Page

_TITLES = {key: way.title for key, way in RULES.items()} | {"hand": "Set by hand"}


def rule(page: Page, choice: Choice, setting: str = "rule", by_hand: str = "threshold") -> None:
    """``setting`` holds the rule, and ``by_hand`` a threshold that overrides it."""
    view, threshold = page.view, choice.point.threshold

    def choose(rule: str) -> None:
        page.visit.change(**{by_hand: threshold} if rule == "hand" else {setting: rule, by_hand: None})

    chosen = getattr(view, setting) if getattr(view, by_hand) is None else "hand"
    controls.select("Choose it by", _TITLES, controls.held(f"set_{setting}", chosen, choose), radio=True)
    with st.container(horizontal=True, wrap=False):
        if chosen == "f":
            controls.number("Beta: how much more recall matters than precision", "beta", step=0.5, format="%g")
        elif chosen == "precision":
            controls.number("The most recall, with at least this precision (%)", "precision_pct", step=5.0, format="%g")
        elif chosen == "recall":
            controls.number("The most precision, with at least this recall (%)", "recall_pct", step=5.0, format="%g")
        elif chosen == "budget":
            controls.number("At most this many alerts", "budget")
        elif chosen == "cost":
            controls.number("Cost of a false alarm", "alarm_cost", step=1.0, format="%g")
            controls.number("Cost of a miss", "miss_cost", step=1.0, format="%g")
        else:
            tie = controls.setting(by_hand, threshold if abs(threshold) < 1e300 else None)
            st.number_input(by_hand.title(), step=0.01, format="%.15g", placeholder=threshold_text(threshold), **tie)
    with st.container():
        show.callout(choice.shortfall, "warning")
