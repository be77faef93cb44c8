"""Leave-one-out mAP of embeddings, beside scikit-learn called for each query."""

from __future__ import annotations

import numpy as np
from sklearn.metrics import average_precision_score
from sklearn.metrics.pairwise import cosine_similarity

import metrics
from benchmarks.measure import Timing, Work, agree, duration, footprint, megabytes, print_table, race, timed, versus
from metrics.core.arrays import Array

WIDTH, CLASSES = 128, 10


def vectors_and_labels(count: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(0)
    labels = rng.integers(CLASSES, size=count)
    centres = rng.standard_normal((CLASSES, WIDTH), np.float32)
    return centres[labels] + 2 * rng.standard_normal((count, WIDTH), np.float32), labels


def _prepare(count: int) -> Work:
    vectors, labels = vectors_and_labels(count)
    return lambda: metrics.evaluate_embeddings(vectors, labels).per_query["map"].to_numpy()


def _peer(vectors: Array, labels: Array, queries: int) -> list[float]:
    exact = vectors.astype(np.float64)
    return [
        average_precision_score(np.delete(labels == labels[query], query), np.delete(row, query))
        for query, row in enumerate(cosine_similarity(exact[:queries], exact))
    ]


def run() -> None:
    small, large = vectors_and_labels(5000), vectors_and_labels(50_000)
    own, peer = race(_prepare(5000), lambda: _peer(*small, 5000), rounds=3)
    agree(own.answer, peer.answer)
    rows = [["5,000", duration(own.seconds), versus(own, peer), megabytes(footprint(_prepare, 5000)[1])]]

    (own, memory), sample = footprint(_prepare, 50_000), timed(lambda: _peer(*large, 500))
    agree(own.answer[:500], sample.answer)
    estimate = versus(own, Timing(sample.seconds * 100, None))
    rows.append(["50,000", duration(own.seconds), f"{estimate}, scaled from 500 queries", megabytes(memory)])
    print_table(["Vectors", "Ours", "scikit-learn", "Memory beyond the vectors"], rows)
