"""Detections and their ground truth, written as COCO's two files, with every shape that they have."""

import json
from collections import defaultdict

import numpy as np

from ..core.arrays import Json
from .data import Coverage, DetectionData, Instances
from .geometry.keypoints import KeypointGeometry

_SCALE = 1e9
"""For fractions of images of unknown size: so large that VOC's extra pixel changes nothing."""


def _records(data: DetectionData, instances: Instances, keys: list[str], **more: list[Json]) -> list[dict[str, Json]]:
    """Return a record for each instance, with its shapes of the geometries ``keys``, and the columns ``more``."""
    columns = {"image_id": instances.image.tolist(), "category_id": instances.label.tolist(), **more}
    shapes = {data.geometry.key: instances.shapes, **instances.other_shapes}
    for key in keys:
        columns |= data.geometries[key].as_coco(shapes[key])
    if not data.in_pixels:
        for key in columns.keys() & {"bbox", "poly"}:
            columns[key] = (np.array(columns[key]) * _SCALE).tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def as_results(data: DetectionData) -> bytes:
    """Return the detections as COCO's list of results."""
    keys = list(data.stated_shapes or [data.geometry.key])
    return json.dumps(_records(data, data.detections, keys, score=data.detections.score.tolist())).encode()


def _images(data: DetectionData) -> list[dict[str, Json]]:
    """Return each image's record. LVIS's lists are made again from the detections, for which alone they matter."""
    images: list[dict[str, Json]] = [{"id": position, "file_name": name} for position, name in enumerate(data.images)]
    for name in data.metadata.columns:
        for record, value in zip(images, data.metadata.columns.text(name), strict=True):
            if name not in ("id", "file_name", "width", "height"):
                record[name] = value
    detections = data.detections
    if detections.coverage is None:
        return images
    lists = {"neg_category_ids": detections.coverage != Coverage.UNVERIFIED}
    lists["not_exhaustive_category_ids"] = detections.coverage == Coverage.PARTIAL
    for key, is_listed in lists.items():
        classes: defaultdict[int, set[int]] = defaultdict(set)
        for image, label in zip(
            detections.image[is_listed].tolist(), detections.label[is_listed].tolist(), strict=True
        ):
            classes[image].add(label)
        for record in images:
            record[key] = sorted(classes[record["id"]])
    return images


def _categories(data: DetectionData) -> list[dict[str, Json]]:
    categories: list[dict[str, Json]] = [{"id": position, "name": name} for position, name in enumerate(data.classes)]
    for category, frequency in zip(categories, data.class_frequency, strict=False):
        category["frequency"] = frequency
    return [category | skeleton_entries(data) for category in categories]


def skeleton_entries(data: DetectionData) -> dict[str, Json]:
    """Return what each of COCO's categories says of its keypoints, if the data has any."""
    skeleton = data.geometries.get("keypoints")
    if not isinstance(skeleton, KeypointGeometry):
        return {}
    return {"keypoints": skeleton.names, "skeleton": [(a + 1, b + 1) for a, b in skeleton.limbs]}


def as_data_set(data: DetectionData) -> bytes:
    """Return the ground truth as COCO's annotations, with its images and categories."""
    truth = data.truth
    annotations = _records(
        data,
        truth,
        list(data.geometries),
        id=list(range(1, len(truth) + 1)),  # pycocotools never matches the id 0
        area=truth.area.tolist(),
        iscrowd=truth.crowd.astype(int).tolist(),
        difficult=truth.difficult.astype(int).tolist(),
    )
    return json.dumps({"images": _images(data), "categories": _categories(data), "annotations": annotations}).encode()
