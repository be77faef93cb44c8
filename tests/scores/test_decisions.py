"""Filters, units, splits, segments, calibration and lists of mistakes, each against a peer or a count by hand."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve
from sklearn.metrics import average_precision_score, brier_score_loss

import metrics
from metrics.core.columns import UserColumn, UserColumns
from metrics.core.series import Series
from metrics.core.shares import outcome_intervals
from metrics.scores.calibration import calibration
from metrics.scores.error_clusters import SegmentSearch, error_clusters
from metrics.tables.segments import SegmentOrder, segments
from tests.samples import CUSTOMERS, exactly
from tests.scores.facts import assert_names


def decide(command, options="", rows=CUSTOMERS):
    return command.json(f"threshold a.csv --label bought --score new {options}", {"a.csv": rows})


def counts(entry):
    return [entry[cell] for cell in ("tp", "fp", "fn", "tn")]


def test_chosen_on_some_rows_and_confirmed_on_the_others(command):
    result = decide(command, "--choose-on Split=VALIDATION --by region")
    assert (result["threshold"], counts(result["chosen"]), counts(result["confirmed"])) == (
        0.6,
        [3, 1, 0, 2],
        [1, 1, 2, 2],
    )
    assert {name: counts(entry) for name, entry in result["groups"].items()} == {
        "north": [1, 1, 0, 1],
        "south": [0, 0, 2, 1],
    }
    assert result["confirmed"]["interval"]["recall"] == pytest.approx(binomtest(1, 3).proportion_ci(0.95, "wilson"))
    assert result["notes"] == []  # two misses name no segment
    assert decide(command, "--confirm-on split=test")["confirmed"] == result["confirmed"]


def test_a_second_file_serves_as_a_split_does(command):
    head, *rows = CUSTOMERS.splitlines()
    command.write({"b.csv": pd.read_csv(io.StringIO("\n".join([head, *rows[6:]]))).iloc[:, ::-1].to_csv(index=False)})
    result = decide(command, "--confirm-on b.csv --by region", "\n".join([head, *rows[:6]]))
    assert (result["threshold"], counts(result["confirmed"])) == (0.6, [1, 1, 2, 2])
    assert counts(result["groups"]["south"]) == [0, 0, 2, 1]


def test_only_a_rule_on_the_same_rows_is_said_to_flatter(command):
    assert "(--choose-on split=validation)" in decide(command, "--as-is")["notes"][0]
    assert decide(command, "--at 0.5")["notes"] == []


@pytest.mark.parametrize(("right", "finding"), [(95, "support a"), (82, "are not enough to"), (60, "contradict a")])
def test_whether_the_confirming_rows_support_a_precision(command, right, finding):
    rows = ["part,bought,new", "a,1,0.9", "a,0,0.1", *(f"b,{int(row < right)},0.9" for row in range(100))]
    notes = decide(command, "--precision 0.8 --choose-on part=a", "\n".join(rows))["notes"]
    assert f"The confirming rows {finding}" in " ".join(notes)


@pytest.mark.parametrize(
    ("options", "facts"),
    [
        ("--choose-on split", "as in split=test"),
        ("--choose-on part=a", ("no column", "'part'")),
        ("--choose-on split=test --confirm-on region=north", "have 3 in common"),
        ("--choose-on 'age>0'", "No row is left"),
        ("--choose-on age=22", ("no positives", "'age'", "'22'")),
        ("--where 'region>3'", "needs numbers, or dates"),
        ("--where region=east", ("'east'", "'region'", "'north'", "'south'")),
        ("--precision 80", "from 0 to 1"),
        ("--precision 0.5 --alerts 3", "Give one rule"),
        ("--at 0.5 --beta 2", "not both"),
        ("--at nan", "NaN"),
        ("--costs -1 2", "two numbers, 0 or more"),
        ("--score old", "Choose one (--score, or --where)"),
        ("--unit region --total-positives 9", "counts some that have no row"),
    ],
)
def test_a_refusal(command, options, facts):
    message = command.refusal(f"threshold a.csv --label bought --score new {options}", {"a.csv": CUSTOMERS})
    assert_names(message, facts)


@pytest.mark.parametrize(
    ("where", "query"),
    [
        ("region=north --where split=test", "region == 'north' and split == 'test'"),
        ("age=21.0 --where age=22 --where age=26", "age in (21, 22, 26)"),
        ("'age>=23' --where 'age<30'", "23 <= age < 30"),
        ("'day<=2024-02' --where 'region!=south'", "day <= '2024-02-01' and region != 'south'"),
    ],
)
def test_a_filter(command, where, query):
    rows = pd.read_csv(io.StringIO(CUSTOMERS)).query(query)
    files = {"a.csv": CUSTOMERS + "z,2025-01-01,train,east,99,,,,\n"}  # which needs no label
    (result,) = command.json(f"ap a.csv --label bought --score new --where {where}", files)["results"]
    assert (result["rows"], result["ap"]["step"]) == (
        len(rows),
        exactly(average_precision_score(rows.bought, rows.new)),
    )


def test_the_file_of_mistakes(command):
    decide(command, "--at 0.6 --baseline old --mistakes out.csv")
    listed = pd.read_csv(command.folder / "out.csv", dtype=str, keep_default_na=False)
    assert listed[["id", "Outcome", "Score", "Score of old", "note"]].to_numpy().tolist() == [
        ["k", "miss", "0.15", "0.7", "1/2"],
        ["h", "false alarm", "0.85", "0.2", "'=SUM(A1)"],
        ["j", "miss", "0.45", "0.1", "<b>Late</b> payer"],
        ["c", "false alarm", "0.7", "0.9", ""],
    ]


def clustered(seed, units=150, size=6):
    rng, unit = np.random.default_rng(seed), np.repeat(np.arange(units), size)
    positive = rng.random(len(unit)) < np.where(rng.random(units) < 0.3, 0.8, 0.05)[unit]
    return positive, positive + rng.normal(size=units)[unit] + rng.normal(0, 0.4, len(unit)), unit


def test_intervals_with_units_are_those_of_a_plain_bootstrap_over_units():
    (positive, score, unit), rng, draws = clustered(0), np.random.default_rng(1), []
    for _ in range(600):
        times = np.bincount(rng.integers(150, size=150), minlength=150)[unit]
        found = times @ (positive & (score >= 0.5))
        ap = average_precision_score(positive, score, sample_weight=times)
        draws.append((ap, found / (times @ (score >= 0.5)), found / (times @ positive)))
    series = Series("s", positive, score, columns=UserColumns.of({"u": pl.Series(unit)}), unit="u")
    shares = outcome_intervals(series, 0.5)
    ours = [metrics.ap_interval(positive, score, unit=unit), shares["precision"], shares["recall"]]
    assert np.array(ours) == pytest.approx(np.percentile(draws, (2.5, 97.5), axis=0).T, abs=0.025)
    assert np.ptp(ours[0]) > 1.5 * np.ptp(metrics.ap_interval(positive, score))


def test_copies_of_a_row_add_nothing_to_a_comparison_by_unit(command):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"patient": range(200), "label": rng.integers(2, size=200)})
    rows = rows.assign(a=rows.label + rng.normal(size=200), b=rows.label + rng.normal(size=200))

    def compared(frame, options=""):
        return command.json(f"ap a.csv --score a --baseline b {options}", {"a.csv": frame.to_csv(index=False)})

    once, copied = compared(rows), pd.concat([rows] * 9)
    by_unit, by_row = compared(copied), compared(copied, "--as-is")
    assert by_unit["comparison"][0]["interval"] == pytest.approx(once["comparison"][0]["interval"], abs=0.012)
    assert ["(--unit patient)" in " ".join(one["notes"]) for one in (once, by_unit, by_row)] == [False, False, True]


def test_a_verdict_names_its_convention_and_any_usual_one_that_would_reverse_it(command):
    """Ties at the top are a straight line to the trapezoid, and a low step to the others."""
    rows = ["label,tied,spread", *(f"{row % 2},1,{(row * 37 % 400) / 400 + row % 2 * 0.1}" for row in range(400))]
    arguments = "ap a.csv --label label --score tied --baseline spread"
    (gap,) = command.json(arguments, {"a.csv": "\n".join(rows)})["comparison"]
    assert gap["outcome"] == "worse"
    assert "AP (Non-interpolated)" in gap["verdict"]
    assert "Trapezoid" not in gap["verdict"]
    (gap,) = command.json(f"{arguments} --convention trapezoid")["comparison"]
    _, other_winner = gap["verdict"].split("Non-interpolated")
    assert gap["outcome"] == "better"
    assert_names(other_winner, ["tied", "worse"])


@pytest.mark.parametrize(
    ("name", "values", "titles", "order"),
    [
        ("age", range(100), ["under 20", "20 to 39", "40 to 59", "60 to 79", "80 or more"], SegmentOrder.NUMBERS),
        ("orders", ["10", "9", "", "2", "2.0"], ["2", "9", "10", "(empty)"], SegmentOrder.NUMBERS),
        (
            "x",
            [0] * 90 + list(range(1, 21)),
            ["0", "1 to 5", "6 to 10", "11 to 15", "16 or more"],
            SegmentOrder.NUMBERS,
        ),
        ("day", ["1/15/2024", "12/1/2023"], ["12/1/2023", "1/15/2024"], SegmentOrder.DATES),
        ("month", ["10/1/2023", "1/1/2024", "9/1/2023"], ["9/1/2023", "10/1/2023", "1/1/2024"], SegmentOrder.DATES),
        ("day", ["2/3/2024", "3/1/2024"], ["2/3/2024", "3/1/2024"], SegmentOrder.NONE),
        (
            "at",
            pd.date_range("2023-01-01", "2023-10-31 12:00", 99),
            [f"2023-{m:02}" for m in range(1, 11)],
            SegmentOrder.DATES,
        ),
        ("class_id", range(30, 0, -1), list(map(str, range(30, 0, -1))), SegmentOrder.NONE),
        ("fold", [2, 0, 1], ["0", "1", "2"], SegmentOrder.FOLDS),
    ],
)
def test_segments(name, values, titles, order):
    found = segments(UserColumn(name, pl.Series(list(map(str, values)))), True)
    assert ([found.names[code] for code in np.unique(found.codes)], found.order) == (titles, order)


def test_folds_give_a_mean_and_a_spread(command):
    rows = "fold,bought,new\n1,1,0.9\n1,0,0.1\n2,1,0.2\n2,0,0.8\n"  # APs of 1 and 1/2
    printed = command.run("threshold a.csv --label bought --at 0.5 --by fold", {"a.csv": rows}).out
    assert f"AP 0.7500 ± {8**-0.5:.4f}" in printed


def test_calibration_is_scikit_learns():
    rng = np.random.default_rng(0)
    score = rng.random(2000)
    for positive, biased in ((rng.random(2000) < score, False), (rng.random(2000) < score / 3, True)):
        found = calibration(Series("s", positive, score))
        assert np.array([found.shares, found.scores]) == exactly(
            np.array(calibration_curve(positive, score, n_bins=10, strategy="quantile"))
        )
        assert (found.brier, found.is_biased) == (exactly(brier_score_loss(positive, score)), biased)
    assert "undefined" in calibration(Series("s", positive, score - 0.5))


def test_a_weak_segment_is_named_and_a_rare_one_is_not():
    rng = np.random.default_rng(0)
    shop, city = rng.integers(6, size=(2, 6000))
    positive = rng.random(6000) < np.where(city == 2, 0.05, 0.3)
    score = rng.normal(size=6000) + positive * np.where(shop == 4, 0.8, 2)
    series = Series("s", positive, score, columns=UserColumns.of({"shop": pl.Series(shop), "city": pl.Series(city)}))
    (named,) = error_clusters(series, SegmentSearch(1, ("shop", "city")))
    assert named[:4] == ("shop", "4", "fn", exactly((score[positive & (shop == 4)] < 1).mean()))
