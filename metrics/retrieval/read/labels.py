"""Each vector's class and camera, from beside it or from a file of their own."""

from dataclasses import replace

import numpy as np
import polars as pl

from ...core.arrays import Array
from ...core.doubts import Doubt
from ...core.errors import InputError
from ...core.limits import Limits
from ...core.text import counted, listing, quoted
from ...tables import names
from ...tables.delimited import read_delimited
from ...tables.dialect import ONE_COLUMN, choose_separator, first_lines
from ...tables.forms import Content, TextContent, as_table, read_content
from ...tables.header import counts_up, is_value, known_names
from ...tables.join import id_columns, is_counter, match_rows, shared_ids, without_numbering
from ...tables.source import Source
from ...tables.table import Column, Table

CAMERA = names.vocabulary("camera cameras cam cams camid camids")


def label_column(table: Table) -> Column | None:
    """The column whose header says that it holds the classes, or None. Several must agree with each other."""
    named = [column for column in table.columns if names.says(column.header, names.LABEL | names.CLASS)]
    named = [column for column in named if column.is_whole or not column.is_numeric]
    if not named:
        return None
    likelier = [
        column
        for column in named
        if not names.says(column.header, names.PREDICTION) and names.words(column.header) != ("y",)
    ]
    named = likelier or named
    if not all(_same_classes(named[0], column) for column in named[1:]):
        raise InputError(f"In {table.name}, the labels could be {listing(column.name for column in named)}. Keep one.")
    return named[0]


def _same_classes(one: Column, other: Column) -> bool:
    """Whether the columns' values pair off one to one, as a class's number and its name do."""
    return pl.DataFrame({"a": one.text, "b": other.text}).n_unique() == one.text.n_unique() == other.text.n_unique()


def row_ids(table: Table) -> list[Column]:
    """The columns that identify the vectors.

    In a headerless table of numbers, the first column is a dimension, unless it counts the rows.
    """
    headed = table.headed
    return [
        column
        for column in id_columns(table)
        if headed or not column.is_numeric or (len(table) > 3 and is_counter(column))
    ]


def only_repeating(table: Table) -> Column | None:
    """The one column whose values repeat, if there is just one and it could hold classes."""
    repeating = [column for column in table.columns if not column.text.is_unique().all()]
    if len(repeating) == 1 and (repeating[0].is_whole or not repeating[0].is_numeric):
        return repeating[0]
    return None


def _label_table(content: Content, limits: Limits) -> Table:
    """A file of labels as a table.

    Lines that repeat, with no header to split them, are whole class names, spaces and commas included.
    """
    if isinstance(content, TextContent):
        lines = list(first_lines(content.content).values())
        separator = choose_separator(lines)
        fields = [field.strip() for line in lines[:1] for field in line.split(separator)]
        is_header = len(fields) > 1 and known_names(fields) > 0 and lines.count(lines[0]) == 1
        if len(set(lines)) < len(lines) and not is_header and not all(map(is_value, fields)):
            return read_delimited(content.name, content.content, limits, ONE_COLUMN).noting(*content.notes)
    return as_table(content, limits)


def _joined_on_ids(labels: Table, vectors: Table) -> Table | None:
    """The labels' rows in the order of the vectors', or None if the tables share no id."""
    if not row_ids(vectors):
        return None
    shared = shared_ids(vectors, labels)
    if not shared:
        return None
    vector_ids, label_ids = shared
    _, label_rows, _ = match_rows(vector_ids, label_ids)
    joined = labels.take(label_rows)
    if names.is_index(label_ids.header) and labels.headed and is_counter(vector_ids) != is_counter(label_ids):
        fact = (
            f"Of {vectors.name} and {labels.name}, one has a shuffled index and the other only counts its rows. "
            "If their rows go together by position, save both without an index."
        )
        return joined.noting(Doubt(fact, plain="Join them on the index"))
    return joined


def _row_for_row(labels: Table, vectors: Table | None, count: int) -> Table:
    """The labels lined up with ``count`` vectors: by a shared id, or else by position, without any stray header."""
    if vectors is not None:
        joined = _joined_on_ids(labels, vectors)
        if joined is not None:
            return joined
    if vectors is not None and counts_up(vectors.names):
        labels = without_numbering(labels, count)
    last = labels.columns[-1]
    if len(labels) == count + 1 and not (last.header or last.is_numeric) and (last.text == last.text[0]).sum() == 1:
        note = f"The first line of {labels.name}, {quoted(last.text[0])}, is read as its header."
        return labels.take(np.arange(1, len(labels))).noting(note)
    return labels


def for_each_vector(
    source: Source, what: str, name: str, vectors: Table | None, count: int, limits: Limits, encoding: str | None
) -> Table:
    """Reads a file of labels or cameras, in the order of the ``count`` vectors in the file ``name``."""
    content = read_content(source, limits, encoding=encoding)
    table = _row_for_row(_label_table(content, limits), vectors, count)
    if len(table) == count:
        return table
    message = (
        f"{name} has {counted(count, 'vector')}, and {table.name} has {counted(len(table), what)}. "
        f"Give one {what} for each vector, with vectors as rows."
    )
    first = table.columns[-1]
    if len(table) > count and first.text[0] and (first.text == first.text[0]).sum() == 1:
        message += (
            f" If {quoted(first.text[0])}, on {first.origin.unit} {first.origin.lines[0]}, is a title, delete it."
        )
    raise InputError(message)


def label_of_own_file(labels: Table) -> Column:
    """The classes in a file of labels: from one-hot columns, or the column named so, or the only one that could be."""
    ids = id_columns(labels)
    others = [column for column in labels.columns if column not in ids and not names.says(column.header, CAMERA)]
    if len(others) > 1 and all(column.is_whole for column in others):
        flags = np.column_stack([column.numbers for column in others])
        if np.isin(flags, (0, 1)).all() and (flags.sum(axis=1) == 1).all():  # one-hot
            class_names = pl.Series([column.name for column in others])
            return replace(others[0], values=class_names.gather(flags.argmax(axis=1)))
    label = label_column(labels)
    if label is None:
        label = others[0] if len(others) == 1 else only_repeating(labels)
    if label is None:
        raise InputError(
            f"{labels.name} has the columns {listing(labels.names)}. Name the one with the classes 'label'."
        )
    return label


def camera_of_own_file(cameras: Table) -> Array:
    """Each vector's camera as text, shape (vectors,). The cameras may be one column of the labels' file."""
    named = [column for column in cameras.columns if names.says(column.header, CAMERA)]
    others = named or [column for column in cameras.columns if column not in id_columns(cameras)]
    if len(others) != 1:
        raise InputError(f"{cameras.name} has the columns {listing(cameras.names)}. Name the cameras' one 'camera'.")
    column = others[0]
    text = column.complete_text()
    if column.missing_text.any():
        row = int(column.missing_text.argmax())
        raise InputError(f"{column.where(row)}: {quoted(text[row])} names no camera. Fill it in.")
    return text.to_numpy()
