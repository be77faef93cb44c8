"""Judgments that were made on one run's results favour that run, since whatever is unjudged counts as wrong."""

from dataclasses import replace

import numpy as np
import polars as pl

from ..core.text import percent_text
from .hits import RelevanceRules
from .runs import Run

_DEPTHS = (10, 5, 3, 1)
_POOLED = 0.9
"""The share of a run's top results that is judged, if the judges were shown them."""
_FEWER = 0.1
"""A smaller gap between two runs' judged shares is usual among runs that were all judged."""


def judged_share(run: Run, rules: RelevanceRules, k: int) -> float:
    """The mean share of each query's top k that has a grade."""
    shares = run.judged(rules, k)
    return 0 if np.isnan(shares).all() else float(np.nanmean(shares))


def _pooled_depth(run: Run, rules: RelevanceRules) -> int | None:
    """The depth to which the judges saw this run. Judgments that list only what is relevant show no such thing."""
    if not (run.qrels["value"] < rules.min_grade).any():
        return None
    return next((k for k in _DEPTHS if judged_share(run, rules, k) >= _POOLED), None)


def unfair_depth(ahead: Run, behind: Run, rules: RelevanceRules) -> int | None:
    """The depth to which the judges saw the leading run, if they saw much less of the other."""
    depth = _pooled_depth(ahead, rules)
    if depth is None or judged_share(ahead, rules, depth) - judged_share(behind, rules, depth) < _FEWER:
        return None
    return depth


def at_best(ahead: Run, behind: Run, rules: RelevanceRules, depth: int) -> tuple[Run, Run]:
    """Both runs, as they would be judged if all that is unjudged at the top of the second were relevant."""
    top = behind.ranked.filter(pl.int_range(pl.len()).over("query") < depth)
    unjudged = top.join(behind.qrels, on=["query", "doc"], how="anti")
    grade = max(rules.min_grade, behind.qrels["value"].to_numpy().max())
    qrels = pl.concat([behind.qrels, unjudged.with_columns(value=pl.lit(grade, pl.Float64))])
    return replace(ahead, qrels=qrels), replace(behind, qrels=qrels)


def unfairness(ahead: Run, behind: Run, rules: RelevanceRules, depth: int) -> str:
    """Why the lead may be unfair, in words that follow 'but'."""
    most = percent_text(judged_share(ahead, rules, depth))
    least = percent_text(judged_share(behind, rules, depth))
    return (
        f"{most} of the top {depth} are judged for {ahead.name} and only {least} for {behind.name}, "
        "whose unjudged results could close that gap"
    )
