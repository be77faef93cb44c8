"""Gates on any number, options from a file, budgets of alerts, and the newest period."""

import json
import tomllib

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from metrics import InputError
from metrics.cli.requirements import Requirement
from ui.shell.recipes import command as command_line

DOCUMENT = {
    "mean": {"recall@10": 0.1 + 0.2, "map": None},
    "groups": {"v1.5": {"ap": 0.5}, "a>=3": {"ap": 0.2}},
    "comparison": [{"name": "new.csv", "outcome": "worse", "interval": [-0.2, -0.1]}],
}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("mean.recall@10<=0.3", [True]),
        ("mean.recall@10 > 30%", [False]),
        ("mean.map<=1", [False]),
        ("groups.v1.5.ap==0.5", [True]),
        ("groups.a>=3.ap>=0.3", [False]),
        ("groups.*.ap>=0.3", [True, False]),
        ("comparison.new.csv.outcome!=worse", [False]),
        ("comparison.0.interval.1<0", [True]),
    ],
)
def test_paths_and_signs(text, holds):
    assert [one.holds for one in Requirement.of(text).findings(DOCUMENT)] == holds


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("mean.map", "in quotes"),
        ("mean.map>=high", "needs a number"),
        ("mean.map>=nan", "needs a number"),
        ("groups.*.app>=0", "groups.v1.5.ap"),
        ("mean>=0", "mean.map"),
        ("comparison.*.outcome!=wrose", "'worse'"),
        ("comparison.*.outcome>0", "cannot be held against"),
    ],
)
def test_a_requirement_that_could_never_fail_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        Requirement.of(text).findings(DOCUMENT)


@pytest.fixture
def months(command):
    """Four months of two models, of which the first breaks in the last month."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"month": np.repeat(["2026-03", "2026-04", "2026-01", "2026-02"], 250)})
    table["label"] = (rng.random(1000) < 0.2).astype(int)
    table["new"] = 2 * table["label"] * (table["month"] != "2026-04") + rng.normal(size=1000)
    table["old"] = 2 * table["label"] + rng.normal(size=1000)
    table.to_csv(command.folder / "s.csv", index=False)
    return table


def test_a_bad_month_fails_and_the_verdict_comes_first(command, months):
    done = command.run("ap s.csv --label label --score new --by month --fail-under 0.3 --require 'groups.*.ap>=0.4'")
    lines = done.out.splitlines()
    assert (done.status, lines[0][:31]) == (1, "Failed: groups.2026-04.ap is 0."), done.err
    assert "Non-interpolated (gate)" in done.out
    assert "'2026-04', is clearly worse" in done.out


def test_several_models_by_group(command, months):
    document = command.json("ap s.csv --label label --score new --score old --by month")
    for month, rows in months.groupby("month"):
        for model in ("new", "old"):
            expected = average_precision_score(rows["label"], rows[model])
            assert document["groups"][month]["models"][model]["ap"] == pytest.approx(expected)
    assert {one["name"]: one["outcome"] for one in document["newest"]} == {"new": "worse", "old": "unclear"}


@pytest.mark.parametrize("budget", ["8%", "20 --per-group"])
def test_a_budget_as_a_share_or_for_each_period(command, months, budget):
    chosen = command.json(f"threshold s.csv --label label --score old --by month --alerts {budget}")["chosen"]
    assert chosen["tp"] == months.nlargest(80, "old")["label"].sum()
    assert chosen["alerts"] <= 80


def test_cost_can_be_gated(command, months):
    arguments = "threshold s.csv --label label --score old --at 1 --costs 2 5"
    chosen = command.json(arguments.replace("--at 1", ""))["chosen"]
    assert chosen["cost"] == 2 * chosen["fp"] + 5 * chosen["fn"]


def test_options_from_a_file_yield_to_typed_ones_but_requirements_add_up(command, months):
    config = """
        label = "label"
        require = ["chosen.recall>=2"]
        [threshold]
        file = "s.csv"
        score = ["new"]
        costs = [1, 5]
    """
    done = command.run("threshold --config c.toml --score old --require 'chosen.fp<0' --json", {"c.toml": config})
    assert "chosen.recall" in done.err
    assert "chosen.fp" in done.err
    assert json.loads(done.out) == command.json("threshold s.csv --label label --score old --costs 1 5")


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("fail_undr = 0.5", "'fail-under'"),
        ("label = ", "not valid TOML"),
        ("json = 1", "true or false"),
        ('by = ["a", "b"]', "takes 1 value"),
        ("[treshold]\nbeta = 2", "'treshold'"),
    ],
)
def test_a_faulty_file_of_options(command, config, words):
    assert words in command.refusal("threshold s.csv --config c.toml", {"c.toml": config})


def test_the_code_tabs_file_does_what_its_command_does(command, months):
    flags = {"label": "label", "score": ["old"], "costs": (1.0, 5.0), "as-is": True, "by": None, "words": ('a"\\', "é")}
    line = command_line("threshold", "s.csv", flags)
    assert tomllib.loads(line.toml)["threshold"]["words"] == ['a"\\', "é"]
    assert command.run("threshold --config c.toml", {"c.toml": line.toml}) == command.run(line.partition(" ")[2])


def test_a_second_value_is_refused(command):
    assert "--fail-under takes one value" in command.refusal("ap s.csv --fail-under 0.9 --fail-under 0.1")


def test_an_empty_config_is_refused_since_it_would_drop_every_gate(command):
    files = {"s.csv": "label,score\n1,0.9\n0,0.1\n", "c.toml": ""}
    assert "c.toml holds no options" in command.refusal("ap s.csv --config c.toml", files)


@pytest.mark.parametrize(
    ("arguments", "key"),
    [("threshold s.csv", "chosen.rows"), ("detection found.csv --truth truth.csv", "mean.map")],
)
def test_a_brief_does_not_recommend_what_fails_its_gate(command, arguments, key):
    files = {
        "s.csv": "label,score\n1,0.9\n0,0.1\n",
        "found.csv": "image,class,score,xmin,ymin,xmax,ymax\na.jpg,car,0.9,10,10,50,50\n",
        "truth.csv": "image,class,xmin,ymin,xmax,ymax\na.jpg,car,10,10,50,50\n",
    }
    for least, status in ((1, 0), (3, 1)):
        assert command.run(f"{arguments} --brief b.html --require '{key}>={least}'", files).status == status
        assert ("fails what was required" in (command.folder / "b.html").read_text("utf-8")) == bool(status)
