"""Choosing rows by the user's columns: a filter, or a split."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..core.columns import UserColumn, UserColumns
from ..core.errors import Fix, InputError, Option, listing, quoted
from ..core.labels import label_key
from ..core.memo import memoize
from ..core.series import Series
from ..tables import names
from ..tables.segments import EMPTY, level_of, levels
from .data import Scores

PART = "(file)"
CHOOSING = f"{PART}=first"
"""The column that tells a second file's rows from the first's, and the condition for those."""
_BESIDE = "Beside the labels and scores, there are"
"""How a refusal leads up to the columns that there are."""
_ORDERS = {"<=": np.less_equal, ">=": np.greater_equal, "<": np.less, ">": np.greater}


def column_named(name: str, known: Collection[str], beside: str = _BESIDE) -> str:
    """The known column of this name, or else the only one whose name has the same words. Refuse if there is none."""
    if name in known:
        return name
    words = names.words(name)
    fitting = [one for one in known if words and names.words(one) == words]
    if len(fitting) == 1:
        return fitting[0]
    others = "There are only labels and scores."
    if known:
        others = f"{beside} {listing(known, most=20)}."
    raise InputError(f"There is no column {quoted(name)}. {others}")


class Condition(NamedTuple):
    """A test of one column, such as ``age>=30``."""

    column: str
    sign: str
    value: str

    @classmethod
    def of(cls, text: str, known: Collection[str], beside: str = _BESIDE) -> "Condition":
        """Parse a condition on one of the known columns. A column's own name may hold a sign."""
        signs = list(re.finditer(r"[<>!=]=|[<>=]", text[:2000]))
        if not signs:
            raise InputError(f"{quoted(text)} is not a condition. Give a column and a value, as in split=test.")
        sign = next((sign for sign in signs if text[: sign.start()] in known), signs[0])
        name = text[: sign.start()]
        if name not in known:
            name = name.strip()
        column = column_named(name, known, beside)
        return cls(column, sign[0].replace("==", "="), text[sign.end() :].strip())

    def __str__(self) -> str:
        return "".join(self)

    @property
    def words(self) -> str:
        signs = {"=": "is", "!=": "is not", "<": "is below", "<=": "is at most", ">": "is above", ">=": "is at least"}
        return f"{quoted(self.column)} {signs[self.sign]} {quoted(self.value)}"


def _equal(column: UserColumn, value: str) -> Array:
    """Which of the column's spellings equal the value.

    Letter case does not matter, and nor does the way that a number or a date is written.
    """
    same = (column.spellings.str.to_lowercase() == value.replace(EMPTY, "").lower()).to_numpy()
    if not same.any():
        level = levels(column)
        if level is not None:
            same = level == level_of(column, value)
    if not same.any() and len(same) <= 3:
        same = np.array([label_key(text) == label_key(value) for text in column.spellings])
    return same


@memoize()
def _holds(column: UserColumn, condition: Condition, strict: bool) -> Array:
    """Which rows of the whole column meet the condition. If ``strict``, a value that no row has is refused."""
    if condition.sign in _ORDERS:
        level = levels(column)
        limit = np.nan if level is None else level_of(column, condition.value)
        if level is None or np.isnan(limit):
            problem = f"{quoted(condition)} needs numbers, or dates such as 2024-12-31, on both sides."
            if level is None:
                is_text = column.spellings.cast(pl.Float64, strict=False).is_null() & (column.spellings != "")
                problem += f" The column holds {listing(column.spellings.filter(is_text), most=3)}."
            raise InputError(problem)
        return _ORDERS[condition.sign](level, limit)[column.codes]
    same = _equal(column, condition.value)
    if strict and not same.any():
        raise InputError(
            f"No row has {quoted(condition.value)} in the column {quoted(column.name)}. "
            f"Choose among {listing(column.spellings.replace('', EMPTY), len(column.spellings))}."
        )
    if condition.sign == "!=":
        return ~same[column.codes]
    return same[column.codes]


def conditions(texts: Iterable[str], known: Collection[str]) -> list[Condition]:
    """Parse each text as a condition on one of the known columns."""
    return [Condition.of(text, known) for text in texts]


def selected(columns: UserColumns, texts: Sequence[str], strict: bool = True) -> Array:
    """A mask of the rows that meet every condition, except that of several values for one column, any will do."""
    alternatives: dict[object, Array] = {}
    for one in conditions(texts, columns.whole):
        key = one.column if one.sign == "=" else one
        alternatives[key] = alternatives.get(key, False) | _holds(columns.whole[one.column], one, strict)
    return columns.own(np.logical_and.reduce(list(alternatives.values())))


def in_words(texts: Sequence[str], known: Collection[str]) -> str:
    """The conditions as a phrase, joined by 'or' and 'and' as ``selected`` joins them."""
    parts: dict[object, str] = {}
    for one in conditions(texts, known):
        key = one.column if one.sign == "=" else one
        if key in parts:
            parts[key] += f" or {quoted(one.value)}"
        else:
            parts[key] = one.words
    return " and ".join(parts.values())


def refuse_totals(series: Series, action: str) -> None:
    """Raise an ``InputError`` if the series has a total of positives. ``action`` is a participle, such as 'split'."""
    if series.total_positives is not None:
        raise InputError(
            f"Rows cannot be {action}, because the total of positives counts some that have no row.",
            Fix("Leave it out", Option.TOTAL_POSITIVES),
        )


def filtered(scores: Scores, where: tuple[str, ...]) -> Scores:
    """The scores of the rows that meet the conditions: the very same object, if all do."""
    if not where:
        return scores
    return _filtered(scores, where) or scores


@memoize(keep=1)
def _filtered(scores: Scores, where: tuple[str, ...]) -> Scores | None:
    """The filtered scores, or None if every row passes.

    A link holds rows that were filtered already, so a value that no row has is no fault.
    """
    shared = {series.columns: None for series in scores.series}
    rows = {columns: selected(columns, where, strict=False) for columns in shared}
    if all(chosen.all() for chosen in rows.values()):
        return None
    refuse_totals(scores.series[0], "filtered")
    if not all(chosen.any() for chosen in rows.values()):
        raise InputError(f"There is no row where {in_words(where, scores.columns)}.")
    kept = {columns: columns.take(np.flatnonzero(chosen)).settled() for columns, chosen in rows.items()}
    series = (replace(s.take(np.flatnonzero(rows[s.columns])), columns=kept[s.columns]) for s in scores.series)
    return replace(scores, series=tuple(series), plain=None)


class Split(NamedTuple):
    """The conditions for the rows that choose a threshold, and for those that confirm it."""

    choose_on: tuple[str, ...]
    confirm_on: tuple[str, ...] = ()
    """Either, if it has no condition, is all the other rows."""


def split_words(split: Split, known: Collection[str]) -> tuple[str, str]:
    """The choosing rows and the confirming rows, each as a phrase."""
    if split.choose_on == (CHOOSING,):
        return "the first file", "the second file"

    def side_words(side: tuple[str, ...]) -> str:
        return f"rows where {in_words(side, known)}" if side else "the other rows"

    return side_words(split.choose_on), side_words(split.confirm_on)


@memoize(keep=2)
def split_series(series: Series, split: Split) -> tuple[Series, Series]:
    """The rows on which a threshold is chosen, and those on which it is confirmed."""
    refuse_totals(series, "split")
    if split.choose_on:
        choosing = selected(series.columns, split.choose_on)
    else:
        choosing = ~selected(series.columns, split.confirm_on)
    if split.confirm_on:
        confirming = selected(series.columns, split.confirm_on)
    else:
        confirming = ~choosing
    both = np.count_nonzero(choosing & confirming)
    if both:
        raise InputError(
            f"The rows that choose the threshold and those that confirm it have {both:,} in common. Make them differ."
        )
    return series.take(np.flatnonzero(choosing)), series.take(np.flatnonzero(confirming))


def checked_parts(series: Series, split: Split) -> tuple[Series, Series]:
    """Return the two parts, refusing a split that leaves no positives to choose on, or no rows to confirm on."""
    choosing, confirming = split_series(series, split)
    if not choosing.positives:
        words = split_words(split, series.columns.whole)[0]
        raise InputError(f"There are no positives among {words}, so no threshold can be chosen there.")
    if not confirming.rows:
        raise InputError("No row is left to confirm the threshold on. Choose it on fewer.")
    return choosing, confirming
