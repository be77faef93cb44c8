"""Text tables. We choose the dialect; Polars does the parsing, strictly, with every cell as text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Final, Literal

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..core.cancellation import checkpoint
from ..core.errors import InputError
from ..core.limits import Limits
from . import transposed
from .cells import cells_of, table_of_cells, too_many_fields
from .dialect import SAMPLED_LINES, Dialect, find_dialect, single_spaced, without_fences
from .table import Column, RowOrigin, Table, check_size, trimmed

_OPENING_COMMENTS = re.compile(
    rb"""
    \s*+                      # any blank lines
    (?: \# [^\n]*+ \s*+ )++   # then lines that start with a hash
    """,
    re.VERBOSE,
)
_HASH_BEFORE_WORDS = re.compile(
    rb"""
    ^ \# [ ]++                   # a hash and spaces, as in "# label,score"
    (?! [\d.,;+\-e \t]*+ $ )     # unless only numbers follow, as in "# 1,0.5"
    """,
    re.VERBOSE | re.MULTILINE,
)
_WELL_QUOTED = rb"""
    (?:
        [^"]++                   # text without quotation marks
      | (?<! %(cell_text)s ) "   # or a mark that opens its cell,
        (?: [^"]++ | "" )*+      # then text in which any mark is doubled,
        " (?! %(cell_text)s )    # then a mark that closes the cell
    )*+
"""
"""A verbose pattern, once ``cell_text`` is filled in: any character that is neither a separator nor a line end."""
_CLEAR_MAJORITY = 0.75
"""If more than this share of the lines have one width, a wider line is taken for a fault."""


def line_count(text: bytes) -> int:
    """The number of lines, counting a last one that has no line end."""
    return text.count(b"\n") + (not text.endswith(b"\n"))


def bare_text(text: bytes) -> bytes:
    """The text without a code fence, and without the '# ' that numpy.savetxt puts before its header.

    '# label,score' becomes 'label,score'. A comment of numbers, such as '# 1,0.5', stays commented, so that it does not
    become a row. Text with no fence and no opening comment is returned as the same object, which ``is`` can test.
    """
    text = without_fences(text)
    comments = _OPENING_COMMENTS.match(text)
    if not comments:
        return text
    return _HASH_BEFORE_WORDS.sub(b"", comments[0]) + text[comments.end() :]


def read_delimited(name: str, text: bytes, limits: Limits, separator: str | None = None) -> Table:
    """UTF-8 text as a table. The separator is worked out, unless it is given."""
    count = line_count(text)
    # Refuse a huge file before parsing it. Its first lines may be titles and a header, so they are not held against
    # it here; check_size counts the real rows below.
    limits.check("rows", count - SAMPLED_LINES, name)
    bare = bare_text(text)
    dialect = find_dialect(bare, separator)
    if not dialect.field_counts:
        raise InputError(f"{name} is empty. Save or export it again, with at least one row.")
    if len(dialect.field_counts) <= transposed.MOST_LINES:
        table = _read_transposed(name, bare, dialect, limits)
        if table is not None:
            return table
    limits.check("columns", dialect.width, name)
    limits.check("cells", count * dialect.width, name)
    cells, lines, is_untouched = split_lines(name, bare, dialect, count)
    origin = RowOrigin(name, "line", lines, decimal_comma=dialect.separator == ";")
    table = table_of_cells(cells, origin, dialect.field_counts)
    check_size(name, len(table), len(table.columns), limits)
    if not table.headed:
        _check_even(table, dialect)
    # A plain file is one that a bare read_csv call reads as we did, so the code that we offer users can be that call.
    needed_no_tidying = is_untouched and bare is text
    is_header_and_rows = len(table) == count - 1 and not table.notes
    is_plain = needed_no_tidying and is_header_and_rows and dialect.separator in ",\t;"
    plain_separator = dialect.separator if is_plain else None
    return replace(table, plain_separator=plain_separator)


def _read_transposed(name: str, text: bytes, dialect: Dialect, limits: Limits) -> Table | None:
    """The table whose columns these few lines are, or None if they are ordinary rows."""
    limits.check("cells", dialect.width * len(dialect.field_counts), name)
    separator = None if dialect.separator == " " else dialect.separator  # None splits at any run of blanks
    lines = [line.split(separator) for line in text.decode().split("\n") if line.strip(" \t;,")]
    columns = transposed.as_columns([[cell.strip(' "') for cell in line] for line in lines])
    if columns is None:
        return None
    limits.check("rows", len(columns[0]) - 1, name)
    origin = RowOrigin(name, "field", np.arange(1, len(columns[0]) + 1), decimal_comma=dialect.separator == ";")
    return table_of_cells(cells_of(columns), origin).noting(transposed.NOTE.format(name))


def split_lines(
    name: str, text: bytes, dialect: Dialect, count: int, first: int = 1
) -> tuple[pl.DataFrame, Array, bool]:
    """Split ``count`` lines of text, numbered from ``first``, into cells.

    Returns the trimmed cells, the line number of each row, and whether nothing needed tidying.
    """
    separator = dialect.separator
    tidy_text, has_quotes = _tidy_spacing(text, separator)

    # Both readers add a spare column, in which a line with too many fields shows.
    raw_cells = _read_quickly(tidy_text, dialect, count, has_quotes)
    was_read_slowly = raw_cells is None
    if raw_cells is None:
        raw_cells = _read_slowly(name, tidy_text, dialect, first)
    lines = _line_numbers(raw_cells, count, first)

    cells = raw_cells
    if has_quotes or was_read_slowly or _may_have_padding(tidy_text, separator):
        cells = pl.DataFrame([trimmed(column) for column in raw_cells])

    spare_column = cells.to_series(dialect.width)
    if spare_column.null_count() < len(cells):
        first_too_wide = spare_column.is_not_null().arg_true()[0]
        raise too_many_fields(name, line=int(lines[first_too_wide]), allowed=dialect.width)

    # A step with nothing to do hands on the same object, so ``is`` spares a comparison of the whole file.
    is_untouched = tidy_text is text and not was_read_slowly and (cells is raw_cells or cells.equals(raw_cells))
    return cells.drop(spare_column.name), lines, is_untouched


def _tidy_spacing(text: bytes, separator: str) -> tuple[bytes, bool]:
    """The text without the spaces that would mislead the parser, and whether any cell opens with a quotation mark."""
    escaped_separator = re.escape(separator.encode())
    if separator == " ":
        text = single_spaced(text)
    opening_quote = b'(?m)(^|%s) *+"' % escaped_separator
    has_quotes = b'"' in text and bool(re.search(opening_quote, text))
    if has_quotes and separator != " ":
        spaces_before_quote = b'(?<=%s) ++(?=")' % escaped_separator
        text = re.sub(spaces_before_quote, b"", text)
    return text, has_quotes


def _read_quickly(text: bytes, dialect: Dialect, count: int, has_quotes: bool) -> pl.DataFrame | None:
    """The cells of ``count`` lines as Polars reads them, or None if it refuses them or may have misread them."""
    try:
        cells = read_cells(text, dialect.separator, width=dialect.width + 1, quotes=has_quotes)
    except pl.exceptions.PolarsError:
        return None
    if has_quotes and len(cells) < count and not _is_well_quoted(text, dialect.separator):
        return None  # Polars may have joined rows at a stray quote
    return cells


def _line_numbers(cells: pl.DataFrame, count: int, first: int) -> Array:
    """The line on which each row starts, where the rows come from ``count`` lines numbered from ``first``."""
    lines = np.arange(first, first + len(cells))
    if len(cells) < count:  # some cells hold line breaks
        breaks = cells.select(pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))).to_series().to_numpy()
        breaks_above = np.cumsum(breaks, dtype=np.int64) - breaks  # a row's own breaks do not move its start
        lines += breaks_above
    return lines


def _may_have_padding(text: bytes, separator: str) -> bool:
    """Whether any cell could have blanks around it. Text beyond ASCII could, as with a no-break space."""
    if separator == " ":
        return False
    return b" " in text or not text.isascii() or (separator != "\t" and b"\t" in text)


def _is_well_quoted(text: bytes, separator: str) -> bool:
    """Whether every quotation mark belongs to a cell that is quoted as a whole: true of ``1,"a"``, not of ``1,a"b``."""
    cell_text = rb"[^\n%s]" % re.escape(separator.encode())
    return bool(re.fullmatch(_WELL_QUOTED % {b"cell_text": cell_text}, text, re.VERBOSE))


def read_cells(
    text: bytes,
    separator: str,
    width: int,
    quotes: bool,
    keep: Sequence[int] | None = None,
    types: Mapping[int, type[pl.DataType]] | None = None,
) -> pl.DataFrame:
    """One row for each line, blank ones too, in ``width`` columns named c0, c1 and so on.

    With ``quotes``, a cell may be quoted; without, a quotation mark is text. With ``keep``, only the fields at those
    indices are read. ``types`` gives the type to parse a field as, by its index; all other fields are text.
    """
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
    # Tab-separated files often escape nothing, so stray quotation marks there mean that all of them are text.
    quotes_are_text = dialect.separator == "\t" and not _is_well_quoted(text, "\t")
    # Without Final, mypy widens these two constants to int, which csv.reader does not accept.
    quoting: Final = csv.QUOTE_NONE if quotes_are_text else csv.QUOTE_MINIMAL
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
    lines = table.columns[0].origin.lines[:SAMPLED_LINES]
    widths = {int(line): dialect.field_counts[line] for line in lines if line in dialect.field_counts}
    if not widths:
        return
    usual_width, usual_lines = Counter(widths.values()).most_common(1)[0]
    if len(table.columns) > usual_width and usual_lines > _CLEAR_MAJORITY * len(widths):
        wider_lines = (line for line, width in widths.items() if width > usual_width)
        # The wider line may lie past the sample, where widths are unknown. The sample's end is then the nearest guess.
        first_wider = next(wider_lines, int(lines[-1]))
        raise too_many_fields(table.name, line=first_wider, allowed=usual_width)
