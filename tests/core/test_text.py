"""Rounding and shortening must not hide an answer."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics.core import text, thresholds
from metrics.core.series import Series
from tests.samples import scores_of


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (text.ap_text(0.99998), "0.99998"),
        (text.ap_text(1.0), "1.0000"),
        (text.percent_text(0.99998), "99.998%"),
        (text.percent_text(0.0002), "0.02%"),
        (text.signed_text(-0.00002), "−0.00002"),
        (text.signed_text(1e-17), "+0.0000"),
        (text.amount(1, "alerts"), "1 alert"),
        (text.amount(2, "alerts"), "2 alerts"),
    ],
)
def test_numbers(written, expected):
    assert written == expected


@given(st.lists(st.text("ab", min_size=1, max_size=4), max_size=8), st.integers(0, 40), st.integers(0, 40))
def test_shortened_names_stay_distinct(middles, before, after):
    names = ["x" * before + middle + "y" * after for middle in middles]
    short = text.distinct_names(names, 20)
    assert len(set(short)) >= len(set(names))
    assert all(len(name) <= 26 for name in short)


def test_a_near_miss_does_not_read_as_a_hit():
    curve = scores_of({"a.csv": "label,score\n0,0.9\n" + "1,0.5\n" * 9999}).series[0].curve()
    shortfall = thresholds.at_precision(curve, 1).shortfall
    assert re.findall(r"[\d.]+%", shortfall) == ["100%", "99.99%"]
    assert "precision" in shortfall


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=8), st.booleans())
def test_a_brief_threshold_selects_the_same_rows(scores, lower):
    values = np.array(scores)
    curve = Series("s", np.ones(len(values), bool), values, lower_is_better=lower).curve()
    for score in scores:
        brief = float(thresholds.brief_threshold(curve, score))
        assert ((values <= brief) == (values <= score) if lower else (values >= brief) == (values >= score)).all()
