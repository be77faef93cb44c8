"""The parts of the threshold page."""

import streamlit as st

from metrics.core import thresholds
from metrics.core.conventions import CONVENTIONS
from metrics.core.text import ap_text, percent_text, threshold_text
from metrics.present.summary import Passage, Stat
from metrics.scores.figures.curve import overlay_figure
from ui.scores.focus import Focus
from ui.shell import controls, show
from ui.shell.page import Page

_RULES = {key: way.title for key, way in thresholds.RULES.items()}
_CHARTS = {"curve": "Precision and recall", "measures": "Against the threshold", "roc": "ROC"}


def rule(page: Page, focus: Focus) -> None:
    view, threshold = focus.view, focus.choice.point.threshold

    def choose(rule: str) -> None:
        page.visit.change(**{"threshold": threshold} if rule == "hand" else {"rule": rule, "threshold": None})

    chosen, titles = view.rule if view.threshold is None else "hand", _RULES | {"hand": "Set by hand"}
    controls.select("Choose it by", titles, controls.held("set_rule", chosen, choose), radio=True)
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
            tie = controls.setting("threshold", threshold if abs(threshold) < 1e300 else None)
            st.number_input("Threshold", step=0.01, format="%.15g", placeholder=threshold_text(threshold), **tie)
    with st.container():
        show.callout(focus.choice.shortfall, "warning")


def chart(focus: Focus) -> None:
    controls.segments("Chart", _CHARTS, controls.setting("chart"))
    for block in focus.threshold_chart():
        if isinstance(block, Passage):
            show.text(block.words)
        else:
            show.chart(block, "choice")


def prevalence(focus: Focus) -> None:
    view, point, curve = focus.view, focus.choice.point, focus.curve
    expected, sentence = focus.elsewhere(view.expected_pct / 100)
    there, ap = expected.at(point.threshold), expected.ap(view.convention)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        controls.number("Expected share of positives (%)", "expected_pct", step=1.0, format="%g")
        show.text(sentence, "lead")
        show.stats(
            [
                Stat(
                    f"AP, {CONVENTIONS[view.convention].short}", ap_text(ap), f"{ap_text(focus.ap)} in this data", True
                ),
                Stat("Precision", percent_text(there.precision), f"{percent_text(point.precision)} in this data"),
            ]
        )
        show.text(
            "This assumes that positives and negatives each score as they do here, and only their mix changes.", "small"
        )
    with right:
        curves = {"This data": curve, f"At {view.expected_pct:g}% positives": expected}
        show.chart(overlay_figure(curves, dict(zip(curves, (point, there), strict=True))), "prevalence")
