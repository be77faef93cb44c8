"""From rankings to measures: each block of hits is reduced at once, and only the results are kept."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.arrays import Array, Json, Progress
from ..core.errors import check_choice, check_whole
from ..core.limits import MOST_K
from ..core.memo import memoize
from ..core.notes import Fix, Note, Option
from ..core.text import ap_text, counted, listing
from ..present.blocks import Block, Paragraph, TableBlock
from ..present.result import Result, source_of
from . import measures
from .hits import Hits, Rankings, RelevanceRules
from .measures import CONVENTIONS


@dataclass(frozen=True, eq=False, repr=False)
class RetrievalResult(Result):
    """Measures for each query, and their means: ``mean`` over the queries, ``per_class`` and ``class_mean``.

    Attributes
    ----------
    per_query : DataFrame
        A row for each query that counts, and a column for each measure.
    notes : list of str
        What was skipped or assumed.
    comparison : list of dict
        With a ``baseline``: its ``difference``, ``interval``, ``outcome`` and ``verdict``.
    groups : dict
        With ``by``, for each segment of the queries: ``queries`` and ``mean``.
    source : ResultSource or None
        As in ``Result``.
    """

    per_query: pd.DataFrame
    notes: list[str]
    _classes: list[str] | None = field(default=None, repr=False)
    comparison: list[dict[str, Json]] = field(default_factory=list)
    groups: dict[str, Json] = field(default_factory=dict)

    @property
    def to_judge(self) -> pd.DataFrame:
        """For a run, the unjudged pairs that could move the measure most, or its difference from any baseline's."""
        return source_of(self).tables["to_judge"]()

    @cached_property
    def mean(self) -> dict[str, float]:
        """Each measure's mean over queries."""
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
        if self.per_class is None:
            return None
        return {name: float(value) for name, value in self.per_class.mean().items()}

    def _numbers(self) -> dict[str, float]:
        return self.mean

    def _blocks(self) -> Iterator[Block]:
        yield from (Paragraph(gap["verdict"]) for gap in self.comparison)
        mean = f"Mean of {counted(len(self.per_query), 'query', 'queries')}"
        yield TableBlock("measures", [{"Measure": name, mean: ap_text(value)} for name, value in self.mean.items()])


DEFAULT_K = (1, 5, 10)


def check_cuts(k: int | Iterable[int]) -> tuple[int, ...]:
    """The distinct cuts in ``k``, in the order given. Raises an error unless each is a whole number within limits."""
    cuts = tuple(k) if isinstance(k, Iterable) else (k,)
    for cut in cuts:
        check_whole(cut, "k", 1, MOST_K)
    return tuple(dict.fromkeys(map(int, cuts)))


@dataclass(frozen=True)
class RetrievalSettings:
    """How rankings are scored: the meaning of AP, what is relevant, which queries count, and the cuts."""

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
        """Each query's AP, of the whole ranking or of its top k."""
        if k is None:
            return self.columns[convention]
        return CONVENTIONS[convention].ap(self.top, k)


def query_metrics(rankings: Rankings, settings: RetrievalSettings, progress: Progress | None = None) -> QueryMetrics:
    """The results of a pass over the rankings that is deep enough for these settings. Passes are cached."""
    if settings.explained:  # deep enough for a visitor to change k without another pass
        next_power_of_ten = 10 ** len(str(max(settings.cuts) - 1))
        scope = _Scope(settings.rules, tuple(CONVENTIONS), depth=max(100, next_power_of_ten))
    else:
        scope = _Scope(settings.rules, (settings.convention,), settings.cuts)
    return _one_pass(rankings, scope, progress=progress)


@memoize(keep=2)
def _one_pass(rankings: Rankings, scope: _Scope, *, progress: Progress | None) -> QueryMetrics:
    blocks = []
    tops = []
    first_classes = []
    done = 0
    for hits in rankings.blocks(scope.rules):
        block = {key: CONVENTIONS[key].ap(hits) for key in scope.conventions} | measures.uncut(hits)
        top = hits.cut(max(scope.cuts, default=scope.depth))
        for cut in scope.cuts:
            block |= measures.at(top, cut, scope.conventions[0])
        if scope.depth:
            block["curve"] = measures.interpolated_precision(hits)
        blocks.append(block)
        tops.append(top.cut(scope.depth))
        if hits.first_class is not None:
            first_classes.append(hits.first_class)
        done += len(hits.relevant)
        if progress:
            progress(done / len(rankings.queries))
    columns = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    first_class = np.concatenate(first_classes) if first_classes else None
    return QueryMetrics(columns, top=Hits.joined(tops), depth=scope.depth, first_class=first_class)


def _lack_anything_relevant(rankings: Rankings, relevant: Array) -> Array:
    """Which queries are known to have nothing relevant.

    Without counts, a list with no hit is a search that failed, and not a query with nothing to find.
    """
    return (relevant == 0) & rankings.is_counted


def kept_queries(rankings: Rankings, relevant: Array, settings: RetrievalSettings) -> Array:
    """Which queries count in the means, shape (queries,). ``relevant`` has each one's number of relevant items."""
    is_empty = _lack_anything_relevant(rankings, relevant)
    return ~(rankings.missing & settings.skip_missing) & ~(is_empty & settings.skip_empty)


def _notes_on_queries(rankings: Rankings, which: Array, problem: str, is_skipped: bool, fix: Fix) -> list[str]:
    """A note that names the queries with a problem, if any has it, and says how they are counted."""
    count = int(which.sum())
    if not count:
        return []
    names = np.array(rankings.queries, dtype=object)[which]
    fact = f"{counted(count, 'query', 'queries')} {problem}: {listing(names, count)}."
    if is_skipped:
        return [f"{fact} Left out of the means."]
    return [Note(fact, fix)]


@memoize()
def evaluate(rankings: Rankings, settings: RetrievalSettings) -> RetrievalResult:
    """Every measure for each query that counts, with notes on the queries that are skipped or score 0."""
    found = query_metrics(rankings, settings)
    columns = {"map": found.ap(settings.convention)}
    columns |= {name: values for name, values in found.columns.items() if name not in (*CONVENTIONS, "curve")}
    if settings.explained:  # that pass kept the top hits, and not the measures at each cut
        for cut in settings.cuts:
            columns |= measures.at(found.top, cut, settings.convention)
    if not rankings.is_counted:
        columns |= {name: np.full(len(rankings.queries), np.nan) for name in filter(measures.needs_count, columns)}
    notes = list(rankings.notes)
    notes += _notes_on_queries(
        rankings,
        which=rankings.missing,
        problem="judged but missing from the run",
        is_skipped=settings.skip_missing,
        fix=Fix("Counted with AP 0, as in trec_eval -c, unless you skip them", Option.SKIP_MISSING),
    )
    notes += _notes_on_queries(
        rankings,
        which=_lack_anything_relevant(rankings, found.top.relevant),
        problem="without anything relevant",
        is_skipped=settings.skip_empty,
        fix=Fix("Counted with AP 0, unless you skip them", Option.SKIP_EMPTY),
    )
    if settings.skip_empty and not rankings.is_counted:
        notes.append("No query is skipped, since without the number of relevant items none is known to have none.")
    keep = kept_queries(rankings, found.top.relevant, settings)
    if not keep.any():
        notes.append("Every query was skipped, so the means are undefined.")
    table = pd.DataFrame(columns, index=pd.Index(rankings.queries, name="query"))[keep]
    classes = None
    if rankings.classes is not None:
        classes = np.array(rankings.classes, dtype=object)[keep].tolist()
    return RetrievalResult(table, notes, classes)
