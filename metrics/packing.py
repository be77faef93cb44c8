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
    """Collects a link's columns: a JSON entry for each, and the raw bytes of the long ones."""

    def __init__(self) -> None:
        self.columns: list[Json] = []
        self.raw = bytearray()
        self._seen: dict[bytes, int] = {}

    def column(self, values: Array | pl.Series | list[str] | None) -> int | None:
        """Writes a column, and returns its position. Equal ones, such as several models' labels, are written once."""
        if values is None:
            return None
        if isinstance(values, pl.Series):
            if values.dtype.is_numeric():
                values = values.to_numpy()
            else:
                values = values.cast(pl.String).to_list()
        if isinstance(values, list):
            entry: Json = {"type": "text", "values": values}
            content = json.dumps(values).encode()
        else:
            if values.dtype == np.float32:
                kind = "f4"
            else:
                kind = values.dtype.kind.replace("u", "i")
            values = values.astype(TYPES[kind], copy=False).ravel()
            content = values.tobytes()
            if len(values) <= _SHORT:
                entry = {"type": kind, "values": values.tolist()}
            else:
                entry = {"type": kind, "start": len(self.raw), "count": len(values)}
        fingerprint = entry["type"].encode() + hashlib.sha256(content).digest()
        if fingerprint not in self._seen:
            self._seen[fingerprint] = len(self.columns)
            self.columns.append(entry)
            if "start" in entry:
                self.raw += content
        return self._seen[fingerprint]


def require(condition: object) -> None:
    """Raises a ``ValueError`` unless the condition holds. Whoever unpacks a link reports that as damage."""
    if not condition:
        raise ValueError


def typed(value: Json, *kinds: type) -> Json:
    """The value, which is required to be of exactly one of these types."""
    require(type(value) in kinds)
    if isinstance(value, str):
        value.encode()  # JSON can spell half of a character
    return value


class PayloadReader:
    """Gives back the columns that a ``PayloadWriter`` collected, checked, and at most ``most_values`` values in all."""

    def __init__(self, columns: list[Json], raw: memoryview, limits: Limits, most_values: float) -> None:
        self.limits = limits
        self._columns = columns
        self._raw = raw
        self._left = most_values

    def _entry(self, position: int) -> Json:
        """A column's JSON entry. It can be referred to many times, so each use counts against the limit."""
        entry = self._columns[position]
        count = len(entry["values"]) if "values" in entry else entry["count"]
        self._left -= count
        require(count >= 0 and self._left >= 0)
        return entry

    def numbers(self, position: int, *kinds: str, low: float = -np.inf, high: float = np.inf) -> Array:
        """A column of one of these ``TYPES``, with every value from ``low`` to ``high``, shape (values,)."""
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
        """A column of text, which may hold nulls only with ``gaps``."""
        values = pl.Series(typed(self._entry(position)["values"], list), dtype=pl.String)
        require(gaps or not values.null_count())
        return values


def pack_notes(notes: Iterable[str]) -> list[str]:
    """The notes as a link carries them. Whoever opens it cannot undo what the reader did, so that is not offered."""
    return [note.fact if isinstance(note, AppliedNote) else note for note in notes]


def unpack_notes(part: Json) -> tuple[str, ...]:
    """A packed part's notes, without the command's flags, which the first release stored in them."""
    return tuple(re.sub(r" \(-{2}[a-z -]{1,20}\)", "", typed(note, str)) for note in part["notes"])
