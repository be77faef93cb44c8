"""TREC's formats: ``query Q0 doc rank score tag`` for runs, and ``query 0 doc grade`` for judgments."""

import re
from contextlib import suppress
from functools import partial

import numpy as np
import polars as pl

from ...core.errors import InputError, quoted
from ...core.limits import Limits
from ...tables.delimited import line_count, read_cells
from ...tables.dialect import choose_separator, first_lines, single_spaced
from ...tables.forms import Text
from ...tables.table import RowOrigin, Table, make_table, trimmed

_NUMBER = re.compile(r"(?i)[-+−]?(\.?\d|inf|nan)")
_PLAIN_SCORE = re.compile(r"-?\d++\.(\d\d?|\d{4,}+)")
"""Its point cannot be a thousands mark."""


def read_trec(content: Text, limits: Limits) -> Table | None:
    """The columns query, document, and grade or rank and score, with any tags; or None for text in another format."""
    name, text = content.name, content.content
    lines = [line for line in first_lines(text).values() if not line.lstrip().startswith(("#", "```"))]
    tabs = {line.strip().count("\t") for line in lines}
    tabbed = len(tabs) == 1 and min(tabs) >= 3  # then ids may hold spaces
    rows = [[field.strip() for field in line.strip().split("\t" if tabbed else None)] for line in lines]
    if not rows or not _is_trec(rows, choose_separator(lines)):
        return None
    is_run = 2 * sum(len(row) > 4 and bool(_NUMBER.match(row[4])) for row in rows) > len(rows)
    if limits.rows < len(text):
        limits.check("rows", line_count(text), name)
    keep = (0, 2, 3, 4, 5) if is_run and _has_several_tags(text) else (0, 2, 3, 4) if is_run else (0, 2, 3)
    text = _single_tabbed(text, min(tabs) + 1) if tabbed else single_spaced(text)
    cells = _fields(text, tabbed, keep, is_run and any(_PLAIN_SCORE.fullmatch(row[4]) for row in rows if row[4:]))
    numbers = np.arange(1, len(cells) + 1)
    if cells["c0"].null_count() or b"#" in text or b"`" in text:
        remark = (pl.col("c0").str.starts_with("#") | pl.col("c0").str.starts_with("```")).fill_null(False)
        data = cells.select(pl.any_horizontal(pl.all().is_not_null()) & ~remark).to_series()
        cells, numbers = cells.filter(data), numbers[data.to_numpy()]
    if is_run and _NUMBER.match(rows[0][3]):
        _check_ranks(name, cells["c3"], numbers)
    headers = (
        ["query", "document", "rank", "score", "system"][: len(keep)] if is_run else ["query", "document", "grade"]
    )
    table = make_table(RowOrigin(name, "line", numbers), headers, cells.get_columns())
    return table.noting(*content.notes)


def _is_trec(rows: list[list[str]], separator: str) -> bool:
    """The second field tells: it is Q0, 0, or one of a few round numbers."""
    if len(rows[0]) < 4 or not re.fullmatch(r"(?i)q?\d+(\.\d+)?", rows[0][1]):
        return False
    if not any(map(_NUMBER.match, rows[0][3:5])) and all(rows[0][3:5]):  # a header
        return False
    second = {row[1].upper() for row in rows if len(row) > 1}
    if second <= {"0", "Q0"}:
        return True
    has_repeats = len({tuple(row[:2]) for row in rows}) < len(rows)  # which document ids would not have
    return separator in " \t" and has_repeats and len(second) <= max(1, len(rows) // 4)


def _has_several_tags(text: bytes) -> bool:
    """Judged from pairs of lines all through the file, since reading every tag would cost a fifth more."""
    starts = (text.rfind(b"\n", 0, place) + 1 for place in np.linspace(0, len(text) - 1, 200, dtype=int).tolist())
    lines = (line for start in starts for line in text[start : start + 2000].split(b"\n", 2)[:2])
    return len({fields[5] for line in lines if len(fields := line.split()) > 5}) > 1


def _single_tabbed(text: bytes, usual: int) -> bytes:
    """In a line with more than the usual number of fields, a run of tabs is one, as trec_eval reads it."""
    if b"\t\t" not in text and b"\n\t" not in text and b"\t \t" not in text:
        return text
    lines = pl.read_lines(text).to_series()
    tidy = lines.str.strip_chars().str.replace_all(r"\t\s*\t", "\t")
    return tidy.zip_with(lines.str.count_matches("\t") >= usual, lines).str.join("\n").item().encode() + b"\n"


def _fields(text: bytes, tabbed: bool, keep: tuple[int, ...], has_scores: bool) -> pl.DataFrame:
    """Ranks and scores are parsed as they are read, which is quicker. If any is odd, all are kept as text."""
    read, cells = partial(read_cells, text, "\t" if tabbed else " ", 6, False, keep), None
    if has_scores:
        with suppress(pl.exceptions.PolarsError):
            cells = read({3: pl.UInt32, 4: pl.Float64})
    if cells is None or (cells["c4"].abs() >= 2**53).any():
        cells = read()
    return pl.DataFrame([trimmed(column) for column in cells]) if tabbed and b" " in text else cells


def _check_ranks(name: str, ranks: pl.Series, lines: np.ndarray) -> None:
    """Ranks are not used. But where an id holds a space, the rank would pass for the score."""
    odd = ranks.cast(pl.UInt32, strict=False).is_null() & ranks.is_not_null()
    if odd.any() and (wrong := odd & ranks.cast(pl.Float64, strict=False).is_null()).any():
        row = wrong.arg_true()[0]
        raise InputError(
            f"{name}, line {lines[row]}: {quoted(ranks[row])} stands where the rank belongs. "
            "If an id holds a space, separate the fields with tabs."
        )
