"""One search: how good it is, and the working of any query."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...core.arrays import Json
from ...core.bootstrap import Interval, resampled_means, too_few
from ...core.text import amount, ap_text, counted, distinct_names, interval_text, percent_text, quoted
from ...present import standalone, style
from ...present.blocks import (
    Appendix,
    Block,
    Chart,
    Paragraph,
    RankedResults,
    Row,
    Slot,
    Slow,
    Stat,
    TableBlock,
    ap_stat,
    still_resampling,
)
from ...present.summary import Summary
from .. import measures
from ..embeddings import Embeddings
from ..evaluation import RetrievalResult, RetrievalSettings, evaluate, kept_queries, query_metrics
from ..figures import against_k_figure, mean_curve_figure, query_figure
from ..hits import Rankings
from ..means import against_k, ceilings, mean_curve, query_intervals, query_mean
from ..privacy import Numbering
from ..result_content import ResultContent, missed, ranking_of
from ..runs import Run
from ..texts import Texts
from ..working import query_working, ranks_to_show
from .conventions import convention_table, convention_title, grade_words, measure_title, settings_used
from .downloads import queries_download

_WHAT_MAP_IS = (
    "Go down a query's results. At each right answer, note what share of the results so far were right. The average of "
    "those shares is the query's average precision (AP), and mean average precision (mAP) is its mean over the queries."
)
_WORST_NAMED = 5


@dataclass(frozen=True)
class RetrievalSummary(Summary):
    """One search's measures, with their intervals and the working of one query."""

    rankings: Rankings
    settings: RetrievalSettings
    interval: bool = False
    """Whether the bare numbers have intervals. A page and a report always do."""
    title: str = ""
    asked: str | None = None
    """The query to work out: by default the worst, and a telling one if no query has this id."""
    stop_at_k: bool = False
    others: tuple[Rankings, ...] = ()
    """Further systems from the same file, whose means the bare numbers add."""
    result_content: ResultContent = field(default_factory=ResultContent)
    measure: str = "map"
    """The headline's measure."""

    @property
    def has_images(self) -> bool:
        return bool(self.result_content.image_store.files)

    @property
    def k(self) -> int:
        return self.settings.cuts[-1]

    @property
    def convention(self) -> str:
        return convention_title(self.rankings, self.settings)

    @property
    def result(self) -> RetrievalResult:
        return evaluate(self.rankings, self.settings)

    @cached_property
    def worst_first(self) -> pd.Series:
        """Each query's AP, the lowest first."""
        return self.result.per_query["map"].sort_values(kind="stable")

    @cached_property
    def query(self) -> str:
        """The query to work out. See ``asked``."""
        if self.asked is None or self.asked in self.worst_first.index:
            return self.asked or self.worst_first.index[0]
        best_first = self.result.per_query.sort_values("map", ascending=False, kind="stable")
        return str((best_first[f"precision@{self.k}"] - 0.8).abs().round(9).idxmin())  # mostly hits, and some misses

    @cached_property
    def position(self) -> int:
        return self.rankings.queries.index(self.query)

    @property
    def ranking(self) -> pd.DataFrame:
        return ranking_of(self.rankings, self.position, self.settings.rules)

    @property
    def relevant(self) -> int:
        """The query's number of relevant items."""
        return int(query_metrics(self.rankings, self.settings).top.relevant[self.position])

    @property
    def working(self) -> tuple[pd.DataFrame, str]:
        k = self.k if self.stop_at_k else None
        return query_working(
            self.ranking, self.relevant, self.settings.convention, k=k, is_counted=self.rankings.is_counted
        )

    @property
    def lead(self) -> str:
        mean = self.result.mean
        k = self.k
        if math.isnan(mean["map"]):
            return "The measures are undefined, because every query was skipped."
        hit_rate = f"{percent_text(mean[f'hit_rate@{k}'])} of searches have a right answer in their top {k} (hit rate)"
        if not self.rankings.is_counted:
            precision = percent_text(mean[f"precision@{k}"])
            return f"{hit_rate}, and {precision} of the top {k} are right (precision)."
        best = self.ceilings[f"recall@{k}"]
        limit = ""
        if best < 0.95:
            limit = f" There is room in {k} results for only {percent_text(best)} of them."
        return (
            f"{hit_rate}, and the top {k} hold {percent_text(mean[f'recall@{k}'])} of all the right answers "
            f"(recall).{limit} mAP is 1 when every right answer comes first."
        )

    @cached_property
    def ceilings(self) -> dict[str, float]:
        """The most that any ranking could reach, by measure."""
        cuts = self.settings.cuts
        return {name: best for k in cuts for name, best in ceilings(self.rankings, self.settings, k).items()}

    @cached_property
    def judged(self) -> dict[int, float]:
        """For each cut, the mean share of the results that have a grade."""
        run = self.rankings
        if not isinstance(run, Run):
            return {}
        keep = kept_queries(run, query_metrics(run, self.settings).top.relevant, self.settings)
        return {k: float(pd.Series(run.judged(self.settings.rules, k)[keep]).mean()) for k in self.settings.cuts}

    @property
    def judged_words(self) -> str:
        """Sentences on how much of the top is judged, and on which grades count as relevant."""
        share = self.judged.get(self.k, 1)
        sentences = [grade_words(self.rankings, self.settings)]
        if share < 1:
            fate = "are taken out of the ranking" if self.settings.rules.judged_only else "count as wrong"
            sentences.insert(0, f"{percent_text(share)} of the top {self.k} are judged. The unjudged {fate}.")
        return " ".join(sentences).strip()

    @property
    def worst_words(self) -> str:
        """A sentence that names the queries with the lowest value of the headline's measure."""
        values = self.result.per_query[self.measure].dropna()
        if len(values) <= _WORST_NAMED:
            return ""
        worst = values.nsmallest(_WORST_NAMED)
        names = distinct_names(worst.index.tolist(), 40)
        named = ", ".join(f"{quoted(name)} ({ap_text(value)})" for name, value in zip(names, worst, strict=True))
        zeros = int((values == 0).sum())
        more = f" In all, {zeros:,} score 0." if zeros > _WORST_NAMED else ""
        return f"The worst queries by {measures.title(self.measure)}: {named}.{more}"

    def stats(self, ranges: Mapping[str, Interval]) -> list[Stat]:
        """The four headline numbers, each with its interval in ``ranges``."""

        def stat(name: str) -> Stat:
            best = self.ceilings.get(name, 1)
            card = ap_stat(measure_title(self.rankings, name), self.result.mean[name], ranges.get(name), name == "map")
            if best < 0.99995:
                return card._replace(yardstick=f"A perfect ranking gets {ap_text(best)}")
            return card

        return list(map(stat, ("map", f"map@{self.k}", self._found_measure, f"hit_rate@{self.k}")))

    @property
    def _found_measure(self) -> str:
        """Recall@k, or precision@k where that is undefined."""
        name = "recall" if self.rankings.is_counted else "precision"
        return f"{name}@{self.k}"

    def results(self, query: str, most: int = 20, most_missed: int = 10) -> RankedResults:
        """The query's top results, and the relevant items that are not among them."""
        content = self.result_content
        position = self.rankings.queries.index(query)
        top = ranking_of(self.rankings, position, self.settings.rules).head(min(max(self.k, 5), most))
        top_title = f"The top {len(top):,}" if len(content.texts.documents) else ""
        lists = {top_title: content.items(top, self.k)}
        if "item" in top and most_missed:
            depth = max(self.k, len(top))
            rest = missed(self.rankings, position, self.settings.rules, depth)
            if len(rest) > most_missed:
                some = f"The first {most_missed} of {len(rest):,} right"
            else:
                some = "The right"
            if len(rest):
                lists[f"{some} answers that the top {depth:,} missed"] = content.items(rest.head(most_missed))
        return RankedResults(content.query(self.rankings, position), lists)

    def query_words(self, query: str) -> str:
        """Sentences on how many right answers the query has in its top k, and its AP."""
        position = self.rankings.queries.index(query)
        ranking = ranking_of(self.rankings, position, self.settings.rules)
        hits = ranking["hit"].head(self.k).sum()
        if self.rankings.is_counted:
            relevant = query_metrics(self.rankings, self.settings).top.relevant[position]
            found = f"{hits:,} of its {amount(relevant, 'right answers')}"
        else:
            found = amount(hits, "right answers")
        name = distinct_names([query], 80)[0]
        words = f"Query {name} has {found} in the top {self.k:,}."
        if not hits and ranking["hit"].any():
            first_rank = ranking["rank"][ranking["hit"]].iloc[0]
            words += f" The first comes at rank {first_rank:,}."
        return f"{words} Its AP is {ap_text(self.worst_first[query])}."

    def k_figure(self) -> go.Figure:
        return against_k_figure(against_k(self.rankings, self.settings), self.k)

    def curve_figure(self) -> go.Figure:
        return mean_curve_figure({"Mean": mean_curve(self.rankings, self.settings)}, self.rankings.is_counted)

    def without_texts(self) -> Summary:
        numbering = Numbering.of([self.rankings, *self.others])
        asked = numbering.id(self.asked) if self.asked else self.asked
        return replace(
            self,
            rankings=numbering.rankings(self.rankings),
            others=tuple(map(numbering.rankings, self.others)),
            asked=asked,
            result_content=replace(self.result_content, texts=Texts()),
        )

    def headline(self) -> dict[str, float]:
        title = measure_title(self.rankings, self.measure)
        if not self.others:
            return {title: self.result.mean[self.measure]}
        return {f"{title} of {quoted(name)}": means[self.measure] for name, means in self.systems.items()}

    def standalone_figure(self, band: bool = False) -> go.Figure:
        rankings = self.rankings
        found = query_metrics(rankings, self.settings)
        figure = self.curve_figure()
        value = ap_text(self.result.mean["map"])
        if band and len(self.worst_first):
            curves = found.columns["curve"][kept_queries(rankings, found.top.relevant, self.settings)]
            low, high = np.percentile(resampled_means(curves), (2.5, 97.5), axis=0)
            figure.add_trace(standalone.band(measures.LEVELS, low, high))
            value += f" (95% interval {interval_text(query_intervals(rankings, self.settings)['map'])})"
        if isinstance(rankings, Embeddings):  # other rankings do not say how many items there are
            chance = float(query_mean(rankings, self.settings, found.top.relevant / max(rankings.depth, 1)))
            figure.add_trace(style.guide([0, 1], [chance, chance], f"Guessing: {chance:.2g}"))
        title = self.title or "Precision and recall of the search"
        return standalone.titled(figure, title, f"mAP {value} · {self.convention} · {self.heading()[1]}")

    def measure_table(self, ranges: Mapping[str, Interval]) -> pd.DataFrame:
        """A row for each measure: its mean, and any interval, ceiling and mean over classes."""
        class_mean = self.result.class_mean
        rows = []
        for name, mean in self.result.mean.items():
            row = {"Measure": measure_title(self.rankings, name), "Mean over queries": ap_text(mean)}
            if ranges:
                row["95% interval"] = interval_text(ranges[name])
            if self.ceilings:
                row["Best possible"] = ap_text(self.ceilings[name]) if name in self.ceilings else ""
            if class_mean:
                row["Mean over classes"] = ap_text(class_mean[name])
            rows.append(row)
        return pd.DataFrame(rows)

    def class_table(self) -> pd.DataFrame | None:
        """The headline measures for each class of query, worst first."""
        if self.result.per_class is None:
            return None
        shown = ["map", self._found_measure, f"hit_rate@{self.k}"]
        table = self.result.per_class[shown].sort_values("map").map(ap_text)
        return table.rename(columns=measures.title).rename_axis("Class").reset_index()

    def heading(self) -> tuple[str, str]:
        queries = counted(len(self.rankings.queries), "query", "queries")
        depth = counted(self.rankings.depth, "result")
        return self.title or "Retrieval", f"{self.rankings.name} · {queries} · up to {depth} each"

    def notes(self) -> list[str]:
        notes = list(self.result.notes)
        warning = too_few(len(self.result.per_query), "queries")
        if self.interval and warning:
            notes.append(warning)
        if self.others:
            name = quoted(self.rankings.name)
            notes.append(f"The file holds {len(self.systems)} systems. The details are those of {name}.")
        return notes

    @property
    def systems(self) -> dict[str, dict[str, float]]:
        """Each system's means, by its name."""
        return {run.name: evaluate(run, self.settings).mean for run in (self.rankings, *self.others)}

    def used(self) -> dict[str, str]:
        return {"Data": self.rankings.name} | settings_used(self.rankings, self.settings) | {"k": str(self.k)}

    def numbers(self) -> dict[str, Json]:
        result = self.result
        numbers: dict[str, Json] = {"queries": len(result.per_query), "mean": result.mean}
        numbers["ceiling"] = self.ceilings
        if self.judged:
            numbers["judged"] = {f"judged@{k}": share for k, share in self.judged.items()}
        if self.interval:
            numbers["interval"] = query_intervals(self.rankings, self.settings)
        if result.per_class is not None:
            numbers |= {"class_mean": result.class_mean, "per_class": result.per_class.to_dict("index")}
        if self.others:
            numbers["systems"] = self.systems
        return numbers | {"per_query": result.per_query.to_dict("index")}

    def terse(self) -> Iterator[Block]:
        yield Paragraph(f"Queries: {len(self.worst_first):,}. Convention: {self.convention}.")
        ranges = query_intervals(self.rankings, self.settings) if self.interval else {}
        yield TableBlock("measures", self.measure_table(ranges), headline=measure_title(self.rankings, self.measure))
        yield Paragraph(self.judged_words)
        yield Paragraph(self.worst_words)
        yield from self._every_system()
        if self.result_content.texts and len(self.worst_first):
            shown = self.results(self.query, most=5, most_missed=0)
            yield Paragraph(f"The worst: {self.query_words(self.query)} {shown.query.title}".strip())
            for items in shown.lists.values():
                for item in items:
                    yield Paragraph(f"  {item.verdict}  {item.name}  {(item.title or item.text)[:100]}")

    def _every_system(self) -> Iterator[Block]:
        if self.others:
            means = pd.DataFrame(self.systems).map(ap_text).rename(index=measures.title)
            yield TableBlock("systems", means.rename_axis("Measure").reset_index())

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.lead, "lead")
        if self.worst_first.empty:
            return
        yield self._with_intervals(self._headline)
        yield Slot("judging")
        yield Slot("controls")
        yield self.results(self.query, most_missed=10 if self.result_content.texts else 0)
        yield Paragraph(self.query_words(self.query))
        yield Slot("working")
        as_k_grows = [Paragraph("As k grows", "h2"), Chart("against_k", self.k_figure())]
        yield Row([as_k_grows, [Paragraph("The mean curve", "h2"), Chart("mean_curve", self.curve_figure())]])
        every_query = self.result.per_query.rename(columns=measures.title)
        by_query = [
            Paragraph("Query by query", "h2"),
            Chart("queries", query_figure(self.worst_first, chosen=self.query)),
            queries_download(every_query, self.result_content.texts, self.convention),
        ]
        yield Row([by_query, [Paragraph("Every measure", "h2"), self._with_intervals(self._measures)]])
        yield Slot("which_ap")
        yield Appendix(self._other_pages)

    def presented(self) -> Iterator[Block]:
        if self.worst_first.empty:
            yield from self.full()
            return
        number = Stat(
            measure_title(self.rankings, "map"), ap_text(self.result.mean["map"]), "1 is perfect.", chosen=True
        )
        hit_rate = percent_text(self.result.mean[f"hit_rate@{self.k}"])
        precision = percent_text(self.result.mean[f"precision@{self.k}"])
        words = f"{hit_rate} of searches have a right answer in their top {self.k}"
        yield Paragraph(f"{words}, and on average {precision} of that top {self.k} are right.", "lead")
        yield Row(
            [[[number]], [Paragraph(_WHAT_MAP_IS), Paragraph(self.judged_words, "small")]], (1, 3), name="one_number"
        )
        yield Slot("controls")
        yield self.results(self.query, most_missed=0)
        yield Paragraph(self.query_words(self.query))

    def _with_intervals(self, blocks: Callable[[Mapping[str, Interval] | None], Iterator[Block]]) -> Slow:
        """Blocks that are first shown without their intervals."""
        job = query_intervals, self.rankings, self.settings
        return Slow(*job, lambda: blocks(query_intervals(self.rankings, self.settings)), lambda refusal: blocks(None))

    def _headline(self, ranges: Mapping[str, Interval] | None) -> Iterator[Block]:
        yield self.stats(ranges) if ranges is not None else still_resampling(self.stats({}))
        yield Paragraph(f"{self.judged_words} {too_few(len(self.worst_first), 'queries')}".strip(), "small")

    def _measures(self, ranges: Mapping[str, Interval] | None) -> Iterator[Block]:
        yield TableBlock("measures", self.measure_table(ranges or {}), convention=self.convention)

    def _other_pages(self) -> Iterator[Block]:
        yield from self._every_system()
        yield Paragraph("Every convention", "h2")
        yield TableBlock("conventions", convention_table(self.rankings, self.settings))
        classes = self.class_table()
        if classes is not None:
            yield Paragraph("By class", "h2")
            yield TableBlock("classes", classes, convention=self.convention)
        which = "the worst query:" if self.asked is None else "query"
        yield Paragraph(f"The working of {which} {self.query}", "h2")
        yield Paragraph(self.working[1])
        yield from self.working_table(20)

    def working_table(self, first: int) -> Iterator[Block]:
        """The query's first ranks, and every later one that has a hit."""
        shown, which_ranks = ranks_to_show(self.working[0], first)
        yield TableBlock("working", shown, convention=self.convention, tall=True)
        yield Paragraph(which_ranks, "small")
