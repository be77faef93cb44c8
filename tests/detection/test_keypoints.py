import json
import math

import numpy as np
import pytest

from metrics import InputError, evaluate_detections
from metrics.detection.joints import mirrors
from tests.detection import reference, shaped

KEYS = ("map", "map_50", "map_75", "map_medium", "map_large", "mar_20", None, None, "mar_medium", "mar_large")
"""In pycocotools' order."""


@pytest.mark.parametrize("seed", range(30))
def test_the_numbers_are_pycocotools(seed):
    sigmas = None if seed % 3 else [0.03, 0.05, 0.1, 0.07]
    results, truth = shaped.poses(seed, 4 if sigmas else 17)
    theirs = dict(zip(KEYS, reference.twelve(results, truth, "keypoints", sigmas), strict=True))
    del theirs[None]
    ours = evaluate_detections(results, truth, sigmas=sigmas, as_is=True)
    assert ours.shape == "keypoints"
    assert ours.mean == pytest.approx(theirs, abs=1e-9, nan_ok=True)


def test_the_scenes_reach_the_cap_and_have_unlabelled_objects():
    notes = " ".join(
        note for seed in (1, 2, 4, 5) for note in evaluate_detections(*shaped.poses(seed), as_is=True).notes
    )
    assert "best 20" in notes
    assert "without a labelled keypoint" in notes


def one_pose(detected, names=("left hand", "right hand", "head")):
    points = [20, 50, 2, 80, 50, 2, 50, 10, 2]
    truth = {
        "images": [{"id": 1}],
        "categories": [{"id": 1, "name": "doll", "keypoints": names}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [0, 0, 100, 100], "area": 1250, "keypoints": points}],
    }
    return [{"image_id": 1, "category_id": 1, "score": 0.9, "keypoints": detected}], truth


def test_ultralytics_takes_its_area_from_the_box_and_even_sigmas():
    sides = one_pose([20, 90, 1, 80, 50, 1, 50, 10, 1])
    oks = (2 + math.exp(-(40**2) / (8 * (1 / 3) ** 2 * 0.53 * 100**2))) / 3
    maps = [evaluate_detections(*sides, protocol="ultralytics", iou=oks + step).mean["map"] for step in (-1e-6, 1e-6)]
    assert maps == [pytest.approx(0.995), 0]


def test_each_joints_error_and_swapped_sides(command):
    results, truth = one_pose([80, 50, 1, 20, 50, 1, 53, 14, 1])
    files = {"f.json": json.dumps(results), "t.json": json.dumps(truth), "s.txt": "[0.05, 0.05, 0.05]"}
    joints = json.loads(command.run("detection f.json --truth t.json --sigmas s.txt --explain --json", files).out)[
        "keypoints"
    ]
    head = 1 - math.exp(-1)  # 5² / (8 × 0.05² × 1250) is 1
    assert joints["head"] == {"labelled": 1, "error": 5, "lost": pytest.approx(head / (2 + head)), "swapped": None}
    assert joints["left hand"] == {"labelled": 1, "error": 60, "lost": pytest.approx(1 / (2 + head)), "swapped": 1}


def test_twins_are_found_by_their_names():
    assert mirrors(("nose", "L_Eye", "R_Eye", "ear-left", "ear-right", "tail", "left paw")).tolist() == [
        0,
        2,
        1,
        4,
        3,
        5,
        6,
    ]


def test_17_other_keypoints_do_not_get_cocos_sigmas():
    results, truth = shaped.poses(1)
    truth["categories"][0]["keypoints"] = ["left_eye", *"abcdefghijklmno", "right_back_paw"]
    with pytest.raises(InputError, match="sigmas="):
        evaluate_detections(results, truth)


@pytest.mark.parametrize(
    ("detected", "sigmas", "words"),
    [
        ([1, 2, 1, 3, 4, 1], [0.1] * 3, "entry 1 has 2 keypoints, but .* have 3"),
        ([1, 2, 1, 3, 4, 1, 5, 6, 1], [0.1] * 2, "2 sigmas, but 3 keypoints"),
        ([1, 2, 1, 3, 4, 1, 5, 6, 1], [0.1, 0, 0.1], "'0.0' is not a number above 0"),
        ([1, 2, 1, 3, 4, 1, 5, 6], [0.1] * 3, "entry 1 has 8 numbers"),
    ],
)
def test_bad_keypoints_are_named(detected, sigmas, words):
    with pytest.raises(InputError, match=words):
        evaluate_detections(*one_pose(detected), sigmas=sigmas)


def test_yolos_poses_equal_the_same_as_cocos_files(command):
    results, truth = shaped.poses(2, crowds=0)
    size = np.array([400, 300])
    for record in results:
        points = np.reshape(record["keypoints"], (-1, 3))[:, :2]
        record["bbox"] = [*points.min(axis=0), *np.ptp(points, axis=0)]
    files = {}
    for folder, records in (("f", results), ("t", truth["annotations"])):
        for record in records:
            box = np.reshape(record["bbox"], (2, 2)) / size
            numbers = [
                *(box[0] + box[1] / 2),
                *box[1],
                *(np.reshape(record["keypoints"], (-1, 3)) / [*size, 1]).ravel(),
            ]
            line = " ".join(map(str, [0, *numbers, record.get("score", "")]))
            name = f"{folder}/{record['image_id']}.txt"
            files[name] = files.get(name, "") + line + "\n"
    for record in truth["annotations"]:
        record["area"] = 0.53 * record["bbox"][2] * record["bbox"][3]
    answer = json.loads(command.run("detection f --truth t --image-size 400x300 --as-is --json", files).out)
    assert answer["shapes"]["keypoints"]["map"] == pytest.approx(
        reference.twelve(results, truth, "keypoints")[0], abs=1e-9
    )
    assert "--image-size" in command.run("detection f --truth t --shape keypoints --as-is", files).err
