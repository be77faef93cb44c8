"""The order of detections by score."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from metrics.detection.ranking import by_falling_score

HARD_TO_TELL_APART = st.sampled_from([0.0, -0.0, 0.5, 0.5 + 1e-12, 0.5 - 1e-12, -0.5, 1e-60, 1e60, 2e60])


@given(st.lists(st.floats(0, 1, width=32) | st.just(0.25)) | st.lists(HARD_TO_TELL_APART | st.floats(allow_nan=False)))
def test_scores_fall_and_ties_stay_in_order(scores):
    expected = sorted(range(len(scores)), key=lambda row: -scores[row])
    assert by_falling_score(np.array(scores, float)).tolist() == expected
