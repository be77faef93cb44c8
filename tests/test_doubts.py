"""Under default settings there is no wrong number: what the file says is done, and anything else is asked."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import average_precision_score

import metrics
from tests import sound
from tests.doubted import COIN, KEYS, ORDER, QRELS, ROWS, TRUTH, WEAK, WEIGHTS, ap, csv, detections, run

TRAINED = pd.concat([ROWS.assign(score=ROWS.label * 0.98 + 0.01, split="Train"), ROWS.assign(split="test")])
LONG = pd.concat([ROWS.assign(id=KEYS, model_version="v1"), ROWS.assign(id=KEYS, model_version="v2", score=WEAK)])
SHUFFLED = ROWS.iloc[ORDER]
APPLIED = {
    "training rows": ({"a.csv": csv(TRAINED)}, ap(), ap(TRAINED)),
    "a flag for training rows": (
        {"a.csv": csv(TRAINED.drop(columns="split"), is_train=TRAINED.split == "Train")},
        ap(),
        ap(TRAINED),
    ),
    "weights": ({"a.csv": csv(ROWS, SampleWeight=WEIGHTS)}, ap(sample_weight=WEIGHTS), ap()),
    "distances": (
        {"a.csv": csv(ROWS[["label"]], cosine_distance=1 - ROWS.score)},
        ap(),
        ap(ROWS.assign(score=-ROWS.score)),
    ),
    "ranks": ({"a.csv": csv(ROWS[["label"]], rank=ROWS.score.rank(ascending=False))}, ap(), None),
    "models": ({"a.csv": csv(LONG)}, ap(), ap(LONG)),
    "a key of whole numbers": (
        {"a.csv": csv(SHUFFLED[["score"]], customer=KEYS[ORDER]), "l.csv": csv(ROWS[["label"]], customer=KEYS)},
        ap(),
        average_precision_score(ROWS.label, SHUFFLED.score),
    ),
    "a key of two columns": (
        {
            "a.csv": csv(SHUFFLED[["score"]], store=ORDER // 10, week=ORDER % 10),
            "l.csv": csv(ROWS[["label"]], store=ROWS.index // 10, week=ROWS.index % 10),
        },
        ap(),
        average_precision_score(ROWS.label, SHUFFLED.score),
    ),
}
"""The files, the right AP, and the AP as they stand."""


def ap_command(files):
    return "ap a.csv" + " --labels l.csv" * ("l.csv" in files)


def first_ap(document):
    return document["results"][0]["ap"]["step"]


@pytest.mark.parametrize("case", APPLIED)
def test_what_the_file_says_is_done_and_can_be_undone(command, guest, case):
    files, right, as_it_stands = APPLIED[case]
    document = command.json(ap_command(files), files)
    assert (first_ap(document), bool(document["notes"])) == (approx(right), True)
    page = "/compare" if case == "models" else "/"
    visitor = guest(f"{page}?convention=step").upload(*files.items()).sees(f"{right:.4f}")
    if as_it_stands is not None:
        assert first_ap(command.json(f"{ap_command(files)} --as-is")) == approx(as_it_stands)
        visitor.go("").click("Undo").sees(f"here {as_it_stands:.4f}")


def test_training_rows_are_kept_when_they_are_asked_for(command):
    files = {"a.csv": csv(TRAINED)}
    assert first_ap(command.json("ap a.csv --where split=train", files)) == 1
    assert [result["ap"]["step"] for result in command.json("ap a.csv --by split")["results"]] == approx([1, ap()])
    assert command.json("threshold a.csv --choose-on split=train")["chosen"]["precision"] == 1
    assert command.json("threshold a.csv --by split")["chosen"]["rows"] == len(ROWS)
    command.run("counts a.csv --label label --score score -o c.csv")
    assert first_ap(command.json("ap c.csv")) == approx(ap())


def test_a_distance_on_which_positives_are_far_is_not_reversed(command):
    assert first_ap(command.json("ap a.csv", {"a.csv": csv(ROWS[["label"]], distance=ROWS.score)})) == approx(ap())


MARKED = pd.concat([ROWS, pd.DataFrame({"label": [-1], "score": [0.5]})])
ASKED = {
    "one -1": ({"a.csv": csv(MARKED)}, "--ignore -1", "rows labelled -1", ap()),
    "a bare weight": ({"a.csv": csv(ROWS, weight=WEIGHTS)}, "--weight weight", "Weigh", ap(sample_weight=WEIGHTS)),
    "a predicted label": (
        {"a.csv": csv(ROWS, churned=ROWS.label, label=(ROWS.score > 0.5) * 1)},
        "--label churned",
        "is 'churned'",
        ap(),
    ),
    "a feature as the score": (
        {"a.csv": csv(ROWS[["label"]], credit_score=KEYS % 500, xgb=ROWS.score)},
        "--score xgb",
        "is 'xgb'",
        ap(),
    ),
    "a feature as the label": (
        {"a.csv": csv(ROWS[["score"]], member=COIN, status=np.where(ROWS.label, "left", "stayed"))},
        "--label status --positive left",
        "is 'status'",
        ap(),
    ),
    "ticks": ({"a.csv": csv(ROWS, label=np.where(ROWS.label, "x", ""))}, "--positive x", "'x' is positive", ap()),
    "ticks beside a flag": (
        {"a.csv": csv(ROWS[["score"]], member=COIN, fraud=np.where(ROWS.label, "x", ""))},
        "--label fraud",
        "is 'fraud'",
        ap(),
    ),
    "reversed scores": ({"a.csv": csv(ROWS, score=1 - ROWS.score)}, "--lower-is-better", "Lower scores", ap()),
    "a shuffled index beside a counter": (
        {"a.csv": SHUFFLED[["score"]].reset_index(drop=True).to_csv(), "l.csv": SHUFFLED[["label"]].to_csv()},
        "--join position",
        "by position",
        ap(),
    ),
}
"""The files, the right choice in the command and in the app, and its AP."""


@pytest.mark.parametrize("case", ASKED)
def test_a_doubt_about_scores_stops_the_command_with_each_choices_headline(command, case):
    files, flags, _, right = ASKED[case]
    choices = command.choices(ap_command(files), files)
    assert choices[flags] == f"AP {right:.4f}"
    assert choices["--as-is"] == f"AP {first_ap(command.json(f'{ap_command(files)} --as-is')):.4f}"
    if case != "ticks beside a flag":  # which asks about its blanks next
        assert first_ap(command.json(f"{ap_command(files)} {flags}")) == approx(right)


def is_asking(visitor):
    """With no number, link, report or presentation."""
    visitor.visit.change(present=True)
    visitor.share().sees("How should this be read?")
    assert visitor.widget("Present", "button").disabled
    assert not visitor.app.code
    assert not visitor.app.get("download_button")[1:]  # the sidebar has the template
    assert not visitor.app.get("plotly_chart")
    visitor.app.session_state["share"] = False
    return visitor


@pytest.mark.parametrize("case", ASKED)
def test_the_app_asks_the_same(guest, case):
    files, _, words, right = ASKED[case]
    visitor = is_asking(guest("/?convention=step").upload(*files.items()).go("table")).answer(words)
    visitor = visitor.answer("'x' is positive") if case == "ticks beside a flag" else visitor
    visitor.sees(f"AP is {right:.4f}")


def test_an_answer_belongs_to_one_file_of_scores(guest):
    visitor = guest("/compare?convention=step").upload(("far.csv", csv(ROWS, id=KEYS, score=1 - ROWS.score)))
    visitor.answer("Lower scores").upload(("near.csv", csv(ROWS, id=KEYS)), role="more")
    visitor.sees("are identical on this data").sees("lower scores first in far.csv")


def test_class_columns_in_another_order(command):
    label = np.array(["low", "medium", "high"] * 20)
    scores = pd.DataFrame(label[:, None] == ["low", "medium", "high"]).add_prefix("p") * 0.7 + 0.1
    choices = command.choices("ap a.csv", {"a.csv": csv(scores, label=label)})
    assert choices["--score p2 --score p0 --score p1"] == "mAP 1.0000"
    with pytest.raises(metrics.InputError, match=r"classes=\['low', 'medium', 'high'\]: mAP 1.0000"):
        metrics.mean_average_precision(label, scores.to_numpy())


def test_python_asks_too():
    with pytest.raises(metrics.InputError, match=rf"\(ignore=-1\): AP {ap():.4f}") as raised:
        metrics.average_precision(MARKED.label.to_numpy(), MARKED.score.to_numpy())
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)
    assert metrics.average_precision(MARKED.label.to_numpy(), MARKED.score.to_numpy(), ignore=-1) == approx(ap())
    with pytest.raises(metrics.InputError, match=rf"y_score.loc\[y_true.index\]: AP {ap():.4f}"):
        metrics.pr_curve(ROWS.label, SHUFFLED.score)
    with pytest.raises(metrics.InputError, match="total_positives"):
        metrics.average_precision(["TP", "FP"], [0.9, 0.5])
    with pytest.raises(metrics.InputError, match=r"sample_weight='weight'"):
        metrics.write_report(ROWS.assign(weight=WEIGHTS), path="never written.html")


def renumbered(numbers):
    return lambda entry: entry | {"category_id": numbers[entry["category_id"]]}


SPOILED = {
    "--class-shift 1": detections(renumbered({1: 0, 2: 1, 5: 4})),
    "--class-map in-order": detections(renumbered({1: 0, 2: 1, 5: 2})),
    "--class-map 1=bee --class-map 2=moth --class-map 5=ant": detections(renumbered({1: 5, 2: 1, 5: 2})),
    "--boxes xyxy": detections(lambda e: e | {"bbox": [*e["bbox"][:2], e["bbox"][0] + 60, e["bbox"][1] + 90]}),
    "--rescale padded:640x640": detections(lambda entry: entry | {"bbox": [side / 2 for side in entry["bbox"]]}),
    "--drop-repeats": json.dumps(json.loads(detections()) * 2),
}


@pytest.mark.parametrize("flags", SPOILED)
def test_spoiled_detections_stop_everywhere(command, guest, flags):
    files = {"d.json": SPOILED[flags], "t.json": TRUTH}
    assert command.choices("detection d.json --truth t.json", files)[flags] == "mAP 1.0000"
    assert command.json(f"detection d.json --truth t.json {flags}")["mean"]["map"] == approx(1)
    with pytest.raises(metrics.InputError, match=r"mAP 1\.0000"):
        metrics.evaluate_detections(json.loads(SPOILED[flags]), json.loads(TRUTH))
    visitor = is_asking(guest("/detection").upload(*files.items(), role="boxes"))
    visitor.answer(".").sees("mAP is 1.0000")  # the first choice


def test_an_answer_belongs_to_one_detector(command, guest):
    files = {"old.json": SPOILED["--class-shift 1"], "new.json": detections(), "t.json": TRUTH}
    gate = "detection new.json --truth t.json --baseline old.json --fail-if not-better"
    assert command.choices(gate, files)["--class-shift 1@old.json"] == "mAP 1.0000"
    assert command.choices(f"{gate} --class-shift 1")["--class-shift 1@old.json"] == "mAP 1.0000 for new.json"
    assert "are identical" in command.run(f"{gate} --class-shift 1@old.json").err
    visitor = guest("/compare?kind=detection").upload(*files.items(), role="boxes").sees("The classes of old.json")
    visitor.answer("Shift the classes").sees("are identical").sees("classes shifted by +1 in old.json")


RUNS = {
    "chunks": (run(lambda doc, rank: f"{doc}#0 {rank} {9 - rank}"), "--chunk-separator '#'"),
    "distances": (run(lambda doc, rank: f"{doc} {rank} 0.{rank}"), "--rank-by rank"),
    "equal scores": (run(lambda doc, rank: f"{doc} {rank} 0"), "--rank-by rank"),
    "stale scores": (run(lambda doc, rank: f"{doc} {rank} {(4, 1, 3, 2)[rank - 1]}"), "--rank-by rank"),
}


@pytest.mark.parametrize("case", RUNS)
def test_a_doubt_about_a_run(command, guest, case):
    files, flags = {"run.txt": RUNS[case][0], "qrels.txt": QRELS}, RUNS[case][1]
    assert command.choices("retrieval run.txt --qrels qrels.txt", files)[flags] == "mAP 0.5000"
    assert command.json(f"retrieval run.txt --qrels qrels.txt {flags}")["mean"]["map"] == 0.5
    with pytest.raises(metrics.InputError, match=r"mAP 0\.5000"):
        metrics.evaluate_run(command.folder / "run.txt", command.folder / "qrels.txt")
    is_asking(guest("/retrieval").upload(*files.items(), role="runs")).answer(".").sees("mAP 0.5000")


def test_distances_under_the_name_of_scores():
    found = {f"q{q}": {f"d{rank}": rank / 10 for rank in range(1, 9)} for q in range(20)}
    with pytest.raises(metrics.InputError, match=r"\(rank_by='distance'\): mAP 1\.0000"):
        metrics.evaluate_run(found, {query: {"d1": 1} for query in found})


def test_chunks_in_lists_of_ids():
    lists = [["a#1", "a#2", "b#1"]], [{"b"}]
    with pytest.raises(metrics.InputError, match=r"\(chunk_separator='#'\): mAP 0\.5000"):
        metrics.evaluate_lists(*lists)
    assert metrics.evaluate_lists(*lists, chunk_separator="#").mean["map"] == 0.5


def test_lists_without_counts_have_no_recall_and_skip_no_failure(command, guest):
    files = {"l.csv": "label,top1,top2\ncat,dog,cat\ndog,cat,cat\n"}
    document = command.json("retrieval l.csv -k 2 --skip-empty", files)
    undefined = {name for name, value in document["mean"].items() if value is None}
    assert undefined == {"recall@2", "ndcg@2", "r_precision", "map@r"}
    assert (document["mean"]["map"], document["mean"]["precision@2"], document["ceiling"]) == (1 / 4, 1 / 4, {})
    visitor = guest("/retrieval?k=2").upload(*files.items(), role="runs").sees("mAP over the hits only 0.2500")
    assert "at most" not in visitor.text and "skip them" not in visitor.text
    guest(visitor.link()).sees("mAP over the hits only 0.2500").go("mistakes").go("classes").go("table").report()


def test_judgments_of_one_run_give_no_verdict_against_another(command, guest):
    old = run(lambda doc, rank: f"{doc} {rank} {9 - rank}")
    new = run(lambda doc, rank: f"{doc if rank == 4 else 'new' + doc} {rank} {9 - rank}")
    qrels = "".join(f"q{q} 0 d{q}{rank} {int(rank == 2)}\n" for q in range(12) for rank in range(1, 5))
    files, line = {"old.txt": old, "new.txt": new, "qrels.txt": qrels}, "retrieval new.txt --qrels qrels.txt"
    (gap,) = command.json(f"{line} --baseline old.txt", files)["comparison"]
    assert (gap["difference"], gap["outcome"]) == (-0.5, "unclear")
    shares = "100.0% of the top 10 are judged for old.txt and only 25.0% for new.txt"
    assert shares in gap["verdict"]
    assert shares in command.refusal(f"{line} --baseline old.txt --fail-if worse")
    guest("/compare?kind=search").upload(*files.items(), role="runs").sees(shares)
    qrels += "".join(f"q{q} 0 newd{q}{rank} 0\n" for q in range(12) for rank in range(1, 4))
    assert command.json(f"{line} --baseline old.txt", {"qrels.txt": qrels})["comparison"][0]["outcome"] == "worse"


def test_a_gate_without_a_verdict_stops(command):
    rows = pd.concat([ROWS[ROWS.label == 1].head(9), ROWS[ROWS.label == 0]])
    files = {"a.csv": csv(rows[["label"]], old=rows.label * 0.9, new=WEAK[: len(rows)])}
    for kind, condition in (("ap", "worse"), ("ap", "not-better"), ("threshold", "worse")):
        message = command.refusal(f"{kind} a.csv --score new --baseline old --fail-if {condition}", files)
        assert "at least 10 positives, and the data has 9" in message
    assert command.run("ap a.csv --score new --baseline old --fail-if worse --fail-under 0.9").status == 1


@pytest.mark.parametrize("kind", sound.KINDS)
def test_sound_input_is_scored_without_a_question(command, kind):
    """``make bench ARGS=questions`` tries many more."""
    assert [seed for seed in range(40) if command.run(*sound.KINDS[kind](seed)).status] == []
