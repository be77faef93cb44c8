"""Columns of data inside a link. What comes out came from a URL, so all of it is checked."""

import hashlib
import json
import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from .core.arrays import Array, Json
from .core.doubts import AppliedNote
from .core.limits import Limits

TYPES = {"b": "u1", "i": "<i8", "f": "<f8", "f4": "<f4"}
_SHORT = 4000


class PayloadWriter:
    def __init__(self) -> None:
        self.columns: list[Json] = []
        self.raw = bytearray()
        self._seen: dict[bytes, int] = {}

    def column(self, values: Array | pl.Series | list[str] | None) -> int | None:
        """Its position. Equal columns, such as the labels of several models, are written once."""
        if values is None:
            return None
        if isinstance(values, pl.Series):
            values = values.to_numpy() if values.dtype.is_numeric() else values.cast(pl.String).to_list()
        if isinstance(values, list):
            entry: Json = {"type": "text", "values": values}
            content = json.dumps(values).encode()
        else:
            kind = "f4" if values.dtype == np.float32 else values.dtype.kind.replace("u", "i")
            values = values.astype(TYPES[kind], copy=False).ravel()
            content = values.tobytes()
            place = {"start": len(self.raw), "count": len(values)}
            entry = {"type": kind} | ({"values": values.tolist()} if len(values) <= _SHORT else place)
        position = self._seen.setdefault(entry["type"].encode() + hashlib.sha256(content).digest(), len(self.columns))
        if position == len(self.columns):
            self.columns.append(entry)
            self.raw += content if "start" in entry else b""
        return position


def require(condition: object) -> None:
    if not condition:
        raise ValueError


def typed(value: Json, *kinds: type) -> Json:
    require(type(value) in kinds)
    if isinstance(value, str):
        value.encode()  # JSON can spell half of a character
    return value


class PayloadReader:
    def __init__(self, columns: list[Json], raw: memoryview, limits: Limits, most_values: float) -> None:
        self._columns, self._raw, self.limits, self._left = columns, raw, limits, most_values

    def _entry(self, position: int) -> Json:
        """A column can be referred to many times, so each use counts against the limit."""
        entry = self._columns[position]
        count = len(entry["values"]) if "values" in entry else entry["count"]
        self._left -= count
        require(count >= 0 and self._left >= 0)
        return entry

    def numbers(self, position: int, *kinds: str, low: float = -np.inf, high: float = np.inf) -> Array:
        entry = self._entry(position)
        require(entry["type"] in kinds)
        dtype = TYPES[entry["type"]]
        if "values" in entry:
            values = np.array(entry["values"], dtype)
        else:
            values = np.frombuffer(self._raw, dtype, entry["count"], entry["start"]).copy()
        require(values.ndim == 1 and ((low <= values) & (values <= high)).all())
        return values

    def text(self, position: int, gaps: bool = False) -> pl.Series:
        values = pl.Series(typed(self._entry(position)["values"], list), dtype=pl.String)
        require(gaps or not values.null_count())
        return values


def pack_notes(notes: Iterable[str]) -> list[str]:
    """Whoever opens a link cannot undo what its reader did, so that is not offered."""
    return [note.fact if isinstance(note, AppliedNote) else note for note in notes]


def unpack_notes(part: Json) -> tuple[str, ...]:
    """The first release stored notes with the command's flags in them."""
    return tuple(re.sub(r" \(-{2}[a-z -]{1,20}\)", "", typed(note, str)) for note in part["notes"])
