"""How many judgments it takes to reach the right verdict between two runs, when only one run's top was judged."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import polars as pl

from benchmarks.measure import print_table
from metrics.core.limits import Limits
from metrics.retrieval.evaluation import RetrievalSettings
from metrics.retrieval.hits import RelevanceRules, RetrievalData
from metrics.retrieval.judging import Question, judged_runs_of, to_judge
from metrics.retrieval.read.files import read_rankings
from metrics.retrieval.summary.comparison import RetrievalComparison
from metrics.tables.source import Source

_FOLDER = Path(__file__).parents[2] / "shared/public/cranfield"
_POOLED = "tfidf.run"
_PAIR = ["query", "doc"]
Order = Callable[[RetrievalData], pl.DataFrame]
"""From the data as it is judged so far, the unjudged pairs in the order in which to judge them."""


def _judged(data: RetrievalData, pairs: pl.DataFrame, full: pl.DataFrame) -> RetrievalData:
    """Return the data with these pairs judged too, as the full judgments have them. What they lack is irrelevant."""
    runs = judged_runs_of(data)
    new = pairs.select(_PAIR).join(full, on=_PAIR, how="left").with_columns(pl.col("value").fill_null(0))
    return RetrievalData(tuple(replace(run, qrels=pl.concat([run.qrels, new])) for run in runs))


def _by_rank(data: RetrievalData) -> pl.DataFrame:
    runs = judged_runs_of(data)
    rows = pl.concat([run.ranked.with_columns(rank=pl.int_range(pl.len()).over("query")) for run in runs])
    rows = rows.sort("rank", "query", maintain_order=True).unique(_PAIR, keep="first", maintain_order=True)
    return rows.join(runs[0].qrels, on=_PAIR, how="anti", maintain_order="left")


def _at_random(data: RetrievalData) -> pl.DataFrame:
    return _by_rank(data).sample(fraction=1, shuffle=True, seed=0)


def _ours(data: RetrievalData) -> pl.DataFrame:
    pairs = to_judge(data, Question(RelevanceRules(), "map", _POOLED))
    return pairs.with_columns(pl.col("query").cast(pl.Enum(data.runs[0].queries)).to_physical().cast(pl.UInt32))


def _outcome(data: RetrievalData) -> tuple[str, float]:
    (gap,) = RetrievalComparison(data, RetrievalSettings(), _POOLED).differences()
    return gap.outcome, gap.value


def _needed(data: RetrievalData, full: pl.DataFrame, order: Order, right: str) -> int:
    """Return after how many judgments the verdict is right, and stays so for as many again.

    It is looked at, and the order is made anew, after every ten judgments or 3% more, whichever is larger.
    """
    count = 0
    reached = 0
    while not reached or count < 2 * reached:
        pairs = order(data).head(max(10, round(0.03 * count)))
        if pairs.is_empty():
            break
        data = _judged(data, pairs, full)
        count += len(pairs)
        outcome, _ = _outcome(data)
        reached = (reached or count) if outcome == right else 0
    return reached or count


def run() -> None:
    if not _FOLDER.is_dir():
        print("Skipped: the public test files are not in ../shared.")
        return
    sources = [Source.of_path(_FOLDER / name) for name in (_POOLED, "lsa.run")]
    whole = RetrievalData(read_rankings(sources, Source.of_path(_FOLDER / "qrels.tsv"), Limits.of_command()))
    runs = judged_runs_of(whole)
    full = runs[0].qrels
    unjudged = RetrievalData(tuple(replace(one, qrels=full.clear()) for one in runs))
    right, difference = _outcome(whole)
    print(f"With all judgments, LSA is {right}, by {difference:+.4f}.\n")
    rows = []
    for depth in (10, 5, 3):
        start = _judged(unjudged, runs[0].ranked.filter(pl.int_range(pl.len()).over("query") < depth), full)
        counts = [f"{_needed(start, full, order, right):,}" for order in (_ours, _by_rank, _at_random)]
        rows.append([f"Top {depth}", f"{_outcome(start)[1]:+.4f}", *counts])
    print_table(["Judged at the start", "Difference then", "Ours", "By rank", "At random"], rows)
