"""The Python functions among other tools: results, figures, tensors, scikit-learn's searches and pipelines' gates."""

import copy
import dataclasses
import inspect
import io
import math
import pickle
import re
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV

import ap_explorer
import metrics
from metrics.core.bootstrap import BAND, precision_band
from metrics.core.conventions import CONVENTIONS, USUAL
from metrics.core.series import Series
from metrics.present import standalone
from tests.detection.scenes import scattered
from tests.reference import Rows
from tests.samples import CUSTOMERS, exactly

TABLE = pd.read_csv(io.StringIO(CUSTOMERS))
Y, S = metrics.random_scores(400, prevalence=0.3, separation=1.5)
RESULTS = {
    "curve": lambda: metrics.pr_curve(Y, S),
    "threshold": lambda: metrics.choose_threshold(Y, S, recall=0.8),
    "comparison": lambda: metrics.compare_models(Y, {"<i>old$x$": S[::-1], "new@2": S}, baseline="<i>old$x$"),
    "search": lambda: metrics.evaluate_embeddings(np.column_stack([S, S**2 + 1]), Y),
    "detection": lambda: metrics.evaluate_detections(*scattered(0)),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_shows_itself_and_can_be_logged(name, tmp_path):
    result = RESULTS[name]()
    flat = result.flat()
    assert all(re.fullmatch(r"[\w-]{1,250}", key) and type(value) is float for key, value in flat.items())
    value = next(value for value in flat.values() if 0 < value < 1 and value != flat.get("threshold"))
    assert all(f"{value:.4f}" in text for text in (str(result), repr(result), result._repr_html_()))
    assert "<i>" not in result._repr_html_() + result.plot().to_json()
    assert "Settings</h2>" in metrics.write_report(result, tmp_path / "r.html", title="Ours").read_text("utf-8")


CALLS = {
    "average_precision": lambda: metrics.average_precision(Y, S),
    "ap_interval": lambda: metrics.ap_interval(Y, S, resamples=50),
    "mean_average_precision": lambda: metrics.mean_average_precision(Y, np.column_stack([-S, S])),
    "random_scores": lambda: metrics.random_scores(5),
    "score_counts": lambda: metrics.score_counts(TABLE, label="bought", score="new"),
    "pr_curve": RESULTS["curve"],
    "choose_threshold": lambda: metrics.choose_threshold(Y, S, recall=0.8, unit=np.arange(len(Y)) // 2),
    "compare_models": RESULTS["comparison"],
    "evaluate_embeddings": RESULTS["search"],
    "evaluate_detections": RESULTS["detection"],
    "compare_detectors": lambda: metrics.compare_detectors(dict.fromkeys("ab", scattered(0)[0]), scattered(0)[1]),
    "evaluate_lists": lambda: metrics.evaluate_lists([["a", "b"], ["a", "b"]], ["a", "b"], relevant=[1, 2]),
    "evaluate_run": lambda: metrics.evaluate_run({"q": {"a": 0.9, "b": 0.5}}, {"q": {"b": 1}, "r": {"a": 1}}),
}
FUNCTIONS = [name for name in metrics.__all__ if name.islower()]


def report_text(result, path):
    """Without the random ids of its figures, and the time at which it was made."""
    text = metrics.write_report(result, path).read_text("utf-8")
    return re.sub(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d\d:\d\d", "", text)


@pytest.mark.parametrize("name", sorted(set(FUNCTIONS) - {"explore", "write_report"}))
def test_a_pickle_or_a_copy_does_all_that_the_result_does(name, tmp_path):
    result = CALLS[name]()
    if not isinstance(result, metrics.Result):
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
        return
    type_name = type(result).__name__
    assert getattr(metrics, type_name) is getattr(ap_explorer, type_name) is type(result)
    figure = result.plot(band=True).to_json()
    report = report_text(result, tmp_path / "r.html")
    pickled = pickle.dumps(result)  # after the figure and the report have filled the caches
    assert b"_memoized" not in pickled
    for kept in (pickle.loads(pickled), copy.deepcopy(result), copy.copy(result), dataclasses.replace(result)):
        assert str(kept) == str(result)
        np.testing.assert_equal(kept.flat(), result.flat())
        assert kept.plot(band=True).to_json() == figure
        assert report_text(kept, tmp_path / "r.html") == report


def test_a_result_without_its_source_keeps_its_numbers(tmp_path):
    point = RESULTS["threshold"]()
    bare = dataclasses.replace(point, source=None)
    assert (bare, hash(bare), str(bare)) == (point, hash(point), str(point))
    assert len(pickle.dumps(bare)) < 1000
    with pytest.raises(metrics.InputError, match="no source"):
        bare.plot()
    with pytest.raises(metrics.InputError, match="no source"):
        metrics.write_report(bare, tmp_path / "r.html")


@pytest.mark.parametrize("name", sorted(set(metrics.__all__) - {"MetricWarning"}))
def test_every_parameter_is_in_the_docstring(name):
    public = getattr(metrics, name)
    entries = re.findall(r"^\*{0,2}(\w[\w, ]*) : ", inspect.getdoc(public), re.MULTILINE)
    described = {parameter for entry in entries for parameter in entry.split(", ")}
    parameters = {parameter for parameter in inspect.signature(public).parameters if not parameter.startswith("_")}
    assert parameters <= described
    if name in FUNCTIONS:
        assert "\nReturns\n-------\n" in inspect.getdoc(public)


@pytest.mark.parametrize("name", RESULTS)
def test_a_figure_stands_alone(name, tmp_path):
    result = RESULTS[name]()
    result.save_plot(tmp_path / "f.svg", band=True)
    text = " ".join(" ".join(ET.parse(tmp_path / "f.svg").getroot().itertext()).split())
    convention = {"search": "TREC", "detection": "COCO"}.get(name, "Non-interpolated")
    assert [word for word in ("Precision and recall", convention, "95%") if word not in text] == []
    assert ("Guessing" in text, "<i>old$x$: " in text) == (name != "detection", name == "comparison")
    result.save_plot(tmp_path / "f.PNG")
    assert Image.open(tmp_path / "f.PNG").size == (1800, 1240)


def test_the_band_is_a_plain_bootstraps():
    rng, draws = np.random.default_rng(1), []
    for _ in range(400):
        rows = rng.integers(len(Y), size=len(Y))
        found = np.cumsum(Y[rows][np.argsort(-S[rows])])
        reached = np.searchsorted(found, BAND * found[-1] - 1e-9)
        draws.append(found[reached] / (reached + 1))
    ours = np.array(precision_band(Series("s", Y == 1, S), USUAL))
    assert np.abs(ours - np.percentile(draws, (2.5, 97.5), axis=0)).mean() < 0.015


@pytest.mark.parametrize(
    ("rule", "flag"),
    [({}, ""), ({"beta": 2}, "--beta 2"), ({"precision": 0.7}, "--precision 0.7"), ({"costs": (3, 1)}, "--costs 3 1")],
)
def test_choose_threshold_gives_what_the_command_gives(command, rule, flag):
    point = metrics.choose_threshold(TABLE.bought, TABLE.new, **rule)
    result = command.json(
        f"threshold a.csv --label bought --score new {flag}", {"a.csv": TABLE[["bought", "new"]].to_csv()}
    )
    measures = ("precision", "recall", "f1", "tp", "fp", "fn", "tn")
    outcomes = {name: result["chosen"][name] for name in measures}
    confirmed = {f"confirmed_{name}": result["confirmed"][name] for name in measures}
    assert point.flat() == {"threshold": result["threshold"]} | outcomes | confirmed
    assert point == metrics.pr_curve(TABLE.bought, TABLE.new).at(point.threshold)


def test_a_target_out_of_reach_or_two_rules():
    with pytest.warns(metrics.MetricWarning, match="No threshold reaches 90% precision"):
        assert metrics.choose_threshold([0, 1], [0.9, 0.1], precision=0.9).precision == 0.5
    with pytest.raises(metrics.InputError, match="Give one rule"):
        metrics.choose_threshold(Y, S, precision=0.9, alerts=3)


def test_compare_models_gives_what_the_command_gives(command):
    result = metrics.compare_models(TABLE.bought, TABLE[["new", "old"]], baseline="old", unit=TABLE.region)
    arguments = "ap a.csv --label bought --score new --baseline old --unit region"
    (theirs,) = command.json(arguments, {"a.csv": CUSTOMERS})["comparison"]
    assert result.comparison == [theirs | {"interval": tuple(theirs["interval"])}]


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        ((Y, S), {"convention": "voc07"}, "VOC 2007"),
        ((Y, {"a": S, "b": -S}), {}, "b is worse than a"),
        ((["x", "y", "z"], np.eye(3)), {}, "the mean AP of 3 classes: 1.0000"),
        ((TABLE,), {"label": "bought", "score": "new", "unit": "region"}, "in groups by &#x27;region"),
    ],
)
def test_a_report_of_arrays_or_a_frame(tmp_path, data, options, words):
    assert words in metrics.write_report(*data, path=tmp_path / "r.html", **options).read_text("utf-8")
    with pytest.raises(metrics.InputError, match=r"The score is 'new' \(score='new'\)"):
        metrics.write_report(tmp_path / "r.html", TABLE, label="bought")


class Tensor:
    """As torch's is when it needs gradients."""

    dtype = "torch.float32"

    def __init__(self, values, tracked=True):
        self.values, self.tracked = np.asarray(values), tracked

    def detach(self):
        return Tensor(self.values, False)

    def cpu(self):
        return self

    def __array__(self, dtype=None, copy=None):
        if self.tracked:
            raise RuntimeError("Can't call numpy() on Tensor that requires grad.")
        return self.values


def test_tensors_that_need_gradients():
    labels, scores = Tensor([1, 0, 1]), Tensor([0.9, 0.5, 0.1])
    assert metrics.average_precision(labels, scores, sample_weight=Tensor([1, 1, 1])) == exactly(5 / 6)
    assert metrics.average_precision(labels, [Tensor(0.9), Tensor(0.5), Tensor(0.1)]) == exactly(5 / 6)
    assert metrics.mean_average_precision(Tensor([0, 1]), Tensor(np.eye(2))) == 1
    assert metrics.evaluate_embeddings(Tensor([[1, 0], [2, 0]]), Tensor([3, 3])).mean["map"] == 1
    assert metrics.evaluate_lists(Tensor([[2, 3]]), Tensor([3])).mean["map"] == 0.5
    boxes = {"boxes": Tensor([[0, 0, 9, 9]]), "labels": Tensor([0])}
    assert metrics.evaluate_detections([boxes | {"scores": Tensor([0.5])}], [boxes]).mean["map"] == exactly(1)


def test_a_scorer_for_each_convention_in_a_search():
    features, train, test = np.column_stack([S, S[::-1]]), np.arange(300), np.arange(300, 400)
    scoring = {
        key: make_scorer(metrics.average_precision, response_method="predict_proba", convention=key)
        for key in CONVENTIONS
    }
    search = GridSearchCV(LogisticRegression(), {"C": [1]}, scoring=scoring, refit="voc10", cv=[(train, test)]).fit(
        features, Y
    )
    scores = LogisticRegression().fit(features[train], Y[train]).predict_proba(features[test])[:, 1]
    for key in CONVENTIONS:
        assert search.cv_results_[f"mean_test_{key}"][0] == exactly(Rows(Y[test].tolist(), scores.tolist()).aps()[key])


GATES = {
    "ap a.csv --label bought --score new --fail-under 0.9": "AP (Non-interpolated) is 0.7",
    "ap m.csv --label bought --score old --baseline new --fail-if not-better": "'old' is worse than 'new'",
    "ap m.csv --label bought --score new --baseline old --fail-if worse --fail-under 0.7": None,
    "ap a.csv --label bought --score new --by region --fail-under 0.99": "Macro mAP",
    "threshold a.csv --label bought --score new --choose-on split=validation --fail-under 0.5": (
        "F1 on the confirming rows is 0.4000"
    ),
    "threshold m.csv --label bought --score new --baseline old --fail-if not-better": "not shown to be better",
    "retrieval l.json --measure recall@1 --fail-under 0.1": "Recall@1 is 0.0000",
    "retrieval l.json --fail-under 0.5": None,
    "retrieval e.json --skip-empty --fail-under 0": "mAP is undefined",
}


@pytest.mark.parametrize("arguments", GATES)
def test_a_gate_prints_its_result_and_one_line_of_reason(command, arguments):
    files = {
        "a.csv": CUSTOMERS,
        "m.csv": pd.concat([TABLE[["bought", "old", "new"]]] * 2).to_csv(index=False),
        "l.json": '{"predictions": [[1, 2]], "labels": [2], "relevant": [1]}',
    }
    done = command.run(
        f"{arguments} --markdown", files | {"e.json": '{"predictions": [[1]], "labels": [2], "relevant": [0]}'}
    )
    reason = GATES[arguments]
    assert (done.status, done.err.count("\n"), (reason or "") in done.err) == (bool(reason), bool(reason), True)
    assert ("**Failed: " if reason else "**Passed.**") in done.out


def test_markdown_keeps_names_as_text(command):
    names = ["a|b", "<img src=x>", "**@someone** http://x.example $1$ :smile:"]
    rows = pd.DataFrame({"label": [1, 0], **{f"score {name}": [0.9, 0.1] for name in names}})
    printed = command.run("ap a.csv --markdown", {"a.csv": rows.to_csv(index=False)}).out
    page = ET.fromstring(f"<div>{MarkdownIt('commonmark').enable('table').render(printed)}</div>")
    assert [row[0].text.replace("\u2060", "") for row in page.find("table/tbody")] == [
        f"score {name}" for name in names
    ]
    assert "@someone" not in printed
    assert math.isclose(float(page.find("table/tbody/tr")[-1].text), 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [("--fail-under 80", "from 0 to 1"), ("--markdown --json", "not both"), ("--figure a.gif", "SVG or PNG")],
)
def test_a_bad_option_is_refused_before_the_file_is_read(command, options, message):
    assert message in command.refusal(f"ap absent.csv {options}")


@pytest.mark.parametrize("names", [("模型", "新旧"), ("モデル", "あたら"), ("모델", "새것")], ids=["zh", "ja", "ko"])
def test_east_asian_names_are_drawn_in_a_png(names):
    """Without a font, every character is the same empty box, and so two titles of one length look alike."""
    if not standalone._east_asian_fonts():
        pytest.skip("this machine has no font for Chinese, Japanese and Korean")
    first, second = (standalone.titled(RESULTS["curve"]().plot(), name, "AP") for name in names)
    assert standalone.image(first, "png") != standalone.image(second, "png")
