"""The search for overlapping pairs, against trying every pair."""

import numpy as np
import pytest
from pycocotools import mask

from metrics.detection.geometry.boxes import BOX, Boxes
from metrics.detection.geometry.declaration import OverlapRules
from metrics.detection.overlaps import overlaps


@pytest.mark.parametrize("plus_one", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_a_crowded_image_loses_no_pair(seed, plus_one):
    """Whole coordinates make many boxes touch, and a few very wide ones reach past their neighbours."""
    rng = np.random.default_rng(seed)

    def boxes(count):
        sides = rng.integers(1, 12, (2, count)) * rng.choice([1, 20], count, p=[0.95, 0.05])
        return np.vstack([rng.integers(-30, 90, (2, count)), sides]).astype(float), rng.integers(3, size=count) * 1000

    found, found_group = boxes(300)
    true, true_group = boxes(200)
    pairs = overlaps(
        BOX,
        detections=Boxes(found),
        detection_group=found_group,
        truth=Boxes(true),
        truth_group=true_group,
        min_iou=1e-9,
        rules=OverlapRules(plus_one=plus_one),
    )
    extra = np.array([0, 0, 1, 1]) * plus_one
    every = mask.iou((found.T + extra).tolist(), (true.T + extra).tolist(), [0] * 200) * (
        found_group[:, None] == true_group
    )
    np.testing.assert_array_equal((pairs.detection, pairs.truth), np.nonzero(every))
    np.testing.assert_allclose(pairs.iou, every[every > 0])
