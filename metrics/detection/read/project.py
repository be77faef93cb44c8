"""A project as it lies on disk or in an upload: which of its groups of files could be the side that is wanted."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path, PurePosixPath

from ...core.errors import InputError
from ...core.limits import Limits
from ...core.text import listing
from ...image_store import IMAGE_FILE, stem
from ...tables.members import Member, is_archive, of_folder, of_zip
from ...tables.source import Source, unpack
from .data_yaml import SPLITS, DataYaml, Disk, Tree, UploadedFiles, is_yaml, labels_folder, swapped
from .formats import format_of
from .formats.declaration import Format
from .formats.table import TABLE
from .formats.text import TEXT
from .groups import Group, SortedFiles, files_by_content

_SPLIT_NAME = re.compile(r"(?i)(?:^|[^a-z])(val|test|train)(?:id|idation|ing)?[-_ ]?(?:set|data|dev)?[-_ \d]*$")
SPLIT_ORDER = ("val", "", "test", "train")
"""In which they are tried. Files may name no split."""
_NAMES_NEARBY = ("data.yaml", "data.yml", "dataset.yaml", "classes.txt", "obj.names", "_classes.txt", "_darknet.labels")


def split_of(path: PurePosixPath) -> tuple[str, PurePosixPath]:
    """The split that a path names, and the path as far as that name: 'val' and 'labels/val2017', for one inside it."""
    for folder in (path, *path.parents):
        match = _SPLIT_NAME.search(folder.name.partition(".")[0])
        if match:
            return match[1].lower(), folder
    return "", PurePosixPath()


def _place(group: Group) -> PurePosixPath:
    """The folder of a group of files, or the one file itself."""
    first = group.members[0].path
    return first if group.is_one_file else first.parent


def split_rank(group: Group) -> int:
    """Return the place of a group's split in ``SPLIT_ORDER``."""
    split = group.split or split_of(_place(group))[0]
    return SPLIT_ORDER.index(split)


def common_folder(folders: Sequence[PurePosixPath]) -> PurePosixPath:
    """The deepest folder that is, or holds, each of these."""
    levels = zip(*(folder.parts for folder in set(folders)), strict=False)
    shared = takewhile(lambda names: len(set(names)) == 1, levels)
    return PurePosixPath(*(names[0] for names in shared))


def merged(groups: Sequence[Group], name: str) -> list[Group]:
    """Sibling folders of one format and one split, each set as one group. ``name`` is for those of no folder."""
    siblings: defaultdict[tuple[Format, PurePosixPath], list[Group]] = defaultdict(list)
    for group in groups:
        if group.format.many_files and not group.split:
            folder = group.members[0].path.parent
            siblings[group.format, split_of(folder)[1]].append(group)
    wholes = []
    for (file_format, _), same in siblings.items():
        members = [member for group in same for member in group.members]
        if len(same) > 1 and len({member.path for member in members}) == len(members):
            folder = common_folder([member.path.parent for member in members])
            group_name = str(folder) if folder.name else name
            wholes.append(Group(group_name, file_format, members))
    return wholes


@dataclass
class Project:
    """The files of one path or upload, sorted out."""

    name: str
    heap: SortedFiles
    tree: Tree
    encoding: str | None = None
    members: Sequence[Member] = ()
    images_beside: list[Member] = field(default_factory=list)
    """On disk: those that YOLO keeps beside a folder of labels."""

    @classmethod
    def of_members(cls, name: str, members: Sequence[Member], encoding: str | None) -> "Project":
        return cls(name, files_by_content(members, name, encoding), UploadedFiles(members), encoding, members)

    @classmethod
    def of_source(cls, source: Source, limits: Limits, encoding: str | None) -> "Project":
        if is_archive(source):
            return cls.of_members(source.name, of_zip(source, limits), encoding)
        path = PurePosixPath(source.name)
        if IMAGE_FILE.search(source.name) or (source.name.endswith(".txt") and not source.data.strip()):
            return cls.of_members(source.name, [Member(path, source.data)], encoding)
        return cls.of_members(source.name, [Member(path, unpack(source, limits))], encoding)

    @classmethod
    def of_path(cls, path: Path, limits: Limits, encoding: str | None) -> "Project":
        """A file, a zip, a folder, or a data.yaml, whose paths are then followed."""
        if path.exists():
            path = Path(os.path.abspath(path))
        whole = PurePosixPath(path.as_posix())
        if path.is_dir():
            project = cls.of_members(path.name, of_folder(path), encoding)
            images = swapped(whole, "labels", "images")
            if images != whole:
                project.images_beside = [one for one in of_folder(Path(images)) if IMAGE_FILE.search(one.path.name)]
        elif is_yaml(path):
            project = cls(
                path.name, SortedFiles(class_names=[Member(whole, Source.of_path(path).data)]), Disk(), encoding
            )
        else:
            project = cls.of_source(Source.of_path(path), limits, encoding)
        if not project.heap.class_names and (path.is_dir() or path.suffix.lower() == ".txt"):
            project.heap.class_names = list(_names_above(path))
        return project

    def yaml_groups(self) -> Iterator[Group]:
        """The splits that its data.yaml files point at, each found only when it is asked for."""
        for member in self.heap.class_names:
            if is_yaml(member.path) and (self.tree.at(member.path) or isinstance(self.tree, Disk)):
                for split in DataYaml(member, self.encoding).splits(self.tree):
                    folder = common_folder([one.path.parent for one in split.labels])
                    name = member.path.name if isinstance(self.tree, Disk) or not folder.name else str(folder)
                    file_format = format_of(split.labels, self.encoding)
                    if not file_format.many_files:
                        file_format = TEXT
                    yield Group(
                        name, file_format, split.labels, images=split.images, class_names=member, split=split.key
                    )

    def candidates(self) -> Iterator[Group]:
        """Every group that could be one side, the likeliest first."""
        yield from self.yaml_groups()
        groups = [*merged(self.heap.groups, self.name), *self.heap.groups]
        yield from sorted(groups, key=lambda group: (split_rank(group), -len(group.members), group.format is TABLE))

    def without_boxes(self) -> InputError:
        """Return the error for a project in which no boxes were found."""
        if not isinstance(self.tree, Disk):
            return InputError(f"{self.name} has no XML, JSON, text or table of boxes. Give the folder that holds them.")
        settings = DataYaml(self.heap.class_names[0], self.encoding)
        entries = [entry for key in SPLITS[:2] for entry in settings.entries(key)]
        if not entries:
            return InputError(f"{self.name} names no images under 'val'. Give the folder of labels instead.")
        return InputError(
            f"{self.name} leads to no labels: none lie beside {listing(entries)}, from its 'path' or from its own "
            "folder. Correct those, or give the folder of labels instead."
        )

    def images_of(self, group: Group) -> dict[PurePosixPath, Member]:
        """A group's images, each by the path that its label file would have, apart from the extension."""
        folders = {member.path.parent for member in group.members}
        by_path = {}
        images = group.images
        if images is None:
            images = [*self.heap.images, *self.images_beside]
        for image in images:
            folder = image.path.parent
            if folder not in folders:
                folder = labels_folder(folder)
            if folder in folders or group.images is not None:
                by_path[folder / image.path.name] = image
        return by_path

    def class_names_of(self, group: Group) -> Member | None:
        """Return the group's own file of class names; or else the nearest above its files; or else any."""
        if group.class_names or not self.heap.class_names:
            return group.class_names
        folder = group.members[0].path.parent
        above = [one for one in self.heap.class_names if folder.is_relative_to(one.path.parent)]
        return max(above, key=lambda one: len(one.path.parts), default=self.heap.class_names[0])

    def other_splits(self, group: Group) -> frozenset[str]:
        """The stems of the images that have labels in the project's other splits."""
        same_or_unnamed = (split_rank(group), SPLIT_ORDER.index(""))
        others = [
            one for one in self.heap.groups if one.format is group.format and split_rank(one) not in same_or_unnamed
        ]
        return frozenset(stem(member.path.stem) for other in others for member in other.members)


def _names_above(path: Path) -> Iterator[Member]:
    """Files of class names in the folders above a path, the nearest first."""
    levels = 3 if path.is_dir() else 1
    for folder in path.parents[:levels]:
        for name in _NAMES_NEARBY:
            if (folder / name).is_file():
                yield Member(PurePosixPath("..", name), folder / name)
