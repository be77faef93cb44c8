"""A query and its results, with their texts and pictures."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.memo import memoize
from ..core.text import count_text, distinct_names
from ..image_store import ImageStore
from ..present.summary import ResultItem
from .hits import Rankings, RelevanceRules
from .texts import TextEntry, Texts

_SIDE = 144


@memoize(keep=12)
def ranking_of(rankings: Rankings, query: int, rules: RelevanceRules) -> pd.DataFrame:
    """With each row's ``rank``."""
    rows = rankings.ranking(query, rules)
    return rows.assign(rank=np.arange(1, len(rows) + 1))


def missed(rankings: Rankings, query: int, rules: RelevanceRules, k: int) -> pd.DataFrame:
    """The relevant items below the top k, and then those that were never retrieved, whose rank is 0."""
    below = ranking_of(rankings, query, rules).iloc[k:].query("hit")
    never = rankings.unretrieved(query, rules).assign(hit=True, rank=0)
    return pd.concat([part for part in (below, never) if len(part)] or [below])


@dataclass(frozen=True)
class ResultContent:
    texts: Texts = field(default_factory=Texts)
    image_store: ImageStore = field(default_factory=ImageStore)

    def _picture(self, name: str, label: str | None) -> str:
        """Pictures are often kept in a folder for each class."""
        name = f"{label}/{name}" if label and "/" not in name else name
        with suppress(InputError):
            return self.image_store.thumbnail(name, _SIDE) if name in self.image_store else ""
        return ""

    def _class(self, label: str | None) -> str:
        name = "" if label is None else distinct_names([label], 40)[0]
        return f"class {name}" if name.isdigit() else name

    def query(self, rankings: Rankings, position: int, word: str = "Query") -> ResultItem:
        name, label = rankings.queries[position], rankings.classes[position] if rankings.classes else None
        (text,) = self.texts.of_queries([name])
        short = name if " " in name else distinct_names([name], 40)[0]
        return ResultItem("query", word, short, self._class(label), text, picture=self._picture(name, label))

    def items(
        self,
        rows: pd.DataFrame,
        k: int | None = None,
        remarks: Sequence[str] = (),
        words: tuple[str, str] = ("hit", "miss"),
    ) -> list[ResultItem]:
        """Those after the top k are faint."""
        names = rows["item"].tolist() if "item" in rows else [""] * len(rows)
        entries = self.texts.of_documents(names) if "item" in rows else [TextEntry()] * len(rows)
        items = []
        for place, (row, short) in enumerate(zip(rows.to_dict("records"), distinct_names(names, 40), strict=True)):
            grade, label, rank = (
                row.get("grade"),
                row.get("class"),
                f"{row['rank']:,}." if row["rank"] else "Not retrieved",
            )
            item = ResultItem(
                "hit", f"{rank} ✓ {words[0]}" if row["rank"] else rank, short, self._class(label), *entries[place]
            )
            if grade is not None and np.isnan(grade):
                item = item._replace(kind="unjudged", verdict=f"{rank} ? unjudged")
            elif not row["hit"]:
                item = item._replace(kind="miss", verdict=f"{rank} ✗ {words[1]}")
            about = item.detail if grade is None else "" if np.isnan(grade) else f"grade {count_text(grade)}"
            detail = " · ".join(filter(None, [about, *remarks[place : place + 1]]))
            picture = self._picture(names[place], label) if names[place] else ""
            items.append(item._replace(detail=detail, picture=picture, faint=k is not None and row["rank"] > k))
        return items
