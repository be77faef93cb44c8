"""From whatever a program or the command gives, to boxes."""

import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
import narwhals as nw
import numpy as np
import polars as pl

from ...album import Album
from ...core.arrays import as_array
from ...core.errors import InputError, counted
from ...core.limits import Limits
from ...tables.members import Member, of_folder
from ...tables.source import Source
from ..boxes import Boxes
from . import tree
from .join import join
from .listed import Listed, Picture
from .options import Options
from .side import Reader

Names = str | os.PathLike[str] | Sequence[str] | None


def _readings(reader: Reader, given: Any) -> list[Listed]:
    if isinstance(given, str | os.PathLike):
        return reader.path(Path(given))
    name = "The truth" if reader.is_truth else "The detector's output"
    if isinstance(frame := nw.from_native(given, eager_only=True, pass_through=True), nw.DataFrame):
        frame.write_parquet(buffer := io.BytesIO())
        return reader.file(Source(name, buffer.getvalue()))
    if isinstance(given, list | tuple) and given and all(isinstance(one, Mapping) and "boxes" in one for one in given):
        return [_of_pictures(name, given)]
    try:
        if isinstance(given, dict | list):
            return reader.file(Source(name, msgspec.json.encode(given, enc_hook=lambda array: array.tolist())))
    except (TypeError, AttributeError):
        pass
    raise InputError(f"{name} must be a path, COCO's dict or list, a DataFrame, or a dict for each picture.")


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


def read_boxes(
    detections: object,
    truth: object,
    options: Options,
    images: str | os.PathLike[str] | None = None,
    names: Names = None,
    encoding: str | None = None,
) -> Boxes:
    ours, theirs = (Reader(is_truth, Limits.of_command(), encoding) for is_truth in (False, True))
    found, true = ours.finished(_readings(ours, detections)), theirs.finished(_readings(theirs, truth))
    counts = [len(side[0].pictures) for side in (found, true) if side[0].complete]
    if isinstance(truth, list | tuple) and len(set(counts)) > 1:
        raise InputError(
            f"{found[0].name} has {counted(counts[0], 'picture')}, but the truth has {counts[1]:,}. "
            "They pair by position, so give an entry for every picture."
        )
    if images is not None and not Path(images).is_dir():
        raise InputError(f"{images} is not a folder of pictures. Check the path.")
    given = {} if images is None else tree.pictures(of_folder(Path(images)))
    if isinstance(names, str | os.PathLike):
        numbered = tree.class_names(Member(PurePosixPath(Path(names).name), Path(names)), encoding)
    else:
        numbered = {str(number): str(name) for number, name in enumerate([] if names is None else names)}
    return join(found, true, options, Album(ours.pictures | theirs.pictures | given), numbered)
