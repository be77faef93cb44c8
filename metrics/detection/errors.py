"""The six kinds of error of TIDE (Bolya et al., 2020), and the mAP that fixing each alone would gain."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.cancellation import checkpoint
from ..core.memo import memoize
from .data import DetectionData
from .protocols import Protocol
from .ranking import by_falling_score, stable_order
from .verdicts import Nearest, Verdicts, judge, nearest, recall_steps_of

BACKGROUND = 0.1
"""A detection that overlaps no object by more than this lies on nothing."""


class ErrorKind(NamedTuple):
    """How a kind of error is named and explained."""

    title: str
    meaning: str


KINDS = {
    "class": ErrorKind("Wrong class", "The detection is on an object, but names another class."),
    "location": ErrorKind(
        "Localisation error", "The class is right, but the detection overlaps its object too little."
    ),
    "both": ErrorKind("Class and localisation", "The detection partly covers an object of another class."),
    "duplicate": ErrorKind("Duplicate", "A more confident detection had already found the object."),
    "background": ErrorKind("On background", "There is no object under the detection."),
    "missed": ErrorKind("Never detected", "No detection, at any confidence, found the object or came close to it."),
}


@dataclass(frozen=True, eq=False)
class Errors:
    """A detector's errors, by kind."""

    rows: dict[str, Array]
    """For each kind, ranked detections; but for ``missed``, objects."""
    gains: dict[str, float]
    """For each kind, how far mAP would rise if it alone were fixed."""

    @property
    def largest_first(self) -> list[str]:
        """The kinds, by their gain and then by their count."""
        return sorted(KINDS, key=lambda kind: (-np.nan_to_num(self.gains[kind]), -len(self.rows[kind])))


@memoize(keep=2)
def errors(data: DetectionData, protocol: Protocol) -> Errors:
    """Sort the false positives and the missed objects into kinds, under a protocol that has one IoU threshold."""
    verdicts = judge(data, protocol)
    (threshold,) = protocol.ious
    background = min(BACKGROUND, threshold)
    false_positives = np.flatnonzero(verdicts.is_fp)
    near = nearest(data, protocol, false_positives, background)
    is_kind = _classify(near, threshold=threshold, background=background)
    rows = {kind: false_positives[is_this_kind] for kind, is_this_kind in is_kind.items()}

    targets = np.select([is_kind["location"], is_kind["class"]], [near.own, near.other], -1)
    fixable, recovered = _fixable(verdicts, false_positives, targets)
    fixed_label = np.full(len(verdicts.is_fp), -1)
    fixed_label[fixable] = data.truth.label[recovered]
    unfound = np.flatnonzero(verdicts.is_counted & (verdicts.matched_detection < 0))
    rows["missed"] = np.setdiff1d(unfound, recovered)

    def map_after_fixing(detections: Array, totals: Array) -> float:
        return _fixed_map(protocol, verdicts, rows=detections, fixed_label=fixed_label, totals=totals)

    no_detections = np.zeros(0, np.intp)
    fixed_maps = {kind: map_after_fixing(rows[kind], verdicts.totals) for kind in is_kind}
    missed_by_class = np.bincount(data.truth.label[rows["missed"]], minlength=len(data.classes))
    fixed_maps["missed"] = map_after_fixing(no_detections, verdicts.totals - missed_by_class)
    unfixed_map = map_after_fixing(no_detections, verdicts.totals)
    return Errors(
        rows={kind: rows[kind] for kind in KINDS}, gains={kind: fixed_maps[kind] - unfixed_map for kind in KINDS}
    )


def _classify(near: Nearest, *, threshold: float, background: float) -> dict[str, Array]:
    """Return, for each kind of false positive, which of them are of that kind. The first test that holds decides."""
    tests = {
        "location": (near.own_iou >= background) & (near.own_iou <= threshold),
        "class": near.other_iou >= threshold,
        "duplicate": near.taken_iou >= threshold,
        "background": np.maximum(near.own_iou, near.other_iou) <= background,
        "both": np.ones(len(near.own), bool),
    }
    first_passed = np.argmax(list(tests.values()), axis=0)
    return {kind: first_passed == position for position, kind in enumerate(tests)}


def _fixable(verdicts: Verdicts, false_positives: Array, targets: Array) -> tuple[Array, Array]:
    """Return the false positives that a fix would turn into true positives, and the object that each would find.

    ``targets`` has the object that each one nearly found, or -1. An object can be found only once, so it must be one
    that nothing has found, and only the most confident detection on it is fixed.
    """
    hopeful = np.flatnonzero(targets >= 0)
    hopeful = hopeful[verdicts.matched_detection[targets[hopeful]] < 0]
    hopeful = hopeful[by_falling_score(verdicts.ranked.score[false_positives[hopeful]])]
    objects, firsts = np.unique(targets[hopeful], return_index=True)
    return false_positives[hopeful[firsts]], objects


def _fixed_map(protocol: Protocol, verdicts: Verdicts, *, rows: Array, fixed_label: Array, totals: Array) -> float:
    """Return mAP once the false positives ``rows`` are fixed, and each class has ``totals`` objects.

    One that has a ``fixed_label`` becomes a true positive of that class. Any other is dropped.
    """
    checkpoint()
    ranked = verdicts.ranked
    fixed = rows[fixed_label[rows] >= 0]
    is_fp = verdicts.is_fp.copy()
    is_fp[rows] = False
    is_tp = verdicts.is_tp.copy()
    is_tp[fixed] = True
    label = ranked.label.copy()
    label[fixed] = fixed_label[fixed]
    if (label[fixed] != ranked.label[fixed]).any():  # some have changed class, so they must be ranked again
        order = ranked.by_score[stable_order(label[ranked.by_score], len(totals))]
        label = label[order]
        is_tp = is_tp[order]
        is_fp = is_fp[order]

    class_edges = np.searchsorted(label, np.arange(len(totals) + 1)).tolist()
    aps = []
    for (start, end), objects, objects_before in zip(pairwise(class_edges), totals, verdicts.totals, strict=True):
        if objects:
            steps, total_fp = recall_steps_of(is_tp[start:end], is_fp[start:end], objects)
            aps.append(protocol.area.ap(steps, total_fp))
        elif objects_before:  # a class whose objects were all missed stays in the mean
            aps.append(0.0)
    return float(np.mean(aps)) if aps else math.nan
