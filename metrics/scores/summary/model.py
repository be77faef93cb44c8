"""One series: how good it is, how that is worked out, and where its threshold is."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from ...core.bootstrap import BAND, Interval, intervals, precision_band, too_few
from ...core.conventions import CONVENTIONS
from ...core.curve import CountCurve
from ...core.errors import InputError
from ...core.lazy_import import go, pd
from ...core.series import Series
from ...core.text import ap_text, interval_text, threshold_text
from ...core.thresholds import RULES, Choice, Rule, brief_threshold, choose
from ...present import standalone
from ...present.summary import Block, Paragraph, Stat, TableBlock, ap_stat
from .. import sentences, working
from ..figures.curve import area_figure
from ..sweep import usual_threshold
from .base import ScoresSummary


class ModelSummary(ScoresSummary):
    @property
    def series(self) -> Series:
        return self.scores.series[0]

    @property
    def aps(self) -> dict[str, float]:
        return self.series.every_ap(self.counting)

    @property
    def ap(self) -> float:
        return self.aps[self.settings.convention]

    @property
    def lead(self) -> str:
        return sentences.meaning(self.ap, self.series.chance, self.settings.words)

    def check_curve(self) -> None:
        curve = self.series.curve(self.counting)
        if not curve.total_positives or not len(curve.tp):
            lacking = "rows" if curve.total_positives else self.settings.words.positives
            raise InputError(f"There is no curve to draw, because there are no {lacking}.")

    @property
    def curve(self) -> CountCurve:
        self.check_curve()
        return self.series.curve(self.counting)

    @property
    def choosing(self) -> Series:
        return (self.settings.choosing or self.scores.series)[0]

    @property
    def choosing_words(self) -> str:
        """The rows on which a rule chooses the threshold."""
        if self.settings.split:
            return self.settings.split[0]
        only = f"rows where {self.settings.segment}" if self.settings.segment else self.settings.reading.get("Only")
        return only or "all rows"

    @property
    def rule(self) -> Rule | None:
        """The one that chose the threshold, if any did."""
        return self.settings.rule if self.settings.threshold is None else None

    @cached_property
    def choice(self) -> Choice:
        """Its outcomes are those of this summary's rows, wherever it was chosen."""
        threshold, shortfall = self.settings.threshold, None
        if threshold is None:
            curve = self.choosing.curve(self.counting) if self.settings.choosing else self.curve
            chosen = choose(curve, self.rule) if self.rule else Choice(curve.at(usual_threshold(curve)))
            threshold, shortfall = chosen.point.threshold, chosen.shortfall
        return Choice(self.series.curve(self.counting).at(threshold), shortfall)

    @property
    def threshold(self) -> float:
        return self.choice.point.threshold

    @property
    def threshold_words(self) -> str:
        """With as few digits as select the same rows, both here and where it was chosen."""
        texts = {brief_threshold(one.curve(self.counting), self.threshold) for one in (self.series, self.choosing)}
        return max(sorted(texts), key=len)

    def heading(self) -> tuple[str, str]:
        """Any further series is only a baseline."""
        alone = replace(self.scores, series=(self.series,))
        return super().heading()[0], sentences.subject(alone, self.settings.words)

    def stats(self, ranges: Mapping[str, Interval]) -> list[Stat]:
        """AP under each convention, and then the chance level."""
        chosen = self.settings.convention
        aps = [ap_stat(c.title, self.aps[key], ranges.get(key), key == chosen) for key, c in CONVENTIONS.items()]
        return [*aps, Stat("Guessing", ap_text(self.series.chance), "the chance level")]

    def figure(self, height: int = 380) -> go.Figure:
        point, chance = self.choice.point, self.series.chance
        return area_figure(self.curve, self.settings.convention, point, chance=chance, height=height)

    def headline(self) -> dict[str, float]:
        return {f"AP ({CONVENTIONS[self.settings.convention].short})": self.ap}

    def standalone_figure(self, band: bool = False) -> go.Figure:
        key, series = self.settings.convention, self.series
        figure, value = area_figure(self.curve, None if band else key, chance=series.chance), ap_text(self.ap)
        if band:
            figure.add_trace(standalone.band(BAND, *precision_band(series, self.counting)))
            value += f" (95% interval {interval_text(intervals(series, self.resampling)[key])})"
        figure.update_traces(name=f"Guessing: {series.chance:.2g}", selector={"name": "Guessing"})
        title, subject = self.settings.title or "Precision and recall", self.heading()[1]
        return standalone.titled(figure, title, f"AP {value} · {self.convention} · {subject}")

    @property
    def outcome(self) -> str:
        return sentences.outcome(self.threshold_words, self.choice.point, self.settings.words)

    def convention_table(self, ranges: Mapping[str, Interval]) -> pd.DataFrame:
        return pd.DataFrame(
            {"Convention": convention.title, "AP": ap_text(self.aps[key])}
            | ({"95% interval": interval_text(ranges[key])} if ranges else {})
            | {"AP is": convention.formula, "Used by": convention.used_by}
            for key, convention in CONVENTIONS.items()
        )

    def used(self) -> dict[str, str]:
        if not (self.series.positives and self.series.rows):
            return super().used()
        used = {"Threshold": threshold_text(self.choice.point.threshold)}
        if rule := self.rule:
            used["Chosen by"] = RULES[rule.key].description.format(*rule.targets)
        elif self.settings.pinned_from and (rule := self.settings.rule):
            used["Chosen by"] = RULES[rule.key].description.format(*rule.targets)
            used["Chosen on"] = self.settings.pinned_from
        if split := self.settings.split:
            used |= {"Chosen on": split[0], "Confirmed on": split[1]} if self.rule else {"Judged on": split[1]}
        return super().used() | used

    def full(self) -> Iterator[Block]:
        series, settings, convention = self.series, self.settings, CONVENTIONS[self.settings.convention]
        yield Paragraph(self.lead, "lead")
        if not (series.positives and series.rows):
            return
        try:
            ranges = intervals(series, self.resampling)
            method = f"Intervals are from {self.resampling.resamples:,} bootstrap resamples, drawing {series.drawn}."
        except InputError as error:
            ranges, method = {}, error.note
        yield self.stats(ranges)
        yield self.figure()
        yield Paragraph(self.outcome)
        yield Paragraph("Every convention", "h2")
        yield Paragraph(sentences.gap(self.aps))
        yield TableBlock("conventions", self.convention_table(ranges))
        yield Paragraph(f"{method} {too_few(series.positive_rows, series.evidence)}", "small")
        yield Paragraph("The working", "h2")
        yield Paragraph(f"{convention.title}: AP is {convention.formula}. {sentences.TABLE_KEY}")
        if small := working.is_small(self.curve):
            yield Paragraph(f"AP = {working.sum_text(self.curve, convention.key)}")
        rows = working.rows_to_full_recall(self.curve)
        shown = rows if small else min(rows, 25)
        series = replace(series, ids=None) if small and not settings.with_ids else series
        yield TableBlock(
            "working", working.threshold_table(series, self.counting, convention.key, 0, shown), rows, self.convention
        )
