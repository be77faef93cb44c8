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
    ticks = {"tickvals": list(range(len(names))), "ticktext": names}
    return style.axis("", **ticks, range=[len(names) - 0.5, -0.5], showgrid=False)


def highlighted(count: int, chosen: int | None) -> list[str]:
    return [style.AP if chosen in (None, row) else style.faded(style.AP, 0.45) for row in range(count)]


def value_figure(values: Mapping[str, float], title: str, chosen: int | None = None, signed: bool = False) -> go.Figure:
    """A named bar for each value."""
    names, amounts = chart_names(values, 28), np.nan_to_num(list(values.values()))
    texts = list(map(signed_text if signed else ap_text, values.values()))
    colours = np.where(amounts < 0, style.NEGATIVE, highlighted(len(names), chosen)).tolist()
    low, high = min(amounts.min(initial=0), 0), max(amounts.max(initial=0), 1e-4)
    room = 0.45 * (high - low)
    x = style.axis(title, range=[low - room * (low < 0), high + room], nticks=5)
    return style.chart([bars(names, amounts, texts, colours)], x, named_rows(names), 32 * len(names) + 95, bargap=0.25)
