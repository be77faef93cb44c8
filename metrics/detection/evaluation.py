"""From the matches to AP for each class, and their means."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..core.arrays import Array, Json
from ..core.cancellation import checkpoint
from ..core.memo import memoize
from ..core.notes import Fix, Note, Option
from ..core.text import ap_text, counted, listing
from ..present.blocks import Block, TableBlock
from ..present.result import Result, source_of
from .data import DetectionData
from .matching import Matches, match
from .protocols import PROTOCOLS, Protocol, SizeRange

_FREQUENCIES = {"r": "rare", "c": "common", "f": "frequent"}
_RANGES_AT_ONCE = 5
"""With any size too, and ten IoUs, these fill the matcher's bits."""
_NAMED_IOUS = {"map_50": 0.5, "map_75": 0.75}


@dataclass(frozen=True, eq=False, repr=False)
class DetectionResult(Result):
    """A detector's mAP under one protocol, with each class's AP and any notes.

    Attributes
    ----------
    mean : dict
        ``map``, and whichever others the protocol gives. One that is undefined is NaN.
    per_class : DataFrame
        By class: ``objects``, ``detections``, ``ap``, and ``ap_50`` if 0.5 is among the IoUs.
    notes : list of str
        What is worth knowing about the files and the numbers.
    protocol : str
        The protocol's key.
    shape : {"box", "mask", "keypoints", "rotated"}
        What was scored.
    shapes : dict
        For each other shape that the files have, its ``mean``.
    groups : dict
        With ``by``, for each slice of the images: ``images``, ``objects``, ``mean`` and ``per_class``.
    weak_slices : list of dict
        Each ``class`` that is weaker ``where`` a condition on the metadata holds than chance explains.
    sizes : list of dict
        With ``sizes``, for each range: ``from``, ``to``, ``objects``, ``map`` and ``per_class``.
    thresholds : dict
        With a rule or ``at``, for ``all`` and with ``per_class`` for each class: ``threshold``, ``chosen`` and
        ``confirmed``.
    source : ResultSource or None
        The data and the settings behind it, as in ``Result``.
    """

    mean: dict[str, float]
    per_class: pd.DataFrame
    notes: list[str]
    protocol: str
    shape: str = "box"
    shapes: dict[str, dict[str, float]] = field(default_factory=dict)
    groups: dict[str, Json] = field(default_factory=dict)
    weak_slices: list[Json] = field(default_factory=list)
    sizes: list[Json] = field(default_factory=list)
    thresholds: dict[str, Json] = field(default_factory=dict)

    @property
    def matches(self) -> pd.DataFrame:
        """A row for each detection and each missed object, with its outcome and its kind of error."""
        return source_of(self).tables["matches"]()

    @property
    def per_image(self) -> pd.DataFrame:
        """By image: ``objects``, ``tp``, ``fp``, ``fn``, ``precision``, ``recall``, and any metadata."""
        return source_of(self).tables["per_image"]()

    def _numbers(self) -> dict[str, float]:
        others = {f"{shape}_{key}": value for shape, mean in self.shapes.items() for key, value in mean.items()}
        by_class = {f"ap_{name}": ap for name, ap in self.per_class["ap"].dropna().items()}
        return self.mean | others | by_class

    def _blocks(self) -> Iterator[Block]:
        title = f"{PROTOCOLS[self.protocol].title}, over {counted(self.per_class['ap'].count(), 'class', 'classes')}"
        if self.shape != "box" or self.shapes:
            title = f"{self.shape}, {title}"
        rows = {name: {"Measure": name, title: ap_text(value)} for name, value in self.mean.items()}
        for shape, mean in self.shapes.items():
            for name, value in mean.items():
                rows.setdefault(name, {"Measure": name})[shape] = ap_text(value)
        yield TableBlock("measures", list(rows.values()))


@memoize(keep=40)
def evaluate(data: DetectionData, protocol: Protocol) -> DetectionResult:
    """Score a detector under a protocol, and return every number that the protocol gives."""
    matches = match(data, protocol)
    objects = _count_objects(data, matches.is_counted)
    aps = _aps(protocol, matches, objects)

    mean = {"map": defined_mean(aps[0])}
    for key, iou in _NAMED_IOUS.items():
        if iou in protocol.ious:
            mean[key] = defined_mean(aps[0, protocol.ious.index(iou)])
    if protocol.sizes:
        mean |= _sizes_and_recalls(protocol, matches, aps=aps, objects=objects)
    if protocol.sizes and protocol.is_federated:
        frequency = np.array(data.class_frequency)
        for letter, name in _FREQUENCIES.items():
            mean[f"map_{name}"] = defined_mean(aps[0][:, frequency == letter])

    per_class = _class_table(data, protocol, aps=aps[0], objects=objects[0])
    notes = [
        *data.notes,
        *_notes_on_empty_sides(data, per_class),
        *_notes_on_uncounted(data, protocol, matches.is_counted[0]),
        *_notes_on_sizes(data, protocol, objects),
        *data.geometry.assumptions(protocol.overlap_rules()),
    ]
    if protocol.caveat:
        notes.append(protocol.caveat)
    return DetectionResult(mean=mean, per_class=per_class, notes=notes, protocol=protocol.key, shape=data.geometry.key)


@memoize(keep=2)
def aps_by_iou(data: DetectionData, protocol: Protocol) -> Array:
    """Return each class's AP at each IoU threshold, with the shape (IoUs, classes)."""
    matches = match(data, protocol)
    return _aps(protocol, matches, _count_objects(data, matches.is_counted[:1]))[0]


@memoize(keep=3)
def aps_by_size(data: DetectionData, protocol: Protocol, ranges: tuple[SizeRange, ...]) -> tuple[Array, Array]:
    """Return each class's AP and its number of objects in each size range, both with the shape (ranges, classes)."""
    aps = []
    objects = []
    for start in range(0, len(ranges), _RANGES_AT_ONCE):
        part = replace(protocol, sizes=True, size_ranges=ranges[start : start + _RANGES_AT_ONCE])
        matches = match(data, part)
        counts = _count_objects(data, matches.is_counted)
        aps.append(_aps(part, matches, counts)[1:].mean(axis=1))
        objects.append(counts[1:])
    return np.vstack(aps), np.vstack(objects)


def map_of(data: DetectionData, protocol: Protocol) -> float:
    """Return mAP alone, which spares the work of the numbers by size."""
    return evaluate(data, replace(protocol, sizes=False)).mean["map"]


def defined_mean(values: Array) -> float:
    """Return the mean of the values that are not NaN; or NaN if there are none."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else math.nan


def _count_objects(data: DetectionData, is_counted: Array) -> Array:
    """From which objects count, as (sizes, objects), return how many do, as (sizes, classes)."""
    return np.array([np.bincount(data.truth.label[row], minlength=len(data.classes)) for row in is_counted])


def _aps(protocol: Protocol, matches: Matches, objects: Array) -> Array:
    """Return AP as (sizes, IoUs, classes), given the ``objects`` as (sizes, classes). It is NaN where there are none.

    AP needs the number of false positives ahead of each true positive. That is the detections ahead of it, less the
    matched ones. Most detections match at no threshold, so only the few that ever do need a running sum for each.
    The slow twin is ``mean_ap`` in tests/detection/reference.py.
    """
    size_count, class_count = objects.shape
    iou_count = len(protocol.ious)
    aps = np.full((size_count, iou_count, class_count), np.nan)

    matched = np.flatnonzero(matches.is_tp | matches.is_ignored)
    tp_bits = matches.is_tp[matched]
    matched_bits = tp_bits | matches.is_ignored[matched]
    class_edges = matches.ranked.class_edges
    matched_edges = np.searchsorted(matched, class_edges)
    for size in range(size_count):
        detections_ahead = np.append(0, np.cumsum(matches.can_be_false[size]))
        can_be_false = matches.can_be_false[size][matched]
        for iou in range(iou_count):
            checkpoint()
            bit = 1 << (size * iou_count + iou)
            matched_ahead = np.append(0, np.cumsum(((matched_bits & bit) != 0) & can_be_false))
            hits = np.flatnonzero(tp_bits & bit)
            # These sums run on through all the classes, so each class subtracts their value at its own start.
            fp_at_hits = detections_ahead[matched[hits]] - matched_ahead[hits]
            fp_at_edges = detections_ahead[class_edges] - matched_ahead[matched_edges]
            hit_edges = np.searchsorted(hits, matched_edges)
            fp_ahead = fp_at_hits - np.repeat(fp_at_edges[:-1], np.diff(hit_edges))
            aps[size, iou] = protocol.area.class_aps(fp_ahead, hit_edges, objects[size], np.diff(fp_at_edges))
    return aps


def _sizes_and_recalls(protocol: Protocol, matches: Matches, *, aps: Array, objects: Array) -> dict[str, float]:
    """Return mAP by size, mean recall at each cap, and mean recall by size. Where areas are unknown, sizes are NaN."""
    by_cap = {}
    for cap in protocol.recall_caps:
        by_cap[f"mar_{cap}"] = _mean_recall(protocol, matches, objects, size=0, cap=cap)
    map_by_size = {f"map_{size_range.name}": math.nan for size_range in protocol.size_ranges}
    mar_by_size = {f"mar_{size_range.name}": math.nan for size_range in protocol.size_ranges}
    for size in range(1, len(objects)):
        name = protocol.size_ranges[size - 1].name
        map_by_size[f"map_{name}"] = defined_mean(aps[size])
        mar_by_size[f"mar_{name}"] = _mean_recall(protocol, matches, objects, size=size, cap=math.inf)
    return map_by_size | by_cap | mar_by_size


def _mean_recall(protocol: Protocol, matches: Matches, objects: Array, *, size: int, cap: float) -> float:
    """Return the mean, over IoUs and classes, of the recall of the best ``cap`` detections of each image and class."""
    iou_count = len(protocol.ious)
    rows = np.flatnonzero((matches.is_tp != 0) & (matches.ranked.rank_in_image < cap))
    bits_of_size = (matches.is_tp[rows] >> (size * iou_count)) & ((1 << iou_count) - 1)
    ious_passed = np.bitwise_count(bits_of_size)
    mean_tp = np.bincount(matches.ranked.label[rows], weights=ious_passed, minlength=objects.shape[1]) / iou_count
    return defined_mean(mean_tp / np.where(objects[size], objects[size], np.nan))


def _class_table(data: DetectionData, protocol: Protocol, *, aps: Array, objects: Array) -> pd.DataFrame:
    """Return a row for each class that has objects or detections. ``aps`` has the shape (IoUs, classes)."""
    detections = np.bincount(data.detections.label, minlength=len(data.classes))
    columns = {"objects": objects, "detections": detections, "ap": aps.mean(axis=0)}
    if 0.5 in protocol.ious:
        columns["ap_50"] = aps[protocol.ious.index(0.5)]
    table = pd.DataFrame(columns, index=pd.Index(data.classes, name="class"))
    return table[(objects > 0) | (detections > 0)]


def _notes_on_empty_sides(data: DetectionData, per_class: pd.DataFrame) -> Iterator[str]:
    if not len(data.detections):
        yield f"{data.name} holds no detections, so every object is missed."
    without_objects = per_class.index[per_class["objects"] == 0].tolist()
    if not per_class["objects"].any():
        yield "The ground truth has no object that counts, so mAP is undefined."
    elif without_objects:
        yield (
            f"AP is undefined for {counted(len(without_objects), 'class', 'classes')} with detections but no objects, "
            f"which mAP leaves out: {listing(without_objects)}."
        )


def _notes_on_uncounted(data: DetectionData, protocol: Protocol, is_counted: Array) -> Iterator[str]:
    truth = data.truth
    is_marked = ~is_counted
    if protocol.drops_repeats:
        is_repeat = truth.repeats()
        is_marked &= ~is_repeat
        if is_repeat.any():
            yield f"As {protocol.title} does, this drops {counted(is_repeat.sum(), 'repeated label')}."
    is_unlabelled = is_marked & truth.shapes.is_unlabelled() & ~truth.crowd
    if is_unlabelled.any():
        is_marked &= ~is_unlabelled
        yield f"The count of objects leaves out {is_unlabelled.sum():,} without a labelled keypoint."
    if is_marked.any():
        # A region to ignore is held once for each class, and is counted once here.
        marked = truth.take(np.flatnonzero(is_marked))
        distinct = np.unique(np.vstack([marked.image, marked.shapes.identity()]), axis=1)
        what = "difficult or a crowd" if protocol.ignores_difficult else "a crowd"
        yield f"The count of objects leaves out {counted(distinct.shape[1], 'box', 'boxes')} marked as {what}."


def _notes_on_sizes(data: DetectionData, protocol: Protocol, objects: Array) -> Iterator[str]:
    if (protocol.sizes and not data.measured) or (protocol.plus_one and not data.in_pixels):
        lacking = "AP and recall by size are undefined" if protocol.sizes else "a side's length lacks VOC's + 1"
        fact = f"Boxes are given as fractions of images of unknown size, so {lacking}."
        yield Note(fact, Fix("Give the images", Option.IMAGES), Fix("Or their size", Option.IMAGE_SIZE))
        return
    empty = [size.name for size, counts in zip(protocol.size_ranges, objects[1:], strict=False) if not counts.any()]
    if empty:
        yield f"No object is {' or '.join(empty)}, so AP and recall at that size are undefined."
