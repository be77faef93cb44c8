"""A picture with its boxes judged, and each verdict's reason in words."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError, quoted
from ..core.memo import memoize
from ..core.thresholds import Rule, choose
from ..present.summary import Mark, Scene
from .data import DetectionData
from .protocols import PROTOCOLS, Protocol
from .verdicts import judge, nearest

_MOST = 100
"""Detections, and objects, that are drawn on one picture."""
SIGNS = {"right": "✓", "false": "✗", "ignored": "–"}


class Reason(NamedTuple):
    verdict: Literal["right", "false", "ignored"]
    iou: float
    """With the object that it took, or else with the nearest of its class."""
    why: str
    true: int
    """The true box that the reason speaks of, or -1."""


def score_text(score: float) -> str:
    return f"{score:.2f}" if 0.01 <= abs(score) < 100 else f"{score:.3g}"


def iou_text(iou: float) -> str:
    """Rounded down, so that one which falls short of a threshold never looks equal to it."""
    return f"{np.floor(iou * 100 + 1e-9) / 100:.2f}"


def reasons(boxes: DetectionData, protocol: Protocol, rows: Array) -> Iterator[Reason]:
    """For these ranked detections."""
    verdicts, (enough,) = judge(boxes, protocol), protocol.ious
    for row, own, own_iou, other, other_iou, _ in zip(rows, *nearest(boxes, protocol, rows), strict=True):
        name, took = quoted(boxes.classes[verdicts.ranked.label[row]]), verdicts.took[row]
        another = quoted(boxes.classes[boxes.truth.label[other]]) if other >= 0 else ""
        if verdicts.right[row]:
            yield Reason("right", verdicts.iou[row], f"It finds an object of the class {name}.", took)
        elif took >= 0:
            what = "a crowd" if boxes.truth.crowd[took] else "a difficult object"
            yield Reason("ignored", verdicts.iou[row], f"It lies on {what}, so it counts neither way.", took)
        elif own_iou >= enough:
            also = f" It also lies on {another}." if other_iou >= enough else ""
            yield Reason("false", own_iou, f"An earlier detection had found its object.{also}", own)
        elif other_iou >= enough and own_iou < 0.1:
            yield Reason("false", own_iou, f"It lies on {another}, with an IoU of {iou_text(other_iou)}.", other)
        elif own_iou >= 0.1 or own_iou > other_iou:
            yield Reason("false", own_iou, f"It overlaps the nearest {name} by less than {enough:g}.", own)
        elif other_iou > 0.1:
            yield Reason("false", own_iou, f"It partly covers {another}, with an IoU of {iou_text(other_iou)}.", other)
        else:
            yield Reason("false", own_iou, "There is no object under it.", -1)


class Highlight(NamedTuple):
    """A picture, and what stands out on it: a ranked detection, a true box, or a class."""

    image: int
    found: int = -1
    true: int = -1
    label: int | None = None


def _frame(boxes: DetectionData, image: int, box: Array) -> tuple[Array, float]:
    """What the boxes' numbers run to, and the picture's aspect. Without a size, the frame just holds every box."""
    size = boxes.size(image)
    reach = size or 1.04 * (box[:2] + box[2:]).max(axis=1, initial=1)
    aspect = reach[0] / reach[1] if size or boxes.in_pixels else 4 / 3
    return np.tile(reach if boxes.in_pixels else (1, 1), 2), float(np.clip(aspect, 0.1, 10))


def scene(boxes: DetectionData, protocol: Protocol, confidence: float, spot: Highlight, side: int = 720) -> Scene:
    """The detections of at least this confidence, and any that the spot is about."""
    verdicts, truth, name = judge(boxes, protocol), boxes.truth, boxes.images[spot.image]
    ranked, is_found = verdicts.ranked, verdicts.found_at(confidence)
    every, objects = np.flatnonzero(ranked.image == spot.image), np.flatnonzero(truth.image == spot.image)
    scale, aspect = _frame(
        boxes, spot.image, np.hstack([boxes.found.box[:, ranked.rows[every]], truth.box[:, objects]])
    )
    kept = every[(ranked.score[every] >= confidence) | (every == spot.found)]
    rows = kept[np.lexsort((-ranked.score[kept], kept != spot.found))][:_MOST]
    told = dict(zip(rows.tolist(), reasons(boxes, protocol, rows), strict=True))
    subject = spot.true if spot.true >= 0 or spot.found < 0 else told[spot.found].true

    def is_faint(is_subject: bool, label: int) -> bool:
        return not is_subject if max(spot.found, spot.true) >= 0 else spot.label not in (None, label)

    marks, caption = [], ""
    for row, (verdict, iou, why, _) in told.items():
        label, is_subject = ranked.label[row], row == spot.found
        tag = f"{SIGNS[verdict]} {boxes.classes[label]} {score_text(ranked.score[row])}"
        words = f"{tag}, IoU {iou_text(iou)}: {verdict}. {why}"
        place = tuple(boxes.found.box[:, ranked.rows[row]] / scale)
        marks.append(Mark(place, verdict, tag, words, is_faint(is_subject, label)))
        caption = words if is_subject else caption
    for true in objects[np.argsort(objects != subject, kind="stable")][:_MOST].tolist():
        label, place = truth.label[true], tuple(truth.box[:, true] / scale)
        faint, called = is_faint(true == subject, label), boxes.classes[label]
        if not verdicts.counted[true]:
            what = "crowd" if truth.crowd[true] else "difficult"
            marks.append(Mark(place, "ignored", f"– {called}, {what}", f"– {called}: {what}, so not counted.", faint))
        elif is_found[true] or verdicts.finder[true] in told:
            marks.append(Mark(place, "object", "", f"{called}: an object, found.", faint))
        else:
            weak = ranked.score[verdicts.finder[true]] if verdicts.finder[true] >= 0 else None
            how = "missed" if weak is None else f"missed here, but found at a confidence of {score_text(weak)}"
            marks.append(Mark(place, "missed", f"? missed {called}", f"? {called}: an object, {how}.", faint))
            caption = caption or (marks[-1].words if true == subject else "")

    right, false = (int(flags[kept].sum()) for flags in (verdicts.right, verdicts.false))
    caption = caption or f"{right:,} right, {false:,} false, {verdicts.counted[objects].sum() - right:,} missed."
    caption += f" Only {_MOST} of each side's boxes are drawn." if max(len(kept), len(objects)) > _MOST else ""
    try:
        return Scene(
            name, caption, aspect, marks, boxes.image_store.thumbnail(name, side) if name in boxes.image_store else ""
        )
    except InputError as error:
        return Scene(name, f"{caption} {error.note}", aspect, marks)


def mistakes_by_picture(boxes: DetectionData, protocol: Protocol, confidence: float) -> tuple[Array, Array, Array]:
    """How many are right, false and missed on each."""
    verdicts = judge(boxes, protocol)
    false = verdicts.ranked.image[verdicts.false & (verdicts.ranked.score >= confidence)]
    images = boxes.truth.image[verdicts.found_at(confidence)], false, boxes.truth.image[verdicts.counted]
    right, false, objects = (np.bincount(some, minlength=len(boxes.images)) for some in images)
    return right, false, objects - right


@memoize(keep=1)
def telling_order(boxes: DetectionData) -> Array:
    """Pictures, those first that show every verdict among few boxes. No setting changes it, so a picture stays put."""
    protocol = PROTOCOLS["coco"].at(0.5)
    confidence = choose(judge(boxes, protocol).curve(None), Rule()).point.threshold
    counts = np.array(mistakes_by_picture(boxes, protocol, confidence))
    shown = np.array(
        [name in boxes.image_store for name in boxes.images] if boxes.image_store.files else [False] * counts.shape[1]
    )
    clutter = np.abs(counts[0] - 3) + 2 * counts[1] + 2 * counts[2]
    return np.lexsort((clutter, -(counts > 0).sum(axis=0), ~shown.astype(bool)))
