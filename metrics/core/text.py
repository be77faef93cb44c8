"""How numbers, counts and names are written."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise

_OWN_PLURALS = ("rows", "positives", "alerts", "alarms", "cases", "answers", "mistakes", "ones")


def _places(value: float, usual: int, ends: tuple[float, ...]) -> int:
    """The usual number of decimal places, or enough to tell the value from an end of its scale that it is close to."""
    return next((n for n in range(usual, usual + 6) if round(value, n) not in ends), usual)


def ap_text(value: float) -> str:
    """A measure to four places, or to more if those would round it to 0 or 1."""
    if math.isnan(value):
        return "undefined"
    places = _places(value, 4, ends=(0, 1))
    return f"{value:.{places}f}"


def signed_text(value: float) -> str:
    """A difference with its sign, to four places, or to more if those would round it to 0."""
    if math.isnan(value):
        return "undefined"
    places = _places(value, 4, ends=(0,))
    rounded = round(value, places) + 0.0  # adding 0.0 turns -0.0 into 0.0
    return f"{rounded:+.{places}f}".replace("-", "−")


def interval_text(interval: tuple[float, float], signed: bool = False) -> str:
    """An interval such as '0.412 to 0.530', with more places if it is narrow."""
    if math.isnan(interval[0]):
        return "undefined"
    width = interval[1] - interval[0]
    places = _places(width, 4, ends=(0,)) if width < 0.005 else 3
    sign = "+" if signed else ""
    return " to ".join(f"{end:{sign}.{places}f}".replace("-", "−") for end in interval)


def percent_text(value: float) -> str:
    """A share as a percentage to one place, or to more if that would round it to 0% or 100%."""
    if math.isnan(value):
        return "undefined"
    places = _places(100 * value, 1, ends=(0, 100))
    return f"{value:.{places}%}"


def percent_range(interval: tuple[float, float]) -> str:
    """An interval such as '41.2% to 53.0%'."""
    if math.isnan(interval[0]):
        return "undefined"
    return " to ".join(map(percent_text, interval))


def count_text(value: float) -> str:
    """A count, or a sum of weights, to at most two places; or to two digits if it is tiny."""
    if math.isnan(value):
        return "undefined"
    if abs(value) < 0.01 and value:
        return f"{value:.2g}"
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def amount(value: float, plural: str) -> str:
    """A count or weight with its noun: '1 alert', '2.5 alerts'.

    A user's own plural is left alone, since its singular could be anything.
    """
    noun = plural
    if value == 1 and plural.rpartition(" ")[2] in _OWN_PLURALS:
        noun = plural[:-1]
    return f"{count_text(value)} {noun}"


def threshold_text(value: float) -> str:
    """A threshold with every digit, so that typing it back selects the same rows."""
    return repr(float(value) + 0.0).removesuffix(".0").replace("inf", "∞")


def _elided(name: str, most: int, head: int) -> str:
    """The name cut to ``most`` characters: the first ``head``, an ellipsis, and the last few."""
    if len(name) <= most:
        return name
    tail = most - 1 - head
    return f"{name[:head]}…{name[len(name) - tail :]}"


def _around_difference(name: str, most: int, shared: int) -> str:
    """The name's start, and the stretch around where it parts from other names, after ``shared`` characters."""
    if len(name) <= most:
        return name
    start = max(shared - most // 4, 0)
    return f"{name[: most // 4]}…{name[start:][: most * 3 // 4]}…"


def distinct_names(names: Sequence[str], most: int) -> list[str]:
    """Names cut to about this length: at the end, or else wherever leaves them all different."""
    distinct = len(set(names))
    for head in (most - 1, most // 2, most // 4):
        short = [_elided(name, most, head) for name in names]
        if len(set(short)) == distinct:
            return short
    ordered = sorted(set(names))  # neighbours here share the longest beginnings
    neighbours = pairwise(["", *ordered, ""])
    shared = [len(os.path.commonprefix(pair)) for pair in neighbours]  # noqa: RUF071 - these are names, not paths
    most_shared = {name: max(pair) for name, pair in zip(ordered, pairwise(shared), strict=True)}
    short = [_around_difference(name, most, most_shared[name]) for name in names]
    if len(set(short)) == distinct:
        return short
    return [f"{text} [{place}]" for place, text in enumerate(short, 1)]


def short_thresholds(values: list[float]) -> list[str]:
    """Thresholds with just enough digits to tell them apart, and an ellipsis where some are left off."""
    digits = next(d for d in range(6, 18) if len({f"{value:.{d}g}" for value in values}) >= len(set(values)))
    texts = []
    for value in values:
        rounded = float(f"{value:.{digits}g}")
        text = threshold_text(rounded)
        if rounded != value:
            text += "…"
        texts.append(text)
    return texts


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    if isinstance(value, int) and value.bit_length() > 1024:
        return "'a huge number'"
    text = str(value)
    if len(text) > 60:
        text = text[:57] + "..."
    return f"'{text}'"


def listing(values: Iterable[object], total: int | None = None, most: int = 8) -> str:
    """The first few of a user's values, and how many more there are. Given their ``total``, only those few are read."""
    if total is None:
        values = list(values)
        total = len(values)
    shown = [quoted(value) for value in islice(values, most)]
    text = ", ".join(shown)
    if total > len(shown):
        text += f" and {total - len(shown):,} more"
    return text


def counted(count: float, singular: str, plural: str | None = None) -> str:
    """The count with its noun: '1 row', '2 rows'."""
    if count == 1:
        return f"1 {singular}"
    noun = plural or f"{singular}s"
    return f"{count:,.0f} {noun}"
