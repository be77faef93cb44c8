"""What a page and its report say about the settings behind their numbers."""

import re

import pytest
import streamlit as st

from tests.samples import TREC_QRELS, TREC_RUN, scores_file
from tests.ui.guest import ADDRESS
from tests.ui.helpers import words

TIED = "label,score\n1,0.5\n0,0.5\n0,0.4\n1,0.3\n"


def test_a_preset_shows_beside_the_number_on_other_pages_and_resets(guest):
    visitor = guest("/conventions").upload(("a.csv", TIED)).click("pycocotools")
    for page in ("table", "threshold", ""):
        visitor.go(page).sees("Counted with")
    assert re.search(
        r"scikit-learn[^.]*0\.5000", visitor.click("VOC 2010+").text
    )  # 1/2 at each positive; in file order it is 3/4
    assert "Counted with" not in visitor.click("Reset").text


def test_the_threshold_page_keeps_the_digits_that_matter(guest):
    rows = "label,score\n1,0.99998\n0,0.99997\n0,0.1234567890123456\n"
    visitor = guest("/threshold?beta=2").upload(("a.csv", rows)).sees("0.99998").sees("F2")
    assert not re.search(r"\b1 (alerts|rows|positives)|F1|≈ 1\b", visitor.text)
    visitor.upload(("a.csv", "label,score\n1,0.1234567890123456\n0,0.1\n")).sees("0.1234")
    assert "0.12345678" not in words(visitor.app.main)


def test_the_threshold_report_has_the_rule_and_costs(guest):
    assert (
        "at 3 for a false alarm and 70 for a miss" in guest("/threshold?rule=cost&alarm_cost=3&miss_cost=70").report()
    )


def test_the_classes_report_names_the_model(guest):
    visitor = guest("/classes").upload(scores_file(40)).choose("Segments", "Nucleus size")
    report = visitor.choose("Model", "Naive Bayes").report()
    assert "Naive Bayes" in report
    assert "Forest" not in report.partition("Settings")[0]


@pytest.mark.parametrize(("query", "other"), [("q1", "q2"), ("q2", "q1")])
def test_the_retrieval_report_works_through_the_chosen_query(guest, query, other):
    visitor = guest("/retrieval").upload(("run.txt", TREC_RUN), ("qrels.txt", TREC_QRELS), role="runs")
    headings = " ".join(re.findall("<h2[^>]*>(.*?)</h2>", visitor.choose("Query, worst first", query).report()))
    assert query in headings
    assert other not in headings


@pytest.mark.parametrize("seen", ["/image-", "/image-retrieval", "/image-retrieval/"])
def test_a_base_path_that_ends_in_a_pages_name(guest, monkeypatch, seen):
    option = st.get_option
    monkeypatch.setattr(st, "get_option", lambda key: "image-retrieval" if key == "server.baseUrlPath" else option(key))
    visitor = guest("/?n=5&v=3")
    visitor.app.context["url"] = ADDRESS + seen
    assert visitor.link() == f"{ADDRESS}/image-retrieval/?n=5&v=3"


def test_a_host_can_state_its_public_address(guest, monkeypatch):
    monkeypatch.setenv("AP_EXPLORER_PUBLIC_URL", "https://tools.example/ap/")
    assert guest("/table?n=5&v=3").link() == "https://tools.example/ap/table?n=5&v=3"
