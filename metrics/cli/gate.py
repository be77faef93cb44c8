"""Failing a pipeline on a low number, or on a comparison's outcome."""

import math
from dataclasses import dataclass

from ..core.errors import InputError, check_choice, quoted
from ..core.text import ap_text
from ..present.summary import Summary

FAILING = {"worse": {"worse"}, "not-better": {"worse", "unclear", "identical"}}


@dataclass(frozen=True)
class Gate:
    fail_under: float | None = None
    fail_if: str | None = None

    def __bool__(self) -> bool:
        return self.fail_under is not None or self.fail_if is not None

    def check(self, has_baseline: bool) -> None:
        if self.fail_under is not None and not 0 <= self.fail_under <= 1:
            raise InputError(f"--fail-under must be from 0 to 1, such as 0.8; got {self.fail_under:g}.")
        if self.fail_if is not None:
            check_choice(self.fail_if, FAILING, "outcome for --fail-if")
            if not has_baseline:
                raise InputError("--fail-if judges a comparison. Give something to compare with (--baseline).")

    def reasons(self, summary: Summary) -> list[str]:
        """An undefined number never passes."""
        reasons, floor = [], self.fail_under
        for title, value in summary.headline().items() if floor is not None else ():
            if math.isnan(value):
                reasons.append(f"{title} is undefined, so it cannot reach {floor:g}.")
            elif floor is not None and value < floor - 1e-12:
                shown = ap_text(value) if float(ap_text(value)) < floor else repr(value)
                reasons.append(f"{title} is {shown}, which is under {floor:g}.")
        for gap in summary.numbers().get("comparison", []) if self.fail_if else ():
            if math.isnan(gap["difference"]) or gap["outcome"] in FAILING[self.fail_if or ""]:
                finding = "worse than" if gap["outcome"] == "worse" else "not shown to be better than"
                reasons.append(f"{quoted(gap['name'])} is {finding} {quoted(gap['baseline'])}. {gap['verdict']}")
        return reasons
