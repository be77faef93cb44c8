"""The acceptance cases and public files that are kept beside the project."""

import json
from functools import reduce
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "cases"
BUILT = ("core", "files", "retrieval", "ties", "counts")
PATHS = [path for name in BUILT for path in FOLDER.glob(f"{name}.json")]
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
    assert done.status == 0, done.err
    document = json.loads(done.out)
    found = {path: lookup(document, path) for path in case["expect"]}
    assert found == pytest.approx(case["expect"], abs=case.get("tolerance", 1e-9))
    assert document["notes"] or not case.get("notes")


def test_a_workbook_of_six_models_needs_no_options(shared, command):
    path = shared / "public" / "heart" / "test_predictions.xlsx"
    frame = pd.read_excel(path, engine="calamine")
    expected = {
        name: average_precision_score(frame["actual_heart_disease"], frame[name]) for name in frame.filter(like="Prob_")
    }
    results = json.loads(command.run(["ap", str(path), "--json"]).out)["results"]
    assert len(expected) == 6
    assert {result["name"]: result["ap"]["step"] for result in results} == pytest.approx(expected, abs=1e-12)
