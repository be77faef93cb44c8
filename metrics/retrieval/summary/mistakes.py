"""Which queries fail, and which classes are hard?"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...core.errors import counted, quoted
from ...core.text import ap_text
from ...present.bars import value_figure
from ...present.confusion import ConfusionChart, count_pairs
from ...present.confusion_layout import confusion_blocks
from ...present.summary import Block, Card, Chart, Paging, Paragraph, Row, Slot, long_table
from ..evaluation import query_metrics
from .overview import RetrievalSummary

_QUERIES, _BARS = 3, 15


def _cell_words(actual: str, said: str, count: int) -> str:
    first = "of that class" if said == actual else f"of the class {quoted(said)}" if said else "lacking"
    return f"{counted(count, 'query', 'queries')} of the class {quoted(actual)}, whose first result is {first}"


@dataclass(frozen=True)
class _ByClass(RetrievalSummary):
    cell: tuple[str, str] = ("", "")
    """A query's class, and that of its first result. Either may be left open."""

    @cached_property
    def _classes(self) -> pd.DataFrame | None:
        """For each query that counts, the worst first: ``actual`` and ``said``."""
        if (first := query_metrics(self.rankings, self.settings).first_class) is None:
            return None
        table = pd.DataFrame({"actual": self.rankings.labels, "said": first}, self.rankings.queries)
        return table.loc[self.worst_first.index]


@dataclass(frozen=True)
class WorstQueries(_ByClass):
    page: int = 1

    @cached_property
    def queries(self) -> pd.Index:
        if (table := self._classes) is None:
            return self.worst_first.index
        names = np.array([*self.rankings.class_names, ""], object)
        fits = [names[table[side]] == name for side, name in zip(table, self.cell, strict=True) if name]
        return table.index[np.all(fits, axis=0)] if fits else table.index

    @property
    def paging(self) -> Paging:
        return Paging(len(self.queries), _QUERIES, self.page)

    @property
    def lead(self) -> str:
        hits = self.result.per_query[f"hit_rate@{self.k}"][self.queries]
        count, (actual, said) = int((hits == 0).sum()), self.cell if self._classes is not None else ("", "")
        among = counted(len(hits), "query", "queries") + (f" of the class {quoted(actual)}" if actual else "")
        among += f" whose first result is of the class {quoted(said)}" if said else ""
        failing = f"{count:,} {'has' if count == 1 else 'have'} no right answer" if count else "each has a right answer"
        return f"Of {among}, {failing} in the top {self.k:,}. Those with the lowest AP come first."

    def cases(self) -> Iterator[tuple[str, list[Block]]]:
        for query in self.queries[self.paging.part]:
            yield (
                query,
                [Paragraph(self.query_words(query)), self.results(query, 5 if self.result_content.texts else 10, 5)],
            )

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.lead, "lead")
        yield Paragraph(self.judged_words, "small")
        yield Slot("controls")
        for place, (query, (words, *results)) in enumerate(self.cases()):
            yield Card([words, Slot("working", (place, query))], results)
        yield Slot("pages")


@dataclass(frozen=True)
class RetrievalClasses(_ByClass):
    @property
    def has_pictures(self) -> bool:
        return False

    @cached_property
    def maps(self) -> pd.Series:
        """The worst first."""
        per_class = self.result.per_class
        return pd.Series(dtype=float) if per_class is None else per_class["map"].sort_values(kind="stable")

    @cached_property
    def confusion(self) -> ConfusionChart:
        assert self._classes is not None
        counts = count_pairs(*self._classes.to_numpy().T)
        return ConfusionChart(counts, self.rankings.class_names, self.cell, _cell_words, "The first result")

    @property
    def lead(self) -> str:
        maps, first = self.maps, self.confusion.cells.iloc[0]
        low, high = (f"{ap_text(maps.iloc[end])} for {quoted(maps.index[end])}" for end in (0, -1))
        mean = f"its mean over {counted(len(maps), 'class', 'classes')} is {ap_text(maps.mean())}"
        wrong = f" The commonest mistake is {first['words']}." if first["actual"] != first["said"] else ""
        return f"mAP runs from {low} to {high}, and {mean}.{wrong}"

    def figure(self) -> go.Figure:
        title = "mAP" if len(self.maps) <= _BARS else f"mAP of the {_BARS} hardest"
        return value_figure(self.maps.head(_BARS).to_dict(), title)

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.lead, "lead")
        yield Row([[Chart("classes", self.figure())], confusion_blocks(self.confusion, self.confusion.words)])
        yield Paragraph("Every class, the worst first", "h2")
        yield from long_table("classes", self.class_table(), self.convention)
