"""Whether two sets of rankings are about the same queries and items. Ids alone cannot tell, since many count from 1."""

from .hits import Rankings
from .runs import Run


def is_same_collection(one: Rankings, other: Rankings) -> bool:
    """Whether both are about the same queries and items.

    Runs are if they share most relevant pairs, and other rankings if their queries and classes are the same.
    """
    if not (isinstance(one, Run) and isinstance(other, Run)):
        return type(one) is type(other) and one.queries == other.queries and one.classes == other.classes
    ours = _relevant(one)
    theirs = _relevant(other)
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def is_judged(run: Rankings) -> bool:
    """Whether any of its results has a judgment, which a run of another collection would hardly have."""
    return not isinstance(run, Run) or not run.ranked.join(run.qrels, on=["query", "doc"], how="semi").is_empty()


def _relevant(run: Run) -> set[tuple[str, str]]:
    return {(run.queries[query], doc) for query, doc, grade in run.qrels.iter_rows() if grade > 0}
