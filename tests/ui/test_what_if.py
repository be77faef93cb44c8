import numpy as np
import pytest

from metrics.core.errors import InputError
from metrics.core.series import Series
from ui.scores.what_if import edited_series

SERIES = Series("score", np.array([True, False, True]), np.array([0.9, 0.5, 0.1]))
NOTHING = {"edited_rows": {}, "added_rows": [], "deleted_rows": []}


def test_editing_adding_and_deleting():
    changes = {"edited_rows": {2: {"Score": 0.95}}, "added_rows": [{"Score": 1}], "deleted_rows": [0]}
    edited = edited_series(SERIES, changes)
    assert edited.row_names(np.arange(3)) == ["2", "3", "new 1"]
    assert edited.every_ap()["step"] == 1 / 2


def test_a_row_without_a_score_is_named():
    with pytest.raises(InputError, match="Row new 1 has no score"):
        edited_series(SERIES, NOTHING | {"added_rows": [{"Positive": True}]})
