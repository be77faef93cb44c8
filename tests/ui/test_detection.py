"""Boxes in the app, from upload to link and report."""

import json
from pathlib import PurePosixPath

import pandas as pd
import pytest
from sklearn.datasets import load_digits

from metrics.detection.protocols import PROTOCOLS
from metrics.samples.handwriting import BOX, FOUND_FILE, TRUTH_FILE
from tests.detection import reference
from tests.detection.test_files import DETECTIONS, FOUND, MAP, NAMES, OBJECTS, PNG, TRUTHS, data_set, records
from tests.samples import scores_file, zipped
from ui.shell.places import SECTIONS

PAGES = SECTIONS["detection"].pages[:-1]
START = "/detection?protocol=voc10"
TRUTH = "t.json", TRUTHS["coco"][1]["t.json"]
RESULT = f"mAP is {MAP:.4f}"


def results(boxes=FOUND, first=0):
    return "d.json", json.dumps(records(boxes, first))


@pytest.mark.parametrize("truth", sorted(TRUTHS.keys() - {"yolo labels", "data.yaml"}))
def test_any_truth_is_told_from_any_detections(guest, truth):
    for place, (_, detections) in enumerate(DETECTIONS.values()):
        files = detections | TRUTHS[truth][1] | {"classes.txt": "\n".join(NAMES)}
        ways = [list(files.items()), [("all.zip", zipped(files))] if "t.zip" not in files else list(files.items())]
        ways.append([(PurePosixPath(name).name, content) for name, content in files.items() if "train" not in name])
        visitor = guest(START).upload(*ways[(place + len(truth)) % 3], role="boxes")
        assert (visitor.callouts("error"), RESULT in visitor.text) == ([], True), list(files)


def test_files_in_turn_a_correction_and_a_second_detector(guest):
    visitor = guest(START).upload(results(FOUND[:1]), role="boxes").sees("no ground truth to score them against")
    visitor.upload(TRUTH, role="boxes").sees("mAP is 0.2500")
    visitor.go("compare").sees("One detector is loaded")
    visitor.upload(results(), role="boxes").sees("2 detectors").sees("Too rare to judge")
    visitor.go("detection").sees(RESULT).choose("Detector", "d.json").sees("mAP is 0.2500")
    assert "d.json (2)" not in guest(visitor.link()).sees("mAP is 0.2500").text


def test_boxes_that_are_dropped_on_the_scores_page(guest):
    visitor = guest("/?protocol=voc10").upload(scores_file(50)).upload(results(), TRUTH).sees(RESULT)
    visitor.go("table", "scores").sees("50 rows")


def test_an_answer_can_be_changed_and_undone(guest):
    visitor = guest(START).upload(results(first=1), TRUTH, role="boxes").answer("Keep the classes as they are")
    guest(visitor.link()).sees("mAP is 0.0000").sees(f"mAP would be {MAP:.4f}")
    visitor.click("Shift the classes").sees(RESULT).sees("classes shifted by -1")
    visitor.click("Reset").sees("How should this be read?").answer("Shift the classes").sees(RESULT)


@pytest.mark.parametrize("slug", PAGES[:-1])
def test_a_link_shows_the_same_page_but_never_the_pictures(guest, slug):
    bare = guest(START).upload(results(), TRUTH, role="boxes").go(slug)
    assert guest(bare.link()).shown() == bare.shown()
    owner = guest(START).upload(results(), TRUTH, ("007.png", PNG), ("012.png", PNG), role="boxes").go(slug)
    assert ("data:image/jpeg" in "".join(owner.shown())) == (slug in ("detection", "table", "mistakes"))
    assert guest(owner.link()).shown() == bare.shown()
    assert "data:image/jpeg" not in owner.report()


def test_the_report_has_the_pictures_only_if_asked(guest):
    visitor = guest(START).upload(results(), TRUTH, ("007.png", PNG), ("012.png", PNG), role="boxes").share()
    visitor.app.checkbox[0].check()
    assert visitor.report().count("data:image/jpeg") == 1


def test_the_simulated_detector_fits_in_a_link(guest):
    visitor = (
        guest("/mistakes?kind=detection&misses=0.6&scenes=30").sees("Simulated detector").sees("is “never detected”")
    )
    assert visitor.link().endswith("/mistakes?kind=detection&boxes=simulated&scenes=30&misses=0.6&v=3")
    guest("/detection?loose=0&confused=0&duplicates=0&false_alarms=0&misses=0").sees("mAP is 1.0000")


def test_the_handwriting_sample_has_pycocotools_numbers_and_fits_in_a_link(guest):
    visitor = guest("/detection?boxes=handwriting").sees("Digit finder")
    truth, found = (pd.read_csv(file) for file in (TRUTH_FILE, FOUND_FILE))
    assert (load_digits().target[truth["picture"]] == truth["digit"]).all()
    maps = [reference.twelve(as_coco(rows), as_coco_truth(truth))[0] for _, rows in found.groupby("detector")]
    visitor.sees(f"mAP is {maps[0]:.4f}")
    visitor.go("compare").sees(f"Digit finder is better than Smaller digit finder: +{maps[0] - maps[1]:.4f}")
    assert visitor.link().endswith("/compare?kind=detection&boxes=handwriting&v=3")


def as_coco(rows):
    fields = {"image_id": rows["page"], "category_id": rows["digit"], "bbox": rows[BOX].to_numpy().tolist()}
    return rows.assign(**fields, id=rows.index + 1, area=rows["width"] * rows["height"], iscrowd=0).to_dict("records")


def as_coco_truth(rows):
    ids = {"images": rows["page"].unique().tolist(), "categories": range(10)}
    return {key: [{"id": id} for id in ids[key]] for key in ids} | {"annotations": as_coco(rows)}


def test_a_confidence_at_the_files_lowest_says_so(guest):
    visitor = guest("/threshold?kind=detection").sees("95% interval")
    assert "below any in the files" not in visitor.text
    visitor.upload(results([("007", 0, 20, 10, 40, 30, 0.9)]), TRUTH, role="boxes").sees("It keeps 1 of 1 detections")


def test_the_iou_changes_verdicts_and_numbers(guest):
    half = [("007", 0, 20, 10, 24, 30, 0.9)]  # an IoU of 0.6
    visitor = guest("/table?kind=detection").upload(results(half), TRUTH, role="boxes").sees("✓ TP")
    visitor.sees(f"AP is {51 / 101:.4f}").widget("IoU threshold", "slider").set_value(0.65)
    visitor.run().sees("AP is 0.0000").sees("It overlaps the nearest 'cat' by less than 0.65")


AWKWARD = {
    "no detections": ("[]", data_set(OBJECTS, 0, (7, 12))),
    "no objects": (results()[1], data_set([], 0, (7, 12))),
    "nothing right": (results([("007", 1, 0, 0, 0, 0, -1e300), ("012", 0, 1e9, 0, 5, 5, 7)])[1], json.loads(TRUTH[1])),
    "only crowds": (
        results()[1],
        json.loads(TRUTH[1].replace('"bbox"', '"iscrowd": 1, "bbox"')),
    ),
    "markup": (results()[1], json.loads(TRUTH[1].replace('cat"', '<i>x</i>"').replace("val/007", "<i>7"))),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_every_page_copes_with_awkward_boxes(guest, case):
    found, truth = AWKWARD[case]
    visitor = guest(f"/detection?protocol={list(PROTOCOLS)[len(case) % 5]}").upload(
        ("t.json", json.dumps(truth)), role="truth"
    )
    visitor.upload(("d.json", found), ("e.json", found + " "), role="detections")
    for slug in PAGES:
        assert "nan" not in visitor.go(slug).text.lower().split()
        assert visitor.callouts("error") == []
        assert "<i>" not in "".join(visitor.shown()).replace("\\u003c", "<") + visitor.report()
