"""A quick reader for a JSON list of numeric records that are all written alike, as a detector's results are.

Such a list is a CSV file whose lines end at "{". Polars parses that on every core, with no object for each number::

    [{"image_id": 7, "bbox": [1.5, 2, 3, 4]}, {"image_id": 8, "bbox": [5, 6.5, 7, 8]}]
      |- cell 1 --| |- cell 2 --| 3  4 |-5-|

The first record shows what stands before and after the number in each cell, and every other record must have just the
same. If any differs, the caller decodes the text as ordinary JSON, which is also the slow twin in the tests.
"""

import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from ....core.arrays import Array
from ....core.threads import in_threads

_BLOCK = 1 << 22
"""Bytes that are parsed at once."""
_MOST_CELLS = 1000
_FIRST_RECORD = re.compile(rb"\s*+\[\s*+\{(?P<cells>[^{}]{1,50000}+\})(?P<separator>,\s*+)\{")
_CELL = re.compile(r'(?P<before>\s*+(?:"(?P<key>\w++)"\s*+:\s*+\[?\s*+)?)[-+.\deE]++(?P<after>[\s\]}]*+)')


class _NotUniform(Exception):
    """Some record is not written like the first."""


class _Cell(NamedTuple):
    """What lies between two commas of a record: one number of the field ``key``, with the text around it."""

    key: str
    before: str
    after: str

    @property
    def is_bare(self) -> bool:
        """Whether the CSV parser can take it for a number as it is."""
        return not self.before.strip(" ") and not self.after

    def numbers(self, column: pl.Series, dtype: type[pl.DataType]) -> pl.Series:
        """Return the numbers of this cell in every record, or raise ``_NotUniform``."""
        if column.has_nulls():
            raise _NotUniform
        if self.is_bare:
            return column
        inside = column
        if self.before:
            inside = inside.str.strip_prefix(self.before)
        if self.after:
            inside = inside.str.strip_suffix(self.after)
        # Only if every record has the same text around its number was just this much taken off.
        taken_off = int(column.str.len_bytes().sum()) - int(inside.str.len_bytes().sum())
        if taken_off != len(column) * len(self.before + self.after):
            raise _NotUniform
        return inside.cast(dtype)


def _cells(record: bytes) -> list[_Cell]:
    """Return the cells of a record, or none unless it holds only numbers and flat lists of them."""
    cells: list[_Cell] = []
    is_in_list = False
    for text in record.decode("latin-1").split(","):
        parts = _CELL.fullmatch(text)
        if parts is None or bool(parts["key"]) == is_in_list:
            return []
        if parts["key"] and any(cell.key == parts["key"] for cell in cells):
            return []
        cells.append(_Cell(parts["key"] or cells[-1].key, parts["before"], parts["after"]))
        is_in_list = (is_in_list or "[" in parts["before"]) and "]" not in parts["after"]
    is_balanced = record.count(b"[") == record.count(b"]")
    return cells if is_balanced and len(cells) <= _MOST_CELLS else []


def _blocks(text: bytes, start: int, end: int, separator: bytes) -> Iterator[bytes]:
    """Yield the records from ``start`` to ``end``, some at a time. The last gains a separator, to be like the rest."""
    while True:
        cut = text.find(b"{", start + _BLOCK, end)
        if cut < 0:
            yield text[start:end] + separator + b"{"
            return
        yield text[start : cut + 1]
        start = cut + 1


def _parsed(block: bytes, cells: list[_Cell], space: str, whole: Collection[str]) -> list[Array]:
    """Return the numbers of each cell. ``space`` is what stands between a record's comma and the next record."""
    dtypes = [pl.Int64 if cell.key in whole else pl.Float64 for cell in cells]
    read_as = [dtype if cell.is_bare else pl.String for cell, dtype in zip(cells, dtypes, strict=True)]
    schema = {str(position): dtype for position, dtype in enumerate([*read_as, pl.String])}
    *columns, spaces = pl.read_csv(block, has_header=False, eol_char="{", quote_char=None, schema=schema)
    if not (spaces.fill_null("") == space).all():
        raise _NotUniform
    return [cell.numbers(column, dtype).to_numpy() for cell, column, dtype in zip(cells, columns, dtypes, strict=True)]


def read_fields(text: bytes, whole: Collection[str]) -> dict[str, Array] | None:
    """Return each field as (numbers in it, records), or None unless the text is such a list, of two records or more.

    The fields that ``whole`` names hold integers, and the others finite floats.
    """
    first = _FIRST_RECORD.match(text)
    end = text.rfind(b"}") + 1
    if first is None or text[end:].strip() != b"]":
        return None
    cells = _cells(first["cells"])
    if not cells:
        return None
    separator = first["separator"]
    parse = partial(_parsed, cells=cells, space=separator[1:].decode(), whole=whole)
    try:
        blocks = list(in_threads(parse, _blocks(text, first.start("cells"), end, separator)))
    except (_NotUniform, pl.exceptions.PolarsError):
        return None
    fields = {}
    for key in dict.fromkeys(cell.key for cell in cells):
        own = [position for position, cell in enumerate(cells) if cell.key == key]
        in_order = [block[position] for position in own for block in blocks]
        fields[key] = np.concatenate(in_order).reshape(len(own), -1)
    return fields if all(np.isfinite(numbers).all() for numbers in fields.values()) else None
