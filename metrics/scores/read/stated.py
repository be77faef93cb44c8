"""A file may state which class each score is for, in a list beside the list of scores."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl

from ...core.labels import label_key
from ...tables import names
from ...tables.lists import across, families, split_cells
from ...tables.table import Column, Table
from .roles import label_sign


def with_stated_classes(table: Table) -> Table:
    """The table with such scores in a column for each class, named after it. The order may differ from row to row."""
    groups = families(table.columns)
    orders = [(members, across(members)) for name, members in groups.items() if _may_name(name, members)]
    orders += [([c], split_cells(c)) for c in table.columns if c.items is not None and _may_name(c.header, [c])]
    for (columns, order), (name, scores) in product(orders, groups.items()):
        order = order.list.eval(pl.element().str.normalize("NFKC").str.strip_chars())
        classes = order.explode().drop_nulls().unique(maintain_order=True).to_list()
        is_complete = (
            len(classes) == len(scores)
            and ((order.list.n_unique() == len(classes)) & (order.list.len() == len(classes))).all()
        )
        if not is_complete or scores == columns or not all(score.is_numeric for score in scores):
            continue
        others = [column for column in table.columns if column not in columns and column not in scores]
        if any(_holds_only(column, classes) for column in others) or not any(label_sign(c, table) for c in others):
            return replace(table, columns=(*others, *_regrouped(name, scores, order, classes)), plain_separator=None)
    return table


def _may_name(name: str, columns: list[Column]) -> bool:
    """Numbered labels are a row's own, as in one-hot data, unless they are called classes."""
    if names.says(name, (names.CLASS - {"y"})):
        return all(column.is_whole or not column.is_numeric for column in columns)
    return names.says(name, frozenset(("label", "labels", "name", "names"))) and not any(c.is_numeric for c in columns)


def _holds_only(column: Column, classes: list[str]) -> bool:
    """Whether all the column's values are among these classes."""
    values: list[str] | pl.Series
    if column.items is None:
        values = column.spellings
    else:
        values = column.items.explode().drop_nulls().unique()
    return 0 < len(values) <= 10 * len(classes) and set(map(label_key, values)) <= set(map(label_key, classes))


def _regrouped(name: str, scores: list[Column], order: pl.Series, classes: list[str]) -> Iterator[Column]:
    """Yield a column of scores for each class, from scores whose classes each row lists in ``order``."""
    values = np.column_stack([score.numbers for score in scores])
    codes = order.explode().cast(pl.Enum(classes)).to_physical().to_numpy().reshape(values.shape)
    by_class = np.take_along_axis(values, codes.argsort(axis=1), axis=1)  # shape (rows, classes)
    for title, column in zip(classes, by_class.T, strict=True):
        yield Column(f"{name}_{title}", f"{name}_{title}", pl.Series(column), scores[0].origin)
