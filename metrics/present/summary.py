"""The answer to one question. Page, report, terminal and JSON each render this one value."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, Literal, NamedTuple, TypeAlias

from ..core.arrays import Json
from ..core.bootstrap import Interval
from ..core.compare import Difference
from ..core.errors import InputError
from ..core.lazy_import import go, pd
from ..core.text import ap_text, interval_text
from .drawing import Stroke


class Paragraph(NamedTuple):
    words: str | None
    """Without any, nothing is shown."""
    kind: Literal["h2", "lead", "p", "small"] = "p"


class Stat(NamedTuple):
    label: str
    value: str
    detail: str = ""
    chosen: bool = False


class TableBlock(NamedTuple):
    name: str
    content: pd.DataFrame | list[dict[str, str]]
    """Plain rows spare a terminal the import of pandas."""
    rows: int = 0
    """The length of the whole table, if ``content`` is only its start."""
    convention: str = ""
    """Which AP it holds, unless it names several itself."""
    as_written: bool = False
    """Whether its cells are the user's own, which a CSV must not turn into numbers."""

    @property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.content).fillna("") if isinstance(self.content, list) else self.content

    @property
    def cells(self) -> list[list[str]]:
        """The header, and then each row."""
        if not isinstance(self.content, list):
            return [list(map(str, row)) for row in (self.content.columns, *self.content.itertuples(index=False))]
        header = list(dict.fromkeys(name for row in self.content for name in row))
        return [header, *([row.get(name, "") for name in header] for row in self.content)]


class Paging(NamedTuple):
    total: int
    size: int
    asked: int
    """A page, from 1."""

    @property
    def pages(self) -> int:
        return max(-(-self.total // self.size), 1)

    @property
    def page(self) -> int:
        return min(self.asked, self.pages)

    @property
    def part(self) -> slice:
        return slice((self.page - 1) * self.size, min(self.page * self.size, self.total))


class Mark(NamedTuple):
    box: tuple[float, ...]
    """Left, top, width and height, as shares of the picture."""
    kind: Literal["object", "missed", "right", "false", "ignored"]
    tag: str
    words: str
    faint: bool = False
    strokes: tuple[Stroke, ...] = ()
    """Drawn instead of the box, if there are any. They are in shares of the picture too."""


class Scene(NamedTuple):
    """A picture with boxes on it. Without the picture, they are drawn on a blank frame."""

    title: str
    caption: str
    aspect: float
    marks: list[Mark]
    picture: str = ""
    """A data URL."""


class Gallery(NamedTuple):
    scenes: list[Scene]


class ResultItem(NamedTuple):
    """A query, or one of its results."""

    kind: Literal["query", "hit", "miss", "unjudged"]
    verdict: str
    name: str
    detail: str = ""
    title: str = ""
    text: str = ""
    picture: str = ""
    faint: bool = False


class RankedResults(NamedTuple):
    """A query, above one or more lists under their titles."""

    query: ResultItem
    lists: dict[str, list[ResultItem]]

    def without_pictures(self) -> RankedResults:
        lists = {title: [item._replace(picture="") for item in items] for title, items in self.lists.items()}
        return RankedResults(self.query._replace(picture=""), lists)


Block: TypeAlias = "Paragraph | TableBlock | list[Stat] | Gallery | RankedResults | go.Figure"


class Summary(ABC):
    """Each part is worked out when first asked for, and the costly ones are remembered on the data."""

    is_one_page: ClassVar[bool] = False
    """Whether its report is for print: without live charts, notes or settings."""

    @property
    def has_pictures(self) -> bool:
        """Whether a report could embed some."""
        return False

    @property
    def has_interval(self) -> bool:
        return True

    def headline(self) -> dict[str, float]:
        """The numbers that a pipeline may hold against a floor, by their titles."""
        return {}

    def differences(self) -> list[Difference]:
        """From the baseline, if there is one. A pipeline may fail on their outcomes."""
        return []

    def unmet(self) -> list[str]:
        """Requirements that the user stated, and that the data contradicts. Any gate fails on them."""
        return []

    def without_texts(self) -> Summary:
        """The same answer, fit to be passed on by someone who has not agreed to share their queries and passages."""
        return self

    def standalone_figure(self, band: bool = False) -> go.Figure:
        """One figure that stands alone, with a 95% interval if asked."""
        raise InputError("There is no figure for this data.")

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


class CombinedSummary(Summary):
    """Several questions about the same data, under the first one's heading."""

    def __init__(self, *parts: Summary) -> None:
        self.parts = parts

    def heading(self) -> tuple[str, str]:
        return self.parts[0].heading()

    def headline(self) -> dict[str, float]:
        return next(filter(None, (part.headline() for part in reversed(self.parts))), {})

    def differences(self) -> list[Difference]:
        return [difference for part in self.parts for difference in part.differences()]

    def without_texts(self) -> Summary:
        return CombinedSummary(*(part.without_texts() for part in self.parts))

    def standalone_figure(self, band: bool = False) -> go.Figure:
        return max(self.parts, key=lambda part: "comparison" in part.numbers()).standalone_figure(band)

    def numbers(self) -> dict[str, Json]:
        return {key: value for part in self.parts for key, value in part.numbers().items()}

    def brief(self) -> Iterator[Block]:
        return (block for part in self.parts for block in part.brief())

    def full(self) -> Iterator[Block]:
        return (block for part in self.parts for block in part.full())

    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for part in self.parts for note in part.notes()))

    def used(self) -> dict[str, str]:
        return {key: value for part in reversed(self.parts) for key, value in part.used().items()}
