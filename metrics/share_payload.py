"""The data that a link carries, and its format.

Format 1 is zlib over one line of JSON, followed by raw little-endian numbers. The JSON has the data
under its kind's key, and a list of ``columns``, to which everything else refers by position. A short
column or one of text holds its values; a long one gives its place among the raw numbers. Nothing is pickled.

Format 2 is the same, and may hold boxes, cameras or several sets of vectors. Format 3 may also hold label lists
whose number of relevant items is unknown; masks, keypoints and rotated boxes; and what LVIS records of each image.
A payload takes the earliest format that can hold it, so that an earlier release opens whatever it can, and refuses the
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
from .core.errors import InputError
from .core.limits import MB, Limits
from .core.series import Series
from .core.text import quoted
from .kind import AnyKind, Named
from .packing import PayloadReader, PayloadWriter, require
from .scores.packing import unpack_series

FORMAT = 3
LINK_VERSION = 3
"""Of the settings in an address, which ``ui/settings/view.py`` reads. An address without one is of version 2."""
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
    """The data that a link carries, with its kind. It may be empty."""

    kind: AnyKind | None = None
    data: Named | None = None
    edited: Series | None = None
    """Rows that were edited by hand, which formats 1 and 2 can hold beside the data. Now edits are in the data."""

    def __bool__(self) -> bool:
        return bool(self.data)

    @property
    def identity(self) -> object:
        """A value that is equal for payloads of the very same data, without keeping that data alive."""
        return tuple(weakref.ref(part) for part in (self.data, self.edited) if part)

    @property
    def format(self) -> int:
        """The earliest format that can hold it."""
        if not (self.kind and self.data):
            return 1
        if self.kind.format_of:
            return self.kind.format_of(self.data)
        return self.kind.format

    @property
    def size(self) -> float:
        """An estimate of its bytes in memory."""
        if not (self.kind and self.data):
            return 0
        return self.kind.weigh(self.data)


def pack(payload: SharePayload, limit_mb: float) -> bytes:
    """The payload as compressed bytes. Raises an error if it is over the limit before compression."""
    writer = PayloadWriter()
    head: Json = {}
    for kind in KINDS:
        if kind.format > payload.format:
            continue
        if kind is payload.kind and payload.data:
            head[kind.key] = kind.pack(writer, payload.data)
        else:
            head[kind.key] = []
    head |= {"edited": None, "columns": writer.columns}
    content = json.dumps(head, separators=(",", ":")).encode() + b"\n" + writer.raw
    if len(content) > limit_mb * MB:
        raise InputError(f"This data is over the limit of {limit_mb:,} MB for a link. Send the report instead.")
    level = 9 if len(content) < MB else 1
    return zlib.compress(content, level)


def unpack(version: int, packed: bytes, limit_mb: float) -> SharePayload:
    """The payload that ``pack`` wrote in this format. Raises an ``InputError`` if it is too new, large or damaged."""
    if version > FORMAT:
        raise InputError(NEWER)
    if version < 1:
        raise InputError(DAMAGED)
    limits = Limits.of_app()
    stream = zlib.decompressobj()
    try:
        content = stream.decompress(packed, int(limit_mb * MB) + 1)
        if len(content) > limit_mb * MB:
            raise InputError(f"This link's data unpacks past the limit of {limit_mb:,} MB. Ask for the file instead.")
        require(stream.eof and not stream.unused_data)
        end = content.index(b"\n")
        head = json.loads(content[:end])
        raw = memoryview(content)[end + 1 :]
        reader = PayloadReader(head["columns"], raw, limits, most_values=min(4 * limits.cells, 2 * limit_mb * MB))
        kind = next((kind for kind in KINDS if kind.format <= version and head.get(kind.key)), None)
        edited = unpack_series(reader, head["edited"]) if head["edited"] else None
        data = kind.unpack(reader, head[kind.key]) if kind else None
        return SharePayload(kind, data, edited)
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
        for kind in KINDS:
            if found and kind.key.encode() == found[1]:
                return f"{quoted(json.loads(found[2]))} ({kind.holds})"
    return "data without a name"


def inline(payload: SharePayload) -> str | None:
    """The payload as text for an address, or None if it is too large."""
    if payload.size > 5 * _INLINE_MB * MB:  # plainly so, without packing it
        return None
    try:
        packed = pack(payload, _INLINE_MB)
    except InputError:
        return None
    encoded = base64.urlsafe_b64encode(packed).decode().rstrip("=")
    return f"{payload.format}.{encoded}"


def from_inline(text: str) -> SharePayload:
    """The payload in the text that ``inline`` gave."""
    match = re.fullmatch(r"([0-9]{1,6})\.([A-Za-z0-9_-]*)", text)
    if not match:
        raise InputError(DAMAGED)
    version, encoded = match.groups()
    is_cut_short = len(encoded) % 4 == 1  # no base64 has that length
    packed = b"" if is_cut_short else base64.urlsafe_b64decode(encoded + "==")
    return unpack(int(version), packed, _INLINE_MB)
