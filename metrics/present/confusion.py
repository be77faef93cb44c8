"""Which classes are taken for which, as a chart whose cells can be clicked."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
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
_MOST_CHARTED = 10
"""Classes, apart from any that is asked for."""


def count_pairs(actual: Array, said: Array) -> pd.DataFrame:
    """Return each pair of classes, ``actual`` and ``said``, with its ``count``. The commonest is first."""
    return pd.DataFrame({"actual": actual, "said": said}).value_counts().reset_index()


@dataclass(frozen=True, eq=False)
class ConfusionChart:
    """A confusion matrix of the most confused classes, with one cell chosen."""

    counts: pd.DataFrame
    """As ``count_pairs`` returns them."""
    classes: Sequence[str]
    cell: tuple[str, str]
    """The one that was asked for, by its classes' names."""
    describe: Callable[[str, str, int], str]
    """From the true class, the one that was said, and the count. No class has an empty name."""
    said_title: str
    none_title: str = "(none)"

    def _name(self, label: int) -> str:
        return "" if label == NONE else self.classes[label]

    def _titles(self, labels: Iterable[int]) -> list[str]:
        return [self._name(label) or self.none_title for label in labels]

    @cached_property
    def _every_cell(self) -> pd.DataFrame:
        """The commonest confusion between two classes first, then the other mistakes, then what is right."""
        cells = self.counts
        is_right = cells["actual"] == cells["said"]
        lacks_a_class = (cells[["actual", "said"]] == NONE).any(axis=1)
        return cells.iloc[np.lexsort((cells["said"], cells["actual"], -cells["count"], lacks_a_class, is_right))]

    @cached_property
    def _labels(self) -> list[int]:
        """Every class: those of the commonest confusions first, and then those of the most mistakes."""
        cells = self._every_cell
        confusions = cells.head(_MOST_CHARTED // 3)
        mistakes = cells[cells["actual"] != cells["said"]].nlargest(200, "count")
        ordered = pd.concat([confusions, mistakes, cells])
        return list(pd.unique(ordered[["actual", "said"]].to_numpy().ravel()).tolist())

    @cached_property
    def _charted(self) -> list[int]:
        """The classes of the chart in alphabetical order, and then any ``NONE``."""
        labels = [label for label in self._labels if label != NONE]
        shown = labels[:_MOST_CHARTED] + [label for label in labels[_MOST_CHARTED:] if self._name(label) in self.cell]
        shown.sort(key=lambda label: self._name(label).casefold())
        if NONE in self._labels:
            shown.append(NONE)
        return shown

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Those of the chart, with their classes' ``names`` and their ``words``."""
        place = {label: row for row, label in enumerate(self._charted)}
        cells = self._every_cell
        cells = cells[cells["actual"].isin(place) & cells["said"].isin(place)].reset_index(drop=True)
        names = list(zip(map(self._name, cells["actual"]), map(self._name, cells["said"]), strict=True))
        words = [self.describe(*pair, count) for pair, count in zip(names, cells["count"], strict=True)]
        return cells.assign(row=cells["actual"].map(place), column=cells["said"].map(place), names=names, words=words)

    @property
    def chosen(self) -> int:
        """The row of ``cells`` that was asked for, or else the first."""
        names = self.cells["names"].tolist()
        return names.index(self.cell) if self.cell in names else 0

    @property
    def words(self) -> str:
        """The chart's caption."""
        words = "Right answers lie on the diagonal."
        if len(self._labels) > len(self._charted):
            class_count = len(set(self._labels) - {NONE})
            words += f" Of {class_count:,} classes, the most confused are shown."
        return words

    def table(self) -> pd.DataFrame:
        """Return every cell, charted or not."""
        cells = self._every_cell
        actual = self._titles(cells["actual"])
        said = self._titles(cells["said"])
        return pd.DataFrame({"Ground truth": actual, "Predicted": said, "Count": cells["count"].to_numpy()})

    def figure(self) -> go.Figure:
        """Return the chart. Its cells are square markers, since a heat map cannot be clicked.

        Each one's first custom datum is its row of ``cells``.
        """
        cells = self.cells
        names = self._titles(self._charted)
        count = cells["count"].to_numpy()
        colours = _colours(count, is_right=(cells["row"] == cells["column"]).to_numpy())
        edges = {"color": style.AP, "width": np.where(np.arange(len(cells)) == self.chosen, 3, 0)}
        size = 34 if len(names) < 8 else 24
        markers = {
            "type": "scatter",
            "mode": "markers+text",
            "x": cells["column"],
            "y": cells["row"],
            "text": [_short_count(one) for one in count],
            "textfont": {"size": 11},
            "marker": {"symbol": "square", "size": size, "color": colours, "line": edges},
            "unselected": {"marker": {"opacity": 1}},
            "customdata": [[row, chart_text(words, 120)] for row, words in enumerate(cells["words"])],
            "hovertemplate": "%{customdata[1]}<extra></extra>",
        }
        rows = named_rows(chart_names(names, 14)) | {"showgrid": True}
        y = rows | {"title": {"text": "Ground truth", "standoff": 18}}
        x = rows | {
            "title": {"text": self.said_title, "standoff": 6},
            "range": [-0.5, len(names) - 0.5],
            "tickangle": -45,
        }
        return style.chart([markers], x, y, height=max(340, 30 * len(names) + 130))


def _colours(count: Array, is_right: Array) -> list[str]:
    """Return each cell's colour. Mistakes are shaded against the largest mistake, or they would hardly show."""
    largest = np.where(is_right, count.max(initial=1), count[~is_right].max(initial=1))
    opacities = 0.15 + 0.5 * np.sqrt(count / largest)
    hues = np.where(is_right, style.POSITIVE, style.NEGATIVE).tolist()
    return [style.faded(hue, opacity) for hue, opacity in zip(hues, opacities, strict=True)]


def _short_count(count: int) -> str:
    return str(count) if count < 1000 else f"{count / 1000:.0f}k"
