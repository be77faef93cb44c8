"""One model's scores for one yes-or-no question, and the counting that turns them into a curve."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from .arrays import ROUNDING, Array, previous, run_ends
from .columns import UserColumns
from .conventions import GRIDS, TIES, USUAL, Counting, RecallSteps
from .curve import CountCurve, OperatingPoint
from .errors import InputError, check_choice
from .lazy_import import pl
from .memo import memoize
from .notes import Fix, Option
from .text import quoted

_LARGE = 1_000_000


@dataclass(frozen=True, eq=False)
class Series:
    """One ranking's rows. ``positive`` (boolean), ``score`` and any ``weight`` have shape (rows,)."""

    name: str
    positive: Array
    score: Array
    weight: Array | None = None
    total_positives: float | None = None
    """All positives, with those that have no row, such as objects that a detector missed."""
    lower_is_better: bool = False
    counted: bool = False
    """From a counts table: each weight is a number of rows."""
    ids: pl.Series | None = None
    """What the user knows each row by: its id, or its line. The series' name says which."""
    columns: UserColumns = field(default_factory=UserColumns)
    unit: str = ""
    """The column that names what was sampled, such as a customer, if that is not the row."""
    table_rows: Array | None = None
    """While files are being read: which rows of its table these are, if not all."""

    def __post_init__(self) -> None:
        with np.errstate(over="ignore"):
            if self.weight is not None and self.weight.sum() > 1e300:
                raise InputError(f"The weights of {quoted(self.name)} are too large to add up. Scale them down.")
        total = self.total_positives
        if total is None:
            return
        if not total < 2**53:
            raise InputError(
                f"The total of positives is {total:g}. It must be below {2**53:,}.", Option.TOTAL_POSITIVES
            )
        if total < self.found * (1 - ROUNDING):
            raise InputError(
                f"The total of positives is {total:.15g}, but {quoted(self.name)} already holds {self.found:.15g}. "
                "The total counts every positive, found or missed.",
                Option.TOTAL_POSITIVES,
            )

    @cached_property
    def found(self) -> float:
        """The positives that have a row, by weight."""
        if self.weight is None:
            return int(np.count_nonzero(self.positive))
        return self.weight[self.positive].sum().item()

    @property
    def positives(self) -> float:
        """All positives, by weight, found or missed."""
        if self.total_positives is None:
            return self.found
        return self.total_positives

    @cached_property
    def rows(self) -> int:
        """The number of rows, or of those that a counts table stands for."""
        if self.counted and self.weight is not None:
            return int(self.weight.sum())
        return len(self.score)

    @cached_property
    def negatives(self) -> float:
        if self.weight is None:
            return self.rows - self.found
        return self.weight[~self.positive].sum().item()

    @cached_property
    def positive_rows(self) -> int:
        """How much evidence there is about positives, which weights and a unit's further rows do not add to."""
        if self.units is not None:
            if self.weight is None:
                counts = self.positive
            else:
                counts = self.positive & (self.weight > 0)
            return len(np.unique(self.units[counts]))
        if self.weight is None or self.counted:
            return int(self.positives)
        return int(np.count_nonzero(self.positive & (self.weight > 0)))

    @property
    def evidence(self) -> str:
        """What ``positive_rows`` counts."""
        return "groups with positives" if self.unit else "positives"

    @cached_property
    def units(self) -> Array | None:
        """Each row's unit, numbered from 0 without gaps. A row that names none is a unit of its own."""
        if not self.unit:
            return None
        column = self.columns.whole[self.unit]
        codes = self.columns.own(column.codes)
        empty = column.spellings.index_of("")
        if empty is not None:
            codes = np.where(codes == empty, len(column.spellings) + np.arange(len(codes)), codes)
        is_used = np.bincount(codes) > 0
        return (np.cumsum(is_used) - 1)[codes]

    @property
    def drawn(self) -> str:
        """What a resample draws."""
        return f"the rows in groups by {quoted(self.unit)}" if self.unit else "rows"

    @property
    def chance(self) -> float:
        """The non-interpolated AP of giving every row the same score."""
        if not self.positives:
            return float("nan")
        if not self.found:
            return self.found
        precision = self.found / (self.found + self.negatives)
        return precision * self.found / self.positives

    @property
    def merit(self) -> Array:
        """The scores, turned so that higher is better."""
        return -self.score if self.lower_is_better else self.score

    def take(self, rows: Array, name: str | None = None, total_positives: float | None = None) -> Series:
        """The rows at these indices."""
        if name is None:
            name = self.name
        weight = None if self.weight is None else self.weight[rows]
        ids = None if self.ids is None else self.ids.gather(rows)
        return replace(
            self,
            name=name,
            positive=self.positive[rows],
            score=self.score[rows],
            weight=weight,
            total_positives=total_positives,
            ids=ids,
            columns=self.columns.take(rows),
            table_rows=None,
        )

    def flagged(self, threshold: float) -> Array:
        """Which rows are predicted positive at this threshold."""
        level = np.float64(threshold)  # a plain float would be rounded to the scores' own type
        if self.lower_is_better:
            return self.score <= level
        return self.score >= level

    @memoize(keep=2)
    def outcomes(self, threshold: float) -> OperatingPoint:
        """The four outcomes at this threshold, as the curve has them, but without a sort."""
        flagged = self.flagged(threshold)
        tp = self.amount(flagged & self.positive)
        fp = self.amount(flagged & ~self.positive)
        tn = self.amount(~(flagged | self.positive))
        return OperatingPoint(threshold, tp=tp, fp=fp, fn=self.positives - tp, tn=tn)

    def amount(self, rows: Array) -> float:
        """The number of rows that the mask marks, or their weight."""
        if self.weight is None:
            return int(np.count_nonzero(rows))
        return self.weight[rows].sum().item()

    def row_names(self, rows: Array) -> list[str]:
        """The ids of the rows at these indices, or else their numbers from 1."""
        if self.ids is None:
            return [str(number) for number in rows + 1]
        return [str(name) for name in self.ids.gather(rows)]

    def ranked(self, ties: str = "group") -> Array:
        """The indices of the rows that carry weight, best score first."""
        order = np.argsort(self.merit)[::-1]
        if ties != "group":  # a second sort, of plain numbers, is quicker than one stable sort of the rows
            score = self.score[order]
            place = np.append(0, np.cumsum(score[1:] != score[:-1]))[: len(order)]  # among the distinct scores
            if ties != "order":
                comes_second = self.positive[order] ^ (ties == "best")
                place = 2 * place + comes_second
            # Each key sorts by place and then by row, and the remainder gives the row back.
            order = np.sort(place * len(order) + order) % max(len(order), 1)
        if self.weight is None:
            return order
        return order[self.weight[order] > 0]

    def curve(self, counting: Counting = USUAL) -> CountCurve:
        """The cumulative counts at each threshold. It is cached, whether or not ``counting`` is given."""
        return self._curve(counting)

    @memoize(keep=3)
    def _curve(self, counting: Counting) -> CountCurve:
        if counting.grid == USUAL.grid:
            return self._count(counting.ties)
        return replace(self._curve(Counting(counting.ties)), grid=counting.grid)

    def recall_steps(self, ties: str = "group") -> RecallSteps:
        """What AP needs of the curve. Without weights, it mostly follows from sorting the bare values."""
        self.check_ties(ties)
        if self.weight is not None:
            return self._count(ties).recall_steps
        tied = self._grouped_rises()
        if ties == "group":
            return tied
        if ties == "order" and (tied.fp > tied.fp_before).any():  # a positive and a negative share a score
            return self._count(ties).recall_steps
        # Each positive is a rise of its own, after all the negatives that are tied with it or before them all.
        fp_of_group = tied.fp if ties == "worst" else tied.fp_before
        fp = fp_of_group.repeat(tied.gain)
        return RecallSteps(tp=np.arange(1, len(fp) + 1), fp=fp, fp_before=fp, total=tied.total)

    def every_ap(self, counting: Counting = USUAL) -> dict[str, float]:
        """AP under each convention's key."""
        return self._aps_by_grid(counting.ties)[counting.grid]

    @memoize()
    def _aps_by_grid(self, ties: str) -> dict[str, dict[str, float]]:
        recall_steps = self.recall_steps(ties)
        return {grid: recall_steps.every_ap(grid) for grid in GRIDS}

    def check_ties(self, ties: str) -> None:
        """Raises an error unless this tie rule exists, and can be applied to these rows."""
        check_choice(ties, TIES, "tie rule")
        if self.counted and ties != "group":
            raise InputError(
                "A tie order needs rows, and a counts table has none.", Fix("Keep ties grouped", Option.TIES)
            )

    def _grouped_rises(self) -> RecallSteps:
        """The rises of unweighted rows, with tied scores as one threshold.

        The distinct scores of the positives are the thresholds, and the negatives are counted above each. The slow
        twin is ``points`` in tests/reference.py.
        """
        merit = self.merit
        hits = np.sort(merit.compress(self.positive))
        first = previous(run_ends(hits) + 1)  # where each distinct score starts
        count = partial(_false_positives, hits[first])
        if len(merit) < _LARGE:
            fp, fp_before = count(merit, self.positive)
        else:  # counts add up, so each half of the rows can be sorted by a thread of its own
            with ThreadPoolExecutor(2) as pool:
                one, other = pool.map(count, np.array_split(merit, 2), np.array_split(self.positive, 2))
            fp = one[0] + other[0]
            fp_before = one[1] + other[1]
        # The scores were sorted upwards, and a curve runs from the highest down.
        return RecallSteps(tp=len(hits) - first[::-1], fp=fp[::-1], fp_before=fp_before[::-1], total=self.positives)

    def _count(self, ties: str) -> CountCurve:
        self.check_ties(ties)
        if ties == "group" and self.weight is None:
            thresholds, tp, fp = self._count_values()
        else:
            thresholds, tp, fp = self._count_rows(ties)
        total = self.positives
        has_missed = total > self.found * (1 + ROUNDING)
        if len(tp) and not has_missed:
            total = tp[-1].item()  # the running sum's own end, so that recall reaches exactly 1
        thresholds = thresholds.astype(np.float64, copy=False)
        return CountCurve(thresholds, tp=tp, fp=fp, total_positives=total, lower_is_better=self.lower_is_better)

    def _count_values(self) -> tuple[Array, Array, Array]:
        """What ``_count_rows`` gives for grouped ties and no weights. Sorting values is several times quicker."""
        merit = self.merit
        ordered = np.sort(merit)[::-1]
        ends = run_ends(ordered)
        levels = ordered[ends]
        places = np.searchsorted(levels[::-1], np.sort(merit.compress(self.positive)))
        tp = np.bincount(places, minlength=len(levels))[::-1].cumsum()
        thresholds = -levels if self.lower_is_better else levels
        return thresholds, tp, ends + 1 - tp

    def _count_rows(self, ties: str) -> tuple[Array, Array, Array]:
        """The thresholds, and the true and false positives so far at each."""
        order = self.ranked(ties)
        score = self.score[order]
        positive = self.positive[order]
        weight = 1 if self.weight is None else self.weight[order]
        ends = run_ends(score) if ties == "group" else slice(None)
        return score[ends], np.cumsum(weight * positive)[ends], np.cumsum(weight * ~positive)[ends]


def _false_positives(levels: Array, merit: Array, positive: Array) -> tuple[Array, Array]:
    """How many negatives are at or above each of the rising levels, and how many strictly above."""
    negatives = merit[~positive]
    if not len(negatives):
        none = np.zeros(len(levels), np.intp)
        return none, none
    negatives.sort()
    below = np.searchsorted(negatives, levels)
    tied = np.flatnonzero(negatives.take(below, mode="clip") == levels)
    at_or_above = np.subtract(len(negatives), below, out=below)
    if not len(tied):
        return at_or_above, at_or_above
    # Only the levels that a negative shares need a second search.
    above = at_or_above.copy()
    above[tied] = len(negatives) - np.searchsorted(negatives, levels[tied], "right")
    return at_or_above, above
