"""Which class of the truth each detection claims."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from ...core.errors import InputError
from ...core.labels import label_key
from ...core.limits import MOST_CLASSES
from ...core.notes import Fix, Option
from ...core.text import listing, quoted
from ..annotations import RawAnnotations


class JoinedClasses(NamedTuple):
    """One list of classes, and where in it the values that each side writes belong."""

    names: list[str]
    of_truth: dict[str, int]
    of_detections: dict[str, int]
    """For each side's own values, their positions in ``names``."""
    unnamed: list[str]
    """The detections' numbers that no name reaches."""


def _folded(name: str) -> str:
    """Return a name in the form in which it is compared: 'Traffic light' and 'traffic_light' are one name."""
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", label_key(name).removesuffix("."))


class _Side:
    """The classes of one side. A value is a class as its rows write it; values that mean the same share a key."""

    def __init__(self, annotations: RawAnnotations, given: Mapping[str, str]) -> None:
        self.annotations = annotations
        self.used: list[str] = annotations.label.unique(maintain_order=True).to_list()
        if len(self.used) > MOST_CLASSES:
            raise InputError(
                f"{annotations.name} has more than the limit of {MOST_CLASSES:,} classes. Check its classes."
            )
        keys = {value: label_key(value) for value in (*self.used, *annotations.class_names)}
        self.numbers: dict[str, int] = {}
        """The number of each value, if all of them are whole numbers."""
        if all(re.fullmatch(r"-?\d+", key) for key in keys.values()):
            self.numbers = {value: int(key) for value, key in keys.items()}

        self.names: Mapping[str, str] = annotations.class_names
        """By key: those that the files state, or else for numbers those that were given."""
        if self.numbers:  # a spreadsheet may have saved 3 as 3.0
            stated = {keys[value]: name for value, name in annotations.class_names.items()}
            self.names = stated or given
        self.is_bare = bool(self.numbers) and not self.names
        """Whether its classes are numbers that nothing names."""

        self.respelled: dict[str, str] = {}
        """For each value that is another spelling of an earlier one, that one."""
        if not self.numbers and not self.names:
            self.respelled = _respellings(self.used)

    def key(self, value: str, shift: int = 0) -> str:
        """Return a value's key: its number plus ``shift``, or else its first spelling."""
        if self.numbers:
            return str(self.numbers[value] + shift)
        return self.respelled.get(value, value)

    def name(self, value: str) -> str:
        """Return a value's name, or the value itself if it has none."""
        return self.names.get(self.key(value), value)


def _respellings(values: list[str]) -> dict[str, str]:
    """Return, for each value that is only another spelling of an earlier one, that earlier one."""
    first_spellings: dict[str, str] = {}
    respelled = {}
    for value in values:
        first = first_spellings.setdefault(_folded(value), value)
        if first != value:
            respelled[value] = first
    return respelled


def _refuse_numbers_against_names(side: _Side, other: _Side) -> None:
    if side.is_bare and other.used and not other.numbers:
        raise InputError(
            f"The classes of {side.annotations.name} are numbers, such as {quoted(side.used[0])}, but those of "
            f"{other.annotations.name} are names, such as {quoted(other.used[0])}.",
            Fix("Give a file that names the numbers, one class on each line", Option.NAMES),
        )


def _refuse_unnamed_classes(truth: _Side) -> None:
    annotations = truth.annotations
    if not truth.names or annotations.has_image_ids:
        return
    for value in truth.used:
        if truth.key(value) not in truth.names:
            first_row = (annotations.label == value).arg_true()[0]
            raise InputError(
                f"{annotations.where(first_row)}: the class {value} is not among the "
                f"{len(truth.names):,} that are named, counting from 0. Check the list of names."
            )


def _share_only_numbers(detections: _Side, truth: _Side) -> bool:
    """Return whether both sides state names beside their numbers, and the truth knows every number but no name."""
    if not detections.numbers or not truth.numbers:
        return False
    detected_names = set(map(_folded, detections.annotations.class_names.values()))
    true_names = set(map(_folded, truth.annotations.class_names.values()))
    if not detected_names or not true_names or detected_names & true_names:
        return False
    return all(detections.key(value) in truth.names for value in detections.used)


class Vocabulary:
    """Both sides' classes. They join by name where both have names, and otherwise by number."""

    def __init__(
        self, detections: RawAnnotations, truth: RawAnnotations, given: Mapping[str, str], is_mapped: bool = False
    ) -> None:
        self.detections = _Side(detections, given)
        self.truth = _Side(truth, given)
        if not is_mapped:
            _refuse_numbers_against_names(self.detections, self.truth)
            _refuse_numbers_against_names(self.truth, self.detections)
        _refuse_unnamed_classes(self.truth)
        self.names_differ = not is_mapped and _share_only_numbers(self.detections, self.truth)
        self.by_number = self.detections.is_bare or self.truth.is_bare or self.names_differ
        self.true_names = self._true_names()

    def _true_names(self) -> dict[str, str]:
        """Return the name of each of the truth's classes, by its key and in order.

        Two numbers of one name stay two classes. The one with objects keeps it, since Roboflow adds an empty one.
        """
        names = self.detections.names if self.truth.is_bare else self.truth.names
        used = {self.truth.key(value) for value in self.truth.used}
        sort_key = int if self.truth.numbers else str
        keys = sorted(used | self.truth.names.keys(), key=sort_key)
        used_last = sorted(keys, key=lambda key: key in used)
        owners = {names.get(key, key): key for key in used_last}  # the last key of a name wins
        true_names = {}
        for key in keys:
            name = names.get(key, key)
            true_names[key] = name if owners[name] == key else f"{name} ({key})"
        return true_names

    @property
    def notes(self) -> list[str]:
        """What the user should know about how the classes were joined."""
        notes = [
            f"In {side.annotations.name}, {quoted(other)} and {quoted(first)} are taken as one class."
            for side in (self.detections, self.truth)
            for other, first in list(side.respelled.items())[:3]
        ]
        if self.names_differ:
            notes.append(
                f"No class has the same name in {self.detections.annotations.name} and in "
                f"{self.truth.annotations.name}, so they were joined by their numbers."
            )
        return notes

    @property
    def shiftable(self) -> bool:
        """Whether the detections' numbers decide their classes, so that shifting them could help."""
        return bool(self.detections.numbers) and (self.names_differ or not self.detections.annotations.class_names)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """The truth's names, by their exact and by their folded spellings."""
        names = self.true_names.values()
        return {_folded(name): name for name in names} | {name: name for name in names}

    def _true_name(self, text: str) -> str | None:
        """Return the truth's class of this name, or else of this number."""
        by_name = self._spellings.get(text) or self._spellings.get(_folded(text))
        return by_name or self.true_names.get(label_key(text))

    def _in_order(self, shift: int) -> dict[str, str]:
        """Return the class of each of the detections' values, where their numbers count the truth's classes."""
        by_position = {str(position): name for position, name in enumerate(self.true_names.values())}
        keys = {value: self.detections.key(value, shift) for value in self.detections.used}
        return {value: by_position.get(key, f"unknown ({key})") for value, key in keys.items()}

    def _renamed(self, class_map: Mapping[str, str]) -> dict[str, str]:
        """Return the class of each of the detections' values that the map renames, by its name or as it is written."""
        new_names = {}
        for old, new in class_map.items():
            true_name = self._true_name(new)
            if true_name is None:
                raise InputError(
                    f"The class {quoted(old)} is mapped to {quoted(new)}, which {self.truth.annotations.name} lacks. "
                    f"Choose among {listing(self.true_names.values())}."
                )
            new_names[_folded(old)] = true_name
        renamed = {}
        for value in self.detections.used:
            name = new_names.get(_folded(self.detections.name(value))) or new_names.get(_folded(value))
            if name:
                renamed[value] = name
        return renamed

    def _claimed(self, key: str) -> str:
        """Return the truth's class that a key of the detections stands for; or its own name, if there is none."""
        name = self.detections.names.get(key, key)
        if self.by_number:
            return self.true_names.get(key, name)
        return self._spellings.get(name) or self._spellings.get(_folded(name), name)

    def joined(self, shift: int, class_map: Mapping[str, str] | str | None = None) -> JoinedClasses:
        """Return one list of classes, with the detections' numbers shifted and their classes renamed."""
        if isinstance(class_map, str):
            mapped = self._in_order(shift)
        else:
            mapped = self._renamed(class_map or {})
        keys = {value: self.detections.key(value, shift) for value in self.detections.used if value not in mapped}
        claimed = {value: mapped.get(value) or self._claimed(keys[value]) for value in self.detections.used}
        names = list(dict.fromkeys([*self.true_names.values(), *claimed.values()]))
        positions = {name: position for position, name in enumerate(names)}

        known = self.detections.names or self.truth.names
        unnamed = []
        if self.detections.numbers and known:
            unnamed = [value for value, key in keys.items() if key not in known]
        return JoinedClasses(
            names=names,
            of_truth={value: positions[self.true_names[self.truth.key(value)]] for value in self.truth.used},
            of_detections={value: positions[name] for value, name in claimed.items()},
            unnamed=unnamed,
        )
