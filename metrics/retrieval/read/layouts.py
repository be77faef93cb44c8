"""The ways in which a file holds a run or judgments. docs/input-files.md has a tested example of each."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl

from ...core.arrays import Json
from ...core.errors import InputError
from ...core.limits import Limits
from ...core.text import listing, quoted
from ...tables import names
from ...tables.binary import table_of_arrays
from ...tables.delimited import read_delimited
from ...tables.dialect import first_lines
from ...tables.forms import Content, TextContent, as_table, read_content, read_table
from ...tables.json_files import JsonDocument, ObjectWithRepeatedKey, series_of, table_of_json
from ...tables.layouts import Layout, first_fit
from ...tables.source import Source
from ...tables.table import Column, RowOrigin, Table, explained, make_table, trimmed
from ...tables.wrapped import unwrapped
from ..options import RunOptions
from ..runs import Run
from .pairs import PairColumns, RunLikeness, are_ranks, by_system, run_with_judgments
from .rows import list_for_each_query, matrix_beside, neighbour_matrix
from .trec import read_trec

_QUERY = frozenset(("query", "qid", "q", "topic", "queryid", "topicid", "question", "user", "userid", "group"))
_ASKER = frozenset(("customer", "client", "session", "visitor", "image", "prompt", "input"))
_SYSTEM = frozenset(("system", "run", "runid", "tag", "model", "method", "ranker", "retriever", "engine", "algorithm"))
_GRADE = names.LABEL | {"grade", "rel", "rels", "qrel", "judgment", "judgement", "rating"}
_RANK = frozenset(("rank", "position", "pos"))


def _looks_like_ranks(query: Column, doc: Column, number: Column) -> bool:
    """Whether the numbers rank these documents, rather than being ids in a file of judgments."""
    distinct = not pl.DataFrame({"query": query.text, "doc": doc.text}).is_duplicated().any()
    if not distinct or not are_ranks(query, number):
        return False
    return bool(np.nanmin(number.numbers) <= 1 and np.nanmax(number.numbers) > 1)  # from 0 or 1, and on


def is_bare_ranking(table: Table) -> bool:
    """Whether the table is MS MARCO's query, document and rank, with no header."""
    if len(table.columns) != 3 or table.headed:
        return False
    return table.columns[0].values.n_unique() < len(table) and _looks_like_ranks(*table.columns)


def _nested(name: str, value: Mapping[Json, Json], limits: Limits) -> Table:
    """A row for each query and document of a mapping.

    It is ``{query: {doc: value}}``, ``{query: [[doc, value], ...]}``, ``{query: [doc, ...]}``, or lists of records.
    """
    lists = [entries for entries in value.values() if isinstance(entries, list)]
    if len(lists) == len(value) and any(lists) and all(isinstance(e, dict) for entries in lists for e in entries):
        records = [{"qid": query, **entry} for query, entries in value.items() for entry in entries]
        return table_of_json(JsonDocument(name, records), limits)
    queries = []
    docs: list[object] = []
    values = []
    has_values = True
    for query, entries in _every_item(value):
        if isinstance(entries, Mapping):
            entries = _every_item(entries)
        if not isinstance(entries, list | tuple | set):
            raise InputError(f"{name}: query {quoted(query)} must hold documents, as in {{query: {{doc: score}}}}.")
        for entry in entries:
            is_pair = isinstance(entry, list | tuple)
            is_unlike_earlier = docs and is_pair != has_values
            if isinstance(entry, Mapping) or (is_pair and len(entry) != 2) or is_unlike_earlier:
                raise InputError(f"{name}: each entry of query {quoted(query)} must be a document and one number.")
            has_values = is_pair
            queries.append(query)
            if is_pair:
                docs.append(entry[0])
                values.append(entry[1])
            else:
                docs.append(entry)
                values.append(None)
    if not docs:
        raise InputError(f"{name} holds no documents. Give {{query: {{doc: value}}}}, with at least one.")
    limits.check("rows", len(docs), name)
    columns = [series_of(queries), series_of(docs), series_of(values)]
    value_header = "value" if has_values else ""
    origin = RowOrigin(name, "entry", np.arange(1, len(docs) + 1))
    return make_table(origin, ["query", "document", value_header], columns)


def _every_item(mapping: Mapping[Json, Json]) -> Sequence[tuple[Json, Json]]:
    """The keys and values, with every occurrence of a key that the JSON repeats."""
    if isinstance(mapping, ObjectWithRepeatedKey):
        return mapping.pairs
    return list(mapping.items())


def _trec_roles(table: Table) -> PairColumns:
    """The roles of the columns that ``read_trec`` gives."""
    query, doc, third, *rest = table.columns
    if not rest:
        return PairColumns(table, query, doc, grade=third)
    system = rest[1] if len(rest) > 1 else None
    return PairColumns(table, query, doc, score=rest[0], rank=third, system=system)


def _is_zero(field: str) -> bool:
    return set(field) <= {"0", "."}


def _are_columns(keys: Iterable[str]) -> bool:
    """Whether an object is like {"query_id": [...], "score": [...]}, rather than like {"q1": {"d1": 0.9}}."""
    query_words = _QUERY | names.ID
    has_queries = any(names.words(key) and set(names.words(key)) <= query_words for key in keys)
    return has_queries and any(names.says(key, names.SCORE | _GRADE | _RANK) for key in keys)


def pair_table(content: Content, limits: Limits) -> Table | PairColumns:
    """The table in a file of a run or judgments; with its columns' roles, where the format fixes them."""
    if isinstance(content, TextContent):
        table = read_trec(content, limits)
        if table is not None:
            return _trec_roles(table)
        rows = [line.split() for line in first_lines(content.content).values()]
        is_padded_with_zeros = all(len(row) == 4 and all(map(_is_zero, row[2:])) for row in rows)
        if is_padded_with_zeros:  # both spaces and tabs may part the fields
            return read_delimited(content.name, content.content, limits, " ").noting(*content.notes)
        if b"# " in content.content:  # trec_eval allows comments in its files
            content = replace(content, content=re.sub(rb"(?m)^# .*", b"", content.content))
    if isinstance(content, JsonDocument) and isinstance(content.value, dict) and not _are_columns(content.value):
        return _nested(content.name, content.value, limits)
    return as_table(content, limits)


def _is_headerless(table: Table, *widths: int) -> bool:
    """Whether the table has no header and one of these widths, of which 5 stands for five or more."""
    return min(len(table.columns), 5) in widths and not table.headed


def _padded_with_zeros(table: Table) -> PairColumns | None:
    """As the judgments of CISI and CACM are: a query, a relevant document, and two fields that mean nothing."""
    if not _is_headerless(table, 4):
        return None
    query, doc, *padding = table.columns
    if not all(column.is_numeric and not column.numbers.any() for column in padding) or doc.text.n_unique() < 2:
        return None
    return PairColumns(table, query, doc, known=RunLikeness.JUDGMENTS)


def _short(table: Table) -> PairColumns | None:
    """A query, a document, and perhaps one number."""
    if not _is_headerless(table, 2, 3):
        return None
    query, doc, *rest = table.columns
    value = rest[0] if rest else None
    return PairColumns(table, query, doc, value=value)


def _rank_and_score(table: Table) -> PairColumns | None:
    """A query, a document, and then a rank and a score in either order."""
    if not _is_headerless(table, 4):
        return None
    query, doc, third, fourth = table.columns
    has_fractions = fourth.is_numeric and not fourth.is_whole and doc.values.n_unique() > 1
    if has_fractions or _looks_like_ranks(query, doc, third):
        return PairColumns(table, query, doc, score=fourth, rank=third)
    if third.is_numeric and _looks_like_ranks(query, doc, fourth):
        return PairColumns(table, query, doc, score=third, rank=fourth)
    return None


def _trec_order(table: Table) -> PairColumns | None:
    """TREC's ``query 0 doc grade``, or ``query Q0 doc rank score`` with any tag."""
    if table.headed or len(table.columns) < 4:
        return None
    query, _, doc, fourth, *rest = table.columns
    if not rest:
        return PairColumns(table, query, doc, grade=fourth)
    system = rest[1] if len(rest) > 1 else None
    return PairColumns(table, query, doc, score=rest[0], rank=fourth, system=system)


def _names_system(column: Column) -> bool:
    words = set(names.words(column.header)) - {"id", "name"}
    return words <= _SYSTEM and names.says(column.header, _SYSTEM)


def _only_number(table: Table, columns: list[Column]) -> Column | None:
    """The one column of numbers among these, other than an index; None if there is none."""
    numeric = [column for column in columns if column.is_numeric and not names.is_index(column.header)]
    if len(numeric) > 1:
        raise InputError(
            f"In {table.name}, {listing(column.name for column in numeric)} could be the score or grade. Name one so."
        )
    return numeric[0] if numeric else None


def _named(table: Table) -> PairColumns:
    """The roles that the headers give. Raises an error if they give too few."""
    free = [column for column in table.columns if names.folded(column.header) != "q0"]

    def claim(vocabulary: frozenset[str], prefer: frozenset[str] = names.ID) -> Column | None:
        """Takes every column with such a name out of ``free``, and returns the one that is named best."""
        found = [column for column in free if names.says(column.header, vocabulary)]
        if not found:
            return None
        # Each step narrows the choice, unless it would leave none: an id or the like, then one word, then "docno".
        preferred = [c for c in found if names.says(c.header, prefer) or names.folded(c.header).endswith(("id", "no"))]
        best = preferred or found
        best = [column for column in best if len(names.words(column.header)) == 1] or best
        best = [column for column in best if names.folded(column.header) == "docno"] or best  # PyTerrier adds docid
        if len(best) > 1:
            raise InputError(f"In {table.name}, {listing(c.name for c in best)} could play the same role. Keep one.")
        for column in found:
            free.remove(column)
        return best[0]

    # The order matters: the surest names claim their columns first.
    score = claim(names.SCORE - names.DISTANCE, prefer=frozenset(("score",)))
    grade = claim(_GRADE)
    rank = claim(_RANK)
    query = claim(_QUERY)
    doc = claim(names.DOC | {"article", "movie"})
    query = query or claim(_ASKER)
    doc = doc or claim(frozenset(("id",)))
    score = score or claim(names.PREDICTION | names.DISTANCE)
    value = claim(frozenset(("value",)))
    system = next((column for column in free if _names_system(column)), None)
    free = [column for column in free if column is not system]
    if query is None or (doc is None and not (grade and (score or rank))):
        raise InputError(
            f"{table.name} has the columns {listing(table.names)}. A run needs query, doc, and score or rank; "
            "judgments need query, doc and grade. Name the columns so."
        )
    if not (score or grade or rank or value):
        value = _only_number(table, free)
    return PairColumns(table, query, doc, score=score, rank=rank, grade=grade, value=value, system=system)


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
    """The table's columns with their roles, by the first layout that fits."""
    if isinstance(table, PairColumns):
        return table
    found = first_fit(LAYOUTS, table)
    assert found, "the last layout fits or refuses"
    return found


def judged_runs(
    runs: Sequence[Table | PairColumns], qrels: Table | PairColumns, options_of: Callable[[str], RunOptions]
) -> list[Run]:
    """A judged run for each file, or for each system in it. ``options_of`` takes a file's name."""
    files = [replace(columns, options=options_of(columns.table.name)) for columns in map(pair_columns, runs)]
    found = [part for columns in files for part in by_system(columns)]
    judgments = None
    if isinstance(qrels, Table) and found[0].matrix:
        judgments = matrix_beside(qrels, found[0].matrix)
    if judgments is None:
        judgments = pair_columns(qrels)
    with explained([judgments.table, *(run.table for run in found)]):
        return [run_with_judgments(run, judgments) for run in found]


def _numbers_or_text(column: pd.Series | pl.Series) -> pl.Series:
    """A frame's column as Polars holds it: numbers as they are, and anything else as text."""
    if isinstance(column, pl.Series):
        if column.dtype.is_numeric():
            return column
        return column.cast(pl.String)
    if column.dtype.kind in "biuf":
        return pl.Series(column)
    return pl.Series(column.astype("string"))


def table_of(given: object, name: str) -> Table | PairColumns:
    """The table of a run or judgments that a Python caller gives as a path, a mapping, a matrix or a DataFrame."""
    limits = Limits.of_command()
    if isinstance(given, str | os.PathLike):
        return pair_table(read_content(Source.of_path(given), limits), limits)
    if isinstance(given, Mapping):
        return _nested(name, given, limits)
    if isinstance(given, np.ndarray) and given.ndim == 2 and given.size:
        return table_of_arrays(name, {"": given}, limits)
    if not isinstance(given, pd.DataFrame | pl.DataFrame):
        raise InputError(f"{name} is a {type(given).__name__}. Give a path, a DataFrame or {{query: {{doc: value}}}}.")
    return unwrapped(plain_table(given, name), limits)


def plain_table(given: object, name: str) -> Table:
    """The table that a Python caller gives as a path or a DataFrame."""
    if isinstance(given, str | os.PathLike):
        return read_table(Source.of_path(given), Limits.of_command())
    if isinstance(given, pd.DataFrame):
        headers = [label if isinstance(label, str) else "" for label in given.columns]
        columns = [_numbers_or_text(column) for _, column in given.items()]
    elif isinstance(given, pl.DataFrame):
        headers = given.columns
        columns = [_numbers_or_text(column) for column in given]
    else:
        raise InputError(f"{name} is a {type(given).__name__}. Give a path or a DataFrame.")
    origin = RowOrigin(name, "row", np.arange(len(given)))
    return make_table(origin, headers, [trimmed(column) for column in columns])
