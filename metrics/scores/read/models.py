"""Several models that each have their own labels: in files of their own, or one below another in a long table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.columns import Columns
from ...core.errors import Cure, InputError, Note, Option, counted, listing, quoted
from ...core.limits import MOST_MODELS
from ...core.series import Series
from ...tables import names
from ...tables.join import match_rows, shared_ids
from ...tables.source import stem
from ...tables.table import Table, unique_names
from ..data import Scores
from .roles import Options, Roles, spare_columns

_MODEL = names.vocabulary("model method system algorithm classifier estimator experiment run variant")


class _Match(NamedTuple):
    """The rows of the first model and of another that are the same samples."""

    ours: Array
    theirs: Array
    doubt: str = ""
    """Why the user must agree to pair them."""


def long_parts(table: Table, roles: Roles, options: Options) -> list[Table]:
    """A table for each model, where a column names models that score the same samples; or else none."""
    spare = spare_columns(table, roles) if len(roles.labels) == len(roles.scores) == 1 and not roles.counts else []
    column = next(
        (c for c in spare if names.says(c.header, _MODEL) and set(names.words(c.header)) <= _MODEL | {"name", "id"}),
        None,
    )
    if column is None or column in options.others(table):
        return []
    if not 1 < len(column.spellings) <= MOST_MODELS or column.missing_text.any():
        return []
    rest = replace(table, columns=tuple(other for other in table.columns if other is not column), ids=None)
    parts = [replace(rest.take(np.flatnonzero(column.among([name]))), name=name) for name in column.spellings]
    if ids := shared_ids(parts[0], parts[1]):
        return parts if 2 * ids[0].text.is_in(ids[1].text.implode()).sum() > min(map(len, parts[:2])) else []
    labels = [part.column(roles.labels[0].name).text for part in parts]
    return parts if all(labels[0].equals(other) for other in labels) else []


def as_models(tables: Sequence[Table], parts: list[Scores], pair: bool, titles: Sequence[str] = ()) -> Scores:
    """They are paired unasked only when ids and labels are the same in all."""
    if any(part.kind != "models" for part in parts):
        raise InputError("Files with a score for each class are read one at a time. Load just one.")
    notes, groups = [note for part in parts for note in part.notes], [part.series for part in parts]
    found = [
        _match(tables[0], groups[0][0], table, group[0]) for table, group in zip(tables[1:], groups[1:], strict=True)
    ]
    matches = [match for match in found if isinstance(match, _Match)]
    doubt, separate = (
        next((match.doubt for match in matches if match.doubt), ""),
        "They are compared as separate samples",
    )
    if reasons := [reason for reason in found if isinstance(reason, str)]:
        notes.append(f"{reasons[0]} {separate}, not row by row.")
    elif doubt and not pair:
        cure = Cure("If they are the same samples, pair them", Option.PAIR)
        notes.append(Note(f"{doubt} {separate}, which can hide a real difference.", cure))
    if paired := not reasons and (pair or not doubt):
        if not len(common := reduce(np.intersect1d, (match.ours for match in matches))):
            raise InputError(f"No id is in all of {listing(table.name for table in tables)}, so they cannot be paired.")
        rows = [common, *(match.theirs[np.searchsorted(match.ours, common)] for match in matches)]
        theirs = (group[0].columns.take(own).settled().whole for group, own in zip(groups, rows, strict=True))
        columns = Columns({name: column for some in [*theirs][::-1] for name, column in some.items()})
        groups = [
            tuple(replace(one.take(own, None, one.total_positives), columns=columns) for one in group)
            for group, own in zip(groups, rows, strict=True)
        ]
        notes += [f"{doubt} They are paired on {counted(len(common), 'row')}."] if doubt else []
    named = [
        title + (f": {one.name}" if len(group) > 1 else "")
        for title, group in zip(titles or [stem(part.name) for part in parts], groups, strict=True)
        for one in group
    ]
    series = tuple(replace(one, name=name) for one, name in zip(sum(groups, ()), unique_names(named), strict=True))
    name = ", ".join(part.name for part in parts)
    return Scores(name, series, "models", tuple(dict.fromkeys(notes)), parts[0].totals, paired)


def _match(first: Table, ours: Series, other: Table, theirs: Series) -> _Match | str:
    """Or why the two cannot be paired."""
    both, ids = f"{first.name} and {other.name}", shared_ids(first, other)
    if ours.counted or theirs.counted:
        return f"{both} are counts, which have no rows to pair."
    if ids is None or (len(first), len(other)) != (ours.rows, theirs.rows):
        if not np.array_equal(ours.positive, theirs.positive):
            return f"{both} share no id column." if ids is None else f"{both} do not score the same rows."
        doubt = "" if np.array_equal(ours.score, theirs.score) else f"{both} have the same labels in the same order."
        match = _Match(np.arange(ours.rows), np.arange(ours.rows), doubt)
    else:
        try:
            own, their, dropped = match_rows(*ids, drop=True)
        except InputError:
            return f"{both} do not have the same ids, each once."
        match = _Match(
            own,
            their,
            f"{both} share {len(own):,} of their {len(first) + len(other) - len(own):,} ids." if dropped else "",
        )
    differs = ours.positive[match.ours] != theirs.positive[match.theirs]
    if ours.weight is not None and theirs.weight is not None:
        differs |= ours.weight[match.ours] != theirs.weight[match.theirs]
    if differs.any():
        return f"{both} disagree on the label or weight of {quoted(ours.row_names(match.ours[differs][:1])[0])}."
    return match
