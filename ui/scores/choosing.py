"""The parts of the threshold page."""

from dataclasses import replace
from functools import partial

import streamlit as st

from metrics.core.conventions import CONVENTIONS
from metrics.core.text import ap_text, count_text, percent_text
from metrics.present import report
from metrics.present.summary import Stat
from metrics.scores.figures.curve import overlay_figure
from metrics.scores.summary.brief import DecisionBrief
from metrics.scores.summary.decision import Decision, against
from metrics.scores.summary.segments import SegmentTable
from ui.scores import rows
from ui.scores.focus import FocusedSeries, open_focus, pinning
from ui.shell import comparison, controls, show
from ui.shell.background import when_ready
from ui.shell.callbacks import button, callback
from ui.shell.page import Page
from ui.shell.rules import rule
from ui.shell.view import View

_CHARTS = {"curve": "Precision and recall", "measures": "Against the threshold", "roc": "ROC"}


def _choices(page: Page, focus: FocusedSeries, decision: Decision) -> None:
    with controls.row():
        if page.view.pin is None:
            rule(page, decision.choice)
        else:
            show.text("While it is pinned, the threshold stays where it is, whichever rows or file you look at.")
        rows.split_controls(page, focus.loaded)
        with show.expert("chart", width="content"), st.popover("Chart", type="tertiary"):
            controls.segments("Chart", _CHARTS, controls.setting("chart"))


def _outcomes(page: Page, decision: Decision) -> None:
    point = decision.choice.point
    with st.container(horizontal=True, gap="xsmall"):
        button("One-page brief", partial(page.visit.change, brief=True), icon=":material/description:")
        if page.view.pin is None:
            pin = partial(page.visit.change, **pinning(decision), rule=page.view.rule if decision.rule else "f")
            button("Pin it", pin, icon=":material/push_pin:", help="Keep it through a change of segment or file.")
    cells = {"tp": "found", "fp": "false alarms", "fn": "missed", "tn": "left alone"}
    with st.container(gap=None):
        show.text("See the rows that chose it" if decision.is_cross_validated else "See the rows", "small")
        for cell, title in cells.items():
            opened = partial(page.go, "mistakes", cell=cell, part="confirming", having="", rows_page=1)
            label = f"{count_text(getattr(point, cell))} {title}"
            button(label, opened, key=f"open_{cell}", type="tertiary", icon=":material/arrow_forward:")
    show.text(decision.miscalibration, "small")


def segment_table(segments: SegmentTable) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show.long_table(segments.table(), "segments.csv")
    with right:
        show.chart(segments.figure(), "segments")


def _segments(page: Page, focus: FocusedSeries, decision: Decision) -> None:
    st.header("Does it hold in every segment?", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rows.segment_controls(page, focus.loaded, "Segments")
    if segments := decision.segments:
        show.text(segments.lead, "lead")
        segment_table(segments)


def _calibration(decision: Decision) -> None:
    words, *others = decision.calibration_blocks()
    left, right = st.columns([2, 3], gap="medium") if others else (st.container(), st.container())
    with left:
        show.blocks([words, *others[:1]], "calibration")
    with right:
        show.blocks(others[1:], "reliability")


def _prevalence(view: View, decision: Decision) -> None:
    point, (expected, sentence) = decision.choice.point, decision.elsewhere(view.expected_pct / 100)
    there, ap = expected.at(point.threshold), expected.ap(view.convention)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        controls.number("Expected share of positives (%)", "expected_pct", {"elsewhere": True}, step=1.0, format="%g")
        show.text(sentence, "lead")
        title = f"AP, {CONVENTIONS[view.convention].short}"
        show.stats(
            [
                Stat(title, ap_text(ap), f"{ap_text(decision.ap)} in this data", True),
                Stat("Precision", percent_text(there.precision), f"{percent_text(point.precision)} in this data"),
            ]
        )
        show.text(
            "This assumes that positives and negatives each score as they do here, and only their mix changes.", "small"
        )
    with right:
        curves = {"This data": decision.curve, f"At {view.expected_pct:g}% positives": expected}
        show.chart(overlay_figure(curves, dict(zip(curves, (point, there), strict=True))), "prevalence")


def _brief(page: Page, brief: DecisionBrief) -> None:
    page.screen = replace(page.screen, summary=brief)
    with st.container(key="brief"):
        if brief.baseline and when_ready(against, brief.series, brief.job) is None:
            show.callout(comparison.RESAMPLING)
            return
        show.blocks(brief.full(), "brief")
    with st.container(horizontal=True, vertical_alignment="center"):
        options: controls.Binding = {"on_click": "ignore", "icon": ":material/print:", "type": "primary"}
        st.download_button(
            "Download it, to print", callback(report.report, brief), "brief.html", "text/html", **options
        )
        button("Change the threshold", partial(page.visit.change, brief=False))
    if not page.view.present:
        show.text("“Your own words”, in the sidebar, sets its title and what it calls things.", "small")


def show_threshold(page: Page) -> None:
    page.visit.view = replace(page.view, rule=page.view.rule or "f")
    title = "Recommendation" if page.view.brief else "Where should the threshold be?"
    focus = open_focus(page, title, "confirming", with_baseline=page.view.brief)
    view = page.view
    elsewhere = view.elsewhere or view.expected_pct != View.expected_pct
    settings = replace(focus.settings, chart=view.chart, prevalence=view.expected_pct / 100 if elsewhere else None)
    decision = Decision(focus.scores, settings)
    decision.check_curve()
    if view.brief:
        _brief(page, DecisionBrief(focus.scores, settings))
        return
    page.screen = replace(page.screen, summary=decision)
    show.text(decision.verdict, "lead")
    show.stats(decision.threshold_stats)
    with st.container():
        if basis := decision.basis:
            label = "Cross-validate it" if view.in_sample else ""
            show.aside(basis.fact, label, partial(page.visit.change, in_sample=False))
        show.callout(decision.support)
        show.callout(decision.warnings, "warning")

    _choices(page, focus, decision)
    left, right = st.columns([2, 1], gap="medium", vertical_alignment="center")
    with left:
        show.blocks(decision.threshold_chart(), "choice")
    with right:
        _outcomes(page, decision)
    if decision.settings.split or decision.is_cross_validated:
        show.table(decision.results_table())
    if focus.loaded.columns and focus.loaded.kind == "models":
        _segments(page, focus, decision)

    st.header("Can the scores be read as chances?", anchor=False)
    _calibration(decision)

    st.header("At another prevalence", anchor=False)
    binding = controls.setting("elsewhere", elsewhere, expected_pct=View.expected_pct)
    if st.toggle("Positives will be rarer or commoner than in this data", **binding):
        _prevalence(view, decision)
