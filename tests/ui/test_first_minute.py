"""The opening page, the visitor's title, and the charts that answer at a glance."""

import json
import re

import pandas as pd
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from sklearn.metrics import average_precision_score

from metrics.detection.exporting import as_data_set, as_results
from metrics.detection.simulated import Faults
from metrics.samples.drone import simulate_on_drone_images
from tests.ui.helpers import ROOT


def traces(visitor, place):
    return json.loads(visitor.app.main.get("plotly_chart")[place].proto.spec)["data"]


def test_the_front_door_has_a_real_model_under_the_commands_convention(guest, command):
    rows = pd.read_csv(ROOT / "metrics/samples/tumours.csv")
    expected = average_precision_score(rows.iloc[:, 0], rows["Logistic regression"])
    visitor = guest().sees("569 tumours · 212 cancers").sees(f"here {expected:.4f}")
    visitor.sees("AP, VOC 2007").sees("AP, VOC 2010+")
    assert "Trapezoid" not in visitor.text
    guest("/?convention=trapezoid&v=3").sees("AP, trapezoid")
    visitor.upload(("a.csv", "label,score\n0,4\n1,3\n1,2\n0,1\n")).sees(f"here {7 / 12:.4f}")  # VOC 2010+ gives 2/3
    assert "tumour" not in visitor.text


def test_random_data_is_one_click_away_and_so_is_the_way_back(guest):
    visitor = guest().click("Random data").sees("coin flips").sees("20 rows")
    assert "coin flips" not in visitor.click("A real model").sees("Tumour sample").text


def test_a_sample_that_stands_in_keeps_its_own_words(guest):
    guest("/classes").sees("Digit sample · 1,797 rows")


def test_the_panel_for_own_data_closes_and_takes_a_paste(guest):
    visitor = guest("/tour?step=7&v=3").click("Try your own data").sees("Each row needs its true label")
    assert "Each row needs" not in visitor.go("", "scores").click("Close").text
    visitor.click("Try your own data")
    visitor.widget("Or paste two columns from a spreadsheet", "text_area").set_value("label\tscore\n1\t3\n0\t2\n1\t1")
    assert "Each row needs" not in visitor.click("Use these rows").sees(f"here {5 / 6:.4f}").text


@pytest.mark.parametrize(
    ("home", "story"), [("", "breast tumours"), ("detection", "thermal camera"), ("retrieval", "handwritten digit")]
)
def test_presenting_has_one_number_a_story_and_the_tour(guest, home, story):
    visitor = guest(f"/{home}").click("Present").sees(story).sees("1 is perfect")
    assert "VOC 2007" not in visitor.text
    assert "95% interval" not in visitor.text
    visitor.click("New to this? Take the tour").sees("Step 1 of 7")


def test_the_drone_sample_is_credited_and_scored_as_pycocotools_does(guest):
    data = simulate_on_drone_images(1001, Faults(), "Simulated detector")
    truth = COCO()
    truth.dataset = json.loads(as_data_set(data))
    truth.createIndex()
    peer = COCOeval(truth, truth.loadRes(json.loads(as_results(data))), "bbox")
    for step in (peer.evaluate, peer.accumulate, peer.summarize):
        step()
    visitor = guest("/detection").sees("Simulated detector · 40 images · 299 objects")
    for name, place in (("mAP50-95", 0), ("mAP50", 1), ("AR@100", 8)):
        visitor.sees(f"{name} {peer.stats[place]:.4f}")
    assert "CC BY 4.0" in visitor.report()
    assert all(name in data.image_store for name in data.images)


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
    visitor = guest("/detection")
    value, interval = re.search(r"mAP50-95 ([\d.]+) .*?interval of COCO mAP is (.*?),", visitor.text).groups()
    visitor.go("compare").sees(f"Simulated detector {value} {interval}")
