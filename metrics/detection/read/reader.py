"""Reading one group of a project's files, with what the project says around them."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import msgspec

from ...core.doubts import for_file
from ...core.errors import InputError
from ...core.limits import Limits
from ...core.memo import memoize
from ...image_store import StoredImage
from ...tables.members import Member
from ..annotations import ImageInfo, RawAnnotations, Readings
from .data_yaml import DataYaml, class_names, is_yaml
from .formats import sample_of
from .formats.declaration import FileBatch, image_named_by
from .formats.nested import LABELME
from .formats.table import TABLE
from .formats.text import TEXT
from .formats.unknown_json import UNKNOWN_JSON
from .groups import Group
from .project import Project, common_folder


class LoadedGroup(NamedTuple):
    """A group as it was read."""

    readings: Readings
    images: dict[str, StoredImage]
    """Those that came with it, by their paths."""


@dataclass(frozen=True)
class GroupReader:
    """Reads the groups of one project."""

    project: Project
    limits: Limits
    columns: str | None = None
    """What the user says that a table's columns hold."""

    def read(self, group: Group, is_truth: bool, name: str = "") -> LoadedGroup:
        """Read the group as ground truth or as detections. ``name`` replaces its own."""
        images = self.project.images_of(group) if group.format.many_files else {}
        folder = common_folder([path.parent for path in (*(one.path for one in group.members), *images)])
        members = [
            member._replace(path=PurePosixPath(*member.path.parts[len(folder.parts) :])) for member in group.members
        ]
        images = {PurePosixPath(*path.parts[len(folder.parts) :]): image for path, image in images.items()}
        if group.is_one_file:
            name = members[0].path.name
        batch = FileBatch(
            name=name or group.name,
            members=members,
            is_truth=is_truth,
            limits=self.limits,
            encoding=self.project.encoding,
            columns=self.columns,
            keypoint_shape=self._keypoint_shape(group),
        )
        is_pointed_at = self.columns and len(members) == 1 and group.format is not UNKNOWN_JSON
        file_format = TABLE if is_pointed_at else group.format
        readings = file_format.read(batch)
        self.limits.check("rows", len(readings[0]), batch.name)
        readings = [replace(one, notes=(*batch.notes, *one.notes)) for one in readings]
        if is_truth:
            context = self._context(group, readings[0], list(images))
            readings = [replace(one, **context) for one in readings]
        stored: dict[str, StoredImage] = {str(path): image.content for path, image in images.items()}
        if group.format is LABELME:
            stored |= _embedded_images(members)
        return LoadedGroup(readings, stored)

    def has_scores(self, group: Group) -> bool:
        """Whether the group holds detections, judged by a few of its files."""
        members = [member for member in group.members if member.start(1)]
        some = sample_of(members) or group.members[:1]
        return self.read(replace(group, members=some, images=[]), is_truth=False).readings[0].has_scores

    def _keypoint_shape(self, group: Group) -> tuple[int, int] | None:
        names = self.project.class_names_of(group)
        if group.format is not TEXT or names is None or not is_yaml(names.path):
            return None
        return DataYaml(names, self.project.encoding).keypoint_shape

    def _context(self, group: Group, truth: RawAnnotations, images: list[PurePosixPath]) -> dict[str, Any]:
        """What label files leave unsaid: the classes' names, and the images that have no objects."""
        context: dict[str, Any] = {"other_splits": self.project.other_splits(group)}
        names = self.project.class_names_of(group)
        is_numbered = truth.label.str.contains(r"^\d+(\.0*)?$").all()
        if names and is_numbered and not truth.class_names and not truth.has_image_ids:
            context["class_names"] = class_names(names, self.project.encoding)
        if images and not truth.lists_every_image and truth.images:
            context["images"] = dict.fromkeys(map(image_named_by, images), ImageInfo()) | truth.images
            context["lists_every_image"] = True
        return context


@contextmanager
def faults_of(file: str) -> Iterator[None]:
    """Tie any ``InputError`` to this file of an upload, so that its fixes are offered for that file alone."""
    try:
        yield
    except InputError as error:
        if file:
            error.note = for_file(file, error.note)
        raise


@dataclass(frozen=True, eq=False)
class SideFiles:
    """A group that is to be read as one side: at most once, and not before it is needed."""

    reader: GroupReader
    group: Group
    is_truth: bool
    name: str = ""
    """Replaces the group's own."""
    notes: tuple[str, ...] = ()
    """Added to those of its format."""
    file: str = ""
    """Which file of an upload it is."""

    @memoize()
    def read(self) -> LoadedGroup:
        """Return what the files hold."""
        with faults_of(self.file):
            loaded = self.reader.read(self.group, self.is_truth, self.name)
        return loaded._replace(readings=[reading.noting(*self.notes) for reading in loaded.readings])


class _Embedded(msgspec.Struct, rename="camel"):
    image_data: bytes = b""


def _embedded_images(members: list[Member]) -> dict[str, StoredImage]:
    """Those that LabelMe saved inside its files. Each is taken out only when it is needed."""

    def image_in(read: Callable[[], bytes]) -> bytes:
        return msgspec.json.decode(read().removeprefix(codecs.BOM_UTF8), type=_Embedded).image_data

    holding = (member for member in members if re.search(rb'"imageData"\s*+:\s*+"[^"]', member.read()))
    return {str(member.path.with_suffix("")): partial(image_in, member.read) for member in holding}
