"""From each detection's verdict to AP for each class, and their means."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.cancellation import checkpoint
from ..core.conventions import RecallSteps
from ..core.errors import Fix, Note, Option, counted, listing
from ..core.memo import memoize
from ..core.text import ap_text
from ..present.result import Result
from ..present.summary import Block, TableBlock
from .data import DetectionData
from .matching import SIZES, Matches, match
from .protocols import PROTOCOLS, Protocol


@dataclass(frozen=True, eq=False, repr=False)
class DetectionResult(Result):
    mean: dict[str, float]
    """``map``, and whichever others the protocol gives. One that is undefined is NaN."""
    per_class: pd.DataFrame
    """By class: ``objects``, ``detections``, ``ap``, and ``ap_50`` if 0.5 is among the IoUs."""
    notes: list[str]
    protocol: str
    """Its key."""

    def _numbers(self) -> dict[str, float]:
        return self.mean

    def _blocks(self) -> Iterator[Block]:
        title = f"{PROTOCOLS[self.protocol].title}, over {counted(self.per_class['ap'].count(), 'class', 'classes')}"
        yield TableBlock("measures", [{"Measure": name, title: ap_text(value)} for name, value in self.mean.items()])


@memoize(keep=40)
def evaluate(boxes: DetectionData, protocol: Protocol) -> DetectionResult:
    matches, classes = match(boxes, protocol), len(boxes.classes)
    totals = np.array([np.bincount(boxes.truth.label[counts], minlength=classes) for counts in matches.counted])
    aps = _aps(boxes, protocol, matches, totals)
    at = {name: aps[0, protocol.ious.index(iou)] for name, iou in (("50", 0.5), ("75", 0.75)) if iou in protocol.ious}
    mean = {"map": _mean(aps[0])} | {f"map_{name}": _mean(values) for name, values in at.items()}
    if protocol.sizes:
        sizes = list(enumerate(SIZES))[1:]
        mean |= {f"map_{name}": _mean(aps[size]) if size < len(aps) else math.nan for size, name in sizes}
        label, kept = matches.ranked.label, protocol.kept or math.inf

        def recall(size: int, most: float) -> float:
            if size >= len(totals):
                return math.nan
            rows, ious = np.flatnonzero((matches.right != 0) & (matches.ranked.place < most)), len(protocol.ious)
            hits = np.bitwise_count(matches.right[rows] >> (size * ious) & ((1 << ious) - 1))
            found = np.bincount(label[rows], hits, classes) / ious
            return _mean(found / np.where(totals[size], totals[size], np.nan))

        mean |= {f"mar_{most}": recall(0, most) for most in (1, 10, kept) if most <= kept}
        mean |= {f"mar_{name}": recall(size, kept) for size, name in sizes}
    columns = {"objects": totals[0], "detections": np.bincount(boxes.found.label, minlength=classes)}
    columns |= {"ap": aps[0].mean(axis=0)} | ({"ap_50": at["50"]} if "50" in at else {})
    table = pd.DataFrame(columns, pd.Index(boxes.classes, name="class"))
    table = table[(table["objects"] > 0) | (table["detections"] > 0)]
    return DetectionResult(mean, table, [*boxes.notes, *_notes(boxes, protocol, matches, table, totals)], protocol.key)


@memoize(keep=2)
def aps_by_iou(boxes: DetectionData, protocol: Protocol) -> Array:
    """Each class's AP at each IoU, with the shape (IoUs, classes)."""
    matches = match(boxes, protocol)
    totals = np.bincount(boxes.truth.label[matches.counted[0]], minlength=len(boxes.classes))
    return _aps(boxes, protocol, replace(matches, sized=matches.sized[:1]), totals[None])[0]


def map_of(boxes: DetectionData, protocol: Protocol) -> float:
    return evaluate(boxes, replace(protocol, sizes=False)).mean["map"]


def _mean(values: Array) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else math.nan


def _aps(boxes: DetectionData, protocol: Protocol, matches: Matches, totals: Array) -> Array:
    """By size, IoU and class. Only the detections that took a box need a running sum for each IoU."""
    aps = np.full((len(totals), len(protocol.ious), len(boxes.classes)), np.nan)
    edges, takers = matches.ranked.edges, np.flatnonzero(matches.right | matches.excused)
    right, took = matches.right[takers], matches.right[takers] | matches.excused[takers]
    taker_edges = np.searchsorted(takers, edges)
    for size, sized in enumerate(matches.sized):
        all_before, takers_sized = np.append(0, np.cumsum(sized)), sized[takers]
        for iou in range(len(protocol.ious)):
            checkpoint()
            bit = 1 << (size * len(protocol.ious) + iou)
            takers_before = np.append(0, np.cumsum((took & bit != 0) & takers_sized))
            hits = np.flatnonzero(right & bit)
            false = all_before[takers[hits]] - takers_before[hits]
            false_at_edges = (all_before[edges] - takers_before[taker_edges]).tolist()
            for label, (start, end) in enumerate(pairwise(np.searchsorted(hits, taker_edges).tolist())):
                if total := totals[size, label]:
                    earlier, later = false_at_edges[label : label + 2]
                    fp = false[start:end] - earlier
                    recall_steps = RecallSteps(np.arange(1, end - start + 1), fp, fp, total)
                    aps[size, iou, label] = protocol.area.ap(recall_steps, later - earlier)
    return aps


def _notes(boxes: DetectionData, protocol: Protocol, matches: Matches, table: pd.DataFrame, totals: Array) -> list[str]:
    notes: list[str] = []
    if not len(boxes.found.score):
        notes.append(f"{boxes.name} holds no detections, so every object is missed.")
    if not totals[0].any():
        notes.append("The truth has no object that counts, so mAP is undefined.")
    elif absent := table.index[table["objects"] == 0].tolist():
        notes.append(
            f"AP is undefined for {counted(len(absent), 'class', 'classes')} with detections but no objects, "
            f"which mAP leaves out: {listing(absent)}."
        )
    truth = boxes.truth
    is_repeat = truth.repeats() if protocol.drops_repeats else np.zeros(len(truth.image), bool)
    if is_repeat.any():
        notes.append(f"As {protocol.title} does, this drops {counted(is_repeat.sum(), 'repeated label')}.")
    is_marked = ~matches.counted[0] & ~is_repeat
    if is_marked.any():
        # A region to ignore is held once for each class, and is counted once here.
        uncounted = np.unique(np.vstack([truth.image, truth.box])[:, is_marked], axis=1).shape[1]
        what = "difficult or a crowd" if protocol.ignores_difficult else "a crowd"
        notes.append(f"The count of objects leaves out {counted(uncounted, 'box', 'boxes')} marked as {what}.")
    if (protocol.sizes and not boxes.measured) or (protocol.plus_one and not boxes.in_pixels):
        lacking = "AP and recall by size are undefined" if protocol.sizes else "a side's length lacks VOC's + 1"
        fact = f"Boxes are given as fractions of pictures of unknown size, so {lacking}."
        notes.append(Note(fact, Fix("Give the pictures", Option.IMAGES), Fix("Or their size", Option.IMAGE_SIZE)))
    elif empty := [name for name, total in zip(SIZES, totals, strict=False) if name and not total.any()]:
        notes.append(f"No object is {' or '.join(empty)}, so AP and recall at that size are undefined.")
    return notes
