"""The kinds of error, the bridge, the confusion and the resamples, each against a peer or a plain reference."""

import json
from collections import Counter
from dataclasses import replace
from itertools import product

import hotcoco
import numpy as np
import pytest

from metrics import evaluate_detections
from metrics.detection.bridge import bridge, candidates
from metrics.detection.confusion import NONE, confusion
from metrics.detection.data import Detectors
from metrics.detection.errors import errors
from metrics.detection.protocols import PROTOCOLS
from metrics.detection.resampling import WeightedMap, resampled
from metrics.detection.simulated import Faults, simulate
from metrics.detection.verdicts import judge
from tests.detection import reference
from tests.detection.scenes import data_of, scattered, scenes

AT_HALF = PROTOCOLS["coco"].at(0.5)
TIDE = {"class": "Cls", "location": "Loc", "both": "Both", "duplicate": "Dupe", "background": "Bkg", "missed": "Miss"}


@pytest.mark.parametrize("seed", range(15))
def test_the_errors_are_hotcocos(seed, tmp_path):
    for name, content in zip("dt", scattered(seed), strict=True):
        (tmp_path / name).write_text(json.dumps(content))
    truth = hotcoco.COCO(str(tmp_path / "t"))
    run = hotcoco.COCOeval(truth, truth.loadRes(str(tmp_path / "d")), "bbox")
    run.evaluate()
    theirs, ours = run.tide_errors(), errors(data_of(*scattered(seed)), AT_HALF)
    assert {TIDE[kind]: len(rows) for kind, rows in ours.rows.items()} == theirs["counts"]
    assert ours.gains == pytest.approx({kind: theirs["delta_ap"][TIDE[kind]] for kind in TIDE}, abs=1e-9)


@pytest.mark.parametrize("seed", [5, 10, 15])
def test_every_bridge_starts_and_ends_on_its_protocols_own_values(seed):
    data = data_of(*scenes(seed))
    data = replace(data, truth=replace(data.truth, difficult=np.arange(len(data.truth.image)) % 4 == 0))
    own = {key: bridge(replace(data), one, one)[0].map for key, one in PROTOCOLS.items()}
    assert len({own[key] for key in reference.PLAIN_PROTOCOLS}) == 5
    for start, end in product(PROTOCOLS, repeat=2):
        steps = bridge(data, PROTOCOLS[start], PROTOCOLS[end])
        assert (steps[0].map, steps[-1].map) == (own[start], own[end])


@pytest.mark.parametrize("key", reference.PLAIN_PROTOCOLS)
def test_the_area_that_is_drawn_is_map(key):
    protocol = PROTOCOLS[key].at(0.5)
    drawn = judge(data_of(*scattered(0)), protocol).heights(protocol.area, None).mean()
    assert drawn == pytest.approx(evaluate_detections(*scattered(0), protocol=key, iou=0.5).mean["map"], abs=5e-4)


def test_which_map_finds_a_protocol_and_a_cut():
    results, truth = scattered(1)
    wanted = reference.mean_ap([one for one in results if one["score"] >= 0.25], truth, "yolov5")
    fitting = [one for one in candidates(data_of(results, truth), 0.5) if abs(one.value - wanted) < 1e-9]
    assert [(one.title, one.departures) for one in fitting] == [
        ("YOLOv5 mAP over IoU 0.50 to 0.95", ("scores cut at 0.25",))
    ]


@pytest.mark.parametrize("seed", range(5))
def test_the_confusion_counts_each_object_and_each_kept_detection_once(seed):
    results, truth = scattered(seed)
    data, kept = data_of(results, truth), [one for one in results if one["score"] >= 0.4]
    cells = confusion(data, AT_HALF, 0.4).cells
    for side, listed in (("actual", truth["annotations"]), ("said", kept)):
        sums = cells[cells[side] != NONE].groupby(side)["count"].sum().rename(data.classes.__getitem__)
        assert sums.to_dict() == Counter(f"class {one['category_id']}" for one in listed)
    tp = 0
    for id in (3, 7, 9):
        ours, theirs = ([box for box in side if box["category_id"] == id] for side in (kept, truth["annotations"]))
        tp += sum(reference.verdicts(ours, theirs, 0.5, "ultralytics"))
    assert cells["count"][cells["actual"] == cells["said"]].sum() == tp


@pytest.mark.parametrize("key", reference.PLAIN_PROTOCOLS)
def test_weights_of_one_give_map(key):
    for results, truth in (scattered(0), scenes(1), scenes(2), scenes(5)):
        weigher = WeightedMap([data_of(results, truth)], replace(PROTOCOLS[key], sizes=False))
        expected = evaluate_detections(results, truth, protocol=key).mean["map"]
        assert np.mean(weigher.aps(np.ones((weigher.image_count, 1)))) == pytest.approx(expected, abs=1e-9)


def test_a_whole_weight_is_that_many_copies_of_an_image():
    (results, truth), copies = scattered(3), np.arange(15) % 3 + 1

    def repeated(rows):
        return [b | {"image_id": b["image_id"] + 15 * copy} for b in rows for copy in range(copies[b["image_id"]])]

    objects = [box | {"id": id} for id, box in enumerate(repeated(truth["annotations"]), 1)]
    expected = reference.mean_ap(repeated(results), truth | {"annotations": objects}, "voc10")
    weigher = WeightedMap([data_of(results, truth)], PROTOCOLS["voc10"])
    assert np.mean(weigher.aps(copies[:, None].astype(float))) == pytest.approx(expected, abs=1e-9)


def test_detectors_are_resampled_in_pairs():
    faults = {"old": Faults(), "twin": Faults(), "tighter": Faults(loose=0.25), "blinder": Faults(misses=0.2)}
    detectors = Detectors(tuple(simulate(100, 0, some, name) for name, some in faults.items()))
    comparison = resampled(detectors, replace(PROTOCOLS["coco"], sizes=False))
    outcomes = {gap.name: gap.outcome for gap in comparison.differences("old")}
    assert outcomes == {"twin": "identical", "tighter": "better", "blinder": "worse"}
    assert comparison.intervals["tighter"][0] < comparison.intervals["old"][1]  # unpaired, it would be unclear
