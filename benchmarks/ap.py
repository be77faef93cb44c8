"""AP of arrays in memory, beside scikit-learn, scors and rapidstats."""

from __future__ import annotations

import numpy as np
import rapidstats.metrics
import scors
from sklearn.metrics import average_precision_score

import metrics
from benchmarks.measure import Timing, Work, agree, duration, print_table, race, versus
from metrics.core.arrays import Array
from metrics.core.conventions import CONVENTIONS

ROWS = 5_000_000


def _row(title: str, labels: Array, scores: Array, every: bool = False, calls: int = 1) -> list[str]:
    """Each library gets the labels in the type that it is quickest with, outside the timing."""
    flags, octets = labels.astype(bool), labels.astype(np.uint8)

    def ours() -> float:
        if not every:
            return metrics.average_precision(flags, scores)
        curve = metrics.pr_curve(flags, scores)
        return {key: curve.ap(key) for key in CONVENTIONS}["step"]

    def looped(work: Work) -> Work:
        return lambda: [work() for _ in range(calls)][-1]

    entrants: list[Work] = [
        ours,
        lambda: average_precision_score(flags, scores),
        lambda: scors.average_precision(octets, scores),
        lambda: rapidstats.metrics.average_precision(flags, scores),
    ]
    own, *peers = (Timing(lap.seconds / calls, lap.answer) for lap in race(*map(looped, entrants), rounds=3))
    for peer in peers:
        agree(own.answer, peer.answer)
    return [title, duration(own.seconds), *(versus(own, peer) for peer in peers)]


def run() -> None:
    labels, scores = metrics.random_scores(ROWS, prevalence=0.1)
    print_table(
        ["Work", "Ours", "scikit-learn", "scors", "rapidstats"],
        [
            _row("5 million rows, 10% positive", labels, scores),
            _row("50% positive", *metrics.random_scores(ROWS, prevalence=0.5)),
            _row("Heavy ties (2 decimals)", labels, scores.round(2)),
            _row("float32", labels, scores.astype(np.float32)),
            _row("The curve and all five conventions, against the peers' one", labels, scores, every=True),
            _row("100 rows, each of 1,000 calls", *metrics.random_scores(100, prevalence=0.1), calls=1000),
        ],
    )
