"""Several runs: is one really better, and on which queries?"""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from ..core.arrays import Json
from ..core.bootstrap import percentiles, resampled_means
from ..core.compare import Comparison, winner_remark
from ..core.errors import InputError, counted
from ..core.memo import remembered
from ..core.text import ap_text, signed_text
from ..present.summary import Block, Listing, Passage, Summary
from .evaluation import Settings, evaluate, survey
from .figures import mean_curve_figure
from .hits import Search
from .measures import CONVENTIONS
from .summary import mean_curve, settings_used


@remembered(keep=2)
def _compared(search: Search, settings: Settings) -> tuple[pd.DataFrame, Comparison]:
    table = pd.concat({run.name: evaluate(run, settings).per_query["map"] for run in search.runs}, axis=1, join="inner")
    if table.empty:
        raise InputError("The runs have no query in common that counts, so they cannot be compared.")
    values = table.to_numpy()
    return table, Comparison(list(table.columns), values.mean(axis=0), resampled_means(values), len(values), "queries")


@dataclass(frozen=True)
class RunsSummary(Summary):
    search: Search
    settings: Settings
    asked: str = ""
    """The baseline: by default, the leader."""
    title: str = ""

    @property
    def per_query(self) -> pd.DataFrame:
        """A column of AP for each run, on the queries that all of them count."""
        return _compared(self.search, self.settings)[0]

    @property
    def comparison(self) -> Comparison:
        return _compared(self.search, self.settings)[1]

    @property
    def convention(self) -> str:
        return CONVENTIONS[self.settings.convention].title

    @property
    def baseline(self) -> str:
        return self.asked if self.asked in self.comparison.names else self.comparison.ranked[0]

    @property
    def remark(self) -> str | None:
        means: dict[str, dict[str, float]] = {convention.title: {} for convention in CONVENTIONS.values()}
        for run in self.search.runs:
            found, keep = survey(run, self.settings), pd.Index(run.queries).isin(self.per_query.index)
            for key, convention in CONVENTIONS.items():
                means[convention.title][run.name] = float(found.ap(key)[keep].mean())
        return winner_remark(means)

    def comparison_table(self, measure: str = "mAP") -> pd.DataFrame:
        ranges = dict(zip(self.comparison.names, map(percentiles, self.comparison.draws.T), strict=True))
        return self.comparison.table(self.baseline, measure, ranges)

    def figure(self) -> go.Figure:
        return mean_curve_figure({run.name: mean_curve(run, self.settings) for run in self.search.runs})

    def changes(self, name: str) -> pd.Series:
        """Each query's change from the baseline, largest first."""
        change = (self.per_query[name] - self.per_query[self.baseline]).round(12)
        return change.sort_values(key=abs, ascending=False, kind="stable")

    def record(self, name: str) -> str:
        change = self.changes(name)
        wins, ties, losses = counted((change > 0).sum(), "query", "queries"), (change == 0).sum(), (change < 0).sum()
        return f"Against {self.baseline}, {name} wins {wins}, ties {ties:,} and loses {losses:,}."

    def changed_queries(self, name: str) -> pd.DataFrame:
        change = self.changes(name).head(10)
        aps = self.per_query.loc[change.index, [self.baseline, name]].map(ap_text).add_prefix("AP, ")
        return aps.assign(Change=change.map(signed_text)).rename_axis("Query").reset_index()

    def heading(self) -> tuple[str, str]:
        return self.title or "Runs compared", f"{len(self.search.runs)} runs, paired on {len(self.per_query):,} queries"

    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for run in self.search.runs for note in evaluate(run, self.settings).notes))

    def used(self) -> dict[str, str]:
        return {"Data": self.search.name, "Baseline": self.baseline} | settings_used(self.search.runs[0], self.settings)

    def numbers(self) -> dict[str, Json]:
        return {
            "comparison": [gap.entry(self.settings.convention) for gap in self.comparison.differences(self.baseline)]
        }

    def brief(self) -> Iterator[Block]:
        yield from (Passage(gap.verdict, "lead") for gap in self.comparison.differences(self.baseline))
        yield from (Passage(self.remark), Listing("comparison", self.comparison_table(), 0, self.convention))

    def full(self) -> Iterator[Block]:
        yield from (*self.brief(), Passage(self.comparison.method, "small"), self.figure())
        for name in (difference.name for difference in self.comparison.differences(self.baseline)):
            yield from (Passage(f"{name}, query by query", "h2"), Passage(self.record(name)))
            yield Listing("changes", self.changed_queries(name), 0, self.convention)
