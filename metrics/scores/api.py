"""The Python entry points for scores: arrays in, numbers out."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

from numpy.typing import ArrayLike

from ..core.bootstrap import FEW, Resampling, intervals
from ..core.conventions import CONVENTIONS, Counting
from ..core.errors import MetricWarning, check_choice
from ..core.text import listing
from .data import AVERAGES
from .inputs import LabelOptions, classes_of, series_of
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
    """Compute the average precision (AP) of one ranking.

    The default is scikit-learn's: the sum, over the thresholds, of the recall gained times the precision. Input that
    has two readings, such as labels of -1, 0 and 1, raises an ``InputError`` that lists them.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        The true label of each row.
    y_score : array-like of shape (n_samples,)
        The score of each row. Higher means more likely to be positive.
    convention : {"step", "voc07", "voc10", "coco101", "trapezoid"}, default="step"
        How the curve is summed into AP.
    pos_label : object, optional
        The positive label. It is needed unless the labels say which it is, as 0 and 1 do.
    sample_weight : array-like of shape (n_samples,), optional
        The weight of each row: finite, and 0 or more.
    total_positives : float, optional
        The number of all positives, with those that have no row, such as objects that a detector missed.
    ties : {"group", "order", "best", "worst"}, default="group"
        How equal scores rank: together, in the order given, positives first, or positives last.
    grid : {"exact", "matlab", "float"}, default="exact"
        Whether the recall levels of ``voc07`` and ``coco101`` are exact, or the floats of the original code.
    ignore : object, optional
        Rows with this label are left out.
    as_is : bool, default=False
        Take input that has two readings as it stands, instead of raising an ``InputError`` that lists them.

    Returns
    -------
    float
        AP, from 0 to 1. Without positives it is NaN, with a ``MetricWarning``.

    Examples
    --------
    >>> round(average_precision([1, 1, 1, 0, 0], [0.86, 0.24, 0.63, 0.34, 0.14]), 4)
    0.9167
    """
    label_options = LabelOptions(pos_label, ignore, as_is)
    series = series_of(y_true, y_score, label_options, sample_weight=sample_weight, total=total_positives)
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
    """Compute the precision-recall curve of one ranking.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        The true label of each row.
    y_score : array-like of shape (n_samples,)
        The score of each row. Higher means more likely to be positive.
    pos_label : object, optional
        The positive label. It is needed unless the labels say which it is, as 0 and 1 do.
    sample_weight : array-like of shape (n_samples,), optional
        The weight of each row: finite, and 0 or more.
    total_positives : float, optional
        The number of all positives, with those that have no row, such as objects that a detector missed.
    ties : {"group", "order", "best", "worst"}, default="group"
        How equal scores rank: together, in the order given, positives first, or positives last.
    grid : {"exact", "matlab", "float"}, default="exact"
        Whether the recall levels of ``voc07`` and ``coco101`` are exact, or the floats of the original code.
    ignore : object, optional
        Rows with this label are left out.
    as_is : bool, default=False
        Take input that has two readings as it stands, instead of raising an ``InputError`` that lists them.

    Returns
    -------
    Curve
        With ``precision`` and ``recall`` at each of its ``thresholds``, and ``ap()``, ``at()``, ``table()`` and
        ``plot()``.

    Examples
    --------
    >>> pr_curve([1, 0, 1], [0.9, 0.5, 0.1]).at(0.5).recall
    0.5
    """
    label_options = LabelOptions(pos_label, ignore, as_is)
    series = series_of(y_true, y_score, label_options, sample_weight=sample_weight, total=total_positives)
    curve = series.curve(Counting(ties, grid))
    return Curve(curve.thresholds, curve.tp, curve.fp, curve.total_positives, grid=grid)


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
    """Compute a 95% percentile bootstrap interval for AP, over rows or over whole units.

    A row keeps its weight when drawn. Positives that only ``total_positives`` counts are drawn as rows that no
    threshold lets in.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        The true label of each row.
    y_score : array-like of shape (n_samples,)
        The score of each row. Higher means more likely to be positive.
    convention : {"step", "voc07", "voc10", "coco101", "trapezoid"}, default="step"
        How the curve is summed into AP.
    resamples : int, default=1000
        How many resamples to draw.
    seed : int, default=0
        The seed of the draws. The same seed gives the same interval.
    unit : array-like of shape (n_samples,), optional
        What each row belongs to, such as a customer. The rows of one unit are resampled together.
    pos_label : object, optional
        The positive label. It is needed unless the labels say which it is, as 0 and 1 do.
    sample_weight : array-like of shape (n_samples,), optional
        The weight of each row: finite, and 0 or more.
    total_positives : float, optional
        The number of all positives, with those that have no row, such as objects that a detector missed.
    ties : {"group", "order", "best", "worst"}, default="group"
        How equal scores rank: together, in the order given, positives first, or positives last.
    grid : {"exact", "matlab", "float"}, default="exact"
        Whether the recall levels of ``voc07`` and ``coco101`` are exact, or the floats of the original code.
    ignore : object, optional
        Rows with this label are left out.
    as_is : bool, default=False
        Take input that has two readings as it stands, instead of raising an ``InputError`` that lists them.

    Returns
    -------
    low, high : float
        The ends of the interval.

    Examples
    --------
    >>> ap_interval([1, 0] * 50, [0.9, 0.1] * 50)
    (1.0, 1.0)
    """
    label_options = LabelOptions(pos_label, ignore, as_is)
    series = series_of(y_true, y_score, label_options, sample_weight=sample_weight, total=total_positives, unit=unit)
    if 0 < series.positive_rows < FEW:
        warnings.warn(
            f"With fewer than {FEW} {series.evidence} the interval is only approximate.", MetricWarning, stacklevel=2
        )
    resampling = Resampling((convention,), Counting(ties, grid), resamples=resamples, seed=seed)
    return intervals(series, resampling)[convention]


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
    """Compute the mean of the classes' average precisions (mAP).

    Parameters
    ----------
    y_true : array-like of shape (n_samples,) or (n_samples, n_classes)
        One class for each row, or a table of 0 and 1.
    y_score : array-like of shape (n_samples, n_classes)
        A column of scores for each class.
    average : {"macro", "weighted", "micro"}, default="macro"
        Every class counts the same; each counts by its positives; or all pairs of row and class are pooled.
    convention : {"step", "voc07", "voc10", "coco101", "trapezoid"}, default="step"
        How the curve is summed into AP.
    classes : sequence, optional
        The class of each column. By default, a DataFrame's column names, the numbers from 0, or the sorted labels.
    sample_weight : array-like of shape (n_samples,), optional
        The weight of each row: finite, and 0 or more.
    ties : {"group", "order", "best", "worst"}, default="group"
        How equal scores rank: together, in the order given, positives first, or positives last.
    grid : {"exact", "matlab", "float"}, default="exact"
        Whether the recall levels of ``voc07`` and ``coco101`` are exact, or the floats of the original code.
    ignore : object, optional
        Rows with this label are left out.
    as_is : bool, default=False
        Take input that has two readings as it stands, instead of raising an ``InputError`` that lists them.

    Returns
    -------
    float
        mAP. The macro and weighted means leave out any class without positives, with a ``MetricWarning``.

    Examples
    --------
    >>> mean_average_precision(["cat", "dog", "dog"], [[0.6, 0.4], [0.7, 0.3], [0.1, 0.9]])
    0.6666666666666666
    """
    check_choice(average, AVERAGES, "average")
    check_choice(convention, CONVENTIONS, "convention")
    label_options = LabelOptions(ignore=ignore, as_is=as_is)
    scores = classes_of(y_true, y_score, classes=classes, sample_weight=sample_weight, label_options=label_options)
    empty = [part.name for part in scores.series if not part.positives]
    if empty:
        message = f"AP is undefined for {listing(empty)}: no positives. The macro and weighted means leave them out."
        warnings.warn(message, MetricWarning, stacklevel=2)
    return scores.means(Counting(ties, grid))[average][convention]
