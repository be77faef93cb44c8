"""The six meanings of AP for a query, and the other measures. R is the number of relevant items.

With nothing to divide by, a measure is 0, as in trec_eval. The evaluation notes such queries.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, ratio
from ..core.errors import InputError
from ..core.text import listing, quoted
from .hits import Gains, Hits, Rankings

LEVELS = np.linspace(0, 1, 11)


@dataclass(frozen=True)
class MapConvention:
    """AP is the sum of ``credit`` over the hits, divided by ``divisor``."""

    key: str
    title: str
    formula: str
    used_by: str
    credit: Callable[[Hits], Array]
    divisor: Callable[[Hits, int | None], Array]
    counts_all: bool = True
    """Whether it divides by all the relevant items, so that a short cut cannot reach 1."""
    is_rare: bool = False
    """Whether few tools use it, so that a verdict under another need not mention it."""

    def ap(self, hits: Hits, k: int | None = None) -> Array:
        """Each query's AP, of the whole ranking or of its top k. Its slow twin is in tests/retrieval/reference.py."""
        top = hits.cut(k)
        return ratio(top.total(self.credit(top)), self.divisor(top, k))


def _oxford(hits: Hits) -> Array:
    """The mean of the precision at each hit and that one rank earlier, which is 1 before the first rank."""
    earlier = np.where(hits.rank > 1, (hits.found - 1) / np.maximum(hits.rank - 1, 1), 1)
    return (earlier + hits.precision) / 2


def _levels(hits: Hits) -> Array:
    """The envelope at each hit. When rank 1 misses, recall 0 is a level too, so the first hit's counts twice."""
    counts_twice = (hits.found == 1) & (hits.rank > 1)
    return hits.envelope * (1 + counts_twice)


def _relevant_capped_at_k(hits: Hits, k: int | None) -> Array:
    if k is None:
        return hits.relevant
    return np.minimum(hits.relevant, k)


CONVENTIONS = {
    convention.key: convention
    for convention in (
        MapConvention(
            key="trec",
            title="TREC",
            formula="the precision at each hit, summed and divided by all relevant items",
            used_by="trec_eval, ranx, torchreid",
            credit=lambda hits: hits.precision,
            divisor=lambda hits, k: hits.relevant,
        ),
        MapConvention(
            key="min",
            title="Capped at k",
            formula="the precision at each hit, summed and divided by the relevant items or by k, whichever is fewer",
            used_by="Kaggle's MAP@K",
            credit=lambda hits: hits.precision,
            divisor=_relevant_capped_at_k,
            counts_all=False,
        ),
        MapConvention(
            key="hits",
            title="Hits only",
            formula="the precision at each hit, summed and divided by the hits",
            used_by="torchmetrics' retrieval AP, hashing papers",
            credit=lambda hits: hits.precision,
            divisor=lambda hits, k: hits.count,
            counts_all=False,
        ),
        MapConvention(
            key="oxford",
            is_rare=True,
            title="Oxford",
            formula="as TREC, with each hit's precision averaged with that one rank earlier",
            used_by="the Oxford and Paris buildings benchmarks",
            credit=_oxford,
            divisor=lambda hits, k: hits.relevant,
        ),
        MapConvention(
            key="interpolated",
            is_rare=True,
            title="Interpolated",
            formula="as TREC, with the best precision at each hit or later",
            used_by="VOC 2010+, applied to a ranking",
            credit=lambda hits: hits.envelope,
            divisor=lambda hits, k: hits.relevant,
        ),
        MapConvention(
            key="levels",
            is_rare=True,
            title="Recall levels",
            formula=(
                "the mean interpolated precision over the distinct recall values in the list, "
                "0 included when rank 1 misses"
            ),
            used_by="a snippet that circulates in image-retrieval tutorials",
            credit=_levels,
            divisor=lambda hits, k: hits.count + (hits.first_rank > 1),
            counts_all=False,
        ),
    )
}
_TITLES = {
    "map": "mAP",
    "mrr": "MRR",
    "bpref": "bpref",
    "r_precision": "R-precision",
    "recall": "Recall",
    "hit_rate": "Hit rate",
    "precision": "Precision",
    "ndcg": "nDCG",
}


def title(measure: str) -> str:
    """A measure's name for display, such as 'nDCG@10' for 'ndcg@10'."""
    name, at, cut = measure.partition("@")
    return _TITLES[name] + at + cut.upper()


KEYS = (
    "map",
    "map@k",
    "ndcg@k",
    "recall@k",
    "precision@k",
    "hit_rate@k",
    "mrr",
    "mrr@k",
    "r_precision",
    "map@r",
    "bpref",
)


def needs_count(measure: str) -> bool:
    """Whether the measure is undefined without the number of relevant items."""
    return measure.startswith(("recall", "ndcg")) or measure in ("r_precision", "map@r")


def cuts_of(measure: str) -> tuple[int, ...]:
    """The measure's k as a tuple of one, or of none if it has no k. Raises an error for an unknown measure."""
    name, _, cut = measure.partition("@")
    if f"{name}@k" in KEYS and cut.isascii() and cut.isdecimal() and len(cut) < 10 and cut[0] != "0":
        return (int(cut),)
    if measure not in KEYS or cut == "k":
        known = listing((key.replace("@k", "@10") for key in KEYS), most=len(KEYS))
        raise InputError(f"There is no measure {quoted(measure)}. Choose one of {known}, with any cut for 10.")
    return ()


def ceiling(relevant: Array, k: int, convention: str) -> dict[str, Array]:
    """For each query, the most that any ranking could reach at this cut, by measure."""
    found = np.minimum(relevant, k)
    any_found = (relevant > 0).astype(float)
    recall = ratio(found, relevant)
    best_ap = recall if CONVENTIONS[convention].counts_all else any_found
    best = {"map": best_ap, "recall": recall, "hit_rate": any_found, "precision": found / k}
    return {f"{name}@{k}": values for name, values in best.items()}


def uncut(hits: Hits) -> dict[str, Array]:
    """The measures that take no cut and no convention."""
    top = hits.cut(hits.relevant)
    found = {
        "mrr": 1 / hits.first_rank,
        "r_precision": ratio(top.count, hits.relevant),
        "map@r": ratio(top.total(top.precision), hits.relevant),
    }
    return found if hits.bpref is None else found | {"bpref": hits.bpref}


def at(hits: Hits, k: int, convention: str) -> dict[str, Array]:
    """The measures of each query's top k, by name."""
    top = hits.cut(k)
    return {
        f"map@{k}": CONVENTIONS[convention].ap(top, k),
        f"recall@{k}": ratio(top.count, top.relevant),
        f"hit_rate@{k}": (top.count > 0).astype(float),
        f"precision@{k}": top.count / k,
        f"ndcg@{k}": _ndcg(top, k),
        f"mrr@{k}": 1 / top.first_rank,
    }


def _ndcg(top: Hits, k: int) -> Array:
    """Each query's nDCG@k: the discounted gain of its top k, over that of the ideal order."""
    if top.graded is None:
        best = np.minimum(top.relevant, k)
        ideal = np.append(0, np.cumsum(1 / np.log2(np.arange(2, best.max() + 2))))
        return ratio(top.total(1 / np.log2(top.rank + 1.0)), ideal[best])
    retrieved, best_order = top.graded
    queries = len(top.relevant)
    return ratio(_dcg(retrieved, k, queries), _dcg(best_order, k, queries))


def _dcg(gains: Gains, k: int, queries: int) -> Array:
    discounted = (gains.rank <= k) * gains.gain / np.log2(gains.rank + 1.0)
    return np.bincount(gains.query, weights=discounted, minlength=queries)


def interpolated_precision(hits: Hits) -> Array:
    """The envelope at the recall levels 0, 0.1, ..., 1, shape (queries, 11)."""
    # The hits that a level needs, rounded up. Floor division of the negative does that exactly, in whole numbers.
    needed = np.maximum(-(-np.arange(11) * hits.relevant[:, None] // 10), 1)
    reached = needed <= hits.count[:, None]
    positions = np.where(reached, hits.start[:, None] + needed - 1, -1)
    return np.append(hits.envelope, 0)[positions]  # a level that is never reached takes the 0 at the end


def check_defined(measure: str, runs: Iterable[Rankings]) -> None:
    """Refuse a measure that some of these rankings do not have."""
    if measure == "bpref" and not all(run.has_judgments for run in runs):
        raise InputError("bpref is for a run with judgments. Here every result is right or wrong, so use mAP.")
