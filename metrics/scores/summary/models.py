"""Which model is better; and the summary that suits any scores."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.arrays import Json
from ...core.bootstrap import Interval, Resampling, intervals
from ...core.compare import Comparison, Difference
from ...core.conventions import CONVENTIONS
from ...core.lazy_import import go, pd
from ...core.limits import MOST_MODELS
from ...core.text import ap_text, quoted
from ...present import comparing
from ...present.blocks import Appendix, Block, Chart, Paragraph, Slot, Slow, TableBlock
from ..compare import compare_models, model_remark
from ..data import Scores
from .base import ScoreSettings, ScoresSummary
from .classes import ClassesSummary
from .model import ModelSummary
from .several import SeveralSeriesSummary


def resampled_models(scores: Scores, how: Resampling) -> tuple[dict[str, Comparison], dict[str, dict[str, Interval]]]:
    """The comparison under each convention, and each model's own intervals."""
    return compare_models(scores, how), {series.name: intervals(series, how) for series in scores.series}


class ScoresComparison(SeveralSeriesSummary):
    """Several models: each one's AP, and how it differs from the baseline's."""

    @property
    def baseline(self) -> str:
        """The name of the model that the others are compared with: the one that was asked for, or else the first."""
        asked = self.settings.baseline
        if asked is not None and asked in self.scores.named:
            return asked
        return self.scores.series[0].name

    @property
    def comparison(self) -> Comparison:
        return compare_models(self.scores, self.resampling)[self.settings.convention]

    @property
    def remark(self) -> str | None:
        return model_remark(self.scores, self.counting)

    def headline(self) -> dict[str, float]:
        """The AP of every model but the baseline."""
        key = self.settings.convention
        judged = [one for one in self.scores.series if not (self.settings.compare and one.name == self.baseline)]
        title = f"AP ({CONVENTIONS[key].short})"
        return {f"{title} of {quoted(model.name)}": model.every_ap(self.counting)[key] for model in judged}

    def standalone_figure(self, band: bool = False) -> go.Figure:
        return self._standalone_figure("Precision and recall, by model", "Each model's AP", band)

    def comparison_table(self, measure: str) -> pd.DataFrame:
        _, by_model = resampled_models(self.scores, self.resampling)
        ranges = {name: own[self.settings.convention] for name, own in by_model.items()}
        return self.comparison.table(self.baseline, measure, ranges)

    def differences(self) -> list[Difference]:
        if self.settings.compare:
            return self.comparison.differences(self.baseline)
        return []

    def numbers(self) -> dict[str, Json]:
        entries = [difference.entry(self.settings.convention) for difference in self.differences()]
        numbers = super().numbers()
        if entries:
            numbers["comparison"] = entries
        return numbers

    def notes(self) -> list[str]:
        notes = super().notes()
        if self.settings.compare:
            notes += [note for note in (self.comparison.method, self.remark) if note]
        return notes

    def used(self) -> dict[str, str]:
        return super().used() | {"Baseline": self.baseline}

    def terse(self) -> Iterator[Block]:
        yield from (Paragraph(difference.verdict) for difference in self.differences())
        yield from super().terse()

    def full(self) -> Iterator[Block]:
        job = resampled_models, self.scores, self.resampling
        yield Slow(*job, lambda: comparing.verdict(self.comparison, self.baseline, self.remark), comparing.waiting)
        yield Slot("controls")
        bare_aps = pd.DataFrame({"Name": self.table["name"], "AP": self.table["ap"].map(ap_text)})
        yield Slow(
            *job,
            self._evidence,
            lambda refusal: [TableBlock("ranking", bare_aps, convention=self.convention, tall=True)],
        )
        yield Paragraph("The curves", "h2")
        yield Chart("overlay", self.overlay(list(self.scores.named)[:MOST_MODELS]))
        yield Appendix(lambda: self._one("The leader", self.table["name"][0]))

    def _evidence(self) -> Iterator[Block]:
        return comparing.evidence(self.comparison, self.baseline, self.comparison_table("AP"), self.convention)


def summarise(scores: Scores, settings: ScoreSettings | None = None) -> ScoresSummary:
    """The summary that suits the scores: of classes or groups, of several models, or of one."""
    settings = settings or ScoreSettings()
    if scores.kind != "models":
        return ClassesSummary(scores, settings)
    if len(scores.series) > 1:
        return ScoresComparison(scores, settings)
    return ModelSummary(scores, settings)
