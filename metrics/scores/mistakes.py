"""The rows that cost the most AP."""

from __future__ import annotations

import numpy as np

from ..core.arrays import ROUNDING, previous
from ..core.conventions import CONVENTIONS, Counting, RecallSteps
from ..core.curve import CountCurve
from ..core.errors import InputError
from ..core.lazy_import import pd
from ..core.memo import memoize
from ..core.series import Series


@memoize()
def costliest(series: Series, counting: Counting, count: int = 5) -> pd.DataFrame:
    """List the worst-ranked rows, each with the AP that the series would have without it, under every convention.

    There are up to ``2 * count`` rows: the ``count`` highest negatives from the top down, then the ``count`` lowest
    positives from the bottom up. They are not sorted by cost. Only mistakes are listed, so a negative below every
    positive is left out, and so is a positive above every negative.
    """
    if series.counted:
        raise InputError("The costliest mistakes need rows, and a counts table has none.")
    ties = counting.ties
    grid = counting.grid
    # Grouped ties have no order among themselves, but a list needs one that is repeatable: the order of the file.
    ranking_ties = "order" if ties == "group" else ties
    # A row is an index into the series, a position one into this ranking, and a point one into the curve.
    ranked_rows = series.ranked(ranking_ties)
    curve = series.curve(counting)
    is_positive = series.positive[ranked_rows]
    negative_positions = np.flatnonzero(~is_positive)
    positive_positions = np.flatnonzero(is_positive)

    def point_of(position: int) -> int:
        """The point of the curve that lets in the row at this position. Grouped ties share one."""
        if ties == "group":
            return curve.rows_within(series.score[ranked_rows[position]]) - 1
        return position

    positions = []
    if len(negative_positions) and len(positive_positions):
        highest_negatives = negative_positions[:count]
        lowest_positives = positive_positions[::-1][:count]
        last_positive_point = point_of(positive_positions[-1])
        first_negative_point = point_of(negative_positions[0])
        positions += [position for position in highest_negatives if point_of(position) <= last_positive_point]
        positions += [position for position in lowest_positives if point_of(position) >= first_negative_point]
    rows = ranked_rows[positions]
    records = []
    for position, row, name in zip(positions, rows, series.row_names(rows), strict=True):
        weight = 1 if series.weight is None else series.weight[row]
        aps = _steps_without(curve, point_of(position), is_positive[position], weight).every_ap(grid)
        rank = position + 1
        records.append((name, bool(is_positive[position]), series.score[row], rank, *aps.values()))
    return pd.DataFrame(records, columns=["row", "positive", "score", "rank", *CONVENTIONS])


def _steps_without(curve: CountCurve, point: int, is_positive: bool, weight: float) -> RecallSteps:
    """The curve's recall steps with one row taken out. The row has this weight, and enters the curve at ``point``."""
    steps = curve.recall_steps
    step_points = curve.rise_rows
    # The counts are cumulative, so they hold the row from its own point on.
    removed = weight * (step_points >= point)
    if not is_positive:
        # fp_before is the count one point earlier, so it holds the row only after its own point.
        removed_before = weight * (step_points > point)
        return RecallSteps(
            tp=steps.tp, fp=steps.fp - removed, fp_before=steps.fp_before - removed_before, total=steps.total
        )
    tp = steps.tp - removed
    # A step that had only this positive is gone. Subtracting weights can leave a rounding error in place of 0.
    still_rises = tp - previous(tp) > ROUNDING * steps.tp
    return RecallSteps(
        tp=tp[still_rises], fp=steps.fp[still_rises], fp_before=steps.fp_before[still_rises], total=steps.total - weight
    )
