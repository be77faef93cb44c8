"""A bar for each class."""

from __future__ import annotations

import numpy as np

from ...core.arrays import spread
from ...core.lazy_import import go, pd
from ...core.text import ap_text, count_text
from ...present import style
from ...present.escaping import chart_names

_NAMED = 25
"""Up to this many bars have room for their names."""
_MOST = 1000


def class_figure(table: pd.DataFrame, unit: str, chosen: str | None = None) -> go.Figure:
    """A bar of AP for each row of ``table``, which has name, ap, positives and chance.

    A bar's first custom datum is its row.
    """
    defined = np.flatnonzero(table["ap"].notna())
    rows = defined[spread(len(defined), _MOST)]
    shown = table.iloc[rows]
    names = chart_names(shown["name"], 24)
    positives = list(map(count_text, shown["positives"]))
    hover = "%{customdata[1]}<br>AP %{customdata[2]}<br>Positives %{customdata[3]}<extra></extra>"
    details = list(zip(rows.tolist(), names, map(ap_text, shown["ap"]), positives, strict=True))
    colours = np.where((shown["name"] == chosen) | (chosen is None), style.AP, style.faded(style.AP, 0.45)).tolist()
    bars = {"type": "bar", "name": "AP", "marker": {"color": colours}, "customdata": details, "hovertemplate": hover}
    chance = {"type": "scatter", "mode": "markers", "name": "Guessing", "hoverinfo": "skip"}
    if len(rows) > _NAMED:
        dots = {"size": 3, "color": style.NEGATIVE}
        traces = [
            bars | {"x": rows + 1, "y": shown["ap"]},
            chance | {"x": rows + 1, "y": shown["chance"], "marker": dots},
        ]
        order = "best first" if shown["ap"].is_monotonic_decreasing else "in order"
        return style.chart(
            traces,
            style.axis(f"{unit}, {order}"),
            style.unit_axis("AP", 0),
            bargap=0,
        )
    tick = {"symbol": "line-ns", "size": 14, "line": {"width": 3, "color": style.NEGATIVE}}
    values = {"text": [ap for _, _, ap, _ in details], "textposition": "outside", "cliponaxis": False}
    traces = [
        bars | values | {"x": shown["ap"], "y": rows, "orientation": "h"},
        chance | {"x": shown["chance"], "y": rows, "marker": tick},
    ]
    labels = [f"{name} ({count})" for name, count in zip(names, positives, strict=True)]
    y = style.axis(f"{unit} (positives)", tickvals=rows, ticktext=labels, autorange="reversed", showgrid=False)
    x = style.axis("AP", range=[0, 1.17], tickvals=np.linspace(0, 1, 6).round(1))
    return style.chart(traces, x, y, max(380, 22 * len(rows) + 90), bargap=0.3)
