"""Tables whose columns have no known names. The user points at them, as in ``image=1,class=6,xmin=2,…``."""

from collections.abc import Mapping
from dataclasses import replace

from ....core.errors import InputError
from ....core.notes import Fix, Note, Option
from ....core.text import counted, listing, quoted
from ....tables.table import Column, Table

BOX_ROLES = {
    "xyxy": ("xmin", "ymin", "xmax", "ymax"),
    "xywh": ("left", "top", "width", "height"),
    "cxcywh": ("cx", "cy", "width", "height"),
}
_ROLES = ("image", "class", "score", "bbox", *dict.fromkeys(role for roles in BOX_ROLES.values() for role in roles))
_MOST_LISTED = 20


class ColumnsNeeded(Note):
    """Says that a file's columns must be pointed at, and has what the app needs to offer them."""

    titles: list[str]
    """Each column's name and first value."""
    guess: dict[str, int]
    """By role, the number of the column whose name suggests it, from 1."""


def as_option(roles: Mapping[str, int]) -> str:
    """Return the text that gives these columns their roles, as ``pointed_at`` takes it."""
    return ",".join(f"{role}={number}" for role, number in roles.items())


def _title(column: Column) -> str:
    """Its first value, after its name. Of a long path into nested JSON, only the end is kept."""
    first = next(iter(column.text.drop_nulls()), "")
    name = column.header if len(column.header) < 20 else column.header.rpartition(".")[2]
    return f"{name} ({quoted(first)})" if name else quoted(first)


def columns_needed(table: Table, guess: Mapping[str, Column], lacking: str, is_truth: bool) -> InputError:
    """The refusal of a table, which says what was found and what would be read. ``lacking`` may be empty."""
    titles = [_title(column) for column in table.columns]
    listed = ", ".join(f"{number}. {title}" for number, title in enumerate(titles[:_MOST_LISTED], 1))
    if not table.headed:
        fact = f"{table.name} has no header, and its {counted(len(titles), 'column')} are in no order that is known"
    elif lacking:
        fact = f"{table.name} has no column for {lacking} under a known name"
    else:
        fact = f"{table.name} is nested in no way that is known, but has a list of what could be objects"
    numbers = {role: table.columns.index(column) + 1 for role, column in guess.items() if column in table.columns}
    is_complete = "image" in numbers and any(numbers.keys() >= set(roles) for roles in BOX_ROLES.values())
    option = Option.TRUTH_COLUMNS if is_truth else Option.COLUMNS
    if is_complete:
        fix = Fix("Their names suggest these roles, which you can confirm or correct", option, as_option(numbers))
    else:
        fix = Fix("If it has a row for each box, point at its columns, as in image=1,class=2,xmin=3,…", option)
    if len(titles) > _MOST_LISTED:
        listed += ", …"
    note = ColumnsNeeded(f"{fact}: {listed}.", fix)
    note.titles = titles
    note.guess = numbers
    return InputError(note, option)


def pointed_at(table: Table, columns: str) -> Table:
    """Only the columns that are pointed at, by number or by name, each under its role."""
    chosen = {}
    for entry in columns.split(","):
        role, _, which = (part.strip() for part in entry.partition("="))
        if role not in _ROLES or not which or role in chosen:
            raise InputError(
                f"{quoted(entry)} does not point at a column. Give ROLE=COLUMN once for each role, "
                f"among {listing(_ROLES, most=20)}."
            )
        is_number = which.isdecimal() and 1 <= int(which[:9]) <= len(table.columns)
        column = table.columns[int(which) - 1] if is_number else table.column(which)
        chosen[role] = replace(column, header=role)
    return replace(table, columns=tuple(chosen.values()), ids=None)
