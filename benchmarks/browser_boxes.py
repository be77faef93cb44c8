"""In Chromium: changing the IoU, the class or the page of images with 500,000 detections, beside the sample."""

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
    return lap(visitor.page, "pointerup", SCRIPT, visitor.page.get_by_role("option").nth(1 + turn % 3).click)


def _page(visitor: Visitor, turn: int) -> float:
    if not turn:
        visitor.go("Mistakes").click("Every image")
    way = ("Next", "Next", "Previous", "Previous", "Next")[turn]  # the sample has only a few pages
    return lap(visitor.page, "pointerup", SCRIPT, visitor.control(way).click)


def _image(visitor: Visitor, turn: int) -> float:
    if not turn:
        visitor.page.locator(".thumbnail").first.click()
        visitor.settle()
    return lap(visitor.page, "keydown", SCRIPT, lambda: visitor.page.keyboard.press("ArrowRight"))


def run() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as app, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        files = write_files(Path(folder), 5000, 7, 100, 80)
        visitors = [Visitor(browser).open(f"{app.url}/detection") for _ in range(2)]
        visitors[1].upload(*files, role="boxes").sees("500,000 detections")
        rows = []
        changes = {"The IoU": _iou, "The class": _class, "The page of images": _page, "The image at full size": _image}
        for what, change in changes.items():
            if change is _page:
                for visitor in visitors:
                    visitor.choose("Class", "All classes")
            laps = [(change(visitor, turn), visitor.settle())[0] for turn in range(5) for visitor in visitors]
            few, many = median(laps[::2]), median(laps[1::2])
            rows.append([what, duration(few), duration(many), f"{many / few:.2f}×"])
    print_table(["Change", "The sample", "500,000 detections", "Ratio"], rows)
