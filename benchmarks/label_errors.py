"""How many of the first suggestions are label errors that were planted in real labels, beside cleanlab's ranking."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from cleanlab.object_detection import rank

from benchmarks.measure import print_table
from metrics.core.arrays import Array
from metrics.detection.data import DetectionData, Detectors
from metrics.detection.loading import read_detection_data
from metrics.detection.options import DetectionOptions
from metrics.detection.protocols import PROTOCOLS
from metrics.detection.review import suspects

SEEDS = 30
FIRST = 20
_PUBLIC = Path(__file__).parents[2] / "shared/public"
Suggestion = tuple[int, Array]
"""An image, and the bounds of what is disputed on it."""


def _planted(data: DetectionData, seed: int) -> tuple[DetectionData, Array]:
    """Return the data with 5% of its labels removed or given another class, half and half; and which those were."""
    rng = np.random.default_rng(seed)
    truth = data.truth
    rows = rng.choice(len(truth), round(0.05 * len(truth)), replace=False)
    removed, changed = np.array_split(rows, 2)
    label = truth.label.copy()
    label[changed] = (label[changed] + rng.integers(1, len(data.classes), len(changed))) % len(data.classes)
    return replace(data, truth=replace(truth, label=label).take(np.setdiff1d(np.arange(len(truth)), removed))), rows


def _ours(data: DetectionData) -> Iterator[Suggestion]:
    for one in suspects(Detectors((data,)), PROTOCOLS["coco"].at(0.5)):
        yield one.image, one.shape.bounds()[:, 0]


def _as_cleanlab(data: DetectionData) -> dict[str, Any]:
    truth = data.truth
    found = data.detections
    scored = np.vstack([found.shapes.bounds(), found.score]).T
    labels = []
    predictions = []
    for image in range(len(data.images)):
        is_here = truth.image == image
        labels.append({"bboxes": truth.shapes.bounds().T[is_here], "labels": truth.label[is_here]})
        by_class = np.empty(len(data.classes), object)
        for label in range(len(data.classes)):
            by_class[label] = scored[(found.image == image) & (found.label == label)]
        predictions.append(by_class)
    return {"labels": labels, "predictions": predictions}


def _theirs(data: DetectionData) -> list[Suggestion]:
    """Return every box that cleanlab scores as overlooked, swapped or badly placed, the lowest score first."""
    given = _as_cleanlab(data)
    overlooked = rank.compute_overlooked_box_scores(**given)
    of_labels = np.fmin(
        np.concatenate(rank.compute_swap_box_scores(**given)),
        np.concatenate(rank.compute_badloc_box_scores(**given)),
    )
    boxes = [(image, box[:4]) for image, own in enumerate(given["predictions"]) for box in np.vstack(own)]
    boxes += [(image, box) for image, own in enumerate(given["labels"]) for box in own["bboxes"]]
    return [boxes[position] for position in np.argsort(np.concatenate([*overlooked, of_labels]), kind="stable")]


def _hits(clean: DetectionData, planted: Array, suggestions: list[Suggestion]) -> int:
    """Return how many planted errors have one of the first suggestions on them, at an IoU of 0.5."""
    hits = 0
    for row in planted:
        true = clean.truth.shapes.bounds()[:, row]
        boxes = np.array([box for image, box in suggestions[:FIRST] if image == clean.truth.image[row]]).reshape(-1, 4)
        shared = (np.minimum(boxes[:, 2:], true[2:]) - np.maximum(boxes[:, :2], true[:2])).clip(0).prod(axis=1)
        either = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1) + (true[2:] - true[:2]).prod() - shared
        hits += (shared >= 0.5 * either).any()
    return hits


def _on_images(clean: DetectionData, planted: Array, images: Iterable[int]) -> int:
    """Return how many of the first images have a planted error."""
    first = list(dict.fromkeys(images))[:FIRST]
    return int(np.isin(first, clean.truth.image[planted]).sum())


def _rows(name: str, clean: DetectionData) -> Iterator[list[str]]:
    counts: dict[str, list[tuple[int, int]]] = {"Ours": [], "cleanlab": []}
    for seed in range(SEEDS):
        data, planted = _planted(clean, seed)
        ours = list(_ours(data))
        counts["Ours"].append((_hits(clean, planted, ours), _on_images(clean, planted, (image for image, _ in ours))))
        their_images = np.argsort(rank.get_label_quality_scores(**_as_cleanlab(data), verbose=False), kind="stable")
        counts["cleanlab"].append((_hits(clean, planted, _theirs(data)), _on_images(clean, planted, their_images)))
    for ranking, hits in counts.items():
        yield [name, str(len(planted)), ranking, *(f"{mean:.1f}" for mean in np.mean(hits, axis=0))]


def run() -> None:
    if not _PUBLIC.is_dir():
        print("Skipped: the public test files are not in ../shared.")
        return
    voc = _PUBLIC / "voc100"
    coco = _PUBLIC / "coco100"
    sets = {
        "voc100": read_detection_data(
            voc / "detections/abs_xyx2y2", voc / "truth/voc", DetectionOptions(boxes="xyxy"), names=voc / "voc.names"
        ),
        "coco100": read_detection_data(
            coco / "instances_val2014_fakebbox100_results.json", coco / "instances_val2014_100.json", DetectionOptions()
        ),
    }
    rows = [row for name, clean in sets.items() for row in _rows(name, clean)]
    print_table(
        ["Data", "Planted", "Ranking", f"In the first {FIRST} suggestions", f"Of the first {FIRST} images"], rows
    )
