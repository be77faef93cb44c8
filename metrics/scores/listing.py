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
from ..tables.table import unique_names
from .data import Scores
from .segments import levels

CELLS = {
    "mistakes": "Mistakes",
    "fp": "False alarms",
    "fn": "Misses",
    "tp": "Found",
    "tn": "Left alone",
    "mended": "Mended",
    "broken": "Broken",
    "confused": "Confused",
}
_OUTCOMES = np.array(["left alone", "false alarm", "miss", "found"])


class ThresholdedScores(NamedTuple):
    series: Series
    threshold: float

    @property
    def wrong(self) -> Array:
        return self.series.flagged(self.threshold) != self.series.positive


def marked(cut: ThresholdedScores, cell: str, baseline: ThresholdedScores | None) -> Array:
    series, wrong = cut.series, cut.wrong
    if series.counted:
        raise InputError("A list of mistakes needs rows, and a counts table has none. Load the rows themselves.")
    if baseline and cell in ("mended", "broken"):
        return (wrong != baseline.wrong) & (wrong == (cell == "broken"))
    if cell in ("fp", "fn", "tp", "tn"):
        return (wrong == (cell in ("fp", "fn"))) & (series.positive == (cell in ("fn", "tp")))
    return wrong


@memoize(keep=3)
def cell_rows(series: Series, threshold: float, cell: str, baseline: ThresholdedScores | None) -> Array:
    """The most confident first: the furthest from the threshold."""
    rows = np.flatnonzero(marked(ThresholdedScores(series, threshold), cell, baseline))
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
def tops(scores: Scores) -> TopClasses:
    """A row with several classes is right if the best score is for any, and is otherwise the best-scored of them."""
    rows = len(scores.series[0].score)
    places, best = np.full((2, rows), -1), np.full((2, rows), -np.inf)
    for place, series in enumerate(scores.series):
        better = ((series.merit > best) | (places < 0)) & [series.positive, np.ones(rows, bool)]
        places, best = np.where(better, place, places), np.where(better, series.merit, best)
    return TopClasses(places[0], np.where((best[0] == best[1]) & (places[0] >= 0), places[0], places[1]), best[1])


def holding(series: Series, rows: Array, text: str, columns: Sequence[str]) -> Array:
    """Those of the rows that have this text in their id or in one of the columns, in any letter case."""
    if not (text := text.strip()):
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
    level = levels(column)
    return (column.spellings.str.to_lowercase().rank("dense").to_numpy() / 1 if level is None else level)[column.codes]


def sorted_by(series: Series, rows: Array, column: str, descending: bool) -> Array:
    """By a column, with rows that lack a number last; or, without one, as they are."""
    if column not in series.columns.whole:
        return rows[::-1] if descending else rows
    ranks = series.columns.own(_ranks(series.columns.whole[column]))[rows]
    return rows[np.argsort(-ranks if descending else ranks, kind="stable")]


def rows_table(
    cut: ThresholdedScores, rows: Array, columns: Sequence[str], more: Sequence[tuple[str, Array]] = ()
) -> pd.DataFrame:
    """Each row's id, outcome and score; then ``more``, and the user's columns."""
    series, own = cut.series, cut.series.columns.take(rows)
    outcome = _OUTCOMES[2 * series.positive[rows] + series.flagged(cut.threshold)[rows]]
    ids, texts = pl.Series(series.row_names(rows), dtype=pl.String), [(name, own.text(name)) for name in columns]
    title = next((name for name, text in texts[:1] if len(rows) and text.equals(ids)), None)
    parts = [(title or ("Row" if series.ids is None else series.ids.name.title()), ids.to_numpy())]
    parts += [("Outcome", outcome), ("Score", series.score[rows]), *more]
    parts += [] if series.weight is None else [("Weight", series.weight[rows])]
    parts += [(name, text.to_numpy()) for name, text in texts if name != title]
    return pd.DataFrame(dict(zip(unique_names(name for name, _ in parts), (part for _, part in parts), strict=True)))
