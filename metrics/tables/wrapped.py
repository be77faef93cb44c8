"""Numbers as Python prints them into a cell: ``tensor(0.9)``, ``np.float64(0.9)`` and ``[0.1, 0.9]``."""

import re
from dataclasses import replace

from ..core.limits import Limits
from .table import Column, Table, check_size, unique_names

_CALL = r"(?:tensor|array|np\.\w+)\(\s*(\[[^\]]*\]|[^,()]*)[^\n]*?\)"
_LIST = r"^\[\s*(?:(?:[-+]?[\d.]+(?:e[-+]?\d+)?|nan|-?inf)[,\s]*)+\]$"


def unwrapped(table: Table, limits: Limits) -> Table:
    """The table with such cells as plain numbers. Lists of one length become a column for each place."""
    parts = [_parts(column, limits) for column in table.columns]
    if all(part == [column] for part, column in zip(parts, table.columns, strict=True)):
        return table
    columns = [column for part in parts for column in part]
    check_size(table.name, len(table), len(columns), limits)
    titles = unique_names(column.name for column in columns)
    named = tuple(replace(column, name=title) for column, title in zip(columns, titles, strict=True))
    return replace(table, columns=named, plain_separator=None)


def _parts(column: Column, limits: Limits) -> list[Column]:
    values = column.values
    if not re.match(r"\[|(tensor|array|np\.\w+)\(", values[0] or ""):
        return [column]
    values = values.str.replace_all(_CALL, "$1")
    if not values.str.contains(_LIST).all():
        return [replace(column, values=values)]
    lengths = values.str.count_matches(r"[^\[\],\s]+").drop_nulls().unique()
    if len(lengths) > 1:
        return [column]
    check_size(column.origin.file, len(values), width := lengths[0], limits)
    lists = values.str.extract_all(r"[^\[\],\s]+")
    suffixes = [f"_{index}" for index in range(width)] if width > 1 else [""]
    return [
        Column(column.name + suffix, column.header and column.header + suffix, lists.list.get(index), column.origin)
        for index, suffix in enumerate(suffixes)
    ]
