"""Where a query or a passage is its own id, that id is a text, and leaves the user's hands only if they say so."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

import polars as pl

from ..core.doubts import Doubt
from ..core.notes import Note
from ..image_store import IMAGE_FILE
from .embeddings import Embeddings, Vectors
from .hits import Rankings, RetrievalData
from .ids import REPEAT
from .runs import Run
from .texts import Texts, entries

_PROSE = r"\p{L}\S*\s.*\p{L}|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{4}"
"""Two words; or a few characters of a script that has no spaces."""


def _are_texts(ids: pl.Series) -> bool:
    """Whether any of an even sample of the ids is prose, other than an image's file name."""
    some = ids.gather_every(len(ids) // 20_000 + 1).str.replace(REPEAT, "")
    return bool((some.str.contains(_PROSE) & ~some.str.contains(f"(?i){IMAGE_FILE.pattern}")).any())


def _ids_to_number(ids: pl.Series) -> pl.Series:
    """Every distinct id if any is a text, and else none."""
    if _are_texts(ids):
        return ids.unique(maintain_order=True)
    return ids.clear()


@dataclass(frozen=True, eq=False)
class Numbering:
    """A number for each id that is a text. Queries and documents share it, so that one which is both stays both."""

    numbers: dict[str, str]
    texts: Texts
    """What the numbers stand for."""

    @classmethod
    def of(cls, runs: Sequence[Rankings]) -> Numbering:
        """Numbers the runs' queries if any is a text, and likewise their documents."""
        queries = _ids_to_number(pl.Series([query for run in runs for query in run.queries], dtype=pl.String))
        documents = _ids_to_number(pl.concat([run.documents for run in runs]))
        every = pl.concat([queries, documents]).unique(maintain_order=True)
        numbers = {text: f"#{place}" for place, text in enumerate(every, 1)}
        query_texts = entries(queries.replace(numbers), title=None, text=queries)
        document_texts = entries(documents.replace(numbers), title=None, text=documents)
        return cls(numbers, Texts(query_texts, document_texts))

    def __bool__(self) -> bool:
        return bool(self.numbers)

    def id(self, text: str) -> str:
        """The id's number, or the id itself if it has none."""
        return self.numbers.get(text, text)

    def _rows(self, rows: pl.DataFrame, column: str) -> pl.DataFrame:
        return rows.with_columns(rows[column].replace(self.numbers))

    def _vectors(self, side: Vectors) -> Vectors:
        if not side.ids:
            return side
        return replace(side, ids=list(map(self.id, side.ids)))

    def rankings(self, rankings: Rankings) -> Rankings:
        """The same rankings, under the numbers."""
        if not self:
            return rankings
        if isinstance(rankings, Run):
            ranked = self._rows(rankings.ranked, "doc")
            qrels = self._rows(rankings.qrels, "doc")
            numbered: Rankings = replace(rankings, ranked=ranked, qrels=qrels, texts=Texts())
        elif isinstance(rankings, Embeddings):
            other = None if rankings.other is None else self._vectors(rankings.other)
            numbered = replace(rankings, own=self._vectors(rankings.own), other=other)
        else:
            numbered = copy(rankings)
        numbered.queries = list(map(self.id, rankings.queries))
        numbered.notes = tuple(map(_without_ids, rankings.notes))
        return numbered

    def retrieval_data(self, data: RetrievalData) -> RetrievalData:
        """The same data under the numbers, with the ids as the texts of any that had none."""
        given = Texts(self._rows(data.texts.queries, "id"), self._rows(data.texts.documents, "id"))
        columns = data.query_columns
        return replace(
            data,
            runs=tuple(map(self.rankings, data.runs)),
            texts=given | self.texts,
            query_columns=self._rows(columns, columns.columns[0]) if columns.width else columns,
            own_ids={number: text for text, number in self.numbers.items()},
        )


def _without_ids(note: str) -> str:
    """The note in words that quote no id. A doubt is put to the user before anything is passed on, so it stays."""
    if isinstance(note, Note) and note.without_ids and not isinstance(note, Doubt):
        return note.without_ids
    return note


def numbered(data: RetrievalData) -> RetrievalData:
    """The data with a number in place of each id that is a text."""
    numbering = Numbering.of(data.runs)
    return numbering.retrieval_data(data) if numbering else data
