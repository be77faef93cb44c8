"""Two more questions about one search: how is a query's AP worked out, and why do two tools disagree?"""

from collections.abc import Iterator

from ...present.blocks import Block, Download, Paragraph, Slot, TableBlock
from ..measures import CONVENTIONS
from .conventions import convention_table, gap_words
from .overview import RetrievalSummary

_FIRST_RANKS = 100


class QueryWorking(RetrievalSummary):
    """One query's AP, rank by rank."""

    def full(self) -> Iterator[Block]:
        convention = CONVENTIONS[self.settings.convention]
        table, total = self.working
        yield Paragraph(f"Query {self.query}: {total}", "lead")
        yield Paragraph(f"{convention.title}: {convention.formula}. mAP is the mean over the queries.", "small")
        yield Slot("controls")
        yield from self.working_table(_FIRST_RANKS)
        yield Slot("cut")
        yield Download(f"All {len(table):,} ranks, as CSV", "working.csv", lambda: table, self.convention)
        yield self.results(self.query)


class EveryMap(RetrievalSummary):
    """The same rankings under each convention."""

    def full(self) -> Iterator[Block]:
        yield Paragraph(gap_words(self.rankings, self.settings), "lead")
        yield Slot("controls")
        yield TableBlock("conventions", convention_table(self.rankings, self.settings))
        yield Slot("which_ap")
