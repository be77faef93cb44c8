"""Why do two tools disagree? One series under every convention and tie rule."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.conventions import CONVENTIONS, TIES, Counting
from ...core.text import ap_text, counted
from ...present.blocks import Appendix, Block, Chart, Paragraph, Row, Slot, Stat, TableBlock
from .. import sentences
from ..diagnose import mixed_ties
from ..figures.curve import area_figure
from .model import ModelSummary


class EveryConvention(ModelSummary):
    """The five APs side by side, with the area that each measures."""

    @property
    def cards(self) -> list[Stat]:
        return [
            Stat(convention.title, ap_text(self.aps[key]), chosen=key == self.settings.convention)
            for key, convention in CONVENTIONS.items()
        ]

    def full(self) -> Iterator[Block]:
        self.check_curve()
        yield Paragraph(sentences.gap(self.aps), "lead")
        yield Slot("cards")
        yield Appendix(lambda: [self.cards])
        areas = [
            [Paragraph(convention.title), Chart(f"area_{key}", area_figure(self.curve, key, small=True))]
            for key, convention in CONVENTIONS.items()
        ]
        yield Row(areas, [1] * len(areas), "areas")
        yield Row([[Slot("which_ap")], self._ties()], name="expert_ties")
        yield Slot("presets")
        yield Paragraph("The definitions", "h2")
        yield TableBlock("conventions", self.convention_table({}))

    def _ties(self) -> Iterator[Block]:
        """How far the order of equal scores can move AP."""
        series = self.series
        chosen = self.settings.convention
        yield Paragraph("Ties and the recall grid", "h2")
        yield Slot("counting")
        if series.counted:
            yield Paragraph("A counts table has no rows to put in order, so its ties stay grouped.")
            return
        count = mixed_ties(series)
        if not count:
            yield Paragraph(
                "No positive shares its score with a negative, so no order of tied rows is better than another."
            )
            return
        aps = {ties: series.every_ap(Counting(ties, self.counting.grid)) for ties in TIES}
        yield Paragraph(
            f"Positives and negatives share {counted(count, 'score')}. Their order alone moves AP "
            f"({CONVENTIONS[chosen].short}) from {ap_text(aps['worst'][chosen])} to {ap_text(aps['best'][chosen])}."
        )
        shown = dict.fromkeys(("voc07", "voc10", "step", chosen))
        rows = [
            {"Ties": title} | {CONVENTIONS[key].short: ap_text(aps[ties][key]) for key in shown}
            for ties, title in TIES.items()
        ]
        yield TableBlock("ties", rows)
