"""Which kinds of query are hard? The measures for each segment of a column of the queries."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import polars as pl

from ...core.arrays import Array, Json
from ...core.bootstrap import RESAMPLES, percentiles, resampled_means
from ...core.cancellation import checkpoint
from ...core.columns import UserColumn
from ...core.compare import TOO_FEW, Comparison
from ...core.errors import InputError
from ...core.memo import memoize
from ...core.text import ap_text, counted, interval_text, quoted
from ...present.bars import value_figure
from ...present.blocks import Block, Chart, Paragraph, Slot, TableBlock, long_table
from ...present.summary import Summary
from ...tables.conditions import column_named
from ...tables.periods import NewestVerdict, between_periods, periods_of
from ...tables.segments import SegmentOrder, segments
from .. import measures
from ..evaluation import RetrievalResult, evaluate
from ..hits import Rankings
from .overview import RetrievalSummary

_MOST_SEGMENTS = 200
_BARS = 30


def segment_columns(query_columns: pl.DataFrame) -> list[str]:
    """The columns that divide the queries into a few segments."""
    counts = {column.name: len(set(segments(UserColumn(column.name, column), True).codes)) for column in query_columns}
    most = min(_MOST_SEGMENTS, len(query_columns) - 1)
    return [name for name in query_columns.columns[1:] if 1 < counts[name] <= most]


def _lowest_z(values: Array, codes: Array, sizes: Array) -> tuple[int, float]:
    """The segment whose mean lies furthest below the others' for its size, among those large enough to judge."""
    excess = np.bincount(codes, values - values.mean(), len(sizes))
    z = excess / np.sqrt((sizes * (1 - sizes / len(values))).clip(1))
    z[(sizes < TOO_FEW) | (len(values) - sizes < TOO_FEW)] = np.inf
    return int(z.argmin()), float(z.min())


@dataclass(frozen=True, eq=False)
class _Segmented:
    """One run's queries in the segments of a column."""

    result: RetrievalResult
    column: UserColumn
    """With a value for each query that counts."""

    @cached_property
    def parts(self) -> dict[str, pd.DataFrame]:
        found = segments(self.column, True)
        return {found.names[code]: rows for code, rows in self.result.per_query.groupby(found.codes)}

    @memoize()
    def weakest(self, measure: str) -> str | None:
        """The segment that is lower than chance explains, if any: by shuffling the queries among the segments."""
        values = self.result.per_query[measure].to_numpy()
        found = segments(self.column, True)
        sizes = np.bincount(found.codes)
        code, z = _lowest_z(values, found.codes, sizes)
        rng = np.random.default_rng(0)
        as_low = 0
        for _ in range(RESAMPLES):
            checkpoint()
            as_low += not _lowest_z(rng.permutation(values), found.codes, sizes)[1] > z + 1e-9
        return found.names[code] if as_low < 0.05 * RESAMPLES else None


@dataclass(frozen=True)
class QuerySegments(RetrievalSummary):
    """A run's measures in each segment of the queries, beside those of any other runs."""

    query_columns: pl.DataFrame = field(default_factory=pl.DataFrame)
    by: str = ""

    def _segmented(self, rankings: Rankings) -> _Segmented:
        if not self.query_columns.width:
            raise InputError(
                f"The queries have no column {quoted(self.by)}. Give a table of them with an id and that column, "
                "whose first line is its header."
            )
        column = column_named(self.by, self.query_columns.columns[1:], "The queries have")
        result = evaluate(rankings, self.settings)
        ids = self.query_columns.to_series()
        queries = pl.Series(result.per_query.index.tolist(), dtype=pl.String)
        if not queries.is_in(ids.implode()).any():
            raise InputError(
                f"The table of queries has ids such as {quoted(ids[0])}, and none of the run's, such as "
                f"{quoted(queries[0])}. Check that the files go together."
            )
        values = queries.replace_strict(ids, self.query_columns[column], default=None)
        segmented = _Segmented(result, UserColumn(self.by, values))
        if len(set(segments(segmented.column, True).codes)) > _MOST_SEGMENTS:
            raise InputError(f"{quoted(self.by)} has more than {_MOST_SEGMENTS} values. Choose another column.")
        return segmented

    @cached_property
    def own(self) -> _Segmented:
        return self._segmented(self.rankings)

    @cached_property
    def means(self) -> pd.Series:
        """The measure in each segment: in their own order if they have one, and else the lowest first."""
        means = pd.Series({name: rows[self.measure].mean() for name, rows in self.own.parts.items()}, dtype=float)
        return means.sort_values(kind="stable") if segments(self.own.column, True).order is SegmentOrder.NONE else means

    @cached_property
    def of_others(self) -> dict[str, dict[str, dict[str, float]]]:
        """For each other run, each segment's means."""
        return {
            run.name: {name: rows.mean().to_dict() for name, rows in self._segmented(run).parts.items()}
            for run in self.others
        }

    @property
    def lead(self) -> str:
        title = measures.title(self.measure)
        means = self.means.dropna()
        if len(means) < 2:
            return f"The queries have just one value of {quoted(self.by)}, so there are no segments to compare."
        weakest = self.own.weakest(self.measure)
        if weakest is None:
            span = f"{ap_text(means.min())} to {ap_text(means.max())}"
            return f"By {quoted(self.by)}, {title} runs from {span}. No segment is lower than chance could explain."
        rows = self.own.parts[weakest]
        rest = self.result.per_query[self.measure].drop(rows.index).mean()
        return (
            f"Where {quoted(self.by)} is {quoted(weakest)}, {title} is clearly lower: {ap_text(means[weakest])} on "
            f"{counted(len(rows), 'query', 'queries')}, against {ap_text(rest)} elsewhere."
        )

    @cached_property
    def newest(self) -> list[NewestVerdict]:
        """The verdict on the newest period, if the column holds dates."""
        periods = periods_of(self.own.column)
        if periods is None:
            return []
        values = self.result.per_query[[self.measure]].to_numpy()
        newest, earlier = (
            Comparison([self.rankings.name], own.mean(axis=0), resampled_means(own), len(own), "queries")
            for own in (values[periods.newest], values[periods.earlier])
        )
        comparison = between_periods(newest, earlier, measures.title(self.measure))
        return [NewestVerdict(self.rankings.name, periods.name, comparison)]

    def table(self) -> pd.DataFrame:
        title = measures.title(self.measure)
        rows = []
        for name, mean in self.means.items():
            part = self.own.parts[name]
            ends = interval_text(percentiles(resampled_means(part[[self.measure]].to_numpy())))
            row = {"Group": name, "Queries": f"{len(part):,}", title: ap_text(mean)}
            row["95% interval"] = ends if len(part) >= TOO_FEW else "too few"
            for run, means in self.of_others.items():
                row[f"{title} of {run}"] = ap_text(means.get(name, {}).get(self.measure, np.nan))
            rows.append(row)
        return pd.DataFrame(rows)

    def without_texts(self) -> Summary:
        return self  # it names no query

    def headline(self) -> dict[str, float]:
        return {}

    def notes(self) -> list[str]:
        return list(self.result.notes)

    def numbers(self) -> dict[str, Json]:
        groups: dict[str, Json] = {}
        for name, rows in self.own.parts.items():
            groups[name] = {"queries": len(rows), "mean": rows.mean().to_dict()}
            if self.others:
                others = {run: means[name] for run, means in self.of_others.items() if name in means}
                groups[name]["systems"] = {self.rankings.name: groups[name]["mean"], **others}
        return {"groups": groups} | ({"newest": [one.entry() for one in self.newest]} if self.newest else {})

    def terse(self) -> Iterator[Block]:
        yield Paragraph(self.lead)
        yield from (Paragraph(one.words) for one in self.newest)
        yield TableBlock("segments", self.table(), convention=self.convention)

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.lead, "lead")
        yield from (Paragraph(one.words) for one in self.newest)
        yield Slot("controls")
        yield Chart("segments", value_figure(self.means.dropna().head(_BARS).to_dict(), measures.title(self.measure)))
        yield from long_table("segments", self.table(), self.convention)
