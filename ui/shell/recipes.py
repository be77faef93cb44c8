"""The commands and the Python that give what is on screen."""

import json
import math
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import streamlit as st

from metrics.core.text import listing
from metrics.core.thresholds import Rule
from ui.shell import show
from ui.shell.callbacks import weakly

Flags = Mapping[str, object]
"""By name, without the dashes. A list repeats its flag, a tuple follows it whole, and None or False leaves it out."""


class Input(NamedTuple):
    """A command's file, and the flags that say how to read it."""

    file: str
    flags: dict[str, object]


@dataclass(frozen=True)
class Recipe:
    """Two ways to get a page's numbers without the app."""

    commands: Sequence[str]
    python: str
    files: Mapping[str, Callable[[], bytes]] = field(default_factory=dict)
    """Plain copies of the data on screen, where the visitor's own files do not serve."""


def _words(name: str, value: object) -> list[str]:
    """One flag, as the words of a command line."""
    flag = f"-{name}" if len(name) == 1 else f"--{name}"
    if value is None or value is False:
        return []
    if value is True:
        return [flag]
    if isinstance(value, list):
        return [word for one in value for word in _words(name, one)]
    if isinstance(value, tuple):
        return [flag, *map(str, value)]
    if str(value).startswith("-"):  # on its own, it would pass for another flag
        return [f"{flag}={value}"]
    return [flag, str(value)]


class CommandLine(str):
    """A line for a shell, which also knows the same options as a file for ``--config``."""

    name: str
    toml: str


def _as_toml(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_as_toml, value))}]"
    if isinstance(value, float):
        return repr(float(value))
    # JSON's numbers, booleans and strings are TOML's too, but for the delete character.
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")


def command(name: str, file: str, flags: Flags) -> CommandLine:
    """A line for a shell, with everything quoted that needs it."""
    if file.startswith("-"):
        file = f"./{file}"
    words = (word for flag, value in flags.items() for word in _words(flag, value))
    line = CommandLine(shlex.join(["ap-explorer", name, file, *words]))
    given = {flag: value for flag, value in {"file": file, **flags}.items() if _words(flag, value)}
    line.name = name
    line.toml = "".join([f"[{name}]\n", *(f"{flag} = {_as_toml(value)}\n" for flag, value in given.items())])
    return line


def unless(value: object, default: object) -> object:
    """The value; or None, which leaves its option out, if it is the default anyway."""
    return None if value == default else value


def rule_flags(rule: Rule) -> dict[str, object]:
    """The flag that asks for a threshold's rule. Python's argument has the same name."""
    if rule.key == "cost":
        return {"costs": rule.targets}
    if rule.key == "share":
        return {"alerts": f"{100 * rule.targets[0]:.12g}%"}
    if rule.key == "each":
        return {"alerts": math.prod(rule.targets)}
    name = {"f": "beta", "budget": "alerts"}.get(rule.key, rule.key)
    return {name: rule.targets[0]}


def call(function: str, *arguments: str, **options: object) -> str:
    """The code for a call to ``ap_explorer``. Arguments are code. Options are values, left out if None or False."""
    given = (f"{name}={value!r}" for name, value in options.items() if value is not None and value is not False)
    return f"ap_explorer.{function}({', '.join([*arguments, *given])})"


def script(lines: Iterable[str]) -> str:
    """The lines as a whole program, under the imports that they need."""
    body = "\n".join(lines)
    modules = {"json.load(": "import json", "np.load(": "import numpy as np", "pd.read_csv(": "import pandas as pd"}
    imports = [line for use, line in modules.items() if use in body]
    return "\n".join([*imports, "import ap_explorer", "", body, ""])


def show_recipe(recipe: Recipe, key: str) -> None:
    """Draw the commands and the Python, and offer the files that they read."""
    st.code("\n".join(recipe.commands), "bash", wrap_lines=True)
    first = next(iter(recipe.commands), None)
    if isinstance(first, CommandLine):
        words = f"Run it with: ap-explorer {first.name} --config ap-explorer.toml"
        options: dict[str, Any] = {"on_click": "ignore", "icon": ":material/download:", "type": "tertiary"}
        st.download_button(
            "These options, as TOML",
            weakly(first.toml.encode),
            "ap-explorer.toml",
            key=f"{key}_toml",
            help=words,
            **options,
        )
    st.code(recipe.python, wrap_lines=True)
    if recipe.files:
        show.text(f"This reads {listing(recipe.files)}: the data on screen, in the plainest form.", "small")
    with st.container(horizontal=True, gap="xsmall"):
        for name, make in recipe.files.items():
            st.download_button(
                name, weakly(make), name, key=f"{key}_{name}", on_click="ignore", icon=":material/download:"
            )
