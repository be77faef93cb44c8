"""Where should the threshold be, and does it hold? The summary's own rows are those that confirm it, if any do.

Where none do, a rule's threshold is judged by cross-validation, since it looks too good on the rows that chose it.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.arrays import ROUNDING, Json
from ...core.bootstrap import Interval, Resampling
from ...core.compare import Comparison, Difference
from ...core.conventions import CONVENTIONS
from ...core.cross_validation import FLAGGED, cross_validated, fold_count
from ...core.curve import CountCurve, OperatingPoint
from ...core.errors import InputError
from ...core.lazy_import import go, pd
from ...core.memo import memoize
from ...core.notes import Fix, Note, Option
from ...core.series import Series
from ...core.shares import outcome_intervals
from ...core.text import amount, ap_text, count_text, counted, percent_range, percent_text, quoted
from ...core.thresholds import RULES, Rule, at_prevalence, choose, cost, f_score
from ...present import standalone, style
from ...present.blocks import Appendix, Block, Chart, Paragraph, Row, Slot, Stat, TableBlock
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
from .periods import NewestPeriod
from .segments import SegmentTable, segments_row


def _entry(series: Series, threshold: float, rule: Rule | None) -> dict[str, Json]:
    """The JSON entry for a series' outcomes at a threshold."""
    point = series.outcomes(threshold)
    counts = {"tp": point.tp, "fp": point.fp, "fn": point.fn, "tn": point.tn}
    counts["alerts"] = point.tp + point.fp
    if rule and rule.key == "cost":
        counts["cost"] = cost(point, *rule.targets)
    return {"rows": series.rows, **counts, "precision": point.precision, "recall": point.recall, "f1": point.f1}


@memoize()
def _shared_units(confirming: Series, choosing: Series) -> int:
    """How many units have rows on both sides of the split."""
    codes = confirming.columns.whole[confirming.unit].codes
    return len(np.intersect1d(confirming.columns.own(codes), choosing.columns.own(codes)))


@memoize(keep=1)
def compare_with_baseline(series: Series, job: tuple[Series, bool, Resampling]) -> dict[str, Comparison]:
    """Compare a series' AP with a baseline's, under each convention. ``job`` is as ``Decision.job`` gives it."""
    baseline, paired, how = job
    return compare_models(Scores(series.name, (series, baseline), paired=paired), how)


class Decision(ModelSummary):
    """A threshold for the first series, and what it can be expected to do. Any second series is a baseline."""

    @property
    def target(self) -> Rule | None:
        """The rule to hold the result against. A pinned threshold still answers to it."""
        return self.settings.rule if self.settings.pinned else self.rule

    @property
    def origin(self) -> str:
        """Where the threshold came from, in a few words."""
        if self.rule:
            return RULES[self.rule.key].title
        if self.settings.pinned:
            return "Pinned"
        return "Set by hand"

    @property
    def _beta(self) -> float:
        """The beta of the F-score to show: the rule's own, or else 1."""
        if self.target and self.target.key == "f":
            return self.target.targets[0]
        return 1

    def _cross_validated(self, series: Series) -> ThresholdedScores | None:
        """The series with each row flagged or not by the other folds' threshold; None if it is not cross-validated."""
        if self.rule is None or self.settings.split or not self.settings.cross_validate:
            return None
        held_out = cross_validated(series, self.rule)
        if held_out is None:
            return None
        return ThresholdedScores(held_out, FLAGGED)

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
        """The 95% intervals of the result, by measure."""
        return outcome_intervals(*self.judged)

    @property
    def verdict(self) -> str:
        """The result in a sentence or two."""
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
        """The threshold, its precision and recall, and its F-score or cost."""
        point = self.result
        rule = self.target
        stats = [Stat("Threshold", self.threshold_words, self.origin, chosen=True)]
        for name, share in (("precision", point.precision), ("recall", point.recall)):
            stats.append(Stat(name.title(), percent_text(share), f"95% interval {percent_range(self.intervals[name])}"))
        if rule and rule.key == "cost":
            stats.append(Stat("Cost", count_text(cost(point, *rule.targets)), "of all mistakes"))
        else:
            f_text = percent_text(f_score(point, self._beta))
            stats.append(Stat(f"F{self._beta:g}", f_text, "precision and recall in one"))
        return stats

    @property
    def basis(self) -> Note | None:
        """How the result was reached, where a rule chose the threshold and no other rows confirm it."""
        if self.settings.split or not self.rule:
            return None
        rows = self.settings.words.rows
        point = self.choice.point
        stated = stated_split(self.series.columns)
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
        if rule and rule.is_requirement and not is_flattered:
            return rule
        return None

    def unmet(self) -> list[str]:
        unmet = []
        if self.choice.shortfall:
            unmet.append(self.warnings[0])
        rule = self._requirement
        if rule and self.support:
            _, high = self.intervals[rule.key]
            if math.isnan(high) or high < rule.targets[0]:
                unmet.append(self.support)
        return unmet

    @property
    def support(self) -> str | None:
        """Whether rows that had no part in the choice bear out a required precision or recall."""
        rule = self._requirement
        if rule is None:
            return None
        which = "cross-validated" if self.is_cross_validated else "confirming"
        rows = f"{which} {self.settings.words.rows}"
        low, high = self.intervals[rule.key]
        wanted = rule.targets[0]
        aim = f"a {rule.key} of at least {100 * wanted:.10g}%"
        if math.isnan(low):
            return f"The {rows} cannot support {aim}, because it is undefined on them."
        measured = percent_text(getattr(self.result, rule.key))
        fact = f"it is {measured} there, with a 95% interval of {percent_range((low, high))}"
        if low >= wanted:
            if self.rule:
                caveat = ""
            else:
                caveat = " That holds only if the threshold was not chosen on them."
            return f"The {rows} support {aim}: {fact}.{caveat}"
        if high < wanted:
            return f"The {rows} contradict {aim}: {fact}."
        advice = "To be sure of it, require somewhat more than you need."
        return f"The {rows} are not enough to support {aim}: {fact}. {advice}"

    @property
    def warnings(self) -> list[str]:
        """Any target that is out of reach, which comes first; units on both sides of the split; and a broken budget."""
        warnings = []
        shortfall = self.choice.shortfall
        if shortfall:
            if self.settings.split:
                shortfall = shortfall.replace("shown here", "on the rows that choose it")
            warnings.append(shortfall)
        if self.series.unit and self.settings.split:
            shared = _shared_units(self.series, self.choosing)
            if shared:
                warnings.append(
                    f"The split leaves {counted(shared, 'value')} of {quoted(self.series.unit)} on both sides, so the "
                    "result may flatter what happens with new ones."
                )
        over_budget = self._over_budget
        if over_budget:
            warnings.append(over_budget)
        return warnings

    @property
    def _over_budget(self) -> str | None:
        """A warning if these rows raise too many alerts. A budget binds only the rows that chose the threshold."""
        rule = self.target
        alerts = self.result.tp + self.result.fp
        if rule and rule.key == "each":
            return self._segments_over(rule.targets[0])
        if rule and rule.key == "share":
            share = alerts / (alerts + self.result.fn + self.result.tn)
            if share <= rule.targets[0] * (1 + ROUNDING):
                return None
            return (
                f"It flags {share:.2%} of these {self.settings.words.rows}, over the budget of {rule.targets[0]:.2%}."
            )
        if rule is None or rule.key != "budget" or alerts <= rule.targets[0] * (1 + ROUNDING):
            return None
        rows = amount(self.judged.series.rows, self.settings.words.rows)
        return (
            f"On these {rows} it raises {amount(alerts, 'alerts')}, which is over the budget of {rule.targets[0]:,.0f}."
        )

    def _segments_over(self, budget: float) -> str | None:
        """A warning on the segments that raise too many alerts. One threshold holds a budget only on average."""
        if self.segments is None:
            return "No segments are chosen, so the budget is for all the rows together."
        alerts = self.segments.numbers.set_index("name")["alerts"]
        over = alerts[alerts > budget * (1 + ROUNDING)]
        if over.empty:
            return None
        return (
            f"The budget of {budget:,.0f} is exceeded in {len(over):,} of {counted(len(alerts), 'segment')}, "
            f"most in {quoted(over.idxmax())} with {amount(over.max(), 'alerts')}."
        )

    @property
    def newest(self) -> NewestPeriod:
        return NewestPeriod((self.series,), self.settings.by, self.resampling, self.settings.convention)

    def _sides(self) -> dict[str, ThresholdedScores]:
        """The sets of rows whose outcomes are shown, by title. The last is the one that the result comes from."""
        split = self.settings.split
        chosen = ThresholdedScores(self.choosing, self.threshold)
        if split and self.rule:
            return {f"Chosen on {split[0]}": chosen, f"Confirmed on {split[1]}": self.judged}
        if split:
            return {f"On {split[0]}": chosen, f"On {split[1]}": self.judged}
        if self.is_cross_validated:
            return {"Chosen on all rows": chosen, "Cross-validated": self.judged}
        return {"All rows": self.judged}

    def results_table(self) -> pd.DataFrame:
        """The outcomes on each set of rows, and then the result's intervals, as text."""
        measures = ["precision", "recall"]
        if self._beta == 1:
            measures.append("f1")
        rows = []
        for title, (series, threshold) in self._sides().items():
            point = series.outcomes(threshold)
            counts = {"Rows": series.rows, "Found": point.tp, "False alarms": point.fp, "Missed": point.fn}
            row = {"": title}
            row |= {name: count_text(value) for name, value in counts.items()}
            row |= {name.title(): percent_text(getattr(point, name)) for name in measures}
            rows.append(row)
        ranges = {
            name.title(): percent_range(interval) for name, interval in self.intervals.items() if name in measures
        }
        return pd.DataFrame([*rows, {"": "Its 95% interval", **ranges}]).fillna("")

    def threshold_chart(self) -> Iterator[Paragraph | go.Figure]:
        """Yield the chart that the settings ask for, and any words that go with it."""
        curve = self.curve
        point = self.choice.point
        series = self.series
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
        """Each segment at this threshold, if a column of segments is chosen."""
        by = self.settings.by
        if by not in self.series.columns.whole:
            return None
        groups = self.scores.split(self.series, by, None, self.settings.binned)
        return SegmentTable(groups, self.threshold, self.settings)

    @property
    def calibration(self) -> Calibration | str:
        return calibration(self.series)

    @property
    def miscalibration(self) -> str | None:
        """A note if the scores run too high or too low on the whole."""
        found = self.calibration
        if isinstance(found, Calibration) and found.is_biased:
            return found.words(self.settings.words)
        return None

    def calibration_blocks(self) -> Iterator[Block]:
        found = self.calibration
        if isinstance(found, str):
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
        """The second series, at the threshold that the same rule gives it; or without a rule, at as many alerts."""
        if len(self.scores.series) < 2:
            return None
        chosen = self.choosing.outcomes(self.threshold)
        curve = (self.settings.choosing or self.scores.series)[1].curve(self.counting)
        if self.rule:
            return ThresholdedScores(self.scores.series[1], choose(curve, self.rule).point.threshold)
        # The loosest threshold that raises no more alerts. Point 0 is the start, where nothing is flagged.
        within = np.searchsorted((curve.tp + curve.fp)[curve.stops], chosen.tp + chosen.fp, "right")
        point_index = int(curve.stops[within - 1]) + 1 if within else 0
        return ThresholdedScores(self.scores.series[1], curve.point(point_index).threshold)

    @property
    def baseline_basis(self) -> str:
        if self.rule:
            return "with its own threshold by the same rule"
        return "with no more alerts"

    @property
    def judged_baseline(self) -> ThresholdedScores | None:
        """The baseline's rows and threshold, as ``judged`` gives the model's."""
        if self.baseline is None:
            return None
        return self._cross_validated(self.baseline.series) or self.baseline

    @cached_property
    def outcome_gap(self) -> Difference:
        """The difference from the baseline in what the rule cares about. A given threshold serves both models."""
        series = self.scores.series[1]
        theirs = ThresholdedScores(series, self.threshold)
        if self.rule and self.judged_baseline:
            theirs = self.judged_baseline
        comparison = compare_outcomes([self.judged, theirs], self.target or Rule(), self.scores.paired)
        gap = comparison.differences(series.name)[0]
        flagged = series.flagged(self.threshold)
        if not self.rule and (flagged.all() or not flagged.any()) and not gap.identical:
            how_many = "every" if flagged.all() else "no"
            obstacle = (
                f"{series.name} flags {how_many} row at {self.threshold_words}, so its "
                "scores seem to be on another scale, and each model needs its own threshold by a rule"
            )
            return replace(gap, obstacle=obstacle)
        return gap

    def differences(self) -> list[Difference]:
        return [self.outcome_gap] if self.settings.compare else []

    def elsewhere(self, share: float) -> tuple[CountCurve, str]:
        """The curve at another prevalence, and what to expect there."""
        words = self.settings.words
        expected = at_prevalence(self.curve, share)
        ap = expected.ap(self.settings.convention)
        point = expected.at(self.threshold)
        return expected, f"{sentences.if_prevalence(share, ap, words)} {sentences.per_thousand(point, words)}"

    @property
    def job(self) -> tuple[Series, bool, Resampling]:
        """What ``compare_with_baseline`` needs: the baseline, whether it scores the same rows, and how to resample."""
        return self.scores.series[1], self.scores.paired, self.resampling

    @property
    def gap(self) -> Difference:
        """The difference in AP from the baseline."""
        return compare_with_baseline(self.series, self.job)[self.settings.convention].differences(
            self.scores.series[1].name
        )[0]

    def headline(self) -> dict[str, float]:
        rows = " on the confirming rows" if self.settings.split else ""
        how = "Cross-validated " if self.is_cross_validated else ""
        return {f"{how}F{self._beta:g}{rows}": f_score(self.result, self._beta)}

    def standalone_figure(self, band: bool = False) -> go.Figure:
        point = self.result
        how = ", cross-validated" if self.is_cross_validated else ""
        shares = f"precision {percent_text(point.precision)}, recall {percent_text(point.recall)}"
        at = f"At {self.threshold_words}{how}: {shares}"
        if self.settings.chart == "measures" or (self.settings.chart == "roc" and self.series.negatives):
            ranges = " and ".join(percent_range(self.intervals[name]) for name in ("precision", "recall"))
            if self.settings.chart == "roc":
                usual_title = "ROC curve"
            else:
                usual_title = "Against the threshold"
            parts = [at]
            if band:
                parts.append(f"95% intervals {ranges}")
            parts.append(self.heading()[1])
            figure = next(self.threshold_chart())
            return standalone.titled(figure, self.settings.title or usual_title, " · ".join(parts))
        marker = style.marker(point.recall, np.nan_to_num(point.precision, nan=1), at)
        return super().standalone_figure(band).add_trace(marker)

    def numbers(self) -> dict[str, Json]:
        threshold = self.threshold
        rule = self.rule
        if rule:
            words = rule.words()
        else:
            words = "set by hand"
        chosen = _entry(self.choosing, threshold, self.target)
        numbers: dict[str, Json] = {"threshold": threshold, "rule": words, "chosen": chosen}
        if self.settings.split or self.is_cross_validated:
            method = "cross-validation" if self.is_cross_validated else "held-out rows"
            numbers["confirmed"] = _entry(*self.judged, self.target) | {"interval": self.intervals, "method": method}
        if self.settings.compare:
            measure = {"measure": measure_of(self.target or Rule())}
            numbers["comparison"] = [self.outcome_gap.entry(self.settings.convention) | measure]
        if self.segments:
            numbers["groups"] = {
                one.name: _entry(one, threshold, self.target)
                | {"ap": one.every_ap(self.counting)[self.settings.convention]}
                for one in self.segments.groups.series
            }
            numbers |= self.newest.numbers()
        found = self.calibration
        keys = ("mean_score", "prevalence", "brier")
        return numbers | {"calibration": {key: getattr(found, key, math.nan) for key in keys}}

    def notes(self) -> list[str]:
        if isinstance(self.calibration, str):
            calibrated: str | None = self.calibration
        else:
            calibrated = self.miscalibration
        weakest = None
        if self.segments and self.segments.weak:
            weakest = self.segments.weakest
        own = [self.basis, self.support, *self.warnings, weakest, calibrated]
        return [*super().notes(), *(note for note in own if note is not None)]

    def terse(self) -> Iterator[Block]:
        for gap in self.differences():
            yield Paragraph(gap.verdict)
        yield Paragraph(self.verdict)
        yield from self.newest.blocks()
        yield TableBlock("results", self.results_table(), headline="F1" if self._beta == 1 else "")
        if self.segments:
            yield TableBlock("segments", self.segments.table())
            yield Paragraph(self.segments.pattern)

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.verdict, "lead")
        yield self.threshold_stats
        yield Slot("basis")
        yield Paragraph(self.support, "note")
        for warning in self.warnings:
            yield Paragraph(warning, "warning")
        yield Slot("controls")
        outcomes: list[Block] = [Slot("outcomes"), Paragraph(self.miscalibration, "small")]
        yield Row([self._named_chart(), outcomes], (2, 1), name="choice_row")
        results = [TableBlock("results", self.results_table())]
        if self.settings.split or self.is_cross_validated:
            yield from results
        else:
            yield Appendix(lambda: results)
        if self.rule:
            yield Appendix(lambda: [Paragraph(f"It was chosen for {self.used()['Chosen by']}.")])
        yield Slot("segments")
        if self.segments:
            yield Paragraph(self.segments.lead, "lead")
            yield from self.newest.blocks()
            yield segments_row(self.segments)
        yield Paragraph("Can the scores be read as chances?", "h2")
        words, *numbers_and_chart = self.calibration_blocks()
        if numbers_and_chart:
            numbers, chart = numbers_and_chart
            yield Row([[words, numbers], [Chart("reliability", chart)]], (2, 3))
        else:
            yield words
        yield Slot("elsewhere")
        if self.settings.prevalence is not None:
            yield from self._at_prevalence(self.settings.prevalence)

    def _named_chart(self) -> Iterator[Block]:
        for block in self.threshold_chart():
            if isinstance(block, Paragraph):
                yield block
            else:
                yield Chart("choice", block)

    def _at_prevalence(self, share: float) -> Iterator[Block]:
        """The same threshold where positives are rarer or commoner."""
        try:
            expected, sentence = self.elsewhere(share)
        except InputError as error:
            yield Paragraph(error.note, "warning")
            return
        here = self.choice.point
        there = expected.at(here.threshold)
        key = self.settings.convention
        cards = [
            Stat(f"AP, {CONVENTIONS[key].short}", ap_text(expected.ap(key)), f"{ap_text(self.ap)} in this data", True),
            Stat("Precision", percent_text(there.precision), f"{percent_text(here.precision)} in this data"),
        ]
        assumption = "This assumes that positives and negatives each score as they do here, and only their mix changes."
        title = f"At {100 * share:g}% positives"
        figure = overlay_figure({"This data": self.curve, title: expected}, {"This data": here, title: there})
        numbers = [Slot("prevalence"), Paragraph(sentence, "lead"), cards, Paragraph(assumption, "small")]
        yield Row([numbers, [Chart("prevalence", figure)]], (2, 3))
