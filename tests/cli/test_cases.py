"""The acceptance cases and public files that are kept beside the project."""

import json
import re
from functools import reduce
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from tests.command import Command

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "cases"
BUILT = (
    "core",
    "files",
    "retrieval",
    "ties",
    "counts",
    "faults",
    "detection",
    "explained",
    "decide",
    "search",
    "gates",
    "defaults",
    "projects",
    "shapes",
    "shipping",
    "judging",
    "requirements",
)
PATHS = [path for name in BUILT for path in FOLDER.glob(f"{name}.json")]
FAULTS = [case for path in FOLDER.glob("faults.json") for case in json.loads(path.read_text("utf-8"))]
CASES = {case["id"]: case for path in PATHS for case in json.loads(path.read_text("utf-8"))}


def lookup(document, path):
    return reduce(lambda part, step: part[int(step) if isinstance(part, list) else step], path.split("."), document)


@pytest.mark.parametrize("name", CASES or ["absent"])
def test_acceptance_case(shared, command, name):
    case = CASES[name]
    arguments = [argument.replace("{public}", str(shared / "public")) for argument in case["args"]]
    files = {file: text.encode(case.get("encoding", "utf-8")) for file, text in case.get("files", {}).items()}
    if "error" in case:
        message = command.refusal(arguments, files).lower()
        assert [word for word in case["error"] if word.lower() not in message] == []
        return
    done = command.run([*arguments, "--json"], files)
    if done.status == 2 and "or_error" in case:
        assert [word for word in case["or_error"] if word not in done.err] == []
        return
    assert (done.status, done.err.count("\n")) == (case.get("status", 0),) * 2, done.err
    document = json.loads(done.out)
    found = {path: lookup(document, path) for path in case["expect"]}
    assert found == pytest.approx(case["expect"], abs=case.get("tolerance", 1e-9))
    assert all(low <= lookup(document, path) <= high for path, (low, high) in case.get("between", {}).items())
    assert [word for word in case.get("silent", []) if word in " ".join(document["notes"])] == []
    assert document["notes"] or not case.get("notes")
    if isinstance(case.get("notes"), list):
        assert [word for word in case["notes"] if word not in " ".join(document["notes"])] == []


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case in FAULTS] or ["absent"])
def test_the_app_gives_the_commands_numbers_and_notes(shared, command, guest, name):
    case = CASES[name]
    kind, first, *options = case["args"]
    files = {file: text.encode(case.get("encoding", "utf-8")) for file, text in case["files"].items()}
    done = command.run([*case["args"], "--json"], files)
    if kind == "ap":
        visitor = guest(f"/table?convention=step&grid={'matlab' if '--grid' in options else 'exact'}").upload(
            (first, files[first])
        )
        visitor = visitor.answer("rows labelled -1") if "--ignore" in options else visitor
    else:
        visitor = (
            guest("/retrieval").choose("Source", "Your embeddings") if kind == "embeddings" else guest("/retrieval")
        )
        visitor.upload((first, files[first]), role="vectors" if kind == "embeddings" else "runs")
        visitor = visitor.upload((options[1], files[options[1]]), role="qrels") if options else visitor
        visitor = visitor.answer("Rank by the scores") if "--as-is" in options else visitor
    if "Choose one:" in done.err:
        question, *choices, _ = without_flags(done.err.removeprefix("Error: ")).splitlines()
        visitor.sees(question.removesuffix(" Choose one:"))
        assert all(visitor.sees(choice.removeprefix("- ").rpartition(": ")[0]) for choice in choices)
        return
    if done.status:
        assert visitor.callouts("error") == [without_flags(done.err.removeprefix("Error: ").strip())]
        return
    document = json.loads(done.out)
    if kind == "ap" and "mean" in document:
        visitor.go("classes").sees(f"Macro mAP {document['mean']['macro']['step']:.4f}")
    else:
        visitor.sees(
            f"AP is {document['results'][0]['ap']['step']:.4f}"
            if kind == "ap"
            else f"mAP {document['mean']['map']:.4f}"
        )
    if "--as-is" in options:  # the command then notes a doubt that the visitor has answered
        return
    for note in document["notes"][: -1 if "systems" in document else None]:  # the app has a switch for the systems
        visitor.sees(without_flags(note).partition(" To ")[0])  # and a button to undo what the file says


def without_flags(message):
    return re.sub(r" \(--[^)]*\)", "", message)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("ap cdnow/scores.csv", ["the score could be"]),
        ("ap cdnow/scores.csv --label bought --score logreg --score forest --score boosting", []),
        ("ap dcurves/df_binary.csv --label cancer --score cancerpredmarker", []),
        ("ap ecg/model.npy --labels ecg/gold_standard.csv", ["matched by position"] * 2),
        ("ap heart/test_predictions.xlsx", []),
        ("ap padilla/matched.csv --total-positives 15", []),
        ("retrieval cranfield/lsa.run --qrels cranfield/qrels.tsv", []),
        ("retrieval cranfield/tfidf.run --qrels cranfield/qrels.tsv", []),
        ("retrieval dl19/run.msmarco-v1-passage.bm25-default.dl19.txt --qrels dl19/qrels.dl19-passage.txt", []),
        *(
            (f"retrieval ranx/run.{form} --qrels ranx/qrels.{form}", [])
            for form in ("trec", "trec.gz", "json", "parquet")
        ),
        *(
            (f"retrieval trec_eval/results.test --qrels trec_eval/qrels.{form}", [])
            for form in ("test", "rel_level", "test.with-comments")
        ),
        ("retrieval trec_eval/results.trunc --qrels trec_eval/qrels.test", ["missing from the run"]),
    ],
)
def test_the_checks_raise_no_false_alarm(shared, arguments, expected):
    done = Command(shared / "public").run(f"{arguments} --json")
    notes = [done.err] if done.status else json.loads(done.out)["notes"]
    assert len(notes) == len(expected), notes
    assert all(part in note for part, note in zip(expected, notes, strict=True))


@pytest.mark.parametrize(
    "pattern",
    [
        "coco100/*.json",
        "pets/predictions.json",
        "pets/valid/labels/*",
        "cartucho/detection-results/*",
        "padilla/detections/*",
        "voc100/truth/yolo/obj_train_data/*",
        "voc100/detections/*/*",
        "voc100/truth/openimages/*box*",
        "voc100/truth/coco/*",
    ],
)
def test_public_boxes_get_no_ap(shared, command, pattern):
    paths = [path for path in sorted((shared / "public").glob(pattern)) if path.stat().st_size]
    assert paths
    for path in paths[:: max(1, len(paths) // 12)]:
        assert "holds boxes" in command.refusal(["ap", str(path)])


def test_a_workbook_of_six_models_needs_no_options(shared, command):
    path = shared / "public" / "heart" / "test_predictions.xlsx"
    frame = pd.read_excel(path, engine="calamine")
    expected = {
        name: average_precision_score(frame["actual_heart_disease"], frame[name]) for name in frame.filter(like="Prob_")
    }
    results = json.loads(command.run(["ap", str(path), "--json"]).out)["results"]
    assert len(expected) == 6
    assert {result["name"]: result["ap"]["step"] for result in results} == pytest.approx(expected, abs=1e-12)
