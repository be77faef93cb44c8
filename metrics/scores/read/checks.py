"""Once columns have their roles, their names and the unused columns may contradict that reading.

A check gives the roles corrected, or with a note or a doubt; or None if it finds nothing. It may also refuse.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from ...core.arrays import Array
from ...core.doubts import MOST_CHOICES, Doubt
from ...core.errors import InputError
from ...core.labels import label_key
from ...core.limits import MOST_LABELS, MOST_MODELS
from ...core.notes import Fix, Note, Option
from ...core.text import listing, quoted
from ...tables import names
from ...tables.table import Column, Table
from ..diagnose import BEYOND_CHANCE, separation, without_a_total
from .boxes import has_box_columns
from .named import ranks_lowest_first, with_direction, with_weights
from .roles import (
    LabelSign,
    Roles,
    ScoreOptions,
    ScoreSign,
    column_choices,
    is_tp_or_fp,
    label_sign,
    score_sign,
    spare_columns,
    usual_positive,
)

_ENOUGH_ROWS = 20
"""Among fewer, a pattern says little."""
_SUGGESTIVE = 3
"""Standard errors."""
_MOST_RIVALS = 50
"""Only this many of the unused columns are tried in another's place."""
_SURELY_THE_TRUTH = names.vocabulary("true truth actual actuals gold gt groundtruth observed ytrue ytest")
_SURELY_A_SCORE = (names.SCORE | names.PREDICTION | {"model", "anomaly"}) - {"score", "scores"}


class CheckInput(NamedTuple):
    """What a check is given: a table, its roles so far, the user's options, and the columns that have no role."""

    table: Table
    roles: Roles
    options: ScoreOptions
    spare: list[Column]


def is_confidence(score: Column, classes: int = 2) -> bool:
    """Whether it could be the probability of the likeliest class, as a share or in per cent."""
    if not score.is_numeric:
        return False
    finite = score.numbers[np.isfinite(score.numbers)]
    if not len(finite):
        return False
    low = finite.min()
    high = finite.max()
    whole = 100 if high > 1 else 1
    least = 0.999 * whole / classes  # the likeliest class has at least an even share, less some rounding
    return bool(least <= low and high <= 100)


def same_classes(one: Column, other: Column) -> bool:
    """Whether one column's classes are among the other's, or both are yes-or-no."""
    if not 0 < len(one.spellings) <= MOST_LABELS or len(other.spellings) > MOST_LABELS:
        return False
    ours = set(map(label_key, one.spellings))
    theirs = set(map(label_key, other.spellings))
    return ours <= theirs or theirs < ours or bool(usual_positive(one) and usual_positive(other))


def _rows_of(column: Column, key: str | None) -> Array:
    return column.among(text for text in column.spellings if label_key(text) == key)


def _is_a_cut(scores: Array, flagged: Array) -> bool:
    """Whether some threshold flags just these rows, and neither all nor none."""
    return 0 < flagged.sum() < len(flagged) and np.nanmin(scores[flagged]) >= np.nanmax(scores[~flagged])


def _is_a_bare_label(header: str) -> bool:
    """Whether it is named as 'label' or 'result.label' is, which a model's output often is; not as 'true_label'."""
    words = names.words(header)
    return bool(words) and words[-1] in ("label", "class") and not names.LABEL.intersection(words[:-1])


def _could_be_a_prediction(column: Column, label: Column) -> bool:
    is_named = names.says(column.header, names.PREDICTION)
    if not is_named and not _is_a_bare_label(column.header):
        return False
    if column.is_numeric and not column.is_whole:
        return False
    return same_classes(column, label) and (is_named or not column.text.equals(label.text))


def _prediction(reading: CheckInput, score: Column) -> Column | None:
    """The column with the class that this score's model predicted."""
    found = [column for column in reading.spare if _could_be_a_prediction(column, reading.roles.labels[0])]
    if len(found) > 1 or len(reading.roles.scores) > 1:
        subject = names.subject(score.header)
        found = [one for one in found if names.subject(one.header) == subject and one.origin is score.origin]
    return found[0] if len(found) == 1 else None


def _confidence_of_the_prediction(reading: CheckInput) -> Roles | None:
    """Correct scores that are the confidence of the predicted class: 0.9 in a negative is a score of 0.1."""
    roles = reading.roles
    label = roles.labels[0]
    given = reading.options.positive
    if len(roles.labels) > 1 or roles.derived_from or len(roles.scores) > MOST_MODELS or is_tp_or_fp(label):
        return None
    for score in reading.roles.scores:
        predicted = _prediction(reading, score) if score.is_numeric else None
        if predicted is None:
            continue
        classes = len({*map(label_key, label.spellings), *map(label_key, predicted.spellings)})
        is_usual = given is None or (classes > 2 and label.is_binary)
        positive = usual_positive(predicted) if is_usual else label_key(given)
        flagged = _rows_of(predicted, positive)
        if _is_a_cut(score.numbers, flagged) or flagged.all():
            continue
        if not label.is_binary and len(roles.scores) == 1 and is_confidence(score, classes):
            raise InputError(
                f"{score.place} is the confidence of whichever class was predicted, so no class has a score in "
                "every row. Save each class's probability in a column of its own."
            )
        if positive is None or not label.is_binary:
            continue
        if is_confidence(score):
            roles = _turned(roles, score=score, predicted=predicted, flagged=flagged)
        else:
            roles = _unexplained(roles, reading.options, score=score, predicted=predicted, flagged=flagged)
    return roles


def _turned(roles: Roles, score: Column, predicted: Column, flagged: Array) -> Roles:
    """The roles with a confidence in the predicted class turned into a score for the positive class."""
    whole = 100 if np.nanmedian(score.numbers) > 1 else 1
    unknown = score.missing_numbers() | predicted.missing_text
    values = np.where(unknown, np.nan, np.where(flagged, score.numbers, whole - score.numbers))
    scores = tuple(replace(one, values=pl.Series(values)) if one is score else one for one in roles.scores)
    return replace(roles, scores=scores, derived_from=roles.derived_from or roles.scores).noting(
        f"{score.place} is the confidence of the class in {quoted(predicted.name)}. "
        f"Where that is the negative class, the score is {whole} minus it."
    )


def _unexplained(roles: Roles, options: ScoreOptions, score: Column, predicted: Column, flagged: Array) -> Roles:
    """Add a note or a doubt if the score does not explain the predictions.

    A model's predictions follow from its scores. A column that does not explain them is something else.
    """
    if not names.says(predicted.header, names.PREDICTION) or not 0.1 < separation(flagged, score.numbers).auc < 0.8:
        return roles
    fact = (
        f"{score.place} does not explain the predictions in {quoted(predicted.name)}. "
        "It may be a feature, or the confidence of the predicted class, and not the positive class's score."
    )
    if options.scores or len(flagged) < _ENOUGH_ROWS:
        return roles.noting(fact)
    return roles.noting(Doubt(fact, *column_choices([score, predicted], Option.SCORE)))


def _first_value(column: Column) -> Array:
    """Which rows hold the first of a column's two values."""
    return _rows_of(column, label_key(column.spellings[0]))


def _follows_from_the_scores(label: Column, scores: Sequence[Column]) -> bool:
    """Whether the label is just the class with the highest score, or one side of a threshold."""
    if len(scores) > 1:
        likeliest = pl.Series(np.column_stack([score.numbers for score in scores]).argmax(axis=1))
        return _determines(label.text, likeliest) and _determines(likeliest, label.text)
    flagged = _first_value(label)
    return label.is_binary and (_is_a_cut(scores[0].numbers, flagged) or _is_a_cut(scores[0].numbers, ~flagged))


def _could_be_the_truth(rival: Column, reading: CheckInput) -> bool:
    """Whether a label that follows from the scores is likelier a prediction of this column than a perfect model's."""
    label = reading.roles.labels[0]
    score = reading.roles.scores[0]
    if not (rival.is_binary and label.is_binary) or label_sign(rival, reading.table) >= LabelSign.NAMED_FOR_A_SUBJECT:
        return True
    fit = separation(_first_value(rival), score.numbers)
    if abs(fit.z) > _SUGGESTIVE and abs(fit.auc - 0.5) > 0.15:
        return True
    # A perfect model leaves a gap between the classes. A threshold cuts through the scores wherever it happens to be.
    first = _first_value(label)
    values = score.numbers
    gap = max(
        np.nanmin(values[first]) - np.nanmax(values[~first]), np.nanmin(values[~first]) - np.nanmax(values[first])
    )
    spacing = (np.nanmax(values) - np.nanmin(values)) / len(values)
    has_enough = len(values) >= _ENOUGH_ROWS and min(first.sum(), (~first).sum()) >= 5
    return bool(has_enough and gap < 5 * spacing)


def _label_is_the_prediction(reading: CheckInput) -> Roles | None:
    """Doubt a guessed label that looks like the model's own prediction, where another column could be the truth."""
    roles = reading.roles
    label = roles.labels[0]
    if reading.options.labels or len(roles.labels) > 1 or not all(score.is_numeric for score in roles.scores):
        return None
    if len(reading.table) < 6 or not label.spellings or names.says(label.header, _SURELY_THE_TRUTH):
        return None
    rivals = [
        column
        for column in reading.spare
        if label_sign(column, reading.table)
        and not names.says(column.header, names.ID)
        and ((column.is_binary and label.is_binary and len(column.spellings) > 1) or same_classes(column, label))
        and not _determines(label.text, column.text)
    ]
    if not rivals:
        return None
    rivals.sort(key=lambda column: (label_sign(column, reading.table), (column.text == label.text).sum()), reverse=True)
    agrees = label.is_binary and 3 * (rivals[0].text == label.text).sum() > 2 * len(reading.table)
    if _follows_from_the_scores(label, roles.scores):
        fact = f"{label.place} follows exactly from the scores, so it may be the model's prediction, which makes AP 1."
        rivals = [rival for rival in rivals[:MOST_CHOICES] if _could_be_the_truth(rival, reading)]
    elif agrees and _is_a_bare_label(label.header) and not roles.derived_from and is_confidence(roles.scores[0]):
        fact = f"No score is below a half, so {label.place} may be the prediction, and the score its confidence."
        if len(reading.table) < 10 or not _goes_with(rivals[0], label):
            return None
        rivals = rivals[:1]
    else:
        return None
    if not rivals:
        return None
    return roles.noting(Doubt(fact, *column_choices([*rivals, label], Option.LABEL)))


def _goes_with(one: Column, other: Column) -> bool:
    """Whether two yes-or-no columns agree more than they would by chance, as two rare flags mostly do."""
    return abs(separation(_first_value(one), _first_value(other).astype(float)).z) > 2


def _feature_as_the_label(reading: CheckInput) -> Roles | None:
    """Doubt a guessed label on which the scores are no better than chance, though they fit another column."""
    roles = reading.roles
    label = roles.labels[0]
    score = roles.scores[0]
    is_guessed = not reading.options.labels and label_sign(label, reading.table) < LabelSign.NAMED
    if not is_guessed or roles.doubts or len(roles.labels) > 1 or not (label.is_binary and score.is_numeric):
        return None
    rivals = [
        column
        for column in reading.spare[:_MOST_RIVALS]
        if column.is_binary and len(column.spellings) == 2 and label_sign(column, reading.table)
    ]
    if not rivals or not label.spellings or abs(separation(_first_value(label), score.numbers).z) > _SUGGESTIVE:
        return None
    fits = {rival: separation(_first_value(rival), score.numbers) for rival in rivals}
    rival = max(rivals, key=lambda column: abs(fits[column].z))
    if abs(fits[rival].z) < BEYOND_CHANCE:
        return None
    positive = rival.spellings[0] if fits[rival].z > 0 else rival.spellings[1]
    fact = f"The scores in {reading.table.name} say nothing of {quoted(label.name)}, but fit {quoted(rival.name)} well."
    words = f"The label is {quoted(rival.name)}, and {quoted(positive)} is positive"
    other = Fix(words, Option.LABEL, rival.name, ((Option.POSITIVE, positive),))
    return roles.noting(Doubt(fact, other, *column_choices([label], Option.LABEL)))


def _feature_as_the_score(reading: CheckInput) -> Roles | None:
    """Doubt a guessed score that may be a feature.

    Examples are 'credit_score' beside a model's probabilities, and 'age' beside its yes-or-no predictions.
    """
    roles = reading.roles
    if reading.options.scores or roles.doubts or roles.derived_from or roles.counts or len(roles.labels) > 1:
        return None
    if any(
        score.is_probability or not names.subject(score.header) or ranks_lowest_first(score) for score in roles.scores
    ):
        return None
    pool = [c for c in reading.spare[:_MOST_RIVALS] if c.is_numeric and c.origin.file != reading.table.label_file]
    rivals = [column for column in pool if column.is_probability and not names.is_weight(column.header)]
    if not any(names.says(score.header, names.SCORE | names.PREDICTION) for score in roles.scores):
        rivals = [column for column in pool if score_sign(column) is ScoreSign.NAMED_BUT_BINARY]
        if rivals and _is_a_cut(roles.scores[0].numbers, rivals[0].numbers > 0):
            return None  # the predictions come from this very score
    elif any(names.says(score.header, _SURELY_A_SCORE) for score in roles.scores):
        return None
    if not rivals or any(isinstance(note, Doubt) for note in roles.notes):
        return None
    taken = listing(column.name for column in roles.scores)
    others = listing(column.name for column in rivals)
    fact = f"In {reading.table.name}, {taken} may be a feature, since {others} looks more like a model's output."
    notes = tuple(note for note in roles.notes if not _offers(note, Option.SCORE))
    return replace(roles, notes=notes).noting(Doubt(fact, *column_choices([*rivals, *roles.scores], Option.SCORE)))


def _offers(note: str, option: Option) -> bool:
    return isinstance(note, Note) and any(fix.option is option for fix in note.fixes)


def _determines(one: pl.Series, other: pl.Series) -> bool:
    """Whether each value of one column always comes with the same value of the other."""
    return pl.DataFrame({"a": one, "b": other}).n_unique() == one.n_unique()


def only_predictions(table: Table, name: str) -> InputError:
    """The error for a table that has predicted classes in the named column, and no scores."""
    return InputError(
        f"Column {quoted(name)} of {table.name} holds predicted classes, and AP needs scores to rank the rows by. "
        "Save each class's probability too, as predict_proba gives them."
    )


def _predictions_without_scores(reading: CheckInput) -> None:
    """Refuse a 'score' that holds only the label's own classes."""
    label = reading.roles.labels[0]
    score = reading.roles.scores[0]
    if reading.options.positive is not None or len(reading.roles.scores) > 1 or label.is_binary:
        return
    if score.is_whole and not names.says(score.header, names.SCORE) and same_classes(score, label):
        raise only_predictions(reading.table, score.name)


def _scores_that_were_lost(reading: CheckInput) -> None:
    """Refuse a damaged table whose column of scores holds no numbers. The damage then leads the message."""
    lost = [column.name for column in reading.spare if not column.is_numeric and names.says(column.header, names.SCORE)]
    is_sure = reading.options.scores or any(names.says(column.header, names.SCORE) for column in reading.roles.scores)
    if lost and reading.table.damage and not is_sure:
        raise InputError(f"Column {listing(lost)} therefore holds no scores.")


def _boxes_with_a_label(reading: CheckInput) -> Roles | None:
    """Doubt a column called 'label' beside boxes, since it may be their class."""
    label = reading.roles.labels[0]
    if (
        reading.options.labels
        or names.words(label.header) != ("label",)
        or is_tp_or_fp(label)
        or not has_box_columns(reading.table)
    ):
        return None
    fact = (
        f"{reading.table.name} holds boxes, so {quoted(label.name)} may be each box's class. "
        "If so, score them against the true boxes, with ap-explorer detection."
    )
    return reading.roles.noting(Doubt(fact, Fix("It says whether each box is right", Option.LABEL, label.name)))


def _detections_without_a_total(reading: CheckInput) -> Roles | None:
    """Note that verdicts of TP and FP lack the objects that were missed, unless a total is given."""
    if not any(map(is_tp_or_fp, reading.roles.labels)) or reading.options.total is not None or reading.options.totals:
        return None
    return reading.roles.noting(without_a_total(reading.table.name))


CHECKS: tuple[Callable[[CheckInput], Roles | None], ...] = (
    _predictions_without_scores,
    _scores_that_were_lost,
    _confidence_of_the_prediction,
    _label_is_the_prediction,
    _feature_as_the_label,
    _feature_as_the_score,
    _boxes_with_a_label,
    _detections_without_a_total,
)


def checked(table: Table, roles: Roles, options: ScoreOptions) -> Roles:
    """Run every check on the roles, and then settle the scores' direction and the weights."""
    for check in CHECKS:
        reading = CheckInput(table, roles, options, spare_columns(table, roles))
        roles = check(reading) or roles
    return with_weights(table, with_direction(roles, options), options)
