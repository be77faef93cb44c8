"""Where is the detector weak? Its classes by slice of the images, and by the user's own size ranges."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...core.arrays import Array, Json
from ...core.errors import InputError
from ...core.notes import Fix, Option
from ...core.text import ap_text, counted, listing, quoted
from ...present.blocks import Block, Download, Paragraph, Slot, Slow, TableBlock
from ...tables.periods import periods_of
from ..data import ONLY_CLASS
from ..evaluation import aps_by_size, defined_mean
from ..protocols import SizeRange, size_ranges
from ..scope import metadata_column
from ..slices import FEWEST_OBJECTS, Slice, SliceGap, SliceSearch, newest_verdicts, search_slices, sliceable, slices
from .base import DetectionSummary

_CLASSES_SHOWN = 8
_OTHER_TITLES = ("Slice", "Size", "Images", "Objects", "mAP", "mAP, same classes")
_CELLS = "Each class has its AP, and in brackets its number of objects."


def gap_words(gap: SliceGap) -> str:
    """Return a class, a slice and its AP on either side, as a phrase."""
    name = "the objects" if gap.name == ONLY_CLASS else quoted(gap.name)
    return (
        f"{name} where {gap.condition.words}, with an AP of {ap_text(gap.ap)} on "
        f"{counted(gap.objects, 'object')}, against {ap_text(gap.other_ap)} on the other {gap.other_objects:,}"
    )


def _class_cells(aps: Mapping[str, float], objects: Mapping[str, int], classes: list[str]) -> dict[str, str]:
    """Return a cell for each class, under a title that no other column has."""
    cells = {}
    for name in classes:
        title = f"{name} (class)" if name in _OTHER_TITLES else name
        cells[title] = f"{ap_text(aps[name])} ({objects[name]:,})" if objects.get(name) else "none"
    return cells


class _ByClass(DetectionSummary):
    """An answer with a column for each of the main classes."""

    def classes_shown(self, first: str = "") -> list[str]:
        """Return the classes with the most objects, after any that is named here or chosen."""
        objects = self.result.per_class["objects"]
        common = objects[objects > 0].sort_values(ascending=False, kind="stable").index.tolist()
        wanted = [name for name in (first, self.settings.label) if name in common]
        return list(dict.fromkeys([*wanted, *common]))[:_CLASSES_SHOWN]

    @property
    def cell_words(self) -> str:
        classes = int((self.result.per_class["objects"] > 0).sum())
        return _CELLS if classes <= _CLASSES_SHOWN else f"{_CELLS} These are {_CLASSES_SHOWN} of {classes:,} classes."


@dataclass(frozen=True)
class SliceBreakdown(_ByClass):
    """Each class in each slice of a column of the metadata, and any slice in which one is clearly weak."""

    asks = "On which images is it weak?"

    @property
    def search(self) -> SliceSearch:
        return search_slices(self.data, self.protocol)

    @property
    def gaps(self) -> list[SliceGap]:
        """Those that the lead speaks of."""
        search = self.search
        return search.weak or ([search.widest] if search.widest else [])

    @property
    def column(self) -> str:
        """The one that is chosen; or else that of the widest gap, or the first. It is empty if none can slice."""
        if self.settings.by:
            return metadata_column(self.data, self.settings.by)
        return next(iter([*(gap.condition.column for gap in self.gaps), *sliceable(self.data)]), "")

    @property
    def columns_shown(self) -> list[str]:
        named = [gap.condition.column for gap in self.gaps]
        return [name for name in (*super().columns_shown, self.column, *named) if name]

    @property
    def slices(self) -> list[Slice]:
        return slices(self.data, self.protocol, self.column) if self.column else []

    @property
    def finding(self) -> str:
        """The sentences on the weak slices, which name none that chance explains."""
        search = self.search
        if search.weak:
            return " ".join(f"It is clearly weak on {gap_words(gap)}." for gap in search.weak)
        if not search.tried:
            return f"No class has {FEWEST_OBJECTS} objects both in a slice and outside it, so none can be compared."
        return "No class is weaker on any slice of the images than chance could explain."

    @property
    def lead(self) -> str:
        widest = self.search.widest
        if self.search.weak or widest is None:
            return self.finding
        return f"{self.finding} The widest gap is for {gap_words(widest)}. More such images would settle it."

    @cached_property
    def shared_classes(self) -> list[str]:
        """Those that have objects in every slice that has any."""
        present = [set(one.result.per_class["ap"].dropna().index) for one in self.slices if one.objects]
        return sorted(set.intersection(*present)) if present else []

    @property
    def has_other_mixes(self) -> bool:
        """Whether the slices' means are over different classes."""
        return any(one.result.per_class["ap"].count() > len(self.shared_classes) for one in self.slices)

    @property
    def mix_words(self) -> str:
        if not self.has_other_mixes:
            return ""
        words = "The slices have different classes, so their mAPs differ even where no class does."
        if self.shared_classes:
            return f"{words} The second mAP is over those that every slice has: {listing(self.shared_classes)}."
        return f"{words} Compare them class by class."

    def table(self) -> pd.DataFrame:
        classes = self.classes_shown(self.gaps[0].name if self.gaps else "")
        rows = []
        for one in self.slices:
            per_class = one.result.per_class
            row = {"Slice": one.name, "Images": f"{one.images:,}", "mAP": ap_text(one.result.mean["map"])}
            if self.has_other_mixes and self.shared_classes:
                row["mAP, same classes"] = ap_text(per_class["ap"].reindex(self.shared_classes).mean())
            rows.append(row | _class_cells(per_class["ap"].to_dict(), per_class["objects"].to_dict(), classes))
        return pd.DataFrame(rows)

    def exact_table(self) -> pd.DataFrame:
        """Return a row for each class in each slice, with every digit."""
        return pd.concat({one.name: one.result.per_class for one in self.slices}, names=["slice"]).reset_index()

    def numbers(self) -> dict[str, Json]:
        weak = [
            {
                "class": gap.name,
                "where": str(gap.condition),
                "ap": gap.ap,
                "objects": gap.objects,
                "other_ap": gap.other_ap,
                "other_objects": gap.other_objects,
            }
            for gap in self.search.weak
        ]
        if not self.settings.by:
            return {"weak_slices": weak}
        groups = {
            one.name: {
                "images": one.images,
                "objects": one.objects,
                "mean": one.result.mean,
                "per_class": one.result.per_class.to_dict("index"),
            }
            for one in self.slices
        }
        newest = [verdict.entry() for verdict in newest_verdicts(self.data, (self.protocol, self.column))]
        return {"groups": groups, "weak_slices": weak} | ({"newest": newest} if newest else {})

    def _table_blocks(self) -> Iterator[Block]:
        job = (self.protocol, self.column)
        if periods_of(self.data.metadata.columns.whole[self.column]):

            def ready() -> list[Block]:
                return [Paragraph(verdict.words) for verdict in newest_verdicts(self.data, job)]

            yield Slow(newest_verdicts, self.data, job, ready, lambda refusal: ())
        yield TableBlock("slices", self.table(), convention=self.protocol.title, tall=True)
        yield Paragraph(f"By {quoted(self.column)}. {self.cell_words} {self.mix_words}".strip(), "small")

    def terse(self) -> Iterator[Block]:
        if self.column:
            yield Paragraph(self.lead)
        if self.settings.by:
            yield from self._table_blocks()

    def full(self) -> Iterator[Block]:
        if not self.column:
            return
        yield Paragraph(self.asks, "h2")
        yield Paragraph(self.lead)
        yield Slot("slices")
        yield from self._table_blocks()
        yield Download("Every class by slice, as CSV", "slices.csv", self.exact_table, self.protocol.title, True)


@dataclass(frozen=True)
class SizeBreakdown(_ByClass):
    """Each class in each of the user's own size ranges, or else in the protocol's."""

    asks = "At which sizes is it weak?"

    @property
    def ranges(self) -> tuple[SizeRange, ...]:
        return size_ranges(self.settings.sizes) if self.settings.sizes else self.protocol.size_ranges

    def _by_size(self) -> Iterator[tuple[SizeRange, Array, Array]]:
        """Yield each range, with every class's AP and number of objects in it."""
        if not self.data.measured:
            raise InputError(
                "Sizes are in pixels, but the shapes are fractions of images of unknown size.",
                Fix("Give the images", Option.IMAGES),
                Fix("Or their size", Option.IMAGE_SIZE),
            )
        yield from zip(self.ranges, *aps_by_size(self.data, self.protocol, self.ranges), strict=True)

    def table(self) -> pd.DataFrame:
        classes = self.classes_shown()
        names = self.data.classes
        rows = []
        for size, aps, objects in self._by_size():
            row = {"Size": size.name.capitalize(), "Objects": f"{objects.sum():,}", "mAP": ap_text(defined_mean(aps))}
            by_name = dict(zip(names, aps, strict=True))
            rows.append(row | _class_cells(by_name, dict(zip(names, objects, strict=True)), classes))
        return pd.DataFrame(rows)

    def numbers(self) -> dict[str, Json]:
        entries = []
        for size, aps, objects in self._by_size():
            per_class = {
                self.data.classes[label]: {"objects": int(objects[label]), "ap": float(aps[label])}
                for label in np.flatnonzero(objects)
            }
            ends = {"from": math.sqrt(size.low), "to": None if size.high == math.inf else math.sqrt(size.high)}
            entries.append(ends | {"objects": int(objects.sum()), "map": defined_mean(aps), "per_class": per_class})
        return {"sizes": entries}

    def terse(self) -> Iterator[Block]:
        yield TableBlock("sizes", self.table(), convention=self.protocol.title)
        yield Paragraph(
            f"A size is the side of a square of the same area. As in COCO, one on a boundary is in both ranges. "
            f"{self.cell_words}",
            "small",
        )

    def full(self) -> Iterator[Block]:
        if self.data.measured:
            yield Paragraph(self.asks, "h2")
            yield Slot("sizes")
            yield from self.terse()
