"""Small files that could be costly to read, beside a clean file of the same form and size, with a second visitor."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pandas as pd

from benchmarks.measure import duration, print_table
from benchmarks.visitor import NO_XSRF, session
from metrics import random_scores
from tests.browser.driver import Server
from tests.costly import FILES
from tests.samples import AP, workbook


def _clean(name: str, size: int) -> bytes:
    def saved(rows: int) -> bytes:
        frame = pd.DataFrame(dict(zip(("label", "score"), random_scores(rows), strict=True)))
        if name.endswith(".xlsx"):
            return workbook(data=frame)
        text = frame.to_csv(index=False) if name.endswith(".csv") else frame.to_json(orient="records", lines=True)
        return text.encode()

    return saved(max(1000 * size // len(saved(1000)), 20))


def _lap(url: str, name: str, content: bytes, expected: str, company: bool = False) -> float:
    """The upload's time; or with company, the time of the other visitor's click."""
    with session(url) as visitor, session(url) as other, ThreadPoolExecutor(1) as pool:
        visitor.open("")
        other.open("")
        upload = pool.submit(visitor.upload, name, content)
        click = other.open("table") if company else 0
        seconds = upload.result()
        assert expected in visitor.text, "the file was neither answered nor refused"
        return click or seconds


def run() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder, Server(folder, NO_XSRF) as server:
        for title, (name, make, outcome) in FILES.items():
            content, lap = make(), partial(_lap, server.url, name)
            costly = partial(lap, content, outcome or f"here {AP:.4f}")
            clean = partial(lap, _clean(name, len(content)), name)
            ours, theirs, click = map(min, zip(*((costly(), clean(), costly(True)) for _ in range(3)), strict=True))
            times = duration(ours), duration(theirs), f"{ours / theirs:.1f}×", duration(click)
            rows.append([title, f"{len(content) / 1e3:.0f} kB", *times])
    print_table(["File", "Size", "Its time", "A clean file's", "Ratio", "Another's click meanwhile"], rows)
