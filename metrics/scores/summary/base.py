"""What every summary of scores has: its settings, each series' numbers, and the notes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...core.arrays import Json
from ...core.bootstrap import Resampling, intervals, too_few, usual_resamples
from ...core.conventions import CONVENTIONS, GRIDS, TIES, USUAL, Counting
from ...core.series import Series
from ...core.text import ap_text, count_text, interval_text
from ...core.thresholds import Rule
from ...present.blocks import Block, TableBlock
from ...present.summary import Summary
from ...tables.segments import segments
from .. import sentences
from ..counts import ap_bounds, bounds_note
from ..data import Scores
from ..diagnose import remarks
from ..sentences import Nouns


@dataclass(frozen=True)
class ScoreSettings:
    """Everything beside the data that a summary of scores depends on."""

    convention: str = "step"
    counting: Counting = USUAL
    threshold: float | None = None
    """Set by hand. Without it ``rule`` chooses, and without a rule it is the usual one."""
    rule: Rule | None = field(default_factory=Rule)
    pinned: bool = False
    """Whether the threshold was chosen earlier, on other data."""
    pinned_from: str = ""
    """That data in words, if it was ``rule`` that chose it."""
    segment: str = ""
    """The condition that these rows meet, in words, if they are one segment."""
    is_part: bool = False
    """Whether these are only some of the file's rows, so that no advice about the whole file can follow from them."""
    choosing: tuple[Series, ...] = ()
    """For each series, the rows on which the rule chooses, if not its own."""
    split: tuple[str, str] | None = None
    """In words, the rows that choose and those that confirm."""
    cross_validate: bool = True
    """Whether a rule's threshold is judged by cross-validation where no other rows confirm it."""
    by: str = ""
    binned: bool = False
    """The column of segments."""
    prevalence: float | None = None
    chart: str = ""
    """These two belong to the question of the threshold."""
    with_ids: bool = True
    chosen: str = ""
    """The class to work out: by default, the weakest."""
    baseline: str | None = None
    """By default, the first."""
    interval: bool = False
    compare: bool = False
    """Whether the bare numbers have intervals, and a comparison. A page and a report always do."""
    explained: bool = True
    """Whether a page or a report is made, which needs intervals under every convention."""
    resamples: int | None = None
    """By default, fewer for very large data, whose intervals are narrow anyway."""
    title: str = ""
    story: str = ""
    """What the data is, in a sentence or two, if that is known."""
    words: Nouns = field(default_factory=Nouns)
    reading: Mapping[str, str] = field(default_factory=dict)
    """How the file was read, where no command line says so."""


def with_segments_counted(settings: ScoreSettings, series: Series) -> ScoreSettings:
    """Give a budget for each segment the number of segments that there are among the rows that choose."""
    rule = settings.rule
    choosing = (*settings.choosing, series)[0]
    if rule is None or rule.key != "each" or settings.by not in choosing.columns.whole:
        return settings
    codes = choosing.columns.own(segments(choosing.columns.whole[settings.by], settings.binned).codes)
    return replace(settings, rule=Rule("each", (rule.targets[0], len(np.unique(codes)))))


@dataclass(frozen=True)
class ScoresSummary(Summary):
    """The base of every summary of scores. By itself, it gives each series' AP under every convention."""

    scores: Scores
    settings: ScoreSettings

    @property
    def counting(self) -> Counting:
        return self.settings.counting

    @property
    def unusual(self) -> list[str]:
        """The tie rule and the grid, where they are not the usual ones."""
        titles = []
        if self.counting.ties != USUAL.ties:
            titles.append(f"ties: {TIES[self.counting.ties]}")
        if self.counting.grid != USUAL.grid:
            titles.append(f"recall grid: {GRIDS[self.counting.grid]}")
        return titles

    @property
    def convention(self) -> str:
        """The convention's title, with any unusual tie rule or grid."""
        return "; ".join([CONVENTIONS[self.settings.convention].title, *self.unusual])

    @property
    def has_interval(self) -> bool:
        first = self.scores.series[0]
        return first.weight is None or first.counted or first.total_positives is None

    @cached_property
    def resampling(self) -> Resampling:
        settings = self.settings
        if settings.explained:
            conventions = tuple(CONVENTIONS)
        else:
            conventions = (settings.convention,)
        rows = max(len(series.score) for series in self.scores.series)
        return Resampling(conventions, self.counting, settings.resamples or usual_resamples(rows))

    def heading(self) -> tuple[str, str]:
        return self.settings.title or "Average precision", sentences.subject(self.scores, self.settings.words)

    def used(self) -> dict[str, str]:
        used = {"Data": self.scores.name, **self.settings.reading}
        if self.settings.segment:
            used["Segment"] = f"rows where {self.settings.segment}"
        if self.scores.series[0].unit:
            used["Rows grouped by"] = self.scores.series[0].unit
        used["Convention"] = CONVENTIONS[self.settings.convention].title
        used["Ties"] = TIES[self.counting.ties]
        used["Recall grid"] = GRIDS[self.counting.grid]
        return used

    @property
    def remarks(self) -> list[str]:
        """Notes on the series whose AP needs explaining."""
        return remarks(self.scores.series, self.settings.is_part or self.scores.kind == "groups")

    def notes(self) -> list[str]:
        series = self.scores.series
        settings = self.settings
        notes = [*self.scores.notes, *self.remarks]
        if len(series) == 1 and series[0].counted and series[0].positives:
            notes.append(bounds_note(series[0].recall_steps()))
        if settings.interval and not settings.compare:
            notes.append(too_few(min(one.positive_rows for one in series), series[0].evidence))
        return [note for note in notes if note]

    @cached_property
    def results(self) -> list[dict[str, Json]]:
        """Each series' entry in the JSON."""
        results = []
        convention = self.settings.convention
        for series in self.scores.series:
            positives = series.positives
            if positives % 1 == 0:
                positives = int(positives)
            result: dict[str, Json] = {"name": series.name, "rows": series.rows, "positives": positives}
            result["ap"] = series.every_ap(self.counting)
            if self.settings.interval:
                result["interval"] = {convention: intervals(series, self.resampling)[convention]}
            if series.counted and series.positives:
                result["bounds"] = {"step": ap_bounds(series.recall_steps())}
            results.append(result)
        return results

    def numbers(self) -> dict[str, Json]:
        return {"results": self.results}

    def terse(self) -> Iterator[Block]:
        def aps(values: dict[str, float]) -> dict[str, str]:
            return {CONVENTIONS[key].short: ap_text(value) for key, value in values.items()}

        rows = []
        for result in self.results:
            row = {"": result["name"], "Rows": count_text(result["rows"]), "Positives": count_text(result["positives"])}
            row |= aps(result["ap"])
            for key, interval in result.get("interval", {}).items():
                row[f"95% interval ({CONVENTIONS[key].short})"] = interval_text(interval)
            rows.append(row)
        for name, means in self.numbers().get("mean", {}).items():
            rows.append({"": f"mAP, {name}"} | aps(means))
        yield TableBlock("results", rows, headline=CONVENTIONS[self.settings.convention].short)
