"""The pages on conventions and on Python and the command: their tables match the code, and their examples run."""

import doctest
import inspect
import json
import re
import shlex
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from pytest import approx
from sklearn.metrics import average_precision_score

import metrics
from metrics.cli import main
from metrics.core.conventions import CONVENTIONS, GRIDS, TIES
from metrics.retrieval import measures
from metrics.scores.presets import PRESETS

DOCS = Path(__file__).parents[1] / "docs"
DEFINITIONS, USAGE = ((DOCS / f"{name}.md").read_text("utf-8") for name in ("conventions", "python-and-command"))


def tables(page, header):
    """The rows of each table whose first heading is this, without code marks."""
    found = re.findall(rf"^\| {header} \|.*\n.*\n((?:\|.*\n)+)", page.replace("`", ""), re.MULTILINE)
    return [[line.strip("| ").split(" | ") for line in table.splitlines()] for table in found]


def first_column(page, header):
    return [name for row in tables(page, header)[0] for name in row[0].removesuffix(" (default)").split(", ")]


def examples(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", USAGE, re.DOTALL))


def test_the_tables_match_the_declarations():
    assert tables(DEFINITIONS, "Key") == [
        [[c.key, c.title, c.formula, c.used_by] for c in declared.values()]
        for declared in (CONVENTIONS, measures.CONVENTIONS)
    ]
    assert tables(DEFINITIONS, "Preset") == [
        [[p.title, p.convention, p.counting.ties, p.counting.grid] for p in PRESETS.values()]
    ]
    assert (first_column(DEFINITIONS, "ties"), first_column(DEFINITIONS, "grid")) == (list(TIES), list(GRIDS))
    computed = {name.replace("@7", "@k") for name in metrics.evaluate_lists([[1]], [1], k=7).mean}
    assert {"map", "map@k", *first_column(DEFINITIONS, "Measure")} == computed


def test_the_python_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(examples("pycon"), {}, "page", None, 0))
    assert outcome.attempted and not outcome.failed


def test_the_commands_run_and_give_the_keys_that_are_listed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    labels, scores = metrics.random_scores(200, prevalence=0.3, decimals=3)
    rows = pd.DataFrame({"label": labels, "old": scores[::-1], "new": scores, "region": ["north", "south"] * 100})
    rows.to_csv("models.csv", index=False)
    rows[:100].to_parquet("part-1.parquet")
    rows[100:].to_parquet("part-2.parquet")
    Path("run.txt").write_text("q1 Q0 a 1 1.5 bm25\nq1 Q0 b 2 0.5 bm25\n")
    Path("qrels.txt").write_text("q1 0 a 1\nq1 0 b 2\n")
    np.save("vectors.npy", [[1.0, 0.1], [0.9, 0.3], [0.1, 1.0], [0.2, 0.8]])
    Path("classes.txt").write_text("cat\ncat\nowl\nowl\n")
    documents = []
    for line in examples("sh").splitlines():
        try:
            main(shlex.split(line)[1:])
        except SystemExit as ending:
            assert ending.code == 0, line
        printed = capsys.readouterr().out
        documents += [json.loads(printed)] if "--json" in line else []
    models, groups, run, vectors, counts = documents
    expected = approx(average_precision_score(labels, scores))
    assert models["results"][1]["ap"]["step"] == expected
    assert groups["mean"]["micro"]["step"] == expected
    assert counts["results"][0]["ap"]["step"] == expected
    assert (run["mean"]["map"], vectors["mean"]["map"]) == (1 / 2, 1)
    assert Path("out.html").stat().st_size
    parts = [*documents, models["results"][0], counts["results"][0], models["comparison"][0], groups["mean"]]
    section = (DOCS / "json.md").read_text("utf-8")
    assert {key for part in parts for key in part} <= set(re.findall(r"`(\w+)`", section))


def test_the_reference_for_python_names_every_argument():
    missing = []
    for name in metrics.__all__:
        function = getattr(metrics, name)
        if inspect.isfunction(function):
            described = re.findall(r"(?m)^\**(\w+) :", inspect.getdoc(function))
            missing += [(name, argument) for argument in inspect.signature(function).parameters.keys() - described]
    assert missing == []


def test_the_sql_gives_a_counts_table():
    labels, scores = metrics.random_scores(2000, prevalence=0.3)
    with duckdb.connect() as warehouse:
        warehouse.register("predictions", pd.DataFrame({"label": labels, "score": scores}))
        table = warehouse.sql(examples("sql")).df()
    assert metrics.Curve.from_counts(**table).ap() == approx(average_precision_score(labels, scores.round(4)))
