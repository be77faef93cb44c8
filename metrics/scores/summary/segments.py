"""Every segment, at the one threshold."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

from ...core.conventions import CONVENTIONS
from ...core.lazy_import import go, pd
from ...core.text import amount, ap_text, count_text, counted, percent_text, quoted
from ...present.blocks import Chart, Row, long_table
from ...tables.segments import EMPTY, SegmentOrder
from ..data import Scores
from ..error_clusters import ErrorCluster, weak_segments
from ..figures.segments import segment_figure
from .base import ScoreSettings


@dataclass(frozen=True)
class SegmentTable:
    """The outcomes of each group of rows at one threshold, as numbers, words, a table and a figure."""

    groups: Scores
    threshold: float
    settings: ScoreSettings

    @cached_property
    def numbers(self) -> pd.DataFrame:
        """A row for each segment: in their own order if they have one, and else the lowest recall first."""
        rows = []
        for series in self.groups.series:
            point = series.outcomes(self.threshold)
            ap = series.every_ap(self.settings.counting)[self.settings.convention]
            alerts = point.tp + point.fp
            size = alerts + point.fn + point.tn
            prevalence = series.positives / size if size else math.nan
            rows.append(
                (series.name, series.rows, series.positives, prevalence, alerts, point.precision, point.recall, ap)
            )
        columns = ["name", "rows", "positives", "prevalence", "alerts", "precision", "recall", "ap"]
        table = pd.DataFrame(rows, columns=columns)
        if self.groups.order is SegmentOrder.NONE:
            return table.sort_values("recall", kind="stable", ignore_index=True)
        return table

    @property
    def never_found(self) -> pd.DataFrame:
        """The segments in which no positive is found, those with the most positives first."""
        return self.numbers[self.numbers["recall"] == 0].sort_values("positives", ascending=False, kind="stable")

    @cached_property
    def weak(self) -> list[ErrorCluster]:
        """The segments in which more positives are missed than chance explains, the worst first."""
        whole = self.groups.whole
        by = self.settings.by
        if whole is None or whole.positives > whole.found or by not in whole.columns.whole:
            return []  # positives that have no row are in no segment
        return weak_segments(whole, self.threshold, by, self.settings.binned)

    @property
    def weakest(self) -> str:
        """A sentence on the weakest segment, or on why there is none."""
        table = self.numbers.dropna(subset="recall")
        words = self.settings.words
        by = quoted(self.settings.by)
        if len(table) < 2:
            return f"Fewer than two segments of {by} have {words.positives}, so there are none to compare."
        if len(self.never_found) == len(table):
            return f"No {words.positives} are found in any segment of {by}."
        if not self.weak:
            return f"No segment of {by} has more of its {words.positives} missed than chance explains."
        worst = self.weak[0]
        positives = amount(self.groups.named[worst.segment].positives, words.positives)
        if worst.rate == 1:
            found = f"none of the {positives} is"
        else:
            found = f"{percent_text(1 - worst.rate)} of the {positives} are"
        elsewhere = percent_text(1 - worst.elsewhere)
        return f"Where {by} is {quoted(worst.segment)}, {found} found, against {elsewhere} elsewhere."

    @property
    def pattern(self) -> str:
        """The trend over dates, or the spread over folds."""
        table = self.numbers[self.numbers["name"] != EMPTY].dropna(subset="ap")
        if len(table) < 2 or self.groups.order not in (SegmentOrder.DATES, SegmentOrder.FOLDS):
            return ""
        if self.groups.order is SegmentOrder.DATES:
            first, last = (f"{ap_text(row['ap'])} in {quoted(row['name'])}" for row in (table.iloc[0], table.iloc[-1]))
            span = f"{ap_text(table['ap'].min())} and {ap_text(table['ap'].max())}"
            return f"AP goes from {first} to {last}, and stays between {span}."
        measures = {"AP": ("ap", ap_text), "precision": ("precision", percent_text), "recall": ("recall", percent_text)}
        parts = (
            f"{title} {text(table[key].mean())} ± {text(table[key].std())}" for title, (key, text) in measures.items()
        )
        return f"Over {counted(len(table), 'fold')}, the mean ± the standard deviation is: {', '.join(parts)}."

    @property
    def lead(self) -> str:
        return f"{self.weakest} {self.pattern}".strip()

    def table(self) -> pd.DataFrame:
        """The numbers as text, under their titles."""
        numbers = self.numbers
        ap = f"AP, {CONVENTIONS[self.settings.convention].short}"
        writers = {"Rows": count_text, "Prevalence": percent_text, "Alerts": count_text}
        writers |= {"Precision": percent_text, "Recall": percent_text}
        columns = {title: numbers[title.lower()].map(text) for title, text in writers.items()}
        table = pd.DataFrame({"Group": numbers["name"], **columns, ap: numbers["ap"].map(ap_text)})
        if len(self.never_found):
            table["Remark"] = (numbers["recall"] == 0).map({True: "✗ none is found", False: ""})
        return table

    def figure(self) -> go.Figure:
        return segment_figure(self.numbers, self.groups.order is SegmentOrder.DATES)


def segments_row(segments: SegmentTable) -> Row:
    """The segments' table beside their chart."""
    return Row([long_table("segments", segments.table()), [Chart("segments", segments.figure())]], (3, 2))
