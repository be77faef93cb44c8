"""The same calls on this checkout and on the last release, each in a process of its own. It needs git."""

import io
import multiprocessing
import subprocess
import sys
import tarfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import Timing, agree, duration, print_table, timed, versus

RELEASE = "0601d92"
_ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class _Call:
    """A call of one of the package's functions."""

    title: str
    function: str
    arguments: tuple[object, ...]
    rounds: int
    measure: str = ""
    """The mean that is compared, if the result has several."""

    def timed(self) -> Timing:
        function = getattr(import_module("metrics"), self.function)
        time.sleep(0.3)  # the other side's BLAS threads keep a core busy for a moment after their work
        timing = timed(partial(function, *self.arguments))
        return Timing(timing.seconds, timing.answer.mean[self.measure] if self.measure else np.array(timing.answer))


def _use_package_in(folder: Path) -> None:
    sys.path.insert(0, str(folder))
    assert Path(str(import_module("metrics").__file__)).is_relative_to(folder)


def _process(folder: Path) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _use_package_in, (folder,))


def _calls(folder: Path) -> list[_Call]:
    # Imported here, since the release's process imports this module too, and must not meet today's package.
    from benchmarks.embeddings import vectors_and_labels
    from benchmarks.trec_run import write_files
    from metrics import random_scores

    return [
        _Call("AP of 5 million rows", "average_precision", random_scores(5_000_000, prevalence=0.1), rounds=15),
        _Call("1,000 resamples of 100,000 rows", "ap_interval", random_scores(100_000, prevalence=0.1), rounds=15),
        _Call("A run of 3 million lines", "evaluate_run", write_files(folder, 3000), rounds=15, measure="map"),
        _Call("5,000 embeddings", "evaluate_embeddings", vectors_and_labels(5000), rounds=15, measure="map"),
        _Call("50,000 embeddings", "evaluate_embeddings", vectors_and_labels(50_000), rounds=1, measure="map"),
    ]


def run() -> None:
    archive = subprocess.run(["git", "archive", RELEASE, "metrics"], cwd=_ROOT, capture_output=True, check=True).stdout
    rows = []
    with TemporaryDirectory() as name, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        folder = Path(name)
        files.extractall(folder, filter="data")
        with _process(_ROOT) as today, _process(folder) as released:
            for call in _calls(folder):
                laps = [[side.submit(call.timed).result() for side in (today, released)] for _ in range(call.rounds)]
                ours, theirs = (min(side, key=lambda timing: timing.seconds) for side in zip(*laps, strict=True))
                agree(ours.answer, theirs.answer)
                rows.append([call.title, duration(ours.seconds), versus(ours, theirs)])
    print_table(["Work", "Ours", f"Commit {RELEASE}"], rows)
