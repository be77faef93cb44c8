"""Other views of a curve: its measures against the threshold, and ROC."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Array, spread
from ...core.curve import CountCurve, OperatingPoint
from ...core.lazy_import import go
from ...present import style
from .thinning import drawn_rows


def _rows(curve: CountCurve) -> Array:
    """Rows that a threshold can select, dense both where recall moves and where it does not."""
    stops = curve.stops
    return stops[np.union1d(spread(len(stops), 200), np.searchsorted(stops, drawn_rows(curve, 50)))]


def measures_figure(curve: CountCurve, point: OperatingPoint, beta: float) -> go.Figure:
    """Precision, recall and F-beta against the threshold, with a line at the point's."""
    rows = _rows(curve)
    rows = rows[np.isfinite(curve.thresholds[rows])]
    tp = curve.tp[rows]
    fp = curve.fp[rows]
    f_beta = (1 + beta**2) * tp / (tp + fp + beta**2 * curve.total_positives)
    traces = [
        style.line(curve.thresholds[rows], values, name, colour, dash=dash, hovertemplate="%{y:.4f}", line_shape="hv")
        for name, values, colour, dash in (
            ("Precision", curve.precision[rows], style.PRECISION, "solid"),
            ("Recall", curve.recall[rows], style.RECALL, "dash"),
            (f"F{beta:g}", f_beta, style.NEUTRAL, "dot"),
        )
    ]
    if np.isfinite(point.threshold):
        traces.append(style.line([point.threshold] * 2, [0, 1], "Threshold", style.THRESHOLD, hoverinfo="skip"))
    return style.chart(traces, style.axis("Threshold"), style.unit_axis("Value", 0), hovermode="x unified")


def roc_figure(curve: CountCurve, point: OperatingPoint) -> go.Figure:
    """The ROC curve, with the point marked. The curve must have negatives."""
    rows = np.union1d(_rows(curve), drawn_rows(curve, 50))
    negatives = curve.negatives
    hover = "False positive rate %{x:.4f}<br>Recall %{y:.4f}<extra></extra>"
    x = np.append(0, curve.fp[rows] / negatives)
    y = np.append(0, curve.recall[rows])
    traces = [
        style.line(x, y, "ROC curve", style.RECALL, fill="tozeroy", fillcolor=style.faded(style.RECALL, 0.12))
        | {"hovertemplate": hover},
        style.guide([0, 1], [0, 1], "Guessing"),
        style.marker(point.fp / negatives, point.recall),
    ]
    return style.chart(traces, style.unit_axis("False positive rate"), style.unit_axis("Recall", 0))


def crowd_figure(point: OperatingPoint, names: Sequence[str]) -> go.Figure:
    """10,000 rows, one small square each. ``names`` are those of TP, FN, FP and TN."""
    counts = [round(count) for count in (point.tp, point.fn, point.fp)]
    counts.append(10_000 - sum(counts))
    colours = (style.POSITIVE, style.THRESHOLD, style.NEGATIVE, style.faded(style.NEUTRAL, 0.25))
    squares = {
        "type": "heatmap",
        "z": np.repeat(np.arange(4, dtype=np.int8), counts).reshape(200, 50).T,
        "zmin": 0,
        "zmax": 3,
        "colorscale": [[place / 3, colour] for place, colour in enumerate(colours)],
        "showscale": False,
        "hoverinfo": "skip",
    }
    # These lie outside the axes, and serve only for the legend.
    keys = (
        style.line([0], [-9], f"{count:,} {name}", colour, width=10)
        for name, count, colour in zip(names, counts, colours, strict=True)
    )
    x = {"visible": False, "range": [-0.5, 199.5]}
    y = {"visible": False, "range": [49.5, -0.5]}
    return style.chart([squares, *keys], x, y, 150, margin={"l": 0, "r": 0, "t": 28, "b": 0})
