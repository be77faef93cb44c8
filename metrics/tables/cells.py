"""From a grid of cells to a table, leaving out titles, units, repeated headers and totals, each with a note."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..core.doubts import Doubt
from ..core.errors import InputError, quoted
from .header import Grid, Row, counts_up, is_value, known_names
from .numerals import NO_NUMBER
from .table import RowOrigin, Table, make_table, trimmed

_TOTALS = ("total", "totals", "sum", "grand total", "subtotal")
_LOOK = 60
_MOST_FOOTERS = 3


def without_empty_rows(cells: pl.DataFrame, lines: Array) -> tuple[pl.DataFrame, Array]:
    if not all(column.null_count() for column in cells):
        return cells, lines
    filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    return cells.filter(filled), lines[filled.to_numpy()]


def cells_of(columns: Iterable[Sequence[str]]) -> pl.DataFrame:
    return pl.DataFrame([trimmed(pl.Series(f"c{j}", column, pl.String)) for j, column in enumerate(columns)])


def table_of_cells(cells: pl.DataFrame, origin: RowOrigin, fields: Mapping[int, int] | None = None) -> Table:
    """``cells`` is trimmed text with null for an empty cell. ``fields`` is how many a line of text has."""
    cells, lines = without_empty_rows(cells, origin.lines)
    if cells.is_empty():
        raise InputError(f"{origin.file} is empty. Save or export it again, with at least one row.")
    rows = [[cell or "" for cell in row] for row in cells.head(_LOOK).rows()]
    grid = Grid(rows)
    header, start = (0, 1) if len(rows) == 1 and not any(map(is_value, rows[0])) else grid.find_header()
    headers = [""] * cells.width if header is None else rows[header]
    if header is None and start and sum(map(bool, above := rows[start - 1])) > 1:
        if _lacks_row_names(rows[start - 1 :], [(fields or {}).get(line, 0) for line in lines[start - 1 : start + 1]]):
            header, headers, fields = start - 1, ["", *above[:-1]], None
        elif known_names(above) > 1:
            header, headers = start - 1, above

    note = partial(_note, origin)
    notes = note(lines[[index for index in range(start) if index != header]], "held a title or units, not data.")
    if header is not None and counts_up([cell for cell in headers if cell]):
        notes += note(lines[[header]], "was read as column numbers, not as data.")
    elif header is None and [cell for cell in rows[start] if cell] == ["0", "1"]:
        (fact,) = note(lines[[start]], "(0, 1) was read as data. If it numbers the columns, delete it.")
        below = zip(*rows[start + 1 :], strict=True)
        stands_out = len(rows) > 10 and any(all("." in cell for cell in column) for column in below)
        notes += [Doubt(fact, plain="It is a row of data") if stands_out else fact]
    allowed = cells.width if fields is None or header is None else fields.get(lines[header], cells.width)
    cells, lines = cells.slice(start), lines[start:]
    if allowed < cells.width:
        extra = cells.select(pl.any_horizontal(pl.col(cells.columns[allowed:]).is_not_null())).to_series()
        if extra.any():
            raise too_many_fields(origin.file, int(lines[extra.arg_true()[0]]), allowed)
    if len(repeats := _repeats_of_header(cells, headers, grid)):
        notes += note(lines[repeats], "repeated the header.")
        kept = np.delete(np.arange(len(cells)), repeats)
        cells, lines = cells[kept], lines[kept]
    for _ in range(_MOST_FOOTERS):
        if len(cells) > 1 and (word := _footer(cells, grid)):
            notes += note(lines[-1:], f"({quoted(word)}) held totals or a footnote, not data.")
            cells, lines = cells.head(-1), lines[:-1]
    return make_table(replace(origin, lines=lines), headers, cells.get_columns()).noting(*notes)


def _note(origin: RowOrigin, places: Array, what: str) -> list[str]:
    listed = ", ".join(map(str, places[:8])) + (", …" if len(places) > 8 else "")
    return [f"{origin.file}: {origin.unit}{'s' if len(places) > 1 else ''} {listed} {what}"] if len(places) else []


def _lacks_row_names(rows: Sequence[Row], widths: list[int]) -> bool:
    """Whether the first row is a header that is one field short, as R's write.table leaves it."""
    row_names = [row[0] for row in rows[1:]]
    named = known_names(rows[0]) > 1 and len(set(row_names)) == len(row_names) > 2
    return widths[0] + 1 == widths[-1] and (named or counts_up(row_names))


def _repeats_of_header(cells: pl.DataFrame, headers: Row, grid: Grid) -> Array:
    """Appending to a file, or joining files end to end, writes the header again."""
    telling = next((j for j in sorted(grid.typed) if headers[j] and not is_value(headers[j])), None)
    if telling is None:
        return np.empty(0, np.intp)
    rows = (cells.to_series(telling) == headers[telling]).arg_true().to_numpy()
    return rows[[[cell or "" for cell in row] == list(headers) for row in cells[rows].rows()]] if len(rows) else rows


def _footer(cells: pl.DataFrame, grid: Grid) -> str | None:
    """The first words of the last row, if it holds totals, or a remark where a value belongs and nothing else."""
    filled = [(j, cell) for j, cell in enumerate(cells.row(-1)) if cell]
    place, word = filled[0]
    if word.casefold().rstrip(":") in _TOTALS and (cells.to_series(place) == word).sum() == 1:
        return word
    alone = len(filled) == 1 and len(grid.used) > 1 and place == grid.used[0]
    is_remark = place in grid.typed and not is_value(word) and word.casefold() not in NO_NUMBER
    return word if alone and is_remark else None


def too_many_fields(name: str, line: int, allowed: int) -> InputError:
    return InputError(
        f"{name}, line {line} has more than the {allowed} fields of the lines above. "
        "If a value holds the separator, as with a decimal comma, put it in quotes or save with semicolons."
    )
