"""Which AP is this?"""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import average_precision_score, roc_auc_score

import metrics
from metrics.core.identify import identify, parse_target
from metrics.core.limits import Limits
from metrics.core.series import Series
from metrics.retrieval.candidates import retrieval_candidates
from metrics.retrieval.hits import RelevanceRules
from metrics.retrieval.lists import label_lists
from metrics.retrieval.read.files import read_rankings
from metrics.scores.candidates import score_candidates
from metrics.tables.source import Source
from tests.reference import Rows
from tests.retrieval.reference import run_of

LABELS, SCORES = metrics.random_scores(200, prevalence=0.3)
WEIGHTS = np.random.default_rng(0).random(200)


@pytest.mark.parametrize("text", ["0.2457", "24.57", "24.57%", " 24,57 % ", ".2457", "２４.５７％"])
def test_ways_to_write_one_number(text):
    assert parse_target(text) == approx((0.2457, 0.00005))


@pytest.mark.parametrize("text", ["", ".", "%", "abc", "-0.2", "101", "1e-3", "nan", "0.1.2"])
def test_what_is_not_an_ap(text):
    with pytest.raises(metrics.InputError, match="is not an AP"):
        parse_target(text)


@pytest.mark.parametrize("text", ["1", "100", "100%", "1.00"])
def test_a_bare_one_is_a_perfect_score_and_not_anything_over_a_half(text):
    assert parse_target(text) == approx((1, 0.005))


@pytest.mark.parametrize(
    ("text", "title", "tool"),
    [("24.57%", "VOC 2010+, all-point", "VOC kit, 2010+"), ("26.84%", "VOC 2007, 11-point", "VOC kit, 2007")],
)
def test_padillas_published_numbers(shared, text, title, tool):
    table = pd.read_csv(shared / "public/padilla/matched.csv")
    series = Series("confidence", (table["outcome"] == "TP").to_numpy(), table["confidence"].to_numpy(), None, 15)
    best = identify(text, score_candidates(series)).matches[0]
    assert (best.title, best.used_by.split("; ")[0]) == (title, tool)
    assert text != "24.57%" or best.description == "VOC 2010+, all-point, with ties in file order"


@pytest.mark.parametrize(
    ("options", "value", "description"),
    [
        ({}, average_precision_score(LABELS, SCORES), "Non-interpolated"),
        ({}, average_precision_score(1 - LABELS, SCORES), "Non-interpolated, with the labels swapped"),
        ({}, average_precision_score(LABELS, -SCORES), "Non-interpolated, with the scores reversed"),
        ({}, roc_auc_score(LABELS, SCORES), "ROC AUC, which is not AP"),
        ({}, roc_auc_score(1 - LABELS, SCORES), "ROC AUC, which is not AP, with the labels swapped"),
        ({"weight": WEIGHTS}, average_precision_score(LABELS, SCORES), "Non-interpolated, with the weights ignored"),
        (
            {"total_positives": 70},
            average_precision_score(LABELS, SCORES),
            "Non-interpolated, with missed positives not counted",
        ),
    ],
)
def test_the_usual_slips(options, value, description):
    finding = identify(f"{value:.8f}", score_candidates(Series("score", LABELS == 1, SCORES, **options)))
    assert [match.description for match in finding.matches] == [description]


def test_every_tool_that_gives_the_number_is_named():
    series = Rows([1, 1, 0, 1, 0], [5, 4, 3, 2, 1]).series()
    (match,) = identify(f"{10 / 11:.6f}", score_candidates(series)).matches
    assert (match.description, match.used_by) == ("VOC 2007, 11-point", "VOC kit, 2007; Python ports of VOC 2007")


def test_several_matches_and_none():
    series = Rows([1, 1, 0, 1, 0], [5, 4, 3, 2, 1]).series()
    titles = [match.title for match in identify(f"{11 / 12:.6f}", score_candidates(series)).matches]
    assert titles == ["VOC 2010+, all-point", "Non-interpolated"]
    finding = identify("0.9999", score_candidates(Rows([1, 0, 1], [3, 2, 1]).series()))
    assert finding.matches == [] and finding.nearest.value == approx((6 + 5 * 2 / 3) / 11)


def test_a_counts_table_is_tried_without_tie_orders():
    series = Series("score", np.array([True, False, True]), np.array([2.0, 2, 1]), np.array([3, 4, 5]), counted=True)
    finding = identify(f"{(3 * 3 / 7 + 5 * 8 / 12) / 8:.6f}", score_candidates(series))
    assert [match.description for match in finding.matches] == ["Non-interpolated"]


@pytest.mark.parametrize(
    ("value", "description"),
    [
        ((1 / 2 + 2 / 3 + 3 / 7) / 9, "mAP, TREC"),
        ((1 / 2 + 2 / 3) / 5, "mAP@5, Capped at k"),
        (2 / 9, "Recall@4, which is not mAP"),
    ],
)
def test_retrieval_conventions(value, description):
    lists = label_lists([[0, 1, 1, 0, 0, 0, 1]], [1], [9])
    assert (
        identify(f"{value:.6f}", retrieval_candidates(lists, RelevanceRules(), 4)).matches[0].description == description
    )


@pytest.mark.parametrize(
    ("queries", "departures"),
    [
        (4, ()),
        (3, ("queries without anything relevant skipped",)),
        (2, ("missing queries skipped",)),
        (1, ("missing queries skipped", "queries without anything relevant skipped")),
    ],
)
def test_retrieval_skip_flags(queries, departures):
    run = {"found": {"a": 0.9, "b": 0.8, "c": 0.7}, "empty": {"a": 0.5}}
    qrels = {"found": dict.fromkeys("bcdefgh", 1), "empty": {"a": 0}, "lost": {"a": 1}, "gone": {"a": 1}}
    value = (1 / 2 + 2 / 3) / 7 / queries
    matches = identify(f"{value:.6f}", retrieval_candidates(run_of(run, qrels), RelevanceRules(), 10)).matches
    assert [match.departures for match in matches if match.title == "mAP, TREC"] == [departures]


def test_anserinis_published_map_needs_a_minimum_grade(shared):
    folder = shared / "public/dl19"
    run, qrels = (Source.of_path(next(folder.glob(pattern))) for pattern in ("run.*", "qrels.*"))
    finding = identify("0.3013", retrieval_candidates(read_rankings([run], qrels, Limits())[0], RelevanceRules(), 10))
    assert finding.matches[0].description == "mAP, TREC, with a minimum grade of 2"
