"""Counting files that are larger than memory, one batch of rows at a time."""

import gzip
import io
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ...core.arrays import Array, Progress
from ...core.doubts import AppliedNote, Doubt
from ...core.errors import InputError
from ...core.labels import label_key, label_rule
from ...core.limits import MOST_LABELS, MOST_SCORES, Limits
from ...core.notes import Fix, Option
from ...core.text import counted, quoted
from ...tables import names
from ...tables.cells import without_empty_rows
from ...tables.delimited import bare_text, field_index, line_count, read_delimited, split_lines
from ...tables.dialect import find_dialect, without_fences
from ...tables.table import Column, RowOrigin, Table, trimmed
from ..splits import Part, as_split, is_named_a_split

_BATCH = 1_000_000
_FEW_LABELS = 4
_HEAD = 1 << 20
"""How many characters of text show its dialect."""
_BLOCK = 1 << 24
"""How many are read at a time."""


class RowBatch(NamedTuple):
    """Some consecutive rows of a file, in the columns that counting needs."""

    labels: Column
    scores: Column
    splits: list[Column]
    """Any columns that are named as a split is."""
    others: list[str]
    """The names of all the file's other columns."""


class CountedRows(NamedTuple):
    """How many rows have each label and score. What the labels mean is settled at the end, when all have been seen."""

    counts: pl.DataFrame
    spellings: dict[str, int]
    """The number that stands for each label in ``counts``."""
    label: str
    notes: list[str]

    def table(self, positive: str | None, ignore: str | None) -> tuple[pl.DataFrame, list[str]]:
        """The counts table, and notes."""
        rule = label_rule(self.spellings, positive, f"Column {quoted(self.label)}", ignore)

        def labelled(key: str | None) -> pl.Expr:
            return pl.col("label").is_in([code for text, code in self.spellings.items() if label_key(text) == key])

        rows = pl.col("rows")
        is_positive = labelled(rule.positive)
        table = self.counts.filter(~labelled(rule.ignored))
        table = table.select("score", positives=rows * is_positive, negatives=rows * ~is_positive)
        notes = list(self.notes)
        if rule.note:
            notes.append(rule.note)
        return table.group_by("score").sum().sort("score", descending=True), notes


def count_files(
    paths: Sequence[Path],
    label: str,
    score: str,
    decimals: int | None,
    progress: Progress,
    encoding: str | None = None,
    as_is: bool = False,
) -> CountedRows:
    """Count every file's rows, but for those that it marks as training rows."""
    training = 0
    spellings: dict[str, int] = {}
    parts: list[pl.DataFrame] = []
    notes: list[str] = []
    for index, path in enumerate(paths):
        try:
            for batch, share in _batches(path, (label, score), encoding or "utf-8-sig", notes):
                notes += _unused_weights(path.name, batch.others)
                kept = batch if as_is else _without_training_rows(batch)
                training += len(batch.labels.values) - len(kept.labels.values)
                if len(kept.labels.values):
                    parts.append(_count(kept.labels, kept.scores, spellings, decimals))
                if _is_time_to_merge(parts):
                    parts = [_merge(parts)]
                progress((index + share) / len(paths))
        except (UnicodeError, LookupError):
            raise InputError(
                f"{path.name} is neither Parquet nor {encoding or 'UTF-8'} text.",
                Fix("Name its encoding", Option.ENCODING),
            ) from None
        except (OSError, EOFError, zlib.error, pa.ArrowException, pl.exceptions.PolarsError) as error:
            reason = getattr(error, "strerror", None)
            if reason:
                raise InputError(f"{path} cannot be read: {reason}. Check the path.") from None
            raise InputError(f"{path.name} is damaged or incomplete ({error}). Export it again.") from None
    if training:
        undo = Fix("To count them too, say so", Option.AS_IS)
        notes.append(AppliedNote(f"Left out {counted(training, 'training row')}.", undo))
        if not spellings:
            raise InputError(f"Every row of {paths[0].name} is a training row.", undo)
    if not spellings:
        raise InputError(f"{paths[0].name} has no rows of data.")
    return CountedRows(_merge(parts), spellings, label, list(dict.fromkeys(notes)))


def _is_time_to_merge(parts: list[pl.DataFrame]) -> bool:
    """Whether the new counts have outgrown half of the merged ones, which come first. Merging sooner would be slow."""
    if not parts:
        return False
    return sum(map(len, parts[1:])) > max(len(parts[0]) // 2, _BATCH)


def _unused_weights(file: str, columns: list[str]) -> list[Doubt]:
    """A doubt about the first column of weights, if there is one."""
    for name in columns:
        if names.is_sample_weight(name):
            fact = (
                f"{file} has the weights {quoted(name)}, which a counts table cannot hold. "
                "To use them, score it with ap-explorer ap."
            )
            return [Doubt(fact, plain="Count every row once")]
    return []


def _without_training_rows(batch: RowBatch) -> RowBatch:
    for column in batch.splits:
        split = as_split(column.name, column.spellings)
        if split and Part.TRAINING in split.parts:
            rows = np.flatnonzero(~column.among(split.parts[Part.TRAINING]))
            origin = replace(column.origin, lines=column.origin.lines[rows])
            return batch._replace(labels=batch.labels.take(rows, origin), scores=batch.scores.take(rows, origin))
    return batch


def _wanted_columns(header: Table, wanted: tuple[str, str]) -> tuple[list[Column], list[str]]:
    """The label, the score and any splits; and the names of the others."""
    columns = [header.column(name) for name in wanted]
    others = [column for column in header.columns if column not in columns]
    return [*columns, *(one for one in others if is_named_a_split(one.name))], [one.name for one in others]


def _count(labels: Column, scores: Column, spellings: dict[str, int], decimals: int | None) -> pl.DataFrame:
    """Count a batch's rows by label and score. ``spellings`` gains a number for each new label."""
    distinct = labels.values.unique().sort()
    named = Column(labels.name, labels.header, distinct, labels.origin)
    if len(named.spellings) < len(distinct):
        row = int(labels.missing_text.argmax())
        raise InputError(f"{labels.where(row)}: the label is missing. Fill it in, or delete the row.")
    codes = [spellings.setdefault(text, len(spellings)) for text in named.text]
    if len(spellings) > MOST_LABELS:
        raise InputError(
            f"{labels.place} has over {MOST_LABELS:,} different values, too many for labels.",
            Fix("Choose another", Option.LABEL),
        )
    numbers = scores.complete_numbers()
    counts = None if decimals is None else _tally(labels.values, distinct, numbers, decimals)
    if counts is None:
        values = pl.Series(numbers) if decimals is None else pl.Series(numbers).round(decimals)
        rows = pl.DataFrame({"label": labels.values, "score": values + 0.0})  # + 0.0 joins -0.0 to 0.0
        counts = rows.group_by("label", "score").agg(rows=pl.len().cast(pl.Int64))
    return counts.with_columns(pl.col("label").replace_strict(distinct, codes, return_dtype=pl.UInt16))


def _tally(labels: pl.Series, distinct: pl.Series, scores: Array, decimals: int) -> pl.DataFrame | None:
    """Count the rows in an array with a cell for every label and rounded score; or None if that would be too large.

    That needs no hashing, so it is several times quicker than its slow twin, the grouping in ``_count``.
    """
    scale = 10.0**decimals
    lowest = float(scores.min()) * scale
    highest = float(scores.max()) * scale
    if len(distinct) > _FEW_LABELS or not -(2**52) < lowest <= highest < min(lowest + len(scores), 2**52):
        return None
    first_step = round(lowest)
    step_count = round(highest) - first_step + 1
    scaled = scores * scale
    cells = np.rint(scaled, out=scaled).astype(np.intp)
    cells -= first_step
    for place, label in enumerate(distinct.to_list()[1:], start=1):  # each label has a stretch of the cells
        cells += (labels == label).to_numpy() * (place * step_count)
    rows = np.bincount(cells)
    used = np.flatnonzero(rows)
    places, steps = np.divmod(used, step_count)
    return pl.DataFrame({"label": distinct.gather(places), "score": (steps + first_step) / scale, "rows": rows[used]})


def _merge(parts: list[pl.DataFrame]) -> pl.DataFrame:
    merged = pl.concat(parts).group_by("label", "score").sum()
    if len(merged) > MOST_SCORES:
        raise InputError(
            f"There are over {counted(MOST_SCORES, 'different score')}, the limit for a counts table. "
            "Keeping 6 decimal places rarely moves AP.",
            Fix("Round them", Option.DECIMALS),
        )
    return merged


def _columns(batch: pa.RecordBatch, origin: RowOrigin, wanted: Sequence[str]) -> list[Column]:
    columns = []
    for name in wanted:
        values = pl.Series(batch.column(name))
        if not values.dtype.is_numeric() and values.dtype != pl.Boolean:
            values = trimmed(values.cast(pl.String))
        columns.append(Column(name, name, values, origin))
    return columns


def _batches(path: Path, wanted: tuple[str, str], encoding: str, notes: list[str]) -> Iterator[tuple[RowBatch, float]]:
    """Yield the batches of a Parquet or text file, each with the share of the file that has been read."""
    with path.open("rb") as raw:
        magic = raw.peek(4)
        if magic.startswith(b"PAR1"):
            yield from _parquet_batches(path, wanted)
            return
        size = max(1, path.stat().st_size)
        is_gzip = magic.startswith(b"\x1f\x8b")
        stream = gzip.GzipFile(fileobj=raw) if is_gzip else raw
        with io.TextIOWrapper(stream, encoding) as text:
            for batch in _text_batches(path.name, text, wanted, notes):
                yield batch, raw.tell() / size


def _parquet_batches(path: Path, wanted: tuple[str, str]) -> Iterator[tuple[RowBatch, float]]:
    file = pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20)
    done = 0
    origin = RowOrigin(path.name, "row", np.empty(0))
    header = Table(path.name, tuple(Column(name, name, pl.Series([]), origin) for name in file.schema_arrow.names))
    columns, others = _wanted_columns(header, wanted)
    nested = {field.name for field in file.schema_arrow if pa.types.is_nested(field.type)}
    read = [column.name for place, column in enumerate(columns) if place < 2 or column.name not in nested]
    for batch in file.iter_batches(_BATCH, columns=read):
        origin = RowOrigin(path.name, "row", np.arange(done + 1, done + len(batch) + 1))
        done += len(batch)
        labels, scores, *splits = _columns(batch, origin, read)
        yield RowBatch(labels, scores, splits, others), done / file.metadata.num_rows


def _whole_rows(file: io.TextIOBase, size: int) -> bytes:
    """About ``size`` characters, ending at the end of a line and, if one comes soon, outside quotes."""
    parts = [file.read(size), file.readline(_BLOCK)]
    inside = sum(part.count('"') for part in parts) % 2
    while inside and len(parts) < 1000 and (line := file.readline(_BLOCK)):
        parts.append(line)
        inside ^= line.count('"') % 2
    return "".join(parts).encode()


def _text_batches(name: str, file: io.TextIOBase, wanted: tuple[str, str], notes: list[str]) -> Iterator[RowBatch]:
    """The start of the file is read as any table is, to find its dialect. Then all of it streams."""
    text = _whole_rows(file, _HEAD)
    head = read_delimited(name, text, Limits.of_command())
    (labels, scores, *splits), others = _wanted_columns(head, wanted)
    notes += head.notes
    yield RowBatch(labels, scores, splits, others)
    dialect = find_dialect(bare_text(text))
    line = 1 + line_count(text)
    below_titles = {n: width for n, width in dialect.field_counts.items() if n >= labels.origin.lines[0]}
    dialect = replace(dialect, field_counts={0: field_index(head.columns[-1]) + 1, **below_titles})
    while text := without_fences(_whole_rows(file, _BLOCK)):
        count = line_count(text)
        cells, lines = without_empty_rows(*split_lines(name, text, dialect, count=count, first=line)[:2])
        line += count
        if len(cells):
            origin = replace(labels.origin, lines=lines)
            labels, scores, *splits = (
                replace(c, values=cells.to_series(field_index(c)), origin=origin) for c in (labels, scores, *splits)
            )
            yield RowBatch(labels, scores, splits, others)
