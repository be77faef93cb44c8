"""The parts of the threshold page."""

import streamlit as st

from metrics.core import thresholds
from metrics.core.conventions import CONVENTIONS
from metrics.core.text import ap_text, count_text, percent_text, threshold_text
from metrics.present.summary import Stat
from metrics.scores.diagnose import roc_auc
from metrics.scores.figures.curve import area_figure, overlay_figure
from metrics.scores.figures.threshold import measures_figure, roc_figure
from ui.scores.focus import Focus
from ui.shell import controls, show
from ui.shell.page import Page

_RULES = {key: title for key, (title, _) in thresholds.RULES.items()}
_CHARTS = {"curve": "Precision and recall", "measures": "Against the threshold", "roc": "ROC"}


def numbers(focus: Focus) -> None:
    point, view = focus.choice.point, focus.view
    exact = threshold_text(point.threshold)
    last = Stat("F1", percent_text(point.f1), "precision and recall in one")
    if view.threshold is None and view.rule == "cost":
        last = Stat("Cost", count_text(thresholds.cost(point, view.alarm_cost, view.miss_cost)), "of all mistakes")
    show.stats(
        [
            Stat(
                "Threshold",
                exact if len(exact) < 9 else f"≈ {point.threshold:.4g}",
                _RULES[view.rule] if view.threshold is None else "Set by hand",
                True,
            ),
            Stat("Precision", percent_text(point.precision), f"false alarms: {count_text(point.fp)}"),
            Stat("Recall", percent_text(point.recall), f"missed: {count_text(point.fn)}"),
            last,
        ]
    )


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
    curve, point, series = focus.curve, focus.choice.point, focus.series
    controls.segments("Chart", _CHARTS, controls.setting("chart"))
    if focus.view.chart == "curve":
        show.chart(area_figure(curve, None, point, chance=series.chance, height=350), "choice")
    elif focus.view.chart == "measures":
        show.chart(measures_figure(curve, point), "choice")
    elif series.negatives:
        show.chart(roc_figure(curve, point), "choice")
        area = ap_text(roc_auc(curve.rises, series.negatives))
        show.text(f"The area under the ROC curve is {area}. Unlike AP, it does not fall when positives are rarer.")
    else:
        show.callout("The ROC curve is undefined, because there are no negatives.")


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
