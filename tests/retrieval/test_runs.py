"""Runs with judgments, query by query, against pytrec_eval and exact fractions."""

import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import metrics
from metrics.retrieval.hits import RelevanceRules
from tests.retrieval import reference

CUTS = (1, 5, 10, 1000)
NAMES = {"map": "map", "mrr": "recip_rank", "r_precision": "Rprec"} | {
    f"{ours}@{k}": f"{theirs}_{k}"
    for ours, theirs in {
        "map": "map_cut",
        "recall": "recall",
        "precision": "P",
        "ndcg": "ndcg_cut",
        "hit_rate": "success",
    }.items()
    for k in CUTS
}


def check_against_pytrec_eval(result, run, qrels, min_grade):
    evaluator = pytrec_eval.RelevanceEvaluator(qrels, set(NAMES.values()), relevance_level=min_grade)
    expected = pd.DataFrame(evaluator.evaluate(run)).T
    assert sorted(result.per_query.index) == sorted(expected.index)
    ours = result.per_query.loc[expected.index, list(NAMES)]
    np.testing.assert_allclose(ours, expected[list(NAMES.values())], atol=1e-12)


@pytest.mark.parametrize("min_grade", [1, 2])
@pytest.mark.parametrize("layout", ["dict", "shuffled", "sorted"])
@pytest.mark.parametrize("seed", range(3))
def test_random_runs_with_ties_agree_with_pytrec_eval(seed, layout, min_grade):
    rng = np.random.default_rng(seed)
    docs = [f"{prefix}{number}" for prefix in ("", "0", "d", "D", "é") for number in range(12)]

    def nested(queries, values):
        return {
            f"q{query}": {
                doc: rng.choice(values).item() for doc in rng.permutation(docs)[: rng.integers(1, 40)].tolist()
            }
            for query in queries
        }

    run, qrels = nested(range(30), np.arange(-4, 8) / 4), nested(range(3, 33), [0, 0, 0, 1, 2, 3])
    given_run = run
    if layout != "dict":
        rows = [(query, doc, score) for query, scores in run.items() for doc, score in scores.items()]
        given_run = pd.DataFrame(rows, columns=["query", "doc", "score"]).sample(frac=1, random_state=seed)
    if layout == "sorted":
        given_run = given_run.sort_values(["query", "score"], ascending=False)
    result = metrics.evaluate_run(given_run, qrels, k=CUTS, min_grade=min_grade, skip_missing=True)
    check_against_pytrec_eval(result, run, qrels, min_grade)


@pytest.mark.parametrize(
    ("run", "qrels", "min_grade"),
    [
        ("trec_eval/results.test", "trec_eval/qrels.test", 1),
        ("trec_eval/results.test", "trec_eval/qrels.rel_level", 2),
        ("ranx/run.trec", "ranx/qrels.trec", 1),
        ("dl19/run.msmarco-v1-passage.bm25-default.dl19.txt", "dl19/qrels.dl19-passage.txt", 1),
        ("dl19/run.msmarco-v1-passage.bm25-default.dl19.txt", "dl19/qrels.dl19-passage.txt", 2),
    ],
)
def test_public_runs_agree_with_pytrec_eval(shared, run, qrels, min_grade):
    run, qrels = shared / "public" / run, shared / "public" / qrels
    result = metrics.evaluate_run(run, qrels, k=CUTS, min_grade=min_grade, skip_missing=True)
    with run.open() as ranked, qrels.open() as judged:
        check_against_pytrec_eval(result, pytrec_eval.parse_run(ranked), pytrec_eval.parse_qrel(judged), min_grade)


def nested(values):
    docs = st.dictionaries(st.sampled_from("abcdefgh"), values, min_size=1)
    return st.fixed_dictionaries({"a": docs}, optional={"b": docs, "c": docs})


@given(
    nested(st.sampled_from([0.5, 1.5, 2.5, -0.5, float("inf")])),
    nested(st.integers(-1, 3)),
    st.builds(RelevanceRules, st.integers(0, 2), st.sampled_from([None, -1, 1]), st.booleans()),
    st.sampled_from(reference.CONVENTIONS),
    st.integers(1, 9),
)
def test_grades_junk_and_self_matches_agree_with_exact_fractions(run, qrels, rules, convention, k):
    result = metrics.evaluate_run(run, qrels, k=k, convention=convention, **vars(rules))
    rankings = reference.run_of(run, qrels)
    assert result.per_query.index.tolist() == list(qrels)
    for index, (query, judged) in enumerate(qrels.items()):
        out = {doc for doc, grade in judged.items() if grade == rules.junk_grade} | (
            {query} if rules.exclude_self else set()
        )
        grades = {doc: grade for doc, grade in judged.items() if doc not in out}
        ranked = sorted(run.get(query, {}).keys() - out, key=lambda doc: (run[query][doc], doc), reverse=True)
        relevant = {doc for doc, grade in grades.items() if grade >= rules.min_grade}
        hits, gains = [doc in relevant for doc in ranked], [grades.get(doc, 0) for doc in ranked]
        expected = reference.measures(hits, len(relevant), convention, k, gains, list(grades.values()))
        expected["bpref"] = reference.bpref(ranked, grades, rules.min_grade)
        assert result.per_query.loc[query].to_dict() == approx(expected)
        shown = rankings.ranking(index, rules)
        assert (shown["item"].tolist(), shown["hit"].tolist()) == (ranked, hits)


@pytest.mark.parametrize(
    ("flags", "queries"),
    [
        ({}, ["found", "empty", "missing"]),
        ({"skip_missing": True}, ["found", "empty"]),
        ({"skip_empty": True}, ["found", "missing"]),
    ],
)
def test_queries_that_are_missing_empty_or_unjudged(flags, queries):
    run = {query: {"a": 0.9, "b": 0.1} for query in ("found", "empty", "unjudged")}
    result = metrics.evaluate_run(run, {"found": {"b": 1}, "empty": {"a": 0}, "missing": {"a": 1}}, **flags)
    assert result.per_query.index.tolist() == queries
    assert result.mean["map"] == approx(1 / 2 / len(queries))
    assert [note.split("'")[1] for note in result.notes] == ["unjudged", "missing", "empty"]


def test_ids_that_never_match_get_a_note():
    assert "No retrieved document is judged" in metrics.evaluate_run({"q": {"x1": 0.5}}, {"q": {"d1": 1}}).notes[0]


def test_a_judgment_may_be_repeated_only_with_its_grade():
    def evaluate(*grades):
        return metrics.evaluate_run({"q": {"a": 0.5}}, pd.DataFrame({"query": "q", "doc": "a", "grade": grades}))

    assert evaluate(1, 1).mean["map"] == 1
    with pytest.raises(metrics.InputError, match=r"'a'.*\b2\b.*'q'.*\b1\b"):
        evaluate(1, 2)
