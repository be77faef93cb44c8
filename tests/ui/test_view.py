import math
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ui.settings.view import View


@given(st.floats(allow_nan=False), st.text(max_size=100), st.booleans(), st.none() | st.integers(0, 10))
def test_a_view_survives_its_query(threshold, title, switch, decimals):
    view = View(threshold=threshold, title=title, all_rows=switch, decimals=decimals)
    assert View.from_query(view.to_query()) == (view, [])


def test_the_query_is_short_and_readable():
    assert View(n=5, beta=2.0, cut=True, threshold=math.inf).to_query() == {
        "n": "5",
        "threshold": "inf",
        "beta": "2",
        "cut": "1",
        "v": "3",
    }


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("n", "0"),
        ("n", "five"),
        ("n", "9" * 5000),
        ("seed", "-1"),
        ("threshold", "nan"),
        ("convention", "voc"),
        ("cut", "yes"),
    ],
    ids=lambda value: value[:10],
)
def test_a_bad_setting_is_named_and_the_rest_kept(name, text):
    view, faults = View.from_query({name: text, "k": "3", "v": "3", "utm_source": "mail"})
    assert asdict(view) == asdict(View(k=3))
    assert len(faults) == 1
    assert f"This link's {name} is" in faults[0]
