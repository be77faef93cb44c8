"""Which class each object was taken for, at one confidence."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.memo import memoize
from ..present.confusion import NONE, count_pairs
from .data import DetectionData
from .protocols import Protocol
from .verdicts import judge


@dataclass(frozen=True, eq=False)
class Confusion:
    """An entry for each object, and for each detection that lies on none."""

    found: Array
    true: Array
    """The ranked detection and the true box. One of the two may be ``NONE``."""
    said: Array
    actual: Array
    """Their classes."""

    @cached_property
    def cells(self) -> pd.DataFrame:
        return count_pairs(self.actual, self.said)


@memoize(keep=2)
def confusion(boxes: DetectionData, protocol: Protocol, confidence: float) -> Confusion:
    """Right detections keep their objects. False ones are matched again to the rest, whatever their classes."""
    verdicts = judge(boxes, protocol)
    ranked, is_found = verdicts.ranked, verdicts.found_at(confidence)
    false = np.flatnonzero(verdicts.false & (ranked.score >= confidence))
    unfound = np.flatnonzero(verdicts.counted & ~is_found)
    ours, theirs = boxes.found.take(ranked.rows[false]), boxes.truth.take(unfound)
    ours, theirs = replace(ours, label=0 * ours.label), replace(theirs, label=0 * theirs.label)
    again = judge(replace(boxes, classes=[""], truth=theirs, found=ours), replace(protocol, kept=None))

    false = false[again.ranked.rows]
    finder = np.where(is_found, verdicts.finder, NONE)
    finder[unfound[again.finder >= 0]] = false[again.finder[again.finder >= 0]]
    objects, alarms = np.flatnonzero(verdicts.counted), false[again.false]
    found, true = np.append(finder[objects], alarms), np.append(objects, np.full(len(alarms), NONE))
    return Confusion(found, true, np.append(ranked.label, NONE)[found], np.append(boxes.truth.label, NONE)[true])
