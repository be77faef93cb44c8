"""A summary as text or JSON on standard output."""

import json
import math
from collections.abc import Iterable

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..core.arrays import Json
from .escaping import printable
from .summary import Listing, Passage, Summary


def _plain(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_json(summary: Summary, notes: list[str]) -> None:
    print(json.dumps(_plain(summary.numbers() | {"notes": notes}), indent=2))


def print_brief(summary: Summary, notes: list[str]) -> None:
    for block in summary.brief():
        if isinstance(block, Listing):
            _print_table(block.frame)
        elif isinstance(block, Passage) and block.words:
            print(printable(block.words))
    print_notes(notes)


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {printable(note)}")


def _print_table(frame: pd.DataFrame) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, header in enumerate(frame.columns):
        table.add_column(Text(printable(header)), justify="right" if index else "left", no_wrap=True)
    for row in frame.itertuples(index=False):
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=10_000).print(table)  # a narrow terminal wraps, rather than cutting digits off
    print()
