"""Values as Python prints them into a cell: ``tensor(0.9)``, ``[0.1, 0.9]``, ``(0.1, 0.9)``, ``{'cat': 0.9}``."""

import re
from dataclasses import replace

import polars as pl

from ..core.limits import Limits
from . import names
from .table import Column, Table, check_size, unique_names, with_items

_OPENING = re.compile(r"[\[({]|(tensor|[aA]rray|np\.\w{1,20})\(|<?tf\.Tensor")
_TENSORFLOW = r"(?s)^<?tf\.Tensor(?:\(\s*(\[.*\]|[^,]*),\s*shape=.*\)|:.*numpy=\s*(.*)>)$"
_CALL = r"(?:tensor|[aA]rray|np\.\w+)\(\s*(\[[^\]]*\]+|[^,()]*)[^)]*\)"
_NUMBERS = r"^[\[(]+\s*(?:(?:[-+]?[\d.]+(?:e[-+]?\d+)?|nan|-?inf)[,\s]*)*[\])]+$"
_ITEM = r"[^\[\](),\s]+"
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_TEXTS = rf"(?s)^[\[({{]\s*(?:{_QUOTED}[,\s]*)*[\])}}]$"
_ENTRY = rf"({_QUOTED}|-?\d+)\s*:\s*({_QUOTED}|[^,{{}}]+)"
_LABELLED = rf"""\{{['"]label['"]:\s*({_QUOTED}),\s*['"]score['"]:\s*([^}}]*)\}}"""
_CUT = r"[\d.'\x22],?\s+\.\.\.,?\s"


def unwrapped(table: Table, limits: Limits) -> Table:
    """The table with such cells as plain values. Dicts, and lists of one length, become a column for each part."""
    parts = [_parts(column, limits) for column in table.columns]
    damage = [cut_short(column) for column in table.columns]
    table = replace(table, damage=(*table.damage, *(text for text in damage if text)))
    if all(part == [column] for part, column in zip(parts, table.columns, strict=True)):
        return table
    columns = [column for part in parts for column in part]
    check_size(table.name, len(table), len(columns), limits)
    titles = unique_names(column.name for column in columns)
    named = tuple(replace(column, name=title) for column, title in zip(columns, titles, strict=True))
    return replace(table, columns=named, plain_separator=None)


def _is_wrapped(column: Column) -> bool:
    """Whether the column's first value looks like something that Python printed."""
    if column.values.dtype != pl.String or column.items is not None:
        return False
    cells = column.values.head(200).drop_nulls()
    return len(cells) > 0 and bool(_OPENING.match(cells[0]))


def cut_short(column: Column) -> str | None:
    """A message if NumPy or PyTorch printed these arrays with their middle left out, and else None."""
    if not _is_wrapped(column):
        return None
    cut = column.values.str.contains(_CUT)
    if not cut.any():
        return None
    return (
        f"{column.where(cut.arg_true()[0])}: the array was cut short with '...' when it was saved as text, so most of "
        "its values are lost. Save it again as Parquet or .npy, or turn each array into a list first."
    )


def _parts(column: Column, limits: Limits) -> list[Column]:
    """The plain columns that this one stands for, which may be just itself."""
    if not _is_wrapped(column) or cut_short(column):
        return [column]
    values = column.values.str.replace(_TENSORFLOW, "${1}${2}").str.replace_all(_CALL, "$1")
    if not values.equals(column.values):
        column = replace(column, values=values)
    if values.str.contains(_NUMBERS).all():
        return _numbers(column, limits)
    if values.str.contains(_TEXTS).all():
        return [with_items(column, values.str.extract_all(_QUOTED).list.eval(_unquoted(pl.element())))]
    if names.says(column.header, names.SCORE | names.PREDICTION | {"result", "results", "outputs"}):
        return _entries(column, limits)
    return [column]


def _unquoted(text: pl.Expr) -> pl.Expr:
    return text.str.strip_chars().str.replace(r"""(?s)^['"](.*)['"]$""", "$1")


def _numbers(column: Column, limits: Limits) -> list[Column]:
    """Lists of numbers: a column for each place if all have one length, and else one column of lists."""
    values = column.values
    lengths = values.str.count_matches(_ITEM).drop_nulls()
    limits.check("cells", int(lengths.cast(pl.Int64).sum()), column.origin.file)
    items = values.str.extract_all(_ITEM)
    width = lengths[0]
    is_size = values.str.starts_with("(").any() and not values.str.contains(".", literal=True).any()  # as in (640, 480)
    if lengths.n_unique() > 1 or not width or is_size:
        return [replace(column, items=items)]
    if width == 1:
        return [replace(column, values=items.list.first(), items=items)]
    check_size(column.origin.file, len(values), width, limits)
    return [_part(column, f"_{index}", items.list.get(index)) for index in range(width)]


def _entries(column: Column, limits: Limits) -> list[Column]:
    """A column for each key of flat dicts; or of lists of {'label': ..., 'score': ...}, as text classifiers give."""
    values = column.values.str.strip_chars("[]")
    if values.str.contains(r"\},\s*\{").any():
        values = "{" + values.str.replace_all(_LABELLED, "${1}: ${2}") + "}"
    if not values.str.contains(r"^\{[^{}]+\}$").all():
        return [column]
    entries = pl.DataFrame({"entry": values.str.extract_all(_ENTRY)}).with_row_index("row").explode("entry")
    key = _unquoted(pl.col("entry").str.extract(_ENTRY, 1))
    value = _unquoted(pl.col("entry").str.extract(_ENTRY, 2))
    entries = entries.select("row", key=key, value=value).drop_nulls()
    check_size(column.origin.file, len(values), entries["key"].n_unique(), limits)
    parts = []
    for (name,), rows in entries.group_by("key", maintain_order=True):
        cells = values.clear(len(values)).scatter(rows["row"], rows["value"])  # null in the rows without this key
        parts.append(_part(column, f".{name}", cells))
    return parts or [column]


def _part(column: Column, suffix: str, values: pl.Series) -> Column:
    header = column.header + suffix if column.header else ""
    return Column(name=column.name + suffix, header=header, values=values, origin=column.origin)
