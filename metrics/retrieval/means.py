"""Means of the measures, over the queries that count."""

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.bootstrap import Interval, mean_intervals
from ..core.conventions import Amount
from ..core.memo import memoize
from . import measures
from .evaluation import RetrievalSettings, evaluate, kept_queries, query_metrics
from .hits import Rankings


@memoize()
def query_intervals(rankings: Rankings, settings: RetrievalSettings) -> dict[str, Interval]:
    """A 95% interval for each measure's mean, from resampling the queries."""
    return mean_intervals(evaluate(rankings, settings).per_query)


def query_mean(rankings: Rankings, settings: RetrievalSettings, values: Array) -> Amount:
    """The mean of ``values``, shape (queries, ...), over the queries that count; or NaN if none does."""
    keep = kept_queries(rankings, query_metrics(rankings, settings).top.relevant, settings)
    return values[keep].sum(axis=0) / (np.count_nonzero(keep) or np.nan)


def mean_curve(rankings: Rankings, settings: RetrievalSettings) -> Array:
    """Interpolated precision at eleven recall levels, averaged over queries."""
    return query_mean(rankings, settings, query_metrics(rankings, settings).columns["curve"])


def ceilings(rankings: Rankings, settings: RetrievalSettings, k: int) -> dict[str, float]:
    """The most that any ranking could reach, as means. That is unknown without the number of relevant items."""
    if not rankings.is_counted:
        return {}
    best = measures.ceiling(query_metrics(rankings, settings).top.relevant, k, settings.convention)
    return {name: float(query_mean(rankings, settings, values)) for name, values in best.items()}


@memoize()
def against_k(rankings: Rankings, settings: RetrievalSettings) -> pd.DataFrame:
    """Mean mAP@k, recall@k and hit rate for cuts from 1 up."""
    found = query_metrics(rankings, settings)
    k = settings.cuts[-1]
    deepest = max(min(rankings.depth, found.depth), k)
    first_cuts = range(1, min(deepest, 10) + 1)
    spaced_cuts = np.geomspace(1, deepest, 24).round().astype(int).tolist()
    rows = {}
    for cut in sorted({*first_cuts, *spaced_cuts, k}):
        values = measures.at(found.top, cut, settings.convention)
        rows[cut] = {
            name: query_mean(rankings, settings, values[f"{name}@{cut}"]) for name in ("map", "recall", "hit_rate")
        }
        rows[cut]["ceiling"] = ceilings(rankings, settings, cut).get(f"recall@{cut}", 1)
    means = pd.DataFrame.from_dict(rows, "index")
    return means if rankings.is_counted else means.drop(columns="recall")


def every_map(rankings: Rankings, settings: RetrievalSettings, k: int | None = None) -> dict[str, float]:
    """The mAP, or mAP@k, under each convention's key."""
    found = query_metrics(rankings, settings)
    return {key: float(query_mean(rankings, settings, found.ap(key, k))) for key in measures.CONVENTIONS}
