"""Drawing a summary's layout on a page, with the page's own controls in its slots."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import streamlit as st

from metrics.core.errors import InputError
from metrics.present.blocks import (
    Appendix,
    Block,
    Card,
    Chart,
    Content,
    Details,
    Download,
    FileDownload,
    Formula,
    Gallery,
    Paragraph,
    RankedResults,
    Row,
    Slot,
    Slow,
    TableBlock,
)
from ui.shell import show
from ui.shell.background import when_ready

Slots = Mapping[str, Callable[..., object]]
"""For a slot's name, what draws its controls."""


class Click(NamedTuple):
    """What a click on one of a chart's bars or cells does."""

    action: Callable[[int], object]
    """It gets the row of the chart's table."""
    hint: str
    """Says so, under the chart."""


def draw(blocks: Iterable[Block], slots: Slots | None = None, clicks: Mapping[str, Click] | None = None) -> None:
    """Draw the blocks. ``clicks`` are by a chart's name. A slot that the page does not fill stays empty."""
    _Drawing(slots or {}, clicks or {}).blocks(blocks)


@dataclass
class _Drawing:
    slots: Slots
    clicks: Mapping[str, Click]
    unnamed_charts: int = field(default=0, init=False)

    def blocks(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            self._block(block)

    def _block(self, block: Block) -> None:
        if isinstance(block, Slot):
            if block.name in self.slots:
                self.slots[block.name](*block.arguments)
        elif isinstance(block, Chart):
            self._chart(block)
        elif isinstance(block, Row):
            self._row(block)
        elif isinstance(block, Details):
            with st.expander(block.title):
                self.blocks(block.blocks)
        elif isinstance(block, Card):
            self._card(block)
        elif isinstance(block, Slow):
            self._slow(block)
        elif isinstance(block, Formula):
            st.markdown(f"$\\displaystyle {block.latex}$")
        elif isinstance(block, Download):
            show.download(block.label, block.file, block.make, block.convention, own=block.as_written)
        elif isinstance(block, FileDownload):
            show.download_file(block.label, block.file, block.make)
        elif not isinstance(block, Appendix):
            self._content(block)

    def _content(self, block: Content) -> None:
        if isinstance(block, Paragraph):
            _paragraph(block)
        elif isinstance(block, TableBlock):
            _table(block)
        elif isinstance(block, Gallery):
            show.gallery(block)
        elif isinstance(block, RankedResults):
            show.results(block)
        elif isinstance(block, list):
            show.stats(block)
        else:
            self.unnamed_charts += 1
            show.chart(block, f"chart_{self.unnamed_charts}")

    def _chart(self, chart: Chart) -> None:
        click = self.clicks.get(chart.name)
        if click is None:
            show.chart(chart.figure, chart.name)
            return
        show.chart(chart.figure, chart.name, click.action)
        show.text(click.hint, "small")

    def _row(self, row: Row) -> None:
        place = st.container(key=row.name or None)
        for column, blocks in zip(place.columns(row.widths, gap="medium"), row.columns, strict=True):
            with column:
                self.blocks(blocks)

    def _card(self, card: Card) -> None:
        with st.container(border=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                self.blocks(card.title)
            self.blocks(card.blocks)

    def _slow(self, slow: Slow) -> None:
        # The container keeps everything below in its place when the result comes, so nothing there is redrawn.
        with st.container(gap="xsmall"):
            try:
                is_ready = when_ready(slow.work, slow.data, slow.how) is not None
            except InputError as error:
                self.blocks(slow.waiting(error.note))
                return
            self.blocks(slow.ready() if is_ready else slow.waiting(""))


def _paragraph(paragraph: Paragraph) -> None:
    if paragraph.kind == "h2":
        show.section(paragraph.words or "")
    elif paragraph.kind in ("note", "warning"):
        with st.container():  # a callout comes and goes with the settings, and what is below must keep its place
            show.callout(paragraph.words or None, paragraph.kind)
    else:
        show.text(paragraph.words, paragraph.kind)


def _table(table: TableBlock) -> None:
    frame = table.frame
    show.table(frame, table.current, table.tall)
    if table.rows > len(frame):
        show.text(f"These are the first {len(frame)} of {table.rows:,} rows.", "small")
