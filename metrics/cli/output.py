"""What the commands share: common options, reading, progress, and delivering a summary."""

import os
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from ..core.arrays import Progress
from ..core.doubts import DoubtError
from ..core.errors import SWITCHES, Fix, InputError, spelled
from ..core.limits import Limits
from ..kind import MAIN, Data, Files, Kind
from ..present import report, standalone, terminal
from ..present.escaping import printable
from ..present.saving import HTML, IMAGES, FileType, check_outputs, write_file
from ..present.summary import Summary
from .gate import FAILING, Gate

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
WithInterval = Annotated[bool, typer.Option("--interval", help="Add a seeded 95% bootstrap interval.")]
Report = Annotated[Path | None, typer.Option(metavar="OUT.html", help="Write a self-contained HTML report.")]
EmbedPictures = Annotated[bool, typer.Option("--embed-pictures", help="Put pictures in the report.")]
AsMarkdown = Annotated[bool, typer.Option("--markdown", help="Print Markdown, for a pull request's summary.")]
Figure = Annotated[Path | None, typer.Option(metavar="OUT.svg|png", help="Write a figure, with a band if --interval.")]
FailUnder = Annotated[float | None, typer.Option(metavar="X", help="Exit with 1 if the headline number is lower.")]
FailIf = Annotated[str | None, typer.Option(metavar="|".join(FAILING), help="The same, against the baseline.")]
Encoding = Annotated[str | None, typer.Option(metavar="E", help="The text encoding, such as gbk or cp1251.")]
Ignore = Annotated[str | None, typer.Option(metavar="VALUE", help="A label whose rows count neither way, or none.")]
AsItIs = Annotated[
    bool, typer.Option("--as-is", help="Score the files as they stand: act on nothing that they say, and ask nothing.")
]
Positive = Annotated[str | None, typer.Option(metavar="VALUE", help="The label that means positive.")]


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Shown on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda share: bar.update(task, total=1, completed=share)


def _command_line() -> str:
    """The command that is running, with files named without their folders."""
    words = (
        Path(word).name if os.sep in word and os.path.exists(os.path.dirname(word)) else word for word in sys.argv[1:]
    )
    return shlex.join(["ap-explorer", *words])


def as_flags(fix: Fix) -> str:
    words = []
    for option, values in fix.settings.items():
        for value in values:
            words += [f"--{option}", value] if value and option not in SWITCHES else [f"--{option}"]
    return shlex.join(words)


def with_flags(note: str) -> str:
    return spelled(note, as_flags)


def read(kind: Kind[Data], files: Files[Data], headline: Callable[[Data], str] = lambda data: "") -> Data:
    """The data. A refusal names the command that would read the file, if this one is the wrong one."""
    try:
        with progress_bar("Reading"):
            return kind.read_or_ask(files, Limits.of_command(), headline)
    except DoubtError:
        raise
    except InputError as error:
        from ..catalogue import other_kind

        other = other_kind(files.of(MAIN), kind, Limits.of_command())
        if other is None or f"ap-explorer {other.command}" in error.note:
            raise
        advice = f"The file seems to hold {other.holds}, which ap-explorer {other.command} reads."
        raise InputError(f"{with_flags(error.note)} {advice}") from None


@dataclass(frozen=True)
class Delivery:
    """What is to become of a summary."""

    report: Path | None = None
    as_json: bool = False
    markdown: bool = False
    figure: Path | None = None
    gate: Gate = Gate()  # noqa: RUF009 - it is frozen
    band: bool = False
    pictures: bool = False

    def checked(
        self, baseline: object, inputs: Iterable[Path | None], *outputs: tuple[Path | None, FileType]
    ) -> "Delivery":
        """Before any long work. ``outputs`` are those that the command writes itself."""
        if self.as_json and self.markdown:
            raise InputError("Standard output can hold --json or --markdown, but not both.")
        figures = [(self.figure, IMAGES[standalone.image_format(self.figure)])] if self.figure else []
        check_outputs([(self.report, HTML), *figures, *outputs], inputs)
        self.gate.check(baseline is not None)
        return self

    def __call__(self, summary: Summary, shares_texts: bool = False) -> None:
        """A report and Markdown are passed on, so they hold the user's texts only with ``shares_texts``."""
        is_passed_on = self.report or self.markdown
        shared = summary.without_texts() if is_passed_on and not shares_texts else summary
        printed = shared if self.markdown else summary
        with progress_bar("Measuring"):
            printed.numbers()  # the long part, whose results the renderers find remembered
            notes, failure = list(map(with_flags, printed.notes())), " ".join(self.gate.reasons(printed))
            if self.report:
                write_file(self.report, report.report(shared, _command_line(), self.pictures))
            if self.figure:
                write_file(
                    self.figure,
                    standalone.image(shared.standalone_figure(self.band), standalone.image_format(self.figure)),
                )
        if self.markdown:
            verdict = f"Failed: {failure}" if failure else "Passed."
            print(terminal.as_markdown(printed, notes, verdict if self.gate else ""))
        else:
            print(terminal.as_json(printed, notes) if self.as_json else terminal.as_text(printed.brief(), notes))
        if failure:
            print(f"Failed: {printable(failure)}", file=sys.stderr)
            raise SystemExit(1)
