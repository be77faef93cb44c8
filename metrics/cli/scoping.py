"""Options for one of several files, written as ``VALUE@FILE``."""

from collections.abc import Sequence
from pathlib import Path

from ..core.doubts import DoubtError
from ..core.errors import Fix, InputError, Option

_SCOPED = (
    Option.BOXES,
    Option.CHUNK_SEPARATOR,
    Option.CLASS_MAP,
    Option.CLASS_SHIFT,
    Option.COLUMNS,
    Option.JOIN_IMAGES,
    Option.RANK_BY,
    Option.RESCALE,
)


def split_scope(value: str, files: Sequence[Path]) -> tuple[str, Path | None]:
    """The value, and the file that it is for, if it names one. A value may have an @ of its own."""
    for file in files:
        for at in (place for place, letter in enumerate(value) if letter == "@" and place):
            if Path(value[at + 1 :]) == file:
                return value[:at], file
    return value, None


def values_for(file: Path, values: Sequence[str] | None, files: Sequence[Path]) -> list[str]:
    """Those of an option's values that name this file; or without any, those that name none."""
    scopes = [split_scope(value, files) for value in values or ()]
    own = [value for value, scope in scopes if scope == file]
    return own or [value for value, scope in scopes if scope is None]


def value_for(file: Path, values: Sequence[str] | None, files: Sequence[Path], option: Option) -> str | None:
    """The same, for an option that has one value for a file."""
    own = list(dict.fromkeys(values_for(file, values, files)))
    if len(own) > 1:
        raise InputError(f"--{option} has two values for {file}. Give one, or say whose each is, as in VALUE@{file}.")
    return next(iter(own), None)


def scoped(choice: Fix, file: Path) -> Fix:
    """The choice, with its options for this file alone."""

    def own(option: Option, value: str) -> str:
        return f"{value}@{file}" if option in _SCOPED and value else value

    more = tuple((option, own(option, value)) for option, value in choice.more)
    return choice._replace(value=own(choice.option, choice.value), more=more)


def for_one_file(error: DoubtError, file: Path) -> DoubtError:
    """The same question, whose answers leave the other files as they are."""
    return DoubtError(
        error.doubts[:1], {scoped(choice, file): headline for choice, headline in error.headlines.items()}
    )
