"""Excel workbooks."""

import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import reduce

import numpy as np
import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from ..core.errors import Cure, InputError, Note, Option, listing, quoted
from ..core.limits import MB, Limits
from .cells import table_of_cells
from .names import folded
from .source import zip_members
from .table import Origin, Table, check_size

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br\s*=\s*["']([A-Za-z]{1,7})(\d{1,12})["'][^<>]*+(?<!/)>""")
_SHARED_CELL = re.compile(rb"""\bt\s*=\s*["']s["'][^<>]*+>\s*+<(?:\w+:)?v>\s*+(\d{1,12})\s*+<""")
_BYTES_A_CELL = 40


def _check_extent(name: str, data: bytes, limits: Limits) -> None:
    """The parser lays out every cell of a sheet's rectangle, so one far-off cell could exhaust memory."""
    rows = columns = 0
    tail = b""
    members = set()
    for member, chunk in zip_members(name, data, limits):
        members.add(member.replace("\\", "/").lower())
        if not chunk:
            rows, columns, tail = 0, 0, b""
        if cells := _FILLED_CELL.findall(tail + chunk):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows = max(rows, *map(int, numbers))
            columns = max(columns, *(reduce(lambda n, code: 26 * n + code - 64, word.upper(), 0) for word in letters))
            check_size(name, rows - 1, columns, limits)
            limits.check("unpacked_mb", rows * columns * _BYTES_A_CELL / MB, name)
        tail = chunk[-400:]
    if "xl/workbook.xml" not in members or {"content.xml", "xl/workbook.bin"} & members:
        raise InputError(f"{name} is a zip archive, but no .xlsx workbook. Unpack it, or save it as .xlsx or CSV.")


def _check_shared_text(name: str, data: bytes, limits: Limits) -> None:
    """A workbook stores a repeated text once, and the parser copies it into every cell."""
    shared = bytearray()
    uses: Counter[int] = Counter()
    for member, chunk in zip_members(name, data, limits):
        if member.lower().endswith("sharedstrings.xml"):
            shared += chunk
        else:
            uses.update(map(int, _SHARED_CELL.findall(chunk)))
    lengths = np.diff([0, *(end.end() for end in re.finditer(rb"</(?:\w+:)?si>", shared))]).tolist()
    size = sum(lengths[index] * count for index, count in uses.items() if index < len(lengths))
    limits.check("unpacked_mb", size / MB, name)


def _cell(value: object) -> str | None:
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value).strip() or None


def _read_sheet(name: str, book: CalamineWorkbook, sheet: str) -> Table:
    rows = book.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
    cells = pl.DataFrame(
        [pl.Series(f"c{j}", list(map(_cell, column)), pl.String) for j, column in enumerate(zip(*rows, strict=True))]
    )
    if cells.is_empty():
        raise InputError(f"{name} is empty.", Cure("Choose a sheet with data", Option.SHEET))
    return table_of_cells(cells, Origin(name, "row", np.arange(1, len(rows) + 1)))


def read_workbook(name: str, data: bytes, sheet: str | None, limits: Limits) -> Table:
    _check_extent(name, data, limits)
    _check_shared_text(name, data, limits)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [entry.name for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
        chosen = sheets if sheet is None else [title for title in sheets if folded(title) == folded(sheet)]
        if not chosen:
            raise InputError(
                f"{name} has no sheet {quoted(sheet)}.", Cure(f"Choose one of {listing(sheets)}", Option.SHEET)
            )
        tables = {}
        for title in chosen if len(chosen) > 1 else ():
            with suppress(InputError):
                tables[title] = _read_sheet(name, book, title)
        with_numbers = [title for title, table in tables.items() if len(table) > 1 and _has_numbers(table)]
        with_numbers.sort(key=lambda title: not _has_scores(tables[title]))
        title = (with_numbers or chosen)[0]
        table = tables[title] if title in tables else _read_sheet(name, book, title)
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook ({error}). Save it as .xlsx or CSV.") from None
    table = replace(table, sheets=(title, *(other for other in sheets if other != title)))
    rivals = [other for other in with_numbers if _has_scores(tables[other])]
    if len(rivals) > 1:
        doubt = Note(f"{name} has data on the sheets {listing(rivals)}.", Cure("Choose one", Option.SHEET))
        return replace(table, doubts=(doubt,))
    return table.noting(f"{name}: sheet {quoted(title)} was read.") if len(chosen) > 1 else table


def _has_numbers(table: Table) -> bool:
    return any(column.is_numeric or column.is_binary for column in table.columns)


def _has_scores(table: Table) -> bool:
    return len(table.columns) > 1 and any(column.is_numeric and not column.is_binary for column in table.columns)
