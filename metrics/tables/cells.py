"""From a grid of cells to a table, leaving out titles, units, repeated headers and totals, each with a note."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..core.doubts import Doubt
from ..core.errors import InputError
from ..core.text import quoted
from .header import FirstRows, Row, counts_up, is_value, known_names
from .numerals import NO_NUMBER
from .table import RowOrigin, Table, make_table, trimmed

_TOTALS = ("total", "totals", "sum", "grand total", "subtotal")
_LOOK = 60
_MOST_FOOTERS = 3


def without_empty_rows(cells: pl.DataFrame, lines: Array) -> tuple[pl.DataFrame, Array]:
    """The rows with any cell that is not null, and their line numbers."""
    if not all(column.null_count() for column in cells):
        return cells, lines
    filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    return cells.filter(filled), lines[filled.to_numpy()]


def cells_of(columns: Iterable[Sequence[str]]) -> pl.DataFrame:
    """Columns of text as a frame of trimmed cells, named c0, c1 and so on, with null for an empty cell."""
    return pl.DataFrame([trimmed(pl.Series(f"c{j}", column, pl.String)) for j, column in enumerate(columns)])


def table_of_cells(cells: pl.DataFrame, origin: RowOrigin, fields: Mapping[int, int] | None = None) -> Table:
    """The table in a grid, with its header found and the rows that are not data left out.

    ``cells`` is trimmed text with null for an empty cell. ``fields`` is how many a line of text has, by its number.
    """
    cells, lines = without_empty_rows(cells, origin.lines)
    if cells.is_empty():
        raise InputError(f"{origin.file} is empty. Save or export it again, with at least one row.")
    rows = [[cell or "" for cell in row] for row in cells.head(_LOOK).rows()]
    grid = FirstRows(rows)
    if len(rows) == 1 and not any(map(is_value, rows[0])):
        header: int | None = 0
        start = 1
    else:
        header, start = grid.find_header()
    headers = [""] * cells.width if header is None else rows[header]
    if header is None and start and sum(map(bool, rows[start - 1])) > 1:
        # The row above the data may be a header all the same.
        above = rows[start - 1]
        widths = [(fields or {}).get(line, 0) for line in lines[start - 1 : start + 1]]
        if _lacks_row_names(rows[start - 1 :], widths):
            header = start - 1
            headers = ["", *above[:-1]]
            fields = None  # its rows are meant to be wider than it is
        elif known_names(above) > 1:
            header = start - 1
            headers = above

    titles = [index for index in range(start) if index != header]
    notes = _note(origin, lines[titles], "held a title or units, not data.")
    if header is not None and counts_up([cell for cell in headers if cell]):
        notes += _note(origin, lines[[header]], "was read as column numbers, not as data.")
    elif header is None and [cell for cell in rows[start] if cell] == ["0", "1"]:
        notes.append(_note_on_zero_and_one(origin, lines[start], rows, start))

    data = cells.slice(start)
    data_lines = lines[start:]
    if fields is not None and header is not None:
        _check_width(data, data_lines, allowed=fields.get(lines[header], cells.width), file=origin.file)
    repeats = _repeats_of_header(data, headers, grid)
    if len(repeats):
        notes += _note(origin, data_lines[repeats], "repeated the header.")
        kept = np.delete(np.arange(len(data)), repeats)
        data = data[kept]
        data_lines = data_lines[kept]
    for _ in range(_MOST_FOOTERS):
        word = _footer(data, grid)
        if not word:
            break
        notes += _note(origin, data_lines[-1:], f"({quoted(word)}) held totals or a footnote, not data.")
        data = data.head(-1)
        data_lines = data_lines[:-1]
    return make_table(replace(origin, lines=data_lines), headers, data.get_columns()).noting(*notes)


def _note(origin: RowOrigin, places: Array, what: str) -> list[str]:
    """A note that says ``what`` of the lines with these numbers, if there are any."""
    if not len(places):
        return []
    unit = f"{origin.unit}s" if len(places) > 1 else origin.unit
    listed = ", ".join(map(str, places[:8]))
    if len(places) > 8:
        listed += ", …"
    return [f"{origin.file}: {unit} {listed} {what}"]


def _note_on_zero_and_one(origin: RowOrigin, line: int, rows: Sequence[Row], start: int) -> str:
    """A note that a first row of 0 and 1 may number the columns. It is a doubt if a column below is all decimals."""
    fact = f"{origin.file}: {origin.unit} {line} (0, 1) was read as data. If it numbers the columns, delete it."
    below = zip(*rows[start + 1 :], strict=True)
    if len(rows) > 10 and any(all("." in cell for cell in column) for column in below):
        return Doubt(fact, plain="It is a row of data")
    return fact


def _check_width(cells: pl.DataFrame, lines: Array, allowed: int, file: str) -> None:
    """Raises an error at the first row with a cell beyond the ``allowed`` number of fields."""
    if allowed >= cells.width:
        return
    extra = cells.select(pl.any_horizontal(pl.col(cells.columns[allowed:]).is_not_null())).to_series()
    if extra.any():
        raise too_many_fields(file, line=int(lines[extra.arg_true()[0]]), allowed=allowed)


def _lacks_row_names(rows: Sequence[Row], widths: list[int]) -> bool:
    """Whether the first row is a header that is one field short, as R's write.table leaves it."""
    row_names = [row[0] for row in rows[1:]]
    named = known_names(rows[0]) > 1 and len(set(row_names)) == len(row_names) > 2
    return widths[0] + 1 == widths[-1] and (named or counts_up(row_names))


def _repeats_of_header(cells: pl.DataFrame, headers: Row, grid: FirstRows) -> Array:
    """The rows that repeat the header, as appending to a file does, or joining files end to end."""
    telling = next((j for j in sorted(grid.typed) if headers[j] and not is_value(headers[j])), None)
    if telling is None:
        return np.empty(0, np.intp)
    rows = (cells.to_series(telling) == headers[telling]).arg_true().to_numpy()
    if not len(rows):
        return rows
    is_repeat = [[cell or "" for cell in row] == list(headers) for row in cells[rows].rows()]
    return rows[is_repeat]


def _footer(cells: pl.DataFrame, grid: FirstRows) -> str | None:
    """The first words of the last row, if it holds totals, or a remark where a value belongs and nothing else."""
    if len(cells) <= 1:
        return None
    filled = [(j, cell) for j, cell in enumerate(cells.row(-1)) if cell]
    place, word = filled[0]
    if word.casefold().rstrip(":") in _TOTALS and (cells.to_series(place) == word).sum() == 1:
        return word
    alone = len(filled) == 1 and len(grid.used) > 1 and place == grid.used[0]
    is_remark = place in grid.typed and not is_value(word) and word.casefold() not in NO_NUMBER
    return word if alone and is_remark else None


def too_many_fields(name: str, line: int, allowed: int) -> InputError:
    """The error for a line with more fields than the table has columns."""
    return InputError(
        f"{name}, line {line} has more than the {allowed} fields of the lines above. "
        "If a value holds the separator, as with a decimal comma, put it in quotes or save with semicolons."
    )
