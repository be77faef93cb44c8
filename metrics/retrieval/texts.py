"""What queries and documents say."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

LONGEST = 1000
"""Characters that are kept of a text."""
SCHEMA = dict.fromkeys(("id", "title", "text"), pl.String)


class TextEntry(NamedTuple):
    """What one query or document says."""

    title: str = ""
    text: str = ""


def _no_entries() -> pl.DataFrame:
    return pl.DataFrame(schema=SCHEMA)


def entries(ids: pl.Series, title: pl.Series | None, text: pl.Series | None) -> pl.DataFrame:
    """Rows of id, title and text, cut to length: the first for each id that has any words."""

    def kept(texts: pl.Series | None) -> pl.Expr:
        words = pl.lit(texts, pl.String).fill_null("")
        return pl.when(words.str.len_chars() > LONGEST).then(words.str.slice(0, LONGEST) + "…").otherwise(words)

    rows = ids.to_frame("id").with_columns(title=kept(title), text=kept(text))
    return rows.filter(pl.col("title") + pl.col("text") != "").unique("id", keep="first", maintain_order=True)


@dataclass(frozen=True, eq=False)
class Texts:
    """The texts of queries and of documents, each as rows of id, title and text."""

    queries: pl.DataFrame = field(default_factory=_no_entries)
    documents: pl.DataFrame = field(default_factory=_no_entries)

    def __bool__(self) -> bool:
        return bool(len(self.queries) or len(self.documents))

    def __or__(self, other: Texts) -> Texts:
        """The texts of both. Where both have an id, this one's wins."""
        if not (self and other):
            return self or other
        queries = pl.concat([self.queries, other.queries]).unique("id", keep="first", maintain_order=True)
        documents = pl.concat([self.documents, other.documents]).unique("id", keep="first", maintain_order=True)
        return Texts(queries, documents)

    @property
    def nbytes(self) -> float:
        return self.queries.estimated_size() + self.documents.estimated_size()

    def of_only(self, queries: Sequence[str], documents: pl.Series) -> Texts:
        """The texts of just these ids."""
        asked = self.queries.filter(pl.col("id").is_in(list(queries)))
        return Texts(asked, self.documents.filter(pl.col("id").is_in(documents.implode())))

    def of_queries(self, ids: Sequence[str]) -> list[str]:
        """Each query's title and text as one, which is empty if it has neither."""
        return [" ".join(part for part in entry if part) for entry in _looked_up(self.queries, ids)]

    def of_documents(self, ids: Sequence[str]) -> list[TextEntry]:
        """Each document's title and text. A passage that begins with its title loses that beginning."""
        return [TextEntry(title, text.removeprefix(title).strip()) for title, text in _looked_up(self.documents, ids)]


def _looked_up(rows: pl.DataFrame, ids: Sequence[str]) -> list[TextEntry]:
    found = {id: TextEntry(*entry) for id, *entry in rows.filter(pl.col("id").is_in(list(ids))).iter_rows()}
    return [found.get(id, TextEntry()) for id in ids]
