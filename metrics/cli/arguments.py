"""What every command does to its arguments first: it adds those of a TOML file, and refuses a second value."""

import tomllib
from collections import Counter
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from ..core.errors import InputError, check_choice
from ..core.text import counted, quoted
from ..tables.source import Source, utf8

_FILES = ("file", "files")
"""The keys for what a command takes without a flag."""


class CheckedCommand(TyperCommand):
    """A command that reads ``--config``, and in which no option's value silently replaces another."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, order = self.make_parser(ctx).parse_args(args=list(args))
        for option, count in Counter(order).items():
            if count > 1 and not option.multiple and not getattr(option, "is_flag", False):
                raise InputError(f"{option.opts[0]} takes one value, and is given {count} times. Keep one.")
        if isinstance(values.get("config"), str):
            typed = {one.name for one in order if one.param_type_name == "option"}
            has_files = any(isinstance(values.get(key), str | tuple | list) and values[key] for key in _FILES)
            args = [*self._from_file(Path(values["config"]), typed, has_files), *args]
        return super().parse_args(ctx, args)

    def _from_file(self, path: Path, typed: set[str], has_files: bool) -> list[str]:
        """Return the file's options as arguments. Those that were typed win, except that requirements add up."""
        options = {flag.lstrip("-"): one for one in self.params if one.param_type_name == "option" for flag in one.opts}
        del options["config"]
        words = []
        for key, value in _settings(path, self.name or "").items():
            name = key.lower().replace("_", "-")
            if name in _FILES:
                words += [] if has_files else [f"./{file}" if file.startswith("-") else file for file in _texts(value)]
                continue
            if name not in options:
                near = get_close_matches(name, options, 1)
                advice = f"Did you mean {quoted(near[0])}?" if near else "Its keys are the flags that --help lists."
                raise InputError(f"{path}: ap-explorer {self.name} has no option {quoted(key)}. {advice}")
            if options[name].name not in typed or name == "require":
                words += _as_arguments(f"{path}: {key}", options[name], value)
        return words


def _settings(path: Path, command: str) -> dict[str, Any]:
    """Return a TOML file's own keys, and those of its table for this command. Other tables are for other commands."""
    source = Source.of_path(path)
    try:
        content = tomllib.loads(utf8(source.name, source.data, None)[0].decode())
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'{path} is not valid TOML: {error}. Write each option as in: label = "bought".') from None
    if not content:  # as a failed export leaves it, which would drop a pipeline's gates without a word
        raise InputError(f"{path} holds no options. Write them in it, or leave out --config.")
    tables = {key: value for key, value in content.items() if isinstance(value, dict)}
    for key in tables:
        check_choice(key, ("ap", "threshold", "detection", "retrieval", "embeddings"), f"command, as in {path}, called")
    shared = {key: value for key, value in content.items() if key not in tables}
    return shared | tables.get(command, {})


def _texts(value: object) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else [str(value)]


def _as_arguments(place: str, option: Any, value: object) -> list[str]:
    """Return one key's value as the words of a command line."""
    flag = option.opts[0]
    if option.is_flag != isinstance(value, bool):
        raise InputError(
            f"{place} must be {'true or false' if option.is_flag else 'a value, in quotes if it is text'}."
        )
    if option.is_flag:
        return [flag] if value else []
    texts = _texts(value)
    if option.multiple:
        return [word for text in texts for word in (flag, text)]
    if flag == "--sizes":
        texts = [",".join(texts)]
    if len(texts) != option.nargs:
        raise InputError(f"{place} takes {counted(option.nargs, 'value')}, and has {len(texts)}.")
    return [flag, *texts]
