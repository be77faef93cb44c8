"""Rankings as people's tools save them."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from pytest import approx

import metrics
from metrics.core.errors import InputError
from tests.samples import saved

FOUND = [[14, 11, 12, 20], [17, 18, 19, 21], [15, 16, 13, 22]]
WANTED = [[11, 12], [17], [13, 31, 32]]
MAP = ((1 / 2 + 2 / 3) / 2 + 1 + (1 / 3) / 3) / 3
USERS = ["u1", "u2", "u3"]


def named(lists, template="d{}"):
    return [[template.format(item) for item in items] for items in lists]


def joined(lists, mark):
    return [mark.join(items) for items in named(lists)]


def frame(**columns):
    return pd.DataFrame(columns)


def csv(**columns):
    return frame(**columns).to_csv(index=False)


TEXTS = {
    "retrieved_contexts": named(FOUND, "It's part {}; see, too"),
    "reference_contexts": named(WANTED, "It's part {}; see, too"),
}
LONG = csv(customer_id=np.repeat(USERS, [2, 1, 3]), article_id=[f"d{item}" for items in WANTED for item in items])
PADDED = [row + [-1] * (3 - len(row)) for row in WANTED]
RUN = "".join(
    f"{q} Q0 {doc} {rank} {9 - rank} r\n" for q, docs in enumerate(FOUND, 1) for rank, doc in enumerate(docs, 1)
)
IDS = {  # a run, and any judgments
    "numbers in lists": (csv(user=USERS, recommended=FOUND, relevant=WANTED), None),
    "python's lists": (csv(question=USERS, retrieved_ids=named(FOUND), ground_truth_ids=named(WANTED)), None),
    "python's sets": (csv(query=USERS, retrieved=named(FOUND), expected=list(map(set, named(WANTED)))), None),
    "semicolons": (csv(query=USERS, retrieved_docs=joined(FOUND, ";"), relevant_docs=joined(WANTED, ";")), None),
    "spaces": (csv(id=USERS, actual=joined(WANTED, " "), predicted=joined(FOUND, " ")), None),
    "no query column": (csv(actual=WANTED, predicted=FOUND), None),
    "a column for each rank": (
        csv(user=USERS, **{f"rec_{j + 1}": [row[j] for row in FOUND] for j in range(4)}, purchased=WANTED),
        None,
    ),
    "ids as floats": (
        csv(user=USERS, **{f"rec_{j}": [row[j] * 1.0 for row in FOUND] for j in range(4)}, actual=WANTED),
        None,
    ),
    "a line for Excel": (
        "sep=,\n" + csv(query=USERS, retrieved=joined(FOUND, ";"), relevant=joined(WANTED, ";")),
        None,
    ),
    "whole texts": (frame(user_input=USERS, **TEXTS).to_json(orient="records", lines=True), None),
    "whole texts in cells": (csv(user_input=USERS, **TEXTS), None),
    "with scores beside": (
        frame(query=USERS, retrieved=FOUND, retrieved_scores=[[0.9, 0.5, 0.3, 0.1]] * 3, relevant=WANTED).to_json(
            orient="records"
        ),
        None,
    ),
    "a list for each column": (json.dumps({"retrieved": FOUND, "relevant": WANTED}), None),
    "labels that are lists": (json.dumps({"predictions": FOUND, "labels": WANTED}), None),
    "an object for each query": (
        frame(retrieved=named(FOUND), relevant=named(WANTED)).set_axis(USERS).to_json(orient="index"),
        None,
    ),
    "parquet": (
        saved(frame(query=USERS, retrieved=named(FOUND), relevant=WANTED).assign(relevant=named(WANTED)).to_parquet),
        None,
    ),
    "kaggle": (csv(customer_id=USERS, prediction=joined(FOUND, " ")), LONG),
    "kaggle's solution": (
        csv(id=USERS, images=joined(FOUND, " ")),
        csv(id=USERS, images=joined(WANTED, " "), Usage="Public"),
    ),
    "matrices": (saved(np.save, np.array(FOUND)), saved(np.save, np.array(PADDED))),
    "matrices from pandas": (pd.DataFrame(FOUND).to_csv(), pd.DataFrame(PADDED).to_csv()),
    "a matrix with pairs": (
        saved(np.savetxt, FOUND, fmt="%d"),
        "".join(f"{q} {doc}\n" for q, docs in enumerate(WANTED) for doc in docs),
    ),
    "zeros after commas": (RUN, "".join(f"{q},{doc},0,0\n" for q, docs in enumerate(WANTED, 1) for doc in docs)),
    "a doubled tab in judgments": (
        RUN,
        "1\t0\t11\t1\n1\t0\t12\t1\n2\t0\t17\t1\n" + "3\t0\t13\t1\n" * 300 + "3\t0\t\t31\t1\n3\t\t0\t32\t1\n",
    ),
    "a tag for each query": (
        "".join(line + line[0] + "\n" for line in RUN.splitlines()),
        "".join(f"{q} 0 {doc} 1\n" for q, docs in enumerate(WANTED, 1) for doc in docs),
    ),
}
QRELS = IDS["a tag for each query"][1]


def run(command, first, second=None):
    return command.json("retrieval a" + (" --qrels b" if second else ""), {"a": first, "b": second or ""})


@pytest.mark.parametrize("case", IDS)
def test_ids(command, case):
    document = run(command, *IDS[case])
    assert (document["queries"], document["mean"]["map"]) == (3, approx(MAP))
    assert "systems" not in document


@pytest.mark.parametrize(
    "wanted", [WANTED, list(map(set, WANTED)), [np.array(row, float) for row in WANTED], [["11", 12], 17, (13, 31, 32)]]
)
def test_ids_in_python(wanted):
    assert metrics.evaluate_lists(np.array(FOUND), wanted).mean["map"] == approx(MAP)


def test_matrices_in_python():
    assert metrics.evaluate_run(np.array(FOUND), np.array(PADDED)).mean["map"] == approx(MAP)
    with pytest.raises(InputError, match="3 rows and qrels 2"):
        metrics.evaluate_run(np.array(FOUND), np.array(FOUND[:2]))


def test_one_relevant_id_on_each_row(command):
    for wanted in ([11, 17, 40], ["[11]", "[17]", "[40]"]):
        document = run(command, csv(query=USERS, retrieved=FOUND, relevant=wanted))
        assert document["mean"]["map"] == approx((1 / 2 + 1 + 0) / 3)


def test_as_it_stands_a_repeat_is_a_miss_and_an_empty_list_counts(command):
    lists = csv(query=USERS, retrieved=[["a", "a", "b"], [], ["c"]], relevant=[["a", "b"], ["a"], []])
    document = command.json("retrieval lists.csv --as-is", {"lists.csv": lists})
    assert [query["map"] for query in document["per_query"].values()] == approx([(1 + 2 / 3) / 2, 0, 0])
    assert "--drop-repeats" in document["notes"][0]


def test_a_class_called_na_in_label_lists(command):
    assert run(command, "label,top1,top2\nNA,EU,NA\nEU,EU,NA\n")["mean"]["map"] == 3 / 4


def test_several_systems(command, guest):
    backwards = "".join(
        f"{q} Q0 {doc} {rank} {9 - rank} back\n"
        for q, docs in enumerate(FOUND, 1)
        for rank, doc in enumerate(docs[::-1], 1)
    )
    expected = {"a: r": MAP, "a: back": ((1 / 2 + 2 / 3) / 2 + 1 / 4 + (1 / 2) / 3) / 3}
    assert {name: mean["map"] for name, mean in run(command, RUN + backwards, QRELS)["systems"].items()} == approx(
        expected
    )
    guest("/compare?compare=runs").upload(("a", RUN + backwards), ("b", QRELS), role="runs").sees(
        f"a: back {expected['a: back']:.4f}"
    )
    with pytest.raises(InputError, match="several systems: 'a: r', 'a: back'"):
        metrics.evaluate_run(command.folder / "a", command.folder / "b")


def test_a_rank_that_opposes_the_score(command):
    rising = "".join(
        f"{q} Q0 {doc} {rank} {rank / 10} r\n" for q, docs in enumerate(FOUND, 1) for rank, doc in enumerate(docs, 1)
    )
    assert "rises as the rank gets worse" in command.refusal("retrieval r --qrels q", {"r": rising, "q": QRELS})
    assert "often disagrees" in run(command, RUN.replace("3 6 r", "3 9.5 r"), QRELS)["notes"][0]
    table = "query,doc,rank,distance\n" + re.sub(r" Q0| r$", "", rising, flags=re.MULTILINE).replace(" ", ",")
    assert (run(command, table, QRELS)["notes"], run(command, RUN, QRELS)["notes"]) == ([], [])


def test_ids_that_differ_by_zeros_in_front(command):
    files = {"r": RUN, "q": re.sub("(?m)^1 ", "01 ", QRELS)}
    assert "Query '01' is not '1'" in command.refusal("retrieval r --qrels q", files)


def test_where_float32_changes_the_number():
    qrels = {"q": {"a": 1}}
    for scores, differs in (({"a": 0.5 + 1e-12, "b": 0.5}, True), ({"a": 0.5, "b": 0.5 + 1e-12}, False)):
        ours = metrics.evaluate_run({"q": scores}, qrels)
        theirs = pytrec_eval.RelevanceEvaluator(qrels, {"map"}).evaluate({"q": scores})["q"]["map"]
        assert (ours.mean["map"] != theirs, any("float32" in note for note in ours.notes)) == (differs, differs)


def test_a_missing_query_is_counted_as_by_trec_eval_c():
    (note,) = metrics.evaluate_run({"q": {"a": 1}}, {"q": {"a": 1}, "r": {"a": 1}}).notes
    for fact in ("'r'", "AP 0", "trec_eval -c", "skip_missing=True"):
        assert fact in note


@pytest.mark.parametrize("template", ["{}", "tensor({})"])
def test_vectors_that_were_cut(command, template):
    content = csv(
        label=list("aabb"), width=[640, 320, 640, 500], emb=[template.format(np.arange(2000) / n) for n in (1, 2, 3, 4)]
    )
    message = command.refusal("embeddings a", {"a": content})
    assert "a, line 2, column 'emb'" in message
    assert "'...'" in message


def test_other_numbers_stay_out_of_the_vector(command):
    vectors = [[1, 0.1], [0.9, 0.3], [0.1, 1], [0.2, 0.8]]
    document = command.json("embeddings a", {"a": csv(label=list("aabb"), width=[640, 1, 640, 1], embedding=vectors)})
    assert document["mean"]["map"] == 1
    assert "are not used: 'width'" in document["notes"][0]
