"""In Chromium: the live threshold beside a native slider, and a change with a million rows beside one with 20."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.measure import duration, print_table
from tests.browser.driver import CHROMIUM, QUIET, Server, Visitor

SIZES = (20, 1_000_000)
_STOPWATCH = """([event, selector, attribute, wanted]) => {
  const read = () => document.querySelector(selector)?.getAttribute(attribute);
  const before = read();
  window.lap = new Promise((resolve) => addEventListener(event, ({ timeStamp }) => {
    new MutationObserver((changes, observer) => {
      if (!read() || (wanted ? read() !== wanted : read() === before)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
    }).observe(document.body, { attributeFilter: [attribute], subtree: true });
  }, { capture: true, once: true }));
}"""
_MARKER = (".st-key-curve .scatterlayer .trace:last-child .point", "transform", None)
SCRIPT = (".stApp", "data-test-script-state", "notRunning")


def lap(page: Page, event: str, until: tuple[str, str, str | None], act: Callable[[], object]) -> float:
    """Seconds from the input event to the first paint after an attribute changes, or takes the wanted value."""
    page.evaluate(_STOPWATCH, [event, *until])
    act()
    return page.evaluate("Promise.race([lap, new Promise((_, fail) => setTimeout(fail, 30000, 'no change'))])") / 1000


def _slide(page: Page, selector: str, live: bool) -> float:
    box = page.locator(selector).bounding_box()
    assert box
    places = [(box["x"] + box["width"] * share, box["y"] + box["height"] * 0.7) for share in (0.25, 0.75) * 8]
    page.mouse.move(*places[1])
    if live:
        page.mouse.down()
    laps = []
    for x, y in places:
        page.wait_for_timeout(100 if live else 500)
        act = partial(page.mouse.move if live else page.mouse.click, x, y)
        laps.append(lap(page, "pointermove" if live else "pointerup", _MARKER, act))
    return median(laps)


def _thresholds(browser: Browser, app: Server, folder: str) -> None:
    rows = []
    with Server(folder, script=Path(__file__).with_name("native_slider.py")) as native:
        for size in SIZES:
            visitor = Visitor(browser).open(f"{app.url}/?data=simulated&size={size}")
            ours = _slide(visitor.page, ".live .track", live=True)
            visitor.page.goto(f"{native.url}/?size={size}")
            visitor.page.wait_for_selector(".scatterlayer .point")
            theirs = _slide(visitor.page, ".stSlider", live=False)
            rows.append([f"{size:,}", duration(ours), duration(theirs), f"{theirs / ours:.1f}×"])
            visitor.context.close()
    print_table(["Rows", "Live threshold", "Native slider", "Ratio"], rows)


def _upload(size: int) -> tuple[str, str]:
    rng = np.random.default_rng(0)
    label = np.arange(size) % 10 == 0
    scores = {name: 1 / (1 + np.exp(0.75 - rng.normal(size=size) - 1.5 * label)) for name in ("score_a", "score_b")}
    table = pl.DataFrame({"label": label, **scores, "class": np.arange(size) * 2 // size})
    return "rows.csv", table.write_csv(float_precision=1 if size < 100 else 6)  # so that both sizes have ties


_CONVENTIONS = ("VOC 2007", "Non-interpolated", "COCO", "Trapezoid", "VOC 2010+")
CHANGES = (
    ("Curve", "convention", (*_CONVENTIONS[:2], "VOC 2010+", *_CONVENTIONS[:2])),
    ("Curve", "threshold", (0.2, 0.35, 0.5, 0.65, 0.8)),
    ("Table", "convention", _CONVENTIONS),
    ("Table", "row", ("Step through", "Next", "Next", "Next", "Show all")),
    ("Threshold", "rule", ("Required precision", "Required recall", "Budget of alerts", "Lowest cost", "Best F-score")),
    ("Threshold", "chart", ("Against the threshold", "ROC", "Precision and recall", "Against the threshold", "ROC")),
    ("Compare", "convention", _CONVENTIONS),
    ("Classes", "convention", _CONVENTIONS),
    ("Conventions", "convention", _CONVENTIONS),
    ("Conventions", "preset", ("scikit-learn", "VOC kit, 2007", "VOC kit, 2010+", "pycocotools", "scikit-learn")),
)


def _change(visitor: Visitor, what: str, target: str | float, received: list[int]) -> tuple[float, int]:
    if what == "rule":
        visitor.main.get_by_role("combobox", name="Choose it by").click()
        control, position = visitor.page.get_by_role("option", name=target), None
    elif isinstance(target, str):
        if what == "chart" and not visitor.control(target).count():
            visitor.click("Chart")
        control, position = visitor.control(target), None
    else:
        control = visitor.page.locator(".live .track")
        position = {"x": control.bounding_box()["width"] * target, "y": 20}
    received.clear()
    seconds = lap(visitor.page, "pointerup", SCRIPT, lambda: control.click(position=position))
    visitor.settle()
    return seconds, sum(received)


def _changes(browser: Browser, app: Server) -> None:
    visitors, received = [Visitor(browser) for _ in SIZES], list[int]()
    for visitor, size in zip(visitors, SIZES, strict=True):
        visitor.page.on("websocket", lambda ws: ws.on("framereceived", lambda frame: received.append(len(frame))))
        visitor.open(app.url).upload(_upload(size))
    rows = []
    for title, what, targets in CHANGES:
        for visitor in visitors:
            visitor.go(title)
        small, large = zip(*([_change(v, what, target, received) for v in visitors] for target in targets), strict=True)
        few, many = (median(seconds for seconds, _ in laps) for laps in (small, large))
        slowest, sent = (max(values) for values in zip(*large, strict=True))
        rows.append(
            [
                f"{title}: {what}",
                duration(few),
                duration(many),
                f"{many / few:.2f}×",
                duration(slowest),
                f"{sent / 1e3:.0f} kB",
            ]
        )
    print_table(["Change", "20 rows", "A million", "Ratio", "Slowest", "Most sent"], rows)


def run() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as app, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        _thresholds(browser, app, folder)
        _changes(browser, app)
