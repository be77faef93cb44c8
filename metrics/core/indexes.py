"""Rows pair by position, as in scikit-learn, although pandas' own operations would pair them by index."""

import sys
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from .doubts import Doubt, ask
from .errors import MetricWarning
from .lazy_import import pd
from .notes import Fix, Option


def _reordered(inputs: Mapping[str, Any]) -> tuple[str, list[str]]:
    """The first input with an index, and any others that have the same index in another order."""
    if "pandas" not in sys.modules:
        return "", []
    indexes = {name: value.index for name, value in inputs.items() if isinstance(value, pd.Series | pd.DataFrame)}
    if not indexes:
        return "", []
    first, ours = next(iter(indexes.items()))
    return first, [
        name
        for name, theirs in indexes.items()
        if len(ours) == len(theirs) and not ours.equals(theirs) and ours.isin(theirs).all()
    ]


def check_indexes(inputs: Mapping[str, Any], as_is: bool, headline: Callable[..., str]) -> None:
    """Ask how to pair inputs whose indexes are the same but for their order. With ``as_is``, only warn.

    ``headline`` takes the inputs by name, and scores them by position.
    """
    first, others = _reordered(inputs)
    if not others:
        return
    fact = f"{first} and {others[0]} have the same index in a different order."
    aligned = " and ".join(f"{name}.loc[{first}.index]" for name in others)
    by_index = Fix(f"To pair their rows by index, pass {aligned}", Option.JOIN, "id")
    if as_is:
        warnings.warn(f"{fact} Their rows are paired by position. {by_index.words}.", MetricWarning, stacklevel=4)
        return

    def headline_with(doubt: Doubt, choice: Fix) -> str:
        if choice.option is Option.AS_IS:
            return headline(**inputs)
        index = inputs[first].index
        aligned_inputs = {name: inputs[name].loc[index] for name in others}
        return headline(**{**inputs, **aligned_inputs})

    ask([Doubt(fact, by_index, plain="Pair their rows by position")], headline_with)
