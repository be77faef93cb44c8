"""Comparisons of models and of runs."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import bootstrap, studentized_range
from sklearn.metrics import average_precision_score

import metrics
from metrics.core.bootstrap import Resampling, resampled_means
from metrics.core.compare import Comparison, Difference
from metrics.core.conventions import USUAL
from metrics.core.series import Series
from metrics.scores.compare import compare_models, model_remark
from metrics.scores.data import Scores
from metrics.scores.summary.base import ScoreSettings
from metrics.scores.summary.models import ScoresComparison


def models(labels, paired=True, **scores):
    parts = tuple(Series(name, np.asarray(labels) == 1, np.asarray(score, float)) for name, score in scores.items())
    return Scores("file", parts, paired=paired)


@pytest.fixture(scope="module")
def close_models():
    """The second is a little better, and makes almost the same mistakes."""
    labels, old = metrics.random_scores(500, prevalence=0.3)
    return labels, old, old + 0.03 * labels + 0.02 * np.random.default_rng(0).standard_normal(500)


def test_a_paired_difference_agrees_with_scipy(close_models):
    def gap(labels, old, new):
        return average_precision_score(labels, new) - average_precision_score(labels, old)

    labels, old, new = close_models
    (ours,) = compare_models(models(labels, old=old, new=new), Resampling(("step",)))["step"].differences("old")
    theirs = bootstrap(close_models, gap, paired=True, vectorized=False, n_resamples=400, method="percentile", rng=0)
    assert ours.value == approx(gap(*close_models))
    assert (ours.low, ours.high) == approx(tuple(theirs.confidence_interval), abs=0.5 * theirs.standard_error)
    assert ours.clear


def test_unpaired_models_are_drawn_separately(close_models):
    labels, old, new = close_models
    comparison = compare_models(models(labels, False, old=old, new=new), Resampling(("step",)))["step"]
    assert np.corrcoef(comparison.draws.T)[0, 1] == approx(0, abs=0.1)
    assert not comparison.differences("old")[0].clear
    assert "not paired" in comparison.method


@pytest.mark.parametrize("count", [2, 3, 6])
def test_the_correction_is_tukeys_for_independent_normal_errors(count):
    draws = np.random.default_rng(0).normal(0.5, 0.01, (20_000, count))
    comparison = Comparison(list("abcdef")[:count], np.full(count, 0.5), draws, 1000, "positives")
    margins = [difference.high for difference in comparison.differences("a")]
    assert margins == approx([0.01 * studentized_range.ppf(0.95, count, np.inf)] * (count - 1), rel=0.03)
    assert ("widened" in comparison.method) == (count > 2)


def test_the_heart_models(shared):
    table = pd.read_excel(shared / "public/heart/test_predictions.xlsx", engine="calamine")
    comparison = compare_models(
        models(table["actual_heart_disease"], **table.filter(like="Prob_")), Resampling(("voc10",))
    )["voc10"]
    against = {difference.name: difference for difference in comparison.differences("Prob_Gradient_Boosting")}
    assert against["Prob_SVM"].verdict.startswith("Prob_SVM is worse than Prob_Gradient_Boosting")
    assert against["Prob_Random_Forest"].outcome == "unclear"


def test_a_model_is_not_told_apart_from_its_copy(close_models):
    labels, old, _ = close_models
    (difference,) = compare_models(models(labels, a=old, b=old), Resampling(("voc07",), resamples=50))[
        "voc07"
    ].differences("a")
    assert (difference.value, difference.low, difference.high, difference.clear) == (0, 0, 0, False)


def test_a_difference_in_the_last_bit_is_not_a_difference():
    values = np.tile([0.3, 0.3 + 2e-16], (16, 1))
    assert not Comparison(["a", "b"], values[0], resampled_means(values), 16, "queries").differences("a")[0].clear


def test_a_handful_of_positives_decides_nothing():
    comparison = compare_models(
        models([1] * 3 + [0] * 30, good=range(33, 0, -1), bad=range(33)), Resampling(("step",))
    )["step"]
    assert "needs at least 10 positives" in comparison.differences("bad")[0].verdict
    assert "under 30 positives" in comparison.method


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_without_positives_nothing_is_compared():
    scores = models([0, 0], a=[1, 2], b=[2, 1])
    comparison = compare_models(scores, Resampling(("step",)))["step"]
    assert "cannot be compared" in comparison.differences("a")[0].verdict
    assert ScoresComparison(scores, ScoreSettings()).comparison_table("AP")["AP"].tolist() == ["undefined"] * 2
    assert model_remark(scores, USUAL) is None


@pytest.mark.parametrize(
    ("numbers", "outcome", "facts"),
    [
        ((0.031, 0.012, 0.049), "better", ["B", "A", "+0.0310", "AP", "+0.012", "+0.049"]),
        ((-0.031, -0.049, -0.012), "worse", ["B", "A", "−0.0310", "AP", "−0.049", "−0.012"]),
        ((0.01, -0.02, 0.04), "unclear", ["B", "A", "+0.0100", "AP", "−0.020", "+0.040"]),
    ],
)
def test_a_verdict_has_the_sign_of_the_model_minus_its_baseline(numbers, outcome, facts):
    difference = Difference("B", "A", *numbers)
    assert difference.outcome == outcome
    assert re.findall(r"\b(?:AP|A|B)\b|[−+]\d\.\d+", difference.verdict) == facts
    assert {"unclear": "no clear difference"}.get(outcome, outcome) in difference.verdict


def test_the_table_is_ranked():
    values = np.array([0.5, 0.9, 0.1, 0.501])
    draws = values + np.random.default_rng(0).normal(0, 0.01, (500, 4))
    table = Comparison(["base", "top", "last", "close"], values, draws, 100, "positives").table(
        "base", "AP", defaultdict(lambda: (0, 1))
    )
    assert table[["Name", "Against baseline", "Difference"]].to_numpy().tolist() == [
        ["top", "Better", "+0.4000"],
        ["close", "No clear difference", "+0.0010"],
        ["base", "Baseline", ""],
        ["last", "Worse", "−0.4000"],
    ]


def test_a_winner_that_depends_on_the_convention():
    """Hits at ranks 1 and 7, against 2 and 3. Non-interpolated: 9/14 against 7/12. VOC 2010+: 9/14 against 2/3."""
    labels = [1, 1, 0, 0, 0, 0, 0]
    early = [7, 1, 6, 5, 4, 3, 2]
    steady = [6, 5, 7, 4, 3, 2, 1]
    remark = model_remark(models(labels, early=early, steady=steady), USUAL)
    assert "'early' leads under VOC 2007, Non-interpolated" in remark
    assert remark.endswith("'steady' leads under VOC 2010+.")
    assert model_remark(models(labels, early=early, perfect=labels), USUAL) is None


def test_a_rare_convention_names_no_winner():
    labels, ranked = [1, 0, 1, 0], [3, 4, 2, 1]  # non-interpolated: 7/12 against 1/2; trapezoid: 5/12 against 3/4
    assert model_remark(models(labels, ranked=ranked, constant=[1] * 4), USUAL) is None


def test_comparisons_that_are_refused(command):
    with pytest.raises(metrics.InputError, match="limit for a comparison is 30"):
        compare_models(models([1], **{str(index): [1] for index in range(31)}), Resampling())
    files = {"a.csv": "label,score_a,score_b,c\n1,0.9,0.8,x\n0,0.1,0.2,x\n"}
    assert "two or more models" in command.refusal("ap a.csv --score score_a --baseline score_a", files)
    assert re.search("'c'.*'score_a', 'score_b'", command.refusal("ap a.csv --baseline c"))
