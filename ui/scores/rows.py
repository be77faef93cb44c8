"""Putting the visitor's other columns to use: to filter the rows, to name their unit, and to split them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
import streamlit as st

from metrics.core.columns import UserColumn
from metrics.core.errors import InputError
from metrics.core.notes import NONE
from metrics.core.text import quoted
from metrics.scores.data import Scores
from metrics.scores.selection import CHOOSING, checked_parts, filtered
from metrics.scores.splits import stated_settings
from metrics.scores.units import in_units, repeated_ids
from metrics.tables.conditions import Condition, conditions, in_words
from metrics.tables.segments import EMPTY, has_order, levels
from ui.settings.fields import lines
from ui.settings.view import View
from ui.shell import controls, show
from ui.shell.callbacks import button
from ui.shell.page import Page

_MOST_VALUES = 200
_MOST_SPLIT_VALUES = 60


def _column(scores: Scores, name: str) -> UserColumn:
    return scores.series[0].columns.whole[name]


def _known(text: str, scores: Scores) -> list[Condition]:
    """The conditions in a setting, or none if they do not fit this data."""
    with suppress(InputError):
        return conditions(lines(text), scores.columns)
    return []


def _values(column: UserColumn) -> list[str]:
    """A column's distinct values, in their natural order."""
    spellings = column.spellings.replace("", EMPTY)
    level = levels(column)
    if level is None:
        return spellings.sort().to_list()
    return spellings.gather(np.argsort(level)).to_list()


def in_use(scores: Scores, view: View) -> set[str]:
    """The columns whose values filter, split or group the rows."""
    named = {one.column for text in (view.where, view.choose_on, view.confirm_on) for one in _known(text, scores)}
    return named | {view.by} & set(scores.columns)


def _refusing(page: Page, step: Callable[[], object], *settings: str) -> bool:
    """Try a step, and return whether it failed. If so, its settings go, after a message."""
    try:
        step()
    except InputError as error:
        page.overrule(page.view.without(*settings), f"{error.note} Meanwhile, that setting is not used.")
        return True
    return False


def _as_the_file_says(view: View, scores: Scores) -> View:
    """The view with the unit and the split that the file's columns state, unless the visitor has chosen otherwise."""
    if not view.unit:
        repeated = repeated_ids(scores)
        if repeated:
            view = view.changed(unit=repeated[0])
    is_by_rule = view.rule and view.threshold is None and view.pin is None
    if not is_by_rule or view.choose_on or view.confirm_on:
        return view
    return view.changed(**stated_settings(scores.series[0]))


def narrowed(page: Page, scores: Scores, is_upload: bool) -> tuple[Scores, Scores]:
    """The rows that pass the filter; and the same with their unit. A link's data has only the link's settings."""
    _refusing(page, lambda: filtered(scores, lines(page.view.where)), "where")
    kept = filtered(scores, lines(page.view.where))
    if any(page.view.split):
        _refusing(page, lambda: checked_parts(kept.series[0], page.view.split), "choose_on", "confirm_on")
    if is_upload:
        page.visit.view = _as_the_file_says(page.view, kept)
    if page.view.unit in ("", NONE) or _refusing(page, lambda: in_units(kept, page.view.unit), "unit"):
        return kept, kept
    return kept, in_units(kept, page.view.unit)


def filter_words(scores: Scores, view: View) -> str:
    """The filter in words, or nothing if there is none."""
    if not _known(view.where, scores):
        return ""
    return f"rows where {in_words(lines(view.where), scores.columns)}"


def unusual(page: Page, scores: Scores) -> None:
    """Draw chips for the filter and the unit, each with a button that takes it away."""
    view = page.view
    where = filter_words(scores, view)
    if where:
        show.unusual([f"only {where}"], partial(page.visit.change, where=""), "where")
    if view.unit in scores.columns:
        each_row = partial(page.visit.change, unit=NONE)
        show.unusual([f"the rows grouped by {quoted(view.unit)}"], each_row, "unit", label="No grouping")


def sidebar(page: Page, scores: Scores) -> None:
    """Draw the controls for the filter and the unit, if the data has columns of the visitor's own."""
    if not scores.columns:
        return
    view = page.view
    current = _known(view.where, scores)
    with st.expander("Filter and group rows"):
        key = f"filter_{page.visit.renewals['data']}"
        first = scores.columns.index(current[-1].column) if current else None
        name = st.selectbox("Filter the rows by", scores.columns, first, key=key, placeholder="No column")
        if name:
            _filter(page, _column(scores, name), current)
        words = "Rows from one customer or patient are alike. Grouping them lets intervals and tests allow for that."
        unit = view.unit if view.unit in scores.columns else NONE
        binding = controls.setting("unit", unit)
        controls.select(
            "Group rows by", {NONE: "No grouping"} | {name: name for name in scores.columns}, binding, help=words
        )


def _filter(page: Page, column: UserColumn, current: list[Condition]) -> None:
    """Draw the fields that filter by one column. Conditions on other columns stay."""

    def binding(sign: str, several: bool = False) -> controls.Binding:
        def change(entered: str | list[str]) -> None:
            others = [one for one in current if (one.column, one.sign) != (column.name, sign)]
            wanted = [entered] if isinstance(entered, str) else entered
            new = [Condition(column.name, sign, value) for value in wanted if value]
            page.visit.change(where="\n".join(map(str, others + new)), row=None, rows_page=1)

        values = [one.value for one in current if (one.column, one.sign) == (column.name, sign)]
        key = f"where_{sign}_{column.name}_{page.visit.renewals['data']}"
        if several:
            return controls.bind(key, values, change)
        showing = values[0] if values else ""
        return controls.bind(key, showing, change)

    if has_order(column) and len(column.spellings) > 8:
        level = np.asarray(levels(column))
        st.text_input("From", placeholder=column.spellings[int(np.nanargmin(level))], **binding(">="))
        st.text_input("To", placeholder=column.spellings[int(np.nanargmax(level))], **binding("<="))
    elif len(column.spellings) <= _MOST_VALUES:
        chosen = binding("=", several=True)
        controls.several("Keep", list(dict.fromkeys(_values(column) + chosen["value"])), chosen, placeholder="All")
    else:
        st.text_input("Keep", placeholder="One value", **binding("="))


def _splits(scores: Scores) -> Iterator[Condition]:
    """The conditions on offer for the rows that choose a threshold: up to a date or level, or one of a few values."""
    for name in scores.columns[:100]:
        column = _column(scores, name)
        # The first rows rule out most columns, without a look at every value.
        if column.text.head(1000).n_unique() > _MOST_SPLIT_VALUES or len(column.spellings) > _MOST_SPLIT_VALUES:
            continue
        values = _values(column)
        if has_order(column) and len(values) > 2:
            yield from (Condition(name, "<=", value) for value in values[:-1])
        elif 1 < len(values) <= 12:
            yield from (Condition(name, "=", value) for value in values)


def _titles(offered: Iterable[Condition]) -> dict[str, str]:
    return {str(condition): condition.words.replace("'", "") for condition in offered}


def split_controls(page: Page, scores: Scores) -> None:
    """Draw the select boxes for the rows that choose a threshold, and for those that confirm it."""
    view = page.view
    titles = _titles(_splits(scores))
    if CHOOSING in titles:
        titles[CHOOSING] = "The first file"
    if not titles and not view.split.choose_on:
        return
    showing = view.choose_on or NONE
    choosing = {showing: showing} | {NONE: "All rows"} | titles
    with show.expert("split", horizontal=True, width="content"):
        binding = controls.setting("choose_on", showing, confirm_on="", threshold=None)
        controls.select("Choose it on", choosing, binding, width=150)
        chosen = _known(view.choose_on, scores)
        if chosen:
            _choose_confirming(view, scores, chosen[0])


def _choose_confirming(view: View, scores: Scores, chosen: Condition) -> None:
    others = []
    if chosen.sign == "=":
        values = _values(_column(scores, chosen.column))
        others = [Condition(chosen.column, "=", value) for value in values if value != chosen.value]
    if len(others) > 1 or view.confirm_on:
        titles = {"": "All the others"}
        titles.setdefault(view.confirm_on, view.confirm_on)
        controls.select("Confirm it on", titles | _titles(others), controls.setting("confirm_on"), width=150)


def segment_controls(page: Page, scores: Scores) -> None:
    """Draw the select box for the column to group by, and the switch for bins if it has many ordered values."""
    by = page.view.by if page.view.by in scores.columns else ""
    choices = {"": "None"} | {name: name for name in scores.columns}
    controls.select("Segments", choices, controls.setting("by", by, group="", bins=True), width=200)
    if not by:
        return
    column = _column(scores, by)
    if has_order(column) and len(column.spellings) > 12:
        st.toggle("In bins", **controls.setting("bins", group=""))


def pin_chip(page: Page, words: str) -> None:
    """Draw a chip for a pinned threshold, with a button that frees it."""
    if page.view.pin is not None:
        origin = f", as chosen on {page.view.pin_from}" if page.view.pin_from else ""
        with st.container(horizontal=True, vertical_alignment="center", gap="xxsmall", width="content"):
            show.chip(f"The threshold is pinned at {words}{origin}.")
            button("Unpin", lambda: page.visit.change(pin=None), key="unpin", type="tertiary")
