"""Figures that stand alone on a slide or in a paper. Matplotlib draws them, so no browser is needed."""

from __future__ import annotations

import html
import io
import textwrap
import threading
import warnings
from functools import cache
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
_EAST_ASIAN_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Noto Sans JP", "Noto Sans KR", "Source Han Sans SC"),
    *("WenQuanYi Zen Hei", "WenQuanYi Micro Hei", "Droid Sans Fallback", "IPAGothic", "NanumGothic"),  # Linux
    *("PingFang SC", "Hiragino Sans GB", "Hiragino Sans", "Apple SD Gothic Neo", "Arial Unicode MS"),  # macOS
    *("Microsoft YaHei", "Microsoft JhengHei", "Yu Gothic", "Malgun Gothic"),  # Windows
)
_lock = threading.Lock()
"""Matplotlib's settings are global."""


def titled(figure: go.Figure, title: str, subtitle: str) -> go.Figure:
    """Give a figure a title, a subtitle and the look of one that stands alone, and return it."""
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
    """Return the shaded band between two curves. Without a name, it is not in the legend."""
    fill: style.Trace = {
        "fill": "toself",
        "fillcolor": style.faded(colour, 0.2),
        "hoverinfo": "skip",
        "showlegend": bool(name),
    }
    return style.line(np.append(x, x[::-1]), np.append(low, high[::-1]), name, colour, width=0, **fill)


def image_format(path: Path) -> str:
    """Return svg or png, by a path's suffix. Refuse any other."""
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise InputError(f"A figure is written as SVG or PNG, so end {path.name} with .svg or .png.")
    return suffix


def _colour(text: str) -> str | tuple[float, ...]:
    """Return one of Plotly's colours as Matplotlib takes it."""
    if not text.startswith("rgba"):
        return text
    *shades, opacity = map(float, text[5:-1].split(","))
    return *(shade / 255 for shade in shades), opacity


def _draw(axes: Any, trace: Any) -> Any:
    """Draw one of Plotly's traces on Matplotlib's axes, and return the artist that stands for it in the legend."""
    x = np.asarray(trace.x, float)
    y = np.asarray(trace.y, float)
    line = trace.line
    if trace.fill == "toself":
        return axes.fill(x, y, color=_colour(trace.fillcolor), linewidth=0)[0]
    if trace.fill:
        axes.plot(x, y, color=_colour(line.color or trace.fillcolor), linewidth=line.width or 0)
        return axes.fill_between(x, y, color=_colour(trace.fillcolor), linewidth=0)
    if trace.mode == "markers":
        marker = trace.marker
        shape = "D" if marker.symbol else "o"
        ring_width = 2.5 if marker.line.color else 0
        ring = {"markeredgecolor": marker.line.color, "markeredgewidth": ring_width}
        return axes.plot(x, y, shape, color=_colour(marker.color), markersize=0.8 * marker.size, clip_on=False, **ring)[
            0
        ]
    dashes = _DASHES.get(line.dash, "-")
    return axes.plot(x, y, color=_colour(line.color), linestyle=dashes, linewidth=1.1 * line.width)[0]


def _wrapped(subtitle: str, width: int) -> str:
    """Return the subtitle in lines of this width, which end between two of its parts where they can."""
    first, *rest = subtitle.split(" · ")
    lines = [first]
    for part in rest:
        joined = f"{lines[-1]} · {part}"
        if len(joined) <= width:
            lines[-1] = joined
        else:
            lines.append(part)
    return "\n".join(textwrap.fill(line, width) for line in lines)


@cache
def _east_asian_fonts() -> list[str]:
    """Return the machine's fonts for Chinese, Japanese and Korean. Matplotlib tries each for a glyph that it lacks."""
    from matplotlib.font_manager import fontManager

    installed = {font.name for font in fontManager.ttflist}
    return [name for name in _EAST_ASIAN_FONTS if name in installed]


def image(figure: go.Figure, form: str) -> bytes:
    """Return a titled figure as a file, in the ``form`` svg or png."""
    import matplotlib
    from matplotlib.figure import Figure

    layout = figure.layout
    title = html.unescape(layout.title.text)
    subtitle = html.unescape(layout.title.subtitle.text)
    metadata = {"Date": None} if form == "svg" else None  # so that the same figure is always the same file
    buffer = io.BytesIO()
    settings: Any = _SETTINGS | {"font.family": ["sans-serif", *_east_asian_fonts()]}
    with _lock, matplotlib.rc_context(settings), warnings.catch_warnings(action="ignore"):  # of glyphs that it lacks
        sheet = Figure((9, 6.2), layout="constrained")
        axes = sheet.subplots()
        artists = []
        names = []
        for trace in figure.data:
            artist = _draw(axes, trace)
            if trace.showlegend is not False:
                artists.append(artist)
                names.append(html.unescape(trace.name))
        axes.set(xlabel=layout.xaxis.title.text, xlim=layout.xaxis.range)
        axes.set(ylabel=layout.yaxis.title.text, ylim=layout.yaxis.range)
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        sheet.suptitle(textwrap.fill(title, 52), x=0.02, ha="left", size=19, weight="bold")
        axes.set_title(_wrapped(subtitle, 78), loc="left", size=13.5)
        if names:
            widest = max(map(len, names)) + 5
            columns = max(1, min(len(names), 64 // widest))  # about 64 characters fit across
            sheet.legend(artists, names, loc="outside lower center", ncols=columns, frameon=False, fontsize=13.5)
        sheet.savefig(buffer, format=form, dpi=200, metadata=metadata)
    return buffer.getvalue()
