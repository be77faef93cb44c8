"""The ways in which a file holds a run or judgments. docs/input-files.md has a tested example of each."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl

from ...core.arrays import Json
from ...core.errors import InputError, listing, quoted
from ...core.limits import Limits
from ...tables import names
from ...tables.binary import table_of_arrays
from ...tables.delimited import read_delimited
from ...tables.dialect import first_lines
from ...tables.forms import Content, Text, as_table, read_content
from ...tables.json_files import Document, Repeated, series_of, table_of_json
from ...tables.layouts import Layout, first_fit
from ...tables.source import Source
from ...tables.table import Column, RowOrigin, Table, explained, make_table, trimmed
from ...tables.wrapped import unwrapped
from ..options import RunOptions
from ..runs import Run
from .pairs import Likeness, PairColumns, are_ranks, by_system, run_with_judgments
from .rows import list_for_each_query, matrix_beside, neighbour_matrix
from .trec import read_trec

_QUERY = frozenset(("query", "qid", "q", "topic", "queryid", "topicid", "question", "user", "userid", "group"))
_ASKER = frozenset(("customer", "client", "session", "visitor", "image", "prompt", "input"))
_SYSTEM = frozenset(("system", "run", "runid", "tag", "model", "method", "ranker", "retriever", "engine", "algorithm"))
_GRADE = names.LABEL | {"grade", "rel", "rels", "qrel", "judgment", "judgement", "rating"}
_RANK = frozenset(("rank", "position", "pos"))


def _counts_from_start(query: Column, doc: Column, number: Column) -> bool:
    """Whether the numbers rank these documents, rather than being ids in a file of judgments."""
    distinct = not pl.DataFrame({"query": query.text, "doc": doc.text}).is_duplicated().any()
    return distinct and are_ranks(query, number) and np.nanmin(number.numbers) <= 1 < np.nanmax(number.numbers)


def is_bare_ranking(table: Table) -> bool:
    """MS MARCO's query, document and rank, with no header."""
    if len(table.columns) != 3 or table.headed:
        return False
    return table.columns[0].values.n_unique() < len(table) and _counts_from_start(*table.columns)


def _nested(name: str, value: Mapping[Json, Json], limits: Limits) -> Table:
    """``{query: {doc: value}}``, ``{query: [[doc, value], ...]}`` ``{query: [doc, ...]}``, or lists of records."""
    lists = [entries for entries in value.values() if isinstance(entries, list)]
    if len(lists) == len(value) and any(lists) and all(isinstance(e, dict) for entries in lists for e in entries):
        records = [{"qid": query, **entry} for query, entries in value.items() for entry in entries]
        return table_of_json(Document(name, records), limits)
    queries, values = [], []
    docs: list[object] = []
    bare = False
    for query, entries in value.pairs if isinstance(value, Repeated) else value.items():
        if isinstance(entries, Mapping):
            entries = entries.pairs if isinstance(entries, Repeated) else list(entries.items())
        if not isinstance(entries, list | tuple | set):
            raise InputError(f"{name}: query {quoted(query)} must hold documents, as in {{query: {{doc: score}}}}.")
        for entry in entries:
            listed = isinstance(entry, list | tuple)
            if isinstance(entry, Mapping) or (listed and len(entry) != 2) or (docs and listed == bare):
                raise InputError(f"{name}: each entry of query {quoted(query)} must be a document and one number.")
            bare = not listed
            queries.append(query)
            docs.append(entry[0] if listed else entry)
            values.append(entry[1] if listed else None)
    if not docs:
        raise InputError(f"{name} holds no documents. Give {{query: {{doc: value}}}}, with at least one.")
    limits.check("rows", len(docs), name)
    columns = [series_of(queries), series_of(docs), series_of(values)]
    return make_table(
        RowOrigin(name, "entry", np.arange(1, len(docs) + 1)), ["query", "document", "value" * (not bare)], columns
    )


def pair_table(content: Content, limits: Limits) -> Table | PairColumns:
    """The file's table; with its roles, where the format fixes them."""
    if isinstance(content, Text):
        if (table := read_trec(content, limits)) is not None:
            query, doc, number, *rest = table.columns
            if not rest:
                return PairColumns(table, query, doc, grade=number)
            return PairColumns(table, query, doc, rest[0], number, system=rest[1] if len(rest) > 1 else None)
        rows = [line.split() for line in first_lines(content.content).values()]
        if all(
            len(row) == 4 and not "".join(row[2:]).strip("0.") for row in rows
        ):  # both spaces and tabs may part them
            return read_delimited(content.name, content.content, limits, " ").noting(*content.notes)
        if b"# " in content.content:
            content = replace(content, content=re.sub(rb"(?m)^# .*", b"", content.content))
    if isinstance(content, Document) and isinstance(content.value, dict):
        is_columns = any(names.words(key) and set(names.words(key)) <= _QUERY | names.ID for key in content.value)
        if not (is_columns and any(names.says(key, names.SCORE | _GRADE | _RANK) for key in content.value)):
            return _nested(content.name, content.value, limits)
    return as_table(content, limits)


def _bare(table: Table, *widths: int) -> tuple[Column, ...]:
    """The columns of a table of such a width without a header; or else none."""
    return table.columns if min(len(table.columns), 5) in widths and not table.headed else ()


def _padded_with_zeros(table: Table) -> PairColumns | None:
    """As the judgments of CISI and CACM are: a query, a relevant document, and two fields that mean nothing."""
    columns = _bare(table, 4)
    if (
        not columns
        or not all(c.is_numeric and not c.numbers.any() for c in columns[2:])
        or columns[1].text.n_unique() < 2
    ):
        return None
    return PairColumns(table, columns[0], columns[1], known=Likeness.JUDGMENTS)


def _short(table: Table) -> PairColumns | None:
    if columns := _bare(table, 2, 3):
        return PairColumns(table, columns[0], columns[1], value=columns[2] if len(columns) == 3 else None)
    return None


def _rank_and_score(table: Table) -> PairColumns | None:
    """In either order."""
    if not (columns := _bare(table, 4)):
        return None
    query, doc, third, fourth = columns
    has_fractions = fourth.is_numeric and not fourth.is_whole and doc.values.n_unique() > 1
    if has_fractions or _counts_from_start(query, doc, third):
        return PairColumns(table, query, doc, score=fourth, rank=third)
    if third.is_numeric and _counts_from_start(query, doc, fourth):
        return PairColumns(table, query, doc, score=third, rank=fourth)
    return None


def _trec_order(table: Table) -> PairColumns | None:
    if not (columns := _bare(table, 4, 5)):
        return None
    if len(columns) == 4:
        return PairColumns(table, columns[0], columns[2], grade=columns[3])
    return PairColumns(table, columns[0], columns[2], columns[4], columns[3], system=next(iter(columns[5:]), None))


def _named(table: Table) -> PairColumns:
    free = [column for column in table.columns if names.folded(column.header) != "q0"]

    def claim(vocabulary: frozenset[str], prefer: frozenset[str] = names.ID) -> Column | None:
        found = [column for column in free if names.says(column.header, vocabulary)]
        best = [
            c for c in found if names.says(c.header, prefer) or names.folded(c.header).endswith(("id", "no"))
        ] or found
        best = [column for column in best if len(names.words(column.header)) == 1] or best
        best = [column for column in best if names.folded(column.header) == "docno"] or best  # PyTerrier adds docid
        if len(best) > 1:
            raise InputError(f"In {table.name}, {listing(c.name for c in best)} could play the same role. Keep one.")
        for column in found:
            free.remove(column)
        return best[0] if best else None

    score = claim(names.SCORE - names.DISTANCE, frozenset(("score",)))
    grade, rank, query = claim(_GRADE), claim(_RANK), claim(_QUERY)
    doc, query = claim(names.DOC | {"article", "movie"}), query or claim(_ASKER)
    doc, score = doc or claim(frozenset(("id",))), score or claim(names.PREDICTION | names.DISTANCE)
    value = claim(frozenset(("value",)))
    system = next(
        (
            column
            for column in free
            if set(names.words(column.header)) - {"id", "name"} <= _SYSTEM and names.says(column.header, _SYSTEM)
        ),
        None,
    )
    free = [column for column in free if column is not system]
    if query is None or (doc is None and not (grade and (score or rank))):
        raise InputError(
            f"{table.name} has the columns {listing(table.names)}. A run needs query, doc, and score or rank; "
            "judgments need query, doc and grade. Name the columns so."
        )
    if not (score or grade or rank or value) and (
        numeric := [c for c in free if c.is_numeric and not names.is_index(c.header)]
    ):
        if len(numeric) > 1:
            raise InputError(
                f"In {table.name}, {listing(c.name for c in numeric)} could be the score or grade. Name one so."
            )
        value = numeric[0]
    return PairColumns(table, query, doc, score, rank, grade, value, system)


LAYOUTS: tuple[Layout[Table, PairColumns], ...] = (
    Layout("a matrix of neighbours", neighbour_matrix),
    Layout("a list of documents for each query", list_for_each_query),
    Layout("judgments padded with zeros", _padded_with_zeros),
    Layout("query, document and one number", _short),
    Layout("query, document, rank and score", _rank_and_score),
    Layout("TREC's fields, with another separator", _trec_order),
    Layout("named columns", _named),
)


def pair_columns(table: Table | PairColumns) -> PairColumns:
    found = table if isinstance(table, PairColumns) else first_fit(LAYOUTS, table)
    assert found, "the last layout fits or refuses"
    return found


def judged_runs(
    runs: Sequence[Table | PairColumns], qrels: Table | PairColumns, options_of: Callable[[str], RunOptions]
) -> list[Run]:
    """One for each file, or for each system in it. ``options_of`` takes a file's name."""
    files = [replace(columns, options=options_of(columns.table.name)) for columns in map(pair_columns, runs)]
    found = [part for columns in files for part in by_system(columns)]
    beside = matrix_beside(qrels, found[0].matrix) if isinstance(qrels, Table) and found[0].matrix else None
    judgments = beside or pair_columns(qrels)
    with explained([judgments.table, *(run.table for run in found)]):
        return [run_with_judgments(run, judgments) for run in found]


def table_of(given: object, name: str) -> Table | PairColumns:
    """A run or judgments as a Python caller gives them."""
    limits = Limits.of_command()
    if isinstance(given, str | os.PathLike):
        return pair_table(read_content(Source.of_path(given), limits), limits)
    if isinstance(given, Mapping):
        return _nested(name, given, limits)
    if isinstance(given, np.ndarray) and given.ndim == 2 and given.size:
        return table_of_arrays(name, {"": given}, limits)
    if isinstance(given, pd.DataFrame):
        headers = [label if isinstance(label, str) else "" for label in given.columns]
        columns = [pl.Series(c if c.dtype.kind in "biuf" else c.astype("string")) for _, c in given.items()]
    elif isinstance(given, pl.DataFrame):
        headers, columns = given.columns, [c if c.dtype.is_numeric() else c.cast(pl.String) for c in given]
    else:
        raise InputError(f"{name} is a {type(given).__name__}. Give a path, a DataFrame or {{query: {{doc: value}}}}.")
    return unwrapped(
        make_table(RowOrigin(name, "row", np.arange(len(given))), headers, list(map(trimmed, columns))), limits
    )
