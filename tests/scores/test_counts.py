"""Counts tables on each engine, and the bounds on AP behind rounded scores."""

from fractions import Fraction
from itertools import product
from math import fsum, inf

import dask.dataframe as dd
import duckdb
import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pytest
from distributed import Client, LocalCluster, get_task_stream
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import average_precision_score

import metrics
from metrics.scores.counts import ap_bounds, bounds_note
from tests.reference import Rows

ENGINES = {
    "pandas": lambda frame: frame,
    "polars": pl.from_pandas,
    "lazy polars": lambda frame: pl.from_pandas(frame).lazy(),
    "duckdb": duckdb.from_df,
    "dask": lambda frame: dd.from_pandas(frame, npartitions=2),
}
LABELS, SCORES = metrics.random_scores(5000, prevalence=0.2, decimals=3)


@pytest.fixture(params=ENGINES)
def engine(request):
    return lambda **columns: ENGINES[request.param](pd.DataFrame(columns))


def collected(counts):
    table = nw.from_native(counts).lazy().collect()
    assert table.columns == ["score", "positives", "negatives"]
    return [table[name].to_list() for name in table.columns]


def test_each_engine_gives_scikit_learns_ap_in_its_own_frame(engine):
    frame = engine(**{"is it?": np.where(LABELS, "fraud", "fine"), "p.1": SCORES})
    counts = metrics.score_counts(frame, label="is it?", score="p.1", pos_label="fraud")
    assert type(counts) is type(frame)
    table = collected(counts)
    assert table[0] == sorted(set(SCORES), reverse=True)
    assert metrics.Curve.from_counts(*table).ap() == approx(average_precision_score(LABELS, SCORES))


@pytest.mark.parametrize(
    "labels", [[1, 0, 0, 1, 1], [True, False, False, True, True], [1.0, -1, -1, 1, 1], pd.Categorical(list("YNnyY"))]
)
def test_labels_rounding_infinity_and_negative_zero(engine, labels):
    frame = engine(score=labels, label=[inf, 0.52, -0.01, 0.01, 0.48])  # the names are crossed on purpose
    counts = metrics.score_counts(frame, label="score", score="label", decimals=1)
    assert collected(counts) == [[inf, 0.5, 0], [1, 1, 1], [0, 1, 1]]


def test_difficult_rows_and_no_positives(engine):
    with pytest.warns(metrics.MetricWarning, match="difficult"):
        counts = metrics.score_counts(engine(y=[1, 0, -1], p=[3, 2, 1]), label="y", score="p", as_is=True)
    assert collected(counts) == [[3, 1], [1, 0], [0, 1]]
    with pytest.raises(metrics.InputError, match=r"ignore=-1\): AP 0.5000"):
        metrics.score_counts(engine(y=[0, 1, -1], p=[3, 2, 1]), label="y", score="p")
    assert collected(metrics.score_counts(engine(y=[0, 0], p=[1, 1]), label="y", score="p")) == [[1], [0], [2]]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"y": [1, 0], "p": [0.5, None]}, r"'p'.* 1 row"),
        ({"y": [1, None, None], "p": [3, 2, 1]}, r"'y'.* 2 rows"),
        ({"y": ["yes", None, " "], "p": [3, 2, 1]}, r"'y'.* 2 rows"),
        ({"y": ["a", "b"], "p": [2, 1]}, "which is the positive"),
        ({"y": [1, 0], "p": ["a", "b"]}, "not numbers"),
        ({"y": [1, 0], "q": [2, 1]}, "no column 'p'"),
        ({"y": np.empty(0, int), "p": np.empty(0)}, "0 labels"),
    ],
)
def test_bad_frames(engine, columns, message):
    with pytest.raises(metrics.InputError, match=message):
        metrics.score_counts(engine(**columns), label="y", score="p")


def test_nan_is_missing_where_it_is_not_null():
    with pytest.raises(metrics.InputError, match=r"'p'.* 1 row"):
        metrics.score_counts(pl.DataFrame({"y": [1, 0], "p": [0.5, np.nan]}), label="y", score="p")


def test_a_cluster_of_two_workers_gives_scikit_learns_ap(tmp_path):
    frame = dd.from_pandas(pd.DataFrame({"y": LABELS, "p": SCORES}), npartitions=8)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **local) as cluster,
        Client(cluster) as client,
        get_task_stream(client) as tasks,
    ):
        table = metrics.score_counts(frame, label="y", score="p").compute()
    assert len({task["worker"] for task in tasks.data}) == 2
    assert metrics.Curve.from_counts(**table).ap() == approx(average_precision_score(LABELS, SCORES))


def bounds(buckets):
    return ap_bounds(
        metrics.Curve.from_counts(range(len(buckets), 0, -1), *zip(*buckets, strict=True))._core.recall_steps
    )


def weak_orders(positives, negatives):
    """Every way to rank a bucket's rows, as a list of ties, each (positives, negatives)."""
    if not positives + negatives:
        yield []
    for tie in product(range(positives + 1), range(negatives + 1)):
        if any(tie):
            yield from ([tie, *rest] for rest in weak_orders(positives - tie[0], negatives - tie[1]))


def step_ap(ties):
    tp, alerts = np.cumsum([(positives, positives + negatives) for positives, negatives in ties], axis=0).T.tolist()
    return sum(Fraction(tie[0] * found, count) for tie, found, count in zip(ties, tp, alerts, strict=True)) / tp[-1]


@settings(max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=2), st.integers(1, 2))
def test_the_bounds_are_the_extremes_of_every_ranking_behind_the_counts(buckets, last):
    buckets = [*buckets, (last, 0)]
    aps = [
        step_ap([tie for order in orders for tie in order])
        for orders in product(*(weak_orders(*bucket) for bucket in buckets))
    ]
    assert bounds(buckets) == approx((float(min(aps)), float(max(aps))))


@pytest.mark.parametrize("buckets", [[(300, 500), (4000, 10), (7, 90_000)], [(5, 10**9), (50_000, 10**10)]])
def test_the_lower_bound_of_large_counts(buckets):
    found, alarms, precisions = 0, 0, []
    for positives, negatives in buckets:
        alarms += negatives
        precisions += [tp / (tp + alarms) for tp in range(found + 1, found + positives + 1)]
        found += positives
    assert bounds(buckets)[0] == approx(fsum(precisions) / found, abs=1e-13)


def test_the_note_rounds_the_bounds_outwards():
    recall_steps = Rows([0, 1, 0, 1], [2, 1, 1, 1]).series().recall_steps()  # from (1/3 + 2/4) / 2 to 2/3
    assert bounds_note(recall_steps).endswith("between 0.416666 and 0.666667.")
