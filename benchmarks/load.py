"""Twenty visitors at once on loopback, each with a 100,000-row upload, in several waves."""

from __future__ import annotations

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from threading import Barrier

import polars as pl
import psutil
from sklearn.metrics import average_precision_score

from benchmarks.measure import duration, megabytes, print_table
from benchmarks.visitor import NO_XSRF, session
from metrics import random_scores
from tests.browser.driver import Server

VISITORS, ROWS, WAVES = 20, 100_000, 3
_LINGER = 3
"""Seconds that a closed session is kept, instead of the usual two minutes."""


def _visit(url: str, content: bytes, ap: float, together: Barrier) -> list[float]:
    with session(url) as visitor:
        opening = visitor.open("")
        together.wait()
        uploading = visitor.upload("scores.csv", content)
        assert f"here {ap:.4f}" in visitor.text, "a visitor got a wrong AP"
        switching = visitor.open("table")
        assert f"AP is {ap:.4f}" in visitor.text, "a visitor got a wrong AP"
        together.wait()
        return [opening, uploading, switching]


def _wave(url: str, process: psutil.Process, wave: int) -> list[str]:
    together, files = Barrier(VISITORS, timeout=180), []
    for seed in range(wave * VISITORS, (wave + 1) * VISITORS):
        labels, scores = random_scores(ROWS, seed=seed, prevalence=0.1)
        files.append(
            (
                pl.DataFrame({"label": labels, "score": scores}).write_csv().encode(),
                average_precision_score(labels, scores),
            )
        )
    with ThreadPoolExecutor(VISITORS) as pool:
        visits, peak = [pool.submit(_visit, url, content, ap, together) for content, ap in files], 0
        while not all(visit.done() for visit in visits):
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    times = [
        f"{duration(median(laps))} ({duration(max(laps))})" for laps in zip(*(v.result() for v in visits), strict=True)
    ]
    time.sleep(_LINGER + 1)
    with session(url) as visitor:  # leaving clears out old sessions
        visitor.open("")
    time.sleep(10)
    return [str(wave + 1), *times, megabytes(peak), megabytes(process.memory_info().rss)]


def run() -> None:
    options = NO_XSRF, f"--server.disconnectedSessionTTL={_LINGER}"
    with tempfile.TemporaryDirectory() as folder, Server(folder, *options, AP_EXPLORER_KEEP_MINUTES="0") as server:
        rows = [_wave(server.url, psutil.Process(server.process.pid), wave) for wave in range(WAVES)]
        assert "Traceback" not in server.log.read_text(), server.log.read_text()
    print("Median (slowest) of 20 visitors. Every visitor got scikit-learn's AP for their own file, with no errors.\n")
    print_table(["Wave", "Open", "Upload to AP", "Switch page", "Peak memory", "After they leave"], rows)
