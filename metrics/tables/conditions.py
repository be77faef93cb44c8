"""Conditions on the user's columns, such as ``age>=30``, and the rows that meet them."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..core.columns import UserColumn, UserColumns
from ..core.errors import InputError
from ..core.labels import label_key
from ..core.memo import memoize
from ..core.text import listing, quoted
from . import names
from .segments import EMPTY, level_of, levels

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


def _folded(texts: pl.Series) -> pl.Series:
    """The texts in lower case, and in Unicode's compatible form."""
    return texts.str.normalize("NFKC").str.to_lowercase()


def _equal(column: UserColumn, value: str) -> Array:
    """Which of the column's spellings equal the value.

    Letter case and Unicode form do not matter, and nor does the way that a number or a date is written.
    """
    typed = pl.Series([value.replace(EMPTY, "")])
    same = (_folded(column.spellings) == _folded(typed).item()).to_numpy()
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
