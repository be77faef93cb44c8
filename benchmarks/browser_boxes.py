"""In Chromium: changing the IoU or the class with 500,000 detections, beside the same change with the sample."""

import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.browser import SCRIPT, lap
from benchmarks.detection import write_files
from benchmarks.measure import duration, print_table
from tests.browser.driver import CHROMIUM, QUIET, Server, Visitor


def _iou(visitor: Visitor, turn: int) -> float:
    """Each turn is to an IoU that has not been seen."""
    slider = visitor.main.locator(".st-key-set_iou").get_by_role("slider")
    slider.focus()
    return lap(visitor.page, "keydown", SCRIPT, lambda: slider.press("ArrowRight"))


def _class(visitor: Visitor, turn: int) -> float:
    visitor.main.get_by_role("combobox", name="Class").click()
    return lap(visitor.page, "pointerup", SCRIPT, visitor.page.get_by_role("option").nth(turn + 1).click)


def run() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as app, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        files = write_files(Path(folder), 5000, 7, 100, 80)
        visitors = [Visitor(browser).open(f"{app.url}/detection") for _ in range(2)]
        visitors[1].upload(*files, role="boxes").sees("500,000 detections")
        rows = []
        for what, change in (("The IoU", _iou), ("The class", _class)):
            laps = [(change(visitor, turn), visitor.settle())[0] for turn in range(5) for visitor in visitors]
            few, many = median(laps[::2]), median(laps[1::2])
            rows.append([what, duration(few), duration(many), f"{many / few:.2f}×"])
    print_table(["Change", "The sample", "500,000 detections", "Ratio"], rows)
