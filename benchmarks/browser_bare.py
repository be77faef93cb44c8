"""In Chromium: changing the convention or the class on the first page, beside a bare page with the same chart."""

import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.browser import lap
from benchmarks.measure import duration, print_table
from tests.browser.driver import CHROMIUM, QUIET, Server, Visitor

_AREA = (".st-key-curve .scatterlayer .js-fill", "d", None)
_BARE, _TURNS = Path(__file__).with_name("bare_page.py"), 9


def _convention(visitor: Visitor, turn: int) -> float:
    title = ("VOC 2007", "Non-interpolated", "VOC 2010+")[turn % 3]
    return lap(visitor.page, "pointerup", _AREA, visitor.control(title).click)


def _class(visitor: Visitor, turn: int) -> float:
    visitor.main.get_by_role("combobox", name="Class").click()
    option = visitor.page.get_by_role("option", name=f"Digit {(turn + 1) % 5}")
    return lap(visitor.page, "pointerup", _AREA, option.click)


def run() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder) as app,
        Server(folder, script=_BARE) as bare,
        Server(folder, "--runner.postScriptGC=false", script=_BARE) as tuned,
        sync_playwright() as playwright,
    ):
        browser, rows = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET), []
        visitors = [Visitor(browser) for _ in range(3)]
        for what, change in (("convention", _convention), ("class", _class)):
            for visitor, server in zip(visitors, (app, bare, tuned), strict=True):
                visitor.page.goto(f"{server.url}/?data=digits&convention=voc10&v=3&change={what}")
                visitor.page.wait_for_selector(".scatterlayer .point")
            laps = []
            for turn in range(_TURNS):
                for visitor in visitors:
                    visitor.page.wait_for_timeout(500)
                    laps.append(change(visitor, turn))
            ours, *peers = (median(laps[place::3]) for place in range(3))
            rows.append([f"The {what}", duration(ours), *(f"{duration(one)} ({ours / one:.2f}×)" for one in peers)])
    print_table(["Change", "Ours", "A bare page", "The same, without collecting after each run"], rows)
