"""Rankings given as ids: for each query, those retrieved and those that are relevant."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from ..core.arrays import Json
from ..core.doubts import Doubt
from ..core.errors import InputError
from ..core.notes import with_ids
from ..core.text import counted, quoted
from .id_checks import unlike_ids
from .lists import as_list, exact_key
from .runs import COUNT_ONCE, Run

REPEAT = r" \(again, at \d+\)$"
"""What is added to an id that comes again in its list."""


def ranked_pairs(name: str, queries: pl.Series, retrieved: pl.Series) -> tuple[pl.DataFrame, list[str]]:
    """Rows of row, query, doc and rank, from a list of ids for each query; and a doubt on any repeats.

    Until that is answered, an id that comes again keeps its place, and counts as a miss, as on Kaggle.
    """
    rows = pl.DataFrame({"query": queries, "doc": retrieved}).with_row_index("row").explode("doc").drop_nulls("doc")
    rows = rows.with_columns(rank=pl.int_range(1, pl.len() + 1).over("row"))
    again = ~rows.select(pl.struct("row", "doc").is_first_distinct()).to_series()
    if not again.any():
        return rows, []
    _, query, doc, _ = rows.row(again.arg_true()[0])
    ids = counted(int(again.sum()), "id")
    fact = f"{name} repeats {ids} in a list, first {quoted(doc)} for query {quoted(query)}."
    doubt = Doubt(fact, COUNT_ONCE, plain="Count each repeat as a miss, as Kaggle does")
    renamed = pl.when(again).then(pl.format("{} (again, at {})", "doc", "rank")).otherwise("doc")
    return rows.with_columns(doc=renamed), [with_ids(doubt, f"{name} repeats some ids, which count as misses.")]


def is_on_repeats(note: str) -> bool:
    """Whether a note is the doubt that ``ranked_pairs`` raises."""
    return isinstance(note, Doubt) and note.fixes[:1] == (COUNT_ONCE,)


def id_lists(name: str, queries: list[str], retrieved: pl.Series, relevant: pl.Series) -> Run:
    """A run from the ids retrieved and the relevant ids. Both series hold a list of text for each query."""
    rows, notes = ranked_pairs(name, pl.Series(queries), retrieved)
    ranked = rows.select(query="row", doc="doc", value=-pl.col("rank").cast(float))
    judged = (
        pl.DataFrame({"doc": relevant}).with_row_index("query").explode("doc").drop_nulls().unique(maintain_order=True)
    )
    id_notes = unlike_ids(name, name, ranked=ranked, judgments=judged)
    return Run(name, queries, ranked=ranked, qrels=judged.with_columns(value=1.0), notes=(*notes, *id_notes))


def holds_sets(labels: Iterable[object]) -> bool:
    """Whether any label is a collection of ids, rather than one class."""
    return any(isinstance(label, list | tuple | set | frozenset) or np.ndim(label) == 1 for label in labels)  # type: ignore[arg-type]


def lists_of_ids(name: str, predictions: Json, relevant: Json) -> Run:
    """A run from Python's or JSON's lists of ids for each query. A lone id is a list of one."""
    rows = as_list(predictions, f"{name}: predictions")
    wanted = as_list(relevant, f"{name}: labels")
    if len(rows) != len(wanted) or not rows:
        raise InputError(
            f"{name}: there are {len(rows):,} lists of predictions and {len(wanted):,} of relevant ids. "
            "Give one of each for every query."
        )

    def ids(lists: Iterable[Json], what: str) -> pl.Series:
        found = []
        for number, one in enumerate(lists, 1):
            items = [one] if np.isscalar(one) else one
            found.append(as_list(items, f"{name}: the {what} of query {number}"))
        for number, one in enumerate(found, 1):
            if not all(np.isscalar(item) and item == item for item in one):  # NaN differs from itself
                raise InputError(f"{name}: the {what} of query {number} must be ids, each a text or a number.")
        return pl.Series([list(map(exact_key, one)) for one in found], dtype=pl.List(pl.String))

    queries = [str(number) for number in range(1, len(rows) + 1)]
    return id_lists(name, queries, retrieved=ids(rows, "predictions"), relevant=ids(wanted, "relevant ids"))
