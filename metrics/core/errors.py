"""How the package refuses input and warns about it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum
from itertools import islice
from numbers import Integral
from typing import Any, NamedTuple, Self, TypeVar


class Option(StrEnum):
    """What a user can set to cure a fault. The command spells it as a flag, and the app offers its control."""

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
"""Writes a cure's options as flags or as arguments. It gives None for an option that its users lack."""


class Note(str):
    """A fact and its cures. As text it names no option, and ``spelled`` adds them. Any plain text is a note too."""

    fact: str
    fixes: tuple[Fix, ...]
    file: str = ""
    """The name of the file that its cures are for. Without one, they are for all the files."""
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
    """The note with ``start`` before its fact, and its type, cures and other attributes kept."""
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
    """A cure's options as the arguments of a Python function, such as ``class_shift=1``."""
    if fix.option not in arguments:
        return None
    given = (f"{arguments[option]}={_python_value(option, values)}" for option, values in fix.settings.items())
    return ", ".join(given)


def spelled(note: str, spell: Spelling = as_arguments) -> str:
    """The note with each cure's option in brackets: by default, as the argument of a Python function."""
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


class InputError(ValueError):
    """Input that cannot be used.

    Parameters
    ----------
    message : str
        Names the place, the cause and the cure.
    option : str or Fix, optional
        The option that would cure it, if there is one.
    *others : Fix
        Further ways to cure it.
    """

    def __init__(self, message: str, option: str | Fix | None = None, *others: Fix) -> None:
        self.note = message
        self.option: str | None
        if isinstance(option, Fix):
            self.note = Note(message, option, *others)
            self.option = option.option
        else:
            self.option = option
        super().__init__("\n".join(self.lines(as_arguments)))

    def lines(self, spell: Spelling) -> list[str]:
        """The message, with its options written as ``spell`` writes them."""
        return [spelled(self.note, spell)]


class ServerBusy(InputError):
    """A refusal that will pass, so it must not be remembered."""


class MetricWarning(UserWarning):
    """A result is undefined, or rests on something that the caller should know."""


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    if isinstance(value, int) and value.bit_length() > 1024:
        return "'a huge number'"
    text = str(value)
    if len(text) > 60:
        text = text[:57] + "..."
    return f"'{text}'"


def listing(values: Iterable[object], total: int | None = None, most: int = 8) -> str:
    """The first few of a user's values, and how many more there are. Given their ``total``, only those few are read."""
    if total is None:
        values = list(values)
        total = len(values)
    shown = [quoted(value) for value in islice(values, most)]
    text = ", ".join(shown)
    if total > len(shown):
        text += f" and {total - len(shown):,} more"
    return text


def counted(count: float, singular: str, plural: str | None = None) -> str:
    """The count with its noun: '1 row', '2 rows'."""
    if count == 1:
        return f"1 {singular}"
    noun = plural or f"{singular}s"
    return f"{count:,.0f} {noun}"


def check_choice(value: str, choices: Iterable[str], what: str) -> None:
    """Raises an error that lists the choices, unless the value is one of them."""
    if value not in choices:
        raise InputError(f"There is no {what} {quoted(value)}. Choose one of {listing(choices)}.")


def check_whole(value: object, name: str, least: int, most: int | None = None) -> None:
    """Raises an error unless the value is a whole number from ``least`` to ``most``, both included."""
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        span = "up" if most is None else f"to {most:,}"
        raise InputError(f"{name} must be a whole number from {least} {span}; got {quoted(value)}.")
