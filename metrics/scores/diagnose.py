"""Notes on data that looks wrong, or whose AP needs explaining."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.conventions import Rises
from ..core.errors import Cure, Note, Option, listing
from ..core.memo import remembered
from ..core.series import Series


def roc_auc(rises: Rises, negatives: float) -> float:
    """The chance that a positive outranks a negative, with a tie as a half."""
    if not rises.total or not negatives:
        return float("nan")
    return float((rises.gain * (negatives - (rises.fp + rises.fp_before) / 2)).sum() / rises.total / negatives)


_REVERSED = "The scores of {} seem reversed: negatives mostly outrank positives. Check the positive label."
LOWER_IS_BETTER = Cure("If lower scores are better, as with distances, say so", Option.LOWER_IS_BETTER)


@remembered()
def _finding(series: Series) -> str | None:
    if not series.positives:
        return "AP is undefined for {}: there are no positives, so recall would divide by 0."
    if not series.found:
        return None
    if not series.negatives:
        if series.positives > series.found:
            return "There are no negatives for {}, so precision is always 1 and only missed positives lower AP."
        return "AP is 1 for {} whatever the scores, because there are no negatives to get wrong."
    low, high = series.score.min(), series.score.max()
    if low == high:
        return "Every score is the same for {}, so there is no ranking to measure."
    if (low, high) in ((0, 1), (-1, 1)) and np.isin(series.score, (low, high)).all():
        return "The scores of {} are hard yes-or-no predictions, which make a curve of one point. Use probabilities."
    if series.weight is not None and not series.counted:  # a few heavy rows say little about the direction
        series = replace(series.take(np.flatnonzero(series.weight > 0)), weight=None)
    positives, negatives = series.found, series.negatives
    area = roc_auc(replace(series.rises(), total=positives), negatives)
    noise = np.sqrt((series.rows + 1) / (12 * positives * negatives))  # of ROC AUC, for random scores
    if area < 0.5 - 2.5 * noise or (area <= 0.25 and area < 0.5 - 1.4 * noise):
        return _REVERSED
    return None


def remarks(parts: Sequence[Series]) -> list[str]:
    """One note for each kind of finding, naming the series that it concerns."""
    names: dict[str, list[str]] = {}
    for series in parts:
        if finding := _finding(series):
            names.setdefault(finding, []).append(series.name)
    notes = {finding: finding.format(listing(found)) for finding, found in names.items()}
    return [Note(text, LOWER_IS_BETTER) if finding == _REVERSED else text for finding, text in notes.items()]


@remembered()
def mixed_ties(series: Series) -> int:
    """How many scores are shared by a positive and a negative."""
    rises = series.rises()
    return int(np.count_nonzero(rises.fp > rises.fp_before))
