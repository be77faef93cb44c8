"""Which form a file is in. Its content decides, never its extension."""

from contextlib import suppress
from dataclasses import dataclass, replace

from ..core.arrays import Array
from ..core.errors import InputError
from ..core.limits import Limits
from .binary import is_npz, read_arrays, read_parquet, table_of_arrays
from .delimited import read_delimited
from .json_files import Document, looks_like_json, parse_json, table_of_json
from .source import Source, unpack, utf8
from .table import Table
from .workbook import read_workbook
from .wrapped import unwrapped


@dataclass(frozen=True)
class Text:
    name: str
    content: bytes
    notes: tuple[str, ...]
    as_saved: bool
    """Neither unpacked nor converted from another encoding."""


@dataclass(frozen=True)
class Arrays:
    name: str
    arrays: dict[str, Array]


Content = Table | Document | Text | Arrays
_GLIMPSE = 1 << 16


def read_content(source: Source, limits: Limits, sheet: str | None = None, encoding: str | None = None) -> Content:
    """The file, parsed only as far as every use of it has in common."""
    name, data = source.name, unpack(source, limits)
    if data.startswith(b"PAR1"):
        return read_parquet(name, data, limits)
    if data.startswith(b"\x93NUMPY") or (data.startswith(b"PK\x03\x04") and is_npz(data)):
        return Arrays(name, read_arrays(name, data, limits))
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(name, data, sheet, limits)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old .xls workbook, or is locked by a password. Save it as .xlsx or CSV.")
    text, notes = utf8(name, data, encoding)
    if text.count(b"\0", 0, 1000) > min(len(text), 1000) / 10:
        raise InputError(f"{name} holds binary data of a kind that cannot be read. Save it as CSV, xlsx or Parquet.")
    if looks_like_json(text):
        return replace(parse_json(name, text, limits), notes=notes)
    return Text(name, text, notes, data is source.data and not notes and encoding is None)


def as_table(content: Content, limits: Limits) -> Table:
    if isinstance(content, Text):
        table = unwrapped(read_delimited(content.name, content.content, limits), limits).noting(*content.notes)
        return table if content.as_saved else replace(table, plain_separator=None)
    if isinstance(content, Document):
        return table_of_json(content, limits)
    return table_of_arrays(content.name, content.arrays) if isinstance(content, Arrays) else content


def read_table(source: Source, limits: Limits, sheet: str | None = None, encoding: str | None = None) -> Table:
    return as_table(read_content(source, limits, sheet, encoding), limits)


def glimpse(source: Source, limits: Limits) -> Content | None:
    """A small file, or the first lines of a large one, if they can be read by themselves."""
    start = source.data if len(source.data) <= _GLIMPSE else source.data[:_GLIMPSE].rpartition(b"\n")[0]
    with suppress(InputError):
        return read_content(Source(source.name, start), replace(limits, unpacked_mb=1))
    return None
