"""Embeddings and their labels, from NumPy files or tables."""

import re
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.errors import InputError
from ...core.labels import label_key
from ...core.limits import Limits
from ...core.notes import Fix, Option
from ...core.text import listing, quoted
from ...tables import names
from ...tables.binary import table_of_arrays
from ...tables.forms import ArrayContent, Content, as_table, read_content
from ...tables.lists import families
from ...tables.source import Source
from ...tables.table import Column, Table, explained
from ...tables.wrapped import cut_short
from ..embeddings import Embeddings, Vectors
from .labels import (
    CAMERA,
    camera_of_own_file,
    for_each_vector,
    label_column,
    label_of_own_file,
    only_repeating,
    row_ids,
)


class VectorFiles(NamedTuple):
    """The files of one side of a search: the queries, or the gallery."""

    vectors: Source
    labels: Source | None = None
    """If the vectors' file does not hold them itself."""
    cameras: Source | None = None


def read_embeddings(
    queries: VectorFiles, gallery: VectorFiles | None, distance: str, limits: Limits, encoding: str | None = None
) -> Embeddings:
    """Reads the queries' vectors and any gallery's, as rankings by ``distance``."""
    own = _read_vectors(queries, limits, encoding)
    other = None if gallery is None else _read_vectors(gallery, limits, encoding)
    query_count = len(own.values)
    gallery_count = len((other or own).values)
    limits.check("pairs", query_count * gallery_count, f"{own.name}, at {query_count:,} × {gallery_count:,},")
    return Embeddings(own.name, own=own, other=other, distance=distance, key=label_key)


def names_vectors(table: Table) -> bool:
    """Whether the table's columns are named as a vector's, with no score beside them."""
    if any(names.says(column.header, names.SCORE | names.PREDICTION | {"rank"}) for column in table.columns):
        return False
    lengthy = {name: members for name, members in families(table.columns).items() if members[0].is_numeric}
    return any(names.says(name, _SURELY_VECTOR) or (name and len(members) >= 32) for name, members in lengthy.items())


def may_be_vectors(content: Content | None, limits: Limits) -> bool:
    """Whether the content could be vectors: a matrix of floats, columns named so, or two columns of fractions."""
    if content is None:
        return False
    if isinstance(content, ArrayContent):
        return any(array.ndim == 2 and array.dtype.kind == "f" for array in content.arrays.values())
    with suppress(InputError):
        table = as_table(content, limits)
        numbers = [c for c in table.columns if c.is_numeric and not names.says(c.header, names.SCORE)]
        return names_vectors(table) or sum(not column.is_whole for column in numbers) >= 2
    return False


def _row_names(table: Table | None) -> list[Column]:
    """The columns that give each vector a name of its own. A numeric index does not."""
    if table is None:
        return []
    ids = [column for column in row_ids(table) if not names.is_index(column.header) or not column.is_numeric]
    return [column for column in ids if not column.text.null_count() and column.text.is_unique().all()]


def _split_table(table: Table, files: VectorFiles) -> tuple[Array, Table, Column | None]:
    """The vectors, shape (rows, dimensions); the table, with notes on its columns; and any column of labels."""
    other_roles = row_ids(table)
    label = label_column(table)
    text = [column for column in table.columns if not column.is_numeric and column not in other_roles]
    if label is None and len(text) == 1 and files.labels is None:
        label = text[0]
    if label:
        other_roles.append(label)
    if files.cameras:
        other_roles += [column for column in table.columns if names.says(column.header, CAMERA)]
    is_damaged = any(map(cut_short, table.columns))
    explaining = [] if is_damaged else [table]
    with explained(explaining):
        values, table = _matrix(table, other_roles)
    return values, table, label


def _read_vectors(files: VectorFiles, limits: Limits, encoding: str | None) -> Vectors:
    name = files.vectors.name
    content = read_content(files.vectors, limits, encoding=encoding)
    table: Table | None
    label = None
    if isinstance(content, ArrayContent):
        values, table = _split_arrays(content, limits)
        if table is not None:
            label = label_column(table) or only_repeating(table)
    else:
        values, table, label = _split_table(as_table(content, limits), files)
    notes = [] if table is None else list(table.notes)
    row_names = _row_names(table)
    read_beside = partial(
        for_each_vector, name=name, vectors=table, count=len(values), limits=limits, encoding=encoding
    )
    if files.labels is not None:
        labels = read_beside(files.labels, "label")
        label = label_of_own_file(labels)
        row_names = row_names or _row_names(labels)
        notes += labels.notes
    if label is None:
        raise InputError(
            f"{name} has no labels.", Fix("Add a column named 'label', or give them in a second file", Option.LABELS)
        )
    classes = label.complete_text()
    if label.missing_text.any():
        row = int(label.missing_text.argmax())
        notes.append(f"{label.where(row)}: {quoted(classes[row])} is taken as a class, not as a missing label.")
    ids = row_names[0].text.to_list() if row_names else None
    cameras = None
    if files.cameras is not None:
        cameras = camera_of_own_file(read_beside(files.cameras, "camera"))
    return Vectors(name, values, labels=classes.to_numpy(), ids=ids, notes=tuple(notes), cameras=cameras)


def _split_arrays(content: ArrayContent, limits: Limits) -> tuple[Array, Table | None]:
    """The vectors, and whatever else the file holds."""
    matrices = {key: a for key, a in content.arrays.items() if a.ndim == 2 and a.dtype.kind in "biuf"}
    matrices = {key: a for key, a in matrices.items() if not names.says(key, names.LABEL | names.CLASS)}
    if len(matrices) != 1:
        raise InputError(
            f"{content.name} must hold one table of numbers, with a row for each vector; it has {len(matrices)}."
        )
    (values,) = matrices.values()
    rest = {key: array for key, array in content.arrays.items() if key not in matrices and len(array) == len(values)}
    if rest:
        return values, table_of_arrays(content.name, rest, limits)
    if len(content.arrays) > 1:
        table_of_arrays(content.name, content.arrays, limits)  # raises an error that names the lengths that differ
    return values, None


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
    """The vectors, shape (rows, dimensions), and the table with notes on which columns they are made of."""
    columns = [column for column in table.columns if column not in other_roles]
    numeric = [column for column in columns if column.is_numeric or not column.spellings]
    numeric, others = _dimensions(numeric)
    if len(numeric) < 2 or not families(numeric):
        for column in table.columns:
            damage = cut_short(column)
            if damage:
                raise InputError(damage)
    if others:
        table = table.noting(
            f"These columns of {table.name} are not named like the vector's, and are not used: {listing(others)}."
        )
    if not numeric:
        raise InputError(f"{table.name} has no columns of numbers. Give one column for each dimension.")
    unused = [column.name for column in columns if not column.is_numeric and column.spellings]
    if unused:
        table = table.noting(f"These columns of {table.name} hold text, and are not used: {listing(unused)}.")
    if len({re.sub(r"\d+", "", column.header) for column in numeric}) > 1:
        table = table.noting(f"The vectors are made of the columns {listing(column.name for column in numeric)}.")
    return np.column_stack([column.complete_numbers() for column in numeric]), table
