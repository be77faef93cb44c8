"""Array types, and the checks that turn a caller's input into them."""

from __future__ import annotations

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


def untracked(values: Any) -> Any:
    """A tensor, or a list of them, as NumPy's: without its gradient, and in a type that NumPy has."""
    if isinstance(values, list | tuple) and values and hasattr(values[0], "detach"):
        return list(map(untracked, values))
    if not hasattr(values, "detach"):
        return values
    tensor = values.detach().cpu()
    if "bfloat" in str(tensor.dtype):
        tensor = tensor.float()
    return np.asarray(tensor)


def numbers(values: ArrayLike, name: str, dimensions: int = 1) -> Array:
    """The input as an array of floats without NaN, or an error about ``name``.

    float32 is kept: it orders exactly as its float64 copy would.
    """
    values = untracked(values)
    _check_unmasked(values, name)
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"got {array.dtype}")
        if isinstance(values, list | tuple) and array.dtype == float and 2**53 <= np.abs(array).max(initial=0) < np.inf:
            array = np.array(values, object)  # NumPy has rounded any integers among them
        if array.dtype != np.float32:
            array = in_order(array)
    except OverflowError:
        raise InputError(f"{name} holds a number beyond 1e308, the largest that a float can be. Rescale it.") from None
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers, in rows of one length: {error}") from None
    array = shaped(array, name, dimensions)
    if array.size and np.isnan(array.min()):
        where = ", ".join(map(str, np.argwhere(np.isnan(array))[0]))
        raise InputError(f"{name}[{where}] is NaN. Give it a value, or leave that row out.")
    return array


def in_order(values: Array) -> Array:
    """The values as float64. Integers beyond 2**53 that would round to one float are moved apart by the least step."""
    floats = values.astype(np.float64, copy=False)
    if values.dtype.kind not in "iuO" or not 2**53 <= np.abs(floats).max(initial=0) < np.inf:
        return floats
    distinct, places = np.unique(values, return_inverse=True)
    # Read as an integer, a float's bits count the floats from 0 up, so adding 1 gives the next float.
    bits = np.abs(distinct.astype(np.float64)).view(np.int64)
    signed_bits = np.where(distinct < 0, -bits, bits)
    # A running maximum, with each position taken off and put back, leaves each at least 1 above the one before.
    steps = np.arange(len(distinct))
    apart = np.maximum.accumulate(signed_bits - steps) + steps
    return (np.sign(apart) * np.abs(apart).view(np.float64))[places]


def as_float(value: float, name: str) -> float:
    """The value as a float, or an error about ``name`` if it is too large for one."""
    try:
        return float(value)
    except OverflowError:
        raise InputError(f"{name} is beyond 1e308, the largest that a float can be.") from None


def _check_unmasked(values: object, name: str) -> None:
    if hasattr(values, "mask") and np.ma.is_masked(values):
        raise InputError(f"{name} has masked values. Fill them in, or leave those rows out.")


def as_array(values: ArrayLike, name: str) -> Array:
    """The input as an array of any type. Raises an error about ``name`` if it is ragged or has masked values."""
    values = untracked(values)
    _check_unmasked(values, name)
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length.") from None
    if array.dtype.kind == "U" and (array == "nan").any():
        return np.asarray(values, object)  # in a list of text, NumPy spells out a missing value
    return array


def shaped(values: ArrayLike, name: str, dimensions: int = 1) -> Array:
    """The input as an array with this many dimensions. A single column, shape (rows, 1), counts as one."""
    array = as_array(values, name)
    if dimensions == 1 and array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != dimensions:
        if dimensions == 1:
            wanted = "one value for each row"
        else:
            wanted = "a table with one row for each sample"
        raise InputError(f"{name} must be {wanted}, but its shape is {array.shape}.")
    return array


def check_lengths(**arrays: Array | None) -> None:
    """Raises an error unless the arrays that are given have the same length, and are not empty."""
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


def ratio(part: Array, whole: Array | float, otherwise: float = 0) -> Array:
    """``part / whole``, with ``otherwise`` wherever there is nothing to divide by."""
    return np.divide(part, whole, out=np.full(len(part), otherwise, float), where=np.greater(whole, 0))
