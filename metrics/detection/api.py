"""The Python entry point for detection."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np

from ..core.doubts import AsIs
from ..core.errors import InputError, check_choice
from ..core.limits import MOST_MODELS
from ..core.notes import spelled
from ..present.result import ResultSource, source_of
from ..present.summary import CombinedSummary
from ..scores.deciding import ModelComparison
from .advice import ask_about
from .data import Detectors
from .evaluation import DetectionResult
from .join.coverage import on_shared_images
from .join.metadata import with_metadata
from .loading import Names, read_detection_data, read_metadata, read_sigmas
from .match_tables import matches_table, per_image_table
from .options import DetectionOptions
from .protocols import sides_of
from .scope import Scope, as_texts, in_scope, merge_entries
from .summary.base import DetectionSettings
from .summary.comparison import DetectorComparison
from .summary.further import further_questions
from .summary.overview import Overview
from .thresholds import policy_of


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
    metadata: object = None,
    where: str | Sequence[str] | None = None,
    by: str | None = None,
    unit: str | None = None,
    sizes: Sequence[float] | None = None,
    merge: Mapping[str, Sequence[str]] | None = None,
    ignore_class: str | Sequence[str] | None = None,
    class_agnostic: bool = False,
    at: float | None = None,
    beta: float | None = None,
    precision: float | None = None,
    recall: float | None = None,
    alerts: float | None = None,
    costs: tuple[float, float] | None = None,
    per_class: bool = False,
    choose_on: str | Sequence[str] | None = None,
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
    metadata : path or DataFrame, optional
        A row for each image, with its name and anything that is known about it.
    where : str or sequence of str, optional
        Conditions on the metadata that an image must meet, such as ``"altitude>=110"``.
    by : str, optional
        A column of the metadata, each of whose slices is scored too.
    unit : str, optional
        The column whose values were sampled, such as videos; or ``"none"``, for each image on its own.
    sizes : sequence of float, optional
        The sides in pixels that divide your own size ranges, such as ``(16, 32)``.
    merge : mapping, optional
        Classes to score as one, on both sides, as in ``{"Vehicle": ["Car", "Van"]}``.
    ignore_class : str or sequence of str, optional
        Classes to leave out of both sides.
    class_agnostic : bool, default=False
        Score all classes as one.
    at : float, optional
        A confidence threshold to judge.
    beta : float, optional
        Choose the threshold with the best F-beta.
    precision : float, optional
        Choose the threshold with the most recall at this precision.
    recall : float, optional
        Choose the threshold with the most precision at this recall.
    alerts : float, optional
        Choose the threshold that finds the most with this many detections.
    costs : (float, float), optional
        Choose the threshold with the lowest cost, given that of a false positive and that of a miss.
    per_class : bool, default=False
        Choose a threshold for each class. Without a rule, it is that of the best F1.
    choose_on : str or sequence of str, optional
        Conditions for the images that choose the thresholds. The others confirm them. By default a split in the
        metadata does this, or else cross-validation.

    Returns
    -------
    DetectionResult
        With ``mean`` (a dict of ``map`` and the protocol's other measures), ``per_class`` (a DataFrame), ``notes``,
        ``matches`` and ``per_image`` (DataFrames); and as asked, ``groups``, ``sizes`` and ``thresholds``.

    Examples
    --------
    >>> found = [{"boxes": [[50, 50, 60, 60], [0, 0, 10, 10]], "scores": [0.9, 0.8], "labels": [0, 0]}]
    >>> evaluate_detections(found, [{"boxes": [[0, 0, 10, 10]], "labels": [0]}]).mean["map"]
    0.5
    """
    one_iou = 0.5 if iou is None else iou
    settings = DetectionSettings(protocol or "", one_iou, only_that_iou=iou is not None, max_detections=max_detections)
    sides = () if sizes is None else sides_of(",".join(map(str, np.ravel(sizes).tolist())))
    settings = replace(settings, by=str(by or ""), sizes=sides, cross_validate=not as_is)
    policy = policy_of(at, (beta, precision, recall, alerts, costs), per_class, as_texts(choose_on))
    settings = settings.under(policy)
    settings.check()
    scope = Scope(
        where=as_texts(where),
        merge=merge_entries(merge),
        ignore=as_texts(ignore_class),
        class_agnostic=class_agnostic,
        unit=unit or "",
        as_is=as_is,
    )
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
        class_agnostic=class_agnostic,
    )
    data = read_detection_data(detections, truth, options, images=images, names=names)
    if metadata is not None:
        data = with_metadata(data, *read_metadata(metadata))
    (data,) = in_scope(Detectors((data,)), scope).models
    overview = Overview(data, settings)
    ask_about(data, overview.protocol)
    more = CombinedSummary(*further_questions(data, settings, has_policy=policy is not None)).numbers()
    more.pop("rule", None)
    notes = [spelled(note) for note in overview.notes()]

    query = {"protocol": protocol, "iou": iou, "max_detections": max_detections}
    if iou:
        query["iou"] = min(max(iou, 0.05), 0.95)  # the range that the app offers
    judged = (data, overview.single, overview.thresholds.floors(data) if policy else None)
    source = ResultSource(
        kind="boxes",
        data=Detectors((data,)),
        summary=partial(Overview, data, settings),
        page="detection",
        query=query,
        tables={"matches": partial(matches_table, *judged), "per_image": partial(per_image_table, *judged)},
    )
    return replace(overview.result, notes=notes, shapes=overview.shapes, source=source, **more)


def compare_detectors(
    detections: Mapping[str, object], truth: object, *, baseline: str | None = None, **options: Any
) -> ModelComparison:
    """Compare several detectors with a baseline, in mAP and class by class, on the same resamples of the images.

    Parameters
    ----------
    detections : mapping
        Each detector's name, and its detections in any form that ``evaluate_detections`` takes.
    truth : path, dict, list or DataFrame
        The ground truth.
    baseline : str, optional
        The name of the detector to compare with. By default, the first.
    **options : dict
        Those of ``evaluate_detections``.

    Returns
    -------
    ModelComparison
        With each detector's mAP in ``ap``. Each entry of ``comparison`` has ``per_class`` too: by class, a
        ``difference``, an ``interval`` and an ``outcome``. Those intervals allow for the number of classes.

    Examples
    --------
    >>> truth = [{"boxes": [[0, 0, 10, 10]], "labels": [0]}] * 20
    >>> right = [{"boxes": [[0, 0, 10, 10]], "labels": [0], "scores": [0.9]}] * 20
    >>> worse = [{"boxes": [[0, 0, 10, 7]], "labels": [0], "scores": [0.9]}] * 20
    >>> compare_detectors({"old": right, "new": worse}, truth).comparison[0]["per_class"]["0"]["outcome"]
    'worse'
    """
    if not isinstance(detections, Mapping) or not 2 <= len(detections) <= MOST_MODELS:
        raise InputError(f"Give from 2 to {MOST_MODELS} detectors, as a dict of their names and detections.")
    names = [str(name) for name in detections]
    check_choice(names[0] if baseline is None else str(baseline), names, "baseline")
    sources = [source_of(evaluate_detections(one, truth, **options)) for one in detections.values()]
    models = [replace(source.data.models[0], name=name) for name, source in zip(names, sources, strict=True)]
    if options.get("skip_missing"):
        models = on_shared_images(models)
    detectors = Detectors(tuple(models)).in_shape(models[0].geometry.key)
    settings = cast(Overview, sources[0].summary()).settings
    summary = partial(DetectorComparison, detectors, settings, "" if baseline is None else str(baseline))
    compared = summary()
    resamples = compared.comparison
    query = {**sources[0].query, "baseline": compared.baseline, "kind": "detection"}
    return ModelComparison(
        ap={name: resamples.value(name) for name in resamples.ranked},
        interval=resamples.intervals,
        comparison=compared.numbers()["comparison"],
        notes=[spelled(note) for note in compared.notes()],
        source=ResultSource(kind="boxes", data=detectors, summary=summary, page="compare", query=query),
    )
