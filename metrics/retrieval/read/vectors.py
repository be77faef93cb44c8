"""Embeddings and their labels, from NumPy files or tables."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.errors import Fix, InputError, Option, listing, quoted
from ...core.labels import label_key
from ...core.limits import Limits
from ...tables import names
from ...tables.binary import table_of_arrays
from ...tables.forms import Arrays, Content, as_table, read_content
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
    vectors: Source
    labels: Source | None = None
    """If the vectors' file does not hold them itself."""
    cameras: Source | None = None


def read_embeddings(
    queries: VectorFiles, gallery: VectorFiles | None, distance: str, limits: Limits, encoding: str | None = None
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


def _row_names(table: Table | None) -> list[Column]:
    ids = [] if table is None else [c for c in row_ids(table) if not names.is_index(c.header) or not c.is_numeric]
    return [column for column in ids if not column.text.null_count() and column.text.is_unique().all()]


def _vectors(
    source: Source, label_source: Source | None, cameras: Source | None, limits: Limits, encoding: str | None
) -> Vectors:
    content, name = read_content(source, limits, encoding=encoding), source.name
    table: Table | None
    if isinstance(content, Arrays):
        values, table = _split_arrays(content, limits)
        label = None if table is None else label_column(table) or only_repeating(table)
    else:
        table = as_table(content, limits)
        ids, label = row_ids(table), label_column(table)
        text = [column for column in table.columns if not column.is_numeric and column not in ids]
        label = label or (text[0] if len(text) == 1 and label_source is None else None)
        ids += [column for column in table.columns if cameras and names.says(column.header, CAMERA)]
        with explained([] if any(map(cut_short, table.columns)) else [table]):
            values, table = _matrix(table, [column for column in (label, *ids) if column])
    notes, row_names = list(() if table is None else table.notes), _row_names(table)
    if label_source is not None:
        labels = for_each_vector(label_source, "label", name, table, len(values), limits, encoding)
        label, row_names = label_of_own_file(labels), row_names or _row_names(labels)
        notes += labels.notes
    if label is None:
        raise InputError(
            f"{name} has no labels.", Fix("Add a column named 'label', or give them in a second file", Option.LABELS)
        )
    classes = label.complete_text()
    if label.missing_text.any():
        row = int(label.missing_text.argmax())
        notes.append(f"{label.where(row)}: {quoted(classes[row])} is taken as a class, not as a missing label.")
    known_as = row_names[0].text.to_list() if row_names else None
    seen_by = None
    if cameras is not None:
        seen_by = camera_of_own_file(for_each_vector(cameras, "camera", name, table, len(values), limits, encoding))
    return Vectors(name, values, classes.to_numpy(), known_as, tuple(notes), seen_by)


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
