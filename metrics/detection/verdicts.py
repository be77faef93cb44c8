"""Each detection's verdict at one IoU, and what a false one lies on."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, run_ends
from ..core.conventions import RecallSteps
from ..core.curve import CountCurve
from ..core.memo import memoize
from .areas import Area
from .data import DetectionData
from .matching import as_measured, match
from .overlaps import overlaps
from .protocols import Protocol
from .ranking import Ranking


@dataclass(frozen=True, eq=False)
class Verdicts:
    ranked: Ranking
    right: Array
    false: Array
    """For each ranked detection. One that is neither is ignored."""
    took: Array
    """The true box that it took, or -1."""
    iou: Array
    """Its overlap with that box."""
    counted: Array
    finder: Array
    """For each true box: whether it counts, and the ranked detection that found it, or -1."""
    totals: Array
    """The objects of each class."""

    def of(self, label: int | None) -> Array:
        """Ranked detections, most confident first: of one class, or of all."""
        return self.ranked.by_score if label is None else np.arange(*self.ranked.edges[label : label + 2])

    def recall_steps(self, label: int) -> tuple[RecallSteps, int]:
        """Where a class's recall rises, and all its false alarms."""
        part = slice(*self.ranked.edges[label : label + 2])
        return recall_steps_of(self.right[part], self.false[part], self.totals[label])

    @memoize(keep=2)
    def curve(self, label: int | None) -> CountCurve:
        """With a point for each confidence that can be chosen, and so with equal scores together."""
        rows = self.of(label)
        rows = rows[(self.right | self.false)[rows]]
        score, tp = self.ranked.score[rows], np.cumsum(self.right[rows])
        ends = run_ends(score)
        total = self.totals.sum() if label is None else self.totals[label]
        return CountCurve(score[ends], tp[ends], ends + 1 - tp[ends], int(total))

    @memoize()
    def heights(self, area: Area, label: int | None) -> Array:
        """At ``RECALLS``, the top of the area that is a class's AP, or the mean over classes."""
        labels = self.defined if label is None else self.defined[self.defined == label]
        return sum((area.heights(*self.recall_steps(one), RECALLS) for one in labels), 0 * RECALLS) / max(
            len(labels), 1
        )

    @cached_property
    def defined(self) -> Array:
        """The classes that have objects."""
        return np.flatnonzero(self.totals)

    def found_at(self, confidence: float) -> Array:
        """Which true boxes a detection of at least this confidence finds."""
        found = self.finder >= 0
        found[found] = self.ranked.score[self.finder[found]] >= confidence
        return found


RECALLS = (np.arange(1111) + 0.5) / 1111
"""The middles of equal strips, whose number divides by 11 and by 101."""


def recall_steps_of(right: Array, false: Array, total: int) -> tuple[RecallSteps, int]:
    alarms = np.flatnonzero(false)
    fp = np.searchsorted(alarms, np.flatnonzero(right))
    return RecallSteps(np.arange(1, len(fp) + 1), fp, fp, total), len(alarms)


@memoize(keep=3)
def judge(boxes: DetectionData, protocol: Protocol) -> Verdicts:
    """``protocol`` has one IoU."""
    matches = match(boxes, protocol)
    taken, counted, count = matches.taken, matches.counted[0], len(matches.right)
    took, iou, finder = np.full(count, -1, np.int32), np.zeros(count), np.full(len(counted), -1)
    took[taken.found], iou[taken.found] = taken.true, taken.iou
    finder[taken.true] = taken.found
    finder[~counted] = -1
    totals = np.bincount(boxes.truth.label[counted], minlength=len(boxes.classes))
    return Verdicts(matches.ranked, matches.right & 1 != 0, took < 0, took, iou, counted, finder, totals)


class Nearest(NamedTuple):
    """For some detections, the objects that they overlap most, or -1: of their own class, and of any other."""

    own: Array
    own_iou: Array
    other: Array
    other_iou: Array
    found_iou: Array
    """The highest IoU with an object of their own class that some detection found."""


def nearest(boxes: DetectionData, protocol: Protocol, rows: Array, least: float = 1e-9) -> Nearest:
    """``rows`` are ranked detections. Overlaps below ``least`` count as none."""
    verdicts, truth = judge(boxes, protocol), boxes.truth
    ranked, objects = verdicts.ranked, np.flatnonzero(verdicts.counted)
    objects = objects[np.isin(truth.image[objects], ranked.image[rows])]
    ours, theirs = boxes.found.box.take(ranked.rows[rows], 1), truth.box.take(objects, 1)
    ours, theirs = as_measured(boxes, protocol, ours), as_measured(boxes, protocol, theirs)
    pairs = overlaps(ours, ranked.image[rows], theirs, truth.image[objects], least)
    pairs = pairs._replace(true=objects[pairs.true])
    own = ranked.label[rows[pairs.found]] == truth.label[pairs.true]
    found = pairs.take(own & (verdicts.finder[pairs.true] >= 0))
    return Nearest(*pairs.take(own).best(len(rows)), *pairs.take(~own).best(len(rows)), found.best(len(rows))[1])
