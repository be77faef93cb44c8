"""The other protocols, a box at a time, and pycocotools itself. Both take COCO's dict and list."""

import contextlib
import copy
import io
from fractions import Fraction

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


def twelve(results, truth, iou_type="bbox", sigmas=None):
    with contextlib.redirect_stdout(io.StringIO()):
        known = COCO()
        known.dataset = copy.deepcopy(truth)
        known.createIndex()
        run = COCOeval(known, known.loadRes(copy.deepcopy(results)), iou_type)
        if sigmas is not None:
            run.params.kpt_oks_sigmas = np.array(sigmas)
        run.evaluate()
        run.accumulate()
        run.summarize()
    return np.where(run.stats < 0, np.nan, run.stats).tolist()


def iou(one, other, extra):
    sides = [min(one[i] + one[i + 2], other[i] + other[i + 2]) - max(one[i], other[i]) + extra for i in (0, 1)]
    shared = max(sides[0], 0) * max(sides[1], 0)
    return shared and shared / (sum((box[2] + extra) * (box[3] + extra) for box in (one, other)) - shared)


def verdicts(results, objects, least, protocol):
    is_voc, taken = protocol.startswith("voc"), set()
    for result in sorted(results, key=lambda result: (-result["score"], result["image_id"])):
        there = [o for o in objects if o["image_id"] == result["image_id"] and (is_voc or not o["iscrowd"])]
        there = [o for o in there if protocol != "ultralytics" or o["id"] not in taken]
        best = max(there, key=lambda o: iou(o["bbox"], result["bbox"], is_voc), default=None)
        if best is None or iou(best["bbox"], result["bbox"], is_voc) < least or best["id"] in taken:
            yield False
        elif not best["iscrowd"]:
            taken.add(best["id"])
            yield True


def area(right, total, protocol):
    tp = np.cumsum(right).tolist()
    envelope = [max(tp[later] / (later + 1) for later in range(rank, len(tp))) for rank in range(len(tp))]
    if protocol == "voc10":
        return sum(height for height, hit in zip(envelope, right, strict=True) if hit) / total
    if protocol == "voc07":  # MATLAB's 0.3 is a little too large
        points = [(Fraction(found, total) * 10, height) for found, height in zip(tp, envelope, strict=True)]
        return np.mean([max([0, *(h for r, h in points if (r > i if i == 3 else r >= i))]) for i in range(11)])
    if not any(right):
        return 0
    x, y = [0, *(found / total for found in tp)], [1, *envelope]
    x, y = ([*x, x[-1], 1], [*y, 0, 0]) if protocol == "ultralytics" else ([*x, 1], [*y, 0])
    return np.trapezoid(np.interp(np.linspace(0, 1, 101), x, y), dx=0.01)


def mean_ap(results, truth, protocol):
    aps, annotations = [], truth["annotations"]
    if not protocol.startswith("voc"):  # both YOLO tools drop a repeated label
        keys = [(box["image_id"], box["category_id"], box["bbox"], box["iscrowd"]) for box in annotations]
        annotations = [box for place, box in enumerate(annotations) if keys[place] not in keys[:place]]
    for category in truth["categories"]:
        ours, theirs = ([b for b in side if b["category_id"] == category["id"]] for side in (results, annotations))
        if total := sum(not box["iscrowd"] for box in theirs):
            ious = [0.5] if protocol.startswith("voc") else np.linspace(0.5, 0.95, 10)
            aps += [area(list(verdicts(ours, theirs, least, protocol)), total, protocol) for least in ious]
    return np.mean(aps) if aps else np.nan


PLAIN_PROTOCOLS = ("coco", "voc07", "voc10", "ultralytics", "yolov5")
"""Those that score any upright boxes. LVIS and DOTA have references of their own."""
