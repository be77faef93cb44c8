"""A search engine's run, with relevance judgments."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np
import pandas as pd
import polars as pl

from ..core.arrays import Array, previous, run_ends
from ..core.doubts import Doubt, doubts_among
from ..core.errors import InputError
from ..core.memo import memoize
from ..core.notes import Fix, Note, Option, with_ids
from ..core.text import counted, listing, quoted
from .hits import Gains, Hits, Rankings, RelevanceRules
from .id_checks import notes_on_spelling, unlike_ids
from .texts import Texts

_FIRST_ROWS = 20_000
COUNT_ONCE = Fix("Count each document once, at its best rank", Option.DROP_REPEATS)


@dataclass(frozen=True, eq=False)
class QueryDocuments:
    """Rows of ``query``, ``doc`` and ``value``: a run's scores, or the grades of judgments."""

    name: str
    rows: pl.DataFrame
    where: Callable[[int], str]
    notes: tuple[str, ...] = ()
    has_ids: bool = True
    """Whether documents have ids of their own to break ties with."""
    texts: Texts = field(default_factory=Texts)
    may_be_reversed: bool = False
    """Whether nothing but the column's name says that higher scores are better."""


@dataclass(eq=False)
class Run(Rankings):
    """Ranked documents for each judged query. ``qrels`` has the columns of ``ranked``, with grades as the values."""

    name: str
    queries: list[str]
    ranked: pl.DataFrame
    """``query`` (an index), ``doc`` and ``value``. Each query's rows are together, and in rank order."""
    qrels: pl.DataFrame
    notes: tuple[str, ...] = ()
    judged_by: str = ""
    """The name of the file of judgments."""
    texts: Texts = field(default_factory=Texts)
    has_judgments: ClassVar[bool] = True

    def __post_init__(self) -> None:
        query = self.ranked["query"].to_numpy()
        ends = run_ends(query) + 1
        self._lengths = np.zeros(len(self.queries), np.int64)
        self._lengths[query[ends - 1]] = ends - previous(ends)
        self.depth = int(self._lengths.max())

    @property
    def missing(self) -> Array:
        return self._lengths == 0

    def counting(self, ranked: pl.DataFrame, rules: RelevanceRules) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The ranking and the judgments without junk and self-matches; and if so asked, without the unjudged."""
        qrels = self.qrels
        if rules.exclude_self:
            is_other = pl.col("doc") != pl.lit(pl.Series(self.queries)).gather(pl.col("query"))
            ranked = ranked.filter(is_other)
            qrels = qrels.filter(is_other)
        if rules.junk_grade is not None:
            junk = pl.col("value") == rules.junk_grade
            ranked = ranked.join(qrels.filter(junk), on=["query", "doc"], how="anti", maintain_order="left")
            qrels = qrels.filter(~junk)
        if rules.judged_only:  # to trec_eval, a grade below 0 means that nobody looked
            graded = qrels.filter(pl.col("value") >= min(0, rules.min_grade))
            ranked = ranked.join(graded, on=["query", "doc"], how="semi", maintain_order="left")
        return ranked, qrels.rename({"value": "grade"})

    def blocks(self, rules: RelevanceRules) -> Iterator[Hits]:
        """All the hits as one block. The slow twin is ``run_of`` in tests/retrieval/reference.py."""
        ranked, qrels = self.counting(self.ranked, rules)
        query = ranked["query"].to_numpy()
        ends = run_ends(query)
        first_row = np.zeros(len(self.queries), np.int64)
        first_row[query[ends]] = previous(ends + 1)

        # The retrieved documents that are judged, at their ranks.
        useful = qrels.filter(pl.col("grade") >= min(0, rules.min_grade))
        rows = _perhaps_among(ranked, useful)
        found = ranked[rows].with_columns(row=rows).join(useful, on=["query", "doc"]).sort("query", "row")
        query = found["query"].to_numpy().astype(np.int64)
        grade = found["grade"].to_numpy()
        rank = found["row"].to_numpy() - first_row[query] + 1

        # The ideal order, in which each query's highest grades come first.
        ideal = useful.sort(["query", "grade"], descending=[False, True])
        ideal_query = ideal["query"].to_numpy().astype(np.int64)
        ideal_grade = ideal["grade"].to_numpy()
        ideal_rank = np.arange(len(ideal)) - np.searchsorted(ideal_query, ideal_query) + 1

        is_hit = grade >= rules.min_grade
        relevant = np.bincount(ideal_query[ideal_grade >= rules.min_grade], minlength=len(self.queries))
        irrelevant = np.bincount(ideal_query, minlength=len(self.queries)) - relevant
        gains = grade > 0
        ideal_gains = ideal_grade > 0
        yield Hits(
            query=query[is_hit],
            rank=rank[is_hit],
            relevant=relevant,
            graded=(
                Gains(query[gains], rank[gains], grade[gains]),
                Gains(ideal_query[ideal_gains], ideal_rank[ideal_gains], ideal_grade[ideal_gains]),
            ),
            bpref=_bpref(query, is_hit, relevant=relevant, irrelevant=irrelevant),
        )

    def ranking(self, query: int, rules: RelevanceRules) -> pd.DataFrame:
        ranked, qrels = self.counting(self.ranked.filter(pl.col("query") == query), rules)
        rows = ranked.join(qrels, on=["query", "doc"], how="left", maintain_order="left")
        hit = (pl.col("grade") >= rules.min_grade).fill_null(False)
        return rows.select(item="doc", score="value", grade="grade", hit=hit).to_pandas()

    def unretrieved(self, query: int, rules: RelevanceRules) -> pd.DataFrame:
        ranked, qrels = self.counting(self.ranked.filter(pl.col("query") == query), rules)
        relevant = qrels.filter(pl.col("query") == query, pl.col("grade") >= rules.min_grade)
        lacking = relevant.join(ranked, on="doc", how="anti", maintain_order="left")
        return lacking.sort("grade", descending=True, maintain_order=True).select(item="doc", grade="grade").to_pandas()

    @property
    def documents(self) -> pl.Series:
        return pl.concat([self.ranked["doc"], self.qrels["doc"]])

    @property
    def own_texts(self) -> Texts:
        return self.texts

    @memoize()
    def judged(self, rules: RelevanceRules, k: int) -> Array:
        """For each query, the share of its top k that has a grade; NaN without any result."""
        ranked, qrels = self.counting(self.ranked, replace(rules, judged_only=False))
        query = ranked["query"].to_numpy()
        ends = run_ends(query) + 1
        starts = previous(ends)
        place = np.arange(len(query)) - np.repeat(starts, ends - starts)  # within its query, from 0
        top = ranked.filter(place < k)
        graded = top.join(qrels, on=["query", "doc"], how="semi")
        graded_count = np.bincount(graded["query"].to_numpy(), minlength=len(self.queries))
        top_count = np.bincount(top["query"].to_numpy(), minlength=len(self.queries))
        return graded_count / np.where(top_count, top_count, np.nan)


def _bpref(query: Array, is_hit: Array, *, relevant: Array, irrelevant: Array) -> Array:
    """Each query's bpref, as trec_eval has it, from the judged results in order and each query's counts of judgments.

    A hit loses a share of its credit for each judged miss above it.
    """
    misses_before = previous(np.cumsum(~is_hit))
    misses_above = (misses_before - misses_before[np.searchsorted(query, query)])[is_hit]
    query = query[is_hit]
    lost = np.minimum(misses_above, relevant[query]) / np.minimum(relevant, irrelevant).clip(1)[query]
    return np.bincount(query, 1 - lost, len(relevant)) / relevant.clip(1)


def _hashes(rows: pl.DataFrame) -> Array:
    """A hash of each row's query and document."""
    return rows.select(pl.col("doc").hash(1) ^ pl.col("query").hash(2)).to_series().to_numpy()


def _repeats(rows: pl.DataFrame) -> Array:
    """The rows whose query and document appeared before. Hashes rule that out cheaply for most files."""
    hashes = np.sort(_hashes(rows))
    if (hashes[1:] != hashes[:-1]).all():
        return np.empty(0, np.intp)
    return (~rows.select(pl.struct("query", "doc").is_first_distinct()).to_series()).arg_true().to_numpy()


def _perhaps_among(rows: pl.DataFrame, wanted: pl.DataFrame) -> Array:
    """Every row whose query and document are wanted, and a few others. It spares a join most of its rows."""
    # A table of flags by hash, over sixteen times the size of what is wanted. As its size is a power of two, the
    # mask takes the remainder.
    size = 16 << len(wanted).bit_length()
    seen = np.zeros(size, bool)
    seen[_hashes(wanted).view(np.int64) & (size - 1)] = True
    return np.flatnonzero(seen.take(_hashes(rows).view(np.int64) & (size - 1)))


def _numbered(rows: pl.DataFrame, queries: pl.Series) -> pl.DataFrame:
    """The rows with each query as its position in ``queries``, or null.

    A query's rows are usually together, and are then looked up once.
    """
    lengths, names = rows["query"].rle().struct.unnest()
    index = names.cast(pl.Enum(queries), strict=False).to_physical().cast(pl.UInt32)
    if not index.has_nulls():  # which spares a long run the cast from -1 back to null
        return rows.with_columns(query=index.to_numpy().repeat(lengths))
    or_minus_one = index.cast(pl.Int32).fill_null(-1).to_numpy()
    return rows.with_columns(query=pl.Series(or_minus_one.repeat(lengths)).cast(pl.UInt32, strict=False))


def _distinct_judgments(qrels: QueryDocuments) -> pl.DataFrame:
    """The judgments without repeats. Raises an error if a repeat has another grade."""
    rows = qrels.rows
    if not len(_repeats(rows)):
        return rows
    rows = rows.with_columns(first=pl.col("value").first().over("query", "doc"))
    conflict = rows["value"] != rows["first"]
    if conflict.any():
        row = conflict.arg_true()[0]
        query, doc, grade, first = rows.row(row)
        raise InputError(
            f"{qrels.where(row)}: document {quoted(doc)} is judged {grade:g} for query {quoted(query)}, "
            f"but was judged {first:g} before. Keep one grade."
        )
    return qrels.rows.unique(["query", "doc"], keep="first", maintain_order=True)


def _in_rank_order(rows: pl.DataFrame, by_id: bool) -> pl.DataFrame:
    """The rows with each query's together and the best score first.

    With ``by_id``, equal scores go by descending document id, as in trec_eval; otherwise they keep their order.
    """
    query = rows["query"].to_numpy()
    score = rows["value"].to_numpy()
    same_query = query[1:] == query[:-1]
    starts = query[np.append(True, ~same_query)]
    score_rises = (same_query & (score[1:] > score[:-1])).any()
    if score_rises or len(np.unique(starts)) < len(starts):  # most files are in order already
        rows = rows.sort(["query", "value"], descending=[False, True], maintain_order=not by_id)
        query = rows["query"].to_numpy()
        score = rows["value"].to_numpy()
        same_query = query[1:] == query[:-1]
    ties_previous = np.append(False, same_query & (score[1:] == score[:-1]))
    if not by_id or not ties_previous.any():
        return rows
    # Only the tied rows are sorted by id, and only their documents move, since their other columns are equal.
    tied = np.flatnonzero(ties_previous | np.append(ties_previous[1:], False))
    ties = pl.DataFrame({"tie": np.cumsum(~ties_previous[tied]), "doc": rows["doc"].gather(tied)})
    in_order = ties.sort(["tie", "doc"], descending=[False, True])["doc"]
    return rows.with_columns(rows["doc"].clone().scatter(tied, in_order))


def judged_run(run: QueryDocuments, qrels: QueryDocuments, as_is: bool = False) -> Run:
    """The run in rank order, on the queries that are judged. A repeat is a doubt; or ``as_is``, a fault."""
    with ThreadPoolExecutor(1) as pool:  # neither holds the interpreter for long
        finding_repeats = pool.submit(_repeats, run.rows)
        result = _ranked(run, qrels)
    repeats = finding_repeats.result()
    if not len(repeats):
        return result
    row = int(repeats[0])
    query, doc, _ = run.rows.row(row)
    fact = f"{run.where(row)}: document {quoted(doc)} appears a second time for query {quoted(query)}."
    if as_is:
        raise InputError(f"{fact} A ranking holds each document once.", COUNT_ONCE)
    doubt = with_ids(Doubt(fact, COUNT_ONCE), f"{run.name} repeats some documents.")
    return _ranked(replace(best_of_each(run), notes=(*run.notes, doubt)), qrels)


def _ranked(run: QueryDocuments, qrels: QueryDocuments) -> Run:
    judged = _distinct_judgments(qrels)
    queries = judged["query"].unique(maintain_order=True)
    ranked = _numbered(run.rows, queries)
    notes = [*run.notes, *qrels.notes]
    if ranked["query"].null_count():
        unjudged = run.rows["query"].filter(ranked["query"].is_null()).unique(maintain_order=True)
        ranked = ranked.drop_nulls("query")
        if ranked.is_empty():
            raise InputError(
                f"{run.name} and {qrels.name} have no query in common: one has {listing(unjudged, len(unjudged), 3)}, "
                f"the other {listing(queries, len(queries), 3)}. Check that they belong together and write ids alike."
            )
        count = counted(len(unjudged), "query", "queries")
        note = Note(f"{count} without judgments: {listing(unjudged, len(unjudged))}. Left out of the means.")
        notes.append(with_ids(note, f"{count} without judgments. Left out of the means."))
        answered = ranked["query"].unique()
        unanswered = queries.filter(~np.isin(np.arange(len(queries)), answered.to_numpy()))
        notes += notes_on_spelling("Query", unjudged=unjudged, known=unanswered, judged_count=len(answered))
    judged = _numbered(judged, queries)
    notes += unlike_ids(run.name, qrels.name, ranked=ranked, judgments=judged)
    ranked = _in_rank_order(ranked, by_id=run.has_ids)
    if run.has_ids:
        notes += _float32_ties(ranked, judged)
    if run.may_be_reversed and not doubts_among(notes):
        notes += seems_reversed(run.name, ranked, judged)
    return Run(
        name=run.name,
        queries=queries.to_list(),
        ranked=ranked,
        qrels=judged,
        notes=tuple(dict.fromkeys(notes)),
        judged_by=qrels.name,
        texts=run.texts | qrels.texts,
    )


def seems_reversed(name: str, ranked: pl.DataFrame, judged: pl.DataFrame) -> list[Doubt]:
    """A doubt if the first queries' relevant documents lie at the bottom, far more than under a random order."""
    place = (pl.int_range(pl.len()) + 0.5) / pl.len()  # from 0 at the top to 1 at the bottom
    rows = ranked.head(_FIRST_ROWS).with_columns(place=place.over("query"))
    hits = rows.join(judged.filter(pl.col("value") > 0), on=["query", "doc"], how="semi")["place"].to_numpy()
    if not len(hits):
        return []
    error = math.sqrt(1 / 12 / len(hits))  # of the mean of so many uniform places
    if hits.mean() < max(0.5 + 4.5 * error, 0.6) or rows["value"].n_unique() < len(rows) / 1000 + 3:
        return []
    return [
        Doubt(
            f"In {name}, the relevant documents have the lowest scores, as they would if those were distances.",
            Fix("The lowest score comes first", Option.RANK_BY, "distance"),
            Fix("The highest score comes first", Option.RANK_BY, "score"),
        )
    ]


def best_of_each(run: QueryDocuments) -> QueryDocuments:
    """The run with each document once for a query, at its best score."""
    return replace(run, rows=run.rows.group_by("query", "doc", maintain_order=True).agg(pl.col("value").max()))


def best_chunks(run: QueryDocuments, documents: pl.Series) -> QueryDocuments:
    """The run's documents, each with the score of its best chunk. ``documents`` has that of each row."""
    note = f"In {run.name}, each document counts once, at its best chunk."
    by_document = replace(run, rows=run.rows.with_columns(doc=documents), texts=Texts(run.texts.queries))
    return replace(best_of_each(by_document), notes=(*run.notes, note))


def _float32_ties(ranked: pl.DataFrame, judged: pl.DataFrame) -> list[str]:
    """A note if tools that keep scores as float32 would rank the judged documents otherwise."""
    score = ranked["value"].to_numpy()
    query = ranked["query"].to_numpy()
    with np.errstate(over="ignore"):
        rounded = score.astype(np.float32)
    merging = np.flatnonzero(rounded[1:] == rounded[:-1])
    merging = merging[(score[merging] != score[merging + 1]) & (query[merging] == query[merging + 1])]
    if not len(merging):
        return []
    rows = ranked.with_columns(value=rounded).filter(np.isin(query, query[merging]))

    def grades(order: pl.DataFrame) -> pl.Series:
        return order.join(judged, on=["query", "doc"], how="left", maintain_order="left")["value_right"].fill_null(0)

    differs = grades(rows) != grades(_in_rank_order(rows, by_id=True))
    count = rows["query"].filter(differs).n_unique()
    if not count:
        return []
    return [
        f"In {counted(count, 'query', 'queries')}, some scores differ only beyond float32's 7 digits. pytrec_eval, and "
        "trec_eval before version 10, take those as ties, and so give slightly different numbers."
    ]
