"""Seeded simulations with units of correlated rows: intervals, and how often a sound segment is called weak."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.measure import print_table
from metrics.core.bootstrap import Resampling, intervals
from metrics.core.columns import UserColumns
from metrics.core.series import Series
from metrics.core.shares import outcome_intervals
from metrics.scores.error_clusters import SegmentSearch, error_clusters, weak_segments

TRIALS, THRESHOLD = 500, 0.8
_SEGMENTS = ("region", "plan", "age", "month", "spend")


def _customers(units: int, seed: int) -> Series:
    """A unit's rows share their chance of being positive, most of their scores' noise, and the first three columns."""
    rng, unit = np.random.default_rng(seed), np.arange(10 * units) // 10
    positive = rng.random(len(unit)) < rng.beta(0.5, 2, units)[unit]
    score = 1.3 * positive + 0.8 * rng.normal(size=units)[unit] + 0.6 * rng.normal(size=len(unit))
    own = [rng.integers(count, size=units)[unit] for count in (8, 3, 60)]
    values = [*own, np.arange(len(unit)) % 10, rng.exponential(size=len(unit))]
    columns = UserColumns.of(dict(zip(("unit", *_SEGMENTS), map(pl.Series, (unit, *values)), strict=True)))
    return Series("score", positive, score, columns=columns)


def _trial(seed: int) -> tuple[list[list[tuple[float, float]]], list[bool]]:
    rows = _customers(300, seed)
    both, ends = (replace(rows, unit="unit"), rows), []
    for series in both:
        shares = outcome_intervals(series, THRESHOLD)
        ends.append(
            [intervals(series, Resampling(("step",), seed=seed))["step"], shares["precision"], shares["recall"]]
        )
    order = np.random.default_rng(seed).permutation(len(rows.score))
    independent = replace(rows, positive=rows.positive[order], score=rows.score[order])
    return ends, [bool(error_clusters(one, SegmentSearch(THRESHOLD, _SEGMENTS))) for one in (*both, independent)]


_DESIGNS = {
    "Three units of 200 rows are one segment, beside 300 units of 10": ([200] * 3 + [10] * 300, [3, 100, 100, 100]),
    "The same three, beside 600 single rows": ([200] * 3 + [1] * 600, [3, 200, 200, 200]),
    "Four segments, each of three units of 200 rows": ([200] * 12, [3, 3, 3, 3]),
    "Ten segments of six units, from 2 to 500 rows": (np.geomspace(2, 500, 60).astype(int).tolist(), [6] * 10),
}
"""Each unit's rows, and how many units each segment has."""


def _uneven(design: str, seed: int, harm: float = 0) -> Series:
    """With ``harm``, the positives of the last segment score that much lower."""
    sizes, counts = _DESIGNS[design]
    rng, unit = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    segment = np.repeat(np.arange(len(counts)), counts)[unit]
    positive = rng.random(len(unit)) < 0.4
    score = 1.3 * positive + 0.8 * rng.normal(size=len(sizes))[unit] + 0.6 * rng.normal(size=len(unit))
    score -= harm * (positive & (segment == len(counts) - 1))
    columns = UserColumns.of({"unit": pl.Series(unit), "site": pl.Series(segment).cast(pl.String)})
    return Series("score", positive, score, columns=columns, unit="unit")


def _named(design: str, harm: float) -> list[str]:
    """How often the mistakes page names a segment, and how often the brief does."""
    trials = [_uneven(design, seed, harm) for seed in range(4 * TRIALS)]
    page = np.mean([bool(error_clusters(series, SegmentSearch(THRESHOLD, ("site",)))) for series in trials])
    brief = np.mean([bool(weak_segments(series, THRESHOLD, "site", True)) for series in trials])
    return [f"{page:.1%}", f"{brief:.1%}"]


def run() -> None:
    everyone = _customers(300_000, TRIALS)
    point = everyone.outcomes(THRESHOLD)
    truth = np.array([everyone.every_ap()["step"], point.precision, point.recall])
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        ends, named = map(np.array, zip(*pool.map(_trial, range(TRIALS), chunksize=25), strict=True))
    held, shares = ((ends[..., 0] <= truth) & (truth <= ends[..., 1])).mean(axis=0), named.mean(axis=0)
    rows = [
        [title, *(f"{share:.1%}" for share in (*held[row], shares[row]))]
        for row, title in enumerate(("With the unit", "Without it"))
    ]
    rows.append(["Shuffled, so that rows are independent", "", "", "", f"{shares[2]:.1%}"])
    print_table(["", "AP is held", "Precision is held", "Recall is held", "A segment is named"], rows)
    print_table(
        ["Units", "Named on the page", "Named in the brief", "A weak one is named in the brief"],
        [[design, *_named(design, 0), _named(design, 1)[1]] for design in _DESIGNS],
    )
