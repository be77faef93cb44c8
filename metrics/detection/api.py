"""The Python entry point for detection."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from ..core.doubts import AsIs
from ..core.errors import spelled
from ..present.result import ResultSource
from .advice import ask_about
from .data import Detectors
from .evaluation import DetectionResult
from .loading import Names, read_detection_data, read_sigmas
from .options import DetectionOptions
from .summary.base import DetectionSettings
from .summary.overview import Overview


def evaluate_detections(
    detections: object,
    truth: object,
    *,
    protocol: str | None = None,
    shape: str | None = None,
    sigmas: str | os.PathLike[str] | Sequence[float] | None = None,
    angles: str | None = None,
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
    """Compute the mAP of detections against their ground truth.

    Parameters
    ----------
    detections : path, dict, list or DataFrame
        A file, folder or zip; COCO's list of results; a table; or a list with a dict for each image, of ``boxes``
        (corners), ``labels`` and ``scores``, and with or instead of boxes ``masks`` or ``keypoints``.
    truth : path, dict, list or DataFrame
        The ground truth, in the same forms or as COCO's dict, and without scores.
    protocol : {"coco", "voc07", "voc10", "ultralytics", "yolov5", "lvis", "dota"}, optional
        Whose rules to follow. By default, LVIS's for its own ground truth, and otherwise COCO's.
    shape : {"box", "mask", "keypoints", "rotated"}, optional
        What to score. By default, boxes if both sides state them, and otherwise the shape that they share.
    sigmas : path or sequence of float, optional
        For OKS, the σ of each keypoint. COCO's 17 points of a person need none.
    angles : {"radians", "degrees", "radians-anticlockwise", "degrees-anticlockwise"}, optional
        How the detections give a rotated box's angle. By default clockwise, and in radians unless it exceeds 2π.
    iou : float, optional
        One IoU threshold, instead of the protocol's.
    max_detections : int, optional
        How many detections to keep for each image and class, instead of the protocol's number.
    images : path, optional
        The folder of images, for their sizes and for the report.
    image_size : (int, int), optional
        The width and height of any image whose size is not known otherwise.
    names : path, sequence or mapping, optional
        Names for bare class numbers.
    boxes : {"xyxy", "xywh", "cxcywh", "yxyx", "yxhw"}, optional
        The detections' box format, where their file does not say.
    truth_boxes : str, optional
        The same for the ground truth.
    class_shift : int, optional
        A number to add to the detections' class numbers.
    rescale : str, optional
        The network's scale to undo: ``stretched``, ``letterboxed`` or ``padded``, and its size, as in
        ``"letterboxed:640x640"``.
    drop_repeats : bool, default=False
        Count identical detections once.
    class_map : mapping or "in-order", optional
        New names for the detections' classes. With ``"in-order"``, their numbers count the truth's classes from 0.
    join_images : {"id", "name"}, optional
        What the detections' images are joined to the truth's by.
    skip_missing : bool, default=False
        Leave out the images that the detections do not name.
    columns : str, optional
        The role of each column in a table of detections, as in ``"image=1,class=2"``.
    truth_columns : str, optional
        The same for the ground truth.
    as_is : bool, default=False
        Take the boxes as they stand, instead of raising an ``InputError`` where another reading fits far better.

    Returns
    -------
    DetectionResult
        With ``mean`` (a dict of ``map`` and the protocol's other measures), ``per_class`` (a DataFrame), ``notes``,
        ``protocol``, ``shape``, and ``shapes`` (the ``mean`` of each other shape in the files).

    Examples
    --------
    >>> found = [{"boxes": [[50, 50, 60, 60], [0, 0, 10, 10]], "scores": [0.9, 0.8], "labels": [0, 0]}]
    >>> evaluate_detections(found, [{"boxes": [[0, 0, 10, 10]], "labels": [0]}]).mean["map"]
    0.5
    """
    one_iou = 0.5 if iou is None else iou
    settings = DetectionSettings(protocol or "", one_iou, only_that_iou=iou is not None, max_detections=max_detections)
    settings.check()
    renames: dict[str, str] | str | None
    if isinstance(class_map, Mapping):
        renames = {str(old): str(new) for old, new in class_map.items()}
    else:
        renames = class_map
    options = DetectionOptions(
        image_size=image_size,
        boxes=boxes,
        truth_boxes=truth_boxes,
        class_shift=class_shift,
        rescale=rescale,
        drop_repeats=drop_repeats,
        class_map=renames,
        as_is=AsIs(as_is),
        shape=shape,
        sigmas=read_sigmas(sigmas),
        angles=angles,
        join_images=join_images,
        skip_missing=skip_missing,
        columns=columns,
        truth_columns=truth_columns,
    )
    data = read_detection_data(detections, truth, options, images=images, names=names)
    overview = Overview(data, settings)
    ask_about(data, overview.protocol)
    notes = [spelled(note) for note in overview.notes()]

    query = {"protocol": protocol, "iou": iou, "max_detections": max_detections}
    if iou:
        query["iou"] = min(max(iou, 0.05), 0.95)  # the range that the app offers
    summary = partial(Overview, data, settings)
    source = ResultSource(kind="boxes", data=Detectors((data,)), summary=summary, page="detection", query=query)
    return replace(overview.result, notes=notes, shapes=overview.shapes, source=source)
