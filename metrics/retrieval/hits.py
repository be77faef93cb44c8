"""Where the relevant items were found, and what any source of rankings must offer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import ClassVar

import numpy as np
import pandas as pd
import polars as pl

from ..core.arrays import Array, previous
from ..core.errors import InputError
from ..core.memo import memoize
from ..core.text import quoted
from ..image_store import ImageStore
from .texts import Texts


@dataclass(frozen=True)
class RelevanceRules:
    """What counts as relevant in a run with graded judgments."""

    min_grade: float = 1
    junk_grade: float | None = None
    exclude_self: bool = False
    judged_only: bool = False
    """Whether unjudged results are taken out of the ranking, as by trec_eval's -J."""

    def __post_init__(self) -> None:
        for name, grade in (("minimum", self.min_grade), ("junk", self.junk_grade or 0)):
            if not isinstance(grade, Real) or not -1e300 < grade < 1e300:
                raise InputError(f"The {name} grade must be a finite number; got {quoted(grade)}.")


@dataclass(frozen=True, eq=False)
class Gains:
    """Items with a grade above 0, at their ranks."""

    query: Array
    rank: Array
    gain: Array


@dataclass(frozen=True, eq=False)
class Hits:
    """One entry for each relevant item retrieved, by query and then by rank. Ranks count from 1.

    ``query`` and ``rank`` have shape (hits,), and ``relevant`` has shape (queries,).
    """

    query: Array
    rank: Array
    relevant: Array
    """R, for each query."""
    graded: tuple[Gains, Gains] | None = None
    """The gains as retrieved and in the ideal order. Without them every hit has gain 1."""
    first_class: Array | None = None
    """Where items have classes: that of each query's first result, or -1."""
    bpref: Array | None = None
    """For each query, where results can be unjudged. It needs the judged misses, which the hits alone do not show."""

    @cached_property
    def count(self) -> Array:
        """Each query's number of hits."""
        return np.diff(np.searchsorted(self.query, np.arange(len(self.relevant) + 1)))

    @cached_property
    def start(self) -> Array:
        """The position of each query's first hit."""
        return previous(self.count.cumsum())

    @cached_property
    def found(self) -> Array:
        """Hits so far, at each hit."""
        return np.arange(1, len(self.rank) + 1) - self.start.repeat(self.count)

    @cached_property
    def precision(self) -> Array:
        """The precision at each hit."""
        return self.found / self.rank

    @cached_property
    def envelope(self) -> Array:
        """At each hit, the best precision there or at a later hit of the same query."""
        # Complex numbers compare by their real part first, so the running maximum restarts at each query.
        return np.maximum.accumulate((1j * self.precision - self.query)[::-1])[::-1].imag

    @cached_property
    def first_rank(self) -> Array:
        """The rank of each query's first hit, or infinity."""
        padded = np.append(self.rank, 0)  # a last query without hits starts past the end
        return np.where(self.count > 0, padded[self.start], np.inf)

    def total(self, values: Array) -> Array:
        """A value at each hit, summed for each query."""
        sums = np.zeros(len(self.count))
        if len(values):
            sums[self.count > 0] = np.add.reduceat(values, self.start[self.count > 0])
        return sums

    def cut(self, k: int | Array | None) -> Hits:
        """The hits in the top k, which may differ by query."""
        if k is None:
            return self
        limit = k.repeat(self.count) if isinstance(k, np.ndarray) else k
        within = self.rank <= limit
        return replace(self, query=self.query[within], rank=self.rank[within])

    @staticmethod
    def joined(blocks: Sequence[Hits]) -> Hits:
        """The hits of consecutive blocks of queries as one."""
        if len(blocks) == 1:
            return blocks[0]
        offsets = previous(np.cumsum([len(block.relevant) for block in blocks]))
        return Hits(
            query=np.concatenate([block.query + offset for block, offset in zip(blocks, offsets, strict=True)]),
            rank=np.concatenate([block.rank for block in blocks]),
            relevant=np.concatenate([block.relevant for block in blocks]),
        )


class Rankings(ABC):
    """Ranked items for each query."""

    name: str
    queries: list[str]
    classes: list[str] | None = None
    """Each query's class."""
    class_names: list[str]
    labels: Array
    """Where there are classes: their names, and each query's place among those."""
    notes: tuple[str, ...] = ()
    depth: int
    """The length of the longest ranking."""
    is_counted: bool = True
    """Whether each query's number of relevant items is known. If not, the hits in its list stand in for it."""
    has_judgments: ClassVar[bool] = False
    """Whether relevance comes from judgments, so that a result may be unjudged."""

    @property
    def missing(self) -> Array:
        """Which queries are judged but have no ranking."""
        return np.zeros(len(self.queries), bool)

    @abstractmethod
    def blocks(self, rules: RelevanceRules) -> Iterator[Hits]:
        """The hits of consecutive blocks of queries."""

    @abstractmethod
    def ranking(self, query: int, rules: RelevanceRules) -> pd.DataFrame:
        """One query's items in order, misses included: ``hit``, and any of item, class, score and grade."""

    def unretrieved(self, query: int, rules: RelevanceRules) -> pd.DataFrame:
        """The relevant items that the ranking lacks, where they are known by name: ``item`` and ``grade``."""
        return pd.DataFrame(columns=["item", "grade"])

    @property
    def documents(self) -> pl.Series:
        """The id of everything that is ranked or judged, where items have ids. Some may repeat."""
        return pl.Series([], dtype=pl.String)

    @property
    def own_texts(self) -> Texts:
        """The texts that came in the same file as the rankings."""
        return Texts()


@dataclass(frozen=True, eq=False)
class RetrievalData:
    """A data set of retrieval: one source of rankings, or several runs on the same judgments."""

    runs: tuple[Rankings, ...]
    texts: Texts = field(default_factory=Texts)
    image_store: ImageStore = field(default_factory=ImageStore)
    query_columns: pl.DataFrame = field(default_factory=pl.DataFrame)
    """What else is known of the queries, as text. The first column has their ids."""
    own_ids: Mapping[str, str] = field(default_factory=dict)
    """For each number that stands for an id, the id as the files have it. A link never carries these."""

    @property
    def name(self) -> str:
        return ", ".join(run.name for run in self.runs)

    @cached_property
    def without_texts(self) -> RetrievalData:
        return replace(self, texts=Texts())

    @memoize(keep=2)
    def only(self, run: Rankings) -> RetrievalData:
        """One of the runs, with the texts of nothing that only the others have."""
        return replace(self, runs=(run,), texts=self.texts.of_only(run.queries, run.documents))

    @memoize(keep=2)
    def with_only_column(self, name: str) -> RetrievalData:
        """The data with none of the queries' columns but this one, if there is such a column."""
        ids, *others = self.query_columns.columns
        return replace(self, query_columns=self.query_columns.select(ids, name) if name in others else pl.DataFrame())
