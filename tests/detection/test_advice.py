"""Public sets get no advice while they are sound, and the right advice once they are spoiled."""

import json
from functools import cache

import numpy as np
import pytest

from metrics import evaluate_detections
from metrics.core.text import ap_text
from metrics.detection.loading import read_detection_data
from metrics.detection.options import DetectionOptions

SETS = {
    "coco100": ("instances_val2014_fakebbox100_results.json", "instances_val2014_100.json", None, None),
    "voc100": ("detections/abs_xyx2y2", "truth/voc", None, "voc.names"),
    "cartucho": ("detection-results", "ground-truth", "images", None),
    "pets": ("predictions.json", "data.yaml", None, None),
    "padilla": ("detections", "groundtruths", None, None),
}


@cache
def public(shared, name):
    detections, truth, images, names = (part and shared / "public" / name / part for part in SETS[name])
    return read_detection_data(detections, truth, DetectionOptions(), images, names)


def as_coco(data, spoil):
    detections, truth = data.detections, data.truth
    sizes = np.array([data.size(image) or (200, 200) for image in range(len(data.images))])
    label, box, rows = spoil(detections, sizes.T[:, detections.image])
    results = [
        {"image_id": i, "category_id": c, "bbox": b, "score": s}
        for i, c, b, s in zip(
            *(part[rows].tolist() for part in (detections.image, label, box.T, detections.score)), strict=True
        )
    ]
    objects = zip(
        *(part.tolist() for part in (truth.image, truth.label, truth.shapes.xywh.T, truth.crowd)), strict=True
    )
    data_set = {
        "images": [{"id": id, "width": w, "height": h} for id, (w, h) in enumerate(sizes.tolist())],
        "categories": [{"id": id, "name": name} for id, name in enumerate(data.classes)],
        "annotations": [{"image_id": i, "category_id": c, "bbox": b, "iscrowd": int(k)} for i, c, b, k in objects],
    }
    return {"d.json": json.dumps(results), "t.json": json.dumps(data_set)}


def moved(move):
    return lambda detections, size: (
        detections.label,
        np.vstack(move(detections.shapes.xywh[:2], detections.shapes.xywh[2:], size)),
        slice(None),
    )


def letterboxed(corner, sides, size):
    gain = 1024 / size.max(axis=0)
    return corner * gain + (1024 - size * gain) / 2, sides * gain


SOUND = moved(lambda corner, sides, size: (corner, sides))
SPOILED = {
    "--class-shift -1": lambda detections, size: (detections.label + 1, detections.shapes.xywh, slice(None)),
    "--class-shift 1": lambda detections, size: (detections.label - 1, detections.shapes.xywh, slice(None)),
    "--boxes xyxy": moved(lambda corner, sides, size: (corner, corner + sides)),
    "--boxes cxcywh": moved(lambda corner, sides, size: (corner + sides / 2, sides)),
    "--rescale letterboxed:1024x1024": moved(letterboxed),
    "--rescale stretched:320x320": moved(lambda corner, sides, size: (corner * 320 / size, sides * 320 / size)),
    "--drop-repeats": lambda detections, size: (
        detections.label,
        detections.shapes.xywh,
        np.tile(np.arange(len(detections.score)), 2),
    ),
}


def advice(result):
    return [note for note in result["notes"] if "With that fixed" in note]


@pytest.mark.parametrize("name", SETS)
def test_a_sound_set_gets_no_advice(shared, command, name):
    assert public(shared, name).corrections == ()
    assert advice(command.json("detection d.json --truth t.json", as_coco(public(shared, name), SOUND))) == []


@pytest.mark.parametrize("flag", SPOILED)
@pytest.mark.parametrize("name", SETS)
def test_a_spoiled_set_is_told_its_cure_and_its_sound_map(shared, command, name, flag):
    arguments = "detection d.json --truth t.json"
    sound = command.json(arguments, as_coco(public(shared, name), SOUND))["mean"]["map"]
    (fix, promised), (as_is, spoiled) = command.choices(arguments, as_coco(public(shared, name), SPOILED[flag])).items()
    assert fix.split()[0] == flag.split()[0]
    mended, unmended = command.json(f"{arguments} {fix}")["mean"]["map"], command.json(f"{arguments} {as_is}")
    assert (promised, spoiled) == (f"mAP {ap_text(mended)}", f"mAP {ap_text(unmended['mean']['map'])}")
    (note,) = advice(unmended)
    assert f"mAP would be {mended:.4f}" in note
    if (name, flag.split()[0]) != ("padilla", "--rescale"):  # its boxes are too few and too loose to fix a size
        assert mended == pytest.approx(sound, abs=1e-9)


@pytest.mark.parametrize("name", ["coco100", "voc100", "cartucho"])
def test_scores_that_were_cut(shared, command, name):
    files = as_coco(
        public(shared, name),
        lambda detections, size: (detections.label, detections.shapes.xywh, detections.score >= 0.5),
    )
    assert "is below 0.5, so they seem" in " ".join(command.json("detection d.json --truth t.json", files)["notes"])


def test_more_objects_than_the_cap(command):
    rows = [f"shelf,tin,{20 * place},0,{20 * place + 10},10" for place in range(125)]
    files = {
        "t.csv": "\n".join(["image,class,x1,y1,x2,y2", *rows]),
        "d.csv": "\n".join(["image,class,x1,y1,x2,y2,score", *(f"{row},0.5" for row in rows)]),
    }
    result = command.json("detection d.csv --truth t.csv", files)
    assert result["mean"]["map"] == pytest.approx(81 / 101)
    (note,) = advice(result)
    assert "mAP would be 1.0000" in note
    assert "--max-detections 125" in note


def test_detections_at_random_get_no_advice():
    rng = np.random.default_rng(0)
    for count in (2, 4, 8, 16, 64) * 4:
        corners = rng.uniform(0, 400, (2, count, 3, 2))
        detections, truth = np.concatenate([corners, corners + rng.uniform(40, 240, corners.shape)], axis=-1)
        pictures = [{"boxes": boxes, "labels": [0] * 3, "scores": rng.random(3)} for boxes in detections]
        assert (
            read_detection_data(
                pictures, [{"boxes": boxes, "labels": [0] * 3} for boxes in truth], DetectionOptions()
            ).corrections
            == ()
        )


def test_a_few_uncut_scores_do_not_seem_cut():
    rng, said = np.random.default_rng(0), 0
    for _ in range(200):
        boxes = np.tile([[0, 0, 9, 9]], (20, 1)) + 20 * np.arange(20)[:, None]
        image = {"boxes": boxes, "labels": [0] * 20}
        said += "been cut" in " ".join(
            evaluate_detections([image | {"scores": rng.uniform(0.2, 1, 20)}], [image]).notes
        )
    assert said <= 12
