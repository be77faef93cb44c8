"""A bootstrap interval, beside a loop over scikit-learn."""

from __future__ import annotations

import numpy as np
from sklearn.metrics import average_precision_score

import metrics
from benchmarks.measure import Work, agree, duration, footprint, megabytes, print_table, race, timed, versus
from metrics.core.arrays import Array

ROWS, RESAMPLES = 100_000, 1000


def _prepare(resamples: int) -> Work:
    labels, scores = metrics.random_scores(ROWS, prevalence=0.1)
    return lambda: metrics.ap_interval(labels, scores, resamples=resamples)


def _loop() -> Array:
    labels, scores = metrics.random_scores(ROWS, prevalence=0.1)
    rng = np.random.default_rng(1)
    draws = (rng.integers(ROWS, size=ROWS) for _ in range(RESAMPLES))
    return np.array([average_precision_score(labels[rows], scores[rows]) for rows in draws])


def run() -> None:
    (own,), peer = race(_prepare(RESAMPLES), rounds=3), timed(_loop)
    # The difference of two such percentiles has a standard error of 0.12 deviations.
    agree(own.answer, np.percentile(peer.answer, (2.5, 97.5)), within=0.4 * peer.answer.std())
    memory = [megabytes(footprint(_prepare, resamples)[1]) for resamples in (RESAMPLES, 10 * RESAMPLES)]
    print_table(
        ["Work", "Ours", "scikit-learn loop", "Memory", "Memory for 10,000 resamples"],
        [["1,000 resamples of 100,000 rows", duration(own.seconds), versus(own, peer), *memory]],
    )
