import numpy as np
import pytest

from metrics import InputError, evaluate_detections
from tests.detection import reference
from tests.detection.scenes import scenes


@pytest.mark.parametrize("seed", range(50))
def test_the_twelve_numbers_are_pycocotools(seed):
    ours = list(evaluate_detections(*scenes(seed)).mean.values())
    assert ours == pytest.approx(reference.twelve(*scenes(seed)), abs=1e-9, nan_ok=True)


def test_some_scenes_have_over_100_detections_of_a_class_in_a_picture():
    assert any("Only the best 100" in " ".join(evaluate_detections(*scenes(seed)).notes) for seed in range(0, 50, 5))


@pytest.mark.parametrize("protocol", ["voc07", "voc10", "ultralytics", "yolov5"])
def test_the_other_protocols_equal_a_plain_reference(protocol):
    for seed in (seed for seed in range(30) if seed % 5):
        ours = evaluate_detections(*scenes(seed), protocol=protocol).mean["map"]
        assert ours == pytest.approx(reference.mean_ap(*scenes(seed), protocol), abs=1e-9, nan_ok=True), seed


def test_a_heap_of_equal_boxes_is_refused():
    heap = {"boxes": np.tile([0, 0, 9, 9], (800, 1)), "labels": np.zeros(800, int)}
    with pytest.raises(InputError, match="overlap in more than 250,000 pairs"):
        evaluate_detections([heap | {"scores": np.ones(800)}], [heap], max_detections=800, as_is=True)


@pytest.mark.parametrize(
    "option", [{"iou": 50}, {"iou": 0}, {"protocol": "kitti"}, {"max_detections": 0}, {"boxes": "xxyy"}]
)
def test_a_bad_option_is_named(option):
    with pytest.raises(InputError, match=str(*option.values())):
        evaluate_detections(*scenes(1), **option)
