"""Which classes or groups are hard, and their mean AP."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...core.arrays import Json
from ...core.conventions import CONVENTIONS
from ...core.lazy_import import go, pd
from ...core.text import ap_text, counted
from ...present.blocks import Appendix, Block, Chart, Download, Paragraph, Row, Slot, Stat, TableBlock
from ..data import Scores
from ..figures.bars import class_figure
from ..figures.curve import highlight_figure
from .model import ModelSummary
from .periods import NewestPeriod
from .segments import SegmentTable, segments_row
from .several import SeveralSeriesSummary

_AVERAGES = {
    "macro": "every {} counts the same",
    "weighted": "each {} by its positives",
    "micro": "all scores in one ranking",
}


class ClassesSummary(SeveralSeriesSummary):
    """Several classes or groups: their mean AP, each one's AP, and one of them worked out."""

    @cached_property
    def means(self) -> dict[str, dict[str, float]]:
        return self.scores.means(self.counting)

    def heading(self) -> tuple[str, str]:
        title, subject = super().heading()
        if self.scores.whole:
            subject += f" · model: {self.scores.whole.name}"
        return title, subject

    @cached_property
    def overall(self) -> ModelSummary | None:
        """The summary of the series that groups were split from, if it has a threshold."""
        whole = self.scores.whole
        if whole is None or not whole.positives or not whole.rows:
            return None
        return ModelSummary(Scores(self.scores.name, (whole,)), self.settings)

    @cached_property
    def segments(self) -> SegmentTable | None:
        """Each group at the threshold of the whole."""
        if self.overall is None:
            return None
        return SegmentTable(self.scores, self.overall.threshold, self.settings)

    @property
    def weakest(self) -> str:
        """The name of the series with the lowest AP; or of the first, if none has an AP."""
        return self.telling[-1] if self.telling else self.scores.series[0].name

    @property
    def chosen(self) -> str:
        """The name of the series to work out."""
        if self.settings.chosen in self.scores.named:
            return self.settings.chosen
        return self.weakest

    def curves(self) -> go.Figure:
        curves = {name: self.scores.named[name].curve(self.counting) for name in (*self.telling, self.chosen)}
        return highlight_figure(curves, self.chosen, f"Other {self.scores.kind}")

    @property
    def lead(self) -> str:
        aps = self.table.dropna(subset="ap").set_index("name")["ap"]
        kind = self.scores.kind
        if aps.empty:
            return f"mAP is undefined, because none of the {kind} has a positive."
        which = " with positives" if len(aps) < len(self.table) else ""
        return (
            f"mAP is the mean AP of {counted(len(aps), self.unit.lower(), kind)}{which}: "
            f"{ap_text(self.means['macro'][self.settings.convention])}. The model does best on “{aps.idxmax()}” "
            f"({ap_text(aps.max())}) and worst on “{aps.idxmin()}” ({ap_text(aps.min())})."
        )

    @property
    def stats(self) -> list[Stat]:
        aps = {name: ap_text(means[self.settings.convention]) for name, means in self.means.items()}
        return [
            Stat(f"{name.title()} mAP", aps[name], detail.format(self.unit.lower()), name == "macro")
            for name, detail in _AVERAGES.items()
        ]

    @property
    def mean_table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"mAP": average.title()} | {CONVENTIONS[key].short: ap_text(value) for key, value in aps.items()}
            for average, aps in self.means.items()
        )

    @property
    def with_means(self) -> pd.DataFrame:
        """Every series, and then the three means."""
        means = [
            {self.unit: f"mAP, {name}"} | {CONVENTIONS[key].short: ap for key, ap in aps.items()}
            for name, aps in self.means.items()
        ]
        return pd.concat([self.titled, pd.DataFrame(means)]).convert_dtypes()

    def numbers(self) -> dict[str, Json]:
        return super().numbers() | {"mean": self.means}

    def headline(self) -> dict[str, float]:
        return {
            f"Macro mAP ({CONVENTIONS[self.settings.convention].short})": self.means["macro"][self.settings.convention]
        }

    def standalone_figure(self, band: bool = False) -> go.Figure:
        value = ap_text(self.means["macro"][self.settings.convention])
        return self._standalone_figure(
            f"Precision and recall, by {self.unit.lower()}", f"Macro mAP {value}, and each AP", band
        )

    def notes(self) -> list[str]:
        if all(series.positives for series in self.scores.series) or not self.telling:
            return super().notes()
        counted_as_zero = np.nan_to_num([series.every_ap()["step"] for series in self.scores.series]).mean()
        left_out = (
            "Whatever has no positives is left out of the macro and weighted means. "
            f"scikit-learn counts it as 0, and so gives a macro mean of {ap_text(counted_as_zero)}."
        )
        return [*super().notes(), left_out]

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.lead, "lead")
        yield self.stats
        yield Slot("controls")
        curves: list[Block] = [Chart("overlay", self.curves()), Slot("open")]
        if len(self.telling) < self.table["ap"].count():
            in_grey = f"In grey are {len(self.telling)} curves, at even steps from the best to the worst."
            curves.append(Paragraph(in_grey, "small"))
        yield Row([[Chart("bars", class_figure(self.table, self.unit, self.chosen))], curves])
        if self.segments and self.overall and self.settings.by:
            yield Paragraph("At the one threshold", "h2")
            yield Paragraph(f"At {self.overall.threshold_words}, which the Threshold page sets. {self.segments.lead}")
            yield from NewestPeriod(
                (self.overall.series,), self.settings.by, self.resampling, self.settings.convention
            ).blocks()
            yield segments_row(self.segments)
        yield Paragraph(f"Every {self.unit.lower()}", "h2")
        yield Download("CSV", f"{self.scores.kind}.csv", lambda: self.with_means, "; ".join(self.unusual))
        yield Slot("table")  # one that can be sorted, for which a report has the next
        yield Appendix(self._ranking)
        yield TableBlock("means", self.mean_table)
        title = self.unit if self.chosen == self.settings.chosen else "The weakest"
        yield Appendix(lambda: self._one(title, self.chosen))
