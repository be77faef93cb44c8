"""Doubts about scores that look wrong, and notes on those whose AP needs explaining.

There are two tests for reversed scores. ``is_reversed`` stops the work with a question, so it needs overwhelming
evidence. ``_seems_reversed`` only adds a note beside the result, so it needs much less.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, spread
from ..core.conventions import RecallSteps
from ..core.doubts import Doubt
from ..core.memo import memoize
from ..core.notes import Fix, Note, Option
from ..core.series import Series
from ..core.text import listing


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
_QUESTION_AUC = 0.4
"""Only a ROC AUC below this is worth a question. Nearer a half, the scores would be weak either way round."""
_NOTE_ERRORS = 2.5
"""Standard errors below a half that earn a note. A model with no skill gets this far in 6 of a thousand trials."""
_VERY_LOW_AUC = 0.25
_NOTE_ERRORS_IF_VERY_LOW = 1.4
"""The lower bar for a very low ROC AUC. A handful of rows cannot reach the usual one, even if wholly reversed."""


class Separation(NamedTuple):
    """How well scores tell two sets of rows apart: their ROC AUC, and how far that is beyond chance."""

    auc: float
    z: float
    """How many standard errors the ROC AUC lies above a half, as in the Mann-Whitney test."""


def _standard_error(positives: float, negatives: float) -> float:
    """The standard error of ROC AUC for random scores, on this many positives and negatives."""
    return math.sqrt((positives + negatives + 1) / (12 * positives * negatives))


def separation(positive: Array, score: Array) -> Separation:
    """How well the scores put these rows ahead of the others, judged on a sample. Rows without a score are left out."""
    known = ~np.isnan(score)
    sides = [np.flatnonzero(known & positive), np.flatnonzero(known & ~positive)]
    ours, others = (score[rows[spread(len(rows), _SAMPLE)]] for rows in sides)
    if not len(ours) or not len(others):
        return Separation(math.nan, 0)
    others.sort()
    below = np.searchsorted(others, ours, "left")
    below_or_tied = np.searchsorted(others, ours, "right")
    # A win is in both counts and a tie in only one, so halving their sum makes a tie half a win.
    auc = float((below + below_or_tied).mean() / (2 * len(others)))
    return Separation(auc, (auc - 0.5) / _standard_error(len(ours), len(others)))


def is_reversed(series: Series) -> bool:
    """Whether negatives outrank positives by far more than they could under a weak model: the strict test."""
    if series.counted and series.weight is not None:
        without_missed = replace(series, total_positives=None)
        auc = roc_auc(without_missed.recall_steps(), without_missed.negatives)
        smaller_class = min(without_missed.found, without_missed.negatives)
    else:
        # Direction matters here, so this takes merit: the score, negated if lower is better.
        auc = separation(series.positive, series.merit).auc
        smaller_class = min(_evidence(series, series.positive), _evidence(series, ~series.positive))
    if not smaller_class:
        return False
    # The error is at most that of two classes of the smaller one's size, n. Without its "+ 1", which matters little,
    # _standard_error(n, n) is 1 / sqrt(6n).
    errors_below_half = (0.5 - auc) * math.sqrt(6 * min(smaller_class, _SAMPLE))
    return auc < _QUESTION_AUC and errors_below_half > BEYOND_CHANCE


def _seems_reversed(series: Series) -> bool:
    """Whether negatives outrank positives by enough for a note: the lenient test. The series must have both."""
    if series.weight is not None and not series.counted:  # a few heavy rows say little about the direction
        series = replace(series.take(np.flatnonzero(series.weight > 0)), weight=None)
    positives = series.found  # missed positives have no score to rank
    auc = roc_auc(replace(series.recall_steps(), total=positives), series.negatives)
    errors_needed = _NOTE_ERRORS_IF_VERY_LOW if auc <= _VERY_LOW_AUC else _NOTE_ERRORS
    return auc < 0.5 - errors_needed * _standard_error(positives, series.negatives)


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
        plain="Count only the objects that were found",  # the choice that keeps the input as it stands
    )


_REVERSED = "The scores of {} seem reversed: negatives mostly outrank positives. Check the positive label."
LOWER_IS_BETTER = Fix("If lower scores are better, as with distances, say so", Option.LOWER_IS_BETTER)


@memoize()
def _finding(series: Series) -> str | None:
    """What needs explaining about the series' AP, if anything, as a template for its name."""
    if not series.positives:
        return "AP is undefined for {}: there are no positives, so recall would divide by 0."
    if not series.found:  # every positive was missed, so none has a score to judge
        return None
    if not series.negatives:
        if series.positives > series.found:
            return "There are no negatives for {}, so precision is always 1 and only missed positives lower AP."
        return "AP is 1 for {} whatever the scores, because there are no negatives to get wrong."
    # The next two checks are about the values as written, whichever way they rank, so they take score and not merit.
    low = series.score.min()
    high = series.score.max()
    if low == high:
        return "Every score is the same for {}, so there is no ranking to measure."
    if (low, high) in ((0, 1), (-1, 1)) and np.isin(series.score, (low, high)).all():
        return "The scores of {} are hard yes-or-no predictions, which make a curve of one point. Use probabilities."
    if _seems_reversed(series):
        return _REVERSED
    return None


def remarks(parts: Sequence[Series], is_subset: bool = False) -> list[str]:
    """One note for each kind of finding, naming the series that it concerns.

    Reversing the scores is advised only if every series seems reversed. It is not advised for a lone series with
    ``is_subset``, which says that it is only a part of its file, such as one segment or one class.
    """
    names_by_finding: dict[str, list[str]] = {}
    for series in parts:
        finding = _finding(series)
        if finding:
            names_by_finding.setdefault(finding, []).append(series.name)
    notes: list[str] = []
    for finding, names in names_by_finding.items():
        if finding != _REVERSED:
            notes.append(finding.format(listing(names)))
        elif len(names) == len(parts) and (len(parts) > 1 or not is_subset):
            notes.append(Note(finding.format(listing(names)), LOWER_IS_BETTER))
        else:
            where = "in these rows" if len(parts) == 1 else f"for {listing(names)}"
            notes.append(f"Negatives mostly outrank positives {where}, which is worse than guessing.")
    return notes


@memoize()
def mixed_ties(series: Series) -> int:
    """How many scores are shared by a positive and a negative."""
    recall_steps = series.recall_steps()
    return int(np.count_nonzero(recall_steps.fp > recall_steps.fp_before))
