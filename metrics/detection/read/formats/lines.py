"""Splitting the lines of a text file into words and numbers, whatever separates them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....core.errors import InputError
from ....core.text import quoted
from ....image_store import IMAGE_FILE
from ..collector import FilePlace

_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}(\.\d*+)?")


class Line(NamedTuple):
    """One line of a text file, split into fields."""

    place: FilePlace
    text: str
    fields: list[str]
    """Words that follow each other are one field, as in 'traffic light'."""
    shape: str
    """A letter for each field: I for an image's file name, N for a number, and W for other words."""

    def numbers(self, start: int = 0, stop: int | None = None) -> list[float]:
        return list(map(float, self.fields[start:stop]))

    def unlike(self, expected: str) -> InputError:
        """The error for a line that is not what its format has."""
        for field, letter in zip(self.fields[1:], self.shape[1:], strict=True):
            if letter == "W" and re.match(r"[-−.\d]", field):
                return InputError(f"{self.place}: {quoted(field)} is not a number. Correct it.")
        return InputError(f"{self.place}: {quoted(self.text.strip())} is not {expected}. Correct or delete it.")


def _split(text: str, place: FilePlace, strict: bool) -> list[str]:
    """Between spaces, tabs, semicolons or quotes, a comma is a decimal mark. Without those, it is the separator."""
    text = text.strip(",; \t")
    if ",," in text or ";;" in text:  # an empty cell must not move the later ones up
        text = re.sub(r"([,;])(?=\1)", r"\1(empty)", text)
    fields = text.replace(";", " ").replace(", ", " ").replace('"', " ").split()
    if "," not in text:
        return fields
    if len(fields) < 5 or any(field.strip(",").count(",") > 1 for field in fields):
        return [field.strip() for field in text.replace('"', "").split(",") if field.strip()]
    fields = [field.strip(",") for field in fields if field.strip(",")]
    with_commas = [field for field in fields[1:] if "," in field]
    if strict and with_commas and all(map(_THOUSANDS.fullmatch, with_commas)):
        raise InputError(f"{place}: the comma in {quoted(with_commas[0])} could mark thousands. Save plain numbers.")
    return [_with_decimal_point(field) for field in fields]


def _with_decimal_point(field: str) -> str:
    with_point = field.replace(",", ".")
    return with_point if _is_number(with_point) else field


def _is_number(field: str) -> bool:
    if "_" in field:  # Python would take the image 2007_000027 for a number
        return False
    try:
        float(field)
    except ValueError:
        return False
    return True


def _line(place: FilePlace, text: str, parts: list[str]) -> Line:
    fields: list[str] = []
    shape = ""
    for part in parts:
        if _is_number(part):
            letter = "N"
        else:
            letter = "I" if IMAGE_FILE.search(part) else "W"
        continues_words = shape.endswith("W") and letter != "N" and (letter == "I" or not re.match(r"[-−.\d]", part))
        if continues_words:
            fields[-1] += f" {part}"
            shape = shape[:-1] + letter
        else:
            fields.append(part)
            shape += letter
    return Line(place, text, fields, shape)


def lines_of(name: str, text: bytes, strict: bool = True) -> Iterator[Line]:
    """Each line that has any data. Only if ``strict`` is an ambiguous number an error."""
    words = f"{name}, line"
    for number, line in enumerate(text.decode(errors="replace").split("\n"), 1):
        place = FilePlace(words, number)
        parts = _split(line, place, strict)
        if parts and not parts[0].startswith(("#", "```", "sep=")):
            yield _line(place, line, parts)
