"""The one series that a page looks at, with the view's settings applied."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from metrics.core.errors import InputError
from metrics.core.limits import Limits
from metrics.core.memo import memoize
from metrics.core.series import Series
from metrics.core.text import ap_text, quoted, signed_text
from metrics.scores import sentences
from metrics.scores.data import Scores
from metrics.scores.diagnose import remarks
from metrics.scores.selection import split_series
from metrics.scores.summary.model import ModelSummary
from ui.scores import edits
from ui.scores.picker import PickedScores, pick_scores, screen, summary_settings, unusual_settings, with_threshold
from ui.settings.fields import Setting
from ui.settings.view import View
from ui.shell import controls, show
from ui.shell.page import Page


@dataclass(frozen=True)
class FocusedSeries(ModelSummary):
    """The summary of the one series on screen, with where in the loaded data it came from."""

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


def model_of(scores: Scores, view: View) -> Series:
    """The model that the view names, or else the first."""
    return scores.named.get(view.model, scores.series[0])


def groups_of(scores: Scores, view: View) -> Scores | None:
    """The classes, or the groups that the view asks for."""
    if scores.kind != "models":
        return scores
    if view.by not in scores.columns:
        return None
    return scores.split(model_of(scores, view), view.by, Limits.of_app().columns, view.bins)


def choose_model(scores: Scores, view: View) -> None:
    """Draw the select box for a model, if there are several."""
    if scores.kind == "models" and len(scores.series) > 1:
        binding = controls.setting("model", model_of(scores, view).name, row=None)
        controls.select("Model", list(scores.named), binding, width=170)


def baseline_of(scores: Scores, view: View) -> Series | None:
    """The model that the shown one is set against: the only other one, or the one that the view names."""
    if scores.kind != "models":
        return None
    others = [series for series in scores.series if series is not model_of(scores, view)]
    for other in others:
        if other.name == view.baseline or len(others) == 1:
            return other
    return None


def _choose_baseline(scores: Scores, view: View) -> None:
    if scores.kind != "models" or len(scores.series) <= 2:
        return
    others = {name: name for name in scores.named if name != model_of(scores, view).name}
    baseline = baseline_of(scores, view)
    showing = baseline.name if baseline else ""
    controls.select("Against", {"": "No baseline"} | others, controls.setting("baseline", showing), width=170)


def _groups(page: Page, scores: Scores) -> Scores | None:
    try:
        return groups_of(scores, page.view)
    except InputError as error:
        page.overrule(page.view.without("by", "group"), error.note)
        return None


@memoize()
def _renamed(segment: Series, model: str) -> Series:
    """A segment under its model's name, since its rows are still the model's and sentences must call it so."""
    return replace(segment, name=model)


def _segment_of_each(scores: Scores, models: list[Series], view: View) -> list[Series]:
    """The rows of the view's group, for each model that has some."""
    segments = []
    for model in models:
        rows = scores.split(model, view.by, None, view.bins).named.get(view.group)
        if rows is not None:
            segments.append(_renamed(rows, model.name))
    return segments


def _focus(page: Page, picked: PickedScores, groups: Scores | None, part: str, with_baseline: bool) -> FocusedSeries:
    """Narrow the loaded scores to one model or class, then to any segment, then to any part of a split."""
    scores = picked.scores
    view = page.view
    is_classes = groups is scores
    model = scores.named.get(view.group, scores.series[0]) if is_classes else model_of(scores, view)
    models = [model]
    baseline = baseline_of(scores, view)
    if with_baseline and baseline is not None:
        models.append(baseline)

    looked_at = models
    segment = ""
    if groups is not None and not is_classes and view.group in groups.named:
        segment = view.group
    if segment:
        looked_at = _segment_of_each(scores, models, view)
    settings = with_threshold(summary_settings(page, scores), view, models[: len(looked_at)])
    if segment:
        settings = replace(settings, segment=f"{quoted(view.by)} is {quoted(segment)}", is_part=True)
        if scores.totals:
            settings = replace(settings, by="")
    if settings.split and part != "all":
        position = ("choosing", "confirming").index(part)
        looked_at = [split_series(series, view.split)[position] for series in looked_at]
        settings = replace(settings, is_part=True)

    name = scores.name
    if segment or len(scores.series) > 1:
        name = f"{scores.name}: {segment or model.name}"
    is_paired = scores.paired or len(models) == 1
    alone = Scores(name, tuple(looked_at), notes=(groups or scores).notes, totals=scores.totals, paired=is_paired)
    original = (picked.unedited or scores).named[model.name]
    return FocusedSeries(alone, settings, loaded=scores, original=original, segment=segment, view=view, picked=picked)


def _choose_group(focus: FocusedSeries, groups: Scores) -> None:
    """Draw the select box for a class or a segment."""
    choices = {name: name for name in groups.named}
    if groups is focus.loaded:
        binding = controls.setting("group", focus.original.name, row=None)
    else:
        choices = {"": "All rows"} | choices
        # A threshold that a rule chose is never tuned again unasked, so looking at a segment pins it.
        binding = controls.setting("group", focus.segment, row=None, **keeping_threshold(focus))
    controls.select(sentences.UNITS[groups.kind], choices, binding, width=170)


def keeping_threshold(summary: ModelSummary) -> dict[str, Setting]:
    """The settings that keep the threshold where it is while the rows change."""
    would_move = summary.rule and not summary.settings.split and summary.series.positives and summary.series.rows
    return pinning(summary) if would_move else {}


def pinning(summary: ModelSummary) -> dict[str, Setting]:
    """The settings that pin the threshold, and remember on which rows a rule chose it."""
    origin = ""
    if summary.rule and summary.choosing_words:
        origin = f"{summary.choosing_words} of {summary.scores.name}"
    return {"pin": summary.threshold, "pin_from": origin}


def open_focus(
    page: Page,
    title: str,
    part: str = "all",
    with_baseline: bool = False,
    beside_title: Callable[[], None] | None = None,
    picked: PickedScores | None = None,
) -> FocusedSeries:
    """Draw the data picker, the title, the choice of model or class, and any notes. Returns what the page is about.

    ``part`` is all, choosing or confirming: which rows are looked at, if there is a split.
    """
    picked = picked or pick_scores(page)
    groups = _groups(page, picked.scores)
    focus = _focus(page, picked, groups, part, with_baseline)
    page.screen = screen(page, focus, picked)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        show.heading(page.title or title, focus.heading()[1])
        if beside_title:
            beside_title()
        choose_model(picked.scores, page.view)
        if with_baseline:
            _choose_baseline(picked.scores, page.view)
        if groups is not None:
            _choose_group(focus, groups)
    with st.container(key="notes"):
        _show_notes(page, focus, groups)
    return focus


def _show_notes(page: Page, focus: FocusedSeries, groups: Scores | None) -> None:
    scores = focus.loaded
    view = page.view
    notes = focus.scores.notes
    is_home = not page.slug
    if groups is scores:
        if is_home and len(scores.series) > 1:
            words = sentences.one_of_the_classes(scores, focus.settings.convention, focus.counting)
            show.aside(words, "See every class", partial(page.go, "classes"))
    elif groups is not None and view.group not in groups.named and not view.bins and not view.brief:
        notes += (f"All values of {quoted(view.by)} are pooled here. The Classes page gives the AP of each, and mAP.",)
    unusual_settings(page, focus, scores)
    page.notes(notes, focus.remarks)
    if edits.latest(page.visit, focus.original) is not focus.original:
        _edited(page, focus)


def _edited(page: Page, focus: FocusedSeries) -> None:
    before = focus.original_ap
    with st.container(horizontal=True, vertical_alignment="center"):
        change = "" if math.isnan(focus.ap - before) else f": a change of {signed_text(focus.ap - before)}"
        if focus.is_whole:
            show.callout(f"With your edits AP is {ap_text(focus.ap)}. It was {ap_text(before)}{change}.")
        edits.buttons(page.visit, focus.original, "top")
