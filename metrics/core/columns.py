"""The user's other columns, which follow their rows into every subset without being copied."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from .arrays import Array
from .lazy_import import pl


@dataclass(frozen=True, eq=False)
class UserColumn:
    """One whole column, with the forms of it that are worked out once and shared by every subset."""

    name: str
    values: pl.Series

    @cached_property
    def text(self) -> pl.Series:
        """The values as trimmed text. An empty cell is empty text."""
        return self.values.cast(pl.String).str.strip_chars().fill_null("")

    @cached_property
    def spellings(self) -> pl.Series:
        """The distinct texts, in the order of first appearance."""
        return self.text.unique(maintain_order=True)

    @cached_property
    def codes(self) -> Array:
        """Each row's place among the spellings."""
        return self.text.cast(pl.Enum(self.spellings)).to_physical().cast(pl.Int32).to_numpy()


@dataclass(frozen=True, eq=False)
class UserColumns:
    """Some rows of several columns, by name."""

    whole: Mapping[str, UserColumn] = field(default_factory=dict)
    rows: Array | None = None
    """Which of the whole columns' rows these are, if not all."""

    @classmethod
    def of(cls, columns: Mapping[str, pl.Series]) -> UserColumns:
        return cls({name: UserColumn(name, values) for name, values in columns.items()})

    def __iter__(self) -> Iterator[str]:
        return iter(self.whole)

    def __len__(self) -> int:
        return len(self.whole)

    def text(self, name: str) -> pl.Series:
        """These rows of a column, as text."""
        text = self.whole[name].text
        return text if self.rows is None else text.gather(self.rows)

    def own(self, whole: Array) -> Array:
        """These rows' part of something that was worked out for a whole column."""
        return whole if self.rows is None else whole[self.rows]

    def take(self, rows: Array) -> UserColumns:
        """The rows at these positions among this one's own."""
        if not self.whole:
            return self
        if self.rows is None:
            return UserColumns(self.whole, rows)
        return UserColumns(self.whole, self.rows[rows])

    def only(self, names: Collection[str]) -> UserColumns:
        return UserColumns({name: column for name, column in self.whole.items() if name in names}, self.rows)

    def numbering(self, name: str) -> UserColumns:
        """With a number in place of each of that column's values, if there is such a column. An empty cell stays so."""
        if name not in self.whole:
            return self
        column = self.whole[name]
        numbers = pl.Series(column.codes + 1).set(column.text == "", None)
        return UserColumns({**self.whole, name: UserColumn(name, numbers)}, self.rows)

    def settled(self) -> UserColumns:
        """With the other rows gone, so that they shape no bins and reach no link."""
        if self.rows is None:
            return self
        return UserColumns.of({name: column.values.gather(self.rows) for name, column in self.whole.items()})
