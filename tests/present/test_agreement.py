"""Page, report, terminal and JSON render one summary, so they agree, and nothing is computed twice."""

import io
import re
from pathlib import Path

import pandas as pd
import pytest

import metrics
from metrics.core.errors import InputError
from metrics.core.text import interval_text
from metrics.retrieval.embeddings import Embeddings
from tests.samples import run_files, saved, scores_file


def everywhere(command, arguments, files):
    document = command.json(f"{arguments} --interval --report out.html", files)
    return document, command.run(f"{arguments} --interval").out, (command.folder / "out.html").read_text("utf-8")


@pytest.mark.parametrize("convention", ["step", "voc07"])
def test_every_models_interval(command, guest, convention):
    name, text = scores_file(300)
    document, *texts = everywhere(command, f"ap {name} --convention {convention} --baseline Forest", {name: text})
    visitor = guest(f"/compare?convention={convention}&baseline=Forest").upload((name, text))
    texts += visitor.text, visitor.report()
    rows = pd.read_csv(io.StringIO(text))
    for result in document["results"]:
        low, high = result["interval"][convention]
        assert (low, high) == metrics.ap_interval(rows["label"], rows[result["name"]], convention=convention)
        home = visitor.go("").choose("Model", result["name"])
        assert all(f"{low:.3f} to {high:.3f}" in text for text in (*texts, home.text, home.report()))
    assert all(document["comparison"][0]["verdict"] in text for text in texts)


def test_the_interval_of_very_large_data(command):
    labels, scores = metrics.random_scores(300_001, prevalence=0.0002, decimals=2)
    rows = saved(pd.DataFrame({"label": labels, "score": scores}).to_parquet)
    document, *texts = everywhere(command, "ap rows", {"rows": rows})
    assert document["results"][0]["interval"]["step"] == list(metrics.ap_interval(labels, scores))
    assert all(interval_text(document["results"][0]["interval"]["step"]) in text for text in texts)
    assert "1,000 bootstrap resamples" in texts[1]


def test_a_runs_interval(command, guest):
    document, *texts = everywhere(command, "retrieval run.txt --qrels qrels.txt", dict(run_files(40)))
    visitor = guest("/retrieval").upload(*run_files(40), role="runs")
    for measure in ("map", "recall@10"):
        low, high = document["interval"][measure]
        assert all(f"{low:.3f} to {high:.3f}" in text for text in (*texts, visitor.text, visitor.report()))


def test_embeddings_are_ranked_once_for_a_report(command, monkeypatch):
    passes, blocks = [], Embeddings.blocks
    monkeypatch.setattr(Embeddings, "blocks", lambda *arguments: passes.append(1) or blocks(*arguments))
    files = {"v.csv": "label,a,b\nx,1,0.5\nx,1.5,0.1\ny,0.2,1.5\ny,0.1,0.9\n"}
    assert command.json("embeddings v.csv --interval --report out.html", files)["mean"]["map"] == 1
    assert passes == [1]


def test_no_flag_is_spelled_outside_the_command():
    sources = [path for path in Path(metrics.__file__).parent.rglob("*.py") if "cli" not in path.parts]
    assert len(sources) > 50
    assert [
        path.name for path in sources if re.search(r"(?<![-\"])--[a-z]|\"--[a-z-]++(?!:)", path.read_text("utf-8"))
    ] == []


def test_a_cure_is_a_flag_an_argument_or_plain_words(command, guest):
    rows = "label,score\ncat,0.9\ndog,0.1\n"
    assert command.refusal("ap a.csv", {"a.csv": rows}).endswith("Name it (--positive).\n")
    assert guest().upload(("a.csv", rows)).callouts("error")[0].endswith("Name it.")
    with pytest.raises(InputError, match=r"Name it \(pos_label=\)\.$") as refusal:
        metrics.average_precision(["cat", "dog"], [0.9, 0.1])
    assert refusal.value.option == "positive"
