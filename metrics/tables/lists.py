"""A list in each row, whether it was saved in one cell or across numbered columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import polars as pl

from .table import Column


def families(columns: Iterable[Column]) -> dict[str, list[Column]]:
    """Columns whose names differ only in their last number, in its order, under their name without it."""
    found: dict[str, list[tuple[int, Column]]] = {}
    for column in columns:
        parts = re.split(r"([0-9]{1,9})", column.header)  # text and numbers by turns, with text at both ends
        if len(parts) > 1:
            *start, number, end = parts
            name = "".join(start).rstrip("_ ") + end
            found.setdefault(name, []).append((int(number), column))
    ordered = {name: [column for _, column in sorted(pairs, key=lambda pair: pair[0])] for name, pairs in found.items()}
    return {name: members for name, members in ordered.items() if len(members) > 1}


def _whole_text(column: Column) -> pl.Series:
    """The text, with whole numbers bare. pandas writes 7 as 7.0 in a column with gaps, and NumPy as 7.000e+00."""
    if column.values.dtype != pl.String or not column.is_whole or not column.text.str.contains(r"[.eE]").any():
        return column.text
    return replace(column, values=pl.Series(column.numbers)).text


def across(columns: Sequence[Column]) -> pl.Series:
    """Each row's values as a list of text. A short list leaves its last cells empty."""
    return pl.select(pl.concat_list(list(map(_whole_text, columns))).list.drop_nulls()).to_series()


def split_cells(column: Column) -> pl.Series:
    """Each cell as a list of text. Commas, semicolons or bars come between items if any cell has one; else spaces."""
    if column.items is not None:
        return column.items.fill_null([])
    text = _whole_text(column).fill_null("").str.strip_chars("[]{}() ")
    item = r"[^,;|]+" if text.str.contains("[,;|]").any() else r"\S+"
    bare = pl.element().str.strip_chars(" '\"")
    return text.str.extract_all(item).list.eval(bare.filter(bare != ""))
