"""Which class of the truth each detection claims."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from ...core.errors import Fix, InputError, Option, listing, quoted
from ...core.labels import label_key
from ...core.limits import MOST_CLASSES
from ..annotations import RawAnnotations


class JoinedClasses(NamedTuple):
    names: list[str]
    of_truth: dict[str, int]
    of_found: dict[str, int]
    """For each side's own values."""
    unnamed: list[str]
    """The detections' numbers that no name reaches."""


def _folded(name: str) -> str:
    """'Traffic light', 'traffic_light' and 'traffic-light' are one name."""
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", label_key(name).removesuffix("."))


class _Side:
    def __init__(self, annotations: RawAnnotations, given: Mapping[str, str]) -> None:
        self.annotations, self.used = annotations, annotations.label.unique(maintain_order=True).to_list()
        if len(self.used) > MOST_CLASSES:
            raise InputError(
                f"{annotations.name} has more than the limit of {MOST_CLASSES:,} classes. Check its classes."
            )
        keys = {value: label_key(value) for value in (*self.used, *annotations.class_names)}
        is_numbered = all(re.fullmatch(r"-?\d+", key) for key in keys.values())
        self.numbers = {value: int(key) for value, key in keys.items()} if is_numbered else {}
        stated = annotations.class_names
        if self.numbers:  # a spreadsheet may have saved 3 as 3.0
            stated = {keys[value]: name for value, name in stated.items()}
        self.names = stated or (given if self.numbers else {})
        self.is_bare = bool(self.numbers) and not self.names
        written = [] if self.numbers or self.names else self.used
        first = {_folded(value): value for value in reversed(written)}
        self.respelled = {value: first[_folded(value)] for value in written if first[_folded(value)] != value}

    def key(self, value: str, shift: int = 0) -> str:
        return str(self.numbers[value] + shift) if self.numbers else self.respelled.get(value, value)


class Vocabulary:
    """Both sides' classes. They join by name where both have names, and otherwise by number."""

    def __init__(
        self, found: RawAnnotations, truth: RawAnnotations, given: Mapping[str, str], is_mapped: bool = False
    ) -> None:
        ours, theirs = self.ours, self.theirs = _Side(found, given), _Side(truth, given)
        for bare, other in ((ours, theirs), (theirs, ours)):
            if bare.is_bare and other.used and not other.numbers and not is_mapped:
                raise InputError(
                    f"The classes of {bare.annotations.name} are numbers, such as {quoted(bare.used[0])}, but those of "
                    f"{other.annotations.name} are names, such as {quoted(other.used[0])}.",
                    Fix("Give a file that names the numbers, one class on each line", Option.NAMES),
                )
        for value in theirs.used if theirs.names and not truth.has_image_ids else ():
            if theirs.key(value) not in theirs.names:
                raise InputError(
                    f"{truth.where((truth.label == value).arg_true()[0])}: the class {value} is not among the "
                    f"{len(theirs.names):,} that are named, counting from 0. Check the list of names."
                )
        self.by_number = ours.is_bare or theirs.is_bare
        # Where the detections state names beside their numbers, and the truth knows none of them, the numbers count.
        stated, known = (set(map(_folded, side.annotations.class_names.values())) for side in (ours, theirs))
        self.names_differ = bool(stated and known and ours.numbers and theirs.numbers and not stated & known)
        self.names_differ &= not is_mapped and all(ours.key(value) in theirs.names for value in ours.used)
        self.by_number |= self.names_differ
        self.true_names = self._true_names(theirs.names or (ours.names if theirs.is_bare else {}))

    def _true_names(self, names: Mapping[str, str]) -> dict[str, str]:
        """Two numbers of one name stay two classes. The one with objects keeps it, since Roboflow adds an empty one."""
        used = {self.theirs.key(value) for value in self.theirs.used}
        keys = sorted(used | self.theirs.names.keys(), key=int if self.theirs.numbers else str)
        owners = {names.get(key, key): key for key in sorted(keys, key=used.__contains__)}
        return {key: name if owners[name := names.get(key, key)] == key else f"{name} ({key})" for key in keys}

    @property
    def notes(self) -> list[str]:
        notes = [
            f"In {side.annotations.name}, {quoted(other)} and {quoted(first)} are taken as one class."
            for side in (self.ours, self.theirs)
            for other, first in list(side.respelled.items())[:3]
        ]
        if self.names_differ:
            ours, theirs = self.ours.annotations.name, self.theirs.annotations.name
            notes.append(f"No class has the same name in {ours} and in {theirs}, so they were joined by their numbers.")
        return notes

    @property
    def shiftable(self) -> bool:
        return bool(self.ours.numbers) and (self.names_differ or not self.ours.annotations.class_names)

    def _true_name(self, text: str) -> str | None:
        """The truth's class of this name, or else of this number."""
        by_name = self._spellings.get(text) or self._spellings.get(_folded(text))
        return by_name or self.true_names.get(label_key(text))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        names = self.true_names.values()
        return {_folded(name): name for name in names} | {name: name for name in names}

    def _mapped(self, class_map: Mapping[str, str] | str | None, shift: int) -> dict[str, str]:
        """The class of each of the detections' values that the map renames."""
        ours = self.ours
        if isinstance(class_map, str):
            in_order = {str(place): name for place, name in enumerate(self.true_names.values())}
            keys = {value: ours.key(value, shift) for value in ours.used}
            return {value: in_order.get(key, f"unknown ({key})") for value, key in keys.items()}
        renames = {}
        for old, new in (class_map or {}).items():
            renames[_folded(old)] = self._true_name(new)
            if renames[_folded(old)] is None:
                raise InputError(
                    f"The class {quoted(old)} is mapped to {quoted(new)}, which {self.theirs.annotations.name} lacks. "
                    f"Choose among {listing(self.true_names.values())}."
                )
        found = {
            value: renames.get(_folded(ours.names.get(ours.key(value), value))) or renames.get(_folded(value))
            for value in ours.used
        }
        return {value: name for value, name in found.items() if name}

    def joined(self, shift: int, class_map: Mapping[str, str] | str | None = None) -> JoinedClasses:
        """One list of classes, with the detections' numbers shifted and their classes renamed."""
        true, mapped = self.true_names, self._mapped(class_map, shift)

        def claimed(key: str) -> str:
            name = self.ours.names.get(key, key)
            if self.by_number:
                return true.get(key, name)
            return self._spellings.get(name) or self._spellings.get(_folded(name), name)

        keys = {value: self.ours.key(value, shift) for value in self.ours.used if value not in mapped}
        named = {value: mapped.get(value) or claimed(keys[value]) for value in self.ours.used}
        place = {name: index for index, name in enumerate(dict.fromkeys([*true.values(), *named.values()]))}
        names = self.ours.names or self.theirs.names
        return JoinedClasses(
            list(place),
            {value: place[true[self.theirs.key(value)]] for value in self.theirs.used},
            {value: place[name] for value, name in named.items()},
            [value for value, key in keys.items() if self.ours.numbers and names and key not in names],
        )
