"""The one series that a page looks at, with the view's settings applied."""

import math
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from metrics.core.bootstrap import RESAMPLES, Interval, intervals, too_few
from metrics.core.errors import InputError, quoted
from metrics.core.limits import Limits
from metrics.core.memo import memoize
from metrics.core.series import Series
from metrics.core.text import ap_text, signed_text
from metrics.scores import sentences
from metrics.scores.data import Scores
from metrics.scores.diagnose import remarks
from metrics.scores.selection import parts
from metrics.scores.summary.model import ModelSummary
from ui.scores import edits, welcome
from ui.scores.picker import PickedScores, pick_scores, screen, summary_settings, unusual_settings, with_threshold
from ui.shell import controls, show
from ui.shell.background import when_ready
from ui.shell.page import Page
from ui.shell.view import Setting, View


@dataclass(frozen=True)
class FocusedSeries(ModelSummary):
    loaded: Scores
    original: Series
    """The whole model or class on screen, as it was before any edit or filter."""
    segment: str
    """The group that is shown, if it is only a part of the model's rows."""
    view: View
    picked: PickedScores

    @property
    def remarks(self) -> list[str]:
        """One class of several says no more about the whole file than a segment does."""
        return remarks([self.series], self.settings.is_part or self.loaded.kind == "classes")

    @property
    def is_whole(self) -> bool:
        """Whether its rows are all those of ``original``, edits aside."""
        return not self.settings.is_part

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
        binding = controls.setting("model", model_of(scores, view).name, row=None)
        controls.select("Model", list(scores.named), binding, width=170)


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
        binding = controls.setting("baseline", baseline.name if baseline else "")
        controls.select("Against", {"": "No baseline"} | {name: name for name in others}, binding, width=170)


def _groups(page: Page, scores: Scores) -> Scores | None:
    try:
        return groups_of(scores, page.view)
    except InputError as error:
        page.overrule(page.view.without("by", "group"), error.note)
        return None


@memoize()
def _renamed(segment: Series, model: str) -> Series:
    """A segment's rows are still the model's, and sentences must call it so."""
    return replace(segment, name=model)


def _focus(page: Page, picked: PickedScores, groups: Scores | None, part: str, with_baseline: bool) -> FocusedSeries:
    scores, view = picked.scores, page.view
    model = scores.named.get(view.group, scores.series[0]) if groups is scores else model_of(scores, view)
    baseline = baseline_of(scores, view) if with_baseline else None
    models = [model] if baseline is None else [model, baseline]
    looked_at = models
    segment = view.group if groups is not None and groups is not scores and view.group in groups.named else ""
    if segment:
        each = ((one, scores.split(one, view.by, None, view.bins).named.get(segment)) for one in models)
        looked_at = [_renamed(rows, one.name) for one, rows in each if rows is not None]
    settings = with_threshold(summary_settings(page, scores), view, models[: len(looked_at)])
    if segment:
        settings = replace(settings, segment=f"{quoted(view.by)} is {quoted(segment)}", is_part=True)
        settings = replace(settings, by="") if scores.totals else settings
    if settings.split and part != "all":
        looked_at = [parts(one, view.split)[part == "confirming"] for one in looked_at]
        settings = replace(settings, is_part=True)
    name = scores.name if len(scores.series) == 1 and not segment else f"{scores.name}: {segment or model.name}"
    notes = (groups or scores).notes
    alone = Scores(name, tuple(looked_at), notes=notes, totals=scores.totals, paired=scores.paired or len(models) == 1)
    original = (picked.unedited or scores).named[model.name]
    return FocusedSeries(alone, settings, loaded=scores, original=original, segment=segment, view=view, picked=picked)


def _choose_group(page: Page, focus: FocusedSeries, groups: Scores) -> None:
    """A threshold that a rule chose is never tuned again unasked, so looking at a segment pins it."""
    is_classes = groups is focus.loaded
    choices = ({} if is_classes else {"": "All rows"}) | {name: name for name in groups.named}
    showing = focus.original.name if is_classes else focus.segment
    resets = {} if is_classes else holding(focus)
    controls.select(
        sentences.UNITS[groups.kind], choices, controls.setting("group", showing, row=None, **resets), width=170
    )


def holding(summary: ModelSummary) -> dict[str, Setting]:
    """The setting that keeps the threshold where it is while the rows change."""
    would_move = summary.rule and not summary.settings.split and summary.series.positives and summary.series.rows
    return pinning(summary) if would_move else {}


def pinning(summary: ModelSummary) -> dict[str, Setting]:
    """The settings that pin the threshold, and remember on which rows a rule chose it."""
    chosen_on = summary.choosing_words if summary.rule else ""
    return {"pin": summary.threshold, "pin_from": chosen_on and f"{chosen_on} of {summary.scores.name}"}


def open_focus(page: Page, title: str, part: str = "all", with_baseline: bool = False) -> FocusedSeries:
    """Draw the data picker, the title, the choice of model or class, and any notes. ``part`` is of any split."""
    picked = pick_scores(page)
    scores, groups = picked.scores, _groups(page, picked.scores)
    focus = _focus(page, picked, groups, part, with_baseline)
    view = page.view
    page.screen = screen(page, focus, picked)

    with st.container(horizontal=True, vertical_alignment="center"):
        show.heading(page.title or title, focus.heading()[1])
        choose_model(scores, view)
        if with_baseline:
            choose_baseline(scores, view)
        if groups is not None:
            _choose_group(page, focus, groups)
    with st.container(key="notes"):
        notes = focus.scores.notes
        if groups is scores and len(scores.series) > 1 and not page.slug:
            show.aside(
                sentences.one_of_the_classes(scores, focus.settings.convention, focus.counting),
                "See every class",
                partial(page.go, "classes"),
            )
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
        page.notes(notes, focus.remarks)
        if edits.latest(page.visit, focus.original) is not focus.original:
            _edited(page, focus)
    return focus


def _edited(page: Page, focus: FocusedSeries) -> None:
    before = focus.original_ap
    with st.container(horizontal=True, vertical_alignment="center"):
        change = "" if math.isnan(focus.ap - before) else f": a change of {signed_text(focus.ap - before)}"
        if focus.is_whole:
            show.callout(f"With your edits AP is {ap_text(focus.ap)}. It was {ap_text(before)}{change}.")
        edits.buttons(page.visit, focus.original, "top")
