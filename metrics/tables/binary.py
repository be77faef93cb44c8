"""NumPy files."""

import io
import tokenize

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..core.errors import InputError
from ..core.limits import Limits
from ..core.text import quoted
from . import names, transposed
from .source import zip_members
from .table import RowOrigin, Table, check_size, make_table, trimmed


def read_arrays(name: str, data: bytes, limits: Limits) -> dict[str, Array]:
    """The arrays of a .npy (under the name "") or .npz file. Nothing is ever unpickled."""
    if data.startswith(b"PK"):
        for _ in zip_members(name, data, limits):  # reading it through checks its unpacked size
            pass
    try:
        loaded = np.load(io.BytesIO(data), allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            arrays = {"": loaded}
        else:
            arrays = {key: np.asarray(loaded[key]) for key in loaded}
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
        rows = len(array)
        columns = array.size // rows
        if rows <= transposed.MOST_ROWS < columns:  # it may have been saved with a row for each column
            check_size(name, rows=columns, columns=rows, limits=limits)
        else:
            check_size(name, rows=rows, columns=columns, limits=limits)
    if not arrays:
        raise InputError(f"{name} holds no array with rows. Save one with a row for each sample.")
    return arrays


def series_of_array(name: str, values: Array) -> pl.Series:
    """An array of shape (rows,) as a column of numbers or of trimmed text."""
    if values.ndim != 1 or values.dtype.kind not in "biufUS":
        raise InputError(f"{name} holds values of type {values.dtype}. Save real numbers or text.")
    if values.dtype.kind in "US":
        try:
            encoded = values.astype(values.dtype.newbyteorder("<"))
            codec = "utf-32-le" if values.dtype.kind == "U" else "utf-8"
            encoded.tobytes().decode(codec)  # raises unless it is all text
            return trimmed(pl.Series(encoded.tolist()).cast(pl.String))
        except (ValueError, pl.exceptions.PolarsError):
            raise InputError(f"{name} holds bytes that are not text. Save them with array.astype(str).") from None
    if values.dtype.kind == "f":
        kind = np.dtype(np.float64)
    else:
        kind = values.dtype.newbyteorder("=")
    return pl.Series(np.ascontiguousarray(values, kind))


def _with_class_order(arrays: dict[str, Array]) -> dict[str, Array]:
    """The arrays, with one that names the columns of another copied into every row."""
    key = next((key for key, array in arrays.items() if names.is_class_order(key) and array.ndim == 1), None)
    if key is None:
        return arrays
    for array in arrays.values():
        if array.shape[1:] == arrays[key].shape:
            return arrays | {key: np.tile(arrays[key], (len(array), 1))}
    return arrays


def table_of_arrays(name: str, arrays: dict[str, Array], limits: Limits) -> Table:
    """Arrays of one length as a table. A matrix, or an array of records, gives a column for each of its own."""
    arrays = _with_class_order(arrays)
    if len(arrays) == 1:
        (only,) = arrays.values()
        if (
            only.ndim == 2
            and len(only) <= transposed.MOST_ROWS
            and transposed.as_columns(only[:, :200].astype(str).tolist())
        ):
            return table_of_arrays(name, {"": only.T}, limits).noting(transposed.NOTE.format(name))
    if len({len(array) for array in arrays.values()}) > 1:
        lengths = ", ".join(f"{quoted(key)} has {len(array):,}" for key, array in arrays.items())
        raise InputError(f"The arrays in {name} differ in length: {lengths}. Save one row of each for every sample.")
    columns: list[tuple[str, Array]] = []
    for key, array in arrays.items():
        if array.dtype.names:
            columns += [(field, array[field]) for field in array.dtype.names]
        elif array.ndim == 1:
            columns.append((key, array))
        elif key:
            columns += [(f"{key}_{index}", column) for index, column in enumerate(array.T)]
        else:
            columns += [("", column) for column in array.T]
    limits.check("columns", len(columns), name)
    origin = RowOrigin(name, "row", np.arange(1, len(columns[0][1]) + 1))
    return make_table(origin, [key for key, _ in columns], [series_of_array(name, values) for _, values in columns])
