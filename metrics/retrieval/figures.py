"""Retrieval measures against k, the mean precision-recall curve, and a bar for each query."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..core.arrays import Array, spread
from ..present import style
from ..present.escaping import chart_names
from .measures import LEVELS


def against_k_figure(means: pd.DataFrame, k: int) -> go.Figure:
    """A line for each mean measure against the cut, with ``k`` marked. ``means`` is indexed by cut."""
    cuts = means.index.to_numpy()
    mode = "lines+markers" if cuts[-1] <= 20 else "lines"
    traces = [
        style.line(cuts, means[column].to_numpy(), name, colour, dash, mode=mode, hovertemplate="%{y:.4f}")
        for column, name, colour, dash in (
            ("map", "mAP@k", style.AP, "solid"),
            ("recall", "Recall@k", style.RECALL, "dash"),
            ("hit_rate", "Hit rate@k", style.HIT_RATE, "dashdot"),
        )
        if column in means
    ]
    if means["ceiling"].min() < 0.95:
        traces.append(style.guide(cuts, means["ceiling"].to_numpy(), "Best possible recall", style.RECALL))
    traces.append(style.guide([k, k], [0, 1], f"k = {k}", style.THRESHOLD))
    ticks = {"dtick": 1} if cuts[-1] <= 12 else {}
    x = style.axis("k: how many results are looked at", **ticks)
    return style.chart(traces, x, style.unit_axis("Mean over queries", 0), 320, hovermode="x unified")


def mean_curve_figure(curves: Mapping[str, Array], is_counted: bool) -> go.Figure:
    """A line for each named curve of mean interpolated precision, shape (11,).

    Where the relevant items are not counted, the curve is over each list's own hits.
    """
    traces = [
        style.line(
            LEVELS,
            precision,
            name,
            *style.nth(index),
            mode="lines+markers",
            hovertemplate="At %{x:.1f}: %{y:.4f}<extra></extra>",
        )
        for index, (name, precision) in enumerate(zip(chart_names(curves, 28), curves.values(), strict=True))
    ]
    x_title = "Recall" if is_counted else "Share of each list's hits"
    x = style.unit_axis(x_title)
    return style.chart(traces, x, style.unit_axis("Mean interpolated precision", 0), 320)


def query_figure(values: pd.Series, title: str = "AP", order: str = "worst first", chosen: str = "") -> go.Figure:
    """A bar for each query, or for 300 evenly spaced ones, with the chosen one marked.

    ``values`` is sorted and indexed by query. A bar's first custom datum is its row.
    """
    rows = spread(len(values), 300)
    shown = values.iloc[rows]
    colours = np.where(shown >= 0, style.AP, style.NEGATIVE)
    bars = {
        "type": "bar",
        "x": np.arange(len(rows)),
        "y": shown.to_numpy(),
        "marker": {"color": np.where(shown.index == chosen, style.THRESHOLD, colours).tolist()},
        "unselected": {"marker": {"opacity": 1}},
        "customdata": list(zip(rows.tolist(), chart_names(shown.index, 40), strict=True)),
        "hovertemplate": f"Query %{{customdata[1]}}<br>{title} %{{y:.4f}}<extra></extra>",
    }
    count = "Queries"
    if len(rows) < len(values):
        count = f"{len(rows)} of {len(values):,} queries, evenly spaced"
    x = style.axis(f"{count}, {order}", showticklabels=False)
    y = style.unit_axis(title, 0) if title == "AP" else style.axis(title)
    gap = 0.1 if len(rows) < 100 else 0
    return style.chart([bars], x, y, 320, bargap=gap)
