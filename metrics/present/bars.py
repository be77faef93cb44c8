"""Named bars. Each one's first custom datum is its row."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ..core.arrays import Array
from ..core.lazy_import import go
from ..core.text import ap_text, signed_text
from . import style
from .escaping import chart_names
from .style import Trace


def bars(names: Sequence[str], values: Array, texts: Sequence[str], colours: Sequence[str], **more: object) -> Trace:
    """Return a horizontal bar for each name, with its text beside it. ``more`` adds to the trace."""
    return {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": list(range(len(names))),
        "text": texts,
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": colours},
        "unselected": {"marker": {"opacity": 1}},
        "customdata": [[row, name] for row, name in enumerate(names)],
        "hovertemplate": "%{customdata[1]}: %{text}<extra></extra>",
        **more,
    }


def named_rows(names: Sequence[str]) -> Trace:
    """Return the axis that names each row of a chart, the first at the top."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": names}
    return style.axis("", **ticks, range=[len(names) - 0.5, -0.5], showgrid=False)


def highlighted(count: int, chosen: int | None) -> list[str]:
    """Return a colour for each of ``count`` bars. If one is chosen, the others fade."""
    if chosen is None:
        return [style.AP] * count
    faded = style.faded(style.AP, 0.45)
    return [style.AP if row == chosen else faded for row in range(count)]


def value_figure(values: Mapping[str, float], title: str, chosen: int | None = None, signed: bool = False) -> go.Figure:
    """Return a chart with a named bar for each value. The row ``chosen`` stands out."""
    names = chart_names(values, 28)
    amounts = np.nan_to_num(list(values.values()))
    as_text = signed_text if signed else ap_text
    texts = [as_text(value) for value in values.values()]
    colours = np.where(amounts < 0, style.NEGATIVE, highlighted(len(names), chosen)).tolist()
    low = amounts.min(initial=0)
    high = max(amounts.max(initial=0), 1e-4)
    room_for_text = 0.45 * (high - low)
    if low < 0:
        low -= room_for_text
    x = style.axis(title, range=[low, high + room_for_text], nticks=5)
    trace = bars(names, amounts, texts=texts, colours=colours)
    return style.chart([trace], x, named_rows(names), height=32 * len(names) + 95, bargap=0.25)
