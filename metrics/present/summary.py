"""The answer to one question. Page, report, terminal and JSON each render this one value."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

import pandas as pd
import plotly.graph_objects as go

from ..core.arrays import Json
from ..core.bootstrap import Interval
from ..core.text import ap_text, interval_text


class Passage(NamedTuple):
    words: str | None
    """Without any, nothing is shown."""
    kind: Literal["h2", "lead", "p", "small"] = "p"


class Stat(NamedTuple):
    label: str
    value: str
    detail: str = ""
    chosen: bool = False


class Listing(NamedTuple):
    name: str
    frame: pd.DataFrame
    rows: int = 0
    """The length of the whole table, if ``frame`` is only its start."""
    convention: str = ""
    """Which AP it holds, unless it names several itself."""


Block: TypeAlias = Passage | Listing | list[Stat] | go.Figure


class Summary(ABC):
    """Each part is worked out when first asked for, and the costly ones are remembered on the data."""

    @abstractmethod
    def heading(self) -> tuple[str, str]:
        """The title, and which data this is."""

    @abstractmethod
    def numbers(self) -> dict[str, Json]: ...

    @abstractmethod
    def brief(self) -> Iterator[Block]:
        """The numbers alone, for a terminal."""

    @abstractmethod
    def full(self) -> Iterator[Block]:
        """The verdict, the figures and the working, for a report."""

    @abstractmethod
    def notes(self) -> list[str]: ...

    @abstractmethod
    def used(self) -> dict[str, str]:
        """The settings that produced the numbers, under their titles."""


def ap_stat(label: str, value: float, interval: Interval | None, chosen: bool) -> Stat:
    return Stat(label, ap_text(value), f"95% interval {interval_text(interval)}" if interval else "", chosen)
