"""How the package refuses input and warns about it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import StrEnum
from itertools import islice
from numbers import Integral
from typing import NamedTuple


class Option(StrEnum):
    """What a user can set to cure a fault. The command spells it as a flag, and the app offers its control."""

    BASELINE_GALLERY = "baseline-gallery"
    BOXES = "boxes"
    BY = "by"
    CAMERAS = "cameras"
    CHOOSE_ON = "choose-on"
    CLASS_SHIFT = "class-shift"
    DECIMALS = "decimals"
    DISTANCE = "distance"
    DROP_MISSING = "drop-missing"
    DROP_REPEATS = "drop-repeats"
    ENCODING = "encoding"
    GALLERY_CAMERAS = "gallery-cameras"
    IGNORE = "ignore"
    IMAGE_SIZE = "image-size"
    IMAGES = "images"
    LABEL = "label"
    LABELS = "labels"
    LOWER_IS_BETTER = "lower-is-better"
    MAX_DETECTIONS = "max-detections"
    NAMES = "names"
    PAIR = "pair"
    POSITIVE = "positive"
    QRELS = "qrels"
    RESCALE = "rescale"
    SCORE = "score"
    SHEET = "sheet"
    SKIP_EMPTY = "skip-empty"
    SKIP_MISSING = "skip-missing"
    TIES = "ties"
    TOTAL_POSITIVES = "total-positives"
    TRUTH_BOXES = "truth-boxes"
    UNIT = "unit"
    WEIGHT = "weight"


_ARGUMENTS = {
    Option.BOXES: "boxes=",
    Option.CAMERAS: "cameras=",
    Option.GALLERY_CAMERAS: "gallery_cameras=",
    Option.CLASS_SHIFT: "class_shift=",
    Option.DISTANCE: "distance=",
    Option.DROP_REPEATS: "drop_repeats=",
    Option.IMAGE_SIZE: "image_size=",
    Option.IMAGES: "images=",
    Option.MAX_DETECTIONS: "max_detections=",
    Option.NAMES: "names=",
    Option.POSITIVE: "pos_label=",
    Option.RESCALE: "rescale=",
    Option.SKIP_EMPTY: "skip_empty=",
    Option.SKIP_MISSING: "skip_missing=",
    Option.TRUTH_BOXES: "truth_boxes=",
}


class Cure(NamedTuple):
    words: str
    """A sentence, without its full stop."""
    option: Option
    value: str = ""
    """What to set it to, where that is known."""


class Note(str):
    """A fact and its cures. As text it names no option, and ``spelled`` adds them. Any plain text is a note too."""

    fact: str
    cures: tuple[Cure, ...]

    def __new__(cls, fact: str, *cures: Cure) -> Note:
        note = super().__new__(cls, " ".join([fact, *(f"{cure.words}." for cure in cures)]))
        note.fact, note.cures = fact, cures
        return note


def _argument(cure: Cure) -> str | None:
    return _ARGUMENTS.get(cure.option)


def spelled(note: str, spell: Callable[[Cure], str | None] = _argument) -> str:
    """The note with each cure's option in brackets: by default, as the argument of a Python function."""
    if not isinstance(note, Note):
        return note
    cures = (f"{cure.words} ({name})." if (name := spell(cure)) else f"{cure.words}." for cure in note.cures)
    return " ".join([note.fact, *cures])


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the cure.

    ``option`` is the name of the option that would cure it, if there is one.
    """

    def __init__(self, message: str, option: str | Cure | None = None, *others: Cure) -> None:
        self.note = Note(message, option, *others) if isinstance(option, Cure) else message
        self.option = option.option if isinstance(option, Cure) else option
        super().__init__(spelled(self.note))


class Busy(InputError):
    """A refusal that will pass, so it must not be remembered."""


class MetricWarning(UserWarning):
    """A result is undefined, or rests on something that the caller should know."""


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    text = "a huge number" if isinstance(value, int) and value.bit_length() > 1024 else str(value)
    return f"'{text if len(text) <= 60 else text[:57] + '...'}'"


def listing(values: Iterable[object], total: int | None = None, most: int = 8) -> str:
    """The first few of a user's values, and how many more there are."""
    items = list(values if total is None else islice(values, most))
    rest = (len(items) if total is None else total) - min(most, len(items))
    return ", ".join(map(quoted, items[:most])) + (f" and {rest:,} more" if rest > 0 else "")


def counted(count: float, singular: str, plural: str | None = None) -> str:
    """'1 row', '2 rows'."""
    return f"{count:,.0f} {singular if count == 1 else plural or singular + 's'}"


def check_choice(value: str, choices: Iterable[str], what: str) -> None:
    if value not in choices:
        raise InputError(f"There is no {what} {quoted(value)}. Choose one of {listing(choices)}.")


def check_whole(value: object, name: str, least: int, most: int | None = None) -> None:
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        span = "up" if most is None else f"to {most:,}"
        raise InputError(f"{name} must be a whole number from {least} {span}; got {quoted(value)}.")
