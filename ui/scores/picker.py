"""The sidebar that the score pages share, and the scores that it leads to."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import cache, partial
from typing import NamedTuple, cast

import streamlit as st

from metrics import samples
from metrics.core.conventions import USUAL
from metrics.core.errors import Fix, listing, quoted
from metrics.core.limits import Limits
from metrics.core.memo import memoize
from metrics.core.series import Series
from metrics.kind import MAIN
from metrics.present.summary import Summary
from metrics.scores.data import Scores, SharedParts
from metrics.scores.generate import random_scores
from metrics.scores.kind import SCORES
from metrics.scores.selection import checked_parts, split_words
from metrics.scores.summary.base import ScoreSettings, ScoresSummary
from metrics.scores.summary.model import ModelSummary
from metrics.scores.summary.models import ModelsSummary
from metrics.scores.units import REPEATS, repeated_ids, unit_advice
from metrics.share_payload import SharePayload
from metrics.tables.source import Source
from ui.scores import edits, own, rows
from ui.scores.columns import ColumnControls, files_of
from ui.scores.recipes import recipe
from ui.shell import comparison, controls, memory, show
from ui.shell.page import Page, Screen
from ui.shell.picker import Picker
from ui.shell.sources import SCORE_SOURCES
from ui.shell.uploads import uploader
from ui.shell.view import LONGEST_WORDS, Setting, View
from ui.shell.visit import Visit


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
    return _generate("Tutorial data", View.n, View.seed)


class ScorePicker(Picker[Scores]):
    kind, sources = SCORES, SCORE_SOURCES

    def opening(self) -> Scores:
        return _tutorial()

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
            show.text(f"Held-out scores for which digit a picture shows. Data: {samples.DIGITS_CREDIT}", "small")
            return samples.digits()
        most, fresh, view = Limits.of_app().generated_rows, {"threshold": None, "row": None}, self.visit.view
        view = self.visit.view = replace(view, n=min(view.n, most), size=min(view.size, most))
        with st.container(horizontal=True, wrap=False):
            controls.number("Rows", "n" if source == "tutorial" else "size", fresh)
            controls.number("Seed", "seed", fresh)
        if source == "tutorial":
            show.text("Coin-flip labels and random scores, as tutorials make them.", "small")
            is_usual = (view.n, view.seed) == (View.n, View.seed)
            return _tutorial() if is_usual else _generated(self.visit, "Tutorial data", view.n, view.seed)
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
    scores: Scores
    """After the filter, and with the unit."""
    source: Scores
    """The same rows as a link would hold them, but with every column."""
    own: bool
    unedited: Scores | None = None
    """As they were loaded, before any edit or filter."""


def pick_scores(page: Page) -> PickedScores:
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
    """Of the user's own, and not just line numbers."""
    return any(series.ids is not None and series.ids.name == "id" for series in scores.series)


def _shows_ids(page: Page, scores: Scores) -> bool:
    return page.slug in ("table", "mistakes") or not _has_ids(scores)


def _shown_series(summary: Summary, scores: Scores, view: View) -> frozenset[str] | None:
    """The models that a page shows, where it does not compare them all."""
    if scores.kind != "models" or isinstance(summary, ModelsSummary):
        return None
    model = scores.named.get(view.model, scores.series[0])
    shown = summary.scores.series if isinstance(summary, ModelSummary) else ()
    others = [name for name in scores.named if name != model.name]
    baseline = [name for name in others if len(shown) > 1 and (name == view.baseline or len(others) == 1)]
    return frozenset((model.name, *baseline))


def _carried_words(data: Scores, whole: Scores, numbered: str) -> str:
    columns = [name for name in data.columns if name != numbered]
    parts = ["the labels and scores"]
    if len(data.series) < len(whole.series):
        parts = ["the labels", f"the scores of {listing(data.named)}"]
    if _has_ids(data):
        parts.append("row ids")
    if columns:
        parts.append(f"the {'column' if len(columns) == 1 else 'columns'} {listing(columns, most=30)}")
    if numbered:
        parts.append(f"a number for each value of {quoted(numbered)}")
    rest = " Your other columns stay here." if len(data.columns) < len(whole.columns) else ""
    listed = f"{', '.join(parts[:-1])}, and {parts[-1]}" if len(parts) > 1 else parts[0]
    return f"A link or report carries {listed}.{rest}"


def screen(page: Page, summary: Summary, picked: PickedScores, shown: Iterable[str] = ()) -> Screen:
    """A link carries only the models on screen, the columns in use, and row ids only from a page that shows them."""
    page.recipe = lambda: recipe(page, cast(ScoresSummary, page.screen.summary), picked.scores)
    if not picked.own:
        return Screen(summary)
    scores, view = picked.source, page.view
    by_value = {*rows.in_use(scores, view), *shown}
    unit = view.unit if view.unit in scores.columns else ""
    used = frozenset(by_value | {unit} - {""})
    if scores is page.visit.kind_state(SCORES).linked and used >= set(scores.columns):
        data, numbered = scores, ""  # the very data of the link's token
    else:
        advice = unit_advice(picked.scores)
        notes = [REPEATS] if advice and advice.fixes[0].value not in used else []
        numbered = "" if unit in by_value else unit
        series = _shown_series(summary, scores, view)
        is_one_model = isinstance(summary, ModelSummary) and series is not None and len(series) == 1
        name = (
            f"{scores.name}: {min(series or ())}" if is_one_model and len(scores.series) > 1 and not view.group else ""
        )
        carried = SharedParts(used, _shows_ids(page, scores), series, numbered, name)
        data = scores.carrying(carried, *notes)
    names = {"baseline": "", "rival": ""} | comparison.names(view, data.named)
    return Screen(summary, SharePayload(SCORES, data), names, _carried_words(data, scores, numbered))


def summary_settings(page: Page, scores: Scores) -> ScoreSettings:
    view, last = page.view, page.visit.kind_state(SCORES).last
    reading = own.reading_settings(page.visit) if last and last[1].name == scores.name else {}
    uses = {"Only": rows.filter_words(scores, view), "Grouped by": view.by if view.by in scores.columns else ""}
    uses["Unit"] = f"Each row. {REPEATS}" if unit_advice(scores) else ""
    reading |= {title: words for title, words in uses.items() if words}
    repeated = scores.series[0].unit or next(iter(repeated_ids(scores) or ()), "")
    return ScoreSettings(
        view.convention,
        view.counting,
        with_ids=_shows_ids(page, scores),
        title=page.title,
        words=page.words.beside_unit(str(repeated)),
        reading=reading,
        is_part=bool(uses["Only"]),
    )


def with_threshold(settings: ScoreSettings, view: View, models: Sequence[Series]) -> ScoreSettings:
    """With a split, the rule chooses on its rows, whichever rows are then looked at."""
    pinned, by = view.pin is not None, view.by if view.by in models[0].columns.whole else ""
    settings = replace(settings, threshold=view.pin if pinned else view.threshold, rule=view.threshold_rule)
    settings = replace(
        settings, pinned=pinned, pinned_from=view.pin_from, by=by, binned=view.bins, cross_validate=not view.in_sample
    )
    if not any(view.split) or not models[0].columns:
        return settings
    choosing = tuple(checked_parts(model, view.split)[0] for model in models)
    return replace(settings, choosing=choosing, split=split_words(view.split, models[0].columns.whole))


def unusual_settings(page: Page, summary: ScoresSummary, scores: Scores) -> None:
    with st.container(horizontal=True, gap="xsmall", key="chips"):
        show.unusual(summary.unusual, partial(page.visit.change, **asdict(USUAL), row=None), "counting")
        rows.unusual(page, scores)
        if page.screen.payload.data:
            own.unusual_options(page.visit)
        if isinstance(summary, ModelSummary) and page.view.pin is not None:
            rows.pin_chip(page, summary.threshold_words)
        if page.slug in ("", "threshold", "mistakes", "compare") and (advice := unit_advice(scores)):
            show.aside(advice.fact, "Use it as the unit", partial(page.visit.change, unit=advice.fixes[0].value))
