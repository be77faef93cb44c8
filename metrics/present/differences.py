"""A comparison's differences from the baseline, each with its 95% interval."""

from __future__ import annotations

from ..core.compare import OUTCOME_TITLES, Comparison
from ..core.lazy_import import go
from ..core.text import interval_text, signed_text
from . import style
from .bars import named_rows
from .escaping import chart_names

_MARKS = {
    "better": (style.POSITIVE, "triangle-right"),
    "worse": (style.NEGATIVE, "triangle-left"),
    "unclear": (style.NEUTRAL, "circle"),
    "identical": (style.NEUTRAL, "square"),
}
"""The colour and symbol of each outcome."""


def difference_figure(comparison: Comparison, baseline: str) -> go.Figure:
    """Return a chart with a row for each model: its difference from the baseline, and that difference's interval."""
    gaps = comparison.differences(baseline)
    against, *names = chart_names([baseline, *(gap.name for gap in gaps)], 24)
    traces = []
    for outcome, (colour, symbol) in _MARKS.items():
        rows = {row: gap for row, gap in enumerate(gaps) if gap.outcome == outcome}
        if not rows:
            continue
        whiskers = {
            "array": [gap.high - gap.value for gap in rows.values()],
            "arrayminus": [gap.value - gap.low for gap in rows.values()],
            "thickness": 3,
            "width": 7,
            "color": colour,
        }
        marks = {
            "mode": "markers+text",
            "marker": {"symbol": symbol, "size": 15, "color": colour},
            "error_x": whiskers,
            "text": [signed_text(gap.value) for gap in rows.values()],
            "textposition": "top center",
            "hovertext": [f"{names[row]}: {interval_text((gap.low, gap.high), True)}" for row, gap in rows.items()],
            "hoverinfo": "text",
        }
        traces.append(
            style.line([gap.value for gap in rows.values()], list(rows), OUTCOME_TITLES[outcome], colour) | marks
        )
    traces.append(style.guide([0, 0], [-1, len(gaps)], f"Equal to {against}"))
    x = style.axis(f"Difference in {comparison.measure}", nticks=6)
    return style.chart(traces, x, named_rows(names), height=max(52 * len(gaps) + 130, 210), showlegend=True)
