"""Detections and their ground truth, written as COCO's two files."""

import json

import numpy as np

from ..core.arrays import Array
from .data import DetectionData, Instances
from .geometry.boxes import Boxes

_SCALE = 1e9
"""For fractions of images of unknown size: so large that VOC's extra pixel changes nothing."""


def _records(data: DetectionData, instances: Instances, **more: Array) -> list[dict[str, object]]:
    """Return a record for each instance, with a key for each column of ``more`` too."""
    scale = 1 if data.in_pixels else _SCALE
    boxes = Boxes.around(instances.shapes).xywh.T * scale
    columns = {"image_id": instances.image, "category_id": instances.label, "bbox": boxes, **more}
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def as_results(data: DetectionData) -> bytes:
    """Return the detections as COCO's list of results."""
    return json.dumps(_records(data, data.detections, score=data.detections.score)).encode()


def as_data_set(data: DetectionData) -> bytes:
    """Return the ground truth as COCO's annotations, with its images and categories."""
    truth = data.truth
    annotations = _records(
        data,
        truth,
        id=np.arange(len(truth)) + 1,  # pycocotools never matches the id 0
        area=truth.area,
        iscrowd=truth.crowd.astype(int),
        difficult=truth.difficult.astype(int),
    )
    data_set = {
        "images": [{"id": position, "file_name": name} for position, name in enumerate(data.images)],
        "categories": [{"id": position, "name": name} for position, name in enumerate(data.classes)],
        "annotations": annotations,
    }
    return json.dumps(data_set).encode()
