"""Each threshold rule against trying every threshold, and another prevalence against scikit-learn's weights."""

from fractions import Fraction
from math import inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import average_precision_score, precision_score

import metrics
from metrics.core import thresholds
from metrics.core.conventions import Counting
from metrics.core.series import Series
from tests.reference import CONVENTIONS, TIES, Rows, floats, rows

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
SHARES = st.integers(0, 20).map(lambda twentieths: Fraction(twentieths, 20))
any_ties = st.sampled_from(TIES)


def options(data):
    """(tp, fp) for every threshold, fewest alerts first. No threshold keeps out an infinite score."""
    can_be_silent = all(data.merit(row) < inf for row in data.counting)
    return [(0, 0)] * can_be_silent + [data.counts(alerts) for alerts in data.alert_sets()]


def check(choice, curve, expected):
    assert (choice.point.tp, choice.point.fp) == expected
    assert curve.at(choice.point.threshold) == choice.point


def precision(option):
    return option[0] / sum(option)


@given(rows(), any_ties, st.sampled_from([1, 0.5, 2, 3]))
def test_best_f(data, ties, beta):
    def f_beta(option):
        p, r = option[0] and precision(option), option[0] / data.positives
        return r and (1 + Fraction(beta) ** 2) * p * r / (Fraction(beta) ** 2 * p + r)

    curve = data.series().curve(Counting(ties))
    check(thresholds.best_f(curve, beta), curve, max(options(data), key=f_beta))


@given(rows(), any_ties, SHARES)
def test_most_recall_at_a_precision(data, ties, wanted):
    alerting = [option for option in options(data) if sum(option)]
    reachable = min(wanted, max(map(precision, alerting)))
    curve = data.series().curve(Counting(ties))
    choice = thresholds.at_precision(curve, float(wanted))
    check(choice, curve, max((o for o in alerting if precision(o) >= reachable), key=lambda option: option[0]))
    assert (f"most is {float(reachable):.1%}" in choice.shortfall) if reachable < wanted else not choice.shortfall


@given(rows(), any_ties, SHARES)
def test_most_precision_at_a_recall(data, ties, wanted):
    alerting = [option for option in options(data) if sum(option)]
    reachable = min(wanted, alerting[-1][0] / data.positives)
    allowed = [option for option in alerting if option[0] / data.positives >= reachable]
    curve = data.series().curve(Counting(ties))
    choice = thresholds.at_recall(curve, float(wanted))
    check(choice, curve, max(allowed, key=lambda option: (precision(option), option[0])))
    assert (f"most is {float(reachable):.1%}" in choice.shortfall) if reachable < wanted else not choice.shortfall


@given(rows(), any_ties, st.integers(0, 15))
def test_a_budget_of_alerts(data, ties, budget):
    allowed = [option for option in options(data) if sum(option) <= budget]
    curve = data.series().curve(Counting(ties))
    choice = thresholds.within_budget(curve, budget)
    check(choice, curve, max(allowed, key=lambda option: option[0], default=options(data)[0]))
    assert bool(choice.shortfall) == (not any(map(sum, allowed)))


@given(rows(), any_ties, st.integers(0, 9), st.integers(0, 9))
def test_lowest_cost(data, ties, false_alarm, miss):
    def cost(option):
        return false_alarm * option[1] + miss * (data.positives - option[0])

    curve = data.series().curve(Counting(ties))
    choice, expected = thresholds.lowest_cost(curve, false_alarm, miss), min(options(data), key=cost)
    check(choice, curve, expected)
    assert thresholds.cost(choice.point, false_alarm, miss) == cost(expected)


def test_rounding_in_a_sum_of_weights_does_not_break_a_budget():
    curve = Rows([1] * 4, [4, 3, 2, 1], [0.1] * 4).series().curve()
    assert thresholds.within_budget(curve, 0.3).point.threshold == 2


@pytest.mark.parametrize("data", [Rows([0, 0], [2, 1]), Rows([], [], total=3), Rows([1, 0], [2, 1], [0, 0])])
def test_with_nothing_to_find_every_rule_still_answers(data):
    curve = data.series().curve()
    for choice in (
        thresholds.best_f(curve),
        thresholds.at_precision(curve, 0.5),
        thresholds.at_recall(curve, 0.5),
        thresholds.within_budget(curve, 1),
        thresholds.lowest_cost(curve, 1, 1),
    ):
        assert choice.point.tp == 0
    assert thresholds.at_precision(curve, 0.5).shortfall and thresholds.at_recall(curve, 0.5).shortfall


@pytest.mark.parametrize("share", [0.001, 0.1, 0.9])
def test_another_prevalence_agrees_with_scikit_learns_weights(share):
    labels, scores = metrics.random_scores(600, prevalence=0.5, decimals=2)
    weight = np.where(labels, share, 1 - share)
    curve = thresholds.at_prevalence(Series("score", labels == 1, scores).curve(), share)
    assert curve.ap("step") == approx(average_precision_score(labels, scores, sample_weight=weight))
    point = curve.at(0.6)
    assert point.precision == approx(precision_score(labels, scores >= 0.6, sample_weight=weight))
    assert (point.tp + point.fn, point.fp + point.tn) == approx((1000 * share, 1000 * (1 - share)))


@pytest.mark.parametrize("grid", ["exact", "float"])
@given(rows().filter(lambda data: data.counts(data.counting)[1]), st.integers(1, 99))
def test_another_prevalence_under_every_convention(grid, data, percent):
    positives, negatives = data.positives, data.counts(data.counting)[1]
    factors = [(100 - percent) / negatives, percent / positives]
    weights = [data.weight(row) * factors[label] for row, label in enumerate(data.labels)]
    expected = Rows(data.labels, data.scores, weights, percent, data.lower_is_better).aps(grid=grid)
    curve = thresholds.at_prevalence(data.series().curve(Counting(grid=grid)), percent / 100)
    assert {key: curve.ap(key) for key in CONVENTIONS} == approx(floats(expected))


def test_the_datas_own_prevalence_changes_nothing_on_the_float_grid():
    for negatives in range(100, 140):
        data = Rows([1, 0] * 100 + [0] * (negatives - 100), list(range(100 + negatives, 0, -1)))
        curve = data.series().curve(Counting(grid="float"))
        same = thresholds.at_prevalence(curve, 100 / (100 + negatives))
        assert same.ap("coco101") == approx(curve.ap("coco101"), abs=1e-12)


@pytest.mark.parametrize(("labels", "share"), [([1, 0], 0), ([1, 0], 1), ([1, 1], 0.5), ([0, 0], 0.5)])
def test_a_prevalence_that_cannot_be_had(labels, share):
    with pytest.raises(metrics.InputError, match="positives"):
        thresholds.at_prevalence(Rows(labels, [2, 1]).series().curve(), share)
