"""Doubts about scores that look wrong, and notes on those whose AP needs explaining."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, spread
from ..core.conventions import RecallSteps
from ..core.doubts import Doubt
from ..core.errors import Fix, Note, Option, listing
from ..core.memo import memoize
from ..core.series import Series


def roc_auc(recall_steps: RecallSteps, negatives: float) -> float:
    """The chance that a positive outranks a negative, with a tie as a half."""
    if not recall_steps.total or not negatives:
        return float("nan")
    negatives_beaten = negatives - (recall_steps.fp + recall_steps.fp_before) / 2  # by each positive of a step
    return float((recall_steps.gain * negatives_beaten).sum() / recall_steps.total / negatives)


BEYOND_CHANCE = 4.5
"""Standard errors. A model with no skill gets this far, in a given direction, in 3 of a million trials."""
_SAMPLE = 2000
"""Positives, and as many negatives: enough to see any fault that is worth a question."""


class Separation(NamedTuple):
    """How well scores tell two sets of rows apart: their ROC AUC, and how far that is beyond chance."""

    auc: float
    z: float
    """How many standard errors the ROC AUC lies above a half, as in the Mann-Whitney test."""


def separation(positive: Array, score: Array) -> Separation:
    """How well the scores put these rows ahead of the others, judged on a sample. Rows without a score are left out."""
    known = ~np.isnan(score)
    sides = [np.flatnonzero(known & positive), np.flatnonzero(known & ~positive)]
    ours, others = (score[rows[spread(len(rows), _SAMPLE)]] for rows in sides)
    if not len(ours) or not len(others):
        return Separation(math.nan, 0)
    others.sort()
    beaten = np.searchsorted(others, ours, "left") + np.searchsorted(others, ours, "right")  # twice, with a tie as half
    auc = float(beaten.mean() / (2 * len(others)))
    error = math.sqrt((len(ours) + len(others) + 1) / (12 * len(ours) * len(others)))
    return Separation(auc, (auc - 0.5) / error)


def is_reversed(series: Series) -> bool:
    """Whether negatives outrank positives by far more than they could under a weak model."""
    if series.counted and series.weight is not None:
        found = replace(series, total_positives=None)
        auc = roc_auc(found.recall_steps(), found.negatives)
        smaller = min(found.found, found.negatives)
    else:
        auc = separation(series.positive, series.merit).auc
        smaller = min(_evidence(series, series.positive), _evidence(series, ~series.positive))
    # The error of ROC AUC is at most that of two classes of the smaller one's size.
    return bool(smaller) and auc < 0.4 and (0.5 - auc) * math.sqrt(6 * min(smaller, _SAMPLE)) > BEYOND_CHANCE


def _evidence(series: Series, rows: Array) -> int:
    """How many independent samples these rows are."""
    if series.units is None:
        return int(np.count_nonzero(rows))
    return len(np.unique(series.units[rows]))


def without_a_total(name: str) -> Doubt:
    """The doubt about labels of TP and FP that come without the number of true objects."""
    return Doubt(
        f"The labels of {name} are TP and FP, which leave out the objects that were never detected. AP needs those.",
        Fix("Give the number of true objects, found or not", Option.TOTAL_POSITIVES),
        plain="Count only the objects that were found",
    )


_REVERSED = "The scores of {} seem reversed: negatives mostly outrank positives. Check the positive label."
LOWER_IS_BETTER = Fix("If lower scores are better, as with distances, say so", Option.LOWER_IS_BETTER)


@memoize()
def _finding(series: Series) -> str | None:
    """What needs explaining about the series' AP, if anything, as a template for its name."""
    if not series.positives:
        return "AP is undefined for {}: there are no positives, so recall would divide by 0."
    if not series.found:
        return None
    if not series.negatives:
        if series.positives > series.found:
            return "There are no negatives for {}, so precision is always 1 and only missed positives lower AP."
        return "AP is 1 for {} whatever the scores, because there are no negatives to get wrong."
    low = series.score.min()
    high = series.score.max()
    if low == high:
        return "Every score is the same for {}, so there is no ranking to measure."
    if (low, high) in ((0, 1), (-1, 1)) and np.isin(series.score, (low, high)).all():
        return "The scores of {} are hard yes-or-no predictions, which make a curve of one point. Use probabilities."
    if series.weight is not None and not series.counted:  # a few heavy rows say little about the direction
        series = replace(series.take(np.flatnonzero(series.weight > 0)), weight=None)
    positives = series.found
    negatives = series.negatives
    area = roc_auc(replace(series.recall_steps(), total=positives), negatives)
    noise = np.sqrt((series.rows + 1) / (12 * positives * negatives))  # of ROC AUC, for random scores
    if area < 0.5 - 2.5 * noise or (area <= 0.25 and area < 0.5 - 1.4 * noise):
        return _REVERSED
    return None


def remarks(parts: Sequence[Series], are_some_rows: bool = False) -> list[str]:
    """One note for each kind of finding, naming the series that it concerns.

    Reversing the scores is advised only if all of a file's series seem reversed, and on all of its rows.
    """
    names: dict[str, list[str]] = {}
    for series in parts:
        finding = _finding(series)
        if finding:
            names.setdefault(finding, []).append(series.name)
    notes: list[str] = []
    for finding, found in names.items():
        if finding != _REVERSED:
            notes.append(finding.format(listing(found)))
        elif len(found) == len(parts) and (len(parts) > 1 or not are_some_rows):
            notes.append(Note(finding.format(listing(found)), LOWER_IS_BETTER))
        else:
            where = "in these rows" if len(parts) == 1 else f"for {listing(found)}"
            notes.append(f"Negatives mostly outrank positives {where}, which is worse than guessing.")
    return notes


@memoize()
def mixed_ties(series: Series) -> int:
    """How many scores are shared by a positive and a negative."""
    recall_steps = series.recall_steps()
    return int(np.count_nonzero(recall_steps.fp > recall_steps.fp_before))
