from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from metrics.core.columns import UserColumns
from metrics.core.errors import InputError
from metrics.core.series import Series
from metrics.scores.data import Scores


def test_every_argument_is_part_of_the_key_and_an_error_is_not_kept():
    series = Series("score", np.array([True, False, True]), np.array([0.9, 0.5, 0.1]))
    series = replace(series, columns=UserColumns.of({"town": pl.Series(["a", "b", "c"])}))
    scores = Scores("file", (series,))
    groups = scores.split(series, "town")
    with pytest.raises(InputError, match="the limit is 2 groups"):
        scores.split(series, "town", 2)
    assert scores.split(series, "town") is groups
    assert scores.split(replace(series, score=-series.score), "town") is not groups
