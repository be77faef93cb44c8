"""From COCO's two JSON files to its twelve numbers."""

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
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from benchmarks.measure import Work, agree, duration, footprint, megabytes, print_table, race, timed, versus
from metrics import evaluate_detections

Files = tuple[Path, Path]


def write_files(folder: Path, images: int, objects: int, detections: int, classes: int) -> Files:
    """Counts are for each image. Each object gets two loose detections, of which most have its class."""
    rng, count = np.random.default_rng(0), images * objects

    def scattered(count: int) -> Any:
        return np.hstack(
            [rng.uniform(0, 500, (count, 2)), np.exp(rng.uniform(2, 5.5 if classes > 1 else 4, (count, 2)))]
        )

    box, label, image = scattered(count), rng.integers(classes, size=count), np.arange(count) // objects
    annotations = [
        {"id": i + 1, "image_id": m, "category_id": c, "bbox": b, "area": b[2] * b[3], "iscrowd": int(i % 97 == 0)}
        for i, (m, c, b) in enumerate(zip(image.tolist(), label.tolist(), box.round(2).tolist(), strict=True))
    ]
    extra, twice = images * detections - 2 * count, np.tile(np.arange(count), 2)
    near = box[twice] + rng.normal(0, 0.08, (2 * count, 4)) * np.tile(box[twice, 2:], 2)
    claimed = np.where(rng.random(2 * count) < 0.85, label[twice], rng.integers(classes, size=2 * count))
    columns = (
        np.append(image[twice], np.arange(extra) % images),
        np.append(claimed, rng.integers(classes, size=extra)),
        np.vstack([near, scattered(extra)]).round(2),
        np.append(rng.beta(4, 2, 2 * count), rng.beta(1, 5, extra)).round(5),
    )
    order, keys = np.argsort(columns[0], kind="stable"), ("image_id", "category_id", "bbox", "score")
    results = [dict(zip(keys, row, strict=True)) for row in zip(*(c[order].tolist() for c in columns), strict=True)]
    truth = {
        "info": {},
        "images": [{"id": i, "file_name": f"{i}.jpg", "width": 750, "height": 750} for i in range(images)],
        "categories": [{"id": i, "name": f"class {i}"} for i in range(classes)],
        "annotations": annotations,
    }
    paths = folder / f"results{images}_{classes}.json", folder / f"truth{images}_{classes}.json"
    for path, content in zip(paths, (results, truth), strict=True):
        path.write_text(json.dumps(content))
    return paths


def ours(files: Files) -> Work:
    return lambda: list(evaluate_detections(*files).mean.values())


def _peer(data_set: Callable[..., Any], evaluator: Callable[..., Any], files: Files) -> list[float]:
    with contextlib.redirect_stdout(io.StringIO()):
        truth = data_set(str(files[1]))
        run = evaluator(truth, truth.loadRes(str(files[0])), "bbox")
        run.evaluate()
        run.accumulate()
        run.summarize()
    return list(run.stats)[:12]


def _row(title: str, files: Files, with_slowest: bool) -> list[str]:
    mine, hot = race(ours(files), partial(_peer, hotcoco.COCO, hotcoco.COCOeval, files), rounds=15)
    slower = [(faster_coco_eval.COCO, faster_coco_eval.COCOeval_faster), (COCO, COCOeval)][: 1 + with_slowest]
    peers = [hot, *(timed(partial(_peer, *peer, files)) for peer in slower)]
    for peer in peers:
        agree(np.nan_to_num(mine.answer, nan=-1), peer.answer)
    times = [*(versus(mine, peer) for peer in peers), "not run"][:3]
    return [title, duration(mine.seconds), *times, megabytes(footprint(ours, files)[1])]


def run() -> None:
    with TemporaryDirectory() as name:
        small, usual = (write_files(Path(name), images, 7, 100, 80) for images in (500, 5000))
        quick, slow = (timing.seconds for timing in race(ours(small), ours(usual)))
        print(f"500 to 5,000 images: {duration(quick)} to {duration(slow)} ({slow / quick:.1f}×).\n", flush=True)
        rows = [
            _row("5,000 images, 80 classes, 500,000 detections", usual, True),
            _row("1,000 dense images of one class", write_files(Path(name), 1000, 150, 300, 1), False),
        ]
    print_table(["Work", "Ours", "hotcoco", "faster-coco-eval", "pycocotools", "Our memory"], rows)
