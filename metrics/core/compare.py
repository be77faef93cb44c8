"""Is one model really better? Differences with intervals that hold for all pairs at once."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from .arrays import Array
from .bootstrap import Interval, too_few
from .lazy_import import pd
from .text import ap_text, interval_text, quoted, signed_text

TOO_FEW = 10
"""With fewer positives or queries than this, no model is called better."""
ANSWERS = {"better": "Yes.", "worse": "No.", "identical": "No.", "unclear": "Not clearly."}
"""To the question whether a model is better than its baseline, by outcome."""
OUTCOME_TITLES = {"better": "Better", "worse": "Worse", "identical": "Identical", "unclear": "No clear difference"}
DIFFERENCE_INTERVAL = "Its 95% interval"
"""The title of the column after "Difference"."""
_NOISE = 1e-12
"""A difference in AP below this is rounding."""


@dataclass(frozen=True)
class Difference:
    """One model's measure minus its baseline's, with its 95% interval."""

    name: str
    baseline: str
    value: float
    low: float
    high: float
    obstacle: str = ""
    """Why this data can give no verdict, whatever the gap, if that is so."""
    identical: bool = False
    measure: str = "AP"
    """With its convention."""
    caveat: str = ""

    @property
    def clear(self) -> bool:
        """Whether the interval leaves out 0, and nothing else stands in the way of a verdict."""
        return not self.obstacle and (self.low > _NOISE or self.high < -_NOISE)

    @property
    def outcome(self) -> str:
        """One of the keys of ``ANSWERS``."""
        if self.clear:
            return "better" if self.value > 0 else "worse"
        return "identical" if self.identical else "unclear"

    def entry(self, convention: str) -> dict[str, object]:
        """The difference as JSON has it."""
        return {
            "name": self.name,
            "baseline": self.baseline,
            "convention": convention,
            "difference": self.value,
            "interval": (self.low, self.high),
            "verdict": self.verdict,
            "outcome": self.outcome,
        }

    @property
    def verdict(self) -> str:
        return f"{self._finding} {self.caveat}".strip()

    @property
    def _finding(self) -> str:
        both = f"{self.name} and {self.baseline}"
        if math.isnan(self.value):
            return f"{both} cannot be compared, because {self.measure} is undefined."
        if self.identical:
            return f"{both} are identical on this data: no resample tells them apart by {self.measure}."
        # Always the model minus its baseline, as in the JSON, the table and the chart.
        difference = f"{signed_text(self.value)} in {self.measure}"
        interval = f"with a 95% interval of {interval_text((self.low, self.high), signed=True)}"
        if self.clear:
            return f"{self.name} is {self.outcome} than {self.baseline}: {difference}, {interval}."
        reason = f"but {self.obstacle}" if self.obstacle else interval
        return f"{self.name} shows no clear difference from {self.baseline}: {difference}, {reason}."


@dataclass(frozen=True, eq=False)
class Comparison:
    """Several models' values of one measure, shape (models,), with resamples from which any pair is compared."""

    names: list[str]
    values: Array
    draws: Array
    """Shape (resamples, models)."""
    evidence: int
    unit: str
    """What ``evidence`` counts: positives, queries or images."""
    paired: bool = True
    drawing: str = ""
    """How a resample is drawn, if not in the usual way."""
    measure: str = "AP"
    alternatives: Mapping[str, Comparison] = field(default_factory=dict)
    """The same resamples under other conventions, by their titles."""
    obstacles: Mapping[frozenset[str], str] = field(default_factory=dict)
    """For any pair of names that this data cannot fairly compare: why not."""

    @property
    def ranked(self) -> list[str]:
        """The names, the best first."""
        return [self.names[index] for index in np.argsort(-self.values, kind="stable")]

    def value(self, name: str) -> float:
        return float(self.values[self.names.index(name)])

    @cached_property
    def _margins(self) -> Array:
        """The margin of error of each difference, shape (models, models): a multiple of its standard error.

        The multiple is the one that covers the largest error among all pairs in 95% of resamples. So
        the baseline may be chosen after seeing the results.
        """
        defined = np.flatnonzero(~np.isnan(self.values))
        draws = self.draws[~np.isnan(self.draws[:, defined]).any(axis=1)]
        errors = np.full((len(self.names), len(self.names)), np.nan)
        largest = np.zeros(len(draws))
        if len(draws) < 2:
            return errors
        for a, b in combinations(defined, 2):
            gaps = draws[:, a] - draws[:, b]
            error = gaps.std(ddof=1)
            errors[a, b] = error
            errors[b, a] = error
            if error > _NOISE:
                largest = np.maximum(largest, np.abs(gaps - gaps.mean()) / error)
        return np.percentile(largest, 95) * errors

    def differences(self, baseline: str) -> list[Difference]:
        """Each other model minus the baseline, best first."""
        return [
            replace(self.difference(name, baseline), caveat=self._caveat(name, baseline))
            for name in self.ranked
            if name != baseline
        ]

    def difference(self, name: str, baseline: str) -> Difference:
        gap = self.value(name) - self.value(baseline)
        margin = float(self._margins[self.names.index(name), self.names.index(baseline)])
        identical = self.paired and abs(gap) <= _NOISE and margin <= _NOISE
        obstacle = self.obstacles.get(frozenset((name, baseline)), "")
        if self.evidence < TOO_FEW:
            obstacle = f"a verdict needs at least {TOO_FEW} {self.unit}, and the data has {self.evidence}"
        return Difference(
            name=name,
            baseline=baseline,
            value=gap,
            low=gap - margin,
            high=gap + margin,
            obstacle=obstacle,
            identical=identical,
            measure=self.measure,
        )

    def short_answer(self, baseline: str) -> str:
        """Whether the best of the others is better than the baseline, in a word or two."""
        return ANSWERS[self.differences(baseline)[0].outcome]

    def answer(self, baseline: str) -> str:
        """The short answer with its reason, and the verdict on the next model whose outcome is of another kind."""
        best, *others = self.differences(baseline)
        unlike = [one.verdict for one in others if one.clear != best.clear]
        return " ".join([self.short_answer(baseline), best.verdict, *unlike[:1]])

    def _caveat(self, name: str, baseline: str) -> str:
        """Sentences on the conventions under which this pair would have another outcome."""
        verdicts = {outcome: f"{name} would be {outcome}" for outcome in ("better", "worse")}

        def verdict_of(comparison: Comparison) -> str:
            return verdicts.get(comparison.difference(name, baseline).outcome, "there would be no clear difference")

        own = verdict_of(self)
        titles_by_verdict: dict[str, list[str]] = {}
        for title, comparison in self.alternatives.items():
            verdict = verdict_of(comparison)
            if verdict != own:
                titles_by_verdict.setdefault(verdict, []).append(title)
        return " ".join(f"Under {' or '.join(titles)}, {verdict}." for verdict, titles in titles_by_verdict.items())

    def table(self, baseline: str, measure: str, ranges: Mapping[str, Interval]) -> pd.DataFrame:
        """A row of text for each model, the best first, with its own interval and its gap to the baseline."""
        against = {baseline: ("Baseline", "", "")}
        for gap in self.differences(baseline):
            verdict = OUTCOME_TITLES[gap.outcome]
            against[gap.name] = verdict, signed_text(gap.value), interval_text((gap.low, gap.high), signed=True)
        return pd.DataFrame(
            [(name, ap_text(self.value(name)), interval_text(ranges[name]), *against[name]) for name in self.ranked],
            columns=["Name", measure, "95% interval", "Against baseline", "Difference", DIFFERENCE_INTERVAL],
        )

    @property
    def method(self) -> str:
        """Sentences on how the intervals were worked out."""
        count = len(self.names)
        if not self.paired:
            how = "each model's rows separately, as they are not paired"
        elif self.unit == "queries":
            how = "the same queries for every model"
        else:
            how = "the same rows for every model"
        text = f"From {len(self.draws):,} bootstrap resamples, drawing {self.drawing or how}."
        if count > 2:
            text += (
                f" With {count} models there are more chances of a lucky gap, "
                "so the intervals of the differences are widened to allow for that."
            )
        return f"{text} {too_few(self.evidence, self.unit)}".strip()


def winner_remark(values: Mapping[str, Mapping[str, float]]) -> str | None:
    """A sentence on who leads where, if no model leads under every convention; and else None.

    ``values`` is {convention's title: {model: AP}}.
    """
    leaders = {
        title: [name for name, ap in aps.items() if ap >= np.nanmax([0, *aps.values()]) - _NOISE]
        for title, aps in values.items()
    }
    if not all(leaders.values()) or set.intersection(*map(set, leaders.values())):
        return None
    led: dict[str, list[str]] = {}
    for title, names in leaders.items():
        led.setdefault(names[0], []).append(title)
    parts = "; ".join(f"{quoted(name)} leads under {', '.join(titles)}" for name, titles in led.items())
    return f"The winner depends on the convention: {parts}."
