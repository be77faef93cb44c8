"""Several models that each have their own labels: in files of their own, or one below another in a long table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.columns import UserColumn, UserColumns
from ...core.doubts import AppliedNote, Doubt
from ...core.errors import InputError
from ...core.limits import MOST_MODELS
from ...core.notes import Fix, Note, Option
from ...core.series import Series
from ...core.text import counted, listing, quoted
from ...tables import names
from ...tables.join import match_rows, shared_ids
from ...tables.source import stem
from ...tables.table import Column, Table, unique_names
from ..data import Scores
from .build import wanted_rows
from .roles import Roles, ScoreOptions, spare_columns

_MODEL = names.vocabulary("model method system algorithm classifier estimator experiment run variant")
_VERSION = names.vocabulary("version checkpoint ckpt epoch")
_MODELS, _PAIRING = "models in one table", "pairing"
"""The topics of notes that can be undone."""
_FEW_MODELS = 8
"""Where they share no rows, more values than this are likelier a feature, such as the model of a car."""


class _Match(NamedTuple):
    """The rows of the first model and of another that are the same samples."""

    ours: Array
    theirs: Array
    remark: str = ""
    """How the two differ from having the same ids."""
    is_sure: bool = True
    """Whether they are the same samples, with no need for the user to say so."""


def _model_column(table: Table, roles: Roles, options: ScoreOptions) -> Column | None:
    """A column such as 'model' or 'model_version', with a few values."""
    if roles.counts or len(roles.labels) > 1 or len(roles.scores) > 1:
        return None
    for column in spare_columns(table, roles):
        words = set(names.words(column.header))
        is_named = bool(words & (_MODEL | _VERSION)) and words <= _MODEL | _VERSION | {"name", "id"}
        is_grouped = options.by is not None and table.column(options.by) is column
        if is_named and not is_grouped and 1 < len(column.spellings) <= MOST_MODELS and not column.missing_text.any():
            return column
    return None


def _score_the_same_rows(parts: Sequence[Table], label: str) -> bool:
    """Whether the first two models share most of their ids; or without ids, whether all have the same labels."""
    ids = shared_ids(parts[0], parts[1])
    if ids:
        return bool(2 * ids[0].text.is_in(ids[1].text.implode()).sum() > min(map(len, parts[:2])))
    labels = [part.column(label).text for part in parts]
    return all(labels[0].equals(other) for other in labels)


def long_parts(table: Table, roles: Roles, options: ScoreOptions) -> tuple[list[Table], list[str]]:
    """A table for each model, where a column names models that score the same samples, or else none; and notes."""
    column = _model_column(table, roles, options)
    if column is None:
        return [], []
    wanted = wanted_rows(table, options)
    rows = {name: wanted & column.among([name]) for name in column.spellings}
    models = [name for name in rows if rows[name].any()]
    if len(models) < 2:
        return [], []
    rest = replace(table, columns=tuple(other for other in table.columns if other is not column), ids=None)
    parts = [replace(rest.take(np.flatnonzero(rows[name])), name=name) for name in models]
    fact = f"{column.place} names {counted(len(models), 'model')}: {listing(models)}."
    apart = Fix("Score each on its own rows", Option.BY, column.name)
    if not _score_the_same_rows(parts, roles.labels[0].name):
        is_likely = len(models) <= _FEW_MODELS and names.says(column.header, frozenset(("model", "classifier")))
        if is_likely and options.by is None:
            return [], [Doubt(fact, apart, plain="Pool them")]
        return [], []
    if options.as_is.covers(_MODELS):
        return [], [Note(f"{fact} Their rows are pooled.", apart)]
    return parts, [
        AppliedNote(f"{fact} Each is scored apart.", Fix("To pool their rows, say so", Option.AS_IS, _MODELS))
    ]


def _pairing(found: Sequence[_Match | str], options: ScoreOptions) -> tuple[bool, str]:
    """Whether the models are paired, and any note on that."""
    separate = "They are compared as separate samples"
    for reason in found:
        if isinstance(reason, str):
            return False, f"{reason} {separate}, not row by row."
    matches = [match for match in found if isinstance(match, _Match)]
    remark = next((match.remark for match in matches if match.remark), "")
    if options.pair or not remark:
        return True, remark
    if all(match.is_sure for match in matches) and not options.as_is.covers(_PAIRING):
        return True, remark
    fix = Fix("If they are the same samples, pair them", Option.PAIR)
    return False, Note(f"{remark} {separate}, which can hide a real difference.", fix)


def as_models(
    tables: Sequence[Table], parts: list[Scores], options: ScoreOptions, titles: Sequence[str] = ()
) -> Scores:
    """One data set of all their models, which are paired on the rows that they share."""
    if any(part.kind != "models" for part in parts):
        raise InputError("Files with a score for each class are read one at a time. Load just one.")
    notes = [note for part in parts for note in part.notes]
    groups = [part.series for part in parts]
    found = [
        _match(tables[0], groups[0][0], table, group[0]) for table, group in zip(tables[1:], groups[1:], strict=True)
    ]
    matches = [match for match in found if isinstance(match, _Match)]
    paired, remark = _pairing(found, options)
    if paired:
        common = reduce(np.intersect1d, (match.ours for match in matches))
        if not len(common):
            raise InputError(f"No id is in all of {listing(table.name for table in tables)}, so they cannot be paired.")
        rows = [common, *(match.theirs[np.searchsorted(match.ours, common)] for match in matches)]
        groups = _on_rows(groups, rows)
        if remark:
            remark = f"{remark} They are paired on {counted(len(common), 'row')}."
        if remark and not options.pair:
            remark = AppliedNote(remark, Fix("To score each on all its own rows, say so", Option.AS_IS, _PAIRING))
    if remark:
        notes.append(remark)
    named = []
    for title, group in zip(titles or [stem(part.name) for part in parts], groups, strict=True):
        if len(group) > 1:
            named += [f"{title}: {one.name}" for one in group]
        else:
            named.append(title)
    models = [one for group in groups for one in group]
    series = tuple(replace(one, name=name) for one, name in zip(models, unique_names(named), strict=True))
    name = ", ".join(part.name for part in parts)
    return Scores(name, series, notes=tuple(dict.fromkeys(notes)), totals=parts[0].totals, paired=paired)


def _on_rows(groups: list[tuple[Series, ...]], rows: list[Array]) -> list[tuple[Series, ...]]:
    """Each table's series on its own of the paired rows. All share the columns, of which the earlier table's win."""
    whole: dict[str, UserColumn] = {}
    for group, own in zip(reversed(groups), reversed(rows), strict=True):
        whole.update(group[0].columns.take(own).settled().whole)
    columns = UserColumns(whole)
    return [
        tuple(replace(one.take(own, total_positives=one.total_positives), columns=columns) for one in group)
        for group, own in zip(groups, rows, strict=True)
    ]


def _kept(ids: Column, series: Series) -> Column:
    """The ids of the rows that the series has, since a filter or a missing value may have left some out."""
    rows = series.table_rows
    if rows is None:
        return ids
    return ids.take(rows, replace(ids.origin, lines=ids.origin.lines[rows]))


def _match(first: Table, ours: Series, other: Table, theirs: Series) -> _Match | str:
    """Pair two tables' rows, by id or else by position. Return the match, or a sentence on why there is none."""
    both = f"{first.name} and {other.name}"
    ids = shared_ids(first, other)
    if ours.counted or theirs.counted:
        return f"{both} are counts, which have no rows to pair."
    if ids is None:
        if not np.array_equal(ours.positive, theirs.positive):
            return f"{both} share no id column."
        is_a_copy = np.array_equal(ours.score, theirs.score)
        if is_a_copy:
            remark = ""
        else:
            remark = f"{both} have the same labels in the same order."
        changes = np.count_nonzero(np.diff(ours.positive))  # any two files that are sorted by label would agree
        match = _Match(np.arange(ours.rows), np.arange(ours.rows), remark, is_sure=bool(changes >= 10))
    else:
        try:
            own, their, dropped = match_rows(_kept(ids[0], ours), _kept(ids[1], theirs), drop=True)
        except InputError:
            return f"{both} do not have the same ids, each once."
        remark = ""
        if dropped:
            remark = f"{both} share {len(own):,} of their {ours.rows + theirs.rows - len(own):,} ids."
        match = _Match(own, their, remark, is_sure=2 * len(own) > min(ours.rows, theirs.rows))
    differs = ours.positive[match.ours] != theirs.positive[match.theirs]
    if ours.weight is not None and theirs.weight is not None:
        differs |= ours.weight[match.ours] != theirs.weight[match.theirs]
    if differs.any():
        return f"{both} disagree on the label or weight of {quoted(ours.row_names(match.ours[differs][:1])[0])}."
    return match
