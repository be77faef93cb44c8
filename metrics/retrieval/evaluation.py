"""From rankings to measures: each block of hits is reduced at once, and only the results are kept."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.arrays import Array, Progress
from ..core.errors import Fix, Note, Option, check_choice, check_whole, counted, listing
from ..core.limits import MOST_K
from ..core.memo import memoize
from ..core.text import ap_text
from ..present.result import Result
from ..present.summary import Block, TableBlock
from . import measures
from .hits import Hits, Rankings, RelevanceRules
from .measures import CONVENTIONS


@dataclass(frozen=True, eq=False, repr=False)
class RetrievalResult(Result):
    """Measures for each query, their means, and notes on what was skipped or assumed."""

    per_query: pd.DataFrame
    notes: list[str]
    _classes: list[str] | None = field(default=None, repr=False)

    @cached_property
    def mean(self) -> dict[str, float]:
        return {name: float(value) for name, value in self.per_query.mean().items()}

    @cached_property
    def per_class(self) -> pd.DataFrame | None:
        """The mean for each class, where queries have classes."""
        if self._classes is None:
            return None
        return self.per_query.groupby(pd.Index(self._classes, name="class"), sort=False).mean()

    @cached_property
    def class_mean(self) -> dict[str, float] | None:
        """The mean over classes, in which a rare class counts as much as a common one."""
        return None if self.per_class is None else {name: float(v) for name, v in self.per_class.mean().items()}

    def _numbers(self) -> dict[str, float]:
        return self.mean

    def _blocks(self) -> Iterator[Block]:
        mean = f"Mean of {counted(len(self.per_query), 'query', 'queries')}"
        yield TableBlock("measures", [{"Measure": name, mean: ap_text(value)} for name, value in self.mean.items()])


DEFAULT_K = (1, 5, 10)


def check_cuts(k: int | Iterable[int]) -> tuple[int, ...]:
    cuts = tuple(k) if isinstance(k, Iterable) else (k,)
    for cut in cuts:
        check_whole(cut, "k", 1, MOST_K)
    return tuple(dict.fromkeys(map(int, cuts)))


@dataclass(frozen=True)
class RetrievalSettings:
    convention: str = "trec"
    rules: RelevanceRules = field(default_factory=RelevanceRules)
    skip_missing: bool = False
    skip_empty: bool = False
    cuts: tuple[int, ...] = DEFAULT_K
    explained: bool = False
    """Whether a page or a report is made, which needs every convention and every cut."""

    def __post_init__(self) -> None:
        check_choice(self.convention, CONVENTIONS, "convention")


class _Scope(NamedTuple):
    """What one pass keeps: AP under some conventions, and either the measures at some cuts or the top hits."""

    rules: RelevanceRules
    conventions: tuple[str, ...]
    cuts: tuple[int, ...] = ()
    depth: int = 0


@dataclass(frozen=True, eq=False)
class QueryMetrics:
    """One pass over the rankings, from which any k up to ``depth`` follows at once."""

    columns: dict[str, Array]
    """For each query: AP under a convention's key, measures by name, and the interpolated ``curve``."""
    top: Hits
    depth: int
    first_class: Array | None

    def ap(self, convention: str, k: int | None = None) -> Array:
        return self.columns[convention] if k is None else CONVENTIONS[convention].ap(self.top, k)


def query_metrics(rankings: Rankings, settings: RetrievalSettings, progress: Progress | None = None) -> QueryMetrics:
    if settings.explained:  # deep enough for a visitor to change k without another pass
        scope = _Scope(settings.rules, tuple(CONVENTIONS), depth=max(100, 10 ** len(str(max(settings.cuts) - 1))))
    else:
        scope = _Scope(settings.rules, (settings.convention,), settings.cuts)
    return _survey(rankings, scope, progress=progress)


@memoize(keep=2)
def _survey(rankings: Rankings, scope: _Scope, *, progress: Progress | None) -> QueryMetrics:
    blocks, tops, firsts, done = [], [], [], 0
    for hits in rankings.blocks(scope.rules):
        block = {key: CONVENTIONS[key].ap(hits) for key in scope.conventions} | measures.uncut(hits)
        top = hits.cut(max(scope.cuts, default=scope.depth))
        for cut in scope.cuts:
            block |= measures.at(top, cut, scope.conventions[0])
        blocks.append(block | ({"curve": measures.interpolated_precision(hits)} if scope.depth else {}))
        tops.append(top.cut(scope.depth))
        firsts += [] if hits.first_class is None else [hits.first_class]
        done += len(hits.relevant)
        if progress:
            progress(done / len(rankings.queries))
    columns = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    return QueryMetrics(columns, Hits.joined(tops), scope.depth, np.concatenate(firsts) if firsts else None)


def _lack_anything_relevant(rankings: Rankings, relevant: Array) -> Array:
    """Without counts, a list with no hit is a search that failed, and not a query with nothing to find."""
    return (relevant == 0) & rankings.is_counted


def kept_queries(rankings: Rankings, relevant: Array, settings: RetrievalSettings) -> Array:
    is_empty = _lack_anything_relevant(rankings, relevant)
    return ~(rankings.missing & settings.skip_missing) & ~(is_empty & settings.skip_empty)


@memoize()
def evaluate(rankings: Rankings, settings: RetrievalSettings) -> RetrievalResult:
    found = query_metrics(rankings, settings)
    columns = {"map": found.ap(settings.convention)}
    columns |= {name: values for name, values in found.columns.items() if name not in (*CONVENTIONS, "curve")}
    for cut in settings.cuts if settings.explained else ():
        columns |= measures.at(found.top, cut, settings.convention)
    if not rankings.is_counted:
        columns |= {name: np.full(len(rankings.queries), np.nan) for name in filter(measures.needs_count, columns)}
    notes, names = list(rankings.notes), np.array(rankings.queries, dtype=object)
    for which, problem, skipped, option in (
        (rankings.missing, "judged but missing from the run", settings.skip_missing, Option.SKIP_MISSING),
        (
            _lack_anything_relevant(rankings, found.top.relevant),
            "without anything relevant",
            settings.skip_empty,
            Option.SKIP_EMPTY,
        ),
    ):
        if count := int(which.sum()):
            fact = f"{counted(count, 'query', 'queries')} {problem}: {listing(names[which], count)}."
            like = " as in trec_eval -c," if option is Option.SKIP_MISSING else ""
            fix = Fix(f"Counted with AP 0,{like} unless you skip them", option)
            notes.append(f"{fact} Left out of the means." if skipped else Note(fact, fix))
    if settings.skip_empty and not rankings.is_counted:
        notes.append("No query is skipped, since without the number of relevant items none is known to have none.")
    keep = kept_queries(rankings, found.top.relevant, settings)
    if not keep.any():
        notes.append("Every query was skipped, so the means are undefined.")
    table = pd.DataFrame(columns, index=pd.Index(rankings.queries, name="query"))[keep]
    classes = None if rankings.classes is None else np.array(rankings.classes, dtype=object)[keep].tolist()
    return RetrievalResult(table, notes, classes)
