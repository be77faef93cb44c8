"""The server's memory as one visitor uploads large files again and again, and then removes the last."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import psutil

from benchmarks.measure import megabytes, print_table
from benchmarks.visitor import NO_XSRF, session
from tests.browser.driver import Server


def _row(title: str, rows: int, **settings: str) -> list[str]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, NO_XSRF, **settings) as server,
        session(server.url) as visitor,
        ThreadPoolExecutor(1) as pool,
    ):
        process, peak = psutil.Process(server.process.pid), 0

        def resting() -> str:
            time.sleep(12)  # allocators give memory back some seconds after it is freed
            return megabytes(process.memory_info().rss)

        visitor.open("")
        sizes = [resting()]
        for seed in range(10):
            rng = np.random.default_rng(seed)
            content = (
                pl.DataFrame({"label": rng.integers(2, size=rows), "score": rng.random(rows)}).write_csv().encode()
            )
            upload = pool.submit(visitor.upload, "scores.csv", content)
            while not upload.done():
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.005)
            upload.result()
            assert f"{rows:,} rows" in visitor.text, "the file was not read"
            sizes += [resting()] if seed in (0, 9) else []
        visitor.click("Remove")
        return [f"{megabytes(len(content))}, {title}", *sizes, resting(), megabytes(peak)]


def run() -> None:
    rows = [_row("default limits", 1_700_000), _row("a host of 690 MB", 300_000, AP_EXPLORER_HOST_MB="690")]
    print_table(["File", "Before", "After one", "After ten", "After Remove", "Peak"], rows)
