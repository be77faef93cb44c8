"""A CSV, from its bytes to all five APs, beside pandas.read_csv and scikit-learn's one."""

from __future__ import annotations

import io

import pandas as pd
import polars as pl
from sklearn.metrics import average_precision_score

import metrics
from benchmarks.measure import agree, duration, print_table, race, versus
from metrics.core.limits import Limits
from metrics.kind import MAIN
from metrics.scores.read.files import ScoreFiles
from metrics.tables.source import Source


def content(rows: int, decimals: int | None = None) -> bytes:
    labels, scores = metrics.random_scores(rows, prevalence=0.1, decimals=decimals)
    return pl.DataFrame({"label": labels, "score": scores}).write_csv().encode()


def ours(data: bytes) -> dict[str, float]:
    """The way of an upload: the layout and the columns' roles are found, not given."""
    return ScoreFiles({MAIN: (Source("scores.csv", data),)}).read(Limits.of_command()).series[0].every_ap()


def _peer(data: bytes) -> float:
    rows = pd.read_csv(io.BytesIO(data))
    return average_precision_score(rows["label"], rows["score"])


def _row(title: str, data: bytes) -> list[str]:
    own, peer = race(lambda: ours(data), lambda: _peer(data))
    agree(own.answer["step"], peer.answer)
    return [title, duration(own.seconds), versus(own, peer)]


def run() -> None:
    print_table(
        ["A million rows", "Ours", "pandas and scikit-learn"],
        [_row("Every digit", content(1_000_000)), _row("4 decimals", content(1_000_000, 4))],
    )
