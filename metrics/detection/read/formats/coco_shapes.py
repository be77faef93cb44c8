"""The masks, keypoints and rotated boxes in COCO's files.

Each is kept as the text of its JSON until it is needed, since a detector of boxes never needs the ground truth's.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import msgspec
import numpy as np
import polars as pl

from ....core.arrays import Array
from ....core.errors import InputError
from ....core.limits import MOST_KEYPOINTS
from ....core.text import quoted
from ...annotations import RawAnnotations
from ...box_formats import are_fractions, to_xywh
from ...geometry.keypoints import Limbs
from ...written_shapes import Outline, RunLengths, Where, WrittenMasks, WrittenPoses, WrittenRotated, WrittenShapes

KEYS = ("segmentation", "keypoints", "poly", "rbox")
_LONGEST_NOTHING = 4
"""Characters in null, [] or [[]]."""
_ROWS_AT_ONCE = 500
_Segmentation = RunLengths | list[list[float] | float] | None
_ROWS_AS_CSV = bytes.maketrans(b"]", b"\n")


class Skeleton(NamedTuple):
    """What a data set's categories say of their keypoints."""

    names: tuple[str, ...] = ()
    limbs: Limbs = ()


def _decoded(key: str, texts: Sequence[msgspec.Raw], form: Any, expected: str, where: Where) -> Iterator[Any]:
    """Yield each row's value. They are decoded many at a time, and one at a time only to find a fault."""
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        some = texts[start : start + _ROWS_AT_ONCE]
        try:
            values = msgspec.json.decode(b"[%s]" % b",".join(some), type=list[form], strict=False)
        except (msgspec.DecodeError, RecursionError):
            row = next(row for row, text in enumerate(some, start) if not _fits(text, form))
            shown = quoted(bytes(texts[row])[:80].decode(errors="replace"))
            raise InputError(f"{where(row)}: its {key!r}, {shown}, is not {expected}. Correct it.") from None
        yield from values


def _fits(text: msgspec.Raw, form: Any) -> bool:
    try:
        msgspec.json.decode(b"[%s]" % bytes(text), type=list[form], strict=False)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def _as_table(texts: Sequence[msgspec.Raw]) -> Array | None:
    """Return lists of numbers as (rows, numbers), or None unless all are plain and of one length.

    Without its brackets and spaces, such a list is a line of CSV, which Polars parses with no object for each number.
    """
    width = bytes(texts[0]).count(b",") + 1
    joined = b"".join(texts)
    if width > 3 * MOST_KEYPOINTS or b'"' in joined:
        return None
    schema = dict.fromkeys(map(str, range(width)), pl.Float64)
    try:
        table = pl.read_csv(joined.translate(_ROWS_AS_CSV, b"[ \t\r\n"), has_header=False, schema=schema)
    except pl.exceptions.PolarsError:
        return None
    numbers = table.to_numpy(order="c")
    return numbers if len(numbers) == len(texts) and not np.isnan(numbers).any() else None


def _outline(segmentation: list[list[float] | float]) -> Outline | None:
    """Return a list of polygons as arrays. Some tools write a single polygon without the list around it."""
    polygons = [np.array(part, float) for part in segmentation if isinstance(part, list) and part]
    if len(polygons) < len(segmentation):
        bare = [part for part in segmentation if not isinstance(part, list)]
        if bare:
            polygons.append(np.array(bare, float))
    return polygons or None


def _masks(texts: Sequence[msgspec.Raw], where: Where) -> WrittenShapes:
    expected = "a list of polygons, or run lengths with a size and counts"
    values = _decoded("segmentation", texts, _Segmentation, expected, where)
    return WrittenMasks.of((_outline(value) if type(value) is list else value for value in values), where)


def _poses(texts: Sequence[msgspec.Raw], where: Where, skeleton: Skeleton) -> WrittenShapes:
    count = len(skeleton.names)
    table = _as_table(texts)
    if table is not None and table.shape[1] % 3 == 0 and count in (0, table.shape[1] // 3):
        poses = WrittenPoses(table.reshape(len(table), -1, 3))
    else:
        rows = list(_decoded("keypoints", texts, list[float] | None, "a list of numbers", where))
        poses = WrittenPoses.of(rows, where, count)
    limbs = tuple(limb for limb in skeleton.limbs if min(limb) >= 0 and max(limb) < poses.points.shape[1])
    return replace(poses, names=skeleton.names, limbs=limbs[: 2 * MOST_KEYPOINTS])


def _rotated(key: str, texts: Sequence[msgspec.Raw], where: Where) -> WrittenShapes:
    """From Ultralytics' ``poly``, which has four corners; or its ``rbox``, with centre, width, height and angle."""
    count = 8 if key == "poly" else 5
    table = _as_table(texts)
    if table is None or table.shape[1] != count:
        table = np.array(list(_decoded(key, texts, tuple[*[float] * count], f"{count} numbers", where)))  # type: ignore[misc]
    if key == "poly":
        return WrittenRotated(table.reshape(-1, 4, 2))
    return WrittenRotated.of_angles(table.T)


def with_shapes(annotations: RawAnnotations, texts: dict[str, list[msgspec.Raw]], skeleton: Skeleton) -> RawAnnotations:
    """Return the annotations with the shapes that ``texts`` has under each of ``KEYS``."""
    where = annotations.where
    given = {key for key, column in texts.items() if max(map(len, column), default=0) > _LONGEST_NOTHING}
    shapes: dict[str, Callable[[], WrittenShapes]] = {}
    for key in ("rbox", "poly"):  # the corners, which leave no doubt about the angle, replace the other
        if key in given:
            shapes["rotated"] = cache(partial(_rotated, key, texts[key], where))
    if "segmentation" in given:
        shapes["mask"] = cache(partial(_masks, texts["segmentation"], where))
    if "keypoints" in given:
        shapes["keypoints"] = cache(partial(_poses, texts["keypoints"], where, skeleton))
    return _with_boxes(annotations, shapes)


def with_poses(annotations: RawAnnotations, numbers: Array) -> RawAnnotations:
    """Return the annotations with keypoints that are already decoded, as (3 × keypoints, rows)."""
    poses = WrittenPoses(np.ascontiguousarray(numbers.T).reshape(len(annotations), -1, 3))
    return _with_boxes(annotations, {"keypoints": lambda: poses})


def _with_boxes(annotations: RawAnnotations, shapes: dict[str, Callable[[], WrittenShapes]]) -> RawAnnotations:
    """Return the annotations with these shapes. A row without a box gets the bounds of its shape."""
    numbers = annotations.numbers
    has_no_box = np.isnan(numbers).all(axis=0)
    if shapes and has_no_box.any():
        first = next(iter(shapes.values()))()
        numbers = np.where(has_no_box, to_xywh(first.bounds(), "xyxy"), numbers)
    is_faulty = np.isnan(numbers).any(axis=0)
    if is_faulty.any():
        raise InputError(
            f"{annotations.where(int(is_faulty.argmax()))} has no whole 'bbox', nor a shape to take it from. "
            "A box is four numbers: left, top, width and height."
        )
    fractions = are_fractions(numbers)
    states_boxes = not has_no_box.any()
    return replace(annotations, numbers=numbers, fractions=fractions, shapes=shapes, states_boxes=states_boxes)
