"""From whatever a user gives, to the readings of each side, and so to boxes."""

import io
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
import narwhals as nw
import numpy as np
import polars as pl

from ...core.arrays import as_array
from ...core.errors import InputError, Option, counted, listing
from ...core.limits import Limits
from ...tables import forms
from ...tables.source import Source, is_package, unpack, utf8, zip_names
from ..boxes import Boxes
from . import tree
from .annotations import read_labelme, read_xml
from .coco import read_coco
from .join import join
from .listed import Listed, Options, Picture, Size
from .table import read_table
from .text import read_text


class _Reader:
    """One side. Along the way it finds the pictures that came with it."""

    def __init__(self, is_truth: bool, options: Options, limits: Limits) -> None:
        self.is_truth, self.options, self.limits = is_truth, options, limits
        self.measurers: dict[str, Callable[[], Size]] = {}
        self.notes: list[str] = []

    def readings(self, given: object) -> list[Listed]:
        found = self._path(Path(given)) if isinstance(given, str | os.PathLike) else self._value(given)
        self.limits.check("rows", len(found[0].image), found[0].name)
        if layout := self.options.truth_boxes if self.is_truth else self.options.boxes:
            found = [one for one in found if one.layout == layout] or [replace(found[0], layout=layout)]
            found = [replace(one, guess=one.guess if len(found) > 1 else "") for one in found]
        return [replace(one, notes=(*dict.fromkeys(self.notes), *one.notes)) for one in found]

    def _value(self, given: Any) -> list[Listed]:
        name = "The truth" if self.is_truth else "The detector's output"
        if isinstance(frame := nw.from_native(given, eager_only=True, pass_through=True), nw.DataFrame):
            frame.write_parquet(buffer := io.BytesIO())
            return self._file(Source(name, buffer.getvalue()))
        if (
            isinstance(given, list | tuple)
            and given
            and all(isinstance(one, Mapping) and "boxes" in one for one in given)
        ):
            return [_of_pictures(name, given)]
        try:
            if isinstance(given, dict | list):
                return self._file(Source(name, msgspec.json.encode(given, enc_hook=lambda array: array.tolist())))
        except (TypeError, AttributeError):
            pass
        raise InputError(f"{name} must be a path, COCO's dict or list, a DataFrame, or a dict for each picture.")

    def _path(self, path: Path) -> list[Listed]:
        if path.is_dir():
            path = Path(os.path.abspath(path))
            labels = path.name == "labels" or path.parent.name == "labels"
            images = path.with_name("images") if path.name == "labels" else path.parent.parent / "images" / path.name
            self.measurers = tree.measurers(tree.of_folder(images)) if labels and self.is_truth else {}
            above = [folder / file for folder in path.parents[:2] for file in tree.NAMES_FILES if self.is_truth]
            nearby = [tree.Member(PurePosixPath(file.name), file) for file in above if file.is_file()]
            return self._members(path.name, tree.of_folder(path), nearby)
        source = Source.of_path(path)
        if path.suffix.lower() in (".yaml", ".yml"):
            settings = tree.Member(PurePosixPath(path.name), source.data)
            members = [m for m in tree.of_folder(path.parent) if m.path.name not in tree.NAMES_FILES]
            return self._members(path.name, members, [settings], tree.validation_split(settings))
        if source.data.startswith(b"PK\x03\x04") and not is_package(zip_names(source.name, source.data)):
            return self._members(source.name, tree.of_zip(source, self.limits), [])
        return self._file(source)

    def _texts(self, members: Sequence[tree.Member]) -> Iterator[tuple[str, bytes]]:
        for member in members:
            yield member.path.name, self._text(member.path.name, member.read())

    def _text(self, name: str, data: bytes) -> bytes:
        text, notes = utf8(name, data, self.options.encoding) if data else (data, ())
        self.notes = self.notes or list(notes)
        return text

    def _members(
        self, name: str, members: list[tree.Member], nearby: list[tree.Member], split: str = ""
    ) -> list[Listed]:
        files, notes = tree.holding_boxes(name, members, split)
        suffix, folder = files[0].path.suffix.lower(), files[0].path.parent
        self.measurers |= tree.measurers(tree.pictures_beside(members, folder))
        if suffix == ".xml":
            found = [read_xml(name, ((member.path.name, member.read()) for member in files))]
        elif suffix == ".json" and b'"shapes"' in files[0].read():
            found = [read_labelme(name, self._texts(files))]
        elif suffix == ".txt":
            within = [m for m in members if m.path.name in tree.NAMES_FILES and folder.is_relative_to(m.path.parent)]
            nearest = [*sorted(within, key=lambda member: -len(member.path.parts)), *nearby]
            found = self._with_context(read_text(name, self._texts(files), self.is_truth), nearest)
        elif len(files) == 1:
            found = self._file(Source(files[0].path.name, files[0].read()))
        else:
            raise InputError(f"{name} has several files of boxes: {listing(m.path for m in files)}. Give just one.")
        self.notes += notes
        return found

    def _with_context(self, found: list[Listed], names_files: list[tree.Member]) -> list[Listed]:
        """YOLO's text says nothing of its classes' names, or of pictures without objects."""
        numbered = found[0].label.str.contains(r"^\d+(\.0*)?$").all()
        names = tree.class_names(names_files[0], self.options.encoding) if names_files and numbered else {}
        pictures = dict.fromkeys(self.measurers, Picture()) | found[0].pictures
        return [replace(one, names=names, pictures=pictures, complete=bool(self.measurers)) for one in found]

    def _file(self, source: Source) -> list[Listed]:
        name, data = source.name, unpack(source, self.limits)
        if re.match(rb"(\xef\xbb\xbf)?\s*+<|\xff\xfe<\0", data):
            return [read_xml(name, [(name, data)])]
        if not re.match(rb"PK|PAR1|ARROW1|FEA1|\xd0\xcf", data):
            is_json = re.match(rb"\s*+[\[{][^\0]", data) and not self.options.encoding  # which is UTF-8 by definition
            text = data if is_json else self._text(name, data)
            is_lines = re.match(rb"\s*+\{[^\n]*+\n\s*+\{", text[:100_000]) and b'"annotations"' not in text
            if re.match(rb"\s*+\{", text) and not is_lines and (b'"annotations"' in text or b'"shapes"' in text):
                return [read_coco(name, text) if b'"annotations"' in text else read_labelme(name, [(name, text)])]
            if re.match(rb"\s*+\[", text) and (b'"category_id"' in text[:100_000] or b"{" not in text):
                return [read_coco(name, text)]
            if name.endswith(".txt") and re.match(rb"[^\n{]{0,200}[\s,;][-+.\d]++[\s,;]++[-+.\d]", text):  # no header
                return read_text(name, [(name, text)], self.is_truth)
        return read_table(forms.read_table(source, self.limits, encoding=self.options.encoding), self.is_truth)


def _of_pictures(name: str, pictures: Sequence[Mapping[str, Any]]) -> Listed:
    """As torchmetrics takes them. A picture is known by its position."""
    given = [key for key in ("boxes", "labels", "scores", "area", "iscrowd") if key in pictures[0] or key == "labels"]
    columns: dict[str, list[Any]] = {key: [] for key in given}
    for index, picture in enumerate(pictures):
        for key in given:
            values = as_array(picture.get(key, []), f"{name}[{index}][{key!r}]")
            count = len(columns["boxes"][index]) if key != "boxes" else len(values) if values.ndim else -1
            shape = (count, 4) if key == "boxes" else (count,)
            if (values.shape != shape and (values.size or count)) or (
                key != "labels" and values.dtype.kind not in "biuf"
            ):
                each = "four numbers" if key == "boxes" else "one value"
                raise InputError(f"{name}[{index}][{key!r}] must hold {each} for each box.")
            columns[key].append(values.reshape(shape))
    whole = {key: np.concatenate([part for part in parts if len(part)] or parts) for key, parts in columns.items()}
    image = np.repeat(np.arange(len(pictures)), list(map(len, columns["boxes"])))
    score, area, crowd = (whole[key].astype(float) if key in whole else None for key in ("scores", "area", "iscrowd"))
    return Listed(
        name,
        pl.Series(image).cast(pl.String),
        pl.Series(whole["labels"].astype(str), dtype=pl.String),
        whole["boxes"].astype(float).T,
        "xyxy",
        lambda row: f"{name}[{image[row]}], box {row - np.searchsorted(image, image[row])}",
        score,
        area,
        None if crowd is None else crowd != 0,
        pictures={str(index): Picture() for index in range(len(pictures))},
        complete=True,
        has_ids=True,
    )


def read_boxes(detections: object, truth: object, options: Options) -> Boxes:
    ours, theirs = (_Reader(is_truth, options, Limits.of_command()) for is_truth in (False, True))
    found, true = ours.readings(detections), theirs.readings(truth)[0]
    if found[0].score is None and len(found[0].image):
        swapped = f" {true.name} has scores: are the two given the wrong way round?" if true.score is not None else ""
        cure = "Ultralytics saves them with save_conf=True." if found[0].fractions else "Give each one's confidence."
        raise InputError(f"{found[0].name} has no scores, and AP needs them to rank the boxes. {cure}{swapped}")
    if (
        isinstance(truth, list | tuple)
        and found[0].complete
        and true.complete
        and len(found[0].pictures) != len(true.pictures)
    ):
        raise InputError(
            f"{found[0].name} has {counted(len(found[0].pictures), 'picture')}, but the truth has "
            f"{len(true.pictures):,}. They pair by position, so give an entry for every picture."
        )
    if options.images is not None and not options.images.is_dir():
        raise InputError(f"{options.images} is not a folder of pictures. Check the path.")
    given = {} if options.images is None else tree.measurers(tree.of_folder(options.images))
    if isinstance(names := options.names, Path):
        numbered = tree.class_names(tree.Member(PurePosixPath(names.name), names), options.encoding)
    else:
        numbered = {str(number): str(name) for number, name in enumerate([] if names is None else names)}
    return join(found, true.checked(Option.TRUTH_BOXES), options, ours.measurers | theirs.measurers | given, numbered)
