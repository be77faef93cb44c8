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
from ..core.errors import InputError, MetricWarning
from ..core.indexes import check_indexes
from ..core.labels import WITH_DIFFICULT, label_key, label_rule
from ..core.lazy_import import pd, pl
from ..core.notes import Fix, Option, spelled
from ..core.series import Series
from ..core.text import ap_text, counted, listing, quoted
from .class_order import better_order
from .data import Scores
from .diagnose import without_a_total


class LabelOptions(NamedTuple):
    """What a caller has said about their labels."""

    pos_label: object = None
    ignore: object = None
    as_is: bool = False

    def answered(self, choice: Fix) -> LabelOptions:
        """The options once the caller has taken this choice of a doubt."""
        if choice.option is Option.IGNORE:
            return self._replace(ignore=choice.value)
        return self._replace(as_is=True)


def _settle(notes: list[str], label_options: LabelOptions, headline: Callable[[LabelOptions], str]) -> None:
    """Ask about any doubt. With ``as_is``, warn of it instead, since a bare number has no notes."""
    if not label_options.as_is:
        ask(notes, lambda doubt, choice: headline(label_options.answered(choice)))
    for doubt in doubts_among(notes):
        warnings.warn(spelled(doubt), MetricWarning, stacklevel=4)


def classes_of(
    y_true: ArrayLike,
    y_score: ArrayLike,
    classes: Sequence[object] | None,
    sample_weight: ArrayLike | None,
    label_options: LabelOptions,
) -> Scores:
    """Make a series for each class, from scores of shape (n_samples, n_classes). Raise any doubt about them."""
    inputs: dict[str, Any] = {"y_true": y_true, "y_score": y_score, "sample_weight": sample_weight}

    def headline(label_options: LabelOptions, **inputs: Any) -> str:
        return _classes(classes=classes, label_options=label_options, **inputs).headline()

    check_indexes(inputs, label_options.as_is, partial(headline, label_options))
    scores = _classes(classes=classes, label_options=label_options, **inputs)
    _settle(list(scores.notes), label_options, partial(headline, **inputs))
    if classes is None and not label_options.as_is and scores.notes == (_BY_SORTED_LABELS,):
        _check_order(scores)
    return replace(scores, notes=())


_BY_SORTED_LABELS = "The columns are those of the sorted labels."


def _check_order(scores: Scores) -> None:
    """Ask whether the columns belong to other classes than the sorted labels."""
    parts = scores.series
    if not scores.paired:
        return
    order = better_order([one.positive for one in parts], [one.score for one in parts])
    if order is None:
        return
    moved = tuple(replace(part, score=parts[place].score) for part, place in zip(parts, order, strict=True))
    classes = [parts[order.index(column)].name for column in range(len(parts))]
    doubt = Doubt(
        "The columns of y_score fit the classes far better in another order than the sorted one.",
        Fix(f"Pass classes={classes!r}", Option.SCORE, "classes"),
        plain="Keep the sorted order",
    )

    def headline_with(doubt: Doubt, choice: Fix) -> str:
        if choice.option is Option.AS_IS:
            return scores.headline()
        return replace(scores, series=moved).headline()

    ask([doubt], headline_with)


def _classes(
    y_true: ArrayLike,
    y_score: ArrayLike,
    classes: Sequence[object] | None,
    sample_weight: ArrayLike | None,
    label_options: LabelOptions,
) -> Scores:
    """Make a series for each class, with any doubts among the notes."""
    notes: list[str] = []
    (y_true, y_score, sample_weight), unmasked = _unmasked_cells(y_true, y_score, sample_weight)
    scores = numbers(y_score, "y_score", 2)
    weight = _weights(sample_weight)
    names = list(getattr(y_score, "columns", ()))
    truth = as_array(y_true, "y_true")
    if truth.ndim == 2 and (truth.shape[1] > 1 or scores.shape[1] == 1):
        if truth.shape != scores.shape or not truth.size:
            raise InputError(f"y_true has shape {truth.shape} and y_score {scores.shape}. They must be the same.")
        truth_names = list(getattr(y_true, "columns", ()))
        if names and set(names) == set(truth_names):
            truth = truth[:, [truth_names.index(name) for name in names]]
        positive, keep = _positives(truth.ravel(), label_options, notes)
        positive = positive.reshape(truth.shape)
        if keep is not None:
            keep = keep.reshape(truth.shape)
    else:
        given_names = names
        names, positive, keep = _one_hot(
            truth, width=scores.shape[1], classes=classes, column_names=given_names, ignore=label_options.ignore
        )
        if names not in (given_names, list(range(len(names)))):
            notes.append(_BY_SORTED_LABELS)
    check_lengths(y_true=positive, y_score=scores, sample_weight=weight)
    names = names or list(range(scores.shape[1]))
    parts = [Series(str(name), positive[:, j], scores[:, j], weight) for j, name in enumerate(names)]
    if unmasked is not None:
        keep = unmasked if keep is None else keep & unmasked
    if keep is not None:
        parts = [part.take(np.flatnonzero(keep[:, j])) for j, part in enumerate(parts)]
    return Scores("Scores", tuple(parts), kind="classes", notes=tuple(notes), paired=keep is None)


def _one_hot(
    truth: Array, width: int, classes: Sequence[object] | None, column_names: list[object], ignore: object
) -> tuple[list[object], Array, Array | None]:
    """From one class for each row: each column's class, which cells are positive, and which to keep if not all.

    Both arrays have the shape (n_samples, width).
    """
    codes, values = _codes(shaped(truth, "y_true"))
    is_ignored = [ignore is not None and label_key(value) == label_key(ignore) for value in values]
    used = [value for value, ignored in zip(values, is_ignored, strict=True) if not ignored]
    names = _column_classes(used, width, classes, column_names)
    column_of_value = np.full(len(values), -1)
    for code, value in enumerate(values):
        if not is_ignored[code]:
            column_of_value[code] = names.index(value)
    column_of_row = column_of_value[codes, None]
    positive = column_of_row == np.arange(len(names))
    if not any(is_ignored):
        return names, positive, None
    return names, positive, np.broadcast_to(column_of_row >= 0, positive.shape)


def _column_classes(
    values: list[object], width: int, classes: Sequence[object] | None, names: list[object]
) -> list[object]:
    """Each score column's class: ``classes``; or else the first to fit of their names, 0 up, and the sorted labels."""
    candidates: list[list[object]] = [names, list(range(width)), sorted(values, key=lambda v: (isinstance(v, str), v))]
    if classes is not None:
        candidates = [list(classes)]
    for candidate in candidates:
        if len(set(candidate)) == len(candidate) == width and set(values) <= set(candidate):
            return candidate
    raise InputError(
        f"y_true holds {listing(values)}, which cannot be matched to the {width} columns of y_score. "
        "Pass classes=, with one class for each column."
    )


def _codes(labels: Array) -> tuple[Array, list[object]]:
    """Each row's place among the distinct labels, and those labels. A missing label is refused."""
    try:
        codes, distinct = pd.factorize(labels)
    except TypeError:
        raise InputError("y_true must hold single labels. For several to a row, give a 0/1 table.") from None
    values = distinct.tolist()
    blank = [code for code, value in enumerate(values) if isinstance(value, str) and not value.strip()]
    missing = np.isin(codes, [-1, *blank])
    if missing.any():
        raise InputError(f"y_true[{missing.argmax()}] is missing. Give it a label, or leave that row out.")
    return codes, values


def _positives(labels: Array, label_options: LabelOptions, notes: list[str]) -> tuple[Array, Array | None]:
    """Which rows are positive, and which to keep if any are left out. ``notes`` gains any doubt about that."""
    pos_label = label_options.pos_label
    ignore = label_options.ignore
    is_plain = pos_label is None and ignore is None
    if is_plain and labels.dtype.kind == "b":
        return labels, None
    if is_plain and labels.dtype.kind in "iuf":
        positive = labels == 1
        if np.count_nonzero(positive) == np.count_nonzero(labels):  # so every other label is 0
            return positive, None
    codes, values = _codes(labels)
    keys = np.array([label_key(value) for value in values])
    if set(keys) <= {"tp", "fp"}:
        notes.append(without_a_total("y_true"))
    if isinstance(pos_label, str) and pos_label in values and ignore is None and set(values) != WITH_DIFFICULT:
        return codes == values.index(pos_label), None
    ignored = None if ignore is None else str(ignore)
    rule = label_rule(values, pos_label, "y_true", ignored)
    if rule.note:
        notes.append(rule.note)
    positive = (keys == rule.positive)[codes]
    if rule.ignored is None:
        return positive, None
    return positive, (keys != rule.ignored)[codes]


_RawInputs = tuple[ArrayLike, ArrayLike, ArrayLike | None]


def _masks(given: _RawInputs) -> list[Array]:
    """Each input's mask, with a row for each sample; or none, if nothing is masked."""
    if not any(isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values) for values in given):
        return []
    masks = [np.atleast_1d(np.ma.getmaskarray(np.ma.asarray(values))) for values in given if values is not None]
    check_lengths(**dict(zip(("y_true", "y_score", "sample_weight"), masks, strict=False)))
    count = counted(sum(int(mask.sum()) for mask in masks), "value")
    warnings.warn(f"Whatever is masked is left out: {count}.", MetricWarning, stacklevel=5)
    return [mask.reshape(len(mask), -1) for mask in masks]


def _unmasked(*given: *_RawInputs) -> _RawInputs:
    """The labels, scores and weights, without the rows in which any is masked."""
    masks = _masks(given)
    if not masks:
        return given
    keep = ~np.hstack(masks).any(axis=1)
    labels, scores, weights = given
    if weights is not None:
        weights = np.asarray(weights)[keep]
    return np.asarray(labels)[keep], np.asarray(scores)[keep], weights


def _unmasked_cells(*given: *_RawInputs) -> tuple[_RawInputs, Array | None]:
    """The inputs with a harmless value under each mask, and the cells of the scores that count."""
    masks = _masks(given)
    if not masks or any(mask.shape[1] not in (1, masks[1].shape[1]) for mask in masks):
        return given, None

    def filled(values: ArrayLike) -> ArrayLike:
        if not isinstance(values, np.ma.MaskedArray):
            return values
        harmless = values.compressed()[0] if values.count() else 0
        return values.filled(harmless)

    labels, scores, weights = given
    if weights is not None:
        weights = filled(weights)
    return (filled(labels), filled(scores), weights), ~reduce(np.logical_or, masks)


def _weights(sample_weight: ArrayLike | None) -> Array | None:
    if sample_weight is None:
        return None
    weight = numbers(sample_weight, "sample_weight").astype(np.float64, copy=False)
    bad = (weight < 0) | np.isinf(weight)
    if bad.any():
        raise InputError(f"sample_weight[{bad.argmax()}] is {weight[bad][0]}. Weights must be finite, 0 or more.")
    return weight


def _units(unit: ArrayLike, given: _RawInputs) -> UserColumns:
    """A column called 'unit', with a number for the unit of each row that is not masked."""
    values = shaped(unit, "unit")
    codes, _ = pd.factorize(values)
    check_lengths(y_true=as_array(given[0], "y_true"), unit=values)
    if (codes < 0).any():
        raise InputError(f"unit[{codes.argmin()}] is missing. Name that row's unit, or leave the row out.")
    masks = (np.ma.getmaskarray(np.ma.asarray(part)).ravel() for part in given if isinstance(part, np.ma.MaskedArray))
    is_masked = reduce(np.logical_or, masks, np.zeros(len(codes), bool))
    return UserColumns.of({"unit": pl.Series(codes[~is_masked])})


def series_of(
    y_true: ArrayLike,
    y_score: ArrayLike,
    label_options: LabelOptions,
    sample_weight: ArrayLike | None,
    total: float | None,
    unit: ArrayLike | None = None,
) -> Series:
    """Make a series from one model's scores. Raise any doubt about them, and warn if there are no positives."""
    inputs: dict[str, Any] = {"y_true": y_true, "y_score": y_score, "sample_weight": sample_weight, "unit": unit}

    def headline(label_options: LabelOptions, **inputs: Any) -> str:
        series, _ = _series(label_options=label_options, total=total, **inputs)
        return f"AP {ap_text(series.recall_steps().ap('step'))}"

    check_indexes(inputs, label_options.as_is, partial(headline, label_options))
    series, notes = _series(label_options=label_options, total=total, **inputs)
    if notes:
        _settle(notes, label_options, partial(headline, **inputs))
    if not series.positives:
        warnings.warn("AP is undefined: there are no positives, so recall divides by 0.", MetricWarning, stacklevel=3)
    return series


def _series(
    y_true: ArrayLike,
    y_score: ArrayLike,
    label_options: LabelOptions,
    sample_weight: ArrayLike | None,
    total: float | None,
    unit: ArrayLike | None,
) -> tuple[Series, list[str]]:
    notes: list[str] = []
    given = y_true, y_score, sample_weight
    y_true, y_score, sample_weight = _unmasked(*given)
    labels = shaped(y_true, "y_true")
    score = numbers(y_score, "y_score")
    weight = _weights(sample_weight)
    check_lengths(y_true=labels, y_score=score, sample_weight=weight)
    if unit is not None and total is not None:
        raise InputError("unit cannot go with total_positives, which counts positives that have no row and no unit.")
    if total is not None and not np.issubdtype(type(total), np.number):
        raise InputError(f"total_positives must be a number; got a {type(total).__name__}.")
    if total is not None and as_float(total, "total_positives") % 1 and weight is None:
        raise InputError(f"total_positives is {total}. Without weights it must be a whole number.")
    positive, keep = _positives(labels, label_options, notes)
    series = Series("y_true", positive, score, weight=weight, total_positives=total)
    if unit is not None:
        series = replace(series, columns=_units(unit, given), unit="unit")
    if keep is not None:
        series = series.take(np.flatnonzero(keep), total_positives=total)
    return series, [note for note in notes if total is None or note != without_a_total("y_true")]


def models_of(
    y_true: ArrayLike,
    y_scores: Any,
    label_options: LabelOptions,
    sample_weight: ArrayLike | None,
    unit: ArrayLike | None,
) -> Scores:
    """Make a series for each model, from a dict or a frame of their scores."""
    if isinstance(y_scores, Mapping):
        names = list(y_scores)
    else:
        names = list(getattr(y_scores, "columns", ()))
    if not names or len(set(map(str, names))) < len(names):
        raise InputError("Give each model's scores under a name of its own, as in {'old': a, 'new': b}.")
    series: list[Series] = []
    for name in names:
        try:
            one = series_of(y_true, y_scores[name], label_options, sample_weight=sample_weight, total=None, unit=unit)
        except InputError as error:
            raise InputError(f"For the model {quoted(name)}: {error}") from None
        if series and not np.array_equal(one.positive, series[0].positive):
            raise InputError(f"The scores of {quoted(name)} are masked in other rows than the first model's.")
        first = series[0] if series else one  # all the models share its columns
        series.append(replace(one, name=str(name), columns=first.columns))
    return Scores("Scores", tuple(series))
