"""The Python entry point for detection."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import chain

from ..core.doubts import AsIs
from ..core.errors import spelled
from ..present.result import Origin, with_origin
from .advice import advice, ask_about
from .data import Detectors
from .evaluation import DetectionResult, evaluate
from .loading import Names, read_boxes
from .options import DetectionOptions
from .protocols import protocol_of
from .summary.base import DetectionSettings
from .summary.overview import Overview


def evaluate_detections(
    detections: object,
    truth: object,
    *,
    protocol: str = "coco",
    iou: float | None = None,
    max_detections: int | None = None,
    images: str | os.PathLike[str] | None = None,
    image_size: tuple[int, int] | None = None,
    names: Names = None,
    boxes: str | None = None,
    truth_boxes: str | None = None,
    class_shift: int | None = None,
    rescale: str | None = None,
    drop_repeats: bool = False,
    class_map: Mapping[object, object] | str | None = None,
    join_images: str | None = None,
    skip_missing: bool = False,
    columns: str | None = None,
    truth_columns: str | None = None,
    as_is: bool = False,
) -> DetectionResult:
    """mAP of detections against their truth, as ``mean``, ``per_class`` and ``notes``.

    Each is a path, COCO's dict or list, a DataFrame, or a list with a dict for each picture, of ``boxes``
    (corners), ``labels`` and, for detections, ``scores``. ``protocol`` is ``coco``, ``voc07``, ``voc10``,
    ``ultralytics`` or ``yolov5``, and ``iou`` replaces its thresholds with one. The rest are as in the command.
    Boxes that fit their truth far better under another reading raise an ``InputError``, unless taken ``as_is``.

    >>> found = [{"boxes": [[50, 50, 60, 60], [0, 0, 10, 10]], "scores": [0.9, 0.8], "labels": [0, 0]}]
    >>> evaluate_detections(found, [{"boxes": [[0, 0, 10, 10]], "labels": [0]}]).mean["map"]
    0.5
    """
    chosen = protocol_of(protocol, iou, max_detections)
    renames = {str(old): str(new) for old, new in class_map.items()} if isinstance(class_map, Mapping) else class_map
    options = DetectionOptions(
        image_size=image_size,
        boxes=boxes,
        truth_boxes=truth_boxes,
        class_shift=class_shift,
        rescale=rescale,
        drop_repeats=drop_repeats,
        class_map=renames,
        as_is=AsIs(as_is),
        join_images=join_images,
        skip_missing=skip_missing,
        columns=columns,
        truth_columns=truth_columns,
    )
    data = read_boxes(detections, truth, options, images, names)
    ask_about(data, chosen)
    result = evaluate(data, chosen)
    settings = DetectionSettings(protocol, 0.5 if iou is None else iou, iou is not None, max_detections)
    query = {"protocol": protocol, "iou": iou and min(max(iou, 0.05), 0.95), "max_detections": max_detections}
    origin = Origin("boxes", Detectors((data,)), partial(Overview, data, settings), "detection", query)
    return with_origin(replace(result, notes=list(map(spelled, chain(*advice(data, chosen), result.notes)))), origin)
