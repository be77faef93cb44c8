"""The six kinds of error of TIDE (Bolya et al., 2020), and the mAP that curing each alone would gain."""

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
from .verdicts import Verdicts, judge, nearest, recall_steps_of

BACKGROUND = 0.1
"""A box that overlaps no object by more than this lies on nothing."""


class ErrorKind(NamedTuple):
    title: str
    meaning: str


KINDS = {
    "class": ErrorKind("Wrong class", "The box is on an object, but names another class."),
    "location": ErrorKind("Loose box", "The class is right, but the box overlaps its object too little."),
    "both": ErrorKind("Wrong class and loose", "The box partly covers an object of another class."),
    "duplicate": ErrorKind("Duplicate", "A more confident detection had already found the object."),
    "background": ErrorKind("On background", "There is no object under the box."),
    "missed": ErrorKind("Missed", "No detection found the object, or came close to it."),
}


@dataclass(frozen=True, eq=False)
class Errors:
    rows: dict[str, Array]
    """For each kind, ranked detections; but for ``missed``, true boxes."""
    gains: dict[str, float]

    @property
    def largest_first(self) -> list[str]:
        return sorted(KINDS, key=lambda kind: (-np.nan_to_num(self.gains[kind]), -len(self.rows[kind])))


@memoize(keep=2)
def errors(boxes: DetectionData, protocol: Protocol) -> Errors:
    """``protocol`` has one IoU."""
    verdicts, (enough,) = judge(boxes, protocol), protocol.ious
    false, little = np.flatnonzero(verdicts.false), min(BACKGROUND, enough)
    near = nearest(boxes, protocol, false, little)
    tests = {  # the first that holds decides
        "location": (near.own_iou >= little) & (near.own_iou <= enough),
        "class": near.other_iou >= enough,
        "duplicate": near.found_iou >= enough,
        "background": np.maximum(near.own_iou, near.other_iou) <= little,
        "both": np.ones(len(false), bool),
    }
    kind = np.argmax(list(tests.values()), axis=0)
    rows = {name: false[kind == place] for place, name in enumerate(tests)}

    # Of the loose boxes and wrong classes on an object that nothing found, only the most confident can be made right.
    aims = np.select([kind == 0, kind == 1], [near.own, near.other], -1)
    aiming = np.flatnonzero(aims >= 0)
    aiming = aiming[verdicts.finder[aims[aiming]] < 0]
    aiming = aiming[by_falling_score(verdicts.ranked.score[false[aiming]])]
    objects, firsts = np.unique(aims[aiming], return_index=True)
    new_label = np.full(len(verdicts.false), -1)
    new_label[false[aiming[firsts]]] = boxes.truth.label[objects]
    rows["missed"] = np.setdiff1d(np.flatnonzero(verdicts.counted & (verdicts.finder < 0)), objects)

    none, missed = false[:0], np.bincount(boxes.truth.label[rows["missed"]], minlength=len(boxes.classes))
    cured = {name: _cured(protocol, verdicts, rows[name], new_label, verdicts.totals) for name in tests}
    cured["missed"] = _cured(protocol, verdicts, none, new_label, verdicts.totals - missed)
    before = _cured(protocol, verdicts, none, new_label, verdicts.totals)
    return Errors({name: rows[name] for name in KINDS}, {name: cured[name] - before for name in KINDS})


def _cured(protocol: Protocol, verdicts: Verdicts, rows: Array, new_label: Array, totals: Array) -> float:
    """mAP once these detections are made right, where they have a new label, and are otherwise dropped."""
    checkpoint()
    label, right, false = verdicts.ranked.label.copy(), verdicts.right.copy(), verdicts.false.copy()
    mended = rows[new_label[rows] >= 0]
    false[rows], right[mended], label[mended] = False, True, new_label[mended]
    if (label[mended] != verdicts.ranked.label[mended]).any():
        order = verdicts.ranked.by_score[stable_order(label[verdicts.ranked.by_score], len(totals))]
        label, right, false = label[order], right[order], false[order]
    parts = pairwise(np.searchsorted(label, np.arange(len(totals) + 1)).tolist())
    aps = [
        protocol.area.ap(*recall_steps_of(right[start:end], false[start:end], total)) if total else 0.0
        for (start, end), total, before in zip(parts, totals, verdicts.totals, strict=True)
        if before
    ]
    return float(np.mean(aps)) if aps else math.nan
