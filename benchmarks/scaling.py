"""What ten times the data costs in time and memory."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import metrics
from benchmarks import csv_file, trec_run
from benchmarks.measure import Work, duration, footprint, megabytes, print_table, race
from metrics.core.arrays import Array
from metrics.core.limits import Limits
from metrics.kind import MAIN
from metrics.scores.read.files import ScoreFiles
from metrics.scores.read.roles import ScoreOptions
from metrics.scores.summary.base import ScoreSettings
from metrics.scores.summary.classes import ClassesSummary
from metrics.tables.source import Source


def _write_arrays(folder: Path, rows: int) -> tuple[Path, Path]:
    """Made apart from the process that is watched, where their freed scratch space would hide its needs."""
    paths = folder / f"labels{rows}.npy", folder / f"scores{rows}.npy"
    for path, values in zip(paths, metrics.random_scores(rows, prevalence=0.1), strict=True):
        np.save(path, values)
    return paths


def _arrays(files: tuple[Path, Path]) -> Work:
    labels, scores = map(np.load, files)
    return lambda: metrics.average_precision(labels, scores)


def _interval(files: tuple[Path, Path]) -> Work:
    labels, scores = map(np.load, files)
    return lambda: metrics.ap_interval(labels, scores, resamples=200)


def _csv(path: Path) -> Work:
    return lambda: csv_file.ours(path.read_bytes())


def _run(files: tuple[Path, Path]) -> Work:
    return lambda: trec_run.ours(*files)


def _wide(kind: str, count: int) -> Work:
    """From a CSV to the mAP of this many groups, classes or labels, with the same number of cells for each."""
    rng = np.random.default_rng(0)
    columns: dict[str, Array]
    if kind == "groups":
        rows = 100 * count
        columns = {"label": rng.integers(2, size=rows), "score": rng.random(rows), "class": np.arange(rows) % count}
    else:
        labels = {f"label_c{i}": rng.integers(2, size=2000) for i in range(count)}
        columns = labels if kind == "labels" else {"label": np.array([f"c{i % count}" for i in range(2000)])}
        columns |= {f"score_c{i}": rng.random(2000) for i in range(count)}
    data = pl.DataFrame(columns).write_csv(float_precision=6).encode()
    options = ScoreOptions(by="class" if kind == "groups" else None)

    def work() -> object:
        scores = ScoreFiles({MAIN: (Source("wide.csv", data),)}, options=options).read(Limits())
        scores = scores.split(scores.series[0], "class", count) if kind == "groups" else scores
        assert len(scores.series) == count
        return ClassesSummary(scores, ScoreSettings()).means

    return work


def _row(title: str, prepare: Callable[..., Work], small: object, large: object) -> list[str]:
    quick, slow = (timing.seconds for timing in race(prepare(small), prepare(large), rounds=7))
    less, more = (footprint(prepare, size)[1] for size in (small, large))
    return [
        title,
        f"{duration(quick)} to {duration(slow)} ({slow / quick:.1f}×)",
        f"{megabytes(less)} to {megabytes(more)} ({more / less:.1f}×)",
    ]


def run() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        tables = {rows: folder / f"{rows}.csv" for rows in (500_000, 5_000_000)}
        for rows, path in tables.items():
            path.write_bytes(csv_file.content(rows))
        arrays = {rows: _write_arrays(folder, rows) for rows in (100_000, 500_000, 1_000_000, 5_000_000)}
        runs = [trec_run.write_files(folder, queries) for queries in (300, 3000)]
        print_table(
            ["Work", "Time", "Memory"],
            [
                _row("AP of 500,000 to 5 million rows", _arrays, arrays[500_000], arrays[5_000_000]),
                _row("A CSV of 500,000 to 5 million rows", _csv, *tables.values()),
                _row("A run of 300,000 to 3 million lines", _run, *runs),
                _row("200 resamples of 100,000 to a million rows", _interval, arrays[100_000], arrays[1_000_000]),
                _row("400 to 4,000 groups of 100 rows", partial(_wide, "groups"), 400, 4000),
                _row("100 to 1,000 classes of 2,000 rows", partial(_wide, "classes"), 100, 1000),
                _row("100 to 1,000 labels of 2,000 rows", partial(_wide, "labels"), 100, 1000),
            ],
        )
