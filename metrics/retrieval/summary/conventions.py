"""How a search was counted, and what the other conventions would give."""

import numpy as np
import pandas as pd

from ...core.text import ap_text, count_text
from .. import measures
from ..costs import DISTANCES
from ..embeddings import Embeddings
from ..evaluation import RetrievalSettings
from ..hits import Rankings
from ..means import every_map
from ..measures import CONVENTIONS
from ..runs import Run

_HITS_ONLY = "over the hits only"


def convention_title(rankings: Rankings, settings: RetrievalSettings) -> str:
    """The convention's title, which says so if the relevant items are not counted."""
    title = CONVENTIONS[settings.convention].title
    return title if rankings.is_counted else f"{title}, {_HITS_ONLY}"


def measure_title(rankings: Rankings, measure: str) -> str:
    """The measure's title. Without counts of relevant items, mAP leaves out all never retrieved, and is named so."""
    is_partial = not rankings.is_counted and measure.startswith("map") and not measures.needs_count(measure)
    title = measures.title(measure)
    return f"{title} {_HITS_ONLY}" if is_partial else title


def grade_words(rankings: Rankings, settings: RetrievalSettings) -> str:
    """A sentence on which grades count as relevant, if there is more than one that could."""
    if not isinstance(rankings, Run):
        return ""
    grades = rankings.qrels["value"].unique().to_numpy()
    if np.count_nonzero(grades > 0) < 2:
        return ""
    span = f"{count_text(grades.min())} to {count_text(grades.max())}"
    return f"Grades run from {span}, and {count_text(settings.rules.min_grade)} or more counts as relevant."


def settings_used(rankings: Rankings, settings: RetrievalSettings) -> dict[str, str]:
    """The settings that bear on these rankings, in words, by title."""
    rules = settings.rules
    used = {"Convention": convention_title(rankings, settings)}
    if isinstance(rankings, Run):
        used["Minimum grade"] = count_text(rules.min_grade)
        if rules.junk_grade is None:
            used["Junk grade"] = "none"
        else:
            used["Junk grade"] = count_text(rules.junk_grade)
        used["A query's own id"] = "taken out" if rules.exclude_self else "kept"
        used["Unjudged results"] = "taken out" if rules.judged_only else "count as wrong"
        if settings.skip_missing:
            used["Queries missing from the run"] = "skipped"
        else:
            used["Queries missing from the run"] = "score 0"
    if isinstance(rankings, Embeddings):
        used["Similarity"] = DISTANCES[rankings.distance]
    if settings.skip_empty:
        used["Queries with nothing relevant"] = "skipped"
    else:
        used["Queries with nothing relevant"] = "score 0"
    return used


def convention_table(rankings: Rankings, settings: RetrievalSettings) -> pd.DataFrame:
    """A row for each convention, with its mAP, its mAP@k, who uses it and its formula."""
    k = settings.cuts[-1]
    whole = every_map(rankings, settings)
    cut = every_map(rankings, settings, k)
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
    """The range of the conventions' values, in words that follow a measure's name."""
    low = min(maps, key=lambda key: maps[key])
    high = max(maps, key=lambda key: maps[key])
    if maps[high] - maps[low] < 5e-5:
        return f"is {ap_text(maps[low])} under all six"
    return "runs from " + " to ".join(f"{ap_text(maps[key])} ({CONVENTIONS[key].title})" for key in (low, high))


def gap_words(rankings: Rankings, settings: RetrievalSettings) -> str:
    """Sentences on how far the conventions differ on these rankings."""
    k = settings.cuts[-1]
    whole = _span(every_map(rankings, settings))
    cut = _span(every_map(rankings, settings, k))
    return (
        f"On the same rankings, mAP {whole}, and mAP@{k} {cut}. After a cut, tools differ most in what they divide by."
    )
