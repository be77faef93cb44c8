import json
import math

import numpy as np
import pytest

from metrics import InputError, evaluate_detections
from metrics.core.doubts import DoubtError
from tests.detection import reference, shaped


def area(points):
    return abs(sum(a[0] * b[1] - a[1] * b[0] for a, b in zip(points, points[1:] + points[:1], strict=True))) / 2


def polygon_iou(one, other):
    """By clipping one to each side of the other in turn. Both are convex, and go clockwise on screen."""
    first, second = (np.reshape(record["poly"], (4, 2)).tolist() for record in (one, other))
    shared = first
    for (ax, ay), (bx, by) in zip(second, second[1:] + second[:1], strict=True):
        sides = [(bx - ax) * (y - ay) - (by - ay) * (x - ax) for x, y in shared]
        clipped = []
        for i, point in enumerate(shared):
            if sides[i] * sides[i - 1] < 0:
                share = sides[i - 1] / (sides[i - 1] - sides[i])
                clipped.append([p + share * (q - p) for p, q in zip(shared[i - 1], point, strict=True)])
            if sides[i] >= 0:
                clipped.append(point)
        shared = clipped
    return area(shared) / (area(first) + area(second) - area(shared))


def prob_iou(one, other):
    def gaussian(cx, cy, width, height, angle):
        turn = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
        return np.array([cx, cy]), turn @ np.diag([width**2 / 12, height**2 / 12]) @ turn.T

    (mean, spread), (other_mean, other_spread) = gaussian(*one["rbox"]), gaussian(*other["rbox"])
    pooled = (spread + other_spread) / 2
    distance = (mean - other_mean) @ np.linalg.solve(pooled, mean - other_mean) / 8
    distance += math.log(np.linalg.det(pooled) / math.sqrt(np.linalg.det(spread) * np.linalg.det(other_spread))) / 2
    return 1 - math.sqrt(1 - math.exp(-distance))


@pytest.mark.parametrize(("protocol", "overlap"), [("voc10", polygon_iou), ("ultralytics", prob_iou)])
def test_map_equals_a_slow_reference(monkeypatch, protocol, overlap):
    monkeypatch.setattr(reference, "iou", lambda one, other, extra: overlap(one, other))
    for seed in range(15):
        results, truth = shaped.rotated(seed)
        ours = evaluate_detections(results, truth, protocol=protocol, as_is=True)
        for record in (*results, *truth["annotations"]):  # the reference passes each record's bbox to iou
            record["bbox"] = {"poly": record["poly"], "rbox": record["rbox"]}
        assert ours.shape == "rotated"
        assert ours.mean["map"] == pytest.approx(reference.mean_ap(results, truth, protocol), abs=1e-9), seed


def test_dota_needs_more_than_its_threshold_and_ignores_the_difficult(command):
    files = {
        "t/a.txt": "gsd:0.1\n0 0 20 0 20 10 0 10 ship 0\n50 0 60 0 60 10 50 10 ship 1\n",
        "f/Task1_ship.txt": "a 0.9 50 0 60 0 60 10 50 10\na 0.8 0 0 10 0 10 10 0 10\n",
    }
    answer = json.loads(command.run("detection f --truth t --protocol dota --bridge voc10 --json", files).out)
    assert (answer["objects"], answer["bridge"][0]["map"], answer["bridge"][1]["map"]) == (1, 0, 1)


def by_angles(seed, change):
    results, truth = shaped.rotated(seed, most=12)
    expected = evaluate_detections(results, truth).mean["map"]
    for record in results:
        del record["poly"]
        record["rbox"][4] = change(record["rbox"][4])
    return results, truth, expected


def test_angles_that_can_only_be_degrees_are_read_so():
    results, truth, expected = by_angles(0, math.degrees)
    result = evaluate_detections(results, truth)
    assert result.mean["map"] == pytest.approx(expected)
    assert any("degrees" in note for note in result.notes)


@pytest.mark.parametrize(("change", "angles"), [(lambda a: -a, "radians"), (lambda a: -math.degrees(a), "degrees")])
def test_angles_that_go_the_other_way_are_a_doubt(change, angles):
    results, truth, expected = by_angles(0, change)
    with pytest.raises(DoubtError, match=f"(?s){angles}-anticlockwise.*{expected:.4f}"):
        evaluate_detections(results, truth)
    assert evaluate_detections(results, truth, angles=f"{angles}-anticlockwise").mean["map"] == pytest.approx(expected)


def test_poor_angles_are_no_doubt():
    rng = np.random.default_rng(0)
    for seed in range(25):
        results, truth, expected = by_angles(seed, lambda angle: rng.uniform(0, np.pi))
        assert evaluate_detections(results, truth).mean["map"] < expected


def test_a_bow_tie_is_refused_and_a_flat_box_matches_nothing():
    results, truth = shaped.rotated(0)
    results[1]["poly"] = [0, 0, 10, 10, 10, 0, 0, 10]
    with pytest.raises(InputError, match="entry 2: the outline crosses itself"):
        evaluate_detections(results, truth)
    for protocol in ("coco", "ultralytics"):
        flat = [record | {"poly": [0, 0, 150, 110, 150, 110, 0, 0]} for record in results]
        assert evaluate_detections(flat, truth, protocol=protocol, as_is=True).mean["map"] == 0


TURNED = shaped.corners(60, 50, 40, 10, math.pi / 6)
VALUE = {"x": TURNED[0] / 2, "y": TURNED[1], "width": 20, "height": 10, "rotation": 30, "rectanglelabels": ["0"]}
REGION = {"original_width": 200, "original_height": 100, "value": VALUE}
ROLABELIMG = "<cx>60</cx><cy>50</cy><w>40</w><h>10</h><angle>0.5235988</angle>"
CVAT = '<box label="0" xtl="40" ytl="45" xbr="80" ybr="55" rotation="30"/>'
TRUE_BOXES = {
    "a.txt": "0 " + " ".join(map(str, np.divide(TURNED, [200, 100] * 4))),
    "a.xml": f"<annotation><object><name>0</name><robndbox>{ROLABELIMG}</robndbox></object></annotation>",
    "cvat.xml": f'<annotations><image name="a.jpg">{CVAT}</image></annotations>',
    "a.json": json.dumps(
        {"shapes": [{"label": "0", "shape_type": "rotation", "points": np.reshape(TURNED, (4, 2)).tolist()}]}
    ),
    "studio.json": json.dumps([{"data": {"image": "a.jpg"}, "annotations": [{"result": [REGION]}]}]),
    "table.csv": "image,class,cx,cy,w,h,angle\na.jpg,0,60,50,40,10,30\n",
    "coco.json": json.dumps(
        {
            "images": [{"id": 1, "file_name": "a.jpg"}],
            "annotations": [{"image_id": 1, "category_id": 0, "segmentation": [TURNED]}],
        }
    ),
}


@pytest.mark.parametrize("name", TRUE_BOXES)
def test_each_tools_rotation_is_the_same_box(command, name):
    found = [
        {"image_id": "a", "category_id": 0, "score": score, "rbox": [60, 50, 40, 10, sign * math.pi / 6]}
        for score, sign in ((0.9, -1), (0.8, 1))  # the first has the same upright box
    ]
    files = {f"t/{name}": TRUE_BOXES[name], "f.json": json.dumps(found)}
    answer = json.loads(command.run("detection f.json --truth t --iou 0.999 --image-size 200x100 --json", files).out)
    assert (answer["shape"], answer["mean"]["map"]) == ("rotated", 0.5)
