"""Columns of query, document and value, read as a run or as judgments."""

from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from typing import Literal

import numpy as np
import polars as pl

from ...core.arrays import Array
from ...core.compare import TOO_FEW
from ...core.doubts import Doubt
from ...core.errors import InputError
from ...core.labels import known_positive, label_key
from ...core.limits import MOST_MODELS
from ...core.notes import Fix, Option
from ...core.text import counted, listing
from ...tables import names
from ...tables.table import Column, Table
from ..hits import RelevanceRules
from ..ids import REPEAT, is_on_repeats
from ..measures import CONVENTIONS
from ..options import RunOptions
from ..runs import QueryDocuments, Run, best_chunks, best_of_each, judged_run
from .texts import texts_beside

_LOOK = 20_000
_MANY_TIES = 10
"""Fewer equal scores than this may be true ties."""
_SEVERAL_STEPS = 6
"""From one rank to the next. Over fewer, the scores could all rise by chance."""
_STALE_RANKS = "In {}, the rank column often disagrees with the scores. Only the scores rank."
_RANK_OR_SCORE = (
    Fix("Rank by the rank column", Option.RANK_BY, "rank"),
    Fix("Rank by the scores, as trec_eval does", Option.RANK_BY, "score"),
)


class RunLikeness(IntEnum):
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
    known: RunLikeness | None = None
    """What the format says it is, where the columns do not."""
    matrix: int = 0
    """The number of rows, if it was a matrix with a row for each query."""
    options: RunOptions = field(default_factory=RunOptions)

    @property
    def likeness(self) -> RunLikeness:
        """How much the columns look like a run, rather than judgments."""
        if self.known:
            return self.known
        if self.rank and self.score and not self.grade:
            return RunLikeness.SURELY_RUN
        if self.grade and not (self.rank and self.score):
            if self.rank or self.score:
                return RunLikeness.UNCLEAR
            return RunLikeness.JUDGMENTS
        if self.rank:
            return RunLikeness.RUN
        number = self.score or self.value
        if number is None:
            return RunLikeness.PERHAPS_JUDGMENTS
        if not number.is_whole:
            return RunLikeness.RUN if number.is_numeric else RunLikeness.UNCLEAR
        if are_ranks(self.query, number) and np.nanmax(number.numbers) >= 10:
            return RunLikeness.PERHAPS_RUN
        if number.values.n_unique() <= 6:
            return RunLikeness.PERHAPS_JUDGMENTS
        return RunLikeness.UNCLEAR


def are_ranks(query: Column, number: Column) -> bool:
    """Whether the numbers are whole, and count up within each query."""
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
    """Each row's grade: its number, or 1 and 0 for two words such as 'yes' and 'no'."""
    if column.is_binary and not column.is_numeric:
        positive = known_positive(map(label_key, column.spellings))
        if positive is not None and column.among(column.spellings).all():
            return column.among(text for text in column.spellings if label_key(text) == positive).astype(float)
    grades = column.complete_numbers()
    if np.isinf(grades).any():
        raise InputError(f"{column.where(int(np.isinf(grades).argmax()))}: a grade must be finite. Correct it.")
    return grades


def _rank_against_score(query: Column, rank: Column, score: Column, merit: Array) -> list[str]:
    """A note or a doubt if the rank column of the first rows disagrees with the scores.

    Only the score ranks, as in trec_eval. ``merit`` has each row's score, signed so that the highest is best.
    """
    ranks = rank.values.head(_LOOK).cast(pl.Float64, strict=False)
    rows = pl.DataFrame({"query": query.text.head(_LOOK), "rank": ranks, "merit": merit[:_LOOK]}).sort("query", "rank")
    is_next_rank = (pl.col("rank").diff() > 0) & (pl.col("query") == pl.col("query").shift())
    steps = rows.select(pl.col("merit").diff().filter(is_next_rank))["merit"]
    against = (steps > 0).sum()
    along = (steps < 0).sum()
    tied = (steps == 0).sum()
    if against > 9 * along and against >= _SEVERAL_STEPS:
        return [Doubt(f"{score.place} rises as the rank gets worse, as a distance would.", *_RANK_OR_SCORE)]
    if against > along / 20:
        return [_STALE_RANKS.format(query.origin.file)]
    if tied >= _MANY_TIES and not along:
        fact = f"{score.place} is the same at every rank, which leaves the documents in the order of their ids."
        return [Doubt(fact, *_RANK_OR_SCORE)]
    return []


def _doubts_on_equal_scores(found: PairColumns, score: Column, values: Array) -> list[str]:
    """A doubt if every row has the same score, so that only the documents' ids would rank them."""
    all_equal = len(values) > _MANY_TIES and values.min() == values.max()
    if not (all_equal and found.doc and found.query.values.n_unique() < len(values) / 2):
        return []
    fact = f"{score.place} is the same in every row, which leaves the documents in the order of their ids."
    listed = Fix("Rank them in the order listed", Option.RANK_BY, "rank")
    return [Doubt(fact, listed, plain="Rank them by id, as trec_eval does")]


def _run_values(found: PairColumns, notes: list[str]) -> tuple[Array, bool]:
    """Numbers by which the highest comes first; and whether that is only assumed. ``notes`` gains any on that."""
    table = found.table
    rank_by = found.options.rank_by
    column = found.score or found.rank or found.value
    if column is None or (rank_by == "rank" and not found.rank):
        if found.known is None:
            notes.append(f"{table.name} has no scores or ranks in use, so documents are ranked in the order listed.")
        return -np.arange(len(table), dtype=float), False
    if found.rank and (rank_by == "rank" or column is found.rank):
        return -found.rank.complete_numbers(), False
    values = column.complete_numbers()
    if rank_by == "distance":
        return -values, False
    if rank_by is not None:
        return values, False
    is_bare = not column.header and column is found.value
    if is_bare and are_ranks(found.query, column):
        notes.append(f"The third column of {table.name} counts up, so it is read as the rank, not as a score.")
        return -values, False
    if is_bare and column.is_whole:
        notes.append(f"The third column of {table.name} is read as a score. If it is the rank, add a header line.")
    is_distance = names.says(column.header, names.DISTANCE)
    if is_distance:
        values = -values
    if found.rank:
        notes += _rank_against_score(found.query, found.rank, column, values)
    else:
        notes += _doubts_on_equal_scores(found, column, values)
    # Ranks, or a file that lists the highest score first, bear out that higher is better.
    first = values[:_LOOK]
    is_listed_in_order = len(first) <= 1 or bool(np.mean(first[1:] <= first[:-1]) >= 0.65)
    return values, not (is_distance or found.rank or is_listed_in_order)


def by_system(found: PairColumns) -> list[PairColumns]:
    """Splits the rows into a part for each system, if several answer the same queries."""
    if found.system is None:
        return [found]
    system = found.system.text.fill_null("")
    if not 1 < system.n_unique() <= MOST_MODELS:
        return [found]
    if pl.DataFrame({"query": found.query.text, "system": system}).n_unique() == found.query.text.n_unique():
        return [found]
    parts = []
    for name in system.unique(maintain_order=True):
        table = found.table.take((system == name).arg_true().to_numpy())
        columns = {role: table.column(c.name) for role, c in vars(found).items() if isinstance(c, Column)}
        parts.append(replace(found, table=replace(table, name=f"{table.name}: {name}"), **columns))  # type: ignore[arg-type]
    return parts


def as_pairs(found: PairColumns, role: Literal["run", "qrels"]) -> QueryDocuments:
    """The rows of query, document and value that the columns give in this role, with notes on what was assumed."""
    table = found.table
    origin = found.query.origin
    notes = list(table.notes)
    may_be_reversed = False
    if role == "qrels":
        column = found.grade or found.value or found.score
        if column is None:
            values = np.ones(len(table))
            notes.append(f"{table.name} has no grades, so every document that it lists is relevant.")
        else:
            values = _grades(column)
    else:
        values, may_be_reversed = _run_values(found, notes)
    if found.doc is None:
        docs = pl.Series(origin.lines).cast(pl.String)
        notes.append(f"{table.name} has no document ids, so equal scores keep the file's order.")
    else:
        docs = found.doc.complete_text()
    # Adding 0.0 turns -0.0 into 0.0.
    rows = pl.DataFrame({"query": found.query.complete_text(), "doc": docs, "value": values + 0.0})
    roles = [column for column in vars(found).values() if isinstance(column, Column)]
    texts, unused = texts_beside(table, roles, rows["query"], docs)
    if unused:
        notes.append(f"These columns of {table.name} are not shown: {listing(unused)}. To see one, name it 'text'.")
    pairs = QueryDocuments(
        name=table.name,
        rows=rows,
        where=lambda row: f"{origin.file}, {origin.unit} {origin.lines[row]}",
        notes=tuple(notes),
        has_ids=found.doc is not None,
        texts=texts,
        may_be_reversed=may_be_reversed,
    )
    return _by_document(pairs, found.options) if role == "run" else pairs


def _by_document(run: QueryDocuments, options: RunOptions) -> QueryDocuments:
    """The run with each document once, if the options say that its ids are chunks' or may repeat."""
    if not (options.has_chunks or options.drop_repeats):
        return run
    documents = options.documents_of(run.rows["doc"].str.replace(REPEAT, ""))
    run = replace(run, notes=tuple(note for note in run.notes if not is_on_repeats(note)))
    if options.has_chunks:
        return best_chunks(run, documents)
    return best_of_each(replace(run, rows=run.rows.with_columns(doc=documents)))


def run_with_judgments(run: PairColumns, qrels: PairColumns) -> Run:
    """The judged run. Raises an error if either file looks like the other kind."""
    first = run.table.name
    second = qrels.table.name
    if run.grade and not (run.score or run.rank) and run.grade.is_numeric and not run.grade.is_whole:
        run = replace(run, score=run.grade, grade=None)  # a score that is named 'relevance'
    only_grades = run.grade is not None and not (run.score or run.rank)
    if qrels.grade is None and qrels.likeness > RunLikeness.UNCLEAR >= run.likeness:
        raise InputError(
            f"{first} looks like judgments, and {second} like a run: they are the wrong way round. Swap them."
        )
    if qrels.grade is None and qrels.likeness >= RunLikeness.RUN:
        raise InputError(f"{second} looks like a run, not judgments: it has scores or ranks. Give whole-number grades.")
    if only_grades:
        raise InputError(
            f"{first} looks like judgments, not a run: it has no scores or ranks. Are the files the wrong way round?"
        )
    if run.matrix and qrels.matrix and run.matrix != qrels.matrix:
        raise InputError(
            f"{first} has {counted(run.matrix, 'row')} and {second} {qrels.matrix:,}. Give one for each query."
        )
    return run_of(run, as_pairs(qrels, "qrels"))


def run_of(found: PairColumns, qrels: QueryDocuments) -> Run:
    """The run that these columns hold, judged by ``qrels``.

    Where ranks and scores disagree, one is stale. That is a doubt if the ranks fit the judgments far better.
    """
    run = judged_run(as_pairs(found, "run"), qrels, found.options.as_is.everything)
    stale = _STALE_RANKS.format(found.query.origin.file)
    if stale not in run.notes:
        return run
    rank_options = replace(found.options, rank_by="rank")
    try:
        by_rank = judged_run(as_pairs(replace(found, options=rank_options), "run"), qrels)
    except InputError:  # some ranks are missing
        return run
    gains = _query_aps(by_rank) - _query_aps(run)
    if len(gains) < TOO_FEW or gains.mean() <= 4.5 * gains.std(ddof=1) / np.sqrt(len(gains)):
        return run
    fact = f"In {found.table.name}, the ranks disagree with the scores, and fit the judgments far better."
    return replace(run, notes=tuple(Doubt(fact, *_RANK_OR_SCORE) if note == stale else note for note in run.notes))


def _query_aps(run: Run) -> Array:
    """Each query's AP, as trec_eval gives it. A run's hits come in one block."""
    (hits,) = run.blocks(RelevanceRules())
    return CONVENTIONS["trec"].ap(hits)
