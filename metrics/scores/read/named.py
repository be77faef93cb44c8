"""Which way the scores rank, and which column weighs the rows: as the user says, or else as the file does."""

from dataclasses import replace

import numpy as np

from ...core.doubts import AppliedNote, Doubt, doubts_among
from ...core.labels import label_key
from ...core.notes import NONE, Fix, Note, Option
from ...core.text import listing, quoted
from ...tables import names
from ...tables.table import Column, Table
from ..data import Scores
from ..diagnose import is_reversed, separation
from ..units import with_unit
from .boxes import has_box_columns
from .roles import Roles, ScoreOptions, positive_key, spare_columns, usual_positive

_CONTRADICTS = 2
"""Standard errors by which higher values must do better, for the data to overrule a name."""


def ranks_lowest_first(column: Column) -> bool:
    """Whether it is named as a distance, a rank or a p-value."""
    words = names.words(column.header)
    is_rank = bool(words) and words[-1] in names.RANK and not {"pct", "percent", "percentile"} & set(words)
    return is_rank or names.says(column.header, names.DISTANCE) or "".join(words) in ("pvalue", "pval")


def _higher_does_better(score: Column, roles: Roles, options: ScoreOptions) -> bool:
    """Whether positives clearly have the higher values, whatever the name says.

    That is so of an outlier's distance from the rest, or a distance from a classifier's boundary.
    """
    label = roles.labels[0]
    positive = positive_key(label, options.positive)
    if positive is None or len(roles.labels) > 1 or not score.is_numeric:
        return False
    rows = label.among(text for text in label.spellings if label_key(text) == positive)
    return separation(rows, score.numbers).z > _CONTRADICTS


def with_direction(roles: Roles, options: ScoreOptions) -> Roles:
    """The roles, with the scores that rank lowest first: as the user says, or else as their names do."""
    if options.lower_is_better is not None:
        if options.lower_is_better:
            lower = [score.name for score in roles.scores]
        else:
            lower = []
        return replace(roles, lower_is_better=frozenset(lower))
    named = [score for score in roles.scores if ranks_lowest_first(score)]
    lower = [score.name for score in named if not _higher_does_better(score, roles, options)]
    if not named:
        return roles
    if options.as_is.everything or not lower:
        fact = f"Higher values of {listing(score.name for score in named)} rank first."
        return roles.noting(Note(fact, Fix("If lower ones are better, say so", Option.LOWER_IS_BETTER)))
    undo = Fix("If higher ones are better, say so", Option.HIGHER_IS_BETTER)
    note = AppliedNote(f"Lower values of {listing(lower)} rank first, as the name says.", undo)
    return replace(roles, lower_is_better=frozenset(lower)).noting(note)


def _could_weigh(column: Column) -> bool:
    """Equal weights change nothing, and a negative number is no weight."""
    return column.is_numeric and column.values.n_unique() > 1 and not np.any(column.numbers < 0)


def with_weights(table: Table, roles: Roles, options: ScoreOptions) -> Roles:
    """The roles, with the column of weights: as the user says, or else one that is named for nothing else."""
    if options.weight or roles.counts:
        return replace(roles, weight=options.weight_column(table))
    spare = spare_columns(table, roles)
    named = [column for column in spare if names.is_weight(column.header) and _could_weigh(column)]
    if not named or has_box_columns(table):
        return roles
    sure = [column for column in named if names.is_sample_weight(column.header)]
    if len(sure) == 1 and not options.as_is.everything:
        note = AppliedNote(
            f"The rows are weighted by {quoted(sure[0].name)}.", Fix("To count each once, say so", Option.WEIGHT, NONE)
        )
        return replace(roles, weight=sure[0]).noting(note)
    choices = [Fix(f"Weigh the rows by {quoted(column.name)}", Option.WEIGHT, column.name) for column in named]
    fact = f"Column {listing(column.name for column in named)} of {table.name} may hold the rows' weights."
    return roles.noting(Doubt(fact, *choices, Fix("Count every row once", Option.WEIGHT, NONE)))


def with_direction_checked(scores: Scores, roles: Roles, options: ScoreOptions) -> Scores:
    """With a doubt if every score ranks the rows the wrong way round, and the user has not said which way is right."""
    is_settled = options.lower_is_better is not None or options.positive is not None or doubts_among(scores.notes)
    if is_settled or not all(map(is_reversed, scores.series)):
        return scores
    if not all(map(is_reversed, with_unit(scores, None).series)):  # a few units can line up by chance
        return scores
    choices = [Fix("Lower scores are better", Option.LOWER_IS_BETTER)]
    label = roles.labels[0]
    negatives = [text for text in label.spellings if label_key(text) != usual_positive(label)]
    if scores.kind == "models" and not roles.counts and len(negatives) == 1:
        choices.append(Fix(f"The scores are for the label {quoted(negatives[0])}", Option.POSITIVE, negatives[0]))
    choices.append(Fix("Higher scores are better", Option.HIGHER_IS_BETTER))
    fact = f"In {scores.name}, negatives outrank positives far more often than chance would have it."
    return replace(scores, notes=(*scores.notes, Doubt(fact, *choices)))
