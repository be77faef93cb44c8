"""The layout of one output for each of two classes."""

from dataclasses import replace

import numpy as np
import polars as pl

from ...core.errors import Fix, Note, Option, listing, quoted
from ...core.labels import label_key
from ...tables import names
from ...tables.lists import families
from ...tables.table import Column
from .classes import by_name
from .roles import Roles, TableClues, leaning, likeliest, positive_key, usual_positive

_LOGITS = frozenset(("logit", "logits", "logprob", "logp", "log"))


def two_logits(clues: TableClues) -> Roles | None:
    """The roles where two columns are one model's logits. The softmax depends only on their difference: the score."""
    label = clues.label
    pair = likeliest(clues.score_signs(clues.labelled.labels))
    if len(pair) != 2 or not label.is_binary or not all(c.is_numeric and not c.is_whole for c in pair):
        return None
    keys = sorted(set(map(label_key, label.spellings)))
    if len(keys) != 2 or all(column.is_probability for column in pair) or any(_is_a_model(c) for c in pair):
        return None
    named = {label_key(entry.spellings[0]): entry.column for entry in by_name(label, pair) if entry.spellings}
    positive = positive_key(label, clues.options.positive)
    if positive is None and named:
        first = replace(pair[0], values=_difference(pair[0], pair[1]))
        second = replace(pair[1], values=_difference(pair[1], pair[0]))
        note = f"{listing(c.name for c in pair)} are logits, so each class's score is its own less the other's."
        return replace(clues.scored([first, second], note), derived_from=tuple(pair))
    chosen = named.get(positive or "")
    if chosen is None and usual_positive(label) == positive:
        chosen = _positive_logit(label, pair)
    if not chosen or not (any(names.says(c.header, _LOGITS) for c in pair) or _oppose(label, pair)):
        return None
    other = pair[1] if chosen is pair[0] else pair[0]
    score = replace(chosen, name=f"{chosen.name} − {other.name}", values=_difference(chosen, other))
    note = f"{listing(c.name for c in pair)} are one model's two logits, so the score is {quoted(score.name)}."
    return replace(
        clues.scored([score], Note(note, Fix("If they are two models, name both", Option.SCORE))),
        derived_from=tuple(pair),
    )


def _is_a_model(column: Column) -> bool:
    return names.says(column.header, frozenset(("model", "run", "fold", "seed", "epoch", "v", "version")))


def _positive_logit(label: Column, pair: list[Column]) -> Column | None:
    """By name; or the second of a pair that only numbers tell apart, if they point opposite ways."""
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
