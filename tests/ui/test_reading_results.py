"""A search with its texts and images, on every page."""

import pytest
from PIL import Image

from tests.retrieval.test_reading_results import FORMS, QRELS, RUN
from tests.samples import saved, zipped
from ui.shell.places import SECTIONS

MARKUP = "<i>x</i> **y** $z$"
TEXTS = (
    ("corpus.jsonl", FORMS["BEIR"].replace("Ants", MARKUP.replace("/", "\\/"))),
    ("topics.tsv", f"q\tWhich {MARKUP} here?"),
)
RUNS = (f"{MARKUP[:4]}old.run", RUN), ("new.run", RUN.replace("2.5", "5.5")), ("qrels.txt", QRELS)
VECTORS = "file,label,emb_0,emb_1\ncat/1.png,cat,1,0.1\ncat/2.png,cat,1,0.5\ndog/1.png,dog,1,0.6\ndog/2.png,dog,0.1,1\n"
PICTURES = {
    f"all/{name}/{number}.png": saved(Image.new("L", (9, 9), shade + number * 40).save, "png")
    for name, shade in (("cat", 0), ("dog", 100))
    for number in (1, 2)
}


@pytest.mark.parametrize("slug", ["retrieval", "table", "mistakes", "compare"])
def test_texts_stay_text_and_leave_only_if_ticked(guest, slug):
    visitor = guest("/retrieval?query=q").upload(*RUNS, *TEXTS, role="runs").go(slug)
    visitor.visit.change(query="q")
    visitor.run().sees(f"Which {MARKUP} here?").sees(f'{MARKUP} On 3" ants').sees("? unjudged")
    assert "Which" not in guest(visitor.link()).text.replace("Which queries", "").replace("Which right", "")
    assert "ants" not in visitor.report()
    visitor.widget("Put the texts of queries and documents in the link and the report", "checkbox").check()
    report = visitor.report()
    assert "ants" in report
    assert "<i>" not in report + "".join(visitor.shown()).replace("\\u003c", "<")
    assert guest(visitor.link()).shown() == visitor.shown()


def test_texts_come_before_or_after_and_outlast_a_new_run(guest):
    visitor = guest("/mistakes?kind=search").upload(TEXTS[0], role="runs").sees("Now add the run")
    visitor.upload(RUNS[0], role="runs").upload(RUNS[2], role="runs").sees("On bees").upload(TEXTS[1], role="runs")
    visitor.upload(RUNS[1], role="runs").sees("On bees").sees("here?").go("compare").sees("2 runs")
    visitor.upload(("l.json", '{"predictions": [["a"]], "labels": ["a"]}'), role="runs")
    assert visitor.callouts("error") == []


def test_what_moved(guest):
    visitor = guest("/compare?kind=search").upload(*RUNS, role="runs").choose("Baseline", RUNS[0][0])
    visitor.choose("Measure", "MRR").sees("new.run wins 1 query, ties 1 and loses 0").click("Largest gain")
    visitor.sees("1. ✓ hit c grade 2 ↑ from 3").sees("c 3 1 ↑ up").sees("Reciprocal rank is 0.3333")


@pytest.mark.parametrize("start", ["/", "/retrieval", "/detection"])
def test_vectors_and_their_pictures_wherever_they_are_dropped(guest, start):
    role = {"/": "scores", "/retrieval": "runs", "/detection": "boxes"}[start]
    visitor = guest(start).upload(("v.csv", VECTORS), ("p.zip", zipped(PICTURES)), role=role).sees("4 queries")
    strip = next(body for body in visitor.go("mistakes", "search").shown() if "ap-result " in body)
    assert len({part.partition('"')[0] for part in strip.split('src="')[1:]}) == 4
    assert "data:image/jpeg" not in visitor.report() + "".join(guest(visitor.link()).shown())


def test_from_a_confusion_to_its_queries(guest):
    visitor = guest("/classes?kind=search").upload(("v.csv", VECTORS), role="runs")
    visitor.sees("1 query of the class 'cat', whose first result is of the class 'dog'")
    visitor.widget("Cell", "selectbox").set_value(1)
    visitor.run().sees("Of 1 query of the class 'dog' whose first result is of the class 'cat'").sees("Query dog/1.png")


def test_two_files_of_label_lists_are_compared(guest):
    lists = [(f"{n}.csv", f"label,top1,top2\na,{n},a\nb,b,a\n") for n in "ab"]
    guest("/compare?kind=search").upload(*lists, role="runs").sees("b.csv wins 0 queries, ties 1 and loses 1")


def test_other_vectors_and_cameras_travel_in_a_link_that_the_first_release_refuses(guest):
    visitor = guest("/compare?kind=search").upload(("v.csv", VECTORS), role="runs")
    visitor.upload(("w.csv", VECTORS.replace("1,0.6", "0.2,1")), role="other_vectors").sees("w.csv wins")
    visitor.upload(("c.txt", "one\ntwo\none\ntwo\n"), role="cameras").sees("Market-1501")
    assert "d=2." in visitor.link()
    assert guest(visitor.link()).shown() == visitor.shown()


@pytest.mark.parametrize("source", ["images", "example", "generated"])
def test_every_page_opens_on_a_sample(guest, source):
    visitor = guest(f"/retrieval?search={source}")
    for slug in SECTIONS["search"].pages[:-1]:
        assert visitor.go(slug).callouts("error") + visitor.callouts("warning") == []
        assert "Settings</h2>" in visitor.report()


def test_a_cut_says_what_it_allows(guest):
    """Each of 1,797 images has about 179 others of its digit."""
    guest("/retrieval").sees("room in 10 results for only 5.6%").sees("A perfect ranking gets 0.0560")
