"""Each detection's verdict at one IoU threshold, and what a false positive lies on."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, run_ends
from ..core.conventions import RecallSteps
from ..core.curve import CountCurve
from ..core.memo import memoize
from .areas import Area, steps_of_hits
from .data import DetectionData
from .matching import match
from .overlaps import overlaps
from .protocols import Protocol
from .ranking import Ranking

RECALLS = (np.arange(1111) + 0.5) / 1111
"""The middles of equal strips, whose number divides by 11 and by 101."""


@dataclass(frozen=True, eq=False)
class Verdicts:
    """The matches at one IoU threshold, for objects of any size."""

    ranked: Ranking
    is_tp: Array
    is_fp: Array
    """For each ranked detection. One that is neither is ignored."""
    matched_truth: Array
    """For each ranked detection, the object that it took, or -1."""
    iou: Array
    """Its overlap with that object."""
    is_counted: Array
    """For each object, whether it counts."""
    matched_detection: Array
    """For each object, the ranked detection that found it; or -1 if none did, or if it does not count."""
    totals: Array
    """For each class, the number of objects that count."""

    def of(self, label: int | None) -> Array:
        """Return the ranked detections of one class, or of all, the most confident first."""
        if label is None:
            return self.ranked.by_score
        part = self.ranked.of_class(label)
        return np.arange(part.start, part.stop)

    def recall_steps(self, label: int) -> tuple[RecallSteps, int]:
        """Return where a class's recall rises, and its number of false positives."""
        part = self.ranked.of_class(label)
        return recall_steps_of(self.is_tp[part], self.is_fp[part], self.totals[label])

    @memoize(keep=2)
    def curve(self, label: int | None) -> CountCurve:
        """Return the curve of one class, or of all pooled, with a point for each distinct confidence."""
        rows = self.of(label)
        rows = rows[(self.is_tp | self.is_fp)[rows]]
        score = self.ranked.score[rows]
        last_of_ties = run_ends(score)
        tp = np.cumsum(self.is_tp[rows])[last_of_ties]
        fp = last_of_ties + 1 - tp
        objects = self.totals.sum() if label is None else self.totals[label]
        return CountCurve(score[last_of_ties], tp, fp, int(objects))

    @memoize()
    def heights(self, area: Area, label: int | None) -> Array:
        """Return, at ``RECALLS``, the top of the area that is a class's AP; or its mean over the classes."""
        labels = self.classes_with_objects
        if label is not None:
            labels = labels[labels == label]
        summed = np.zeros(len(RECALLS))
        for one in labels:
            steps, total_fp = self.recall_steps(one)
            summed += area.heights(steps, total_fp, RECALLS)
        return summed / max(len(labels), 1)

    @cached_property
    def classes_with_objects(self) -> Array:
        return np.flatnonzero(self.totals)

    def is_found_at(self, confidence: float) -> Array:
        """Return which objects a detection of at least this confidence finds."""
        matched = np.flatnonzero(self.matched_detection >= 0)
        is_found = np.zeros(len(self.matched_detection), bool)
        is_found[matched] = self.ranked.score[self.matched_detection[matched]] >= confidence
        return is_found


def recall_steps_of(is_tp: Array, is_fp: Array, objects: int) -> tuple[RecallSteps, int]:
    """From one class's verdicts in rank order, return where its recall rises, and its number of false positives."""
    false_positives = np.flatnonzero(is_fp)
    fp_ahead = np.searchsorted(false_positives, np.flatnonzero(is_tp))
    return steps_of_hits(fp_ahead, objects), len(false_positives)


@memoize(keep=3)
def judge(data: DetectionData, protocol: Protocol) -> Verdicts:
    """Return each detection's verdict under a protocol that has one IoU threshold."""
    matches = match(data, protocol)
    pairs = matches.pairs
    is_counted = matches.is_counted[0]

    matched_truth = np.full(len(matches.is_tp), -1, np.int32)
    matched_truth[pairs.detection] = pairs.truth
    iou = np.zeros(len(matches.is_tp))
    iou[pairs.detection] = pairs.iou
    matched_detection = np.full(len(is_counted), -1)
    matched_detection[pairs.truth] = pairs.detection
    matched_detection[~is_counted] = -1
    return Verdicts(
        ranked=matches.ranked,
        is_tp=(matches.is_tp & 1) != 0,
        is_fp=(matched_truth < 0) & matches.can_be_false[0],
        matched_truth=matched_truth,
        iou=iou,
        is_counted=is_counted,
        matched_detection=matched_detection,
        totals=np.bincount(data.truth.label[is_counted], minlength=len(data.classes)),
    )


class Nearest(NamedTuple):
    """For some detections, the objects that they overlap most, or -1: of their own class, and of any other."""

    own: Array
    own_iou: Array
    other: Array
    other_iou: Array
    taken_iou: Array
    """The highest IoU with an object of their own class that some detection found."""


def nearest(data: DetectionData, protocol: Protocol, rows: Array, min_iou: float = 1e-9) -> Nearest:
    """Return the objects that the ranked detections ``rows`` overlap most. An IoU below ``min_iou`` counts as none."""
    verdicts = judge(data, protocol)
    ranked = verdicts.ranked
    truth = data.truth
    objects = np.flatnonzero(verdicts.is_counted)
    objects = objects[np.isin(truth.image[objects], ranked.image[rows])]
    pairs = overlaps(
        data.geometry,
        detections=data.detections.shapes.take(ranked.rows[rows]),
        detection_group=ranked.image[rows],
        truth=truth.shapes.take(objects),
        truth_group=truth.image[objects],
        min_iou=min_iou,
        truth_area=truth.area[objects],
        rules=protocol.overlap_rules(data.in_pixels),
    )
    pairs = pairs._replace(truth=objects[pairs.truth])

    is_own_class = ranked.label[rows[pairs.detection]] == truth.label[pairs.truth]
    is_taken = verdicts.matched_detection[pairs.truth] >= 0
    own, own_iou = pairs.take(is_own_class).best(len(rows))
    other, other_iou = pairs.take(~is_own_class).best(len(rows))
    _, taken_iou = pairs.take(is_own_class & is_taken).best(len(rows))
    return Nearest(own=own, own_iou=own_iou, other=other, other_iou=other_iou, taken_iou=taken_iou)
