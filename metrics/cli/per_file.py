"""Options for one of several files, written as ``VALUE@FILE``."""

from collections.abc import Sequence
from pathlib import Path

from ..core.doubts import DoubtError
from ..core.errors import InputError
from ..core.notes import Fix, Option

_SCOPED = (
    Option.ANGLES,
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
    """Return the value, and the file that it is for if it names one. A value may have an @ of its own."""
    for file in files:
        for position in range(1, len(value)):
            if value[position] == "@" and Path(value[position + 1 :]) == file:
                return value[:position], file
    return value, None


def values_for(file: Path, values: Sequence[str] | None, files: Sequence[Path]) -> list[str]:
    """Return those of an option's values that name this file; or without any, those that name none."""
    scopes = [split_scope(value, files) for value in values or ()]
    own = [value for value, scope in scopes if scope == file]
    return own or [value for value, scope in scopes if scope is None]


def value_for(file: Path, values: Sequence[str] | None, files: Sequence[Path], option: Option) -> str | None:
    """Return the one value that an option has for this file, or None. Refuse two."""
    own = list(dict.fromkeys(values_for(file, values, files)))
    if len(own) > 1:
        raise InputError(f"--{option} has two values for {file}. Give one, or say whose each is, as in VALUE@{file}.")
    return own[0] if own else None


def scoped(choice: Fix, file: Path) -> Fix:
    """Return the choice, with its options for this file alone."""

    def own(option: Option, value: str) -> str:
        return f"{value}@{file}" if option in _SCOPED and value else value

    more = tuple((option, own(option, value)) for option, value in choice.more)
    return choice._replace(value=own(choice.option, choice.value), more=more)


def for_one_file(error: DoubtError, file: Path) -> DoubtError:
    """Return the same question, with answers that leave the other files as they are."""
    headlines = {scoped(choice, file): headline for choice, headline in error.headlines.items()}
    return DoubtError(error.doubts[:1], headlines)
