"""One series: how good it is, how that is worked out, and where its threshold is."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import pandas as pd
import plotly.graph_objects as go

from ...core.bootstrap import Interval, intervals, too_few
from ...core.conventions import CONVENTIONS
from ...core.curve import Curve
from ...core.errors import InputError
from ...core.series import Series
from ...core.text import ap_text, count_text, interval_text, percent_text, threshold_text
from ...core.thresholds import RULES, Choice, Rule, at_prevalence, brief_threshold, choose, cost, f_score
from ...present.summary import Block, Listing, Passage, Stat, ap_stat
from .. import sentences, working
from ..diagnose import roc_auc
from ..figures.curve import area_figure
from ..figures.threshold import measures_figure, roc_figure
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

    @property
    def curve(self) -> Curve:
        curve = self.series.curve(self.counting)
        if not curve.total_positives or not len(curve.tp):
            lacking = "rows" if curve.total_positives else self.settings.words.positives
            raise InputError(f"There is no curve to draw, because there are no {lacking}.")
        return curve

    @cached_property
    def choice(self) -> Choice:
        threshold, rule = self.settings.threshold, self.settings.rule
        if threshold is None and rule is not None:
            return choose(self.curve, rule)
        return Choice(self.curve.at(usual_threshold(self.curve) if threshold is None else threshold))

    def stats(self, ranges: Mapping[str, Interval]) -> list[Stat]:
        """AP under both VOC conventions, without interpolation, and as chosen; then the chance level."""
        chosen = self.settings.convention
        keys = dict.fromkeys(("voc07", "voc10", "step", chosen))
        aps = [ap_stat(CONVENTIONS[key].title, self.aps[key], ranges.get(key), key == chosen) for key in keys]
        return [*aps, Stat("Guessing", ap_text(self.series.chance), "the chance level")]

    def figure(self, height: int = 380) -> go.Figure:
        point, chance = self.choice.point, self.series.chance
        return area_figure(self.curve, self.settings.convention, point, chance=chance, height=height)

    @property
    def outcome(self) -> str:
        return sentences.outcome(self.curve, self.choice.point, self.settings.words)

    @property
    def _rule(self) -> Rule | None:
        return self.settings.rule if self.settings.threshold is None else None

    @property
    def _beta(self) -> float:
        return self._rule.targets[0] if self._rule and self._rule.key == "f" else 1

    @property
    def threshold_stats(self) -> list[Stat]:
        point, rule = self.choice.point, self._rule
        last = Stat(f"F{self._beta:g}", percent_text(f_score(point, self._beta)), "precision and recall in one")
        if rule and rule.key == "cost":
            last = Stat("Cost", count_text(cost(point, *rule.targets)), "of all mistakes")
        return [
            Stat(
                "Threshold",
                brief_threshold(self.curve, point.threshold),
                RULES[rule.key].title if rule else "Set by hand",
                True,
            ),
            Stat("Precision", percent_text(point.precision), f"false alarms: {count_text(point.fp)}"),
            Stat("Recall", percent_text(point.recall), f"missed: {count_text(point.fn)}"),
            last,
        ]

    def threshold_chart(self) -> Iterator[Passage | go.Figure]:
        curve, point, series = self.curve, self.choice.point, self.series
        if self.settings.chart == "curve":
            yield area_figure(curve, None, point, chance=series.chance, height=350)
        elif self.settings.chart == "measures":
            yield measures_figure(curve, point, self._beta)
        elif series.negatives:
            yield roc_figure(curve, point)
            area = ap_text(roc_auc(curve.rises, series.negatives))
            yield Passage(
                f"The area under the ROC curve is {area}. Unlike AP, it does not fall when positives are rarer."
            )
        else:
            yield Passage("The ROC curve is undefined, because there are no negatives.")

    def convention_table(self, ranges: Mapping[str, Interval]) -> pd.DataFrame:
        return pd.DataFrame(
            {"Convention": convention.title, "AP": ap_text(self.aps[key])}
            | ({"95% interval": interval_text(ranges[key])} if ranges else {})
            | {"AP is": convention.formula, "Used by": convention.used_by}
            for key, convention in CONVENTIONS.items()
        )

    def elsewhere(self, share: float) -> tuple[Curve, str]:
        """The curve at another prevalence, and what to expect there."""
        expected, words = at_prevalence(self.curve, share), self.settings.words
        ap, point = expected.ap(self.settings.convention), expected.at(self.choice.point.threshold)
        return expected, f"{sentences.if_prevalence(share, ap, words)} {sentences.per_thousand(point, words)}"

    def used(self) -> dict[str, str]:
        if not (self.series.positives and self.series.rows):
            return super().used()
        used = {"Threshold": threshold_text(self.choice.point.threshold)}
        if rule := self._rule:
            used["Chosen by"] = RULES[rule.key].description.format(*rule.targets)
        return super().used() | used

    def full(self) -> Iterator[Block]:
        series, settings, convention = self.series, self.settings, CONVENTIONS[self.settings.convention]
        yield Passage(self.lead, "lead")
        if not (series.positives and series.rows):
            return
        try:
            ranges = intervals(series, self.resampling)
            method = f"Intervals are from {self.resampling.resamples:,} bootstrap resamples of the rows."
        except InputError as error:
            ranges, method = {}, error.note
        yield self.stats(ranges)
        yield self.figure()
        yield Passage(self.outcome)
        if settings.chart is not None:
            yield Passage("The threshold", "h2")
            yield Passage(
                f"It gives {self.used()['Chosen by']}." if "Chosen by" in self.used() else "It was set by hand."
            )
            yield from (self.threshold_stats, Passage(self.choice.shortfall), *self.threshold_chart())
        if settings.prevalence is not None and series.negatives:
            yield Passage(self.elsewhere(settings.prevalence)[1])
        yield Passage("Every convention", "h2")
        yield Passage(sentences.gap(self.aps))
        yield Listing("conventions", self.convention_table(ranges))
        yield Passage(f"{method} {too_few(series.positive_rows, 'positives')}", "small")
        yield Passage("The working", "h2")
        yield Passage(f"{convention.title}: AP is {convention.formula}. {sentences.TABLE_KEY}")
        if small := working.is_small(self.curve):
            yield Passage(f"AP = {working.sum_text(self.curve, convention.key)}")
        rows = working.rows_to_full_recall(self.curve)
        shown = rows if small else min(rows, 25)
        yield Listing(
            "working", working.threshold_table(series, self.counting, convention.key, 0, shown), rows, self.convention
        )
