"""Sorting a heap of uploaded files into those that belong together."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import PurePosixPath
from typing import NamedTuple

from ...album import PICTURE
from ...tables.members import Member, limited, zipped
from ...tables.source import Source
from . import tree
from .text import KIT_FILE


class Holds(StrEnum):
    """Its value names such files when they come without a folder."""

    PICTURES = "Pictures"
    TEXT = "Text files"
    SCORED_TEXT = "Text files with scores"
    KIT = "The VOC kit's results"
    VOC = "VOC files"
    LABELME = "LabelMe files"
    NAMES = "names"
    WHOLE = "one file with every picture's boxes"
    OTHER = "Other files"


class Group(NamedTuple):
    name: str
    holds: Holds
    members: list[Member]


def _holds(member: Member, alone: bool) -> Holds:
    name, suffix = member.path.name.lower(), member.path.suffix.lower()
    if PICTURE.search(name):
        return Holds.PICTURES
    if suffix in (".names", ".yaml", ".yml") or re.fullmatch(r"(classes|labels|names)( \(\d+\))?\.txt", name):
        return Holds.NAMES
    if not tree.may_hold_boxes(member):
        return Holds.WHOLE if alone else Holds.OTHER
    if suffix == ".xml" and not re.search(rb"<annotations[\s>]", member.read()[:1000]):
        return Holds.VOC
    if suffix == ".json" and b'"shapes"' in member.read()[:1000]:
        return Holds.LABELME
    if suffix == ".txt":
        return Holds.KIT if KIT_FILE.fullmatch(member.path.stem) else Holds.TEXT
    return Holds.WHOLE


def _has_score(member: Member) -> bool:
    return len(re.findall(rb"\s[-+.\d]\S*+", member.read()[:300].strip().partition(b"\n")[0])) > 4


def groups_of(members: Sequence[Member], loose: str = "") -> Iterator[Group]:
    """Files of one form in one folder go together. ``loose`` names those that have no folder."""
    sorted_out: defaultdict[tuple[PurePosixPath, Holds], list[Member]] = defaultdict(list)
    for member in members:
        sorted_out[member.path.parent, _holds(member, len(members) == 1)].append(member)
    for (folder, holds), files in sorted_out.items():
        if holds in (Holds.NAMES, Holds.WHOLE) or (len(files) == 1 and not folder.name):
            yield from (Group(str(file.path), holds, [file]) for file in files)
        elif holds is Holds.TEXT and len({file.path for file in files}) < len(files):
            # A browser drops the folders' names, which leaves each picture with two files of one name.
            for kind in (Holds.TEXT, Holds.SCORED_TEXT):
                fit = [f for f in files if not f.read().strip() or _has_score(f) == (kind is Holds.SCORED_TEXT)]
                yield from [Group(kind, kind, fit)] if fit else []
        else:
            yield Group(str(folder) if folder.name else loose or holds, holds, files)


def bundled(sources: Sequence[Source]) -> list[Source]:
    """Each group as one zip, so that a folder of thousands is one line in the list of files."""
    if len(sources) == 1:
        return list(sources)
    whole = [source for source in sources if source.name.lower().endswith((".zip", ".gz", ".bz2", ".xz"))]
    members = (Member(PurePosixPath(one.name), one.data) for one in sources if one not in whole)
    return whole + [
        Source(name, files[0].read() if name == str(files[0].path) else zipped(files))
        for name, holds, files in groups_of(limited("The upload", members))
        if holds is not Holds.OTHER
    ]
