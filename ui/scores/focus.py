"""The one series that a page looks at, with the view's settings applied."""

import math
from dataclasses import dataclass, replace

import streamlit as st

from metrics.core.bootstrap import RESAMPLES, Interval, intervals, too_few
from metrics.core.errors import InputError, quoted
from metrics.core.limits import Limits
from metrics.core.series import Series
from metrics.core.text import ap_text, signed_text
from metrics.scores import sentences
from metrics.scores.data import Scores
from metrics.scores.diagnose import remarks
from metrics.scores.summary.model import ModelSummary
from ui.scores import edits
from ui.scores.picker import pick_scores, summary_settings, unusual_settings
from ui.shell import controls, show
from ui.shell.background import when_ready
from ui.shell.page import Page, Screen
from ui.shell.view import View


@dataclass(frozen=True)
class Focus(ModelSummary):
    loaded: Scores
    original: Series
    """The series as it was before any edit."""
    view: View

    @property
    def original_ap(self) -> float:
        return self.original.every_ap(self.counting)[self.view.convention]

    def headline(self) -> None:
        series, how = self.series, self.resampling
        ranges: dict[str, Interval] | None = {}
        asides = [
            sentences.naming(self.aps["voc10"], series.every_ap()["step"]),
            too_few(series.positive_rows, "positives"),
        ]
        if how.resamples < RESAMPLES:
            asides.append(f"For this many rows, intervals use {how.resamples} resamples.")
        try:
            ranges = when_ready(intervals, series, how) if series.positives else {}
        except InputError as error:
            asides[1] = error.note
        show.headline(self.stats(ranges or {}), waiting=ranges is None)
        show.text(" ".join(filter(None, asides)), "small")


def model_of(scores: Scores, view: View) -> Series:
    return scores.named.get(view.model, scores.series[0])


def groups_of(scores: Scores, view: View) -> Scores | None:
    """The classes, or the groups that the view asks for."""
    if scores.kind != "models":
        return scores
    if view.by not in scores.columns:
        return None
    return scores.split(model_of(scores, view), view.by, Limits.of_app().columns)


def choose_model(scores: Scores, view: View) -> None:
    if scores.kind == "models" and len(scores.series) > 1:
        tie = controls.setting("model", model_of(scores, view).name, threshold=None, row=None)
        controls.select("Model", list(scores.named), tie, width=230)


def open_focus(page: Page, title: str) -> Focus:
    """Draw the data picker, the title, the choice of model or class, and any notes."""
    scores, parcel = pick_scores(page)
    view, visit = page.view, page.visit
    try:
        groups = groups_of(scores, view)
    except InputError as error:
        groups = None
        with page.messages:
            show.callout(error.note, "warning")
    original = (groups and groups.named.get(view.group)) or model_of(scores, view)
    series = edits.latest(visit, original)
    name = scores.name if scores.series == (original,) else f"{scores.name}: {original.name}"
    notes, edited = (groups or scores).notes, None if series is original else series
    alone = Scores(name, (series,), notes=(*notes, "These rows were edited by hand.") if edited else notes)
    settings = summary_settings(page, scores)
    settings = replace(settings, threshold=view.threshold, rule=view.threshold_rule)
    if page.slug == "threshold":
        settings = replace(settings, prevalence=view.expected_pct / 100, chart=view.chart)
    focus = Focus(alone, settings, scores, original, view)
    page.screen = Screen(focus, replace(parcel, edited=edited))

    with st.container(horizontal=True, vertical_alignment="center"):
        show.heading(view.title or title, focus.heading()[1])
        choose_model(scores, view)
        if groups is not None:
            choices = ({} if groups is scores else {"": "All rows"}) | {name: name for name in groups.named}
            showing = original.name if groups is scores or view.group in groups.named else ""
            tie = controls.setting("group", showing, threshold=None, row=None)
            controls.select(sentences.UNITS[groups.kind], choices, tie, width=200)
    with st.container(key="notes"):
        if groups is not None and groups is not scores and view.group not in groups.named:
            notes += (
                f"All values of {quoted(view.by)} are pooled here. The Classes page gives the AP of each, and mAP.",
            )
        unusual_settings(page, focus)
        page.notes(notes, remarks([series]))
        if edited:
            _edited(page, focus)
    return focus


def _edited(page: Page, focus: Focus) -> None:
    before = focus.original_ap
    with st.container(horizontal=True, vertical_alignment="center"):
        change = "" if math.isnan(focus.ap - before) else f": a change of {signed_text(focus.ap - before)}"
        show.callout(f"With your edits AP is {ap_text(focus.ap)}. It was {ap_text(before)}{change}.")
        edits.buttons(page.visit, focus.original, "top")
