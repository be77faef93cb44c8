"""The opening page, the visitor's title, and the charts that answer at a glance."""

import json

import pytest


def traces(visitor, place):
    return json.loads(visitor.app.main.get("plotly_chart")[place].proto.spec)["data"]


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("A cancer test", "Tumour sample"),
        ("Image search", "Digit images"),
        ("A digit detector", "Digit finder · 80 images"),
        ("Take the tour", "Step 1 of 7"),
    ],
)
def test_an_example_is_one_click_away(guest, label, words):
    assert "coin flips" not in guest().sees("This data is coin flips").click(label).sees(words).text


def test_a_title_heads_only_its_own_kind(guest):
    visitor = guest().type("Title", "Our fraud model").go("table").sees("Our fraud model").go("detection")
    assert "Our fraud model" not in visitor.text + visitor.link()
    reloaded = guest(f"/detection?{visitor.address}")
    assert "Our fraud model" not in reloaded.text
    assert reloaded.go("", "scores").sees("Our fraud model").link().endswith("/?title=Our+fraud+model&v=3")
    assert "Ours" not in guest("/retrieval?title=Ours").sees("Ours").go("", "scores").text


def test_a_title_does_not_head_a_sample_that_stands_in(guest):
    visitor = guest("/compare?title=Ours").upload(("a.csv", "label,score\n1,3\n0,2\n")).sees("Ours")
    assert "Ours" not in visitor.click("Show a sample instead").sees("Tumour sample").text


@pytest.mark.parametrize("kind", ["scores", "detection", "search"])
def test_the_plot_of_differences_has_the_tables_numbers(guest, kind):
    visitor = guest(f"/compare?kind={kind}")
    *marks, level = traces(visitor, 0)
    assert marks and level["x"] == [0, 0]
    for trace in marks:
        for text, hover in zip(trace["text"], trace["hovertext"], strict=True):
            visitor.sees(f"{trace['name']} {text} {hover.rpartition(': ')[2]}")


def test_one_class_stands_out(guest):
    visitor = guest("/classes")
    assert [trace["name"] for trace in traces(visitor, 1)] == ["Other classes"] * 9 + ["Digit 8"]
    assert traces(visitor.choose("Class", "Digit 2"), 1)[-1]["name"] == "Digit 2"


def test_a_detectors_overview_gives_the_comparisons_interval(guest):
    visitor = guest("/detection").sees("a mean COCO mAP of")
    interval = visitor.text.partition("a mean COCO mAP of ")[2].partition(". ")[0]
    visitor.go("compare").sees(f"Simulated detector 0.4668 {interval}")
