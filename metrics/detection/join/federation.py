"""LVIS labels only some classes on each image, so a detection of any other cannot be called false."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...core.arrays import Array
from ..annotations import Federation
from ..data import Coverage, Detections, GroundTruth


def coverage(
    federation: Federation,
    detections: Detections,
    truth: GroundTruth,
    *,
    image_of: Mapping[str, int],
    class_of: Mapping[str, int],
    class_count: int,
) -> Array:
    """Return each detection's ``Coverage``. ``image_of`` and ``class_of`` give the position of each of LVIS's ids."""

    def groups(classes_by_image: Mapping[str, Sequence[str]]) -> Array:
        pairs = [
            image_of[image] * class_count + class_of[label]
            for image, labels in classes_by_image.items()
            for label in labels
            if image in image_of and label in class_of
        ]
        return np.array(pairs, np.intp)

    group = detections.image * class_count + detections.label
    looked_for = np.append(groups(federation.absent), truth.image * class_count + truth.label)
    result = np.full(len(detections), Coverage.EXHAUSTIVE, np.int8)
    result[np.isin(group, groups(federation.not_exhaustive))] = Coverage.PARTIAL
    result[~np.isin(group, looked_for)] = Coverage.UNVERIFIED
    return result
