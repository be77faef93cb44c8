"""Parquet and Feather files."""

from collections.abc import Iterator

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq

from ..core.errors import InputError
from ..core.limits import MB, Limits
from .table import RowOrigin, Table, check_size, make_table, trimmed

_FRAME_MARKS = (0x184D2204, 0xFD2FB528)
"""How a buffer starts that was compressed with LZ4, or with Zstandard."""
_DAMAGE = (OSError, UnicodeError, pa.ArrowException, pl.exceptions.PolarsError, pl.exceptions.PanicException)
_PLAIN_TYPE_TESTS = (
    pa.types.is_integer,
    pa.types.is_floating,
    pa.types.is_decimal128,
    pa.types.is_boolean,
    pa.types.is_string,
    pa.types.is_large_string,
    pa.types.is_string_view,
    pa.types.is_date,
    pa.types.is_time,
    pa.types.is_null,
)


def read_parquet(name: str, data: bytes, limits: Limits) -> Table:
    """A Parquet file as a table. Its metadata is checked against the limits before any values are read."""
    try:
        meta = pq.read_metadata(pa.BufferReader(data))
        check_size(name, meta.num_rows, meta.num_columns, limits)
        groups = [meta.row_group(index) for index in range(meta.num_row_groups)]
        limits.check("unpacked_mb", sum(group.total_byte_size for group in groups) / MB, name)
        texts = [
            leaf.path for leaf in map(meta.schema.column, range(meta.num_columns)) if leaf.physical_type == "BYTE_ARRAY"
        ]
        file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=texts)  # a repeated text is then held once
        file.scan_contents()  # raises on damage that would abort the process in the next line
        limits.check("cells", sum(g.column(j).num_values for g in groups for j in range(g.num_columns)), name)
        return _table(name, [file.read_row_group(index) for index in range(len(groups))], limits)
    except _DAMAGE:
        raise InputError(f"{name} is a damaged or incomplete Parquet file. Write it again.") from None


def read_feather(name: str, data: bytes, limits: Limits) -> Table:
    """A Feather file as a table. The sizes that its buffers state are checked before any is decompressed."""
    words = np.frombuffer(data, "<i8", len(data) // 8)
    sizes = words[:-1][np.isin(words[1:] & 0xFFFFFFFF, _FRAME_MARKS)]  # each buffer's size stands just before it
    limits.check("unpacked_mb", sizes[sizes < 2**48].clip(0).sum(dtype=float) / MB, name)
    try:
        return _table(name, [pyarrow.feather.read_table(pa.BufferReader(data))], limits)
    except _DAMAGE:
        raise InputError(f"{name} is a damaged or incomplete Feather file. Write it again.") from None
    except TypeError:  # Arrow writes pandas' bins, and cannot read them back
        raise InputError(
            f"{name} has a column that Arrow cannot read, such as pandas' bins. Save that as text."
        ) from None


def _table(name: str, parts: list[pa.Table], limits: Limits) -> Table:
    parts = [part for part in parts if len(part)]
    if not parts:
        raise InputError(f"{name} has no rows of data. Write it again, with at least one.")
    table = pa.concat_tables(parts)
    check_size(name, len(table), table.num_columns, limits)
    table.validate(full=True)
    columns: list[pl.Series] = []
    for title, values in zip(table.column_names, table.columns, strict=True):
        plain = _plain(values.type)
        if plain is not None:
            columns += _flat(name, pl.Series(title, _cast(values, plain)), limits)
            check_size(name, len(table), len(columns), limits)
    limits.check("unpacked_mb", sum(map(_text_bytes, columns)) / MB, name)
    return make_table(
        RowOrigin(name, "row", np.arange(1, len(table) + 1)), [column.name for column in columns], columns
    )


def _plain(kind: pa.DataType) -> pa.DataType | None:
    """The type as one that any reader knows; or None for images, maps and the like, which can have no role."""
    if isinstance(kind, pa.BaseExtensionType):
        if isinstance(kind, pa.FixedShapeTensorType | pa.Bool8Type):
            return _plain(kind.storage_type)
        return None
    if pa.types.is_struct(kind):
        fields = [(field.name, _plain(field.type)) for field in kind]
        fields = [(name, plain) for name, plain in fields if plain is not None]
        return pa.struct(fields) if fields else None
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        inner = _plain(kind.value_type)
        return None if inner is None else pa.large_list(inner)
    if pa.types.is_dictionary(kind):
        is_flat = not isinstance(kind.value_type, pa.BaseExtensionType) and not pa.types.is_nested(kind.value_type)
        if is_flat and _plain(kind.value_type) is not None:
            return kind
        return None
    if pa.types.is_timestamp(kind):
        return pa.timestamp(kind.unit)  # in UTC, since not every reader knows every zone
    if any(test(kind) for test in _PLAIN_TYPE_TESTS):
        return kind
    return None


def _cast(values: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    if isinstance(values.type, pa.BaseExtensionType):
        values = values.cast(values.type.storage_type)
    return values.cast(kind)


def _text_bytes(column: pl.Series) -> int:
    """The bytes of text in a column. Such files store a repeated text once, so their size does not tell."""
    if isinstance(column.dtype, pl.List):
        return _text_bytes(column.explode())
    if column.dtype != pl.String:
        return 0
    return int(column.str.len_bytes().cast(pl.Int64).sum())


def _flat(name: str, column: pl.Series, limits: Limits) -> Iterator[pl.Series]:
    """A struct, or a list of anything but text, becomes one column for each of its parts."""
    dtype = column.dtype
    if isinstance(dtype, pl.Struct):
        for part in column.struct.unnest():
            yield from _flat(name, part.alias(f"{column.name}.{part.name}"), limits)
    elif isinstance(dtype, pl.List) and dtype.inner in (pl.String, pl.Categorical, pl.Enum):
        yield column.cast(pl.List(pl.String))
    elif isinstance(dtype, pl.List):
        width = int(column.list.len().fill_null(0).to_numpy().max(initial=0))
        check_size(name, len(column), width, limits)
        for index in range(width):
            yield from _flat(name, column.list.get(index, null_on_oob=True).alias(f"{column.name}_{index}"), limits)
    elif dtype.is_numeric() or dtype == pl.Boolean:
        yield column
    else:
        text = column.cast(pl.String)
        limits.check("unpacked_mb", _text_bytes(text) / MB, name)
        yield trimmed(text)
