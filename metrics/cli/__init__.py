"""The ``ap-explorer`` command."""

import io
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import InputError
from ..kind import MAIN, AnyKind
from ..present.escaping import printable
from ..tables.source import Source
from ..version import __version__
from . import output
from .arguments import CheckedCommand

_MODULES = {
    "app": "launch",
    "ap": "ap",
    "threshold": "threshold",
    "detection": "detection",
    "retrieval": "retrieval",
    "embeddings": "retrieval",
    "counts": "counts",
}
"""The module of each command, in which it is the function of the same name."""


def _plain_command(kind: AnyKind) -> Callable[..., None]:
    """Return a command that reads files of this kind, and prints their summary."""

    def command(files: list[Path], report: output.Report = None, as_json: output.AsJson = False) -> None:
        delivery = output.Delivery(report=report, as_json=as_json)
        delivery.check(inputs=files)
        sources = tuple(map(Source.of_path, files))
        data = output.read(kind, kind.files({MAIN: sources}))
        delivery.deliver(kind.summarise(data))

    return command


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"ap-explorer {__version__}")
        raise typer.Exit


def _program(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Take the options that come before any command."""


def _commands(asked: str = "") -> typer.Typer:
    """Return the program with just the command that was asked for, which is quicker to load; or else with all."""
    commands = typer.Typer(
        callback=_program,  # which also means that one command is still called by its name
        help="Average precision under every convention. Without a command, starts the app.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    names = [asked] if asked in _MODULES else list(_MODULES)
    for name in names:
        module = import_module(f".{_MODULES[name]}", __name__)
        commands.command(name, cls=CheckedCommand)(getattr(module, name))
    if asked not in _MODULES:
        from ..catalogue import KINDS

        for kind in KINDS:
            if kind.command not in _MODULES:  # a kind that has no options needs no command of its own
                commands.command(kind.command)(_plain_command(kind))
    return commands


def main(arguments: list[str] | None = None) -> None:
    """Run the command. Without one, start the app. Bad input ends with a message and the exit status 2."""
    if arguments is None:
        arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version")):
        arguments = ["app", *arguments]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, a pipe or a file would get the local code page
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        _commands(arguments[0])(arguments, prog_name="ap-explorer")
    except InputError as error:
        print("Error:", "\n".join(map(printable, error.lines(output.as_flags))), file=sys.stderr)
        raise SystemExit(2) from None
