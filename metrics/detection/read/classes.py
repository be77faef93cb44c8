"""Which class of the truth each detection claims."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ...core.errors import Cure, InputError, Option, quoted
from ...core.labels import label_key
from ...core.limits import MOST_CLASSES
from .listed import Listed


class Classes(NamedTuple):
    names: list[str]
    of_truth: dict[str, int]
    of_found: dict[str, int]
    """For each side's own values."""
    unnamed: list[str]
    """The detections' numbers that no name reaches."""


def _folded(name: str) -> str:
    return label_key(name).removesuffix(".")


class _Side:
    def __init__(self, listed: Listed, given: Mapping[str, str]) -> None:
        self.listed, self.used = listed, listed.label.unique(maintain_order=True).to_list()
        if len(self.used) > MOST_CLASSES:
            raise InputError(f"{listed.name} has more than the limit of {MOST_CLASSES:,} classes. Check its classes.")
        keys = {value: label_key(value) for value in (*self.used, *listed.names)}
        is_numbered = all(re.fullmatch(r"-?\d+", key) for key in keys.values())
        self.numbers = {value: int(key) for value, key in keys.items()} if is_numbered else {}
        self.names = listed.names or (given if self.numbers else {})
        self.is_bare = bool(self.numbers) and not self.names
        written = [] if self.numbers or self.names else self.used
        first = {_folded(value): value for value in reversed(written)}
        self.respelled = {value: first[_folded(value)] for value in written if first[_folded(value)] != value}

    def key(self, value: str, shift: int = 0) -> str:
        return str(self.numbers[value] + shift) if self.numbers else self.respelled.get(value, value)


class Vocabulary:
    """Both sides' classes. They join by name where both have names, and otherwise by number."""

    def __init__(self, found: Listed, truth: Listed, given: Mapping[str, str]) -> None:
        ours, theirs = self.ours, self.theirs = _Side(found, given), _Side(truth, given)
        for bare, other in ((ours, theirs), (theirs, ours)):
            if bare.is_bare and other.used and not other.numbers:
                raise InputError(
                    f"The classes of {bare.listed.name} are numbers, such as {quoted(bare.used[0])}, but those of "
                    f"{other.listed.name} are names, such as {quoted(other.used[0])}.",
                    Cure("Give a file that names the numbers, one class on each line", Option.NAMES),
                )
        for value in theirs.used if theirs.names and not truth.has_ids else ():
            if theirs.key(value) not in theirs.names:
                raise InputError(
                    f"{truth.where((truth.label == value).arg_true()[0])}: the class {value} is not among the "
                    f"{len(theirs.names):,} that are named, counting from 0. Check the list of names."
                )
        self.by_number = ours.is_bare or theirs.is_bare
        self.true_names = self._true_names(theirs.names or (ours.names if theirs.is_bare else {}))

    def _true_names(self, names: Mapping[str, str]) -> dict[str, str]:
        """Two numbers of one name stay two classes. The one with objects keeps it, since Roboflow adds an empty one."""
        used = {self.theirs.key(value) for value in self.theirs.used}
        keys = sorted(used | self.theirs.names.keys(), key=int if self.theirs.numbers else str)
        owners = {names.get(key, key): key for key in sorted(keys, key=used.__contains__)}
        return {key: name if owners[name := names.get(key, key)] == key else f"{name} ({key})" for key in keys}

    @property
    def notes(self) -> list[str]:
        return [
            f"In {side.listed.name}, {quoted(other)} and {quoted(first)} are taken as one class."
            for side in (self.ours, self.theirs)
            for other, first in list(side.respelled.items())[:3]
        ]

    @property
    def shiftable(self) -> bool:
        return bool(self.ours.numbers) and not self.ours.listed.names

    def joined(self, shift: int) -> Classes:
        true = self.true_names
        spellings = {_folded(name): name for name in true.values()} | {name: name for name in true.values()}

        def claimed(key: str) -> str:
            name = self.ours.names.get(key, key)
            return true.get(key, name) if self.by_number else spellings.get(name) or spellings.get(_folded(name), name)

        keys = {value: self.ours.key(value, shift) for value in self.ours.used}
        named = {value: claimed(key) for value, key in keys.items()}
        place = {name: index for index, name in enumerate(dict.fromkeys([*true.values(), *named.values()]))}
        names = self.ours.names or self.theirs.names
        return Classes(
            list(place),
            {value: place[true[self.theirs.key(value)]] for value in self.theirs.used},
            {value: place[name] for value, name in named.items()},
            [value for value, key in keys.items() if self.ours.numbers and names and key not in names],
        )
