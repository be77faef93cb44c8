"""The rows behind a count: finding, searching and sorting them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..core.columns import UserColumn
from ..core.errors import InputError
from ..core.lazy_import import pd
from ..core.memo import memoize
from ..core.series import Series
from ..tables.segments import levels
from ..tables.table import unique_names
from .data import Scores

CELLS = {
    "mistakes": "Mistakes",
    "fp": "False alarms",
    "fn": "Misses",
    "tp": "Found",
    "tn": "Left alone",
    "mended": "Fixed",
    "broken": "Broken",
    "confused": "Confused",
}
_OUTCOMES = np.array(["left alone", "false alarm", "miss", "found"])


class ThresholdedScores(NamedTuple):
    """A series, with the threshold at which its rows are flagged."""

    series: Series
    threshold: float

    @property
    def wrong(self) -> Array:
        return self.series.flagged(self.threshold) != self.series.positive


def outcome_mask(cut: ThresholdedScores, cell: str, baseline: ThresholdedScores | None) -> Array:
    """A mask of the rows that have this outcome, which is a key of ``CELLS``."""
    series = cut.series
    wrong = cut.wrong
    if series.counted:
        raise InputError("A list of mistakes needs rows, and a counts table has none. Load the rows themselves.")
    if baseline and cell == "mended":
        return baseline.wrong & ~wrong
    if baseline and cell == "broken":
        return wrong & ~baseline.wrong
    if cell in ("fp", "fn", "tp", "tn"):
        is_a_mistake = cell in ("fp", "fn")
        is_positive = cell in ("fn", "tp")
        return (wrong == is_a_mistake) & (series.positive == is_positive)
    return wrong


@memoize(keep=3)
def cell_rows(series: Series, threshold: float, cell: str, baseline: ThresholdedScores | None) -> Array:
    """The indices of the rows with this outcome, the most confident first: the furthest from the threshold."""
    rows = np.flatnonzero(outcome_mask(ThresholdedScores(series, threshold), cell, baseline))
    score = series.score[rows].astype(float)
    finite = score[np.isfinite(score)]
    with np.errstate(over="ignore"):
        distance = np.abs(score - np.clip(threshold, finite.min(initial=0), finite.max(initial=0)))
    return rows[np.argsort(-distance, kind="stable")]


class TopClasses(NamedTuple):
    """For each row of several classes: its true class, or -1; the class with the best score; and that score."""

    actual: Array
    said: Array
    merit: Array


@memoize()
def top_classes(scores: Scores) -> TopClasses:
    """Each row's true class and best-scored class.

    A row with several classes is right if the best score is for any, and is otherwise the best-scored of them.
    """
    rows = len(scores.series[0].score)
    # Two searches run at once: [0] among the row's true classes, and [1] among all the classes.
    places = np.full((2, rows), -1)
    best = np.full((2, rows), -np.inf)
    for place, series in enumerate(scores.series):
        is_eligible = [series.positive, np.ones(rows, bool)]
        better = ((series.merit > best) | (places < 0)) & is_eligible
        places = np.where(better, place, places)
        best = np.where(better, series.merit, best)
    actual = places[0]
    true_class_is_best = (best[0] == best[1]) & (actual >= 0)
    return TopClasses(actual=actual, said=np.where(true_class_is_best, actual, places[1]), merit=best[1])


def rows_containing(series: Series, rows: Array, text: str, columns: Sequence[str]) -> Array:
    """Those of the rows that have this text in their id or in one of the columns, in any letter case."""
    text = text.strip()
    if not text:
        return rows
    found = np.zeros(len(rows), bool)
    if series.ids is not None:
        found |= _contains(series.ids.gather(rows).cast(pl.String), text)
    for name in columns:
        found |= series.columns.own(_holding(series.columns.whole[name], text))[rows]
    return rows[found]


def _contains(texts: pl.Series, text: str) -> Array:
    return texts.str.contains(f"(?i){pl.escape_regex(text[:200])}").to_numpy()


@memoize(keep=1)
def _holding(column: UserColumn, text: str) -> Array:
    return _contains(column.spellings, text)[column.codes]


@memoize()
def _ranks(column: UserColumn) -> Array:
    """For each row, a number to sort by: its number or date, or else its text's place in the alphabet."""
    level = levels(column)
    if level is None:
        level = column.spellings.str.to_lowercase().rank("dense").to_numpy().astype(float)
    return level[column.codes]


def sorted_by(series: Series, rows: Array, column: str, descending: bool) -> Array:
    """The rows sorted by a column, with those that lack a number last; or, without a column, as they are."""
    if column not in series.columns.whole:
        return rows[::-1] if descending else rows
    ranks = series.columns.own(_ranks(series.columns.whole[column]))[rows]
    if descending:
        ranks = -ranks
    return rows[np.argsort(ranks, kind="stable")]


def rows_table(
    cut: ThresholdedScores, rows: Array, columns: Sequence[str], more: Sequence[tuple[str, Array]] = ()
) -> pd.DataFrame:
    """Each row's id, outcome and score; then ``more``, and the user's columns."""
    series = cut.series
    own = series.columns.take(rows)
    outcome = _OUTCOMES[2 * series.positive[rows] + series.flagged(cut.threshold)[rows]]
    ids = pl.Series(series.row_names(rows), dtype=pl.String)
    texts = [(name, own.text(name)) for name in columns]
    id_column = None
    if texts and len(rows) and texts[0][1].equals(ids):  # the first column holds the ids, and is not shown twice
        id_column = texts[0][0]
    usual_title = "Row" if series.ids is None else series.ids.name.title()

    parts = [(id_column or usual_title, ids.to_numpy()), ("Outcome", outcome), ("Score", series.score[rows]), *more]
    if series.weight is not None:
        parts.append(("Weight", series.weight[rows]))
    parts += [(name, text.to_numpy()) for name, text in texts if name != id_column]
    titles = unique_names(name for name, _ in parts)
    return pd.DataFrame({title: values for title, (_, values) in zip(titles, parts, strict=True)})
