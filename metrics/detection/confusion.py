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
from .verdicts import Verdicts, judge


@dataclass(frozen=True, eq=False)
class Confusion:
    """An entry for each object, and for each detection that lies on none."""

    detection: Array
    truth: Array
    """The ranked detection and the object. One of the two may be ``NONE``."""
    predicted: Array
    actual: Array
    """Their classes."""

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The number of entries for each pair of classes."""
        return count_pairs(self.actual, self.predicted)


@memoize(keep=2)
def confusion(data: DetectionData, protocol: Protocol, confidence: float) -> Confusion:
    """Pair the objects with the detections of at least this confidence, and return each pair's classes.

    True positives keep their objects. False positives are matched again to the rest, whatever their classes.
    """
    verdicts = judge(data, protocol)
    ranked = verdicts.ranked
    is_found = verdicts.is_found_at(confidence)
    false_positives = np.flatnonzero(verdicts.is_fp & (ranked.score >= confidence))
    unfound = np.flatnonzero(verdicts.is_counted & ~is_found)
    again = _judge_as_one_class(data, protocol, detection_rows=ranked.rows[false_positives], truth_rows=unfound)
    false_positives = false_positives[again.ranked.rows]  # into the order of the second ranking

    matched_detection = np.where(is_found, verdicts.matched_detection, NONE)
    is_confused = again.matched_detection >= 0
    matched_detection[unfound[is_confused]] = false_positives[again.matched_detection[is_confused]]

    objects = np.flatnonzero(verdicts.is_counted)
    on_background = false_positives[again.is_fp]
    detection = np.append(matched_detection[objects], on_background)
    truth = np.append(objects, np.full(len(on_background), NONE))
    # NONE is -1, so as a position it picks the NONE that is appended.
    predicted = np.append(ranked.label, NONE)[detection]
    actual = np.append(data.truth.label, NONE)[truth]
    return Confusion(detection=detection, truth=truth, predicted=predicted, actual=actual)


def _judge_as_one_class(
    data: DetectionData, protocol: Protocol, *, detection_rows: Array, truth_rows: Array
) -> Verdicts:
    """Match some of the detections to some of the objects, as if all were of the same class."""
    detections = data.detections.take(detection_rows)
    truth = data.truth.take(truth_rows)
    classless = replace(
        data,
        classes=[""],
        truth=replace(truth, label=np.zeros_like(truth.label)),
        detections=replace(detections, label=np.zeros_like(detections.label)),
    )
    return judge(classless, replace(protocol, max_detections=None))
