"""Seeded boxes, as COCO's list and dict."""

import numpy as np

from metrics.detection.loading import read_detection_data
from metrics.detection.options import DetectionOptions

CATEGORIES = [{"id": id, "name": f"class {id}"} for id in (3, 7, 9)]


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
    return results, {"images": [{"id": id} for id in images], "annotations": objects, "categories": CATEGORIES}


def scattered(seed):
    """With every kind of error, and with no ties and no crowds."""
    rng = np.random.default_rng(seed)
    box, image = np.hstack([rng.uniform(0, 200, (90, 2)), rng.uniform(20, 90, (90, 2))]), np.arange(90) % 15
    label, aim = rng.choice([3, 7, 9], 90), rng.integers(90, size=150)
    guessed = np.abs(box[aim] + rng.normal(size=(150, 4)) * rng.choice([2, 10, 60], (150, 1)))
    said = np.where(rng.random(150) < 0.7, label[aim], rng.choice([3, 7, 9], 150))
    objects = [
        {"id": id, "image_id": i, "category_id": c, "bbox": b, "area": b[2] * b[3], "iscrowd": 0}
        for id, (i, c, b) in enumerate(zip(image.tolist(), label.tolist(), box.tolist(), strict=True), 1)
    ]
    results = [
        {"image_id": i, "category_id": c, "bbox": b, "score": rng.random()}
        for i, c, b in zip(image[aim].tolist(), said.tolist(), guessed.tolist(), strict=True)
    ]
    return results, {"images": [{"id": id} for id in range(15)], "annotations": objects, "categories": CATEGORIES}


def data_of(results, truth):
    return read_detection_data(results, truth, DetectionOptions())
