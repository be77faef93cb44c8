"""A model scores its own training rows too well, so they are left out where the file marks them."""

import numpy as np

from ...core.arrays import Array
from ...core.columns import UserColumns
from ...core.doubts import AppliedNote
from ...core.notes import Fix, Note, Option
from ...core.text import counted, listing, quoted
from ...tables import names
from ...tables.conditions import Condition, conditions, selected
from ...tables.table import Column, Table
from ..selection import PART
from ..splits import MOST_PARTS, Part, SplitColumn, as_split
from .roles import ScoreOptions

_TOPIC = "training rows"


def _split_of(table: Table, options: ScoreOptions) -> SplitColumn | None:
    """The first column that marks some rows as training rows, if any does."""
    for column in table.columns:
        is_chosen = column.name in (*options.labels, *options.scores)
        if is_chosen or names.says(column.header, names.LABEL | names.CLASS | names.PREDICTION):
            continue
        if column.values.head(100).n_unique() <= MOST_PARTS and (column.is_binary or not column.is_numeric):
            split = as_split(column.name, column.spellings)
            if split and Part.TRAINING in split.parts:
                return split
    return None


def _are_asked_for(table: Table, split: SplitColumn, training: Array, options: ScoreOptions) -> bool:
    """Whether the user's own options select the training rows."""
    column = table.column(split.name)
    if options.split is None:  # AP for each part keeps them apart
        is_grouped = options.by is not None and table.column(options.by) is column
        return is_grouped or _selects(table, column, options.where, training)
    choose_on, confirm_on = options.split
    is_all_that_is_left = bool(confirm_on) and not choose_on and Part.VALIDATION not in split.parts
    if is_all_that_is_left and _on_column(table, column, confirm_on):
        return True
    return any(_selects(table, column, texts, training) for texts in (options.where, choose_on, confirm_on))


def _on_column(table: Table, column: Column, texts: tuple[str, ...]) -> list[Condition]:
    """Those of the conditions that are about this column."""
    own = [text for text in texts if not text.startswith(PART)]  # which tells two files apart, and is in neither
    return [one for one in conditions(own, table.names) if one.column == column.name]


def _selects(table: Table, column: Column, texts: tuple[str, ...], rows: Array) -> bool:
    """Whether the conditions on this column let any of these rows through."""
    own = [str(one) for one in _on_column(table, column, texts)]
    return bool(own) and bool(selected(UserColumns.of({column.name: column.values}), own)[rows].any())


def without_training_rows(table: Table, options: ScoreOptions) -> Table:
    """The table without the rows that it marks as training rows, unless the user asks for those."""
    split = _split_of(table, options)
    if split is None:
        return table
    values = split.parts[Part.TRAINING]
    training = table.column(split.name).among(values)
    if _are_asked_for(table, split, training, options):
        return table
    if training.all():
        return table.noting(f"Every row of {table.name} is a training row, so new rows will probably do worse.")
    if _on_column(table, table.column(split.name), options.where):
        return table  # the user's filter leaves them out
    rows = f"{counted(int(training.sum()), 'training row')} of {table.name}"
    where = f"where {quoted(split.name)} is {listing(values)}"
    if options.as_is.covers(_TOPIC):
        others = Fix("To leave them out, filter the rows", Option.WHERE, f"{split.name}!={values[0]}")
        return table.noting(Note(f"The {rows}, {where}, count too, which flatters the model.", others))
    note = AppliedNote(f"Left out {rows}, {where}.", Fix("To count them too, say so", Option.AS_IS, _TOPIC))
    return table.take(np.flatnonzero(~training)).noting(note)
