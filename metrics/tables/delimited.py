"""Text tables. We choose the dialect; Polars does the parsing, strictly, with every cell as text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Final, Literal

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..core.cancellation import checkpoint
from ..core.errors import InputError
from ..core.limits import Limits
from . import sideways
from .cells import cells_of, table_of_cells, too_many_fields
from .dialect import PREAMBLE, Dialect, find_dialect, single_spaced, without_fences
from .table import Column, RowOrigin, Table, check_size, trimmed

_OPENING_COMMENTS = re.compile(rb"\s*+(?:#[^\n]*+\s*+)++")


def line_count(text: bytes) -> int:
    """The number of lines, counting a last one that has no line end."""
    return text.count(b"\n") + (not text.endswith(b"\n"))


def bare_text(text: bytes) -> bytes:
    """The text without a code fence, and without the '# ' that numpy.savetxt puts before its header."""
    text = without_fences(text)
    comments = _OPENING_COMMENTS.match(text)
    if not comments:
        return text
    return re.sub(rb"(?m)^# ++(?![\d.,;+\-e \t]*+$)", b"", comments[0]) + text[comments.end() :]


def read_delimited(name: str, text: bytes, limits: Limits, separator: str | None = None) -> Table:
    """UTF-8 text as a table. The separator is worked out, unless it is given."""
    count = line_count(text)
    limits.check("rows", count - PREAMBLE, name)
    bare = bare_text(text)
    dialect = find_dialect(bare, separator)
    if not dialect.fields:
        raise InputError(f"{name} is empty. Save or export it again, with at least one row.")
    if len(dialect.fields) <= sideways.MOST_LINES:
        turned = _turned(name, bare, dialect, limits)
        if turned is not None:
            return turned
    limits.check("columns", dialect.width, name)
    limits.check("cells", count * dialect.width, name)
    cells, lines, untouched = split_lines(name, bare, dialect, count)
    origin = RowOrigin(name, "line", lines, decimal_comma=dialect.separator == ";")
    table = table_of_cells(cells, origin, dialect.fields)
    check_size(name, len(table), len(table.columns), limits)
    if not table.headed:
        _check_even(table, dialect)
    is_plain = (
        untouched and bare is text and dialect.separator in ",\t;" and len(table) == count - 1 and not table.notes
    )
    plain_separator = dialect.separator if is_plain else None
    return replace(table, plain_separator=plain_separator)


def _turned(name: str, text: bytes, dialect: Dialect, limits: Limits) -> Table | None:
    """The table whose columns these few lines are, or None if they are ordinary rows."""
    limits.check("cells", dialect.width * len(dialect.fields), name)
    separator = None if dialect.separator == " " else dialect.separator  # None splits at any run of blanks
    lines = [line.split(separator) for line in text.decode().split("\n") if line.strip(" \t;,")]
    rows = sideways.upright([[cell.strip(' "') for cell in line] for line in lines])
    if rows is None:
        return None
    limits.check("rows", len(rows[0]) - 1, name)
    origin = RowOrigin(name, "field", np.arange(1, len(rows[0]) + 1), decimal_comma=dialect.separator == ";")
    return table_of_cells(cells_of(rows), origin).noting(sideways.NOTE.format(name))


def split_lines(
    name: str, text: bytes, dialect: Dialect, count: int, first: int = 1
) -> tuple[pl.DataFrame, Array, bool]:
    """The trimmed cells of ``count`` lines, the line of each row, and whether nothing needed tidying."""
    original = text
    separator = dialect.separator
    width = dialect.width
    mark = re.escape(separator.encode())
    if separator == " ":
        text = single_spaced(text)
    quotes = b'"' in text and bool(re.search(b'(?m)(^|%s) *+"' % mark, text))
    if quotes and separator != " ":
        text = re.sub(b'(?<=%s) ++(?=")' % mark, b"", text)  # spaces between a separator and an opening quote
    cells = None
    with suppress(pl.exceptions.PolarsError):
        cells = read_cells(text, separator, width=width + 1, quotes=quotes)  # the spare column shows a line too long
    was_read_slowly = False
    if cells is None or (quotes and len(cells) < count and not _is_well_quoted(text, separator)):
        cells = _read_slowly(name, text, dialect, first)  # Polars may join rows at a stray quote
        was_read_slowly = True
    lines = np.arange(first, first + len(cells))
    if len(cells) < count:  # some cells hold line breaks
        breaks = cells.select(pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))).to_series().to_numpy()
        lines += np.cumsum(breaks, dtype=np.int64) - breaks
    padded = separator != " " and (b" " in text or not text.isascii() or (separator != "\t" and b"\t" in text))
    tidy = cells
    if padded or quotes or was_read_slowly:
        tidy = pl.DataFrame([trimmed(column) for column in cells])
    beyond = tidy.to_series(width)
    if beyond.null_count() < len(tidy):
        raise too_many_fields(name, line=int(lines[beyond.is_not_null().arg_true()[0]]), allowed=width)
    untouched = text is original and not was_read_slowly and (tidy is cells or tidy.equals(cells))
    return tidy.drop(beyond.name), lines, untouched


def _is_well_quoted(text: bytes, separator: str) -> bool:
    """Whether every quotation mark belongs to a cell that is quoted as a whole."""
    edge = rb"[^\n%s]" % re.escape(separator.encode())
    return bool(re.fullmatch(rb'(?:[^"]++|(?<!%s)"(?:[^"]++|"")*+"(?!%s))*+' % (edge, edge), text))


def read_cells(
    text: bytes,
    separator: str,
    width: int,
    quotes: bool,
    keep: Sequence[int] | None = None,
    types: Mapping[int, type[pl.DataType]] | None = None,
) -> pl.DataFrame:
    """One row for each line, blank ones too, in ``width`` columns of text. With ``keep``, other fields are ignored."""
    quote_char = '"' if quotes else None
    extra_columns: Literal["ignore", "raise"] = "ignore" if keep else "raise"
    cells = pl.scan_csv(
        text,
        has_header=False,
        separator=separator,
        quote_char=quote_char,
        schema={f"c{index}": (types or {}).get(index, pl.String) for index in range(width)},
        missing_columns="insert",
        extra_columns=extra_columns,
        truncate_ragged_lines=bool(keep),
    )
    if keep:
        cells = cells.select(f"c{index}" for index in keep)
    return cells.collect()


def field_index(column: Column) -> int:
    """Which field of its line the column is, counting any empty ones that were left out."""
    return int(column.values.name.removeprefix("c"))


def _read_slowly(name: str, text: bytes, dialect: Dialect, first: int) -> pl.DataFrame:
    """The cells of text that Polars refuses without saying where.

    This finds the line at fault, and takes a " inside a cell as text.
    """
    width = dialect.width + 1
    rows = []
    line = first
    plain_tabs = dialect.separator == "\t" and not _is_well_quoted(text, "\t")  # such files often escape nothing
    quoting: Final = csv.QUOTE_NONE if plain_tabs else csv.QUOTE_MINIMAL
    csv.field_size_limit(2**31 - 1)  # its own limit is 131,072 characters
    reader = csv.reader(
        io.StringIO(text.decode(), newline="\n"),
        delimiter=dialect.separator,
        quoting=quoting,
        strict=True,
    )
    try:
        for row in reader:
            checkpoint()
            if any(map(str.strip, row[dialect.width :])):
                raise too_many_fields(name, line, dialect.width)
            padding = [""] * (width - len(row))
            rows.append(row[:width] + padding)
            line = first + reader.line_num
    except csv.Error:
        raise InputError(
            f'{name}, line {line} has a quotation mark (") that is not closed. '
            "Close it, or write it twice inside quotes."
        ) from None
    return pl.DataFrame(rows, {f"c{index}": pl.String for index in range(width)}, orient="row")


def _check_even(table: Table, dialect: Dialect) -> None:
    """Refuses a rare line with more fields than the rest. Without a header, it would shift its values unseen."""
    lines = table.columns[0].origin.lines[:PREAMBLE]
    widths = {int(line): dialect.fields[line] for line in lines if line in dialect.fields}
    if not widths:
        return
    usual, times = Counter(widths.values()).most_common(1)[0]
    if len(table.columns) > usual and 4 * times > 3 * len(widths):
        first_wider = next((line for line, width in widths.items() if width > usual), int(lines[-1]))
        raise too_many_fields(table.name, line=first_wider, allowed=usual)
