"""Texts, cameras, ceilings, and comparisons on any measure."""

import gzip
import io
import json
import re
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import metrics
from metrics.core.limits import Limits
from metrics.retrieval import measures
from metrics.retrieval.read import texts
from metrics.tables.source import Source
from tests.samples import exactly, saved

RUN = "q Q0 a 1 4.5 t\nq Q0 b 2 3.5 t\nq Q0 c 3 2.5 t\nr Q0 b 1 1.5 t\n"
QRELS = "q 0 a 0\nq 0 c 2\nq 0 d 1\nr 0 b 1\n"
DOCS = pd.DataFrame(
    {"_id": list("abz"), "title": ["Ants", "Bées", "Zebras"], "text": ['On 3" ants, and more', "On bees", "On zebras"]}
)
FORMS = {
    "BEIR": DOCS.to_json(orient="records", lines=True),
    "with metadata": "".join(json.dumps(r | {"metadata": {"url": 1}}) + "\r\n" for r in DOCS.to_dict("records")),
    "bare TSV": "".join("\t".join(row) + "\n" for row in DOCS.to_numpy()),
    "DPR's TSV": DOCS.iloc[:, [0, 2, 1]].rename(columns={"_id": "ID"}).to_csv(sep="\t", index=False),
    "from a spreadsheet": ("My corpus\n\n" + DOCS.to_csv(sep="\t", index=False)).encode("utf-16"),
    "CSV": DOCS.to_csv(sep=";", index=False),
    "Parquet": saved(DOCS.to_parquet),
    "JSON by id": DOCS.set_index("_id").to_json(orient="index"),
}


def read(content, wanted="abc"):
    data = content.encode() if isinstance(content, str) else content
    return texts.read_texts("c", io.BytesIO(data), set(wanted), Limits()).rows()


@pytest.mark.parametrize("form", FORMS)
def test_only_the_wanted_texts_are_kept(form):
    assert read(FORMS[form]) == list(map(tuple, DOCS.to_numpy()[:2]))


@pytest.mark.parametrize("form", ["BEIR", "bare TSV"])
def test_wherever_the_blocks_end(form, monkeypatch):
    for size in range(80, 200, 7):
        monkeypatch.setattr(texts, "_BLOCK", size)
        assert read(FORMS[form] * 3, "bz") == list(map(tuple, DOCS.to_numpy()[1:]))


def test_a_run_is_not_taken_for_texts():
    others = [RUN, QRELS, "query-id\tcorpus-id\tscore\n1\t2\t1", "qid,docid,text\n1,2,some words here", "1\t2\n3\t4\n"]
    others += ['{"id": 1, "question": "why", "retrieved": [1]}', "id,label,text\n1,cat,a small cat"]
    assert not [text for text in others if texts.holds_texts(Source("a", text.encode()))]
    assert all(texts.holds_texts(Source("a", FORMS[form].encode())) for form in ("BEIR", "DPR's TSV", "CSV"))


@pytest.mark.parametrize(
    ("corpus", "facts"),
    [
        (FORMS["BEIR"] + "{broken\n", ["c, line 4", "JSON"]),
        ('{"key": 1, "text": "a"}\n' * 2, ["c, line 1", "'key'", "'id'"]),
        ("x\tsome words\n", ["c has", "none of the documents", "'a'"]),
        (gzip.compress(FORMS["BEIR"].encode())[:-9], ["c cannot be read"]),
    ],
)
def test_a_refusal(command, corpus, facts):
    message = command.refusal("retrieval r --qrels q --corpus c", {"r": RUN, "q": QRELS, "c": corpus})
    for fact in facts:
        assert fact in message


def test_the_command_shows_texts_and_what_is_judged(command):
    files = {
        "r": RUN,
        "q": QRELS,
        "c": gzip.compress(FORMS["BEIR"].encode()),
        "t": "q\tWhich <i>insects</i>?\nr\tBees?",
    }
    result = command.json("retrieval r --qrels q --corpus c --queries t -k 2 -k 3 --report out.html", files)
    assert result["judged"] == exactly({"judged@2": (1 / 2 + 1) / 2, "judged@3": (2 / 3 + 1) / 2})
    (note,) = result["notes"]
    assert "no text" in note
    assert re.findall(r"\d+|'\w'", note) == ["2", "4", "'c'", "'d'"]
    report = (command.folder / "out.html").read_text("utf-8")
    for words in ("Which &lt;i&gt;insects", "1. ✗ miss", "2. ? unjudged", "Bées", "Not retrieved"):
        assert words in report
    assert "Zebras" not in report


def test_a_runs_own_texts_reach_a_report_only_if_asked(command):
    files = {"r.csv": "qid,query,docno,passage,score,label\n1,why so,a,because of it,0.5,1\n"}
    for flag in ("", "--embed-texts"):
        command.json(f"retrieval r.csv --report out.html {flag}", files)
        report = (command.folder / "out.html").read_text("utf-8")
        assert ["why so" in report, "because of it" in report] == [bool(flag)] * 2


@pytest.mark.parametrize("convention", measures.CONVENTIONS)
@pytest.mark.parametrize(("relevant", "k"), [(1, 3), (3, 2), (4, 4)])
def test_the_ceiling_is_the_best_of_every_ranking(convention, relevant, k):
    lists = sorted(set(permutations([1] * relevant + [0] * 3)))
    every = metrics.evaluate_lists(
        lists, [1] * len(lists), relevant=relevant, k=k, convention=convention
    ).per_query.max()
    ceiling = {name: value.item() for name, value in measures.ceiling(np.array([relevant]), k, convention).items()}
    assert ceiling == exactly(every[list(ceiling)].to_dict())


def plain_map(queries, gallery, leave_out):
    aps = []
    for row, (vector, person, camera) in enumerate(queries):
        others = [
            g for place, g in enumerate(gallery) if not (leave_out and place == row) and g[1:] != (person, camera)
        ]
        hits = [g[1] == person for g in sorted(others, key=lambda g: ((g[0] - vector) ** 2).sum())]
        aps.append(sum(sum(hits[: rank + 1]) / (rank + 1) for rank, hit in enumerate(hits) if hit) / (sum(hits) or 1))
    return aps


@pytest.mark.parametrize("seed", range(8))
def test_the_camera_rule(seed):
    rng = np.random.default_rng(seed)
    own, other = ((rng.integers(3, size=(n, 3)), rng.integers(5, size=n), rng.integers(3, size=n)) for n in (20, 35))
    rows = [list(zip(*side, strict=True)) for side in (own, other)]
    gallery = dict(zip(("gallery", "gallery_labels", "gallery_cameras"), other, strict=True))
    for options, expected in (({}, plain_map(rows[0], rows[0], True)), (gallery, plain_map(*rows, False))):
        result = metrics.evaluate_embeddings(*own[:2], cameras=own[2], distance="euclidean", **options)
        assert result.per_query["map"].tolist() == exactly(expected)
    with pytest.raises(metrics.InputError, match=r"with 0 cameras.*\(gallery_cameras=\)"):
        metrics.evaluate_embeddings(*own[:2], cameras=own[2], gallery=other[0], gallery_labels=other[1], distance="dot")


def test_cameras_in_a_column_of_the_same_file(command):
    rows = "label,cam,a,b\nx,1,1.5,0\nx,1,1.5,0.1\nx,2,0,1.5\ny,1,1.5,1.5\n"
    result = command.json("embeddings v.csv --cameras v.csv", {"v.csv": rows})
    assert [row["map"] for row in result["per_query"].values()] == exactly([1 / 2, 1 / 2, (1 / 2 + 2 / 3) / 2, 0])


@pytest.mark.parametrize("flag", ["labels", "cameras"])
def test_a_title_above_labels_or_cameras_is_named(command, flag):
    files = {"v.csv": "label,a,b\nx,1.5,0\nx,1.5,0.1\ny,0,1.5\n", "own.txt": "Site survey\nMarch\nn\nn\ns\n"}
    message = " ".join(command.refusal(f"embeddings v.csv --{flag} own.txt", files).split())
    assert f"own.txt has 4 {flag}" in message
    assert re.search(r"'March'.*line 2\b.*title", message)


def test_a_missing_camera_is_not_a_camera(command):
    files = {"v.csv": "label,a,b\nx,1.5,0\nx,1.5,0.1\ny,0,1.5\n", "c.csv": "camera\n1\nn/a\n1\n"}
    assert "line 3, column 'camera': 'n/a' names no camera" in command.refusal(
        "embeddings v.csv --cameras c.csv", files
    )


def test_a_baseline_of_vectors_or_of_a_system(command):
    good, bad = "x,1,0.1\nx,1,0.2\ny,0.1,1\ny,0.2,1\n", "x,1,0.1\nx,0.1,1\ny,1,0.2\ny,0.2,1\n"
    files = {"a.csv": "label,d0,d1\n" + good, "b.csv": "label,d0,d1\n" + bad}
    (gap,) = command.json("embeddings a.csv --baseline b.csv --measure HIT_RATE@1 -k 2", files)["comparison"]
    assert [gap[key] for key in ("name", "measure", "difference", "wins", "losses")] == ["a.csv", "hit_rate@1", 1, 4, 0]
    files["b.csv"] = files["b.csv"].replace("x,1,0.1", "y,1,0.1")
    assert "must hold the same queries" in command.refusal("embeddings a.csv --baseline b.csv", files)
    both = RUN + RUN.replace(" t", " u").replace("2.5", "5.5")
    (gap,) = command.json("retrieval r --qrels q --baseline t --measure mrr", {"r": both, "q": QRELS})["comparison"]
    assert (gap["name"], gap["difference"]) == ("r: u", exactly((1 - 1 / 3) / 2))
    assert "none of 'r: t', 'r: u'" in command.refusal("retrieval r --qrels q --baseline v")


def test_vectors_are_sent_to_their_own_command(command):
    for rows in ("label,emb_0,emb_1\nx,1,0\nx,2,1\n", "label,a,b\nx,1.5,0.5\nx,2.5,1.5\n"):
        assert "ap-explorer embeddings" in command.refusal("retrieval v.csv", {"v.csv": rows})
