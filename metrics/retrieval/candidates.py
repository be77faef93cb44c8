"""Every mAP that these rankings could have been given, slips included."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ..core.identify import Candidate
from ..core.memo import memoize
from . import measures
from .evaluation import RetrievalSettings, kept_queries, query_metrics
from .hits import Rankings, RelevanceRules
from .runs import Run


@memoize()
def retrieval_candidates(rankings: Rankings, rules: RelevanceRules, k: int) -> list[Candidate]:
    """Every convention, whole and cut, with each way of skipping; and for a run, each minimum grade."""
    if not isinstance(rankings, Run):
        return list(_candidates(rankings, RetrievalSettings(rules=rules, cuts=(k,), explained=True), k, ()))
    others = [grade for grade in rankings.qrels["value"].unique().sort() if grade > 0 and grade != rules.min_grade]
    found: list[Candidate] = []
    for grade in (rules.min_grade, *others[:4]):
        settings = RetrievalSettings(rules=replace(rules, min_grade=grade), cuts=(k, 1000), explained=True)
        found += _candidates(rankings, settings, k, (f"a minimum grade of {grade:g}",) if grade in others else ())
    return found


def _candidates(
    rankings: Rankings, settings: RetrievalSettings, k: int, graded: tuple[str, ...]
) -> Iterator[Candidate]:
    found = query_metrics(rankings, settings)
    cuts = sorted({k, *(cut for cut in (1, 3, 5, 10, 20, 50, 100, 1000) if cut <= min(found.depth, rankings.depth))})
    values = {
        (f"mAP{f'@{cut}' if cut else ''}, {c.title}", c.used_by, 0, key, cut or k): found.ap(key, cut)
        for cut in (None, *cuts)
        for key, c in measures.CONVENTIONS.items()
    }
    others = {name: found.columns[name] for name in ("mrr", "r_precision", "map@r")} | measures.at(found.top, k, "trec")
    del others[f"map@{k}"]
    values |= {(f"{measures.title(name)}, which is not mAP", "", 1, "trec", k): value for name, value in others.items()}
    for missing, empty in product(
        ((), ("missing queries skipped",)), ((), ("queries without anything relevant skipped",))
    ):
        skipping = RetrievalSettings("trec", settings.rules, bool(missing), bool(empty))
        keep = kept_queries(rankings, found.top.relevant, skipping)
        for (title, used_by, slips, key, cut), value in values.items() if keep.any() else ():
            how = (replace(skipping, convention=key, cuts=(cut,)),)
            yield Candidate(title, (*missing, *empty, *graded), float(value[keep].mean()), used_by, slips, how)
