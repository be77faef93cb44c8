"""Layouts with a row for each query, which lists its documents."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from ...core.arrays import Array
from ...core.errors import InputError
from ...core.text import listing
from ...tables import names
from ...tables.header import counts_up
from ...tables.join import id_columns
from ...tables.lists import across, families, split_cells
from ...tables.table import Column, Table, make_table, unique_names
from ...tables.wrapped import cut_short
from ..ids import id_lists, ranked_pairs
from ..runs import Run
from .pairs import PairColumns, RunLikeness
from .texts import texts_beside

_RETRIEVED = names.PREDICTION | names.vocabulary(
    "retrieved recommended recommendations recs rec results result ranked ranking top topk candidates returned "
    "neighbors neighbours nn"
)
_RELEVANT = names.vocabulary("relevant expected reference references positives positive purchased clicked")
_TRUTH = _RELEVANT | (names.LABEL - {"tp", "correct", "relevance"})
_PLURAL = frozenset(("items", "ids", "docs", "documents", "labels", "images"))
_QUERY = names.vocabulary("query qid question user customer session prompt topic input")


def _lists(table: Table, known: frozenset[str], but: frozenset[str] = frozenset()) -> dict[str, list[Column]]:
    """The columns, or numbered families of them, that such a name is given to and that could hold ids."""
    grouped = families(table.columns)
    members = {column for family in grouped.values() for column in family}
    found = grouped | {column.header: [column] for column in table.columns if column not in members}
    found = {
        name: columns
        for name, columns in found.items()
        if names.says(name, known) and not names.says(name, names.SCORE | but | {"count", "n", "num"})
        if all(column.is_whole or not column.is_numeric for column in columns)
    }
    return {name: columns for name, columns in found.items() if names.says(name, names.ID)} or found


def _items(columns: list[Column]) -> pl.Series:
    """Each row's list of ids, from a family of columns or from one cell."""
    damage = cut_short(columns[0])
    if damage:
        raise InputError(damage)
    if len(columns) > 1:
        return across(columns)
    return split_cells(columns[0])


def _only_one(table: Table, found: dict[str, list[Column]]) -> list[Column]:
    if len(found) > 1:
        raise InputError(f"In {table.name}, {listing(found)} could play the same role. Keep one.")
    return next(iter(found.values()))


def _query_column(table: Table, taken: Collection[Column]) -> Column | None:
    """Among the columns not taken: one named like a query, preferably its id; or else any column of ids."""
    others = [column for column in table.columns if column not in taken and column.items is None]
    named = [column for column in others if names.says(column.header, _QUERY)]
    if named:
        return next((column for column in named if names.says(column.header, names.ID)), named[0])
    return next((column for column in id_columns(table) if column in others), None)


def retrieved_and_relevant(table: Table) -> Run | None:
    """The run in a table whose rows list both the retrieved and the relevant ids, or None for another layout.

    Evaluations of retrieval-augmented generation and of recommenders save them so.
    """
    retrieved = _lists(table, _RETRIEVED)
    relevant = _lists(table, _TRUTH, but=_RETRIEVED)
    if not retrieved or not relevant:
        return None
    retrieved_ids = _items(next(iter(retrieved.values())))
    taken = [column for columns in (*retrieved.values(), *relevant.values()) for column in columns]
    query = _query_column(table, taken)
    has_class = any(
        names.words(column.header) in (("label",), ("class",)) and column.items is None for column in table.columns
    )
    relevant = {
        name: columns
        for name, columns in relevant.items()
        if _are_ids(name, columns, retrieved=retrieved_ids, query=query, has_class=has_class)
    }
    if not relevant:
        return None
    if retrieved_ids.list.len().max() == 1 and query and query.text.is_duplicated().any():
        return None  # a row for each document, rather than for each query
    retrieved_ids = _items(_only_one(table, retrieved))
    relevant_columns = _only_one(table, relevant)
    relevant_ids = _items(relevant_columns)
    # A cell that would split into several ids, but was retrieved whole, is one id with spaces in it.
    split_up = relevant_columns[0].text.filter(relevant_ids.list.len() > 1)
    if len(relevant_columns) == 1 and split_up.is_in(retrieved_ids.explode().implode()).any():
        relevant_ids = across(relevant_columns)
    if query is None:
        queries = unique_names(table.columns[0].origin.lines.astype(str).tolist())
        used = relevant_columns
    else:
        queries = unique_names(query.text.fill_null("(empty)"))
        used = [*relevant_columns, query]
    run = id_lists(table.name, queries, retrieved=retrieved_ids, relevant=relevant_ids)
    texts, _ = texts_beside(table, used, queries=pl.Series(queries), docs=None)
    return replace(run, notes=(*table.notes, *run.notes), texts=texts)


def _are_ids(name: str, columns: list[Column], retrieved: pl.Series, query: Column | None, has_class: bool) -> bool:
    """Whether the columns hold relevant ids, rather than the query's class or a count of the relevant items."""
    column = columns[0]
    if len(columns) > 1 or column.items is not None or name.endswith("_0"):
        return True
    seen = retrieved.explode().drop_nulls().unique().implode()
    if column.is_numeric and names.words(name)[-1:] == ("relevant",):
        return not has_class and not (query and 2 * query.text.is_in(seen).sum() > len(retrieved))
    if names.says(name, _RELEVANT | names.ID):
        return True
    several = column.text.filter(split_cells(column).list.len() > 1)
    return len(several) > 0 and not several.is_in(seen).any() and bool(split_cells(column).explode().is_in(seen).any())


def _long(table: Table, queries: pl.Series, lists: pl.Series) -> Table:
    """A row for each document of each list."""
    rows, notes = ranked_pairs(table.name, queries, lists)
    origin = table.columns[0].origin
    origin = replace(origin, lines=origin.lines[rows["row"].to_numpy()])
    long = make_table(origin, ["query", "document"], [rows["query"], rows["doc"]])
    return long.noting(*table.notes, *notes)


def list_for_each_query(table: Table) -> PairColumns | None:
    """The columns of a table with an id and its documents on each row, or None for another layout.

    The documents are in one cell or in numbered columns, as in Kaggle's submissions and solutions.
    """
    if table.headed:
        found = _lists(table, _RETRIEVED | _TRUTH | _PLURAL)
    elif len(table.columns) == 2:
        found = {"": [table.columns[1]]}
    else:
        return None
    if len(found) != 1 or len(table.columns) < 2:
        return None
    ((name, columns),) = found.items()
    query = _query_column(table, columns) or table.columns[0]
    lists = _items(columns)
    rows_with_several = (lists.list.len() > 1).sum()
    too_few = 0 if table.headed else len(table) / 2
    is_list = columns[0].items is not None or rows_with_several > too_few
    if not is_list or query in columns or query.text.is_duplicated().any():
        return None
    long = _long(table, query.complete_text(), lists)
    if names.says(name, _RETRIEVED):
        likeness = RunLikeness.PERHAPS_RUN
    else:
        likeness = RunLikeness.UNCLEAR
    return PairColumns(long, long.columns[0], long.columns[1], known=likeness)


def _whole_numbers(table: Table) -> Array | None:
    """The cells as an array of shape (rows, columns), if all are whole numbers and no column has a name."""
    is_bare = not table.headed or counts_up([column.header for column in table.columns if column.header])
    if not is_bare or not all(column.is_whole for column in table.columns):
        return None
    return np.column_stack([column.numbers for column in table.columns])


def neighbour_matrix(table: Table) -> PairColumns | None:
    """The columns of a matrix of neighbours, or None for another layout.

    Row i holds the numbers of query i's neighbours, nearest first, as FAISS gives them.
    """
    if len(table.columns) < 3:
        return None
    values = _whole_numbers(table)
    if values is None:
        return None
    ordered = np.sort(values[:, 1:], axis=1)
    repeats_a_neighbour = ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).any(axis=1)
    if repeats_a_neighbour.mean() > 0.1:
        return None
    is_grouped = len(values) > 1 and (values[1:, 0] == values[:-1, 0]).mean() >= 0.4  # as a query's rows are in a run
    has_flags = (values.max(axis=0) <= 1).any()
    has_grades = values.shape[1] < 5 and (values[:, 2:].max(axis=0) <= 4).any()
    if is_grouped or has_flags or has_grades:
        return None
    return _matrix(table, values)


def matrix_beside(table: Table, rows: int) -> PairColumns | None:
    """The judgments for a matrix of neighbours, if they are a matrix too; or else None.

    Whole numbers in as many rows are one, however narrow, unless the last column looks like grades.
    """
    if len(table) != rows:
        return None
    values = _whole_numbers(table)
    if values is None:
        return None
    is_graded = values.shape[1] in (3, 4) and values[:, -1].max() <= 4 and len(np.unique(values[:, -1])) < rows
    return None if is_graded else _matrix(table, values)


def _matrix(table: Table, values: Array) -> PairColumns:
    note = f"{table.name} is read as a matrix: each row lists one query's documents. Queries are numbered from 0."
    columns = list(table.columns)
    if len(columns) > 1 and len(values) > 2 and (values[:, 0] == np.arange(len(values))).all():
        del columns[0]
        note += " Its first column counts the rows, so it is the query itself, and is left out."
    lists = across([replace(column, values=pl.Series(column.numbers)) for column in columns])
    lists = lists.list.filter(pl.element() != "-1")  # which FAISS gives where it found too few
    long = _long(table, pl.Series(np.arange(len(table)).astype(str)), lists).noting(note)
    return PairColumns(long, long.columns[0], long.columns[1], known=RunLikeness.UNCLEAR, matrix=len(table))
