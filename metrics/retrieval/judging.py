"""Which unjudged results to judge next, and runs with more judgments.

An unjudged result counts as irrelevant, so a judgment changes a measure only if it says "relevant". A pair's priority
is how far that would move the verdict, times the chance of it, which is higher near the top of any run, and for a query
whose judged results have often been relevant.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl

from ..core.errors import InputError
from ..core.memo import memoize
from ..core.text import quoted
from . import measures
from .hits import RelevanceRules, RetrievalData
from .ids import REPEAT
from .runs import Run

MOST_PAIRS = 1000
_DEPTH = 100
"""Results below this rank move no measure enough to be worth judging, unless its cut is deeper."""
_PAIR = ["query", "doc"]
_SCHEMA = {"query": pl.String, "doc": pl.String, "value": pl.Float64}
_HALVING_RANK = 3
"""The chance that a result is relevant is taken to fall as 1 / (this + its rank)."""


class Judgment(NamedTuple):
    """A query and a document, by their ids as the files have them; and a grade, or None if the pair was skipped."""

    query: str
    doc: str
    grade: float | None


class Question(NamedTuple):
    """What the judgments should settle: a measure, and its difference from that of any baseline."""

    rules: RelevanceRules
    measure: str
    baseline: str = ""


def judged_runs_of(data: RetrievalData) -> list[Run]:
    """The data's runs. Refuse rankings in which nothing can be unjudged."""
    runs = [run for run in data.runs if isinstance(run, Run)]
    if len(runs) < len(data.runs):
        raise InputError(f"In {data.name}, classes say what is relevant, so there is nothing to judge.")
    return runs


def _changes(name: str, k: float) -> tuple[pl.Expr, pl.Expr]:
    """How a query's measure changes with one more relevant document: if it is not retrieved, and further if it is.

    The second is for each row of a ranking, with its ``rank``, whether it is a ``hit``, and the query's ``relevant``.
    Grades count as 1 or 0 here. AP stands in for the measures that are not listed.
    """
    rank = pl.col("rank")
    relevant = pl.col("relevant")
    hit = (pl.col("hit") & (rank <= k)).cast(pl.Float64)
    hits = hit.sum().over("query")
    found = hit.cum_sum().over("query")
    dilution = 1 / (relevant + 1) - 1 / relevant.clip(1)
    nothing = rank * 0.0
    if name == "precision":
        return nothing, nothing + 1 / k
    if name == "recall":
        return hits * dilution, 1 / (relevant + 1)
    if name == "hit_rate":
        return nothing, (hits == 0).cast(pl.Float64)
    if name == "mrr":
        return nothing, (1 / rank - (hit / rank).max().over("query")).clip(0)
    if name == "ndcg":
        best_dcg = pl.lit(pl.Series(np.append(1, np.cumsum(1 / np.log2(np.arange(2, k + 2))))))
        ideal = best_dcg.gather(relevant.clip(0, int(k)))
        new_ideal = best_dcg.gather((relevant + 1).clip(0, int(k)))
        discount = 1 / (rank + 1.0).log(2)
        return (hit * discount).sum().over("query") * (1 / new_ideal - 1 / ideal), discount / new_ideal
    # A new hit adds its own precision, and raises that of each later hit by one over that one's rank.
    later = (hit / rank).cum_sum(reverse=True).over("query")
    return (hit * found / rank).sum().over("query") * dilution, ((found + 1) / rank + later) / (relevant + 1)


def _effects(run: Run, question: Question) -> pl.DataFrame:
    """A row for each result that counts, with what judging it relevant would do to its query's measure."""
    cuts = measures.cuts_of(question.measure)
    rules = replace(question.rules, judged_only=False)
    ranked, qrels = run.counting(run.ranked, rules)
    is_hit = pl.col("grade") >= rules.min_grade
    counts = qrels.group_by("query").agg(relevant=is_hit.sum().cast(pl.Int64))
    rows = (
        ranked.with_columns(rank=pl.int_range(1, pl.len() + 1).over("query"))
        .filter(pl.col("rank") <= max(_DEPTH, *cuts, 0))
        .join(qrels, on=_PAIR, how="left", maintain_order="left")
        .join(counts, on="query", how="left", maintain_order="left")
        .with_columns(pl.col("relevant").fill_null(0), hit=is_hit.fill_null(False))
    )
    k = cuts[0] if cuts else np.inf
    # How many of the query's judged results are relevant, against how many their ranks would suggest.
    by_rank = pl.col("grade").is_not_null() / (_HALVING_RANK + pl.col("rank"))
    expected = by_rank.sum().over("query") * (pl.col("hit").sum() + 1) / (by_rank.sum() + 1)
    richness = (pl.col("hit").sum().over("query") + 1) / (expected + 1)
    elsewhere, here = _changes(question.measure.partition("@")[0], k)
    return rows.select(
        "doc",
        "rank",
        query=pl.lit(pl.Series(run.queries)).gather(pl.col("query")),
        richness=richness,
        is_open=pl.col("grade").is_null() & ~pl.col("doc").str.contains(REPEAT),
        elsewhere=elsewhere,
        here=here * (pl.col("rank") <= k),
    )


@memoize(keep=1)
def to_judge(data: RetrievalData, question: Question) -> pl.DataFrame:
    """Return the unjudged pairs that matter, the highest ``priority`` first, each with its ``effect`` on the verdict.

    Its slow twin judges each pair in turn, in tests/retrieval/test_judging.py.
    """
    runs = judged_runs_of(data)
    effects = [_effects(run, question) for run in runs]
    pairs = pl.concat([rows.filter("is_open").select(_PAIR) for rows in effects]).unique(maintain_order=True)
    changes = {}
    chance = np.zeros(len(pairs))
    for run, rows in zip(runs, effects, strict=True):
        by_query = rows.select("query", "elsewhere", "richness").unique("query")
        own = pairs.join(rows.select(*_PAIR, "rank", "here"), on=_PAIR, how="left", maintain_order="left")
        own = own.join(by_query, on="query", how="left", maintain_order="left")
        changes[run.name] = (own["here"].fill_null(0) + own["elsewhere"].fill_null(0)).to_numpy()
        chance += (own["richness"] / (_HALVING_RANK + own["rank"])).fill_null(0).to_numpy() / len(runs)
    of_baseline = changes.pop(question.baseline) if len(runs) > 1 and question.baseline in changes else 0
    effect = np.abs(np.array(list(changes.values())) - of_baseline).max(axis=0)
    pairs = pairs.with_columns(effect=effect, priority=effect * chance).filter(pl.col("effect") > 1e-12)
    return pairs.sort("priority", descending=True, maintain_order=True)


def to_judge_table(data: RetrievalData, question: Question) -> pd.DataFrame:
    """Return the first of those pairs with their texts, and an empty ``grade`` to fill in."""
    pairs = to_judge(data, question).head(MOST_PAIRS)
    queries = pairs["query"].to_list()
    docs = pairs["doc"].to_list()
    columns = {
        "query_id": [data.own_ids.get(query, query) for query in queries],
        "doc_id": [data.own_ids.get(doc, doc) for doc in docs],
        "grade": np.full(len(pairs), np.nan),
        "priority": pairs["priority"].to_numpy(),
    }
    if data.texts:
        entries = data.texts.of_documents(docs)
        columns["query_text"] = data.texts.of_queries(queries)
        columns["title"] = [entry.title for entry in entries]
        columns["text"] = [entry.text for entry in entries]
    return pd.DataFrame(columns)


def with_more_judgments(run: Run, name: str, more: pl.DataFrame) -> Run:
    """Return the run with more rows of query, doc and value among its judgments. ``name`` says where those are from."""
    positions = more["query"].cast(pl.Enum(run.queries), strict=False).to_physical().cast(pl.UInt32)
    if positions.null_count():
        query = more["query"].filter(positions.is_null())[0]
        raise InputError(
            f"{name} judges the query {quoted(query)}, which the first judgments lack. Join the two into one file."
        )
    qrels = pl.concat([run.qrels, more.with_columns(query=positions)]).unique(maintain_order=True)
    conflicts = qrels.filter(~pl.struct(_PAIR).is_first_distinct())
    if len(conflicts):
        position, doc, grade = conflicts.row(0)
        raise InputError(
            f"{name} judges document {quoted(doc)} {grade:g} for query {quoted(run.queries[position])}, "
            "which has another grade already. Keep one."
        )
    return replace(run, qrels=qrels)


def shown_ids(data: RetrievalData, judgments: Iterable[Judgment]) -> list[Judgment]:
    """Return the judgments under the data's ids, which are numbers where the files' own are texts."""
    numbers = {own: number for number, own in data.own_ids.items()}
    return [Judgment(numbers.get(query, query), numbers.get(doc, doc), grade) for query, doc, grade in judgments]


def with_judgments(data: RetrievalData, judgments: tuple[Judgment, ...]) -> RetrievalData:
    """Return the data with a user's own judgments too. Where the files have judged a pair meanwhile, they win."""
    return _with_judgments(data, judgments) if any(one.grade is not None for one in judgments) else data


@memoize(keep=1)
def _with_judgments(data: RetrievalData, judgments: tuple[Judgment, ...]) -> RetrievalData:
    more = pl.DataFrame(shown_ids(data, judgments), _SCHEMA, orient="row").drop_nulls()
    runs = []
    for run in judged_runs_of(data):
        new = more.filter(pl.col("query").is_in(run.queries)).join(_named_judgments(run), on=_PAIR, how="anti")
        runs.append(with_more_judgments(run, "Your judgments", new))
    return replace(data, runs=tuple(runs))


def _named_judgments(run: Run) -> pl.DataFrame:
    return run.qrels.with_columns(query=pl.Series(run.queries).gather(run.qrels["query"]))


def judgments_file(data: RetrievalData) -> tuple[str, Callable[[], bytes]]:
    """Return the name of a file with every judgment, and what makes it: TREC's, unless some id has a space in it."""
    rows = pl.concat(map(_named_judgments, judged_runs_of(data)))
    rows = rows.with_columns(pl.col(_PAIR).replace(dict(data.own_ids)))

    def distinct() -> Iterator[tuple[str, str, float]]:
        return rows.unique(_PAIR, keep="first", maintain_order=True).iter_rows()

    def as_trec() -> bytes:
        return "".join(f"{query} 0 {doc} {grade:.15g}\n" for query, doc, grade in distinct()).encode()

    def as_json() -> bytes:
        nested: dict[str, dict[str, float]] = {}
        for query, doc, grade in distinct():
            nested.setdefault(query, {})[doc] = grade
        return json.dumps(nested, ensure_ascii=False).encode()

    has_spaces = any(rows[column].str.contains(r"\s").any() for column in _PAIR)
    return ("qrels.json", as_json) if has_spaces else ("qrels.txt", as_trec)
