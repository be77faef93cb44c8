"""A detector's slices, thresholds and label errors in the app, and what their links carry."""

import json

import pytest

from metrics.detection.kind import DETECTION
from tests.detection.test_shipping import FOUND, TRUTH

METADATA = "image,light,video,owner\na.jpg,day,clip-a,x\nb.jpg,night,clip-b,y\nc.jpg,night,clip-b,z\n"
FILES = (("f.csv", FOUND), ("t.csv", TRUTH), ("m.csv", METADATA))


def uploaded(guest, page):
    return guest(f"/{page}?kind=detection&v=3").upload(*FILES, role="boxes")


def test_a_link_carries_only_the_images_and_columns_on_screen(guest):
    owner = uploaded(guest, "classes").sees("By 'light'").type("Only images where", ["light=night"])
    owner.choose("Group images by", "video").type("Merge classes", ["cat", "dog"]).sees("Only the 2 images")
    reader = guest(owner.link())
    assert reader.shown() == owner.shown()
    (data,) = reader.visit.kind_state(DETECTION).linked.models
    assert (data.images, data.classes) == (["b.jpg", "c.jpg"], ["cat + dog"])
    assert {name: data.metadata.columns.text(name).to_list() for name in data.metadata.columns} == {"video": ["1", "1"]}


def test_the_scope_and_the_marks_stay_when_a_second_detector_comes(guest):
    visitor = uploaded(guest, "mistakes").type("Ignore classes", ["dog"])
    visitor.visit.change(look="labels")
    visitor.run().app.button_group[-1].set_value("label_errors")
    visitor.run().sees("With 1 label corrected")
    visitor.upload(("g.csv", FOUND.replace("0.8,", "0.1,")), role="boxes")
    visitor.sees("Ignored on both sides: 'dog'").sees("With 1 label corrected").sees("If corrected:")


@pytest.mark.parametrize(
    "setting", ["images_where=light%3Dday", "merge=a,b%3Dc", "slice_by=x", "sizes=big", "choose_images=x"]
)
def test_a_setting_that_does_not_fit_is_dropped_with_a_word(guest, setting):
    visitor = guest(f"/classes?kind=detection&v=3&boxes=simulated&ignore_class=star&{setting}")
    assert visitor.callouts("warning")
    visitor.sees("Ignored on both sides: 'star'")


@pytest.mark.parametrize("shape", ["box", "mask", "keypoints", "rotated"])
def test_every_shape_has_thresholds_a_brief_a_viewer_and_a_review(guest, shape):
    visitor = guest(
        f"/threshold?kind=detection&v=3&boxes=simulated&shape={shape}&scenes=12&per_class=1&confidence_rule=precision"
    )
    assert len(json.loads(visitor.download("The thresholds, as JSON"))["thresholds"]) == 5
    visitor.click("One-page brief").sees("Where does it fail?").go("compare").sees("Does it beat")
    visitor.visit.change(look="images", opened=2)
    assert " TP, " in visitor.go("mistakes").report()
    visitor.visit.change(look="labels")
    visitor.run().app.button_group[-1].set_value("label_errors")
    visitor.run().sees("Official mAP")
    assert visitor.download("1 image for CVAT or Label Studio").startswith(b"PK")
