"""One of the user's columns as segments: its values, bins of its numbers, or periods of its dates."""

from __future__ import annotations

from contextlib import suppress
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.columns import UserColumn
from ..core.errors import InputError, listing
from ..core.lazy_import import pl
from ..core.memo import memoize
from ..core.text import threshold_text
from ..tables import names
from ..tables.numerals import NO_NUMBER, parse_numbers

EMPTY = "(empty)"
_FEW_NUMBERS, _BINS, _MOST_PERIODS = 12, 5, 36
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


class Order(Enum):
    NONE = auto()
    NUMBERS = auto()
    DATES = auto()
    FOLDS = auto()


class Segments(NamedTuple):
    names: list[str]
    codes: Array
    """Each row's place among the names."""
    order: Order = Order.NONE
    note: str = ""


def _filled(texts: pl.Series) -> pl.Series:
    return texts.filter(~texts.str.to_lowercase().is_in([*NO_NUMBER, "nat"]))


@memoize()
def as_numbers(column: UserColumn) -> Array | None:
    """For each spelling, with NaN for an empty one; if the column holds numbers."""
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
    """Where day and month could be either way round, only a column of months' first days is sure."""
    texts = _filled(column.spellings)
    if not len(texts) or not texts.head(50).str.contains(r"^\d.{5,40}$").all():
        return None
    forms = [form for form in ("", *_DATE_FORMS) if not _dates(texts.head(50), form).null_count()]
    forms = [form for form in forms if not _dates(texts, form).null_count()]
    if len(forms) > 1 and forms[0]:
        forms = [form for form in forms if (pl.from_epoch(_dates(texts, form)).dt.day() == 1).all()]
    return next(iter(forms), None)


@memoize()
def levels(column: UserColumn) -> Array | None:
    """For each spelling, a number that puts it in order; if the column holds numbers or dates."""
    if (numbers := as_numbers(column)) is not None or (form := _date_form(column)) is None:
        return numbers
    return _dates(column.spellings, form).cast(pl.Float64).to_numpy()


def level_of(column: UserColumn, text: str) -> float:
    """Of a value that a user typed, on the same scale; or NaN."""
    typed = pl.Series([text])
    if as_numbers(column) is not None:
        return float(parse_numbers(typed, True, strict=False).to_numpy()[0])
    forms = dict.fromkeys(("", _date_form(column) or ""))
    return next((float(level) for form in forms if (level := _dates(typed, form)[0]) is not None), np.nan)


def is_measure(column: UserColumn) -> bool:
    """Whether it holds so many fractions that nobody could mean each as a group."""
    numbers = as_numbers(column) if len(column.spellings) > 2 * _FEW_NUMBERS else None
    return numbers is not None and bool((np.nan_to_num(numbers) % 1).any())


def has_order(column: UserColumn) -> bool:
    """Classes and ids are names, even when they are written as numbers."""
    is_name = names.says(column.name, names.CLASS | names.ID | {"label", "code", "zip"})
    return levels(column) is not None and (not is_name or is_measure(column))


@memoize()
def segments(column: UserColumn, binned: bool) -> Segments:
    """Unless ``binned``, each value is a segment, in the order of first appearance."""
    is_fold = names.says(column.name, _FOLD)
    if not binned or not has_order(column):
        return _values(column)._replace(order=Order.FOLDS if is_fold else Order.NONE)
    level, is_date = np.asarray(levels(column)), as_numbers(column) is None
    known = ~np.isnan(level)
    distinct, firsts = np.unique(level[known], return_index=True)
    if is_fold or len(distinct) <= (_MOST_PERIODS if is_date else _FEW_NUMBERS):
        titles, edges = column.spellings.filter(known).gather(firsts).to_list(), distinct[1:]
    elif is_date:
        titles, edges = _periods(distinct)
    else:
        titles, edges = _bins(np.sort(level[column.codes])[: known[column.codes].sum()])
    codes = np.where(known, np.searchsorted(edges, level, "right"), len(titles))[column.codes]
    return Segments([*titles, EMPTY], codes, Order.FOLDS if is_fold else Order.DATES if is_date else Order.NUMBERS)


def _values(column: UserColumn) -> Segments:
    places: dict[str, int] = {}
    texts, titles, respelled = column.spellings.replace("", EMPTY).to_list(), list[str](), list[str]()
    for text in texts:
        (respelled if text.casefold() in places else titles).append(text)
        places.setdefault(text.casefold(), len(places))
    note = f"Groups that differ only in letter case are joined: {listing(respelled)}." if respelled else ""
    return Segments(titles, np.array([places[text.casefold()] for text in texts], int)[column.codes], note=note)


def _periods(seconds: Array) -> tuple[list[str], Array]:
    times = pl.from_epoch(pl.Series(seconds.astype(np.int64)))
    each = ((times.dt.truncate(period).unique().sort(), form) for period, form in _PERIODS.items())
    starts, form = next(pair for pair in each if len(pair[0]) <= _MOST_PERIODS or pair[1] == "%Y")
    return starts.dt.to_string(form).to_list(), starts.dt.epoch("s").to_numpy()[1:]


def _bins(values: Array) -> tuple[list[str], Array]:
    """Of about equal counts, with round edges. ``values`` are sorted."""
    edges, start = [], 0
    for left in range(_BINS, 1, -1):
        size = (len(values) - start) // left
        cut = max(start + size, np.searchsorted(values, values[start], "right"))
        if cut >= len(values):
            break
        aim, roundings = np.searchsorted(values, values[cut]), (float(f"{values[cut]:.{n}g}") for n in range(1, 18))
        edges.append(next(e for e in roundings if abs(np.searchsorted(values, e) - aim) <= (aim - start) // 8))
        start = int(np.searchsorted(values, edges[-1]))
    is_whole, texts = not (np.nan_to_num(values) % 1).any(), list(map(threshold_text, edges))
    between = [
        text
        if is_whole and high == low + 1
        else f"{text} to {threshold_text(high - 1) if is_whole else f'under {end}'}"
        for (low, high), (text, end) in zip(pairwise(edges), pairwise(texts), strict=True)
    ]
    lowest = (
        threshold_text(values[0]) if values[np.searchsorted(values, edges[0]) - 1] == values[0] else f"under {texts[0]}"
    )
    return [lowest, *between, f"{texts[-1]} or more"], np.array(edges)
