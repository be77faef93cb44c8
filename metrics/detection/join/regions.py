"""Regions in which a detection of any class counts neither way, such as KITTI's DontCare."""

import re
from dataclasses import replace

import numpy as np

from ...core.arrays import Array
from ...core.doubts import AppliedNote, AsIs
from ...core.notes import Fix, Option
from ...core.text import counted, quoted
from ..annotations import RawAnnotations
from ..data import Detections, GroundTruth

_NAMES = re.compile(r"(?i)don'?t[\s_-]?care|ignored?([\s_-]?regions?)?")
REGIONS_TOPIC = "ignored regions"
"""Under which the user can take them as they stand."""


def with_regions_marked(truth: RawAnnotations, as_is: AsIs) -> RawAnnotations:
    """Boxes whose class is named as such a region become regions."""
    names = {value: truth.class_names.get(value, value) for value in truth.label.unique()}
    values = sorted(value for value, name in names.items() if _NAMES.fullmatch(name))
    if not values:
        return truth
    is_named = truth.label.is_in(values).to_numpy()
    subject = f"{counted(is_named.sum(), 'box', 'boxes')} of the class {quoted(names[values[0]])} in {truth.name}"
    if as_is.covers(REGIONS_TOPIC):
        return truth.noting(f"Scored as objects, though they seem to be regions to ignore: {subject}.")
    note = AppliedNote(
        f"Taken as regions to ignore: {subject}.", Fix("To score them as a class, say so", Option.AS_IS, REGIONS_TOPIC)
    )
    return replace(truth, region=is_named if truth.region is None else is_named | truth.region).noting(note)


def as_crowds(truth: GroundTruth, is_region: Array, detections: Detections, classes: int) -> GroundTruth:
    """Each region as a crowd, for which every protocol has a rule: one for each class detected in its image."""
    regions = np.flatnonzero(is_region)
    is_near = np.isin(detections.image, truth.image[regions])
    groups = np.unique(detections.image[is_near] * classes + detections.label[is_near])  # sorted by image
    starts = np.searchsorted(groups, truth.image[regions] * classes)
    ends = np.searchsorted(groups, (truth.image[regions] + 1) * classes)
    objects = np.flatnonzero(~is_region)
    labels = [groups[start:end] % classes for start, end in zip(starts, ends, strict=True)]
    whole = truth.take(np.concatenate([objects, np.repeat(regions, ends - starts)]))
    label = np.concatenate([truth.label[objects], *labels])
    return replace(whole, label=label, crowd=whole.crowd | (np.arange(len(label)) >= len(objects)))
