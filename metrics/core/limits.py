"""Every limit on input. The constants are fixed, and a host sets one of ``Limits`` with ``AP_EXPLORER_<NAME>``."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass, fields, replace

from . import host
from .cancellation import checkpoint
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
MOST_PAIRS_IN_AN_IMAGE = 100_000_000
"""Detections times objects."""
MOST_OVERLAPS = 20_000_000
MOST_OVERLAPS_IN_AN_IMAGE = 250_000
"""Pairs of a detection and an object of its class that reach the lowest IoU."""
MOST_PIXELS = 60_000_000
"""In an image that is shown."""
MOST_MASK_PIXELS = 1_000_000_000
"""Of the image that a mask is on. Masks are held as runs, so their pixels take no memory."""
MOST_RUNS = 2_000_000
MOST_VERTICES = 100_000
"""Of one mask."""
MOST_OUTLINE_PIXELS = 2_000_000
"""The length of one mask's polygons, along which the rasteriser steps."""
MOST_KEYPOINTS = 1000
"""Of one pose."""
MOST_K = 10_000_000
MOST_RESAMPLES = 10_000_000
MOST_RANDOM_ROWS = 1_000_000_000
FILE_SETTING = "AP_EXPLORER_OPEN"
"""JSON that names the files which the app shows to every visitor, by their roles."""
_UNITS = {
    "upload_mb": "MB an upload",
    "unpacked_mb": "MB once unpacked",
    "files": "files",
    "rows": "rows",
    "columns": "columns",
    "cells": "cells",
    "json_depth": "levels of nesting",
    "generated_rows": "generated rows",
    "pairs": "pairs of query and gallery item",
    "memory_mb": "MB of loaded data",
}


_APP_MB = 330
"""What the app takes before any data is loaded."""
_FOR_EACH_MB = {
    "upload_mb": 1 / 36,
    "unpacked_mb": 1 / 12,
    "files": 100,
    "rows": 830,
    "cells": 5500,
    "generated_rows": 830,
    "pairs": 70_000,
    "memory_mb": 1 / 3,
}
"""How much of each limit one more MB of memory allows."""


def _host_settings() -> dict[str, int]:
    """The limits that the environment sets, by name."""
    settings = {}
    for field in fields(Limits):
        value = whole_setting(field.name.upper())
        if value:
            settings[field.name] = value
    return settings


def whole_setting(name: str, least: int = 1) -> int | None:
    """The whole number in the environment variable ``AP_EXPLORER_<name>``, or None if that is unset or empty."""
    text = os.environ.get(f"AP_EXPLORER_{name}")
    if not text:
        return None
    if not text.isdecimal() or int(text) < least:
        raise InputError(f"The setting AP_EXPLORER_{name} is '{text}'. It must be a whole number, {least} or more.")
    return int(text)


@dataclass(frozen=True)
class Limits:
    """The limits that a host can set on what is read."""

    upload_mb: int = 200
    unpacked_mb: int = 1000
    files: int = 500_000
    """In a folder or a zip."""
    rows: int = 10_000_000
    columns: int = 5000
    cells: int = 100_000_000
    json_depth: int = 20
    generated_rows: int = 1_000_000
    pairs: int = 400_000_000
    memory_mb: int = 4000
    """For all visitors' data together."""
    reading_seconds: int = 120

    @classmethod
    def of_app(cls) -> Limits:
        """The defaults, lowered to fit a small host; and over those, whatever the host has set."""
        host_mb = whole_setting("HOST_MB") or host.memory_bytes() / MB
        room = max(host_mb - _APP_MB, 100)
        fitted = {}
        for name, for_each_mb in _FOR_EACH_MB.items():
            limit = min(for_each_mb * room, getattr(cls, name))
            fitted[name] = int(float(f"{limit:.2g}"))  # rounded to two digits
        return cls(**fitted | _host_settings())

    @classmethod
    def of_command(cls) -> Limits:
        """The command takes any number of rows, and still guards against files that unpack without end."""
        return replace(
            cls(**_host_settings()), upload_mb=sys.maxsize, rows=sys.maxsize, cells=sys.maxsize, pairs=sys.maxsize
        )

    def check(self, limit: str, found: float, place: str) -> None:
        """Raises an error about ``place`` if ``found`` is over the limit of this name. It is a checkpoint too."""
        checkpoint()
        allowed = getattr(self, limit)
        if found > allowed:
            if limit in ("upload_mb", "rows", "cells", "pairs"):
                fix = "The ap-explorer command has no such limit."
            else:
                fix = f"Make it smaller, or run the ap-explorer command with AP_EXPLORER_{limit.upper()} set higher."
            raise InputError(f"{place} is over the limit of {allowed:,} {_UNITS[limit]}. {fix}")
