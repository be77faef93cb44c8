"""The sidebar that the score pages share, and the scores that it leads to."""

from dataclasses import asdict, replace
from functools import cache, partial

import streamlit as st

from metrics import samples
from metrics.core.conventions import USUAL
from metrics.core.limits import Limits
from metrics.core.memo import remembered
from metrics.core.series import Series
from metrics.kind import MAIN
from metrics.scores.data import Scores
from metrics.scores.generate import random_scores
from metrics.scores.kind import SCORES
from metrics.scores.summary.base import ScoresSummary, Settings
from metrics.tables.source import Source
from ui.scores import edits, own
from ui.share.parcel import Parcel
from ui.shell import controls, memory, show
from ui.shell.page import Page
from ui.shell.picker import Picker
from ui.shell.view import LONGEST_WORDS, SCORE_SOURCES, Setting, View
from ui.shell.visit import Visit


def _generate(name: str, n: int, seed: int, **model: Setting) -> Scores:
    labels, scores = random_scores(n, seed=seed, **model)
    generated = Scores(name, (Series("score", labels == 1, scores),))
    return memory.claim(generated, SCORES.weigh(generated))


@remembered(keep=1)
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
        self.uploader("Upload scores and labels")
        own.more_files(self.visit)

        with st.expander("Your own words"):
            for label, name, example in (
                ("Title", "title", "Our fraud model"),
                ("Rows are", "rows", "transactions"),
                ("Positives are", "positives", "fraud"),
            ):
                st.text_input(label, max_chars=LONGEST_WORDS, placeholder=example, **controls.setting(name))


def pick_scores(page: Page) -> tuple[Scores, Parcel]:
    """The scores, and what a link to a page that shows them must carry."""
    scores, is_own = ScorePicker(page).pick()
    if any(series.counted for series in scores.series):
        page.visit.view = page.view.without("ties")
    if scores is page.visit.held(SCORES).linked and set(scores.columns) <= {page.view.by}:
        return scores, Parcel(SCORES, scores)  # the very data that the link's token stands for
    return scores, Parcel(SCORES, scores.with_only(page.view.by)) if is_own else Parcel()


def summary_settings(page: Page, scores: Scores) -> Settings:
    view = page.view
    reading = own.reading_settings(page.visit, scores) | ({"Grouped by": view.by} if view.by in scores.columns else {})
    return Settings(view.convention, view.counting, title=view.title, words=view.words, reading=reading)


def unusual_settings(page: Page, summary: ScoresSummary) -> None:
    show.unusual(summary.unusual, partial(page.visit.change, **asdict(USUAL), row=None), "counting")
    if page.screen.parcel.data:
        own.unusual_options(page.visit)
