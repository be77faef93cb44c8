"""Sorting a heap of files into images, class names, and groups that hold one side's boxes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ...image_store import IMAGE_FILE
from ...tables.members import Member, limited, zipped
from ...tables.source import Source
from .data_yaml import is_yaml
from .formats import FORMATS, format_of
from .formats.coco import COCO_RESULTS
from .formats.declaration import Format
from .formats.dota import DOTA_RESULTS
from .formats.table import TABLE
from .formats.text import TEXT, VOC_KIT
from .formats.unknown_json import UNKNOWN_JSON

_CLASS_NAMES = re.compile(r"(_?classes|labels|names|predefined_classes)( \(\d+\))?\.txt|.*\.(names|labels)")
_LISTS = re.compile(r"(train|val|valid|test|trainval)\w*\.txt|notes\.json")
_MAY_HOLD_BOXES = (".xml", ".json", ".txt", ".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".odgt")
_HEADER = re.compile(rb"(?i)[^\n]*(xmin|x1|left|bbox|width)[^\n]*\n")
_FEW = 12
"""So few text files in a folder may each be of another format. More are taken to be one for each image."""
IMAGES = "Images"
_SCORED_TEXT = "Text files with scores"
LOOSE_NAMES = (IMAGES, _SCORED_TEXT, *(f"{one.name} files" for one in FORMATS))
"""What groups are called whose files came without a folder."""


@dataclass(frozen=True, eq=False)
class Group:
    """Files that are read together, as one side."""

    name: str
    format: Format
    members: list[Member]
    images: list[Member] | None = None
    """Those that it is for, if a data.yaml says so."""
    class_names: Member | None = None
    split: str = ""
    """val, test or train, if a data.yaml says so."""

    @property
    def is_one_file(self) -> bool:
        """Whether it is a file that holds a whole side, rather than a folder."""
        return self.name == str(self.members[0].path)


@dataclass
class SortedFiles:
    """A project's files, by what they hold."""

    groups: list[Group] = field(default_factory=list)
    images: list[Member] = field(default_factory=list)
    class_names: list[Member] = field(default_factory=list)


def may_hold_boxes(member: Member) -> bool:
    """Return whether a file's name allows that it holds boxes, and not class names or a list of images."""
    name = member.path.name.lower()
    if member.path.suffix.lower() not in _MAY_HOLD_BOXES or _CLASS_NAMES.fullmatch(name):
        return False
    if _LISTS.fullmatch(name):  # such a file lists a split's images, unless it has their boxes too
        return name.endswith(".txt") and (not member.start(1) or _numbers_in_first_line(member) >= 4)
    return True


def _is_list_of_images(member: Member) -> bool:
    first_line = member.start(300).strip().partition(b"\n")[0].strip().decode(errors="replace")
    return bool(_LISTS.fullmatch(member.path.name) and IMAGE_FILE.search(first_line))


def _numbers_in_first_line(member: Member) -> int:
    return len(re.findall(rb"[\s,;][-+.\d][^\s,;]*+", member.start(300).strip().partition(b"\n")[0]))


def _names_classes(member: Member) -> bool:
    if is_yaml(member.path):  # a training run leaves other YAML beside its data.yaml
        return bool(re.search(rb"(?m)^[^\w\n]*+(names|nc)\b", member.read().replace(b"\0", b"")))
    return bool(_CLASS_NAMES.fullmatch(member.path.name.lower())) and _numbers_in_first_line(member) < 4


def files_by_content(members: Sequence[Member], loose_name: str = "", encoding: str | None = None) -> SortedFiles:
    """Sort files by what they hold. Those of one format in one folder go together.

    ``loose_name`` is for a group that has no folder.
    """
    heap = SortedFiles()
    by_place: defaultdict[tuple[PurePosixPath, str], list[Member]] = defaultdict(list)
    for member in members:
        if IMAGE_FILE.search(member.path.name):
            heap.images.append(member)
        elif _names_classes(member):
            heap.class_names.append(member)
        elif may_hold_boxes(member) or (len(members) == 1 and not _is_list_of_images(member)):
            by_place[member.path.parent, member.path.suffix.lower()].append(member)
    for (folder, suffix), files in by_place.items():
        by_format = _text_by_format(files, encoding) if suffix == ".txt" else _by_format(files, encoding)
        for file_format, same in by_format.items():
            heap.groups += _groups(folder, file_format, same, loose_name)
    return heap


def _by_format(files: list[Member], encoding: str | None) -> dict[Format, list[Member]]:
    """Beside files for each image, one that shows no format is read with them, so that it cannot be missed."""
    by_format: defaultdict[Format, list[Member]] = defaultdict(list)
    for member in files:
        by_format[format_of([member], encoding)].append(member)
    per_image = [one for one in by_format if one.many_files and one is not UNKNOWN_JSON]
    if per_image:
        commonest = by_format[max(per_image, key=lambda one: len(by_format[one]))]
        if len(commonest) > 3 or not any(one.whole_data_sets for one in per_image):
            commonest += by_format.pop(TABLE, []) + by_format.pop(UNKNOWN_JSON, [])
        # An image without objects has an empty list.
        results = by_format.pop(COCO_RESULTS, [])
        commonest += [member for member in results if b"{" not in member.start(100)]
        by_format[COCO_RESULTS] = [member for member in results if b"{" in member.start(100)]
    return {file_format: members for file_format, members in by_format.items() if members}


def _text_by_format(files: list[Member], encoding: str | None) -> dict[Format, list[Member]]:
    """A file that is surely of a format of its own stands alone. The rest are read together, faulty or not."""
    by_format: defaultdict[Format, list[Member]] = defaultdict(list)
    rest = []
    for member in files:
        could_stand_alone = len(files) <= _FEW or member.path.name.startswith(("_", "comp", "det_", "Task"))
        own = format_of([member], encoding) if could_stand_alone else TEXT
        has_a_header = own is TABLE and bool(_HEADER.match(member.start(500).strip()))
        if len(files) == 1 or has_a_header or own in (VOC_KIT, DOTA_RESULTS) or not (own.many_files or own is TABLE):
            by_format[own].append(member)
        else:
            rest.append(member)
    if rest:
        shared = format_of(rest, encoding)
        if not shared.many_files:
            shared = TEXT
        by_format[shared] += rest
    return by_format


def _groups(folder: PurePosixPath, file_format: Format, files: list[Member], loose_name: str) -> Iterator[Group]:
    """Yield the groups that the files of one folder and format make: one of them all, or one for each."""
    is_whole = not file_format.many_files or (file_format.whole_data_sets and len(files) <= 3)
    if is_whole or (len(files) == 1 and not folder.name):
        yield from (Group(str(file.path), file_format, [file]) for file in files)
    elif file_format is TEXT and len({file.path for file in files}) < len(files):
        # A browser drops the folders' names, which leaves each image with two files of one name.
        for name, has_scores in (("Text files", False), (_SCORED_TEXT, True)):
            same = [one for one in files if not one.read().strip() or (_numbers_in_first_line(one) > 4) == has_scores]
            if same:
                yield Group(name, TEXT, same)
    elif folder.name:
        yield Group(str(folder), file_format, files)
    else:
        yield Group(loose_name or f"{file_format.name} files", file_format, files)


def bundled(sources: Sequence[Source]) -> list[Source]:
    """Return the sources with each group as one zip, so that a folder of thousands is one line in the list."""
    if len(sources) == 1:
        return list(sources)
    archives = [source for source in sources if source.name.lower().endswith((".zip", ".gz", ".bz2", ".xz"))]
    members = limited(
        "The upload", (Member(PurePosixPath(one.name), one.data) for one in sources if one not in archives)
    )
    heap = files_by_content(members)
    bundles = [(group.name, group.members) for group in heap.groups]
    bundles += [(str(member.path), [member]) for member in heap.class_names]
    if any(is_yaml(member.path) for member in heap.class_names):  # which can point at a list of images
        lists = (member for member in members if _LISTS.fullmatch(member.path.name) and not may_hold_boxes(member))
        bundles += [(str(member.path), [member]) for member in lists]
    by_folder: defaultdict[PurePosixPath, list[Member]] = defaultdict(list)
    for image in heap.images:
        by_folder[image.path.parent].append(image)
    for folder, images in by_folder.items():
        if folder.name:
            bundles.append((str(folder), images))
        elif len(images) == 1:
            bundles.append((str(images[0].path), images))
        else:
            bundles.append((IMAGES, images))
    return archives + [_as_source(name, files) for name, files in bundles]


def _as_source(name: str, files: list[Member]) -> Source:
    """Return a lone file that has this very name as it is, and any other files as a zip."""
    if name == str(files[0].path):
        return Source(name, files[0].read())
    return Source(name, zipped(files))
