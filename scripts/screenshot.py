"""Takes the pictures of the app for the README and the walk-throughs: ``python -m scripts.screenshot``."""

import io
import tempfile
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from playwright.sync_api import Browser, sync_playwright

from metrics.core.limits import FILE_SETTING
from metrics.exploring.own_files import OwnFiles
from metrics.share_payload import LINK_VERSION
from scripts.make_examples import write_examples
from tests.browser.driver import CHROMIUM, QUIET, ROOT, Server, Visitor

_WIDTH, _HEIGHT, _GAP = 1100, 830, 12
_README_PAGES = ("/", "/detection")


class _Walkthrough(NamedTuple):
    """The files that a walk-through opens the app on, and the page that it shows."""

    files: OwnFiles
    page: str


_WALKTHROUGHS = {
    "scores": _Walkthrough(
        OwnFiles(["tumours.csv"]),
        f"/threshold?model=new&rule=cost&v={LINK_VERSION}",
    ),
    "detection": _Walkthrough(
        OwnFiles(["new.csv"], truth="truth.csv", images="images"),
        f"/mistakes?kind=detection&v={LINK_VERSION}",
    ),
    "search": _Walkthrough(
        OwnFiles(["words.txt", "trigrams.txt"], qrels="qrels.txt"),
        f"/compare?kind=search&measure=recall@k&k=5&v={LINK_VERSION}",
    ),
}


def _take(browser: Browser, url: str) -> Image.Image:
    """Return the first screen of a page, without its sidebar."""
    visitor = Visitor(browser, viewport={"width": _WIDTH, "height": _HEIGHT}).open(url)
    if visitor.main.locator(".ap-error").count():
        raise RuntimeError(f"{url} shows an error.")
    visitor.page.add_style_tag(content="[data-testid=stSidebar] { display: none; }")
    visitor.page.wait_for_timeout(1500)  # for the charts to take up the room
    picture = Image.open(io.BytesIO(visitor.page.screenshot())).convert("RGB")
    visitor.context.close()
    return picture


def _save(picture: Image.Image, name: str) -> None:
    """Save it in ``docs`` with 256 colours, which takes a third of the bytes."""
    small = picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(ROOT / "docs" / name, optimize=True)


def _readme(browser: Browser, folder: Path) -> None:
    picture = Image.new("RGB", (2 * _WIDTH + _GAP, _HEIGHT), "#d5dbe2")
    with Server(folder) as server:
        for place, page in enumerate(_README_PAGES):
            picture.paste(_take(browser, server.url + page), (place * (_WIDTH + _GAP), 0))
    _save(picture, "screenshot.png")


def _walkthroughs(browser: Browser, folder: Path) -> None:
    write_examples(folder)
    for name, walkthrough in _WALKTHROUGHS.items():
        with Server(folder / name, **{FILE_SETTING: walkthrough.files.as_setting()}) as server:
            _save(_take(browser, server.url + walkthrough.page), f"walkthrough-{name}.png")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        _readme(browser, Path(folder))
        _walkthroughs(browser, Path(folder))


if __name__ == "__main__":
    main()
