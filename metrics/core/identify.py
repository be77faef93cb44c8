"""Which AP is this? The settings that reproduce somebody's number, to the digits they gave."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from .errors import InputError
from .labels import normalised
from .text import ap_text, quoted

_FLOAT32_ERROR = 2.5e-7
"""Tools that compute in 32 bits print digits beyond this, which mean nothing."""


@dataclass(frozen=True)
class Candidate:
    """One way to compute the number, and the value that it gives."""

    title: str
    departures: tuple[str, ...]
    """What differs from the defaults."""
    value: float
    used_by: str
    slips: int = 0
    """How many of the departures are mistakes rather than conventions."""
    how: Any = field(default=None, compare=False)
    """Its kind's own data and settings that give it, if any do."""

    @property
    def description(self) -> str:
        if not self.departures:
            return self.title
        return f"{self.title}, with {' and '.join(self.departures)}"


@dataclass(frozen=True)
class Identification:
    """The candidates that give the number, the simplest first, and the one that comes nearest."""

    matches: list[Candidate]
    nearest: Candidate | None

    def words(self, typed: str) -> str:
        """The finding in sentences. ``typed`` is the number as the user wrote it."""
        if not self.matches:
            words = f"No setting gives {typed}, so it may come from other data."
            if self.nearest:
                words += f" The nearest is {ap_text(self.nearest.value)}: {self.nearest.description}."
            return words
        first = self.matches[0]
        start = f"{typed} is"
        if len(self.matches) > 1:
            start = f"{len(self.matches)} settings match, and more digits may tell them apart. The simplest:"
        words = f"{start} {first.description}."
        if first.used_by:
            words += f" Used by: {first.used_by}."
        return words


def parse_target(text: str) -> tuple[float, float]:
    """The value as a share, and how far from it a match may be. 0.2457, 24.57 and 24.57% are the same."""
    clean = normalised(text).strip()
    match = re.fullmatch(r"([0-9]{0,3})(?:[.,]([0-9]{0,20}))?\s*(%?)", clean)
    whole, decimals, percent = match.groups(default="") if match else ("", "", "")
    value = float(f"0{whole}.{decimals}0")
    if not (whole or decimals) or value > 100:
        raise InputError(f"{quoted(text)} is not an AP. Type a number such as 0.2457, 24.57 or 24.57%.")
    if clean == "1":  # to the digits typed, that would be anything over a half
        return parse_target("100%")
    scale = 100 if percent or value > 1 else 1
    half_a_unit = 0.5 * 10.0 ** -len(decimals) / scale
    return value / scale, max(half_a_unit, _FLOAT32_ERROR)


def _add_match(matches: list[Candidate], candidate: Candidate) -> None:
    """Appends the candidate, unless a match needs only some of its departures. That one then gains its users."""
    for index, known in enumerate(matches):
        if known.title == candidate.title and set(known.departures) < set(candidate.departures):
            if candidate.used_by not in known.used_by:
                matches[index] = replace(known, used_by=f"{known.used_by}; {candidate.used_by}".lstrip("; "))
            return
    matches.append(candidate)


def identify(text: str, candidates: Iterable[Candidate]) -> Identification:
    """The matches with the fewest departures first, leaving out any with a departure that it does not need."""
    target, tolerance = parse_target(text)
    defined = [candidate for candidate in candidates if not math.isnan(candidate.value)]
    defined.sort(key=lambda candidate: (len(candidate.departures), candidate.slips))
    matches: list[Candidate] = []
    for candidate in defined:
        if abs(candidate.value - target) <= tolerance + 1e-14:
            _add_match(matches, candidate)
    nearest = min(defined, key=lambda candidate: abs(candidate.value - target), default=None)
    return Identification(matches, nearest)


def of_another(which: str, candidates: Iterable[Candidate]) -> list[Candidate]:
    """The candidates of something that is not on screen, such as "the class 'cat'", each saying so."""
    return [replace(one, title=f"{one.title}, for {which}") for one in candidates]
