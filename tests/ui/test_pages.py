"""Every page copes with awkward data and settings, and says why where a number is undefined."""

import io
from dataclasses import replace

import numpy as np
import pytest

from metrics.scores.read.roles import ScoreOptions
from tests.ui.helpers import with_rankings, with_scores, words

SCORE_PAGES = ("", "table", "threshold", "conventions", "mistakes", "compare", "classes")
REMARKS = ("AP is undefined for", "AP is 1 for", "Every score is the same", "Even the strictest threshold")
STOPPED = {
    (case, slug): "There is no curve to draw, because there are no positives."
    for case in ("no positives", "models without positives", "a class without rows")
    for slug in ("", "threshold", "conventions", "mistakes")
}
"""The only pages that may end early, with their reason. Any other refusal fails the test."""
STOPPED |= {
    ("a class with a total and no row", slug): "There is no curve to draw, because there are no rows."
    for slug in ("", "threshold", "conventions", "mistakes")
}
STOPPED["counts", "mistakes"] = "A list of mistakes needs rows, and a counts table has none. Load the rows themselves."
AWKWARD = {
    "no positives": (lambda: with_scores("label,score\n0,0.1\n0,0.7\n"), "undefined"),
    "no negatives": (lambda: with_scores("label,score\n1,0.1\n1,0.7\n", {"chart": "roc"}), "no negatives"),
    "one row": (lambda: with_scores("label,score\n1,0.1\n", {"row": 9}), "1.0000"),
    "all tied": (
        lambda: with_scores("label,score\n1,0.5\n0,0.5\n0,0.5\n0,0.5\n", {"rule": "budget", "budget": 1}),
        "0.2500",
    ),
    "infinite": (
        lambda: with_scores("label,score\n1,inf\n0,1e308\n1,-1e308\n0,-inf\n", {"chart": "measures"}),
        "0.8333",
    ),
    "distances": (
        lambda: with_scores(
            "label,distance\n1,1.5\n0,2.5\n1,3.5\n", {"ties": "worst"}, options=ScoreOptions(lower_is_better=True)
        ),
        "0.8333",
    ),
    "weights and a total": (
        lambda: with_scores(
            "label,score,w\n1,0.9,1.5\n0,0.5,2\n1,0.1,0\n", options=ScoreOptions(weight="w"), totals="3"
        ),
        "0.5000",
    ),
    "counts": (lambda: with_scores("score,positives,negatives\n0.9,3,1\n0.2,1,5\n", {"ties": "best"}), "0.6625"),
    "a class with a total and no row": (
        lambda: with_scores("class,score,outcome\na,0.9,TP\na,0.4,FP\n", {"group": "b"}, totals="a=2; b=1"),
        "0.0000",
    ),
    "models without positives": (lambda: with_scores("label,score_a,score_b\n0,0.1,0.2\n0,0.7,0.3\n"), "undefined"),
    "a class without rows": (
        lambda: with_scores("label,p_a,p_b,p_c\na,0.7,0.2,0.1\nb,0.1,0.8,0.1\n", {"group": "c"}),
        "undefined",
    ),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_scores(guest, case):
    make, expected = AWKWARD[case]
    visitor = guest(visit=make()).sees(expected)
    assert expected in visitor.report()
    for slug in SCORE_PAGES:
        assert "nan" not in visitor.go(slug).text.lower().split()
        assert visitor.callouts("error") == []
        stopped = [text for text in visitor.callouts("warning") if not text.startswith(REMARKS)]

        assert stopped == ([STOPPED[case, slug]] if (case, slug) in STOPPED else [])
        if "Show a sample instead" in (button.label for button in visitor.app.button):
            visitor.click("Show a sample instead")
        if slug in ("threshold", "compare", "classes"):
            assert "Settings</h2>" in visitor.report()


RUN = "a Q0 x 1 2.5 t\na Q0 y 2 1.5 t\nb Q0 x 1 1.5 t\n"
QRELS = "a 0 y 1\nb 0 x 2\nc 0 x 1\n"


@pytest.mark.parametrize(
    ("visit", "expected"),
    [
        (lambda: with_rankings({"query": "c"}, runs=[RUN, QRELS]), "mAP 0.5000"),  # (1/2 + 1 + 0) / 3
        (lambda: with_rankings({"skip_missing": True, "k": 1000}, runs=[RUN, QRELS]), "mAP 0.7500"),
        (lambda: with_rankings({"min_grade": 9.0, "skip_empty": True}, runs=[RUN, QRELS]), "No query is left"),
        (lambda: with_rankings({"find_map": "75%"}, runs=[RUN, QRELS]), "missing queries skipped"),
        (lambda: with_rankings(runs=[RUN]), "needs its judgments"),
        (lambda: with_rankings(runs=['{"predictions": [[]], "labels": [1]}']), "mAP over the hits only 0.0000"),
        (lambda: with_rankings(vectors=["label,a,b\nx,0,0\nx,1.5,0\ny,0,1.5\n"]), "is all zero"),
    ],
)
def test_awkward_rankings(guest, visit, expected):
    visitor = guest("/retrieval", visit()).sees(expected)
    refusals = visitor.callouts("error") + visitor.callouts("warning")
    assert len(refusals) == (not expected.startswith(("mAP", "missing")))
    assert all(expected in refusal for refusal in refusals)
    assert "Settings</h2>" in visitor.report()


def test_runs_are_compared_by_query(guest):
    visitor = guest("/compare?compare=runs", with_rankings(runs=[RUN, RUN.replace("2.5", "0.5"), QRELS]))
    assert "wins 1" in visitor.sees("runs1.txt wins 1 query, ties 2 and loses 0").report()


def test_the_tutorials_data_opens_on_voc_2010_from_an_old_link(open_page):
    text = words(open_page(seed=1001))
    assert "AP, VOC 2010+ 0.6389" in text
    assert "mean the non-interpolated 0.6016" in text


def test_a_page_that_the_data_does_not_suit_leaves_it_alone(open_page):
    visit = with_scores("label,score\n1,0.9\n0,0.1\n")
    assert "scores.csv has one model. To compare yours" in words(open_page("compare", visit))
    assert "scores.csv · 2 rows" in words(open_page("", visit))


def test_the_presenters_words(open_page):
    text = words(open_page("threshold", rows="transactions", positives="fraud", title="Ours", elsewhere="1"))
    assert "of the 12 fraud cases" in text
    assert "In every 1,000 transactions" in text


def test_the_rule_sets_the_threshold_everywhere(open_page):
    visit = with_scores("label,score\n1,0.9\n0,0.8\n1,0.7\n0,0.1\n", {"rule": "precision", "precision_pct": 100.0})
    assert "At a threshold of 0.9," in words(open_page("threshold", visit))
    visit.view = replace(visit.view, precision_pct=60.0)
    assert "At a threshold of 0.7," in words(open_page("threshold", visit))


def test_a_thousand_classes(open_page):
    scores = np.random.default_rng(0).random((1000, 1000)).round(3) / 2 + np.eye(1000)
    file = io.StringIO()
    header = ",".join(["label", *(f"p_{index}" for index in range(1000))])
    np.savetxt(file, np.column_stack((np.arange(1000), scores)), "%g", ",", header=header, comments="")
    assert "the mean AP of 1,000 classes: 1.0000" in words(open_page("classes", with_scores(file.getvalue())))


@pytest.mark.parametrize("step", range(1, 8))
def test_each_tour_step_has_a_link(open_page, step):
    assert f"Step {step} of 7" in words(open_page("tour", step=str(step)))


def test_the_hosts_limits(open_page, monkeypatch):
    monkeypatch.setenv("AP_EXPLORER_ROWS", "2")
    monkeypatch.setenv("AP_EXPLORER_GENERATED_ROWS", "100")
    text = words(open_page("", with_scores("label,score\n1,0.9\n0,0.8\n1,0.7\n")))
    assert "limit of 2 rows. The ap-explorer command has no such limit" in text
    assert "The limit is 100 generated rows" in words(open_page(n="101"))
    assert "100 rows" in words(open_page(data="simulated"))
    assert "the app's limit is k = 100" in words(open_page("retrieval", k="500"))


def test_why_a_setting_is_not_used_stays_until_the_next_change(guest):
    visitor = guest("/?data=tumours&where=town%3DOslo").run().sees("that setting is not used")
    assert visitor.text.count("that setting is not used") == 1
    assert "that setting is not used" not in visitor.click("VOC 2007").text


def test_the_tour_shows_the_digit_that_it_speaks_of(open_page):
    assert "Looking for digit 3" in words(open_page("tour", step="6"))


def test_a_report_on_the_stand_in_sample_says_nothing_of_the_visitors_file(guest):
    text = guest("/classes", with_scores("private_label,private_score\n1,0.9\n0,0.1\n"))
    text = text.click("Show a sample instead").report()
    assert "Digit sample" in text
    assert "private" not in text
