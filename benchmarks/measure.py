"""Timing, peak memory, agreement and tables, for every benchmark."""

from __future__ import annotations

import multiprocessing
import os
import platform
import re
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from threading import Event, Thread
from typing import Any

import numpy as np
import psutil
from numpy.typing import ArrayLike

Work = Callable[[], Any]


@dataclass(frozen=True)
class Timing:
    seconds: float
    answer: Any


def timed(work: Work) -> Timing:
    start = time.perf_counter()
    answer = work()
    return Timing(time.perf_counter() - start, answer)


def race(*entrants: Work, rounds: int = 5) -> list[Timing]:
    """Each entrant's best time. They take turns, so that a busy spell slows all of them."""
    laps = [[timed(work) for work in entrants] for _ in range(rounds)]
    return [min(timings, key=lambda timing: timing.seconds) for timings in zip(*laps, strict=True)]


def agree(ours: ArrayLike, theirs: ArrayLike, within: float = 1e-9) -> None:
    """A time means nothing if the answer is wrong, so a difference stops the run."""
    np.testing.assert_allclose(np.asarray(ours), np.asarray(theirs), rtol=0, atol=within, equal_nan=False)


def footprint(prepare: Callable[..., Work], *arguments: object) -> tuple[Timing, int]:
    """Do ``prepare(*arguments)()`` in a fresh process. Gives the most resident bytes that the second call added."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_watched, prepare, *arguments).result()


def _watched(prepare: Callable[..., Work], *arguments: object) -> tuple[Timing, int]:
    work, process, done = prepare(*arguments), psutil.Process(), Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.001):
            sizes.append(process.memory_info().rss)

    Thread(target=watch, daemon=True).start()
    timing = timed(work)
    done.set()
    return timing, max(sizes) - sizes[0]


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} µs"
    return f"{seconds:.3g} s"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def versus(ours: Timing, peer: Timing) -> str:
    """The peer's time, and how many times ours that is."""
    ratio = peer.seconds / ours.seconds
    decimals = 2 if ratio < 1.5 else 1
    return f"{duration(peer.seconds)} ({ratio:.{decimals}f}×)"


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (headers, ["---"] * len(headers), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def hardware() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "polars", "pandas", "scikit-learn"))
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}. "
        f"Python {platform.python_version()}, {packages}."
    )
