"""One colour for each concept. They are safe for colour-blind readers, and show on light and dark."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from ..core.lazy_import import go

AP = "#2a86c9"
POSITIVE = "#009e73"
NEGATIVE = "#e08a00"
THRESHOLD = "#cc4f9c"
PRECISION = "#8a6fd1"
RECALL = POSITIVE
HIT_RATE = "#d55e00"
NEUTRAL = "#8793a0"
SERIES = (AP, NEGATIVE, POSITIVE, THRESHOLD, PRECISION, HIT_RATE, "#56b4e9", NEUTRAL)
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")

Trace = dict[str, Any]
"""A trace or an axis, as Plotly takes it."""


def faded(colour: str, opacity: float) -> str:
    """Return a colour such as "#2a86c9" with an opacity from 0 to 1."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def line(
    x: ArrayLike, y: ArrayLike, name: str, colour: str, dash: str = "solid", width: float = 2, **more: object
) -> Trace:
    """Return the trace of a line. ``more`` adds to it."""
    style = {"color": colour, "dash": dash, "width": width}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": name, "line": style, **more}


def nth(place: int) -> tuple[str, str]:
    """Return the colour and the dash of one line among several."""
    return SERIES[place % len(SERIES)], DASHES[place % len(DASHES)]


def guide(x: ArrayLike, y: ArrayLike, name: str, colour: str = NEUTRAL) -> Trace:
    """Return a dotted line to compare with."""
    return line(x, y, name, colour, "dot", 1.5, hoverinfo="skip")


def marker(x: float, y: float, name: str = "Threshold") -> Trace:
    """Return the ring that marks one point of a curve."""
    ring = {"size": 15, "color": faded(THRESHOLD, 0.3), "line": {"color": THRESHOLD, "width": 3}}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [x],
        "y": [y],
        "name": name,
        "marker": ring,
        "meta": "threshold",  # the live threshold finds the trace by this
        "hoverinfo": "skip",
        "cliponaxis": False,
    }


def axis(title: str, **more: object) -> Trace:
    """Return an axis with this title. ``more`` adds to it."""
    return {"title": {"text": title, "standoff": 16}, "automargin": True, "zeroline": False, **more}


def unit_axis(title: str, margin: float = 0.02) -> Trace:
    """Return an axis from 0 to 1, with a little room at the ends."""
    return axis(title, range=[-margin, 1 + max(margin, 0.03)], tick0=0, dtick=0.2)


def chart(traces: Sequence[Trace], x: Trace, y: Trace, height: int = 380, **more: object) -> go.Figure:
    """Return a figure of these traces and axes, in the shared layout. ``more`` adds to that."""
    layout = {
        "xaxis": x,
        "yaxis": y,
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 28, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "traceorder": "normal"},
        "hovermode": "closest",
        "dragmode": False,  # so that a finger on a chart scrolls the page; the toolbar still zooms
    }
    return go.Figure(list(traces), layout | more)
