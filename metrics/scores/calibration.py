"""Can the scores be read as chances?"""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..core.memo import memoize
from ..core.series import Series
from ..core.shares import dispersion
from ..core.text import percent_text
from .sentences import Nouns

_BINS = 10
_CLEAR = 3
"""A gap counts beyond this many standard errors."""


@dataclass(frozen=True, eq=False)
class Calibration:
    """How the scores compare with the share of positives: on the whole, and in bins."""

    mean_score: float
    prevalence: float
    brier: float
    scores: Array
    shares: Array
    sizes: Array
    """For bins of about equal counts: the mean score, the share of positives, and the rows."""
    dispersion: float

    def _is_off(self, score: float, share: float, size: float) -> bool:
        """Whether a mean score differs from the share of positives by enough to matter, and by more than chance."""
        error = np.sqrt(max(score * (1 - score), share * (1 - share)) * self.dispersion / size)
        return bool(abs(score - share) > max(_CLEAR * error, 0.2 * min(score, 1 - score), 0.005))

    @property
    def is_biased(self) -> bool:
        return self._is_off(self.mean_score, self.prevalence, self.sizes.sum())

    @property
    def plain_brier(self) -> float:
        """The Brier score of giving every row the prevalence."""
        return self.prevalence * (1 - self.prevalence)

    def words(self, words: Nouns) -> str:
        """Say whether the scores can be read as chances."""
        score = percent_text(self.mean_score)
        share = percent_text(self.prevalence)
        caution = "Do not read them as chances. That does not affect AP, or a threshold that was chosen on the data."
        if self.is_biased:
            positives = f"{share} of {words.rows} are {words.positives}"
            if self.mean_score > self.prevalence:
                return f"Scores average {score}, but only {positives}, so the scores run too high. {caution}"
            return f"Scores average {score}, but {positives}, so the scores run too low. {caution}"
        fact = f"Scores average {score}, and {share} of {words.rows} are {words.positives}."
        off = [one for one in zip(self.scores, self.shares, self.sizes, strict=True) if self._is_off(*one)]
        if off:
            score, share, _ = map(percent_text, max(off, key=lambda pair: abs(pair[0] - pair[1])))
            return f"{fact} But of those that score about {score}, {share} are. {caution}"
        return f"{fact} This data gives no reason not to read the scores as chances."


@memoize()
def calibration(series: Series) -> Calibration | str:
    """The series' calibration, or a sentence on why it is undefined."""
    if series.lower_is_better or not series.rows or series.score.min() < 0 or series.score.max() > 1:
        return "Calibration is undefined, because the scores are not chances from 0 to 1."
    curve = series.curve()
    if series.positives > series.found or not len(curve.tp):
        return "Calibration is undefined, because some positives have no score."
    score = curve.thresholds
    alerts = curve.tp + curve.fp
    # The positives, and all the rows, that have each score.
    tp = np.diff(curve.tp, prepend=0)
    rows = np.diff(alerts, prepend=0)
    count = min(_BINS, max(series.rows // 10, 2))
    # Tied rows stay together, in the bin of their middle rank. Bins that get none are dropped.
    middle_rank = (alerts - rows / 2) / alerts[-1]
    _, bins = np.unique((middle_rank * count).astype(int), return_inverse=True)
    sizes = np.bincount(bins, rows)
    return Calibration(
        mean_score=float(rows @ score / alerts[-1]),
        prevalence=float(curve.tp[-1] / alerts[-1]),
        brier=float((tp @ (1 - score) ** 2 + (rows - tp) @ score**2) / alerts[-1]),
        scores=(np.bincount(bins, rows * score) / sizes)[::-1],
        shares=(np.bincount(bins, tp) / sizes)[::-1],
        sizes=sizes[::-1],
        dispersion=dispersion(series, series.positive, np.ones(len(series.score), bool)),
    )
