"""Each model in each group of a column."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from ...core.arrays import Json
from ...core.text import ap_text, count_text
from ...present.blocks import Block, TableBlock
from ...tables.segments import is_measure
from .base import ScoresSummary
from .periods import NewestPeriod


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

    def terse(self) -> Iterator[Block]:
        yield from self.newest.blocks()
        if len(self.scores.series) > 1:  # one model's groups have a summary of their own
            rows = [
                {"Group": name, "Positives": count_text(next(iter(models.values()))["positives"])}
                | {f"AP of {model}": ap_text(entry["ap"]) for model, entry in models.items()}
                for name, models in self.groups.items()
            ]
            yield TableBlock("groups", rows, convention=self.convention)

    def full(self) -> Iterator[Block]:
        return self.terse()
