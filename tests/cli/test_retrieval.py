import math

import numpy as np
import pytest

from tests.samples import CLASSES, MAP, TREC_QRELS, TREC_RUN, VECTOR_MAP, VECTORS, exactly, saved

FILES = {"r": TREC_RUN, "q": TREC_QRELS}


def run(**queries):
    """A TREC run with each query's documents in this order."""
    return "".join(f"{q} Q0 {doc} {i} {-i} t\n" for q, docs in queries.items() for i, doc in enumerate(docs.split(), 1))


@pytest.mark.parametrize(
    ("ranking", "qrels", "options", "expected"),
    [
        ("q Q0 x10 1 5 t\nq Q0 x9 2 5 t\nq Q0 x8 3 5 t\n", "q 0 x10 1\n", "", {"map": 1 / 3}),
        (run(q="5 05 5.0 5e0"), "q 0 05 1\nq 0 5e0 1\n", "", {"map": 1 / 2}),
        (run(q="a b"), "q 0 b 1\nq 0 z 1\n", "-k 8", {"precision@8": 1 / 8, "recall@8": 1 / 2, "hit_rate@8": 1}),
        (run(q="a b"), "q 0 b 1\n", "-k 2", {"ndcg@2": 1 / math.log2(3), "mrr": 1 / 2}),
        (run(q="a b c"), "q 0 a 1\nq 0 b 1\nq 0 c 1\n", "-k 2", {"map@2": 2 / 3}),
        (run(q="a b c"), "q 0 a 1\nq 0 b 1\nq 0 c 1\n", "-k 2 --convention min", {"map@2": 1}),
        (run(q="a b"), "q 0 a 1\nq 0 b 2\n", "--min-grade 2", {"map": 1 / 2}),
        (run(q="a b"), "q 0 a -1\nq 0 b 1\n", "--junk-grade -1", {"map": 1}),
        (run(q="q b"), "q 0 b 1\n", "--exclude-self", {"map": 1}),
    ],
)
def test_measures_and_options(command, ranking, qrels, options, expected):
    mean = command.json(f"retrieval r --qrels q {options}", {"r": ranking, "q": qrels})["mean"]
    assert {key: mean[key] for key in expected} == exactly(expected)


@pytest.mark.parametrize(
    ("ranking", "qrels", "options", "expected"),
    [
        (run(one="a"), "one 0 a 1\ntwo 0 a 1\n", "", 1 / 2),
        (run(one="a"), "one 0 a 1\ntwo 0 a 1\n", "--skip-missing", 1),
        (run(one="a", two="a"), "one 0 a 1\ntwo 0 a 0\n", "", 1 / 2),
        (run(one="a", two="a"), "one 0 a 1\ntwo 0 a 0\n", "--skip-empty", 1),
        (run(one="a", two="a"), "one 0 a 1\n", "", 1),
    ],
)
def test_a_query_that_one_file_lacks_gets_a_note(command, ranking, qrels, options, expected):
    document = command.json(f"retrieval r --qrels q {options}", {"r": ranking, "q": qrels})
    assert document["mean"]["map"] == expected
    assert "'two'" in document["notes"][0]


def test_a_document_twice_is_refused(command):
    message = command.refusal("retrieval r --qrels q", {"r": run(q1="a b a"), "q": TREC_QRELS})
    assert all(fact in message for fact in ("r, line 3", "document 'a'", "query 'q1'"))


def test_recall_is_not_the_hit_rate(command):
    files = {"a": '{"predictions": [["owl", "bat", "owl"]], "labels": ["owl"], "relevant": [40]}'}
    mean = command.json("retrieval a -k 3", files)["mean"]
    assert (mean["recall@3"], mean["hit_rate@3"]) == (exactly(2 / 40), 1)
    assert "no grades or ids" in command.refusal("retrieval a --min-grade 2")


def test_json_keys(command):
    document = command.json("retrieval r --qrels q -k 2 --interval", FILES)
    measures = {"map", "mrr", "r_precision", "map@r", "map@2", "precision@2", "recall@2", "hit_rate@2", "ndcg@2"}
    measures |= {"bpref", "mrr@2"}
    assert list(document) == ["queries", "mean", "ceiling", "judged", "interval", "per_query", "notes"]
    assert set(document["mean"]) == set(document["interval"]) == set(document["per_query"]["q1"]) == measures
    assert (document["queries"], document["mean"]["map"]) == (2, exactly(MAP))


def test_the_readable_table(command):
    done = command.run("retrieval r --qrels q", FILES)
    assert done.out.startswith("Queries: 2.")
    assert ["mAP", "0.5833"] in [line.split() for line in done.out.splitlines()]  # 7/12


def test_embeddings_give_means_by_class(command):
    document = command.json("embeddings v", {"v": saved(np.savez, x=VECTORS, labels=CLASSES)})
    ants, bees = (2 + 7 / 12) / 3, (1 / 4 + 1) / 2
    assert document["mean"]["map"] == exactly(VECTOR_MAP)
    assert {name: row["map"] for name, row in document["per_class"].items()} == exactly({"ant": ants, "bee": bees})
    assert document["class_mean"]["map"] == exactly((ants + bees) / 2)


@pytest.mark.parametrize(("distance", "rank"), [("cosine", 1), ("euclidean", 2), ("dot", 2)])
def test_distances(command, distance, rank):
    files = {"q": "u,v,label\n1.0,0.0,a\n", "g": "u,v,label\n3.5,0.0,a\n0.9,0.5,b\n8.5,8.5,b\n"}
    assert command.json(f"embeddings q --gallery g --distance {distance}", files)["mean"]["map"] == 1 / rank
