"""Reading one group of a project's files, with what the project says around them."""

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import msgspec

from ...core.arrays import spread
from ...core.limits import Limits
from ...image_store import StoredImage
from ...tables.members import Member
from ..annotations import ImageInfo, RawAnnotations, Readings
from .data_yaml import DataYaml, class_names, is_yaml
from .formats.declaration import FileBatch, image_named_by
from .formats.nested import LABELME
from .formats.table import TABLE
from .formats.text import TEXT
from .formats.unknown_json import UNKNOWN_JSON
from .groups import Group
from .project import Project, common_folder

_FILES_SAMPLED = 24


class LoadedGroup(NamedTuple):
    """A group as it was read."""

    readings: Readings
    images: dict[str, StoredImage]
    """Those that came with it, by their paths."""


@dataclass(frozen=True)
class GroupReader:
    project: Project
    limits: Limits
    columns: str | None = None
    """What the user says that a table's columns hold."""

    def read(self, group: Group, is_truth: bool, name: str = "") -> LoadedGroup:
        """The group as ground truth or as detections. ``name`` replaces its own."""
        images = self.project.images_of(group) if group.format.many_files else {}
        folder = common_folder([path.parent for path in (*(one.path for one in group.members), *images)])
        members = [
            member._replace(path=PurePosixPath(*member.path.parts[len(folder.parts) :])) for member in group.members
        ]
        images = {PurePosixPath(*path.parts[len(folder.parts) :]): image for path, image in images.items()}
        batch = FileBatch(
            name=members[0].path.name if group.is_one_file else name or group.name,
            members=members,
            is_truth=is_truth,
            limits=self.limits,
            encoding=self.project.encoding,
            columns=self.columns,
            keypoint_shape=self._keypoint_shape(group),
        )
        is_pointed_at = self.columns and len(members) == 1 and group.format is not UNKNOWN_JSON
        readings = (TABLE if is_pointed_at else group.format).read(batch)
        self.limits.check("rows", len(readings[0]), batch.name)
        readings = [replace(one, notes=(*batch.notes, *one.notes)) for one in readings]
        if is_truth:
            context = self._context(group, readings[0], list(images))
            readings = [replace(one, **context) for one in readings]
        stored = {str(path): image.content for path, image in images.items()}
        return LoadedGroup(readings, stored | (_embedded_images(members) if group.format is LABELME else {}))

    def has_scores(self, group: Group) -> bool:
        """Whether the group holds detections, judged by a few of its files."""
        members = [member for member in group.members if member.start(1)]
        some = [members[place] for place in spread(len(members), _FILES_SAMPLED)] or group.members[:1]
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


class _Embedded(msgspec.Struct, rename="camel"):
    image_data: bytes = b""


def _embedded_images(members: list[Member]) -> dict[str, StoredImage]:
    """Those that LabelMe saved inside its files. Each is taken out only when it is needed."""

    def image_in(read: Callable[[], bytes]) -> bytes:
        return msgspec.json.decode(read().removeprefix(codecs.BOM_UTF8), type=_Embedded).image_data

    holding = (member for member in members if re.search(rb'"imageData"\s*+:\s*+"[^"]', member.read()))
    return {str(member.path.with_suffix("")): partial(image_in, member.read) for member in holding}
