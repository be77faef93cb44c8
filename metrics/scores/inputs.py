"""A caller's arrays, as series."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Array, as_array, as_float, check_lengths, numbers, shaped, warn_if_reordered
from ..core.columns import Columns
from ..core.errors import InputError, MetricWarning, counted, listing, quoted
from ..core.labels import WITH_DIFFICULT, label_key, label_rule
from ..core.later import pd, pl
from ..core.series import Series
from .data import Scores


def classes_of(
    y_true: ArrayLike, y_score: ArrayLike, classes: Sequence[object] | None, sample_weight: ArrayLike | None
) -> Scores:
    warn_if_reordered(y_true=y_true, y_score=y_score, sample_weight=sample_weight)
    (y_true, y_score, sample_weight), unmasked = _unmasked_cells(y_true, y_score, sample_weight)
    scores = numbers(y_score, "y_score", 2)
    weight = _weights(sample_weight)
    names = list(getattr(y_score, "columns", ()))
    truth, truth_names = as_array(y_true, "y_true"), list(getattr(y_true, "columns", ()))
    if truth.ndim == 2 and (truth.shape[1] > 1 or scores.shape[1] == 1):
        if truth.shape != scores.shape or not truth.size:
            raise InputError(f"y_true has shape {truth.shape} and y_score {scores.shape}. They must be the same.")
        if names and set(names) == set(truth_names):
            truth = truth[:, [truth_names.index(name) for name in names]]
        positive, keep = _positives(truth.ravel(), None)
        positive, keep = positive.reshape(truth.shape), None if keep is None else keep.reshape(truth.shape)
    else:
        codes, values = _codes(shaped(truth, "y_true"))
        names = _column_classes(values, scores.shape[1], classes, names)
        positive, keep = np.array([names.index(value) for value in values])[codes, None] == np.arange(len(names)), None
    check_lengths(y_true=positive, y_score=scores, sample_weight=weight)
    parts = [
        Series(str(name), positive[:, j], scores[:, j], weight) for j, name in enumerate(names or range(len(scores.T)))
    ]
    if unmasked is not None:
        keep = unmasked if keep is None else keep & unmasked
    if keep is not None:
        parts = [part.take(np.flatnonzero(keep[:, j])) for j, part in enumerate(parts)]
    return Scores("Scores", tuple(parts), "classes", paired=keep is None)


def _column_classes(
    values: list[object], width: int, classes: Sequence[object] | None, names: list[object]
) -> list[object]:
    candidates: list[list[object]] = [names, list(range(width)), sorted(values, key=lambda v: (isinstance(v, str), v))]
    for candidate in candidates if classes is None else [list(classes)]:
        if len(set(candidate)) == len(candidate) == width and set(values) <= set(candidate):
            return candidate
    raise InputError(
        f"y_true holds {listing(values)}, which cannot be matched to the {width} columns of y_score. "
        "Pass classes=, with one class for each column."
    )


def _codes(labels: Array) -> tuple[Array, list[object]]:
    try:
        codes, distinct = pd.factorize(labels)
    except TypeError:
        raise InputError("y_true must hold single labels. For several to a row, give a 0/1 table.") from None
    values = distinct.tolist()
    blank = [code for code, value in enumerate(values) if isinstance(value, str) and not value.strip()]
    if (missing := np.isin(codes, [-1, *blank])).any():
        raise InputError(f"y_true[{missing.argmax()}] is missing. Give it a label, or leave that row out.")
    return codes, values


def _positives(labels: Array, pos_label: object) -> tuple[Array, Array | None]:
    """Which rows are positive, and which to keep if any are 'difficult'."""
    if pos_label is None and labels.dtype.kind == "b":
        return labels, None
    if pos_label is None and labels.dtype.kind in "iuf":
        positive = labels == 1
        if np.count_nonzero(positive) == np.count_nonzero(labels):
            return positive, None
    codes, values = _codes(labels)
    if isinstance(pos_label, str) and pos_label in values and set(values) != WITH_DIFFICULT:
        return codes == values.index(pos_label), None
    rule = label_rule(values, pos_label, "y_true")
    keys = np.array([label_key(value) for value in values])
    if rule.ignored is None:
        return (keys == rule.positive)[codes], None
    warnings.warn(str(rule.note), MetricWarning, stacklevel=4)
    return (keys == rule.positive)[codes], (keys != rule.ignored)[codes]


Given = tuple[ArrayLike, ArrayLike, ArrayLike | None]


def _masks(given: Given) -> list[Array]:
    """Each input's mask, with a row for each sample; or none, if nothing is masked."""
    if not any(isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values) for values in given):
        return []
    masks = [np.atleast_1d(np.ma.getmaskarray(np.ma.asarray(values))) for values in given if values is not None]
    check_lengths(**dict(zip(("y_true", "y_score", "sample_weight"), masks, strict=False)))
    count = counted(sum(int(mask.sum()) for mask in masks), "value")
    warnings.warn(f"Whatever is masked is left out: {count}.", MetricWarning, stacklevel=4)
    return [mask.reshape(len(mask), -1) for mask in masks]


def _unmasked(*given: *Given) -> Given:
    if not (masks := _masks(given)):
        return given
    keep, (labels, scores, weights) = ~np.hstack(masks).any(axis=1), given
    return np.asarray(labels)[keep], np.asarray(scores)[keep], None if weights is None else np.asarray(weights)[keep]


def _unmasked_cells(*given: *Given) -> tuple[Given, Array | None]:
    """The inputs with a harmless value under each mask, and the cells of the scores that count."""
    if not (masks := _masks(given)) or any(mask.shape[1] not in (1, masks[1].shape[1]) for mask in masks):
        return given, None

    def filled(values: ArrayLike) -> ArrayLike:
        if not isinstance(values, np.ma.MaskedArray):
            return values
        return values.filled(values.compressed()[0] if values.count() else 0)

    labels, scores, weights = given
    return (filled(labels), filled(scores), None if weights is None else filled(weights)), ~reduce(np.logical_or, masks)


def _weights(sample_weight: ArrayLike | None) -> Array | None:
    if sample_weight is None:
        return None
    weight = numbers(sample_weight, "sample_weight").astype(np.float64, copy=False)
    if (bad := (weight < 0) | np.isinf(weight)).any():
        raise InputError(f"sample_weight[{bad.argmax()}] is {weight[bad][0]}. Weights must be finite, 0 or more.")
    return weight


def _units(unit: ArrayLike, given: Given) -> Columns:
    codes, _ = pd.factorize(values := shaped(unit, "unit"))
    check_lengths(y_true=as_array(given[0], "y_true"), unit=values)
    if (codes < 0).any():
        raise InputError(f"unit[{codes.argmin()}] is missing. Name that row's unit, or leave the row out.")
    masks = (np.ma.getmaskarray(np.ma.asarray(part)).ravel() for part in given if isinstance(part, np.ma.MaskedArray))
    return Columns.of({"unit": pl.Series(codes[~reduce(np.logical_or, masks, codes < 0)])})


def series_of(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: object,
    sample_weight: ArrayLike | None,
    total: float | None,
    unit: ArrayLike | None = None,
) -> Series:
    warn_if_reordered(y_true=y_true, y_score=y_score, sample_weight=sample_weight, unit=unit)
    given = y_true, y_score, sample_weight
    y_true, y_score, sample_weight = _unmasked(*given)
    labels, score, weight = shaped(y_true, "y_true"), numbers(y_score, "y_score"), _weights(sample_weight)
    check_lengths(y_true=labels, y_score=score, sample_weight=weight)
    if unit is not None and total is not None:
        raise InputError("unit cannot go with total_positives, which counts positives that have no row and no unit.")
    if total is not None and not np.issubdtype(type(total), np.number):
        raise InputError(f"total_positives must be a number; got a {type(total).__name__}.")
    if total is not None and as_float(total, "total_positives") % 1 and weight is None:
        raise InputError(f"total_positives is {total}. Without weights it must be a whole number.")
    positive, keep = _positives(labels, pos_label)
    series = Series("y_true", positive, score, weight, total)
    if unit is not None:
        series = replace(series, columns=_units(unit, given), unit="unit")
    if keep is not None:
        series = series.take(np.flatnonzero(keep), total_positives=total)
    if not series.positives:
        warnings.warn("AP is undefined: there are no positives, so recall divides by 0.", MetricWarning, stacklevel=3)
    return series


def models_of(
    y_true: ArrayLike, y_scores: Any, pos_label: object, sample_weight: ArrayLike | None, unit: ArrayLike | None
) -> Scores:
    """From a dict or a frame of each model's scores."""
    names = list(y_scores if isinstance(y_scores, Mapping) else getattr(y_scores, "columns", ()))
    if not names or len(set(map(str, names))) < len(names):
        raise InputError("Give each model's scores under a name of its own, as in {'old': a, 'new': b}.")
    series: list[Series] = []
    for name in names:
        try:
            one = series_of(y_true, y_scores[name], pos_label, sample_weight, None, unit)
        except InputError as error:
            raise InputError(f"For the model {quoted(name)}: {error}") from None
        if series and not np.array_equal(one.positive, series[0].positive):
            raise InputError(f"The scores of {quoted(name)} are masked in other rows than the first model's.")
        series.append(replace(one, name=str(name), columns=(series or [one])[0].columns))
    return Scores("Scores", tuple(series))
