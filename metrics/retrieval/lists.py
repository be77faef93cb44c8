"""Label lists: for each query, its class and the classes of the items retrieved."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.arrays import Array, Json, numbers, previous, untracked
from ..core.errors import InputError, listing
from ..core.labels import label_key
from .hits import Hits, Rankings, RelevanceRules

UNCOUNTED = (
    "The number of relevant items is not given, so recall, nDCG, R-precision and mAP@R are undefined, and mAP is over "
    "the hits in each list only. To have them, give that number as 'relevant'."
)


def exact_key(value: object) -> str:
    """1, 1.0 and '1' are one class, and text keeps its letter case."""
    return value if isinstance(value, str) else label_key(value)


def encode(
    values: Iterable[object], place: Callable[[int], str], key: Callable[[object], str]
) -> tuple[Array, list[str], list[str]]:
    """A number for each value's class, the classes' names, and a note on any spellings that were joined."""
    items = values if isinstance(values, np.ndarray) else np.fromiter(values, object)
    try:
        codes, distinct = pd.factorize(items)
    except TypeError:
        first = next(index for index, item in enumerate(items) if not np.isscalar(item))
        raise InputError(f"{place(first)} is not a single class. Give one class in each place.") from None
    if (codes < 0).any():
        raise InputError(f"{place(int(codes.argmin()))} is missing. Give it a class.")
    numbering: dict[str, int] = {}
    names: list[str] = []
    joined, merged = [], []
    for value in distinct.tolist():
        merged.append(numbering.setdefault(key(value), len(numbering)))
        if len(numbering) > len(names):
            names.append(exact_key(value).strip())
        elif isinstance(value, str) and value.lower() != value.upper():
            joined.append(value)
    notes = [f"Classes that differ only in letter case or padding are joined: {listing(joined)}."] if joined else []
    return np.array(merged, np.int64)[codes], names, notes


@dataclass(eq=False)
class LabelLists(Rankings):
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
        yield Hits(query[places], places - starts[query[places]] + 1, self.relevant, first_class=first)

    def ranking(self, query: int, rules: RelevanceRules) -> pd.DataFrame:
        items = self.items[self.lengths[:query].sum() :][: self.lengths[query]]
        return pd.DataFrame({"class": [self.class_names[item] for item in items], "hit": items == self.labels[query]})


def as_list(value: Json, what: str) -> list[Json]:
    value = untracked(value)
    if isinstance(value, str | bytes | Mapping) or not (isinstance(value, Iterable) or np.ndim(value)):
        raise InputError(f"{what} must be a list, but is {type(value).__name__}.")
    return np.asarray(value).tolist() if hasattr(value, "__array__") else list(value)


def label_lists(
    predictions: object,
    labels: object,
    relevant: ArrayLike | None = None,
    name: str = "The label lists",
    key: Callable[[object], str] = exact_key,
    queries: list[str] | None = None,
) -> LabelLists:
    rows, labels = as_list(predictions, f"{name}: predictions"), as_list(labels, f"{name}: labels")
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
    own, items = codes[: len(rows)], codes[len(rows) :]
    totals = hits = np.bincount(query[items == own[query]], minlength=len(rows))
    if relevant is None:
        notes.append(UNCOUNTED)
    else:
        totals = numbers(np.full(len(rows), relevant) if np.isscalar(relevant) else relevant, f"{name}: relevant")
        if len(totals) != len(rows):
            raise InputError(
                f"{name}: there are {len(rows):,} lists and {len(totals):,} relevant counts. Give one for each."
            )
        if (bad := (totals < hits) | (totals != np.floor(totals)) | (totals > 2**53 / 10)).any():
            first = int(bad.argmax())
            raise InputError(
                f"{name}: query {first + 1} has {hits[first]} hits, but its relevant count is {totals[first]:g}. "
                "That must be a whole number, and count every relevant item, retrieved or not."
            )
    queries = queries or [str(index) for index in range(1, len(rows) + 1)]
    return LabelLists(
        name, queries, class_names, own, items, lengths, totals.astype(np.int64), tuple(notes), relevant is not None
    )


def random_lists(queries: int, length: int, quality: float, seed: int) -> LabelLists:
    """A made-up search over five classes. At quality 0 it ranks at random, and near 1 almost perfectly."""
    state, each = np.random.RandomState(seed), max(1, length // 2)
    labels, gallery = state.randint(0, 5, queries), np.arange(5).repeat(each)
    merit = state.standard_normal((queries, len(gallery))) + 4 * quality * (gallery == labels[:, None])
    items = gallery[np.argsort(-merit, axis=1)[:, :length]]
    names = [str(index) for index in range(1, queries + 1)]
    return LabelLists(
        "Generated rankings",
        names,
        list("ABCDE"),
        labels,
        items.ravel(),
        np.full(queries, length),
        np.full(queries, each),
    )
