"""Would rotated boxes fit the ground truth far better if their angles were in another unit, or went the other way?"""

from collections.abc import Callable

import numpy as np

from ...core.arrays import Array
from ...core.doubts import Doubt
from ...core.notes import Fix, Option
from ..annotations import RawAnnotations
from ..data import DetectionData
from ..overlaps import overlaps
from ..written_shapes import ANGLES, WrittenRotated
from .placing import SAMPLE, best_rows

_CLEAR_GAIN = 0.05
"""In one detection's IoU."""


def _best_ious(data: DetectionData, rows: Array) -> Array:
    """Return the highest IoU that each of the detections ``rows`` has with an object of any class."""
    pairs = overlaps(
        data.geometry,
        detections=data.detections.shapes.take(rows),
        detection_group=data.detections.image[rows],
        truth=data.truth.shapes,
        truth_group=data.truth.image,
        min_iou=0.1,
    )
    return pairs.best(len(rows))[1]


def wrong_angles(data: DetectionData, raw: RawAnnotations, read_as: Callable[[str], DetectionData]) -> Doubt | None:
    """Return a doubt for the way of reading the detections' angles that fits best, if it fits far better.

    ``read_as`` gives the data under one of ``ANGLES``. If the angles are only poor, another reading helps as many
    detections as it harms.
    """
    written = raw.shapes["rotated"]() if data.geometry.key == "rotated" and "rotated" in raw.shapes else None
    if not isinstance(written, WrittenRotated) or written.with_angles is None:
        return None
    rows = best_rows(data.detections.score, SAMPLE)
    as_read = _best_ious(data, rows)
    better = {}
    for angles in ANGLES.keys() - {written.angles}:
        ious = _best_ious(read_as(angles), rows)
        helped = np.count_nonzero(ious > as_read + _CLEAR_GAIN)
        harmed = np.count_nonzero(ious < as_read - _CLEAR_GAIN)
        if helped >= 9 + 3 * harmed:
            better[angles] = ious.sum()
    if not better:
        return None
    best = max(sorted(better), key=better.__getitem__)
    words = ANGLES[best][0]
    return Doubt(
        f"The angles of {data.name} were read as {ANGLES[written.angles][0]}, but fit far better as {words}.",
        Fix(f"Read them as {words}", Option.ANGLES, best),
        plain="Keep the angles as they are",
    )
