import numpy as np
import pytest

from metrics import InputError, evaluate_detections
from tests.detection import reference


def scenes(seed):
    """Boxes on a coarse grid, so that IoUs tie, and areas fall on the boundaries of COCO's sizes."""
    rng = np.random.default_rng(seed)
    images, step = rng.permutation(20)[: rng.integers(1, 5)].tolist(), int(rng.choice([8, 16, 32]))

    def boxes(count):
        for _ in range(count):
            box = (step * np.append(rng.integers(3, size=2), rng.integers(2, 5, size=2))).tolist()
            yield {"image_id": int(rng.choice(images)), "category_id": int(rng.choice([3, 3, 3, 7, 9])), "bbox": box}

    objects = [
        box
        | {
            "id": id,
            "iscrowd": int(rng.random() < 0.15),
            "area": box["bbox"][2] * box["bbox"][3] * rng.choice([1, 0.5]),
        }
        for id, box in enumerate(boxes(rng.integers(1, 30)), 1)
    ]
    results = [
        box | {"score": int(rng.integers(6)) / 5} for box in boxes(450 if seed % 5 == 0 else rng.integers(1, 60))
    ]
    categories = [{"id": id, "name": f"class {id}"} for id in (3, 7, 9)]
    return results, {"images": [{"id": id} for id in images], "annotations": objects, "categories": categories}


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
        evaluate_detections([heap | {"scores": np.ones(800)}], [heap], protocol="ultralytics")


@pytest.mark.parametrize(
    "option", [{"iou": 50}, {"iou": 0}, {"protocol": "kitti"}, {"max_detections": 0}, {"boxes": "yxyx"}]
)
def test_a_bad_option_is_named(option):
    with pytest.raises(InputError, match=str(*option.values())):
        evaluate_detections(*scenes(1), **option)
