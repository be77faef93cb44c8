"""The data that a link carries, and its format.

Format 1 is zlib over one line of JSON, followed by raw little-endian numbers. The JSON has the data
under its kind's key, and a list of ``columns``, to which everything else refers by position. A short
column or one of text holds its values; a long one gives its place among the raw numbers. Nothing is pickled.

Format 2 is the same, and may hold boxes, cameras or several sets of vectors. Format 3 may also hold label lists
whose number of relevant items is unknown.
A parcel takes the earliest format that can hold it, so that an earlier release opens whatever it can, and refuses the
rest by its number.
"""

import base64
import json
import re
import weakref
import zlib
from contextlib import suppress
from dataclasses import dataclass

import polars as pl

from .catalogue import KINDS
from .core.arrays import Json
from .core.errors import InputError, quoted
from .core.limits import MB, Limits
from .core.series import Series
from .kind import AnyKind, Named
from .packing import PayloadReader, PayloadWriter, require
from .scores.packing import unpack_series

FORMAT = 3
LINK_VERSION = 3
"""Of the settings in an address, which ``ui/shell/view.py`` reads. An address without one is of version 2."""
DAMAGED = "This link's data is cut short or altered. Copy the whole link again, or ask for a new one."
NEWER = "This link was made by a newer version of AP Explorer. Open it where it was made, or upgrade this one."
_INLINE_MB = 1
_FORGED = (
    zlib.error,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    OverflowError,
    RecursionError,
    pl.exceptions.PolarsError,
)


@dataclass(frozen=True)
class SharePayload:
    kind: AnyKind | None = None
    data: Named | None = None
    edited: Series | None = None
    """Rows that were edited by hand, which formats 1 and 2 can hold beside the data. Now edits are in the data."""

    def __bool__(self) -> bool:
        return bool(self.data)

    @property
    def identity(self) -> object:
        """Equal for parcels of the very same data, without keeping that data alive."""
        return tuple(weakref.ref(part) for part in (self.data, self.edited) if part)

    @property
    def format(self) -> int:
        if not (self.kind and self.data):
            return 1
        return self.kind.format_of(self.data) if self.kind.format_of else self.kind.format

    @property
    def size(self) -> float:
        return self.kind.weigh(self.data) if self.kind and self.data else 0


def pack(payload: SharePayload, limit_mb: float) -> bytes:
    writer = PayloadWriter()
    kinds = (kind for kind in KINDS if kind.format <= payload.format)
    head: Json = {k.key: k.pack(writer, payload.data) if k is payload.kind and payload.data else [] for k in kinds}
    head |= {"edited": None, "columns": writer.columns}
    content = json.dumps(head, separators=(",", ":")).encode() + b"\n" + writer.raw
    if len(content) > limit_mb * MB:
        raise InputError(f"This data is over the limit of {limit_mb:,} MB for a link. Send the report instead.")
    return zlib.compress(content, 9 if len(content) < MB else 1)


def unpack(version: int, packed: bytes, limit_mb: float) -> SharePayload:
    if not 1 <= version <= FORMAT:
        raise InputError(NEWER if version > FORMAT else DAMAGED)
    limits, stream = Limits.of_app(), zlib.decompressobj()
    try:
        content = stream.decompress(packed, int(limit_mb * MB) + 1)
        if len(content) > limit_mb * MB:
            raise InputError(f"This link's data unpacks past the limit of {limit_mb:,} MB. Ask for the file instead.")
        require(stream.eof and not stream.unused_data)
        end = content.index(b"\n")
        head = json.loads(content[:end])
        reader = PayloadReader(
            head["columns"], memoryview(content)[end + 1 :], limits, min(4 * limits.cells, 2 * limit_mb * MB)
        )
        kind = next((kind for kind in KINDS if kind.format <= version and head.get(kind.key)), None)
        edited = unpack_series(reader, head["edited"]) if head["edited"] else None
        return SharePayload(kind, kind.unpack(reader, head[kind.key]) if kind else None, edited)
    except InputError:
        raise
    except _FORGED:
        raise InputError(DAMAGED) from None


def describe(start: bytes) -> str:
    """The kind and the name of packed data, from its first bytes."""
    with suppress(zlib.error, ValueError):
        head = zlib.decompressobj().decompress(start, 20_000)
        # The kinds without data come first as empty lists, and every kind's data starts with a name.
        found = re.search(rb'"(\w+)":\[?\{.*?"name":("(?:[^"\\]|\\.)*")', head)
        kind = found and next((kind for kind in KINDS if kind.key.encode() == found[1]), None)
        if found and kind:
            return f"{quoted(json.loads(found[2]))} ({kind.holds})"
    return "data without a name"


def inline(payload: SharePayload) -> str | None:
    """The parcel as text for an address, unless it is plainly too large."""
    if payload.size <= 5 * _INLINE_MB * MB:
        with suppress(InputError):
            return f"{payload.format}.{base64.urlsafe_b64encode(pack(payload, _INLINE_MB)).decode().rstrip('=')}"
    return None


def from_inline(text: str) -> SharePayload:
    if not (match := re.fullmatch(r"([0-9]{1,6})\.([A-Za-z0-9_-]*)", text)):
        raise InputError(DAMAGED)
    packed = b"" if len(match[2]) % 4 == 1 else base64.urlsafe_b64decode(match[2] + "==")
    return unpack(int(match[1]), packed, _INLINE_MB)
