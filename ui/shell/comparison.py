"""What the comparison page shows for every kind."""

from collections.abc import Collection

import streamlit as st

from metrics.detection.summary.comparison import DetectorComparison
from metrics.kind import AnyKind
from metrics.present.differences import difference_figure
from metrics.retrieval.summary.comparison import RunsSummary
from metrics.scores.summary.models import ModelsSummary
from ui.shell import show
from ui.shell.page import Page
from ui.shell.view import View

RESAMPLING = "Resampling, to see which differences are real…"
TITLE = "Is it better than the baseline?"
Compared = ModelsSummary | RunsSummary | DetectorComparison


def offers_sample(page: Page, kind: AnyKind, name: str, lack: str) -> bool:
    title = st.empty()
    if offered := page.offers_sample(kind, lack):
        show.heading(page.title or TITLE, name, title)
    return offered


def verdict(summary: Compared) -> None:
    """The best rival's, in full; the table has the others."""
    show.text(summary.comparison.answer(summary.baseline), "lead")
    show.callout(summary.remark)


def differences(summary: Compared) -> None:
    show.chart(difference_figure(summary.comparison, summary.baseline), "differences")
    show.text("Each line is the range that the data supports. If it crosses 0, the gap may be chance.", "small")


def table(summary: Compared, measure: str) -> None:
    rows = summary.comparison_table(measure)
    show.table(rows)
    overlap = "Tested on the same data, two can differ clearly although their own intervals overlap."
    show.text(f"{overlap if summary.comparison.paired else ''} {summary.comparison.method}".strip(), "small")
    show.download("CSV", "comparison.csv", lambda: rows, summary.convention)


def names(view: View, compared: Collection[str]) -> dict[str, str]:
    """The settings that name what is on screen."""
    return {setting: name for setting in ("baseline", "rival") if (name := getattr(view, setting)) in compared}
