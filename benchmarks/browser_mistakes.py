"""In Chromium: paging and filtering the mistakes of a million rows with ten more columns, beside 20 rows."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

from benchmarks.browser import SCRIPT, SIZES, lap
from benchmarks.measure import duration, print_table
from tests.browser.driver import CHROMIUM, QUIET, Server, Visitor

_CITIES = np.array(["Lagos", "Lima", "Oslo", "Pune", "Quito", "Riga"])


def _write(path: Path, size: int) -> Path:
    rng, label = np.random.default_rng(0), np.arange(size) % 4 == 0
    columns = {
        "id": np.arange(size),
        "label": label,
        "score": (1 / (1 + np.exp(-rng.normal(size=size) - label))).round(6),
    }
    columns |= {f"city_{n}": rng.choice(_CITIES, size) for n in range(5)}
    columns |= {f"count_{n}": rng.integers(10 ** (n + 1), size=size) for n in range(4)}
    table = pl.DataFrame(columns).with_columns(comment=pl.format("parcel {} to {}", "count_3", "city_0"))
    table.write_csv(path)
    return path


def _click(visitor: Visitor, label: str) -> float:
    return lap(visitor.page, "pointerup", SCRIPT, visitor.control(label).click)


def _kind(visitor: Visitor, turn: int) -> float:
    return _click(visitor, ("False alarms", "Misses", "Found", "Left alone", "Mistakes")[turn])


def _page(visitor: Visitor, turn: int) -> float:
    """Twenty rows have no second page, so they change their kind of rows instead."""
    return _click(visitor, "Next") if visitor.control("Next").count() else _kind(visitor, turn)


def _search(visitor: Visitor, turn: int) -> float:
    field = visitor.main.get_by_placeholder("Search")
    field.fill(_CITIES[turn])
    return lap(visitor.page, "keydown", SCRIPT, lambda: field.press("Enter"))


def run() -> None:
    received: list[int] = []

    def measured(change: Callable[[Visitor, int], float], visitor: Visitor, turn: int) -> tuple[float, int]:
        received.clear()
        seconds = change(visitor, turn)
        visitor.settle()
        return seconds, sum(received)

    with tempfile.TemporaryDirectory() as folder, Server(folder) as app, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        visitors, rows = [Visitor(browser) for _ in SIZES], []
        for visitor, size in zip(visitors, SIZES, strict=True):
            visitor.page.on("websocket", lambda ws: ws.on("framereceived", lambda frame: received.append(len(frame))))
            visitor.open(f"{app.url}/mistakes").upload(_write(Path(folder, "rows.csv"), size))
        for what, change in (("The next page", _page), ("Another kind of row", _kind), ("A search", _search)):
            laps = [measured(change, visitor, turn) for turn in range(5) for visitor in visitors]
            few, many = (median(seconds for seconds, _ in laps[side::2]) for side in (0, 1))
            sent = max(size for _, size in laps)
            rows.append([what, duration(few), duration(many), f"{many / few:.2f}×", f"{sent / 1e3:.0f} kB"])
    print_table(["Change", "20 rows", "A million", "Ratio", "Most sent"], rows)
