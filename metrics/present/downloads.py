"""Tables as CSV files: numbers as plain numbers, and users' text as text that no spreadsheet will run."""

from __future__ import annotations

import polars as pl

from ..core.lazy_import import pd

_NAMES = {"", "Name", "Query", "Item", "Class", "Model", "Group", "Measure", "Setting", "Value", "Let in"}
_BLANK = ("", "undefined", "unjudged")
_NUMBER = r"^(?:[-+]?(?:\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?|inf))$"


def csv_bytes(table: pd.DataFrame, convention: str = "", as_written: bool = False) -> bytes:
    """``convention`` says which AP the table holds, in a column of its own. A user's own cells stay ``as_written``."""
    columns = [pl.Series(str(name), table.iloc[:, j], nan_to_null=True) for j, name in enumerate(table.columns)]
    columns = columns if as_written else [part for column in columns for part in _plain(column)]
    columns += [pl.repeat(convention, len(table), eager=True).alias("Convention")] if convention else []
    names = _disarmed(pl.Series([column.name for column in columns]))
    safe = [(_disarmed(c) if c.dtype == pl.String else c).alias(name) for c, name in zip(columns, names, strict=True)]
    return pl.DataFrame(safe).write_csv(include_bom=True).encode()


def _disarmed(texts: pl.Series) -> pl.Series:
    """A cell that starts like a formula gets a leading apostrophe. A name such as -1 is no formula."""
    return texts.zip_with(
        texts.str.contains(r"^-\d+(\.\d+)?$").fill_null(False), texts.str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1")
    )


def _plain(column: pl.Series) -> list[pl.Series]:
    """Numbers that were written for the eye become numbers again: fractions too, and ranges as two columns."""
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
    return [_numbers(texts) if texts.str.contains(_NUMBER).all() else column]


def _numbers(texts: pl.Series) -> pl.Series:
    bare = texts.str.replace_all(",", "", literal=True)
    whole = bare.cast(pl.Int64, strict=False)
    return whole if whole.null_count() == bare.null_count() else bare.cast(pl.Float64)
