"""The curve as Python callers get it: the released part of the core's, with its table and its plot."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..core import curve
from ..core.arrays import ROUNDING, Array, check_lengths, numbers, run_ends
from ..core.conventions import CONVENTIONS, Counting
from ..core.curve import OperatingPoint
from ..core.errors import InputError, check_choice
from ..core.lazy_import import go, pd
from ..core.memo import memoize
from ..core.series import Series
from ..core.text import amount, ap_text, counted
from ..present import style
from ..present.blocks import Block, Paragraph, TableBlock
from ..present.result import Result
from .data import Scores
from .working import worked_table


@dataclass(frozen=True, eq=False, repr=False)
class Curve(Result):
    """Thresholds from strictest to loosest, with the true and false positives let in so far.

    Parameters
    ----------
    thresholds : ndarray of shape (n_thresholds,)
        The scores at which the curve has a point.
    tp, fp : ndarray of shape (n_thresholds,)
        The true and false positives at or beyond each threshold.
    total_positives : float
        All positives, with any that no threshold lets in.
    grid : {"exact", "matlab", "float"}, default="exact"
        Whether the recall levels of ``voc07`` and ``coco101`` are exact, or the floats of the original code.
    lower_is_better : bool, default=False
        Whether a threshold lets in the scores below it.
    source : None
        Unused, since a curve plots and reports from its own counts.

    Examples
    --------
    >>> counted = Curve.from_counts(score=[0.9, 0.2], positives=[3, 1], negatives=[1, 5])
    >>> counted.at(0.5).precision, round(counted.ap("step"), 4)
    (0.75, 0.6625)
    """

    thresholds: Array
    tp: Array
    fp: Array
    total_positives: float
    grid: str = "exact"
    lower_is_better: bool = False

    @classmethod
    def from_counts(cls, score: ArrayLike, positives: ArrayLike, negatives: ArrayLike) -> Curve:
        """The curve of a counts table, such as ``score_counts`` makes. Its rows may be in any order."""
        scores = numbers(score, "score").astype(float)
        tp = numbers(positives, "positives").astype(float)
        fp = numbers(negatives, "negatives").astype(float)
        check_lengths(score=scores, positives=tp, negatives=fp)
        if any(((counts < 0) | (counts >= 2**53) | (counts != np.floor(counts))).any() for counts in (tp, fp)):
            raise InputError("positives and negatives must be whole numbers, 0 or more.")
        order = np.argsort(-scores)
        order = order[(tp + fp)[order] > 0]
        ends = run_ends(scores[order])
        cumulative_tp = tp[order].astype(np.int64).cumsum()[ends]
        cumulative_fp = fp[order].astype(np.int64).cumsum()[ends]
        return cls(thresholds=scores[order][ends], tp=cumulative_tp, fp=cumulative_fp, total_positives=int(tp.sum()))

    @cached_property
    def _core(self) -> curve.CountCurve:
        return curve.CountCurve(
            self.thresholds,
            self.tp,
            self.fp,
            self.total_positives,
            grid=self.grid,
            lower_is_better=self.lower_is_better,
        )

    @property
    def precision(self) -> Array:
        return self._core.precision

    @property
    def recall(self) -> Array:
        return self._core.recall

    def ap(self, convention: str = "step") -> float:
        """Average precision under one convention; NaN without positives."""
        return self._core.ap(convention)

    def at(self, threshold: float) -> OperatingPoint:
        """The outcomes when every score at or beyond ``threshold`` is predicted positive."""
        return self._core.at(threshold)

    def table(self, convention: str = "step") -> pd.DataFrame:
        """The worked table: the start point, then one row for each threshold, with its share of AP."""
        return worked_table(self._core, convention)

    def plot(self, convention: str = "step", *, threshold: float | None = None, band: bool = False) -> go.Figure:
        """A Plotly figure that shades the area which ``convention`` sums, or with ``band`` the 95% interval."""
        from .figures.curve import area_figure
        from .summary.base import ScoreSettings
        from .summary.model import ModelSummary

        check_choice(convention, CONVENTIONS, "convention")
        scores, counting = scores_of(self)
        if not (self.total_positives and len(self.tp)):
            return area_figure(self._core, convention)
        figure = ModelSummary(scores, ScoreSettings(convention, counting, explained=False)).standalone_figure(band)
        if threshold is not None:
            point = self.at(threshold)
            figure.add_trace(style.marker(point.recall, np.nan_to_num(point.precision, nan=1)))
        return figure

    def _numbers(self) -> dict[str, float]:
        return {f"ap_{key}": self.ap(key) for key in CONVENTIONS}

    def _blocks(self) -> Iterator[Block]:
        yield Paragraph(
            f"A curve of {counted(len(self.tp), 'threshold')}, with {amount(self.total_positives, 'positives')}."
        )
        yield TableBlock(
            "aps", [{"Convention": c.title, "AP": ap_text(self.ap(key))} for key, c in CONVENTIONS.items()]
        )


@memoize()
def scores_of(curve: Curve) -> tuple[Scores, Counting]:
    """Turn a curve back into weighted rows, as a counts table has them, with the counting that gives the same curve.

    Each threshold becomes two rows: one weighs the positives that it lets in, and the other the negatives.
    """
    weight = np.column_stack([np.diff(curve.tp, prepend=0), np.diff(curve.fp, prepend=0)]).ravel()
    positive = np.tile([True, False], len(curve.tp))
    has_unscored_positives = curve.total_positives > weight[positive].sum() * (1 + ROUNDING)
    total = curve.total_positives if has_unscored_positives else None
    is_whole = not (weight % 1).any()
    weight_type = np.int64 if is_whole else float
    # A threshold repeats only where ties were broken, and the order of the rows then keeps them so.
    has_order = len(run_ends(curve.thresholds)) < len(curve.tp)
    ties = "order" if has_order else "group"
    series = Series(
        name="score",
        positive=positive,
        score=curve.thresholds.repeat(2),
        weight=weight.astype(weight_type),
        total_positives=total,
        lower_is_better=curve.lower_is_better,
        counted=is_whole and not has_order,
    )
    return Scores("Scores", (series,)), Counting(ties, curve.grid)
