"""A query and its results, with their texts and images."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.memo import memoize
from ..core.text import count_text, distinct_names
from ..image_store import ImageStore
from ..present.blocks import ResultItem
from .hits import Rankings, RelevanceRules
from .texts import TextEntry, Texts

_THUMBNAIL_SIDE = 144
_Kind = Literal["hit", "miss", "unjudged"]


@memoize(keep=12)
def ranking_of(rankings: Rankings, query: int, rules: RelevanceRules) -> pd.DataFrame:
    """One query's items in order, with each row's ``rank``."""
    rows = rankings.ranking(query, rules)
    return rows.assign(rank=np.arange(1, len(rows) + 1))


def missed(rankings: Rankings, query: int, rules: RelevanceRules, k: int) -> pd.DataFrame:
    """The relevant items below the top k, and then those that were never retrieved, whose rank is 0."""
    below = ranking_of(rankings, query, rules).iloc[k:].query("hit")
    never = rankings.unretrieved(query, rules).assign(hit=True, rank=0)
    parts = [part for part in (below, never) if len(part)]
    return pd.concat(parts or [below])


def _verdict(rank: int, is_hit: bool, is_unjudged: bool, words: tuple[str, str]) -> tuple[_Kind, str]:
    """A result's kind, and the words above it. ``words`` name a hit and a miss, and rank 0 is 'not retrieved'."""
    place = f"{rank:,}." if rank else "Not retrieved"
    if is_unjudged:
        return "unjudged", f"{place} ? unjudged"
    if not is_hit:
        return "miss", f"{place} ✗ {words[1]}"
    if not rank:
        return "hit", place
    return "hit", f"{place} ✓ {words[0]}"


def _class_words(label: str | None) -> str:
    if label is None:
        return ""
    name = distinct_names([label], 40)[0]
    return f"class {name}" if name.isdigit() else name


def _detail(grade: float | None, label: str | None, remarks: Sequence[str]) -> str:
    """A result's grade, or in rankings without grades its class; and then any remarks."""
    parts = []
    if grade is None:
        parts.append(_class_words(label))
    elif not np.isnan(grade):
        parts.append(f"grade {count_text(grade)}")
    return " · ".join(part for part in (*parts, *remarks) if part)


@dataclass(frozen=True)
class ResultContent:
    """The texts and images of a search, with which it makes queries and results ready to show."""

    texts: Texts = field(default_factory=Texts)
    image_store: ImageStore = field(default_factory=ImageStore)

    def _thumbnail(self, name: str, label: str | None) -> str:
        """The item's thumbnail, or "" if it has none that can be read."""
        if label and "/" not in name:  # images are often kept in a folder for each class
            name = f"{label}/{name}"
        try:
            if name in self.image_store:
                return self.image_store.thumbnail(name, _THUMBNAIL_SIDE)
            return ""
        except InputError:
            return ""

    def query(self, rankings: Rankings, position: int, word: str = "Query") -> ResultItem:
        """The query at this position, ready to show under the heading ``word``."""
        name = rankings.queries[position]
        label = rankings.classes[position] if rankings.classes else None
        (text,) = self.texts.of_queries([name])
        short = name if " " in name else distinct_names([name], 40)[0]
        return ResultItem(
            kind="query",
            verdict=word,
            name=short,
            detail=_class_words(label),
            title=text,
            thumbnail=self._thumbnail(name, label),
        )

    def to_judge(self, doc: str) -> ResultItem:
        """A document with all of its text, and no rank."""
        (entry,) = self.texts.of_documents([doc])
        thumbnail = self._thumbnail(doc, None)
        return ResultItem(
            "unjudged", "Result", doc, title=entry.title, text=entry.text, thumbnail=thumbnail, whole=True
        )

    def items(
        self,
        rows: pd.DataFrame,
        k: int | None = None,
        remarks: Sequence[str] = (),
        words: tuple[str, str] = ("hit", "miss"),
    ) -> list[ResultItem]:
        """The rows of a ranking, ready to show, each with any remark. Those after the top k are faint."""
        if "item" in rows:
            names = rows["item"].tolist()
            entries = self.texts.of_documents(names)
        else:
            names = [""] * len(rows)
            entries = [TextEntry()] * len(rows)
        short_names = distinct_names(names, 40)
        items = []
        for place, row in enumerate(rows.to_dict("records")):
            grade = row.get("grade")
            label = row.get("class")
            is_unjudged = grade is not None and np.isnan(grade)
            kind, verdict = _verdict(row["rank"], is_hit=row["hit"], is_unjudged=is_unjudged, words=words)
            thumbnail = self._thumbnail(names[place], label) if names[place] else ""
            item = ResultItem(
                kind=kind,
                verdict=verdict,
                name=short_names[place],
                detail=_detail(grade, label, remarks[place : place + 1]),
                title=entries[place].title,
                text=entries[place].text,
                thumbnail=thumbnail,
                faint=k is not None and row["rank"] > k,
            )
            items.append(item)
        return items
