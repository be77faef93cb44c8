"""Takes the README's picture of the app: ``python -m scripts.screenshot``."""

import io
import tempfile

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser.driver import CHROMIUM, QUIET, ROOT, Server, Visitor

_PAGES = ("/?data=tumours&rows=tumours&positives=cancers", "/mistakes?kind=detection&boxes=handwriting")
_WIDTH, _HEIGHT, _GAP = 1100, 830, 12


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        visitor = Visitor(browser, viewport={"width": _WIDTH, "height": _HEIGHT})
        picture = Image.new("RGB", (2 * _WIDTH + _GAP, _HEIGHT), "#d5dbe2")
        for place, address in enumerate(_PAGES):
            shot = visitor.open(f"{server.url}{address}&present=1").page.screenshot()
            picture.paste(Image.open(io.BytesIO(shot)), (place * (_WIDTH + _GAP), 0))
        picture.save(ROOT / "docs" / "screenshot.png", optimize=True)


if __name__ == "__main__":
    main()
