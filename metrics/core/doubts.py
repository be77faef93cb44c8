"""What happens when there is evidence against the plain reading of some input.

- The file says what is meant. The reader does that, and adds an ``AppliedNote``, whose fix undoes it.
- The plain reading is wrong, but another would be a guess. The reader keeps the plain one, and adds a ``Doubt`` to its
  notes. No number is given while a doubt is open: the command and Python call ``ask``, and the app shows the choices.
- The number is right, and something about it is worth knowing. That is a plain ``Note``.

``AsIs`` turns the first two into plain notes.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from .errors import InputError, MetricWarning
from .notes import Fix, Note, Option, Spelling, spelled, with_ids

MOST_CHOICES = 6
"""Each choice of a doubt is scored, so that its headline can be given."""


class AppliedNote(Note):
    """A note that the reader has done what the file says. Its one fix undoes that."""


class Doubt(Note):
    """Evidence that the plain reading is wrong. Its fixes are the other readings, one of which the user may choose."""

    plain: str
    """The plain reading in words, as a choice. It is left out where one of the fixes gives that reading."""

    def __new__(cls, fact: str, *fixes: Fix, plain: str = "") -> Self:
        doubt = super().__new__(cls, fact, *fixes)
        doubt.plain = plain
        return doubt

    @property
    def choices(self) -> tuple[Fix, ...]:
        """Every reading. Choosing the plain one settles this doubt and no other."""
        if not self.plain:
            return self.fixes
        return (*self.fixes, Fix(self.plain, Option.AS_IS, self.fact))

    def as_note(self) -> Note:
        """The same words as a plain note, which stops nothing."""
        return for_file(self.file, with_ids(Note(self.fact, *self.fixes), self.without_ids))


Text = TypeVar("Text", bound=str)


def for_file(file: str, note: Text) -> Text:
    """The same note, with any fixes for this file alone."""
    if not isinstance(note, Note):
        return note
    owned = copy(note)
    owned.file = file
    return owned


@dataclass(frozen=True)
class AsIs:
    """What the user wants taken as it stands: everything, or just the topics of some notes."""

    everything: bool = False
    topics: frozenset[str] = frozenset()
    """A doubt's topic is its fact."""

    def __bool__(self) -> bool:
        return self.everything or bool(self.topics)

    def covers(self, topic: str) -> bool:
        return self.everything or topic in self.topics

    def also(self, topic: str) -> AsIs:
        """With one more topic; or, given none, with everything."""
        if not topic:
            return AsIs(everything=True)
        return replace(self, topics=self.topics | {topic})

    def waive(self, notes: Iterable[str]) -> tuple[str, ...]:
        """The notes, with each doubt that this covers as a plain note."""
        waived = []
        for note in notes:
            if isinstance(note, Doubt) and self.covers(note.fact):
                note = note.as_note()
            waived.append(note)
        return tuple(waived)


def doubts_among(notes: Iterable[str]) -> list[Doubt]:
    """The distinct notes that are open doubts, in order."""
    return [note for note in dict.fromkeys(notes) if isinstance(note, Doubt)]


class DoubtError(InputError):
    """Stops the work at an open doubt. Its message has a line for each choice, with its option and its headline."""

    def __init__(self, doubts: Sequence[Doubt], headlines: dict[Fix, str]) -> None:
        self.doubts = doubts
        self.headlines = headlines
        super().__init__(doubts[0], next(iter(headlines)).option)

    def lines(self, spell: Spelling) -> list[str]:
        first, *others = self.doubts
        lines = [f"{first.fact} Choose one:"]
        for choice, headline in self.headlines.items():
            options = spell(choice)
            line = f"- {choice.words}"
            if options:
                line += f" ({options})"
            if headline:
                line += f": {headline}"
            lines.append(line)
        return lines + [f"Also: {spelled(doubt, spell)}" for doubt in others[:MOST_CHOICES]]

    def __reduce__(self) -> tuple[type[InputError], tuple[str]]:
        """So that it can come back from a worker process, as in scikit-learn's searches."""
        return InputError, (str(self),)


def ask(notes: Iterable[str], headline_with: Callable[[Doubt, Fix], str]) -> None:
    """Raise a ``DoubtError`` if any of the notes is an open doubt.

    ``headline_with`` reads the input again with one choice made, and gives its headline, such as "AP 0.3350".
    """
    doubts = doubts_among(notes)
    if not doubts:
        return
    doubt = doubts[0]
    as_is = Fix(doubt.plain or "Take the input as it stands", Option.AS_IS)
    headlines = {}
    for choice in (*doubt.fixes, as_is):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", MetricWarning)
                headlines[choice] = headline_with(doubt, choice) if choice.is_complete else ""
        except InputError:  # this reading needs a further option, which the user is told of if they choose it
            headlines[choice] = ""
    raise DoubtError(doubts, headlines)
