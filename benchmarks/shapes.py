"""From COCO's two JSON files to its numbers, for masks and for keypoints."""

import contextlib
import io
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import faster_coco_eval
import hotcoco
import numpy as np
from pycocotools import mask as coco_mask

from benchmarks.detection import Files, ours, write_files
from benchmarks.measure import agree, duration, footprint, megabytes, print_table, race, timed, versus

_SIDE = 750
_VERTICES = 24
_JOINTS = 17


def _blob(rng: np.random.Generator, box: list[float]) -> list[float]:
    """An uneven outline that nearly fills the box."""
    left, top, width, height = box
    angles = np.linspace(0, 2 * np.pi, _VERTICES, endpoint=False)
    radii = rng.uniform(0.44, 0.5, _VERTICES)
    xs = left + width * (0.5 + radii * np.cos(angles))
    ys = top + height * (0.5 + radii * np.sin(angles))
    return np.column_stack([xs, ys]).round(2).ravel().tolist()


def _rewritten(files: Files, shape: Callable[[dict[str, Any], bool], None]) -> Files:
    """Give each of the files' records another shape. ``shape`` is told whether it is one of the ground truth."""
    results, truth = (json.loads(path.read_text()) for path in files)
    for record in results:
        shape(record, False)
        del record["bbox"]
    for record in truth["annotations"]:
        shape(record, True)
    for path, content in zip(files, (results, truth), strict=True):
        path.write_text(json.dumps(content))
    return files


def mask_files(folder: Path, images: int) -> Files:
    """100 masks for each image as run lengths, against 7 polygons, in 80 classes."""
    rng = np.random.default_rng(0)

    def shape(record: dict[str, Any], is_truth: bool) -> None:
        outline = [_blob(rng, record["bbox"])]
        (runs,) = coco_mask.frPyObjects(outline, _SIDE, _SIDE)
        record["segmentation"] = outline if is_truth else runs | {"counts": runs["counts"].decode()}

    return _rewritten(write_files(folder, images, objects=7, detections=100, classes=80), shape)


def pose_files(folder: Path, images: int) -> Files:
    """20 poses for each image, against 3 people."""
    rng = np.random.default_rng(0)
    layout = rng.uniform(0.1, 0.9, (_JOINTS, 2))

    def shape(record: dict[str, Any], is_truth: bool) -> None:
        box = np.array(record["bbox"])
        points = box[:2] + box[2:] * (layout + rng.normal(0, 0.01, layout.shape))
        is_labelled = rng.random(_JOINTS) < 0.8
        third = 2.0 * is_labelled if is_truth else rng.random(_JOINTS)
        record["keypoints"] = np.column_stack([points, third]).round(2).ravel().tolist()
        if is_truth:
            record["num_keypoints"] = int(is_labelled.sum())

    return _rewritten(write_files(folder, images, objects=3, detections=20, classes=1), shape)


def _peer(data_set: Callable[..., Any], evaluator: Callable[..., Any], files: Files, iou_type: str) -> list[float]:
    with contextlib.redirect_stdout(io.StringIO()):
        truth = data_set(str(files[1]))
        run = evaluator(truth, truth.loadRes(str(files[0])), iou_type)
        run.evaluate()
        run.accumulate()
        run.summarize()
    return list(run.stats)


def _row(title: str, small: Files, files: Files, iou_type: str) -> list[str]:
    tenth, mine, hot = race(ours(small), ours(files), partial(_peer, hotcoco.COCO, hotcoco.COCOeval, files, iou_type))
    faster = timed(partial(_peer, faster_coco_eval.COCO, faster_coco_eval.COCOeval_faster, files, iou_type))
    for peer in (hot, faster):
        agree(np.nan_to_num(mine.answer[:5], nan=-1), peer.answer[:5])  # the later ones are in different orders
    memory = megabytes(footprint(ours, files)[1])
    growth = f"{mine.seconds / tenth.seconds:.1f}×"
    return [title, duration(mine.seconds), versus(mine, hot), versus(mine, faster), memory, growth]


def run() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        rows = [
            _row("100,000 masks", mask_files(folder, 100), mask_files(folder, 1000), "segm"),
            _row("50,000 poses", pose_files(folder, 250), pose_files(folder, 2500), "keypoints"),
        ]
    print_table(["Work", "Ours", "hotcoco", "faster-coco-eval", "Our memory", "Against a tenth of the images"], rows)
