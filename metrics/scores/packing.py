"""Scores in a link."""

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
    ids = series.ids
    counting = ids is not None and ids.dtype.is_integer()  # line numbers, which compress well as differences
    return {
        "name": series.name,
        "positive": writer.column(series.positive),
        "score": writer.column(series.score),
        "weight": writer.column(series.weight),
        "total": series.total_positives,
        "lower": series.lower_is_better,
        "counted": series.counted,
        "id_name": None if ids is None else ids.name,
        "steps" if counting else "ids": writer.column(
            np.diff(ids.to_numpy().astype(np.int64), prepend=0) if ids is not None and counting else ids
        ),
    }


def pack_scores(writer: PayloadWriter, scores: Scores) -> Json:
    """The user's columns are ``groups``: of the whole, or else of each series."""
    groups = {
        columns: {name: writer.column(columns.text(name)) for name in columns}
        for columns in {series.columns: None for series in scores.series}
    }
    shared = len(groups) == 1
    return {
        "name": scores.name,
        "kind": scores.kind,
        "notes": pack_notes(scores.notes),
        "paired": scores.paired,
        "totals": dict(scores.totals),
        "series": [pack_series(writer, s) | ({} if shared else {"groups": groups[s.columns]}) for s in scores.series],
        "groups": groups[scores.series[0].columns] if shared else {},
    }


def unpack_series(reader: PayloadReader, part: Json) -> Series:
    positive, score = reader.numbers(part["positive"], "b") > 0, reader.numbers(part["score"], "f", "f4")
    reader.limits.check("rows", len(score), "This link's data")
    counted, ids, weight = typed(part["counted"], bool), None, None
    if part["weight"] is not None or counted:
        weight = reader.numbers(part["weight"], "i" if counted else "f", low=0, high=np.finfo(float).max)
        require(not counted or weight.sum(dtype=float) < 2**53)
    if part["id_name"] is not None:
        ids = pl.Series(reader.numbers(part["steps"], "i").cumsum()) if "steps" in part else reader.text(part["ids"])
        ids = ids.alias(typed(part["id_name"], str))
    require(len(score) and all(len(other) == len(score) for other in (positive, weight, ids) if other is not None))
    total = typed(part["total"], int, float, type(None))
    return Series(typed(part["name"], str), positive, score, weight, total, typed(part["lower"], bool), counted, ids)


def _unpack_columns(reader: PayloadReader, part: Json) -> UserColumns:
    return UserColumns.of({typed(name, str): reader.text(place, gaps=True) for name, place in part["groups"].items()})


def unpack_scores(reader: PayloadReader, part: Json) -> Scores:
    require(0 < len(part["series"]) <= MOST_CLASSES and part["kind"] in ("models", "classes"))
    shared = _unpack_columns(reader, part)
    series = tuple(
        replace(unpack_series(reader, one), columns=_unpack_columns(reader, one) if "groups" in one else shared)
        for one in part["series"]
    )
    require(len({one.name for one in series}) == len(series) and len({one.weight is None for one in series}) == 1)
    require(all(len(column.values) == len(one.score) for one in series for column in one.columns.whole.values()))
    require(len({len(one.score) for one in series}) == 1 or not part["paired"])
    totals = {typed(name, str): typed(total, int, float) for name, total in part["totals"].items()}
    return Scores(typed(part["name"], str), series, part["kind"], unpack_notes(part), totals, bool(part["paired"]))
