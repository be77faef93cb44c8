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
from .errors import Fix, InputError, Option, check_choice, quoted
from .lazy_import import pl
from .memo import memoize

_LARGE = 1_000_000


@dataclass(frozen=True, eq=False)
class Series:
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
        if (total := self.total_positives) is None:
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
        return self.found if self.total_positives is None else self.total_positives

    @cached_property
    def rows(self) -> int:
        return int(self.weight.sum()) if self.counted and self.weight is not None else len(self.score)

    @cached_property
    def negatives(self) -> float:
        return self.rows - self.found if self.weight is None else self.weight[~self.positive].sum().item()

    @cached_property
    def positive_rows(self) -> int:
        """How much evidence there is about positives, which weights and a unit's further rows do not add to."""
        if self.units is not None:
            return len(
                np.unique(self.units[self.positive if self.weight is None else self.positive & (self.weight > 0)])
            )
        if self.weight is None or self.counted:
            return int(self.positives)
        return int(np.count_nonzero(self.positive & (self.weight > 0)))

    @property
    def evidence(self) -> str:
        """What ``positive_rows`` counts."""
        return "units with positives" if self.unit else "positives"

    @cached_property
    def units(self) -> Array | None:
        """Each row's unit, numbered from 0 without gaps. A row that names none is a unit of its own."""
        if not self.unit:
            return None
        column = self.columns.whole[self.unit]
        codes = self.columns.own(column.codes)
        if (empty := column.spellings.index_of("")) is not None:
            codes = np.where(codes == empty, len(column.spellings) + np.arange(len(codes)), codes)
        return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]

    @property
    def drawn(self) -> str:
        """What a resample draws."""
        return f"whole units of {quoted(self.unit)}" if self.unit else "rows"

    @property
    def chance(self) -> float:
        """The non-interpolated AP of giving every row the same score."""
        if not self.positives:
            return float("nan")
        return self.found and self.found / (self.found + self.negatives) * self.found / self.positives

    @property
    def merit(self) -> Array:
        """The scores, turned so that higher is better."""
        return -self.score if self.lower_is_better else self.score

    def take(self, rows: Array, name: str | None = None, total_positives: float | None = None) -> Series:
        """The rows at these indices."""
        return replace(
            self,
            name=self.name if name is None else name,
            positive=self.positive[rows],
            score=self.score[rows],
            weight=None if self.weight is None else self.weight[rows],
            total_positives=total_positives,
            ids=None if self.ids is None else self.ids.gather(rows),
            columns=self.columns.take(rows),
            table_rows=None,
        )

    def flagged(self, threshold: float) -> Array:
        level = np.float64(threshold)  # a plain float would be rounded to the scores' own type
        return self.score <= level if self.lower_is_better else self.score >= level

    @memoize(keep=2)
    def outcomes(self, threshold: float) -> OperatingPoint:
        """As the curve has them, but without a sort."""
        flagged = self.flagged(threshold)
        tp, fp, tn = (
            self.amount(rows)
            for rows in (flagged & self.positive, flagged & ~self.positive, ~(flagged | self.positive))
        )
        return OperatingPoint(threshold, tp, fp, self.positives - tp, tn)

    def amount(self, rows: Array) -> float:
        """Of the rows that are marked, by weight."""
        return int(np.count_nonzero(rows)) if self.weight is None else self.weight[rows].sum().item()

    def row_names(self, rows: Array) -> list[str]:
        return [str(name) for name in (rows + 1 if self.ids is None else self.ids.gather(rows))]

    def ranked(self, ties: str = "group") -> Array:
        """The indices of the rows that carry weight, best score first."""
        order = np.argsort(self.merit)[::-1]
        if ties != "group":  # a second sort, of plain numbers, is quicker than one stable sort of the rows
            score = self.score[order]
            place = np.append(0, np.cumsum(score[1:] != score[:-1]))[: len(order)]
            if ties != "order":
                place = 2 * place + (self.positive[order] ^ (ties == "best"))
            order = np.sort(place * len(order) + order) % max(len(order), 1)
        return order if self.weight is None else order[self.weight[order] > 0]

    def curve(self, counting: Counting = USUAL) -> CountCurve:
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
        fp = (tied.fp if ties == "worst" else tied.fp_before).repeat(tied.gain)
        return RecallSteps(np.arange(1, len(fp) + 1), fp, fp, tied.total)

    def every_ap(self, counting: Counting = USUAL) -> dict[str, float]:
        return self._aps_by_grid(counting.ties)[counting.grid]

    @memoize()
    def _aps_by_grid(self, ties: str) -> dict[str, dict[str, float]]:
        recall_steps = self.recall_steps(ties)
        return {grid: recall_steps.every_ap(grid) for grid in GRIDS}

    def check_ties(self, ties: str) -> None:
        check_choice(ties, TIES, "tie rule")
        if self.counted and ties != "group":
            raise InputError(
                "A tie order needs rows, and a counts table has none.", Fix("Keep ties grouped", Option.TIES)
            )

    def _grouped_rises(self) -> RecallSteps:
        merit, positive = self.merit, self.positive
        hits = np.sort(merit.compress(positive))
        first = previous(run_ends(hits) + 1)
        count = partial(_false_positives, hits[first])
        if len(merit) < _LARGE:
            fp, fp_before = count(merit, positive)
        else:  # counts add up, so each half of the rows can be sorted by a thread of its own
            with ThreadPoolExecutor(2) as pool:
                one, other = pool.map(count, np.array_split(merit, 2), np.array_split(positive, 2))
            fp, fp_before = one[0] + other[0], one[1] + other[1]
        return RecallSteps(len(hits) - first[::-1], fp[::-1], fp_before[::-1], self.positives)

    def _count(self, ties: str) -> CountCurve:
        self.check_ties(ties)
        thresholds, tp, fp = self._count_values() if ties == "group" and self.weight is None else self._count_rows(ties)
        # With none missed, the total is the running sum's own end, so that recall reaches exactly 1.
        total = self.positives if self.positives > self.found * (1 + ROUNDING) or not len(tp) else tp[-1].item()
        return CountCurve(
            thresholds.astype(np.float64, copy=False), tp, fp, total, lower_is_better=self.lower_is_better
        )

    def _count_values(self) -> tuple[Array, Array, Array]:
        """Sorting values is several times quicker than sorting rows."""
        merit = self.merit
        ordered = np.sort(merit)[::-1]
        ends = run_ends(ordered)
        levels = ordered[ends]
        places = np.searchsorted(levels[::-1], np.sort(merit.compress(self.positive)))
        tp = np.bincount(places, minlength=len(levels))[::-1].cumsum()
        return -levels if self.lower_is_better else levels, tp, ends + 1 - tp

    def _count_rows(self, ties: str) -> tuple[Array, Array, Array]:
        order = self.ranked(ties)
        score, positive = self.score[order], self.positive[order]
        weight = 1 if self.weight is None else self.weight[order]
        ends = run_ends(score) if ties == "group" else slice(None)
        return score[ends], np.cumsum(weight * positive)[ends], np.cumsum(weight * ~positive)[ends]


def _false_positives(levels: Array, merit: Array, positive: Array) -> tuple[Array, Array]:
    """How many negatives are at or above each of the rising levels, and how many strictly above."""
    misses = merit[~positive]
    misses.sort()
    below = np.searchsorted(misses, levels)
    tied = np.flatnonzero(misses.take(below, mode="clip") == levels) if len(misses) else below[:0]
    above = at_or_above = np.subtract(len(misses), below, out=below)
    if len(tied):
        above = at_or_above.copy()
        above[tied] = len(misses) - np.searchsorted(misses, levels[tied], "right")
    return at_or_above, above
