import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from metrics.core.series import Series
from metrics.scores import sweep


@given(st.lists(st.tuples(st.booleans(), st.floats(allow_nan=False)), min_size=1, max_size=20), st.booleans())
def test_any_scores_fit_on_the_axis(rows, lower):
    labels, scores = map(np.array, zip(*rows, strict=True))
    curve = Series("score", labels, scores, lower_is_better=lower).curve()
    axis = sweep.Axis.of(curve)
    assert set(scores) <= set(sweep.stops(curve, axis))
    assert all(-1e-3 <= axis.place(value) <= 1.001 for value in axis.round_values(6))
    assert len(sweep.dots(curve, axis, curve.tp)) == labels.sum()


@given(st.integers(0, 100), st.booleans(), st.sampled_from([10, 200]))
def test_histograms_agree_with_numpy(seed, lower, positives):
    scores = np.random.default_rng(seed).normal(size=500)
    curve = Series("score", np.arange(500) < positives, scores, lower_is_better=lower).curve()
    axis = sweep.Axis.of(curve)
    counts = np.array([np.histogram(side, 50, (axis.low, axis.high))[0] for side in np.split(scores, [positives])])
    bars, has_one_scale = sweep.histograms(curve, axis)
    assert has_one_scale == (positives == 200)
    tallest = counts.max() if has_one_scale else counts.max(axis=1, keepdims=True)
    np.testing.assert_allclose(bars, counts / tallest, atol=1e-3)
