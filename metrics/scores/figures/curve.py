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

_COARSE, _FINE = 30, 100
_FEW = 60
"""Up to this many, points get dots and the pieces of the area get outlines."""
_HOVER = (
    "Threshold %{customdata[0]:.7~g}<br>Precision %{customdata[5]:.4f}<br>Recall %{customdata[6]:.4f}<br>"
    "TP %{customdata[1]:,.2~f} · FP %{customdata[2]:,.2~f} · FN %{customdata[3]:,.2~f} · TN %{customdata[4]:,.2~f}"
    "<extra></extra>"
)


def _pieces(curve: CountCurve, convention: str, strips: int, upto: int) -> tuple[Array, Array, Array, Array]:
    """The left and right edge of each piece of the area, and its height at both."""
    recall_steps, levels = curve.recall_steps, CONVENTIONS[convention].levels
    terms, reached = CONVENTIONS[convention].terms(recall_steps, curve.grid), np.searchsorted(curve.rise_rows, upto)
    if terms.rise is not None:  # each sample is a bar 1/levels wide, so that their areas add up to the mean
        shown = terms.rise < reached if upto < len(curve.tp) else slice(None)
        middle, height = np.linspace(0, 1, levels)[shown], terms.height[shown]
        return middle - 0.5 / levels, middle + 0.5 / levels, height, height
    kept = drawn_rises(curve, strips)
    kept = kept[kept < reached]
    right = recall_steps.tp[kept] / recall_steps.total
    left, start, end = previous(right), terms.height[kept], terms.height[kept]
    if convention == "trapezoid":
        start, end = recall_steps.precision_before[kept], recall_steps.precision[kept]
    if (merged := np.diff(kept, prepend=-1) > 1).any():  # a piece that stands for several has their area
        area = np.diff(np.cumsum(terms.weight * terms.height)[kept], prepend=0) / terms.divisor
        start[merged] = end[merged] = area[merged] / (right - left)[merged]
    return left, right, start, end


def _area(curve: CountCurve, convention: str, strips: int, upto: int) -> list[Trace]:
    left, right, start, end = _pieces(curve, convention, strips, upto)
    levels, floor = CONVENTIONS[convention].levels, np.zeros(len(left))
    outlined = len(left) <= _FEW
    if outlined or levels:
        x, y = np.column_stack((left, left, right, right)).ravel(), np.column_stack((floor, start, end, floor)).ravel()
    else:
        x = np.concatenate((left[:1], np.column_stack((left, right)).ravel(), right[-1:]))
        y = np.concatenate(([0], np.column_stack((start, end)).ravel(), [0]))
    edge = style.faded(style.AP, 0.4)
    fill = {"fill": "toself", "fillcolor": style.faded(style.AP, 0.25), "hoverinfo": "skip"}
    traces = [style.line(x, y, "Area = AP", edge, width=1 if outlined else 0, **fill)]
    if 0 < levels <= _FEW:
        hover = "At recall %{x:.1f} the envelope is %{y:.4f}<extra></extra>"
        samples = style.line((left + right) / 2, end, f"{levels} samples", style.AP, hovertemplate=hover)
        traces.append(
            samples
            | {
                "mode": "markers",
                "marker": {"symbol": "diamond", "size": 5 if strips == _COARSE else 10, "color": style.AP},
            }
        )
    return traces


def _steady(curve: CountCurve, rows: Array) -> Array:
    """Without a long curve's first few alerts, if a false one among them swings precision across the chart."""
    steady = (curve.tp[rows] + curve.fp[rows] >= 10) | (curve.recall[rows] >= 0.05)
    return rows[steady] if len(curve.tp) > _FEW and steady.sum() > 1 and curve.fp[rows[~steady]].any() else rows


def _points(
    curve: CountCurve, rows: Array, name: str, colour: str, dash: str = "solid", from_top: bool = False
) -> Trace:
    """A whole curve starts level with its first point, since precision is undefined before anything is flagged."""
    recall, precision = curve.recall[rows], curve.precision[rows]
    x, y = (0, 1) if from_top or not len(rows) else (recall[0] if rows[0] else 0, precision[0])
    return style.line(np.append(x, recall), np.append(y, precision), name, colour, dash)


def _with_counts(curve: CountCurve, rows: Array) -> Trace:
    """The line's start is no threshold, so it tells of the first one."""
    rows = np.append(rows[:1], rows)
    tp, fp = curve.tp[rows], curve.fp[rows]
    counts = (curve.thresholds[rows], tp, fp, curve.total_positives - tp, curve.negatives - fp)
    details = np.column_stack((*counts, curve.precision[rows], curve.recall[rows])).astype(float)
    dots = {"mode": "lines+markers", "marker": {"size": 6}} if len(curve.tp) <= _FEW else {}
    return {"customdata": details, "hovertemplate": _HOVER, **dots} if len(rows) else {"hoverinfo": "skip", **dots}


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
    strips, upto = _COARSE if small else _FINE, len(curve.tp) if upto is None else upto
    traces: list[Trace] = []
    if convention is not None:
        check_choice(convention, CONVENTIONS, "convention")
    if curve.total_positives:
        rows = drawn_rows(curve, strips)
        rows = np.append(rows[rows < upto - 1], [upto - 1] if upto else []).astype(np.intp)
        traces += _area(curve, convention, strips, upto) if convention else []
        rows = _steady(curve, rows) if upto == len(curve.tp) and convention != "trapezoid" else rows
        line = _points(curve, rows, "Curve", style.AP, from_top=convention == "trapezoid")
        traces.append(line | ({"line_width": 1.5, "hoverinfo": "skip"} if small else _with_counts(curve, rows)))
        if chance is not None:
            traces.append(style.guide([0, 1], [chance, chance], "Guessing"))
        if point is not None:
            traces.append(style.marker(point.recall, 1 if math.isnan(point.precision) else point.precision))
    x, y = style.unit_axis("Recall", 0.05), style.unit_axis("Precision", 0)
    if small:
        ticks, margin = {"dtick": 0.5}, {"l": 5, "r": 5, "t": 5, "b": 5}
        return style.chart(traces, x | ticks, y | ticks, 190, showlegend=False, margin=margin)
    x["title"]["text"], y["title"]["text"] = "Recall: positives found", "Precision: alerts that are right"
    return style.chart(traces, x, y, height)


def _named_curve(name: str, curve: CountCurve, strips: int, colour: str, dash: str = "solid") -> Trace:
    hover = f"{name}<br>Precision %{{y:.4f}}<br>Recall %{{x:.4f}}<extra></extra>"
    return _points(curve, _steady(curve, drawn_rows(curve, strips)), name, colour, dash) | {"hovertemplate": hover}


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
    for index, (name, curve) in enumerate(zip(chart_names(curves, 28), curves.values(), strict=True)):
        if curve.total_positives:
            traces.append(_named_curve(name, curve, 50 if len(curves) <= 10 else 15, *style.nth(index)))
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
