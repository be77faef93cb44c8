"""Requirements on the numbers in a command's JSON, such as ``groups.*.recall>=0.3``."""

import math
import operator
import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from ..core.arrays import Json
from ..core.compare import ANSWERS
from ..core.errors import InputError, check_choice
from ..core.text import listing, quoted

_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq, "!=": operator.ne}
TOLERANCE = 1e-12
_EVERY = "*"


class Finding(NamedTuple):
    """One value that a requirement is about."""

    path: str
    value: float | str | None
    """None if it is undefined."""
    holds: bool

    def shown(self, limit: float | str) -> str:
        """The value with four digits; or with all of them, where those would round it onto the limit."""
        if not isinstance(self.value, float):
            return "undefined" if self.value is None else str(self.value)
        short = f"{self.value:.4g}" if abs(self.value) < 1000 else f"{self.value:.1f}"
        is_misleading = (
            not self.holds and isinstance(limit, float) and (float(short) - limit) * (self.value - limit) <= 0
        )
        return repr(self.value) if is_misleading else short


class Requirement(NamedTuple):
    """A dotted path, a sign, and a number or a word."""

    path: str
    sign: str
    limit: float | str

    @classmethod
    def of(cls, text: str) -> "Requirement":
        """Parse one. A group's name may hold a sign too, so the last sign is the requirement's."""
        match = re.fullmatch(r"(.*[^<>!=])(>=|<=|!=|==|[<>=])([^<>!=]+)", text.strip())
        if not match:
            raise InputError(
                f"--require {quoted(text)} is not a requirement. Give a key of the JSON, a sign and a number, "
                "in quotes so that the shell leaves them alone: --require 'mean.map>=0.4'."
            )
        path, sign, word = (part.strip() for part in match.groups())
        sign = sign.replace("==", "=")
        try:
            limit: float | str = float(word.removesuffix("%")) / (100 if word.endswith("%") else 1)
        except ValueError:
            limit = word
        if (isinstance(limit, str) and sign not in ("=", "!=")) or (isinstance(limit, float) and math.isnan(limit)):
            raise InputError(f"--require {quoted(text)} needs a number after {sign}, such as 0.4.")
        return cls(path, sign, limit)

    @property
    def demand(self) -> str:
        return f"{self.sign} {self.limit if isinstance(self.limit, str) else format(self.limit, '.12g')}"

    def findings(self, document: Json) -> list[Finding]:
        """Return each value that the path leads to. Refuse a path that leads to none, or to something else."""
        found = list(_values(document, self.path.split("."), ()))
        if not found:
            near = get_close_matches(self.path, list(islice(_paths(document), 20_000)), 3, 0.5)
            advice = f"The nearest are {', '.join(near)}." if near else ""
            raise InputError(f"--require: the result has no {quoted(self.path)}. {advice} --json shows every key.")
        return [Finding(path, value, self._holds(path, value)) for path, value in found]

    def _holds(self, path: str, value: Json) -> bool:
        if isinstance(value, dict | list):
            inner = listing((f"{path}.{key}" for key in _children(value)), most=4)
            raise InputError(f"--require: {quoted(path)} holds several values. Choose among {inner}.")
        if value is None:  # an undefined number never passes
            return False
        if isinstance(value, str) != isinstance(self.limit, str):
            raise InputError(
                f"--require: {quoted(path)} is {quoted(value)}, which cannot be held against {self.limit}."
            )
        if isinstance(self.limit, str):
            if path.endswith("outcome"):  # a misspelt one would always differ, and so always pass
                check_choice(self.limit, ANSWERS, "outcome")
        elif abs(value - self.limit) <= TOLERANCE:
            value = self.limit
        return bool(_SIGNS[self.sign](value, self.limit))


def _children(node: Json) -> dict[str, Json]:
    """Return what a part of the JSON holds, by key. A list's entries go by their names, or else their positions."""
    if isinstance(node, dict):
        return {str(key): value for key, value in node.items()}
    if not isinstance(node, list):
        return {}
    named = {str(entry["name"]): entry for entry in node if isinstance(entry, dict) and "name" in entry}
    return named if len(named) == len(node) else {str(position): entry for position, entry in enumerate(node)}


def _values(node: Json, steps: list[str], trail: tuple[str, ...]) -> Iterator[tuple[str, Json]]:
    """Yield the path and the value of everything that the steps lead to. A key may have dots of its own."""
    if not steps:
        yield ".".join(trail), node
        return
    children = _children(node)
    if steps[0] == _EVERY:
        for key, child in children.items():
            yield from _values(child, steps[1:], (*trail, key))
        return
    if isinstance(node, list):  # a position serves too, unless it is another entry's name
        children = {str(position): entry for position, entry in enumerate(node)} | children
    for length in range(len(steps), 0, -1):
        key = ".".join(steps[:length])
        if key in children:
            yield from _values(children[key], steps[length:], (*trail, key))
            return


def _paths(document: Json) -> Iterator[str]:
    """Yield the paths in the JSON, the shortest first."""
    level = list(_children(document).items())
    while level:
        yield from (path for path, _ in level)
        level = [(f"{path}.{key}", child) for path, node in level for key, child in _children(node).items()]
