"""Array types, and the checks that turn a caller's input into them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

Array = NDArray[Any]
Json = Any
"""Whatever ``json`` can hold."""
Progress = Callable[[float], object]
"""Called with the share of a long job that is done."""
ROUNDING = 1e-12
"""Sums of weights that differ by less than this share are taken as equal."""


def numbers(values: ArrayLike, name: str, dimensions: int = 1) -> Array:
    """Floats without NaN. float32 is kept: it orders exactly as its float64 copy would."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"got {array.dtype}")
        if array.dtype != np.float32:
            array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers, in rows of one length: {error}") from None
    array = shaped(array, name, dimensions)
    if array.size and np.isnan(array.min()):
        where = ", ".join(map(str, np.argwhere(np.isnan(array))[0]))
        raise InputError(f"{name}[{where}] is NaN. Give it a value, or leave that row out.")
    return array


def as_array(values: ArrayLike, name: str) -> Array:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length.") from None
    if array.dtype.kind == "U" and (array == "nan").any():
        return np.asarray(values, object)  # in a list of text, NumPy spells out a missing value
    return array


def shaped(values: ArrayLike, name: str, dimensions: int = 1) -> Array:
    array = as_array(values, name)
    if dimensions == 1 and array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != dimensions:
        wanted = "one value for each row" if dimensions == 1 else "a table with one row for each sample"
        raise InputError(f"{name} must be {wanted}, but its shape is {array.shape}.")
    return array


def check_lengths(**arrays: Array | None) -> None:
    lengths = {name: len(array) for name, array in arrays.items() if array is not None}
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"The inputs differ in length: {found}. Give one of each for every row.")
    if 0 in lengths.values():
        raise InputError(f"{next(iter(lengths))} is empty. Give at least one row.")


def previous(values: Array) -> Array:
    """Each value's predecessor along the last axis, and 0 for the first."""
    return np.concatenate((np.zeros((*values.shape[:-1], 1), values.dtype), values), axis=-1)[..., :-1]


def run_ends(values: Array) -> Array:
    """The index of the last item in each run of equal values."""
    return np.flatnonzero(np.append(values[1:] != values[:-1], len(values) > 0))


def spread(length: int, most: int) -> Array:
    """Up to ``most`` evenly spaced indices, with the first and the last."""
    return np.unique(np.linspace(0, length - 1, min(length, most)).round().astype(np.intp))
