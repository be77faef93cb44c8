"""Runs, judgments, label lists and embeddings, each saved in many ways."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest

from metrics.core.errors import InputError
from metrics.core.limits import Limits
from metrics.retrieval.evaluation import RetrievalSettings, evaluate
from metrics.retrieval.read.files import read_rankings, typed_lists
from metrics.tables.source import Source
from tests.samples import (
    CLASSES,
    MAP,
    QRELS,
    RUN,
    TREC_QRELS,
    TREC_RUN,
    VECTOR_MAP,
    VECTORS,
    exactly,
    lines,
    saved,
)


def by_query(records, entry):
    return {query: [entry(*rest) for own, *rest in records if own == query] for query in ("q1", "q2")}


RUN_FRAME = pd.DataFrame(RUN, columns=["q_id", "doc_id", "rank", "score"])
RUNS = {
    "trec": TREC_RUN,
    "trec in any order": lines("{0} Q0 {1} 0 {3} tag", RUN[::-1]),
    "trec with any spacing": lines("  {0}\tQ0   {1} \t{2} {3} tag \r\n", RUN),
    "trec with comments and more columns": "# run 3\n" + lines("{0} Q0 {1} {2} {3} tag 7 x\n# next", RUN),
    "trec without a tag": lines("{0} 0 {1} {2} {3}", RUN),
    "trec with spaces between tabs": lines("{0}\tQ0\t{1}\t{2}\t{3}\tmy run", RUN).replace("\td\t", "\td 99\t"),
    "trec with a header": "qid Q0 docid rank score tag\n" + TREC_RUN,
    "trec with commas": TREC_RUN.replace(" ", ","),
    "gzip": gzip.compress(TREC_RUN.encode()),
    "ms marco": lines("{0}\t{1}\t{2}", RUN),
    "three columns": lines("{0} {1} {3}", RUN),
    "rank and whole score": lines("{0}\t{1}\t{2}\t{3:.0f}", RUN),
    "score and rank": lines("{0}\t{1}\t{3}\t{2}", RUN),
    "csv": RUN_FRAME.to_csv(),
    "csv of ranks": RUN_FRAME.drop(columns="score").to_csv(index=False),
    "csv of distances": "query,doc,distance\n" + lines("{0},{1},{2}.5", RUN),
    "a score named relevance": "query_id,doc_id,relevance\n" + lines("{0},{1},{3}", RUN),
    "pyterrier": "qid,docid,docno,rank,score,query\n" + lines("{0},1{2},{1},{2},{3},some words", RUN),
    "parquet": saved(RUN_FRAME.to_parquet),
    "json lines": RUN_FRAME.to_json(orient="records", lines=True),
    "json objects": json.dumps({q: dict(v) for q, v in by_query(RUN, lambda doc, _, score: (doc, score)).items()}),
    "json pairs": json.dumps(by_query(RUN, lambda doc, _, score: (doc, score))),
    "json documents": json.dumps(by_query(RUN, lambda doc, *_: doc)),
    "json records of ranks": json.dumps(by_query(RUN, lambda doc, rank, _: {"docid": doc, "rank": rank})),
    "json records": json.dumps(by_query(RUN, lambda doc, rank, score: {"id": doc, "rank": rank, "score": score})),
}
JUDGMENTS = {
    "repeated": TREC_QRELS * 2,
    "rounds as iteration": lines("{0} 4.5 {1} {2}", QRELS),
    "quoted": lines('"{0}"\t"0"\t"{1}"\t"{2}"', QRELS[1:] + QRELS[:1]),
    "commas": lines("{0},0,{1},{2}", QRELS[1:] + QRELS[:1]),
    "code fence": f"```text\n{TREC_QRELS}```\n",
    "beir": "query-id\tcorpus-id\tscore\n" + lines("{0}\t{1}\t{2}", QRELS),
    "three columns": lines("{0} {1} {2}", QRELS),
    "relevant pairs": lines("{0}\t{1}", [row for row in QRELS if row[2]]),
    "ir_datasets": "query_id,doc_id,relevance,iteration\n" + lines("{0},{1},{2},0", QRELS),
    "yes and no": "query,doc,relevant\n" + lines("{0},{1},{2}", [(q, d, "yes" if g else "no") for q, d, g in QRELS]),
    "json": json.dumps({q: dict(v) for q, v in by_query(QRELS, lambda *pair: pair).items()}),
}
LISTS = {  # APs of 1 and 1/2
    "json": '{"predictions": [[1, 1, 0], [0, 2]], "labels": [1, 2]}',
    "json with other keys": '{"preds": [["a", "a", "b"], ["a", "b"]], "targets": ["a", "b"]}',
    "json lines": '{"label": 1, "predictions": [1, 1, 0]}\n{"label": 2, "predictions": [0, 2]}',
    "columns": "query,label,top1,top2,top3\nq1,a,a,a,b\nq2,b,a,b,\n",
    "columns out of order": "top3,top2,top1,label\nb,a,a,a\nNA,b,a,b\n",
    "columns with scores": "label,top1,score1,top2,score2\na,a,0.9,a,0.8\nb,a,0.7,b,0.6\n",
    "the query as the class": "query,top1,top2\ncat,cat,cat\ndog,cat,dog\n",
    "one cell": "label,predictions\ncat,cat cat dog\ndog,cat dog\n",
    "printed lists": "label,predictions\ncat,\"['cat', 'cat', 'dog']\"\ndog,\"['cat', 'dog']\"\n",
    "printed lists of numbers": 'label,predictions\n1,"[1, 1, 0]"\n2,"[0, 2, 0]"\n',
    "no header": "1 1 1 0\n2 0 2 0\n",
}
NUMBERS = [int(name == "bee") for name in CLASSES]
NPY, BARE = saved(np.save, VECTORS), pd.DataFrame(VECTORS)
EMBEDDINGS = {
    "two arrays": (NPY, saved(np.save, CLASSES)),
    "a class a line": (NPY, "\n".join(CLASSES)),
    "classes with spaces": (NPY, "\n".join(f"{name} of {name}s" for name in CLASSES)),
    "classes with commas": (NPY, "\n".join(f"{name}, Insecta" for name in CLASSES)),
    "classes in brackets": (NPY, "\n".join(["label", *(f"<{name}>" for name in CLASSES)])),
    "an unknown header": (NPY, "\n".join(["insect", *CLASSES])),
    "an image list": (NPY, lines("im{0}.jpg {1}", enumerate(NUMBERS))),
    "classes named id": (NPY, "path,person_id\n" + lines("im{0}.jpg,{1}", enumerate(NUMBERS))),
    "one-hot": (NPY, saved(np.save, np.eye(2)[NUMBERS])),
    "savetxt": (saved(np.savetxt, VECTORS), saved(np.savetxt, NUMBERS)),
    "json": (json.dumps(VECTORS.tolist()), json.dumps(CLASSES)),
    "pandas": (BARE.to_csv(), pd.Series(CLASSES).to_csv()),
    "pandas without index": (BARE.to_csv(index=False), pd.Series(NUMBERS).to_csv(index=False)),
    "pandas without header": (BARE.to_csv(header=False), "\n".join(CLASSES)),
    "joined by id": (
        BARE.add_prefix("e").assign(id=list("vwxyz")).to_csv(index=False),
        pd.DataFrame({"id": list("vwxyz"), "class": CLASSES})[::-1].to_csv(index=False),
    ),
    "one table": (BARE.assign(label=NUMBERS, class_name=CLASSES).to_csv(index=False), None),
    "whole x and y": (pd.DataFrame((VECTORS * 10).round(), columns=["x", "y"]).assign(label=CLASSES).to_csv(), None),
    "lists in a csv": (pd.DataFrame({"embedding": VECTORS.tolist(), "label": CLASSES}).to_csv(), None),
    "lists in parquet": (saved(pd.DataFrame({"embedding": list(VECTORS), "label": CLASSES}).to_parquet), None),
    "npz": (saved(np.savez, X=VECTORS, y=NUMBERS, classes=["ant", "bee"]), None),
    "npz without names": (saved(np.savez, VECTORS, NUMBERS), None),
}


@pytest.mark.parametrize("form", RUNS)
def test_runs(command, form):
    assert command.json("retrieval r --qrels q", {"r": RUNS[form], "q": TREC_QRELS})["mean"]["map"] == exactly(MAP)


@pytest.mark.parametrize("form", JUDGMENTS)
def test_judgments(command, form):
    assert command.json("retrieval r --qrels q", {"r": TREC_RUN, "q": JUDGMENTS[form]})["mean"]["map"] == exactly(MAP)


@pytest.mark.parametrize(("template", "note"), [("{0} {1} {2}", "as the rank"), ("{0} {1} {3:.0f}", "as a score")])
def test_an_unnamed_whole_number_gets_a_note(command, template, note):
    document = command.json("retrieval r --qrels q", {"r": lines(template, RUN), "q": TREC_QRELS})
    assert document["mean"]["map"] == exactly(MAP)
    assert note in document["notes"][0]


def test_one_table_of_query_score_and_label(command):
    content = "qid,y_true,y_pred\n7,1,0.9\n7,1,0.8\n7,0,0.7\n8,0,0.6\n8,1,0.5\n"
    assert command.json("retrieval a", {"a": content})["mean"]["map"] == 3 / 4


def test_a_named_encoding(command):
    files = {"r": "问 Q0 甲 1 2.5 t\n问 Q0 乙 2 1.5 t\n".encode("gbk"), "q": "问 0 乙 1\n".encode("gbk")}
    assert command.json("retrieval r --qrels q --encoding gbk", files)["per_query"]["问"]["map"] == 1 / 2


def test_judgments_are_recognised_among_dropped_files():
    texts = {"a": TREC_RUN, "q": JUDGMENTS["beir"], "b": RUNS["json objects"]}
    runs = read_rankings([Source(name, text.encode()) for name, text in texts.items()], None, Limits())
    assert {run.name: evaluate(run, RetrievalSettings(cuts=(1,))).mean["map"] for run in runs} == exactly(
        {"a": MAP, "b": MAP}
    )


@pytest.mark.parametrize("form", LISTS)
def test_label_lists(command, form):
    document = command.json("retrieval a", {"a": LISTS[form]})
    assert [measures["map"] for measures in document["per_query"].values()] == [1, 1 / 2]


def test_typed_lists():
    lists = typed_lists("cat (4): cat, dog, cat\n\nsea lion (1): cat; sea lion", Limits())
    assert evaluate(lists, RetrievalSettings(cuts=(1,))).per_query["map"].tolist() == exactly([(1 + 2 / 3) / 4, 1 / 2])
    with pytest.raises(InputError, match=r"line 2\b.*'dog, cat'.*colon"):
        typed_lists("cat: cat\ndog, cat", Limits())


@pytest.mark.parametrize("form", EMBEDDINGS)
def test_embeddings(command, form):
    vectors, labels = EMBEDDINGS[form]
    document = command.json("embeddings v" + " --labels l" * bool(labels), {"v": vectors, "l": labels or ""})
    assert (document["queries"], document["mean"]["map"]) == (5, exactly(VECTOR_MAP))


def test_queries_against_a_gallery(command):
    files = {"q": "x,y,label\n1.0,1.1,bee\n", "g": NPY, "l": "\n".join(CLASSES)}  # at 48 degrees: bees rank 1 and 5
    assert command.json("embeddings q --gallery g --gallery-labels l", files)["mean"]["map"] == exactly((1 + 2 / 5) / 2)
