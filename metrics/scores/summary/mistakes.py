"""What goes wrong? The rows at the threshold, where they gather, and what another model or class makes of them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.lazy_import import pd
from ...core.memo import memoize
from ...core.text import amount, count_text, counted, quoted, short_thresholds
from ...present.blocks import Block, Card, Download, Paging, Paragraph, Row, Slot, Slow, TableBlock
from ...present.confusion import ConfusionChart, count_pairs
from ...present.confusion_layout import confusion_blocks
from .. import listing
from ..data import Scores
from ..error_clusters import ErrorCluster, SegmentSearch, error_clusters
from ..listing import CELLS, ThresholdedScores
from .decision import Decision

_ROWS_ON_A_PAGE = 20
_LONGEST_TEXT = 400
_CLUSTERS_OF_EACH_KIND = 2


class MistakesQuery(NamedTuple):
    """Which rows to list: the columns shown, the outcome (a key of ``CELLS``), a text to find, the order and page."""

    columns: tuple[str, ...] = ()
    cell: str = ""
    text: str = ""
    sort: str = ""
    descending: bool = False
    page: int = 1
    pair: tuple[str, str] = ("", "")
    """The true class, and the one that it is taken for."""


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"


def _pair_words(actual: str, said: str, count: int) -> str:
    true_class = f"the class {quoted(actual)}" if actual else "no class"
    predicted_class = "that" if said == actual else quoted(said)
    return f"{counted(count, 'row')} of {true_class} scored best as {predicted_class}"


@memoize()
def _pairs(classes: Scores) -> pd.DataFrame:
    """How many rows have each pair of true class and best-scored class."""
    tops = listing.top_classes(classes)
    return count_pairs(tops.actual, tops.said)


@dataclass(frozen=True)
class ScoreMistakes(Decision):
    """The rows behind a decision's outcomes, and the segments in which its mistakes gather."""

    asked: MistakesQuery
    classes: Scores | None = None
    """Every class, where the series is one of them and all have the same rows."""

    @property
    def cut(self) -> ThresholdedScores:
        return ThresholdedScores(self.series, self.threshold)

    @property
    def rival(self) -> ThresholdedScores | None:
        """The baseline, if it scores the same rows."""
        return self.baseline if self.scores.paired else None

    @property
    def cells(self) -> list[str]:
        """The keys of the outcomes that can be listed for this data."""
        others = {"mended": self.rival, "broken": self.rival, "confused": self.classes}
        return [cell for cell in CELLS if others.get(cell, True)]

    @property
    def cell(self) -> str:
        """The key of the outcome that is listed."""
        if self.asked.cell in self.cells:
            return self.asked.cell
        return "confused" if self.classes else "mistakes"

    def _count(self, cell: str) -> float:
        return self.series.amount(listing.outcome_mask(self.cut, cell, self.rival))

    @property
    def lead(self) -> str:
        point = self.choice.point
        words = self.settings.words
        if self.cell == "confused" and self.classes and self.confusion:
            counts = _pairs(self.classes)
            wrong = counts["count"][counts["actual"] != counts["said"]].sum()
            lead = f"The best score goes to a wrong class in {wrong:,} of {amount(self.series.rows, words.rows)}."
            if wrong:
                lead += f" The commonest case is {self.confusion.cells['words'][0]}."
            return lead
        lead = (
            f"At a threshold of {self.threshold_words} the model raises {amount(point.fp, 'false alarms')}, and misses "
            f"{count_text(point.fn)} of the {amount(point.tp + point.fn, words.positives)}."
        )
        unlisted = self.series.positives - self.series.found
        if unlisted:
            lead += f" Of those, {count_text(unlisted)} have no row to list."
        return lead

    @property
    def change_words(self) -> str | None:
        """How many of the baseline's mistakes the model fixes, and how many new ones it makes."""
        if self.baseline is None:
            return None
        if self.rival is None:
            return (
                "The two models do not score the same rows, "
                "so which of one's mistakes the other fixes cannot be listed."
            )
        return (
            f"Against {quoted(self.rival.series.name)} {self.baseline_basis}, {quoted(self.series.name)} fixes "
            f"{amount(self._count('mended'), 'mistakes')} and makes {amount(self._count('broken'), 'new ones')}."
        )

    @property
    def search(self) -> SegmentSearch:
        return SegmentSearch(self.threshold, self.asked.columns)

    @property
    def error_clusters(self) -> list[ErrorCluster]:
        """The clearest few of each kind."""
        found = error_clusters(self.series, self.search)
        misses = [cluster for cluster in found if cluster.cell == "fn"]
        false_alarms = [cluster for cluster in found if cluster.cell == "fp"]
        return misses[:_CLUSTERS_OF_EACH_KIND] + false_alarms[:_CLUSTERS_OF_EACH_KIND]

    @property
    def cluster_words(self) -> str:
        if not self.asked.columns:
            return "With further columns, such as a region or a date, this would name the segments where they gather."
        if not self.error_clusters:
            return "In the columns shown, no segment has more mistakes than chance explains."
        return "Chance does not explain these, even among so many segments."

    @cached_property
    def confusion(self) -> ConfusionChart | None:
        if self.classes is None:
            return None
        names = list(self.classes.named)
        return ConfusionChart(_pairs(self.classes), names, self.asked.pair, _pair_words, "The best score")

    def _confused(self, classes: Scores, chart: ConfusionChart) -> Array:
        """The rows in the chart's chosen cell, the highest score first."""
        tops = listing.top_classes(classes)
        cell = chart.cells.iloc[chart.chosen]
        rows = np.flatnonzero((tops.actual == cell["actual"]) & (tops.said == cell["said"]))
        return rows[np.argsort(-tops.merit[rows], kind="stable")]

    @cached_property
    def rows(self) -> Array:
        """The indices of the rows to list, searched and sorted."""
        if self.cell == "confused" and self.classes and self.confusion:
            rows = self._confused(self.classes, self.confusion)
        else:
            rows = listing.cell_rows(self.series, self.threshold, self.cell, self.rival)
        rows = listing.rows_containing(self.series, rows, self.asked.text, self.asked.columns)
        return listing.sorted_by(self.series, rows, self.asked.sort, self.asked.descending)

    @property
    def rows_words(self) -> str:
        """What the list holds, and its order."""
        asked = self.asked
        chart = self.confusion
        text = asked.text.strip()
        if self.cell == "confused" and chart and not text:
            return f"{chart.cells['words'][chart.chosen]}."
        words = f"{CELLS[self.cell]}: {counted(len(self.rows), 'row')}"
        if text:
            words += f" with {quoted(text)}"
        if len(self.rows) <= 1:
            return f"{words}."
        if asked.sort in asked.columns:
            return f"{words}, by {quoted(asked.sort)}."
        end = "least" if asked.descending else "most"
        return f"{words}, the {end} confident first."

    @property
    def paging(self) -> Paging:
        return Paging(len(self.rows), _ROWS_ON_A_PAGE, self.asked.page)

    def table(self, part: slice = slice(None), columns: tuple[str, ...] = ()) -> pd.DataFrame:
        """A part of the listed rows, with these of the user's columns, or else with those that are shown."""
        rows = self.rows[part]
        more = []
        if self.rival:
            more.append((f"Score of {self.rival.series.name}", self.rival.series.score[rows]))
        if self.classes:
            tops = listing.top_classes(self.classes)
            names = np.array([*self.classes.named, ""], object)  # no class is -1, which takes the last
            more += [("True class", names[tops.actual[rows]]), ("Predicted class", names[tops.said[rows]])]
        table = listing.rows_table(self.cut, rows, columns or self.asked.columns, more)
        if self.cell == "confused" and self.classes:
            return table.drop(columns="Outcome").assign(Score=listing.top_classes(self.classes).merit[rows])
        return table

    def with_every_column(self) -> pd.DataFrame:
        """All the rows that are listed, with the columns that are not shown too."""
        return self.table(columns=tuple(self.series.columns))

    @property
    def columns_words(self) -> str:
        if len(self.asked.columns) == len(self.series.columns):
            return ""
        return "The file has more columns. “Columns and order” chooses those that are shown, and the CSV has them all."

    def page(self) -> pd.DataFrame:
        """The rows on the current page, as text."""

        def readable(column: pd.Series) -> list[str]:
            if column.dtype.kind == "f":
                return short_thresholds(column.tolist())
            return [_shortened(str(value)) for value in column]

        return pd.DataFrame({name: readable(column) for name, column in self.table(self.paging.part).items()})

    def notes(self) -> list[str]:
        """The notes on the data, without those on the decision."""
        return super(Decision, self).notes()

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.lead, "lead")
        yield Slot("split")
        yield Paragraph(self.change_words)
        yield Slot("controls")
        if self.confusion and self.cell == "confused":
            yield Row([confusion_blocks(self.confusion, self.confusion.words), self._listed()], (2, 3))
        else:
            yield from self._listed()
        yield Paragraph("Where do they gather?", "h2")
        looking = [Paragraph("Looking through the segments…", "small")]
        yield Slow(error_clusters, self.series, self.search, self._clusters, lambda refusal: looking)

    def _listed(self) -> Iterator[Block]:
        yield Paragraph(self.rows_words, "small")
        if len(self.rows):
            yield TableBlock("mistakes", self.page(), as_written=True, tall=True)
            yield Slot("pages")
            yield Download("All of these, as CSV", "mistakes.csv", self.with_every_column, as_written=True)

    def _clusters(self) -> Iterator[Block]:
        for place, cluster in enumerate(self.error_clusters):
            yield Card([Paragraph(cluster.words(self.settings.words)), Slot("cluster", (place,))], ())
        yield Paragraph(self.cluster_words, "small")
