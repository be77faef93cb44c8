"""Precision-recall curves."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from ...core.arrays import Array, previous
from ...core.conventions import CONVENTIONS
from ...core.curve import CountCurve, OperatingPoint
from ...core.errors import check_choice
from ...core.lazy_import import go
from ...present import style
from ...present.escaping import chart_names
from ...present.style import Trace
from .thinning import drawn_rises, drawn_rows

# How many strips of recall a long curve is thinned to: in a small figure, and in a full one.
_COARSE = 30
_FINE = 100
_FEW = 60
"""Up to this many, points get dots and the pieces of the area get outlines."""
_HOVER = (
    "Threshold %{customdata[0]:.7~g}<br>Precision %{customdata[5]:.4f}<br>Recall %{customdata[6]:.4f}<br>"
    "TP %{customdata[1]:,.2~f} · FP %{customdata[2]:,.2~f} · FN %{customdata[3]:,.2~f} · TN %{customdata[4]:,.2~f}"
    "<extra></extra>"
)


def _pieces(curve: CountCurve, convention: str, strips: int, upto: int) -> tuple[Array, Array, Array, Array]:
    """The left and right edge of each piece of the area, and its height at both."""
    recall_steps = curve.recall_steps
    levels = CONVENTIONS[convention].levels
    terms = CONVENTIONS[convention].terms(recall_steps, curve.grid)
    reached = np.searchsorted(curve.rise_rows, upto)
    if terms.rise is not None:  # each sample is a bar 1/levels wide, so that their areas add up to the mean
        shown = terms.rise < reached if upto < len(curve.tp) else slice(None)
        middle = np.linspace(0, 1, levels)[shown]
        height = terms.height[shown]
        return middle - 0.5 / levels, middle + 0.5 / levels, height, height
    kept = drawn_rises(curve, strips)
    kept = kept[kept < reached]
    right = recall_steps.tp[kept] / recall_steps.total
    left = previous(right)
    if convention == "trapezoid":
        start = recall_steps.precision_before[kept]
        end = recall_steps.precision[kept]
    else:
        start = terms.height[kept]
        end = terms.height[kept]
    merged = np.diff(kept, prepend=-1) > 1
    if merged.any():  # a piece that stands for several has their area
        area = np.diff(np.cumsum(terms.weight * terms.height)[kept], prepend=0) / terms.divisor
        mean_height = area[merged] / (right - left)[merged]
        start[merged] = mean_height
        end[merged] = mean_height
    return left, right, start, end


def _area(curve: CountCurve, convention: str, strips: int, upto: int) -> list[Trace]:
    """The traces of the shaded area, and of the sampled levels if they are few."""
    left, right, start, end = _pieces(curve, convention, strips, upto)
    levels = CONVENTIONS[convention].levels
    floor = np.zeros(len(left))
    outlined = len(left) <= _FEW
    if outlined or levels:
        x = np.column_stack((left, left, right, right)).ravel()
        y = np.column_stack((floor, start, end, floor)).ravel()
    else:
        x = np.concatenate((left[:1], np.column_stack((left, right)).ravel(), right[-1:]))
        y = np.concatenate(([0], np.column_stack((start, end)).ravel(), [0]))
    edge = style.faded(style.AP, 0.4)
    fill = {"fill": "toself", "fillcolor": style.faded(style.AP, 0.25), "hoverinfo": "skip"}
    width = 1 if outlined else 0
    traces = [style.line(x, y, "Area = AP", edge, width=width, **fill)]
    if 0 < levels <= _FEW:
        hover = "At recall %{x:.1f} the envelope is %{y:.4f}<extra></extra>"
        size = 5 if strips == _COARSE else 10
        samples = style.line((left + right) / 2, end, f"{levels} samples", style.AP, hovertemplate=hover)
        traces.append(
            samples
            | {
                "mode": "markers",
                "marker": {"symbol": "diamond", "size": size, "color": style.AP},
            }
        )
    return traces


def _steady(curve: CountCurve, rows: Array) -> Array:
    """Without a long curve's first few alerts, if a false one among them swings precision across the chart."""
    steady = (curve.tp[rows] + curve.fp[rows] >= 10) | (curve.recall[rows] >= 0.05)
    if len(curve.tp) > _FEW and steady.sum() > 1 and curve.fp[rows[~steady]].any():
        return rows[steady]
    return rows


def _points(
    curve: CountCurve, rows: Array, name: str, colour: str, dash: str = "solid", from_top: bool = False
) -> Trace:
    """The line through these rows of the curve.

    A whole curve starts level with its first point, since precision is undefined before anything is flagged.
    """
    recall = curve.recall[rows]
    precision = curve.precision[rows]
    if from_top or not len(rows):
        start = (0, 1)
    elif rows[0] == 0:
        start = (0, precision[0])
    else:
        start = (recall[0], precision[0])
    return style.line(np.append(start[0], recall), np.append(start[1], precision), name, colour, dash)


def _with_counts(curve: CountCurve, rows: Array) -> Trace:
    """A line's hover text and dots. The line's start is no threshold, so it tells of the first one."""
    rows = np.append(rows[:1], rows)
    tp = curve.tp[rows]
    fp = curve.fp[rows]
    counts = (curve.thresholds[rows], tp, fp, curve.total_positives - tp, curve.negatives - fp)
    details = np.column_stack((*counts, curve.precision[rows], curve.recall[rows])).astype(float)
    if len(curve.tp) <= _FEW:
        dots = {"mode": "lines+markers", "marker": {"size": 6}}
    else:
        dots = {}
    if not len(rows):
        return {"hoverinfo": "skip", **dots}
    return {"customdata": details, "hovertemplate": _HOVER, **dots}


def _curve_over_area(curve: CountCurve, convention: str | None, upto: int, small: bool) -> list[Trace]:
    """The traces of the area, if there is a convention, and then the line of the first ``upto`` thresholds."""
    strips = _COARSE if small else _FINE
    traces: list[Trace] = []
    if convention:
        traces += _area(curve, convention, strips, upto)
    rows = drawn_rows(curve, strips)
    rows = rows[rows < upto - 1]
    if upto:
        rows = np.append(rows, upto - 1)
    if upto == len(curve.tp) and convention != "trapezoid":
        rows = _steady(curve, rows)
    line = _points(curve, rows, "Curve", style.AP, from_top=convention == "trapezoid")
    if small:
        return [*traces, line | {"line_width": 1.5, "hoverinfo": "skip"}]
    return [*traces, line | _with_counts(curve, rows)]


def area_figure(
    curve: CountCurve,
    convention: str | None,
    point: OperatingPoint | None = None,
    *,
    chance: float | None = None,
    upto: int | None = None,
    small: bool = False,
    height: int = 380,
) -> go.Figure:
    """The curve over the area that ``convention`` sums. ``upto`` draws only that many thresholds."""
    if upto is None:
        upto = len(curve.tp)
    traces: list[Trace] = []
    if convention is not None:
        check_choice(convention, CONVENTIONS, "convention")
    if curve.total_positives:
        traces += _curve_over_area(curve, convention, upto, small)
        if chance is not None:
            traces.append(style.guide([0, 1], [chance, chance], "Guessing"))
        if point is not None:
            precision = 1 if math.isnan(point.precision) else point.precision
            traces.append(style.marker(point.recall, precision))
    x = style.unit_axis("Recall", 0.05)
    y = style.unit_axis("Precision", 0)
    if small:
        ticks = {"dtick": 0.5}
        margin = {"l": 5, "r": 5, "t": 5, "b": 5}
        return style.chart(traces, x | ticks, y | ticks, 190, showlegend=False, margin=margin)
    x["title"]["text"] = "Recall: positives found"
    y["title"]["text"] = "Precision: alerts that are right"
    return style.chart(traces, x, y, height)


def _named_curve(name: str, curve: CountCurve, strips: int, colour: str, dash: str = "solid") -> Trace:
    hover = f"{name}<br>Precision %{{y:.4f}}<br>Recall %{{x:.4f}}<extra></extra>"
    rows = _steady(curve, drawn_rows(curve, strips))
    return _points(curve, rows, name=name, colour=colour, dash=dash) | {"hovertemplate": hover}


def highlight_figure(curves: Mapping[str, CountCurve], chosen: str, others: str) -> go.Figure:
    """One curve over grey ones, which the legend calls ``others``."""
    names = dict(zip(curves, chart_names(curves, 28), strict=True))
    drawn = [name for name, curve in curves.items() if curve.total_positives and name != chosen]
    grey = {"line": {"color": style.faded(style.NEUTRAL, 0.55), "width": 1}, "name": others, "legendgroup": others}
    traces = [
        _named_curve(names[name], curves[name], 15, style.NEUTRAL) | grey | {"showlegend": name == drawn[0]}
        for name in drawn
    ]
    if curves[chosen].total_positives:
        traces.append(_named_curve(names[chosen], curves[chosen], 50, style.AP) | {"line_width": 3, "legendrank": 1})
    return style.chart(traces, style.unit_axis("Recall"), style.unit_axis("Precision", 0), showlegend=True)


def overlay_figure(curves: Mapping[str, CountCurve], points: Mapping[str, OperatingPoint] | None = None) -> go.Figure:
    """Several curves, each in its own colour and dash."""
    traces = []
    strips = 50 if len(curves) <= 10 else 15
    for index, (name, curve) in enumerate(zip(chart_names(curves, 28), curves.values(), strict=True)):
        if curve.total_positives:
            traces.append(_named_curve(name, curve, strips, *style.nth(index)))
    for index, point in enumerate((points or {}).values()):
        traces.append(style.marker(point.recall, point.precision) | {"showlegend": index == 0})
    legend = min(sum(len(name) > 16 for name in curves), 10) * 12  # a long name takes a line of its own
    return style.chart(
        traces,
        style.unit_axis("Recall"),
        style.unit_axis("Precision", 0),
        380 + legend,
        showlegend=True,
    )
