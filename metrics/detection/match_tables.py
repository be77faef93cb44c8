"""The matches as tables, with every digit: a row for each detection and missed object, or for each image."""

import json

import numpy as np
import pandas as pd

from ..core.arrays import Array
from .data import DetectionData, Instances
from .errors import errors
from .protocols import Protocol
from .verdicts import Verdicts, judge, nearest


def _is_kept(verdicts: Verdicts, floors: Array | None) -> Array:
    """Return which ranked detections reach their class's threshold. Without thresholds, all do."""
    ranked = verdicts.ranked
    return np.ones(len(ranked.rows), bool) if floors is None else ranked.score >= floors[ranked.label]


def _described(data: DetectionData, instances: Instances) -> pd.DataFrame:
    """Return each instance's image, class and bounds; and any other shape, as COCO's JSON has it."""
    columns = {
        "image": np.array(data.images, object)[instances.image],
        "class": np.array(data.classes, object)[instances.label],
    }
    bounds = instances.shapes.bounds().round(12)  # a corner is a sum, whose last bits are noise
    columns |= dict(zip(("xmin", "ymin", "xmax", "ymax"), bounds, strict=True))
    if data.geometry.key != "box":
        for key, values in data.geometry.as_coco(instances.shapes).items():
            columns[key] = np.array([json.dumps(value) for value in values], object)
    return pd.DataFrame(columns)


def matches_table(data: DetectionData, protocol: Protocol, floors: Array | None = None) -> pd.DataFrame:
    """Return a row for each detection and each missed object, by image, under a protocol that has one IoU threshold.

    A detection below its class's threshold in ``floors`` is ignored, and any object that it found is missed.
    """
    verdicts = judge(data, protocol)
    is_kept = _is_kept(verdicts, floors)
    detections = _detection_rows(data, protocol, is_kept)
    missed = _missed_rows(data, protocol, is_kept)
    table = pd.concat([detections, missed], ignore_index=True)
    table = table.sort_values(["position", "score"], ascending=[True, False], kind="stable", ignore_index=True)
    table["object"] = table["object"].astype("Int64").mask(table["object"] < 0)
    first = ["image", "class", "outcome", "error", "score", "iou", "object", "object_class"]
    return table[[*first, *table.columns.drop([*first, "position"])]]


def _detection_rows(data: DetectionData, protocol: Protocol, is_kept: Array) -> pd.DataFrame:
    verdicts = judge(data, protocol)
    rows = verdicts.ranked.rows
    count = len(data.detections)
    outcome = np.full(count, "ignored", object)
    outcome[rows[verdicts.is_tp & is_kept]] = "TP"
    outcome[rows[verdicts.is_fp & is_kept]] = "FP"
    error = np.full(count, "over the cap", object)
    error[rows] = None
    iou = np.full(count, np.nan)
    iou[rows] = verdicts.iou
    truth = np.full(count, -1)
    truth[rows] = verdicts.matched_truth

    # A false positive gets the object that its kind of error speaks of.
    for kind, ranked_rows in errors(data, protocol).rows.items():
        if kind == "missed":
            continue
        near = nearest(data, protocol, ranked_rows)
        is_other = np.full(len(ranked_rows), kind in ("class", "both"))
        if kind == "background":
            is_other = near.other_iou > near.own_iou
        error[rows[ranked_rows]] = kind
        iou[rows[ranked_rows]] = np.where(is_other, near.other_iou, near.own_iou)
        truth[rows[ranked_rows]] = np.where(is_other, near.other, near.own)
    error[rows[~is_kept]] = "below the threshold"
    class_of_object = np.array([*data.classes, None], object)[np.append(data.truth.label, -1)]  # -1 picks the None
    return _described(data, data.detections).assign(
        position=data.detections.image,
        outcome=outcome,
        error=error,
        score=data.detections.score,
        iou=iou,
        object=truth,
        object_class=class_of_object[truth],
    )


def _missed_rows(data: DetectionData, protocol: Protocol, is_kept: Array) -> pd.DataFrame:
    verdicts = judge(data, protocol)
    is_found = np.append(is_kept, False)[verdicts.matched_detection]  # -1 picks the False
    rows = np.flatnonzero(verdicts.is_counted & ~is_found)
    error = np.full(len(data.truth), "localisation or class", object)
    error[errors(data, protocol).rows["missed"]] = "missed"
    error[verdicts.matched_detection >= 0] = "below the threshold"
    missed = data.truth.take(rows)
    table = _described(data, missed)
    return table.assign(
        position=missed.image,
        outcome="FN",
        error=error[rows],
        score=np.nan,
        iou=np.nan,
        object=rows,
        object_class=table["class"],
    )


def per_image_table(data: DetectionData, protocol: Protocol, floors: Array | None = None) -> pd.DataFrame:
    """Return each image's counts, precision and recall, and then its metadata. ``floors`` is as for the matches."""
    verdicts = judge(data, protocol)
    is_kept = _is_kept(verdicts, floors)
    count = len(data.images)
    objects = np.bincount(data.truth.image[verdicts.is_counted], minlength=count)
    tp = np.bincount(verdicts.ranked.image[verdicts.is_tp & is_kept], minlength=count)
    fp = np.bincount(verdicts.ranked.image[verdicts.is_fp & is_kept], minlength=count)
    table = pd.DataFrame({"objects": objects, "tp": tp, "fp": fp, "fn": objects - tp})
    table["precision"] = table["tp"] / (table["tp"] + table["fp"])
    table["recall"] = table["tp"] / table["objects"]
    for name in data.metadata.columns:
        title = f"{name} (metadata)" if name in (*table.columns, "image") else name
        table[title] = data.metadata.columns.text(name).to_list()
    return table.set_axis(pd.Index(data.images, name="image"))
