"""Workbooks: xlsx, xls and ods."""

import marshal
import math
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from subprocess import PIPE
from typing import NamedTuple

import numpy as np

from ..core.cancellation import checkpoint
from ..core.doubts import MOST_CHOICES, Doubt
from ..core.errors import InputError
from ..core.limits import MB, Limits
from ..core.notes import Fix, Option
from ..core.text import counted, listing, quoted
from . import transposed
from .cells import cells_of, table_of_cells
from .names import folded
from .source import zip_members
from .table import RowOrigin, Table, check_size

_FILLED_CELL = re.compile(
    rb"""<(?:\w{1,9}:)?c\s[^<>]{0,200}?\br\s*+=\s*+["']([A-Za-z]{1,7})(\d{1,12})["'][^<>]{0,200}+(?<!/)>"""
)
_SHARED_CELL = re.compile(rb"""\bt\s*+=\s*+["']s["'][^<>]{0,200}+>\s*+<(?:\w{1,9}:)?v>\s*+(\d{1,12})\s*+<""")
_FORMULA = re.compile(
    rb"""<c r="([A-Z]{1,3}\d{1,7})"[^<>]{0,200}+><f[^<>]{0,200}+>(?:[^<]*+</f>)?(?:<v>([^<]*+)</v>|<v ?/>)?</c>"""
)
_BYTES_A_CELL = 40
_SPARE_CELLS = 2_000_000
"""How many empty cells the sheets' rectangles may hold together, beyond twenty for each filled one."""
Rows = dict[int, list[str]]


class _Scan(NamedTuple):
    size: int
    uncalculated: list[str]
    """The cells of formulas that have no value."""


def _scan(name: str, data: bytes, limits: Limits) -> _Scan:
    """Finds an xlsx file's unpacked size and uncalculated formulas, without parsing it.

    It refuses what the parser would need too much memory for, and can say why.
    """
    extents: dict[str, tuple[int, int]] = {}  # each sheet's last row and column
    formulas: dict[bytes, bytes] = {}
    size = 0
    filled = 0
    tail = b""  # of the chunk before, since a cell may lie across two
    is_stale = False
    for member, chunk in zip_members(name, data, limits):
        size += len(chunk)
        text = tail + chunk
        tail = chunk[-400:]
        is_stale |= b'fullCalcOnLoad="1"' in chunk
        if b"<f" in text:
            formulas.update(_FORMULA.findall(text))
        cells = _FILLED_CELL.findall(text) if chunk else []
        if cells:
            letters, numbers = map(set, zip(*cells, strict=True))
            rows, columns = extents.get(member, (0, 0))
            rows = max(rows, *map(int, numbers))
            columns = max(columns, *map(_column_number, letters))
            check_size(name, rows - 1, columns, limits)
            limits.check("unpacked_mb", rows * columns * _BYTES_A_CELL / MB, name)
            extents[member] = (rows, columns)
            filled += len(cells)
    if sum(map(math.prod, extents.values())) > _SPARE_CELLS + 20 * filled:
        rows, columns = max(extents.values(), key=math.prod)
        raise InputError(
            f"{name} has only {counted(filled, 'cell')}, but a sheet reaches row {rows:,} and column {columns:,}. "
            "Delete the stray cells there (Ctrl+End finds the last), or save the sheet with the data as CSV."
        )
    placeholders = {b""}
    if is_stale and set(formulas.values()) <= {b"", b"0"}:
        placeholders.add(b"0")  # which XlsxWriter puts in every formula's cell
    return _Scan(size, [cell.decode() for cell, value in formulas.items() if value in placeholders])


def _column_number(letters: bytes) -> int:
    """1 for column A, 27 for AA."""
    number = 0
    for letter in letters.upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def _check_shared_text(name: str, data: bytes, limits: Limits) -> None:
    """Checks the size of the cells' texts. A workbook stores a repeated one once, and the parser copies it to each."""
    shared = bytearray()
    uses: Counter[int] = Counter()
    for member, chunk in zip_members(name, data, limits):
        if member.lower().endswith("sharedstrings.xml"):
            shared += chunk
        else:
            uses.update(map(int, _SHARED_CELL.findall(chunk)))
    lengths = np.diff([0, *(end.end() for end in re.finditer(rb"</(?:\w{1,9}:)?si>", shared))]).tolist()
    size = sum(lengths[index] * count for index, count in uses.items() if index < len(lengths))
    limits.check("unpacked_mb", size / MB, name)


def _has_numbers(table: Table) -> bool:
    return any(column.is_numeric or column.is_binary for column in table.columns)


def _has_scores(table: Table) -> bool:
    return len(table.columns) > 1 and any(column.is_numeric and not column.is_binary for column in table.columns)


def _parse(name: str, data: bytes, size: int, limits: Limits) -> dict[str, Rows | int]:
    """Each sheet's rows by its title, from sheets.py, which runs in a process of its own with capped memory."""
    cap = 200 * MB + min(100 * size, 4 * limits.unpacked_mb * MB)
    command = [sys.executable, "-P", str(Path(__file__).with_name("sheets.py")), str(cap)]
    paths = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    with (
        subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=paths) as parser,
        ThreadPoolExecutor(1) as pool,
    ):
        exchange = pool.submit(parser.communicate, data)
        try:
            while not wait([exchange], 0.1).done:
                checkpoint()
        finally:
            parser.kill()
    rows, complaint = exchange.result()
    if not parser.returncode:
        return marshal.loads(rows)
    if b"emory" in complaint:  # Python's 'MemoryError', or Rust's 'memory allocation failed'
        raise InputError(
            f"{name} needs far more memory than its size suggests. Delete any stray cells far from the data "
            "(Ctrl+End finds the last), or save the sheet with the data as CSV."
        )
    raise InputError(f"{name} is damaged, locked by a password, or no workbook. Save it again as .xlsx or CSV.")


def _read_sheet(name: str, title: str, rows: Rows | int, limits: Limits) -> Table:
    if isinstance(rows, int):
        raise InputError(
            f"{name}, sheet {quoted(title)}, row {rows}: a cell is formatted as a time or date, but is too large "
            "to be one. Format its column as numbers."
        )
    if not rows:
        raise InputError(f"{name} is empty.", Fix("Choose a sheet with data", Option.SHEET))
    cells = list(rows.values())
    data_columns = transposed.as_columns(cells)
    if data_columns:
        origin = RowOrigin(name, "column", np.arange(1, len(data_columns[0]) + 1))
        return table_of_cells(cells_of(data_columns), origin).noting(transposed.NOTE.format(name))
    check_size(name, len(cells) - 1, len(cells[0]), limits)
    return table_of_cells(cells_of(zip(*cells, strict=True)), RowOrigin(name, "row", np.array(list(rows))))


def read_workbook(name: str, data: bytes, sheet: str | None, limits: Limits) -> Table:
    """The table on the sheet that is named, or else on the one that looks most like data."""
    scan = _Scan(len(data), [])
    if data.startswith(b"PK"):
        scan = _scan(name, data, limits)
        _check_shared_text(name, data, limits)
    table = _chosen_sheet(name, _parse(name, data, scan.size, limits), sheet, limits)
    if not scan.uncalculated:
        return table
    damage = (
        f"{name} has formulas that were never calculated, so they read as empty or 0: "
        f"{listing(scan.uncalculated, most=3)}. Open it in a spreadsheet program, and save it again."
    )
    return replace(table, damage=(damage,)).noting(damage)


def _chosen_sheet(name: str, sheets: Mapping[str, Rows | int], sheet: str | None, limits: Limits) -> Table:
    """The named sheet; or else the first with scores, or with any numbers. Several with scores are a doubt."""
    chosen = [title for title in sheets if sheet is None or folded(title) == folded(sheet)]
    if not chosen:
        raise InputError(f"{name} has no sheet {quoted(sheet)}.", Fix(f"Choose one of {listing(sheets)}", Option.SHEET))
    tables = {}
    if len(chosen) > 1:
        for title in chosen:
            with suppress(InputError):
                tables[title] = _read_sheet(name, title, sheets[title], limits)
    with_numbers = [title for title, table in tables.items() if len(table) > 1 and _has_numbers(table)]
    with_numbers.sort(key=lambda title: not _has_scores(tables[title]))
    title = (with_numbers or chosen)[0]
    if title in tables:
        table = tables[title]
    else:
        table = _read_sheet(name, title, sheets[title], limits)
    table = replace(table, sheets=(title, *(other for other in sheets if other != title)))
    rivals = [other for other in with_numbers if _has_scores(tables[other])]
    if len(rivals) > 1:
        choices = [Fix(f"Read the sheet {quoted(rival)}", Option.SHEET, rival) for rival in rivals[:MOST_CHOICES]]
        doubt = Doubt(f"{name} has data on the sheets {listing(rivals)}.", *choices)
        return replace(table, doubts=(doubt,))
    if len(chosen) > 1:
        return table.noting(f"{name}: sheet {quoted(title)} was read.")
    return table
