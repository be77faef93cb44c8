"""Instances that a program holds: COCO's dict or list, a DataFrame, or a dict of arrays for each image."""

import io
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeGuard, TypeVar

import msgspec
import narwhals as nw
import numpy as np
import polars as pl

from ...core.arrays import Array, as_array
from ...core.errors import InputError
from ...core.text import counted
from ...tables.source import Source
from ..annotations import ImageInfo, RawAnnotations
from ..geometry.masks import encode
from ..written_shapes import MaskSize, RunLengths, WrittenMasks, WrittenPoses, WrittenShapes

T = TypeVar("T")
_DEFAULTS = {"area": np.nan, "iscrowd": 0}
"""For the keys that some images' dicts may lack."""


class _Encoded(list[RunLengths]):
    """One image's masks, once they are no longer bitmaps."""


def is_per_image(given: object) -> TypeGuard[Sequence[Mapping[str, Any]]]:
    """Whether it is a list with a dict for each image, as torchmetrics takes."""
    if not isinstance(given, list | tuple) or not given:
        return False
    return all(isinstance(one, Mapping) and ("boxes" in one or "masks" in one) for one in given)


def as_source(name: str, given: Any) -> Source:
    """A DataFrame, a dict or a list as the file that would hold it, so that one reader serves both."""
    frame = nw.from_native(given, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        buffer = io.BytesIO()
        frame.write_parquet(buffer)
        return Source(name, buffer.getvalue())
    try:
        if isinstance(given, dict | list):
            return Source(name, msgspec.json.encode(given, enc_hook=lambda array: array.tolist()))
    except (TypeError, AttributeError):
        pass
    raise InputError(f"{name} must be a path, COCO's dict or list, a DataFrame, or a dict for each image.")


def _boxes(place: str, image: Mapping[str, Any]) -> Array:
    """Return one image's boxes, as (n, 4)."""
    boxes = as_array(image.get("boxes", []), f"{place}['boxes']")
    if boxes.dtype.kind not in "biuf" or (boxes.size and (boxes.ndim != 2 or boxes.shape[1] != 4)):
        raise InputError(f"{place}['boxes'] must hold four numbers for each box.")
    return boxes.reshape(-1, 4)


def _masks(place: str, image: Mapping[str, Any]) -> list[RunLengths]:
    """Return one image's bitmaps as run lengths. Torchvision's have a further axis, and are probabilities."""
    if isinstance(image.get("masks"), _Encoded):
        return list(image["masks"])
    bitmaps = as_array(image.get("masks", []), f"{place}['masks']")
    if bitmaps.ndim == 4 and bitmaps.shape[1] == 1:
        bitmaps = bitmaps[:, 0]
    if bitmaps.dtype.kind not in "biuf" or (bitmaps.size and bitmaps.ndim != 3):
        raise InputError(f"{place}['masks'] must have the shape (masks, height, width).")
    if not bitmaps.size:
        return []
    return [RunLengths(MaskSize(*bitmap.shape), encode(bitmap > 0.5)) for bitmap in bitmaps]


def _keypoints(place: str, image: Mapping[str, Any]) -> list[list[float]]:
    """Return one image's poses, each as a flat list."""
    points = as_array(image.get("keypoints", []), f"{place}['keypoints']")
    if points.dtype.kind not in "biuf" or (points.size and (points.ndim != 3 or points.shape[2] != 3)):
        raise InputError(f"{place}['keypoints'] must have the shape (poses, keypoints, 3).")
    return [pose.ravel().tolist() for pose in points] if points.size else []


def _of_every_image(
    name: str, images: Sequence[Mapping[str, Any]], read: Callable[[str, Mapping[str, Any]], T]
) -> list[T]:
    return [read(f"{name}[{index}]", image) for index, image in enumerate(images)]


def _flattened(name: str, key: str, parts: list[list[T]], counts: list[int]) -> list[T]:
    """Return all the images' shapes in one list. Refuse an image that has not one for each instance."""
    for index, (part, count) in enumerate(zip(parts, counts, strict=True)):
        if len(part) != count:
            raise InputError(f"{name}[{index}] has {len(part):,} under {key!r}, but {counted(count, 'box', 'boxes')}.")
    return [shape for part in parts for shape in part]


def _column(place: str, image: Mapping[str, Any], key: str, count: int) -> Array:
    if key in _DEFAULTS and key not in image:
        return np.full(count, _DEFAULTS[key])
    values = as_array(image.get(key, []), f"{place}[{key!r}]")
    has_the_shape = values.shape == (count,) or not (values.size or count)
    if not has_the_shape or (key != "labels" and values.dtype.kind not in "biuf"):
        raise InputError(f"{place}[{key!r}] must hold one value for each box.")
    return values.reshape(count)


def of_images(name: str, images: Sequence[Mapping[str, Any]]) -> RawAnnotations:
    """From a dict of arrays for each image, which is known by its position."""
    boxes = _of_every_image(name, images, _boxes)
    masks = _of_every_image(name, images, _masks)
    keypoints = _of_every_image(name, images, _keypoints)
    states_boxes = any(map(len, boxes)) or not any(masks)
    counts = list(map(len, boxes)) if states_boxes else list(map(len, masks))

    def column(key: str) -> Array:
        parts = [_column(f"{name}[{index}]", image, key, counts[index]) for index, image in enumerate(images)]
        return np.concatenate([part for part in parts if len(part)] or parts)  # an empty part would make ints floats

    position = np.repeat(np.arange(len(images)), counts)

    def where(row: int) -> str:
        return f"{name}[{position[row]}], box {row - np.searchsorted(position, position[row])}"

    numbers = np.concatenate(boxes).astype(float).T
    shapes: dict[str, Callable[[], WrittenShapes]] = {}
    if any(masks):
        written = WrittenMasks.of(_flattened(name, "masks", masks, counts), where)
        shapes["mask"] = lambda: written
        if not states_boxes:
            numbers = written.bounds()
    if any(keypoints):
        shapes["keypoints"] = partial(WrittenPoses.of, _flattened(name, "keypoints", keypoints, counts), where)
    area = column("area").astype(float)
    return RawAnnotations(
        name=name,
        image=pl.Series(position).cast(pl.String),
        label=pl.Series(column("labels").astype(str), dtype=pl.String),
        numbers=numbers,
        shapes=shapes,
        states_boxes=states_boxes,
        box_format="xyxy",
        where=where,
        score=column("scores").astype(float) if any("scores" in image for image in images) else None,
        area=np.where(area > 0, area, np.nan),  # torchmetrics takes 0 as not given
        crowd=column("iscrowd") != 0,
        images={str(index): ImageInfo() for index in range(len(images))},
        lists_every_image=True,
        has_image_ids=True,
    )


def kept_copies(name: str, images: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Return each image's arrays, checked and copied, so that a caller may reuse its own. Masks are encoded."""
    copies: list[Mapping[str, Any]] = []
    for index, image in enumerate(images):
        place = f"{name}[{index}]"
        keys = [key for key in ("boxes", "labels", "scores", "keypoints", *_DEFAULTS) if key in image]
        copy: dict[str, Any] = {key: as_array(image[key], f"{place}[{key!r}]").copy() for key in keys}
        if "masks" in image:
            copy["masks"] = _Encoded(_masks(place, image))
        copies.append(copy)
    if copies:
        of_images(name, copies)  # which refuses arrays that do not go together
    return copies
