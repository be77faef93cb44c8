"""A note is a fact and its fixes. A fix names an option, which the command, Python and the app each spell."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple, Self, TypeVar


class Option(StrEnum):
    """What a user can set to fix a fault. The command spells it as a flag, and the app offers its control."""

    ANGLES = "angles"
    AS_IS = "as-is"
    BASELINE_GALLERY = "baseline-gallery"
    BOXES = "boxes"
    BY = "by"
    CAMERAS = "cameras"
    CHOOSE_ON = "choose-on"
    CHUNK_MAP = "chunk-map"
    CHUNK_SEPARATOR = "chunk-separator"
    CLASS_MAP = "class-map"
    CLASS_SHIFT = "class-shift"
    COLUMNS = "columns"
    DECIMALS = "decimals"
    DISTANCE = "distance"
    DROP_MISSING = "drop-missing"
    DROP_REPEATS = "drop-repeats"
    ENCODING = "encoding"
    GALLERY_CAMERAS = "gallery-cameras"
    HIGHER_IS_BETTER = "higher-is-better"
    IGNORE = "ignore"
    IMAGE_SIZE = "image-size"
    IMAGES = "images"
    JOIN = "join"
    JOIN_IMAGES = "join-images"
    LABEL = "label"
    LABELS = "labels"
    LOWER_IS_BETTER = "lower-is-better"
    MAX_DETECTIONS = "max-detections"
    METADATA = "metadata"
    NAMES = "names"
    PAIR = "pair"
    POSITIVE = "positive"
    QRELS = "qrels"
    RANK_BY = "rank-by"
    RESCALE = "rescale"
    SCORE = "score"
    SHAPE = "shape"
    SHEET = "sheet"
    SIGMAS = "sigmas"
    SKIP_EMPTY = "skip-empty"
    SKIP_MISSING = "skip-missing"
    TIES = "ties"
    TOTAL_POSITIVES = "total-positives"
    TRUTH_BOXES = "truth-boxes"
    TRUTH_COLUMNS = "truth-columns"
    UNIT = "unit"
    WEIGHT = "weight"
    WHERE = "where"


NONE = "none"
"""The value that switches off an option which would otherwise be worked out, such as the unit."""
SWITCHES = frozenset(
    (
        Option.AS_IS,
        Option.DROP_MISSING,
        Option.DROP_REPEATS,
        Option.HIGHER_IS_BETTER,
        Option.LOWER_IS_BETTER,
        Option.PAIR,
        Option.SKIP_EMPTY,
        Option.SKIP_MISSING,
    )
)
"""The options that take no value."""
_ARGUMENTS = {
    Option.ANGLES: "angles",
    Option.AS_IS: "as_is",
    Option.BOXES: "boxes",
    Option.CAMERAS: "cameras",
    Option.CHUNK_MAP: "chunk_map",
    Option.CHUNK_SEPARATOR: "chunk_separator",
    Option.CLASS_MAP: "class_map",
    Option.CLASS_SHIFT: "class_shift",
    Option.COLUMNS: "columns",
    Option.DISTANCE: "distance",
    Option.DROP_REPEATS: "drop_repeats",
    Option.GALLERY_CAMERAS: "gallery_cameras",
    Option.IGNORE: "ignore",
    Option.IMAGE_SIZE: "image_size",
    Option.IMAGES: "images",
    Option.JOIN_IMAGES: "join_images",
    Option.MAX_DETECTIONS: "max_detections",
    Option.METADATA: "metadata",
    Option.NAMES: "names",
    Option.POSITIVE: "pos_label",
    Option.RANK_BY: "rank_by",
    Option.RESCALE: "rescale",
    Option.SHAPE: "shape",
    Option.SIGMAS: "sigmas",
    Option.SKIP_EMPTY: "skip_empty",
    Option.SKIP_MISSING: "skip_missing",
    Option.TOTAL_POSITIVES: "total_positives",
    Option.TRUTH_BOXES: "truth_boxes",
    Option.TRUTH_COLUMNS: "truth_columns",
}
"""The options that Python's functions have, with their names there."""


class Fix(NamedTuple):
    """Something that the user can do about a fault or a note, and the options that do it."""

    words: str
    """A sentence, without its full stop."""
    option: Option
    value: str = ""
    """What to set it to, where that is known."""
    more: tuple[tuple[Option, str], ...] = ()
    """Any further options that it sets, with their values. An option that can be repeated may come again."""

    @classmethod
    def repeating(cls, words: str, option: Option, values: Sequence[str]) -> Fix:
        """One that gives an option once for each of the values."""
        return cls(words, option, values[0], tuple((option, value) for value in values[1:]))

    @property
    def settings(self) -> dict[Option, list[str]]:
        """Every option that it sets, with its values."""
        settings: dict[Option, list[str]] = {}
        for option, value in ((self.option, self.value), *self.more):
            settings.setdefault(option, []).append(value)
        return settings

    @property
    def is_complete(self) -> bool:
        """Whether it can be applied as it is, with no value from the user."""
        return bool(self.value) or self.option in SWITCHES


Spelling = Callable[[Fix], str | None]
"""Writes a fix's options as flags or as arguments. It gives None for an option that its users lack."""


class Note(str):
    """A fact and its fixes. As text it names no option, and ``spelled`` adds them. Any plain text is a note too."""

    fact: str
    fixes: tuple[Fix, ...]
    file: str = ""
    """The name of the file that its fixes are for. Without one, they are for all the files."""
    without_ids: str = ""
    """What to say instead where the user's ids must not be quoted, if it quotes any."""

    def __new__(cls, fact: str, *fixes: Fix) -> Self:
        note = super().__new__(cls, " ".join([fact, *(f"{fix.words}." for fix in fixes)]))
        note.fact = fact
        note.fixes = fixes
        return note

    def __getnewargs__(self) -> tuple[Any, ...]:
        """For copies and pickles, which would otherwise take the whole text for the fact."""
        return self.fact, *self.fixes


AnyNote = TypeVar("AnyNote", bound=Note)


def with_ids(note: AnyNote, without_ids: str) -> AnyNote:
    """Mark a new note as quoting ids, which may be the texts of queries or passages."""
    note.without_ids = without_ids
    return note


def with_their_owners(notes: Mapping[str, Sequence[str]]) -> list[str]:
    """Several runs' or detectors' notes as one list. One that is not true of them all starts with whose it is."""
    merged = []
    for owner, own in notes.items():
        for note in own:
            if owner not in note and not all(note in others for others in notes.values()):
                note = _prefixed(note, f"{owner}: ")
            merged.append(note)
    return list(dict.fromkeys(merged))


def _prefixed(note: str, start: str) -> str:
    """The note with ``start`` before its fact, and its type, fixes and other attributes kept."""
    if not isinstance(note, Note):
        return start + note
    renamed = type(note)(start + note.fact, *note.fixes)
    vars(renamed).update(vars(note), fact=renamed.fact)
    return renamed


def _python_value(option: Option, values: list[str]) -> str:
    """The option's values as Python source; or empty text, where the user has to fill them in."""
    if option in SWITCHES:
        return "True"
    if option is Option.CLASS_MAP and "=" in values[0]:
        return repr(dict(value.rsplit("=", 1) for value in values))
    if len(values) > 1:
        return repr(values)
    if option is Option.IMAGE_SIZE and values[0]:
        return f"({values[0].replace('x', ', ')})"
    if len(values[0]) > 60 and option not in (Option.COLUMNS, Option.TRUTH_COLUMNS):
        return ""
    is_number = values[0].lstrip("-").isdecimal()
    if is_number or not values[0]:
        return values[0]
    return repr(values[0])


def as_arguments(fix: Fix, arguments: Mapping[Option, str] = _ARGUMENTS) -> str | None:
    """A fix's options as the arguments of a Python function, such as ``class_shift=1``."""
    if fix.option not in arguments:
        return None
    given = (f"{arguments[option]}={_python_value(option, values)}" for option, values in fix.settings.items())
    return ", ".join(given)


def spelled(note: str, spell: Spelling = as_arguments) -> str:
    """The note with each fix's option in brackets: by default, as the argument of a Python function."""
    if not isinstance(note, Note):
        return note
    sentences = [note.fact]
    for fix in note.fixes:
        options = spell(fix)
        if options:
            sentences.append(f"{fix.words} ({options}).")
        else:
            sentences.append(f"{fix.words}.")
    return " ".join(sentences)
