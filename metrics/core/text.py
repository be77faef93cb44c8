"""How numbers are written."""

import math
import os
from collections.abc import Sequence
from itertools import pairwise


def _places(value: float, usual: int, ends: tuple[float, ...]) -> int:
    """The usual number of decimal places, or enough to tell the value from an end of its scale that it is close to."""
    return next((n for n in range(usual, usual + 6) if round(value, n) not in ends), usual)


def ap_text(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:.{_places(value, 4, (0, 1))}f}"


def signed_text(value: float) -> str:
    places = _places(value, 4, (0,))
    return "undefined" if math.isnan(value) else f"{round(value, places) + 0.0:+.{places}f}".replace("-", "−")


def interval_text(interval: tuple[float, float], signed: bool = False) -> str:
    if math.isnan(interval[0]):
        return "undefined"
    width = interval[1] - interval[0]
    places = _places(width, 4, (0,)) if width < 0.005 else 3
    return " to ".join(f"{end:{'+' if signed else ''}.{places}f}".replace("-", "−") for end in interval)


def percent_text(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:.{_places(100 * value, 1, (0, 100))}%}"


def percent_range(interval: tuple[float, float]) -> str:
    return "undefined" if math.isnan(interval[0]) else " to ".join(map(percent_text, interval))


def count_text(value: float) -> str:
    """A count, or a sum of weights."""
    if math.isnan(value):
        return "undefined"
    if abs(value) < 0.01 and value:
        return f"{value:.2g}"
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def amount(value: float, plural: str) -> str:
    """'1 alert', '2.5 alerts'. A user's own plural is left alone, since its singular could be anything."""
    ours = plural.rpartition(" ")[2] in (
        "rows",
        "positives",
        "alerts",
        "alarms",
        "cases",
        "answers",
        "mistakes",
        "ones",
    )
    return f"{count_text(value)} {plural[:-1] if value == 1 and ours else plural}"


def threshold_text(value: float) -> str:
    """Every digit, so that typing it back selects the same rows."""
    return repr(float(value) + 0.0).removesuffix(".0").replace("inf", "∞")


def distinct_names(names: Sequence[str], most: int) -> list[str]:
    """Names cut to about this length: at the end, or else wherever leaves them all different."""
    distinct = len(set(names))
    for start in (most - 1, most // 2, most // 4):
        short = [n if len(n) <= most else f"{n[:start]}…{n[len(n) - (most - 1 - start) :]}" for n in names]
        if len(set(short)) == distinct:
            return short
    ordered = sorted(set(names))  # neighbours here share the longest beginnings
    neighbours = pairwise(["", *ordered, ""])
    shared = [len(os.path.commonprefix(pair)) for pair in neighbours]  # noqa: RUF071 - these are names, not paths
    first = {name: max(max(pair) - most // 4, 0) for name, pair in zip(ordered, pairwise(shared), strict=True)}
    short = [f"{n[: most // 4]}…{n[first[n] :][: most * 3 // 4]}…" if len(n) > most else n for n in names]
    return short if len(set(short)) == distinct else [f"{text} [{place}]" for place, text in enumerate(short, 1)]


def short_thresholds(values: list[float]) -> list[str]:
    """With just enough digits to tell them apart, and an ellipsis where some are left off."""
    digits = next(d for d in range(6, 18) if len({f"{value:.{d}g}" for value in values}) >= len(set(values)))
    rounded = [float(f"{value:.{digits}g}") for value in values]
    return [
        threshold_text(short) + ("" if short == value else "…") for short, value in zip(rounded, values, strict=True)
    ]
