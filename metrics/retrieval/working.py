"""The working behind one query's AP, rank by rank."""

from fractions import Fraction

import numpy as np
import pandas as pd

from ..core.text import ap_text, count_text
from .hits import Hits
from .measures import CONVENTIONS

_MOST_LATER_HITS = 80
_SHORT = 100
"""Up to this many ranks, values are shown as fractions."""


def query_working(
    ranking: pd.DataFrame, relevant: int, convention: str, k: int | None = None, is_counted: bool = True
) -> tuple[pd.DataFrame, str]:
    """The ranking with what each rank adds to AP, as text, and the sum written out."""
    ranking = ranking.head(k) if k else ranking
    hit = ranking["hit"].to_numpy(bool)
    ranks = np.flatnonzero(hit) + 1
    hits = Hits(query=np.zeros(len(ranks), int), rank=ranks, relevant=np.array([relevant]))
    credit = CONVENTIONS[convention].credit(hits)
    divisor = int(CONVENTIONS[convention].divisor(hits, k)[0])
    if len(hit) <= _SHORT:
        terms = [str(Fraction(value).limit_denominator(2 * _SHORT**2)) for value in credit]
    else:
        terms = [ap_text(value) for value in credit]
    table = pd.DataFrame({"Rank": np.arange(1, len(hit) + 1)})
    for name in ("item", "class"):
        if name in ranking:
            table[name.title()] = ranking[name].to_numpy()
    if "score" in ranking:
        table["Score"] = [f"{score:.6g}" for score in ranking["score"]]
    if "grade" in ranking:
        table["Grade"] = [_grade_text(grade) for grade in ranking["grade"]]
    table["Result"] = np.where(hit, "✓ hit", "✗ miss")
    table["Precision"] = [f"{found}/{rank}" for rank, found in enumerate(hit.cumsum(), 1)]
    if relevant and is_counted:
        table["Recall"] = [f"{found}/{relevant}" for found in hit.cumsum()]
    else:
        table["Recall"] = ["undefined"] * len(hit)
    earned = np.full(len(hit), "", object)
    earned[hit] = terms
    table["Adds to the sum"] = earned
    name = f"AP@{k}" if k else "AP"
    if not divisor:
        lacking = "hit" if relevant or not is_counted else "relevant item"
        return table, f"{name} counts as 0: there is no {lacking} to divide by."
    if len(terms) > 10:
        terms = [*terms[:5], "…", terms[-1]]
    added = " + ".join(terms) or "0"
    return table, f"{name} = ({added}) / {divisor:,} = {ap_text(credit.sum() / divisor)}"


def _grade_text(grade: float) -> str:
    return "unjudged" if np.isnan(grade) else count_text(grade)


def ranks_to_show(table: pd.DataFrame, first: int) -> tuple[pd.DataFrame, str]:
    """The rows of a query's working that are worth showing, and a sentence that says which those are.

    They are the first ranks, and then only those with a hit, which are all that add to the sum.
    """
    if len(table) <= first:
        return table, ""
    is_later_hit = (table["Rank"] > first) & (table["Adds to the sum"] != "")
    later = table[is_later_hit].head(_MOST_LATER_HITS)
    rest = "the ranks"
    if len(later) < is_later_hit.sum():
        rest = f"the first {len(later):,} of the {is_later_hit.sum():,} ranks"
    return pd.concat([table.head(first), later]), f"After rank {first}, this shows only {rest} that have a hit."
