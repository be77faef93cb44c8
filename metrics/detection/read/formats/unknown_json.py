"""Nested JSON of a tool that is not declared here. It becomes a table, at whose columns the user can point."""

import re
from collections.abc import Iterator

from ....core.arrays import Json
from ....core.errors import InputError
from ....core.text import listing
from ....tables.json_files import JsonDocument, table_of_json
from ...annotations import Readings
from .declaration import FileBatch, Format, Sample
from .json_text import is_json_lines
from .nested import Record, parsed
from .pointing import columns_needed
from .table import guessed_roles, read_table


def _dotted(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key


def _cells(value: Json, path: str = "") -> Iterator[tuple[str, Json]]:
    """The plain values inside, by dotted path. A list of four numbers is four of them, and other lists are skipped."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _cells(inner, _dotted(path, key))
    elif not isinstance(value, list):
        yield path, value
    elif len(value) == 4 and all(isinstance(number, int | float) for number in value):
        yield from ((f"{path}_{index}", number) for index, number in enumerate(value))


def _items(value: Json) -> list[Record] | None:
    """The records of a list; or of an object that is used as one, whose values all have the same keys."""
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        return value
    if isinstance(value, dict) and value and all(isinstance(item, dict) for item in value.values()):
        is_numbered = all(key.isdecimal() for key in value)
        is_uniform = len(value) > 1 and len({frozenset(item) for item in value.values()}) == 1
        return list(value.values()) if is_numbered or is_uniform else None
    return None


def _rows(value: Json, path: str = "") -> list[Record]:
    """A row for each innermost record that has four numbers, with the plain values of the records around it."""
    items = _items(value)
    if items is not None:
        rows = [row for item in items for row in _rows(item, path)]
        return rows or [cells for cells in (dict(_cells(item, path)) for item in items) if _has_four_numbers(cells)]
    if not isinstance(value, dict):
        return []
    for key, inner in value.items():
        rows = _rows(inner, _dotted(path, key))
        if rows:
            around = dict(_cells({other: value[other] for other in value if other != key}, path))
            return [around | row for row in rows]
    return []


def _has_four_numbers(cells: Record) -> bool:
    return sum(isinstance(value, int | float) and not isinstance(value, bool) for value in cells.values()) >= 4


def _read(batch: FileBatch) -> Readings:
    rows: list[Record] = []
    for file in batch.files():
        value = parsed(file)
        try:
            own_rows = _rows(value)
        except RecursionError:
            own_rows = []
        if not own_rows and len(batch.members) == 1:
            first = value[0] if isinstance(value, list) and value else value
            keys = f" Its keys are {listing(first, most=12)}." if isinstance(first, dict) else ""
            raise InputError(f"{file.name} is JSON, but has no list of objects with a box's four numbers.{keys}")
        if len(batch.members) > 1:
            own_rows = [{"file": file.image} | row for row in own_rows]
        rows += own_rows
    table = table_of_json(JsonDocument(batch.name, rows), batch.limits)
    if not batch.columns:
        raise columns_needed(table, guessed_roles(table), "", batch.is_truth)
    return read_table(table, batch)


def _has_inner_records(sample: Sample) -> bool:
    """Whether a list or a numbered object of records lies inside a record that is itself one of several."""
    if not sample.is_json:
        return False
    inner_lists = len(re.findall(rb':\s*+\[\s*+\{|:\s*+\{\s*+"0"\s*+:\s*+\{', sample.text))
    is_one_record = bool(re.match(rb"\s*+\{", sample.text)) and not is_json_lines(sample.text)
    if is_one_record and sample.has_keys("image"):
        return inner_lists > 1
    return inner_lists > 0


UNKNOWN_JSON = Format("JSON", _has_inner_records, _read, many_files=True, whole_data_sets=True)
