from math import inf, isnan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics as sklearn

import metrics
from metrics.core.conventions import Counting
from metrics.scores.diagnose import mixed_ties, remarks, roc_auc
from tests.reference import CONVENTIONS, TIES, Rows, floats, rows


@given(rows(), st.sampled_from(TIES), st.sampled_from([-inf, -3, 0, 0.2, 0.3, 0.5, 11, inf]))
def test_the_counts_at_a_threshold(data, ties, threshold):
    level = -threshold if data.lower_is_better else threshold
    tp, fp = data.counts([row for row in data.counting if data.merit(row) >= level])
    point = data.series().curve(Counting(ties)).at(threshold)
    negatives = data.counts(data.counting)[1]
    assert (point.tp, point.fp, point.fn, point.tn) == (tp, fp, data.positives - tp, negatives - fp)


def test_the_measures_at_a_threshold_agree_with_scikit_learn():
    labels, scores = metrics.random_scores(200)
    point = metrics.pr_curve(labels, scores).at(0.6)
    for name in ("precision", "recall", "accuracy", "f1"):
        assert getattr(point, name) == approx(getattr(sklearn, f"{name}_score")(labels, scores >= 0.6))


def test_precision_is_undefined_without_alerts():
    assert isnan(metrics.pr_curve([1, 0], [0.2, 0.1]).at(0.5).precision)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3), st.integers(0, 3)), max_size=8))
def test_a_counts_table_in_any_order_gives_the_curve_of_its_rows(table):
    table = [*table, (2, 1, 0)]
    labels = [label for _, positives, negatives in table for label in [1] * positives + [0] * negatives]
    scores = [score for score, positives, negatives in table for _ in range(positives + negatives)]
    curve = metrics.Curve.from_counts(*zip(*table, strict=True))
    assert {key: curve.ap(key) for key in CONVENTIONS} == approx(floats(Rows(labels, scores).aps()))


@given(rows(totals=False, reverse=False, infinities=False).filter(lambda data: data.counts(data.counting)[1]))
def test_roc_auc_and_chance_agree_with_scikit_learn(data):
    series, weight = data.series(), data.weights
    expected = sklearn.roc_auc_score(data.labels, data.scores, sample_weight=weight)
    assert roc_auc(series.recall_steps(), series.negatives) == approx(expected)
    constant = np.zeros(len(data.labels))
    assert series.chance == approx(sklearn.average_precision_score(data.labels, constant, sample_weight=weight))


def test_mixed_ties_are_those_between_a_positive_and_a_negative():
    assert mixed_ties(Rows([1, 1, 1, 0, 0, 0, 0, 1], [4, 4, 3, 3, 2, 2, 1, 1]).series()) == 2


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (Rows([0, 0], [1, 2]), "no positives"),
        (Rows([1, 1], [1, 2]), "AP is 1"),
        (Rows([1, 1], [1, 2], total=3), "only missed positives"),
        (Rows([1, 0], [2, 2]), "Every score is the same"),
        (Rows([1, 0, 1], [1, 0, 0]), "hard yes-or-no"),
        (Rows([1] * 10 + [0] * 10, list(range(20))), "seem reversed"),
    ],
)
def test_odd_data_gets_a_remark(data, words):
    (remark,) = remarks([data.series("mine")])
    assert words in remark and "'mine'" in remark


def test_distances_are_not_called_reversed_once_declared():
    assert remarks([Rows([1] * 10 + [0] * 10, list(range(20)), lower_is_better=True).series()]) == []
