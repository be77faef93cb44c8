"""One of the user's columns as segments: its values, bins of its numbers, or periods of its dates."""

from __future__ import annotations

from contextlib import suppress
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.columns import UserColumn
from ..core.errors import InputError
from ..core.lazy_import import pl
from ..core.memo import memoize
from ..core.text import listing, threshold_text
from . import names
from .numerals import NO_NUMBER, parse_numbers

EMPTY = "(empty)"
_FEW_NUMBERS = 12
"""Up to this many different numbers are each a segment. More are put in bins."""
_BINS = 5
_MOST_PERIODS = 36
_FOLD = names.vocabulary("fold folds kfold cv")
_DATE_FORMS = ("%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d %b %Y", "%d-%b-%Y")
_PERIODS = {
    "1h": "%Y-%m-%d %H:00",
    "1d": "%Y-%m-%d",
    "1w": "week of %Y-%m-%d",
    "1mo": "%Y-%m",
    "1q": "%Y Q%q",
    "1y": "%Y",
}


class SegmentOrder(Enum):
    """What puts segments in an order of their own, if anything does."""

    NONE = auto()
    NUMBERS = auto()
    DATES = auto()
    FOLDS = auto()


class Segments(NamedTuple):
    """A column's rows in named groups."""

    names: list[str]
    codes: Array
    """Each row's place among the names."""
    order: SegmentOrder = SegmentOrder.NONE
    note: str = ""


def _filled(texts: pl.Series) -> pl.Series:
    """The texts without those that stand for a missing value."""
    return texts.filter(~texts.str.to_lowercase().is_in([*NO_NUMBER, "nat"]))


@memoize()
def as_numbers(column: UserColumn) -> Array | None:
    """Each spelling as a number, with NaN for an empty one; None unless the column holds numbers."""
    for texts in (_filled(column.spellings.head(50)), _filled(column.spellings)):
        with suppress(InputError):
            if not len(texts) or parse_numbers(texts, True, strict=False).null_count():
                return None
    return parse_numbers(column.spellings, True, strict=False).to_numpy()


def _dates(texts: pl.Series, form: str) -> pl.Series:
    """Seconds since 1970. A year and month mean its first day, and a time zone is passed over."""
    if form:
        return texts.str.to_datetime(form, strict=False, exact=False).dt.epoch("s")
    stamp = texts.str.extract(r"^(\d{4}[-/]\d\d(?:[-/]\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?)?)(?:$|[ .+Z-])")
    stamp = stamp.str.replace_many(["/", "T"], ["-", " "]).str.replace(r"^(.{7})$", "$1-01")
    stamp = stamp.str.replace(r"^(.{10})$", "$1 00:00").str.replace(r"^(.{16})$", "$1:00")
    return stamp.str.to_datetime("%Y-%m-%d %H:%M:%S", strict=False).dt.epoch("s")


@memoize()
def _date_form(column: UserColumn) -> str | None:
    """The format of the column's dates: empty for ISO's, and None if it holds no dates.

    Where day and month could be either way round, only a column of months' first days is sure.
    """
    texts = _filled(column.spellings)
    if not len(texts) or not texts.head(50).str.contains(r"^\d.{5,40}$").all():
        return None
    forms = [form for form in ("", *_DATE_FORMS) if not _dates(texts.head(50), form).null_count()]
    forms = [form for form in forms if not _dates(texts, form).null_count()]
    if len(forms) > 1 and forms[0]:
        forms = [form for form in forms if (pl.from_epoch(_dates(texts, form)).dt.day() == 1).all()]
    return forms[0] if forms else None


@memoize()
def levels(column: UserColumn) -> Array | None:
    """For each spelling, a number that puts it in order; if the column holds numbers or dates."""
    numbers = as_numbers(column)
    if numbers is not None:
        return numbers
    form = _date_form(column)
    if form is None:
        return None
    return _dates(column.spellings, form).cast(pl.Float64).to_numpy()


def level_of(column: UserColumn, text: str) -> float:
    """The level of a value that a user typed, on the scale of the column's ``levels``; or NaN."""
    typed = pl.Series([text])
    if as_numbers(column) is not None:
        return float(parse_numbers(typed, True, strict=False).to_numpy()[0])
    for form in dict.fromkeys(("", _date_form(column) or "")):
        level = _dates(typed, form)[0]
        if level is not None:
            return float(level)
    return np.nan


def is_measure(column: UserColumn) -> bool:
    """Whether it holds so many fractions that nobody could mean each as a group."""
    if len(column.spellings) <= 2 * _FEW_NUMBERS:
        return False
    numbers = as_numbers(column)
    return numbers is not None and bool((np.nan_to_num(numbers) % 1).any())


def has_order(column: UserColumn) -> bool:
    """Whether the column holds quantities or dates. Classes and ids are names, even when written as numbers."""
    is_name = names.says(column.name, names.CLASS | names.ID | {"label", "code", "zip"})
    return levels(column) is not None and (not is_name or is_measure(column))


@memoize()
def segments(column: UserColumn, binned: bool) -> Segments:
    """Divide a column's rows into segments. Unless ``binned``, each value is one, in the order of first appearance."""
    is_fold = names.says(column.name, _FOLD)
    if not binned or not has_order(column):
        order = SegmentOrder.FOLDS if is_fold else SegmentOrder.NONE
        return _values(column)._replace(order=order)
    level = np.asarray(levels(column))
    is_date = as_numbers(column) is None
    most_distinct = _MOST_PERIODS if is_date else _FEW_NUMBERS
    known = ~np.isnan(level)
    distinct, firsts = np.unique(level[known], return_index=True)
    if is_fold or len(distinct) <= most_distinct:
        titles = column.spellings.filter(known).gather(firsts).to_list()
        edges = distinct[1:]
    elif is_date:
        titles, edges = _periods(distinct)
    else:
        known_rows = known[column.codes].sum()
        titles, edges = _bins(np.sort(level[column.codes])[:known_rows])  # NaN sorts last
    codes = np.where(known, np.searchsorted(edges, level, "right"), len(titles))[column.codes]
    if is_fold:
        order = SegmentOrder.FOLDS
    elif is_date:
        order = SegmentOrder.DATES
    else:
        order = SegmentOrder.NUMBERS
    return Segments([*titles, EMPTY], codes, order)


def _values(column: UserColumn) -> Segments:
    """A segment for each value, whatever its letter case, and whichever way Unicode spells its accents."""
    places: dict[str, int] = {}
    texts = column.spellings.replace("", EMPTY).to_list()
    keys = [names.folded(text) for text in texts]
    titles: list[str] = []
    respelled = []
    for text, key in zip(texts, keys, strict=True):
        if key in places:
            respelled.append(text)
        else:
            places[key] = len(titles)
            titles.append(text)
    if respelled:
        note = f"Groups that differ only in letter case or Unicode form are joined: {listing(respelled)}."
    else:
        note = ""
    return Segments(titles, np.array([places[key] for key in keys], int)[column.codes], note=note)


def _periods(seconds: Array) -> tuple[list[str], Array]:
    """The titles and inner edges of the shortest periods of which there are few enough; or else of years."""
    times = pl.from_epoch(pl.Series(seconds.astype(np.int64)))
    for period in _PERIODS:
        starts = times.dt.truncate(period).unique().sort()
        if len(starts) <= _MOST_PERIODS:
            break
    form = _PERIODS[period]
    return starts.dt.to_string(form).to_list(), starts.dt.epoch("s").to_numpy()[1:]


def _bins(values: Array) -> tuple[list[str], Array]:
    """The titles and inner edges of bins with about equal counts and round edges. ``values`` are sorted."""
    edges = []
    start = 0
    for bins_left in range(_BINS, 1, -1):
        size = (len(values) - start) // bins_left
        cut = max(start + size, np.searchsorted(values, values[start], "right"))
        if cut >= len(values):
            break
        # Take the fewest digits that move the edge by no more than an eighth of the bin's rows.
        aim = np.searchsorted(values, values[cut])
        roundings = (float(f"{values[cut]:.{digits}g}") for digits in range(1, 18))
        edges.append(next(edge for edge in roundings if abs(np.searchsorted(values, edge) - aim) <= (aim - start) // 8))
        start = int(np.searchsorted(values, edges[-1]))
    return _bin_titles(values, edges), np.array(edges)


def _bin_titles(values: Array, edges: list[float]) -> list[str]:
    highest_in_first_bin = values[np.searchsorted(values, edges[0]) - 1]
    if highest_in_first_bin == values[0]:
        titles = [threshold_text(values[0])]
    else:
        titles = [f"under {threshold_text(edges[0])}"]
    is_whole = not (np.nan_to_num(values) % 1).any()
    for low, high in pairwise(edges):
        if not is_whole:
            titles.append(f"{threshold_text(low)} to under {threshold_text(high)}")
        elif high == low + 1:
            titles.append(threshold_text(low))
        else:
            titles.append(f"{threshold_text(low)} to {threshold_text(high - 1)}")
    return [*titles, f"{threshold_text(edges[-1])} or more"]
