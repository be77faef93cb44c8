"""The blocks that an answer is laid out in, which a page, a report and the terminal each draw their own way."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple, TypeAlias

from ..core.bootstrap import Interval
from ..core.errors import InputError
from ..core.lazy_import import go, pd
from ..core.text import ap_text, interval_text
from .drawing import Stroke

MOST_ROWS = 200
"""Of a table, so that a page or a report does not grow with its data. Downloads have them all."""


class Paragraph(NamedTuple):
    """A heading, a sentence or a callout."""

    words: str | None
    """Without any, nothing is shown."""
    kind: Literal["h2", "lead", "p", "small", "note", "warning"] = "p"


class Stat(NamedTuple):
    """One number on a card."""

    label: str
    value: str
    detail: str = ""
    chosen: bool = False
    yardstick: str = ""
    """A further line, with another number to hold this one against."""


class TableBlock(NamedTuple):
    """A table whose cells are already text. ``name`` is that of its CSV file."""

    name: str
    content: pd.DataFrame | list[dict[str, str]]
    """Plain rows spare a terminal the import of pandas."""
    rows: int = 0
    """The length of the whole table, if ``content`` is only its start."""
    convention: str = ""
    """Which AP it holds, unless it names several itself."""
    as_written: bool = False
    """Whether its cells are the user's own, which a CSV must not turn into numbers."""
    current: int | None = None
    """The position of a row that stands out."""
    tall: bool = False
    """Whether it scrolls on a page."""
    headline: str = ""
    """The title of the column or the row that a gate's floor is held against, if the table has it."""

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
    """Which part of a long list is shown."""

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
    """One box in a scene, with its verdict."""

    box: tuple[float, float, float, float]
    """Left, top, width and height, as shares of the image."""
    kind: Literal["object", "missed", "right", "false", "ignored"]
    tag: str
    words: str
    faint: bool = False
    strokes: tuple[Stroke, ...] = ()
    """Drawn instead of the box, if there are any. They are in shares of the image too."""


class Scene(NamedTuple):
    """An image with boxes on it. Without the image, they are drawn on a blank frame."""

    title: str
    caption: str
    aspect: float
    marks: list[Mark]
    thumbnail: str = ""
    """A data URL."""


class Gallery(NamedTuple):
    """Scenes side by side, under one key."""

    scenes: list[Scene]
    has_key: bool = True


class ResultItem(NamedTuple):
    """A query, or one of its results."""

    kind: Literal["query", "hit", "miss", "unjudged"]
    verdict: str
    name: str
    detail: str = ""
    title: str = ""
    text: str = ""
    thumbnail: str = ""
    faint: bool = False
    whole: bool = False
    """Whether all of its text is shown at once."""


class RankedResults(NamedTuple):
    """A query, above one or more lists under their titles."""

    query: ResultItem
    lists: dict[str, list[ResultItem]]

    def without_images(self) -> RankedResults:
        lists = {title: [item._replace(thumbnail="") for item in items] for title, items in self.lists.items()}
        return RankedResults(self.query._replace(thumbnail=""), lists)


class Chart(NamedTuple):
    """A figure with a name, under which a page can take clicks on its bars."""

    name: str
    figure: go.Figure


class Formula(NamedTuple):
    """A sum written out, with no user's text in it."""

    plain: str
    latex: str


class Slot(NamedTuple):
    """Where a page draws its controls. A report has nothing there, unless the page has an answer to pass on."""

    name: str
    arguments: tuple[object, ...] = ()
    """For what draws it, where several slots share the name."""
    instead: Callable[[], Iterable[Block]] = tuple
    """What a report has in its place."""


class Row(NamedTuple):
    """Columns that stand side by side on a page, and one after another in a report."""

    columns: Sequence[Iterable[Block]]
    widths: Sequence[int] = (1, 1)
    name: str = ""
    """For the style sheets. The presenting view hides a row whose name starts with "expert"."""


class Details(NamedTuple):
    """Blocks that a page keeps folded under a title."""

    title: str
    blocks: Iterable[Block]


class Card(NamedTuple):
    """One case of several, in a frame on a page. The blocks of its title share a line."""

    title: Iterable[Block]
    blocks: Iterable[Block]


class Download(NamedTuple):
    """A whole table that a page offers as CSV. It is made only when it is asked for."""

    label: str
    file: str
    make: Callable[[], pd.DataFrame]
    convention: str = ""
    as_written: bool = False


class FileDownload(NamedTuple):
    """Any other file that a page offers. It is made only when it is asked for."""

    label: str
    file: str
    make: Callable[[], bytes]


class Slow(NamedTuple):
    """Blocks that need a long calculation, ``work(data, how)``. A report waits for it, and a page does not."""

    work: Callable[[Any, Any], object]
    data: object
    how: Hashable
    ready: Callable[[], Iterable[Block]]
    waiting: Callable[[str], Iterable[Block]]
    """What to show instead. It takes the reason why the work was refused, which is empty while the work runs."""


class Appendix(NamedTuple):
    """What a report adds, because it must stand alone. The app has it on other pages."""

    blocks: Callable[[], Iterable[Block]]


Content: TypeAlias = "Paragraph | TableBlock | list[Stat] | Gallery | RankedResults | go.Figure"
Block: TypeAlias = "Content | Chart | Formula | Slot | Row | Details | Card | Download | FileDownload | Slow | Appendix"


def flattened(blocks: Iterable[Block], answers: Mapping[str, Sequence[Block]] | None = None) -> Iterator[Content]:
    """A layout's content in reading order, as a report or a terminal has it. ``answers`` fill slots, by name."""
    for block in blocks:
        if isinstance(block, Chart):
            yield block.figure
        elif isinstance(block, Formula):
            yield Paragraph(block.plain)
        elif isinstance(block, Slot):
            yield from flattened((answers or {}).get(block.name) or block.instead())
        elif isinstance(block, Row):
            yield from flattened(chain(*block.columns), answers)
        elif isinstance(block, Details):
            yield Paragraph(block.title, "h2")
            yield from flattened(block.blocks, answers)
        elif isinstance(block, Card):
            yield from flattened(chain(block.title, block.blocks), answers)
        elif isinstance(block, Slow):
            yield from flattened(_finished(block), answers)
        elif isinstance(block, Appendix):
            yield from flattened(block.blocks(), answers)
        elif not isinstance(block, Download | FileDownload):
            yield block


def _finished(slow: Slow) -> Iterable[Block]:
    try:
        slow.work(slow.data, slow.how)
    except InputError as error:
        return slow.waiting(error.note)
    return slow.ready()


def long_table(
    name: str, frame: pd.DataFrame, convention: str = "", exact: pd.DataFrame | None = None
) -> Iterator[Block]:
    """A table's start, and all of it to download: as ``exact`` has it, if the table itself is rounded."""
    yield TableBlock(name, frame.head(MOST_ROWS), rows=len(frame), convention=convention, tall=True)
    whole = frame if exact is None else exact
    yield Download("CSV", f"{name}.csv", lambda: whole, convention, as_written=exact is not None)


def ap_stat(label: str, value: float, interval: Interval | None, chosen: bool) -> Stat:
    """The card for an AP, with its interval if it has one."""
    detail = f"95% interval {interval_text(interval)}" if interval else ""
    return Stat(label, ap_text(value), detail, chosen)


def still_resampling(cards: Iterable[Stat]) -> list[Stat]:
    """Cards whose intervals are on their way."""
    return [card._replace(detail=card.detail or "95% interval: resampling…") for card in cards]
