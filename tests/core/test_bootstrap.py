"""Intervals against scipy's bootstrap over scikit-learn, and against distributions small enough to list."""

from collections import Counter
from itertools import combinations_with_replacement, islice
from math import factorial, isnan, prod

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import bootstrap, kstest
from sklearn.metrics import average_precision_score

import metrics
from metrics.core.bootstrap import Resampling, intervals, mean_intervals, resampled_ap
from metrics.core.conventions import Counting
from metrics.core.draws import cells_of, drawn_tallies
from metrics.core.series import Series
from metrics.core.shares import share_interval
from tests.reference import TIES, Rows


def check_against_scipy(ours, columns, statistic):
    """A percentile of 600 draws has a standard error of 0.11 deviations."""
    theirs = bootstrap(columns, statistic, paired=True, vectorized=False, n_resamples=600, method="percentile", rng=0)
    assert ours == approx(tuple(theirs.confidence_interval), abs=0.35 * theirs.standard_error)


@pytest.mark.parametrize("decimals", [None, 1])
def test_the_interval_agrees_with_scipy(decimals):
    labels, scores = metrics.random_scores(400, prevalence=0.25, decimals=decimals)
    check_against_scipy(metrics.ap_interval(labels, scores, resamples=4000), (labels, scores), average_precision_score)


def test_a_row_keeps_its_weight():
    labels, scores = metrics.random_scores(400, prevalence=0.25)
    weights = np.random.default_rng(0).exponential(size=400) * (1 + 2 * labels)
    check_against_scipy(
        metrics.ap_interval(labels, scores, sample_weight=weights, resamples=4000),
        (labels, scores, weights),
        lambda y, score, weight: average_precision_score(y, score, sample_weight=weight),
    )


def test_missed_positives_are_drawn_too():
    labels, scores = metrics.random_scores(200, prevalence=0.4, separation=3)
    check_against_scipy(
        metrics.ap_interval(labels, scores, total_positives=140, resamples=4000),
        (np.r_[labels, [1] * 60], np.r_[scores, [-1] * 60]),
        lambda y, score: average_precision_score(y[score >= 0], score[score >= 0]) * y[score >= 0].sum() / y.sum(),
    )


def test_a_counts_table_is_drawn_as_its_rows():
    positive, score, counts = np.tile([True, False], 3), np.repeat([3.0, 2, 1], 2), np.array([30, 5, 20, 45, 10, 190])
    ours = intervals(Series("score", positive, score, counts, counted=True), Resampling(("step",), resamples=4000))[
        "step"
    ]
    check_against_scipy(ours, (positive.repeat(counts), score.repeat(counts)), average_precision_score)


def test_retrieval_intervals_draw_queries():
    values = np.random.default_rng(0).beta(1, 3, 80)
    check_against_scipy(mean_intervals(pd.DataFrame({"map": values}))["map"], (values,), np.mean)


@pytest.mark.parametrize("ties", TIES)
def test_the_draws_follow_the_exact_distribution_under_every_convention(ties):
    """Four rows and a missed positive can be drawn in 126 ways. A row drawn twice has twice the weight."""
    labels, scores = [0, 1, 0, 1], [1, 1, 2, 3]
    outcomes, chances = [], []
    for draw in map(Counter, combinations_with_replacement(range(5), 5)):
        if total := draw[1] + draw[3] + draw[4]:
            data = Rows(labels, scores, [draw[row] for row in range(4)], total, lower_is_better=True)
            outcomes.append(list(map(float, data.aps(ties).values())))
            chances.append(1 / prod(map(factorial, draw.values())))
    series = Rows(labels, scores, total=3, lower_is_better=True).series()
    draws = resampled_ap([series], Resampling(counting=Counting(ties), resamples=1500))[:, 0]
    draws = draws[~np.isnan(draws[:, 0])]
    assert np.abs(draws[:, None] - np.array(outcomes)).max(axis=2).min(axis=1).max() < 1e-12
    assert draws.mean(axis=0) == approx(np.average(outcomes, axis=0, weights=chances), abs=0.02)


def test_a_long_file_is_drawn_evenly():
    """With one score for all, AP is the share of positives drawn, which is binomial."""
    rows = 39_999
    series = Series("score", np.arange(rows) % 3 == 0, np.zeros(rows))
    draws = resampled_ap([series, series], Resampling(("step",)))[:, 0, 0]
    assert kstest(draws, "norm", (1 / 3, np.sqrt(2 / 9 / rows))).pvalue > 0.01


def test_the_seed_decides_the_interval():
    data = metrics.random_scores(100)
    first, again, other = (metrics.ap_interval(*data, resamples=50, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_too_few_positives_and_none():
    with pytest.warns(metrics.MetricWarning, match="fewer than 30 positives"):
        metrics.ap_interval(*metrics.random_scores(20), resamples=10)
    with pytest.warns(metrics.MetricWarning, match="no positives"):
        assert all(map(isnan, metrics.ap_interval([0, 0], [1, 2])))
    assert all(map(isnan, mean_intervals(pd.DataFrame({"map": []}))["map"]))


@pytest.mark.parametrize("total", [2, 50])
def test_a_class_of_which_nothing_was_found(total):
    assert intervals(Rows([], [], total=total).series(), Resampling(("voc07",), resamples=20)) == {"voc07": (0, 0)}


def test_many_cells_are_drawn_as_a_multinomial():
    labels, scores = metrics.random_scores(20_000, prevalence=0.1)
    series = Series("s", labels == 1, scores, total_positives=int(labels.sum()) + 40)
    cells = cells_of(series, "group")
    sizes = np.append(np.bincount(cells[0], minlength=cells[1])[:-1], 40)
    tallies = np.array([tally for (tally,) in islice(drawn_tallies(series, [cells], 0), 600)])
    assert set(tallies.sum(axis=1)) == {20_040}
    assert not tallies[:, sizes == 0].any()
    for cell in (sizes == 1, sizes == 5, (sizes > 20) & (sizes <= 32), (sizes > 32) & (sizes < 200)):
        scaled = (tallies[:, cell] - sizes[cell]) / np.sqrt(sizes[cell] * (1 - sizes[cell] / 20_040))
        assert (scaled.mean(), scaled.var()) == approx((0, 1), abs=6 / np.sqrt(scaled.size))


def test_a_share_from_units_counts_as_fewer_rows():
    """Four units of ten, three all right: the ratio's variance is 1/16, as for a share of 3/4 in three rows."""
    low, high = share_interval(np.array([10, 10, 10, 0]), np.full(4, 10))
    for end in (low, high):  # Wilson's ends solve the score test's equation
        assert (0.75 - end) ** 2 == pytest.approx(1.959964**2 * end * (1 - end) / 3)
    assert low < 0.75 < high
    assert np.isnan(share_interval(np.zeros(2), np.zeros(2))).all()
