"""A table as it was read: columns that remember where each value came from."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from ..core.arrays import Array, in_order
from ..core.cancellation import checkpoint
from ..core.doubts import Doubt
from ..core.errors import InputError
from ..core.labels import WITH_DIFFICULT, label_key
from ..core.limits import Limits
from ..core.text import listing, quoted
from .names import folded, words
from .numerals import MISSING, NO_NUMBER, AmbiguousNumber, parse_numbers

_FIRST_CELLS = 200
"""How many of a column's cells are looked at before the rest, to tell what it holds."""
_PLAIN_NUMBER = re.compile(r"-?[0-9]++(\.[0-9]*+)?(e[-+]?[0-9]++)?")


@dataclass(frozen=True, eq=False)
class RowOrigin:
    """Where a table's rows came from: the file, and each row's number there, shape (rows,)."""

    file: str
    unit: str
    """What the user's editor calls a row: line, row or record."""
    lines: Array
    decimal_comma: bool = False


@dataclass(frozen=True, eq=False)
class Column:
    """One column's values as they were read, with their readings as text and as numbers."""

    name: str
    """Unique in its table."""
    header: str
    """As the file has it, and empty if the file gives none."""
    values: pl.Series
    origin: RowOrigin
    items: pl.Series | None = None
    """Where each cell is a list: its items, as text."""
    literal: bool = False
    """Whether 'NA' and its like are values here, rather than ways of writing 'missing'."""

    def where(self, row: int) -> str:
        """A cell's file, line and column, for a message."""
        return f"{self.origin.file}, {self.origin.unit} {self.origin.lines[row]}, column {quoted(self.name)}"

    @property
    def place(self) -> str:
        return f"Column {quoted(self.name)} of {self.origin.file}"

    def take(self, rows: Array, origin: RowOrigin) -> Column:
        items = None if self.items is None else self.items.gather(rows)
        return replace(self, values=self.values.gather(rows), origin=origin, items=items)

    def holding(self, cells: list[str | None]) -> Column:
        """The same column with only these cells, which keeps none of its own in memory."""
        origin = replace(self.origin, lines=np.arange(len(cells)))
        return replace(self, values=pl.Series(cells, dtype=pl.String), origin=origin, items=None)

    @cached_property
    def text(self) -> pl.Series:
        """The values as text, with null for an empty cell."""
        checkpoint()
        if self.values.dtype.is_float():
            return self.values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        return self.values.cast(pl.String)

    @cached_property
    def numbers(self) -> Array:
        """The values as floats, with NaN for whatever is not a number."""
        checkpoint()
        try:
            if self.values.dtype == pl.String:
                floats = parse_numbers(self.values, self.origin.decimal_comma)
            else:
                floats = self.values.cast(pl.Float64)
        except AmbiguousNumber as error:
            raise InputError(f"{self.where(error.row)}: {quoted(self.values[error.row])} {error}") from None
        if self.values.dtype.is_float() or not (floats.abs() >= 2**53).any():
            return floats.to_numpy()
        # Large whole numbers could round to one float, and so lose their order.
        whole = self.values.cast(pl.Int128, strict=False)
        numbers = floats.to_numpy(writable=True)
        numbers[whole.is_not_null().to_numpy()] = in_order(np.array(whole.drop_nulls().to_list(), object))
        return numbers

    def missing_numbers(self) -> Array:
        """Which rows have no number. Text that is no way of writing 'missing' is an error."""
        missing = np.isnan(self.numbers)
        if missing.any() and self.values.dtype == pl.String:
            rows = np.flatnonzero(missing)
            wrong = rows[~self.values.gather(rows).fill_null("").str.to_lowercase().is_in(NO_NUMBER).to_numpy()]
            if len(wrong):
                if len(wrong) > 1:
                    more = f" ({len(wrong) - 1:,} more cells are like it)"
                else:
                    more = ""
                raise InputError(
                    f"{self.where(wrong[0])}: {quoted(self.values[int(wrong[0])])} is not a number{more}. "
                    "Correct it, or delete the row."
                )
        return missing

    def complete_numbers(self) -> Array:
        """The numbers, or an error if any is missing."""
        missing = self.missing_numbers()
        if missing.any():
            raise InputError(
                f"{self.where(int(missing.argmax()))}: the number is missing. Fill it in, or delete the row."
            )
        return self.numbers

    def complete_text(self) -> pl.Series:
        """The text, or an error if any cell is empty."""
        if self.text.null_count():
            row = self.text.is_null().arg_true()[0]
            raise InputError(f"{self.where(row)}: the value is missing. Fill it in, or delete the row.")
        return self.text

    @cached_property
    def _first_cells(self) -> list[str]:
        """The first cells of a column of text that are not empty."""
        filled = self.values.drop_nulls() if self.values.has_nulls() else self.values
        return filled.head(_FIRST_CELLS).to_list()

    @property
    def _has_few_cells(self) -> bool:
        """Whether those are all. Python then beats calls to Polars, which add up over hundreds of columns."""
        return self.values.dtype == pl.String and len(self.values) - self.values.null_count() <= _FIRST_CELLS

    @cached_property
    def spellings(self) -> list[str]:
        """The distinct values that are not missing, in the order of first appearance."""
        missing = [""] if self.literal else MISSING
        if self._has_few_cells:
            return [text for text in dict.fromkeys(self._first_cells) if text.lower() not in missing]
        distinct = self.text.drop_nulls().unique(maintain_order=True)
        return distinct.filter(~distinct.str.to_lowercase().is_in(missing)).to_list()

    @cached_property
    def _codes(self) -> tuple[dict[str, int], Array]:
        """A number for each spelling, and each row's number, which is -1 where the value is missing."""
        codes = self.text.cast(pl.Enum(self.spellings), strict=False).to_physical().cast(pl.Int32).fill_null(-1)
        return {spelling: code for code, spelling in enumerate(self.spellings)}, codes.to_numpy()

    @property
    def missing_text(self) -> Array:
        """Which rows are empty, or spell out that their value is missing."""
        return self._codes[1] < 0

    def among(self, spellings: Iterable[str]) -> Array:
        """Which rows have one of these spellings."""
        numbering, codes = self._codes
        wanted = [numbering[spelling] for spelling in spellings]
        if len(wanted) == 1:
            return codes == wanted[0]
        return np.isin(codes, wanted)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it is meant as numbers, a few bad cells aside."""
        if self.values.dtype != pl.String:
            return self.values.dtype.is_numeric()
        if all(map(_PLAIN_NUMBER.fullmatch, self._first_cells)):
            return bool(self._first_cells)
        sample = self.values.drop_nulls().head(_FIRST_CELLS)
        sample = sample.filter(~sample.str.to_lowercase().is_in(NO_NUMBER))
        if sample.is_empty():
            return False
        return 2 * parse_numbers(sample, decimal_comma=True, strict=False).null_count() <= len(sample)

    @cached_property
    def is_whole(self) -> bool:
        """Whether it is numeric, and every number in it is whole."""
        if not self.is_numeric:
            return False
        if self.values.dtype == pl.String:  # the usual scores and labels show without being parsed
            if re.fullmatch(r"-?0\.0*+[1-9][0-9]*+", self.values[0] or ""):
                return False
            if self._has_few_cells and all(cell.isascii() and cell.isdecimal() for cell in self._first_cells):
                return True
            first = set(self.values.head(_FIRST_CELLS).to_list())
            if first <= WITH_DIFFICULT and set(self.spellings) <= WITH_DIFFICULT:
                return True
        # The first rows go first, since they usually settle it.
        parts = (self.numbers[:_FIRST_CELLS], self.numbers)
        return all(np.all((part == np.floor(part)) | np.isnan(part)) for part in parts)

    @cached_property
    def is_binary(self) -> bool:
        """Whether it could be yes-or-no labels: one or two values, or VOC's -1, 0 and 1."""
        if len(set(self.values.head(_FIRST_CELLS).to_list())) > 24 or len(self.spellings) > 24:
            return False
        keys = set(map(label_key, self.spellings))
        return keys == WITH_DIFFICULT or (0 < len(keys) <= 2 and (self.is_whole or not self.is_numeric))

    @cached_property
    def is_probability(self) -> bool:
        return self.is_numeric and not self.is_whole and not ((self.numbers < 0) | (self.numbers > 1)).any()


@dataclass(frozen=True, eq=False)
class Table:
    """A file's columns, all of one length, with the reader's notes."""

    name: str
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    """The workbook's sheets, with the one that was read first."""
    plain_separator: str | None = None
    """Set when the file is a header and rows with nothing to tidy."""
    label_file: str | None = None
    ids: tuple[Column, ...] | None = None
    """For joined files: the columns that named rows in their own file."""
    doubts: tuple[Doubt, ...] = ()
    """Which sheet was meant, if several would do."""
    damage: tuple[str, ...] = ()
    """What was lost in saving the file. It does no harm in an unused column, and may explain a refusal."""

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @property
    def headed(self) -> bool:
        """Whether the file names any column."""
        return any(column.header for column in self.columns)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def _named(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def column(self, name: str) -> Column:
        """The column of this name, or the only one with a looser spelling of it. Raises an error if there is none."""
        if name in self._named:
            return self._named[name]
        found = [column for column in self.columns if folded(column.name) in (folded(name), f"column {name}")]
        found = found or [column for column in self.columns if words(name) and words(column.name) == words(name)]
        if len(found) != 1:
            raise InputError(
                f"{self.name} has no column {quoted(name)}. Its columns are {listing(self.names, most=20)}."
            )
        return found[0]

    def preview(self, rows: int = 5) -> Table:
        """The table with just its first rows, as text."""
        firsts = pl.DataFrame([column.values.head(rows).alias(column.name) for column in self.columns]).cast(pl.String)
        columns = tuple(column.holding(firsts[column.name].to_list()) for column in self.columns)
        return replace(self, columns=columns, ids=None)

    def take(self, rows: Array) -> Table:
        """The rows at these indices, which keep their line numbers."""
        origins = {column.origin for column in self.columns}
        taken = {origin: replace(origin, lines=origin.lines[rows]) for origin in origins}
        columns = tuple(column.take(rows, taken[column.origin]) for column in self.columns)
        ids = None
        if self.ids is not None:
            ids = tuple(columns[self.columns.index(column)] for column in self.ids)
        return replace(self, columns=columns, ids=ids, plain_separator=None)

    def noting(self, *notes: str) -> Table:
        """The same table with more notes."""
        return replace(self, notes=(*self.notes, *notes))


def check_size(name: str, rows: int, columns: int, limits: Limits) -> None:
    """Raises an error if a table of this shape is over a limit."""
    limits.check("rows", rows, name)
    limits.check("columns", columns, name)
    limits.check("cells", rows * columns, name)


def make_table(origin: RowOrigin, headers: Sequence[str], columns: Sequence[pl.Series]) -> Table:
    """A table of these columns, uniquely named. Those with neither a header nor a value are padding, and go."""
    headers = [header.strip() for header in headers]
    kept = [(h, values) for h, values in zip(headers, columns, strict=True) if h or values.null_count() < len(values)]
    if not kept or not len(origin.lines):
        raise InputError(f"{origin.file} has no rows of data. Add them below the column names.")
    names = unique_names(header or f"column {place}" for place, (header, _) in enumerate(kept, 1))
    return Table(origin.file, tuple(_column(name, *pair, origin) for name, pair in zip(names, kept, strict=True)))


def _column(name: str, header: str, values: pl.Series, origin: RowOrigin) -> Column:
    column = Column(name, header, values, origin)
    if isinstance(values.dtype, pl.List):
        return with_items(column, values)
    return column


def with_items(column: Column, items: pl.Series) -> Column:
    """A column of lists of text. As plain text, its items have semicolons between them."""
    return replace(column, values=trimmed(items.list.join(";")), items=items)


@contextmanager
def explained(tables: Iterable[Table]) -> Iterator[None]:
    """A context in which any refusal is made to begin with the damage that these tables have."""
    try:
        yield
    except InputError as error:
        damage = " ".join(text for table in tables for text in table.damage)
        if not damage:
            raise
        raise InputError(f"{damage} {error.note}") from None


def unique_names(names: Iterable[str]) -> list[str]:
    """The names, with ' (2)', ' (3)' and so on after each repeat."""
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        while seen[name]:
            seen[name] += 1
            name = f"{name} ({seen[name]})"
        seen[name] += 1
        result.append(name)
    return result


def trimmed(values: pl.Series) -> pl.Series:
    """Text without its padding, and with null for an empty cell. Other types are left as they are."""
    if values.dtype != pl.String:
        return values
    return values.str.strip_chars().replace("", None)
