"""What the summaries of several series share: their table, their curves, and one of them in full."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from ...core.arrays import spread
from ...core.bootstrap import BAND, precision_band
from ...core.conventions import CONVENTIONS, Counting
from ...core.lazy_import import go, pd
from ...core.memo import memoize
from ...core.text import ap_text, count_text
from ...core.thresholds import Rule
from ...present import standalone, style
from ...present.blocks import Block, Paragraph, TableBlock
from ...tables.segments import SegmentOrder
from .. import sentences
from ..data import Scores
from ..figures.curve import overlay_figure
from .base import ScoresSummary
from .model import ModelSummary


@memoize()
def _every_series(scores: Scores, counting: Counting) -> pd.DataFrame:
    return pd.DataFrame(
        {"name": s.name, "positives": s.positives, "rows": s.rows, "chance": s.chance} | s.every_ap(counting)
        for s in scores.series
    )


class SeveralSeriesSummary(ScoresSummary):
    """The base of the summaries of several models, classes or groups."""

    @property
    def unit(self) -> str:
        """What one series is: 'Model', 'Class' or 'Group'."""
        return sentences.UNITS[self.scores.kind]

    @cached_property
    def table(self) -> pd.DataFrame:
        """name, ap, positives, rows, chance and every convention's key, in the series' own order or best first."""
        table = _every_series(self.scores, self.counting)
        table = table.assign(ap=table[self.settings.convention])
        if self.scores.order is not SegmentOrder.NONE:
            return table
        return table.sort_values("ap", ascending=False, kind="stable", ignore_index=True)

    @property
    def titled(self) -> pd.DataFrame:
        """The table, under its titles."""
        titles = {"name": self.unit, "positives": "Positives", "rows": "Rows", "chance": "Guessing"}
        titles |= {key: convention.short for key, convention in CONVENTIONS.items()}
        return self.table[list(titles)].rename(columns=titles)

    @cached_property
    def telling(self) -> list[str]:
        """All series with an AP if they are few, and else some at even steps from the best to the worst."""
        best_first = self.table.dropna(subset="ap").sort_values("ap", ascending=False, kind="stable")
        names: list[str] = best_first["name"].tolist()
        if len(names) <= 10:
            return names
        return [names[index] for index in spread(len(names), 7)]

    def overlay(self, names: Iterable[str]) -> go.Figure:
        return overlay_figure({name: self.scores.named[name].curve(self.counting) for name in names})

    def _standalone_figure(self, title: str, value: str, band: bool) -> go.Figure:
        """The telling series' curves, each named with its AP, under a title and a line that starts with ``value``."""
        aps = self.table.set_index("name")["ap"]
        shown = [self.scores.named[name] for name in self.telling]
        figure = self.overlay(self.telling)
        for trace, series in zip(figure.data, [one for one in shown if one.positives], strict=True):
            trace.name = f"{trace.name}: {ap_text(aps[series.name])}"
            if band and series.rows:
                figure.add_trace(standalone.band(BAND, *precision_band(series, self.counting), trace.line.color, ""))
        chances = {series.chance for series in shown}
        if len(chances) == 1:
            (chance,) = chances
            figure.add_trace(style.guide([0, 1], [chance, chance], f"Guessing: {chance:.2g}"))
        bands = ", with 95% bands" if band else ""
        return standalone.titled(
            figure, self.settings.title or title, f"{value}{bands} · {self.convention} · {self.heading()[1]}"
        )

    def _ranking(self) -> Iterator[Block]:
        """Every series, with its AP under each convention."""
        writers = {self.unit: str, "Positives": count_text, "Rows": count_text}
        yield TableBlock("ranking", self.titled.apply(lambda column: column.map(writers.get(column.name, ap_text))))

    def _one(self, title: str, name: str) -> Iterator[Block]:
        """Yield the whole report of the named series, under a heading."""
        yield Paragraph(f"{title}: {name}", "h2")
        settings = replace(self.settings, resamples=self.resampling.resamples)
        if self.scores.whole is None:  # a threshold belongs to one model's scores
            settings = replace(settings, threshold=None, rule=Rule(), choosing=(), split=None)
        yield from ModelSummary(Scores(name, (self.scores.named[name],)), settings).full()
