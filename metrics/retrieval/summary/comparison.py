"""Several runs: is one really better, and on which queries?"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import combinations

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...core.arrays import Json
from ...core.bootstrap import percentiles, resampled_means
from ...core.compare import Comparison, Difference, winner_remark
from ...core.errors import InputError
from ...core.memo import memoize
from ...core.notes import with_their_owners
from ...core.text import ap_text, counted, interval_text, listing, percent_text, quoted, signed_text
from ...present import comparing, standalone
from ...present.blocks import Block, Chart, Paragraph, RankedResults, Row, Slot, TableBlock
from ...present.summary import Summary
from .. import measures
from ..evaluation import RetrievalSettings, evaluate, query_metrics
from ..figures import mean_curve_figure, query_figure
from ..hits import Rankings, RetrievalData
from ..means import mean_curve
from ..measures import CONVENTIONS
from ..pooling import at_best, judged_share, unfair_depth, unfairness
from ..privacy import Numbering
from ..result_content import ResultContent, ranking_of
from ..runs import Run
from ..texts import Texts
from .conventions import convention_title, grade_words, settings_used
from .downloads import queries_download

_SHOWN = 10


def _by_query(data: RetrievalData, values: Callable[[Rankings], pd.Series]) -> pd.DataFrame:
    """A column of ``values`` for each run, on the queries that all of them have."""
    return pd.concat({run.name: values(run) for run in data.runs}, axis=1, join="inner")


def _check_classes(data: RetrievalData) -> None:
    """Raises an error if a query's class differs between runs, as it may without ids, when they pair by position."""
    if not all(run.classes for run in data.runs):
        return
    classes = _by_query(data, lambda run: pd.Series(run.classes, run.queries).str.casefold())
    differs = classes.ne(classes.iloc[:, 0], axis=0).any(axis=1)
    if differs.any():
        query = classes.index[differs][0]
        raise InputError(
            f"The query {quoted(query)} has the classes {listing(classes.loc[query])} in {data.name}. "
            "To be compared, they must hold the same queries, with ids or in the same order."
        )


def _tables_by_convention(
    data: RetrievalData, settings: RetrievalSettings, measure: str, table: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """``table`` under its convention's key; and for a page's mAP, the same under the other usual conventions."""
    if not (settings.explained and _has_conventions(measure)):
        return {settings.convention: table}
    cuts = measures.cuts_of(measure)
    cut = cuts[0] if cuts else None
    tables = {}
    for key in CONVENTIONS:
        if key == settings.convention:
            tables[key] = table
        elif not CONVENTIONS[key].is_rare:
            aps = partial(_aps, settings=settings, convention=key, cut=cut)
            tables[key] = _by_query(data, aps).loc[table.index]
    return tables


@memoize(keep=2)
def _compared(data: RetrievalData, settings: RetrievalSettings, measure: str) -> tuple[pd.DataFrame, Comparison]:
    """The measure for each query and run, and the paired comparison of the runs' means."""
    _check_classes(data)
    measures.check_defined(measure, data.runs)
    if measures.needs_count(measure) and not all(run.is_counted for run in data.runs):
        raise InputError(
            f"{measures.title(measure)} is undefined without the number of relevant items. Give that as 'relevant', "
            "or compare on precision or hit rate."
        )
    table = _by_query(data, lambda run: evaluate(run, settings).per_query[measure])
    if table.empty:
        raise InputError("The runs have no query in common that counts, so they cannot be compared.")
    tables = _tables_by_convention(data, settings, measure, table)
    # Resampling the tables side by side gives every convention the same draws of queries.
    every_draw = resampled_means(np.hstack([own.to_numpy() for own in tables.values()]))
    each = {}
    for key, draws in zip(tables, np.split(every_draw, len(tables), axis=1), strict=True):
        means = tables[key].to_numpy().mean(axis=0)
        each[CONVENTIONS[key].title] = Comparison(list(table), means, draws, len(table), "queries")
    title = measures.title(measure)
    if _has_conventions(measure):
        title = f"{title} ({convention_title(data.runs[0], settings)})"
    chosen = each[CONVENTIONS[settings.convention].title]
    obstacles = dict(_unjudged(data, settings, measure=measure, comparison=chosen, queries=table.index))
    each = {key: replace(comparison, obstacles=obstacles) for key, comparison in each.items()}
    return table, replace(chosen, measure=title, alternatives=each, obstacles=obstacles)


def _unjudged(
    data: RetrievalData, settings: RetrievalSettings, measure: str, comparison: Comparison, queries: pd.Index
) -> Iterator[tuple[frozenset[str], str]]:
    """The pairs of runs of which one is ahead, but might not be if the other's results had been judged too."""
    runs = {run.name: run for run in data.runs if isinstance(run, Run)}
    rules = settings.rules
    if rules.judged_only or measure == "bpref":  # neither counts an unjudged result against a run
        return
    for first, second in combinations([name for name in comparison.ranked if name in runs], 2):
        if not comparison.difference(first, second).clear:
            continue
        ahead = runs[first]
        behind = runs[second]
        depth = unfair_depth(ahead, behind, rules)
        if depth is None or ahead.queries != behind.queries:
            continue
        lenient = replace(settings, explained=False, skip_empty=False)
        best = [evaluate(run, lenient).per_query[measure][queries] for run in at_best(ahead, behind, rules, depth)]
        low, _ = percentiles(resampled_means((best[0] - best[1]).to_numpy()[:, None]))
        if not low > 0:
            yield frozenset((first, second)), unfairness(ahead, behind, rules, depth)


def _has_conventions(measure: str) -> bool:
    return measure.startswith("map") and measure != "map@r"


def _aps(run: Rankings, settings: RetrievalSettings, convention: str, cut: int | None) -> pd.Series:
    return pd.Series(query_metrics(run, settings).ap(convention, cut), run.queries)


def _rank_words(rank: int) -> str:
    return f"{rank:,}" if rank else "not retrieved"


def _was(rank: int, before: int) -> str:
    """Where the baseline had a result that the rival has at ``rank``. 0 stands for not retrieved."""
    if not before:
        return "new"
    if before == rank:
        return "as before"
    arrow = "↑" if rank < before else "↓"
    return f"{arrow} from {before:,}"


def _goes(rank: int, after: int) -> str:
    """Where the rival has a result that the baseline has at ``rank``. 0 stands for not retrieved."""
    if not after:
        return "dropped"
    if after == rank:
        return "stays"
    arrow = "↑" if after < rank else "↓"
    return f"{arrow} to {after:,}"


@dataclass(frozen=True)
class RetrievalComparison(Summary):
    """Several runs compared with a baseline on one measure, overall and query by query."""

    data: RetrievalData
    settings: RetrievalSettings
    """Its cuts include the measure's."""
    asked: str = ""
    """The baseline: by default, the first."""
    title: str = ""
    measure: str = "map"
    named_rival: str = ""
    named_query: str = ""
    result_content: ResultContent = field(default_factory=ResultContent)

    @property
    def has_images(self) -> bool:
        return bool(self.result_content.image_store.files)

    @property
    def per_query(self) -> pd.DataFrame:
        """A column of the measure for each run, on the queries that all of them count."""
        return _compared(self.data, self.settings, self.measure)[0]

    @property
    def comparison(self) -> Comparison:
        return _compared(self.data, self.settings, self.measure)[1]

    @property
    def convention(self) -> str:
        return convention_title(self.data.runs[0], self.settings)

    @property
    def query_measure(self) -> str:
        """The measure's title, for one query."""
        return measures.title(self.measure).replace("mAP", "AP").replace("MRR", "Reciprocal rank")

    @property
    def baseline(self) -> str:
        if self.asked in self.comparison.names:
            return self.asked
        return self.comparison.names[0]

    @property
    def others(self) -> list[str]:
        """Every run but the baseline, the best first."""
        return [name for name in self.comparison.ranked if name != self.baseline]

    @property
    def rival(self) -> str:
        """The run that is set beside the baseline: the one named, or else the best of the others."""
        if self.named_rival in self.others:
            return self.named_rival
        return self.others[0]

    @property
    def remark(self) -> str | None:
        """What to say about whether the winner depends on the convention, if anything."""
        each = self.comparison.alternatives.items()
        return winner_remark({title: dict(zip(one.names, one.values, strict=True)) for title, one in each})

    def comparison_table(self, measure: str = "mAP") -> pd.DataFrame:
        ranges = dict(zip(self.comparison.names, map(percentiles, self.comparison.draws.T), strict=True))
        table = self.comparison.table(self.baseline, measure, ranges)
        if any(share < 1 for share in self.judged.values()):
            table.insert(3, f"Judged@{self.judged_depth}", table["Name"].map(self.judged).map(percent_text))
        return table

    @property
    def judged_depth(self) -> int:
        """The measure's cut, or else 10."""
        return (*measures.cuts_of(self.measure), 10)[0]

    @cached_property
    def judged(self) -> dict[str, float]:
        """For each run that has judgments, the share of its top results that are judged."""
        runs = [run for run in self.data.runs if isinstance(run, Run)]
        return {run.name: judged_share(run, self.settings.rules, self.judged_depth) for run in runs}

    @property
    def depth_note(self) -> str:
        """A note if the runs return different numbers of results, and the measure reaches beyond the shortest."""
        shallow = min(self.data.runs, key=lambda run: run.depth)
        deep = max(self.data.runs, key=lambda run: run.depth)
        cuts = measures.cuts_of(self.measure)
        if deep.depth <= 1.1 * shallow.depth or (cuts and cuts[0] <= shallow.depth):
            return ""
        return (
            f"{deep.name} has up to {deep.depth:,} results for a query, and {shallow.name} only {shallow.depth:,}, "
            f"which favours the first. A measure with a cut, such as ndcg@{shallow.depth}, is fair."
        )

    def figure(self) -> go.Figure:
        curves = {run.name: mean_curve(run, self.settings) for run in self.data.runs}
        return mean_curve_figure(curves, all(run.is_counted for run in self.data.runs))

    def without_texts(self) -> Summary:
        data = self.data
        numbering = Numbering.of(data.runs)
        if numbering:
            data = numbering.retrieval_data(data)
        result_content = replace(self.result_content, texts=Texts())
        return replace(self, data=data, named_query=numbering.id(self.named_query), result_content=result_content)

    def headline(self) -> dict[str, float]:
        title = measures.title(self.measure)
        return {f"{title} of {quoted(name)}": self.comparison.value(name) for name in self.others}

    def standalone_figure(self, band: bool = False) -> go.Figure:
        figure = self.figure()
        comparison = self.comparison
        for trace, value, draws in zip(figure.data, comparison.values, comparison.draws.T, strict=True):
            trace.name = f"{trace.name}: {ap_text(value)}"
            if band:
                trace.name += f" ({interval_text(percentiles(draws))})"
        title = self.title or "Precision and recall, by run"
        return standalone.titled(figure, title, f"Each run's {comparison.measure} · {self.heading()[1]}")

    def changes(self, name: str) -> pd.Series:
        """Each query's change from the baseline, largest first."""
        change = (self.per_query[name] - self.per_query[self.baseline]).round(12)
        return change.sort_values(key=abs, ascending=False, kind="stable")

    @cached_property
    def losses_first(self) -> pd.Series:
        return self.changes(self.rival).sort_values(kind="stable")

    def change_figure(self) -> go.Figure:
        return query_figure(self.losses_first, f"Change in {self.query_measure}", "largest loss first", self.query)

    def tally(self, name: str) -> dict[str, int]:
        change = self.changes(name)
        return {"wins": int((change > 0).sum()), "ties": int((change == 0).sum()), "losses": int((change < 0).sum())}

    def record(self, name: str) -> str:
        """A sentence with the run's wins, ties and losses against the baseline."""
        wins, ties, losses = self.tally(name).values()
        won = counted(wins, "query", "queries")
        return f"Against {self.baseline}, {name} wins {won}, ties {ties:,} and loses {losses:,}."

    def changed_queries(self, name: str) -> pd.DataFrame:
        """A table of the ten queries that differ most from the baseline."""
        change = self.changes(name).head(10)
        values = self.per_query.loc[change.index, [self.baseline, name]].map(ap_text)
        table = values.add_prefix(f"{self.query_measure}, ").assign(Change=change.map(signed_text))
        return table.rename_axis("Query").reset_index()

    @property
    def _leader_first(self) -> list[str]:
        return [name for name in self.comparison.ranked if name in (self.baseline, self.rival)]

    @cached_property
    def query(self) -> str:
        """The query to show side by side: the one named, or else that which the better of the two harms most."""
        if self.named_query in self.per_query.index:
            return self.named_query
        is_rival_ahead = self._leader_first[0] == self.rival
        position = 0 if is_rival_ahead else -1
        return str(self.losses_first.index[position])

    @property
    def query_words(self) -> str:
        ahead, behind = self._leader_first
        values = self.per_query.loc[self.query]
        is_worst = values[behind] - values[ahead] >= (self.per_query[behind] - self.per_query[ahead]).max() > 0
        harm = f"This is the query that {ahead} harms most. " if is_worst else ""
        both = " and ".join(f"{ap_text(values[name])} for {name}" for name in (self.baseline, self.rival))
        return f"{harm}{self.query_measure} is {both}."

    @cached_property
    def _rankings(self) -> dict[str, pd.DataFrame]:
        runs = {run.name: run for run in self.data.runs}
        pair = runs[self.baseline], runs[self.rival]
        return {run.name: ranking_of(run, run.queries.index(self.query), self.settings.rules) for run in pair}

    def side_by_side(self) -> RankedResults:
        """The top results of both runs for one query. Each result says where the other run has it."""
        old, new = self._rankings.values()
        lists = {}
        for name, own, other, describe in ((self.baseline, old, new, _goes), (self.rival, new, old, _was)):
            top = own.head(_SHOWN)
            remarks = []
            if "item" in own:
                other_ranks = other.set_index("item")["rank"].reindex(top["item"], fill_value=0)
                remarks = list(map(describe, top["rank"], other_ranks))
            lists[name] = self.result_content.items(top, remarks=remarks)
        first = self.data.runs[0]
        return RankedResults(self.result_content.query(first, first.queries.index(self.query)), lists)

    def moved(self) -> pd.DataFrame | None:
        """A table of the right answers whose ranks differ most; None if none differs, or items have no ids."""
        if not all("item" in rows for rows in self._rankings.values()):
            return None
        hits = {name: rows[rows["hit"]].set_index("item")["rank"] for name, rows in self._rankings.items()}
        ranks = pd.DataFrame(hits).fillna(0).astype(int)
        gain = (1 / ranks.replace(0, np.inf)).diff(axis=1).iloc[:, 1]  # in reciprocal rank
        gain = gain[gain != 0].sort_values(key=abs, ascending=False, kind="stable").head(_SHOWN)
        if gain.empty:
            return None
        titles = [(title or text)[:120] for title, text in self.result_content.texts.of_documents(gain.index.tolist())]
        table = pd.DataFrame({"Item": gain.index})
        if any(titles):
            table["Title"] = titles
        for name in hits:
            table[f"Rank in {name}"] = ranks[name][gain.index].map(_rank_words).to_numpy()
        table["Moved"] = np.where(gain > 0, "↑ up", "↓ down")
        return table

    def heading(self) -> tuple[str, str]:
        return self.title or "Runs compared", f"{len(self.data.runs)} runs, paired on {len(self.per_query):,} queries"

    def notes(self) -> list[str]:
        notes = with_their_owners({run.name: evaluate(run, self.settings).notes for run in self.data.runs})
        return [self.depth_note, *notes] if self.depth_note else notes

    def used(self) -> dict[str, str]:
        return {"Data": self.data.name, "Baseline": self.baseline} | settings_used(self.data.runs[0], self.settings)

    def differences(self) -> list[Difference]:
        return self.comparison.differences(self.baseline)

    def numbers(self) -> dict[str, Json]:
        entries = [
            gap.entry(self.settings.convention) | {"measure": self.measure} | self.tally(gap.name)
            for gap in self.differences()
        ]
        systems = {run.name: evaluate(run, self.settings).mean for run in self.data.runs}
        for name, share in self.judged.items():
            systems[name] = systems[name] | {f"judged@{self.judged_depth}": share}
        return {"comparison": entries, "systems": systems}

    def terse(self) -> Iterator[Block]:
        for gap in self.differences():
            yield Paragraph(gap.verdict, "lead")
        table = self.comparison_table(measures.title(self.measure))
        yield Paragraph(self.remark)
        yield TableBlock("comparison", table, 0, self.convention, headline=measures.title(self.measure))
        for name in self.others:
            yield Paragraph(self.record(name))

    def full(self) -> Iterator[Block]:
        yield from comparing.verdict(self.comparison, self.baseline, self.remark)
        yield Slot("judging")
        yield Slot("controls")
        table = self.comparison_table(measures.title(self.measure))
        yield from comparing.evidence(self.comparison, self.baseline, table, self.convention)
        yield Paragraph(grade_words(self.data.runs[0], self.settings), "small")
        yield Paragraph("Query by query", "h2")
        yield Paragraph(self.record(self.rival))
        yield Chart("changes", self.change_figure())
        yield Slot("query")
        yield Paragraph(self.query_words, "lead")
        yield self.side_by_side()
        moved = self.moved()
        if moved is not None:
            yield Paragraph("Which right answers moved?", "h2")
            yield TableBlock("moved", moved)
        yield Paragraph("The largest changes, and the mean curves", "h2")
        changes = [
            TableBlock("changes", self.changed_queries(self.rival), convention=self.convention),
            queries_download(
                self.per_query.add_prefix(f"{self.query_measure}, "), self.result_content.texts, self.convention
            ),
        ]
        yield Row([changes, [Chart("overlay", self.figure())]])
