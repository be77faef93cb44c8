from math import isnan

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from metrics import InputError
from metrics.core.conventions import USUAL, Counting
from metrics.core.series import Series
from metrics.scores.mistakes import costliest
from tests.reference import CONVENTIONS, GRIDS, TIES, Rows, floats, rows


def without(data, row):
    def rest(values):
        return values and values[:row] + values[row + 1 :]

    total = data.total and float(data.total - data.labels[row] * data.weight(row))
    return Rows(rest(data.labels), rest(data.scores), rest(data.weights), total, data.lower_is_better)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("ties", TIES)
@given(rows(most=12), st.sampled_from(GRIDS))
def test_ap_without_each_mistake_agrees_with_recomputing_it(ties, data, grid):
    for record in costliest(data.series(), Counting(ties, grid), 2).to_dict("records"):
        row = int(record["row"]) - 1
        assert (record["positive"], record["score"]) == (data.labels[row], data.scores[row])
        if (rest := without(data, row)).positives:
            assert {key: record[key] for key in CONVENTIONS} == approx(floats(rest.aps(ties, grid)))
        else:
            assert all(isnan(record[key]) for key in CONVENTIONS)


@given(rows(), st.sampled_from(TIES))
def test_the_highest_negatives_and_lowest_positives_are_listed(data, ties):
    ranked = data.ranked(ties)
    negatives, positives = ([row for row in ranked if data.labels[row] == label] for label in (0, 1))

    def wrong(negative, positive):
        if ties == "group":
            return data.merit(negative) >= data.merit(positive)
        return ranked.index(negative) < ranked.index(positive)

    expected = [row for row in negatives if any(wrong(row, other) for other in positives)][:3]
    expected += [row for row in positives[::-1] if any(wrong(other, row) for other in negatives)][:3]
    table = costliest(data.series(), Counting(ties, "exact"), 3)
    assert table["row"].tolist() == [str(row + 1) for row in expected]
    assert table["rank"].tolist() == [ranked.index(row) + 1 for row in expected]


def test_rows_go_by_their_ids():
    series = Series("score", np.array([False, True, False]), np.array([3.0, 2, 1]), ids=pl.Series("id", list("abc")))
    assert costliest(series, USUAL)["row"].tolist() == ["a", "b"]


def test_a_counts_table_has_no_rows_to_list():
    series = Series("score", np.array([False, True]), np.array([2.0, 1]), np.array([5, 7]), counted=True)
    with pytest.raises(InputError, match="need rows"):
        costliest(series, USUAL)
