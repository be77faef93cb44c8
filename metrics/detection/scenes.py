"""An image with its detections judged, and each verdict's reason in words."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError
from ..core.memo import memoize
from ..core.text import quoted
from ..core.thresholds import Rule, choose
from ..present.blocks import Mark, Scene
from ..present.drawing import Drawing
from .data import DetectionData
from .errors import BACKGROUND
from .protocols import Protocol, protocol_for, usual_protocols
from .verdicts import Nearest, judge, nearest

_MOST_DRAWN = 100
"""Detections, and objects, that are drawn on one image."""
_CLOSE_UP_ASPECT = 4 / 3
SIGNS = {"right": "✓", "false": "✗", "ignored": "–"}
VERDICT_TITLES = {"right": "TP", "false": "FP", "ignored": "ignored"}


class Reason(NamedTuple):
    """A detection's verdict, and why it got it."""

    verdict: Literal["right", "false", "ignored"]
    iou: float
    """With the object that it took, or else with the nearest of its class."""
    why: str
    truth: int
    """The object that the reason speaks of, or -1."""


def score_text(score: float) -> str:
    """Return a confidence with two decimals, or with three digits if it is very small or very large."""
    return f"{score:.2f}" if 0.01 <= abs(score) < 100 else f"{score:.3g}"


def iou_text(iou: float) -> str:
    """Return an IoU with two decimals, rounded down so that one short of a threshold never looks equal to it."""
    return f"{np.floor(iou * 100 + 1e-9) / 100:.2f}"


def reasons(data: DetectionData, protocol: Protocol, rows: Array) -> Iterator[Reason]:
    """Yield the verdict of each of the ranked detections ``rows``, under a protocol that has one IoU threshold."""
    verdicts = judge(data, protocol)
    near = nearest(data, protocol, rows)
    for position, row in enumerate(rows):
        name = quoted(data.classes[verdicts.ranked.label[row]])
        matched = verdicts.matched_truth[row]
        if verdicts.is_tp[row]:
            yield Reason("right", verdicts.iou[row], f"It finds an object of the class {name}.", matched)
        elif matched >= 0:
            what = {
                "crowd": "a crowd",
                "difficult": "a difficult object",
                "no keypoints": "an object without keypoints",
            }
            why = f"It lies on {what[_why_uncounted(data, matched)]}, so it counts neither way."
            yield Reason("ignored", verdicts.iou[row], why, matched)
        elif not verdicts.is_fp[row]:
            why = f"Not every {name} on this image was labelled, so it counts neither way."
            yield Reason("ignored", near.own_iou[position], why, -1)
        else:
            why, truth = _why_false(data, near, position, name=name, protocol=protocol)
            yield Reason("false", near.own_iou[position], why, truth)


def _why_uncounted(data: DetectionData, row: int) -> str:
    """Return, in a word or two, why an object does not count."""
    if data.truth.crowd[row]:
        return "crowd"
    if data.truth.shapes.take(np.array([row])).is_unlabelled()[0]:
        return "no keypoints"
    return "difficult"


def _why_false(data: DetectionData, near: Nearest, position: int, *, name: str, protocol: Protocol) -> tuple[str, int]:
    """Return why the detection at ``position`` of ``near`` is a false positive, and the object concerned or -1."""
    (threshold,) = protocol.ious
    own = near.own[position]
    own_iou = near.own_iou[position]
    other = near.other[position]
    other_iou = near.other_iou[position]
    other_name = quoted(data.classes[data.truth.label[other]]) if other >= 0 else ""
    if own_iou >= threshold:
        also = f" It also lies on {other_name}." if other_iou >= threshold else ""
        return f"An earlier detection had found its object.{also}", own
    if other_iou >= threshold and own_iou < BACKGROUND:
        return f"It lies on {other_name}, with an {protocol.overlap} of {iou_text(other_iou)}.", other
    if own_iou >= BACKGROUND or own_iou > other_iou:
        return f"It overlaps the nearest {name} by less than {threshold:g}.", own
    if other_iou > BACKGROUND:
        return f"It partly covers {other_name}, with an {protocol.overlap} of {iou_text(other_iou)}.", other
    return "There is no object under it.", -1


class Highlight(NamedTuple):
    """An image, and what stands out on it: a ranked detection, an object, or a class."""

    image: int
    detection: int = -1
    truth: int = -1
    label: int | None = None

    def fades(self, label: int, is_subject: bool) -> bool:
        """Return whether an instance of this class is drawn faintly. ``is_subject`` if it is one that stands out."""
        if self.detection >= 0 or self.truth >= 0:
            return not is_subject
        return self.label is not None and self.label != label


def scene(
    data: DetectionData,
    protocol: Protocol,
    confidence: float,
    highlight: Highlight,
    side: int = 720,
    most: int = _MOST_DRAWN,
) -> Scene:
    """Return an image with its objects, its detections of at least this confidence, and any that is highlighted.

    ``side`` is the size of its thumbnail in pixels, or 0 for none. Up to ``most`` shapes of each side are drawn.
    """
    painter = _Painter(data, protocol, confidence, highlight, most)
    detection_marks = painter.detection_marks()
    object_marks = painter.object_marks()
    marks = [*detection_marks.values(), *object_marks.values()]

    subject = object_marks.get(painter.subject)
    if highlight.detection in detection_marks:
        caption = detection_marks[highlight.detection].words
    elif subject is not None and subject.kind == "missed":
        caption = subject.words
    else:
        caption = painter.tally()
    if max(len(painter.kept), len(painter.objects)) > most:
        caption += f" Only {most:,} of each side are drawn."

    name = data.images[highlight.image]
    thumbnail = ""
    try:
        if side and name in data.image_store:
            thumbnail = data.image_store.thumbnail(name, side)
    except InputError as error:
        caption += f" {error.note}"
    return Scene(title=name, caption=caption, aspect=painter.aspect, marks=marks, thumbnail=thumbnail)


def close_up(data: DetectionData, whole: Scene, image: int) -> Scene:
    """Return the part of a scene that lies around what stands out in it, with that part of its image."""
    boxes = np.array([mark.box for mark in whole.marks if not mark.faint] or [(0, 0, 1, 1)])
    low = boxes[:, :2].min(axis=0)
    high = (boxes[:, :2] + boxes[:, 2:]).max(axis=0)
    # Each window has the same shape on screen, so that cards line up. It may reach beyond the image's edge.
    shape = np.array([_CLOSE_UP_ASPECT / whole.aspect, 1])
    extent = shape * min(max(((high - low) / shape).max() * 2.2, 0.12), (1 / shape).max())
    corner = np.clip(
        (low + high - extent) / 2, np.minimum(0, (1 - extent) / 2), np.maximum(1 - extent, (1 - extent) / 2)
    )
    left, top = corner.tolist()
    width, height = extent.tolist()

    marks = []
    for mark in whole.marks:
        box, strokes = Drawing(mark.box, mark.strokes).moved(-left, -top).in_shares_of(width, height)
        if box[0] < 1 and box[1] < 1 and box[0] + box[2] > 0 and box[1] + box[3] > 0:
            marks.append(mark._replace(box=box, strokes=strokes))
    thumbnail = ""
    with suppress(InputError):  # the shapes can be judged on a blank frame too
        if data.images[image] in data.image_store:
            thumbnail = data.image_store.thumbnail(data.images[image], 480, (left, top, left + width, top + height))
    return whole._replace(aspect=_CLOSE_UP_ASPECT, marks=marks, thumbnail=thumbnail)


class _Painter:
    """Makes the marks of one image. Where there are too many, those that are highlighted come first."""

    def __init__(
        self, data: DetectionData, protocol: Protocol, confidence: float, highlight: Highlight, most: int
    ) -> None:
        self.most = most
        self.data = data
        self.highlight = highlight
        self.overlap = protocol.overlap
        self.verdicts = judge(data, protocol)
        self.is_found = self.verdicts.is_found_at(confidence)
        ranked = self.verdicts.ranked
        detections = np.flatnonzero(ranked.image == highlight.image)
        self.objects = np.flatnonzero(data.truth.image == highlight.image)
        self.frame, self.aspect = _frame(
            data, highlight.image, detection_rows=ranked.rows[detections], truth_rows=self.objects
        )

        self.kept = detections[(ranked.score[detections] >= confidence) | (detections == highlight.detection)]
        order = np.lexsort((-ranked.score[self.kept], self.kept != highlight.detection))
        drawn = self.kept[order][:most]
        self.reasons = dict(zip(drawn.tolist(), reasons(data, protocol, drawn), strict=True))

    @property
    def subject(self) -> int:
        """The object that stands out, or -1: the highlighted one, or that of the highlighted detection's reason."""
        if self.highlight.truth < 0 and self.highlight.detection >= 0:
            return self.reasons[self.highlight.detection].truth
        return self.highlight.truth

    def detection_marks(self) -> dict[int, Mark]:
        """Return the mark of each ranked detection that is drawn."""
        ranked = self.verdicts.ranked
        marks = {}
        for row, reason in self.reasons.items():
            label = ranked.label[row]
            tag = f"{SIGNS[reason.verdict]} {self.data.classes[label]} {score_text(ranked.score[row])}"
            overlap = f", {self.overlap} {iou_text(reason.iou)}" if reason.iou > 0 else ""  # with its own class
            words = f"{tag}{overlap}: {VERDICT_TITLES[reason.verdict]}. {reason.why}"
            is_faint = self.highlight.fades(label, is_subject=row == self.highlight.detection)
            box, strokes = self.data.detections.shapes.drawing(ranked.rows[row]).in_shares_of(*self.frame)
            marks[row] = Mark(box=box, strokes=strokes, kind=reason.verdict, tag=tag, words=words, faint=is_faint)
        return marks

    def object_marks(self) -> dict[int, Mark]:
        """Return the mark of each object that is drawn."""
        truth = self.data.truth
        subject_first = self.objects[np.argsort(self.objects != self.subject, kind="stable")]
        marks = {}
        for row in subject_first[: self.most].tolist():
            kind, tag, words = self._describe_object(row)
            is_faint = self.highlight.fades(truth.label[row], is_subject=row == self.subject)
            box, strokes = truth.shapes.drawing(row).in_shares_of(*self.frame)
            marks[row] = Mark(box=box, strokes=strokes, kind=kind, tag=tag, words=words, faint=is_faint)
        return marks

    def _describe_object(self, row: int) -> tuple[Literal["ignored", "object", "missed"], str, str]:
        """Return an object's kind of mark, its tag and its words."""
        name = self.data.classes[self.data.truth.label[row]]
        detection = self.verdicts.matched_detection[row]
        if not self.verdicts.is_counted[row]:
            what = _why_uncounted(self.data, row)
            return "ignored", f"– {name}, {what}", f"– {name}: {what}, so not counted."
        if self.is_found[row] or detection in self.reasons:
            return "object", "", f"{name}: an object, found."
        how = "missed"
        if detection >= 0:
            how = f"missed here, but found at a confidence of {score_text(self.verdicts.ranked.score[detection])}"
        return "missed", f"FN {name}", f"{name}: FN, an object that is {how}."

    def tally(self) -> str:
        """Return the image's counts, as a caption."""
        tp = int(self.verdicts.is_tp[self.kept].sum())
        fp = int(self.verdicts.is_fp[self.kept].sum())
        fn = self.verdicts.is_counted[self.objects].sum() - tp
        return f"{tp:,} TP, {fp:,} FP, {fn:,} FN."


def _frame(
    data: DetectionData, image: int, *, detection_rows: Array, truth_rows: Array
) -> tuple[tuple[float, float], float]:
    """Return an image's width and height in the units of its shapes, and the aspect at which it is drawn.

    Where its size is unknown, the frame just holds the given shapes.
    """
    size = data.size(image)
    if size is None and not data.in_pixels:
        return (1, 1), 4 / 3
    if size is None:
        detection_bounds = data.detections.shapes.take(detection_rows).bounds()
        true_bounds = data.truth.shapes.take(truth_rows).bounds()
        far_corners = np.hstack([detection_bounds, true_bounds])[2:]
        width, height = 1.04 * far_corners.max(axis=1, initial=1)
    else:
        width, height = size
    frame = (width, height) if data.in_pixels else (1, 1)
    return frame, float(np.clip(width / height, 0.1, 10))


class ImageCounts(NamedTuple):
    """The true positives, false positives and missed objects of each image."""

    tp: Array
    fp: Array
    fn: Array


def counts_by_image(data: DetectionData, protocol: Protocol, confidence: float) -> ImageCounts:
    """Return each image's counts, among the detections of at least this confidence."""
    verdicts = judge(data, protocol)
    ranked = verdicts.ranked
    image_count = len(data.images)
    tp = np.bincount(data.truth.image[verdicts.is_found_at(confidence)], minlength=image_count)
    fp = np.bincount(ranked.image[verdicts.is_fp & (ranked.score >= confidence)], minlength=image_count)
    objects = np.bincount(data.truth.image[verdicts.is_counted], minlength=image_count)
    return ImageCounts(tp=tp, fp=fp, fn=objects - tp)


@memoize(keep=1)
def telling_order(data: DetectionData) -> Array:
    """Return the images, with those first that show every verdict among few shapes.

    No setting changes the order, so the image on screen stays put.
    """
    protocol = protocol_for(data, usual_protocols(data)[0]).at(0.5)
    confidence = choose(judge(data, protocol).curve(None), Rule()).point.threshold
    counts = counts_by_image(data, protocol, confidence)
    has_file = np.zeros(len(data.images), bool)
    if data.image_store.files:
        has_file[:] = [name in data.image_store for name in data.images]
    verdicts_shown = np.count_nonzero(counts, axis=0)
    clutter = np.abs(counts.tp - 3) + 2 * counts.fp + 2 * counts.fn
    return np.lexsort((clutter, -verdicts_shown, ~has_file))
