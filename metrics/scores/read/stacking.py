"""A second file's rows below the first's, with a column that tells them apart. It then serves as any split does."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from ...core.columns import UserColumns
from ...core.errors import InputError
from ...core.series import Series
from ...core.text import listing
from ..data import Scores
from ..selection import PART


def stacked(first: Scores, second: Scores) -> Scores:
    """The two data sets as one, with the column ``PART`` saying which each row came from."""
    is_one = len(first.series) == len(second.series) == 1
    if is_one:
        others: list[Series | None] = list(second.series)
    else:
        others = [second.named.get(name) for name in first.named]
    pairs = [(one, other) for one, other in zip(first.series, others, strict=True) if other is not None]
    if len(pairs) < len(first.series) or first.kind != second.kind or pairs[0][0].counted != pairs[0][1].counted:
        raise InputError(
            f"To confirm a threshold, {second.name} needs the same columns as {first.name}. "
            f"Its scores are {listing(second.named)}, and not {listing(first.named)}."
        )
    if any(one.total_positives is not None for one in first.series):
        raise InputError("A total of positives cannot serve two files. Leave it out.")
    if _are_the_same_rows(*pairs[0]):
        raise InputError(
            f"The rows of {second.name} are the same as rows of {first.name}, so they cannot confirm a threshold that "
            "was chosen there. Give other rows; or give one file, and it is cross-validated."
        )
    shared = {(one.columns, other.columns): (one, other) for one, other in pairs}
    columns = {key: _columns(*pair) for key, pair in shared.items()}
    series = tuple(replace(_rows(*pair), columns=columns[pair[0].columns, pair[1].columns]) for pair in pairs)
    notes = tuple(dict.fromkeys(first.notes + second.notes))
    paired = first.paired and second.paired
    return Scores(f"{first.name}, then {second.name}", series, first.kind, notes, paired=paired)


def _are_the_same_rows(choosing: Series, confirming: Series) -> bool:
    """Whether the second file is a copy of the first, or shares many of its rows with it."""
    has_ids = all(one.ids is not None and one.ids.name == "id" for one in (choosing, confirming))

    def rows(series: Series) -> pl.DataFrame:
        columns: dict[str, Any] = {"label": series.positive, "score": series.score, "weight": series.weight}
        if has_ids:
            columns["id"] = series.ids
        return pl.DataFrame({name: values for name, values in columns.items() if values is not None})

    ours = rows(choosing)
    theirs = rows(confirming)
    if ours.columns != theirs.columns:
        return False
    if ours.sort(ours.columns).equals(theirs.sort(theirs.columns)):
        return True
    fewer = min(len(ours), len(theirs))
    if fewer < 20 or max(ours, theirs, key=len)["score"].n_unique() < 0.9 * max(len(ours), len(theirs)):
        return False  # other rows could then have the same scores by chance
    return 2 * len(theirs.join(ours, on=ours.columns, how="semi")) > fewer


def _columns(*both: Series) -> UserColumns:
    """Both series' columns, one below the other and empty where one lacks them; and the column ``PART``."""

    def filled(text: str, series: Series) -> pl.Series:
        return pl.repeat(text, len(series.score), eager=True)

    def texts(name: str, series: Series) -> pl.Series:
        if name in series.columns.whole:
            return series.columns.text(name)
        return filled("", series)

    column_names = dict.fromkeys(name for one in both for name in one.columns)
    columns = {name: pl.concat([texts(name, one) for one in both]) for name in column_names}
    columns[PART] = pl.concat([filled("first", both[0]), filled("second", both[1])])
    return UserColumns.of(columns)


def _rows(*both: Series) -> Series:
    """Both series' rows, one below the other."""
    weights = [one.weight for one in both if one.weight is not None]
    weight = np.concatenate(weights) if weights else None
    each_ids = [one.ids.cast(pl.String) for one in both if one.ids is not None]
    ids = pl.concat(each_ids) if len(each_ids) == 2 else None
    return replace(
        both[0],
        positive=np.concatenate([one.positive for one in both]),
        score=np.concatenate([one.score for one in both]),
        weight=weight,
        ids=ids,
    )
