"""NumPy files."""

import io
import tokenize

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..core.errors import InputError, quoted
from ..core.limits import Limits
from . import names, sideways
from .source import zip_members
from .table import RowOrigin, Table, check_size, make_table, trimmed


def read_arrays(name: str, data: bytes, limits: Limits) -> dict[str, Array]:
    """The arrays of a .npy (under the name "") or .npz file. Nothing is ever unpickled."""
    if data.startswith(b"PK"):
        for _ in zip_members(name, data, limits):
            pass
    try:
        loaded = np.load(io.BytesIO(data), allow_pickle=False)
        arrays = {"": loaded} if isinstance(loaded, np.ndarray) else {key: np.asarray(loaded[key]) for key in loaded}
    except (
        ValueError,
        EOFError,
        OSError,
        MemoryError,
        SyntaxError,
        TypeError,
        OverflowError,
        tokenize.TokenError,
    ) as error:
        if "allow_pickle" in str(error):
            raise InputError(
                f"{name} holds Python objects, and loading those could run code. "
                "Save numbers or text instead, with array.astype(float) or array.astype(str)."
            ) from None
        raise InputError(f"{name} is a damaged or incomplete NumPy file. Save it again with numpy.save.") from None
    arrays = {key: array for key, array in arrays.items() if array.ndim}
    for array in arrays.values():
        if array.ndim > 2 or not array.size:
            raise InputError(f"{name} holds an array of shape {array.shape}. Save one with a row for each sample.")
        rows, columns = len(array), array.size // len(array)
        check_size(name, *((columns, rows) if rows <= sideways.MOST_ROWS < columns else (rows, columns)), limits)
    if not arrays:
        raise InputError(f"{name} holds no array with rows. Save one with a row for each sample.")
    return arrays


def series_of_array(name: str, values: Array) -> pl.Series:
    if values.ndim != 1 or values.dtype.kind not in "biufUS":
        raise InputError(f"{name} holds values of type {values.dtype}. Save real numbers or text.")
    if values.dtype.kind in "US":
        try:
            encoded = values.astype(values.dtype.newbyteorder("<"))
            encoded.tobytes().decode("utf-32-le" if values.dtype.kind == "U" else "utf-8")
            return trimmed(pl.Series(encoded.tolist()).cast(pl.String))
        except (ValueError, pl.exceptions.PolarsError):
            raise InputError(f"{name} holds bytes that are not text. Save them with array.astype(str).") from None
    kind = np.float64 if values.dtype.kind == "f" else values.dtype.newbyteorder("=")
    return pl.Series(np.ascontiguousarray(values, kind))


def _with_class_order(arrays: dict[str, Array]) -> dict[str, Array]:
    """One array may name the columns of another. Each row then gets a copy of it."""
    orders = [key for key, array in arrays.items() if names.is_class_order(key) and array.ndim == 1]
    rows = [len(array) for array in arrays.values() if orders and array.shape[1:] == arrays[orders[0]].shape]
    return arrays | {orders[0]: np.tile(arrays[orders[0]], (rows[0], 1))} if rows else arrays


def table_of_arrays(name: str, arrays: dict[str, Array], limits: Limits) -> Table:
    arrays = _with_class_order(arrays)
    only = next(iter(arrays.values())) if len(arrays) == 1 else np.empty(0)
    if only.ndim == 2 and len(only) <= sideways.MOST_ROWS and sideways.upright(only[:, :200].astype(str).tolist()):
        return table_of_arrays(name, {"": only.T}, limits).noting(sideways.NOTE.format(name))
    if len({len(array) for array in arrays.values()}) > 1:
        lengths = ", ".join(f"{quoted(key)} has {len(array):,}" for key, array in arrays.items())
        raise InputError(f"The arrays in {name} differ in length: {lengths}. Save one row of each for every sample.")
    columns: list[tuple[str, Array]] = []
    for key, array in arrays.items():
        if array.dtype.names:
            columns += [(field, array[field]) for field in array.dtype.names]
        elif array.ndim == 1:
            columns.append((key, array))
        else:
            columns += [(key and f"{key}_{index}", column) for index, column in enumerate(array.T)]
    limits.check("columns", len(columns), name)
    origin = RowOrigin(name, "row", np.arange(1, len(columns[0][1]) + 1))
    return make_table(origin, [key for key, _ in columns], [series_of_array(name, values) for _, values in columns])
