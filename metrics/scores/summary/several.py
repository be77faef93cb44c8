"""Several series: which classes are hard, and which model is better."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.arrays import Json, spread
from ...core.bootstrap import BAND, Interval, Resampling, intervals, precision_band
from ...core.compare import Comparison
from ...core.conventions import CONVENTIONS, Counting
from ...core.errors import InputError, counted, quoted
from ...core.later import go, pd
from ...core.memo import remembered
from ...core.text import ap_text, count_text
from ...core.thresholds import Rule
from ...present import poster, style
from ...present.differences import difference_figure
from ...present.summary import Block, Listing, Passage, Stat
from .. import sentences
from ..compare import compare_models, model_remark
from ..data import Scores
from ..figures.bars import class_figure
from ..figures.curve import highlight_figure, overlay_figure
from ..segments import Order
from .base import ScoresSummary, Settings
from .model import ModelSummary
from .segments import SegmentTable

_AVERAGES = {
    "macro": "every {} counts the same",
    "weighted": "each {} by its positives",
    "micro": "all scores in one ranking",
}


@remembered()
def _every_series(scores: Scores, counting: Counting) -> pd.DataFrame:
    return pd.DataFrame(
        {"name": s.name, "positives": s.positives, "rows": s.rows, "chance": s.chance} | s.every_ap(counting)
        for s in scores.series
    )


class _Several(ScoresSummary):
    @property
    def unit(self) -> str:
        return sentences.UNITS[self.scores.kind]

    @cached_property
    def table(self) -> pd.DataFrame:
        """name, ap, positives, rows, chance and every convention's key, in the series' own order or best first."""
        table = _every_series(self.scores, self.counting)
        table = table.assign(ap=table[self.settings.convention])
        if self.scores.order is not Order.NONE:
            return table
        return table.sort_values("ap", ascending=False, kind="stable", ignore_index=True)

    @property
    def titled(self) -> pd.DataFrame:
        titles = {"name": self.unit, "positives": "Positives", "rows": "Rows", "chance": "Guessing"}
        titles |= {key: convention.short for key, convention in CONVENTIONS.items()}
        return self.table[list(titles)].rename(columns=titles)

    @cached_property
    def telling(self) -> list[str]:
        """All series with an AP if they are few, and else some at even steps from the best to the worst."""
        best_first = self.table.dropna(subset="ap").sort_values("ap", ascending=False, kind="stable")
        names: list[str] = best_first["name"].tolist()
        return names if len(names) <= 10 else [names[index] for index in spread(len(names), 7)]

    def overlay(self, names: Iterable[str]) -> go.Figure:
        return overlay_figure({name: self.scores.named[name].curve(self.counting) for name in names})

    def _poster(self, title: str, value: str, band: bool) -> go.Figure:
        aps, shown = self.table.set_index("name")["ap"], [self.scores.named[name] for name in self.telling]
        figure = self.overlay(self.telling)
        for trace, series in zip(figure.data, [one for one in shown if one.positives], strict=True):
            trace.name = f"{trace.name}: {ap_text(aps[series.name])}"
            if band and series.rows:
                figure.add_trace(poster.band(BAND, *precision_band(series, self.counting), trace.line.color, ""))
        chances = {series.chance for series in shown}
        for chance in chances if len(chances) == 1 else ():
            figure.add_trace(style.guide([0, 1], [chance, chance], f"Guessing: {chance:.2g}"))
        bands = ", with 95% bands" if band else ""
        return poster.titled(
            figure, self.settings.title or title, f"{value}{bands} · {self.convention} · {self.heading()[1]}"
        )

    def _ranking(self, curves: go.Figure) -> Iterator[Block]:
        yield class_figure(self.table, self.unit)
        yield curves
        writers = {self.unit: str, "Positives": count_text, "Rows": count_text}
        yield Listing("ranking", self.titled.apply(lambda column: column.map(writers.get(column.name, ap_text))))

    def _one(self, title: str, name: str) -> Iterator[Block]:
        yield Passage(f"{title}: {name}", "h2")
        settings = replace(self.settings, resamples=self.resampling.resamples)
        if self.scores.whole is None:  # a threshold belongs to one model's scores
            settings = replace(settings, threshold=None, rule=Rule(), choosing=(), split=None)
        yield from ModelSummary(Scores(name, (self.scores.named[name],)), settings).full()


class ClassesSummary(_Several):
    @cached_property
    def means(self) -> dict[str, dict[str, float]]:
        return self.scores.means(self.counting)

    def heading(self) -> tuple[str, str]:
        model = f" · model: {self.scores.whole.name}" if self.scores.whole else ""
        return super().heading()[0], super().heading()[1] + model

    @cached_property
    def overall(self) -> ModelSummary | None:
        """Of the series that groups were split from, if it has a threshold."""
        whole = self.scores.whole
        has_curve = whole is not None and whole.positives and whole.rows
        return ModelSummary(Scores(self.scores.name, (whole,)), self.settings) if whole and has_curve else None

    @cached_property
    def segments(self) -> SegmentTable | None:
        return SegmentTable(self.scores, self.overall.threshold, self.settings) if self.overall else None

    @property
    def weakest(self) -> str:
        return (self.telling or [self.scores.series[0].name])[-1]

    @property
    def chosen(self) -> str:
        return self.settings.chosen if self.settings.chosen in self.scores.named else self.weakest

    def curves(self) -> go.Figure:
        curves = {name: self.scores.named[name].curve(self.counting) for name in (*self.telling, self.chosen)}
        return highlight_figure(curves, self.chosen, f"Other {self.scores.kind}")

    @property
    def lead(self) -> str:
        aps, kind = self.table.dropna(subset="ap").set_index("name")["ap"], self.scores.kind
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

    def poster(self, band: bool = False) -> go.Figure:
        value = ap_text(self.means["macro"][self.settings.convention])
        return self._poster(f"Precision and recall, by {self.unit.lower()}", f"Macro mAP {value}, and each AP", band)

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
        yield Passage(self.lead, "lead")
        yield self.stats
        yield Listing("means", self.mean_table)
        yield from self._ranking(self.curves())
        yield from self.segments.blocks() if self.segments and self.settings.by else ()
        yield from self._one(self.unit if self.chosen == self.settings.chosen else "The weakest", self.chosen)


def resampled_models(scores: Scores, how: Resampling) -> tuple[dict[str, Comparison], dict[str, dict[str, Interval]]]:
    """The comparison under each convention, and each model's own intervals."""
    return compare_models(scores, how), {series.name: intervals(series, how) for series in scores.series}


class ModelsSummary(_Several):
    @property
    def baseline(self) -> str:
        asked = self.settings.baseline
        return asked if asked is not None and asked in self.scores.named else self.table["name"][0]

    @property
    def comparison(self) -> Comparison:
        return compare_models(self.scores, self.resampling)[self.settings.convention]

    @property
    def remark(self) -> str | None:
        return model_remark(self.scores, self.counting)

    def headline(self) -> dict[str, float]:
        """Every model's but the baseline's."""
        key, models = self.settings.convention, self.scores.series
        judged = [one for one in models if not (self.settings.compare and one.name == self.baseline)]
        return {f"AP ({CONVENTIONS[key].short}) of {quoted(s.name)}": s.every_ap(self.counting)[key] for s in judged}

    def poster(self, band: bool = False) -> go.Figure:
        return self._poster("Precision and recall, by model", "Each model's AP", band)

    def comparison_table(self, measure: str) -> pd.DataFrame:
        each = resampled_models(self.scores, self.resampling)[1]
        return self.comparison.table(self.baseline, measure, {n: each[n][self.settings.convention] for n in each})

    def numbers(self) -> dict[str, Json]:
        if not self.settings.compare:
            return super().numbers()
        differences = self.comparison.differences(self.baseline)
        entries = [difference.entry(self.settings.convention) for difference in differences]
        return super().numbers() | {"comparison": entries}

    def notes(self) -> list[str]:
        about = [self.comparison.method, self.remark] if self.settings.compare else []
        return [*super().notes(), *filter(None, about)]

    def used(self) -> dict[str, str]:
        return super().used() | {"Baseline": self.baseline}

    def brief(self) -> Iterator[Block]:
        yield from super().brief()
        yield from (Passage(entry["verdict"]) for entry in self.numbers().get("comparison", []))

    def full(self) -> Iterator[Block]:
        try:
            differences = self.comparison.differences(self.baseline)
        except InputError as error:
            yield Passage(error.note)
            yield from self._ranking(self.overlay(self.telling))
        else:
            yield from (Passage(difference.verdict, "lead") for difference in differences)
            yield Passage(self.remark)
            yield difference_figure(self.comparison, self.baseline)
            yield Listing(
                "comparison",
                self.comparison_table(f"AP, {CONVENTIONS[self.settings.convention].short}"),
                0,
                self.convention,
            )
            yield Passage(self.comparison.method, "small")
            yield self.overlay(self.scores.named)
        yield from self._one("The leader", self.table["name"][0])


def summarise(scores: Scores, settings: Settings | None = None) -> ScoresSummary:
    if scores.kind != "models":
        return ClassesSummary(scores, settings or Settings())
    return (ModelsSummary if len(scores.series) > 1 else ModelSummary)(scores, settings or Settings())
