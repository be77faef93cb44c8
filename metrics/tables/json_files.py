"""JSON and JSON Lines, in the shapes that pandas and people's own scripts give a table."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter

import numpy as np
import polars as pl

from ..core.arrays import Array, Json
from ..core.cancellation import checkpoint
from ..core.errors import InputError
from ..core.lazy_import import msgspec
from ..core.limits import MB, Limits
from ..core.text import quoted
from . import names
from .dialect import without_fences
from .table import RowOrigin, Table, check_size, make_table, trimmed

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')
_SCALARS = frozenset((str, int, float, bool, type(None)))
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_BATCH = 1 << 14
_UNNAMED = "\0"
"""Starts the key of a column that the file gives no name."""


class ObjectWithRepeatedKey(dict[str, Json]):
    """An object in which a key appears twice, which a plain dict would hide."""

    def __init__(self, pairs: list[tuple[str, Json]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


@dataclass(frozen=True)
class JsonDocument:
    """A parsed JSON file, or the list of records in JSON Lines."""

    name: str
    value: Json
    lines: Sequence[int] | Array | None = None
    """For JSON Lines: the line of each item of ``value``."""
    notes: tuple[str, ...] = ()


def looks_like_json(text: bytes) -> bool:
    """Whether the text starts as JSON does, or as a mistaken attempt at it, such as with single quotes or a comment."""
    return bool(re.match(rb'\s*+(```\w*+\s*+)?(\{\s*+["}\']|\[\s*+([\[{"\]\d-]|true|false|null|NaN)|//)', text))


def _object(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    value = dict(pairs)
    if len(value) == len(pairs):
        return value
    return ObjectWithRepeatedKey(pairs)


def _flat_lines(name: str, text: bytes, limits: Limits) -> JsonDocument | None:
    """Parses JSON Lines of plain cells, several times as quickly as ``parse_json``'s own loop, which is its slow twin.

    Anything odd gives None, and is read with care.
    """
    ends = np.append(np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")), len(text))
    lines = np.flatnonzero(np.diff(ends, prepend=-1) > 1) + 1  # the numbers of those that are not empty
    colons = text.count(b":")
    if len(lines) < 2 or len(lines) > limits.rows or colons > limits.cells or b"\\u003" in text:
        return None
    records: list[dict[str, Json]] = []
    flat = msgspec.json.Decoder(dict[str, str | int | float | bool | None])
    try:
        for start, stop in pairwise([0, *ends[_BATCH::_BATCH].tolist(), len(text)]):
            checkpoint()
            records += flat.decode_lines(text[start:stop])
    except ValueError:
        return None
    # A key that appears twice has left a colon that no record accounts for.
    is_whole = colons == sum(map(len, records)) or colons == msgspec.json.encode(records).count(b":")
    if not is_whole or len(records) != len(lines):
        return None
    return JsonDocument(name, records, lines)


def parse_json(name: str, text: bytes, limits: Limits) -> JsonDocument:
    """Parses JSON or JSON Lines. Its depth and size are checked against the limits first, from its brackets."""
    text = without_fences(text)
    if text.startswith(b"{"):
        document = _flat_lines(name, text, limits)
        if document:
            return document
    outline = _STRING.sub(b"", text)
    brackets = np.frombuffer(outline.translate(None, _NOT_BRACKETS), np.uint8)
    depth = np.where((brackets == ord("[")) | (brackets == ord("{")), np.int8(1), np.int8(-1)).cumsum(dtype=np.int32)
    limits.check("json_depth", depth.max(initial=0), name)
    limits.check("cells", max(outline.count(b","), len(brackets)), name)
    records = int(np.count_nonzero(depth == 0))  # each ends where all its brackets are closed
    decode = json.JSONDecoder(object_pairs_hook=_object).decode
    content = text.decode()
    line = 0
    if b"\\" in text and re.search(r"\\u[dD][89a-fA-F]", re.sub(r"\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]", "", content)):
        raise InputError(f"{name} has a \\u escape that is half of a character. Save it again as UTF-8.")
    try:
        if records <= 1:
            return JsonDocument(name, decode(content))
        limits.check("rows", records, name)
        items = {}
        for line, item in enumerate(content.split("\n")):
            checkpoint()
            if item.strip():
                items[line + 1] = decode(item)
        return JsonDocument(name, list(items.values()), list(items))
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {line + error.lineno}, character {error.colno} is not valid JSON: {error.msg}. "
            "JSON needs double quotes, and allows no comments or trailing commas."
        ) from None
    except InputError:
        raise
    except ValueError:
        raise InputError(f"{name} holds a number with thousands of digits. Correct it.") from None


def _repeated_key(name: str, value: ObjectWithRepeatedKey) -> InputError:
    """The error that names the first key to come a second time."""
    keys = [key for key, _ in value.pairs]
    twice = next(key for key, kept in zip(keys, [*value, None], strict=False) if key != kept)
    return InputError(f"{name} has the key {quoted(twice)} twice in one object. Keep one.")


def _flat(name: str, value: Json, path: str = "") -> Iterator[tuple[str, Json]]:
    """A record's cells. Lists and objects inside it become columns such as scores_0 and prob.cat."""
    if isinstance(value, ObjectWithRepeatedKey):
        raise _repeated_key(name, value)
    if isinstance(value, dict):
        prefix = f"{path}." if path else ""
        for key, inner in value.items():
            yield from _flat(name, inner, f"{prefix}{key}")
    elif isinstance(value, list) and value and path and all(isinstance(item, str) for item in value):
        yield path, value
    elif isinstance(value, list):
        prefix = f"{path}_" if path else _UNNAMED
        for index, inner in enumerate(value):
            yield from _flat(name, inner, f"{prefix}{index}")
    else:
        yield path, value


def _records(name: str, value: Json) -> list[Json]:
    """A record for each row, from any of the shapes in which JSON holds a table."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict) or not value:
        raise InputError(f"{name} holds no table. Give a list of records, or an object with a list for each column.")
    if isinstance(value, ObjectWithRepeatedKey):
        raise _repeated_key(name, value)
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):  # pandas, orient="split"
        header = list(map(str, value["columns"]))
        if all(isinstance(row, list) and len(row) == len(header) for row in value["data"]):
            return [dict(zip(header, row, strict=True)) for row in value["data"]]
    lists = {key: inner for key, inner in value.items() if isinstance(inner, list)}
    order = _class_order(lists)
    lists = {
        key: inner
        for key, inner in lists.items()
        if key not in order and ("annotations" not in lists or key == "annotations")
    }
    if not lists:
        return _records_of_object(value)
    if len(lists) == 1:
        (records,) = lists.values()
        if all(isinstance(item, dict) for item in records):
            if not order:
                return records
            return [record | order for record in records]
    if len({len(inner) for inner in lists.values()}) > 1:
        lengths = ", ".join(f"{quoted(key)} has {len(inner):,}" for key, inner in list(lists.items())[:8])
        raise InputError(f"The lists in {name} differ in length: {lengths}. Give one value of each for every row.")
    return [dict(zip(lists, row, strict=True)) | order for row in zip(*lists.values(), strict=True)]


def _class_order(lists: dict[str, list[Json]]) -> dict[str, list[Json]]:
    """The lists that name the columns of another, and so belong to every row."""
    firsts = [inner[0] for inner in lists.values() if inner]
    inner = [*firsts, *(value for first in firsts if isinstance(first, dict) for value in first.values())]
    widths = {len(value) for value in inner if isinstance(value, list)}
    return {
        key: order
        for key, order in lists.items()
        if names.is_class_order(key) and len(order) in widths and _SCALARS.issuperset(map(type, order))
        if len(set(order)) == len(order)
    }


def _records_of_object(value: dict[str, Json]) -> list[Json]:
    """The records of an object without lists: by id, by column, a single one, or a value for each id."""
    if all(isinstance(inner, dict) for inner in value.values()):
        if any(names.says(key, names.LABEL | names.SCORE | {"retrieved"}) for key in next(iter(value.values()))):
            return [{"id": key, **inner} for key, inner in value.items()]
        rows: dict[str, dict[str, Json]] = {}  # pandas' default: {column: {index: value}}
        for key, inner in value.items():
            for index, cell in inner.items():
                rows.setdefault(index, {"index": index})[key] = cell
        return list(rows.values())
    if any(names.says(key, names.LABEL) for key in value) and any(names.says(key, names.SCORE) for key in value):
        return [value]
    return [{"id": key, _UNNAMED: inner} for key, inner in value.items()]


def _cell_text(value: Json) -> str | None:
    if value is None:
        return None
    if type(value) is float:
        return repr(value).removesuffix(".0")
    return str(value)


def _cell_list(value: Json) -> list[str] | None:
    if value is None or type(value) is list:
        return value
    return [str(value)]


def series_of(values: list[Json]) -> pl.Series:
    """JSON's values as a column. Floats stay floats, and the rest becomes text, so that long ids keep every digit."""
    kinds = set(map(type, values))
    if kinds <= {float}:
        return pl.Series(values, dtype=pl.Float64)
    if kinds == {int}:
        whole = pl.Series(values, dtype=pl.Int64, strict=False)
        if not whole.has_nulls():  # none is too large for 64 bits
            return whole.cast(pl.String)
    if list in kinds:
        return pl.Series(list(map(_cell_list, values)), dtype=pl.List(pl.String))
    if not kinds <= {str, type(None)}:
        values = list(map(_cell_text, values))
    return trimmed(pl.Series(values, dtype=pl.String))


def _filled(cells: dict[int, Json], rows: int) -> pl.Series:
    """A column with these cells, by row, and null elsewhere."""
    values = series_of(list(cells.values()))
    if len(cells) == rows:
        return values
    column = [None] * rows
    for row, value in zip(cells, values.to_list(), strict=True):
        column[row] = value
    return pl.Series(column, dtype=values.dtype)


def _even_columns(name: str, records: list[Json], limits: Limits) -> dict[str, pl.Series] | None:
    """What ``_any_columns`` gives, but a column at a time; or None unless all have the same keys and plain cells."""
    if set(map(type, records)) != {dict} or len(set(map(len, records))) > 1:
        return None
    check_size(name, len(records), len(records[0]), limits)
    columns = {}
    for key in records[0]:
        checkpoint()
        try:
            cells = list(map(itemgetter(key), records))
        except KeyError:
            return None
        if not _SCALARS.issuperset(map(type, cells)):
            return None
        columns[key] = series_of(cells)
    return columns


def _any_columns(name: str, records: list[Json], limits: Limits) -> dict[str, pl.Series]:
    """A column for each key that any record has."""
    columns: dict[str, dict[int, Json]] = {}
    for row, record in enumerate(records):
        checkpoint()
        is_flat = type(record) is dict and _SCALARS.issuperset(map(type, record.values()))
        cells = record.items() if is_flat else _flat(name, record)
        for key, cell in cells:
            if key not in columns:
                check_size(name, len(records), len(columns) + 1, limits)
                limits.check("unpacked_mb", len(records) * len(columns) * 16 / MB, name)
                columns[key] = {}
            columns[key][row] = cell
    most = max(map(len, columns.values()), default=0)
    if len(columns) > 20 and most * 10 < len(records):
        raise InputError(
            f"The {len(records):,} records of {name} have {len(columns):,} different keys, and none is in more than "
            f'{most:,}. Give every record the same keys, as in {{"label": 1, "score": 0.9}}.'
        )
    return {key: _filled(own, len(records)) for key, own in columns.items()}


def table_of_json(document: JsonDocument, limits: Limits) -> Table:
    """The document as a table with a row for each record."""
    name = document.name
    records = _records(name, document.value)
    limits.check("rows", len(records), name)
    columns = _even_columns(name, records, limits) or _any_columns(name, records, limits)
    if document.lines is None:
        origin = RowOrigin(name, "record", np.arange(1, len(records) + 1))
    else:
        origin = RowOrigin(name, "line", np.array(document.lines))
    headers = ["" if key.startswith(_UNNAMED) else key for key in columns]
    return make_table(origin, headers, list(columns.values())).noting(*document.notes)
