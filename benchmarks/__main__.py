"""Runs the named benchmarks, or all of them, and prints Markdown."""

from __future__ import annotations

import argparse
import time
from importlib import import_module

from benchmarks.measure import hardware

NAMES = (
    *("startup", "ap", "csv_file", "json_lines", "bootstrap", "trec_run", "corpus", "embeddings", "detection"),
    *("shapes", "shipping", "label_errors", "judging"),
    *("explained", "release", "scaling", "counts", "coverage", "decisions", "questions"),
    *("browser", "browser_bare", "browser_boxes", "browser_mistakes", "load", "costly", "uploads"),
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    names = parser.parse_args().names or NAMES
    if unknown := [name for name in names if name not in NAMES]:
        parser.error(f"there is no benchmark {', '.join(unknown)}; choose from {', '.join(NAMES)}")
    print(hardware())
    for name in names:
        print(f"\n## {name}\n", flush=True)
        start = time.perf_counter()
        import_module(f"benchmarks.{name}").run()
        print(f"({name} took {time.perf_counter() - start:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
