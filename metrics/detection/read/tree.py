"""A folder or a zip of files: which hold boxes, which name classes, and which are pictures.

A path that is written inside a file is only ever compared with these members' names, and is never opened.
"""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath

import yaml

from ...album import PICTURE, Stored
from ...core.errors import InputError, counted, listing, quoted
from ...tables.members import Member
from ...tables.source import utf8

NAMES_FILES = ("data.yaml", "data.yml", "dataset.yaml", "classes.txt", "obj.names")
_LISTS = ("train.txt", "val.txt", "valid.txt", "test.txt", "trainval.txt", "labels.txt", "notes.json")
_HOLD_BOXES = (".xml", ".json", ".txt", ".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")


def may_hold_boxes(member: Member) -> bool:
    return member.path.suffix.lower() in _HOLD_BOXES and member.path.name.lower() not in (*NAMES_FILES, *_LISTS)


def holding_boxes(name: str, members: list[Member], split: str = "") -> tuple[list[Member], list[str]]:
    """The files of the commonest type, from one folder; and notes on what that leaves out."""
    files = list(filter(may_hold_boxes, members))
    if split:
        files = [m for m in files if f"/{split}/" in f"/{m.path.parent}/" and m.path.suffix == ".txt"]
    if not files:
        where = f"no labels in {quoted(split)}" if split else "no XML, JSON, text or table of boxes"
        raise InputError(f"{name} has {where}. Give the folder that holds them.")
    (suffix, _), *others = Counter(member.path.suffix.lower() for member in files).most_common()
    notes = [f"Only the {suffix} files of {name} were read, not its {listing(dict(others))} files."] if others else []
    files = [member for member in files if member.path.suffix.lower() == suffix]
    if len(folders := sorted({member.path.parent for member in files})) > 1:
        validation = [folder for folder in folders if any(part.lower().startswith("val") for part in folder.parts)]
        if len(validation) != 1:
            raise InputError(f"{name} has boxes in several folders: {listing(folders)}. Give just one of them.")
        notes.append(f"Of {counted(len(folders), 'folder')} of boxes in {name}, only {quoted(validation[0])} was read.")
        files = [member for member in files if member.path.parent == validation[0]]
    return files, notes


def pictures_beside(members: list[Member], labels: PurePosixPath) -> list[Member]:
    """In the labels' own folder, or where YOLO keeps them."""
    return [
        m
        for m in members
        if PICTURE.search(m.path.name) and m.path.parent in (labels, swapped(labels, "labels", "images"))
    ]


def swapped(folder: PurePosixPath, old: str, new: str) -> PurePosixPath:
    before, found, after = f"/{folder}/".rpartition(f"/{old}/")
    return PurePosixPath(f"{before}/{new}/{after}".strip("/")) if found else folder


def pictures(members: Iterable[Member]) -> dict[str, Stored]:
    return {member.path.name: member.content for member in members if PICTURE.search(member.path.name)}


def _settings(name: str, text: bytes) -> dict[object, object]:
    try:
        settings = yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        line = f", line {mark.line + 1}," if (mark := getattr(error, "problem_mark", None)) else ""
        raise InputError(f"{name}{line} is not valid YAML. Correct it.") from None
    return settings if isinstance(settings, dict) else {}


def validation_split(member: Member) -> str:
    """The end of the path at which a data.yaml's validation labels are."""
    if not isinstance(images := _settings(member.path.name, member.read()).get("val"), str) or images.endswith(".txt"):
        raise InputError(f"{member.path.name} names no single folder under 'val'. Give the folder of labels instead.")
    parts = [part for part in re.split(r"[/\\]", images) if part not in ("", ".", "..")]
    return str(swapped(PurePosixPath(*parts[-2:]), "images", "labels"))


def class_names(member: Member, encoding: str | None) -> dict[str, str]:
    """By number, from a data.yaml or from a file with a name on each line."""
    name = member.path.name
    text = utf8(name, member.read(), encoding)[0]
    names: object = [line.strip() for line in text.decode().rstrip().split("\n")]
    if member.path.suffix.lower() in (".yaml", ".yml"):
        names = _settings(name, text).get("names")
    names = dict(enumerate(names)) if isinstance(names, list) else names
    if not isinstance(names, dict) or not all(isinstance(value, str | int | float) for value in names.values()):
        raise InputError(f"{name} has no list of classes under 'names'. Add one.")
    for number in (number for number, value in names.items() if value == ""):
        raise InputError(f"{name} has no name for the class {number}, counting from 0. Delete any empty line.")
    return {str(number): str(value) for number, value in names.items()}
