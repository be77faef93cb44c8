"""Slow, obvious versions of the retrieval measures for one query, in exact fractions."""

from fractions import Fraction
from math import log2

import polars as pl

from metrics.retrieval.runs import QueryDocuments, judged_run

CONVENTIONS = ("trec", "min", "hits", "oxford", "interpolated", "levels")


def share(part, whole):
    return Fraction(part) / whole if whole else Fraction(0)


def precision(hits, rank):
    return Fraction(sum(hits[:rank]), rank) if rank else Fraction(1)


def envelope(hits, found):
    """The best precision at any rank by which ``found`` hits are in."""
    ranks = range(1, len(hits) + 1)
    return max((precision(hits, rank) for rank in ranks if sum(hits[:rank]) >= found), default=Fraction(0))


def ap(hits, relevant, convention, k=None):
    hits = hits[:k]
    ranks = [rank for rank, hit in enumerate(hits, 1) if hit]
    if convention == "oxford":
        return share(sum((precision(hits, rank - 1) + precision(hits, rank)) / 2 for rank in ranks), relevant)
    if convention == "interpolated":
        return share(sum(envelope(hits, found + 1) for found in range(len(ranks))), relevant)
    if convention == "levels":
        levels = {sum(hits[: rank + 1]) for rank in range(len(hits))}
        return share(sum(envelope(hits, found) for found in levels), len(levels))
    divisor = {"trec": relevant, "min": min(relevant, k or relevant), "hits": len(ranks)}[convention]
    return share(sum(precision(hits, rank) for rank in ranks), divisor)


def dcg(gains):
    return sum(max(gain, 0) / log2(rank + 1) for rank, gain in enumerate(gains, 1))


def bpref(ranked, grades, min_grade):
    """As in trec_eval, a document with a negative grade that is not relevant counts as unjudged."""
    relevant = {doc for doc, grade in grades.items() if grade >= min_grade}
    irrelevant = {doc for doc, grade in grades.items() if 0 <= grade < min_grade}
    total = 0
    for rank, doc in enumerate(ranked):
        if doc in relevant:
            above = len(irrelevant.intersection(ranked[:rank]))
            total += 1 - share(min(above, len(relevant)), min(len(relevant), len(irrelevant)))
    return float(share(total, len(relevant)))


def measures(hits, relevant, convention, k, gains=None, grades=None):
    """``gains`` are the grades as ranked and ``grades`` all that were judged; by default, 1 for what is relevant."""
    ideal = dcg(sorted([1] * relevant if grades is None else grades, reverse=True)[:k])
    values = {
        "map": ap(hits, relevant, convention),
        "mrr": Fraction(1, hits.index(True) + 1) if any(hits) else 0,
        "r_precision": share(sum(hits[:relevant]), relevant),
        "map@r": ap(hits[:relevant], relevant, "trec"),
        f"map@{k}": ap(hits, relevant, convention, k),
        f"mrr@{k}": Fraction(1, hits.index(True) + 1) if any(hits[:k]) else 0,
        f"recall@{k}": share(sum(hits[:k]), relevant),
        f"hit_rate@{k}": any(hits[:k]),
        f"precision@{k}": Fraction(sum(hits[:k]), k),
        f"ndcg@{k}": ideal and dcg((hits if gains is None else gains)[:k]) / ideal,
    }
    return {name: float(value) for name, value in values.items()}


def run_of(run, qrels):
    """The rankings of two ``{query: {doc: value}}``."""

    def pairs(name, nested):
        rows = [(query, doc, float(value)) for query, docs in nested.items() for doc, value in docs.items()]
        return QueryDocuments(name, pl.DataFrame(rows, ["query", "doc", "value"], orient="row"), str)

    return judged_run(pairs("run", run), pairs("qrels", qrels))
