"""The layout of one output for each of two classes."""

from dataclasses import replace

import numpy as np
import polars as pl

from ...core.labels import label_key
from ...core.notes import Fix, Note, Option
from ...core.text import listing, quoted
from ...tables import names
from ...tables.lists import families
from ...tables.table import Column
from .classes import by_name
from .roles import Roles, TableClues, leaning, likeliest, positive_key, usual_positive

_LOGITS = frozenset(("logit", "logits", "logprob", "logp", "log"))


def two_logits(clues: TableClues) -> Roles | None:
    """Return the roles where two columns are one model's logits, as in ``label,logit_0,logit_1``; or else None.

    The softmax depends only on their difference, so that is the score.
    """
    label = clues.label
    pair = _candidate_pair(clues)
    if pair is None:
        return None
    column_of_class = {label_key(entry.spellings[0]): entry.column for entry in by_name(label, pair) if entry.spellings}
    positive = positive_key(label, clues.options.positive)
    if positive is None and column_of_class:  # being named for the two classes is evidence enough
        return _one_score_for_each_class(clues, pair)

    positive_column = None if positive is None else column_of_class.get(positive)
    if positive_column is None and usual_positive(label) == positive:
        positive_column = _positive_logit(label, pair)
    if positive_column is None:
        return None
    are_called_logits = any(names.says(column.header, _LOGITS) for column in pair)
    if not are_called_logits and not _oppose(label, pair):
        return None
    other = pair[1] if positive_column is pair[0] else pair[0]
    name = f"{positive_column.name} − {other.name}"
    score = replace(positive_column, name=name, values=_difference(positive_column, other))
    note = f"{listing(c.name for c in pair)} are one model's two logits, so the score is {quoted(score.name)}."
    return replace(
        clues.scored([score], Note(note, Fix("If they are two models, name both", Option.SCORE))),
        derived_from=tuple(pair),
    )


def _candidate_pair(clues: TableClues) -> list[Column] | None:
    """Return the two columns that look most like scores, if the label has two values and they could be its logits."""
    label = clues.label
    pair = likeliest(clues.score_signs(clues.labelled.labels))  # a sign is a piece of evidence, such as a name
    if len(pair) != 2 or not label.is_binary or not all(c.is_numeric and not c.is_whole for c in pair):
        return None
    has_two_classes = len(set(map(label_key, label.spellings))) == 2
    if not has_two_classes or all(column.is_probability for column in pair) or any(map(_is_a_model, pair)):
        return None
    return pair


def _one_score_for_each_class(clues: TableClues, pair: list[Column]) -> Roles:
    first = replace(pair[0], values=_difference(pair[0], pair[1]))
    second = replace(pair[1], values=_difference(pair[1], pair[0]))
    note = f"{listing(c.name for c in pair)} are logits, so each class's score is its own less the other's."
    return replace(clues.scored([first, second], note), derived_from=tuple(pair))


def _is_a_model(column: Column) -> bool:
    return names.says(column.header, frozenset(("model", "run", "fold", "seed", "epoch", "v", "version")))


def _positive_logit(label: Column, pair: list[Column]) -> Column | None:
    """Return the positive class's logit: the column whose name leans more to that class, as ``logit_pos`` does.

    Where only numbers tell the names apart, it is the second, provided that the two rank the classes in opposite ways.
    """
    if leaning(pair[0], label) != leaning(pair[1], label):
        return max(pair, key=lambda column: leaning(column, label))
    is_family = not pair[0].header or bool(families(pair))
    return pair[1] if is_family and _oppose(label, pair) else None


def _oppose(label: Column, pair: list[Column]) -> bool:
    """Whether one column is higher for one class, and the other for the other."""
    first = label.among(text for text in label.spellings if label_key(text) == label_key(label.spellings[0]))
    gaps = [np.nanmedian(column.numbers[first]) - np.nanmedian(column.numbers[~first]) for column in pair]
    return bool(gaps[0] * gaps[1] < 0)


def _difference(one: Column, other: Column) -> pl.Series:
    for column in (one, other):
        column.missing_numbers()  # which refuses text that is no number
    with np.errstate(invalid="ignore", over="ignore"):
        return pl.Series(one.numbers - other.numbers)
