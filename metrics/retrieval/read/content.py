"""Giving rankings their texts and pictures, and saying where those do not fit."""

import io
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import reduce
from operator import or_
from typing import NamedTuple

import polars as pl

from ...core.errors import InputError, Note, counted, listing, quoted, with_ids
from ...core.limits import Limits
from ...image_store import IMAGE_FILE, ImageStore
from ...tables.members import Member
from ..hits import Rankings, RetrievalData
from ..texts import Texts
from .texts import read_texts


class TextSource(NamedTuple):
    name: str
    opened: Callable[[], AbstractContextManager[io.BufferedIOBase]]


def _read(
    files: Sequence[TextSource], wanted: Collection[str], what: str, limits: Limits, encoding: str | None
) -> tuple[pl.DataFrame, list[str]]:
    parts = []
    for file in files:
        with file.opened() as stream:
            parts.append(read_texts(file.name, stream, wanted, limits, encoding))
        if parts[-1].is_empty():
            like = f", whose ids are like {quoted(min(wanted))}" if wanted else ", since they have no ids"
            raise InputError(f"{file.name} has a text for none of the {what}{like}. Check that the files go together.")
    rows = pl.concat(parts).unique("id", keep="first", maintain_order=True)
    lacking = sorted(set(wanted) - set(rows["id"]))
    fact = f"There is no text for {len(lacking):,} of the {len(wanted):,} {what}"
    return rows, [with_ids(Note(f"{fact}: {listing(lacking, most=3)}."), f"{fact}.")] if lacking else []


def with_result_content(
    runs: Sequence[Rankings],
    queries: Sequence[TextSource],
    corpus: Sequence[TextSource],
    pictures: Iterable[Member],
    limits: Limits,
    encoding: str | None,
) -> RetrievalData:
    given, notes = Texts(), list[str]()
    if queries:
        rows, notes = _read(queries, {query for run in runs for query in run.queries}, "queries", limits, encoding)
        given = Texts(rows)
    if corpus:
        rows, more = _read(
            corpus, set(pl.concat([run.documents for run in runs]).unique()), "documents", limits, encoding
        )
        given, notes = Texts(given.queries, rows), notes + more
    image_store = ImageStore(
        {str(member.path): member.content for member in pictures if IMAGE_FILE.search(member.path.name)}
    )
    if image_store.files and not any(
        name in image_store for name in (*runs[0].queries[:1000], *runs[0].documents.head(10_000))
    ):
        note = Note(
            f"Of {counted(len(image_store.files), 'picture')}, such as {quoted(next(iter(image_store.files)))}, "
            f"none is named like a query or a result, such as {quoted(runs[0].queries[0])}. "
            "Add a column with each one's file name."
        )
        notes.append(with_ids(note, "No picture is named like a query or a result."))
    for run in runs:
        run.notes = (*run.notes, *notes)
    return RetrievalData(tuple(runs), reduce(or_, (run.own_texts for run in runs), given), image_store)
