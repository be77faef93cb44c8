"""Each model's AP in the newest period, and by group."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.arrays import Json
from ...core.bootstrap import Resampling
from ...core.errors import InputError
from ...core.memo import memoize
from ...core.series import Series
from ...core.text import ap_text, count_text
from ...present.summary import Block, Paragraph, Slow, TableBlock
from ...tables.periods import SIDES, NewestVerdict, periods_of
from ...tables.segments import is_measure
from ..compare import compare_models
from ..data import Scores
from .base import ScoresSummary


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


class ModelsByGroup(ScoresSummary):
    """One or more models, each with its AP in every group of the column ``settings.by``."""

    @property
    def newest(self) -> NewestPeriod:
        return NewestPeriod(self.scores.series, self.settings.by, self.resampling, self.settings.convention)

    @cached_property
    def groups(self) -> dict[str, dict[str, dict[str, Json]]]:
        """By group and then by model: its rows, its positives and its AP."""
        by = self.settings.by
        groups: dict[str, dict[str, dict[str, Json]]] = {}
        for series in self.scores.series:
            for part in self.scores.split(series, by, binned=is_measure(series.columns.whole[by])).series:
                ap = part.every_ap(self.counting)[self.settings.convention]
                groups.setdefault(part.name, {})[series.name] = {
                    "rows": part.rows,
                    "positives": part.positives,
                    "ap": ap,
                }
        return groups

    def numbers(self) -> dict[str, Json]:
        if len(self.scores.series) > 1:
            return {
                "groups": {name: {"models": models} for name, models in self.groups.items()}
            } | self.newest.numbers()
        only = self.scores.series[0].name
        return {"groups": {name: models[only] for name, models in self.groups.items()}} | self.newest.numbers()

    def notes(self) -> list[str]:
        return []

    def brief(self) -> Iterator[Block]:
        yield from self.newest.blocks()
        if len(self.scores.series) > 1:  # one model's groups have a summary of their own
            rows = [
                {"Group": name, "Positives": count_text(next(iter(models.values()))["positives"])}
                | {f"AP of {model}": ap_text(entry["ap"]) for model, entry in models.items()}
                for name, models in self.groups.items()
            ]
            yield TableBlock("groups", rows, convention=self.convention)

    def full(self) -> Iterator[Block]:
        return self.brief()
