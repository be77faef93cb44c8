"""A run with its texts, as the corpus gains documents that the run never names."""

import contextlib
import io
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.measure import Work, duration, footprint, megabytes, print_table
from metrics.cli import main

_PASSAGE = "the flow past a thin wing at a high speed, " * 8


def ours(folder: Path) -> Work:
    def work() -> None:
        files = [str(folder / "run"), "--qrels", str(folder / "qrels"), "--corpus", str(folder / "corpus.jsonl")]
        with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(SystemExit):
            main(["retrieval", *files, "--json"])

    return work


def whole(folder: Path) -> Work:
    return lambda: len(pd.read_json(folder / "corpus.jsonl", lines=True))


def run() -> None:
    rows = []
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "run").write_text("".join(f"{n // 100} Q0 {n * 9} {n % 100} {-n} t\n" for n in range(10_000)))
        (folder / "qrels").write_text("".join(f"{n // 100} 0 {n * 9} 1\n" for n in range(0, 10_000, 7)))
        for size in (100_000, 1_000_000):
            with (folder / "corpus.jsonl").open("w") as corpus:
                records = ({"_id": str(n), "title": f"Paper {n}", "text": _PASSAGE} for n in range(size))
                corpus.writelines(json.dumps(record) + "\n" for record in records)
            results = (footprint(prepare, folder) for prepare in (ours, whole))
            cells = (f"{duration(timing.seconds)}, {megabytes(memory)}" for timing, memory in results)
            rows.append([f"{size:,}", megabytes((folder / "corpus.jsonl").stat().st_size), *cells])
    print_table(["Documents", "File", "The whole command", "pandas.read_json alone"], rows)
