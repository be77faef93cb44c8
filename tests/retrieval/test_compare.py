import re

import numpy as np
import pytest
from pytest import approx
from scipy.stats import ttest_rel

from metrics.core.errors import InputError
from metrics.retrieval.evaluation import RetrievalSettings
from metrics.retrieval.hits import RetrievalData
from metrics.retrieval.lists import label_lists
from metrics.retrieval.summary.comparison import RetrievalComparison


def compared(**ranks):
    """Each run is given as {query: the rank of its one relevant item}, so that AP is 1 / rank."""
    runs = (
        label_lists([[0] * (rank - 1) + [1] for rank in run.values()], [1] * len(run), name=name, queries=list(run))
        for name, run in ranks.items()
    )
    return RetrievalComparison(RetrievalData(tuple(runs)), RetrievalSettings(explained=True), "old")


def test_runs_agree_with_a_paired_t_test():
    old, new = np.random.default_rng(0).integers(1, [[9], [7]], (2, 200))
    names = list(map(str, range(200)))
    runs = {"old": dict(zip(names, old, strict=True)), "new": dict(zip(names[::-1], new[::-1], strict=True))}
    (ours,) = compared(**runs).comparison.differences("old")
    theirs = ttest_rel(1 / new, 1 / old).confidence_interval()
    assert (ours.low, ours.high) == approx(tuple(theirs), abs=0.05 * (theirs.high - theirs.low))


def test_wins_ties_and_losses_on_the_queries_in_common():
    summary = compared(old={"a": 5, "b": 3, "c": 1, "d": 4, "only": 1}, new={"d": 2, "c": 5, "b": 3, "a": 4})
    assert list(summary.changes("new").items()) == [("c", -0.8), ("d", 0.25), ("a", 0.05), ("b", 0)]
    assert list(summary.tally("new").values()) == [2, 1, 1]
    assert re.findall(r"\b(?:old|new|\d+)\b", summary.record("new")) == ["old", "new", "2", "1", "1"]
    assert summary.numbers()["comparison"][0]["difference"] == approx(-0.5 / 4)


def test_runs_without_a_query_in_common():
    with pytest.raises(InputError, match="no query in common"):
        compared(old={"x": 1}, new={"y": 1}).numbers()
