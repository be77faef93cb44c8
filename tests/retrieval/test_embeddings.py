"""Embeddings, query by query, against scikit-learn and exact fractions."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import average_precision_score
from sklearn.metrics.pairwise import cosine_similarity, euclidean_distances, linear_kernel

import metrics
from metrics.retrieval import embeddings
from metrics.retrieval.costs import DISTANCES
from metrics.retrieval.embeddings import Embeddings, Vectors
from metrics.retrieval.evaluation import RetrievalSettings, evaluate, query_metrics
from metrics.retrieval.hits import Hits, RelevanceRules
from tests.retrieval import reference

SIMILARITIES = {"cosine": cosine_similarity, "euclidean": lambda a, b: -euclidean_distances(a, b), "dot": linear_kernel}


def clusters(count, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.integers(4, size=count)
    return np.eye(8)[labels] + rng.standard_normal((count, 8)), labels


def scikit_learn_aps(similarity, labels):
    return [
        average_precision_score(np.delete(labels == labels[query], query), np.delete(row, query))
        for query, row in enumerate(similarity)
    ]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(embeddings, "_BLOCK_PAIRS", 500)
    monkeypatch.setattr("metrics.retrieval.costs._CHUNK_VALUES", 200)


@pytest.mark.parametrize("distance", SIMILARITIES)
def test_leave_one_out_agrees_with_scikit_learn(distance, small_blocks):
    vectors, labels = clusters(70)
    result = metrics.evaluate_embeddings(vectors, labels, distance=distance)
    assert result.per_query["map"].tolist() == approx(
        scikit_learn_aps(SIMILARITIES[distance](vectors, vectors), labels)
    )


@pytest.mark.parametrize("distance", SIMILARITIES)
def test_a_gallery_agrees_with_scikit_learn(distance, small_blocks):
    (vectors, labels), (gallery, classes) = clusters(20), clusters(60, seed=1)
    similarity = SIMILARITIES[distance](vectors, gallery)
    result = metrics.evaluate_embeddings(vectors, labels, gallery=gallery, gallery_labels=classes, distance=distance)
    expected = [average_precision_score(classes == label, row) for label, row in zip(labels, similarity, strict=True)]
    assert result.per_query["map"].tolist() == approx(expected)
    ranking = Embeddings("e", Vectors("q", vectors, labels), Vectors("g", gallery, classes), distance).ranking(
        3, RelevanceRules()
    )
    sign = -1 if distance == "euclidean" else 1
    assert (sign * ranking["score"]).tolist() == approx(sorted(similarity[3], reverse=True))


def closeness(a, b, distance):
    dot = sum(x * y for x, y in zip(a, b, strict=True))
    if distance == "euclidean":
        return -sum((x - y) ** 2 for x, y in zip(a, b, strict=True))
    return dot if distance == "dot" else Fraction(dot * abs(dot), sum(y * y for y in b))


@pytest.mark.parametrize("distance", SIMILARITIES)
@given(
    st.lists(st.tuples(st.tuples(*[st.integers(-3, 3)] * 2).filter(any), st.integers(0, 2)), min_size=1, max_size=12),
    st.sampled_from(reference.CONVENTIONS),
)
def test_equal_similarities_keep_gallery_order(distance, items, convention):
    vectors, labels = zip(*items, strict=True)
    rankings = Embeddings("e", Vectors("e", np.array(vectors, np.float32), np.array(labels)), distance=distance)
    result = evaluate(rankings, RetrievalSettings(convention, cuts=(3,)))
    for query, (vector, label) in enumerate(items):
        others = [row for row in range(len(items)) if row != query]
        ranked = sorted(others, key=lambda row: -closeness(vector, vectors[row], distance))
        hits = [labels[row] == label for row in ranked]
        assert result.per_query.iloc[query].to_dict() == approx(reference.measures(hits, sum(hits), convention, 3))
    assert rankings.ranking(query, RelevanceRules())["item"].tolist() == [str(row + 1) for row in ranked]


@pytest.mark.parametrize("distance", ["cosine", "euclidean"])
def test_a_query_is_left_out_by_identity_and_its_copies_stay(distance):
    vectors = np.tile(np.random.default_rng(0).standard_normal(37), (3, 1))
    result = metrics.evaluate_embeddings(vectors, ["a", "b", "b"], distance=distance)
    assert result.per_query["map"].tolist() == [0, 1 / 2, 1 / 2]


def test_a_query_in_the_gallery_is_found_by_its_id():
    vectors, labels = clusters(30)
    ids, chosen = [f"img{row}" for row in range(30)], [7, 2]
    queries = Vectors("q", vectors[chosen], labels[chosen], [ids[row] for row in chosen])
    result = evaluate(Embeddings("e", queries, Vectors("g", vectors, labels, ids)), RetrievalSettings(cuts=(1,)))
    expected = scikit_learn_aps(cosine_similarity(vectors), labels)
    assert result.per_query["map"].to_dict() == approx({"img7": expected[7], "img2": expected[2]})
    assert "holds 2 queries too" in result.notes[0]


def test_a_large_offset_costs_no_digits():
    vectors, labels = clusters(50)
    result = metrics.evaluate_embeddings(vectors + 1e8, labels, distance="euclidean")
    assert result.per_query["map"].tolist() == approx(scikit_learn_aps(-euclidean_distances(vectors), labels))


def test_a_survey_joins_its_blocks_and_reports_progress(small_blocks):
    vectors, labels = clusters(40)
    rankings, shares = Embeddings("e", Vectors("e", vectors, labels)), []
    settings = RetrievalSettings(cuts=(5,), explained=True)
    query_metrics(rankings, settings, shares.append)
    table = evaluate(rankings, settings).per_query
    for query, row in enumerate(cosine_similarity(vectors)):
        hits = (labels[np.argsort(-row)[1:]] == labels[query]).tolist()
        assert table.iloc[query].to_dict() == approx(reference.measures(hits, sum(hits), "trec", 5))
    assert len(shares) > 1 and shares == sorted(shares) and shares[-1] == 1


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("kind", ["near copies", "few values", "one outlier"])
def test_close_and_equal_costs_rank_as_an_exact_sort_does(distance, kind):
    """Near copies round to the same 32-bit key, few values make long runs of ties, and an outlier squeezes the rest."""
    rng = np.random.default_rng(0)
    count = 400
    vectors = rng.normal(size=(count, 6))
    if kind == "near copies":
        vectors[300:] = vectors[:100] + rng.normal(0, 1e-11, (100, 6))
        vectors[290:300] = vectors[:10]
    elif kind == "few values":
        vectors = rng.choice([-1.0, 1.0], (count, 6))
    else:
        vectors[7] *= 1e4
    labels = rng.integers(3, size=count)
    cameras = rng.integers(8, size=count)
    search = Embeddings("v", Vectors("v", vectors, labels, cameras=cameras), distance=distance)
    blocks = list(search.blocks(RelevanceRules()))
    hits = Hits.joined(blocks)
    first_classes = np.concatenate([block.first_class for block in blocks])
    for query in range(count):
        costs = search._costs.exact_of(query, np.arange(count))
        order = np.argsort(costs, kind="stable")
        order = order[(labels[order] != labels[query]) | (cameras[order] != cameras[query])]
        assert hits.rank[hits.query == query].tolist() == (np.flatnonzero(labels[order] == labels[query]) + 1).tolist()
        assert search.class_names[first_classes[query]] == str(labels[order[0]])
