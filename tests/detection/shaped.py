"""Seeded scenes of masks, poses and rotated boxes, as COCO's list and dict. They have crowds and tied scores."""

import math

import hotcoco
import numpy as np
from pycocotools import mask as coco_mask

WIDTH = 160
HEIGHT = 120


def _scenes(seed, make, classes=3, crowds=0.15, most=5):
    """``make(rng)`` gives an object's keys, and a function that gives those of a detection near it."""
    rng = np.random.default_rng(seed)
    results = []
    annotations = []
    for image in range(1, 5):
        for _ in range(rng.integers(1, most)):
            keys, near = make(rng)
            place = {"image_id": image, "category_id": int(rng.integers(classes)) + 1}
            if rng.random() < 0.8:
                annotations.append({"id": len(annotations) + 1, "iscrowd": int(rng.random() < crowds)} | place | keys)
            for _ in range(rng.integers(1, 4)):
                results.append(place | near() | {"score": float(rng.integers(1, 10)) / 10})
    truth = {
        "info": {},
        "images": [{"id": i, "file_name": f"{i}.jpg", "width": WIDTH, "height": HEIGHT} for i in range(1, 5)],
        "categories": [{"id": i + 1, "name": f"class {i}"} for i in range(classes)],
        "annotations": annotations,
    }
    return results, truth


def encoded(polygons):
    runs = coco_mask.merge(coco_mask.frPyObjects(polygons, HEIGHT, WIDTH))
    return runs | {"counts": runs["counts"].decode()}


def as_numbers(runs):
    """The same mask with its counts as a list, as COCO gives its crowds."""
    flat = hotcoco.mask.decode(runs).ravel(order="F")
    edges = np.flatnonzero(np.diff(flat, prepend=0))
    return runs | {"counts": np.diff([0, *edges, len(flat)]).tolist()}


def masks(seed, with_boxes=False, **options):
    def make(rng):
        centre = rng.uniform(0, [WIDTH, HEIGHT])  # so that some run off the image
        radius = rng.uniform(4, 70)
        parts = []
        for _ in range(rng.integers(1, 3)):
            turns = np.sort(rng.uniform(0, 2 * np.pi, rng.integers(3, 12))) * rng.choice([1, 1, 1, 2])  # twice: crossed
            parts.append(centre + radius * rng.uniform(0.6, 1, (len(turns), 1)) * np.c_[np.cos(turns), np.sin(turns)])
        polygons = [part.round(2).ravel().tolist() for part in parts]
        runs = encoded(polygons)

        def near():
            moved = encoded([(part + rng.normal(0, radius / 20, part.shape)).ravel().tolist() for part in parts])
            box = {"bbox": (coco_mask.toBbox(moved) + 0.25).tolist()} if with_boxes else {}
            return {"segmentation": moved} | box

        written = [polygons, polygons, runs, as_numbers(runs)][rng.integers(4)]
        box = coco_mask.toBbox(runs).tolist()
        return {"segmentation": written, "bbox": box, "area": float(coco_mask.area(runs)) + 0.5}, near

    return _scenes(seed, make, **options)


def poses(seed, count=17, **options):
    def make(rng):
        size = rng.uniform(20, 150, 2)
        corner = rng.uniform(0, 60, 2)
        points = corner + size * rng.random((count, 2))
        flags = rng.integers(3, size=count) * (rng.random() < 0.8)  # some have no labelled point

        def near():
            moved = points + rng.normal(0, rng.uniform(0.5, 8), points.shape)
            return {"keypoints": np.c_[moved, rng.random(count)].round(2).ravel().tolist()}

        numbers = np.c_[points * (flags > 0)[:, None], flags].round(1).ravel().tolist()
        keys = {"bbox": [*corner.tolist(), *size.tolist()], "area": float(size.prod() * rng.uniform(0.3, 0.8))}
        return keys | {"keypoints": numbers, "num_keypoints": int((flags > 0).sum())}, near

    return _scenes(seed, make, **{"classes": 1, "most": 14} | options)


def corners(cx, cy, width, height, angle):
    cos = math.cos(angle)
    sin = math.sin(angle)
    halves = [(-width / 2, -height / 2), (width / 2, -height / 2), (width / 2, height / 2), (-width / 2, height / 2)]
    return [value for x, y in halves for value in (cx + x * cos - y * sin, cy + x * sin + y * cos)]


def rotated(seed, **options):
    """Each record has its ``rbox`` and its ``poly``."""

    def make(rng):
        box = rng.uniform([30, 30, 20, 6, 0], [120, 90, 60, 18, np.pi])

        def near():
            moved = (box + rng.normal(0, [1.5, 1.5, 2, 1, 0.08])).tolist()
            return {"rbox": moved, "poly": corners(*moved)}

        return {"rbox": box.tolist(), "poly": corners(*box.tolist())}, near

    return _scenes(seed, make, **{"crowds": 0} | options)


def federated(seed):
    """Boxes and masks, with LVIS's record of what was looked for."""
    results, truth = masks(seed, with_boxes=True, classes=6, crowds=0, most=9)
    rng = np.random.default_rng([seed, 1])
    for image in truth["images"]:
        present = {one["category_id"] for one in truth["annotations"] if one["image_id"] == image["id"]}
        image["neg_category_ids"] = [label for label in range(1, 7) if label not in present and rng.random() < 0.5]
        image["not_exhaustive_category_ids"] = [label for label in sorted(present) if rng.random() < 0.3]
    for category in truth["categories"]:
        category["frequency"] = "rcf"[category["id"] % 3]
    return results, truth
