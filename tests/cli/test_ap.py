import subprocess
import sys

import pytest

from tests.samples import AP, CSV, exactly, rows

KEYS = ["voc07", "voc10", "step", "coco101", "trapezoid"]
MODELS = "label,old,new\n" + rows("{y},{s},0.{y}5")


def ranked(labels):
    """A file whose labels, best score first, are these digits."""
    return "label,score\n" + "".join(f"{label},{50 - rank}\n" for rank, label in enumerate(labels))


def ap(command, content, options=""):
    return command.json(f"ap a {options}", {"a": content})["results"][0]["ap"]


def test_five_conventions_that_all_differ(command):
    # The precisions at the hits are 1, 2/4 and 3/5, so their envelope is 1, 3/5 and 3/5.
    assert ap(command, ranked("100110")) == exactly(
        {
            "voc07": (4 + 7 * 3 / 5) / 11,
            "voc10": (1 + 2 * 3 / 5) / 3,
            "step": (1 + 2 / 4 + 3 / 5) / 3,
            "coco101": (34 + 67 * 3 / 5) / 101,
            "trapezoid": (1 + (1 / 3 + 2 / 4) / 2 + (2 / 4 + 3 / 5) / 2) / 3,
        }
    )


def test_one_score_for_all_gives_the_share_of_positives(command):
    found = ap(command, "label,score\n1,0.5\n" + "0,0.5\n" * 4)
    assert found == exactly(dict.fromkeys(KEYS, 1 / 5) | {"trapezoid": 3 / 5})


@pytest.mark.parametrize(("labels", "value", "note"), [("000", None, "undefined"), ("111", 1, "no negatives")])
def test_a_single_class_is_explained(command, labels, value, note):
    document = command.json("ap a", {"a": ranked(labels)})
    assert document["results"][0]["ap"] == dict.fromkeys(KEYS, value)
    assert note in document["notes"][0]


@pytest.mark.parametrize(
    ("content", "options", "step"),
    [
        ("label,score\n" + rows("{y},{s}", -1, 1), "", AP),
        ("label,score\n" + rows("{y},{s}", 1, 2), "--positive 2", AP),
        ("label,score\n" + rows("{y},{s}", 2, 1), "--positive 1", AP),
        ("label,score\n" + rows("{y},{p}0"), "", AP),
        ("label,score\n" + rows("{y},{r}"), "--lower-is-better", AP),
        (CSV + "1,NaN\n", "--drop-missing", AP),
        ("label,score,w\n0,0.9,0\n0,0.8,1\n1,0.7,2\n0,0.6,3\n1,0.5,1\n", "--weight w", (2 * 2 / 3 + 3 / 7) / 3),
        ("label,score\n0,0.5\n1,0.5\n0,0.5\n", "--ties order", 1 / 2),
        ("label,score\n0,0.5\n1,0.5\n0,0.5\n", "--ties best", 1),
        ("label,score\n0,0.5\n1,0.5\n0,0.5\n", "--ties worst", 1 / 3),
    ],
)
def test_options(command, content, options, step):
    assert ap(command, content, options)["step"] == exactly(step)


@pytest.mark.parametrize(("grid", "levels"), [("exact", 4), ("float", 3)])
def test_a_recall_of_three_tenths_reaches_its_level_only_on_the_exact_grid(command, grid, levels):
    assert ap(command, ranked("111"), f"--total-positives 10 --grid {grid}")["voc07"] == exactly(levels / 11)


def test_json_keys(command):
    document = command.json("ap a", {"a": CSV})
    assert list(document) == ["results", "notes"]
    assert list(document["results"][0]) == ["name", "rows", "positives", "ap"]
    assert list(document["results"][0]["ap"]) == KEYS


def test_json_keys_for_groups(command):
    document = command.json("ap a --by site", {"a": "site,label,score\n" + rows("b,{y},{s}") + "a,1,0.5\na,0,0.1\n"})
    assert [result["name"] for result in document["results"]] == ["b", "a"]
    assert {name: list(aps) for name, aps in document["mean"].items()} == dict.fromkeys(
        ["macro", "weighted", "micro"], KEYS
    )
    assert document["mean"]["macro"]["step"] == exactly((AP + 1) / 2)


def test_an_interval_is_for_the_chosen_convention(command):
    (result,) = command.json("ap a --interval --convention voc10", {"a": CSV})["results"]
    ((key, (low, high)),) = result["interval"].items()
    assert key == "voc10"
    assert 0 <= low < AP < high <= 1


def test_a_baseline(command):
    (entry,) = command.json("ap a --baseline old", {"a": MODELS})["comparison"]
    assert list(entry) == ["name", "baseline", "convention", "difference", "interval", "verdict", "outcome"]
    assert (entry["name"], entry["baseline"], entry["difference"]) == ("new", "old", exactly(1 - AP))


def test_the_readable_table(command):
    done = command.run("ap a", {"a": MODELS})
    table = {line.split()[0]: line.split()[1:] for line in done.out.splitlines() if line.strip()}
    assert done.status == 0
    assert table["old"][:5] == ["7", "3", "0.7273", "0.7222", "0.7222"]  # 8/11, and 13/18 twice
    assert table["new"] == ["7", "3", *["1.0000"] * 5]


def test_names_cannot_command_the_terminal(command):
    files = {"a": CSV.replace("score", "[red]score\x1b[2J")}
    assert "[red]score [2J" in command.run("ap a", files).out
    assert "\x1b" not in command.refusal("ap a --score other")


@pytest.mark.parametrize(
    ("options", "words"),
    [("--ties random", "no tie rule 'random'"), ("--convention x", "no convention 'x'"), ("--nope", "No such option")],
)
def test_bad_options(command, options, words):
    assert words in command.refusal(f"ap a {options}", {"a": CSV})


def test_a_refusal_ends_the_process_with_status_2(tmp_path):
    (tmp_path / "a.csv").write_text(CSV + "1,high\n")
    program = [sys.executable, "-c", "from metrics.cli import main; main()", "ap", "a.csv"]
    done = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    (message,) = done.stderr.splitlines()  # one line, and no traceback
    assert message.startswith("Error: a.csv, line 9, column 'score'")
    assert "'high'" in message
