"""Boxes that a program holds: COCO's dict or list, a DataFrame, or a dict of arrays for each image."""

import io
from collections.abc import Mapping, Sequence
from typing import Any, TypeGuard

import msgspec
import narwhals as nw
import numpy as np
import polars as pl

from ...core.arrays import Array, as_array
from ...core.errors import InputError
from ...tables.source import Source
from ..annotations import ImageInfo, RawAnnotations

_DEFAULTS = {"area": np.nan, "iscrowd": 0}
"""For the keys that some images' dicts may lack."""


def is_per_image(given: object) -> TypeGuard[Sequence[Mapping[str, Any]]]:
    """Whether it is a list with a dict for each image, as torchmetrics takes."""
    if not isinstance(given, list | tuple) or not given:
        return False
    return all(isinstance(one, Mapping) and "boxes" in one for one in given)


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
    """Shape (n, 4)."""
    boxes = as_array(image["boxes"], f"{place}['boxes']")
    if boxes.dtype.kind not in "biuf" or (boxes.size and (boxes.ndim != 2 or boxes.shape[1] != 4)):
        raise InputError(f"{place}['boxes'] must hold four numbers for each box.")
    return boxes.reshape(-1, 4)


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
    boxes = [_boxes(f"{name}[{index}]", image) for index, image in enumerate(images)]
    counts = [len(some) for some in boxes]

    def column(key: str) -> Array:
        parts = [_column(f"{name}[{index}]", image, key, counts[index]) for index, image in enumerate(images)]
        return np.concatenate([part for part in parts if len(part)] or parts)  # an empty part would make ints floats

    position = np.repeat(np.arange(len(images)), counts)
    area = column("area").astype(float)
    return RawAnnotations(
        name=name,
        image=pl.Series(position).cast(pl.String),
        label=pl.Series(column("labels").astype(str), dtype=pl.String),
        numbers=np.concatenate(boxes).astype(float).T,
        box_format="xyxy",
        where=lambda row: f"{name}[{position[row]}], box {row - np.searchsorted(position, position[row])}",
        score=column("scores").astype(float) if any("scores" in image for image in images) else None,
        area=np.where(area > 0, area, np.nan),  # torchmetrics takes 0 as not given
        crowd=column("iscrowd") != 0,
        images={str(index): ImageInfo() for index in range(len(images))},
        lists_every_image=True,
        has_image_ids=True,
    )
