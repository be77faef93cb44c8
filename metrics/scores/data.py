"""A data set of scores: several series that are models, classes or groups."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from ..core.conventions import CONVENTIONS, USUAL, Counting
from ..core.errors import Cure, InputError, Option, listing, quoted
from ..core.labels import label_key
from ..core.memo import remembered
from ..core.series import Series

AVERAGES = ("macro", "weighted", "micro")
EMPTY_GROUP = "(empty)"


@dataclass(frozen=True)
class PlainFile:
    """A file so plain that one ``read_csv`` call reads it as we did. Code snippets use this."""

    name: str
    separator: str
    label: str
    positives: tuple[str, ...]
    weight: str | None


@dataclass(frozen=True, eq=False)
class Scores:
    name: str
    series: tuple[Series, ...]
    kind: Literal["models", "classes", "groups"] = "models"
    notes: tuple[str, ...] = ()
    columns: Mapping[str, pl.Series] = field(default_factory=dict)
    """Other columns, row for row, that the data can be grouped by."""
    totals: Mapping[str, float] = field(default_factory=dict)
    """The total of positives for each group."""
    paired: bool = True
    """Whether every series scores the same rows in the same order."""
    plain: PlainFile | None = None
    whole: Series | None = None
    """The series that groups were split from. It serves as their pool, and keeps the file's order for ties."""

    @cached_property
    def named(self) -> dict[str, Series]:
        return {series.name: series for series in self.series}

    @remembered()
    def with_only(self, by: str) -> Scores:
        """Without any spare column but this one."""
        return replace(self, columns={name: values for name, values in self.columns.items() if name == by})

    def means(self, counting: Counting = USUAL) -> dict[str, dict[str, float]]:
        """Macro, weighted and micro mAP. A series without positives counts in micro alone."""
        defined = [series for series in self.series if series.positives]
        aps = [series.every_ap(counting) for series in defined]

        def mean(weights: list[float] | None) -> dict[str, float]:
            return {
                key: float(np.average([ap[key] for ap in aps], weights=weights)) if aps else math.nan
                for key in CONVENTIONS
            }

        micro = self._micro(counting)
        return {"macro": mean(None), "weighted": mean([series.positives for series in defined]), "micro": micro}

    @remembered()
    def _micro(self, counting: Counting) -> dict[str, float]:
        return (self.whole or pool(self.series)).every_ap(counting)

    @remembered(keep=2)
    def split(self, series: Series, by: str, most: int | None = None) -> Scores:
        """One series for each value of a column, in the order of first appearance."""
        values = self.columns[by].cast(pl.String).str.strip_chars().fill_null("").replace("", EMPTY_GROUP)
        spellings = values.unique(maintain_order=True)
        if most is not None and len(spellings) > most:
            raise InputError(
                f"Column {quoted(by)} has {len(spellings):,} different values, and the limit is {most:,} groups. "
                "Group by a column with fewer values, or use the ap-explorer command."
            )
        names: dict[str, str] = {}
        merged = {text: names.setdefault(text.casefold(), text) for text in spellings}
        notes = [*self.notes]
        if respelled := [text for text, name in merged.items() if text != name]:
            notes.append(f"Groups that differ only in letter case are joined: {listing(respelled)}.")
            values = values.replace(merged)
        groups = values.to_frame("group").with_row_index("row").group_by("group", maintain_order=True).agg("row")
        rows = {name: members.to_numpy() for name, members in zip(groups["group"], groups["row"], strict=True)}
        totals = {label_key(name): total for name, total in self.totals.items()}
        if series.total_positives is not None and not totals and len(rows) > 1:
            raise InputError(
                f"One total of positives cannot serve the groups of {quoted(by)}.",
                Cure("Give a total for each, as CLASS=N", Option.TOTAL_POSITIVES),
            )
        if totals and (without := [name for name in rows if label_key(name) not in totals]):
            raise InputError(
                f"No total of positives is given for {listing(without)} in column {quoted(by)}.",
                Cure("Give one for every class, as CLASS=N", Option.TOTAL_POSITIVES),
            )
        present = set(map(label_key, rows))
        if absent := [name for name in self.totals if label_key(name) not in present]:
            notes.append(f"There is a total but no row for {listing(absent)}: nothing was found, so AP is 0.")
            rows |= {name: np.empty(0, np.intp) for name in absent}
        parts = tuple(
            series.take(members, name, totals.get(label_key(name), series.total_positives))
            for name, members in rows.items()
        )
        return Scores(self.name, parts, "groups", tuple(notes), paired=False, whole=series)


def pool(parts: Sequence[Series]) -> Series:
    """All rows of several series as one ranking: the micro average."""
    weights = [part.weight for part in parts if part.weight is not None]
    has_total = any(part.total_positives is not None for part in parts)
    return replace(
        parts[0],
        name="All pooled",
        positive=np.concatenate([part.positive for part in parts]),
        score=np.concatenate([part.score for part in parts]),
        weight=np.concatenate(weights) if weights else None,
        total_positives=sum(part.positives for part in parts) if has_total else None,
        ids=None,
    )
