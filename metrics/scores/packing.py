"""Scores in a link. Every key is spelled out, so that renaming a field cannot break a link that is stored."""

from dataclasses import replace

import numpy as np
import polars as pl

from ..core.arrays import Json
from ..core.columns import UserColumns
from ..core.limits import MOST_CLASSES
from ..core.series import Series
from ..packing import PayloadReader, PayloadWriter, pack_notes, require, typed, unpack_notes
from .data import Scores


def pack_series(writer: PayloadWriter, series: Series) -> Json:
    """Write a series' arrays, and return the entry that refers to them."""
    part = {
        "name": series.name,
        "positive": writer.column(series.positive),
        "score": writer.column(series.score),
        "weight": writer.column(series.weight),
        "total": series.total_positives,
        "lower": series.lower_is_better,
        "counted": series.counted,
    }
    ids = series.ids
    part["id_name"] = None if ids is None else ids.name
    if ids is not None and ids.dtype.is_integer():  # line numbers, which compress well as differences
        part["steps"] = writer.column(np.diff(ids.to_numpy().astype(np.int64), prepend=0))
    else:
        part["ids"] = writer.column(ids)
    return part


def pack_scores(writer: PayloadWriter, scores: Scores) -> Json:
    """Write a data set, and return its entry. The user's columns are ``groups``: of the whole, or of each series."""
    groups = {
        columns: {name: writer.column(columns.text(name)) for name in columns}
        for columns in {series.columns: None for series in scores.series}
    }
    series = [pack_series(writer, one) for one in scores.series]
    shared_groups = {}
    if len(groups) == 1:
        shared_groups = groups[scores.series[0].columns]
    else:
        for part, one in zip(series, scores.series, strict=True):
            part["groups"] = groups[one.columns]
    return {
        "name": scores.name,
        "kind": scores.kind,
        "notes": pack_notes(scores.notes),
        "paired": scores.paired,
        "totals": dict(scores.totals),
        "series": series,
        "groups": shared_groups,
    }


def unpack_series(reader: PayloadReader, part: Json) -> Series:
    """Read what ``pack_series`` wrote, checking every type and length, since a link may hold anything."""
    positive = reader.numbers(part["positive"], "b") > 0
    score = reader.numbers(part["score"], "f", "f4")
    reader.limits.check("rows", len(score), "This link's data")
    counted = typed(part["counted"], bool)
    ids = None
    weight = None
    if part["weight"] is not None or counted:
        number_kind = "i" if counted else "f"
        weight = reader.numbers(part["weight"], number_kind, low=0, high=np.finfo(float).max)
        require(not counted or weight.sum(dtype=float) < 2**53)
    if part["id_name"] is not None:
        if "steps" in part:
            ids = pl.Series(reader.numbers(part["steps"], "i").cumsum())
        else:
            ids = reader.text(part["ids"])
        ids = ids.alias(typed(part["id_name"], str))
    require(len(score) and all(len(other) == len(score) for other in (positive, weight, ids) if other is not None))
    total = typed(part["total"], int, float, type(None))
    return Series(
        name=typed(part["name"], str),
        positive=positive,
        score=score,
        weight=weight,
        total_positives=total,
        lower_is_better=typed(part["lower"], bool),
        counted=counted,
        ids=ids,
    )


def _unpack_columns(reader: PayloadReader, part: Json) -> UserColumns:
    return UserColumns.of({typed(name, str): reader.text(place, gaps=True) for name, place in part["groups"].items()})


def unpack_scores(reader: PayloadReader, part: Json) -> Scores:
    """Read what ``pack_scores`` wrote, checking that its series fit together."""
    require(0 < len(part["series"]) <= MOST_CLASSES and part["kind"] in ("models", "classes"))
    shared = _unpack_columns(reader, part)
    series = []
    for entry in part["series"]:
        bare = unpack_series(reader, entry)
        columns = _unpack_columns(reader, entry) if "groups" in entry else shared
        series.append(replace(bare, columns=columns))
    require(len({one.name for one in series}) == len(series) and len({one.weight is None for one in series}) == 1)
    require(all(len(column.values) == len(one.score) for one in series for column in one.columns.whole.values()))
    require(len({len(one.score) for one in series}) == 1 or not part["paired"])
    totals = {typed(name, str): typed(total, int, float) for name, total in part["totals"].items()}
    return Scores(
        name=typed(part["name"], str),
        series=tuple(series),
        kind=part["kind"],
        notes=unpack_notes(part),
        totals=totals,
        paired=bool(part["paired"]),
    )
