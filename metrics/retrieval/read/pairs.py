"""Columns of query, document and value, read as a run or as judgments."""

from dataclasses import dataclass, replace
from enum import IntEnum, auto
from typing import Literal

import numpy as np
import polars as pl

from ...core.arrays import Array
from ...core.errors import InputError, counted, listing
from ...core.labels import known_positive, label_key
from ...core.limits import MOST_MODELS
from ...tables import names
from ...tables.table import Column, Table
from ..runs import Pairs, Run, judged_run
from .texts import texts_beside

_LOOK = 20_000


class Likeness(IntEnum):
    """What a file looks like, from judgments to a run."""

    JUDGMENTS = auto()
    PERHAPS_JUDGMENTS = auto()
    UNCLEAR = auto()
    PERHAPS_RUN = auto()
    RUN = auto()
    SURELY_RUN = auto()


@dataclass(frozen=True)
class PairColumns:
    """A file's columns, before it is known whether it is a run or judgments."""

    table: Table
    query: Column
    doc: Column | None = None
    score: Column | None = None
    rank: Column | None = None
    grade: Column | None = None
    value: Column | None = None
    """A number that could be any of the three above."""
    system: Column | None = None
    """Which of several systems each row is from."""
    known: Likeness | None = None
    """What the format says it is, where the columns do not."""
    matrix: int = 0
    """The number of rows, if it was a matrix with a row for each query."""

    @property
    def likeness(self) -> Likeness:
        if self.known:
            return self.known
        if self.rank and self.score and not self.grade:
            return Likeness.SURELY_RUN
        if self.grade and not (self.rank and self.score):
            return Likeness.UNCLEAR if self.rank or self.score else Likeness.JUDGMENTS
        if self.rank:
            return Likeness.RUN
        number = self.score or self.value
        if number is None:
            return Likeness.PERHAPS_JUDGMENTS
        if not number.is_whole:
            return Likeness.RUN if number.is_numeric else Likeness.UNCLEAR
        if are_ranks(self.query, number) and np.nanmax(number.numbers) >= 10:
            return Likeness.PERHAPS_RUN
        return Likeness.PERHAPS_JUDGMENTS if number.values.n_unique() <= 6 else Likeness.UNCLEAR


def are_ranks(query: Column, number: Column) -> bool:
    """Whole numbers that count up within each query."""
    if not number.is_whole:
        return False
    value = pl.col("value")
    groups = pl.DataFrame({"query": query.text, "value": number.numbers}).group_by("query")
    counting = (
        value.min().is_in([0.0, 1.0]) & (value.max() - value.min() + 1 == pl.len()) & (value.n_unique() == pl.len())
    )
    facts = groups.agg(up=(value.diff() > 0).all(), down=(value.diff() < 0).all(), counting=counting)
    return bool(facts["up"].all() or (facts["counting"].all() and not facts["down"].all()))


def _grades(column: Column) -> Array:
    positive = known_positive(map(label_key, column.spellings)) if column.is_binary and not column.is_numeric else None
    if positive is not None and column.among(column.spellings).all():
        return column.among(text for text in column.spellings if label_key(text) == positive).astype(float)
    grades = column.complete_numbers()
    if np.isinf(grades).any():
        raise InputError(f"{column.where(int(np.isinf(grades).argmax()))}: a grade must be finite. Correct it.")
    return grades


def _rank_against_score(query: Column, rank: Column, score: Column, merit: Array) -> list[str]:
    """Only the score ranks, as in trec_eval. The first rows show whether the rank column says otherwise."""
    ranks = rank.values.head(_LOOK).cast(pl.Float64, strict=False)
    rows = pl.DataFrame({"query": query.text.head(_LOOK), "rank": ranks, "merit": merit[:_LOOK]}).sort("query", "rank")
    steps = rows.select(
        pl.col("merit").diff().filter((pl.col("rank").diff() > 0) & (pl.col("query") == pl.col("query").shift()))
    )
    against, along = (steps["merit"] > 0).sum(), (steps["merit"] < 0).sum()
    if against > 9 * along:
        return [
            f"{score.place} rises as the rank gets worse, so this order is the reverse of the rank column's. "
            "Only the score ranks. If it is a distance, name the column 'distance' or negate it."
        ]
    if against > along / 20:
        return [f"In {query.origin.file}, the rank column often disagrees with the scores. Only the scores rank."]
    return []


def by_system(found: PairColumns) -> list[PairColumns]:
    """One for each system, if several answer the same queries."""
    if found.system is None or not 1 < (system := found.system.text.fill_null("")).n_unique() <= MOST_MODELS:
        return [found]
    if pl.DataFrame({"query": found.query.text, "system": system}).n_unique() == found.query.text.n_unique():
        return [found]
    parts = []
    for name in system.unique(maintain_order=True):
        table = found.table.take((system == name).arg_true().to_numpy())
        columns = {role: table.column(c.name) for role, c in vars(found).items() if isinstance(c, Column)}
        parts.append(replace(found, table=replace(table, name=f"{table.name}: {name}"), **columns))  # type: ignore[arg-type]
    return parts


def as_pairs(found: PairColumns, role: Literal["run", "qrels"]) -> Pairs:
    table, origin, notes = found.table, found.query.origin, list(found.table.notes)
    if role == "qrels":
        column = found.grade or found.value or found.score
        values = np.ones(len(table)) if column is None else _grades(column)
        if column is None:
            notes.append(f"{table.name} has no grades, so every document that it lists is relevant.")
    elif (column := found.score or found.rank or found.value) is None:
        values = -np.arange(len(table), dtype=float)
        if found.known is None:
            notes.append(f"{table.name} has no scores or ranks, so documents are ranked in the order listed.")
    else:
        values = column.complete_numbers()
        if not column.header and column is found.value and are_ranks(found.query, column):
            values = -values
            notes.append(f"The third column of {table.name} counts up, so it is read as the rank, not as a score.")
        elif column is found.rank or names.says(column.header, names.DISTANCE):
            values = -values
        elif not column.header and column is found.value and column.is_whole:
            notes.append(f"The third column of {table.name} is read as a score. If it is the rank, add a header line.")
    if role == "run" and found.score and found.rank:
        notes += _rank_against_score(found.query, found.rank, found.score, values)
    docs = pl.Series(origin.lines).cast(pl.String) if found.doc is None else found.doc.complete_text()
    if found.doc is None:
        notes.append(f"{table.name} has no document ids, so equal scores keep the file's order.")
    rows = pl.DataFrame({"query": found.query.complete_text(), "doc": docs, "value": values + 0.0})
    roles = [column for column in vars(found).values() if isinstance(column, Column)]
    texts, unused = texts_beside(table, roles, rows["query"], docs)
    if unused:
        notes.append(f"These columns of {table.name} are not shown: {listing(unused)}. To see one, name it 'text'.")
    return Pairs(
        table.name,
        rows,
        lambda row: f"{origin.file}, {origin.unit} {origin.lines[row]}",
        tuple(notes),
        found.doc is not None,
        texts,
    )


def run_with_judgments(run: PairColumns, qrels: PairColumns) -> Run:
    first, second = run.table.name, qrels.table.name
    if run.grade and not (run.score or run.rank) and run.grade.is_numeric and not run.grade.is_whole:
        run = replace(run, score=run.grade, grade=None)  # a score that is named 'relevance'
    only_grades = run.grade is not None and not (run.score or run.rank)
    if qrels.grade is None and qrels.likeness > Likeness.UNCLEAR >= run.likeness:
        raise InputError(
            f"{first} looks like judgments, and {second} like a run: they are the wrong way round. Swap them."
        )
    if qrels.grade is None and qrels.likeness >= Likeness.RUN:
        raise InputError(f"{second} looks like a run, not judgments: it has scores or ranks. Give whole-number grades.")
    if only_grades:
        raise InputError(
            f"{first} looks like judgments, not a run: it has no scores or ranks. Are the files the wrong way round?"
        )
    if run.matrix and qrels.matrix and run.matrix != qrels.matrix:
        raise InputError(
            f"{first} has {counted(run.matrix, 'row')} and {second} {qrels.matrix:,}. Give one for each query."
        )
    return judged_run(as_pairs(run, "run"), as_pairs(qrels, "qrels"))
