"""Where a query or a passage is its own id, that id is a text, and leaves the user's hands only if they say so."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

import polars as pl

from ..core.doubts import Doubt
from ..core.errors import Note
from ..image_store import IMAGE_FILE
from .embeddings import Embeddings, Vectors
from .hits import Rankings, RetrievalData
from .ids import REPEAT
from .runs import Run
from .texts import Texts, entries

_PROSE = r"\p{L}\S*\s.*\p{L}|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{4}"
"""Two words; or a few characters of a script that has no spaces."""


def _are_texts(ids: pl.Series) -> bool:
    some = ids.gather_every(len(ids) // 20_000 + 1).str.replace(REPEAT, "")
    return bool((some.str.contains(_PROSE) & ~some.str.contains(f"(?i){IMAGE_FILE.pattern}")).any())


@dataclass(frozen=True, eq=False)
class Numbering:
    """A number for each id that is a text. Queries and documents share it, so that one which is both stays both."""

    numbers: dict[str, str]
    texts: Texts
    """What the numbers stand for."""

    @classmethod
    def of(cls, runs: Sequence[Rankings]) -> Numbering:
        asked = pl.Series([query for run in runs for query in run.queries], dtype=pl.String)
        sides = asked, pl.concat([run.documents for run in runs])
        queries, documents = (ids.unique(maintain_order=True) if _are_texts(ids) else ids.clear() for ids in sides)
        every = pl.concat([queries, documents]).unique(maintain_order=True)
        numbers = {text: f"#{place}" for place, text in enumerate(every, 1)}
        return cls(numbers, Texts(*(entries(ids.replace(numbers), None, ids) for ids in (queries, documents))))

    def __bool__(self) -> bool:
        return bool(self.numbers)

    def id(self, text: str) -> str:
        return self.numbers.get(text, text)

    def _rows(self, rows: pl.DataFrame, column: str) -> pl.DataFrame:
        return rows.with_columns(rows[column].replace(self.numbers))

    def _vectors(self, side: Vectors) -> Vectors:
        return replace(side, ids=side.ids and list(map(self.id, side.ids)))

    def rankings(self, rankings: Rankings) -> Rankings:
        """The same rankings, under the numbers."""
        if not self:
            return rankings
        if isinstance(rankings, Run):
            ranked, qrels = (self._rows(rows, "doc") for rows in (rankings.ranked, rankings.qrels))
            numbered: Rankings = replace(rankings, ranked=ranked, qrels=qrels, texts=Texts())
        elif isinstance(rankings, Embeddings):
            other = rankings.other and self._vectors(rankings.other)
            numbered = replace(rankings, own=self._vectors(rankings.own), other=other)
        else:
            numbered = copy(rankings)
        numbered.queries = list(map(self.id, rankings.queries))
        numbered.notes = tuple(map(_without_ids, rankings.notes))
        return numbered

    def search(self, search: RetrievalData) -> RetrievalData:
        """The same search under the numbers, with the ids as the texts of any that had none."""
        given = Texts(self._rows(search.texts.queries, "id"), self._rows(search.texts.documents, "id"))
        return replace(search, runs=tuple(map(self.rankings, search.runs)), texts=given | self.texts)


def _without_ids(note: str) -> str:
    """A doubt is put to the user before anything is passed on, so it stays as it is."""
    if isinstance(note, Note) and note.without_ids and not isinstance(note, Doubt):
        return note.without_ids
    return note


def numbered(search: RetrievalData) -> RetrievalData:
    numbering = Numbering.of(search.runs)
    return numbering.search(search) if numbering else search
