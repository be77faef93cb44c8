"""Incomplete judgments: the measures for them, what to judge next, chunks, several runs and segments."""

import json

import numpy as np
import pandas as pd
import pytest
import pytrec_eval

from metrics import InputError, evaluate_lists, evaluate_run
from metrics.core.limits import Limits
from metrics.kind import MAIN
from metrics.retrieval.hits import RelevanceRules
from metrics.retrieval.judging import Question, to_judge
from metrics.retrieval.read.files import RetrievalFiles, RetrievalRole
from metrics.tables.source import Source


def sparse(seed, queries=8, grades=(-1, 0, 0, 1, 2)):
    """Two runs with tied scores, and judgments for about half of what they retrieve."""
    rng = np.random.default_rng(seed)

    def some(values, count):
        return {f"d{doc}": values() for doc in rng.choice(20, count, replace=False)}

    old, new = ({f"q{n}": some(lambda: rng.integers(6) + 0.5, 12) for n in range(queries)} for _ in range(2))
    return old, new, {f"q{n}": some(lambda: int(rng.choice(grades)), rng.integers(2, 14)) for n in range(queries)}


@pytest.mark.parametrize("judged_only", [False, True])
@pytest.mark.parametrize("min_grade", [1, 2])
@pytest.mark.parametrize("seed", range(10))
def test_the_measures_equal_pytrec_evals(seed, min_grade, judged_only):
    run, _, qrels = sparse(seed)
    keys = {"bpref": "bpref", "map": "map", "mrr": "recip_rank", "ndcg@5": "ndcg_cut_5", "precision@5": "P_5"}
    theirs = pytrec_eval.RelevanceEvaluator(qrels, set(keys.values()), min_grade, judged_only).evaluate(run)
    ours = evaluate_run(run, qrels, k=5, min_grade=min_grade, judged_only=judged_only, as_is=True).per_query
    for query, values in theirs.items():
        expected = {key: values[name] for key, name in keys.items()}
        expected["mrr@5"] = values["recip_rank"] * (values["recip_rank"] >= 1 / 5)
        assert ours.loc[query, list(expected)].to_dict() == pytest.approx(expected, abs=1e-12)


def test_with_nothing_judged_among_the_results_judged_only_scores_0():
    assert evaluate_run({"q": {"a": 1.5}}, {"q": {"b": 1}}, judged_only=True).mean["map"] == 0


@pytest.mark.parametrize("measure", ["map", "map@5", "ndcg@5", "recall@5", "precision@5", "hit_rate@2", "mrr", "mrr@3"])
def test_each_pairs_effect_is_what_judging_it_relevant_does_to_the_difference(measure):
    old, new, qrels = sparse(1, queries=3, grades=(0, 0, 1))

    def difference(qrels):
        first, second = (evaluate_run(run, qrels, measure=measure, as_is=True).per_query[measure] for run in (old, new))
        return (second - first).sum()

    data = evaluate_run(new, qrels, baseline=old, as_is=True).source.data
    pairs = to_judge(data, Question(RelevanceRules(), measure, "baseline"))
    effects = {(query, doc): effect for query, doc, effect, _ in pairs.iter_rows()}
    assert effects
    before = difference(qrels)
    for query in qrels:
        for doc in (old[query] | new[query]).keys() - qrels[query].keys():
            moved = difference(qrels | {query: qrels[query] | {doc: 1}}) - before
            assert effects.pop((query, doc), 0) == pytest.approx(abs(moved), abs=1e-9)
    assert not effects


FILES = {
    "old.txt": "q1 Q0 a 1 2.5 x\nq1 Q0 -b 2 1.5 x\n",
    "new.txt": "q1 Q0 -b 1 2.5 x\nq1 Q0 c 2 1.5 x\nq1 Q0 a 3 0.5 x\n",
    "qrels.txt": "q1 0 a 1\n",
    "queries.csv": "id,text\nq1,how do bees dance\n",
    "corpus.csv": "id,text\n-b,=a waggle\nc,a ballet\n",
}


def test_the_pairs_to_judge_read_back_as_judgments(command):
    runs = "retrieval old.txt new.txt --qrels qrels.txt"
    command.json(f"{runs} --queries queries.csv --corpus corpus.csv --to-judge out.csv", FILES)
    assert "no grade yet" in command.refusal(f"{runs} --qrels out.csv")
    table = pd.read_csv(command.folder / "out.csv")
    assert table.loc[0, ["doc_id", "query_text", "text"]].tolist() == ["'-b", "how do bees dance", "'=a waggle"]
    table.loc[0, "grade"] = 1
    table.to_csv(command.folder / "out.csv", index=False)
    assert command.json(f"{runs} --qrels out.csv")["mean"]["map"] == pytest.approx((1 + 2 / 3) / 2)
    assert command.json("retrieval new.txt --qrels out.csv")["mean"]["map"] == 1
    assert "another grade" in command.refusal(f"{runs} --qrels more.txt", {"more.txt": "q1 0 a 0\n"})


def test_runs_of_other_depths_and_their_judged_shares_are_said(command):
    document = command.json("retrieval old.txt new.txt --qrels qrels.txt", FILES)
    assert any("up to 3 results" in note for note in document["notes"])
    shares = {name: means["judged@10"] for name, means in document["systems"].items()}
    assert shares == pytest.approx({"old.txt": 1 / 2, "new.txt": 1 / 3})
    cut = command.json("retrieval old.txt new.txt --qrels qrels.txt --measure ndcg@2")
    assert not any("up to 3 results" in note for note in cut["notes"])


def test_a_baseline_in_python():
    result = evaluate_lists([["a", "b"]] * 12, [{"a"}] * 12, baseline=[["b", "a"]] * 12, measure="mrr@5")
    assert [(gap["difference"], gap["outcome"]) for gap in result.comparison] == [(0.5, "better")]
    with pytest.raises(InputError, match="bpref is for a run"):
        evaluate_lists([["a"]], ["a"], baseline=[["a"]], measure="bpref")


@pytest.mark.parametrize(
    "files",
    [
        {"r.jsonl": '{"query": "q", "retrieved": ["x", "x", "a"], "relevant": ["a"]}\n'},
        {"r.txt": "q Q0 x 1 3.5 s\nq Q0 x 2 2.5 s\nq Q0 a 3 1.5 s\n", "q.txt": "q 0 a 1\n"},
    ],
    ids=["list", "run"],
)
def test_a_repeated_document_is_asked_about_in_a_list_as_in_a_run(command, files):
    arguments = "retrieval " + " --qrels ".join(files)
    assert command.choices(arguments, files)["--drop-repeats"] == "mAP 0.5000"
    assert command.json(f"{arguments} --drop-repeats")["mean"]["map"] == 0.5


def test_a_chunk_map_serves_runs_and_lists_and_must_be_whole():
    chunks = {"c1": "x", "c2": "x", "c3": "a"}
    assert evaluate_run({"q": {"c1": 3.5, "c2": 2.5, "c3": 1.5}}, {"q": {"a": 1}}, chunk_map=chunks).mean["map"] == 0.5
    assert evaluate_lists([["c1", "c2", "a"]], [{"a"}], chunk_map=chunks).mean["map"] == 0.5
    with pytest.raises(InputError, match="no row for 1 chunk"):
        evaluate_lists([["c1", "c9"]], [{"a"}], chunk_map=chunks)


def test_segments_of_queries_and_the_newest_period(command):
    numbers = range(60)
    files = {
        "r.json": json.dumps({f"q{n}": {"a": 1.5, "b": 2.5 if n >= 40 else 0.5} for n in numbers}),
        "j.json": json.dumps({f"q{n}": {"a": 1} for n in numbers}),
        "queries.jsonl": "\n".join(
            json.dumps(
                {"_id": f"q{n}", "text": "why", "metadata": {"month": f"2026-0{1 + n // 20}", "side": "ab"[n % 2]}}
            )
            for n in numbers
        ),
    }
    arguments = "retrieval r.json --qrels j.json --queries queries.jsonl --by"
    document = command.json(f"{arguments} month", files)
    assert [group["mean"]["map"] for group in document["groups"].values()] == [1, 1, 0.5]
    assert [(one["period"], one["outcome"]) for one in document["newest"]] == [("2026-03", "worse")]
    text = command.run(f"{arguments} month").out
    assert "'2026-03', mAP is clearly lower" in text
    assert "The worst queries by mAP: 'q40' (0.5000)" in text
    assert "No segment is lower than chance" in command.run(f"{arguments} SIDE").out
    assert "'month'" in command.refusal(f"{arguments} topic")


def easy_and_hard():
    """Eight queries. The answer comes first for the even ones, and second for the odd."""
    return {
        "r.json": json.dumps({f"q{n}": {"a": 1.5, "b": 2.5 if n % 2 else 0.5} for n in range(8)}),
        "j.json": json.dumps({f"q{n}": {"a": 1} for n in range(8)}),
    }


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("q.csv", "query_id,topic", "q{n},{topic}"),
        ("q.csv", "id,text,topic", "q{n},,{topic}"),
        ("q.csv", "query_id,topic,language,day", "q{n},{topic},en,2026-01-1{n}"),
        ("q.tsv", "qid\tlanguage\ttopic", "q{n}\ten\t{topic}"),
        ("q.jsonl", "", '{{"id": "q{n}", "topic": "{topic}"}}'),
    ],
)
def test_segments_need_no_texts(command, name, header, row):
    rows = [row.format(n=n, topic=["easy", "hard"][n % 2]) for n in range(8)]
    files = easy_and_hard() | {name: "\n".join([header, *rows]).strip()}
    arguments = f"retrieval r.json --qrels j.json --queries {name} --by topic"
    groups = command.json(arguments, files)["groups"]
    assert {topic: group["mean"]["map"] for topic, group in groups.items()} == {"easy": 1, "hard": 1 / 2}
    assert "The worst: Query" not in command.run(arguments).out  # which would quote a topic as the query's text


@pytest.mark.parametrize("header", ["sentence", "topic"])
def test_words_that_differ_for_each_query_are_its_text(command, header):
    rows = [f"q{n},{['easy', 'hard'][n % 2]},bees {'abcdefgh'[n]}" for n in range(8)]
    files = easy_and_hard() | {"q.csv": "\n".join([f"id,kind,{header}", *rows])}
    text = command.run("retrieval r.json --qrels j.json --queries q.csv --by kind", files).out
    assert "The worst: Query" in text
    assert "bees b" in text


@pytest.mark.parametrize(
    "content",
    [
        '{"_id": "q1", "text": "why so"}\n',
        '{"q1": "why so", "q2": "why so"}',
        '{"q1": {"text": "why so", "kind": "a"}, "q2": {"text": "how", "kind": "a"}}',
        "query1\twhat is a score\nq1\twhy so\nq2\twhy so\n",
        "id,sentence\nq1,猫\nq2,犬\n",
    ],
)
def test_few_or_short_texts_are_not_taken_for_segments(content):
    files = easy_and_hard()
    run, judgments = (Source(name, files[name].encode()) for name in ("r.json", "j.json"))
    sources = {MAIN: (run,), RetrievalRole.QRELS: (judgments,), RetrievalRole.QUERIES: (Source("q", content.encode()),)}
    texts = RetrievalFiles(sources).read(Limits()).texts.queries
    assert dict(texts.select("id", "text").rows())["q1"] in ("why so", "猫")


def test_segments_from_json_by_id(command):
    queries = {f"q{n}": {"text": f"bees {n}", "kind": ["easy", "hard"][n % 2]} for n in range(8)}
    files = easy_and_hard() | {"q.json": json.dumps(queries, indent=2)}
    groups = command.json("retrieval r.json --qrels j.json --queries q.json --by kind", files)["groups"]
    assert {kind: group["mean"]["map"] for kind, group in groups.items()} == {"easy": 1, "hard": 1 / 2}


def test_segments_of_other_queries_are_refused(command):
    files = easy_and_hard() | {"q.csv": "id,kind\nx1,easy\nx2,easy\nx3,hard\nx4,hard\n"}
    message = command.refusal("retrieval r.json --qrels j.json --queries q.csv --by kind", files)
    assert "'x1'" in message
    assert "'q0'" in message


def test_chunks_are_noticed_in_a_run_that_is_too_long_to_check_whole():
    run = {f"q{query}": {f"d{query}x{doc}#1": 1 / (doc + 1) for doc in range(300)} for query in range(100)}
    judgments = {f"q{query}": {f"d{query}x0": 1} for query in range(100)}
    with pytest.raises(InputError, match="ids of chunks"):
        evaluate_run(run, judgments)
    assert evaluate_run(run, judgments, chunk_separator="#").mean["map"] == 1
