"""The five conventions against exact fractions, scikit-learn and published values."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import auc, average_precision_score, precision_recall_curve

import metrics
from metrics.core.conventions import Counting
from metrics.core.series import Series
from tests.reference import CONVENTIONS, GRIDS, TIES, Rows, floats, rows


@pytest.mark.parametrize("ties", TIES)
@given(rows(), st.sampled_from(GRIDS))
def test_every_convention_agrees_with_exact_fractions(ties, data, grid):
    expected, series = approx(floats(data.aps(ties, grid)), abs=1e-12), data.series()
    assert series.every_ap(Counting(ties, grid)) == expected
    assert {key: series.curve(Counting(ties, grid)).ap(key) for key in CONVENTIONS} == expected


@given(rows(reverse=False), st.sampled_from(TIES), st.sampled_from(GRIDS))
def test_the_public_functions_pass_on_every_option(data, ties, grid):
    options = {"sample_weight": data.weights, "total_positives": data.total, "ties": ties, "grid": grid}
    curve = metrics.pr_curve(data.labels, data.scores, **options)
    for key, value in floats(data.aps(ties, grid)).items():
        assert metrics.average_precision(data.labels, data.scores, convention=key, **options) == approx(value)
        assert curve.ap(key) == approx(value)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("decimals", [None, 3, 1])
def test_step_and_trapezoid_agree_with_scikit_learn(decimals, weighted, dtype):
    labels, scores = metrics.random_scores(20_000, prevalence=0.2, decimals=decimals)
    scores, weight = scores.astype(dtype), np.random.default_rng(0).random(20_000) if weighted else None
    precision, recall, _ = precision_recall_curve(labels, scores, sample_weight=weight)
    curve = metrics.pr_curve(labels, scores, sample_weight=weight)
    for key, expected in (
        ("step", average_precision_score(labels, scores, sample_weight=weight)),
        ("trapezoid", auc(recall, precision)),
    ):
        ours = metrics.average_precision(labels, scores, convention=key, sample_weight=weight)
        assert (ours, curve.ap(key)) == approx((expected, expected), abs=1e-12)


def test_a_million_rows_agree_with_scikit_learn():
    labels, scores = metrics.random_scores(1_000_001, prevalence=0.1, decimals=6)
    precision, recall, _ = precision_recall_curve(labels, scores)
    aps = Series("score", labels == 1, scores).every_ap()
    assert aps["step"] == approx(average_precision_score(labels, scores), abs=1e-12)
    assert aps["trapezoid"] == approx(auc(recall, precision), abs=1e-12)


@pytest.mark.parametrize(("convention", "published"), [("voc10", 0.2457), ("voc07", 0.2684)])
def test_padillas_published_values(shared, convention, published):
    table = pd.read_csv(shared / "public/padilla/matched.csv")
    options = {"convention": convention, "total_positives": 15, "ties": "order"}
    assert metrics.average_precision(table["outcome"], table["confidence"], **options) == approx(published, abs=5e-5)


def test_the_float_grid_overshoots_a_recall_of_three_tenths():
    data = Rows([1, 1, 1], [3, 2, 1], total=10).series()
    assert data.every_ap(Counting(grid="exact"))["voc07"] == approx(4 / 11)
    assert data.every_ap(Counting(grid="float"))["voc07"] == approx(3 / 11)


def test_a_constant_score_flatters_the_trapezoid():
    aps = Rows([1] + [0] * 99, [0.5] * 100).series().every_ap()
    assert (aps["step"], aps["trapezoid"]) == approx((0.01, 0.505))


@pytest.mark.parametrize("count", [10, 70, 1_000_000])
@pytest.mark.parametrize("weight", [0.1, 0.3, 1 / 3, 0.7])
def test_rounding_in_a_sum_of_weights_does_not_keep_recall_from_one(count, weight):
    labels, scores, weights = np.ones(count, bool), np.arange(count, dtype=float), np.full(count, weight)
    for total in (None, count * weight):
        curve = Series("score", labels, scores, weights, total).curve()
        assert (curve.ap("voc07"), curve.recall[-1]) == (1, 1)


@pytest.mark.parametrize("scale", [0.1, 1e-9, 1e9 / 3])
def test_the_unit_of_weight_does_not_matter(scale):
    data = Rows([1, 1, 1, 0, 1, 1, 1, 1, 0, 0, 0, 1, 1, 1], list(range(14, 0, -1)))
    scaled = Rows(data.labels, data.scores, [scale] * 14)
    assert scaled.series().every_ap() == approx(floats(data.aps()))


def test_scores_that_differ_in_the_last_bit_are_not_tied():
    assert metrics.average_precision([0, 1], [0.3, np.nextafter(0.3, 1)]) == 1


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_the_edges(convention):
    with pytest.warns(metrics.MetricWarning, match="no positives"):
        assert np.isnan(metrics.average_precision([0, 0], [0.1, 0.2], convention=convention))
    assert metrics.average_precision([1, 1], [0.1, 0.2], convention=convention) == 1
    assert metrics.average_precision([0, 0], [0.1, 0.2], convention=convention, total_positives=3) == 0
