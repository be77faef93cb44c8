"""Which queries fail, and which classes are hard?"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...core.text import ap_text, counted, quoted
from ...present.bars import value_figure
from ...present.blocks import Block, Card, Chart, Paging, Paragraph, Row, Slot, long_table
from ...present.confusion import ConfusionChart, count_pairs
from ...present.confusion_layout import confusion_blocks
from ..evaluation import query_metrics
from .overview import RetrievalSummary

_QUERIES_PER_PAGE = 3
_BARS = 15


def _cell_words(actual: str, said: str, count: int) -> str:
    if said == actual:
        first = "of that class"
    elif said:
        first = f"of the class {quoted(said)}"
    else:
        first = "lacking"
    return f"{counted(count, 'query', 'queries')} of the class {quoted(actual)}, whose first result is {first}"


@dataclass(frozen=True)
class _ByClass(RetrievalSummary):
    cell: tuple[str, str] = ("", "")
    """A query's class, and that of its first result. Either may be left open."""

    @cached_property
    def _classes(self) -> pd.DataFrame | None:
        """The query's class (``actual``) and its first result's (``said``), for each that counts, the worst first."""
        first = query_metrics(self.rankings, self.settings).first_class
        if first is None:
            return None
        table = pd.DataFrame({"actual": self.rankings.labels, "said": first}, self.rankings.queries)
        return table.loc[self.worst_first.index]


@dataclass(frozen=True)
class WorstQueries(_ByClass):
    """The queries with the lowest AP, a page at a time, each with its results."""

    page: int = 1

    @cached_property
    def queries(self) -> pd.Index:
        """The queries in the chosen cell, the worst first."""
        table = self._classes
        if table is None:
            return self.worst_first.index
        names = np.array([*self.rankings.class_names, ""], object)  # -1, for no result, takes the empty name
        fits = np.ones(len(table), bool)
        for side, name in zip(("actual", "said"), self.cell, strict=True):
            if name:
                fits &= names[table[side]] == name
        return table.index[fits]

    @property
    def paging(self) -> Paging:
        return Paging(len(self.queries), _QUERIES_PER_PAGE, self.page)

    @property
    def lead(self) -> str:
        hits = self.result.per_query[f"hit_rate@{self.k}"][self.queries]
        among = counted(len(hits), "query", "queries")
        if self._classes is not None:
            actual, said = self.cell
            if actual:
                among += f" of the class {quoted(actual)}"
            if said:
                among += f" whose first result is of the class {quoted(said)}"
        count = int((hits == 0).sum())
        if count == 0:
            failing = "each has a right answer"
        elif count == 1:
            failing = "1 has no right answer"
        else:
            failing = f"{count:,} have no right answer"
        return f"Of {among}, {failing} in the top {self.k:,}. Those with the lowest AP come first."

    def cases(self) -> Iterator[tuple[str, list[Block]]]:
        """Each query on this page, with a sentence on it and its results."""
        most = 5 if self.result_content.texts else 10
        for query in self.queries[self.paging.part]:
            yield query, [Paragraph(self.query_words(query)), self.results(query, most=most, most_missed=5)]

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.lead, "lead")
        yield Paragraph(self.judged_words, "small")
        yield Slot("controls")
        for place, (query, (words, *results)) in enumerate(self.cases()):
            yield Card([words, Slot("working", (place, query))], results)
        yield Slot("pages")


@dataclass(frozen=True)
class RetrievalClasses(_ByClass):
    """Each class's mAP, and which classes are confused in the first result."""

    @property
    def has_images(self) -> bool:
        return False

    @cached_property
    def maps(self) -> pd.Series:
        """Each class's mAP, the worst first."""
        per_class = self.result.per_class
        if per_class is None:
            return pd.Series(dtype=float)
        return per_class["map"].sort_values(kind="stable")

    @cached_property
    def confusion(self) -> ConfusionChart:
        assert self._classes is not None
        counts = count_pairs(*self._classes.to_numpy().T)
        return ConfusionChart(counts, self.rankings.class_names, self.cell, _cell_words, "The first result")

    @property
    def lead(self) -> str:
        maps = self.maps
        low = f"{ap_text(maps.iloc[0])} for {quoted(maps.index[0])}"
        high = f"{ap_text(maps.iloc[-1])} for {quoted(maps.index[-1])}"
        mean = f"its mean over {counted(len(maps), 'class', 'classes')} is {ap_text(maps.mean())}"
        lead = f"mAP runs from {low} to {high}, and {mean}."
        first_cell = self.confusion.cells.iloc[0]
        if first_cell["actual"] != first_cell["said"]:
            lead += f" The commonest mistake is {first_cell['words']}."
        return lead

    def figure(self) -> go.Figure:
        title = "mAP" if len(self.maps) <= _BARS else f"mAP of the {_BARS} hardest"
        return value_figure(self.maps.head(_BARS).to_dict(), title)

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.lead, "lead")
        yield Row([[Chart("classes", self.figure())], confusion_blocks(self.confusion, self.confusion.words)])
        yield Paragraph("Every class, the worst first", "h2")
        yield from long_table("classes", self.class_table(), self.convention)
