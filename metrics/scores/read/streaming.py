"""Counting files that are larger than memory, one batch of rows at a time."""

import gzip
import io
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ...core.arrays import Progress
from ...core.errors import Cure, InputError, Option, counted, quoted
from ...core.labels import label_key, label_rule
from ...core.limits import MOST_LABELS, MOST_SCORES, Limits
from ...tables.cells import without_empty_rows
from ...tables.delimited import bare_text, field_index, line_count, read_delimited, split_lines
from ...tables.dialect import find_dialect, without_fences
from ...tables.table import Column, Origin, Table, trimmed

_BATCH = 1_000_000
_HEAD, _BLOCK = 1 << 20, 1 << 24
"""How many characters of text show its dialect, and how many are read at a time."""
Batch = tuple[Column, Column, float]
"""Labels, scores, and the share of the file that is read."""


def count_files(
    paths: Sequence[Path],
    label: str,
    score: str,
    positive: str | None,
    decimals: int | None,
    progress: Progress,
    encoding: str | None = None,
    ignore: str | None = None,
) -> tuple[pl.DataFrame, list[str]]:
    """The counts table, and notes. What the labels mean is settled at the end, when all have been seen."""
    spellings: dict[str, int] = {}
    parts: list[pl.DataFrame] = []
    notes: list[str] = []
    for index, path in enumerate(paths):
        try:
            for labels, scores, share in _batches(path, (label, score), encoding or "utf-8-sig", notes):
                parts.append(_count(labels, scores, spellings, decimals))
                if sum(map(len, parts[1:])) > max(len(parts[0]) // 2, _BATCH):
                    parts = [_merge(parts)]
                progress((index + share) / len(paths))
        except (UnicodeError, LookupError):
            raise InputError(
                f"{path.name} is neither Parquet nor {encoding or 'UTF-8'} text.",
                Cure("Name its encoding", Option.ENCODING),
            ) from None
        except (OSError, EOFError, zlib.error, pa.ArrowException, pl.exceptions.PolarsError) as error:
            if reason := getattr(error, "strerror", None):
                raise InputError(f"{path} cannot be read: {reason}. Check the path.") from None
            raise InputError(f"{path.name} is damaged or incomplete ({error}). Export it again.") from None
    if not spellings:
        raise InputError(f"{paths[0].name} has no rows of data.")
    rule = label_rule(spellings, positive, f"Column {quoted(label)}", ignore)

    def labelled(key: str | None) -> pl.Expr:
        return pl.col("label").is_in([code for text, code in spellings.items() if label_key(text) == key])

    rows, is_positive = pl.col("rows"), labelled(rule.positive)
    table = (
        _merge(parts)
        .filter(~labelled(rule.ignored))
        .select("score", positives=rows * is_positive, negatives=rows * ~is_positive)
    )
    return table.group_by("score").sum().sort("score", descending=True), [*notes, *filter(None, [rule.note])]


def _count(labels: Column, scores: Column, spellings: dict[str, int], decimals: int | None) -> pl.DataFrame:
    distinct = labels.values.unique(maintain_order=True)
    named = Column(labels.name, labels.header, distinct, labels.origin)
    if len(named.spellings) < len(distinct):
        row = int(labels.missing_text.argmax())
        raise InputError(f"{labels.where(row)}: the label is missing. Fill it in, or delete the row.")
    codes = [spellings.setdefault(text, len(spellings)) for text in named.text]
    if len(spellings) > MOST_LABELS:
        raise InputError(
            f"{labels.place} has over {MOST_LABELS:,} different values, too many for labels.",
            Cure("Choose another", Option.LABEL),
        )
    values = pl.Series(scores.complete_numbers())
    rows = pl.DataFrame(
        {"label": labels.values, "score": (values if decimals is None else values.round(decimals)) + 0.0}
    )
    counts = rows.group_by("label", "score").agg(rows=pl.len().cast(pl.Int64))
    return counts.with_columns(pl.col("label").replace_strict(distinct, codes, return_dtype=pl.UInt16))


def _merge(parts: list[pl.DataFrame]) -> pl.DataFrame:
    merged = pl.concat(parts).group_by("label", "score").sum()
    if len(merged) > MOST_SCORES:
        raise InputError(
            f"There are over {counted(MOST_SCORES, 'different score')}, the limit for a counts table. "
            "Keeping 6 decimal places rarely moves AP.",
            Cure("Round them", Option.DECIMALS),
        )
    return merged


def _columns(batch: pa.RecordBatch, origin: Origin, names: Sequence[str]) -> tuple[Column, Column]:
    series = [pl.Series(batch.column(name)) for name in names]
    series = [s if s.dtype.is_numeric() or s.dtype == pl.Boolean else trimmed(s.cast(pl.String)) for s in series]
    return Column(names[0], names[0], series[0], origin), Column(names[1], names[1], series[1], origin)


def _batches(path: Path, wanted: tuple[str, str], encoding: str, notes: list[str]) -> Iterator[Batch]:
    with path.open("rb") as raw:
        magic = raw.peek(4)
        if magic.startswith(b"PAR1"):
            yield from _parquet_batches(path, wanted)
            return
        size = max(1, path.stat().st_size)
        with io.TextIOWrapper(gzip.GzipFile(fileobj=raw) if magic.startswith(b"\x1f\x8b") else raw, encoding) as text:
            for labels, scores in _text_batches(path.name, text, wanted, notes):
                yield labels, scores, raw.tell() / size


def _parquet_batches(path: Path, wanted: tuple[str, str]) -> Iterator[Batch]:
    file, done = pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20), 0
    origin = Origin(path.name, "row", np.empty(0))
    header = Table(path.name, tuple(Column(name, name, pl.Series([]), origin) for name in file.schema_arrow.names))
    names = [header.column(name).name for name in wanted]
    for batch in file.iter_batches(_BATCH, columns=names):
        origin = Origin(path.name, "row", np.arange(done + 1, done + len(batch) + 1))
        done += len(batch)
        yield *_columns(batch, origin, names), done / file.metadata.num_rows


def _whole_rows(file: io.TextIOBase, size: int) -> bytes:
    """About ``size`` characters, ending at the end of a line and, if one comes soon, outside quotes."""
    parts = [file.read(size), file.readline(_BLOCK)]
    inside = sum(part.count('"') for part in parts) % 2
    while inside and len(parts) < 1000 and (line := file.readline(_BLOCK)):
        parts.append(line)
        inside ^= line.count('"') % 2
    return "".join(parts).encode()


def _text_batches(
    name: str, file: io.TextIOBase, wanted: tuple[str, str], notes: list[str]
) -> Iterator[tuple[Column, Column]]:
    """The start of the file is read as any table is, to find its dialect. Then all of it streams."""
    text = _whole_rows(file, _HEAD)
    head = read_delimited(name, text, Limits.of_command())
    labels, scores = map(head.column, wanted)
    notes += head.notes
    yield labels, scores
    dialect, line = find_dialect(bare_text(text)), 1 + line_count(text)
    below_titles = {n: width for n, width in dialect.fields.items() if n >= labels.origin.lines[0]}
    dialect = replace(dialect, fields={0: field_index(head.columns[-1]) + 1, **below_titles})
    while text := without_fences(_whole_rows(file, _BLOCK)):
        count = line_count(text)
        cells, lines = without_empty_rows(*split_lines(name, text, dialect, count, line)[:2])
        line += count
        if len(cells):
            origin = replace(labels.origin, lines=lines)
            labels, scores = (
                replace(c, values=cells.to_series(field_index(c)), origin=origin) for c in (labels, scores)
            )
            yield labels, scores
