"""Label lists: for each query, its class and the classes of the items retrieved."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.arrays import Array, Json, numbers, previous, untracked
from ..core.errors import InputError
from ..core.labels import label_key
from ..core.text import listing
from .hits import Hits, Rankings, RelevanceRules

UNCOUNTED = (
    "The number of relevant items is not given, so recall, nDCG, R-precision and mAP@R are undefined, and mAP is over "
    "the hits in each list only. To have them, give that number as 'relevant'."
)


def exact_key(value: object) -> str:
    """The text by which a class is known. 1, 1.0 and '1' are one class, and text keeps its letter case."""
    return value if isinstance(value, str) else label_key(value)


def encode(
    values: Iterable[object], place: Callable[[int], str], key: Callable[[object], str]
) -> tuple[Array, list[str], list[str]]:
    """A number for each value's class, the classes' names, and a note on any spellings that were joined."""
    if isinstance(values, np.ndarray):
        items = values
    else:
        items = np.fromiter(values, object)
    try:
        codes, distinct = pd.factorize(items)
    except TypeError:
        first = next(index for index, item in enumerate(items) if not np.isscalar(item))
        raise InputError(f"{place(first)} is not a single class. Give one class in each place.") from None
    if (codes < 0).any():
        raise InputError(f"{place(int(codes.argmin()))} is missing. Give it a class.")
    numbering: dict[str, int] = {}
    names: list[str] = []
    joined = []
    class_numbers = []  # for each distinct value
    for value in distinct.tolist():
        class_numbers.append(numbering.setdefault(key(value), len(numbering)))
        is_new_class = len(numbering) > len(names)
        if is_new_class:
            names.append(exact_key(value).strip())
        elif isinstance(value, str) and value.lower() != value.upper():  # it has letters
            joined.append(value)
    notes = []
    if joined:
        notes.append(f"Classes that differ only in letter case or padding are joined: {listing(joined)}.")
    return np.array(class_numbers, np.int64)[codes], names, notes


@dataclass(eq=False)
class LabelLists(Rankings):
    """Rankings of classes, in which a hit is an item of the query's class.

    ``labels``, ``lengths`` and ``relevant`` have shape (queries,). Classes are positions in ``class_names``.
    """

    name: str
    queries: list[str]
    class_names: list[str]
    labels: Array
    items: Array
    """Every list's classes, end to end."""
    lengths: Array
    relevant: Array
    notes: tuple[str, ...] = ()
    is_counted: bool = True

    def __post_init__(self) -> None:
        self.classes = [self.class_names[label] for label in self.labels]
        self.depth = int(self.lengths.max())

    def blocks(self, rules: RelevanceRules) -> Iterator[Hits]:
        query = np.arange(len(self.lengths)).repeat(self.lengths)
        places = np.flatnonzero(self.items == self.labels[query])
        starts = previous(self.lengths.cumsum())
        first = np.where(self.lengths > 0, np.append(self.items, -1)[starts], -1)
        hit_query = query[places]
        yield Hits(query=hit_query, rank=places - starts[hit_query] + 1, relevant=self.relevant, first_class=first)

    def ranking(self, query: int, rules: RelevanceRules) -> pd.DataFrame:
        start = self.lengths[:query].sum()
        items = self.items[start : start + self.lengths[query]]
        return pd.DataFrame({"class": [self.class_names[item] for item in items], "hit": items == self.labels[query]})


def as_list(value: Json, what: str) -> list[Json]:
    """Any sequence, array or tensor as a list. Raises an error about ``what`` for anything else, text included."""
    value = untracked(value)
    if isinstance(value, str | bytes | Mapping) or not (isinstance(value, Iterable) or np.ndim(value)):
        raise InputError(f"{what} must be a list, but is {type(value).__name__}.")
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    return list(value)


def _relevant_counts(relevant: ArrayLike, hits: Array, name: str) -> Array:
    """Each query's number of relevant items, from one for each or one for all, checked against its ``hits``."""
    if np.isscalar(relevant):
        relevant = np.full(len(hits), relevant)
    totals = numbers(relevant, f"{name}: relevant")
    if len(totals) != len(hits):
        raise InputError(
            f"{name}: there are {len(hits):,} lists and {len(totals):,} relevant counts. Give one for each."
        )
    is_bad = (totals < hits) | (totals != np.floor(totals)) | (totals > 2**53 / 10)
    if is_bad.any():
        first = int(is_bad.argmax())
        raise InputError(
            f"{name}: query {first + 1} has {hits[first]} hits, but its relevant count is {totals[first]:g}. "
            "That must be a whole number, and count every relevant item, retrieved or not."
        )
    return totals


def label_lists(
    predictions: object,
    labels: object,
    relevant: ArrayLike | None = None,
    name: str = "The label lists",
    key: Callable[[object], str] = exact_key,
    queries: list[str] | None = None,
) -> LabelLists:
    """Checks the classes retrieved for each query and the queries' own, and returns them as rankings.

    ``relevant`` is each query's number of relevant items, if known. Classes with the same ``key`` are one.
    """
    rows = as_list(predictions, f"{name}: predictions")
    labels = as_list(labels, f"{name}: labels")
    if len(rows) != len(labels) or not rows:
        raise InputError(
            f"{name}: there are {len(rows):,} lists of predictions and {len(labels):,} labels. "
            "Give one label for each list, and at least one list."
        )
    rows = [as_list(row, f"{name}: the predictions of query {index}") for index, row in enumerate(rows, 1)]
    lengths = np.array([len(row) for row in rows])
    query = np.arange(len(rows)).repeat(lengths)

    def place(index: int) -> str:
        if index < len(rows):
            return f"{name}: the label of query {index + 1}"
        return f"{name}: a prediction of query {query[index - len(rows)] + 1}"

    codes, class_names, notes = encode([*labels, *(item for row in rows for item in row)], place, key)
    own = codes[: len(rows)]
    items = codes[len(rows) :]
    hits = np.bincount(query[items == own[query]], minlength=len(rows))
    if relevant is None:
        totals = hits
        notes.append(UNCOUNTED)
    else:
        totals = _relevant_counts(relevant, hits, name)
    return LabelLists(
        name=name,
        queries=queries or [str(index) for index in range(1, len(rows) + 1)],
        class_names=class_names,
        labels=own,
        items=items,
        lengths=lengths,
        relevant=totals.astype(np.int64),
        notes=tuple(notes),
        is_counted=relevant is not None,
    )


def random_lists(queries: int, length: int, quality: float, seed: int) -> LabelLists:
    """A made-up search over five classes. At quality 0 it ranks at random, and near 1 almost perfectly."""
    state = np.random.RandomState(seed)
    per_class = max(1, length // 2)
    labels = state.randint(0, 5, queries)
    gallery = np.arange(5).repeat(per_class)
    merit = state.standard_normal((queries, len(gallery))) + 4 * quality * (gallery == labels[:, None])
    items = gallery[np.argsort(-merit, axis=1)[:, :length]]
    return LabelLists(
        name="Generated rankings",
        queries=[str(index) for index in range(1, queries + 1)],
        class_names=list("ABCDE"),
        labels=labels,
        items=items.ravel(),
        lengths=np.full(queries, length),
        relevant=np.full(queries, per_class),
    )
