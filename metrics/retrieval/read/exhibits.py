"""Giving rankings their texts and pictures, and saying where those do not fit."""

import io
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import reduce
from operator import or_
from typing import NamedTuple

import polars as pl

from ...album import PICTURE, Album
from ...core.errors import InputError, counted, listing, quoted
from ...core.limits import Limits
from ...tables.members import Member
from ..embeddings import Embeddings
from ..hits import Rankings, Search
from ..runs import Run
from ..texts import Texts
from .texts import read_texts


class TextFile(NamedTuple):
    name: str
    opened: Callable[[], AbstractContextManager[io.BufferedIOBase]]


def _items(rankings: Rankings) -> pl.Series:
    if isinstance(rankings, Run):
        return pl.concat([rankings.ranked["doc"], rankings.qrels["doc"]])
    if isinstance(rankings, Embeddings):
        return pl.Series(rankings.gallery.ids or [str(row + 1) for row in range(len(rankings.gallery.values))])
    return pl.Series([], dtype=pl.String)


def _read(
    files: Sequence[TextFile], wanted: Collection[str], what: str, limits: Limits, encoding: str | None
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
    note = f"There is no text for {len(lacking):,} of the {len(wanted):,} {what}: {listing(lacking, most=3)}."
    return rows, [note] if lacking else []


def with_exhibits(
    runs: Sequence[Rankings],
    queries: Sequence[TextFile],
    corpus: Sequence[TextFile],
    pictures: Iterable[Member],
    limits: Limits,
    encoding: str | None,
) -> Search:
    given, notes = Texts(), list[str]()
    if queries:
        rows, notes = _read(queries, {query for run in runs for query in run.queries}, "queries", limits, encoding)
        given = Texts(rows)
    if corpus:
        rows, more = _read(corpus, set(pl.concat(map(_items, runs)).unique()), "documents", limits, encoding)
        given, notes = Texts(given.queries, rows), notes + more
    album = Album({str(member.path): member.content for member in pictures if PICTURE.search(member.path.name)})
    if album.files and not any(name in album for name in (*runs[0].queries[:1000], *_items(runs[0]).head(10_000))):
        notes.append(
            f"Of {counted(len(album.files), 'picture')}, such as {quoted(next(iter(album.files)))}, none is named like "
            f"a query or a result, such as {quoted(runs[0].queries[0])}. Add a column with each one's file name."
        )
    for run in runs:
        run.notes = (*run.notes, *notes)
    return Search(tuple(runs), reduce(or_, (run.own_texts for run in runs), given), album)
