"""The worked table and the written sum."""

import re
from fractions import Fraction
from math import inf, prod

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import metrics
from metrics.core.conventions import Counting
from metrics.scores import working
from tests.reference import CONVENTIONS, GRIDS, TIES, Rows, envelope, rows

OPTIONS = (st.sampled_from(TIES), st.sampled_from(GRIDS), st.sampled_from(CONVENTIONS))


@pytest.fixture
def tutorial():
    return metrics.pr_curve(*metrics.random_scores(5, seed=1001))._core


@given(rows(), *OPTIONS[:2])
def test_the_shares_sum_to_ap_under_every_convention(data, ties, grid):
    curve = data.series().curve(Counting(ties, grid))
    for key, expected in data.aps(ties, grid).items():
        shares = working.worked_table(curve, key)["share"]
        assert shares.sum(skipna=False) == approx(float(expected))
        assert shares[: working.rows_to_full_recall(curve)].sum() == approx(float(expected))
        assert [working.ap_so_far(curve, key, row) for row in shares.index] == approx(shares.cumsum().tolist())


@given(rows(), OPTIONS[0])
def test_each_row_of_the_table(data, ties):
    table, points = working.worked_table(data.series().curve(Counting(ties)), "step"), data.points(ties)
    counts = [(0, 0), *map(data.counts, data.alert_sets(ties))]
    assert table["threshold"][0] == (-inf if data.lower_is_better else inf)
    assert table["threshold"][1:].tolist() == [
        data.scores[min(alerts, key=data.merit)] for alerts in data.alert_sets(ties)
    ]
    for row, (tp, fp), (recall, precision) in zip(table.itertuples(), counts, [(0, 1), *points], strict=True):
        assert (row.tp, row.fp, row.fn, row.tn) == (tp, fp, data.positives - tp, counts[-1][1] - fp)
        assert (row.recall, row.precision, row.envelope) == approx((recall, precision, envelope(points, recall)))
    assert table[["positives_in", "negatives_in"]].cumsum().to_numpy().tolist() == list(map(list, counts))


@given(rows(), st.integers(0, 8), st.integers(0, 30))
def test_a_window_is_part_of_the_whole_table(data, start, length):
    curve = data.series().curve()
    window = working.worked_table(curve, "voc07", start, start + length)
    pd.testing.assert_frame_equal(
        window, working.worked_table(curve, "voc07")[start : start + length], check_index_type=False
    )
    assert len(working.readable_table(curve, "voc07", start, start + length)) == len(window)


@given(rows(weights=False), *OPTIONS)
def test_small_data_is_written_in_exact_fractions(data, ties, grid, key):
    curve, expected = data.series().curve(Counting(ties, grid)), data.aps(ties, grid)[key]
    assert working.is_small(curve)
    table = working.readable_table(curve, key)
    assert sum(map(Fraction, table["Share of AP"])) == expected
    shown = [tuple(map(Fraction, pair)) for pair in zip(table["Recall"], table["Precision"], strict=True)]
    assert shown == [(0, 1), *data.points(ties)]
    added, divisor = re.match(r"\((.*)\) / (\d+)", working.sum_text(curve, key)).groups()
    assert sum(prod(map(Fraction, term.split(" × "))) for term in added.split(" + ")) / int(divisor) == expected


def test_the_tutorials_sum(tutorial):
    assert working.sum_text(tutorial, "step") == "(1 + 1 + 3/4) / 3 = 11/12 ≈ 0.9167"
    assert working.sum_text(tutorial, "step", latex=True) == r"(1 + 1 + \frac{3}{4}) / 3 = \frac{11}{12} \approx 0.9167"
    assert working.sum_text(tutorial, "voc07") == "(7 × 1 + 4 × 3/4) / 11 = 10/11 ≈ 0.9091"


def test_the_tutorials_table_stops_at_full_recall(tutorial):
    table = working.readable_table(tutorial, "step", stop=working.rows_to_full_recall(tutorial))
    assert table["Threshold"].tolist() == ["∞", "0.86", "0.63", "0.34", "0.24"]
    assert table["Precision"].tolist() == ["1", "1/1", "2/2", "2/3", "3/4"]
    assert table["Share of AP"].tolist() == ["0", "1/3", "1/3", "0", "1/4"]


def test_the_eleven_levels(tutorial):
    table = working.level_table(tutorial, "voc07")
    assert table["Recall level"].tolist() == ["0", *(f"0.{digit}" for digit in range(1, 10)), "1"]
    assert table["Envelope"].tolist() == ["1"] * 7 + ["3/4"] * 4


def test_weighted_data_is_written_in_decimals():
    curve = Rows([0, 1], [2, 1], [0.5, 1]).series().curve()
    assert working.readable_table(curve, "step")["Precision"].tolist() == ["1.0000", "0.0000", "0.6667"]
    assert set(working.level_table(curve, "coco101")["Envelope"]) == {"0.6667"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("key", CONVENTIONS)
def test_tables_without_positives_or_rows(key, grid):
    curve = Rows([0, 0], [2, 1]).series().curve(Counting(grid=grid))
    table = working.readable_table(curve, key, stop=working.rows_to_full_recall(curve))
    assert table["Recall"].tolist() == table["Share of AP"].tolist() == ["undefined"] * 3
    nothing_found = Rows([], [], total=3).series().curve(Counting(grid=grid))
    assert working.readable_table(nothing_found, key)[["FN", "Share of AP"]].to_numpy().tolist() == [["3", "0"]]
    assert working.sum_text(nothing_found, key).endswith("= 0.0000")
