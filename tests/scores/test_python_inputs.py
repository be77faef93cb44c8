"""Inputs that only Python can give."""

import warnings

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import average_precision_score

import metrics
from metrics.core.errors import InputError

Y, S = [1, 0, 1, 0, 1], [0.9, 0.8, 0.7, 0.6, 0.5]


@pytest.mark.parametrize("place", range(3))
def test_masked_rows_are_left_out(place):
    inputs = [np.array(Y), np.array(S), np.ones(5)]
    inputs[place] = np.ma.masked_array(inputs[place], [0, 1, 0, 0, 0])
    with pytest.warns(metrics.MetricWarning, match="masked is left out: 1 value"):
        assert metrics.average_precision(*inputs[:2], sample_weight=inputs[2]) == approx((1 + 1 + 3 / 4) / 3)


def test_masked_cells_are_left_out_of_their_class():
    truth = np.ma.masked_equal([[1, 0], [-9, 0], [1, 1], [0, 1]], -9)
    scores = np.ma.masked_invalid([[0.9, np.nan], [0.8, 0.9], [0.7, 0.5], [0.1, 0.4]])
    with pytest.warns(metrics.MetricWarning, match="2 values"):
        assert metrics.mean_average_precision(truth, scores) == approx((1 + (1 / 2 + 2 / 3) / 2) / 2)


def test_masks_are_refused_where_no_row_can_go():
    with pytest.raises(InputError, match="embeddings has masked values"):
        metrics.evaluate_embeddings(np.ma.masked_equal([[1, 2], [3, 4]], 4), ["a", "a"])


@pytest.mark.parametrize("base", [2**53, 2**62, -(2**62), 2**63 + 2, 10**30])
@pytest.mark.parametrize("form", [list, np.array, pd.Series])
def test_huge_integers_keep_their_order(base, form):
    scores = form([base + 4, base + 3, base + 2, base + 2, base])
    assert metrics.average_precision(Y, scores) == approx((1 + 2 / 4 + 3 / 5) / 3)


def test_huge_integers_in_a_frame_get_a_warning():
    with pytest.warns(metrics.MetricWarning, match=r"beyond 2\*\*53"):
        metrics.score_counts(pd.DataFrame({"y": [1, 0], "t": [2**60 + 1, 2**60]}), label="y", score="t")


def test_series_in_different_orders_pair_by_position_with_a_warning():
    labels, scores = pd.Series(Y), pd.Series(S)[::-1]
    with pytest.warns(metrics.MetricWarning, match="same index in a different order"):
        assert metrics.average_precision(labels, scores, as_is=True) == approx(average_precision_score(Y, S[::-1]))
    with warnings.catch_warnings(action="error"):
        metrics.average_precision(pd.Series(Y, index=range(10, 15)), pd.Series(S))


@pytest.mark.parametrize(
    "call",
    [
        lambda: metrics.average_precision([1, 0], [10**400, 1]),
        lambda: metrics.average_precision(Y, S, sample_weight=[10**400] * 5),
        lambda: metrics.average_precision(Y, S, total_positives=10**400),
        lambda: metrics.average_precision(Y, S, total_positives=-(10**5000)),
        lambda: metrics.pr_curve(Y, S).at(10**400),
        lambda: metrics.ap_interval(Y, S, resamples=10**12),
        lambda: metrics.random_scores(10**12),
        lambda: metrics.random_scores(5, separation=10**400),
        lambda: metrics.evaluate_lists([[1]], [1], k=10**5000),
        lambda: metrics.evaluate_lists([[1]], [1], relevant=10**400),
        lambda: metrics.evaluate_run({"q": {"a": 1}}, {"q": {"a": 1}}, min_grade=10**400),
    ],
)
def test_huge_numbers_are_refused_in_our_words(call):
    with pytest.raises(InputError, match=r"beyond 1e308|from \d+ to|finite number"):
        call()
