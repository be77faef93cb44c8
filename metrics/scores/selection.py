"""Scores after a filter on the user's columns, or in the two parts of a split."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.memo import memoize
from ..core.notes import Fix, Option
from ..core.series import Series
from ..tables.conditions import in_words, selected
from .data import Scores

PART = "(file)"
CHOOSING = f"{PART}=first"
"""The column that tells a second file's rows from the first's, and the condition for those."""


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


def split_words(split: Split, known: Collection[str], rows: str = "rows") -> tuple[str, str]:
    """The choosing rows and the confirming rows, each as a phrase."""
    if split.choose_on == (CHOOSING,):
        return "the first file", "the second file"

    def side_words(side: tuple[str, ...]) -> str:
        return f"{rows} where {in_words(side, known)}" if side else f"the other {rows}"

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
