"""COCO's annotations and results, which Ultralytics' predictions.json follows."""

import math
import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any, TypeVar

import msgspec
import numpy as np
import polars as pl

from ....core.arrays import Array
from ....core.cancellation import checkpoint
from ....core.errors import InputError
from ....core.text import counted, listing
from ...annotations import Federation, ImageInfo, RawAnnotations, Readings, known_size, unless_all_nan
from ...box_formats import are_fractions
from . import coco_shapes, uniform_json
from .declaration import FileBatch, Format, Sample
from .json_text import decode, is_json_lines

_BLOCK = 1 << 16
"""Bytes of results that are decoded at once."""
_BETWEEN_RESULTS = re.compile(rb"\}\s*+,\s*+\{")


# With gc=False, these cost the garbage collector nothing. Half a million tuples would keep it busy.
class _Box(msgspec.Struct, array_like=True, forbid_unknown_fields=True, frozen=True, gc=False):
    left: float
    top: float
    width: float
    height: float


class _Result(msgspec.Struct, gc=False):
    image_id: int | str
    category_id: int | str
    bbox: _Box
    score: float | None = None


class _NamedResult(_Result, gc=False):
    """Ultralytics adds the image's name, and SAHI the class's."""

    file_name: str | None = None
    category_name: str | None = None


class _BoxIfAny(_Box, frozen=True, gc=False):
    left: float = math.nan
    top: float = math.nan
    width: float = math.nan
    height: float = math.nan


_NO_BOX = _BoxIfAny()
_NULL = msgspec.Raw(b"null")


class _ShapedResult(_NamedResult, gc=False):
    """One that may have other shapes, and then needs no box."""

    bbox: _BoxIfAny = _NO_BOX
    segmentation: msgspec.Raw = _NULL
    keypoints: msgspec.Raw = _NULL
    poly: msgspec.Raw = _NULL
    rbox: msgspec.Raw = _NULL


class _Annotation(_ShapedResult, gc=False):
    id: int | str | None = None
    area: float | None = None
    iscrowd: int | bool | None = None
    difficult: int | bool | None = None
    ignore: int | bool | None = None


class _Image(msgspec.Struct):
    id: int | str
    file_name: str | None = None
    width: float | None = None
    height: float | None = None
    coco_url: str | None = None
    """LVIS gives this in place of a file name."""
    neg_category_ids: list[int | str] | None = None
    not_exhaustive_category_ids: list[int | str] | None = None


class _Category(msgspec.Struct):
    id: int | str
    name: str | int | None = None
    frequency: object = None
    keypoints: object = None
    skeleton: object = None


class _DataSet(msgspec.Struct):
    annotations: list[_Annotation]
    images: list[_Image] = []
    categories: list[_Category] = []


class _ImageRecords(msgspec.Struct):
    images: list[dict[str, object]] = []


_USUAL_FIELDS = {*_Image.__struct_fields__, "license", "flickr_url", "date_captured", "url", "path"}
"""Those of an image that tools write by themselves."""

Result = TypeVar("Result", bound=_Result)


def _ids(ids: list[Any]) -> Array | list[str]:
    """Return the ids as integers if they all are, which become text far more quickly at the end than one at a time."""
    try:
        return np.frombuffer(array("q", ids), np.int64)  # unlike NumPy, an array refuses the text "007"
    except (TypeError, OverflowError):
        return list(map(str, ids))


def _as_text(blocks: list[Array | list[str]]) -> pl.Series:
    """Return the blocks of ``_ids`` as one column of text."""
    if any(isinstance(block, list) for block in blocks):
        return pl.concat([pl.Series(block).cast(pl.String) for block in blocks], rechunk=True)
    ids = np.concatenate(blocks)
    if len(ids) and ids.min() >= 0 and ids.max() < len(ids):  # then it is less work to write every number once
        return pl.int_range(int(ids.max()) + 1, eager=True).cast(pl.String).gather(ids)
    return pl.Series(ids).cast(pl.String)


def _floats(values: list[Any]) -> Array:
    """Return the numbers as an array, with NaN for None."""
    try:
        return np.frombuffer(array("d", values))
    except TypeError:
        return np.array(values, float)


def _box_array(boxes: list[_Box]) -> Array:
    """Return the boxes as (4, n), without a loop in Python.

    MessagePack writes each box as one marker byte and four floats, each of which is a marker byte and eight big-endian
    bytes. So every float lies a fixed number of bytes after the last, and NumPy can read them where they are::

        list's header | box, float, LEFT, float, TOP, float, WIDTH, float, HEIGHT | box, float, LEFT, ...
        1 to 5 bytes    1    1      8     1      8    1      8      1      8

    The slow twin is ``np.array([[box.left, box.top, box.width, box.height] for box in boxes]).T``.
    """
    packed = msgspec.msgpack.encode(boxes)
    float_bytes = 1 + 8
    box_bytes = 1 + 4 * float_bytes
    header_bytes = len(packed) - box_bytes * len(boxes)
    first_left = header_bytes + 2  # after the box's marker and the float's
    return np.ndarray((4, len(boxes)), ">f8", buffer=packed, offset=first_left, strides=(float_bytes, box_bytes))


class _Columns:
    """What results and annotations have in common, gathered a block at a time."""

    def __init__(self) -> None:
        self.boxes = [np.empty((4, 0))]
        self.scores = [np.empty(0)]
        self.images = [_ids([])]
        self.labels = [_ids([])]

    def add(self, block: Sequence[_Result]) -> None:
        checkpoint()
        if block:
            self.boxes.append(_box_array([row.bbox for row in block]))
            self.scores.append(_floats([row.score for row in block]))
            self.images.append(_ids([row.image_id for row in block]))
            self.labels.append(_ids([row.category_id for row in block]))

    def add_fields(self, fields: dict[str, Array]) -> None:
        """Add what ``uniform_json`` has read."""
        (scores,) = fields["score"]
        self.boxes.append(fields.get("bbox", np.broadcast_to(np.nan, (4, len(scores)))))
        self.scores.append(scores)
        self.images.append(fields["image_id"][0])
        self.labels.append(fields["category_id"][0])

    def annotations(self, name: str, within: str = "") -> RawAnnotations:
        score = np.concatenate(self.scores)
        numbers = np.concatenate(self.boxes, axis=1, out=np.empty((4, len(score))))
        fractions = are_fractions(numbers)
        guess = f"The boxes of {name} were read as fractions of the image." if fractions else ""
        return RawAnnotations(
            name=name,
            image=_as_text(self.images),
            label=_as_text(self.labels),
            numbers=numbers,
            box_format="xywh",
            where=lambda row: f"{name}, entry {row + 1:,}{within}",
            score=unless_all_nan(score),
            fractions=fractions,
            has_image_ids=True,
            guess=guess,
        )


def _blocks(name: str, text: bytes, form: type[Result]) -> Iterator[list[Result]]:
    """A list of results a block at a time, which saves most of the memory.

    The text is cut at "}, {". A cut inside a string or an inner list never leaves valid JSON, so it cannot pass unseen.
    """
    list_of_results = list[form]  # type: ignore[valid-type]
    start = text.index(b"[") + 1
    done = 0
    while True:
        cut = _BETWEEN_RESULTS.search(text, start + _BLOCK)
        if cut:
            part = b"[%s]" % text[start : cut.start() + 1]
        else:
            part = b"[" + text[start:]
        try:
            block = msgspec.json.decode(part, type=list_of_results, strict=False)
        except (ValueError, RecursionError):  # the whole file tells a bad cut from a fault, and where that is
            yield decode(name, text, list_of_results)[done:]
            return
        yield block
        if cut is None:
            return
        start = cut.end() - 1
        done += len(block)


def _uniform_results(name: str, text: bytes) -> RawAnnotations | None:
    """Read results that are all alike and hold nothing but ids, a score, and a box or keypoints. Most files are so."""
    fields = uniform_json.read_fields(text, whole=("image_id", "category_id")) or {}
    widths = {key: len(numbers) for key, numbers in fields.items()}
    box_numbers = widths.pop("bbox", None)
    keypoint_numbers = widths.pop("keypoints", 0)
    if widths != {"image_id": 1, "category_id": 1, "score": 1}:
        return None
    if box_numbers not in (4, None) or keypoint_numbers % 3 or not (box_numbers or keypoint_numbers):
        return None
    columns = _Columns()
    columns.add_fields(fields)
    annotations = columns.annotations(name)
    return coco_shapes.with_poses(annotations, fields["keypoints"]) if keypoint_numbers else annotations


def _read_results(batch: FileBatch) -> Readings:
    """Read a list of results. Names of files and classes are used only if every result has one."""
    (file,) = batch.files()
    uniform = _uniform_results(batch.name, file.text)
    if uniform is not None:
        return [uniform]
    columns = _Columns()
    start = file.text[:100_000]
    texts: dict[str, list[msgspec.Raw]] = {key: [] for key in coco_shapes.KEYS if f'"{key}"'.encode() in start}
    if not texts and not re.search(rb'"(file|category)_name"', start):
        for block in _blocks(batch.name, file.text, _Result):
            columns.add(block)
        return [columns.annotations(batch.name)]
    files: list[str | None] = []
    classes: list[str | None] = []
    form = _ShapedResult if texts else _NamedResult
    for named in _blocks(batch.name, file.text, form):
        for key, column in texts.items():
            column += map(attrgetter(key), named)
        columns.add(named)
        files += [row.file_name for row in named]
        classes += [row.category_name for row in named]
    annotations = columns.annotations(batch.name)
    if texts:
        annotations = coco_shapes.with_shapes(annotations, texts, coco_shapes.Skeleton())
    if all(files):
        image = pl.Series(files, dtype=pl.String)
        pairs = pl.DataFrame({"file": image, "id": annotations.image}).unique("file", maintain_order=True)
        images = {name: ImageInfo(name, id=image_id) for name, image_id in pairs.iter_rows()}
        annotations = replace(annotations, image=image, images=images)
    if all(classes):
        annotations = annotations.with_class_names(pl.Series(classes, dtype=pl.String))
    return [annotations]


def _own_fields(record: dict[str, object]) -> tuple[tuple[str, str], ...]:
    """Return the fields that the user has added to an image, where they hold one value each."""
    if record.keys() <= _USUAL_FIELDS:
        return ()
    return tuple(
        (key, str(value))
        for key, value in record.items()
        if key not in _USUAL_FIELDS and isinstance(value, str | int | float)
    )


def _read_data_set(batch: FileBatch) -> Readings:
    """Read a data set's annotations, with its images and categories."""
    (file,) = batch.files()
    name = batch.name
    data_set = decode(name, file.text, _DataSet)
    rows = data_set.annotations
    images = {}
    for image, record in zip(data_set.images, decode(name, file.text, _ImageRecords).images, strict=True):
        file_name = image.file_name or (image.coco_url or "").rpartition("/")[2]
        images[str(image.id)] = ImageInfo(file_name, known_size(image.width, image.height), fields=_own_fields(record))
    if len(images) < len(data_set.images):
        raise InputError(f"Two of the images in {name} have the same id. Give each its own.")
    columns = _Columns()
    columns.add(rows)
    texts = {key: list(map(attrgetter(key), rows)) for key in coco_shapes.KEYS}
    annotations = replace(
        coco_shapes.with_shapes(columns.annotations(name, " of its annotations"), texts, _skeleton(data_set)),
        federation=_federation(data_set),
        area=_floats([row.area for row in rows]),
        crowd=np.array([row.iscrowd for row in rows], bool),
        difficult=np.array([row.difficult for row in rows], bool),
        images=images,
        lists_every_image=bool(images),
        class_names={str(one.id): str(one.name) for one in data_set.categories if one.name is not None},
    )
    if not annotations.has_scores:
        annotations = _without_placeholder_areas(annotations.noting(*_where_pycocotools_differs(name, rows)))
        categories = [str(category.id) for category in data_set.categories]
        annotations = _only_listed(annotations, annotations.label, categories, "categories")
    return [_only_listed(annotations, annotations.image, list(images), "images")]


def _skeleton(data_set: _DataSet) -> coco_shapes.Skeleton:
    """Return the keypoints' names and limbs, from the first category that has some. COCO counts them from 1."""
    for category in data_set.categories:
        if isinstance(category.keypoints, list) and category.keypoints:
            try:
                limbs = msgspec.convert(category.skeleton, list[tuple[int, int]])
            except msgspec.ValidationError:  # they are only for drawing
                limbs = []
            first = 0 if any(0 in limb for limb in limbs) else 1
            return coco_shapes.Skeleton(
                tuple(map(str, category.keypoints)), tuple((a - first, b - first) for a, b in limbs)
            )
    return coco_shapes.Skeleton()


def _federation(data_set: _DataSet) -> Federation | None:
    """Return LVIS's record of which classes were looked for, if the data set has one."""
    images = data_set.images
    if all(image.neg_category_ids is None for image in images):
        return None
    return Federation(
        absent={str(image.id): list(map(str, image.neg_category_ids or ())) for image in images},
        not_exhaustive={str(image.id): list(map(str, image.not_exhaustive_category_ids or ())) for image in images},
        frequency={str(category.id): str(category.frequency) for category in data_set.categories},
    )


def _only_listed(annotations: RawAnnotations, ids: pl.Series, listed: list[str], what: str) -> RawAnnotations:
    """Without the annotations of images or categories that the file does not list, which pycocotools passes over."""
    is_listed = ids.is_in(listed)
    if not listed or is_listed.all():
        return annotations
    unlisted = ids.filter(~is_listed)
    some = listing(unlisted.unique(maintain_order=True), most=3)
    if not is_listed.any():
        raise InputError(f"The annotations of {annotations.name} are for {what} that it lacks: {some}. List them.")
    note = (
        f"{annotations.name} has {counted(len(unlisted), 'annotation')} for {what} that it does not list: {some}. "
        "They are left out, as in pycocotools."
    )
    return annotations.take(is_listed.arg_true().to_numpy()).noting(note)


def _without_placeholder_areas(annotations: RawAnnotations) -> RawAnnotations:
    """Drop the stated areas if they are all 0 or all 1, which some tools write instead of working them out."""
    area = annotations.area
    if area is None or not len(area) or area[0] not in (0, 1) or (area != area[0]).any():
        return annotations
    if (annotations.numbers[2] * annotations.numbers[3] <= area).all():
        return annotations
    note = (
        f"Every area in {annotations.name} is {area[0]:g}, so each box's own area is used. "
        "pycocotools would take every object as small."
    )
    return replace(annotations, area=None).noting(note)


def _where_pycocotools_differs(name: str, rows: list[_Annotation]) -> Iterator[str]:
    """Yield a note on each thing in the file that pycocotools treats in a way that its user may not expect."""
    ids = [row.id for row in rows if row.id is not None]
    distinct = set(ids)
    if 0 in distinct:
        yield f"An annotation in {name} has the id 0. It counts here, but pycocotools never matches it."
    if len(distinct) < len(ids):
        yield (
            f"The {len(ids):,} annotations of {name} have only {counted(len(distinct), 'id')}. Each counts here, but "
            "pycocotools keeps one box for each id, and so gives another number."
        )
    ignored = len([row for row in rows if row.ignore and not row.iscrowd])
    if ignored:
        yield (
            f"'ignore' is set on {counted(ignored, 'annotation')} of {name}. They count, as they do in pycocotools, "
            "which overwrites that key with 'iscrowd'. Set 'iscrowd' to leave them out."
        )


def _is_data_set(sample: Sample) -> bool:
    """Return whether it has any key of a data set. Its annotations may start only after megabytes of images."""
    if not re.match(rb"\s*+\{", sample.text) or is_json_lines(sample.text):
        return False
    return any(sample.has_keys(key) for key in ("annotations", "images", "categories", "licenses"))


def _is_results(sample: Sample) -> bool:
    return bool(re.match(rb"\s*+\[", sample.text)) and (sample.has_keys("category_id") or b"{" not in sample.text)


COCO = Format("COCO", _is_data_set, _read_data_set)
COCO_RESULTS = Format("COCO results", _is_results, _read_results)
