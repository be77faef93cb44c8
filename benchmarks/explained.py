"""What explaining and resampling a detector cost, and how far its intervals can be trusted."""

import contextlib
import io
import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.detection import Files, write_files
from benchmarks.measure import duration, print_table, race
from metrics.cli import main
from metrics.detection.data import DetectionData, Detectors
from metrics.detection.evaluation import map_of
from metrics.detection.protocols import PROTOCOLS
from metrics.detection.resampling import resampled
from metrics.detection.simulated import Faults, simulate

TRIALS, IMAGES = 400, 200
_COCO = replace(PROTOCOLS["coco"], sizes=False)
_OPTIONS = ("", "--explain", "--bridge yolov5", "--interval", "--baseline BASELINE")


def _command(files: Files, options: str) -> None:
    flags = options.replace("BASELINE", str(files[0].with_name("old.json"))).split()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
        main(["detection", str(files[0]), "--truth", str(files[1]), "--json", *flags])


def simulated_detector(images: int, seed: int, luck: int, kinds: int) -> DetectionData:
    """Each image's shapes are of one of several kinds, the k-th being k times as rare as the first."""
    data, shares = simulate(images, seed, Faults(), str(luck), luck), 1 / np.arange(1, kinds + 1)
    kind = np.random.default_rng([seed, kinds, 1]).choice(kinds, images, p=shares / shares.sum())
    truth = replace(data.truth, label=data.truth.label + 5 * kind[data.truth.image])
    detections = replace(data.detections, label=data.detections.label + 5 * kind[data.detections.image])
    return replace(data, truth=truth, detections=detections, classes=list(map(str, range(5 * kinds))))


def _trial(kinds: int, seed: int) -> tuple[float, float, float, bool]:
    """Two equally good detectors, on the same images."""
    comparison = resampled(Detectors(tuple(simulated_detector(IMAGES, seed, luck, kinds) for luck in (1, 2))), _COCO)
    return comparison.values[0], *comparison.intervals["1"], comparison.differences("1")[0].clear


def run() -> None:
    with TemporaryDirectory() as folder:
        files = write_files(Path(folder), 5000, 7, 100, 80)
        shutil.copy(files[0], files[0].with_name("old.json"))
        timings = race(*(partial(_command, files, options) for options in _OPTIONS), rounds=7)
    print_table(
        ["Options", "Time", "Ratio"],
        (
            [options or "None", duration(timing.seconds), f"{timing.seconds / timings[0].seconds:.1f}×"]
            for options, timing in zip(_OPTIONS, timings, strict=True)
        ),
    )
    rows = []
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        for kinds in (1, 8):
            values, low, high, called = np.array(list(pool.map(partial(_trial, kinds), range(TRIALS), chunksize=10))).T
            aims = values.mean(), map_of(simulated_detector(200_000, TRIALS, 1, kinds), _COCO)
            held = (f"{((low <= aim) & (aim <= high)).mean():.1%} ({aim:.4f})" for aim in aims)
            rows.append([str(5 * kinds), *held, f"{called.mean():.1%}"])
    print_table(["Classes", "Holds the mean mAP of 200 images", "Holds that of 200,000", "Called different"], rows)
