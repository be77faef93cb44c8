"""mAP over classes and groups."""

from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from sklearn.metrics import average_precision_score

import metrics
from metrics.core.columns import UserColumns
from metrics.core.conventions import Counting
from metrics.scores.data import AVERAGES, Scores
from tests.reference import CONVENTIONS, Rows

NAMES = np.array(["ant", "bee", "cat", "dog"])


@pytest.fixture
def classes():
    rng = np.random.default_rng(0)
    labels = rng.choice(4, 300, p=[0.5, 0.3, 0.15, 0.05])
    return labels, (rng.random((300, 4)) + 0.3 * np.eye(4)[labels]).round(1)


@pytest.mark.parametrize("average", AVERAGES)
@pytest.mark.parametrize("weighted", [False, True])
def test_map_agrees_with_scikit_learn(classes, average, weighted):
    labels, scores = classes
    rng = np.random.default_rng(1)
    options = {"average": average, "sample_weight": rng.random(300) if weighted else None}
    for truth in (labels, NAMES[labels], labels + 1, (rng.random((300, 4)) < scores / 2).astype(int)):
        expected = average_precision_score(truth, scores, **options)
        assert metrics.mean_average_precision(truth, scores, **options) == approx(expected)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_columns_are_matched_by_name(classes, frame):
    labels, scores = classes
    expected = approx(average_precision_score(labels, scores))
    backwards = frame(dict(zip(NAMES[::-1].tolist(), scores.T[::-1], strict=True)))
    indicators = frame({name: NAMES[labels] == name for name in NAMES.tolist()})
    assert metrics.mean_average_precision(NAMES[labels], backwards) == expected
    assert metrics.mean_average_precision(indicators, backwards) == expected
    assert metrics.mean_average_precision(NAMES[labels], scores[:, ::-1], classes=NAMES[::-1]) == expected


def test_a_class_without_positives_counts_in_micro_alone(classes):
    labels, scores = classes
    truth = np.eye(4, dtype=int)[labels] * [1, 1, 1, 0]
    for average, columns in (("macro", 3), ("weighted", 3), ("micro", 4)):
        expected = average_precision_score(truth[:, :columns], scores[:, :columns], average=average)
        with pytest.warns(metrics.MetricWarning, match="undefined for '3'"):
            assert metrics.mean_average_precision(truth, scores, average=average) == approx(expected)


def test_difficult_rows_are_left_out_for_their_class_only():
    with pytest.warns(metrics.MetricWarning, match="difficult"):
        value = metrics.mean_average_precision([[0, -1], [1, 1], [-1, 0]], [[3, 3], [2, 2], [1, 1]], as_is=True)
    assert value == approx((1 + 1 / 2) / 2)


def test_groups_with_totals():
    whole = Rows([0, 1, 1, 0, 1], [0.9, 0.9, 0.7, 0.7, 0.2], total=9)
    cats, dogs = Rows([0, 1, 1], [0.9, 0.7, 0.2], total=4), Rows([1, 0], [0.9, 0.7], total=2)
    column = {"class": pl.Series(["cat", "dog", "Cat ", "dog", "cat"])}
    scores = Scores(
        "file", (replace(whole.series(), columns=UserColumns.of(column)),), totals={"cat": 4, "dog": 2, "cow": 3}
    )
    groups = scores.split(scores.series[0], "class")
    assert list(groups.named) == ["cat", "dog", "cow"]
    means = groups.means(Counting("order"))
    for key in CONVENTIONS:
        cat, dog = cats.aps("order")[key], dogs.aps("order")[key]
        assert means["macro"][key] == approx(float(cat + dog) / 3)
        assert means["weighted"][key] == approx(float(4 * cat + 2 * dog) / 9)
        assert means["micro"][key] == approx(float(whole.aps("order")[key]))


@pytest.mark.parametrize(
    ("totals", "most", "message"),
    [({}, None, "One total of positives cannot serve"), ({"a": 5}, None, "given for 'b'"), ({}, 1, "limit is 1")],
)
def test_groups_that_are_refused(totals, most, message):
    series = replace(Rows([1, 0], [2, 1], total=5).series(), columns=UserColumns.of({"g": pl.Series(["a", "b"])}))
    scores = Scores("file", (series,), totals=totals)
    with pytest.raises(metrics.InputError, match=message):
        scores.split(scores.series[0], "g", most)
