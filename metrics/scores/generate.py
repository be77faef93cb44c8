"""Made-up labels and scores."""

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError, check_whole
from ..core.limits import MOST_RANDOM_ROWS


def random_scores(
    n: int,
    *,
    seed: int = 1001,
    separation: float | None = None,
    prevalence: float | None = None,
    decimals: int | None = None,
) -> tuple[Array, Array]:
    """Make up labels and scores.

    By default this is the generator that tutorials use: coin-flip labels, and scores unrelated to them. Given
    ``separation`` or ``prevalence``, it simulates a model instead.

    Parameters
    ----------
    n : int
        The number of rows.
    seed : int, default=1001
        The same seed always gives the same rows.
    separation : float, optional
        How many standard deviations the positives' logits lie above the rest. In a simulation it is 1 by default.
    prevalence : float, optional
        The share of rows that are positive. In a simulation it is a half by default.
    decimals : int, optional
        Round the scores to this many decimals, which makes ties.

    Returns
    -------
    labels : ndarray of shape (n,)
        1 for a positive, and else 0.
    scores : ndarray of shape (n,)
        From 0 to 1.

    Examples
    --------
    >>> random_scores(5)
    (array([1, 1, 1, 0, 0]), array([0.86, 0.24, 0.63, 0.34, 0.14]))
    """
    check_whole(n, "n", 1, MOST_RANDOM_ROWS)
    check_whole(seed, "seed", 0, 2**32 - 1)
    if decimals is not None:
        check_whole(decimals, "decimals", 0, 15)
    state = np.random.RandomState(seed)  # its streams never change, and links depend on that
    if separation is None and prevalence is None:
        labels = state.randint(0, 2, n)
        scores = state.choice(np.arange(0.1, 1, 0.01), n).round(2)
    else:
        share = 0.5 if prevalence is None else prevalence
        gap = 1.0 if separation is None else separation
        if not 0 <= share <= 1 or not abs(gap) < 1e300:
            raise InputError("prevalence must be from 0 to 1, and separation a finite number.")
        labels = (state.permutation(n) < round(n * share)).astype(np.int64)
        logits = state.standard_normal(n) + gap * (labels - 0.5)
        scores = 1 / (1 + np.exp(-logits))
    if decimals is not None:
        scores = scores.round(decimals)
    return labels, scores
