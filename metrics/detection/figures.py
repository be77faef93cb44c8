"""Charts of detections. A clickable point's first custom datum is its row."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..core.arrays import Array, spread
from ..core.curve import CountCurve
from ..core.text import ap_text, signed_text
from ..present import style
from ..present.bars import bars, highlighted, named_rows
from ..present.escaping import chart_names
from ..present.style import Trace
from ..scores.figures.thinning import drawn_rows
from .bridge import BridgeStep
from .verdicts import RECALLS

_NAMED, _MOST = 40, 1000


def _outline(heights: Array, *others: Array) -> tuple[Array, ...]:
    """Without the points in the middle of a level stretch."""
    moves = np.diff([heights, *others]).any(axis=0)
    kept = np.flatnonzero(np.append(True, moves) | np.append(moves, True))
    return tuple(values[kept].round(4) for values in (RECALLS, heights, *others))


def _curve_chart(traces: Sequence[Trace], height: int) -> go.Figure:
    x, y = style.unit_axis("Recall: objects found"), style.unit_axis("Precision: boxes that are right", 0)
    return style.chart(traces, x, y, height, showlegend=True)


def _filled(x: Array, y: Array, name: str, colour: str, fill: str = "tozeroy", **more: object) -> Trace:
    return style.line(x, y, name, colour, width=0, fill=fill, fillcolor=style.faded(colour, 0.3)) | more


def curve_figure(
    heights: Array, name: str, curve: CountCurve | None, point: tuple[float, float] | None = None
) -> go.Figure:
    """The area that is AP; and for one class, its curve."""
    x, y = _outline(heights)
    traces = [_filled(x, y, name, style.AP, hoverinfo="skip")]
    hover = "Precision %{y:.4f}<br>Recall %{x:.4f}<extra></extra>"
    if curve is None:
        traces.append(style.line(x, y, "Mean over classes", style.AP, hovertemplate=hover))
    elif curve.total_positives:
        rows = drawn_rows(curve, 60)
        details = {"customdata": curve.thresholds[rows], "hovertemplate": "Confidence %{customdata:.4g}<br>" + hover}
        dots = {"mode": "lines+markers", "marker": {"size": 6}} if len(curve.tp) <= 60 else {}
        traces.append(style.line(curve.recall[rows], curve.precision[rows], "Curve", style.AP) | details | dots)
    return _curve_chart([*traces, style.marker(*point, "This box")] if point else traces, 310)


def overlay_figure(heights: Mapping[str, Array]) -> go.Figure:
    traces = []
    for place, (name, values) in enumerate(zip(chart_names(heights, 28), heights.values(), strict=True)):
        x, y = _outline(values)
        traces.append(style.line(x, y, name, *style.nth(place)))
    return _curve_chart(traces, 340)


def credit_figure(names: Sequence[str], heights: Sequence[Array]) -> go.Figure:
    """Two protocols' areas: what both credit, and what only one does."""
    x, *tops = _outline(*heights)
    shared, quiet = np.minimum(*tops), {"hoverinfo": "skip"}
    traces = [_filled(x, shared, "Both", style.NEUTRAL, **quiet)]
    for name, top, colour, shape in zip(names, tops, (style.AP, style.NEGATIVE), "\\/", strict=True):
        pattern = {"shape": shape, "fgcolor": colour, "bgcolor": style.faded(colour, 0.2), "size": 7, "solidity": 0.2}
        traces.append(style.line(x, shared, "", style.NEUTRAL, width=0, showlegend=False) | quiet)
        traces.append(_filled(x, top, f"Only {name}", colour, "tonexty", fillpattern=pattern, **quiet))
    return _curve_chart(traces, 360)


def class_figure(aps: pd.Series, chosen: str, title: str) -> go.Figure:
    """``aps`` is by class, best first."""
    rows = spread(len(aps), _MOST)
    names, values = chart_names(aps.index[rows], 16), aps.to_numpy()[rows]
    place = next((place for place, name in enumerate(aps.index[rows]) if name == chosen), None)
    columns = {
        "type": "bar",
        "x": rows + 1,
        "y": values,
        "marker": {"color": highlighted(len(rows), place)},
        "unselected": {"marker": {"opacity": 1}},
        "customdata": [list(row) for row in zip(rows.tolist(), names, map(ap_text, values), strict=True)],
        "hovertemplate": "%{customdata[1]}<br>AP %{customdata[2]}<extra></extra>",
    }
    # A class with an AP of 0 has no bar to click, and it is the one that most needs a look.
    feet = columns | {"type": "scatter", "mode": "markers", "y": 0 * values, "cliponaxis": False}
    if len(rows) > _NAMED:
        x = style.axis("Classes, best first")
    else:
        x = style.axis("", tickvals=rows + 1, ticktext=names, tickfont={"size": 11})
    if len(rows) <= 12:
        columns |= {"text": list(map(ap_text, values)), "textposition": "outside", "cliponaxis": False}
    traces = [columns, feet] if len(rows) <= 100 and not values.all() else [columns]
    return style.chart(
        traces, x, style.unit_axis(title, 0), 310, showlegend=False, bargap=0.2 if len(rows) > 12 else 0.55
    )


def bridge_figure(steps: Sequence[BridgeStep], end: str) -> go.Figure:
    """A waterfall."""
    values = np.nan_to_num([step.map for step in steps])
    changes, names = np.diff(values), [*(step.title for step in steps), end]
    texts = [ap_text(values[0]), *(signed_text(one) if one else "no change" for one in changes), ap_text(values[-1])]
    colours = [style.AP, *(style.POSITIVE if one > 0 else style.NEGATIVE for one in changes), style.AP]
    bases = [0, *np.minimum(values[:-1], values[1:]), 0]
    fall = bars(names, np.array([values[0], *np.abs(changes), values[-1]]), texts, colours, base=bases)
    ends = np.repeat(np.arange(len(names)), 2)[1:-1]
    thread = style.line(np.repeat(values, 2), ends, "", style.NEUTRAL, width=1, hoverinfo="skip")
    x = style.axis("mAP", range=[0, 1.35 * values.max() + 0.01], nticks=6)
    return style.chart([thread, fall], x, named_rows(names), 360, showlegend=False, bargap=0.3)
