"""The conventions page, for scores."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial

import streamlit as st

from metrics.core.conventions import CONVENTIONS, GRIDS, TIES, Counting
from metrics.core.identify import Candidate
from metrics.core.text import ap_text
from metrics.scores.candidates import mean_candidates, other_candidates, score_candidates
from metrics.scores.data import Scores
from metrics.scores.presets import PRESETS, ROWS_FILE, rows_table, snippet
from metrics.scores.summary.conventions import EveryConvention
from metrics.scores.summary.models import summarise
from ui.scores import counting
from ui.scores.focus import FocusedSeries, groups_of, open_focus
from ui.scores.recipes import recipe
from ui.shell import controls, layout, show
from ui.shell.page import Page
from ui.shell.recipes import Recipe
from ui.shell.which_ap import which_ap


def _presets(page: Page, focus: FocusedSeries) -> None:
    """A switch between tools' ways of counting, with code that checks the chosen one's number."""
    view = focus.view
    series = focus.series
    usable = {key: preset for key, preset in PRESETS.items() if not series.counted or preset.counting.ties == "group"}
    matching = [one for one in usable.values() if (one.convention, one.counting) == (view.convention, view.counting)]
    chosen = matching[0] if matching else None

    def apply(key: str | None) -> None:
        if key is not None:
            page.visit.change(convention=usable[key].convention, **asdict(usable[key].counting), row=None)

    show.section("Compute it as a tool does")
    titles = {key: preset.title for key, preset in usable.items()}
    controls.segments("Preset", titles, controls.bind("set_preset", chosen and chosen.key, apply))
    if chosen is None:
        show.text("Choose a tool to set the convention, ties and grid as it does, and get code that checks the number.")
        return
    is_as_loaded = series in focus.loaded.series and view.data == "upload"  # an edit leaves no plain file
    plain = focus.loaded.plain if is_as_loaded else None
    file = plain.name if plain else ROWS_FILE
    show.text(
        f"As in {chosen.title}, AP is {ap_text(focus.ap)}: {CONVENTIONS[view.convention].title}, with ties as "
        f"“{TIES[view.ties]}” and the grid “{GRIDS[view.grid]}”. This code recomputes it from {file}."
    )
    st.code(snippet(chosen, series, plain))
    if plain is None:
        show.download(ROWS_FILE, ROWS_FILE, lambda: rows_table(series))


def _recipe(page: Page, focus: FocusedSeries, scores: Scores, convention: str, how: Counting) -> Recipe:
    settings = replace(focus.settings, convention=convention, counting=how)
    return recipe(page, summarise(scores, settings), focus.loaded)


def _elsewhere(focus: FocusedSeries) -> Iterator[Candidate]:
    """What the same file gives apart from the series on screen."""
    groups = groups_of(focus.loaded, focus.view)
    if groups is not None:
        yield from mean_candidates(groups)
    for scores in dict.fromkeys(filter(None, (focus.loaded, groups))):
        yield from other_candidates(scores, focus.series)


def show_conventions(page: Page) -> None:
    """Draw the page."""
    focus = open_focus(page, "Why do two tools disagree?")
    summary = EveryConvention(focus.scores, focus.settings)
    page.screen = replace(page.screen, summary=summary)

    def identify() -> None:
        show.section("Which AP is this?")
        which_ap(
            page,
            "find",
            on_screen=partial(score_candidates, focus.series),
            elsewhere=partial(_elsewhere, focus),
            recipe=partial(_recipe, page, focus),
        )

    def choose_counting() -> None:
        with st.container(horizontal=True, wrap=False):
            counting.ties_and_grid(not focus.series.counted)

    def presets() -> None:
        with show.expert("presets"):
            _presets(page, focus)

    slots = {
        "cards": lambda: counting.convention_cards(summary.cards, CONVENTIONS),
        "which_ap": identify,
        "counting": choose_counting,
        "presets": presets,
    }
    layout.draw(summary.full(), slots)
