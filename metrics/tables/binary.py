"""Parquet and NumPy files."""

import io
import tokenize
from collections.abc import Iterator

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ..core.arrays import Array
from ..core.errors import InputError, quoted
from ..core.limits import MB, Limits
from .source import zip_members
from .table import Origin, Table, check_size, make_table, trimmed


def read_parquet(name: str, data: bytes, limits: Limits) -> Table:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        meta = file.metadata
        check_size(name, meta.num_rows, meta.num_columns, limits)
        groups = [meta.row_group(index) for index in range(meta.num_row_groups)]
        limits.check("unpacked_mb", sum(group.total_byte_size for group in groups) / MB, name)
        file.scan_contents()  # raises on damage that would abort the process in the next line
        limits.check("cells", sum(g.column(j).num_values for g in groups for j in range(g.num_columns)), name)
        frame = pl.read_parquet(io.BytesIO(data))
        limits.check("unpacked_mb", sum(map(_text_bytes, frame)) / MB, name)
        columns = [part for column in frame for part in _flat(name, column, limits)]
    except (OSError, UnicodeError, pa.ArrowException, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise InputError(f"{name} is a damaged or incomplete Parquet file. Write it again.") from None
    return make_table(Origin(name, "row", np.arange(1, len(frame) + 1)), [column.name for column in columns], columns)


def _text_bytes(column: pl.Series) -> int:
    """Parquet stores a repeated text once, so its directory does not tell."""
    if isinstance(column.dtype, pl.Struct):
        return sum(map(_text_bytes, column.struct.unnest()))
    if isinstance(column.dtype, pl.List | pl.Array):
        return _text_bytes(column.explode())
    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        return int(column.cast(pl.String).str.len_bytes().cast(pl.Int64).sum())
    return 0


def _flat(name: str, column: pl.Series, limits: Limits) -> Iterator[pl.Series]:
    """A list or struct column becomes one column for each of its parts."""
    dtype = column.dtype
    if isinstance(dtype, pl.Struct):
        for part in column.struct.unnest():
            yield from _flat(name, part.alias(f"{column.name}.{part.name}"), limits)
    elif isinstance(dtype, pl.List | pl.Array):
        lists = column.cast(pl.List(dtype.inner))
        if dtype.inner == pl.String:
            yield lists.list.join(";")
            return
        width = int(lists.list.len().fill_null(0).to_numpy().max(initial=0))
        check_size(name, len(column), width, limits)
        for index in range(width):
            yield from _flat(name, lists.list.get(index, null_on_oob=True).alias(f"{column.name}_{index}"), limits)
    elif dtype.is_numeric() or dtype == pl.Boolean:
        yield column
    elif dtype not in (pl.Binary, pl.Duration):  # such as pictures, which can have no role
        yield trimmed(column.cast(pl.String))


def is_npz(data: bytes) -> bool:
    """Whether the first member of this zip archive is a .npy file."""
    return data[30 : 30 + int.from_bytes(data[26:28], "little")].endswith(b".npy")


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
        check_size(name, len(array), array.size // len(array), limits)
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


def table_of_arrays(name: str, arrays: dict[str, Array]) -> Table:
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
    origin = Origin(name, "row", np.arange(1, len(columns[0][1]) + 1))
    return make_table(origin, [key for key, _ in columns], [series_of_array(name, values) for _, values in columns])
