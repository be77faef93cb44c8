"""Which AP is this? The settings that reproduce somebody's number, to the digits they gave."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from .errors import InputError, quoted
from .labels import normalised
from .text import ap_text

_FLOAT32_ERROR = 2.5e-7
"""Tools that compute in 32 bits print digits beyond this, which mean nothing."""


@dataclass(frozen=True)
class Candidate:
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
        return self.title + (f", with {' and '.join(self.departures)}" if self.departures else "")


@dataclass(frozen=True)
class Identification:
    matches: list[Candidate]
    nearest: Candidate | None

    def words(self, typed: str) -> str:
        if not self.matches:
            hint = f" The nearest is {ap_text(self.nearest.value)}: {self.nearest.description}." if self.nearest else ""
            return f"No setting gives {typed}, so it may come from other data.{hint}"
        first, count = self.matches[0], len(self.matches)
        start = f"{typed} is"
        if count > 1:
            start = f"{count} settings match, and more digits may tell them apart. The simplest:"
        return f"{start} {first.description}." + (f" Used by: {first.used_by}." if first.used_by else "")


def parse_target(text: str) -> tuple[float, float]:
    """The value as a share, and how far from it a match may be. 0.2457, 24.57 and 24.57% are the same."""
    clean = normalised(text).strip()
    match = re.fullmatch(r"([0-9]{0,3})(?:[.,]([0-9]{0,20}))?\s*(%?)", clean)
    if not match or not (match[1] or match[2]) or (value := float(f"0{match[1]}.{match[2] or 0}")) > 100:
        raise InputError(f"{quoted(text)} is not an AP. Type a number such as 0.2457, 24.57 or 24.57%.")
    if clean == "1":  # to the digits typed, that would be anything over a half
        return parse_target("100%")
    scale = 100 if match[3] or value > 1 else 1
    half_a_unit = 0.5 * 10.0 ** -len(match[2] or "") / scale
    return value / scale, max(half_a_unit, _FLOAT32_ERROR)


def identify(text: str, candidates: Iterable[Candidate]) -> Identification:
    """The matches with the fewest departures first, leaving out any with a departure that it does not need."""
    target, tolerance = parse_target(text)
    defined = sorted((c for c in candidates if c.value == c.value), key=lambda c: (len(c.departures), c.slips))
    matches: list[Candidate] = []
    for candidate in defined:
        if abs(candidate.value - target) <= tolerance + 1e-14:
            simpler = [
                i
                for i, m in enumerate(matches)
                if m.title == candidate.title and set(m.departures) < set(candidate.departures)
            ]
            if not simpler:
                matches.append(candidate)
            elif candidate.used_by not in (known := matches[simpler[0]]).used_by:
                matches[simpler[0]] = replace(known, used_by=f"{known.used_by}; {candidate.used_by}".lstrip("; "))
    return Identification(matches, min(defined, key=lambda c: abs(c.value - target), default=None))


def of_another(which: str, candidates: Iterable[Candidate]) -> list[Candidate]:
    """The candidates of something that is not on screen, such as "the class 'cat'", each saying so."""
    return [replace(one, title=f"{one.title}, for {which}") for one in candidates]
