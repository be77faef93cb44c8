"""A threshold is judged on rows that had no part in choosing it, and a segment is named only beyond chance."""

from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from scipy.stats import norm

import metrics
from metrics.core.columns import UserColumns
from metrics.core.cross_validation import FLAGGED, cross_validated
from metrics.core.series import Series
from metrics.core.thresholds import Rule, choose
from metrics.scores.error_clusters import SegmentSearch, error_clusters, weak_segments
from tests.doubted import COIN, KEYS, ORDER, ROWS, WEAK, csv
from tests.scores.facts import assert_names

RULES = [Rule(), Rule("precision", (0.8,)), Rule("recall", (0.7,)), Rule("cost", (1, 5))]


@pytest.mark.parametrize("rule", RULES)
def test_with_ten_rows_each_is_judged_by_the_other_nine(rule):
    series = Series("a", ROWS.label.to_numpy()[:10] == 1, ROWS.score.to_numpy()[:10])
    others = [series.take(np.delete(np.arange(10), row)) for row in range(10)]
    expected = series.score >= [choose(rest.curve(), rule).point.threshold for rest in others]
    assert cross_validated(series, rule).flagged(FLAGGED).tolist() == expected.tolist()


def test_a_units_rows_are_held_out_together():
    once = Series("a", ROWS.label.to_numpy()[:10] == 1, ROWS.score.to_numpy()[:10])
    rows = np.tile(np.arange(10), 7)
    copied = replace(once.take(rows), columns=UserColumns.of({"id": pl.Series(rows)}), unit="id")
    assert cross_validated(copied, Rule()).score.tolist() == cross_validated(once, Rule()).score[rows].tolist()


def test_cross_validated_f1_is_what_new_rows_get():
    """Positives score one standard deviation higher, so a threshold's true outcomes follow from the normal curve."""
    chosen, confirmed, true = [], [], []
    for seed in range(150):
        rng = np.random.default_rng(seed)
        label = np.arange(200) < 40
        point = metrics.choose_threshold(label, rng.normal(label))
        found, false = 0.2 * norm.sf(point.threshold - 1), 0.8 * norm.sf(point.threshold)
        chosen.append(point.f1), confirmed.append(point.confirmed.f1), true.append(2 * found / (0.2 + found + false))
    assert np.mean(confirmed) == approx(np.mean(true), abs=0.015)
    assert np.mean(chosen) > np.mean(true) + 0.03


def test_the_order_of_rows_and_the_form_of_the_file_do_not_matter(command):
    confirmed = command.json("threshold a.csv", {"a.csv": csv(ROWS)})["confirmed"]
    assert (confirmed["method"], confirmed["rows"]) == ("cross-validation", 300)
    assert command.json("threshold b.csv", {"b.csv": csv(ROWS.iloc[ORDER])})["confirmed"] == confirmed
    assert "confirmed" not in command.json("threshold a.csv --as-is")
    command.run("counts a.csv --label label --score score -o c.csv")
    counted = command.json("threshold c.csv")["confirmed"]
    assert (counted["rows"], counted["f1"]) == (300, approx(confirmed["f1"], abs=0.03))


def test_the_app_and_the_brief_give_the_commands_figures(command, guest):
    confirmed = command.json("threshold a.csv --precision 0.8", {"a.csv": csv(ROWS)})["confirmed"]
    visitor = guest("/threshold?rule=precision").upload(("a.csv", csv(ROWS)))
    shown = f"Precision {confirmed['precision']:.1%}"
    guest(visitor.sees(shown).sees("cross-validated").link()).sees(shown)
    visitor.click("One-page brief").sees(f"{confirmed['precision']:.1%} of those flagged are right")


def test_a_stated_split_is_used_until_the_visitor_takes_all_rows(guest):
    rows = ROWS.assign(split=np.array(["train", "val", "test"]).repeat(100))
    threshold = metrics.choose_threshold(rows.label[100:200], rows.score[100:200]).threshold
    found = (rows.score[200:] >= threshold) & (rows.label[200:] == 1)
    visitor = guest("/threshold").upload(("a.csv", csv(rows))).sees("of 100 rows").sees(f"It finds {found.sum()} of")
    visitor.choose("Choose it on", "All rows").sees("cross-validated").go("").go("threshold").sees("· 200 rows")


@pytest.mark.parametrize("second", [ROWS.iloc[ORDER], ROWS.head(100), pd.concat([ROWS, ROWS.assign(score=WEAK)])])
def test_the_same_rows_confirm_nothing(command, second):
    files = {"a.csv": csv(ROWS), "b.csv": csv(second)}
    assert "the same as rows of a.csv" in command.refusal("threshold a.csv --confirm-on b.csv", files)
    assert command.json("threshold a.csv --confirm-on b.csv", {"b.csv": csv(ROWS, score=WEAK)})["confirmed"]


def test_a_gate_compares_the_outcomes_at_the_threshold(command):
    files = {"a.csv": csv(ROWS[["label"]], old=ROWS.score, new=ROWS.score * 0.6, percent=ROWS.score * 100)}
    done = command.run("threshold a.csv --score new --baseline old --at 0.5 --fail-if worse", files)
    assert (done.status, "F1 at the threshold" in done.err) == (1, True)
    (gap,) = command.json("threshold a.csv --score new --baseline old --at 0.5")["comparison"]
    new, old = (metrics.pr_curve(ROWS.label, ROWS.score * scale).at(0.5).f1 for scale in (0.6, 1))
    assert gap["difference"] == approx(new - old)
    (gap,) = command.json("threshold a.csv --score new --baseline old --precision 0.7")["comparison"]
    assert (gap["outcome"], gap["measure"]) == ("identical", "recall")
    assert "another scale" in command.refusal("threshold a.csv --score new --baseline percent --at 0.5 --fail-if worse")


def test_a_requirement_that_is_contradicted_or_out_of_reach_fails_any_gate(command):
    rows = ROWS.assign(split=np.where(COIN, "validation", "test"))
    rows["score"] = rows.score.where(COIN == 1, rows.score - 0.3)
    done = command.run("threshold a.csv --recall 0.9 --fail-under 0.01", {"a.csv": csv(rows)})
    assert done.status == 1
    assert_names(done.err, ["contradict", "recall", "90%"])
    done = command.run("threshold a.csv --recall 0.9 --total-positives 500 --fail-under 0.01", {"a.csv": csv(ROWS)})
    assert (done.status, "No threshold reaches 90% recall" in done.err) == (1, True)


def three_large_units(seed, harm=0):
    rng, unit = np.random.default_rng(seed), np.repeat(np.arange(103), [200] * 3 + [10] * 100)
    site = np.where(unit < 3, "large", np.where(unit % 2, "odd", "even"))
    positive = rng.random(len(unit)) < 0.4
    score = (1.3 - harm * (site == "odd")) * positive + 0.8 * rng.normal(size=103)[unit] + 0.6 * rng.normal(size=1600)
    columns = UserColumns.of({"unit": pl.Series(unit), "site": pl.Series(site)})
    return Series("score", positive, score, columns=columns, unit="unit")


def test_a_sound_segment_of_few_large_units_is_rarely_named_and_a_weak_one_is():
    trials = [three_large_units(seed) for seed in range(150)]
    assert np.mean([bool(error_clusters(series, SegmentSearch(0.8, ("site",)))) for series in trials]) <= 0.07
    assert np.mean([bool(weak_segments(series, 0.8, "site", True)) for series in trials]) <= 0.07
    named = [
        [one.segment for one in weak_segments(three_large_units(seed, 2), 0.8, "site", True)] for seed in range(20)
    ]
    assert named.count(["odd"]) >= 16


def test_the_brief_names_a_weak_segment_and_never_an_individual(command):
    hidden = (KEYS % 4 == 0) & (ROWS.label == 1)
    rows = ROWS.assign(score=ROWS.score.mask(hidden, 0), region=np.where(KEYS % 4, "north", "south"))
    command.write({"a.csv": csv(rows, contact=[f"user{key % 4}@example.org" for key in KEYS])})
    assert command.run("threshold a.csv --by region --brief b.html").status == 0
    assert f"none of the {hidden.sum()} positives is found" in (command.folder / "b.html").read_text()
    assert command.run("threshold a.csv --by contact --brief b.html").status == 0
    assert "example.org" not in (command.folder / "b.html").read_text()


def test_repeated_ids_are_the_unit_unless_each_row_is_asked_for(command):
    files = {"a.csv": csv(pd.concat([ROWS.assign(patient_id=KEYS)] * 9))}
    by_unit, by_row = (command.json(f"ap a.csv --interval {flag}", files) for flag in ("", "--unit none"))
    widths = [np.diff(document["results"][0]["interval"]["step"]).item() for document in (by_unit, by_row)]
    assert widths[0] == approx(3 * widths[1], rel=0.15)  # the square root of nine copies
    assert "(--unit none)" in by_unit["notes"][0]


def test_a_group_is_one_however_unicode_spells_it(command):
    composed, decomposed = "Caf\u00e9", "Cafe\u0301"
    rows = [f"1,0.9,{composed}", f"0,0.8,{decomposed}", f"1,0.7,{decomposed}", "1,0.6,Bar", "0,0.5,Pub", "1,0.4,Inn"]
    files = {"a.csv": "\n".join(["label,score,place", *rows])}
    groups = command.json("threshold a.csv --at 0.75 --by place", files)["groups"]
    assert list(groups) == [composed, "Bar", "Pub", "Inn"]
    assert [groups[composed][cell] for cell in ("tp", "fp", "fn", "tn")] == [1, 1, 1, 0]
    for typed in (composed, decomposed):
        (result,) = command.json(f"ap a.csv --where place={typed}")["results"]
        assert result["ap"]["step"] == pytest.approx((1 + 2 / 3) / 2)
