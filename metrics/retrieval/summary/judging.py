"""The next pair to judge, and what the judgments so far have done to the verdict."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import polars as pl

from ...core.arrays import Json
from ...core.text import ap_text, counted, interval_text, percent_text, signed_text
from ...present.blocks import Block, Download, FileDownload, Paragraph, RankedResults, Slot, Stat
from ...present.summary import Summary
from .. import measures
from ..evaluation import RetrievalSettings, evaluate
from ..hits import RetrievalData
from ..judging import Judgment, Question, judged_runs_of, judgments_file, shown_ids, to_judge, to_judge_table
from ..means import query_intervals
from ..pooling import judged_share
from ..result_content import ResultContent
from .comparison import RetrievalComparison

_DEPTH = 10


@dataclass(frozen=True)
class Judging(Summary):
    """One or more runs, with and without the judgments that the user has added."""

    before: RetrievalData
    data: RetrievalData
    judgments: tuple[Judgment, ...]
    settings: RetrievalSettings
    """Its cuts include the measure's."""
    measure: str = "map"
    named_baseline: str = ""

    def _comparison(self, data: RetrievalData) -> RetrievalComparison:
        return RetrievalComparison(data, replace(self.settings, explained=False), self.named_baseline, "", self.measure)

    @property
    def is_a_comparison(self) -> bool:
        return len(self.data.runs) > 1

    @property
    def question(self) -> Question:
        baseline = self._comparison(self.data).baseline if self.is_a_comparison else ""
        return Question(self.settings.rules, self.measure, baseline)

    @cached_property
    def pair(self) -> tuple[str, str] | None:
        """The query and the document to judge next, or None if none is left."""
        seen = {(one.query, one.doc) for one in shown_ids(self.data, self.judgments)}
        first = to_judge(self.data, self.question).select(pl.col("query", "doc")).head(len(seen) + 1)
        return next((pair for pair in first.iter_rows() if pair not in seen), None)

    def judgment(self, is_relevant: bool | None) -> Judgment:
        """The judgment of the next pair: at the lowest grade that is relevant, or below it. None skips the pair."""
        assert self.pair
        least = self.settings.rules.min_grade
        grades = {True: least, False: 0.0 if least > 0 else least - 1, None: None}
        query, doc = (self.data.own_ids.get(one, one) for one in self.pair)
        return Judgment(query, doc, grades[is_relevant])

    def _stat(self, when: str, data: RetrievalData) -> Stat:
        title = measures.title(self.measure)
        if self.is_a_comparison:
            gap = self._comparison(data).differences()[0]
            ends = interval_text((gap.low, gap.high), signed=True)
            return Stat(
                f"Difference in {title}, {when}", signed_text(gap.value), f"95% interval {ends}", data is self.data
            )
        (run,) = data.runs
        ends = interval_text(query_intervals(run, self.settings)[self.measure])
        value = ap_text(evaluate(run, self.settings).mean[self.measure])
        return Stat(f"{title}, {when}", value, f"95% interval {ends}", data is self.data)

    @property
    def stats(self) -> list[Stat]:
        grades = [one.grade for one in self.judgments if one.grade is not None]
        relevant = sum(grade >= self.settings.rules.min_grade for grade in grades)
        runs = judged_runs_of(self.data)
        shares = {run.name: judged_share(run, self.settings.rules, _DEPTH) for run in runs}
        least = min(shares, key=shares.__getitem__)
        return [
            self._stat("now", self.data),
            self._stat("at the start", self.before)._replace(chosen=False),
            Stat("Your judgments", f"{len(grades):,}", f"{relevant:,} relevant"),
            Stat(f"Judged@{_DEPTH}", percent_text(shares[least]), f"for {least}"),
        ]

    @property
    def lead(self) -> str:
        if self.is_a_comparison:
            return self._comparison(self.data).differences()[0].verdict
        title = measures.title(self.measure)
        return f"An unjudged result counts as wrong. These are the ones that could move {title} most."

    def shown(self) -> RankedResults:
        """The pair with its texts, and without the runs that found it, which could sway the judge."""
        assert self.pair
        query, doc = self.pair
        content = ResultContent(self.data.texts, self.data.image_store)
        run = next(run for run in self.data.runs if query in run.queries)
        return RankedResults(content.query(run, run.queries.index(query)), {"": [content.to_judge(doc)]})

    def heading(self) -> tuple[str, str]:
        return "Is this result relevant?", f"{self.data.name} · the pairs that matter most come first"

    def numbers(self) -> dict[str, Json]:
        return {}

    def notes(self) -> list[str]:
        return []

    def used(self) -> dict[str, str]:
        return {"Data": self.data.name}

    def terse(self) -> Iterator[Block]:
        yield Paragraph(self.lead)

    def full(self) -> Iterator[Block]:
        if self.pair:
            yield self.shown()
        else:
            yield Paragraph("No unjudged result is left that could move the measure.", "lead")
        yield Slot("buttons")
        yield self.stats
        yield Paragraph(self.lead, "lead")
        if self.is_a_comparison:
            left = counted(len(to_judge(self.data, self.question)), "unjudged pair")
            words = f"For now, {left} count as not relevant. Go on until the difference stops moving."
            yield Paragraph(words, "small")
        yield FileDownload("All judgments, with yours", *judgments_file(self.data))
        table = partial(to_judge_table, self.data, self.question)
        yield Download("The next pairs, for others to judge", "to-judge.csv", table, as_written=True)
