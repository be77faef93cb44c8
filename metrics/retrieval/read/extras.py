"""Files that add to a run and its judgments: each chunk's document, more judgments, and columns for the queries."""

from dataclasses import replace

import polars as pl

from ...core.errors import InputError
from ...core.limits import Limits
from ...core.text import counted, listing, quoted
from ...tables import names
from ...tables.forms import read_content
from ...tables.source import Source
from ...tables.table import Column, Table
from ..options import ChunkMap
from .layouts import pair_columns, pair_table
from .pairs import RunLikeness, as_pairs
from .texts import has_no_texts, id_and_texts

_CHUNK = names.vocabulary("chunk chunks passage node segment child")
_DOCUMENT = names.vocabulary("doc docs document documents docid docno parent source file")
_TO_JUDGE = {"query_id", "doc_id", "grade", "priority"}
"""The columns of a file of pairs to judge."""
_MOST_COLUMNS = 30


def _named_for_chunks(table: Table) -> tuple[Column, Column] | None:
    """The columns of chunks and of documents, if the header has one of each."""
    columns = [column for column in table.columns if not names.says(column.header, names.vocabulary("text content"))]
    chunks = [column for column in columns if names.says(column.header, _CHUNK)]
    documents = [column for column in columns if column not in chunks and names.says(column.header, _DOCUMENT)]
    if not chunks:
        chunks = [column for column in columns if names.words(column.header) == ("id",)]
    return (chunks[0], documents[0]) if len(chunks) == len(documents) == 1 else None


def is_chunk_map(table: Table) -> bool:
    """Whether the table has just a column of chunks and one of documents."""
    return (
        len(table.columns) == 2 and _named_for_chunks(table) is not None and names.says(" ".join(table.names), _CHUNK)
    )


def chunk_map_of(table: Table) -> ChunkMap:
    """Return each chunk's document: from the columns so named, or else from a table's only two, in that order."""
    found = _named_for_chunks(table)
    if found is None and len(table.columns) != 2:
        raise InputError(f"{table.name} has the columns {listing(table.names)}. Name two of them chunk and document.")
    chunks, documents = found or table.columns
    rows = pl.DataFrame({"chunk": chunks.complete_text(), "document": documents.complete_text()})
    is_new = rows.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    conflicts = (is_new & ~rows["chunk"].is_first_distinct()).arg_true()
    if len(conflicts):
        row = conflicts[0]
        raise InputError(f"{chunks.where(row)}: {quoted(rows['chunk'][row])} has another document already. Keep one.")
    return ChunkMap(table.name, *rows.filter(is_new))


def is_to_judge(table: Table) -> bool:
    """Whether the table is one of pairs to judge, as this program writes it."""
    return {"_".join(names.words(name)) for name in table.names} >= _TO_JUDGE


def filled_in(table: Table) -> Table:
    """Return the rows of such a table that have a grade, as plain judgments. Any other table stays as it is."""
    if not is_to_judge(table):
        return table
    graded = table.column("grade").text.is_not_null().arg_true().to_numpy()
    if not len(graded):
        raise InputError(f"{table.name} has no grade yet. Fill in that column, with 1 for relevant and 0 for not.")
    note = f"{table.name} has a grade for {len(graded):,} of its {counted(len(table), 'pair')}. The rest stay unjudged."
    table = table.take(graded)
    query, doc, grade = map(table.column, ("query_id", "doc_id", "grade"))
    # An id that starts like a formula was written behind an apostrophe.
    ids = [replace(column, values=column.text.str.replace(r"^'([=+\-@])", "$1")) for column in (query, doc)]
    return replace(table, columns=(*ids, grade), ids=None).noting(note)


def more_judgments(source: Source, limits: Limits, encoding: str | None) -> pl.DataFrame:
    """Return a file's judgments, as rows of query, doc and value."""
    table = pair_table(read_content(source, limits, encoding=encoding), limits)
    columns = pair_columns(filled_in(table) if isinstance(table, Table) else table)
    if columns.grade is None and columns.likeness >= RunLikeness.RUN:
        raise InputError(f"{source.name} looks like a run, not judgments. Give it as a run.")
    return as_pairs(columns, "qrels").rows


def query_columns_of(table: Table) -> pl.DataFrame:
    """Return the queries' ids, and then their columns other than the title and the text. It is empty without any."""
    ids, texts = id_and_texts(table)
    if has_no_texts(table):
        texts = []
    others = [column for column in table.columns if column is not ids and column not in texts and column.header]
    if not others:
        return pl.DataFrame()
    columns = {column.name.removeprefix("metadata."): column.text for column in others[:_MOST_COLUMNS]}
    return pl.DataFrame({"": ids.text, **columns}).unique("", keep="first", maintain_order=True)
