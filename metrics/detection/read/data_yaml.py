"""YOLO's data.yaml, and other files of class names."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Protocol

import yaml

from ...core.errors import InputError
from ...image_store import IMAGE_FILE, stem
from ...tables.members import Member, of_folder
from ...tables.source import utf8

SPLITS = ("val", "test", "train")
"""In the order in which they are tried."""


def is_yaml(path: PurePosixPath | Path) -> bool:
    """Return whether a path has the suffix of YAML."""
    return path.suffix.lower() in (".yaml", ".yml")


def labels_folder(images: PurePosixPath) -> PurePosixPath:
    """Where YOLO keeps the labels of a folder of images: the last 'images' in its path becomes 'labels'."""
    return swapped(images, "images", "labels")


def swapped(folder: PurePosixPath, old: str, new: str) -> PurePosixPath:
    """Return the folder with the last part that is called ``old``, if any, called ``new`` instead."""
    parts = list(folder.parts)
    if old in parts:
        last = max(position for position, part in enumerate(parts) if part == old)
        parts[last] = new
    return PurePosixPath(*parts)


class Tree(Protocol):
    """The files that a path inside a data.yaml may lead to."""

    def under(self, folder: PurePosixPath) -> list[Member]:
        """The files in a folder, at any depth, each under its whole path."""

    def at(self, path: PurePosixPath) -> Member | None: ...


class Disk:
    """The user's own disk, for the command and Python."""

    def under(self, folder: PurePosixPath) -> list[Member]:
        return [member._replace(path=folder / member.path) for member in of_folder(Path(folder))]

    def at(self, path: PurePosixPath) -> Member | None:
        return Member(path, Path(path)) if os.path.isfile(path) else None


class UploadedFiles:
    """Only the files of an upload, a zip or a folder. A path is compared with their names, and is never opened."""

    def __init__(self, members: Sequence[Member]) -> None:
        self.members = {str(member.path): member for member in members}

    def under(self, folder: PurePosixPath) -> list[Member]:
        return [member for path, member in self.members.items() if path.startswith(f"{folder}/")]

    def at(self, path: PurePosixPath) -> Member | None:
        return self.members.get(str(path))


class YamlSplit(NamedTuple):
    """The files of one split that a data.yaml points at."""

    key: str
    labels: list[Member]
    images: list[Member]


class DataYaml:
    """A data.yaml, which is parsed when it is first needed."""

    def __init__(self, member: Member, encoding: str | None = None) -> None:
        self.member = member
        self.name = member.path.name
        self.encoding = encoding

    @cached_property
    def settings(self) -> dict[object, object]:
        try:
            settings = yaml.safe_load(utf8(self.name, self.member.read(), self.encoding)[0])
        except InputError:
            raise
        except (yaml.YAMLError, RecursionError, ValueError) as error:
            mark = getattr(error, "problem_mark", None)
            line = f", line {mark.line + 1}," if mark else ""
            raise InputError(f"{self.name}{line} is not valid YAML. Correct it.") from None
        return settings if isinstance(settings, dict) else {}

    @property
    def keypoint_shape(self) -> tuple[int, int] | None:
        shape = self.settings.get("kpt_shape")
        if isinstance(shape, list) and len(shape) == 2 and all(isinstance(count, int) for count in shape):
            return shape[0], shape[1]
        return None

    @property
    def class_names(self) -> dict[str, str]:
        """By number. There are none if it gives only 'nc', their count."""
        names = self.settings.get("names")
        if names is None and "nc" in self.settings:
            return {}
        if isinstance(names, list):
            names = dict(enumerate(names))
        if not isinstance(names, dict) or not all(isinstance(name, str | int | float) for name in names.values()):
            raise InputError(f"{self.name} has no list of classes under 'names'. Add one.")
        return {str(number): str(name) for number, name in names.items()}

    def entries(self, key: str) -> list[str]:
        """The folders of images, or the text files that list images, of one split."""
        value = self.settings.get(key)
        if value is None and key == "val":
            value = self.settings.get("valid") or self.settings.get("validation")
        if isinstance(value, dict):
            value = value.get("images") or value.get("img") or list(value.values())
        entries = value if isinstance(value, list) else [value]
        return [entry.replace("\\", "/") for entry in entries if isinstance(entry, str)]

    def splits(self, tree: Tree) -> Iterator[YamlSplit]:
        """Those whose labels are found. Each is looked for only when it is asked for."""
        for key in SPLITS:
            parts = [self._find(entry, tree) for entry in self.entries(key)]
            if parts and all(labels for labels, _ in parts):
                labels = {member.path: member for own, _ in parts for member in own}
                yield YamlSplit(key, list(labels.values()), [member for _, images in parts for member in images])

    def _places(self, entry: str) -> Iterator[PurePosixPath]:
        """Where a path may lead: first as Ultralytics reads it, and then as if the project had been moved."""
        here = self.member.path.parent
        root = str(self.settings.get("path") or "").replace("\\", "/")
        bases = [here]
        if root:
            bases += [here.parent / "datasets", here / "datasets", here.parent]
        places = [base / root / entry for base in bases]
        # Roboflow writes ../valid/images for a folder beside the file, and others leave the paths of another machine.
        parts = [part for part in PurePosixPath(entry).parts if part not in ("/", "..")]
        endings = [PurePosixPath(*parts[start:]) for start in range(len(parts))]
        endings = endings[:1] + [ending for ending in endings[1:] if str(ending) != "images"]  # which has every split
        places += [folder / ending for folder in (here / root, here) for ending in endings]
        yield from dict.fromkeys(PurePosixPath(posixpath.normpath(place)) for place in places)

    def _find(self, entry: str, tree: Tree) -> tuple[list[Member], list[Member]]:
        """One entry's labels and images."""
        for place in self._places(entry):
            listing = tree.at(place) if place.suffix.lower() == ".txt" else None
            if listing:
                labels, images = self._listed_in(listing, tree)
            else:
                labels, images = _in_folder(place, tree)
            if labels:
                return labels, images
        return [], []

    def _listed_in(self, listing: Member, tree: Tree) -> tuple[list[Member], list[Member]]:
        """The labels and images of a text file that has an image's path on each line."""
        labels = []
        images = []
        text = utf8(listing.path.name, listing.read(), self.encoding)[0].decode()
        for line in filter(IMAGE_FILE.search, map(str.strip, text.replace("\\", "/").split("\n"))):
            for image in (PurePosixPath(posixpath.normpath(listing.path.parent / line)), *self._places(line)):
                label = tree.at(labels_folder(image.parent) / f"{stem(image.name)}.txt")
                image_file = tree.at(image)
                if label:
                    labels.append(label)
                if image_file:
                    images.append(image_file)
                if label or image_file:
                    break
        return labels, images


def _in_folder(folder: PurePosixPath, tree: Tree) -> tuple[list[Member], list[Member]]:
    """Return the labels and the images of a folder of images. Without labels, the images are not looked for."""
    texts = [one for one in tree.under(labels_folder(folder)) if one.path.suffix == ".txt"]
    labels = [one for one in texts if one.path.name != "classes.txt"]
    if not labels:
        return [], []
    return labels, [one for one in tree.under(folder) if IMAGE_FILE.search(one.path.name)]


def class_names(member: Member, encoding: str | None) -> dict[str, str]:
    """Return class names by their numbers, from a data.yaml or from a file with a name on each line."""
    if is_yaml(member.path):
        return DataYaml(member, encoding).class_names
    text = utf8(member.path.name, member.read(), encoding)[0]
    names = [line.strip() for line in text.decode().rstrip().split("\n")]
    if "" in names:
        raise InputError(
            f"{member.path.name} has no name for the class {names.index('')}, counting from 0. Delete any empty line."
        )
    return {str(number): name for number, name in enumerate(names)}
