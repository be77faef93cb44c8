"""Figures that stand alone on a slide or in a paper. Matplotlib draws them, so no browser is needed."""

from __future__ import annotations

import html
import io
import textwrap
import threading
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError
from ..core.lazy_import import go
from . import style
from .escaping import chart_text

FORMATS = ("svg", "png")
_DASHES = {"dash": "--", "dot": ":", "dashdot": "-.", "longdash": (0, (8, 3))}
_SETTINGS: Any = {"font.size": 15, "svg.fonttype": "none", "svg.hashsalt": "ap", "text.parse_math": False}
_lock = threading.Lock()
"""Matplotlib's settings are global."""


def titled(figure: go.Figure, title: str, subtitle: str) -> go.Figure:
    heading = {
        "text": chart_text(title, 90),
        "subtitle": {"text": chart_text(subtitle, 200)},
        "x": 0.02,
        "font_size": 22,
    }
    legend = {"y": -0.2, "yanchor": "top"}
    look = {"height": 560, "font_size": 15, "margin": {"t": 90}, "showlegend": True, "template": "plotly_white"}
    return figure.update_layout(title=heading, legend=legend, **look)


def band(x: Array, low: Array, high: Array, colour: str = style.AP, name: str = "95% band") -> style.Trace:
    fill: style.Trace = {
        "fill": "toself",
        "fillcolor": style.faded(colour, 0.2),
        "hoverinfo": "skip",
        "showlegend": bool(name),
    }
    return style.line(np.append(x, x[::-1]), np.append(low, high[::-1]), name, colour, width=0, **fill)


def image_format(path: Path) -> str:
    if (suffix := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise InputError(f"A figure is written as SVG or PNG, so end {path.name} with .svg or .png.")
    return suffix


def _colour(text: str) -> str | tuple[float, ...]:
    if not text.startswith("rgba"):
        return text
    *shades, opacity = map(float, text[5:-1].split(","))
    return *(shade / 255 for shade in shades), opacity


def _draw(axes: Any, trace: Any) -> Any:
    x, y, line = np.asarray(trace.x, float), np.asarray(trace.y, float), trace.line
    if trace.fill == "toself":
        return axes.fill(x, y, color=_colour(trace.fillcolor), linewidth=0)[0]
    if trace.fill:
        axes.plot(x, y, color=_colour(line.color or trace.fillcolor), linewidth=line.width or 0)
        return axes.fill_between(x, y, color=_colour(trace.fillcolor), linewidth=0)
    if trace.mode == "markers":
        ring = {"markeredgecolor": trace.marker.line.color, "markeredgewidth": 2.5 if trace.marker.line.color else 0}
        shape, size = "D" if trace.marker.symbol else "o", 0.8 * trace.marker.size
        return axes.plot(x, y, shape, color=_colour(trace.marker.color), markersize=size, clip_on=False, **ring)[0]
    return axes.plot(
        x, y, color=_colour(line.color), linestyle=_DASHES.get(line.dash, "-"), linewidth=1.1 * line.width
    )[0]


def _wrapped(subtitle: str, width: int) -> str:
    """A line ends between two of its parts, where it can."""
    first, *rest = subtitle.split(" · ")
    lines = [first]
    for part in rest:
        if len(joined := f"{lines[-1]} · {part}") <= width:
            lines[-1] = joined
        else:
            lines.append(part)
    return "\n".join(textwrap.fill(line, width) for line in lines)


def image(figure: go.Figure, form: str) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    layout, buffer = figure.layout, io.BytesIO()
    with _lock, matplotlib.rc_context(_SETTINGS), warnings.catch_warnings(action="ignore"):  # of glyphs that it lacks
        sheet = Figure((9, 6.2), layout="constrained")
        axes = sheet.subplots()
        drawn = [(_draw(axes, trace), trace) for trace in figure.data]
        named = [(artist, html.unescape(trace.name)) for artist, trace in drawn if trace.showlegend is not False]
        for axis, own in ((layout.xaxis, "x"), (layout.yaxis, "y")):
            axes.set(**{f"{own}label": axis.title.text, f"{own}lim": axis.range})
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        sheet.suptitle(textwrap.fill(html.unescape(layout.title.text), 52), x=0.02, ha="left", size=19, weight="bold")
        axes.set_title(_wrapped(html.unescape(layout.title.subtitle.text), 78), loc="left", size=13.5)
        if named:
            columns = max(1, min(len(named), 64 // max(len(name) + 5 for _, name in named)))
            sheet.legend(
                *zip(*named, strict=True), loc="outside lower center", ncols=columns, frameon=False, fontsize=13.5
            )
        sheet.savefig(buffer, format=form, dpi=200, metadata={"Date": None} if form == "svg" else None)
    return buffer.getvalue()
