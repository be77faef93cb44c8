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
    """The negatives ranked highest and the positives ranked lowest, with AP under each convention without each.

    Only rows out of place are listed: a negative not below every positive, and the other way round.
    """
    if series.counted:
        raise InputError("The costliest mistakes need rows, and a counts table has none.")
    ties = counting.ties
    grid = counting.grid
    ranking_ties = "order" if ties == "group" else ties
    order = series.ranked(ranking_ties)
    curve = series.curve(counting)
    positive = series.positive[order]
    negatives = np.flatnonzero(~positive)
    positives = np.flatnonzero(positive)

    def step(place: int) -> int:
        """The row of the curve that lets this rank in."""
        if ties == "group":
            return curve.rows_within(series.score[order[place]]) - 1
        return place

    places = []
    if len(negatives) and len(positives):
        places += [place for place in negatives[:count] if step(place) <= step(positives[-1])]
        places += [place for place in positives[::-1][:count] if step(place) >= step(negatives[0])]
    records = []
    for place, row, name in zip(places, order[places], series.row_names(order[places]), strict=True):
        weight = 1 if series.weight is None else series.weight[row]
        without = _without(curve, step(place), positive[place], weight)
        records.append((name, bool(positive[place]), series.score[row], place + 1, *without.every_ap(grid).values()))
    return pd.DataFrame(records, columns=["row", "positive", "score", "rank", *CONVENTIONS])


def _without(curve: CountCurve, step: int, positive: bool, weight: float) -> RecallSteps:
    """The rises once this much weight, which that row of the curve lets in, is taken out."""
    recall_steps = curve.recall_steps
    rows = curve.rise_rows
    if not positive:
        return RecallSteps(
            recall_steps.tp,
            recall_steps.fp - weight * (rows >= step),
            recall_steps.fp_before - weight * (rows > step),
            recall_steps.total,
        )
    tp = recall_steps.tp - weight * (rows >= step)
    rising = tp - previous(tp) > ROUNDING * recall_steps.tp
    return RecallSteps(tp[rising], recall_steps.fp[rising], recall_steps.fp_before[rising], recall_steps.total - weight)
