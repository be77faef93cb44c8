"""A data set of scores: several series that are models, classes or groups."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ..core.columns import UserColumns
from ..core.conventions import CONVENTIONS, USUAL, Counting
from ..core.doubts import MOST_CHOICES
from ..core.errors import InputError
from ..core.labels import label_key
from ..core.memo import memoize
from ..core.notes import Fix, Option
from ..core.series import Series
from ..core.text import ap_text, listing, quoted
from ..tables.segments import SegmentOrder, has_order, segments

AVERAGES = ("macro", "weighted", "micro")


@dataclass(frozen=True)
class PlainFile:
    """A file so plain that one ``read_csv`` call reads it as we did. Code snippets use this."""

    name: str
    separator: str
    label: str
    positives: tuple[str, ...]
    weight: str | None


class SharedParts(NamedTuple):
    """The parts of some scores that a page shows."""

    columns: frozenset[str]
    ids: bool
    series: frozenset[str] | None = None
    """By name, if not all."""
    numbered: str = ""
    """A column of which only the grouping is needed, such as a unit's, so that numbers can stand for its values."""
    name: str = ""
    """The page's name for the data, where that says which of several models it is."""


@dataclass(frozen=True, eq=False)
class Scores:
    """A data set: one or more series that are models, classes or groups, with the notes from reading them."""

    name: str
    series: tuple[Series, ...]
    kind: Literal["models", "classes", "groups"] = "models"
    notes: tuple[str, ...] = ()
    totals: Mapping[str, float] = field(default_factory=dict)
    """The total of positives for each group."""
    paired: bool = True
    """Whether every series scores the same rows in the same order."""
    plain: PlainFile | None = None
    whole: Series | None = None
    """The series that groups were split from. It serves as their pool, and keeps the file's order for ties."""
    order: SegmentOrder = SegmentOrder.NONE
    """Of groups."""

    @cached_property
    def named(self) -> dict[str, Series]:
        return {series.name: series for series in self.series}

    @cached_property
    def columns(self) -> list[str]:
        """The user's other columns that every series has."""
        first, *others = {series.columns: None for series in self.series}
        return [name for name in first if all(name in other.whole for other in others)]

    @memoize()
    def carrying(self, carried: SharedParts, *notes: str) -> Scores:
        """A copy with only what a link is to carry, and with these further notes."""
        chosen = [one for one in self.series if carried.series is None or one.name in carried.series]
        kept = {one.columns: one.columns.only(carried.columns).numbering(carried.numbered) for one in chosen}
        series = []
        for one in chosen:
            ids = one.ids if carried.ids else None
            series.append(replace(one, columns=kept[one.columns], ids=ids))
        return replace(self, name=carried.name or self.name, series=tuple(series), notes=(*self.notes, *notes))

    def means(self, counting: Counting = USUAL) -> dict[str, dict[str, float]]:
        """Macro, weighted and micro mAP. A series without positives counts in micro alone."""
        defined = [series for series in self.series if series.positives]
        aps = [series.every_ap(counting) for series in defined]

        def mean(weights: list[float] | None) -> dict[str, float]:
            if not aps:
                return dict.fromkeys(CONVENTIONS, math.nan)
            return {key: float(np.average([ap[key] for ap in aps], weights=weights)) for key in CONVENTIONS}

        micro = self._micro(counting)
        return {"macro": mean(None), "weighted": mean([series.positives for series in defined]), "micro": micro}

    def headline(self, convention: str = "step", counting: Counting = USUAL) -> str:
        """The AP or mAP in a few words, as a doubt gives it for each choice."""
        if self.kind != "models":
            return f"mAP {ap_text(self.means(counting)['macro'][convention])}"
        aps = [ap_text(series.every_ap(counting)[convention]) for series in self.series[:MOST_CHOICES]]
        return f"AP {', '.join(aps)}"

    @memoize()
    def _micro(self, counting: Counting) -> dict[str, float]:
        return (self.whole or pool(self.series)).every_ap(counting)

    @memoize(keep=2)
    def split(self, series: Series, by: str, most: int | None = None, binned: bool = False) -> Scores:
        """One series for each segment of a column."""
        column = series.columns.whole[by]
        binned = binned and not self.totals  # totals are given for values, and not for bins
        if most is not None and len(column.spellings) > most and not (binned and has_order(column)):
            raise InputError(
                f"Column {quoted(by)} has {len(column.spellings):,} different values, and the limit is {most:,} "
                "groups. Group by a column with fewer values, or use the ap-explorer command."
            )
        found = segments(column, binned)
        parts = _groups(series, by, binned, tuple(self.totals.items()))
        notes = list(self.notes)
        if found.note:
            notes.append(found.note)
        absent = [part.name for part in parts if not len(part.score)]
        if absent:
            notes.append(f"There is a total but no row for {listing(absent)}: nothing was found, so AP is 0.")
        return Scores(
            self.name, parts, kind="groups", notes=tuple(notes), paired=False, whole=series, order=found.order
        )


@memoize(keep=2)
def _groups(series: Series, by: str, binned: bool, totals: tuple[tuple[str, float], ...]) -> tuple[Series, ...]:
    """A series for each segment that has rows or a total of positives."""
    found = segments(series.columns.whole[by], binned)
    codes = series.columns.own(found.codes)
    # Sorting by segment puts each one's rows together, and the running counts say where to cut.
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    rows = {name: some for name, some in zip(found.names, members, strict=False) if len(some)}
    by_key = {label_key(name): total for name, total in totals}
    if series.total_positives is not None and not totals and len(rows) > 1:
        raise InputError(
            f"One total of positives cannot serve the groups of {quoted(by)}.",
            Fix("Give a total for each, as CLASS=N", Option.TOTAL_POSITIVES),
        )
    without = [name for name in rows if totals and label_key(name) not in by_key]
    if without:
        raise InputError(
            f"No total of positives is given for {listing(without)} in column {quoted(by)}.",
            Fix("Give one for every class, as CLASS=N", Option.TOTAL_POSITIVES),
        )
    present = set(map(label_key, rows))
    rows |= {name: np.empty(0, np.intp) for name, _ in totals if label_key(name) not in present}
    return tuple(
        series.take(some, name, by_key.get(label_key(name), series.total_positives)) for name, some in rows.items()
    )


def pool(parts: Sequence[Series]) -> Series:
    """All rows of several series as one ranking: the micro average."""
    weights = [part.weight for part in parts if part.weight is not None]
    weight = np.concatenate(weights) if weights else None
    total = None
    if any(part.total_positives is not None for part in parts):
        total = sum(part.positives for part in parts)
    return replace(
        parts[0],
        name="All pooled",
        positive=np.concatenate([part.positive for part in parts]),
        score=np.concatenate([part.score for part in parts]),
        weight=weight,
        total_positives=total,
        ids=None,
        columns=UserColumns(),
        unit="",
    )
