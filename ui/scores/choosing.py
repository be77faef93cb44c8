"""The parts of the threshold page."""

from dataclasses import replace

import streamlit as st

from metrics.core.conventions import CONVENTIONS
from metrics.core.text import ap_text, percent_text
from metrics.present.summary import Passage, Stat
from metrics.scores.figures.curve import overlay_figure
from ui.scores.focus import Focus, open_focus
from ui.shell import controls, show
from ui.shell.page import Page
from ui.shell.rules import rule

_CHARTS = {"curve": "Precision and recall", "measures": "Against the threshold", "roc": "ROC"}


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


def show_threshold(page: Page) -> None:
    page.visit.view = replace(page.view, rule=page.view.rule or "f")
    focus = open_focus(page, "Where should the threshold be?")
    show.text(focus.outcome, "lead")
    show.stats(focus.threshold_stats)

    left, right = st.columns([2, 3], gap="medium")
    with left:
        rule(page, focus.choice)
        show.text(
            "Every page uses this threshold. It was picked on this data, "
            "so it looks a little better here than it will on new data.",
            "small",
        )
    with right:
        chart(focus)

    st.header("At another prevalence", anchor=False)
    prevalence(focus)
