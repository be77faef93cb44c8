"""The commands and the Python that give what is on screen."""

import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import streamlit as st

from metrics.core.errors import listing
from metrics.core.thresholds import Rule
from ui.shell import show
from ui.shell.callbacks import callback

Flags = Mapping[str, object]
"""By name, without the dashes. A list repeats its flag, a tuple follows it whole, and None or False leaves it out."""


@dataclass(frozen=True)
class Recipe:
    commands: Sequence[str]
    python: str
    files: Mapping[str, Callable[[], bytes]] = field(default_factory=dict)
    """Plain copies of the data on screen, where the visitor's own files do not serve."""


def _words(name: str, value: object) -> list[str]:
    flag = f"-{name}" if len(name) == 1 else f"--{name}"
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    if isinstance(value, list):
        return [word for one in value for word in _words(name, one)]
    if isinstance(value, tuple):
        return [flag, *map(str, value)]
    return [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]


def command(name: str, file: str, flags: Flags) -> str:
    words = (word for flag, value in flags.items() for word in _words(flag, value))
    return shlex.join(["ap-explorer", name, f"./{file}" if file.startswith("-") else file, *words])


def unless(value: object, default: object) -> object:
    return None if value == default else value


def rule_flags(rule: Rule) -> dict[str, object]:
    """Python's arguments have the same names."""
    name = {"f": "beta", "budget": "alerts", "cost": "costs"}.get(rule.key, rule.key)
    return {name: rule.targets if rule.key == "cost" else rule.targets[0]}


def call(function: str, *arguments: str, **options: object) -> str:
    """Arguments are code. Options are values, and one that is None or False is left out."""
    given = (f"{name}={value!r}" for name, value in options.items() if value is not None and value is not False)
    return f"ap_explorer.{function}({', '.join([*arguments, *given])})"


def script(lines: Iterable[str]) -> str:
    body = "\n".join(lines)
    modules = {"json.load(": "import json", "np.load(": "import numpy as np", "pd.read_csv(": "import pandas as pd"}
    imports = [line for use, line in modules.items() if use in body]
    return "\n".join([*imports, "import ap_explorer", "", body, ""])


def show_recipe(recipe: Recipe, key: str) -> None:
    st.code("\n".join(recipe.commands), "bash", wrap_lines=True)
    st.code(recipe.python, wrap_lines=True)
    if recipe.files:
        show.text(f"This reads {listing(recipe.files)}: the data on screen, in the plainest form.", "small")
    with st.container(horizontal=True, gap="xsmall"):
        for name, make in recipe.files.items():
            st.download_button(
                name, callback(make), name, key=f"{key}_{name}", on_click="ignore", icon=":material/download:"
            )
