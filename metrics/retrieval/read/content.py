"""Giving rankings their texts and images, and saying where those do not fit."""

import io
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

import polars as pl

from ...core.errors import InputError
from ...core.limits import Limits
from ...core.notes import Note, with_ids
from ...core.text import counted, listing, quoted
from ...image_store import IMAGE_FILE, ImageStore
from ...tables.members import Member
from ..hits import Rankings, RetrievalData
from ..texts import Texts
from .texts import read_texts


class TextSource(NamedTuple):
    """A file of texts: its name, and a function that opens it as a stream."""

    name: str
    opened: Callable[[], AbstractContextManager[io.BufferedIOBase]]


def _read_wanted_texts(
    files: Sequence[TextSource], wanted: Collection[str], what: str, limits: Limits, encoding: str | None
) -> tuple[pl.DataFrame, list[str]]:
    """The texts of the wanted ids, and a note if some have none. ``what`` is "queries" or "documents"."""
    parts = []
    for file in files:
        with file.opened() as stream:
            part = read_texts(file.name, stream, wanted=wanted, limits=limits, encoding=encoding)
        if part.is_empty():
            if wanted:
                like = f", whose ids are like {quoted(min(wanted))}"
            else:
                like = ", since they have no ids"
            raise InputError(f"{file.name} has a text for none of the {what}{like}. Check that the files go together.")
        parts.append(part)
    rows = pl.concat(parts).unique("id", keep="first", maintain_order=True)
    lacking = sorted(set(wanted) - set(rows["id"]))
    if not lacking:
        return rows, []
    fact = f"There is no text for {len(lacking):,} of the {len(wanted):,} {what}"
    return rows, [with_ids(Note(f"{fact}: {listing(lacking, most=3)}."), f"{fact}.")]


def _notes_on_images(image_store: ImageStore, run: Rankings) -> list[str]:
    """A note if there are images, but none is named like one of the run's first queries or documents."""
    if not image_store.files:
        return []
    if any(name in image_store for name in (*run.queries[:1000], *run.documents.head(10_000))):
        return []
    example = next(iter(image_store.files))
    note = Note(
        f"Of {counted(len(image_store.files), 'image')}, such as {quoted(example)}, "
        f"none is named like a query or a result, such as {quoted(run.queries[0])}. "
        "Add a column with each one's file name."
    )
    return [with_ids(note, "No image is named like a query or a result.")]


def with_result_content(
    runs: Sequence[Rankings],
    queries: Sequence[TextSource],
    corpus: Sequence[TextSource],
    images: Iterable[Member],
    limits: Limits,
    encoding: str | None,
) -> RetrievalData:
    """The runs as one data set, with their texts and images. Notes on those are added to each run, in place."""
    texts = Texts()
    notes: list[str] = []
    if queries:
        query_ids = {query for run in runs for query in run.queries}
        rows, query_notes = _read_wanted_texts(queries, query_ids, what="queries", limits=limits, encoding=encoding)
        texts = Texts(rows)
        notes += query_notes
    if corpus:
        doc_ids = set(pl.concat([run.documents for run in runs]).unique())
        rows, doc_notes = _read_wanted_texts(corpus, doc_ids, what="documents", limits=limits, encoding=encoding)
        texts = Texts(texts.queries, rows)
        notes += doc_notes
    image_store = ImageStore(
        {str(member.path): member.content for member in images if IMAGE_FILE.search(member.path.name)}
    )
    notes += _notes_on_images(image_store, runs[0])
    for run in runs:
        run.notes = (*run.notes, *notes)
        texts = texts | run.own_texts
    return RetrievalData(tuple(runs), texts, image_store)
