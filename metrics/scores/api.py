"""The Python entry points for scores: arrays in, numbers out."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

from numpy.typing import ArrayLike

from ..core.bootstrap import FEW, Resampling, intervals
from ..core.conventions import CONVENTIONS, Counting
from ..core.errors import MetricWarning, check_choice, listing
from .data import AVERAGES
from .inputs import Labelling, classes_of, series_of
from .public_curve import Curve


def average_precision(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    convention: str = "step",
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
    total_positives: float | None = None,
    ties: str = "group",
    grid: str = "exact",
    ignore: object = None,
    as_is: bool = False,
) -> float:
    """Average precision of one ranking. The default is scikit-learn's: sum of recall gained x precision.

    ``convention`` is ``voc07``, ``voc10``, ``step``, ``coco101`` or ``trapezoid``. ``total_positives``
    also counts positives that have no row. ``ties`` is ``group``, ``order``, ``best`` or ``worst``, and
    ``grid`` is ``exact`` or ``float``. Without positives the result is NaN, with a ``MetricWarning``.

    Rows whose label is ``ignore`` are left out. Input that has two readings, such as labels of -1, 0 and 1, raises an
    ``InputError`` that lists them. ``as_is`` takes it as it stands instead.

    >>> round(average_precision([1, 1, 1, 0, 0], [0.86, 0.24, 0.63, 0.34, 0.14]), 4)
    0.9167
    """
    series = series_of(y_true, y_score, Labelling(pos_label, ignore, as_is), sample_weight, total_positives)
    return series.recall_steps(ties).ap(convention, grid)


def pr_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
    total_positives: float | None = None,
    ties: str = "group",
    grid: str = "exact",
    ignore: object = None,
    as_is: bool = False,
) -> Curve:
    """The precision-recall curve, with the options of ``average_precision``.

    >>> pr_curve([1, 0, 1], [0.9, 0.5, 0.1]).at(0.5).recall
    0.5
    """
    series = series_of(y_true, y_score, Labelling(pos_label, ignore, as_is), sample_weight, total_positives)
    curve = series.curve(Counting(ties, grid))
    return Curve(curve.thresholds, curve.tp, curve.fp, curve.total_positives, grid)


def ap_interval(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    convention: str = "step",
    resamples: int = 1000,
    seed: int = 0,
    unit: ArrayLike | None = None,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
    total_positives: float | None = None,
    ties: str = "group",
    grid: str = "exact",
    ignore: object = None,
    as_is: bool = False,
) -> tuple[float, float]:
    """A 95% percentile bootstrap interval for AP, over rows, or over whole units if ``unit`` names each row's.

    A row keeps its weight when drawn. Positives that only ``total_positives`` counts are drawn as
    rows that no threshold lets in.
    """
    series = series_of(y_true, y_score, Labelling(pos_label, ignore, as_is), sample_weight, total_positives, unit)
    if 0 < series.positive_rows < FEW:
        warnings.warn(f"With fewer than {FEW} {series.evidence} the interval is rough.", MetricWarning, stacklevel=2)
    return intervals(series, Resampling((convention,), Counting(ties, grid), resamples, seed))[convention]


def mean_average_precision(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str = "macro",
    convention: str = "step",
    classes: Sequence[object] | None = None,
    sample_weight: ArrayLike | None = None,
    ties: str = "group",
    grid: str = "exact",
    ignore: object = None,
    as_is: bool = False,
) -> float:
    """mAP over classes. ``y_score`` has a column for each class.

    ``y_true`` is one class for each row, or a 0/1 table of the same shape. The columns' classes are
    ``classes``; failing that a DataFrame's column names, the numbers from 0, or the sorted labels.
    ``average`` is ``macro``, ``weighted`` (by positives) or ``micro`` (all pairs pooled).

    >>> mean_average_precision(["cat", "dog", "dog"], [[0.6, 0.4], [0.7, 0.3], [0.1, 0.9]])
    0.6666666666666666
    """
    check_choice(average, AVERAGES, "average")
    check_choice(convention, CONVENTIONS, "convention")
    scores = classes_of(y_true, y_score, classes, sample_weight, Labelling(None, ignore, as_is))
    if empty := [part.name for part in scores.series if not part.positives]:
        message = f"AP is undefined for {listing(empty)}: no positives. The macro and weighted means leave them out."
        warnings.warn(message, MetricWarning, stacklevel=2)
    return scores.means(Counting(ties, grid))[average][convention]
