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
from ...core.thresholds import Choice, Rule, brief_threshold, choose
from ...present import standalone
from ...present.blocks import Appendix, Block, Chart, Paragraph, Row, Slot, Stat, TableBlock, ap_stat
from ...present.escaping import chart_text
from .. import sentences, working
from ..figures.curve import area_figure
from ..sentences import Nouns
from ..sweep import usual_threshold
from .base import ScoresSummary


def _card_title(convention: str) -> str:
    """A convention's short name, as it is written in the middle of a sentence."""
    short = CONVENTIONS[convention].short
    return short if short[:3].isupper() else short.lower()


class ModelSummary(ScoresSummary):
    """The first series: its AP under each convention, its curve, and its threshold."""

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
        """Raise an ``InputError`` if there are no positives or no rows."""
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
        """The rows on which a rule chooses the threshold."""
        return (self.settings.choosing or self.scores.series)[0]

    @property
    def choosing_words(self) -> str:
        """Those rows, in words."""
        if self.settings.split:
            return self.settings.split[0]
        if self.settings.segment:
            return f"rows where {self.settings.segment}"
        return self.settings.reading.get("Only") or "all rows"

    @property
    def rule(self) -> Rule | None:
        """The one that chose the threshold, if any did."""
        if self.settings.threshold is not None:
            return None
        return self.settings.rule

    @cached_property
    def choice(self) -> Choice:
        """The threshold, with its outcomes on this summary's rows, wherever it was chosen."""
        threshold = self.settings.threshold
        shortfall = None
        if threshold is None:
            if self.settings.choosing:
                curve = self.choosing.curve(self.counting)
            else:
                curve = self.curve
            if self.rule:
                chosen = choose(curve, self.rule)
            else:
                chosen = Choice(curve.at(usual_threshold(curve)))
            threshold = chosen.point.threshold
            shortfall = chosen.shortfall
        return Choice(self.series.curve(self.counting).at(threshold), shortfall)

    @property
    def threshold(self) -> float:
        return self.choice.point.threshold

    @property
    def threshold_words(self) -> str:
        """The threshold, with as few digits as select the same rows, both here and where it was chosen."""
        texts = {brief_threshold(one.curve(self.counting), self.threshold) for one in (self.series, self.choosing)}
        return max(sorted(texts), key=len)

    def heading(self) -> tuple[str, str]:
        """Any further series is only a baseline."""
        alone = replace(self.scores, series=(self.series,))
        return super().heading()[0], sentences.subject(alone, self.settings.words)

    @property
    def shown_conventions(self) -> list[str]:
        """The usual one, the two of PASCAL VOC, and any other that is chosen."""
        return list(dict.fromkeys(["step", "voc07", "voc10", self.settings.convention]))

    def stats(self, ranges: Mapping[str, Interval]) -> list[Stat]:
        """AP under each convention that is shown."""
        chosen = self.settings.convention
        return [
            ap_stat(f"AP, {_card_title(key)}", self.aps[key], ranges.get(key), key == chosen)
            for key in self.shown_conventions
        ]

    def figure(self, height: int = 380) -> go.Figure:
        return area_figure(
            self.curve, self.settings.convention, self.choice.point, chance=self.series.chance, height=height
        )

    def headline(self) -> dict[str, float]:
        return {f"AP ({CONVENTIONS[self.settings.convention].short})": self.ap}

    def standalone_figure(self, band: bool = False) -> go.Figure:
        key = self.settings.convention
        series = self.series
        shaded = None if band else key  # a band takes the place of the area
        figure = area_figure(self.curve, shaded, chance=series.chance)
        value = ap_text(self.ap)
        if band:
            figure.add_trace(standalone.band(BAND, *precision_band(series, self.counting)))
            value += f" (95% interval {interval_text(intervals(series, self.resampling)[key])})"
        figure.update_traces(name=f"Guessing: {series.chance:.2g}", selector={"name": "Guessing"})
        title = self.settings.title or "Precision and recall"
        _, subject = self.heading()
        return standalone.titled(figure, title, f"AP {value} · {self.convention} · {subject}")

    @property
    def outcome(self) -> str:
        return sentences.outcome(self.threshold_words, self.choice.point, self.settings.words)

    def convention_table(self, ranges: Mapping[str, Interval]) -> pd.DataFrame:
        """A row for each convention: its AP, any interval, its formula, and who uses it."""
        rows = []
        for key, convention in CONVENTIONS.items():
            row = {"Convention": convention.title, "AP": ap_text(self.aps[key])}
            if ranges:
                row["95% interval"] = interval_text(ranges[key])
            rows.append(row | {"AP is": convention.formula, "Used by": convention.used_by})
        return pd.DataFrame(rows)

    def used(self) -> dict[str, str]:
        if not (self.series.positives and self.series.rows):
            return super().used()
        used = {"Threshold": threshold_text(self.choice.point.threshold)}
        rule = self.settings.rule
        if rule and (self.rule or self.settings.pinned_from):
            used["Chosen by"] = rule.words()
            if not self.rule:
                used["Chosen on"] = self.settings.pinned_from
        split = self.settings.split
        if split and self.rule:
            used["Chosen on"], used["Confirmed on"] = split
        elif split:
            used["Judged on"] = split[1]
        return super().used() | used

    def full(self) -> Iterator[Block]:
        story = self.settings.story
        if story and self.settings.words.positives != Nouns.positives:
            story += f" The {self.settings.words.positives} are the positives, which it has to find."
        yield Paragraph(f"{story} {self.lead}".strip(), "lead")
        if not (self.series.positives and self.series.rows):
            return
        chart = Chart("curve", self.figure(height=310))
        yield Row([[Slot("cards"), Appendix(self._cards), chart, Slot("asides")], [Slot("threshold")]], (3, 2))
        yield Appendix(self._other_pages)

    def presented(self) -> Iterator[Block]:
        series = self.series
        words = self.settings.words
        if not (series.positives and series.rows):
            yield from self.full()
            return
        yield Paragraph(sentences.story(series, words, self.settings.story), "lead")
        title = "Average precision (AP)"
        if self.settings.convention != "step":
            title += f", {CONVENTIONS[self.settings.convention].short}"
        chance = f"Guessing gets about {series.chance:.2g}, the share that are {words.positives}."
        number = Stat(title, ap_text(self.ap), "1 is perfect.", chosen=True, yardstick=chance)
        explained = Paragraph(sentences.what_ap_is(words))
        figure = self.figure(height=280)
        figure.update_xaxes(title_text=f"Recall: share of {chart_text(words.positives, 30)} found", tickformat=".0%")
        figure.update_yaxes(title_text="Precision: alerts that are right", tickformat=".0%")
        ranking = [
            Row([[[number]], [explained]], (1, 1), name="one_number"),
            Chart("curve", figure),
            Paragraph(sentences.CURVE_KEY),
        ]
        yield Row([ranking, [Paragraph(sentences.trade(words)), Slot("threshold")]], (6, 5))

    def _intervals(self) -> tuple[Mapping[str, Interval], str]:
        """Under each convention, and their method; or none, and why not."""
        try:
            ranges = intervals(self.series, self.resampling)
        except InputError as error:
            return {}, error.note
        return (
            ranges,
            f"Intervals are from {self.resampling.resamples:,} bootstrap resamples, drawing {self.series.drawn}.",
        )

    def _cards(self) -> Iterator[Block]:
        """On a page these are also a control, which the slot before them has."""
        yield self.stats(self._intervals()[0])

    def _other_pages(self) -> Iterator[Block]:
        series = self.series
        convention = CONVENTIONS[self.settings.convention]
        ranges, method = self._intervals()
        yield Paragraph(self.outcome)
        yield Paragraph("Every convention", "h2")
        yield Paragraph(sentences.gap(self.aps))
        yield TableBlock("conventions", self.convention_table(ranges))
        yield Paragraph(f"{method} {too_few(series.positive_rows, series.evidence)}", "small")
        yield Paragraph("The working", "h2")
        yield Paragraph(f"{convention.title}: AP is {convention.formula}. {sentences.TABLE_KEY}")
        rows = working.rows_to_full_recall(self.curve)
        shown = min(rows, 25)
        if working.is_small(self.curve):
            yield Paragraph(f"AP = {working.sum_text(self.curve, convention.key)}")
            shown = rows
            if not self.settings.with_ids:
                series = replace(series, ids=None)
        table = working.threshold_table(series, self.counting, convention.key, 0, shown)
        yield TableBlock("working", table, rows=rows, convention=self.convention)
