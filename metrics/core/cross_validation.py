"""What a rule's threshold does on new rows, where there are no other rows to try it on.

The rows are dealt into folds. Each fold is judged at the threshold that the rule chooses on all the others.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .arrays import Array, previous, run_ends
from .cancellation import checkpoint
from .curve import CountCurve
from .memo import memoize
from .series import Series
from .thresholds import RULES, Rule

FLAGGED = 1.0
"""The score of a cross-validated row that was flagged. Any other has 0."""
_LARGE = 50_000
"""Rows. Beyond this, five folds do as well as ten."""


def fold_count(series: Series) -> int:
    """The number of folds: ten, or five for large data, and never more than there are rows or units."""
    if series.units is None:
        samples = series.rows
    else:
        samples = int(series.units.max(initial=-1)) + 1
    folds = 5 if len(series.score) > _LARGE else 10
    return min(samples, folds)


def _dealt(has_positives: Array, folds: int, rng: np.random.Generator) -> Array:
    """A fold for each sample, at random, with the positives spread evenly."""
    shuffled = rng.permutation(len(has_positives))
    positives_first = shuffled[np.argsort(~has_positives[shuffled], kind="stable")]
    fold = np.empty(len(shuffled), np.int8)
    fold[positives_first] = np.arange(len(shuffled)) % folds
    return fold


def _held_out(series: Series, order: Array, weight: Array, folds: int) -> Iterator[Array]:
    """For each fold: how much of each row's weight is in it. A unit's rows stay together."""
    rng = np.random.default_rng(0)
    positive = series.positive[order]
    if series.counted:  # each of these rows stands for many, which fall into different folds
        left = weight
        for folds_left in range(folds, 0, -1):
            held = rng.binomial(left, 1 / folds_left)
            left = left - held
            yield held
        return
    if series.units is None:
        fold = _dealt(positive, folds, rng)
    else:
        _, best_ranks, units = np.unique(series.units[order], return_index=True, return_inverse=True)
        units = best_ranks.argsort().argsort()[units]  # numbered by rank, so that the file's order does not matter
        fold = _dealt(np.bincount(units, positive) > 0, folds, rng)[units]
    for number in range(folds):
        yield weight * (fold == number)


@memoize(keep=2)
def cross_validated(series: Series, rule: Rule) -> Series | None:
    """The same rows, scored ``FLAGGED`` where the other folds' threshold flags them. None if they cannot be split."""
    folds = fold_count(series)
    if folds < 2:
        return None
    order = series.ranked("worst")
    positive = series.positive[order]
    merit = series.merit[order].astype(float)
    if series.weight is None:
        weight = np.ones(len(order), np.int64)
    else:
        weight = series.weight[order]
    ends = run_ends(merit)
    unscored = series.positives - series.found
    flagged = np.zeros_like(weight)
    for held in _held_out(series, order, weight, folds):
        checkpoint()
        rest = weight - held
        share = rest.sum() / weight.sum()
        if not share:
            continue
        tp = np.cumsum(rest * positive)[ends]
        fp = np.cumsum(rest * ~positive)[ends]
        seen = tp + fp > previous(tp + fp)  # a score that only this fold has is no candidate
        curve = CountCurve(merit[ends][seen], tp=tp[seen], fp=fp[seen], total_positives=tp[-1] + unscored * share)
        targets = rule.targets
        if rule.key in ("budget", "each"):  # fewer rows get a smaller budget
            targets = (targets[0] * share, *targets[1:])
        threshold = RULES[rule.key].choose(curve, *targets).point.threshold
        flagged += held * (merit >= threshold)
    if series.counted:  # each row is split into its flagged part and the rest
        weights = np.concatenate([flagged, weight - flagged])
        scores = np.repeat([FLAGGED, 0], len(order))
        return Series(
            series.name,
            positive=np.tile(positive, 2),
            score=scores,
            weight=weights,
            total_positives=series.total_positives,
            counted=True,
        )
    scores = np.zeros(len(series.score))
    scores[order[flagged > 0]] = FLAGGED
    return replace(series, score=scores, lower_is_better=False)
