"""Where a grid's header is, and where its data starts, judged from the first rows."""

import re
from collections.abc import Sequence

from ..core.cancellation import checkpoint
from ..core.labels import PAIRS, WORDS
from . import names
from .numerals import NO_NUMBER

Row = Sequence[str]
_NUMBER = re.compile(r"[-+−]?(\d[\d.,．]*+|[.,]\d++|inf|infinity)(e[-+]?\d++)?\s?%?", re.IGNORECASE)
_MOST_ABOVE = 3
"""How many rows with values, such as 'seed, 7', may stand above a header."""


def is_value(cell: str) -> bool:
    """Whether the cell is a number, or a yes-or-no word."""
    return bool(_NUMBER.fullmatch(cell)) or cell.casefold() in WORDS


def _is_missing(cell: str) -> bool:
    return cell.casefold() in NO_NUMBER


def _shape(cell: str) -> str:
    """The cell with each number as 0, so that 'q1' and 'q27' are alike."""
    return re.sub(r"\d+", "0", cell)


def known_names(row: Row) -> int:
    """How many of the cells are short names with a word that is known to give a column a role."""
    return sum(len(cell) < 80 and names.says(cell, names.KNOWN) and len(names.words(cell)) <= 4 for cell in row)


def counts_up(cells: Row) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(list(cells) == [str(first + i) for i in range(len(cells))] for first in (0, 1))


class FirstRows:
    """The first rows of a file. Their lower half is taken as data, and shows what each column holds."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        lower = rows[len(rows) // 2 :]
        body = [row for row in lower if any(map(is_value, row))] or lower
        self.columns = [[cell for cell in column if not _is_missing(cell)] for column in zip(*body, strict=True)]
        self.used = [j for j, cells in enumerate(self.columns) if 2 * len(cells) > len(body)] or [0]
        """The columns that most rows fill."""
        self.typed = {j for j, cells in enumerate(self.columns) if 0 < len(cells) <= 2 * sum(map(is_value, cells))}
        """The columns of numbers, or of yes-or-no words."""
        self.numeric = {j for j in self.typed if any(map(_NUMBER.fullmatch, self.columns[j]))}

    def find_header(self) -> tuple[int | None, int]:
        """The index of the header row, if there is one, and of the first row of data."""
        if not self.typed:
            return self._header_of_text()
        header = self._named_header()
        if header is not None:
            return header, self._start_below(header)
        start = next((i for i, row in enumerate(self.rows) if self._is_data(row)), 0)
        while start and self._is_incomplete_data(self.rows[start - 1]):
            start -= 1
        if start + 1 < len(self.rows) and self._numbers_the_columns(self.rows[start]):
            return start, start + 1
        return None, start

    def _start_below(self, header: int) -> int:
        """The first row of data, after this header and any row of units."""
        if header + 2 < len(self.rows) and self._is_units(self.rows[header + 1]):
            return header + 2
        return header + 1

    def _is_foreign(self, row: Row, j: int) -> bool:
        """Whether this is text in a column of values. 'y', 'true' and 'tp' are both names and labels."""
        cell = row[j]
        if _NUMBER.fullmatch(cell) or _is_missing(cell):
            return False
        if j in self.numeric or not is_value(cell):
            return True
        word = cell.casefold()
        column = set(map(str.casefold, self.columns[j]))
        return not any(word in pair and column & set(pair) for pair in PAIRS)

    def _is_like_column(self, row: Row, j: int) -> bool:
        return _shape(row[j]) in map(_shape, self.columns[j])

    def _is_full(self, row: Row) -> bool:
        return all(row[j] for j in self.used[1:] or self.used)  # the first column's name may be missing: an index

    def _is_data(self, row: Row) -> bool:
        has_value = any(is_value(row[j]) and not self._is_foreign(row, j) for j in self.typed)
        return has_value and (len(self.used) < 2 or sum(map(bool, row)) > 1)

    def _is_incomplete_data(self, row: Row) -> bool:
        """Whether this is a first row with values missing, which must not pass for a title."""
        text = [j for j, cell in enumerate(row) if cell and j not in self.typed]
        if any(self._is_foreign(row, j) for j in self.typed):
            return False
        return not text or any(self._is_like_column(row, j) for j in text)

    def _is_units(self, row: Row) -> bool:
        """Whether the row holds only units, such as '-, %' or ', cm', or is the rule under a Markdown header."""

        def is_unit(j: int, cell: str) -> bool:
            if j not in self.typed:
                return not re.search(r"\w", cell)
            return not re.search(r"\d\.\d", cell) and (len(self.used) > 1 or not cell[0].isalnum())

        cells = [(j, cell) for j, cell in enumerate(row) if cell not in ("", "-")]
        return all(not is_value(cell) and not _is_missing(cell) and is_unit(j, cell) for j, cell in cells)

    def _header_of_text(self) -> tuple[int | None, int]:
        """``find_header`` for class names or ids alone, where only a well-known name marks a header."""
        rows = self.rows
        first = next((i for i, row in enumerate(rows) if self._is_full(row)), 0)
        first = next((i for i, row in enumerate(rows[:5]) if self._is_full(row) and known_names(row)), first)
        cells = [(j, cell) for j, cell in enumerate(rows[first]) if cell]
        recurs = any(row[j] == cell for row in rows[first + 1 :] for j, cell in cells)
        named = any(known_names([cell]) and not self._is_like_column(rows[first], j) for j, cell in cells)
        if not named or recurs:
            return None, first
        return first, self._start_below(first)

    def _named_header(self) -> int | None:
        """The row that is most like a header, among those that come before much data; and of equals, the first."""
        merits = {}
        data_above = 0
        for index, row in enumerate(self.rows):
            checkpoint()
            foreign = [j for j in self.typed if self._is_foreign(row, j)]
            words = sum(j in self.numeric or not is_value(row[j]) for j in foreign)
            known = known_names([row[j] for j in foreign])
            if self._could_be_header(row, words=words, known=known, is_below_data=data_above > 0):
                merits[index] = (known_names(row), words, len(set(row)))
            elif self._is_data(row):
                data_above += 1
                if data_above > _MOST_ABOVE:
                    break
        return max(merits, key=lambda index: merits[index], default=None)

    def _could_be_header(self, row: Row, words: int, known: int, is_below_data: bool) -> bool:
        """Whether the row is a plausible header.

        ``words`` counts its cells that are text in a column of values, and ``known`` the well-known names among those.
        """
        if not self._is_full(row):
            return False
        if self._heads_an_index(row):
            return not is_below_data
        numerals = [row[j] for j in sorted(self.typed) if _NUMBER.fullmatch(row[j])]
        if is_below_data:  # then only well-known names will do
            return not numerals and words > 0 and known > 0 and known_names(row) >= min(2, len(self.used))
        if not numerals:
            return words > 0
        if len(numerals) > 1 and counts_up(numerals):  # such as "label,0,1,2"
            others = [row[j] for j in self.used if j not in self.typed and not self._is_like_column(row, j)]
            return words > 0 or known_names(others) > 0 or not row[self.used[0]]
        return known > 0

    def _heads_an_index(self, row: Row) -> bool:
        """Whether the row names every column but the only one of numbers, as pandas leaves its index unnamed."""
        index, *others = self.used
        return self.typed == {index} and not row[index] and any(not self._is_like_column(row, j) for j in others)

    def _numbers_the_columns(self, row: Row) -> bool:
        """Whether the row is 0, 1, ..., as pandas names a bare array's columns, after an empty cell for any index."""
        cells = [cell for cell in row if cell]
        if cells[0] != "0" or not counts_up(cells):
            return False
        if not row[self.used[0]] and len(cells) == len(self.used) - 1:
            return True
        decimals = sum(all(not cell.lstrip("-").isdigit() for cell in self.columns[j]) for j in self.numeric)
        return decimals >= min(2, len(cells))
