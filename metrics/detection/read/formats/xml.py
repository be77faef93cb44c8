"""PASCAL VOC's XML, with a file for each image, and CVAT's, with one for them all."""

import math
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from ....core.arrays import Array
from ....core.errors import InputError
from ....core.limits import MOST_PIXELS
from ....core.text import quoted
from ...annotations import ImageInfo, Readings, known_size
from ...polygons import rotated_corners
from ...written_shapes import Patch
from ..collector import Collector, ExtraShape, FilePlace, bounds
from .declaration import FileBatch, Format, Sample, TextFile

_DECLARED_ENCODING = re.compile(rb"<\?xml[^>]*?encoding=[\"']([\w-]++)")


def _documents(batch: FileBatch, root_tag: str) -> Iterator[tuple[TextFile, Element]]:
    for member in batch.members:
        # The parser knows no encoding of several bytes a character, such as GBK, so it is given text.
        declared = _DECLARED_ENCODING.match(member.start(200))
        is_special = declared is not None and not declared[1].lower().startswith(b"utf")
        encoding = declared[1].decode() if declared and is_special else None
        file = batch.decoded(member, encoding)
        try:
            root = fromstring(file.text.decode().lstrip())
        except DefusedXmlException:
            raise InputError(f"{file.name} declares XML entities, which are refused. Save it without them.") from None
        except (ParseError, ValueError, LookupError) as error:
            raise InputError(f"{file.name} is not valid XML: {error}. Save it again.") from None
        if root.tag != root_tag:
            raise InputError(f"{file.name} is neither PASCAL VOC's XML nor CVAT's. Export it as one of those.")
        yield file, root


def _number(text: str | None, place: object, what: str) -> float:
    try:
        return float(text or "")
    except ValueError:
        fault = f"is {quoted(text)}, which is not a number" if text else "is missing"
        raise InputError(f"{place}: {what} {fault}. Correct it.") from None


def _optional_number(text: str | None, place: object, what: str) -> float | None:
    return _number(text, place, what) if text and text.strip() else None


def _voc_shape(item: Element, place: FilePlace) -> tuple[list[float], ExtraShape | None] | None:
    """Return the corners of an upright box; or the bounds of roLabelImg's rotated one, with that; or None."""
    if item.find("robndbox") is not None:
        numbers = [_number(item.findtext(f"robndbox/{key}"), place, key) for key in ("cx", "cy", "w", "h", "angle")]
        cx, cy, width, height, angle = numbers
        corners = rotated_corners((cx - width / 2, cy - height / 2, width, height), angle, about=(cx, cy))
        return bounds(corners), ExtraShape(corners=corners, with_angle=numbers)
    if item.find("bndbox") is not None:
        corners = [_number(item.findtext(f"bndbox/{key}"), place, key) for key in ("xmin", "ymin", "xmax", "ymax")]
        return bounds(corners), None
    return None


def _read_voc(batch: FileBatch) -> Readings:
    collector = Collector(batch.name)
    for file, root in _documents(batch, "annotation"):
        image = file.image  # its own <filename> is often stale
        width, height = (_optional_number(root.findtext(f"size/{key}"), file.name, key) for key in ("width", "height"))
        collector.images[image] = ImageInfo(image, known_size(width, height))
        words = f"{file.name}, object"
        for number, item in enumerate(root.iterfind("object"), 1):
            place = FilePlace(words, number)
            shape = _voc_shape(item, place)
            if shape is None:
                collector.shapes_without_a_box += 1
                continue
            score = _optional_number(item.findtext("score") or item.findtext("confidence"), place, "score")
            is_difficult = (item.findtext("difficult") or "").strip().lower() in ("1", "true")
            box, extra = shape
            collector.add(place, image, item.findtext("name"), box, score=score, difficult=is_difficult, extra=extra)
    return [collector.annotations("xyxy", lists_every_image=True)]


def _cvat_bitmap(runs: str, width: int, height: int) -> Array:
    """Return the bitmap of one of CVAT's masks, whose runs go along the rows of its box."""
    counts = [int(count) for count in runs.split(",")]
    if not 0 < sum(counts) == width * height <= MOST_PIXELS or min(counts) < 0:
        raise ValueError
    return np.repeat(np.arange(len(counts), dtype=np.uint8) % 2, counts).reshape(height, width)


def _cvat_shape(shape: Element, place: FilePlace) -> tuple[list[float], ExtraShape | None]:
    """Return points whose bounds are the shape's box, and its mask or rotated box. One without area has none."""

    def numbers(*keys: str) -> list[float]:
        return [_number(shape.get(key), place, key) for key in keys]

    if shape.tag == "polygon":
        vertices = [_number(value, place, "points") for value in re.split("[,;]", shape.get("points", ""))]
        return vertices, ExtraShape.polygon(vertices)
    if shape.tag == "mask":
        left, top, width, height = numbers("left", "top", "width", "height")
        runs = shape.get("rle", "")
        patch = Patch(left, top, lambda: _cvat_bitmap(runs, int(width), int(height)))
        return [left, top, left + width, top + height], ExtraShape(outline=patch)
    if shape.tag != "box":
        return [], None
    left, top, right, bottom = numbers("xtl", "ytl", "xbr", "ybr")
    degrees = _number(shape.get("rotation", "0"), place, "rotation")
    if not degrees:
        return [left, top, right, bottom], None
    centre = ((left + right) / 2, (top + bottom) / 2)
    corners = rotated_corners((left, top, right - left, bottom - top), math.radians(degrees), about=centre)
    return corners, ExtraShape(corners=corners)


def _add_cvat_shape(collector: Collector, place: FilePlace, image: str, label: str | None, shape: Element) -> None:
    points, extra = _cvat_shape(shape, place)
    if len(points) >= 4:
        collector.add(place, image, label, bounds(points), extra=extra)
    elif shape.tag not in ("tag", "attribute"):
        collector.shapes_without_a_box += 1


def _add_cvat_images(collector: Collector, file: str, root: Element) -> None:
    frames = root.findall("image")
    # In a project, each subset or task can have an image of the same name.
    has_namesakes = len({frame.get("name") for frame in frames}) < len(frames)
    for frame in frames:
        image = frame.get("name", "")
        if has_namesakes:
            image = f"{frame.get('subset', 'default')}/task {frame.get('task_id', '')}/{image}"
        words = f"{file}, image {quoted(image)}"
        width, height = (_optional_number(frame.get(key), words, key) for key in ("width", "height"))
        collector.images[image] = ImageInfo(image, known_size(width, height))
        for number, shape in enumerate(frame, 1):
            _add_cvat_shape(collector, FilePlace(f"{words}, shape", number), image, shape.get("label"), shape)


def _add_cvat_tracks(collector: Collector, file: str, root: Element) -> None:
    """A video's frames have no names. They get those under which CVAT exports them as images."""
    width, height = (
        _optional_number(root.findtext(f".//original_size/{key}"), file, key) for key in ("width", "height")
    )
    for track in root.iterfind("track"):
        words = f"{file}, track {quoted(track.get('id'))}, shape"
        for number, shape in enumerate(track, 1):
            place = FilePlace(words, number)
            if shape.tag == "attribute" or shape.get("outside") == "1":
                continue
            image = f"frame_{_number(shape.get('frame'), place, 'frame'):06.0f}"
            if "task_id" in track.attrib:
                image = f"{track.get('subset', 'default')}/task {track.get('task_id')}/{image}"
            collector.images[image] = ImageInfo(image, known_size(width, height))
            _add_cvat_shape(collector, place, image, track.get("label"), shape)


def _read_cvat(batch: FileBatch) -> Readings:
    ((file, root),) = _documents(batch, "annotations")
    collector = Collector(batch.name)
    _add_cvat_images(collector, file.name, root)
    _add_cvat_tracks(collector, file.name, root)
    return [collector.annotations("xyxy", lists_every_image=root.find("track") is None)]


def _is_xml(sample: Sample) -> bool:
    return bool(re.match(rb"\s*+<", sample.text)) or sample.name.lower().endswith(".xml")


def _is_cvat(sample: Sample) -> bool:
    return _is_xml(sample) and bool(re.search(rb"<annotations[\s>]", sample.text[:1000]))


CVAT = Format("CVAT", _is_cvat, _read_cvat)
VOC = Format("VOC", _is_xml, _read_voc, many_files=True)
