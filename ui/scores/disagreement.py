"""The parts of the conventions page."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial

import pandas as pd
import streamlit as st

from metrics.core.conventions import CONVENTIONS, GRIDS, TIES, Counting
from metrics.core.errors import counted
from metrics.core.identify import Candidate
from metrics.core.text import ap_text
from metrics.present.summary import Stat
from metrics.scores import sentences
from metrics.scores.candidates import mean_candidates, other_candidates, score_candidates
from metrics.scores.data import Scores
from metrics.scores.diagnose import mixed_ties
from metrics.scores.figures.curve import area_figure
from metrics.scores.presets import PRESETS, ROWS_FILE, rows_table, snippet
from metrics.scores.summary.models import summarise
from ui.scores.focus import FocusedSeries, groups_of, open_focus
from ui.scores.recipes import recipe
from ui.shell import controls, show
from ui.shell.page import Page
from ui.shell.recipes import Recipe
from ui.shell.which_ap import which_ap


def small_charts(focus: FocusedSeries) -> None:
    curve = focus.curve
    show.text(sentences.gap(focus.aps), "lead")
    chosen = focus.view.convention
    controls.convention_cards(Stat(c.title, ap_text(focus.aps[k]), chosen=k == chosen) for k, c in CONVENTIONS.items())
    for column, (key, convention) in zip(st.container(key="areas").columns(5), CONVENTIONS.items(), strict=True):
        with column:
            show.text(convention.title)
            show.chart(area_figure(curve, key, small=True), f"area_{key}")


def ties(focus: FocusedSeries) -> None:
    series, view = focus.series, focus.view
    with st.container(horizontal=True, wrap=False):
        controls.ties_and_grid(not series.counted)
    if series.counted:
        show.text("A counts table has no rows to put in order, so its ties stay grouped.")
    elif count := mixed_ties(series):
        aps = {key: series.every_ap(Counting(key, view.grid)) for key in TIES}
        low, high = (aps[key][view.convention] for key in ("worst", "best"))
        show.text(
            f"Positives and negatives share {counted(count, 'score')}. Their order alone moves AP "
            f"({CONVENTIONS[view.convention].short}) from {ap_text(low)} to {ap_text(high)}."
        )
        shown = dict.fromkeys(("voc07", "voc10", "step", view.convention))
        show.table(
            pd.DataFrame({"Ties": TIES[t]} | {CONVENTIONS[c].short: ap_text(aps[t][c]) for c in shown} for t in TIES)
        )
    else:
        show.text("No positive shares its score with a negative, so no order of tied rows is better than another.")


def presets(page: Page, focus: FocusedSeries) -> None:
    view, series = focus.view, focus.series
    usable = {key: preset for key, preset in PRESETS.items() if not series.counted or preset.counting.ties == "group"}
    chosen = next((p for p in usable.values() if (p.convention, p.counting) == (view.convention, view.counting)), None)

    def apply(key: str | None) -> None:
        if key is not None:
            page.visit.change(convention=usable[key].convention, **asdict(usable[key].counting), row=None)

    titles = {key: preset.title for key, preset in usable.items()}
    controls.segments("Preset", titles, controls.bind("set_preset", chosen and chosen.key, apply))
    if chosen is None:
        show.text("Choose a tool to set the convention, ties and grid as it does, and get code that checks the number.")
        return
    unchanged = series in focus.loaded.series  # and an edit leaves no plain file
    plain = focus.loaded.plain if unchanged and view.data == "upload" else None
    show.text(
        f"As in {chosen.title}, AP is {ap_text(focus.ap)}: {CONVENTIONS[view.convention].title}, with ties as "
        f"“{TIES[view.ties]}” and the grid “{GRIDS[view.grid]}”. "
        f"This code recomputes it from {plain.name if plain else ROWS_FILE}."
    )
    st.code(snippet(chosen, series, plain))
    if plain is None:
        show.download(ROWS_FILE, ROWS_FILE, lambda: rows_table(series))


def _recipe(page: Page, focus: FocusedSeries, scores: Scores, convention: str, counting: Counting) -> Recipe:
    settings = replace(focus.settings, convention=convention, counting=counting)
    return recipe(page, summarise(scores, settings), focus.loaded)


def _elsewhere(focus: FocusedSeries) -> Iterator[Candidate]:
    """What the same file gives apart from the series on screen."""
    groups = groups_of(focus.loaded, focus.view)
    if groups is not None:
        yield from mean_candidates(groups)
    for scores in dict.fromkeys(filter(None, (focus.loaded, groups))):
        yield from other_candidates(scores, focus.series)


def show_conventions(page: Page) -> None:
    focus = open_focus(page, "Why do two tools disagree?")
    small_charts(focus)

    left, right = show.expert("ties").columns(2, gap="medium")
    with left:
        st.header("Which AP is this?", anchor=False)
        which_ap(
            page,
            "find",
            partial(score_candidates, focus.series),
            partial(_elsewhere, focus),
            partial(_recipe, page, focus),
        )
    with right:
        st.header("Ties and the recall grid", anchor=False)
        ties(focus)

    with show.expert("presets"):
        st.header("Compute it as a tool does", anchor=False)
        presets(page, focus)

    st.header("The definitions", anchor=False)
    show.table(focus.convention_table({}))
