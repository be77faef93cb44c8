"""How a search was counted, and what the other conventions would give."""

import pandas as pd

from ...core.text import ap_text, count_text
from .. import measures
from ..embeddings import DISTANCES, Embeddings
from ..evaluation import RetrievalSettings
from ..hits import Rankings
from ..means import every_map
from ..measures import CONVENTIONS
from ..runs import Run

_HITS_ONLY = "over the hits only"


def convention_title(rankings: Rankings, settings: RetrievalSettings) -> str:
    title = CONVENTIONS[settings.convention].title
    return title if rankings.is_counted else f"{title}, {_HITS_ONLY}"


def measure_title(rankings: Rankings, measure: str) -> str:
    """Without the number of relevant items, mAP leaves out all that were never retrieved, and is named so."""
    is_partial = not rankings.is_counted and measure.startswith("map") and not measures.needs_count(measure)
    return f"{measures.title(measure)} {_HITS_ONLY}" if is_partial else measures.title(measure)


def settings_used(rankings: Rankings, settings: RetrievalSettings) -> dict[str, str]:
    rules, used = settings.rules, {"Convention": convention_title(rankings, settings)}
    if isinstance(rankings, Run):
        used["Minimum grade"] = count_text(rules.min_grade)
        used["Junk grade"] = "none" if rules.junk_grade is None else count_text(rules.junk_grade)
        used["A query's own id"] = "taken out" if rules.exclude_self else "kept"
        used["Queries missing from the run"] = "skipped" if settings.skip_missing else "score 0"
    if isinstance(rankings, Embeddings):
        used["Similarity"] = DISTANCES[rankings.distance]
    return used | {"Queries with nothing relevant": "skipped" if settings.skip_empty else "score 0"}


def convention_table(rankings: Rankings, settings: RetrievalSettings) -> pd.DataFrame:
    k = settings.cuts[-1]
    whole, cut = every_map(rankings, settings), every_map(rankings, settings, k)
    return pd.DataFrame(
        {
            "Convention": convention.title,
            "mAP": ap_text(whole[key]),
            f"mAP@{k}": ap_text(cut[key]),
            "Used by": convention.used_by,
            "A query's AP is": convention.formula,
        }
        for key, convention in CONVENTIONS.items()
    )


def _span(maps: dict[str, float]) -> str:
    low, high = min(maps, key=maps.__getitem__), max(maps, key=maps.__getitem__)
    if maps[high] - maps[low] < 5e-5:
        return f"is {ap_text(maps[low])} under all six"
    return "runs from " + " to ".join(f"{ap_text(maps[key])} ({CONVENTIONS[key].title})" for key in (low, high))


def gap_words(rankings: Rankings, settings: RetrievalSettings) -> str:
    k = settings.cuts[-1]
    whole, cut = _span(every_map(rankings, settings)), _span(every_map(rankings, settings, k))
    return (
        f"On the same rankings, mAP {whole}, and mAP@{k} {cut}. After a cut, tools differ most in what they divide by."
    )
