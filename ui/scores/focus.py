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
from metrics.scores.selection import parts
from metrics.scores.summary.model import ModelSummary
from ui.scores import edits, welcome
from ui.scores.picker import Picked, pick_scores, screen, summary_settings, unusual_settings, with_threshold
from ui.shell import controls, show
from ui.shell.background import when_ready
from ui.shell.page import Page
from ui.shell.view import Setting, View


@dataclass(frozen=True)
class Focus(ModelSummary):
    loaded: Scores
    original: Series
    """The series as it was before any edit."""
    view: View
    picked: Picked

    @property
    def original_ap(self) -> float:
        return self.original.every_ap(self.counting)[self.view.convention]

    def show_headline(self) -> None:
        series, how = self.series, self.resampling
        ranges: dict[str, Interval] | None = {}
        asides = [
            sentences.naming(self.aps["voc10"], series.every_ap()["step"]),
            too_few(series.positive_rows, series.evidence),
        ]
        if how.resamples < RESAMPLES:
            asides.append(f"For this many rows, intervals use {how.resamples} resamples.")
        try:
            ranges = when_ready(intervals, series, how) if series.positives else {}
        except InputError as error:
            asides[1] = error.note
        controls.convention_cards(self.stats(ranges or {}), waiting=ranges is None)
        with st.container(horizontal=True, wrap=False, vertical_alignment="center", key="asides"):
            show.text(" ".join(filter(None, [*asides, "Click a card to draw it."])), "small")
            controls.counting_options(not series.counted)


def model_of(scores: Scores, view: View) -> Series:
    return scores.named.get(view.model, scores.series[0])


def groups_of(scores: Scores, view: View) -> Scores | None:
    """The classes, or the groups that the view asks for."""
    if scores.kind != "models":
        return scores
    if view.by not in scores.columns:
        return None
    return scores.split(model_of(scores, view), view.by, Limits.of_app().columns, view.bins)


def choose_model(scores: Scores, view: View) -> None:
    if scores.kind == "models" and len(scores.series) > 1:
        tie = controls.setting("model", model_of(scores, view).name, threshold=None, row=None)
        controls.select("Model", list(scores.named), tie, width=170)


def baseline_of(scores: Scores, view: View) -> Series | None:
    model = model_of(scores, view)
    others = [one for one in scores.series if one is not model] if scores.kind == "models" else []
    return next((one for one in others if one.name == view.baseline or len(others) == 1), None)


def choose_baseline(scores: Scores, view: View) -> None:
    if scores.kind == "models" and len(scores.series) > 2:
        others, baseline = (
            [name for name in scores.named if name != model_of(scores, view).name],
            baseline_of(scores, view),
        )
        tie = controls.setting("baseline", baseline.name if baseline else "")
        controls.select("Against", {"": "No baseline"} | {name: name for name in others}, tie, width=170)


def _groups(page: Page, scores: Scores) -> Scores | None:
    try:
        return groups_of(scores, page.view)
    except InputError as error:
        page.overrule(page.view.without("by", "group"), error.note)
        return None


def _focus(page: Page, picked: Picked, groups: Scores | None, part: str, with_baseline: bool) -> Focus:
    scores, view = picked.scores, page.view
    model = scores.named.get(view.group, scores.series[0]) if groups is scores else model_of(scores, view)
    models = [model, *filter(None, [baseline_of(scores, view) if with_baseline else None])]
    looked_at = models
    if groups is not None and groups is not scores and view.group in groups.named:
        each = (scores.split(one, view.by, None, view.bins).named.get(view.group) for one in models[1:])
        looked_at = [groups.named[view.group], *filter(None, each)]
    original, series = looked_at[0], edits.latest(page.visit, looked_at[0])
    notes = (groups or scores).notes
    if series is not original:  # its rows no longer line up with any others
        models, looked_at, notes = [series], [series], (*notes, "These rows were edited by hand.")
    settings = with_threshold(summary_settings(page, scores), view, models[: len(looked_at)])
    if settings.split and part != "all":
        looked_at = [parts(one, view.split)[part == "confirming"] for one in looked_at]
    name = scores.name if scores.series == (original,) else f"{scores.name}: {original.name}"
    alone = Scores(name, tuple(looked_at), notes=notes, totals=scores.totals, paired=scores.paired or len(models) == 1)
    if scores.totals and original is not model:
        settings = replace(settings, by="")
    return Focus(alone, settings, scores, original, view, picked)


def _choose_group(page: Page, focus: Focus, groups: Scores) -> None:
    """A threshold that a rule chose is never tuned again unasked, so looking at a segment pins it."""
    view, is_classes = page.view, groups is focus.loaded
    choices = ({} if is_classes else {"": "All rows"}) | {name: name for name in groups.named}
    showing = focus.original.name if is_classes or view.group in groups.named else ""
    resets = {"threshold": None} if is_classes else holding(focus)
    controls.select(
        sentences.UNITS[groups.kind], choices, controls.setting("group", showing, row=None, **resets), width=170
    )


def holding(summary: ModelSummary) -> dict[str, Setting]:
    """The setting that keeps the threshold where it is while the rows change."""
    would_move = summary.rule and not summary.settings.split and summary.series.positives and summary.series.rows
    return {"pin": summary.threshold} if would_move else {}


def open_focus(page: Page, title: str, part: str = "all", with_baseline: bool = False) -> Focus:
    """Draw the data picker, the title, the choice of model or class, and any notes. ``part`` is of any split."""
    picked = pick_scores(page)
    scores, groups = picked.scores, _groups(page, picked.scores)
    focus, view = _focus(page, picked, groups, part, with_baseline), page.view
    edited = edits.latest(page.visit, focus.original)
    page.screen = screen(page, focus, picked)
    if edited is not focus.original:
        page.screen = replace(page.screen, parcel=replace(page.screen.parcel, edited=edited))

    with st.container(horizontal=True, vertical_alignment="center"):
        show.heading(page.title or title, focus.heading()[1])
        choose_model(scores, view)
        if with_baseline:
            choose_baseline(scores, view)
        if groups is not None:
            _choose_group(page, focus, groups)
    with st.container(key="notes"):
        notes = focus.scores.notes
        if (
            groups is not None
            and groups is not scores
            and view.group not in groups.named
            and not (view.bins or view.brief)
        ):
            notes += (
                f"All values of {quoted(view.by)} are pooled here. The Classes page gives the AP of each, and mAP.",
            )
        unusual_settings(page, focus, scores)
        if page.slug and welcome.is_coin_flips(page):
            welcome.offer_real_model(page)
        page.notes(notes, remarks([focus.series]))
        if edited is not focus.original:
            _edited(page, focus)
    return focus


def _edited(page: Page, focus: Focus) -> None:
    before = focus.original_ap
    with st.container(horizontal=True, vertical_alignment="center"):
        change = "" if math.isnan(focus.ap - before) else f": a change of {signed_text(focus.ap - before)}"
        show.callout(f"With your edits AP is {ap_text(focus.ap)}. It was {ap_text(before)}{change}.")
        edits.buttons(page.visit, focus.original, "top")
