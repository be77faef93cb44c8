"""TREC's formats: ``query Q0 doc rank score tag`` for runs, and ``query 0 doc grade`` for judgments."""

import re
from contextlib import suppress
from functools import partial

import numpy as np
import polars as pl

from ...core.errors import InputError
from ...core.limits import Limits
from ...core.text import quoted
from ...tables.delimited import line_count, read_cells
from ...tables.dialect import choose_separator, first_lines, single_spaced
from ...tables.forms import TextContent
from ...tables.table import RowOrigin, Table, make_table, trimmed

_NUMBER = re.compile(r"(?i)[-+−]?(\.?\d|inf|nan)")
_PLAIN_SCORE = re.compile(r"-?\d++\.(\d\d?|\d{4,}+)")
"""Its point cannot be a thousands mark."""


def read_trec(content: TextContent, limits: Limits) -> Table | None:
    """Reads TREC's text into a table, or returns None for text in another format.

    The columns are query, document, and either grade, or rank and score, with the tags if there are several.
    """
    name = content.name
    text = content.content
    lines = [line for line in first_lines(text).values() if not line.lstrip().startswith(("#", "```"))]
    tabs = {line.strip().count("\t") for line in lines}
    tabbed = len(tabs) == 1 and min(tabs) >= 3  # then ids may hold spaces
    separator = "\t" if tabbed else None
    rows = [[field.strip() for field in line.strip().split(separator)] for line in lines]
    if not rows or not _is_trec(rows, choose_separator(lines)):
        return None
    is_run = 2 * sum(len(row) > 4 and bool(_NUMBER.match(row[4])) for row in rows) > len(rows)
    if limits.rows < len(text):
        limits.check("rows", line_count(text), name)
    if is_run:
        headers = {0: "query", 2: "document", 3: "rank", 4: "score"}  # by the field's position
        if _has_several_tags(text):
            headers[5] = "system"
    else:
        headers = {0: "query", 2: "document", 3: "grade"}
    text = _single_tabbed(text, min(tabs) + 1) if tabbed else single_spaced(text)
    has_scores = is_run and any(_PLAIN_SCORE.fullmatch(row[4]) for row in rows if len(row) > 4)
    cells = _fields(text, tabbed=tabbed, keep=tuple(headers), has_scores=has_scores)
    numbers = np.arange(1, len(cells) + 1, dtype=np.int32)
    if cells["c0"].null_count() or b"#" in text or b"`" in text:
        remark = (pl.col("c0").str.starts_with("#") | pl.col("c0").str.starts_with("```")).fill_null(False)
        is_data = cells.select(pl.any_horizontal(pl.all().is_not_null()) & ~remark).to_series()
        cells = cells.filter(is_data)
        numbers = numbers[is_data.to_numpy()]
    if is_run and _NUMBER.match(rows[0][3]):
        _check_ranks(name, cells["c3"], numbers)
    table = make_table(RowOrigin(name, "line", numbers), list(headers.values()), cells.get_columns())
    return table.noting(*content.notes)


def _is_trec(rows: list[list[str]], separator: str) -> bool:
    """Whether the rows are TREC's. The second field tells: it is Q0, 0, or one of a few round numbers."""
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
    """Whether the run has several tags, judged from pairs of lines all through the file.

    Reading every tag would cost a fifth more.
    """
    starts = (text.rfind(b"\n", 0, place) + 1 for place in np.linspace(0, len(text) - 1, 200, dtype=int).tolist())
    lines = (line for start in starts for line in text[start : start + 2000].split(b"\n", 2)[:2])
    rows = (line.split() for line in lines)
    return len({fields[5] for fields in rows if len(fields) > 5}) > 1


def _single_tabbed(text: bytes, usual: int) -> bytes:
    """The text with each run of tabs as one, as trec_eval reads it, in lines with more fields than ``usual``."""
    if b"\t\t" not in text and b"\n\t" not in text and b"\t \t" not in text:
        return text
    lines = pl.read_lines(text).to_series()
    tidy = lines.str.strip_chars().str.replace_all(r"\t\s*\t", "\t")
    has_extra_fields = lines.str.count_matches("\t") >= usual
    return tidy.zip_with(has_extra_fields, lines).str.join("\n").item().encode() + b"\n"


def _could_lose_digits(scores: pl.Series) -> bool:
    """Whether some scores are so large that two whole numbers could have become one float."""
    extremes = pl.Series([scores.min(), scores.max()], dtype=pl.Float64)
    return (extremes.abs() >= 2**53).any()


def _fields(text: bytes, tabbed: bool, keep: tuple[int, ...], has_scores: bool) -> pl.DataFrame:
    """The fields at the positions ``keep``, as the columns c0, c2 and so on.

    Ranks and scores are parsed as they are read, which is quicker. If any is odd, all are kept as text.
    """
    separator = "\t" if tabbed else " "
    read = partial(read_cells, text, separator, 6, False, keep)
    cells = None
    if has_scores:
        with suppress(pl.exceptions.PolarsError):
            cells = read({3: pl.UInt32, 4: pl.Float64})
    if cells is None or _could_lose_digits(cells["c4"]):
        cells = read()
    if tabbed and b" " in text:
        return pl.DataFrame([trimmed(column) for column in cells])
    return cells


def _check_ranks(name: str, ranks: pl.Series, lines: np.ndarray) -> None:
    """Refuses a rank that is no number. Ranks are unused, but after an id with a space, one would pass for a score."""
    odd = ranks.cast(pl.UInt32, strict=False).is_null() & ranks.is_not_null()
    if not odd.any():
        return
    wrong = odd & ranks.cast(pl.Float64, strict=False).is_null()
    if wrong.any():
        row = wrong.arg_true()[0]
        raise InputError(
            f"{name}, line {lines[row]}: {quoted(ranks[row])} stands where the rank belongs. "
            "If an id holds a space, separate the fields with tabs."
        )
