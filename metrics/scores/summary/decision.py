"""Where should the threshold be, and does it hold? The summary's own rows are those that confirm it, if any do.

Where none do, a rule's threshold is judged by cross-validation, since it looks too good on the rows that chose it.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cached_property

import numpy as np

from ...core.arrays import ROUNDING, Json
from ...core.bootstrap import Interval, Resampling
from ...core.compare import Comparison, Difference
from ...core.cross_validation import FLAGGED, cross_validated, fold_count
from ...core.curve import CountCurve, OperatingPoint
from ...core.errors import Fix, Note, Option, counted, quoted
from ...core.lazy_import import go, pd
from ...core.memo import memoize
from ...core.series import Series
from ...core.shares import outcome_intervals
from ...core.text import amount, ap_text, count_text, percent_range, percent_text
from ...core.thresholds import RULES, Rule, at_prevalence, choose, cost, f_score
from ...present import standalone, style
from ...present.summary import Block, Paragraph, Stat, TableBlock
from .. import sentences
from ..calibration import Calibration, calibration
from ..compare import compare_models
from ..data import Scores
from ..diagnose import roc_auc
from ..figures.curve import area_figure, overlay_figure
from ..figures.segments import reliability_figure
from ..figures.threshold import measures_figure, roc_figure
from ..listing import ThresholdedScores
from ..outcomes import compare_outcomes, measure_of
from ..splits import stated_split
from .model import ModelSummary
from .segments import SegmentTable


def _entry(series: Series, threshold: float) -> dict[str, Json]:
    point = series.outcomes(threshold)
    counts = {name: value for name, value in asdict(point).items() if name != "threshold"}
    return {"rows": series.rows, **counts, "precision": point.precision, "recall": point.recall, "f1": point.f1}


@memoize()
def _shared_units(confirming: Series, choosing: Series) -> int:
    codes = confirming.columns.whole[confirming.unit].codes
    return len(np.intersect1d(confirming.columns.own(codes), choosing.columns.own(codes)))


@memoize(keep=1)
def against(series: Series, job: tuple[Series, bool, Resampling]) -> dict[str, Comparison]:
    baseline, paired, how = job
    return compare_models(Scores(series.name, (series, baseline), paired=paired), how)


class Decision(ModelSummary):
    @property
    def target(self) -> Rule | None:
        """The rule to hold the result against. A pinned threshold still answers to it."""
        return self.settings.rule if self.settings.pinned else self.rule

    @property
    def origin(self) -> str:
        return RULES[self.rule.key].title if self.rule else "Pinned" if self.settings.pinned else "Set by hand"

    @property
    def _beta(self) -> float:
        return self.target.targets[0] if self.target and self.target.key == "f" else 1

    def _cross_validated(self, series: Series) -> ThresholdedScores | None:
        if self.rule is None or self.settings.split or not self.settings.cross_validate:
            return None
        held_out = cross_validated(series, self.rule)
        return None if held_out is None else ThresholdedScores(held_out, FLAGGED)

    @property
    def is_cross_validated(self) -> bool:
        return self._cross_validated(self.series) is not None

    @property
    def judged(self) -> ThresholdedScores:
        """The rows from which the result comes, and the score that flags them."""
        return self._cross_validated(self.series) or ThresholdedScores(self.series, self.threshold)

    @property
    def result(self) -> OperatingPoint:
        """What the threshold can be expected to do."""
        series, threshold = self.judged
        return series.outcomes(threshold)

    @property
    def intervals(self) -> dict[str, Interval]:
        return outcome_intervals(*self.judged)

    @property
    def verdict(self) -> str:
        if self.is_cross_validated:
            return sentences.expectation(self.threshold_words, self.result, self.settings.words)
        if not self.settings.split:
            return self.outcome
        rows = self.settings.words.rows
        if self.rule:
            return f"{self.outcome} These {rows} had no part in choosing it."
        return f"{self.outcome} These {rows} confirm it only if it was fixed without looking at them."

    @property
    def threshold_stats(self) -> list[Stat]:
        point, rule, ranges = self.result, self.target, self.intervals
        last = Stat(f"F{self._beta:g}", percent_text(f_score(point, self._beta)), "precision and recall in one")
        if rule and rule.key == "cost":
            last = Stat("Cost", count_text(cost(point, *rule.targets)), "of all mistakes")
        shares = {"precision": point.precision, "recall": point.recall}
        return [
            Stat("Threshold", self.threshold_words, self.origin, True),
            *(Stat(k.title(), percent_text(v), f"95% interval {percent_range(ranges[k])}") for k, v in shares.items()),
            last,
        ]

    @property
    def basis(self) -> Note | None:
        """How the result was reached, where a rule chose the threshold and no other rows confirm it."""
        if self.settings.split or not self.rule:
            return None
        rows, point, stated = self.settings.words.rows, self.choice.point, stated_split(self.series)
        fact = f"The threshold was chosen on the same {rows} that it is judged on, which flatters the result."
        if self.is_cross_validated:
            fact = (
                f"These figures are cross-validated: each of {fold_count(self.series)} parts of the data is judged at "
                f"the threshold that the other parts choose. On the {rows} that chose it, precision is "
                f"{percent_text(point.precision)} and recall {percent_text(point.recall)}."
            )
        choose_on = stated.choose_on[0] if stated else ""
        return Note(fact, Fix("You can choose it on some, and confirm it on the others", Option.CHOOSE_ON, choose_on))

    @property
    def _requirement(self) -> Rule | None:
        """A required precision or recall, if rows that had no part in the choice can test it."""
        rule = self.target
        is_flattered = self.basis is not None and not self.is_cross_validated
        return rule if rule and rule.key in ("precision", "recall") and not is_flattered else None

    def unmet(self) -> list[str]:
        unmet = self.warnings[:1] if self.choice.shortfall else []
        if (rule := self._requirement) and self.support:
            _, high = self.intervals[rule.key]
            if math.isnan(high) or high < rule.targets[0]:
                unmet.append(self.support)
        return unmet

    @property
    def support(self) -> str | None:
        """Whether rows that had no part in the choice bear out a required precision or recall."""
        rule, rows = self._requirement, self.settings.words.rows
        if rule is None:
            return None
        rows = f"{'cross-validated' if self.is_cross_validated else 'confirming'} {rows}"
        (low, high), wanted = self.intervals[rule.key], rule.targets[0]
        aim = f"a {rule.key} of at least {100 * wanted:.10g}%"
        if math.isnan(low):
            return f"The {rows} cannot support {aim}, because it is undefined on them."
        measured = percent_text(getattr(self.result, rule.key))
        finding = "support" if low >= wanted else "contradict" if high < wanted else "are not enough to support"
        advice = " To be sure of it, require somewhat more than you need." if low < wanted <= high else ""
        fact = f"it is {measured} there, with a 95% interval of {percent_range((low, high))}"
        pinned = "" if self.rule else " That holds only if the threshold was not chosen on them."
        return f"The {rows} {finding} {aim}: {fact}.{pinned if low >= wanted else advice}"

    @property
    def warnings(self) -> list[str]:
        shortfall = self.choice.shortfall
        if shortfall and self.settings.split:
            shortfall = shortfall.replace("shown here", "on the rows that choose it")
        shared = _shared_units(self.series, self.choosing) if self.series.unit and self.settings.split else 0
        leak = (
            f"The split leaves {counted(shared, 'value')} of {quoted(self.series.unit)} on both sides, so the result "
            "may flatter what happens with new ones."
        )
        return list(filter(None, [shortfall, leak if shared else None, self._over_budget]))

    @property
    def _over_budget(self) -> str | None:
        """A budget binds only the rows that chose the threshold."""
        rule, alerts = self.target, self.result.tp + self.result.fp
        if rule is None or rule.key != "budget" or alerts <= rule.targets[0] * (1 + ROUNDING):
            return None
        rows = amount(self.judged.series.rows, self.settings.words.rows)
        return (
            f"On these {rows} it raises {amount(alerts, 'alerts')}, which is over the budget of {rule.targets[0]:,.0f}."
        )

    def results_table(self) -> pd.DataFrame:
        split, rows = self.settings.split, []
        first, second = ("Chosen on", "Confirmed on") if self.rule else ("On", "On")
        chosen = ThresholdedScores(self.choosing, self.threshold)
        sides = {"All rows": self.judged}
        if split:
            sides = {f"{first} {split[0]}": chosen, f"{second} {split[1]}": self.judged}
        elif self.is_cross_validated:
            sides = {"Chosen on all rows": chosen, "Cross-validated": self.judged}
        for title, (series, threshold) in sides.items():
            point = series.outcomes(threshold)
            counts = {"Rows": series.rows, "Found": point.tp, "False alarms": point.fp, "Missed": point.fn}
            shares = {"Precision": point.precision, "Recall": point.recall}
            shares |= {"F1": point.f1} if self._beta == 1 else {}
            row = {name: count_text(value) for name, value in counts.items()}
            rows.append({"": title} | row | {name: percent_text(value) for name, value in shares.items()})
        ranges = {
            name.title(): percent_range(interval) for name, interval in self.intervals.items() if name.title() in shares
        }
        return pd.DataFrame([*rows, {"": "Its 95% interval", **ranges}]).fillna("")

    def threshold_chart(self) -> Iterator[Paragraph | go.Figure]:
        curve, point, series = self.curve, self.choice.point, self.series
        if self.settings.chart == "measures":
            yield measures_figure(curve, point, self._beta)
        elif self.settings.chart != "roc" and self.settings.split:
            curves = {"Confirming rows": curve, "Choosing rows": self.choosing.curve(self.counting)}
            yield overlay_figure(curves, {name: one.at(self.threshold) for name, one in curves.items()})
        elif self.settings.chart != "roc":
            yield area_figure(curve, None, point, chance=series.chance, height=350)
        elif series.negatives:
            yield roc_figure(curve, point)
            area = ap_text(roc_auc(curve.recall_steps, series.negatives))
            yield Paragraph(
                f"The area under the ROC curve is {area}. Unlike AP, it does not fall when positives are rarer."
            )
        else:
            yield Paragraph("The ROC curve is undefined, because there are no negatives.")

    @cached_property
    def segments(self) -> SegmentTable | None:
        if (by := self.settings.by) not in self.series.columns.whole:
            return None
        groups = self.scores.split(self.series, by, None, self.settings.binned)
        return SegmentTable(groups, self.threshold, self.settings)

    @property
    def calibration(self) -> Calibration | str:
        return calibration(self.series)

    @property
    def miscalibration(self) -> str | None:
        found = self.calibration
        return found.words(self.settings.words) if isinstance(found, Calibration) and found.is_biased else None

    def calibration_blocks(self) -> Iterator[Block]:
        if isinstance(found := self.calibration, str):
            yield Paragraph(found)
            return
        yield Paragraph(found.words(self.settings.words))
        yield [
            Stat("Mean score", percent_text(found.mean_score)),
            Stat("Prevalence", percent_text(found.prevalence)),
            Stat("Brier score", ap_text(found.brier), f"{ap_text(found.plain_brier)} with no model; 0 is perfect"),
        ]
        yield reliability_figure(found)

    @cached_property
    def baseline(self) -> ThresholdedScores | None:
        """At the threshold that the same rule gives it; or without a rule, at as many alerts."""
        if len(self.scores.series) < 2:
            return None
        chosen = self.choosing.outcomes(self.threshold)
        curve = (self.settings.choosing or self.scores.series)[1].curve(self.counting)
        if self.rule:
            return ThresholdedScores(self.scores.series[1], choose(curve, self.rule).point.threshold)
        within = np.searchsorted((curve.tp + curve.fp)[curve.stops], chosen.tp + chosen.fp, "right")
        return ThresholdedScores(
            self.scores.series[1], curve.point(int(curve.stops[within - 1]) + 1 if within else 0).threshold
        )

    @property
    def baseline_basis(self) -> str:
        return "with its own threshold by the same rule" if self.rule else "with no more alerts"

    @property
    def judged_baseline(self) -> ThresholdedScores | None:
        """As ``judged`` is for the model."""
        return self.baseline and (self._cross_validated(self.baseline.series) or self.baseline)

    @cached_property
    def outcome_gap(self) -> Difference:
        """From the baseline, in what the rule cares about. A threshold that was given serves both models."""
        series = self.scores.series[1]
        theirs = (
            self.judged_baseline if self.rule and self.judged_baseline else ThresholdedScores(series, self.threshold)
        )
        comparison = compare_outcomes([self.judged, theirs], self.target or Rule(), self.scores.paired)
        gap = comparison.differences(series.name)[0]
        flagged = series.flagged(self.threshold)
        if not self.rule and (flagged.all() or not flagged.any()) and not gap.identical:
            obstacle = (
                f"{series.name} flags {'every' if flagged.all() else 'no'} row at {self.threshold_words}, so its "
                "scores seem to be on another scale, and each model needs its own threshold by a rule"
            )
            return replace(gap, obstacle=obstacle)
        return gap

    def differences(self) -> list[Difference]:
        return [self.outcome_gap] if self.settings.compare else []

    def elsewhere(self, share: float) -> tuple[CountCurve, str]:
        """The curve at another prevalence, and what to expect there."""
        expected, words = at_prevalence(self.curve, share), self.settings.words
        ap, point = expected.ap(self.settings.convention), expected.at(self.threshold)
        return expected, f"{sentences.if_prevalence(share, ap, words)} {sentences.per_thousand(point, words)}"

    @property
    def job(self) -> tuple[Series, bool, Resampling]:
        return self.scores.series[1], self.scores.paired, self.resampling

    @property
    def gap(self) -> Difference:
        """In AP, from the baseline."""
        return against(self.series, self.job)[self.settings.convention].differences(self.scores.series[1].name)[0]

    def headline(self) -> dict[str, float]:
        rows = " on the confirming rows" if self.settings.split else ""
        how = "Cross-validated " if self.is_cross_validated else ""
        return {f"{how}F{self._beta:g}{rows}": f_score(self.result, self._beta)}

    def standalone_figure(self, band: bool = False) -> go.Figure:
        point, how = self.result, ", cross-validated" if self.is_cross_validated else ""
        shares = f"precision {percent_text(point.precision)}, recall {percent_text(point.recall)}"
        at = f"At {self.threshold_words}{how}: {shares}"
        if self.settings.chart == "measures" or (self.settings.chart == "roc" and self.series.negatives):
            ranges = " and ".join(percent_range(self.intervals[name]) for name in ("precision", "recall"))
            title = self.settings.title or ("ROC curve" if self.settings.chart == "roc" else "Against the threshold")
            parts = [at, *([f"95% intervals {ranges}"] if band else []), self.heading()[1]]
            return standalone.titled(next(self.threshold_chart()), title, " · ".join(parts))
        return (
            super()
            .standalone_figure(band)
            .add_trace(style.marker(point.recall, np.nan_to_num(point.precision, nan=1), at))
        )

    def numbers(self) -> dict[str, Json]:
        threshold, rule = self.threshold, self.rule
        words = RULES[rule.key].description.format(*rule.targets) if rule else "set by hand"
        numbers: dict[str, Json] = {"threshold": threshold, "rule": words, "chosen": _entry(self.choosing, threshold)}
        if self.settings.split or self.is_cross_validated:
            method = "cross-validation" if self.is_cross_validated else "held-out rows"
            numbers["confirmed"] = _entry(*self.judged) | {"interval": self.intervals, "method": method}
        if self.settings.compare:
            measure = {"measure": measure_of(self.target or Rule())}
            numbers["comparison"] = [self.outcome_gap.entry(self.settings.convention) | measure]
        if self.segments:
            numbers["groups"] = {one.name: _entry(one, threshold) for one in self.segments.groups.series}
        found = self.calibration
        keys = ("mean_score", "prevalence", "brier")
        return numbers | {"calibration": {key: getattr(found, key, math.nan) for key in keys}}

    def notes(self) -> list[str]:
        found, segments = self.calibration, self.segments
        calibrated = found if isinstance(found, str) else self.miscalibration
        weakest = segments and segments.weak and segments.weakest
        own = [self.basis, self.support, *self.warnings, weakest, calibrated]
        return [*super().notes(), *(note for note in own if isinstance(note, str))]

    def brief(self) -> Iterator[Block]:
        yield from (Paragraph(self.verdict), TableBlock("results", self.results_table()))
        yield from (Paragraph(gap.verdict) for gap in self.differences())
        if self.segments:
            yield from (TableBlock("segments", self.segments.table()), Paragraph(self.segments.pattern))

    def full(self) -> Iterator[Block]:
        yield from (Paragraph(self.verdict, "lead"), self.threshold_stats)
        yield Paragraph(f"It was chosen for {self.used()['Chosen by']}." if self.rule else None)
        yield from (TableBlock("results", self.results_table()), *self.threshold_chart())
        yield from self.segments.blocks() if self.segments else ()
        yield from (Paragraph("Can the scores be read as chances?", "h2"), *self.calibration_blocks())
        if self.settings.prevalence is not None and self.series.negatives:
            yield from (
                Paragraph("At another prevalence", "h2"),
                Paragraph(self.elsewhere(self.settings.prevalence)[1]),
            )
