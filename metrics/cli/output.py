"""What the commands share: common options, reading, progress, and delivering a summary."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress as Bar

from ..catalogue import other_kind
from ..core.arrays import Progress
from ..core.errors import InputError, spelled
from ..core.limits import Limits
from ..kind import MAIN, Data, Files, Kind
from ..present import terminal
from ..present.report import report as as_report
from ..present.summary import Summary

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
WithInterval = Annotated[bool, typer.Option("--interval", help="Add a seeded 95% bootstrap interval.")]
Report = Annotated[Path | None, typer.Option(metavar="OUT.html", help="Write a self-contained HTML report.")]
EmbedPictures = Annotated[bool, typer.Option("--embed-pictures", help="Put pictures in the report.")]
Encoding = Annotated[str | None, typer.Option(metavar="E", help="The text encoding, such as gbk or cp1251.")]
Ignore = Annotated[str | None, typer.Option(metavar="VALUE", help="A label whose rows count neither way.")]
Positive = Annotated[str | None, typer.Option(metavar="VALUE", help="The label that means positive.")]


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Shown on standard error, if that is a terminal."""
    console = Console(stderr=True)
    with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=None)
        yield lambda share: bar.update(task, total=1, completed=share)


def write_file(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Check the folder.") from None


def _command_line() -> str:
    """The command that is running, with files named without their folders."""
    words = (
        Path(word).name if os.sep in word and os.path.exists(os.path.dirname(word)) else word for word in sys.argv[1:]
    )
    return shlex.join(["ap-explorer", *words])


def with_flags(note: str) -> str:
    return spelled(note, lambda cure: shlex.join(filter(None, [f"--{cure.option}", cure.value])))


def read(kind: Kind[Data], files: Files[Data]) -> Data:
    try:
        with progress_bar("Reading"):
            return files.read(Limits.of_command())
    except InputError as error:
        if (
            other := other_kind(files.of(MAIN), kind, Limits.of_command())
        ) is None or f"ap-explorer {other.command}" in error.note:
            raise
        advice = f"The file seems to hold {other.holds}, which ap-explorer {other.command} reads."
        raise InputError(f"{with_flags(error.note)} {advice}") from None


def deliver(summary: Summary, report: Path | None, as_json: bool, pictures: bool = False) -> None:
    with progress_bar("Measuring"):
        summary.numbers()  # the long part, whose results the renderers find remembered
        notes = list(map(with_flags, summary.notes()))
        if report:
            write_file(report, as_report(summary, _command_line(), pictures))
    (terminal.print_json if as_json else terminal.print_brief)(summary, notes)
