"""A seeded simulation: how often intervals hold the true AP, and how often equal models are called different.

A row is positive with chance 10%. Its score is a standard normal, plus 1.5 if it is positive.
"""

from __future__ import annotations

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy.integrate import quad
from scipy.stats import norm

from benchmarks.measure import print_table
from metrics.core.arrays import Array
from metrics.core.bootstrap import Resampling, intervals
from metrics.core.conventions import CONVENTIONS
from metrics.core.series import Series
from metrics.scores.compare import compare_models
from metrics.scores.data import Scores

TRIALS, PREVALENCE, SEPARATION = 1000, 0.1, 1.5
SIZES = (2000, 300, 100)


def _true_precision(recall: float) -> float:
    """It falls from 1 as recall rises, so it is its own envelope."""
    if recall == 0:
        return 1
    false_alarm_rate = norm.sf(SEPARATION + norm.isf(recall))
    return PREVALENCE * recall / (PREVALENCE * recall + (1 - PREVALENCE) * false_alarm_rate)


def true_ap(convention: str) -> float:
    if levels := CONVENTIONS[convention].levels:
        return float(np.mean([_true_precision(recall) for recall in np.linspace(0, 1, levels)]))
    return quad(_true_precision, 0, 1)[0]


def _models(rows: int, count: int, trial: int) -> tuple[Series, ...]:
    """Equally good models of the same rows, which share half of their noise."""
    rng = np.random.default_rng([rows, count, trial])
    positive, shared = rng.random(rows) < PREVALENCE, rng.standard_normal(rows)
    noise = (shared + rng.standard_normal((count, rows))) / np.sqrt(2)
    return tuple(Series(str(index), positive, SEPARATION * positive + own) for index, own in enumerate(noise))


def _intervals(rows: int, trial: int) -> Array:
    return np.array(list(intervals(_models(rows, 1, trial)[0], Resampling(seed=trial)).values()))


def _called_different(rows: int, count: int, trial: int) -> bool:
    """Whether the model that happens to lead is told apart from any other."""
    comparison = compare_models(Scores("trial", _models(rows, count, trial)), Resampling(("step",), seed=trial))["step"]
    return any(difference.clear for difference in comparison.differences(comparison.ranked[0]))


def run() -> None:
    truth = np.array([true_ap(key) for key in CONVENTIONS])
    covered, different = [], []
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        for rows in SIZES:
            title = f"{rows:,} rows, about {rows * PREVALENCE:.0f} positives"
            ends = np.array(list(pool.map(partial(_intervals, rows), range(TRIALS), chunksize=25)))
            shares = ((ends[..., 0] <= truth) & (truth <= ends[..., 1])).mean(axis=0)
            covered.append([title, *(f"{share:.1%}" for share in shares)])
            calls = (pool.map(partial(_called_different, rows, n), range(TRIALS), chunksize=25) for n in (2, 4))
            different.append([title, *(f"{sum(called) / TRIALS:.1%}" for called in calls)])
    print_table(["The interval holds the true AP", *(convention.short for convention in CONVENTIONS.values())], covered)
    print_table(["Equal models are called different", "2 models", "Any of 4 models"], different)
