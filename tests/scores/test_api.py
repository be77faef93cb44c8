"""The public interface: its names, the input it takes, and what it says to bad input."""

import inspect
import shutil
import subprocess
import sys
from math import inf, nan
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

import metrics
from metrics import (
    Curve,
    ap_interval,
    average_precision,
    evaluate_embeddings,
    evaluate_lists,
    evaluate_run,
    mean_average_precision,
    pr_curve,
    random_scores,
    score_counts,
)
from tests.scores.facts import assert_names

METHODS = {
    "ap": "(self, convention='step')",
    "at": "(self, threshold)",
    "table": "(self, convention='step')",
    "plot": "(self, convention='step', *, threshold=None, band=False)",
    "from_counts": "(score, positives, negatives)",
}
Y, S = [1, 0, 1], [0.9, 0.5, 0.1]
AP = (1 + 2 / 3) / 2


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([parameter.replace(annotation=parameter.empty) for parameter in parameters]))


def test_the_public_names():
    """tests/released has their signatures."""
    assert set(metrics.__all__) == {
        "average_precision",
        "pr_curve",
        "ap_interval",
        "mean_average_precision",
        "random_scores",
        "evaluate_lists",
        "evaluate_run",
        "evaluate_embeddings",
        "evaluate_detections",
        "score_counts",
        "choose_threshold",
        "compare_models",
        "compare_detectors",
        "DetectionAccumulator",
        "explore",
        "write_report",
        "Curve",
        "InputError",
        "MetricWarning",
        "Result",
        "ChosenPoint",
        "ModelComparison",
        "DetectionResult",
        "RetrievalResult",
        "OperatingPoint",
        "Explorer",
    }
    assert {name: signature(getattr(Curve, name)) for name in METHODS} == METHODS
    assert {name for name in dir(Curve) if name[0] != "_"} == {
        *METHODS,
        "flat",
        "save_plot",
        "source",
        "precision",
        "recall",
        "grid",
        "lower_is_better",
    }
    assert issubclass(metrics.InputError, ValueError)


def test_importing_loads_no_app_and_no_optional_engine():
    code = "import metrics, sys; metrics.pr_curve([1], [1]).table(); print(*sys.modules)"
    loaded = set(
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "metrics.core.curve" in loaded
    assert not loaded & {"streamlit", "plotly", "sklearn", "scipy", "dask", "duckdb", "pyspark"}


@pytest.mark.parametrize(
    "container",
    [
        tuple,
        np.array,
        pl.Series,
        lambda values: np.array(values)[:, None],
        lambda values: np.array(values, object),
        lambda values: np.array(values, np.float16),
        lambda values: np.array(values, ">f4"),
        lambda values: pd.Series(values, index=[2, 0, 1]).convert_dtypes(),
        lambda values: pd.Series(values, dtype="category"),
    ],
)
def test_anything_array_like(container):
    assert average_precision(container(Y), container(S)) == approx(AP)


@pytest.mark.parametrize("ties", ["group", "order", "best"])
def test_the_callers_arrays_are_neither_changed_nor_kept(ties):
    labels, scores = np.array([True, True, False]), np.array([0.1, 0.9, 0.5])
    curve = pr_curve(labels, scores, ties=ties)
    assert average_precision(labels, scores, ties=ties) == approx(AP)
    assert (labels.tolist(), scores.tolist()) == ([True, True, False], [0.1, 0.9, 0.5])
    labels[:], scores[:] = False, 0
    assert (curve.ap(), curve.thresholds.tolist()) == (approx(AP), S)


@pytest.mark.parametrize(
    ("labels", "pos_label"),
    [
        ([True, False, True], None),
        ([1, -1, 1], None),
        (["Yes", "no", " yes"], None),
        (["TP", "FP", "TP"], None),
        (["1.0", "0", "1"], None),
        ([0, 1, 0], 0),
        ([False, True, False], False),
        ([True, False, True], 1),
        ([2.0, 1.0, 2.0], 2),
        (["cat", "dog", "cat"], "cat"),
        (["a", "A", "a"], "a"),
        ([2, 0, 2], "2"),
    ],
)
def test_labels(labels, pos_label):
    assert average_precision(labels, S, pos_label=pos_label, total_positives=2) == approx(AP)


@pytest.mark.parametrize("kind", [int, str])
@pytest.mark.parametrize("pos_label", [None, 1, "1"])
def test_zero_beside_minus_one_and_one_is_difficult(pos_label, kind):
    with pytest.warns(metrics.MetricWarning, match="difficult"):
        assert average_precision(list(map(kind, [0, 1, -1, 1])), [1, *S], pos_label=pos_label, as_is=True) == approx(AP)


def test_the_tutorial_generator():
    state = np.random.RandomState(7)
    labels, scores = random_scores(50, seed=7)
    assert labels.tolist() == state.randint(0, 2, 50).tolist()
    assert scores.tolist() == [round(score, 2) for score in state.choice(np.arange(0.1, 1, 0.01), 50).tolist()]


def test_the_simulated_model_has_the_separation_asked_for():
    labels, scores = random_scores(50_000, separation=1.5, prevalence=0.2)
    assert labels.sum() == 10_000
    assert roc_auc_score(labels, scores) == approx(norm.cdf(1.5 / np.sqrt(2)), abs=0.01)


RUN, QRELS, VECTORS = {"q": {"a": 0.5}}, {"q": {"a": 1}}, [[1, 0], [0, 1]]
REFUSALS = {
    "y_true has 3, y_score has 2": lambda: average_precision(Y, S[:2]),
    "y_true is empty": lambda: average_precision([], []),
    "y_score[1] is NaN": lambda: average_precision(Y, [0.9, None, 0.1]),
    "y_score must hold only numbers": lambda: average_precision(Y, ["high", "low", "low"]),
    "got complex128": lambda: average_precision(Y, [1j, 2, 3]),
    "its shape is (3, 2)": lambda: average_precision(Y, np.ones((3, 2))),
    "y_true[1] is missing": lambda: average_precision([1, nan, 0], S),
    "y_true[2] is missing": lambda: average_precision(pd.array([True, False, None]), S),
    "y_true[0] is missing": lambda: average_precision(["", "no", "yes"], S, pos_label="yes"),
    ("y_true[1]", "missing", "label"): lambda: average_precision(["a", nan, "b"], S, pos_label="a"),
    "row 2 of embeddings is missing": lambda: evaluate_embeddings(VECTORS, ["a", nan]),
    "y_true must hold single labels": lambda: average_precision(pd.Series([[1], [0], [1]]), S),
    "Name it (pos_label=)": lambda: average_precision([1, 2, 1], S),
    "never holds 'cow'": lambda: average_precision(["cat", "dog", "cat"], S, pos_label="cow"),
    "sample_weight[2] is -1.0": lambda: average_precision(Y, S, sample_weight=[1, 1, -1]),
    "sample_weight[0] is inf": lambda: average_precision(Y, S, sample_weight=[inf, 1, 1]),
    "weights of 'y_true' are too large": lambda: average_precision(Y, S, sample_weight=[1e308] * 3),
    ("total", "1", "'y_true'", "2"): lambda: average_precision(Y, S, total_positives=1),
    "must be a whole number": lambda: average_precision(Y, S, total_positives=2.5),
    "total_positives must be a number": lambda: average_precision(Y, S, total_positives="5"),
    ("total of positives", "inf"): lambda: pr_curve(Y, S, sample_weight=S, total_positives=inf),
    ("convention", "'voc'", "'voc07'"): lambda: average_precision(Y, S, convention="voc"),
    "no convention 'coco'": lambda: pr_curve(Y, S).table("coco"),
    "no tie rule 'first'": lambda: average_precision(Y, S, ties="first"),
    "no tie rule 'last'": lambda: ap_interval(Y, S, ties="last"),
    "no grid 'fine'": lambda: pr_curve(Y, S, grid="fine"),
    "no grid 'coarse'": lambda: ap_interval([0, 0, 0], S, grid="coarse"),
    "threshold is NaN": lambda: pr_curve(Y, S).at(nan),
    ("resamples", "whole", "2"): lambda: ap_interval(Y, S, resamples=1),
    "got '1000.0'": lambda: ap_interval(Y, S, resamples=1e3),
    "seed must be a whole number": lambda: ap_interval(Y, S, seed=None),
    "both weights and a total": lambda: ap_interval(Y, S, sample_weight=S, total_positives=5),
    "no average 'samples'": lambda: mean_average_precision([0, 1], VECTORS, average="samples"),
    "Pass classes=": lambda: mean_average_precision(["a", "a"], VECTORS),
    "y_true has shape (2, 3)": lambda: mean_average_precision(np.ones((2, 3)), VECTORS),
    "rows of y_true differ in length": lambda: mean_average_precision([[0, 1], [1]], VECTORS),
    ("n must", "whole", "1"): lambda: random_scores(0),
    ("seed", "0", "4,294,967,295"): lambda: random_scores(5, seed=2**32),
    ("prevalence", "0", "1"): lambda: random_scores(5, prevalence=10),
    "whole numbers, 0 or more": lambda: Curve.from_counts([1], [0.5], [1]),
    "frame is a list": lambda: score_counts([1], label="y", score="p"),
    ("decimals", "0", "15"): lambda: score_counts(pl.DataFrame(), label="y", score="p", decimals=-1),
    ("2 lists", "1 label"): lambda: evaluate_lists([[1], [1]], [1]),
    "query 1 must be a list": lambda: evaluate_lists([1, 0], [1, 1]),
    ("prediction", "query 1", "single class"): lambda: evaluate_lists([[[1, 2]]], [1]),
    ("relevant ids", "query 1"): lambda: evaluate_lists([[1]], [[[1, 2]]]),
    ("prediction", "query 2", "missing"): lambda: evaluate_lists([[1], [None]], [1, 1]),
    ("2 hits", "relevant count", "1"): lambda: evaluate_lists([[1, 1]], [1], relevant=[1]),
    ("k must", "whole", "1"): lambda: evaluate_lists([[1]], [1], k=0),
    "got '2.5'": lambda: evaluate_lists([[1]], [1], k=[1, 2.5]),
    ("convention", "'step'", "'trec'"): lambda: evaluate_run(RUN, QRELS, convention="step"),
    "no query in common": lambda: evaluate_run(RUN, {"other": {"a": 1}}),
    "'a' appears a second time": lambda: evaluate_run({"q": [["a", 0.5], ["a", 0.4]]}, QRELS),
    ("minimum grade", "finite"): lambda: evaluate_run(RUN, QRELS, min_grade=nan),
    "2 vectors, with 1 label": lambda: evaluate_embeddings(VECTORS, [1]),
    ("vector 2", "zero"): lambda: evaluate_embeddings([[1, 0], [0, 0]], [1, 1]),
    ("vector 1", "infinity"): lambda: evaluate_embeddings([[inf, 0], [0, 1]], [1, 1]),
    "embeddings[1, 0] is NaN": lambda: evaluate_embeddings([[1, 0], [nan, 1]], [1, 1]),
    ("2 numbers", "gallery", "1"): lambda: evaluate_embeddings(VECTORS, [1, 1], gallery=[[1]], gallery_labels=[1]),
    "gallery and gallery_labels together": lambda: evaluate_embeddings(VECTORS, [1, 1], gallery=VECTORS),
    "no distance 'l1'": lambda: evaluate_embeddings(VECTORS, [1, 1], distance="l1"),
}


@pytest.mark.filterwarnings("ignore::metrics.MetricWarning")
@pytest.mark.parametrize("facts", REFUSALS, ids=str)
def test_bad_input_is_named(facts):
    with pytest.raises(metrics.InputError) as refusal:
        REFUSALS[facts]()
    assert_names(str(refusal.value), facts)


def test_the_package_loads_under_another_name(tmp_path):
    shutil.copytree(Path(metrics.__file__).parent, tmp_path / "other", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "metrics.py").write_text("raise ImportError")
    code = "import other.cli, other.samples; print(other.pr_curve([1, 0], [1, 2]).plot().data[1].y[-1])"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "0.5\n"
