"""What the commands share: common options, reading, progress, and delivering a summary."""

import os
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ..core.arrays import Progress
from ..core.doubts import DoubtError
from ..core.errors import InputError
from ..core.limits import Limits
from ..core.notes import SWITCHES, Fix, spelled
from ..kind import MAIN, Data, Files, Kind
from ..present import report, standalone, terminal
from ..present.blocks import Block, Paragraph
from ..present.escaping import printable
from ..present.saving import HTML, IMAGES, FileType, check_outputs, write_file
from ..present.summary import Summary
from .gate import FAILING, Gate

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
WithInterval = Annotated[bool, typer.Option("--interval", help="Add a seeded 95% bootstrap interval.")]
Report = Annotated[Path | None, typer.Option(metavar="OUT.html", help="Write a self-contained HTML report.")]
EmbedImages = Annotated[bool, typer.Option("--embed-pictures", help="Put images in the report.")]
AsMarkdown = Annotated[bool, typer.Option("--markdown", help="Print Markdown, for a pull request's summary.")]
Figure = Annotated[Path | None, typer.Option(metavar="OUT.svg|png", help="Write a figure, with a band if --interval.")]
FailUnder = Annotated[float | None, typer.Option(metavar="X", help="Exit with 1 if the headline number is lower.")]
FailIf = Annotated[
    str | None, typer.Option(metavar="|".join(FAILING), help="Exit with 1 on this outcome against the baseline.")
]
Require = Annotated[
    list[str] | None,
    typer.Option(
        metavar="'KEY>=X'",
        help="Exit with 1 unless this key of the JSON meets the condition. * stands for every class or group.",
    ),
]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="Read options from this TOML file.")]
Encoding = Annotated[str | None, typer.Option(metavar="E", help="The text encoding, such as gbk or cp1251.")]
Ignore = Annotated[str | None, typer.Option(metavar="VALUE", help="A label whose rows count neither way, or none.")]
AsItIs = Annotated[
    bool, typer.Option("--as-is", help="Score the files as they stand: act on nothing that they say, and ask nothing.")
]
Positive = Annotated[str | None, typer.Option(metavar="VALUE", help="The label that means positive.")]

At = Annotated[float | None, typer.Option(metavar="T", help="Use this threshold, and no rule.")]
Beta = Annotated[
    float | None, typer.Option(metavar="B", help="Choose the threshold with the best F-beta. The default is F1.")
]
Precision = Annotated[
    float | None, typer.Option(metavar="P", help="Choose the threshold for the most recall with this precision.")
]
Recall = Annotated[
    float | None, typer.Option(metavar="R", help="Choose the threshold for the most precision with this recall.")
]
Alerts = Annotated[
    float | None, typer.Option(metavar="N", help="Choose the threshold that finds the most with this many alerts.")
]
Costs = Annotated[
    tuple[float, float] | None,
    typer.Option(metavar="FALSE_ALARM MISS", help="Choose the threshold with the lowest cost."),
]
Brief = Annotated[Path | None, typer.Option(metavar="OUT.html", help="Write one page for whoever decides.")]


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Show a bar on standard error, if that is a terminal. Yield the function that moves it, from 0 to 1."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda share: bar.update(task, total=1, completed=share)


def _command_line() -> str:
    """Return the command that is running, with files named without their folders."""
    words = ["ap-explorer"]
    for word in sys.argv[1:]:
        if os.sep in word and os.path.exists(os.path.dirname(word)):
            word = Path(word).name
        words.append(word)
    return shlex.join(words)


def as_flags(fix: Fix) -> str:
    """Return the options that make a fix, as they would be typed."""
    words = []
    for option, values in fix.settings.items():
        for value in values:
            words.append(f"--{option}")
            if value and option not in SWITCHES:
                words.append(value)
    return shlex.join(words)


def with_flags(note: str) -> str:
    """Return a note with each of its fixes spelled as options of the command."""
    return spelled(note, as_flags)


def read(kind: Kind[Data], files: Files[Data], headline: Callable[[Data], str] = lambda data: "") -> Data:
    """Read the files, and return their data. A refusal names the right command, if this one is the wrong one.

    ``headline`` gives the number that a doubt shows beside each of its choices.
    """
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


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """What is to become of a summary."""

    report: Path | None = None
    as_json: bool = False
    markdown: bool = False
    figure: Path | None = None
    gate: Gate = Gate()  # noqa: RUF009 - it is frozen
    band: bool = False
    """Whether the figure has a 95% interval."""
    embeds_images: bool = False

    def check(
        self,
        *,
        inputs: Iterable[Path | None],
        has_baseline: bool = False,
        compares_classes: bool = False,
        more_outputs: Iterable[tuple[Path | None, FileType]] = (),
    ) -> None:
        """Refuse, before any long work, what could not be delivered. The command writes ``more_outputs`` itself."""
        if self.as_json and self.markdown:
            raise InputError("Standard output can hold --json or --markdown, but not both.")
        outputs = [(self.report, HTML)]
        if self.figure:
            outputs.append((self.figure, IMAGES[standalone.image_format(self.figure)]))
        check_outputs([*outputs, *more_outputs], inputs)
        self.gate.check(has_baseline, compares_classes)

    def deliver(self, summary: Summary, shares_texts: bool = False) -> None:
        """Write the files, print the summary, and exit with the status 1 if the gate fails.

        A report and Markdown are passed on to others, so they hold the user's texts only with ``shares_texts``.
        """
        shared = summary
        if (self.report or self.markdown) and not shares_texts:
            shared = summary.without_texts()
        printed = shared if self.markdown else summary
        with progress_bar("Measuring"):
            printed.numbers()  # the long part, whose results the renderers find remembered
            notes = [with_flags(note) for note in printed.notes()]
            failure = " ".join(self.gate.reasons(printed))
            self._write_files(shared)
            text = self._text(printed, notes, failure)
        print(text)
        if failure:
            print(f"Failed: {printable(failure)}", file=sys.stderr)
            raise SystemExit(1)

    def _write_files(self, summary: Summary) -> None:
        if self.report:
            write_file(self.report, report.report(summary, _command_line(), self.embeds_images))
        if self.figure:
            figure = summary.standalone_figure(self.band)
            write_file(self.figure, standalone.image(figure, standalone.image_format(self.figure)))

    def _text(self, summary: Summary, notes: list[str], failure: str) -> str:
        """Return what goes to standard output."""
        if self.as_json:
            return terminal.as_json(summary, notes)
        blocks: Iterable[Block] = summary.terse()
        if self.gate.fail_under is not None:
            blocks = terminal.with_headline_marked(blocks)
        blocks = chain(self.gate.evidence(summary), blocks)
        verdict = ""
        if self.gate:
            verdict = f"Failed: {failure}" if failure else "Passed."
        if self.markdown:
            return terminal.as_markdown(summary.heading(), blocks, notes, verdict)
        return terminal.as_text([Paragraph(verdict), *blocks], notes)
