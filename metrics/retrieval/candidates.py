"""Every mAP that these rankings could have been given, slips included."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from ..core.arrays import Array
from ..core.identify import Candidate
from ..core.memo import memoize
from . import measures
from .evaluation import QueryMetrics, RetrievalSettings, kept_queries, query_metrics
from .hits import Rankings, RelevanceRules
from .runs import Run


class _Variant(NamedTuple):
    """A measure that could have been reported as mAP, with its value for each query."""

    title: str
    used_by: str
    slips: int
    convention: str
    cut: int
    values: Array


@memoize()
def retrieval_candidates(rankings: Rankings, rules: RelevanceRules, k: int) -> list[Candidate]:
    """The mAP under every convention, whole and cut, with each way of skipping; and for a run, each minimum grade."""
    if not isinstance(rankings, Run):
        return list(_candidates(rankings, RetrievalSettings(rules=rules, cuts=(k,), explained=True), k, ()))
    others = [grade for grade in rankings.qrels["value"].unique().sort() if grade > 0 and grade != rules.min_grade]
    candidates: list[Candidate] = []
    for grade in (rules.min_grade, *others[:4]):
        settings = RetrievalSettings(rules=replace(rules, min_grade=grade), cuts=(k, 1000), explained=True)
        grade_words = (f"a minimum grade of {grade:g}",) if grade in others else ()
        candidates += _candidates(rankings, settings, k, grade_words)
    return candidates


def _variants(found: QueryMetrics, depth: int, k: int) -> Iterator[_Variant]:
    """AP under each convention, whole and at the usual cuts; and then the measures that are mistaken for it."""
    usual_cuts = [cut for cut in (1, 3, 5, 10, 20, 50, 100, 1000) if cut <= min(found.depth, depth)]
    for cut in (None, *sorted({k, *usual_cuts})):
        name = f"mAP@{cut}" if cut else "mAP"
        for key, convention in measures.CONVENTIONS.items():
            title = f"{name}, {convention.title}"
            yield _Variant(title, convention.used_by, slips=0, convention=key, cut=cut or k, values=found.ap(key, cut))
    others = {name: found.columns[name] for name in ("mrr", "r_precision", "map@r")} | measures.at(found.top, k, "trec")
    del others[f"map@{k}"]
    for name, values in others.items():
        title = f"{measures.title(name)}, which is not mAP"
        yield _Variant(title, used_by="", slips=1, convention="trec", cut=k, values=values)


def _candidates(
    rankings: Rankings, settings: RetrievalSettings, k: int, grade_words: tuple[str, ...]
) -> Iterator[Candidate]:
    """The mean of each variant, with each way of skipping queries that leaves any."""
    found = query_metrics(rankings, settings)
    variants = list(_variants(found, rankings.depth, k))
    for skip_missing, skip_empty in product((False, True), repeat=2):
        skipping = RetrievalSettings(rules=settings.rules, skip_missing=skip_missing, skip_empty=skip_empty)
        keep = kept_queries(rankings, found.top.relevant, skipping)
        if not keep.any():
            continue
        skip_words = []
        if skip_missing:
            skip_words.append("missing queries skipped")
        if skip_empty:
            skip_words.append("queries without anything relevant skipped")
        for variant in variants:
            mean = float(variant.values[keep].mean())
            how = (replace(skipping, convention=variant.convention, cuts=(variant.cut,)),)
            yield Candidate(variant.title, (*skip_words, *grade_words), mean, variant.used_by, variant.slips, how)
