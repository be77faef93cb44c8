import contextlib
import copy
import io

import faster_coco_eval
import numpy as np
import pandas as pd
import pytest

from metrics import InputError, evaluate_detections
from metrics.detection.loading import read_detection_data
from metrics.detection.options import DetectionOptions
from metrics.detection.protocols import protocol_for
from metrics.detection.resampling import WeightedMap
from tests.detection import shaped


def peers_aps(results, truth, iou_type):
    """Each class's AP over the ten IoUs, or NaN."""
    with contextlib.redirect_stdout(io.StringIO()):
        known = faster_coco_eval.COCO(copy.deepcopy(truth))
        run = faster_coco_eval.COCOeval_faster(known, known.loadRes(copy.deepcopy(results)), iou_type, lvis_style=True)
        run.params.maxDets = [300]
        run.evaluate()
        run.accumulate()
    aps = run.eval["precision"][..., 0, -1].mean(axis=(0, 1))
    return np.where(aps < 0, np.nan, aps)


@pytest.mark.parametrize("seed", range(20))
def test_the_numbers_are_faster_coco_evals(seed):
    results, truth = shaped.federated(seed)
    ours = evaluate_detections(results, truth, as_is=True)
    assert ours.protocol == "lvis"
    for mean, iou_type in ((ours.mean, "bbox"), (ours.shapes["mask"], "segm")):
        aps = pd.Series(peers_aps(results, truth, iou_type), [one["frequency"] for one in truth["categories"]])
        theirs = [aps.mean(), aps["r"].mean(), aps["c"].mean(), aps["f"].mean()]
        assert [mean[key] for key in ("map", "map_rare", "map_common", "map_frequent")] == pytest.approx(
            theirs, abs=1e-9, nan_ok=True
        )


def test_the_cap_is_over_all_classes_of_an_image():
    truth = {
        "images": [{"id": 1, "neg_category_ids": []}],
        "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "unverified"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [0, 0, 9, 9]}],
    }
    right = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 9, 9], "score": 0.1}
    others = [{"image_id": 1, "category_id": 2, "bbox": [50, top, 9, 9], "score": 0.9} for top in range(300)]
    assert evaluate_detections([right, *others[1:]], truth).mean["mar_300"] == 1
    assert evaluate_detections([right, *others], truth).mean["mar_300"] == 0


def test_resampling_excuses_the_same_detections():
    results, truth = shaped.federated(0)
    data = read_detection_data(results, truth, DetectionOptions())
    (aps,) = WeightedMap([data], protocol_for(data)).aps(np.ones((4, 1)))
    assert aps.mean() == pytest.approx(np.nanmean(peers_aps(results, truth, "bbox")), abs=1e-9)


def test_other_ground_truth_is_refused():
    with pytest.raises(InputError, match="neg_category_ids"):
        evaluate_detections(*shaped.masks(0), protocol="lvis")
