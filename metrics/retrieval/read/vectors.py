"""Embeddings and their labels, from NumPy files or tables."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from ...core.arrays import Array
from ...core.errors import Cure, InputError, Option, counted, listing, quoted
from ...core.labels import label_key
from ...core.limits import Limits
from ...tables import names
from ...tables.binary import table_of_arrays
from ...tables.delimited import read_delimited
from ...tables.dialect import ONE_COLUMN, choose_separator, first_lines
from ...tables.forms import Arrays, Content, Text, as_table, read_content
from ...tables.header import counts_up, is_value, known_names
from ...tables.join import id_columns, is_counter, match_rows, shared_ids, without_numbering
from ...tables.lists import families
from ...tables.source import Source
from ...tables.table import Column, Table, explained
from ...tables.wrapped import cut_short
from ..embeddings import Embeddings, Vectors


class Side(NamedTuple):
    vectors: Source
    labels: Source | None = None
    """If the vectors' file does not hold them itself."""
    cameras: Source | None = None


def read_embeddings(
    queries: Side, gallery: Side | None, distance: str, limits: Limits, encoding: str | None = None
) -> Embeddings:
    own = _vectors(*queries, limits, encoding)
    other = None if gallery is None else _vectors(*gallery, limits, encoding)
    sizes = len(own.values), len((other or own).values)
    limits.check("pairs", sizes[0] * sizes[1], f"{own.name}, at {sizes[0]:,} × {sizes[1]:,},")
    return Embeddings(own.name, own, other, distance, label_key)


def names_vectors(table: Table) -> bool:
    """Whether its columns are named as a vector's, with no score beside them."""
    if any(names.says(column.header, names.SCORE | names.PREDICTION | {"rank"}) for column in table.columns):
        return False
    lengthy = {name: members for name, members in families(table.columns).items() if members[0].is_numeric}
    return any(names.says(name, _SURELY_VECTOR) or (name and len(members) >= 32) for name, members in lengthy.items())


def may_be_vectors(content: Content | None, limits: Limits) -> bool:
    if content is None or isinstance(content, Arrays):
        return content is not None and any(a.ndim == 2 and a.dtype.kind == "f" for a in content.arrays.values())
    with suppress(InputError):
        table = as_table(content, limits)
        numbers = [c for c in table.columns if c.is_numeric and not names.says(c.header, names.SCORE)]
        return names_vectors(table) or sum(not column.is_whole for column in numbers) >= 2
    return False


def _label_column(table: Table) -> Column | None:
    named = [column for column in table.columns if names.says(column.header, names.LABEL | names.CLASS)]
    named = [column for column in named if column.is_whole or not column.is_numeric]
    named = [
        c for c in named if not names.says(c.header, names.PREDICTION) and names.words(c.header) != ("y",)
    ] or named
    if not all(_same_classes(named[0], column) for column in named[1:]):
        raise InputError(f"In {table.name}, the labels could be {listing(column.name for column in named)}. Keep one.")
    return named[0] if named else None


def _same_classes(one: Column, other: Column) -> bool:
    """As with a class's number and its name."""
    return pl.DataFrame({"a": one.text, "b": other.text}).n_unique() == one.text.n_unique() == other.text.n_unique()


def _ids(table: Table) -> list[Column]:
    """In a headerless table of numbers, the first column is a dimension, unless it counts the rows."""
    headed = table.headed
    return [
        column
        for column in id_columns(table)
        if headed or not column.is_numeric or (len(table) > 3 and is_counter(column))
    ]


def _row_names(table: Table | None) -> list[Column]:
    ids = [] if table is None else [c for c in _ids(table) if not names.is_index(c.header) or not c.is_numeric]
    return [column for column in ids if not column.text.null_count() and column.text.is_unique().all()]


def _vectors(
    source: Source, label_source: Source | None, cameras: Source | None, limits: Limits, encoding: str | None
) -> Vectors:
    content, name = read_content(source, limits, encoding=encoding), source.name
    table: Table | None
    if isinstance(content, Arrays):
        values, table = _split_arrays(content, limits)
        label = None if table is None else _label_column(table) or _only_repeating(table)
    else:
        table = as_table(content, limits)
        ids, label = _ids(table), _label_column(table)
        text = [column for column in table.columns if not column.is_numeric and column not in ids]
        label = label or (text[0] if len(text) == 1 and label_source is None else None)
        ids += [column for column in table.columns if cameras and names.says(column.header, _CAMERA)]
        with explained([] if any(map(cut_short, table.columns)) else [table]):
            values, table = _matrix(table, [column for column in (label, *ids) if column])
    notes, row_names = list(() if table is None else table.notes), _row_names(table)
    if label_source is not None:
        labels = _label_table(read_content(label_source, limits, encoding=encoding), limits)
        labels = _row_for_row(labels, table, len(values))
        if len(labels) != len(values):
            raise InputError(
                f"{name} has {counted(len(values), 'vector')}, and {labels.name} has {counted(len(labels), 'label')}. "
                "Give one label for each vector, with vectors as rows."
            )
        label, row_names = _label_of_own_file(labels), row_names or _row_names(labels)
        notes += labels.notes
    if label is None:
        raise InputError(
            f"{name} has no labels.", Cure("Add a column named 'label', or give them in a second file", Option.LABELS)
        )
    classes = label.complete_text()
    if label.missing_text.any():
        row = int(label.missing_text.argmax())
        notes.append(f"{label.where(row)}: {quoted(classes[row])} is taken as a class, not as a missing label.")
    known_as = row_names[0].text.to_list() if row_names else None
    seen_by = None
    if cameras is not None:
        seen_by = _cameras(_label_table(read_content(cameras, limits, encoding=encoding), limits), table, values)
    return Vectors(name, values, classes.to_numpy(), known_as, tuple(notes), seen_by)


def _cameras(cameras: Table, vectors: Table | None, values: Array) -> Array:
    """They may be one column of the labels' file."""
    cameras = _row_for_row(cameras, vectors, len(values))
    named = [column for column in cameras.columns if names.says(column.header, _CAMERA)]
    others = named or [column for column in cameras.columns if column not in id_columns(cameras)]
    if len(others) != 1:
        raise InputError(f"{cameras.name} has the columns {listing(cameras.names)}. Name the cameras' one 'camera'.")
    return others[0].complete_text().to_numpy()


def _split_arrays(content: Arrays, limits: Limits) -> tuple[Array, Table | None]:
    """The vectors, and whatever else the file holds."""
    matrices = {key: a for key, a in content.arrays.items() if a.ndim == 2 and a.dtype.kind in "biuf"}
    matrices = {key: a for key, a in matrices.items() if not names.says(key, names.LABEL | names.CLASS)}
    if len(matrices) != 1:
        raise InputError(
            f"{content.name} must hold one table of numbers, with a row for each vector; it has {len(matrices)}."
        )
    (values,) = matrices.values()
    rest = {key: array for key, array in content.arrays.items() if key not in matrices and len(array) == len(values)}
    if not rest and len(content.arrays) > 1:
        table_of_arrays(content.name, content.arrays, limits)  # names the lengths that differ
    return values, table_of_arrays(content.name, rest, limits) if rest else None


def _only_repeating(table: Table) -> Column | None:
    repeating = [column for column in table.columns if not column.text.is_unique().all()]
    return repeating[0] if len(repeating) == 1 and (repeating[0].is_whole or not repeating[0].is_numeric) else None


def _label_table(content: Content, limits: Limits) -> Table:
    """Lines that repeat, with no header to split them, are whole class names, spaces and commas included."""
    if isinstance(content, Text):
        lines = list(first_lines(content.content).values())
        separator = choose_separator(lines)
        fields = [field.strip() for line in lines[:1] for field in line.split(separator)]
        is_header = len(fields) > 1 and known_names(fields) > 0 and lines.count(lines[0]) == 1
        if len(set(lines)) < len(lines) and not is_header and not all(map(is_value, fields)):
            return read_delimited(content.name, content.content, limits, ONE_COLUMN).noting(*content.notes)
    return as_table(content, limits)


def _row_for_row(labels: Table, vectors: Table | None, count: int) -> Table:
    if vectors is not None and _ids(vectors) and (shared := shared_ids(vectors, labels)):
        return labels.take(match_rows(*shared)[1])
    if vectors is not None and counts_up(vectors.names):
        labels = without_numbering(labels, count)
    last = labels.columns[-1]
    if len(labels) == count + 1 and not (last.header or last.is_numeric) and (last.text == last.text[0]).sum() == 1:
        note = f"The first line of {labels.name}, {quoted(last.text[0])}, is read as its header."
        return labels.take(np.arange(1, len(labels))).noting(note)
    return labels


def _label_of_own_file(labels: Table) -> Column:
    ids = id_columns(labels)
    others = [column for column in labels.columns if column not in ids and not names.says(column.header, _CAMERA)]
    if len(others) > 1 and all(column.is_whole for column in others):
        flags = np.column_stack([column.numbers for column in others])
        if np.isin(flags, (0, 1)).all() and (flags.sum(axis=1) == 1).all():  # one-hot
            return replace(others[0], values=pl.Series([column.name for column in others]).gather(flags.argmax(axis=1)))
    label = _label_column(labels) or (others[0] if len(others) == 1 else _only_repeating(labels))
    if label is None:
        raise InputError(
            f"{labels.name} has the columns {listing(labels.names)}. Name the one with the classes 'label'."
        )
    return label


_CAMERA = names.vocabulary("camera cameras cam cams camid camids")
_SURELY_VECTOR = names.vocabulary("emb embedding embeddings embed vec vector dim latent pixel px")
_VECTOR = _SURELY_VECTOR - {"pixel", "px"} | names.vocabulary("feat feature features d e f v x z pc")


def _dimensions(numeric: list[Column]) -> tuple[list[Column], list[str]]:
    """The vector's columns, and the names of any others beside a numbered family, such as 'age' beside 'emb_0'."""
    groups = families(numeric)
    if not any(not name or names.says(name, _VECTOR) or len(members) >= 16 for name, members in groups.items()):
        return numeric, []
    own = {column for members in groups.values() for column in members}
    return [column for column in numeric if column in own], [column.name for column in numeric if column not in own]


def _matrix(table: Table, other_roles: list[Column]) -> tuple[Array, Table]:
    columns = [column for column in table.columns if column not in other_roles]
    numeric = [column for column in columns if column.is_numeric or not column.spellings]
    numeric, others = _dimensions(numeric)
    if len(numeric) < 2 or not families(numeric):
        for damage in filter(None, map(cut_short, table.columns)):
            raise InputError(damage)
    if others:
        table = table.noting(
            f"These columns of {table.name} are not named like the vector's, and are not used: {listing(others)}."
        )
    if not numeric:
        raise InputError(f"{table.name} has no columns of numbers. Give one column for each dimension.")
    if unused := [column.name for column in columns if not column.is_numeric and column.spellings]:
        table = table.noting(f"These columns of {table.name} hold text, and are not used: {listing(unused)}.")
    if len({re.sub(r"\d+", "", column.header) for column in numeric}) > 1:
        table = table.noting(f"The vectors are made of the columns {listing(column.name for column in numeric)}.")
    return np.column_stack([column.complete_numbers() for column in numeric]), table
