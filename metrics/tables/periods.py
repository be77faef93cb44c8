"""Is the newest period clearly worse than the earlier ones?"""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, Json
from ..core.columns import UserColumn
from ..core.compare import Comparison, Difference
from ..core.text import ap_text, interval_text, quoted, signed_text
from .segments import EMPTY, SegmentOrder, segments

SIDES = ["newest", "earlier"]
"""The names in a comparison of the newest period with the rest."""


class Periods(NamedTuple):
    """The newest period's name, and masks of its rows and of all earlier ones."""

    name: str
    newest: Array
    earlier: Array


def periods_of(column: UserColumn, rows: Array | None = None) -> Periods | None:
    """Divide a column's rows, or some of them; or return None, unless they hold dates of two periods or more."""
    found = segments(column, True)
    if found.order is not SegmentOrder.DATES:
        return None
    codes = found.codes if rows is None else found.codes[rows]
    dated = np.unique(codes[codes != found.names.index(EMPTY)])
    if len(dated) < 2:
        return None
    return Periods(found.names[dated[-1]], newest=codes == dated[-1], earlier=codes < dated[-1])


def between_periods(newest: Comparison, earlier: Comparison, measure: str) -> Comparison:
    """Join one model's resamples in the newest period and in the earlier ones, which are separate samples."""
    resamples = min(len(newest.draws), len(earlier.draws))
    return Comparison(
        names=SIDES,
        values=np.append(newest.values, earlier.values),
        draws=np.hstack([newest.draws[:resamples], earlier.draws[::-1][:resamples]]),  # both come from one seed
        evidence=min(newest.evidence, earlier.evidence),
        unit=newest.unit,
        paired=False,
        measure=measure,
    )


class NewestVerdict(NamedTuple):
    """One model's measure in the newest period, against all the earlier ones together."""

    model: str
    period: str
    comparison: Comparison
    """Between the two ``SIDES``."""

    @property
    def gap(self) -> Difference:
        return self.comparison.difference(*SIDES)

    @property
    def words(self) -> str:
        gap = self.gap
        start = f"For {quoted(self.model)}, the newest period, {quoted(self.period)},"
        if gap.obstacle or np.isnan(gap.value):
            return f"{start} cannot be judged yet: {gap.obstacle or f'{gap.measure} is undefined'}."
        finding = {"worse": "is clearly worse than", "better": "is clearly better than"}
        newest, earlier = map(ap_text, self.comparison.values)
        return (
            f"{start} {finding.get(gap.outcome, 'is not clearly different from')} the earlier ones: {gap.measure} is "
            f"{newest} against {earlier}, a difference of {signed_text(gap.value)} "
            f"(95% interval {interval_text((gap.low, gap.high), signed=True)})."
        )

    def entry(self) -> dict[str, Json]:
        """The verdict as the command's JSON has it."""
        gap = self.gap
        numbers = {"difference": gap.value, "interval": (gap.low, gap.high)}
        return {"name": self.model, "period": self.period, **numbers, "outcome": gap.outcome, "verdict": self.words}
