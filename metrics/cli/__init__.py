"""The ``ap-explorer`` command."""

import io
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import typer

from ..core.errors import InputError
from ..kind import MAIN, AnyKind
from ..present.escaping import printable
from ..tables.source import Source
from . import output

_MODULES = {"app": "launch", "ap": "ap", "threshold": "threshold", "detection": "detection"}
_MODULES |= {"retrieval": "retrieval", "embeddings": "retrieval", "counts": "counts"}


def _plain_command(kind: AnyKind) -> Callable[..., None]:
    def command(files: list[Path], report: output.Report = None, as_json: output.AsJson = False) -> None:
        deliver = output.Delivery(report, as_json).checked(None, files)
        deliver(kind.summarise(output.read(kind, kind.files({MAIN: tuple(map(Source.of_path, files))}))))

    return command


def _commands(asked: str = "") -> typer.Typer:
    """Only the one that was asked for is loaded. A kind that has no options needs no command of its own."""
    commands = typer.Typer(
        callback=lambda: None,  # so that one command is still called by its name
        help="Average precision under every convention. Without a command, starts the app.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in [asked] if asked in _MODULES else _MODULES:
        commands.command(name)(getattr(import_module(f".{_MODULES[name]}", __name__), name))
    if asked not in _MODULES:
        from ..catalogue import KINDS

        for kind in (kind for kind in KINDS if kind.command not in _MODULES):
            commands.command(kind.command)(_plain_command(kind))
    return commands


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        arguments = ["app", *arguments]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, a pipe or a file would get the local code page
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        _commands(arguments[0])(arguments, prog_name="ap-explorer")
    except InputError as error:
        print("Error:", "\n".join(map(printable, error.lines(output.as_flags))), file=sys.stderr)
        raise SystemExit(2) from None
