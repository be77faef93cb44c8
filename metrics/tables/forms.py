"""Which form a file is in. Its content decides, never its extension."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from ..core.arrays import Array
from ..core.errors import InputError
from ..core.limits import MB, Limits
from .binary import read_arrays, table_of_arrays
from .delimited import read_delimited
from .json_files import JsonDocument, looks_like_json, parse_json, table_of_json
from .source import Source, unpack, utf8, zip_names
from .table import Table
from .wrapped import unwrapped


@dataclass(frozen=True)
class TextContent:
    """A file of text, as UTF-8, that is not yet split into cells."""

    name: str
    content: bytes
    notes: tuple[str, ...]
    as_saved: bool
    """Neither unpacked nor converted from another encoding."""


@dataclass(frozen=True)
class ArrayContent:
    """The arrays of a NumPy file, by name."""

    name: str
    arrays: dict[str, Array]


Content = Table | JsonDocument | TextContent | ArrayContent
_UNREADABLE = {
    rb"^%PDF-": "a PDF",
    rb"^(\x89PNG|\xff\xd8\xff|GIF8[79]a)": "an image",
    rb"^\x80[\x02-\x05]|^[^/]*+/data\.pkl$": "a pickle, whose loading could run code",
    rb"^\x89HDF": "an HDF5 file",
    rb"^SQLite format 3\0": "a database",
    rb"^(word/document|ppt/presentation)\.xml$": "a document",
    rb"^(7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd)": "an archive other than zip, gzip, bz2 or xz",
}
"""By how the file starts, or by the name of a member."""
_GLIMPSE = 1 << 16
_GLIMPSED_LINES = 100


def read_content(source: Source, limits: Limits, sheet: str | None = None, encoding: str | None = None) -> Content:
    """The file, parsed only as far as every use of it has in common."""
    name = source.name
    data = unpack(source, limits)
    members = zip_names(name, data) if data.startswith(b"PK\x03\x04") else []
    if data.startswith((b"PAR1", b"ARROW1", b"FEA1")):
        from .columnar import read_feather, read_parquet  # PyArrow is slow to import

        read = read_parquet if data.startswith(b"PAR1") else read_feather
        return read(name, data, limits)
    if data.startswith(b"\x93NUMPY") or (members and all(member.endswith(".npy") for member in members)):
        return ArrayContent(name, read_arrays(name, data, limits))
    for mark, what in _UNREADABLE.items():
        if re.match(mark, data[:32]) or any(re.search(mark, member.encode(errors="replace")) for member in members):
            raise InputError(f"{name} is {what}, and cannot be read as a table. Export the rows as CSV or Parquet.")
    if members or data.startswith(b"\xd0\xcf\x11\xe0"):
        from .workbook import read_workbook

        return read_workbook(name, data, sheet, limits)
    text, notes = utf8(name, data, encoding)
    if text.count(b"\0", 0, 1000) > min(len(text), 1000) / 10:
        raise InputError(f"{name} holds binary data of a kind that cannot be read. Save it as CSV, xlsx or Parquet.")
    if looks_like_json(text):
        return replace(parse_json(name, text, limits), notes=notes)
    return TextContent(name, text, notes, as_saved=data is source.data and not notes and encoding is None)


def as_table(content: Content, limits: Limits) -> Table:
    """Any form of content as a table."""
    if isinstance(content, TextContent):
        table = unwrapped(read_delimited(content.name, content.content, limits), limits).noting(*content.notes)
        if content.as_saved:
            return table
        return replace(table, plain_separator=None)
    if isinstance(content, JsonDocument):
        return table_of_json(content, limits)
    if isinstance(content, ArrayContent):
        return table_of_arrays(content.name, content.arrays, limits)
    return unwrapped(content, limits)


def read_table(source: Source, limits: Limits, sheet: str | None = None, encoding: str | None = None) -> Table:
    """A file in any form as a table."""
    return as_table(read_content(source, limits, sheet=sheet, encoding=encoding), limits)


def glimpse(source: Source, limits: Limits) -> Content | None:
    """A small file, or the first lines of a large one, if they can be read by themselves."""
    start = source.data
    if len(start) > _GLIMPSE:
        start = b"\n".join(start[:_GLIMPSE].split(b"\n", _GLIMPSED_LINES)[:-1])
    with suppress(InputError):
        return read_content(Source(source.name, start), replace(limits, unpacked_mb=1))
    return None


def is_light(source: Source) -> bool:
    """Whether it is small, and cannot unpack into more."""
    return len(source.data) < MB and not re.match(rb"PK|PAR1|ARROW1|FEA1|BZh|\x1f\x8b|\xfd7z|\xd0\xcf", source.data)
