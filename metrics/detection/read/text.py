"""A text file for each picture, as YOLO and others write; or for each class, as the VOC kit does."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from ...album import stem
from ...core.errors import InputError, counted, quoted
from ...core.pace import checkpoint
from .listed import NOT_SCORED, Entry, Listed, Picture, are_fractions, of_entries, open_layouts

KIT_FILE = re.compile(r"(?:comp\d[^_]*+_(?:[0-9a-f-]{36}_)?)?det_(?:test|val|train)[^_]*+_(.+)")


def _fields(line: str, place: str) -> list[str]:
    """Between spaces, tabs, semicolons or quotes, a comma is a decimal mark. Without those, it is the separator."""
    fields = line.replace(";", " ").replace(", ", " ").replace('"', " ").split()
    if "," not in line:
        return fields
    if len(fields) < 5 or any(field.strip(",").count(",") > 1 for field in fields):
        return [field.strip() for field in line.replace('"', "").split(",") if field.strip()]
    fields = [field for field in (field.strip(",") for field in fields) if field]
    commas = [field for field in fields[1:] if "," in field]
    if commas and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}(\.\d*+)?", field) for field in commas):
        raise InputError(f"{place}: the comma in {quoted(commas[0])} could mark thousands. Save plain numbers.")
    return [fields[0], *(field.replace(",", ".") for field in fields[1:])]


def _is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _entries(file: str, text: bytes) -> Iterator[Entry]:
    checkpoint()
    image = stem(PurePosixPath(file).stem)
    for number, line in enumerate(text.decode().split("\n"), 1):
        place = f"{file}, line {number:,}"
        if not (fields := _fields(line, place)) or fields[0].startswith("#"):
            continue
        difficult = fields[-1].lower() == "difficult"
        fields = fields[:-1] if difficult else fields
        words = next((i for i, field in enumerate(fields[1:], 1) if _is_number(field)), len(fields))
        if len(fields) - words < 4 or not all(map(_is_number, fields[words:])):
            raise InputError(
                f"{place}: {quoted(line.strip())} is not a class and a box's numbers. Correct or delete it."
            )
        if words > 1 and (_is_number(fields[0]) or any(re.match(r"[-−.\d]", word) for word in fields[1:words])):
            raise InputError(f"{place}: {quoted(fields[words - 1])} is not a number. Correct it.")
        yield Entry(place, image, " ".join(fields[:words]), list(map(float, fields[words:])), difficult)


def _width(entries: Sequence[Entry]) -> int:
    width = len(entries[0].numbers) if entries else 4
    for entry in entries:
        if (count := len(entry.numbers)) > 6:
            raise InputError(f"{entry.place} has {count} numbers after its class. {NOT_SCORED} Export plain boxes.")
        if count != width:
            raise InputError(
                f"{entry.place} has {counted(count, 'number')} after its class, but {entries[0].place} has {width}. "
                "Give every box the same numbers."
            )
    return width


def read_text(name: str, files: Iterable[tuple[str, bytes]], is_truth: bool) -> list[Listed]:
    """Every reading that the numbers allow, the likeliest first."""
    texts = dict(files)
    kit = {file: found[1] for file in texts if (found := KIT_FILE.fullmatch(PurePosixPath(file).stem))}
    if kit and not is_truth:
        return [_kit(name, texts, kit)]
    entries = [entry for file, text in texts.items() for entry in _entries(file, text)]
    width, pictures = _width(entries), {stem(PurePosixPath(file).stem): Picture() for file in texts}
    numbers = np.array([entry.numbers for entry in entries], float).reshape(-1, width).T

    def readings(start: int, score: int | None, more: str = "") -> list[Listed]:
        listed = of_entries(name, entries, start)
        fractions, scores = are_fractions(listed.numbers), None if score is None else numbers[score]
        listed = replace(listed, score=scores, fractions=fractions, pictures=pictures)
        first, *others = open_layouts(listed, ["cxcywh", "xywh", "xyxy"][:: 1 if fractions else -1], more)
        return [replace(first, guess="") if fractions and not start else first, *others]  # YOLO's own needs no note

    if width == 4:
        return readings(0, None)
    if is_truth:
        if width > 5 or not np.isin(numbers[4], (0, 1)).all():
            raise InputError(
                f"{entries[0].place} has a score, as a detection does. Are the two given the wrong way round?"
            )
        return [replace(one, difficult=numbers[4] == 1) for one in readings(0, None, ", and then a flag for difficult")]
    first, last = readings(1, 0, ", after the score"), readings(0, 4, ", before the score")
    is_share = [((column >= 0) & (column <= 1)).all() for column in numbers]
    return [*last, *first] if last[0].fractions or (is_share[4] and not is_share[0]) else [*first, *last]


def _kit(name: str, texts: dict[str, bytes], classes: dict[str, str]) -> Listed:
    for file in sorted(texts.keys() - classes.keys())[:1]:
        raise InputError(f"{file} is not named for a class, as the VOC kit's other results are. Move or rename it.")
    entries = [
        entry._replace(image=entry.label, label=label)
        for file, label in classes.items()
        for entry in _entries(file, texts[file])
    ]
    if entries and _width(entries) != 5:
        raise InputError(
            f"{entries[0].place} is not a picture, a score and four corners. Write it as the VOC kit does."
        )
    return replace(of_entries(name, entries, 1), score=np.array([entry.numbers[0] for entry in entries], float))
