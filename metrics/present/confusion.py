"""Which classes are taken for which, as a chart whose squares can be clicked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Array
from ..core.lazy_import import go, pd
from . import style
from .bars import named_rows
from .escaping import chart_names, chart_text

NONE = -1
"""No class."""
_CLASSES = 10


def count_pairs(actual: Array, said: Array) -> pd.DataFrame:
    """``actual``, ``said`` and ``count``, commonest first."""
    return pd.DataFrame({"actual": actual, "said": said}).value_counts().reset_index()


@dataclass(frozen=True, eq=False)
class ConfusionChart:
    counts: pd.DataFrame
    classes: Sequence[str]
    cell: tuple[str, str]
    """The one that was asked for, by its classes' names."""
    describe: Callable[[str, str, int], str]
    """From the true class, the one that was said, and the count. No class has an empty name."""
    said_title: str
    none_title: str = "(none)"

    def _name(self, label: int) -> str:
        return "" if label == NONE else self.classes[label]

    @cached_property
    def _every_cell(self) -> pd.DataFrame:
        """The commonest confusion between two classes first, then the other mistakes, then what is right."""
        cells = self.counts
        right, classless = cells["actual"] == cells["said"], (cells[["actual", "said"]] == NONE).any(axis=1)
        return cells.iloc[np.lexsort((cells["said"], cells["actual"], -cells["count"], classless, right))]

    @cached_property
    def _labels(self) -> list[int]:
        """Those of the commonest confusions first, and then those of the most mistakes."""
        cells = self._every_cell
        ordered = [cells.head(_CLASSES // 3), cells[cells["actual"] != cells["said"]].nlargest(200, "count"), cells]
        return list(pd.unique(pd.concat(ordered)[["actual", "said"]].to_numpy().ravel()).tolist())

    @cached_property
    def _charted(self) -> list[int]:
        labels = [label for label in self._labels if label != NONE]
        shown = labels[:_CLASSES] + [label for label in labels[_CLASSES:] if self._name(label) in self.cell]
        return sorted(shown, key=lambda label: self._name(label).casefold()) + ([NONE] if NONE in self._labels else [])

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Those of the chart, with their classes' ``names`` and their ``words``."""
        place, cells = {label: row for row, label in enumerate(self._charted)}, self._every_cell
        cells = cells[cells["actual"].isin(place) & cells["said"].isin(place)].reset_index(drop=True)
        names = list(zip(map(self._name, cells["actual"]), map(self._name, cells["said"]), strict=True))
        words = [self.describe(*pair, count) for pair, count in zip(names, cells["count"], strict=True)]
        return cells.assign(row=cells["actual"].map(place), column=cells["said"].map(place), names=names, words=words)

    @property
    def chosen(self) -> int:
        names = self.cells["names"].tolist()
        return names.index(self.cell) if self.cell in names else 0

    @property
    def words(self) -> str:
        every, is_cut = len(set(self._labels) - {NONE}), len(self._labels) > len(self._charted)
        return "Right answers lie on the diagonal." + (
            f" Of {every:,} classes, the most confused are shown." if is_cut else ""
        )

    def table(self) -> pd.DataFrame:
        cells = self._every_cell
        actual, said = ([self._name(label) or self.none_title for label in cells[side]] for side in ("actual", "said"))
        return pd.DataFrame({"Truth": actual, "Taken for": said, "Count": cells["count"].to_numpy()})

    def figure(self) -> go.Figure:
        """Squares, since a heat map cannot be clicked. Each one's first custom datum is its row of ``cells``."""
        cells, chosen = self.cells, self.chosen
        names = [self._name(label) or self.none_title for label in self._charted]
        right, count = (cells["row"] == cells["column"]).to_numpy(), cells["count"].to_numpy()
        strength = 0.15 + 0.5 * np.sqrt(count / np.where(right, count.max(initial=1), count[~right].max(initial=1)))
        colours = [
            style.faded(style.POSITIVE if ok else style.NEGATIVE, s) for ok, s in zip(right, strength, strict=True)
        ]
        edges = {"color": style.AP, "width": 3 * (np.arange(len(cells)) == chosen)}
        squares = {
            "type": "scatter",
            "mode": "markers+text",
            "x": cells["column"],
            "y": cells["row"],
            "text": [str(one) if one < 1000 else f"{one / 1000:.0f}k" for one in count],
            "textfont": {"size": 11},
            "marker": {"symbol": "square", "size": 34 if len(names) < 8 else 24, "color": colours, "line": edges},
            "unselected": {"marker": {"opacity": 1}},
            "customdata": [[row, chart_text(words, 120)] for row, words in enumerate(cells["words"])],
            "hovertemplate": "%{customdata[1]}<extra></extra>",
        }
        rows = named_rows(chart_names(names, 14)) | {"showgrid": True}
        y = rows | {"title": {"text": "The truth", "standoff": 18}}
        x = rows | {
            "title": {"text": self.said_title, "standoff": 6},
            "range": [-0.5, len(names) - 0.5],
            "tickangle": -45,
        }
        return style.chart([squares], x, y, max(340, 30 * len(names) + 130))
