"""The Python entry point for detection."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..core.errors import spelled
from .evaluation import Evaluation, evaluate
from .protocols import protocol_of
from .read.inputs import read_boxes
from .read.listed import Options


def evaluate_detections(
    detections: object,
    truth: object,
    *,
    protocol: str = "coco",
    iou: float | None = None,
    max_detections: int | None = None,
    images: str | os.PathLike[str] | None = None,
    image_size: tuple[int, int] | None = None,
    names: str | os.PathLike[str] | Sequence[str] | None = None,
    boxes: str | None = None,
    truth_boxes: str | None = None,
    class_shift: int | None = None,
) -> Evaluation:
    """mAP of detections against their truth, as ``mean``, ``per_class`` and ``notes``.

    Each is a path, COCO's dict or list, a DataFrame, or a list with a dict for each picture, of ``boxes``
    (corners), ``labels`` and, for detections, ``scores``. ``protocol`` is ``coco``, ``voc07``, ``voc10``,
    ``ultralytics`` or ``yolov5``, and ``iou`` replaces its thresholds with one. The rest are as in the command.

    >>> found = [{"boxes": [[50, 50, 60, 60], [0, 0, 10, 10]], "scores": [0.9, 0.8], "labels": [0, 0]}]
    >>> evaluate_detections(found, [{"boxes": [[0, 0, 10, 10]], "labels": [0]}]).mean["map"]
    0.5
    """
    chosen, pictures = protocol_of(protocol, iou, max_detections), None if images is None else Path(images)
    named = Path(names) if isinstance(names, str | os.PathLike) else names
    options = Options(pictures, image_size, named, boxes, truth_boxes, class_shift)
    result = evaluate(read_boxes(detections, truth, options), chosen)
    return replace(result, notes=list(map(spelled, result.notes)))
