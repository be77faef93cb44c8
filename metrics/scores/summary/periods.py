"""Each model's AP in the newest period."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Json
from ...core.bootstrap import Resampling
from ...core.errors import InputError
from ...core.memo import memoize
from ...core.series import Series
from ...present.blocks import Block, Paragraph, Slow
from ...tables.periods import SIDES, NewestVerdict, periods_of
from ..compare import compare_models
from ..data import Scores


@memoize(keep=1)
def _verdicts(series: Series, job: tuple[str, Resampling, str]) -> list[NewestVerdict]:
    """The verdict on a series' newest period; or nothing, if its rows cannot be resampled apart."""
    by, how, convention = job
    periods = periods_of(series.columns.whole[by], series.columns.rows)
    if periods is None:
        return []
    masks = (periods.newest, periods.earlier)
    sides = tuple(series.take(np.flatnonzero(mask), name) for name, mask in zip(SIDES, masks, strict=True))
    try:
        comparison = compare_models(Scores(series.name, sides, paired=False), how)[convention]
    except InputError:
        return []
    return [NewestVerdict(series.name, periods.name, replace(comparison, alternatives={}))]


@dataclass(frozen=True)
class NewestPeriod:
    """Where a column of segments holds dates: whether each model's newest period is clearly worse."""

    models: tuple[Series, ...]
    by: str
    how: Resampling
    convention: str

    @property
    def _dated(self) -> list[Series]:
        return [
            series
            for series in self.models
            if series.total_positives is None
            and self.by in series.columns.whole
            and periods_of(series.columns.whole[self.by], series.columns.rows)
        ]

    def _of(self, series: Series) -> list[NewestVerdict]:
        return _verdicts(series, (self.by, self.how, self.convention))

    def numbers(self) -> dict[str, Json]:
        entries = [verdict.entry() for series in self._dated for verdict in self._of(series)]
        return {"newest": entries} if entries else {}

    def blocks(self) -> Iterator[Block]:
        for series in self._dated:

            def ready(series: Series = series) -> list[Block]:
                return [Paragraph(verdict.words) for verdict in self._of(series)]

            yield Slow(_verdicts, series, (self.by, self.how, self.convention), ready, lambda refusal: ())
