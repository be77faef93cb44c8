"""Failing a pipeline on a low number, an unmet requirement or a comparison's outcome."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real

from ..core.errors import InputError, check_choice
from ..core.text import ap_text, quoted, signed_text
from ..present.blocks import Block, TableBlock
from ..present.summary import Summary
from ..present.terminal import plain
from .requirements import TOLERANCE, Finding, Requirement

_MOST_SHOWN = 5
FAILING = {"worse": {"worse"}, "not-better": {"worse", "unclear", "identical"}, "class-worse": {"worse"}}
"""For each value of --fail-if, the outcomes of a comparison that fail."""


@dataclass(frozen=True)
class Gate:
    """The conditions under which the command fails. It is false if there are none."""

    fail_under: float | None = None
    fail_if: str | None = None
    require: Sequence[str] | None = None

    def __bool__(self) -> bool:
        return self.fail_under is not None or self.fail_if is not None or bool(self.require)

    def check(self, has_baseline: bool, compares_classes: bool = False) -> None:
        """Refuse conditions that make no sense."""
        for text in self.require or ():
            Requirement.of(text)
        if self.fail_under is not None and not 0 <= self.fail_under <= 1:
            raise InputError(f"--fail-under must be from 0 to 1, such as 0.8; got {self.fail_under:g}.")
        if self.fail_if is not None:
            check_choice(self.fail_if, FAILING, "outcome for --fail-if")
            if not has_baseline:
                raise InputError("--fail-if judges a comparison. Give something to compare with (--baseline).")
            if self.fail_if == "class-worse" and not compares_classes:
                raise InputError("--fail-if class-worse is for detectors. Here, choose worse or not-better.")

    def shortfalls(self, summary: Summary) -> tuple[str, ...]:
        """Return a sentence for each number that --fail-under or --require is not content with."""
        return *self._under_the_floor(summary), *self._unmet_requirements(summary)

    def reasons(self, summary: Summary) -> list[str]:
        """Return why the gate fails, if it does. Raise an ``InputError`` if it can neither pass nor fail."""
        if not self:
            return []
        reasons = [*self.shortfalls(summary), *summary.unmet()]
        if not self.fail_if:
            return reasons
        undecided = []
        for gap in summary.differences():
            if math.isnan(gap.value) or gap.obstacle:
                undecided.append(gap)
            elif gap.outcome in FAILING[self.fail_if]:
                finding = "worse than" if gap.outcome == "worse" else "not shown to be better than"
                reasons.append(f"{quoted(gap.name)} is {finding} {quoted(gap.baseline)}. {gap.verdict}")
        if self.fail_if == "class-worse":
            reasons += [gap.verdict for gap in summary.class_differences() if gap.outcome == "worse"]
        if undecided and not reasons:
            gap = undecided[0]
            why = gap.obstacle or f"{gap.measure} is undefined"
            raise InputError(
                f"--fail-if can reach no verdict on {quoted(gap.name)} against {quoted(gap.baseline)}: {why}. "
                f"The difference in {gap.measure} is {signed_text(gap.value)}. To see the numbers, leave out --fail-if."
            )
        return reasons

    def _findings(self, summary: Summary) -> list[tuple[Requirement, list[Finding]]]:
        """Return each requirement with what it finds, the furthest from meeting it first."""
        document = plain(summary.numbers()) if self.require else {}
        results = []
        for requirement in map(Requirement.of, self.require or ()):
            findings = requirement.findings(document)
            direction = -1 if requirement.sign.startswith("<") else 1
            findings.sort(
                key=lambda one: (one.holds, direction * one.value if isinstance(one.value, Real) else math.inf)
            )
            results.append((requirement, findings))
        return results

    def _unmet_requirements(self, summary: Summary) -> Iterator[str]:
        for requirement, findings in self._findings(summary):
            failed = [one for one in findings if not one.holds]
            if failed:
                more = f", and {len(failed) - 1:,} more of the {len(findings):,} fail too" if len(failed) > 1 else ""
                worst = failed[0]
                yield f"{worst.path} is {worst.shown(requirement.limit)}, but must be {requirement.demand}{more}."

    def evidence(self, summary: Summary) -> list[Block]:
        """Return the few numbers behind the verdict, as a table. Of many that one requirement is about, the worst."""
        rows = []
        if self.fail_under is not None:
            for title, value in summary.headline().items():
                rows.append((title, ap_text(value), f">= {self.fail_under:g}", value >= self.fail_under - TOLERANCE))
        for requirement, findings in self._findings(summary):
            shown = [one for one in findings if not one.holds][:_MOST_SHOWN] or findings[:1]
            rows += [(one.path, one.shown(requirement.limit), requirement.demand, one.holds) for one in shown]
        table = [
            {"Gate": title, "Value": value, "Must be": demand, "Result": "passed" if holds else "failed"}
            for title, value, demand, holds in rows
        ]
        return [TableBlock("gate", table)] if table else []

    def _under_the_floor(self, summary: Summary) -> Iterator[str]:
        """Yield a sentence for each headline number that is too low. An undefined number never passes."""
        floor = self.fail_under
        if floor is None:
            return
        for title, value in summary.headline().items():
            if math.isnan(value):
                yield f"{title} is undefined, so it cannot reach {floor:g}."
            elif value < floor - TOLERANCE:
                shown = ap_text(value)
                if float(shown) >= floor:  # rounded, it would seem to pass
                    shown = repr(value)
                yield f"{title} is {shown}, which is under {floor:g}."
