"""Two models compared by what they do at their thresholds, on the measure that the rule cares about."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..core.arrays import Array, ratio
from ..core.bootstrap import RESAMPLES
from ..core.cancellation import checkpoint
from ..core.compare import Comparison
from ..core.thresholds import Rule
from .listing import ThresholdedScores


def measure_of(rule: Rule) -> str:
    """What the rule makes as high as it can."""
    titles = {"precision": "recall", "recall": "precision", "cost": "cost saved on each row"}
    titles |= dict.fromkeys(("budget", "share", "each"), "recall")
    return titles.get(rule.key) or f"F{rule.targets[0]:g}"


def _merit(rule: Rule, totals: Array) -> Array:
    """That measure, from a row of TP, FP, FN and TN for each resample."""
    tp, fp, fn, _ = totals.T
    if rule.key == "cost":
        false_alarm, miss = rule.targets
        return -ratio(false_alarm * fp + miss * fn, totals.sum(axis=1))
    if rule.key == "f":
        squared = rule.targets[0] ** 2
        return ratio((1 + squared) * tp, squared * (tp + fn) + tp + fp)
    if rule.key == "recall":
        return ratio(tp, tp + fp)
    return ratio(tp, tp + fn)


def _outcomes(cut: ThresholdedScores) -> Array:
    """How much of each row, or of each unit, is TP, FP, FN and TN. The shape is (samples, 4)."""
    series = cut.series
    outcome = 2 * ~series.flagged(cut.threshold) + ~series.positive  # 0 to 3, in that order
    sample = np.arange(len(outcome)) if series.units is None else series.units
    weight = None if series.counted else series.weight
    return np.bincount(4 * sample + outcome, weight, 4 * (sample.max() + 1)).reshape(-1, 4)


def _resampled_totals(cuts: Sequence[ThresholdedScores], rng: np.random.Generator) -> Iterator[Array]:
    """The outcomes of models that score the same rows: first as they are, and then in each resample.

    Samples with the same outcomes are alike, so only how many of each kind are drawn matters.
    """
    first = cuts[0].series
    kinds, kind = np.unique(np.hstack([_outcomes(cut) for cut in cuts]), axis=0, return_inverse=True)
    repeats = first.weight if first.counted else None
    counts = np.bincount(kind, repeats)
    unscored = np.tile([0, 0, 1, 0], len(cuts))  # a positive that has no row is missed by every model
    kinds = np.vstack([kinds, unscored])
    counts = np.append(counts, round(first.positives - first.found))
    yield counts @ kinds
    for _ in range(RESAMPLES):
        checkpoint()
        yield rng.multinomial(int(counts.sum()), counts / counts.sum()) @ kinds


def compare_outcomes(cuts: Sequence[ThresholdedScores], rule: Rule, paired: bool) -> Comparison:
    """Compare models at their thresholds on the rule's measure, by resampling: together, if they are ``paired``."""
    rng = np.random.default_rng(0)
    together = [cuts] if paired else [[cut] for cut in cuts]
    totals = np.hstack([list(_resampled_totals(some, rng)) for some in together])
    merits = np.column_stack([_merit(rule, own) for own in np.split(totals, len(cuts), axis=1)])
    weakest = min((cut.series for cut in cuts), key=lambda series: series.positive_rows)
    return Comparison(
        names=[cut.series.name for cut in cuts],
        values=merits[0],
        draws=merits[1:],
        evidence=weakest.positive_rows,
        unit=weakest.evidence,
        paired=paired,
        measure=f"{measure_of(rule)} at the threshold",
    )
