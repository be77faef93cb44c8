"""Putting files side by side: by id where both have one, else by position."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum, auto
from itertools import product

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..core.doubts import AppliedNote, Doubt
from ..core.errors import Fix, InputError, Option, counted, listing, quoted
from . import names
from .header import counts_up
from .source import stem
from .table import Column, Table, unique_names

_OTHER_ROLES = names.LABEL | names.SCORE | names.CLASS | names.PREDICTION

_MOST_KEYS = 30
"""Only a table's first columns are searched for a key that is not named as one."""
JOINS = ("id", "position")


class _IdSign(IntEnum):
    """How sure it is that a column names rows."""

    NONE = 0
    DISTINCT_TEXT = auto()
    INDEX = auto()
    NAMED = auto()
    DISTINCT = auto()
    NAMED_AND_DISTINCT = auto()


def id_columns(table: Table) -> list[Column]:
    """The columns that name rows, the likeliest first."""
    if table.ids is not None:
        return list(table.ids)
    columns, headed = table.columns if len(table.columns) > 1 else (), table.headed
    signs = {column: _id_sign(column, place == 0, headed) for place, column in enumerate(columns)}
    return sorted((column for column in columns if signs[column]), key=lambda column: -signs[column])


def _id_sign(column: Column, first: bool, headed: bool) -> _IdSign:
    header, words = column.header, names.words(column.header)
    if (names.says(header, _OTHER_ROLES) and "sample" not in words) or (column.is_numeric and not column.is_whole):
        return _IdSign.NONE
    if not header:
        is_index = first and (headed or (_distinct(column) and (not column.is_binary or _padded(column))))
        return _IdSign.INDEX if is_index else _IdSign.NONE
    if names.is_index(header):
        return _IdSign.INDEX
    if words and (words[-1] in names.ID or words[0] in names.ID):
        return _IdSign.NAMED_AND_DISTINCT if _distinct(column) else _IdSign.NAMED
    if words and set(words) <= names.ITEM:
        return _IdSign.DISTINCT if _distinct(column) else _IdSign.NAMED
    if _distinct(column) and not column.is_binary and (not column.is_numeric or header.casefold().endswith("id")):
        return _IdSign.DISTINCT if first or column.is_numeric else _IdSign.DISTINCT_TEXT
    return _IdSign.NONE


def _distinct(column: Column) -> bool:
    sample = column.values.head(1000)
    return sample.n_unique() > 0.9 * len(sample)


def _padded(column: Column) -> bool:
    return bool(column.text.head(100).str.contains(r"^0\d+$").any())


def is_counter(column: Column) -> bool:
    """Row numbers that pandas or R added, which say nothing that position does not."""
    if not (names.is_index(column.header) and column.is_whole) or _padded(column):
        return False
    return column.numbers[0] in (0, 1) and bool((np.diff(column.numbers) == 1).all())


def _could_be_a_key(column: Column) -> bool:
    is_plain = bool(column.header) and not names.is_index(column.header)
    has_a_role = names.says(column.header, names.LABEL | names.SCORE | names.PREDICTION | {"y"})
    return is_plain and not has_a_role and (column.is_whole or not column.is_numeric)


def _is_a_key(ours: Column, theirs: Column) -> bool:
    """Whether each names every row of its table once, and the two mostly hold the same values."""
    if ours.is_binary or ours.text.null_count() or theirs.text.null_count():
        return False
    if not (ours.text.is_unique().all() and theirs.text.is_unique().all()):
        return False
    shared = ours.text.is_in(theirs.text.implode()).sum()
    return bool(2 * shared > min(len(ours.text), len(theirs.text)))


def _unnamed_key(left: Table, right: Table) -> tuple[Column, Column] | None:
    """A key whose name does not say so, such as whole numbers called 'customer', or those with a month."""
    ours = [column for column in left.columns[:_MOST_KEYS] if _could_be_a_key(column)]
    theirs = [column for column in right.columns[:_MOST_KEYS] if _could_be_a_key(column)]
    namesakes = [(a, b) for a in ours for b in theirs if names.words(a.header) == names.words(b.header)]
    candidates = list(namesakes)
    if len(namesakes) > 1:
        with suppress(InputError):  # a column with empty cells is no part of a key
            candidates.append(_with_other_keys(left, right, *namesakes[0]))
    if len(left) >= 10:  # among fewer rows, columns of different names could share their values by chance
        candidates += product(filter(_could_name_rows, ours), filter(_could_name_rows, theirs))
    return next((pair for pair in candidates if _is_a_key(*pair)), None)


def _could_name_rows(column: Column) -> bool:
    return _distinct(column) and not names.says(column.header, names.RANK)


def shared_ids(left: Table, right: Table, as_is: bool = False) -> tuple[Column, Column] | None:
    """The columns by which two tables' rows are matched. With ``as_is``, only those that pass for ids on their own."""
    ours, theirs = id_columns(left), id_columns(right)
    pairs = [(a, b) for a in ours for b in theirs if a.header and names.words(a.header) == names.words(b.header)]
    pairs.sort(key=lambda pair: not (_distinct(pair[0]) and _distinct(pair[1])))
    has_named_ids = bool(pairs) and not names.is_index(pairs[0][0].header)
    key = None if has_named_ids or as_is else _unnamed_key(left, right)
    if key:
        return key
    if not pairs and ours and theirs:
        pairs = [(ours[0], theirs[0])]
    if not pairs:
        return None
    a, b = pairs[0]
    if (is_counter(a) or is_counter(b)) and len(left) == len(right) and not a.text.sort().equals(b.text.sort()):
        return None
    return (a, b) if a.text.is_unique().all() else _with_other_keys(left, right, a, b)


def _with_other_keys(left: Table, right: Table, ours: Column, theirs: Column) -> tuple[Column, Column]:
    """Where an id repeats, the other columns that both files have complete it, as with a user and an item."""

    def keys(table: Table, first: Column) -> dict[tuple[str, ...], Column]:
        return {
            names.words(column.header): column
            for column in table.columns
            if column is not first and _could_be_a_key(column)
        }

    def joined(first: Column, others: list[Column]) -> Column:
        parts = [column.complete_text() for column in (first, *others)]
        return replace(first, values=pl.select(pl.concat_str(parts, separator=" / ")).to_series()) if others else first

    a, b = keys(left, ours), keys(right, theirs)
    shared = [key for key in a if key in b]
    return joined(ours, [a[key] for key in shared]), joined(theirs, [b[key] for key in shared])


def _as_ids(column: Column) -> Column:
    """pandas writes the id 7 as 7.0 once a column has held a missing value."""
    text = column.complete_text()
    return replace(column, values=text.str.replace(r"^(\d+)\.0$", "$1") if text[0].endswith(".0") else text)


def without_numbering(table: Table, rows: int) -> Table:
    """pandas heads a bare array with 0, 1, ... Among whole numbers, only one row too many gives that away."""
    if len(table) != rows + 1 or table.headed:
        return table
    origin = table.columns[0].origin
    if origin.unit != "line" or any(column.text[0] != str(place) for place, column in enumerate(table.columns)):
        return table
    note = f"{table.name}: line {origin.lines[0]} was read as column numbers, since that leaves one label for each row."
    return table.take(np.arange(1, len(table))).noting(note)


def match_rows(ours: Column, theirs: Column, drop: bool = False) -> tuple[Array, Array, list[str]]:
    """The rows of each column that hold the same ids, in our order, and notes on any that were left out."""
    ours, theirs = _as_ids(ours), _as_ids(theirs)
    if ours.text.equals(theirs.text):
        return np.arange(len(ours.text)), np.arange(len(ours.text)), []
    for column in (ours, theirs):
        if not (first := column.text.is_first_distinct()).all():
            row = (~first).arg_true()[0]
            raise InputError(
                f"{column.where(row)}: the id {quoted(column.text[row])} appears a second time. "
                "Joining files needs each id once."
            )
    notes = []
    for column, other in ((theirs, ours), (ours, theirs)):
        alone = column.text.filter(~column.text.is_in(other.text.implode()))
        if len(alone):
            count, examples = counted(len(alone), "id"), listing(alone, len(alone))
            fact = f"{column.origin.file} has {count} that {other.origin.file} lacks: {examples}."
            if len(alone) == len(column.text):
                raise InputError(
                    f"{fact} Its own look like {listing(other.text.head(3))}. Write ids the same way in both."
                )
            if not drop:
                raise InputError(fact, Fix("Add them, or leave those rows out", Option.DROP_MISSING))
            notes.append(f"{fact} Those rows are left out.")
    left, right = (
        pl.DataFrame({"id": column.text}).with_row_index(side) for column, side in ((ours, "a"), (theirs, "b"))
    )
    both = left.join(right, on="id", maintain_order="left")
    return both["a"].to_numpy(), both["b"].to_numpy(), notes


def _check_gaps(one: Table, other: Table) -> None:
    """In a single column, an empty line may be a missing value. One in each file would shift the rows unseen."""
    if len(one.columns) == len(other.columns) == 1:
        ours, theirs = (np.diff(table.columns[0].origin.lines) > 1 for table in (one, other))
        if ours.any() and theirs.any() and (ours != theirs).any():
            origin = one.columns[0].origin
            raise InputError(
                f"{one.name} and {other.name} have empty {origin.unit}s in different places, so their rows cannot be "
                f"matched after {origin.unit} {origin.lines[(ours != theirs).argmax()]}. Fill them in, or add ids."
            )


def _by_position(table: Table, labels: Table, how: str | None) -> list[str]:
    """Check that the rows can be matched by position, and give the notes on doing so."""
    if len(table) != len(labels):
        raise InputError(
            f"{table.name} has {counted(len(table), 'row')} and {labels.name} has {len(labels):,}. "
            "Give one label for each row of scores, or give both files an id column."
        )
    _check_gaps(table, labels)
    if how == "position":
        return [f"The rows of {table.name} and {labels.name} are matched by position."]
    if how == "id":
        raise InputError(f"{table.name} and {labels.name} share no id column. Give both one, or join by position.")
    for ours, theirs in product(table.columns[:_MOST_KEYS], labels.columns[:_MOST_KEYS]):
        is_shared = _could_be_a_key(ours) and names.words(ours.header) == names.words(theirs.header)
        if is_shared and not ours.text.equals(theirs.text) and ours.text.sort().equals(theirs.text.sort()):
            fact = (
                f"{table.name} and {labels.name} have {quoted(ours.name)} in different orders, and no id to join on. "
                "Give both files an id column."
            )
            return [Doubt(fact, Fix("Match their rows by position all the same", Option.JOIN, "position"))]
    return [f"{table.name} and {labels.name} share no id column, so their rows are matched by position."]


def _notes_on_ids(table: Table, labels: Table, ids: tuple[Column, Column], how: str | None) -> list[str]:
    """Notes on joining two tables whose ids are not in the same order."""
    both = f"{table.name} and {labels.name}"
    if not (names.is_index(ids[0].header) and labels.headed):
        if any(column.name == ids[0].name for column in id_columns(labels)):
            return []
        undo = Fix("To match their rows by position, say so", Option.JOIN, "position")
        return [AppliedNote(f"{both} are joined on {quoted(ids[0].name)}.", undo)]
    # Saving a bare array numbers its rows from 0, whichever rows they are.
    if how is None and is_counter(ids[0]) != is_counter(ids[1]):
        counting, shuffled = ids if is_counter(ids[0]) else ids[::-1]
        return [
            Doubt(
                f"The index of {shuffled.origin.file} is shuffled, but that of {counting.origin.file} only counts its "
                "rows, so the two may not name the same rows.",
                Fix("Match their rows by position", Option.JOIN, "position"),
                Fix("Join them on the index", Option.JOIN, "id"),
            )
        ]
    return [f"{both} were joined by their index columns, not by position."]


def join(
    labels: Table,
    score_tables: Sequence[Table],
    drop_missing: bool = False,
    how: str | None = None,
    as_is: bool = False,
) -> Table:
    """One table of the labels and every score file, in the order of the labels. ``how`` is one of ``JOINS``."""
    parts: list[Table] = []
    if labels.name in (table.name for table in score_tables):  # from two folders
        name = f"{labels.name} (labels)"
        origin = replace(labels.columns[0].origin, file=name)
        labels = replace(labels, name=name, columns=tuple(replace(c, origin=origin) for c in labels.columns))
    if counts_up(score_tables[0].names):
        labels = without_numbering(labels, len(score_tables[0]))
    notes = [note for table in (labels, *score_tables) for note in table.notes]
    id_names = {(t.name, column.name) for t in (labels, *score_tables) for column in id_columns(t)}
    for table in score_tables:
        ids = shared_ids(labels, table, as_is and how != "id")
        if ids:
            id_names.add((labels.name, ids[0].name))
            id_names.add((table.name, ids[1].name))
        if ids and how != "position":
            ours, theirs, dropped = match_rows(*ids, drop_missing)
            notes += dropped
            if (ours != theirs).any():
                notes += _notes_on_ids(table, labels, ids, how)
            if len(ours) < len(labels):
                labels, parts = labels.take(ours), [part.take(ours) for part in parts]
            table = replace(table, columns=tuple(c for c in table.columns if c.name != ids[1].name)).take(theirs)
        else:
            notes += _by_position(table, labels, how)
        parts.append(table)
    columns = [column for table in (labels, *parts) for column in table.columns]
    repeats = Counter(column.name for column in columns)
    titles = unique_names(
        f"{column.name} ({stem(column.origin.file)})"
        if repeats[column.name] > 1 and (len(parts) > 1 or place < len(labels.columns))
        else column.name
        for place, column in enumerate(columns)
    )
    named = {column: replace(column, name=title) for column, title in zip(columns, titles, strict=True)}
    ids_first = dict.fromkeys([*id_columns(labels), *columns])
    return Table(
        " and ".join(table.name for table in (*score_tables, labels)),
        tuple(named.values()),
        tuple(notes),
        sheets=next((table.sheets for table in (*score_tables, labels) if len(table.sheets) > 1), ()),
        label_file=labels.name,
        ids=tuple(named[column] for column in ids_first if (column.origin.file, column.name) in id_names),
        doubts=tuple(doubt for table in (labels, *score_tables) for doubt in table.doubts),
        damage=tuple(text for table in (labels, *score_tables) for text in table.damage),
    )
