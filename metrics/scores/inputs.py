"""A caller's arrays, as series."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Array, as_array, as_float, check_lengths, numbers, shaped
from ..core.columns import UserColumns
from ..core.doubts import Doubt, ask, doubts_among
from ..core.errors import Fix, InputError, MetricWarning, Option, counted, listing, quoted, spelled
from ..core.indexes import check_indexes
from ..core.labels import WITH_DIFFICULT, label_key, label_rule
from ..core.lazy_import import pd, pl
from ..core.series import Series
from ..core.text import ap_text
from .class_order import better_order
from .data import Scores
from .diagnose import without_a_total


class Labelling(NamedTuple):
    """What a caller has said about their labels."""

    pos_label: object = None
    ignore: object = None
    as_is: bool = False

    def answered(self, choice: Fix) -> Labelling:
        return self._replace(ignore=choice.value) if choice.option is Option.IGNORE else self._replace(as_is=True)


def _settle(notes: list[str], labelling: Labelling, headline: Callable[[Labelling], str]) -> None:
    """Ask about any doubt. With ``as_is``, warn of it instead, since a bare number has no notes."""
    if not labelling.as_is:
        ask(notes, lambda doubt, choice: headline(labelling.answered(choice)))
    for doubt in doubts_among(notes):
        warnings.warn(spelled(doubt), MetricWarning, stacklevel=4)


def classes_of(
    y_true: ArrayLike,
    y_score: ArrayLike,
    classes: Sequence[object] | None,
    sample_weight: ArrayLike | None,
    labelling: Labelling,
) -> Scores:
    """From a column of scores for each class."""
    inputs: dict[str, Any] = {"y_true": y_true, "y_score": y_score, "sample_weight": sample_weight}

    def headline(labelling: Labelling, **inputs: Any) -> str:
        return _classes(classes=classes, labelling=labelling, **inputs).headline()

    check_indexes(inputs, labelling.as_is, partial(headline, labelling))
    scores = _classes(y_true, y_score, classes, sample_weight, labelling)
    _settle(list(scores.notes), labelling, partial(headline, **inputs))
    if classes is None and not labelling.as_is and scores.notes == (_BY_SORTED_LABELS,):
        _check_order(scores)
    return replace(scores, notes=())


_BY_SORTED_LABELS = "The columns are those of the sorted labels."


def _check_order(scores: Scores) -> None:
    """Ask whether the columns belong to other classes than the sorted labels."""
    parts = scores.series
    order = better_order([one.positive for one in parts], [one.score for one in parts]) if scores.paired else None
    if order is None:
        return
    moved = tuple(replace(part, score=parts[place].score) for part, place in zip(parts, order, strict=True))
    classes = [parts[order.index(column)].name for column in range(len(parts))]
    doubt = Doubt(
        "The columns of y_score fit the classes far better in another order than the sorted one.",
        Fix(f"Pass classes={classes!r}", Option.SCORE, "classes"),
        plain="Keep the sorted order",
    )
    ask(
        [doubt],
        lambda _, choice: (scores if choice.option is Option.AS_IS else replace(scores, series=moved)).headline(),
    )


def _classes(
    y_true: ArrayLike,
    y_score: ArrayLike,
    classes: Sequence[object] | None,
    sample_weight: ArrayLike | None,
    labelling: Labelling,
) -> Scores:
    notes: list[str] = []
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
        positive, keep = _positives(truth.ravel(), labelling, notes)
        positive, keep = positive.reshape(truth.shape), None if keep is None else keep.reshape(truth.shape)
    else:
        codes, values = _codes(shaped(truth, "y_true"))
        ignored = [labelling.ignore is not None and label_key(v) == label_key(labelling.ignore) for v in values]
        given, used = names, [value for value, is_ignored in zip(values, ignored, strict=True) if not is_ignored]
        names = _column_classes(used, scores.shape[1], classes, given)
        if names not in (given, list(range(len(names)))):
            notes.append(_BY_SORTED_LABELS)
        places = np.array([-1 if out else names.index(value) for value, out in zip(values, ignored, strict=True)])
        positive = places[codes, None] == np.arange(len(names))
        keep = np.broadcast_to(places[codes, None] >= 0, positive.shape) if any(ignored) else None
    check_lengths(y_true=positive, y_score=scores, sample_weight=weight)
    parts = [
        Series(str(name), positive[:, j], scores[:, j], weight) for j, name in enumerate(names or range(len(scores.T)))
    ]
    if unmasked is not None:
        keep = unmasked if keep is None else keep & unmasked
    if keep is not None:
        parts = [part.take(np.flatnonzero(keep[:, j])) for j, part in enumerate(parts)]
    return Scores("Scores", tuple(parts), "classes", tuple(notes), paired=keep is None)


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


def _positives(labels: Array, labelling: Labelling, notes: list[str]) -> tuple[Array, Array | None]:
    """Which rows are positive, and which to keep if any are left out. ``notes`` gains any doubt about that."""
    pos_label, ignore = labelling.pos_label, labelling.ignore
    is_plain = pos_label is None and ignore is None
    if is_plain and labels.dtype.kind == "b":
        return labels, None
    if is_plain and labels.dtype.kind in "iuf":
        positive = labels == 1
        if np.count_nonzero(positive) == np.count_nonzero(labels):
            return positive, None
    codes, values = _codes(labels)
    keys = np.array([label_key(value) for value in values])
    if set(keys) <= {"tp", "fp"}:
        notes.append(without_a_total("y_true"))
    if isinstance(pos_label, str) and pos_label in values and ignore is None and set(values) != WITH_DIFFICULT:
        return codes == values.index(pos_label), None
    rule = label_rule(values, pos_label, "y_true", None if ignore is None else str(ignore))
    notes += filter(None, [rule.note])
    return (keys == rule.positive)[codes], None if rule.ignored is None else (keys != rule.ignored)[codes]


Given = tuple[ArrayLike, ArrayLike, ArrayLike | None]


def _masks(given: Given) -> list[Array]:
    """Each input's mask, with a row for each sample; or none, if nothing is masked."""
    if not any(isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values) for values in given):
        return []
    masks = [np.atleast_1d(np.ma.getmaskarray(np.ma.asarray(values))) for values in given if values is not None]
    check_lengths(**dict(zip(("y_true", "y_score", "sample_weight"), masks, strict=False)))
    count = counted(sum(int(mask.sum()) for mask in masks), "value")
    warnings.warn(f"Whatever is masked is left out: {count}.", MetricWarning, stacklevel=5)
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


def _units(unit: ArrayLike, given: Given) -> UserColumns:
    codes, _ = pd.factorize(values := shaped(unit, "unit"))
    check_lengths(y_true=as_array(given[0], "y_true"), unit=values)
    if (codes < 0).any():
        raise InputError(f"unit[{codes.argmin()}] is missing. Name that row's unit, or leave the row out.")
    masks = (np.ma.getmaskarray(np.ma.asarray(part)).ravel() for part in given if isinstance(part, np.ma.MaskedArray))
    return UserColumns.of({"unit": pl.Series(codes[~reduce(np.logical_or, masks, codes < 0)])})


def series_of(
    y_true: ArrayLike,
    y_score: ArrayLike,
    labelling: Labelling,
    sample_weight: ArrayLike | None,
    total: float | None,
    unit: ArrayLike | None = None,
) -> Series:
    """From one model's scores."""
    inputs: dict[str, Any] = {"y_true": y_true, "y_score": y_score, "sample_weight": sample_weight, "unit": unit}

    def headline(labelling: Labelling, **inputs: Any) -> str:
        series, _ = _series(labelling=labelling, total=total, **inputs)
        return f"AP {ap_text(series.recall_steps().ap('step'))}"

    check_indexes(inputs, labelling.as_is, partial(headline, labelling))
    series, notes = _series(y_true, y_score, labelling, sample_weight, total, unit)
    if notes:
        _settle(notes, labelling, partial(headline, **inputs))
    if not series.positives:
        warnings.warn("AP is undefined: there are no positives, so recall divides by 0.", MetricWarning, stacklevel=3)
    return series


def _series(
    y_true: ArrayLike,
    y_score: ArrayLike,
    labelling: Labelling,
    sample_weight: ArrayLike | None,
    total: float | None,
    unit: ArrayLike | None,
) -> tuple[Series, list[str]]:
    notes: list[str] = []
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
    positive, keep = _positives(labels, labelling, notes)
    series = Series("y_true", positive, score, weight, total)
    if unit is not None:
        series = replace(series, columns=_units(unit, given), unit="unit")
    if keep is not None:
        series = series.take(np.flatnonzero(keep), total_positives=total)
    return series, [note for note in notes if total is None or note != without_a_total("y_true")]


def models_of(
    y_true: ArrayLike, y_scores: Any, labelling: Labelling, sample_weight: ArrayLike | None, unit: ArrayLike | None
) -> Scores:
    """From a dict or a frame of each model's scores."""
    names = list(y_scores if isinstance(y_scores, Mapping) else getattr(y_scores, "columns", ()))
    if not names or len(set(map(str, names))) < len(names):
        raise InputError("Give each model's scores under a name of its own, as in {'old': a, 'new': b}.")
    series: list[Series] = []
    for name in names:
        try:
            one = series_of(y_true, y_scores[name], labelling, sample_weight, None, unit)
        except InputError as error:
            raise InputError(f"For the model {quoted(name)}: {error}") from None
        if series and not np.array_equal(one.positive, series[0].positive):
            raise InputError(f"The scores of {quoted(name)} are masked in other rows than the first model's.")
        series.append(replace(one, name=str(name), columns=(series or [one])[0].columns))
    return Scores("Scores", tuple(series))
