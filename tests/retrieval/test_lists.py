"""Label lists: every measure against exact fractions, and the working shown for them."""

from fractions import Fraction
from math import ceil, isnan

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import metrics
from metrics.retrieval import working
from metrics.retrieval.evaluation import RetrievalSettings, evaluate
from metrics.retrieval.hits import RelevanceRules
from metrics.retrieval.lists import label_lists, random_lists
from metrics.retrieval.means import against_k, mean_curve
from metrics.retrieval.summary.conventions import convention_table
from tests.retrieval import reference
from tests.retrieval.reference import CONVENTIONS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
query = st.tuples(st.lists(st.booleans(), max_size=12), st.integers(0, 4)).map(lambda q: (q[0], sum(q[0]) + q[1]))
queries = st.lists(query, min_size=1, max_size=5)
cuts, conventions = st.integers(1, 14), st.sampled_from(CONVENTIONS)


def arguments(data):
    return [["cat" if hit else "dog" for hit in hits] for hits, _ in data], ["cat"] * len(data), [r for _, r in data]


def mean(values):
    return approx(float(np.mean(list(map(float, values)))))


@pytest.mark.parametrize("convention", CONVENTIONS)
@given(queries, cuts)
def test_every_measure_agrees_with_exact_fractions(convention, data, k):
    predictions, labels, relevant = arguments(data)
    result = metrics.evaluate_lists(predictions, labels, relevant=relevant, k=k, convention=convention)
    expected = [reference.measures(hits, total, convention, k) for hits, total in data]
    assert result.per_query.to_dict("records") == list(map(approx, expected))
    assert result.mean == approx(pd.DataFrame(expected).mean().to_dict())


@given(queries, cuts, conventions)
def test_one_survey_serves_every_view(data, k, convention):
    lists, settings = label_lists(*arguments(data)), RetrievalSettings(convention, cuts=(k,), explained=True)
    expected = [approx(reference.measures(hits, total, convention, k)) for hits, total in data]
    assert evaluate(lists, settings).per_query.to_dict("records") == expected
    against = against_k(lists, settings)
    assert {1, k} <= set(against.index)
    for cut, row in against.iterrows():
        assert row["map"] == mean(reference.ap(hits, total, convention, cut) for hits, total in data)
        assert row["recall"] == mean(reference.share(sum(hits[:cut]), total) for hits, total in data)
        assert row["hit_rate"] == mean(any(hits[:cut]) for hits, _ in data)
    for tenths, value in enumerate(mean_curve(lists, settings)):
        assert value == mean(reference.envelope(hits, ceil(Fraction(tenths * total, 10))) for hits, total in data)
    table = convention_table(lists, settings)
    for column, cut in (("mAP", None), (f"mAP@{k}", k)):
        means = [float(sum(reference.ap(*one, key, cut) for one in data) / len(data)) for key in CONVENTIONS]
        assert table[column].astype(float).tolist() == approx(means, abs=5.1e-5)


@given(query, st.none() | cuts, conventions)
def test_the_working_of_a_query_adds_up_to_its_ap(one, k, convention):
    hits, total = one
    table, text = working.query_working(
        label_lists(*arguments([one])).ranking(0, RelevanceRules()), total, convention, k
    )
    assert ["hit" in result for result in table["Result"]] == hits[:k]
    divisor = 1 if "counts as 0" in text else int(text.split(") / ")[1].split(" ")[0])
    added = sum(Fraction(term) for term in table["Adds to the sum"] if term)
    assert added == reference.ap(hits, total, convention, k) * divisor


def test_the_written_sum():
    ranking = label_lists([[1, 0, 1]], [1]).ranking(0, RelevanceRules())
    assert working.query_working(ranking, 4, "trec")[1] == "AP = (1 + 2/3) / 4 = 0.4167"


def test_as_it_is_without_a_count_the_hits_are_all_that_is_relevant():
    result = metrics.evaluate_lists([[1, 0, 1], [0, 0, 0]], [1, 1], k=[1, 3], as_is=True)
    assert (result.mean["recall@1"], result.mean["recall@3"], result.mean["map"]) == approx((1 / 4, 1 / 2, 5 / 12))
    assert "optimistic" in result.notes[0] and "1 query without anything relevant" in result.notes[1]
    assert metrics.evaluate_lists([[1, 0, 1], [0, 0, 0]], [1, 1], skip_empty=True, as_is=True).mean["map"] == approx(
        5 / 6
    )


def test_the_mean_over_classes_gives_a_rare_class_the_same_say():
    result = metrics.evaluate_lists([["a"], ["a"], ["b"], ["b"]], ["a", "a", "a", "b"])
    assert result.per_class["map"].to_dict() == approx({"a": 2 / 3, "b": 1})
    assert (result.mean["map"], result.class_mean["map"]) == approx((3 / 4, 5 / 6))


def test_with_every_query_skipped_the_views_are_undefined():
    lists, settings = label_lists([[0]], [1], [0]), RetrievalSettings(skip_empty=True, explained=True)
    assert isnan(evaluate(lists, settings).mean["map"])
    assert against_k(lists, settings).isna().all(axis=None)
    assert np.isnan(mean_curve(lists, settings)).all()
    assert set(convention_table(lists, settings)["mAP"]) == {"undefined"}


def test_numbers_are_one_class_however_they_are_typed():
    assert metrics.evaluate_lists(np.array([[1.0, 2.0]]), pd.Series(["2"])).mean["map"] == 1 / 2


def test_generated_lists_go_from_chance_to_perfect():
    def top_precision(quality):
        lists = random_lists(2000, 10, quality, seed=0)
        return evaluate(lists, RetrievalSettings()).mean["precision@1"]

    assert (top_precision(0), top_precision(1)) == approx((1 / 5, 1), abs=0.03)
