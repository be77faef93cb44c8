"""Tables as CSV files: numbers as plain numbers, and users' text as text that no spreadsheet will run."""

from __future__ import annotations

import polars as pl

from ..core.lazy_import import pd

_NAMES = {"", "Name", "Query", "Item", "Class", "Model", "Group", "Measure", "Setting", "Value", "Let in"}
"""Columns that hold names, which stay text even if they look like numbers."""
_BLANK = ("", "undefined", "unjudged")
_NUMBER = r"^(?:[-+]?(?:\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?|inf))$"


def csv_bytes(table: pd.DataFrame, convention: str = "", as_written: bool = False) -> bytes:
    """Return the table as a CSV file.

    ``convention`` says which AP the table holds, in a column of its own. A user's own cells stay ``as_written``.
    """
    columns = [
        pl.Series(str(name), table.iloc[:, position], nan_to_null=True) for position, name in enumerate(table.columns)
    ]
    if not as_written:
        columns = [part for column in columns for part in _plain(column)]
    if convention:
        columns.append(pl.repeat(convention, len(table), eager=True).alias("Convention"))
    names = _disarmed(pl.Series([column.name for column in columns]))
    safe = []
    for column, name in zip(columns, names, strict=True):
        if column.dtype == pl.String:
            column = _disarmed(column)
        safe.append(column.alias(name))
    return pl.DataFrame(safe).write_csv(include_bom=True).encode()


def _disarmed(texts: pl.Series) -> pl.Series:
    """Put an apostrophe before each text that starts like a formula. A name such as -1 is no formula."""
    is_negative_number = texts.str.contains(r"^-\d+(\.\d+)?$").fill_null(False)
    with_apostrophe = texts.str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1")
    return texts.zip_with(is_negative_number, with_apostrophe)


def _plain(column: pl.Series) -> list[pl.Series]:
    """Turn numbers that were written for the eye back into numbers: fractions too, and ranges as two columns."""
    if column.dtype != pl.String or column.name in _NAMES:
        return [column]
    texts = column.str.replace_many(["−", "∞", "…"], ["-", "inf", ""]).replace(_BLANK, None)
    for mark in (" to ", "/"):
        parts = texts.str.splitn(mark, 2).struct.unnest()
        if texts.str.contains(mark, literal=True).any() and all(part.str.contains(_NUMBER).all() for part in parts):
            first, second = map(_numbers, parts)
            if mark == "/":
                return [(first / second.fill_null(1)).alias(column.name)]
            return [first.alias(f"{column.name}, low"), second.alias(f"{column.name}, high")]
    if texts.str.contains(_NUMBER).all():
        return [_numbers(texts)]
    return [column]


def _numbers(texts: pl.Series) -> pl.Series:
    """Return the texts as integers if they all are, and else as floats."""
    bare = texts.str.replace_all(",", "", literal=True)
    whole = bare.cast(pl.Int64, strict=False)
    return whole if whole.null_count() == bare.null_count() else bare.cast(pl.Float64)
