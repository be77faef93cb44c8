"""The brief: one page for someone who decides, in their own words, and with nothing that they did not ask for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ...core.bootstrap import too_few
from ...core.compare import ANSWERS
from ...core.curve import OperatingPoint
from ...core.lazy_import import pd
from ...core.text import amount, count_text, percent_range, percent_text, quoted
from ...core.thresholds import cost, per_thousand
from ...present.blocks import Block, Paragraph, Stat, TableBlock
from ..units import REPEATS, names_individuals, unit_advice
from .decision import Decision

_MOST_SEGMENTS = 5
_FOOTNOTES = ("Only", "Segment", "Chosen on", "Confirmed on", "Judged on")


def _round(value: float) -> str:
    """Write a count in whole numbers from 10 up, and to one decimal from 0.1 up."""
    if value >= 10:
        return count_text(round(value))
    if value >= 0.1:
        return count_text(round(value, 1))
    return count_text(value)


@dataclass(frozen=True)
class DecisionBrief(Decision):
    """A decision as one page in plain words: what to flag, what that does, how sure it is, and where it is weak."""

    failures: tuple[str, ...] = ()
    """Why a gate of the user's fails, if one does."""
    is_one_page = True

    def heading(self) -> tuple[str, str]:
        return self.settings.title or "Recommendation", super().heading()[1]

    @property
    def recommendation(self) -> str:
        words = self.settings.words
        point = self.choice.point
        result = self.result
        if not point.tp + point.fp:
            return f"Flag no {words.rows}: at this threshold the model {quoted(self.series.name)} raises no alert."
        if not point.fn + point.tn:
            return f"Flag all {words.rows}: at this threshold the model {quoted(self.series.name)} leaves none out."
        if self.settings.segment:
            among = f"Where {self.settings.segment}, that"
        else:
            among = "That"
        side = "less" if self.series.lower_is_better else "more"
        return (
            f"Flag the {words.rows} that the model {quoted(self.series.name)} scores {self.threshold_words} or {side}. "
            f"{among} finds {percent_text(result.recall)} of the {words.positives}, "
            f"and {percent_text(result.precision)} of those flagged are right."
        )

    @property
    def rule_words(self) -> str:
        """What the threshold was chosen for, and on which rows, since it need not be the best on any others."""
        settings = self.settings
        words = settings.words
        rule = settings.rule if settings.pinned_from else self.rule
        if rule is None:
            if self.settings.pinned:
                return "The threshold was fixed beforehand."
            return "The threshold was set by hand."
        if self.choice.shortfall:
            return self.warnings[0]
        first = rule.targets[0]
        last = rule.targets[-1]
        if first == 1:
            weighing = ""
        else:
            weighing = f", with misses mattering {first:g} times as much"
        aims = {
            "f": f"best balances finding {words.positives} against raising false alarms{weighing}",
            "precision": f"finds the most {words.positives} while at least {100 * first:.10g}% of alerts are right",
            "recall": f"keeps alerts most often right while finding at least {100 * first:.10g}% of {words.positives}",
            "budget": f"finds the most {words.positives} with at most {amount(first, 'alerts')}",
            "share": f"finds the most {words.positives} while flagging at most {100 * first:.10g}% of {words.rows}",
            "each": f"finds the most {words.positives} with {amount(first, 'alerts')} in each segment, on average",
            "cost": f"costs least, if a false alarm costs {first:,.10g} and a miss {last:,.10g}",
        }
        if settings.pinned_from:
            return f"The threshold was fixed on {settings.pinned_from}. There, it {aims[rule.key]}."
        if settings.split:
            return f"The threshold was chosen on {settings.split[0]}. There, it {aims[rule.key]}."
        return f"Of all thresholds, this one {aims[rule.key]}."

    @property
    def cost_words(self) -> str:
        """The cost of the mistakes, against flagging none and all; empty unless the rule is about costs."""
        rule = self.target
        if not rule or rule.key != "cost":
            return ""
        point = per_thousand(self.result)
        alarm_cost, miss_cost = rule.targets
        ours = cost(point, alarm_cost, miss_cost)
        flagging_none = (point.tp + point.fn) * miss_cost
        flagging_all = (point.fp + point.tn) * alarm_cost
        return (
            f"Its mistakes cost {_round(ours)} in every 1,000 {self.settings.words.rows}, against "
            f"{_round(flagging_none)} for flagging none and {_round(flagging_all)} for flagging all."
        )

    @property
    def thousand(self) -> list[Stat]:
        """The outcomes in every 1,000 rows."""
        point = per_thousand(self.result)
        words = self.settings.words
        return [
            Stat("Flagged", _round(point.tp + point.fp), words.rows, True),
            Stat("Found", _round(point.tp), words.positives),
            Stat("False alarms", _round(point.fp), words.others),
            Stat("Missed", _round(point.fn), words.positives),
        ]

    @property
    def sureness(self) -> str:
        """Which rows the figures come from, their intervals, and any reason to trust them less."""
        words = self.settings.words
        ranges = self.intervals
        series = self.series
        size = amount(series.rows, words.rows)
        if self.settings.split and self.rule:
            basis = f"These figures come from {size} that had no part in choosing the threshold."
        elif self.is_cross_validated:
            basis = f"These figures come from {size}, each judged at a threshold that was chosen without it."
        elif self.rule:
            basis = f"The threshold was chosen on these same {size}, so new ones will probably do a little worse."
        else:
            basis = f"These figures come from {size}. If they helped to fix the threshold, new ones may do worse."
        sure = f"We are 95% sure that {percent_range(ranges['recall'])} of {words.positives} are found"
        if self.result.tp + self.result.fp:
            sure += f", and that {percent_range(ranges['precision'])} of those flagged are right"
        parts = [basis, f"{sure}."]
        distinct = 0 if series.units is None else series.units.max(initial=-1) + 1
        if distinct:
            parts.append(f"That allows for repeats: {quoted(series.unit)} has only {distinct:,} values.")
        elif unit_advice(self.scores):
            parts.append(REPEATS)
        parts.append(too_few(series.positive_rows, series.evidence))
        if self.choice.shortfall:
            parts += self.warnings[1:]  # the first is the shortfall, which ``rule_words`` has given already
        else:
            parts += self.warnings
        return " ".join(part for part in parts if part)

    def _outcome_row(self, title: str, point: OperatingPoint) -> dict[str, str]:
        point = per_thousand(point)
        row = {
            "In every 1,000": title,
            "Found": _round(point.tp),
            "False alarms": _round(point.fp),
            "Missed": _round(point.fn),
        }
        rule = self.target
        if rule and rule.key == "cost":
            row["Cost"] = _round(cost(point, *rule.targets))
        return row

    def _against_chance(self) -> Iterator[Block]:
        point = self.result
        words = self.settings.words
        share = (point.tp + point.fn) / (point.tp + point.fp + point.fn + point.tn)
        low, high = self.intervals["precision"]
        if low > share:
            answer = "Yes."
        elif high < share:
            answer = "No."
        else:
            answer = "Not clearly."
        fact = f"Of {words.rows} picked at random, {percent_text(share)} would be {words.positives}"
        if point.tp + point.fp:
            fact += f", against {percent_text(point.precision)} of those flagged"
        yield Paragraph("Does it beat chance?", "h2")
        yield Paragraph(f"{answer} {fact}.")

    def _baseline(self) -> Iterator[Block]:
        """Yield the section on whether the model beats the baseline; or without one, chance."""
        baseline = self.judged_baseline
        if baseline is None:
            yield from self._against_chance()
            return
        gap = self.gap
        answer = ANSWERS[gap.outcome]
        yield Paragraph(f"Does it beat {quoted(baseline.series.name)}?", "h2")
        grades = f"here {self.ap:.3f}, against {self.ap - gap.value:.3f}"
        yield Paragraph(f"{answer} Average precision (AP) grades a whole ranking from 0 to 1: {grades}. {gap.verdict}")
        their_title = f"{quoted(baseline.series.name)}, {self.baseline_basis}"
        rows = [
            self._outcome_row(quoted(self.series.name), self.result),
            self._outcome_row(their_title, baseline.series.outcomes(baseline.threshold)),
        ]
        yield TableBlock("baseline", pd.DataFrame(rows))

    def _weakest(self) -> Iterator[Block]:
        """Yield the section on the weakest segments.

        A brief is passed around, so it names no individual, and no segment that chance explains.
        """
        segments = self.segments
        by = self.settings.by
        if segments is None:
            yield Paragraph("This was not checked, because no segments were chosen.")
            return
        if by == self.series.unit or names_individuals(self.series.columns.whole[by]):
            yield Paragraph(f"The values of {quoted(by)} stand for individuals, so none is named here.")
            return
        yield Paragraph(segments.weakest)
        weak = segments.numbers["name"].isin([one.segment for one in segments.weak[:_MOST_SEGMENTS]])
        if weak.any():
            table = segments.table().loc[weak, ["Group", "Rows", "Alerts", "Precision", "Recall"]]
            table = table.replace({"Precision": {"undefined": "none"}})
            titles = {"Alerts": "Flagged", "Precision": "Of those, right", "Recall": "Share found"}
            yield TableBlock("segments", table.rename(columns=titles))

    def full(self) -> Iterator[Block]:
        if self.failures:
            yield Paragraph(f"The model fails what was required of it. {' '.join(self.failures)}", "lead")
        if self.baseline and self.gap.outcome == "worse":
            ours = quoted(self.series.name)
            theirs = quoted(self.gap.baseline)
            rows = self.settings.words.rows
            yield Paragraph(f"Prefer the model {theirs} if you can: it ranks the {rows} better than {ours}.", "lead")
            yield Paragraph(f"If you keep {ours}", "h2")
        shortfall = ""
        if self.choice.shortfall:
            shortfall = "No threshold meets the target, so this is the nearest."
        yield Paragraph(shortfall, "lead")
        yield Paragraph(self.recommendation, "lead")
        yield Paragraph(self.support)

        yield Paragraph(f"In every 1,000 {self.settings.words.rows}", "h2")
        yield self.thousand

        yield Paragraph("The rule", "h2")
        yield Paragraph(f"{self.rule_words} {self.cost_words}".strip())

        yield Paragraph("How sure are we?", "h2")
        yield Paragraph(self.sureness)
        yield from self._baseline()

        if not self.settings.segment:
            yield Paragraph("Where is it weakest?", "h2")
            yield from self._weakest()
        used = {name: value for name, value in self.used().items() if name in _FOOTNOTES}
        yield Paragraph(" ".join(f"{name} {value}." for name, value in used.items()), "small")
