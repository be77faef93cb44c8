"""The threshold page, for scores."""

from dataclasses import replace
from functools import partial

import streamlit as st

from metrics.core.text import count_text
from metrics.present.blocks import Paragraph
from metrics.present.comparing import RESAMPLING
from metrics.scores.summary.brief import DecisionBrief
from metrics.scores.summary.decision import Decision, compare_with_baseline
from ui.scores import rows
from ui.scores.focus import FocusedSeries, open_focus, pinning
from ui.settings.view import View
from ui.shell import briefs, controls, layout, show
from ui.shell.background import when_ready
from ui.shell.callbacks import button
from ui.shell.page import Page
from ui.shell.rules import choose_rule

_CHARTS = {"curve": "Precision and recall", "measures": "Against the threshold", "roc": "ROC"}


def _choices(page: Page, focus: FocusedSeries, decision: Decision) -> None:
    with controls.row():
        if page.view.pin is None:
            choose_rule(page, decision.choice)
        else:
            show.text("While it is pinned, the threshold stays where it is, whichever rows or file you look at.")
        rows.split_controls(page, focus.loaded)
        with show.expert("chart", width="content"), st.popover("Chart", type="tertiary"):
            controls.segments("Chart", _CHARTS, controls.setting("chart"))


def _outcomes(page: Page, decision: Decision) -> None:
    """What can be done with the chosen threshold, and the ways to the rows behind each count."""
    point = decision.choice.point
    with st.container(horizontal=True, gap="xsmall"):
        briefs.offer(partial(page.visit.change, brief=True))
        if page.view.pin is None:
            kept_rule = page.view.rule if decision.rule else "f"
            pin = partial(page.visit.change, **pinning(decision), rule=kept_rule)
            button("Pin it", pin, icon=":material/push_pin:", help="Keep it through a change of segment or file.")
    cells = {"tp": "found", "fp": "false alarms", "fn": "missed", "tn": "left alone"}
    with st.container(gap=None):
        heading = "See the rows that chose it" if decision.is_cross_validated else "See the rows"
        show.text(heading, "small")
        for cell, title in cells.items():
            opened = partial(page.go, "mistakes", cell=cell, part="confirming", having="", rows_page=1)
            label = f"{count_text(getattr(point, cell))} {title}"
            button(label, opened, key=f"open_{cell}", type="tertiary", icon=":material/arrow_forward:")


def _segments(page: Page, focus: FocusedSeries) -> None:
    if focus.loaded.columns and focus.loaded.kind == "models":
        show.section("Does it hold in every segment?")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            rows.segment_controls(page, focus.loaded)


def _basis(page: Page, decision: Decision) -> None:
    """Say on which rows the figures were measured."""
    basis = decision.basis
    with st.container():
        if basis:
            label = "Cross-validate it" if page.view.in_sample else ""
            show.aside(basis.fact, label, partial(page.visit.change, in_sample=False))
            page.pass_on("basis", [Paragraph(basis.fact, "small")])


def _elsewhere(is_on: bool) -> None:
    show.section("At another prevalence")
    binding = controls.setting("elsewhere", is_on, expected_pct=View.expected_pct)
    st.toggle("Positives will be rarer or commoner than in this data", **binding)


def _prevalence() -> None:
    controls.number("Expected share of positives (%)", "expected_pct", {"elsewhere": True}, step=1.0, format="%g")


def _brief(page: Page, brief: DecisionBrief) -> None:
    page.screen = replace(page.screen, summary=brief)
    with st.container(key="brief"):
        if brief.baseline and when_ready(compare_with_baseline, brief.series, brief.job) is None:
            show.callout(RESAMPLING)
            return
        layout.draw(brief.full())
    briefs.foot(brief, "Change the threshold", partial(page.visit.change, brief=False))
    if not page.view.present:
        show.text("“Your own words”, in the sidebar, sets its title and what it calls things.", "small")


def show_threshold(page: Page) -> None:
    """Draw the page, or the one-page brief if that is asked for."""
    page.visit.view = replace(page.view, rule=page.view.rule or "f")
    title = "Recommendation" if page.view.brief else "Where should the threshold be?"
    focus = open_focus(page, title, "confirming", with_baseline=page.view.brief)
    view = page.view
    is_elsewhere = view.elsewhere or view.expected_pct != View.expected_pct
    prevalence = view.expected_pct / 100 if is_elsewhere else None
    settings = replace(focus.settings, chart=view.chart, prevalence=prevalence)
    decision = Decision(focus.scores, settings)
    decision.check_curve()
    if view.brief:
        _brief(page, DecisionBrief(focus.scores, settings))
        return
    page.screen = replace(page.screen, summary=decision)
    slots: layout.Slots = {
        "basis": partial(_basis, page, decision),
        "controls": partial(_choices, page, focus, decision),
        "outcomes": partial(_outcomes, page, decision),
        "segments": partial(_segments, page, focus),
        "elsewhere": partial(_elsewhere, is_elsewhere),
        "prevalence": _prevalence,
    }
    layout.draw(decision.full(), slots)
