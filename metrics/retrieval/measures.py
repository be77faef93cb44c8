"""The six meanings of AP for a query, and the other measures. R is the number of relevant items."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError, listing, quoted
from .hits import Hits

LEVELS = np.linspace(0, 1, 11)


def _ratio(part: Array, whole: Array) -> Array:
    """0 where there is nothing to divide by, as in trec_eval. The evaluation notes such queries."""
    return np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0)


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

    def ap(self, hits: Hits, k: int | None = None) -> Array:
        top = hits.cut(k)
        return _ratio(top.total(self.credit(top)), self.divisor(top, k))


def _oxford(hits: Hits) -> Array:
    earlier = np.where(hits.rank > 1, (hits.found - 1) / np.maximum(hits.rank - 1, 1), 1)
    return (earlier + hits.precision) / 2


def _levels(hits: Hits) -> Array:
    """When rank 1 misses, recall 0 is a level too, and has the first hit's envelope."""
    return hits.envelope * (1 + ((hits.found == 1) & (hits.rank > 1)))


CONVENTIONS = {
    convention.key: convention
    for convention in (
        MapConvention(
            "trec",
            "TREC",
            "the precision at each hit, summed and divided by all relevant items",
            "trec_eval, ranx, torchreid",
            lambda hits: hits.precision,
            lambda hits, k: hits.relevant,
        ),
        MapConvention(
            "min",
            "Capped at k",
            "the precision at each hit, summed and divided by the relevant items or by k, whichever is fewer",
            "Kaggle's MAP@K",
            lambda hits: hits.precision,
            lambda hits, k: hits.relevant if k is None else np.minimum(hits.relevant, k),
            counts_all=False,
        ),
        MapConvention(
            "hits",
            "Hits only",
            "the precision at each hit, summed and divided by the hits",
            "torchmetrics' retrieval AP, hashing papers",
            lambda hits: hits.precision,
            lambda hits, k: hits.count,
            counts_all=False,
        ),
        MapConvention(
            "oxford",
            "Oxford",
            "as TREC, with each hit's precision averaged with that one rank earlier",
            "the Oxford and Paris buildings benchmarks",
            _oxford,
            lambda hits, k: hits.relevant,
        ),
        MapConvention(
            "interpolated",
            "Interpolated",
            "as TREC, with the best precision at each hit or later",
            "VOC 2010+, applied to a ranking",
            lambda hits: hits.envelope,
            lambda hits, k: hits.relevant,
        ),
        MapConvention(
            "levels",
            "Recall levels",
            "the mean of the envelope over the distinct recall values in the list, 0 included when rank 1 misses",
            "a snippet that circulates in image-retrieval tutorials",
            _levels,
            lambda hits, k: hits.count + (hits.first_rank > 1),
            counts_all=False,
        ),
    )
}
_TITLES = {
    "map": "mAP",
    "mrr": "MRR",
    "r_precision": "R-precision",
    "recall": "Recall",
    "hit_rate": "Hit rate",
    "precision": "Precision",
    "ndcg": "nDCG",
}


def title(measure: str) -> str:
    name, at, cut = measure.partition("@")
    return _TITLES[name] + at + cut.upper()


KEYS = ("map", "map@k", "ndcg@k", "recall@k", "precision@k", "hit_rate@k", "mrr", "r_precision", "map@r")


def needs_count(measure: str) -> bool:
    """Whether it is undefined without the number of relevant items."""
    return measure.startswith(("recall", "ndcg")) or measure in ("r_precision", "map@r")


def cuts_of(measure: str) -> tuple[int, ...]:
    """Its k, if it has one."""
    name, _, cut = measure.partition("@")
    if f"{name}@k" in KEYS and cut.isascii() and cut.isdecimal() and len(cut) < 10 and cut[0] != "0":
        return (int(cut),)
    if measure not in KEYS or cut == "k":
        known = listing((key.replace("@k", "@10") for key in KEYS), most=len(KEYS))
        raise InputError(f"There is no measure {quoted(measure)}. Choose one of {known}, with any cut for 10.")
    return ()


def ceiling(relevant: Array, k: int, convention: str) -> dict[str, Array]:
    """The most that any ranking could reach at this cut."""
    found, any_found = np.minimum(relevant, k), (relevant > 0) / 1
    recall = _ratio(found, relevant)
    best = {"map": recall if CONVENTIONS[convention].counts_all else any_found, "recall": recall}
    best |= {"hit_rate": any_found, "precision": found / k}
    return {f"{name}@{k}": values for name, values in best.items()}


def uncut(hits: Hits) -> dict[str, Array]:
    """The measures that take no cut and no convention."""
    top = hits.cut(hits.relevant)
    return {
        "mrr": 1 / hits.first_rank,
        "r_precision": _ratio(top.count, hits.relevant),
        "map@r": _ratio(top.total(top.precision), hits.relevant),
    }


def at(hits: Hits, k: int, convention: str) -> dict[str, Array]:
    top = hits.cut(k)
    return {
        f"map@{k}": CONVENTIONS[convention].ap(top, k),
        f"recall@{k}": _ratio(top.count, top.relevant),
        f"hit_rate@{k}": (top.count > 0).astype(float),
        f"precision@{k}": top.count / k,
        f"ndcg@{k}": _ndcg(top, k),
    }


def _ndcg(top: Hits, k: int) -> Array:
    if top.graded is None:
        best = np.minimum(top.relevant, k)
        ideal = np.append(0, np.cumsum(1 / np.log2(np.arange(2, best.max() + 2))))
        return _ratio(top.total(1 / np.log2(top.rank + 1.0)), ideal[best])
    found, ideal = (
        np.bincount(side.query, (side.rank <= k) * side.gain / np.log2(side.rank + 1.0), len(top.relevant))
        for side in top.graded
    )
    return _ratio(found, ideal)


def interpolated_precision(hits: Hits) -> Array:
    """The envelope as [query, recall level], at 0, 0.1, ..., 1."""
    needed = np.maximum(-(-np.arange(11) * hits.relevant[:, None] // 10), 1)
    reached = needed <= hits.count[:, None]
    return np.append(hits.envelope, 0)[np.where(reached, hits.start[:, None] + needed - 1, -1)]
