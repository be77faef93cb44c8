"""Projects as they lie on disk. A box that is found exactly gives an AP of 1 under VOC 2010+, and half of them 0.5."""

import base64
import io
import json
import os
import re
import subprocess
import sys
import unicodedata
import zipfile

import numpy as np
import pytest
from PIL import Image

from metrics import InputError, evaluate_detections
from metrics.cli.launch import own_files
from metrics.core.limits import FILE_SETTING
from metrics.image_store import ImageStore
from tests.samples import saved, zipped

BOX, OTHER = "0 0.3 0.3 0.2 0.2", "0 0.7 0.6 0.2 0.4"
FOUND = {"found/a.txt": f"{BOX} 0.9"}
HEADER = "image,class,xmin,ymin,xmax,ymax"


def result(command, truth, files, found="found", options=""):
    return command.json(f"detection {found} --truth {truth} --protocol voc10 {options}", files)


def mean_ap(*arguments, **options):
    return result(*arguments, **options)["mean"]["map"]


def table(rows, scored=False):
    return "\n".join([HEADER + ",score" * scored, *(row + ",0.9" * scored for row in rows)])


@pytest.mark.parametrize(
    ("settings", "labels"),
    [
        ("val: images/val", "p/labels/val"),
        ("path: ../sets/new\nval: images/val", "sets/new/labels/val"),
        ("path: new\nval: images/val", "datasets/new/labels/val"),
        ("path: /content/gone\nval: images/val", "p/labels/val"),
        ("val: ../valid/images", "p/valid/labels"),
        ("val: /content/drive/p/valid/images", "p/valid/labels"),
        ("val: C:\\data\\p\\images\\val", "p/labels/val"),
        ("val: images/val", "p/labels/val/2024/north"),
        ("val: images/2024/val/north", "p/labels/2024/val/north"),
        ("val: val.txt", "p/labels/all"),
        ("val: images/val\ntest: images/test", "p/labels/test"),
    ],
)
@pytest.mark.parametrize("names", ["nc: 1", "names: [fox]"])
def test_data_yaml_in_its_forms(command, guest, settings, labels, names):
    files = FOUND | {"p/data.yaml": f"{settings}\n{names}", f"{labels}/a.txt": BOX, "p/labels/train/b.txt": OTHER}
    files |= {"p/val.txt": "./images/all/a.jpg\n", "p/labels/all/z.txt": OTHER} if "txt" in settings else {}
    files |= {"p/labels/val/v.txt": OTHER} if "test" in settings else {}
    assert mean_ap(command, "p/data.yaml", files) == 1
    if names == "nc: 1":
        guest("/detection?protocol=voc10").upload(("p.zip", zipped(files)), role="boxes").sees("mAP is 1.0000")


def test_in_the_app_a_path_never_leaves_the_upload(command, guest):
    command.write({"labels/val/a.txt": BOX})
    settings = "data.yaml", f"path: {command.folder}\nval: images/val\nnames: [fox]"
    guest("/detection").upload(("p.zip", zipped(FOUND | dict([settings]))), role="boxes").sees(
        "no ground truth to score"
    )


def test_a_data_yaml_that_leads_nowhere(command):
    files = FOUND | {"data.yaml": "val: images/val\nnc: 1"}
    assert "none lie beside 'images/val'" in command.refusal("detection found --truth data.yaml", files)


def test_the_split_that_the_detections_are_on(command):
    files = {"p/valid/labels/v.txt": OTHER, "p/test/labels/a.txt": BOX, "p/train/labels/t.txt": OTHER}
    assert mean_ap(command, "p", files | FOUND) == 1
    everywhere = {"found/v.txt": f"{OTHER} 0.5", "found/t.txt": f"{OTHER} 0.8"}
    scored = result(command, "p", everywhere)
    assert (scored["images"], scored["mean"]["map"]) == (1, 1)


def test_detections_inside_the_project_are_not_its_ground_truth(command):
    files = {
        "p/labels/a.txt": f"{BOX}\n{OTHER}",
        "p/runs/val/labels/a.txt": f"{BOX} 0.9",
        "p/runs/val/results.csv": "a,b\n1,2",
    }
    assert mean_ap(command, "p", files, found="p/runs/val") == 0.5


def test_namesakes_in_two_folders_stay_two(command):
    files = {
        "t/north/1.txt": BOX,
        "t/south/1.txt": OTHER,
        "found/north/1.txt": f"{BOX} 0.9",
        "found/south/1.txt": f"{BOX} 0.8",
    }
    scored = result(command, "t", files)
    assert (scored["images"], scored["mean"]["map"]) == (2, 0.5)


def test_a_faulty_label_file_is_never_passed_over(command):
    files = FOUND | {"t/north/a.txt": BOX, "t/south/b.txt": "0 0.5 0.5 oops"}
    assert "b.txt, line 1" in command.refusal("detection found --truth t", files)


def test_documentation_is_told_from_labels_by_its_content(command):
    files = {
        "t/a.txt": BOX,
        "t/license.txt": OTHER,
        "t/README.dataset.txt": "# Foxes, version 2\nCC BY 4.0",
        "t/LICENSE": "MIT",
    }
    assert mean_ap(command, "t", files | FOUND) == 0.5


def test_a_zip_made_on_a_mac(command):
    stored = unicodedata.normalize("NFD", "t/café.txt").encode()
    archive = zipped({"X" * len(stored): BOX}).replace(b"X" * len(stored), stored)
    command.write({"t.zip": archive})
    assert zipfile.ZipFile(command.folder / "t.zip").namelist() != [stored.decode()]
    assert mean_ap(command, "t.zip", {"found/café.txt": f"{BOX} 0.9"}) == 1


def test_altered_copies_from_roboflow_are_not_their_original(command):
    def name(stem, digit):
        return f"{stem}_jpg.rf.{digit * 32}.jpg,ant,0,0,9,9"

    files = {"t.csv": table([name("a", "1"), name("b", "2")]), "d.csv": table([name("a", "1"), name("b", "3")], True)}
    assert result(command, "t.csv", files, found="d.csv")["images"] == 3
    files = {"t.csv": table([name("a", "1"), name("a", "2")]), "d.csv": table(["a.jpg,ant,0,0,9,9"], True)}
    assert re.search(r"t\.csv.*'a\.jpg'.*d\.csv", command.refusal("detection d.csv --truth t.csv", files))


def test_a_file_name_is_never_an_id(command):
    truth = {
        "images": [{"id": 1, "file_name": "a.jpg"}],
        "annotations": [{"image_id": 1, "category_id": 0, "bbox": [0, 0, 9, 9]}],
    }
    files = {"t.json": json.dumps(truth), "d.csv": table(["1.jpg,0,0,0,9,9"], True)}
    assert re.search(r"d\.csv.*'1\.jpg'.*t\.json.*'a\.jpg'", command.refusal("detection d.csv --truth t.json", files))


def test_a_region_excuses_a_detection_of_any_class(command, guest):
    truth = table(["a,ant,0,0,9,9", "a,bee,20,0,29,9", "a,DontCare,100,0,200,50"])
    found = table(["a,ant,110,0,119,9", "a,bee,150,0,159,9", "a,ant,0,0,9,9", "a,bee,20,0,29,9"], True)
    files = {"t.csv": truth, "d.csv": found}
    scored = command.json("detection d.csv --truth t.csv", files)
    assert (scored["objects"], scored["mean"]["map"]) == (2, pytest.approx(1))
    assert "leaves out 1 box" in " ".join(scored["notes"])
    assert command.json("detection d.csv --truth t.csv --as-is")["mean"]["map"] == pytest.approx((0.5 + 0.5 + 0) / 3)
    guest("/detection").upload(*files.items(), role="boxes").sees("mAP is 1.0000").click("Undo").sees("mAP is 0.3333")


@pytest.mark.parametrize("keypoints", ["0.3 0.3 2 0.25 0.3 1 0 0 0", "0.3 0.3 0.25 0.3 0.35 0.35"])
def test_pose_labels_are_not_polygons(command, keypoints):
    moved = " ".join(["0.7", "0.6"] * 3) if len(keypoints.split()) == 6 else keypoints
    assert mean_ap(command, "t", FOUND | {"t/a.txt": f"{BOX} {keypoints}\n0 0.7 0.6 0.2 0.2 {moved}"}) == 0.5


def test_slips_in_a_few_boxes(command):
    rows = [f"a,ant,{20 * place},0,{20 * place + 9},9" for place in range(8)]
    files = {"t.csv": table([*rows[1:], "a,ant,9,9,0,0"]), "d.csv": table(rows, True)}
    assert mean_ap(command, "t.csv", files, found="d.csv") == 1
    results = [{"image_id": "a", "category_id": "ant", "bbox": [5, 5, -0.3, 9], "score": 0.1, "time": float("nan")}]
    assert mean_ap(command, "t.csv", {"d.json": json.dumps(results)}, found="d.json") == 0


def test_one_side_without_classes(command):
    files = {
        "gt.txt": "1,1,0,0,9,9,1,1,1",
        "d.csv": table(["000001.jpg,person,0,0,9,9", "000001.jpg,car,50,0,59,9"], True),
    }
    assert "--class-map person=object" in command.refusal("detection d.csv --truth gt.txt", files)
    assert mean_ap(command, "gt.txt", {}, found="d.csv", options="--class-map person=object") == 1


def test_mot_sequences_in_one_folder(command, guest):
    files = {f"train/{name}/gt/gt.txt": "1,1,0,0,9,9,1,1,1\n1,2,50,0,9,9,0,7,1" for name in ("MOT-02", "MOT-04")}
    files |= {
        "train/MOT-02/det/det.txt": "1,-1,50,0,9,9,0.9\n1,-1,0,0,9,9,0.8",
        "train/MOT-04/det/det.txt": "1,-1,90,0,9,9,0.1",
    }
    assert mean_ap(command, "train", files, found="train") == 0.5
    guest("/detection?protocol=voc10").upload(("p.zip", zipped(files)), role="boxes").sees("mAP is 0.5000")


def covering(images):
    return table([f"{image:02},ant,0,0,9,9" for image in images], True)


def test_detectors_that_were_run_on_some_images_are_compared_on_those_that_all_have(command):
    files = {"t.csv": table([f"{image:02},ant,0,0,9,9" for image in range(30)])}
    files |= {"d.csv": covering(range(15)), "e.csv": covering(range(10))}
    choices = command.choices("detection d.csv --truth t.csv --protocol voc10", files)
    assert choices == {"--skip-missing": "mAP 1.0000", "--as-is": "mAP 0.5000"}
    assert result(command, "t.csv", {}, found="d.csv", options="--skip-missing --baseline e.csv")["images"] == 10


def test_scattered_misses_are_no_doubt(command):
    files = {"t.csv": table([f"{image:02},ant,0,0,9,9" for image in range(30)]), "d.csv": covering(range(0, 30, 3))}
    assert mean_ap(command, "t.csv", files, found="d.csv") == pytest.approx(1 / 3)


def test_what_python_gives_for_only_some_images():
    truth = [{"boxes": [[0, 0, 9, 9]], "labels": [3]}, {"boxes": [[0, 0, 9, 9]], "labels": [3], "iscrowd": [1]}]
    found = [{"boxes": [[0, 0, 9, 9]], "labels": [3], "scores": [0.5]}, {"boxes": [], "labels": [], "scores": []}]
    assert evaluate_detections(found, truth, names={3: "ant"}).per_class["ap"].to_dict() == pytest.approx({"ant": 1})
    with pytest.raises(InputError, match=r"class numbers.*'ant'"):
        evaluate_detections(found, truth, names={"ant": 3})


def test_a_table_without_a_header_is_pointed_at(command, guest):
    files = {
        "t.csv": table(["a.jpg,ant,0,0,9,9", "b.jpg,ant,0,0,9,9"]),
        "d.csv": "0.9,0,0,9,9,ant,a.jpg\n0.1,50,50,9,9,ant,b.jpg",
    }
    assert re.search(
        r"d\.csv.*no header.*7 columns.*--columns", command.refusal("detection d.csv --truth t.csv", files)
    )
    columns = {"Image": 7, "Class": 6, "Score": 1, "Left": 2, "Top": 3, "Width": 4, "Height": 5}
    option = ",".join(f"{role.lower()}={number}" for role, number in columns.items())
    assert mean_ap(command, "t.csv", {}, found="d.csv", options=f"--columns {option}") == 0.5
    visitor = guest("/detection?protocol=voc10").upload(*files.items(), role="boxes").sees("Which column is which?")
    visitor.widget("Box format", "selectbox").set_value("xywh")
    for label, number in columns.items():
        visitor.run().widget(label, "selectbox").set_value(number)
    visitor.run().click("Read it so").sees("mAP is 0.5000").click("Change").sees("Which column is which?")


def test_the_classes_to_map_are_shown_as_a_table(guest):
    rows = [f"a,{{}},{20 * place},0,{20 * place + 9},9" for place in range(8)]
    files = (
        ("t.csv", table([row.format("Person") for row in rows])),
        ("d.csv", table([row.format("walker") for row in rows], True)),
    )
    visitor = guest("/detection").upload(*files, role="boxes").sees("The detections say")
    visitor.answer("Map the classes").sees("mAP is 1.0000")


def test_the_app_opens_on_local_files(command, guest, monkeypatch):
    image = saved(Image.new("L", (200, 100)).save, "png")
    command.write(
        FOUND
        | {
            "p/data.yaml": "val: images/val\nnames: [fox]",
            "p/labels/val/a.txt": f"{BOX}\n{OTHER}",
            "photos/a.png": image,
        }
    )
    paths = [command.folder / name for name in ("found", "p/data.yaml", "photos")]
    monkeypatch.setenv(FILE_SETTING, own_files(paths[:1], *paths[1:], None).as_setting())
    visitor = guest("/detection?protocol=voc10").sees("mAP is 0.5000").sees("fox")
    assert "data:image/jpeg" in "".join(visitor.shown())
    assert "boxes=drone" in visitor.choose("Source", "Sample: drone images").link()


@pytest.mark.parametrize(
    "values", [np.arange(8000, 8200, dtype=np.uint16), np.linspace(0, 0.01, 200, dtype=np.float32)]
)
def test_a_tiff_that_uses_a_sliver_of_its_range_is_not_shown_flat(values):
    image_store = ImageStore({"a.tif": saved(Image.fromarray(np.tile(values, (100, 1))).save, "tiff")})
    shown = Image.open(io.BytesIO(base64.b64decode(image_store.thumbnail("a", 200).partition(",")[2])))
    darkest, lightest = shown.convert("L").getextrema()
    assert (image_store.size("a"), darkest < 10, lightest > 245) == ((200, 100), True, True)


def test_the_size_of_a_tiff_that_cannot_be_decoded():
    tiff = saved(Image.new("F", (200, 100)).save, "tiff")
    bits_per_sample = b"\x02\x01\x03\x00\x01\x00\x00\x00"
    image_store = ImageStore({"a.tif": tiff.replace(bits_per_sample + b"\x20", bits_per_sample + b"\x40")})
    with pytest.raises(InputError, match="cannot be shown"):
        image_store.thumbnail("a", 50)
    assert image_store.size("a") == (200, 100)


def test_redirected_output_is_utf_8(command):
    command.write({"t.csv": table(["a,猫,0,0,9,9"]), "d.csv": table(["a,猫,0,0,9,9"], True)})
    arguments = [sys.executable, "-m", "ap_explorer", "detection", "d.csv", "--truth", "t.csv"]
    done = subprocess.run(
        arguments, cwd=command.folder, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True
    )
    assert "猫" in done.stdout.decode()
