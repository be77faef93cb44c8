"""What annotation tools save: VOC's and CVAT's XML, and LabelMe's JSON."""

import codecs
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, ParseError

import msgspec
import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from ...album import Stored
from ...core.errors import InputError, counted, quoted
from ...core.pace import checkpoint
from .coco import decoded
from .listed import NOT_SCORED, Entry, Listed, Picture, of_entries, picture


@dataclass
class _Gathered:
    entries: list[Entry] = field(default_factory=list)
    pictures: dict[str, Picture] = field(default_factory=dict)
    other_shapes: int = 0

    def add(self, place: str, image: str, label: str | None, corners: Sequence[float], difficult: bool = False) -> None:
        if not (label := (label or "").strip()):
            raise InputError(f"{place} has no class. Give it one, or delete it.")
        low, high = np.sort(np.reshape(corners, (-1, 2)), axis=0)[[0, -1]]
        self.entries.append(Entry(place, image, label, [*low, *high], difficult))

    def listed(self, name: str) -> Listed:
        if self.other_shapes and not self.entries:
            raise InputError(f"{name} has no upright boxes. {NOT_SCORED} Export it with boxes.")
        note = f"{NOT_SCORED} That leaves out {counted(self.other_shapes, 'shape')} of {name}."
        notes = (note,) if self.other_shapes else ()
        return replace(of_entries(name, self.entries), pictures=self.pictures, complete=True, notes=notes)


def _number(text: str | None, place: str, what: str) -> float:
    try:
        return float(text or "")
    except ValueError:
        found = f"is {quoted(text)}, which is not a number" if text else "is missing"
        raise InputError(f"{place}: {what} {found}. Correct it.") from None


def read_xml(name: str, files: Iterable[tuple[str, bytes]]) -> Listed:
    gathered = _Gathered()
    for file, data in files:
        checkpoint()
        try:
            root = fromstring(data)
        except DefusedXmlException:
            raise InputError(f"{file} declares XML entities, which are refused. Save it without them.") from None
        except (ParseError, ValueError, LookupError) as error:
            raise InputError(f"{file} is not valid XML: {error}. Save it again.") from None
        if root.tag not in ("annotation", "annotations") or root.find("track") is not None:
            raise InputError(f"{file} is neither PASCAL VOC's XML nor CVAT's for images. Export it as one of those.")
        (_voc if root.tag == "annotation" else _cvat)(file, root, gathered)
    return gathered.listed(name)


def _voc(file: str, root: Element, gathered: _Gathered) -> None:
    image = PurePosixPath(file).stem  # its own <filename> is often stale
    size = (_number((root.findtext(f"size/{side}") or "").strip() or "0", file, side) for side in ("width", "height"))
    gathered.pictures[image] = picture(image, *size)
    for number, item in enumerate(root.iterfind("object"), 1):
        if item.find("bndbox") is None:
            gathered.other_shapes += 1
            continue
        place = f"{file}, object {number}"
        corners = [_number(item.findtext(f"bndbox/{key}"), place, key) for key in ("xmin", "ymin", "xmax", "ymax")]
        difficult = (item.findtext("difficult") or "").strip().lower() in ("1", "true")
        gathered.add(place, image, item.findtext("name"), corners, difficult)


def _cvat(file: str, root: Element, gathered: _Gathered) -> None:
    for frame in root.iterfind("image"):
        image = frame.get("name", "")
        size = (_number(frame.get(side, "0"), f"{file}, image {quoted(image)}", side) for side in ("width", "height"))
        gathered.pictures[image] = picture(image, *size)
        for number, item in enumerate(frame, 1):
            place = f"{file}, image {quoted(image)}, shape {number}"
            if item.tag == "box" and not _number(item.get("rotation", "0"), place, "rotation"):
                corners = [_number(item.get(key), place, key) for key in ("xtl", "ytl", "xbr", "ybr")]
                gathered.add(place, image, item.get("label"), corners)
            elif item.tag != "tag":
                gathered.other_shapes += 1


class _Shape(msgspec.Struct):
    label: str
    points: list[tuple[float, float]]
    shape_type: str | None = None


class _Sheet(msgspec.Struct, rename="camel"):
    shapes: list[_Shape]
    image_width: float | None = None
    image_height: float | None = None


def read_labelme(name: str, files: Iterable[tuple[str, bytes]]) -> Listed:
    gathered = _Gathered()
    for file, text in files:
        checkpoint()
        sheet, image = decoded(file, text, _Sheet), PurePosixPath(file).stem
        gathered.pictures[image] = picture(image, sheet.image_width, sheet.image_height)
        for number, shape in enumerate(sheet.shapes, 1):
            if shape.shape_type == "rectangle" and len(shape.points) > 1:
                gathered.add(f"{file}, shape {number}", image, shape.label, np.ravel(shape.points).tolist())
            else:
                gathered.other_shapes += 1
    return gathered.listed(name)


class _Embedded(msgspec.Struct, rename="camel"):
    image_data: bytes = b""


def labelme_pictures(files: Iterable[tuple[str, Callable[[], bytes]]]) -> dict[str, Stored]:
    """Those that LabelMe saved inside its files. Each is taken out only when it is needed."""

    def picture_in(read: Callable[[], bytes]) -> bytes:
        return msgspec.json.decode(read().removeprefix(codecs.BOM_UTF8), type=_Embedded).image_data

    holding = ((file, read) for file, read in files if re.search(rb'"imageData"\s*+:\s*+"[^"]', read()))
    return {PurePosixPath(file).stem: partial(picture_in, read) for file, read in holding}
