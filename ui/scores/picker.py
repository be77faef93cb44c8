"""The sidebar that the score pages share, and the scores that it leads to."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import cache, partial
from typing import NamedTuple, cast

import streamlit as st

from metrics import samples
from metrics.core.conventions import USUAL
from metrics.core.limits import Limits
from metrics.core.memo import memoize
from metrics.core.notes import Fix
from metrics.core.series import Series
from metrics.core.text import listing, quoted
from metrics.kind import MAIN
from metrics.present.summary import Summary
from metrics.scores.data import Scores, SharedParts
from metrics.scores.generate import random_scores
from metrics.scores.kind import SCORES
from metrics.scores.selection import checked_parts, split_words
from metrics.scores.sentences import Nouns
from metrics.scores.summary.base import ScoreSettings, ScoresSummary, with_segments_counted
from metrics.scores.summary.model import ModelSummary
from metrics.scores.summary.models import ScoresComparison
from metrics.scores.units import REPEATS, repeated_ids, unit_advice
from metrics.share_payload import SharePayload
from metrics.tables.source import Source
from ui.scores import edits, own, rows
from ui.scores.columns import ColumnControls, files_of
from ui.scores.recipes import recipe
from ui.settings.common import LONGEST_WORDS
from ui.settings.fields import OWN, Setting
from ui.settings.scores import SCORE_SOURCES
from ui.settings.view import View
from ui.shell import comparison, controls, memory, show
from ui.shell.page import Page, Screen
from ui.shell.picker import Picker
from ui.shell.uploads import uploader
from ui.shell.visit import Visit

_TUTORIAL = "Tutorial data"
_TUMOUR_WORDS = Nouns("tumours", "cancers")


def _generate(name: str, n: int, seed: int, **model: Setting) -> Scores:
    labels, scores = random_scores(n, seed=seed, **model)
    generated = Scores(name, (Series("score", labels == 1, scores),))
    return memory.claim(generated, SCORES.weigh(generated))


@memoize(keep=1)
def _generated(visit: Visit, /, name: str, n: int, seed: int, **model: float | None) -> Scores:
    return _generate(name, n, seed, **model)


@cache
def _tutorial() -> Scores:
    """The same for every visitor, so its intervals are worked out once."""
    return _generate(_TUTORIAL, View.n, View.seed)


class ScorePicker(Picker[Scores]):
    """The sidebar for scores."""

    kind, sources = SCORES, SCORE_SOURCES

    def opening(self) -> Scores:
        return samples.tumours()

    def receive(self, sources: tuple[Source, ...]) -> None:
        own.receive(self.visit, MAIN, sources)

    def control(self, choice: Fix) -> None:
        ColumnControls(self.visit, files_of(self.visit, self.visit.view.data), None).fix(choice.option)

    def forget(self, data: Scores) -> None:
        for series in data.series:
            self.visit.edits.pop(edits.identity(series), None)

    def given(self, source: str) -> Scores | None:
        if source in ("upload", "paste"):
            return own.own_scores(self, source)
        if source == "tumours":
            show.text(f"Held-out scores for whether a tumour is malignant. Data: {samples.TUMOURS_CREDIT}", "small")
            return samples.tumours()
        if source == "digits":
            show.text(f"Held-out scores for which digit an image shows. Data: {samples.DIGITS_CREDIT}", "small")
            return samples.digits()
        return self._generated(source)

    def _generated(self, source: str) -> Scores:
        """Draw the controls of the tutorial data or the simulated model, and return its scores."""
        most = Limits.of_app().generated_rows
        view = self.visit.view
        view = view.changed(n=min(view.n, most), size=min(view.size, most))
        self.visit.view = view
        fresh = {"threshold": None, "row": None}
        rows_setting = "n" if source == "tutorial" else "size"
        with st.container(horizontal=True, wrap=False):
            controls.number("Rows", rows_setting, fresh)
            controls.number("Seed", "seed", fresh)
        if source == "tutorial":
            show.text("Coin-flip labels and random scores, as tutorials make them.", "small")
            is_usual = (view.n, view.seed) == (View.n, View.seed)
            return _tutorial() if is_usual else _generated(self.visit, _TUTORIAL, view.n, view.seed)
        controls.number("Positives, in %", "positive_pct", fresh, step=1.0, format="%g")
        controls.slider("Separation", "separation", fresh, step=0.1, help="How far positives score above negatives.")
        controls.number("Decimal places", "decimals", fresh, placeholder="All", help="Rounding scores makes ties.")
        model = {"separation": view.separation, "prevalence": view.positive_pct / 100, "decimals": view.decimals}
        return _generated(self.visit, "Simulated model", view.size, view.seed, **model)

    def more(self, data: Scores) -> None:
        rows.sidebar(self.page, data)
        self.uploader("Upload scores and labels")
        if self.page.slug == "threshold" and self.visit.view.data == "upload":
            uploader("A second file, to confirm on", "confirming", partial(own.receive_confirming, self.visit))
        own.more_files(self.visit)

    def own_words(self) -> None:
        super().own_words()
        for label, name, example in (("Rows are", "rows", "transactions"), ("Positives are", "positives", "fraud")):
            st.text_input(label, max_chars=LONGEST_WORDS, placeholder=example, **controls.setting(name))


class PickedScores(NamedTuple):
    """The scores that a page works on, at each stage from loading."""

    scores: Scores
    """After the filter, and with the unit."""
    source: Scores
    """The same rows as a link would hold them, but with every column."""
    own: bool
    unedited: Scores | None = None
    """As they were loaded, before any edit or filter."""


def pick_scores(page: Page) -> PickedScores:
    """Draw the sidebar, and return its scores with the visitor's edits, filter and unit applied."""
    unedited, is_own = ScorePicker(page).pick()
    if edits.take_from_link(page.visit, unedited):
        st.rerun()
    loaded = edits.applied(page.visit, unedited)
    if any(series.counted for series in loaded.series):
        page.visit.view = page.view.without("ties")
    last = page.visit.kind_state(SCORES).last
    kept, scores = rows.narrowed(page, loaded, is_upload=last is not None and last[0] in ("upload", "paste"))
    return PickedScores(scores, kept, is_own or loaded is not unedited, unedited)


def _has_ids(scores: Scores) -> bool:
    """Whether the rows have ids of the user's own, and not just line numbers."""
    return any(series.ids is not None and series.ids.name == "id" for series in scores.series)


def _shows_ids(page: Page, scores: Scores) -> bool:
    return page.slug in ("table", "mistakes") or not _has_ids(scores)


def _shown_series(summary: Summary, scores: Scores, view: View) -> frozenset[str] | None:
    """The names of the models that a page shows, or None if it shows them all."""
    if scores.kind != "models" or isinstance(summary, ScoresComparison):
        return None
    model = scores.named.get(view.model, scores.series[0])
    shown = {model.name}
    if isinstance(summary, ModelSummary) and len(summary.scores.series) > 1:
        others = [name for name in scores.named if name != model.name]
        shown.update(name for name in others if name == view.baseline or len(others) == 1)
    return frozenset(shown)


def _carried_words(data: Scores, whole: Scores, numbered: str) -> str:
    """What of the ``whole`` data a link takes along, in a sentence."""
    columns = [name for name in data.columns if name != numbered]
    parts = ["the labels and scores"]
    if len(data.series) < len(whole.series):
        parts = ["the labels", f"the scores of {listing(data.named)}"]
    if _has_ids(data):
        parts.append("row ids")
    if columns:
        noun = "column" if len(columns) == 1 else "columns"
        parts.append(f"the {noun} {listing(columns, most=30)}")
    if numbered:
        parts.append(f"a number for each value of {quoted(numbered)}")
    if len(parts) > 1:
        parts[-1] = f"and {parts[-1]}"
    words = f"A link or report carries {', '.join(parts)}."
    if len(data.columns) < len(whole.columns):
        words += " Your other columns stay here."
    return words


def screen(page: Page, summary: Summary, picked: PickedScores, shown: Iterable[str] = ()) -> Screen:
    """What Share and the report may take from the page. ``shown`` are the visitor's columns that it displays.

    A link carries only the models on screen, the columns in use, and row ids only from a page that shows them.
    """
    page.recipe = lambda: recipe(page, cast(ScoresSummary, page.screen.summary), picked.scores)
    if not picked.own:
        return Screen(summary)
    scores = picked.source
    view = page.view
    used = {*rows.in_use(scores, view), *shown}
    numbered = ""  # a unit whose values are not on screen goes as a number for each value
    if view.unit in scores.columns and view.unit not in used:
        numbered = view.unit
        used.add(numbered)
    if scores is page.visit.kind_state(SCORES).linked and used >= set(scores.columns):
        data = scores  # the very data of the link's token
        numbered = ""
    else:
        series = _shown_series(summary, scores, view)
        name = ""
        if isinstance(summary, ModelSummary) and series and len(series) == 1 < len(scores.series) and not view.group:
            name = f"{scores.name}: {min(series)}"
        advice = unit_advice(picked.scores)
        notes = [REPEATS] if advice and advice.fixes[0].value not in used else []
        data = scores.carrying(SharedParts(frozenset(used), _shows_ids(page, scores), series, numbered, name), *notes)
    names = {"baseline": "", "rival": ""} | comparison.names(view, data.named)
    return Screen(summary, SharePayload(SCORES, data), names, _carried_words(data, scores, numbered))


def _is_tumours(scores: Scores, view: View) -> bool:
    """Whether these are the sample's rows, and not a visitor's, or another sample that stands in for them."""
    return view.data not in OWN and scores.name == samples.tumours().name


def _story(scores: Scores, view: View) -> str:
    """What the data is, if it is one of ours."""
    if _is_tumours(scores, view):
        return samples.TUMOURS_STORY
    if view.data == "tutorial" and scores.name == _TUTORIAL:
        return (
            "These labels are coin flips and these scores are random, as in many tutorials, so expect AP near chance."
        )
    return ""


def summary_settings(page: Page, scores: Scores) -> ScoreSettings:
    """The view's settings, as a summary takes them, without a threshold."""
    view = page.view
    last = page.visit.kind_state(SCORES).last
    reading = {}
    if last and last[1].name == scores.name:
        reading = own.reading_settings(page.visit)
    only = rows.filter_words(scores, view)
    if only:
        reading["Only"] = only
    if view.by in scores.columns:
        reading["Segments of"] = view.by
    if unit_advice(scores):
        reading["Rows grouped by"] = f"Nothing. {REPEATS}"
    unit = scores.series[0].unit
    if not unit:
        repeated = repeated_ids(scores)
        unit = repeated[0] if repeated else ""
    words = view.words if page.has_own_words else Nouns()
    if words == Nouns() and _is_tumours(scores, view):
        words = _TUMOUR_WORDS
    return ScoreSettings(
        view.convention,
        view.counting,
        with_ids=_shows_ids(page, scores),
        title=page.title,
        words=words.beside_unit(str(unit)),
        reading=reading,
        is_part=bool(only),
        story=_story(scores, view),
    )


def with_threshold(settings: ScoreSettings, view: View, models: Sequence[Series]) -> ScoreSettings:
    """The settings with the view's threshold or rule. A rule chooses on a split's rows, whichever are shown."""
    pinned = view.pin is not None
    threshold = view.pin if pinned else view.threshold
    by = view.by if view.by in models[0].columns.whole else ""
    settings = replace(settings, threshold=threshold, rule=view.threshold_rule)
    settings = replace(
        settings, pinned=pinned, pinned_from=view.pin_from, by=by, binned=view.bins, cross_validate=not view.in_sample
    )
    if not any(view.split) or not models[0].columns:
        return with_segments_counted(settings, models[0])
    choosing = tuple(checked_parts(model, view.split)[0] for model in models)
    settings = replace(settings, choosing=choosing, split=split_words(view.split, models[0].columns.whole))
    return with_segments_counted(settings, models[0])


def unusual_settings(page: Page, summary: ScoresSummary, scores: Scores) -> None:
    """Draw a chip for each thing that changes the numbers from out of sight."""
    with st.container(horizontal=True, gap="xsmall", key="chips"):
        show.unusual(summary.unusual, partial(page.visit.change, **asdict(USUAL), row=None), "counting")
        rows.unusual(page, scores)
        if page.screen.payload.data:
            own.unusual_options(page.visit)
        if isinstance(summary, ModelSummary) and page.view.pin is not None:
            rows.pin_chip(page, summary.threshold_words)
        if page.slug not in ("", "threshold", "mistakes", "compare"):  # the pages with intervals
            return
        advice = unit_advice(scores)
        if advice:
            show.aside(advice.fact, "Group the rows by it", partial(page.visit.change, unit=advice.fixes[0].value))
