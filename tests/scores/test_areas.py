"""What is shaded is what is summed."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics import pr_curve, random_scores
from metrics.core.conventions import CONVENTIONS


def shaded(figure):
    x, y = figure.data[0].x, figure.data[0].y
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2  # the shoelace formula


@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 6)), min_size=1, max_size=12).filter(lambda rows: max(rows)[0]),
    st.sampled_from(list(CONVENTIONS)),
    st.sampled_from(["group", "order"]),
    st.sampled_from([None, 15]),
)
def test_the_shaded_area_is_ap(rows, convention, ties, total):
    curve = pr_curve(*zip(*rows, strict=True), ties=ties, total_positives=total)
    assert shaded(curve.plot(convention)) == pytest.approx(curve.ap(convention))


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_a_large_curve_is_thinned_and_keeps_its_shape(convention):
    curve = pr_curve(*random_scores(200_000, separation=1, prevalence=0.1))
    figure = curve.plot(convention, threshold=0.5)
    (line,) = figure.select_traces({"name": "Curve"})
    assert len(line.x) < 1000
    assert (line.y.min(), line.x[-1]) == (curve.precision.min(), 1)
    assert shaded(figure) == pytest.approx(curve.ap(convention))


def test_hover_gives_the_threshold_and_counts():
    (line,) = pr_curve([1, 0, 1], [0.9, 0.5, 0.1]).plot().select_traces({"name": "Curve"})
    assert line.customdata[1:3].tolist() == [[0.9, 1, 0, 1, 1, 1, 1 / 2], [0.5, 1, 1, 1, 0, 1 / 2, 1 / 2]]


def test_a_curve_has_no_spike_at_recall_0():
    assert pr_curve([1, 0, 1], [2, 2, 1]).plot().data[1].y[:2].tolist() == [1 / 2, 1 / 2]
    long = pr_curve([1, 0, 0] + [1] * 297, range(300, 0, -1))
    assert (long.plot().data[1].x[0], long.plot().data[1].y[0]) == (8 / 298, 8 / 10)
    assert pr_curve([1] * 290 + [0] * 10, range(300, 0, -1)).plot().data[1].x[0] == 0
