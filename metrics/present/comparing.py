"""The layout of a comparison with a baseline, which is the same for models, detectors and runs."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.compare import Comparison
from ..core.lazy_import import pd
from .blocks import Block, Chart, Download, Paragraph, TableBlock
from .differences import difference_figure

TITLE = "Is it better than the baseline?"
RESAMPLING = "Resampling, to see which differences are real…"


def verdict(comparison: Comparison, baseline: str, remark: str | None) -> Iterator[Block]:
    """The answer for the best of the others. The table has the rest."""
    yield Paragraph(comparison.answer(baseline), "lead")
    yield Paragraph(remark, "note")


def waiting(refusal: str) -> Iterator[Block]:
    """What stands in the verdict's place while there is none."""
    yield Paragraph(refusal or RESAMPLING, "note")


def evidence(comparison: Comparison, baseline: str, table: pd.DataFrame, convention: str) -> Iterator[Block]:
    """Each difference with its interval, as a chart and as a table, and the method."""
    yield Chart("differences", difference_figure(comparison, baseline))
    yield Paragraph("Each line is a 95% interval. If it crosses 0, the difference may be chance.", "small")
    yield TableBlock("comparison", table, convention=convention)
    method = comparison.method
    if comparison.paired:
        method = f"Two models on the same data can differ clearly even if their own intervals overlap. {method}"
    yield Paragraph(method, "small")
    yield Download("CSV", "comparison.csv", lambda: table, convention)
