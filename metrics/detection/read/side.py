"""One side's file, folder or zip, to every reading that it allows."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ...album import Stored, stem
from ...core.errors import InputError, listing
from ...core.limits import Limits
from ...tables import forms
from ...tables.members import Member, is_archive, of_folder, of_zip
from ...tables.source import Source, unpack, utf8
from . import tree
from .annotations import labelme_pictures, read_labelme, read_xml
from .coco import read_coco
from .listed import Listed, Picture
from .table import read_table
from .text import read_text


class Reader:
    """One side. Along the way it finds the pictures that came with it."""

    def __init__(self, is_truth: bool, limits: Limits, encoding: str | None) -> None:
        self.is_truth, self.limits, self.encoding = is_truth, limits, encoding
        self.pictures: dict[str, Stored] = {}
        self.notes: list[str] = []

    def finished(self, found: list[Listed]) -> list[Listed]:
        self.limits.check("rows", len(found[0].image), found[0].name)
        return [replace(one, notes=(*dict.fromkeys(self.notes), *one.notes)) for one in found]

    def path(self, path: Path) -> list[Listed]:
        if path.is_dir():
            path = Path(os.path.abspath(path))
            labels = path.name == "labels" or path.parent.name == "labels"
            images = path.with_name("images") if path.name == "labels" else path.parent.parent / "images" / path.name
            self.pictures = tree.pictures(of_folder(images)) if labels and self.is_truth else {}
            above = [folder / file for folder in path.parents[:2] for file in tree.NAMES_FILES if self.is_truth]
            nearby = [Member(PurePosixPath(file.name), file) for file in above if file.is_file()]
            return self.members(path.name, of_folder(path), nearby)
        source = Source.of_path(path)
        if path.suffix.lower() in (".yaml", ".yml"):
            settings = Member(PurePosixPath(path.name), source.data)
            members = [m for m in of_folder(path.parent) if m.path.name not in tree.NAMES_FILES]
            return self.members(path.name, members, [settings], tree.validation_split(settings))
        if is_archive(source):
            return self.members(source.name, of_zip(source, self.limits), [])
        return self.file(source)

    def _texts(self, members: Sequence[Member]) -> Iterator[tuple[str, bytes]]:
        for member in members:
            yield member.path.name, self._text(member.path.name, member.read())

    def _text(self, name: str, data: bytes) -> bytes:
        text, notes = utf8(name, data, self.encoding) if data else (data, ())
        self.notes = self.notes or list(notes)
        return text

    def members(self, name: str, members: list[Member], nearby: list[Member], split: str = "") -> list[Listed]:
        files, notes = tree.holding_boxes(name, members, split)
        suffix, folder = files[0].path.suffix.lower(), files[0].path.parent
        self.pictures |= tree.pictures(tree.pictures_beside(members, folder))
        if suffix == ".xml":
            found = [read_xml(name, ((member.path.name, member.read()) for member in files))]
        elif suffix == ".json" and b'"shapes"' in files[0].read():
            found = [read_labelme(name, self._texts(files))]
            self.pictures |= labelme_pictures((member.path.name, member.read) for member in files)
        elif suffix == ".txt":
            within = [m for m in members if m.path.name in tree.NAMES_FILES and folder.is_relative_to(m.path.parent)]
            nearest = [*sorted(within, key=lambda member: -len(member.path.parts)), *nearby]
            found = self._with_context(read_text(name, self._texts(files), self.is_truth), nearest)
        elif len(files) == 1:
            found = self.file(Source(files[0].path.name, files[0].read()))
        else:
            raise InputError(f"{name} has several files of boxes: {listing(m.path for m in files)}. Give just one.")
        self.notes += notes
        return found

    def _with_context(self, found: list[Listed], names_files: list[Member]) -> list[Listed]:
        """YOLO's text says nothing of its classes' names, or of pictures without objects."""
        numbered = found[0].label.str.contains(r"^\d+(\.0*)?$").all()
        names = tree.class_names(names_files[0], self.encoding) if names_files and numbered else {}
        pictures = dict.fromkeys(map(stem, self.pictures), Picture()) | found[0].pictures
        return [replace(one, names=names, pictures=pictures, complete=bool(self.pictures)) for one in found]

    def file(self, source: Source) -> list[Listed]:
        name, data = source.name, unpack(source, self.limits)
        if re.match(rb"(\xef\xbb\xbf)?\s*+<|\xff\xfe<\0", data):
            return [read_xml(name, [(name, data)])]
        if not re.match(rb"PK|PAR1|ARROW1|FEA1|\xd0\xcf", data):
            is_json = re.match(rb"\s*+[\[{][^\0]", data) and not self.encoding  # which is UTF-8 by definition
            text = data if is_json else self._text(name, data)
            is_lines = re.match(rb"\s*+\{[^\n]*+\n\s*+\{", text[:100_000]) and b'"annotations"' not in text
            if re.match(rb"\s*+\{", text) and not is_lines and (b'"annotations"' in text or b'"shapes"' in text):
                if b'"annotations"' in text:
                    return [read_coco(name, text)]
                self.pictures |= labelme_pictures([(name, lambda: text)])
                return [read_labelme(name, [(name, text)])]
            if re.match(rb"\s*+\[", text) and (b'"category_id"' in text[:100_000] or b"{" not in text):
                return [read_coco(name, text)]
            if name.endswith(".txt") and re.match(rb"[^\n{]{0,200}[\s,;][-+.\d]++[\s,;]++[-+.\d]", text):  # no header
                return read_text(name, [(name, text)], self.is_truth)
        return read_table(forms.read_table(source, self.limits, encoding=self.encoding), self.is_truth)
