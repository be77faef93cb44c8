"""A search engine's run, with relevance judgments."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import polars as pl

from ..core.arrays import Array, previous, run_ends
from ..core.doubts import Doubt, doubts_among
from ..core.errors import Fix, InputError, Note, Option, counted, listing, quoted, with_ids
from ..core.memo import memoize
from .hits import Gains, Hits, Rankings, RelevanceRules
from .id_checks import documents_of, respelled, unlike_ids
from .texts import Texts

_FIRST_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Pairs:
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
    name: str
    queries: list[str]
    ranked: pl.DataFrame
    """``query`` (an index), ``doc`` and ``value``. Each query's rows are together, and in rank order."""
    qrels: pl.DataFrame
    notes: tuple[str, ...] = ()
    judged_by: str = ""
    """The name of the file of judgments."""
    texts: Texts = field(default_factory=Texts)

    def __post_init__(self) -> None:
        query = self.ranked["query"].to_numpy()
        ends = run_ends(query) + 1
        self._lengths = np.zeros(len(self.queries), np.int64)
        self._lengths[query[ends - 1]] = ends - previous(ends)
        self.depth = int(self._lengths.max())

    @property
    def missing(self) -> Array:
        return self._lengths == 0

    def _counting(self, ranked: pl.DataFrame, rules: RelevanceRules) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The ranking and the judgments without junk and self-matches."""
        qrels = self.qrels
        if rules.exclude_self:
            other = pl.col("doc") != pl.lit(pl.Series(self.queries)).gather(pl.col("query"))
            ranked, qrels = ranked.filter(other), qrels.filter(other)
        if rules.junk_grade is not None:
            junk = pl.col("value") == rules.junk_grade
            ranked = ranked.join(qrels.filter(junk), on=["query", "doc"], how="anti", maintain_order="left")
            qrels = qrels.filter(~junk)
        return ranked, qrels.rename({"value": "grade"})

    def blocks(self, rules: RelevanceRules) -> Iterator[Hits]:
        ranked, qrels = self._counting(self.ranked, rules)
        query = ranked["query"].to_numpy()
        ends = run_ends(query)
        start = np.zeros(len(self.queries), np.int64)
        start[query[ends]] = previous(ends + 1)
        useful = qrels.filter((pl.col("grade") > 0) | (pl.col("grade") >= rules.min_grade))
        rows = _perhaps_among(ranked, useful)
        found = ranked[rows].with_columns(row=rows).join(useful, on=["query", "doc"]).sort("query", "row")
        query, grade = found["query"].to_numpy().astype(np.int64), found["grade"].to_numpy()
        rank = found["row"].to_numpy() - start[query] + 1
        best = useful.sort(["query", "grade"], descending=[False, True])
        best_query, best_grade = best["query"].to_numpy().astype(np.int64), best["grade"].to_numpy()
        best_rank = np.arange(len(best)) - np.searchsorted(best_query, best_query) + 1
        hit = grade >= rules.min_grade
        yield Hits(
            query[hit],
            rank[hit],
            np.bincount(best_query[best_grade >= rules.min_grade], minlength=len(self.queries)),
            (Gains(query, rank, grade.clip(0)), Gains(best_query, best_rank, best_grade.clip(0))),
        )

    def ranking(self, query: int, rules: RelevanceRules) -> pd.DataFrame:
        ranked, qrels = self._counting(self.ranked.filter(pl.col("query") == query), rules)
        rows = ranked.join(qrels, on=["query", "doc"], how="left", maintain_order="left")
        hit = (pl.col("grade") >= rules.min_grade).fill_null(False)
        return rows.select(item="doc", score="value", grade="grade", hit=hit).to_pandas()

    def unretrieved(self, query: int, rules: RelevanceRules) -> pd.DataFrame:
        ranked, qrels = self._counting(self.ranked.filter(pl.col("query") == query), rules)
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
        ranked, qrels = self._counting(self.ranked, rules)
        query = ranked["query"].to_numpy()
        ends = run_ends(query)
        top = ranked.filter(np.arange(len(query)) - np.repeat(previous(ends + 1), ends + 1 - previous(ends + 1)) < k)
        sides = top.join(qrels, on=["query", "doc"], how="semi"), top
        known, every = (np.bincount(side["query"].to_numpy(), minlength=len(self.queries)) for side in sides)
        return known / np.where(every, every, np.nan)


def _hashes(rows: pl.DataFrame) -> Array:
    """One for each row's query and document."""
    return rows.select(pl.col("doc").hash(1) ^ pl.col("query").hash(2)).to_series().to_numpy()


def _repeats(rows: pl.DataFrame) -> Array:
    """The rows whose query and document appeared before. Hashes rule that out cheaply for most files."""
    hashes = np.sort(_hashes(rows))
    if (hashes[1:] != hashes[:-1]).all():
        return np.empty(0, np.intp)
    return (~rows.select(pl.struct("query", "doc").is_first_distinct()).to_series()).arg_true().to_numpy()


def _perhaps_among(rows: pl.DataFrame, wanted: pl.DataFrame) -> Array:
    """Every row whose query and document are wanted, and a few others. It spares a join most of its rows."""
    size = 16 << len(wanted).bit_length()
    seen = np.zeros(size, bool)
    seen[_hashes(wanted).view(np.int64) & (size - 1)] = True
    return np.flatnonzero(seen[_hashes(rows).view(np.int64) & (size - 1)])


def _numbered(rows: pl.DataFrame, queries: pl.Series) -> pl.DataFrame:
    """With each query as its index, or null. A query's rows are usually together, and are then looked up once."""
    lengths, names = rows["query"].rle().struct.unnest()
    index = names.cast(pl.Enum(queries), strict=False).to_physical().cast(pl.Int32).fill_null(-1)
    return rows.with_columns(query=pl.Series(index.to_numpy().repeat(lengths)).cast(pl.UInt32, strict=False))


def _distinct_judgments(qrels: Pairs) -> pl.DataFrame:
    rows = qrels.rows
    if not len(_repeats(rows)):
        return rows
    rows = rows.with_columns(first=pl.col("value").first().over("query", "doc"))
    if (conflict := rows["value"] != rows["first"]).any():
        row = conflict.arg_true()[0]
        query, doc, grade, first = rows.row(row)
        raise InputError(
            f"{qrels.where(row)}: document {quoted(doc)} is judged {grade:g} for query {quoted(query)}, "
            f"but was judged {first:g} before. Keep one grade."
        )
    return qrels.rows.unique(["query", "doc"], keep="first", maintain_order=True)


def _in_rank_order(rows: pl.DataFrame, by_id: bool) -> pl.DataFrame:
    """Best score first, and equal scores by descending document id, as in trec_eval."""
    query, score = rows["query"].to_numpy(), rows["value"].to_numpy()
    same = query[1:] == query[:-1]
    starts = query[np.append(True, ~same)]
    if (same & (score[1:] > score[:-1])).any() or len(np.unique(starts)) < len(starts):
        rows = rows.sort(["query", "value"], descending=[False, True], maintain_order=not by_id)
        query, score = rows["query"].to_numpy(), rows["value"].to_numpy()
        same = query[1:] == query[:-1]
    follows = np.append(False, same & (score[1:] == score[:-1]))
    if not by_id or not follows.any():
        return rows
    tied = np.flatnonzero(follows | np.append(follows[1:], False))
    ties = pl.DataFrame({"tie": np.cumsum(~follows[tied]), "doc": rows["doc"].gather(tied), "row": tied})
    order = np.arange(len(rows))
    order[tied] = ties.sort(["tie", "doc"], descending=[False, True])["row"].to_numpy()
    return rows.with_columns(rows["doc"].rechunk().gather(order))


def judged_run(run: Pairs, qrels: Pairs) -> Run:
    with ThreadPoolExecutor(1) as pool:  # neither holds the interpreter for long
        repeats, result = pool.submit(_repeats, run.rows), _ranked(run, qrels)
    for row in repeats.result()[:1].tolist():
        query, doc, _ = run.rows.row(row)
        raise InputError(
            f"{run.where(row)}: document {quoted(doc)} appears a second time for query {quoted(query)}. "
            "A ranking holds each document once, so remove the repeat."
        )
    return result


def _ranked(run: Pairs, qrels: Pairs) -> Run:
    judged = _distinct_judgments(qrels)
    queries = judged["query"].unique(maintain_order=True)
    ranked, notes = _numbered(run.rows, queries), [*run.notes, *qrels.notes]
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
        notes += respelled("Query", unjudged, unanswered, len(answered))
    notes += unlike_ids(run.name, qrels.name, ranked["doc"], judged["doc"])
    ranked, judged = _in_rank_order(ranked, run.has_ids), _numbered(judged, queries)
    notes += _float32_ties(ranked, judged) if run.has_ids else []
    if run.may_be_reversed and not doubts_among(notes):
        notes += seems_reversed(run.name, ranked, judged)
    return Run(
        run.name, queries.to_list(), ranked, judged, tuple(dict.fromkeys(notes)), qrels.name, run.texts | qrels.texts
    )


def seems_reversed(name: str, ranked: pl.DataFrame, judged: pl.DataFrame) -> list[Doubt]:
    """A doubt if the first queries' relevant documents lie at the bottom, far more than under a random order."""
    place = (pl.int_range(pl.len()) + 0.5) / pl.len()  # from 0 at the top to 1 at the bottom
    rows = ranked.head(_FIRST_ROWS).with_columns(place=place.over("query"))
    hits = rows.join(judged.filter(pl.col("value") > 0), on=["query", "doc"], how="semi")["place"].to_numpy()
    error = math.sqrt(1 / 12 / max(len(hits), 1))  # of the mean of so many uniform places
    if not len(hits) or hits.mean() < max(0.5 + 4.5 * error, 0.6) or rows["value"].n_unique() < len(rows) / 1000 + 3:
        return []
    return [
        Doubt(
            f"In {name}, the relevant documents have the lowest scores, as they would if those were distances.",
            Fix("The lowest score comes first", Option.RANK_BY, "distance"),
            Fix("The highest score comes first", Option.RANK_BY, "score"),
        )
    ]


def best_chunks(run: Pairs, separator: str) -> Pairs:
    """The run's documents, each with the score of its best chunk."""
    rows = run.rows.with_columns(doc=documents_of(run.rows["doc"], separator))
    best = rows.group_by("query", "doc", maintain_order=True).agg(pl.col("value").max())
    note = f"In {run.name}, each document counts once, at its best chunk."
    return replace(run, rows=best, notes=(*run.notes, note), texts=Texts(run.texts.queries))


def _float32_ties(ranked: pl.DataFrame, judged: pl.DataFrame) -> list[str]:
    """Says so if tools that keep scores as float32 would rank the judged documents otherwise."""
    score, query = ranked["value"].to_numpy(), ranked["query"].to_numpy()
    with np.errstate(over="ignore"):
        rounded = score.astype(np.float32)
    merging = np.flatnonzero(rounded[1:] == rounded[:-1])
    merging = merging[(score[merging] != score[merging + 1]) & (query[merging] == query[merging + 1])]
    if not len(merging):
        return []
    rows = ranked.with_columns(value=rounded).filter(np.isin(query, query[merging]))
    ours, theirs = (
        order.join(judged, on=["query", "doc"], how="left", maintain_order="left")["value_right"].fill_null(0)
        for order in (rows, _in_rank_order(rows, by_id=True))
    )
    if not (count := rows["query"].filter(ours != theirs).n_unique()):
        return []
    return [
        f"In {counted(count, 'query', 'queries')}, some scores differ only beyond float32's 7 digits. pytrec_eval, and "
        "trec_eval before version 10, take those as ties, and so give slightly different numbers."
    ]
