"""Charts for a decision: segments at one threshold, and calibration."""

from __future__ import annotations

import math

import numpy as np

from ...core.lazy_import import go, pd
from ...core.text import count_text, percent_text
from ...present import style
from ...present.bars import bars, named_rows
from ...present.escaping import chart_names
from ..calibration import Calibration

_MOST_BARS = 12
_MOST_TICKS = 12
_MEASURES = {"Recall": (style.RECALL, "dash"), "Precision": (style.PRECISION, "solid"), "AP": (style.AP, "dot")}


def segment_figure(table: pd.DataFrame, is_trend: bool) -> go.Figure:
    """Each segment's measures: as lines over time, or as bars for the first few."""
    if is_trend:
        names = chart_names(table["name"], 20)
        places = np.arange(len(table))
        details = {"mode": "lines+markers", "text": names, "hovertemplate": "%{text}: %{y:.4f}"}
        lines = [style.line(places, table[name.lower()], name, *look) | details for name, look in _MEASURES.items()]
        step = math.ceil(len(names) / _MOST_TICKS)
        x = style.axis("", tickvals=places[::step], ticktext=names[::step])
        return style.chart(lines, x, style.axis("Value", rangemode="tozero"), 330)
    table = table.head(_MOST_BARS)
    names = chart_names(table["name"], 20)
    traces = []
    for name, shape in (("Recall", ""), ("Precision", "/")):
        values = table[name.lower()]
        trace = bars(names, values.fillna(0).to_numpy(), list(map(percent_text, values)), [], name=name)
        pattern = {"shape": shape, "fillmode": "overlay", "solidity": 0.15}
        traces.append(trace | {"marker": {"color": _MEASURES[name][0], "pattern": pattern}})
    x = style.axis("At the threshold", range=[0, 1.2], tickvals=[0, 0.5, 1], tickformat=".0%")
    return style.chart(traces, x, named_rows(names), 44 * len(names) + 120, bargap=0.25)


def reliability_figure(calibration: Calibration) -> go.Figure:
    """The share of positives against the mean score, for each bin, beside the diagonal."""
    top = min(1.1 * max(calibration.scores.max(), calibration.shares.max(), 0.01), 1.02)
    hover = "%{text} rows<br>Mean score %{x:.1%}<br>Positive %{y:.1%}<extra></extra>"
    details = {"mode": "lines+markers", "text": list(map(count_text, calibration.sizes)), "hovertemplate": hover}
    traces = [
        style.guide([0, top], [0, top], "If scores were chances"),
        style.line(calibration.scores, calibration.shares, "Equal groups of rows", style.AP) | details,
    ]
    x, y = (style.axis(title, range=[0, top], tickformat=".2~%") for title in ("Mean score", "Share that is positive"))
    return style.chart(traces, x, y, 330)
