"""``ap-explorer counts``."""

import glob
import io
from pathlib import Path
from typing import Annotated

import typer

from ..core.curve import Curve
from ..core.errors import InputError, counted
from ..present import terminal
from ..present.escaping import printable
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
) -> None:
    """Reduce files larger than memory to a table of score, positives and negatives."""
    files = [path for pattern in files for path in _matching(pattern)]
    if out.resolve() in map(Path.resolve, files):
        raise InputError(f"{out} is one of the files to read. Choose another name to write (-o).")
    if not out.parent.is_dir():
        raise InputError(f"{out} cannot be written: its folder does not exist.")
    with output.progress_bar("Counting") as progress:
        table, notes = count_files(files, label, score, positive, decimals, progress, encoding, ignore)
    content = io.BytesIO()
    if out.suffix.lower() == ".parquet":
        table.write_parquet(content)
    else:
        table.write_csv(content)
    output.write_file(out, content.getvalue())
    rows = int(table["positives"].sum()) + int(table["negatives"].sum())
    print(printable(f"Wrote {out}: {counted(len(table), 'score')} for {counted(rows, 'row')}."))
    if decimals is not None and table["positives"].sum():
        tp, fp = (table[name].cum_sum().to_numpy() for name in ("positives", "negatives"))
        notes.append(bounds_note(Curve(table["score"].to_numpy(), tp, fp, int(tp[-1])).rises))
    if notes:
        print(terminal.as_text((), map(output.with_flags, notes)))


def _matching(pattern: Path) -> list[Path]:
    """Windows' shells leave wildcards to the program."""
    return [pattern] if pattern.exists() else [*map(Path, sorted(glob.glob(str(pattern))))] or [pattern]
