"""The layout of a confusion matrix, which is the same for classes of rows, objects and queries."""

from collections.abc import Iterator

from .blocks import Block, Chart, Download, Paragraph, Slot
from .confusion import ConfusionChart


def confusion_blocks(chart: ConfusionChart, words: str) -> Iterator[Block]:
    """The chart with its caption, the place for choosing a cell, and every count to download."""
    if chart.cells.empty:
        return
    yield Chart("confusion", chart.figure())
    yield Paragraph(words, "small")
    yield Slot("confusion")
    yield Download("Every count, as CSV", "confusion.csv", chart.table)
