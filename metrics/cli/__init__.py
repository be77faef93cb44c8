"""The ``ap-explorer`` command."""

import io
import sys
from collections.abc import Callable
from pathlib import Path

import typer

from ..catalogue import KINDS
from ..core.errors import InputError
from ..kind import MAIN, AnyKind
from ..present.escaping import printable
from ..tables.source import Source
from . import output
from .ap import ap
from .counts import counts
from .detection import detection
from .launch import app
from .retrieval import embeddings, retrieval
from .threshold import threshold


def _plain_command(kind: AnyKind) -> Callable[..., None]:
    def command(files: list[Path], report: output.Report = None, as_json: output.AsJson = False) -> None:
        data = output.read(kind, kind.files({MAIN: tuple(map(Source.of_path, files))}))
        output.deliver(kind.summarise(data), report, as_json)

    return command


def _commands() -> typer.Typer:
    """A kind that has no options needs no command of its own."""
    commands = typer.Typer(
        help="Average precision under every convention. Without a command, starts the app.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    own = {function.__name__: function for function in (app, ap, threshold, detection, retrieval, embeddings, counts)}
    for name, function in (own | {k.command: _plain_command(k) for k in KINDS if k.command not in own}).items():
        commands.command(name)(function)
    return commands


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        arguments = ["app", *arguments]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _commands()(arguments, prog_name="ap-explorer")
    except InputError as error:
        print(f"Error: {printable(output.with_flags(error.note))}", file=sys.stderr)
        raise SystemExit(2) from None
