"""Small files that a careless reader takes minutes or gigabytes over, each beside a clean file of about its size."""

import json
from collections.abc import Callable
from typing import NamedTuple

import openpyxl

from tests.samples import CSV, FRAME, saved


class Costly(NamedTuple):
    name: str
    make: Callable[[], bytes]
    outcome: str
    """Words from its refusal, or else empty: it has the sample's AP, non-interpolated."""


def stray_cells(sheets, place):
    book = openpyxl.Workbook()
    for sheet in (book.active, *(book.create_sheet() for _ in range(sheets - 1))):
        for row in (list(FRAME), *FRAME.itertuples(index=False)):
            sheet.append(row)
        sheet[place] = "x"
    return saved(book.save)


def sparse_lines(times=10_000, records=({},)):
    lines = (json.dumps({**record, f"key{row % 400 + 10}": row}) for row, record in enumerate(records * times))
    return "\n".join(lines).encode()


FILES = {
    "A label with 200,000 spaces": Costly("a.csv", lambda: f"{CSV}a{' ' * 200_000}b,0.5\n".encode(), "label"),
    "A score of 50,000 digits and an x": Costly("a.csv", lambda: f"{CSV}1,{'7' * 50_000}x\n".encode(), "not a number"),
    "A label with 100,000 accents": Costly(
        "a.csv", lambda: (CSV + "a" + "\u0316\u0301" * 50_000 + ",0.5\n").encode(), "label"
    ),
    "A header of 200,000 letters": Costly(
        "a.csv", lambda: CSV.replace("score", "score " + "aA" * 100_000).encode(), ""
    ),
    "100 sheets with a cell at X100001": Costly("a.xlsx", lambda: stray_cells(100, "X100001"), "stray cells"),
    "One cell at X1000001": Costly("a.xlsx", lambda: stray_cells(1, "X1000001"), "stray cells"),
    "JSON Lines with 400 sparse keys": Costly("a.jsonl", sparse_lines, "same keys"),
    "The same, beside labels and scores": Costly("a.jsonl", lambda: sparse_lines(300, FRAME.to_dict("records")), ""),
}
