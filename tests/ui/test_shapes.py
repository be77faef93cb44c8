"""Every question, for every shape."""

import json
import re

import pytest

from metrics import evaluate_detections
from metrics.core.text import ap_text
from metrics.detection.kind import DETECTION
from metrics.share_payload import SharePayload
from tests.detection import reference, shaped
from ui.shell.places import SECTIONS

PAGES = SECTIONS["detection"].pages[:-1]
SIDES = {
    "mask": shaped.masks(2),
    "keypoints": shaped.poses(1),
    "rotated": shaped.rotated(1),
    "lvis": shaped.federated(1),
}


def files_of(results, truth):
    weaker = json.dumps(results[::2])
    return ("old.json", weaker), ("new.json", json.dumps(results)), ("truth.json", json.dumps(truth))


@pytest.mark.parametrize("name", SIDES)
def test_every_page_has_a_report_and_a_link_that_shows_the_same(guest, name):
    visitor = guest("/detection").upload(*files_of(*SIDES[name]), role="boxes").choose("Detector", "new.json")
    visitor.sees(f"mAP is {ap_text(evaluate_detections(*SIDES[name]).mean['map'])}")
    for slug in PAGES:
        visitor.go(slug)
        assert not visitor.callouts("error")
        assert "ap-lead" in visitor.report()
        if slug in ("detection", "mistakes", "compare"):
            lead = [text for text in visitor.shown() if "ap-lead" in text or "ap-frame" in text]
            is_large = any(one.label.startswith("Store the data") for one in visitor.share().app.button)
            link = visitor.link(store=is_large)
            assert [text for text in guest(link).shown() if "ap-lead" in text or "ap-frame" in text] == lead
    _, loaded = visitor.visit.kind_state(DETECTION).last
    assert SharePayload(DETECTION, loaded).format == 3


@pytest.mark.parametrize("shape", ["mask", "keypoints", "rotated"])
def test_the_simulated_detector_makes_each_shape(guest, shape):
    visitor = guest(f"/detection?boxes=simulated&shape={shape}&scenes=8&v=3")
    for slug in PAGES:
        assert "scored by" in visitor.go(slug).text
        assert not visitor.callouts("warning")
    perfect = "&".join(f"{fault}=0" for fault in ("loose", "confused", "duplicates", "false_alarms", "misses"))
    guest(f"/detection?shape={shape}&scenes=8&{perfect}&v=3").sees("mAP is 1.0000")


def test_the_switch_is_there_only_for_several_shapes(guest):
    def switches(visitor):
        return [one.options for one in visitor.app.button_group if one.label == "Shape"]

    visitor = guest("/detection").upload(*files_of(*shaped.masks(2))[1:], role="boxes")
    assert switches(visitor) == []
    results, truth = shaped.masks(3, with_boxes=True)
    visitor.upload(*files_of(results, truth)[1:], role="boxes").sees(
        f"mAP is {reference.twelve(results, truth)[0]:.4f}"
    )
    assert switches(visitor) == [["Boxes", "Masks"]]
    visitor.widget("Shape", "button_group").set_value("mask")
    by_masks = f"mAP is {reference.twelve(results, truth, 'segm')[0]:.4f}"
    guest(visitor.run().sees(by_masks).link()).sees(by_masks)


def test_missing_sigmas_are_asked_for(guest):
    results, truth = shaped.poses(3, count=4)
    visitor = guest("/detection").upload(*files_of(results, truth)[1:], role="boxes").sees("How far off")
    assert not re.search(r"mAP is \d", visitor.text)
    expected = reference.twelve(results, truth, "keypoints", [0.05] * 4)[0]
    visitor.type("The σ of each keypoint", "0.05 0.05 0.05").sees("3 sigmas, but 4 keypoints")
    visitor.type("The σ of each keypoint", "0.05 0.05 0.05 0.05").sees(f"mAP is {expected:.4f}")


def test_lvis_does_not_outlast_its_data(guest):
    visitor = guest("/detection?protocol=lvis&v=3")
    assert "COCO mAP is" in visitor.text
