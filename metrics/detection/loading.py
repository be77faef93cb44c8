"""From whatever a program or the command gives as its two sides, to one ``DetectionData``."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

import numpy as np

from ..core.errors import InputError
from ..core.limits import Limits
from ..core.text import counted, listing, quoted
from ..image_store import IMAGE_FILE, StoredImage
from ..tables.members import Member, of_folder
from ..tables.source import Source, utf8
from ..tables.table import Column, Table
from .data import DetectionData
from .options import DetectionOptions, sigmas_of
from .read import arrays
from .read.data_yaml import class_names
from .read.groups import Group
from .read.metadata import metadata_table
from .read.project import Project
from .read.reader import GroupReader, LoadedGroup, SideFiles
from .truth_choice import UnjoinedDetector, best_truth, detections_group, truth_candidates

Names = str | os.PathLike[str] | Sequence[str] | Mapping[object, object] | None
_DETECTIONS = "The detector's output"
_TRUTH = "The ground truth"


@dataclass(eq=False)
class TruthFiles:
    """Ground truth that is read only once, however many detectors are joined to it."""

    given: object
    encoding: str | None
    columns: str | None
    _candidates: dict[int, SideFiles] = field(default_factory=dict)

    @cached_property
    def reader(self) -> GroupReader:
        return _reader(self.given, _TRUTH, self.encoding, self.columns)

    def candidates(self) -> Iterator[SideFiles]:
        """Yield the groups that may be the ground truth, the likeliest first. Each keeps what it has read."""
        for position, group in enumerate(truth_candidates(self.reader)):
            yield self._candidates.setdefault(position, _side_files(self.reader, group, is_truth=True))


def read_detection_data(
    detections: object,
    truth: object,
    options: DetectionOptions,
    images: str | os.PathLike[str] | None = None,
    names: Names = None,
    encoding: str | None = None,
) -> DetectionData:
    """Read both sides and join them. Each is a path, COCO's dict or list, a DataFrame, or a dict for each image.

    The ground truth may also be ``TruthFiles``.
    """
    if images is not None and not Path(images).is_dir():
        raise InputError(f"{images} is not a folder of images. Check the path.")
    given_images = {} if images is None else images_in(Path(images))
    numbered = _class_names(names, encoding)
    if arrays.is_per_image(detections):
        detected = LoadedGroup([arrays.of_images(_DETECTIONS, detections)], {})
    else:
        detections_reader = _reader(detections, _DETECTIONS, encoding, options.columns)
        detected = _side_files(detections_reader, detections_group(detections_reader), is_truth=False).read()
    detector = UnjoinedDetector(
        detections=detected, options=options, images=detected.images, given_images=given_images, given_names=numbered
    )

    if arrays.is_per_image(truth):
        _check_positions(detected, truth)
        return detector.join_to(LoadedGroup([arrays.of_images(_TRUTH, truth)], {})).data
    if not isinstance(truth, TruthFiles):
        truth = TruthFiles(truth, encoding, options.truth_columns)
    group, _, joined = best_truth(detector, truth.candidates())
    if group.split in ("test", "train"):
        name = truth.reader.project.name
        note = f"The detections are on the {quoted(group.split)} split of {name}, so that was read."
        return replace(joined.data, notes=(*joined.data.notes, note))
    return joined.data


def read_metadata(given: object, encoding: str | None = None) -> tuple[Table, Column]:
    """Return a table with a row for each image, from a path or a DataFrame, and its column that names the images."""
    if isinstance(given, str | os.PathLike):
        source = Source.of_path(Path(given))
    else:
        source = arrays.as_source("The metadata", given)
    return metadata_table(source, Limits.of_command(), encoding)


def read_sigmas(given: str | os.PathLike[str] | Sequence[float] | None) -> tuple[float, ...] | None:
    """Return the keypoints' σ, from a text file or from a list of numbers."""
    if given is None:
        return None
    if not isinstance(given, str | os.PathLike):
        return sigmas_of(" ".join(map(str, np.ravel(given).tolist())))
    source = Source.of_path(Path(given))
    return sigmas_of(utf8(source.name, source.data, None)[0].decode(), source.name)


def images_in(folder: Path) -> dict[str, StoredImage]:
    """Return the images in a folder, by their paths within it."""
    return {str(member.path): member.content for member in of_folder(folder) if IMAGE_FILE.search(member.path.name)}


def _class_names(names: Names, encoding: str | None) -> dict[str, str]:
    """Return the classes' names by their numbers, from a file, a list or a dict."""
    if isinstance(names, str | os.PathLike):
        return class_names(Member(PurePosixPath(Path(names).name), Path(names)), encoding)
    if names is None:
        return {}
    pairs = names.items() if isinstance(names, Mapping) else enumerate(names)
    numbered = {str(number): str(name) for number, name in pairs}
    if not all(number.lstrip("-").isdecimal() for number in numbered):
        raise InputError(
            f"The keys of names must be class numbers, as in {{0: 'cat'}}; got {listing(numbered, most=3)}."
        )
    return numbered


def _check_positions(detected: LoadedGroup, truth: Sequence[object]) -> None:
    """Refuse two sides that pair by position, but have different numbers of images."""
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


def _side_files(reader: GroupReader, group: Group, is_truth: bool) -> SideFiles:
    """Return a group under the name that the user gave, if it is all that there is; or else noting what is left."""
    project = reader.project
    paths = {member.path for member in group.members}
    others = [other.name for other in project.heap.groups if other.members[0].path not in paths]
    if not others:
        return SideFiles(reader, group, is_truth, name=project.name)
    note = f"Of the files in {project.name}, {quoted(group.name)} was read, and not {listing(others, most=3)}."
    return SideFiles(reader, group, is_truth, notes=(note,))
