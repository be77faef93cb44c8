"""The answer to one question. Page, report, terminal and JSON each render this one value."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from ..core.arrays import Json
from ..core.compare import Difference
from ..core.errors import InputError
from ..core.lazy_import import go
from .blocks import Block


class Summary(ABC):
    """The answer to one question about some data, from which its page, report, terminal text and JSON are made.

    Each part is worked out when first asked for, and the costly ones are memoized on the data.
    """

    is_one_page: ClassVar[bool] = False
    """Whether its report is for print: without live charts, notes or settings."""

    @property
    def has_images(self) -> bool:
        """Whether a report could embed some."""
        return False

    @property
    def has_interval(self) -> bool:
        return True

    def headline(self) -> dict[str, float]:
        """The numbers that a pipeline may hold against a floor, by their titles."""
        return {}

    def differences(self) -> list[Difference]:
        """From the baseline, if there is one. A pipeline may fail on their outcomes."""
        return []

    def class_differences(self) -> list[Difference]:
        """The same for each class, where the classes are compared too."""
        return []

    def unmet(self) -> list[str]:
        """Requirements that the user stated, and that the data contradicts. Any gate fails on them."""
        return []

    def without_texts(self) -> Summary:
        """The same answer, fit to be passed on by someone who has not agreed to share their queries and passages."""
        return self

    def standalone_figure(self, band: bool = False) -> go.Figure:
        """One figure that stands alone, with a 95% interval if asked."""
        raise InputError("There is no figure for this data.")

    @abstractmethod
    def heading(self) -> tuple[str, str]:
        """The title, and which data this is."""

    @abstractmethod
    def numbers(self) -> dict[str, Json]:
        """The keys of the command's JSON."""

    @abstractmethod
    def terse(self) -> Iterator[Block]:
        """The numbers alone, for a terminal."""

    @abstractmethod
    def full(self) -> Iterator[Block]:
        """The whole answer, laid out once for both the page and the report."""

    def presented(self) -> Iterator[Block]:
        """The answer for someone who has never heard of AP. Only a first page has one of its own."""
        return self.full()

    @abstractmethod
    def notes(self) -> list[str]:
        """What is worth knowing about the data and the numbers."""

    @abstractmethod
    def used(self) -> dict[str, str]:
        """The settings that produced the numbers, under their titles."""


class CombinedSummary(Summary):
    """Several questions about the same data, under the first one's heading."""

    def __init__(self, *parts: Summary) -> None:
        self.parts = parts

    def heading(self) -> tuple[str, str]:
        return self.parts[0].heading()

    def headline(self) -> dict[str, float]:
        """That of the last part which has one."""
        for part in reversed(self.parts):
            if part.headline():
                return part.headline()
        return {}

    def differences(self) -> list[Difference]:
        return [difference for part in self.parts for difference in part.differences()]

    def class_differences(self) -> list[Difference]:
        return [difference for part in self.parts for difference in part.class_differences()]

    def unmet(self) -> list[str]:
        return [sentence for part in self.parts for sentence in part.unmet()]

    def without_texts(self) -> Summary:
        return CombinedSummary(*(part.without_texts() for part in self.parts))

    def standalone_figure(self, band: bool = False) -> go.Figure:
        return max(self.parts, key=lambda part: "comparison" in part.numbers()).standalone_figure(band)

    def numbers(self) -> dict[str, Json]:
        return {key: value for part in self.parts for key, value in part.numbers().items()}

    def terse(self) -> Iterator[Block]:
        """Each part's, but those with a verdict on a comparison first."""
        verdicts_first = sorted(self.parts, key=lambda part: not part.differences())
        return (block for part in verdicts_first for block in part.terse())

    def full(self) -> Iterator[Block]:
        return (block for part in self.parts for block in part.full())

    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for part in self.parts for note in part.notes()))

    def used(self) -> dict[str, str]:
        return {key: value for part in reversed(self.parts) for key, value in part.used().items()}
