"""How often equal detectors fail ``class-worse``, and how often a sound slice is called weak."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from benchmarks.explained import simulated_detector
from benchmarks.measure import print_table
from metrics.core.columns import UserColumns
from metrics.detection.data import DetectionData, Detectors, ImageMetadata
from metrics.detection.protocols import PROTOCOLS
from metrics.detection.resampling import resampled
from metrics.detection.slices import search_slices

TRIALS = 300
_COCO = replace(PROTOCOLS["coco"], sizes=False)
_SETS = ((40, 1), (200, 1), (200, 8))
"""The images of each test set, and how many fives of classes it has."""


def _halved(data: DetectionData, among: np.ndarray, seed: int) -> DetectionData:
    """Drop half of the first class's detections on some images."""
    detections = data.detections
    is_at_risk = (detections.label == 0) & among[detections.image]
    is_dropped = is_at_risk & (np.random.default_rng([seed, 7]).random(len(detections)) < 0.5)
    return replace(data, detections=detections.take(np.flatnonzero(~is_dropped)))


def _fails_the_gate(old: DetectionData, new: DetectionData) -> bool:
    resamples = resampled(Detectors((old, new)), _COCO)
    gaps = [resamples.difference(new.name, old.name), *resamples.class_differences(new.name, old.name).values()]
    return any(gap.outcome == "worse" for gap in gaps)


def _trial(images: int, kinds: int, seed: int) -> tuple[bool, ...]:
    old, new = (simulated_detector(images, seed, luck, kinds) for luck in (1, 2))
    rng = np.random.default_rng([seed, 3])
    columns = {
        "light": rng.choice(["day", "night"], images),
        "site": rng.choice(list("abcdef"), images),
        "altitude": rng.integers(6, 14, images) * 10,
    }
    metadata = ImageMetadata(UserColumns.of({name: pl.Series(values) for name, values in columns.items()}))
    sound = replace(new, metadata=metadata)
    weak = search_slices(_halved(sound, columns["light"] == "night", seed), _COCO).weak
    return (
        _fails_the_gate(old, new),
        _fails_the_gate(old, _halved(new, np.ones(images, bool), seed)),
        bool(search_slices(sound, _COCO).weak),
        any((gap.name, str(gap.condition)) == ("0", "light=night") for gap in weak),
    )


def run() -> None:
    rows = []
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        for images, kinds in _SETS:
            shares = np.mean(list(pool.map(partial(_trial, images, kinds), range(TRIALS), chunksize=10)), axis=0)
            rows.append([str(images), str(5 * kinds), *(f"{share:.1%}" for share in shares)])
    titles = ["Equal detectors fail", "A halved class fails", "A sound slice is named", "A halved slice is named"]
    print_table(["Images", "Classes", *titles], rows)
