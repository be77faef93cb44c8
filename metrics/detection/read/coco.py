"""COCO's annotations and results, which Ultralytics' predictions.json follows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import msgspec
import numpy as np
import polars as pl

from ...core.arrays import Array
from ...core.errors import Cure, InputError, Option, quoted
from ...core.pace import checkpoint
from .listed import NOT_SCORED, Listed, are_fractions, picture

T = TypeVar("T")
_BLOCK = 1 << 18
_BETWEEN = re.compile(rb"\}\s*+,\s*+\{")


class _Box(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    """Unlike tuples, these cost the garbage collector nothing."""

    left: float
    top: float
    width: float
    height: float


class _Result(msgspec.Struct, gc=False):
    image_id: int | str
    category_id: int | str
    bbox: _Box
    score: float = np.nan


class _Annotation(_Result, gc=False):
    id: int | str | None = None
    area: float | None = None
    iscrowd: int | bool | None = None
    difficult: int | bool | None = None


class _Image(msgspec.Struct):
    id: int | str
    file_name: str | None = None
    width: float | None = None
    height: float | None = None


class _Category(msgspec.Struct):
    id: int | str
    name: str | int | None = None


class _DataSet(msgspec.Struct):
    annotations: list[_Annotation]
    images: list[_Image] = []
    categories: list[_Category] = []


def decoded(name: str, text: bytes, form: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=form, strict=False)
    except msgspec.ValidationError as error:
        fault, _, path = str(error).replace("`", "'").partition(" - at ")
        if not path and (long := re.search(rb'"bbox"\s*+:\s*+\[([^,\[\]]*+,){4}', text)):  # msgspec omits this place
            path = "$[{}].bbox".format(text.count(b'"bbox"', 0, long.start()))
        entry = re.search(r"(\w*)\[(\d+)\]\.?(\w*)", path)
        place = f", entry {int(entry[2]) + 1:,} {entry[1] and f'of {entry[1]!r}'}".rstrip() if entry else ""
        key = f", in {entry[3]!r}" if entry and entry[3] else ""
        box = f" A box is four numbers: left, top, width and height. {NOT_SCORED}" if "bbox" in path + fault else ""
        raise InputError(f"{name}{place}{key}: {fault}. Correct it.{box}") from None
    except UnicodeError:
        raise InputError(f"{name} is not UTF-8, as JSON must be.", Cure("Name its encoding", Option.ENCODING)) from None
    except (msgspec.DecodeError, RecursionError) as error:
        byte = re.search(r"byte (\d+)", str(error))
        at = int(byte[1]) if byte else len(text)
        line, near = text.count(b"\n", 0, at) + 1, text[max(at - 30, 0) : at + 10].decode(errors="replace")
        raise InputError(
            f"{name}, line {line:,}, is not valid JSON near {quoted(near)}. "
            "Save it again in full, with finite numbers and without comments or trailing commas."
        ) from None


def _keys(values: list[int | str]) -> pl.Series:
    try:
        return pl.Series(values, dtype=pl.Int64).cast(pl.String)
    except (TypeError, OverflowError):
        return pl.Series(list(map(str, values)), dtype=pl.String)


def _array(boxes: list[_Box]) -> Array:
    """Without a loop in Python. In MessagePack a box is 37 bytes: one mark, and four floats that each follow a mark."""
    packed = msgspec.msgpack.encode(boxes)
    return np.ndarray((4, len(boxes)), ">f8", packed, len(packed) - 37 * len(boxes) + 2, (9, 37))


def _columns(blocks: Iterable[Sequence[_Result]]) -> tuple[Array, Array, pl.Series, pl.Series]:
    boxes, scores, images, labels = [np.empty((4, 0))], [np.empty(0)], [_keys([])], [_keys([])]
    for block in filter(None, blocks):
        checkpoint()
        boxes.append(_array([row.bbox for row in block]))
        scores.append(np.fromiter([row.score for row in block], float, len(block)))
        images.append(_keys([row.image_id for row in block]))
        labels.append(_keys([row.category_id for row in block]))
    numbers = np.concatenate(boxes, axis=1, out=np.empty((4, sum(map(len, scores)))))
    return numbers, np.concatenate(scores), pl.concat(images, rechunk=True), pl.concat(labels, rechunk=True)


def _results(name: str, text: bytes) -> Iterator[list[_Result]]:
    """A block at a time, which saves most of the memory. A cut in the wrong place never leaves valid JSON."""
    start, done = text.index(b"[") + 1, 0
    while True:
        cut = _BETWEEN.search(text, start + _BLOCK)
        part = b"[%s]" % text[start : cut.start() + 1] if cut else b"[" + text[start:]
        try:
            yield (block := msgspec.json.decode(part, type=list[_Result], strict=False))
        except (ValueError, RecursionError):  # the whole file tells a bad cut from a fault, and where that is
            yield decoded(name, text, list[_Result])[done:]
            return
        if not cut:
            return
        start, done = cut.end() - 1, done + len(block)


def read_coco(name: str, text: bytes) -> Listed:
    is_list = bool(re.match(rb"\s*+\[", text))
    whole = _DataSet([]) if is_list else decoded(name, text, _DataSet)
    numbers, score, image, label = _columns(_results(name, text) if is_list else [whole.annotations])
    scored, notes = not np.isnan(score).all(), []
    if scored and re.search(rb'"(keypoints|rbox|counts)"|"segmentation": ?\[\s*+\[', text[:100_000]):
        notes.append(f"{NOT_SCORED} Only the upright boxes of {name} are used.")
    if not scored and any(row.id == 0 for row in whole.annotations):
        notes.append(f"An annotation in {name} has the id 0. It counts here, but pycocotools never matches it.")
    pictures = {str(image.id): picture(image.file_name or "", image.width, image.height) for image in whole.images}
    if len(pictures) < len(whole.images):
        raise InputError(f"Two of the images in {name} have the same id. Give each its own.")
    listed = Listed(
        name,
        image,
        label,
        numbers,
        "xywh",
        lambda row: f"{name}, entry {row + 1:,}{'' if is_list else ' of its annotations'}",
        score if scored else None,
        None if is_list else np.array([row.area for row in whole.annotations], float),
        None if is_list else np.array([bool(row.iscrowd) for row in whole.annotations], bool),
        None if is_list else np.array([bool(row.difficult) for row in whole.annotations], bool),
        fractions=are_fractions(numbers),
        pictures=pictures,
        complete=bool(pictures),
        has_ids=True,
        names={str(category.id): str(category.name) for category in whole.categories if category.name is not None},
        guess=f"The boxes of {name} were read as fractions of the picture." if are_fractions(numbers) else "",
        notes=tuple(notes),
    )
    for row in (~listed.image.is_in(list(pictures))).arg_true()[: 1 if pictures else 0]:
        raise InputError(
            f"{listed.where(row)}: the image {quoted(listed.image[row])} is not among the file's images. "
            "Add it to them, or delete the entry."
        )
    return listed
