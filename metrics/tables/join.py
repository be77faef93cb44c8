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
from ..core.errors import InputError
from ..core.notes import Fix, Option
from ..core.text import counted, listing, quoted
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
    if len(table.columns) <= 1:
        return []
    headed = table.headed
    signs = {column: _id_sign(column, first=place == 0, headed=headed) for place, column in enumerate(table.columns)}
    return sorted((column for column in table.columns if signs[column]), key=lambda column: -signs[column])


def _id_sign(column: Column, first: bool, headed: bool) -> _IdSign:
    header = column.header
    words = names.words(header)
    if (names.says(header, _OTHER_ROLES) and "sample" not in words) or (column.is_numeric and not column.is_whole):
        return _IdSign.NONE
    if not header:
        is_index = first and (headed or (_distinct(column) and (not column.is_binary or _padded(column))))
        return _IdSign.INDEX if is_index else _IdSign.NONE
    if names.is_index(header):
        return _IdSign.INDEX
    if words and (words[-1] in names.ID or words[0] in names.ID):
        if _distinct(column):
            return _IdSign.NAMED_AND_DISTINCT
        return _IdSign.NAMED
    if words and set(words) <= names.ITEM:
        return _IdSign.DISTINCT if _distinct(column) else _IdSign.NAMED
    if _distinct(column) and not column.is_binary and (not column.is_numeric or header.casefold().endswith("id")):
        if first or column.is_numeric:
            return _IdSign.DISTINCT
        return _IdSign.DISTINCT_TEXT
    return _IdSign.NONE


def _distinct(column: Column) -> bool:
    """Whether nearly all of the first values differ."""
    sample = column.values.head(1000)
    return sample.n_unique() > 0.9 * len(sample)


def _padded(column: Column) -> bool:
    """Whether it has numbers with zeros in front, such as 007."""
    return bool(column.text.head(100).str.contains(r"^0\d+$").any())


def is_counter(column: Column) -> bool:
    """Whether the column is row numbers that pandas or R added, which say nothing that position does not."""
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
    namesakes = [(a, b) for a in ours for b in theirs if _same_header(a, b)]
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
    our_ids = id_columns(left)
    their_ids = id_columns(right)
    namesakes = [(a, b) for a in our_ids for b in their_ids if a.header and _same_header(a, b)]
    namesakes.sort(key=lambda pair: not (_distinct(pair[0]) and _distinct(pair[1])))  # the distinct ones first
    has_named_ids = bool(namesakes) and not names.is_index(namesakes[0][0].header)
    if not (has_named_ids or as_is):
        key = _unnamed_key(left, right)
        if key:
            return key
    if namesakes:
        ours, theirs = namesakes[0]
    elif our_ids and their_ids:
        ours = our_ids[0]
        theirs = their_ids[0]
    else:
        return None
    has_counter = is_counter(ours) or is_counter(theirs)
    if has_counter and len(left) == len(right) and not ours.text.sort().equals(theirs.text.sort()):
        return None  # one only counts its rows, and the other holds something else
    if ours.text.is_unique().all():
        return ours, theirs
    return _with_other_keys(left, right, ours, theirs)


def _same_header(one: Column, other: Column) -> bool:
    return names.words(one.header) == names.words(other.header)


def _with_other_keys(left: Table, right: Table, ours: Column, theirs: Column) -> tuple[Column, Column]:
    """Two id columns that repeat, each completed by the other columns that both files have, as a user is by an item."""

    def keys(table: Table, first: Column) -> dict[tuple[str, ...], Column]:
        return {
            names.words(column.header): column
            for column in table.columns
            if column is not first and _could_be_a_key(column)
        }

    def joined(first: Column, others: list[Column]) -> Column:
        parts = [column.complete_text() for column in (first, *others)]
        if not others:
            return first
        return replace(first, values=pl.select(pl.concat_str(parts, separator=" / ")).to_series())

    our_keys = keys(left, ours)
    their_keys = keys(right, theirs)
    shared = [key for key in our_keys if key in their_keys]
    return joined(ours, [our_keys[key] for key in shared]), joined(theirs, [their_keys[key] for key in shared])


def _as_ids(column: Column) -> Column:
    """The column as text with no gaps. pandas writes the id 7 as 7.0 once a column has held a missing value."""
    text = column.complete_text()
    if text[0].endswith(".0"):
        text = text.str.replace(r"^(\d+)\.0$", "$1")
    return replace(column, values=text)


def without_numbering(table: Table, rows: int) -> Table:
    """The table without its first row, if that only numbers the columns, and leaves exactly ``rows`` rows.

    pandas heads a bare array with 0, 1, ... Among whole numbers, only one row too many gives that away.
    """
    if len(table) != rows + 1 or table.headed:
        return table
    origin = table.columns[0].origin
    if origin.unit != "line" or any(column.text[0] != str(place) for place, column in enumerate(table.columns)):
        return table
    note = f"{table.name}: line {origin.lines[0]} was read as column numbers, since that leaves one label for each row."
    return table.take(np.arange(1, len(table))).noting(note)


def _check_each_id_once(column: Column) -> None:
    is_first = column.text.is_first_distinct()
    if not is_first.all():
        row = (~is_first).arg_true()[0]
        raise InputError(
            f"{column.where(row)}: the id {quoted(column.text[row])} appears a second time. "
            "Joining files needs each id once."
        )


def _notes_on_unmatched(column: Column, other: Column, drop: bool) -> list[str]:
    """A note on the column's ids that the other lacks. They are an error unless they may be dropped, and some match."""
    alone = column.text.filter(~column.text.is_in(other.text.implode()))
    if alone.is_empty():
        return []
    examples = listing(alone, len(alone))
    fact = f"{column.origin.file} has {counted(len(alone), 'id')} that {other.origin.file} lacks: {examples}."
    if len(alone) == len(column.text):
        raise InputError(f"{fact} Its own look like {listing(other.text.head(3))}. Write ids the same way in both.")
    if not drop:
        raise InputError(fact, Fix("Add them, or leave those rows out", Option.DROP_MISSING))
    return [f"{fact} Those rows are left out."]


def match_rows(ours: Column, theirs: Column, drop: bool = False) -> tuple[Array, Array, list[str]]:
    """The rows of each column that hold the same ids, in our order, and notes on any that were left out."""
    ours = _as_ids(ours)
    theirs = _as_ids(theirs)
    if ours.text.equals(theirs.text):
        return np.arange(len(ours.text)), np.arange(len(ours.text)), []
    _check_each_id_once(ours)
    _check_each_id_once(theirs)
    notes = _notes_on_unmatched(theirs, other=ours, drop=drop)
    notes += _notes_on_unmatched(ours, other=theirs, drop=drop)
    left = pl.DataFrame({"id": ours.text}).with_row_index("our_row")
    right = pl.DataFrame({"id": theirs.text}).with_row_index("their_row")
    both = left.join(right, on="id", maintain_order="left")
    return both["our_row"].to_numpy(), both["their_row"].to_numpy(), notes


def _check_gaps(one: Table, other: Table) -> None:
    """Raises an error if two single columns have empty lines in different places.

    There, an empty line may be a missing value, and one in each file would shift the rows unseen.
    """
    if len(one.columns) != 1 or len(other.columns) != 1:
        return
    origin = one.columns[0].origin
    our_gaps = np.diff(origin.lines) > 1
    their_gaps = np.diff(other.columns[0].origin.lines) > 1
    differs = our_gaps != their_gaps
    if our_gaps.any() and their_gaps.any() and differs.any():
        raise InputError(
            f"{one.name} and {other.name} have empty {origin.unit}s in different places, so their rows cannot be "
            f"matched after {origin.unit} {origin.lines[differs.argmax()]}. Fill them in, or add ids."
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
        is_shared = _could_be_a_key(ours) and _same_header(ours, theirs)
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
    label_ids, score_ids = ids
    if not (names.is_index(label_ids.header) and labels.headed):
        if any(column.name == label_ids.name for column in id_columns(labels)):
            return []
        undo = Fix("To match their rows by position, say so", Option.JOIN, "position")
        return [AppliedNote(f"{both} are joined on {quoted(label_ids.name)}.", undo)]
    # Saving a bare array numbers its rows from 0, whichever rows they are.
    if how is None and is_counter(label_ids) != is_counter(score_ids):
        counting = label_ids if is_counter(label_ids) else score_ids
        shuffled = score_ids if counting is label_ids else label_ids
        return [
            Doubt(
                f"The index of {shuffled.origin.file} is shuffled, but that of {counting.origin.file} only counts its "
                "rows, so the two may not name the same rows.",
                Fix("Match their rows by position", Option.JOIN, "position"),
                Fix("Join them on the index", Option.JOIN, "id"),
            )
        ]
    return [f"{both} were joined by their index columns, not by position."]


def _renamed(table: Table, name: str) -> Table:
    origin = replace(table.columns[0].origin, file=name)
    return replace(table, name=name, columns=tuple(replace(column, origin=origin) for column in table.columns))


def _with_unique_names(labels: Table, parts: Sequence[Table]) -> dict[Column, Column]:
    """Every column of these tables, in order, mapped to its copy in the joined table.

    A name that repeats gains its file's, except in a lone file of scores.
    """
    columns = [column for table in (labels, *parts) for column in table.columns]
    repeats = Counter(column.name for column in columns)
    titles = []
    for place, column in enumerate(columns):
        is_of_labels = place < len(labels.columns)
        if repeats[column.name] > 1 and (len(parts) > 1 or is_of_labels):
            titles.append(f"{column.name} ({stem(column.origin.file)})")
        else:
            titles.append(column.name)
    return {column: replace(column, name=title) for column, title in zip(columns, unique_names(titles), strict=True)}


def join(
    labels: Table,
    score_tables: Sequence[Table],
    drop_missing: bool = False,
    how: str | None = None,
    as_is: bool = False,
) -> Table:
    """One table of the labels and every score file, in the order of the labels. ``how`` is one of ``JOINS``."""
    if labels.name in (table.name for table in score_tables):  # from two folders
        labels = _renamed(labels, f"{labels.name} (labels)")
    if counts_up(score_tables[0].names):
        labels = without_numbering(labels, len(score_tables[0]))
    notes = [note for table in (labels, *score_tables) for note in table.notes]
    id_names = {(table.name, column.name) for table in (labels, *score_tables) for column in id_columns(table)}

    parts: list[Table] = []  # the score tables so far, row for row with the labels
    for table in score_tables:
        ids = shared_ids(labels, table, as_is=as_is and how != "id")
        if ids:
            id_names.add((labels.name, ids[0].name))
            id_names.add((table.name, ids[1].name))
        if not ids or how == "position":
            notes += _by_position(table, labels, how)
            parts.append(table)
            continue
        label_ids, score_ids = ids
        label_rows, score_rows, dropped = match_rows(label_ids, score_ids, drop=drop_missing)
        notes += dropped
        if (label_rows != score_rows).any():
            notes += _notes_on_ids(table, labels, ids, how)
        if len(label_rows) < len(labels):
            labels = labels.take(label_rows)
            parts = [part.take(label_rows) for part in parts]
        without_id = tuple(column for column in table.columns if column.name != score_ids.name)
        parts.append(replace(table, columns=without_id).take(score_rows))

    named = _with_unique_names(labels, parts)
    ids_first = dict.fromkeys([*id_columns(labels), *named])
    return Table(
        name=" and ".join(table.name for table in (*score_tables, labels)),
        columns=tuple(named.values()),
        notes=tuple(notes),
        sheets=next((table.sheets for table in (*score_tables, labels) if len(table.sheets) > 1), ()),
        label_file=labels.name,
        ids=tuple(named[column] for column in ids_first if (column.origin.file, column.name) in id_names),
        doubts=tuple(doubt for table in (labels, *score_tables) for doubt in table.doubts),
        damage=tuple(text for table in (labels, *score_tables) for text in table.damage),
    )
