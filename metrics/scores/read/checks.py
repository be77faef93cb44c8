"""Once columns have their roles, their names and the unused columns may contradict that reading.

A check gives the roles mended or with a note, or None if it finds nothing. It may also refuse.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from ...core.arrays import Array
from ...core.errors import Cure, InputError, Note, Option, listing, quoted
from ...core.labels import label_key
from ...core.limits import MOST_LABELS, MOST_MODELS
from ...core.series import Series
from ...tables import names
from ...tables.table import Column, Table
from ..diagnose import roc_auc
from .boxes import has_box_columns
from .roles import Options, Roles, is_tp_or_fp, label_sign, spare_columns, usual_positive


class Reading(NamedTuple):
    table: Table
    roles: Roles
    options: Options
    spare: list[Column]


def is_confidence(score: Column, classes: int = 2) -> bool:
    """Whether it could be the probability of the likeliest class, as a share or in per cent."""
    if not score.is_numeric or not len(finite := score.numbers[np.isfinite(score.numbers)]):
        return False
    low, high = finite.min(), finite.max()
    return bool(0.999 * (100 if high > 1 else 1) / classes <= low <= high <= 100)


def same_classes(one: Column, other: Column) -> bool:
    if not 0 < len(one.spellings) <= MOST_LABELS >= len(other.spellings):
        return False
    ours, theirs = (set(map(label_key, column.spellings)) for column in (one, other))
    return ours <= theirs or theirs < ours or bool(usual_positive(one) and usual_positive(other))


def _rows_of(column: Column, key: str | None) -> Array:
    return column.among(text for text in column.spellings if label_key(text) == key)


def _is_a_cut(scores: Array, flagged: Array) -> bool:
    """Whether some threshold flags just these rows, and neither all nor none."""
    return 0 < flagged.sum() < len(flagged) and np.nanmin(scores[flagged]) >= np.nanmax(scores[~flagged])


def _is_a_bare_label(header: str) -> bool:
    """As 'label' or 'result.label', which a model's output is often called; not 'true_label'."""
    *start, last = ("", *names.words(header))
    return last in ("label", "class") and not names.LABEL.intersection(start)


def _prediction(reading: Reading, score: Column) -> Column | None:
    """The column with the class that this score's model predicted."""
    found = [
        column
        for column in reading.spare
        if (names.says(column.header, names.PREDICTION) or _is_a_bare_label(column.header))
        and (column.is_whole or not column.is_numeric)
        and same_classes(column, reading.roles.labels[0])
        and (names.says(column.header, names.PREDICTION) or not column.text.equals(reading.roles.labels[0].text))
    ]
    if len(found) > 1 or len(reading.roles.scores) > 1:
        found = [
            c for c in found if names.subject(c.header) == names.subject(score.header) and c.origin is score.origin
        ]
    return found[0] if len(found) == 1 else None


def _confidence_of_the_prediction(reading: Reading) -> Roles | None:
    """A confidence of 0.9 in a predicted negative is a score of 0.1."""
    roles, label, given = reading.roles, reading.roles.labels[0], reading.options.positive
    if len(roles.labels) > 1 or roles.derived_from or len(roles.scores) > MOST_MODELS or is_tp_or_fp(label):
        return None
    for score in reading.roles.scores:
        if not score.is_numeric or (predicted := _prediction(reading, score)) is None:
            continue
        classes = len({*map(label_key, label.spellings), *map(label_key, predicted.spellings)})
        positive = usual_positive(predicted) if given is None or (classes > 2 and label.is_binary) else label_key(given)
        flagged = _rows_of(predicted, positive)
        if _is_a_cut(score.numbers, flagged) or flagged.all():
            continue
        if not label.is_binary and len(roles.scores) == 1 and is_confidence(score, classes):
            raise InputError(
                f"{score.place} is the confidence of whichever class was predicted, so no class has a score in "
                "every row. Save each class's probability in a column of its own."
            )
        if positive is not None and label.is_binary:
            roles = (
                _turned(roles, score, predicted, flagged)
                if is_confidence(score)
                else _unexplained(roles, score, predicted, flagged)
            )
    return roles


def _turned(roles: Roles, score: Column, predicted: Column, flagged: Array) -> Roles:
    whole = 100 if np.nanmedian(score.numbers) > 1 else 1
    unknown = score.missing_numbers() | predicted.missing_text
    values = np.where(unknown, np.nan, np.where(flagged, score.numbers, whole - score.numbers))
    scores = tuple(replace(one, values=pl.Series(values)) if one is score else one for one in roles.scores)
    return replace(roles, scores=scores, derived_from=roles.derived_from or roles.scores).noting(
        f"{score.place} is the confidence of the class in {quoted(predicted.name)}. "
        f"Where that is the negative class, the score is {whole} minus it."
    )


def _unexplained(roles: Roles, score: Column, predicted: Column, flagged: Array) -> Roles:
    known = ~np.isnan(score.numbers)
    series = Series(score.name, flagged[known], score.numbers[known])
    if not names.says(predicted.header, names.PREDICTION) or not 0.1 < roc_auc(series.rises(), series.negatives) < 0.8:
        return roles
    return roles.noting(
        f"{score.place} does not explain the predictions in {quoted(predicted.name)}. "
        "Check that it is the positive class's score, and not the confidence of the predicted class."
    )


def _label_is_the_prediction(reading: Reading) -> Roles | None:
    roles, label = reading.roles, reading.roles.labels[0]
    if reading.options.labels or len(roles.labels) > 1 or not all(score.is_numeric for score in roles.scores):
        return None
    rivals = [
        column
        for column in reading.spare
        if label_sign(column, reading.table)
        and ((column.is_binary and label.is_binary and len(column.spellings) > 1) or same_classes(column, label))
        and not _determines(label.text, column.text)
    ]
    if not rivals or len(reading.table) < 6:
        return None
    if len(roles.scores) == 1:
        scores, flagged = roles.scores[0].numbers, _rows_of(label, label_key(label.spellings[0]))
        follows = label.is_binary and (_is_a_cut(scores, flagged) or _is_a_cut(scores, ~flagged))
    else:
        likeliest = pl.Series(np.column_stack([score.numbers for score in roles.scores]).argmax(axis=1))
        follows = _determines(label.text, likeliest) and _determines(likeliest, label.text)
    rival = max(rivals, key=lambda column: (label_sign(column, reading.table), (column.text == label.text).sum()))
    agrees = label.is_binary and 3 * (rival.text == label.text).sum() > 2 * len(reading.table)
    if follows:
        fact = f"{label.place} follows exactly from the scores, so it may be the model's prediction, which makes AP 1."
    elif agrees and _is_a_bare_label(label.header) and not roles.derived_from and is_confidence(roles.scores[0]):
        fact = f"No score is below a half, so {quoted(label.name)} may be the prediction, and the score its confidence."
    else:
        return None
    return roles.noting(
        Note(fact, Cure(f"If the truth is in {quoted(rival.name)}, choose that", Option.LABEL, rival.name))
    )


def _determines(one: pl.Series, other: pl.Series) -> bool:
    return pl.DataFrame({"a": one, "b": other}).n_unique() == one.n_unique()


def only_predictions(table: Table, name: str) -> InputError:
    return InputError(
        f"Column {quoted(name)} of {table.name} holds predicted classes, and AP needs scores to rank the rows by. "
        "Save each class's probability too, as predict_proba gives them."
    )


def _predictions_without_scores(reading: Reading) -> None:
    label, score = reading.roles.labels[0], reading.roles.scores[0]
    if reading.options.positive is not None or len(reading.roles.scores) > 1 or label.is_binary:
        return
    if score.is_whole and not names.says(score.header, names.SCORE) and same_classes(score, label):
        raise only_predictions(reading.table, score.name)


def _scores_that_were_lost(reading: Reading) -> None:
    """The table's damage then leads the message."""
    lost = [column.name for column in reading.spare if not column.is_numeric and names.says(column.header, names.SCORE)]
    is_sure = reading.options.scores or any(names.says(column.header, names.SCORE) for column in reading.roles.scores)
    if lost and reading.table.damage and not is_sure:
        raise InputError(f"Column {listing(lost)} therefore holds no scores.")


def _boxes_with_a_label(reading: Reading) -> Roles | None:
    label = reading.roles.labels[0]
    if (
        reading.options.labels
        or names.words(label.header) != ("label",)
        or is_tp_or_fp(label)
        or not has_box_columns(reading.table)
    ):
        return None
    return reading.roles.noting(
        f"{reading.table.name} holds boxes. If {quoted(label.name)} is each box's class, rather than whether it is "
        "right, this AP means nothing: match them to the true boxes first."
    )


def _detections_without_a_total(reading: Reading) -> Roles | None:
    if not any(map(is_tp_or_fp, reading.roles.labels)) or reading.options.total is not None or reading.options.totals:
        return None
    fact = (
        "The labels are TP and FP, but the total of positives is not given. "
        "Objects that were never detected are then not counted, which inflates AP."
    )
    return reading.roles.noting(Note(fact, Cure("Give the total", Option.TOTAL_POSITIVES)))


def _distances(reading: Reading) -> Roles | None:
    far = [column.name for column in reading.roles.scores if names.says(column.header, names.DISTANCE)]
    if not far or reading.options.lower_is_better:
        return None
    cure = Cure("If they are distances, say so", Option.LOWER_IS_BETTER)
    return reading.roles.noting(Note(f"Higher values of {listing(far)} rank first.", cure))


def _unused_weights(reading: Reading) -> Roles | None:
    unused = [column.name for column in reading.spare if column.is_numeric and names.says(column.header, names.WEIGHT)]
    if not unused or reading.options.weight or has_box_columns(reading.table):
        return None
    cure = Cure("To use it, choose it", Option.WEIGHT)
    return reading.roles.noting(Note(f"Column {listing(unused)} is not used as weights.", cure))


CHECKS: tuple[Callable[[Reading], Roles | None], ...] = (
    _predictions_without_scores,
    _scores_that_were_lost,
    _confidence_of_the_prediction,
    _label_is_the_prediction,
    _boxes_with_a_label,
    _detections_without_a_total,
    _distances,
    _unused_weights,
)


def checked(table: Table, roles: Roles, options: Options) -> Roles:
    for check in CHECKS:
        roles = check(Reading(table, roles, options, spare_columns(table, roles))) or roles
    return roles
