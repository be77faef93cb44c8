"""JSON Lines, from its bytes to all five APs, beside pandas.read_json and scikit-learn's one."""

import io

import pandas as pd
import polars as pl
from sklearn.metrics import average_precision_score

import metrics
from benchmarks.csv_file import ours
from benchmarks.measure import agree, duration, print_table, race, versus

ROWS = 1_000_000


def _peer(data: bytes) -> float:
    rows = pd.read_json(io.BytesIO(data), lines=True)
    return average_precision_score(rows["label"], rows["score"])


def _row(title: str, rows: pl.DataFrame) -> list[str]:
    data = rows.write_ndjson().encode()
    own, peer = race(lambda: ours(data), lambda: _peer(data), rounds=3)
    agree(own.answer["step"], peer.answer)
    return [title, duration(own.seconds), versus(own, peer)]


def run() -> None:
    labels, scores = metrics.random_scores(ROWS, prevalence=0.1)
    rows = pl.DataFrame({"label": labels, "score": scores})
    named = rows.with_columns(id=pl.format("row:{}", pl.int_range(ROWS)))
    print_table(
        ["A million rows", "Ours", "pandas and scikit-learn"],
        [_row("Label and score", rows), _row("With a text id", named)],
    )
