"""Every limit on input. The constants are fixed, and a host sets one of ``Limits`` with ``AP_EXPLORER_<NAME>``."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass, fields, replace

from .errors import InputError

MB = 1_000_000
MOST_CLASSES = 50_000
MOST_LABELS = 1000
"""Different values in a column of yes-or-no labels, of which one is the positive."""
MOST_FRAME_LABELS = 10_000
"""The same, for ``score_counts``."""
MOST_MODELS = 30
"""In one comparison."""
MOST_SCORES = 10_000_000
"""Different scores in a counts table that the command makes."""
MOST_K = 10_000_000
MOST_RESAMPLES = 10_000_000
MOST_RANDOM_ROWS = 1_000_000_000
FILE_SETTING = "AP_EXPLORER_OPEN"
"""Names a file that the app shows to every visitor."""
_UNITS = {
    "upload_mb": "MB an upload",
    "unpacked_mb": "MB once unpacked",
    "rows": "rows",
    "columns": "columns",
    "cells": "cells",
    "json_depth": "levels of nesting",
    "generated_rows": "generated rows",
    "pairs": "pairs of query and gallery item",
    "memory_mb": "MB of loaded data",
}


def whole_setting(name: str, least: int = 1) -> int | None:
    text = os.environ.get(f"AP_EXPLORER_{name}")
    if text and (not text.isdecimal() or int(text) < least):
        raise InputError(f"The setting AP_EXPLORER_{name} is '{text}'. It must be a whole number, {least} or more.")
    return int(text) if text else None


@dataclass(frozen=True)
class Limits:
    upload_mb: int = 200
    unpacked_mb: int = 1000
    rows: int = 10_000_000
    columns: int = 5000
    cells: int = 100_000_000
    json_depth: int = 20
    generated_rows: int = 1_000_000
    pairs: int = 400_000_000
    memory_mb: int = 4000
    """For all visitors' data together."""

    @classmethod
    def of_app(cls) -> Limits:
        return cls(**{field.name: value for field in fields(cls) if (value := whole_setting(field.name.upper()))})

    @classmethod
    def of_command(cls) -> Limits:
        """The command takes any number of rows, and still guards against files that unpack without end."""
        return replace(cls.of_app(), upload_mb=sys.maxsize, rows=sys.maxsize, cells=sys.maxsize, pairs=sys.maxsize)

    def check(self, limit: str, found: float, place: str) -> None:
        allowed = getattr(self, limit)
        if found > allowed:
            cure = (
                "The ap-explorer command has no such limit."
                if limit in ("upload_mb", "rows", "cells", "pairs")
                else f"Make it smaller, or run the ap-explorer command with AP_EXPLORER_{limit.upper()} set higher."
            )
            raise InputError(f"{place} is over the limit of {allowed:,} {_UNITS[limit]}. {cure}")
