"""One scene, saved as each tool saves it. Any truth must go with any detections."""

import json
import re
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import polars as pl
import pytest
from PIL import Image

from metrics import InputError, evaluate_detections
from metrics.core.limits import Limits
from metrics.detection.read.formats import coco
from metrics.detection.read.formats.declaration import FileBatch
from metrics.tables import members
from tests.samples import exactly, saved, zipped

NAMES = ["cat", "traffic light"]
OBJECTS = [("007", 0, 20, 10, 40, 30), ("007", 1, 100, 50, 60, 40), ("012", 0, 120, 40, 50, 50)]
FOUND = [
    ("007", 0, 20, 10, 40, 30, 0.9),
    ("012", 0, 10, 10, 30, 30, 0.8),
    ("012", 0, 120, 40, 50, 50, 0.7),
    ("007", 1, 100, 50, 60, 40, 0.6),
]
MAP = ((1 + 2 / 3) / 2 + 1) / 2
"""Under VOC 2010+: the cats are right, wrong and right, and the light is right. Images are 200 by 100."""
PICTURES = ("007", "012")


def written(template, boxes, image=None):
    def line(name, label, x, y, w, h, score=None):
        fractions = f"{(x + w / 2) / 200} {(y + h / 2) / 100} {w / 200} {h / 100}"
        return template.format(
            i=name, c=label, n=NAMES[label], x=x, y=y, w=w, h=h, r=x + w, b=y + h, s=score, f=fractions
        )

    return "".join(line(*box) for box in boxes if image in (None, box[0]))


def each(path, template, boxes, whole="{}"):
    return {path.format(image): whole.replace("{}", written(template, boxes, image)) for image in PICTURES}


def records(boxes, first=0):
    return [
        {"image_id": int(i), "category_id": c + first, "bbox": box[:4]} | dict(zip(["score"], box[4:], strict=False))
        for i, c, *box in boxes
    ]


def data_set(boxes, first, ids):
    return {
        "images": [
            {"id": id, "file_name": f"val/{i}.jpg", "width": 200, "height": 100}
            for i, id in zip(PICTURES, ids, strict=True)
        ],
        "categories": [{"id": c + first, "name": name} for c, name in enumerate(NAMES)],
        "annotations": [r | {"image_id": ids[r["image_id"] == 12]} for r in records(boxes, first)],
    }


PNG = saved(Image.new("L", (200, 100)).save, "png")
YOLO = each("t/labels/val/{}.txt", "{c} {f}\n", OBJECTS) | {
    "t/data.yaml": "path: /nowhere\nval: ../images/val\nnames: {0: cat, 1: traffic light}",
    "t/labels/train/1.txt": "0 0.5 0.5 0.1 0.1\n",
    **{f"t/images/val/{image}.png": PNG for image in PICTURES},
}
_CORNERS = "<bndbox><xmin>{x}</xmin><ymin>{y}</ymin><xmax>{r}</xmax><ymax>{b}</ymax></bndbox>"
_CVAT = each("{}", '<box label="{n}" xtl="{x}" ytl="{y}" xbr="{r}" ybr="{b}"/>', OBJECTS)
_SIZE = "<size><width>200</width><height>100</height></size>"
_SHAPE = '{{"label": "{n}", "shape_type": "rectangle", "points": [[{r}, {y}], [{x}, {b}]]}},'
_LABELME = '{"imageWidth": 200, "imageHeight": 100, "shapes": [{}{"label": "sky", "points": [[1, 1]]}]}'
TRUTHS = {
    "coco": ("t.json", {"t.json": json.dumps(data_set(OBJECTS, 0, (7, 12)))}),
    "yolo folder": ("t", YOLO),
    "yolo labels": ("t/labels/val", YOLO),
    "data.yaml": ("t/data.yaml", YOLO),
    "yolo zip": ("t.zip", {"t.zip": zipped(YOLO)}),
    "voc": (
        "t",
        each(
            "t/{}.xml",
            f"<object><name>{{n}}</name>{_CORNERS}</object>",
            OBJECTS,
            f"<annotation>{_SIZE}{{}}</annotation>",
        ),
    ),
    "cvat": (
        "t.xml",
        {
            "t.xml": "<annotations>"
            + "".join(f'<image name="{i}.png" width="200" height="100">{b}</image>' for i, b in _CVAT.items())
            + "</annotations>"
        },
    ),
    "labelme": ("t", each("t/{}.json", _SHAPE, OBJECTS, _LABELME)),
    "table": (
        "t.csv",
        {
            "t.csv": "filename,width,height,class,xmin,ymin,xmax,ymax\n"
            + written("{i}.jpg,200,100,{n},{x},{y},{r},{b}\n", OBJECTS)
        },
    ),
}
DETECTIONS = {
    "coco results": ("d.json", {"d.json": json.dumps(records(FOUND))}),
    "coco with its own ids": ("d.json", {"d.json": json.dumps(data_set(FOUND, 5, (12, 7)))}),
    "yolo": ("d", each("d/{}.txt", "{c} {f} {s} 4\r\n", FOUND)),
    "fractions after the score": ("d", each("d/{}.txt", "{c} {s} {f}\n", FOUND)),
    "corners": ("d", each("d/{}.txt", "{n} {s} {x} {y} {r} {b}\n", FOUND)),
    "widths before the score": ("d", each("d/{}.txt", "{n},{x},{y},{w},{h},{s}\n", FOUND)),
    "voc kit": (
        "d",
        {
            f"d/comp4_det_test_{n}.txt": written("{i} {s} {x} {y} {r} {b}\n", [f for f in FOUND if f[1] == c])
            for c, n in enumerate(NAMES)
        },
    ),
    "table": ("d.csv", {"d.csv": "Image;Label;Conf;BBox\n" + written("{i};{n};{s};[{x}, {y}, {w}, {h}]\n", FOUND)}),
    "json lines": ("d.jsonl", {"d.jsonl": "\n".join(map(json.dumps, records(FOUND)))}),
}


def score(command, detections, truth, options=""):
    files = detections[1] | truth[1] | {"names.txt": "\n".join(NAMES)}
    return command.json(f"detection {detections[0]} --truth {truth[0]} --protocol voc10 {options}", files)


@pytest.mark.parametrize("truth", TRUTHS)
@pytest.mark.parametrize("detections", DETECTIONS)
def test_any_truth_goes_with_any_detections(command, detections, truth):
    result = score(command, DETECTIONS[detections], TRUTHS[truth], "--names names.txt")
    assert (result["images"], result["objects"], result["detections"]) == (2, 3, 4)
    assert {name: row["ap"] for name, row in result["per_class"].items()} == exactly({"cat": 5 / 6, "traffic light": 1})
    assert result["mean"]["map"] == exactly(MAP)


def test_classes_from_one_are_mended_for_ultralytics_and_only_advised_on_for_coco(command):
    shifted = ("d.json", {"d.json": json.dumps(records(FOUND, 1))})
    result = score(command, shifted, TRUTHS["data.yaml"])
    assert result["mean"]["map"] == exactly(MAP)
    assert "-1 is added" in result["notes"][0]
    result = score(command, shifted, TRUTHS["coco"], "--as-is")
    assert result["mean"]["map"] == 0
    assert "--class-shift -1" in result["notes"][0]
    assert score(command, shifted, TRUTHS["coco"], "--class-shift -1")["mean"]["map"] == exactly(MAP)


def test_what_python_holds():
    def loop(boxes):
        parts = (np.array([box[1:] for box in boxes if box[0] == image]) for image in PICTURES)
        return [
            {"labels": p[:, 0].astype(int), "boxes": np.hstack([p[:, 1:3], p[:, 1:3] + p[:, 3:5]]), "scores": p[:, -1]}
            for p in parts
        ]

    columns = ["image", "class", "left", "top", "width", "height", "score"]
    frames = pd.DataFrame(FOUND, columns=columns), pl.DataFrame(OBJECTS, columns[:-1], orient="row")
    arrays = [r | {"bbox": np.array(r["bbox"]), "score": np.float32(r["score"])} for r in records(FOUND)]
    empty = {"boxes": [], "labels": [], "scores": []}
    for pair in (([*loop(FOUND), empty], [*loop(OBJECTS), empty]), frames, (arrays, data_set(OBJECTS, 0, (7, 12)))):
        result = evaluate_detections(*pair, protocol="voc10", names=NAMES)
        assert result.per_class["ap"].to_dict() == exactly({"cat": 5 / 6, "traffic light": 1})
    with pytest.raises(InputError, match=r"\[1\]\['scores'\].*each box"):
        evaluate_detections([loop(FOUND)[0], loop(FOUND)[1] | {"scores": [1]}], loop(OBJECTS))
    with pytest.raises(InputError, match=r"\b1 image\b.*\b2\b"):
        evaluate_detections(loop(FOUND)[:1], loop(OBJECTS))


@pytest.mark.parametrize("extra", [{"note": ""}, {"note": "}, {", "parts": [{"a": 1}, {"a": 2}]}])
def test_results_are_read_in_blocks_wherever_the_cuts_fall(monkeypatch, extra):
    for size in range(1, 200, 9):
        monkeypatch.setattr(coco, "_BLOCK", size)
        member = members.Member(PurePosixPath("d.json"), json.dumps([r | extra for r in records(FOUND)]).encode())
        (listed,) = coco.COCO_RESULTS.read(FileBatch("d.json", [member], False, Limits()))
        assert np.vstack([listed.numbers, listed.score]).T.tolist() == [list(box[2:]) for box in FOUND]


def test_a_photograph_on_its_side_has_the_size_that_is_shown(command):
    (exif := Image.Exif())[0x112] = 6
    files = {f"p/{image}.JPG": saved(Image.new("L", (100, 200)).save, "jpeg", exif=exif) for image in PICTURES}
    truth = "t", each("t/{}.txt", "{c} {f}\n", OBJECTS) | files
    assert score(command, DETECTIONS["coco results"], truth, "--images p")["mean"]["map"] == exactly(MAP)


def result(**changes):
    return json.dumps([records(FOUND)[0], records(FOUND)[1] | changes])


@pytest.mark.parametrize(
    ("files", "facts"),
    [
        ({"d": result(bbox=[1, 1, -5, 5])}, "d, entry 2.*width and height.*negative"),
        ({"d": result(bbox=[1, 1, 5, 5, 0.3])}, "entry 2, in 'bbox'"),
        ({"d": result(bbox=[1, 1, np.nan, 5])}, "entry 2, in 'bbox'"),
        ({"d": result()[:-5]}, "line 1,.*not valid JSON"),
        ({"d": result(score="high")}, "entry 2, in 'score'"),
        ({"d": '[{"image_id": 7, "category_id": 0, "score": 1}]'}, "entry 1:.*missing.*'bbox'"),
        ({"d/007.txt": "cat 0.9 1 1 5 5\ncat 0.9 1 1 inf 5"}, "007.txt, line 2:.*not finite"),
        (
            {"d/007.txt": "cat 0.9 1 1 5 5\ncat 1 1 5 5"},
            "line 2 .*4 numbers.*line 1 .*5",
        ),
        ({"d/007.txt": "cat 0.9 1,408 1 5 5"}, "'1,408'.*thousands"),
        ({"d/007.txt": "0 1 2 30 40 1 1 1", "d/012.txt": "0 1 2 30 40 50 60 70"}, "007.txt, line 1 .*7 numbers"),
        ({"d": "1,-1,9,9,9,9,,-1,-1,-1\n" + "1,-1,9,9,9,9,0.5,-1,-1,-1\n" * 3}, "d, line 1: '1,-1,9,9,9,9,,-1"),
        ({"d/007.txt": "My results\ncat 0.9 1 1 5 5", "d/012.txt": "cat 0.9 1 1 5 5"}, "007.txt, line 1"),
        ({"d/a/007.txt": "", "d/b/007.txt": ""}, "'a/007', 'b/007'"),
        ({"d": "image,class,score,x1,y1,x2,y2\n007,cat,,1,1,5,5\n007,cat,1,1,1,5,5"}, "line 2, column 'score'"),
        ({"d": "image,class,score\n007,cat,1"}, "no column for a box"),
        ({"t": '<!DOCTYPE a [<!ENTITY b "c">]><annotation>&b;</annotation>'}, "declares XML entities"),
        (
            {"t/007.xml": "<annotation><object><name>a</name><bndbox/></object></annotation>"},
            "object 1: xmin is missing",
        ),
        ({"t/007.txt": "cat 1 1 5 5"}, "--names"),
        ({"t/007.txt": "cat 0.9 1 1 5 5"}, "the wrong way round"),
        ({"t/007.txt": "2 1 1 5 5", "t/classes.txt": "cat\ndog"}, "line 1:.*class 2 .* 2"),
        ({"t/007.txt": "0 .5 .5 .1 .1", "t/007.jpg": "no image"}, "007.jpg is damaged"),
    ],
)
def test_a_refusal_names_the_place_and_the_cause(command, files, facts):
    usual = {"d": json.dumps(records(FOUND)), "t": TRUTHS["coco"][1]["t.json"]}
    usual.pop(next(iter(files))[0])
    assert re.search(facts, command.refusal("detection d --truth t", usual | files))


def test_the_limit_on_files(command, monkeypatch):
    monkeypatch.setenv("AP_EXPLORER_FILES", "3")
    files = DETECTIONS["yolo"][1] | TRUTHS["yolo zip"][1]
    assert re.search(r"t\.zip.*limit.* 3 files", command.refusal("detection d --truth t.zip", files))


def test_the_table_and_the_report_give_the_same_numbers(command):
    files = {name: text.replace('cat"', '<b>"') for name, text in TRUTHS["coco"][1].items()} | DETECTIONS["yolo"][1]
    done = command.run("detection d --truth t.json --protocol voc10 --report r.html", files)
    report = (command.folder / "r.html").read_text("utf-8")
    for text in (" ".join(done.out.split()), report):
        assert f"mAP is {MAP:.4f}" in text
        assert "0.8333" in text
    assert "&lt;b&gt;" in report


@pytest.mark.parametrize("spelling", ["Cat", "cat.", "ｃａｔ"])
def test_one_class_spelled_two_ways_is_one_class(command, spelling):
    truth = "t.csv", {"t.csv": TRUTHS["table"][1]["t.csv"].replace("cat", spelling, 1)}
    result = score(command, DETECTIONS["corners"], truth)
    assert result["mean"]["map"] == exactly(MAP)
    assert "are taken as one class" in result["notes"][-1]


@pytest.mark.parametrize(
    "line", ['"{n}","{s}","{x}","{y}","{r}","{b}"\n', "{n};{s};{x};{y};{r};{b};\n", "{n}\t{s}\t{x}\t{y}\t{r}\t{b}\r"]
)
def test_text_with_decimal_commas(command, line):
    files = {name: text.replace(".", ",").encode("utf-16") for name, text in each("d/{}.txt", line, FOUND).items()}
    assert score(command, ("d", files), TRUTHS["voc"])["mean"]["map"] == exactly(MAP)


def test_one_text_file_is_one_picture_unless_it_has_a_header(command):
    truth = "007.txt", {"007.txt": written("{n} {x} {y} {r} {b}\n", OBJECTS, "007")}
    table = "image class score x1 y1 x2 y2\n" + written('{i} "{n}" {s} {x} {y} {r} {b}\n', FOUND, "007")
    for detections in (("d/007.txt", DETECTIONS["corners"][1]), ("d.txt", {"d.txt": table})):
        assert score(command, detections, truth)["mean"]["map"] == 1
