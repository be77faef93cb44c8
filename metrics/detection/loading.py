"""From whatever a program or the command gives as its two sides, to joined boxes."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ..core.errors import InputError, counted, listing, quoted
from ..core.limits import Limits
from ..image_store import IMAGE_FILE, ImageStore, StoredImage
from ..tables.members import Member, of_folder
from .data import DetectionData
from .join.assembly import JoinResult, Sides, join
from .options import DetectionOptions
from .read import arrays
from .read.data_yaml import class_names
from .read.groups import Group
from .read.project import Project
from .read.reader import GroupReader, LoadedGroup
from .splits import best_truth, detections_group, truth_candidates

Names = str | os.PathLike[str] | Sequence[str] | Mapping[object, object] | None
_DETECTIONS = "The detector's output"
_TRUTH = "The ground truth"


def read_boxes(
    detections: object,
    truth: object,
    options: DetectionOptions,
    images: str | os.PathLike[str] | None = None,
    names: Names = None,
    encoding: str | None = None,
) -> DetectionData:
    """Read both sides and join them. Each is a path, COCO's dict or list, a DataFrame, or a dict for each image."""
    if images is not None and not Path(images).is_dir():
        raise InputError(f"{images} is not a folder of images. Check the path.")
    given_images = {} if images is None else images_in(Path(images))
    numbered = _class_names(names, encoding)
    if arrays.is_per_image(detections):
        detected = LoadedGroup([arrays.of_images(_DETECTIONS, detections)], {})
    else:
        ours = _reader(detections, _DETECTIONS, encoding, options.columns)
        detected = _read(ours, detections_group(ours), is_truth=False)

    def join_with(true: LoadedGroup) -> JoinResult:
        image_store = ImageStore.of(detected.images, true.images, given_images)
        return join(Sides(detected.readings, true.readings, image_store, numbered), options)

    if arrays.is_per_image(truth):
        _check_positions(detected, truth)
        return join_with(LoadedGroup([arrays.of_images(_TRUTH, truth)], {})).boxes
    reader = _reader(truth, _TRUTH, encoding, options.truth_columns)
    group, _, joined = best_truth(
        detected.readings[0], truth_candidates(reader), lambda one: _read(reader, one, is_truth=True), join_with
    )
    if group.split in ("test", "train"):
        note = f"The detections are on the {quoted(group.split)} split of {reader.project.name}, so that was read."
        return replace(joined.boxes, notes=(*joined.boxes.notes, note))
    return joined.boxes


def images_in(folder: Path) -> dict[str, StoredImage]:
    return {str(member.path): member.content for member in of_folder(folder) if IMAGE_FILE.search(member.path.name)}


def _class_names(names: Names, encoding: str | None) -> dict[str, str]:
    if isinstance(names, str | os.PathLike):
        return class_names(Member(PurePosixPath(Path(names).name), Path(names)), encoding)
    pairs = names.items() if isinstance(names, Mapping) else enumerate([] if names is None else names)
    numbered = {str(number): str(name) for number, name in pairs}
    if not all(number.lstrip("-").isdecimal() for number in numbered):
        raise InputError(
            f"The keys of names must be class numbers, as in {{0: 'cat'}}; got {listing(numbered, most=3)}."
        )
    return numbered


def _check_positions(detected: LoadedGroup, truth: Sequence[object]) -> None:
    first = detected.readings[0]
    if first.lists_every_image and len(first.images) != len(truth):
        raise InputError(
            f"{first.name} has {counted(len(first.images), 'image')}, but the ground truth has {len(truth):,}. "
            "They pair by position, so give an entry for every image."
        )


def _reader(given: object, name: str, encoding: str | None, columns: str | None) -> GroupReader:
    limits = Limits.of_command()
    if isinstance(given, str | os.PathLike):
        return GroupReader(Project.of_path(Path(given), limits, encoding), limits, columns)
    return GroupReader(Project.of_source(arrays.as_source(name, given), limits, None), limits, columns)


def _read(reader: GroupReader, group: Group, is_truth: bool) -> LoadedGroup:
    """Under the name that the user gave, if it is all that there is; and otherwise with a note on what was left."""
    project = reader.project
    paths = {member.path for member in group.members}
    others = [other.name for other in project.heap.groups if other.members[0].path not in paths]
    if not others:
        return reader.read(group, is_truth, project.name)
    side = reader.read(group, is_truth)
    note = f"Of the files in {project.name}, {quoted(group.name)} was read, and not {listing(others, most=3)}."
    return side._replace(readings=[one.noting(note) for one in side.readings])
