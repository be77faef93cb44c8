"""``ap-explorer counts``."""

import glob
import io
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from ..core.curve import CountCurve
from ..core.doubts import AsIs, Doubt, ask
from ..core.notes import Fix, Option
from ..core.text import ap_text, counted
from ..present import terminal
from ..present.escaping import printable
from ..present.saving import CSV, PARQUET, check_outputs, write_file
from ..scores.counts import bounds_note
from ..scores.read.streaming import count_files
from . import output


def counts(
    files: Annotated[list[Path], typer.Argument(help="Parquet or CSV files, of any size.")],
    label: Annotated[str, typer.Option(metavar="COL", help="The label column.")],
    score: Annotated[str, typer.Option(metavar="COL", help="The score column.")],
    out: Annotated[Path, typer.Option("-o", metavar="OUT", help="The table to write: .parquet, or else CSV.")],
    positive: output.Positive = None,
    ignore: output.Ignore = None,
    decimals: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=15, help="Round scores, to keep the table small.")
    ] = None,
    encoding: output.Encoding = None,
    as_is: output.AsItIs = False,
) -> None:
    """Count the scores of files that are larger than memory.

    The result is a table of score, positives and negatives, which the other commands read.
    """
    files = [path for pattern in files for path in _matching(pattern)]
    is_parquet = out.suffix.lower() == ".parquet"
    file_type = PARQUET if is_parquet else CSV
    check_outputs([(out, file_type)], files)
    with output.progress_bar("Counting") as progress:
        counted_rows = count_files(
            files, label, score, decimals=decimals, progress=progress, encoding=encoding, as_is=as_is
        )
    table, notes = counted_rows.table(positive, ignore)

    def headline_with(doubt: Doubt, choice: Fix) -> str:
        ignored = choice.value if choice.option is Option.IGNORE else ignore
        other, _ = counted_rows.table(positive, ignored)
        return f"AP {ap_text(_curve(other).ap())}"

    ask(AsIs(as_is).waive(notes), headline_with)
    content = io.BytesIO()
    if is_parquet:
        table.write_parquet(content)
    else:
        table.write_csv(content)
    write_file(out, content.getvalue())
    rows = int(table["positives"].sum()) + int(table["negatives"].sum())
    print(printable(f"Wrote {out}: {counted(len(table), 'score')} for {counted(rows, 'row')}."))
    if decimals is not None and table["positives"].sum():
        notes.append(bounds_note(_curve(table).recall_steps))
    if notes:
        print(terminal.as_text((), map(output.with_flags, notes)))


def _curve(table: pl.DataFrame) -> CountCurve:
    """Return the curve of a table of counts, whose scores fall."""
    tp = table["positives"].cum_sum().to_numpy()
    fp = table["negatives"].cum_sum().to_numpy()
    return CountCurve(table["score"].to_numpy(), tp, fp, int(table["positives"].sum()))


def _matching(pattern: Path) -> list[Path]:
    """Return the files that a pattern matches, or else the pattern. Windows' shells leave wildcards to the program."""
    if pattern.exists():
        return [pattern]
    matches = [Path(name) for name in sorted(glob.glob(str(pattern)))]
    return matches or [pattern]
