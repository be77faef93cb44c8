import gzip
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from metrics.scores.read import streaming
from tests.samples import exactly, saved

COUNT = "counts a --label label --score score -o out.csv"
STATE = np.random.RandomState(8)
ROWS = pd.DataFrame({"label": STATE.randint(0, 2, 300), "score": STATE.randint(1, 60, 300) / 64})
EXPECTED = pd.crosstab(ROWS.score, ROWS.label)[[1, 0]][::-1].reset_index().to_numpy().tolist()
CSV = ROWS.to_csv(index=False)
FORMS = {
    "csv": CSV,
    "gzip": gzip.compress(CSV.encode()),
    "parquet": saved(ROWS.astype({"label": bool}).to_parquet, row_group_size=70),
    "index and title": "Run 3, final, checked, twice\n" + ROWS.to_csv(),
    "semicolons": "\ufeff" + ROWS.to_csv(sep=";", decimal=",", lineterminator="\r\n"),
    "aligned": ROWS.to_string(index=False),
    "blank lines": CSV.replace("\n", "\n  \n"),
    "empty first column": "".join(f",{line}\n" for line in CSV.splitlines()),
    "line breaks in text": ROWS.assign(text='one,\n"two"\nthree').to_csv(index=False),
    "code fence": f"```\n{CSV}```\n",
}


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    for name, size in {"_HEAD": 400, "_BLOCK": 700, "_BATCH": 50}.items():
        monkeypatch.setattr(streaming, name, size)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_counts(command, form):
    done = command.run(COUNT, {"a": FORMS[form]})
    assert f"Wrote out.csv: {len(EXPECTED)} scores for 300 rows." in done.out, done.err
    table = pd.read_csv(command.folder / "out.csv")
    assert list(table) == ["score", "positives", "negatives"]
    assert table.to_numpy().tolist() == EXPECTED


def test_counts_of_several_files_give_the_ap_of_all_their_rows(command):
    named = ROWS.assign(label=np.where(ROWS.label, "мошенник", "клиент"))
    files = {"a": named[:100].to_csv().encode("cp1251"), "b": saved(named[100:].to_parquet)}
    command.run("counts a b --label label --score score --positive мошенник --encoding cp1251 -o out.parquet", files)
    (result,) = command.json("ap out.parquet")["results"]
    assert (result["rows"], result["ap"]["step"]) == (300, exactly(average_precision_score(ROWS.label, ROWS.score)))
    assert "A tie order needs rows" in command.refusal("ap out.parquet --ties best")


def test_rounding_gives_bounds_that_hold_the_true_ap(command):
    done = command.run(f"{COUNT} --decimals 1", {"a": CSV})
    low, high = map(float, re.search(r"between ([\d.]+) and ([\d.]+)\.", done.out).groups())
    assert low < average_precision_score(ROWS.label, ROWS.score) < high
    assert pd.read_csv(command.folder / "out.csv").score.tolist() == sorted(set(ROWS.score.round(1)), reverse=True)
    assert command.json("ap out.csv")["results"][0]["bounds"]["step"] == pytest.approx([low, high], abs=1e-6)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CSV + "1,high\n", "a, line 302, column 'score': 'high'"),
        (CSV + "\n\n,0.5\n", "a, line 304, column 'label': the label is missing"),
        (FORMS["line breaks in text"] + "1,,x\n", "a, line 902, column 'score': the number is missing"),
        ("Run 3, final, checked\n" + CSV + "1,0,5\n", "a, line 303 has more than the 2 fields"),
        (CSV + "2,0.5\n", "(--positive)"),
        (CSV.replace("score", "prob"), "a has no column 'score'"),
        ("label,score\n", "a has no rows of data"),
        ("", "a is empty"),
        (CSV.encode("utf-16"), "(--encoding)"),
        (FORMS["gzip"][:-20], "a is damaged or incomplete"),
        (FORMS["parquet"][:-20], "a is damaged or incomplete"),
        (saved(ROWS.assign(score=ROWS.score.where(ROWS.index != 199)).to_parquet), "a, row 200, column 'score'"),
    ],
    ids=range(12),
)
def test_refusals_write_nothing(command, content, words):
    assert words in command.refusal(COUNT, {"a": content})
    assert not (command.folder / "out.csv").exists()


def test_too_many_scores(command, monkeypatch):
    monkeypatch.setattr(streaming, "MOST_SCORES", 20)
    assert "(--decimals)" in command.refusal(COUNT, {"a": CSV})


def test_an_input_is_never_overwritten(command):
    assert "one of the files to read" in command.refusal(COUNT.replace("out.csv", "./a"), {"a": CSV})
    assert (command.folder / "a").read_text() == CSV


@pytest.mark.parametrize("labels", [(0, 1), (False, True), ("no", "yes"), (-1.0, 1.0)])
@pytest.mark.parametrize("decimals", [0, 2])
def test_a_tally_of_rounded_scores_equals_pandas_groups(command, labels, decimals):
    """Eighths lie exactly halfway between two roundings, and some round to -0."""
    rng = np.random.default_rng(0)
    is_positive = rng.random(5000) < 0.3
    scores = np.append(rng.integers(-16, 16, 2500) / 8, rng.normal(0, 1, 2500))
    pd.DataFrame({"y": np.where(is_positive, labels[1], labels[0]), "p": scores}).to_parquet(
        command.folder / "a.parquet"
    )
    assert command.run(f"counts a.parquet --label y --score p --decimals {decimals} -o c.csv").status == 0
    expected = pd.Series(is_positive).groupby(scores.round(decimals) + 0.0).agg(["sum", "size"])[::-1]
    table = pd.read_csv(command.folder / "c.csv")
    assert table["score"].tolist() == expected.index.tolist()
    assert table["positives"].tolist() == expected["sum"].tolist()
    assert table["negatives"].tolist() == (expected["size"] - expected["sum"]).tolist()
