"""Which keypoints a pose model gets wrong, and how."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.memo import memoize
from .data import DetectionData
from .geometry.declaration import ShapePairs
from .geometry.keypoints import KeypointGeometry, Poses
from .protocols import Protocol
from .verdicts import judge

PAIRED_FROM = 0.1
"""The OKS from which a pose is taken to be meant for an object. One with its sides swapped seldom reaches 0.5."""
_ON_IT = 0.5
"""The similarity from which a point is taken to be on a keypoint."""
_SIDE = re.compile(r"left|right|(?<![a-z])[lr](?![a-z])")
_OTHER_SIDE = {"left": "right", "right": "left", "l": "r", "r": "l"}


def mirrors(names: tuple[str, ...]) -> Array:
    """Return the position of each keypoint's twin on the other side, by their names; or its own, if it has none."""
    positions = {name.lower(): position for position, name in enumerate(names)}
    twins = [_SIDE.sub(lambda side: _OTHER_SIDE[side[0]], name.lower()) for name in names]
    return np.array([positions.get(twin, position) for position, twin in enumerate(twins)])


@memoize(keep=1)
def joint_errors(data: DetectionData, protocol: Protocol) -> pd.DataFrame:
    """Return a row for each keypoint, over the objects that some pose was meant for.

    The columns are ``labelled``, the number of such points; ``error``, their median distance in pixels; ``lost``,
    their share of all the OKS that those poses fall short by; and ``swapped``, how many are off their own keypoint and
    on its twin of the other side, which is NaN without a twin.
    """
    geometry = data.geometry
    detections = data.detections.shapes
    truth = data.truth.shapes
    assert isinstance(geometry, KeypointGeometry) and isinstance(detections, Poses) and isinstance(truth, Poses)
    verdicts = judge(data, protocol.at(PAIRED_FROM))
    objects = np.flatnonzero(verdicts.matched_detection >= 0)
    rows = verdicts.ranked.rows[verdicts.matched_detection[objects]]
    pairs = ShapePairs(rows, objects, truth_area=data.truth.area[objects], is_crowd=data.truth.crowd[objects])
    rules = protocol.overlap_rules()

    is_labelled = truth.points[objects, :, 2] > 0
    offsets = detections.points[rows, :, :2] - truth.points[objects, :, :2]
    distances = pd.DataFrame(np.linalg.norm(offsets, axis=2)).where(is_labelled)
    similarity = geometry.similarities(detections, truth, pairs, rules)
    lost = ((1 - similarity) * is_labelled / is_labelled.sum(axis=1, keepdims=True).clip(1)).sum(axis=0)

    twin = mirrors(geometry.names)
    to_twin = geometry.similarities(detections, replace(truth, points=truth.points[:, twin]), pairs, rules)
    is_swapped = is_labelled & is_labelled[:, twin] & (similarity < _ON_IT) & (to_twin >= _ON_IT)
    columns = {
        "labelled": is_labelled.sum(axis=0),
        "error": distances.median().to_numpy(),
        "lost": lost / (lost.sum() or np.nan),
        "swapped": np.where(twin == np.arange(len(twin)), np.nan, is_swapped.sum(axis=0)),
    }
    return pd.DataFrame(columns, index=pd.Index(geometry.names, name="keypoint"))
