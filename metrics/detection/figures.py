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

_MOST_NAMED_CLASSES = 40
_MOST_CLASSES = 1000


def _outline(heights: Array, *others: Array) -> tuple[Array, ...]:
    """Return ``RECALLS`` and each of the heights, without the points in the middle of a level stretch."""
    changes = np.diff([heights, *others]).any(axis=0)
    is_kept = np.append(True, changes) | np.append(changes, True)
    return tuple(values[is_kept].round(4) for values in (RECALLS, heights, *others))


def _curve_chart(traces: Sequence[Trace], height: int) -> go.Figure:
    x = style.unit_axis("Recall: objects found")
    y = style.unit_axis("Precision: detections that are right", 0)
    return style.chart(traces, x, y, height, showlegend=True)


def _filled(x: Array, y: Array, name: str, colour: str, fill: str = "tozeroy", **more: object) -> Trace:
    return style.line(x, y, name, colour, width=0, fill=fill, fillcolor=style.faded(colour, 0.3)) | more


def curve_figure(
    heights: Array, name: str, curve: CountCurve | None, point: tuple[float, float] | None = None
) -> go.Figure:
    """Return a chart of the area that is AP; and for one class, its curve and any (recall, precision) ``point``."""
    x, y = _outline(heights)
    traces = [_filled(x, y, name, style.AP, hoverinfo="skip")]
    hover = "Precision %{y:.4f}<br>Recall %{x:.4f}<extra></extra>"
    if curve is None:
        traces.append(style.line(x, y, "Mean over classes", style.AP, hovertemplate=hover))
    elif curve.total_positives:
        rows = drawn_rows(curve, 60)
        line = style.line(curve.recall[rows], curve.precision[rows], "Curve", style.AP)
        line |= {"customdata": curve.thresholds[rows], "hovertemplate": "Confidence %{customdata:.4g}<br>" + hover}
        if len(curve.tp) <= 60:
            line |= {"mode": "lines+markers", "marker": {"size": 6}}
        traces.append(line)
    if point:
        traces.append(style.marker(*point, "This box"))
    return _curve_chart(traces, 310)


def overlay_figure(heights: Mapping[str, Array]) -> go.Figure:
    """Return a chart with a line for each detector, from its heights at ``RECALLS``."""
    traces = []
    for place, (name, values) in enumerate(zip(chart_names(heights, 28), heights.values(), strict=True)):
        x, y = _outline(values)
        traces.append(style.line(x, y, name, *style.nth(place)))
    return _curve_chart(traces, 340)


def credit_figure(names: Sequence[str], heights: Sequence[Array]) -> go.Figure:
    """Return a chart of two protocols' areas: what both credit, and what only one does."""
    x, *tops = _outline(*heights)
    shared = np.minimum(*tops)
    quiet = {"hoverinfo": "skip"}
    traces = [_filled(x, shared, "Both", style.NEUTRAL, **quiet)]
    for name, top, colour, shape in zip(names, tops, (style.AP, style.NEGATIVE), ("\\", "/"), strict=True):
        pattern = {"shape": shape, "fgcolor": colour, "bgcolor": style.faded(colour, 0.2), "size": 7, "solidity": 0.2}
        # "tonexty" fills down to the trace before, so the shared top is drawn again, unseen.
        traces.append(style.line(x, shared, "", style.NEUTRAL, width=0, showlegend=False) | quiet)
        traces.append(_filled(x, top, f"Only {name}", colour, "tonexty", fillpattern=pattern, **quiet))
    return _curve_chart(traces, 360)


def class_figure(aps: pd.Series, chosen: str, title: str) -> go.Figure:
    """Return a chart with a bar for each class, in which ``chosen`` stands out. ``aps`` is by class, best first."""
    rows = spread(len(aps), _MOST_CLASSES)
    classes = aps.index[rows].tolist()
    names = chart_names(classes, 16)
    values = aps.to_numpy()[rows]
    place = classes.index(chosen) if chosen in classes else None
    columns = {
        "type": "bar",
        "x": rows + 1,
        "y": values,
        "marker": {"color": highlighted(len(rows), place)},
        "unselected": {"marker": {"opacity": 1}},
        "customdata": [list(row) for row in zip(rows.tolist(), names, map(ap_text, values), strict=True)],
        "hovertemplate": "%{customdata[1]}<br>AP %{customdata[2]}<extra></extra>",
    }
    feet = columns | {"type": "scatter", "mode": "markers", "y": np.zeros_like(values), "cliponaxis": False}
    bar_gap = 0.2
    if len(rows) <= 12:
        columns |= {"text": list(map(ap_text, values)), "textposition": "outside", "cliponaxis": False}
        bar_gap = 0.55
    traces = [columns]
    # A class with an AP of 0 has no bar to click, and it is the one that most needs a look.
    if len(rows) <= 100 and not values.all():
        traces.append(feet)
    if len(rows) > _MOST_NAMED_CLASSES:
        x = style.axis("Classes, best first")
    else:
        x = style.axis("", tickvals=rows + 1, ticktext=names, tickfont={"size": 11})
    return style.chart(traces, x, style.unit_axis(title, 0), 310, showlegend=False, bargap=bar_gap)


def bridge_figure(steps: Sequence[BridgeStep], end: str) -> go.Figure:
    """Return a waterfall: a bar for the first mAP, one for each change, and one for the last mAP, named ``end``."""
    values = np.nan_to_num([step.map for step in steps])
    changes = np.diff(values)
    names = [*(step.title for step in steps), end]
    texts = [ap_text(values[0])]
    colours = [style.AP]
    for change in changes:
        text = signed_text(change) if change else "no change"
        colour = style.POSITIVE if change > 0 else style.NEGATIVE
        texts.append(text)
        colours.append(colour)
    texts.append(ap_text(values[-1]))
    colours.append(style.AP)
    lengths = np.array([values[0], *np.abs(changes), values[-1]])
    bases = [0, *np.minimum(values[:-1], values[1:]), 0]
    waterfall = bars(names, lengths, texts, colours, base=bases)

    # A thin line runs from each bar to the next, at the mAP that they share.
    rows = np.repeat(np.arange(len(names)), 2)[1:-1]
    thread = style.line(np.repeat(values, 2), rows, "", style.NEUTRAL, width=1, hoverinfo="skip")
    x = style.axis("mAP", range=[0, 1.35 * values.max() + 0.01], nticks=6)
    return style.chart([thread, waterfall], x, named_rows(names), 360, showlegend=False, bargap=0.3)
