"""Likely label errors: finding them, correcting them, and handing them to annotators."""

import json
from dataclasses import replace

import numpy as np
import pytest
from defusedxml import ElementTree

from metrics import evaluate_detections
from metrics.detection.data import Detectors, GroundTruth
from metrics.detection.evaluation import map_of
from metrics.detection.exporting import as_results
from metrics.detection.geometry.boxes import Boxes
from metrics.detection.protocols import protocol_for
from metrics.detection.review import corrected, suspects
from metrics.detection.review_files import review_files
from metrics.detection.simulated import Faults, simulate
from metrics.detection.simulated_shapes import with_shape

FLAWLESS = Faults(0, 0, 0, 0, 0)


def detector(shape="box", faults=FLAWLESS, luck=0):
    data = simulate(20, 1, faults, f"detector {luck}", luck)
    return data if shape == "box" else with_shape(data, shape, faults, 1, luck)


def spoiled(data):
    """The first label is removed, the second has another class, and the third is repeated."""
    truth = data.truth
    label = truth.label.copy()
    label[1] = (label[1] + 1) % 5
    return replace(data, truth=replace(truth, label=label).take(np.append(np.arange(1, len(truth)), 2)))


def found_in(*models):
    return suspects(Detectors(models), protocol_for(models[0]).at(0.5))


@pytest.mark.parametrize("shape", ["box", "mask", "keypoints", "rotated"])
def test_planted_errors_are_found_and_correcting_them_makes_a_flawless_detector_perfect(shape):
    detectors = Detectors((spoiled(detector(shape)),))
    protocol = protocol_for(detectors.models[0]).at(0.5)
    found = suspects(detectors, protocol)
    assert sorted(one.kind for one in found) == ["class", "missing", "repeat"]
    assert map_of(detectors.models[0], protocol) < 1
    (mended,) = corrected(detectors, protocol, frozenset(one.key for one in found)).models
    assert (map_of(mended, protocol), len(mended.truth)) == (1, len(detector(shape).truth))


def test_a_loose_label_is_replaced():
    data = detector()
    boxes = data.truth.shapes.xywh.copy()
    boxes[0, 0] += 0.6 * boxes[2, 0]
    truth = GroundTruth.unmarked(image=data.truth.image, label=data.truth.label, shapes=Boxes(boxes))
    detectors = Detectors((replace(data, truth=truth),))
    protocol = protocol_for(data).at(0.5)
    (loose,) = suspects(detectors, protocol)
    assert loose.kind == "misplaced"
    assert map_of(corrected(detectors, protocol, frozenset([loose.key])).models[0], protocol) == 1


def test_what_all_detectors_dispute_comes_before_their_own_mistakes():
    faults = Faults(loose=0.05, confused=0.05, duplicates=0, false_alarms=0.5, misses=0)
    found = found_in(*(spoiled(detector(faults=faults, luck=luck)) for luck in range(3)))
    assert len(found) > 20
    assert {one.kind for one in found[:5] if one.agreeing == 3} >= {"class", "repeat"}
    missing = next(one for one in found if one.kind == "missing")
    assert (missing.agreeing, missing.image) == (3, 0)


@pytest.mark.parametrize("shape", ["box", "mask", "keypoints", "rotated"])
def test_the_annotators_files_keep_the_labels_and_add_the_suggestions_apart(shape):
    data = detector(shape)
    data = spoiled(replace(data, classes=[f'<"{name}">' for name in data.classes]))
    files = review_files(data, data.images, found_in(data))
    (coco,) = (json.loads(content) for path, content in files.items() if path.startswith("annotations/"))
    names = {one["id"]: one["name"] for one in coco["categories"]}
    suggested = [one for one in coco["annotations"] if names[one["category_id"]].startswith("suggested: ")]
    assert (len(suggested), len(coco["annotations"])) == (3, len(data.truth) + 3)
    assert all(f"images/default/{image['file_name']}" in files for image in coco["images"])
    offered = {label.get("value") for label in ElementTree.fromstring(files["label_studio.xml"]).iter("Label")}
    assert offered == set(names.values())


def test_both_tools_files_read_back_as_the_same_labels(tmp_path):
    data = detector()
    results = [
        one | {"file_name": f"{data.images[one['image_id']]}.jpg", "category_name": data.classes[one["category_id"]]}
        for one in json.loads(as_results(data))
    ]
    files = review_files(data, data.images, [])
    for path in ("annotations/instances_default.json", "label_studio.json"):
        (tmp_path / "truth.json").write_bytes(files[path])
        assert evaluate_detections(results, tmp_path / "truth.json").mean["map_75"] == 1


def test_an_images_name_cannot_lead_out_of_the_folder():
    data = detector()
    data = replace(data, images=["../../a.jpg", "C:\\x\\a.jpg", *data.images[2:]], sizes=np.full((2, 20), 640.0))
    coco = json.loads(review_files(data, data.images[:2], [])["annotations/instances_default.json"])
    assert [image["file_name"] for image in coco["images"]] == ["a.jpg", "1_a.jpg"]
