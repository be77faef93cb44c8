"""How a setting is declared. A field's name is its query parameter, so it never changes once it is released."""

from collections.abc import Collection
from dataclasses import field
from typing import Any, NamedTuple

Setting = Any
"""The value of one of the view's fields."""
OWN = ("upload", "paste", "typed", "embeddings", "link")
"""The sources whose data a URL's settings cannot make again."""


def choice(default: str, options: Collection[str]) -> Setting:
    """A field that holds one of the options."""
    return field(default=default, metadata={"options": options})


def number(default: float | None, low: float, high: float, kind: type = float) -> Setting:
    """A field that holds a number within bounds."""
    return field(default=default, metadata={"kind": kind, "low": kind(low), "high": kind(high)})


def lines(text: str) -> tuple[str, ...]:
    """The entries of a setting that has one on each line."""
    return tuple(filter(None, text.split("\n")))


class KindSettings(NamedTuple):
    """Which settings belong to one kind's data."""

    source: str
    """The setting that names the kind's source."""
    names: tuple[str, ...]
    """Those that mean nothing once its data is different, and that could give away some of it."""
