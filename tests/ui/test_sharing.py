"""Links restore every page for another visitor, and carry only what was on screen."""

from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

from metrics.scores.kind import SCORES
from metrics.share_payload import from_inline
from tests.samples import TREC_QRELS, TREC_RUN, run_files, scores_file
from tests.ui.guest import ADDRESS
from ui.scores import edits

CHANGES = {
    "": lambda visitor: visitor.choose("Model", "Naive Bayes"),
    "table": lambda visitor: visitor.type("Row", 2),
    "threshold": lambda visitor: visitor.choose("Choose it by", "Budget of alerts"),
    "conventions": lambda visitor: visitor.click("pycocotools"),
    "compare": lambda visitor: visitor.choose("Baseline", "Naive Bayes"),
    "classes": lambda visitor: visitor.choose("Segments", "Nucleus size"),
    "retrieval": lambda visitor: visitor.click("Worst query"),
    "tour": lambda visitor: visitor.click("3").click("1 in 1,000"),
}


def query_of(link):
    return dict(parse_qsl(urlsplit(link).query))


@pytest.mark.parametrize(("carrier", "size"), [(None, 0), ("d", 4), ("s", 200)])
def test_every_kind_of_link_on_every_page(guest, carrier, size):
    visitor = guest("/?data=tumours&search=generated&title=Ours&convention=voc07&chart=roc&k=4&threshold=0.61")
    if carrier:
        visitor.upload(scores_file(10 * size))
    for slug, change in CHANGES.items():
        visitor.go(slug)
        if carrier and slug == "retrieval":
            visitor.upload(*run_files(size), role="runs")
        shown = [text.replace("it from scores.csv", "it from rows.csv") for text in change(visitor).shown()]
        if carrier:  # the link has none of the columns that could have been chosen under this heading
            shown = [text for text in shown if "in every segment?" not in text]
        link = visitor.link(store=carrier == "s" and slug in ("", "compare", "classes", "retrieval"))
        assert query_of(link).keys() & {"d", "s"} == ({carrier} if carrier and slug != "tour" else set())
        assert len(link) <= 8000
        assert link == f"{ADDRESS}/{slug}?{visitor.address}".removesuffix("&title=Ours&titled=scores")
        assert guest(link).shown() == shown


@pytest.mark.parametrize("slug", ["classes", "compare", "retrieval", "tour"])
def test_a_page_that_shows_a_sample_shares_nothing_of_the_visitors_scores(guest, slug):
    visitor = guest("/table").upload(("private.csv", "id,label,private_score,town\nx,1,0.9,a\ny,0,0.1,a\n"))
    visitor.link()
    visitor.visit.change(model="private_score", threshold=0.9, baseline="private_score", find="0.987")
    assert visitor.go(slug).link() == f"{ADDRESS}/{slug}?v=3"
    assert visitor.address == ""


def test_the_sample_of_runs_shares_nothing_of_the_visitors_run(guest):
    visitor = guest("/retrieval").upload(("run.txt", TREC_RUN), ("qrels.txt", TREC_QRELS), role="runs")
    visitor.click("Worst query").go("compare").click("Show a sample instead").choose("Baseline", "Dot product")
    assert query_of(visitor.link()) == {"kind": "search", "baseline": "Dot product", "v": "3"}


def test_a_link_has_no_column_that_is_not_in_use(guest):
    visitor = guest().upload(scores_file(20))
    assert from_inline(query_of(visitor.link())["d"]).data.columns == []
    visitor.go("classes").choose("Segments", "Nucleus size")
    assert list(from_inline(query_of(visitor.link())["d"]).data.columns) == ["Nucleus size"]


def test_an_edit_travels_in_the_link(guest):
    visitor = guest("/?n=5")
    series = visitor.visit.kind_state(SCORES).last[1].series[0]
    edits.record(visitor.visit, series, replace(series, positive=np.array([True, True, True, True, False])))
    guest(visitor.link()).sees("here 1.0000").sees("edited by hand")


def test_only_whoever_stored_data_can_delete_it(guest):
    owner = guest("/table").upload(scores_file(2000))
    link = owner.link(store=True)
    reader = guest(link).go("")
    assert reader.link().startswith(f"{ADDRESS}/?v=3&s=")
    assert not any("delete=" in block.value for block in reader.share().app.get_by_key("sharing").code)
    deletion = owner.share().app.get_by_key("sharing").code[1].value
    guest(deletion).click("Delete the shared data").sees("The shared data is deleted")
    guest(link).sees("is not on this server").sees("Tumour sample")
