"""Putting the visitor's other columns to use: to filter the rows, to name their unit, and to split them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
import streamlit as st

from metrics.core.columns import UserColumn
from metrics.core.errors import NONE, InputError, quoted
from metrics.scores.data import Scores
from metrics.scores.segments import EMPTY, has_order, levels
from metrics.scores.selection import CHOOSING, Condition, checked_parts, conditions, filtered, in_words
from metrics.scores.splits import stated_split
from metrics.scores.units import in_units, repeated_ids
from ui.shell import controls, show
from ui.shell.callbacks import button
from ui.shell.page import Page
from ui.shell.view import View, lines

_MOST_VALUES = 200


def _column(scores: Scores, name: str) -> UserColumn:
    return scores.series[0].columns.whole[name]


def _known(text: str, scores: Scores) -> list[Condition]:
    with suppress(InputError):
        return conditions(lines(text), scores.columns)
    return []


def _values(column: UserColumn) -> list[str]:
    spellings, level = column.spellings.replace("", EMPTY), levels(column)
    return (spellings.sort() if level is None else spellings.gather(np.argsort(level))).to_list()


def in_use(scores: Scores, view: View) -> set[str]:
    """The columns whose values filter, split or group the rows."""
    named = {one.column for text in (view.where, view.choose_on, view.confirm_on) for one in _known(text, scores)}
    return named | {view.by} & set(scores.columns)


def _refusing(page: Page, step: Callable[[], object], *settings: str) -> bool:
    """Whether a step fails. Its settings then go, after a message."""
    try:
        step()
    except InputError as error:
        page.overrule(page.view.without(*settings), f"{error.note} Meanwhile, that setting is not used.")
        return True
    return False


def _as_the_file_says(view: View, scores: Scores) -> View:
    """With the unit and the split that the file's columns state, unless the visitor has chosen otherwise."""
    if not view.unit and (repeated := repeated_ids(scores)):
        view = view.changed(unit=repeated[0])
    is_by_rule = view.rule and view.threshold is None and view.pin is None
    if is_by_rule and not (view.choose_on or view.confirm_on) and (split := stated_split(scores.series[0])):
        with suppress(InputError):
            checked_parts(scores.series[0], split)
            view = view.changed(choose_on="\n".join(split.choose_on), confirm_on="\n".join(split.confirm_on))
    return view


def narrowed(page: Page, scores: Scores, is_upload: bool) -> tuple[Scores, Scores]:
    """The rows that pass the filter; and the same with their unit. A link's data has only the link's settings."""
    _refusing(page, lambda: filtered(scores, lines(page.view.where)), "where")
    kept = filtered(scores, lines(page.view.where))
    if any(split := page.view.split):
        _refusing(page, lambda: checked_parts(kept.series[0], split), "choose_on", "confirm_on")
    if is_upload:
        page.visit.view = _as_the_file_says(page.view, kept)
    if page.view.unit in ("", NONE) or _refusing(page, lambda: in_units(kept, page.view.unit), "unit"):
        return kept, kept
    return kept, in_units(kept, page.view.unit)


def filter_words(scores: Scores, view: View) -> str:
    return f"rows where {in_words(lines(view.where), scores.columns)}" if _known(view.where, scores) else ""


def unusual(page: Page, scores: Scores) -> None:
    view, where = page.view, filter_words(scores, page.view)
    show.unusual([f"only {where}"] if where else [], partial(page.visit.change, where=""), "where")
    if view.unit in scores.columns:
        each_row = partial(page.visit.change, unit=NONE)
        show.unusual([f"{quoted(view.unit)} as the unit"], each_row, "unit", label="Each row")


def sidebar(page: Page, scores: Scores) -> None:
    if not scores.columns:
        return
    view, current = page.view, _known(page.view.where, scores)
    with st.expander("Filter and unit"):
        key = f"filter_{page.visit.renewals['data']}"
        first = scores.columns.index(current[-1].column) if current else None
        if name := st.selectbox("Filter the rows by", scores.columns, first, key=key, placeholder="No column"):
            _filter(page, _column(scores, name), current)
        words = "What was sampled, such as a customer, if one can have several rows. Intervals then allow for that."
        binding = controls.setting("unit", view.unit if view.unit in scores.columns else NONE)
        controls.select("Unit", {NONE: "Each row"} | {name: name for name in scores.columns}, binding, help=words)


def _filter(page: Page, column: UserColumn, current: list[Condition]) -> None:
    """Conditions on other columns stay."""

    def binding(sign: str, several: bool = False) -> controls.Binding:
        def change(entered: str | list[str]) -> None:
            others = [one for one in current if (one.column, one.sign) != (column.name, sign)]
            new = [Condition(column.name, sign, v) for v in (entered if isinstance(entered, list) else [entered]) if v]
            page.visit.change(where="\n".join(map(str, others + new)), row=None, rows_page=1)

        values = [one.value for one in current if (one.column, one.sign) == (column.name, sign)]
        key = f"where_{sign}_{column.name}_{page.visit.renewals['data']}"
        return controls.bind(key, values if several else next(iter(values), ""), change)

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
    for name in scores.columns[:100]:
        column = _column(scores, name)
        if 1 < column.text.head(1000).n_unique() <= 60 or (len(column.text) > 1000 and len(column.spellings) <= 60):
            values = _values(column) if len(column.spellings) <= 60 else []
            if has_order(column) and len(values) > 2:
                yield from (Condition(name, "<=", value) for value in values[:-1])
            elif 1 < len(values) <= 12:
                yield from (Condition(name, "=", value) for value in values)


def split_controls(page: Page, scores: Scores) -> None:
    view = page.view
    titles = {str(one): one.words.replace("'", "") for one in _splits(scores)}
    titles |= {CHOOSING: "The first file"} if CHOOSING in titles else {}
    if not titles and not view.split.choose_on:
        return
    showing = view.choose_on or NONE
    choosing = {showing: showing} | {NONE: "All rows"} | titles
    with show.expert("split", horizontal=True, width="content"):
        controls.select(
            "Choose it on", choosing, controls.setting("choose_on", showing, confirm_on="", threshold=None), width=150
        )
        if chosen := next(iter(_known(view.choose_on, scores)), None):
            values = _values(_column(scores, chosen.column)) if chosen.sign == "=" else []
            others = [Condition(chosen.column, "=", value) for value in values if value != chosen.value]
            if len(others) > 1 or view.confirm_on:
                confirming = {"": "All the others", view.confirm_on: view.confirm_on or "All the others"}
                confirming |= {str(one): one.words.replace("'", "") for one in others}
                controls.select("Confirm it on", confirming, controls.setting("confirm_on"), width=150)


def segment_controls(page: Page, scores: Scores, label: str = "Group by") -> None:
    by = page.view.by if page.view.by in scores.columns else ""
    choices = {"": "Nothing"} | {name: name for name in scores.columns}
    controls.select(label, choices, controls.setting("by", by, group="", bins=True), width=200)
    if by and has_order(column := _column(scores, by)) and len(column.spellings) > 12:
        st.toggle("In bins", **controls.setting("bins", group=""))


def pin_chip(page: Page, words: str) -> None:
    if page.view.pin is not None:
        origin = f", as chosen on {page.view.pin_from}" if page.view.pin_from else ""
        with st.container(horizontal=True, vertical_alignment="center", gap="xxsmall", width="content"):
            show.chip(f"The threshold is pinned at {words}{origin}.")
            button("Unpin", lambda: page.visit.change(pin=None), key="unpin", type="tertiary")
