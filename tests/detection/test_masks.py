import base64
import copy
import io
import json

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_mask

from metrics import InputError, evaluate_detections
from metrics.detection.geometry import run_lengths
from metrics.detection.geometry.masks import Masks
from tests.detection import reference, shaped

SQUARE = [10, 10, 30, 10, 30, 30, 10, 30]
TRIANGLE = [10, 10, 30, 10, 10, 30]
"""In the same box, with half the pixels."""


def runs_of(text):
    """One character at a time."""
    runs = []
    number = shift = 0
    for code in (ord(letter) - 48 for letter in text):
        number |= (code & 31) << shift
        shift += 5
        if code < 32:
            number -= (code & 16) << (shift - 4)
            runs.append(number + (runs[-2] if len(runs) > 2 else 0))
            number = shift = 0
    return runs


def one_mask(detected, true=(SQUARE,)):
    truth = {
        "images": [{"id": 1, "width": shaped.WIDTH, "height": shaped.HEIGHT}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [10, 10, 20, 20], "segmentation": list(true)}],
    }
    return [{"image_id": 1, "category_id": 1, "score": 0.9, "segmentation": detected}], truth


@pytest.mark.parametrize("seed", range(30))
def test_the_twelve_numbers_are_pycocotools(seed):
    results, truth = shaped.masks(seed, with_boxes=seed % 2)
    ours = evaluate_detections(results, truth, as_is=True)
    theirs = pytest.approx(reference.twelve(results, truth, "segm"), abs=1e-9, nan_ok=True)
    if seed % 2:
        assert ours.shape == "box"
        assert list(ours.mean.values()) == pytest.approx(reference.twelve(results, truth), abs=1e-9, nan_ok=True)
        assert list(ours.shapes["mask"].values()) == theirs
    else:
        assert (ours.shape, ours.shapes) == ("mask", {})
        assert list(ours.mean.values()) == theirs


def test_runs_areas_and_bounds_are_those_of_the_bitmaps(monkeypatch):
    monkeypatch.setattr(run_lengths, "_BLOCK", 300)
    rng = np.random.default_rng(0)
    bitmaps = [rng.random(rng.integers(1, 40, 2)) < share for share in [0, 1, 0.002, 0.02, 0.5, 0.98] * 30]
    texts = [coco_mask.encode(np.asfortranarray(bitmap, np.uint8))["counts"].decode() for bitmap in bitmaps]
    empty, filled, starts = run_lengths.decode(texts)
    for text, pairs in zip(texts, np.split(np.c_[empty, filled], starts[1:]), strict=True):
        assert np.trim_zeros(pairs.ravel().tolist(), "b") == runs_of(text)
    masks = Masks.of(texts, np.array([bitmap.shape[::-1] for bitmap in bitmaps]).T)
    assert masks.area().tolist() == [bitmap.sum() for bitmap in bitmaps]
    for bitmap, bounds in zip(bitmaps, masks.bounds().T.tolist(), strict=True):
        ys, xs = np.nonzero(bitmap)
        assert bounds == ([xs.min(), ys.min(), xs.max() + 1, ys.max() + 1] if len(xs) else [0, 0, 0, 0])


def test_an_outline_follows_its_mask():
    masks = Masks.of([shaped.encoded([SQUARE])["counts"]], np.array([[shaped.WIDTH], [shaped.HEIGHT]]))
    box, (stroke,) = masks.drawing(0)
    assert box == (10, 10, 20, 20)
    assert np.abs(np.array(stroke.points) - 20).max(axis=1) == pytest.approx(10, abs=0.51)


@pytest.mark.parametrize(
    ("segmentation", "words"),
    [
        ([[1, 1, 5, 5]], "three vertices"),
        ([[1, 1, 5, 5, 1, 5, 7]], "odd count"),
        ([[1, 1, 5, 5, 1, 5e8]], "far off"),
        ([[0, 0, 0, 900_000] * 3], "longer than 2,000,000"),
        ([[1, 1, 5, 5] * 50_001], "100,000 vertices"),
        ({"size": [120, 160], "counts": [5, 5]}, "add up to 10 pixels"),
        ({"size": [120, 160], "counts": [19205, -5]}, "counts"),
        ({"size": [120, 160], "counts": "55"}, "add up to 10 pixels"),
        ({"size": [120, 160], "counts": "5n"}, "cut short"),
        ({"size": [120, 160], "counts": "5é"}, "run lengths"),
        ({"size": [120, 160], "counts": ""}, "no counts"),
        ({"size": [2, 5], "counts": "55"}, "5 × 2, but its image is 160 × 120"),
        ({"size": [10**6, 10**6], "counts": "55"}, "1,000,000,000 pixels"),
        ({"size": [120], "counts": "55"}, "segmentation"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_mask_is_named(segmentation, words):
    results, truth = one_mask([SQUARE])
    results.append(results[0] | {"segmentation": segmentation, "bbox": [1, 1, 4, 4]})
    with pytest.raises(InputError, match=f"output, entry 2.*{words}"):
        evaluate_detections(results, truth)


def test_a_bad_mask_beside_boxes_stops_only_the_masks():
    results, truth = one_mask({"size": [120, 160], "counts": "55"})
    results[0]["bbox"] = [10, 10, 20, 20]
    result = evaluate_detections(results, truth)
    assert (result.mean["map"], result.shapes) == (1, {})
    assert any("masks are not scored" in note and "entry 1" in note for note in result.notes)
    with pytest.raises(InputError, match="entry 1"):
        evaluate_detections(results, truth, shape="mask")


def test_damaged_shapes_give_a_result_or_a_clear_refusal():
    rng = np.random.default_rng(0)
    junk = [None, "", "x", -1, 0, 1e300, 2**40, 10**30, True, [], [[]], {}, [1, "a"], [[1e9, 0, 0, 0, 0, 1e9]], 0.5]

    def damaged(value):
        if isinstance(value, dict) and rng.random() < 0.9:
            key = rng.choice(list(value))
            return value | {key: damaged(value[key])}
        if isinstance(value, str | list) and value and rng.random() < 0.9:
            at = rng.integers(len(value))
            piece = chr(rng.integers(30, 130)) if isinstance(value, str) else [damaged(value[at])]
            return [value[:at], value[:at] + piece + value[at + 1 :], value + value][rng.choice([0, 1, 1, 1, 2])]
        return junk[rng.integers(len(junk))]

    scenes = [
        (shaped.masks(1), "segmentation"),
        (shaped.masks(2), "segmentation"),
        (shaped.poses(1, most=3), "keypoints"),
        (shaped.rotated(1), "poly"),
    ]
    refusals = 0
    for trial in range(400):
        sides, key = scenes[trial % 4]
        results, truth = copy.deepcopy(sides)
        records = results if rng.random() < 0.5 else truth["annotations"]
        record = records[rng.integers(len(records))]
        record[key] = damaged(record[key])
        try:
            assert not evaluate_detections(results, truth, as_is=True, iou=0.5).mean["map"] > 1
        except InputError as error:
            refusals += 1
            assert "entry" in str(error), error
    assert 100 < refusals < 400


def test_torchmetrics_masks():
    square = np.zeros((1, 40, 50), bool)
    square[:, 10:30, 10:30] = True
    half = square & (np.arange(40)[:, None] < 19)  # 9 of its 20 rows
    boxes = {"boxes": [[10, 10, 30, 30]]}
    truth = {"masks": square, "labels": [0]}
    found = {"masks": half, "labels": [0], "scores": [0.9]}
    alone = evaluate_detections([found], [truth], iou=0.45)
    assert (alone.shape, alone.mean["map"]) == ("mask", 1)
    assert evaluate_detections([found], [truth], iou=0.46).mean["map"] == 0
    both = evaluate_detections([found | boxes], [truth | boxes])
    assert (both.mean["map"], both.flat()["mask_map"]) == (1, 0)
    as_torchvision = found | {"masks": half[:, None] * 0.6 + 0.2}
    assert evaluate_detections([as_torchvision], [truth], iou=0.45).mean["map"] == 1


def png(bitmap):
    buffer = io.BytesIO()
    Image.fromarray(bitmap).save(buffer, "PNG")
    return base64.b64encode(buffer.getvalue()).decode()


def labelme(**shape):
    return {"t/a.json": json.dumps({"imageWidth": 160, "imageHeight": 120, "shapes": [{"label": "0"} | shape]})}


def cvat(shape):
    return {"t/a.xml": f'<annotations><image name="a.jpg" width="160" height="120">{shape}</image></annotations>'}


PERCENTAGES = (np.reshape(SQUARE, (4, 2)) / [1.6, 1.2]).tolist()
REGION = {"original_width": 160, "original_height": 120, "value": {"points": PERCENTAGES, "polygonlabels": ["0"]}}
TRUE_SQUARES = {
    "yolo": {
        "t/a.txt": "0 "
        + " ".join(f"{x / 160} {y / 120}" for x, y in [(20, 10), *np.reshape(SQUARE, (4, 2))[[1, 2, 3, 0]]])
    },
    "dota": {"t/a.txt": "10 10 30 10 30 30 10 30 leaf 0"},
    "labelme": labelme(points=np.reshape(SQUARE, (4, 2)).tolist()),
    "labelme's bitmap": labelme(shape_type="mask", points=[[10, 10], [29, 29]], mask=png(np.ones((20, 20), bool))),
    "cvat": cvat('<polygon label="0" points="10,10;30,10;30,30;10,30"/>'),
    "cvat's bitmap": cvat('<mask label="0" rle="20, 400" left="10" top="9" width="20" height="21"/>'),
    "label studio": {"t/t.json": json.dumps([{"data": {"image": "a.jpg"}, "annotations": [{"result": [REGION]}]}])},
}


@pytest.mark.parametrize("name", TRUE_SQUARES)
def test_each_tools_mask_has_the_same_pixels(command, name):
    label = "leaf" if name == "dota" else 0
    found = [
        {"image_id": "a", "category_id": label, "score": score, "segmentation": shaped.encoded([polygon])}
        for score, polygon in ((0.9, TRIANGLE), (0.8, SQUARE))
    ]
    files = TRUE_SQUARES[name] | {"f.json": json.dumps(found)}
    answer = json.loads(command.run("detection f.json --truth t --iou 1 --json", files).out)
    assert (answer["shape"], answer["mean"]["map"]) == ("mask", 0.5)


def test_yolos_polygons_need_no_sizes(command):
    files = {
        "t/a.txt": "0 0.2 0.2 0.6 0.2 0.2 0.6",
        "f/a.txt": "0 0.6 0.6 0.6 0.2 0.2 0.6 0.9\n0 0.2 0.2 0.6 0.2 0.2 0.6 0.8",
    }
    answer = json.loads(command.run("detection f --truth t --json", files).out)
    assert (answer["shape"], answer["mean"]["map"]) == ("mask", 0.5)  # by their boxes, the first would be right


def test_where_only_the_box_is_right(command):
    results, truth = one_mask([TRIANGLE])
    files = {"f.json": json.dumps(results), "t.json": json.dumps(truth)}
    answer = json.loads(
        command.run("detection f.json --truth t.json --iou 0.6 --explain --bridge box --json", files).out
    )
    assert answer["only_box_right"] == 1
    assert [step["map"] for step in answer["bridge"]] == [0, 1]
