"""Any table with a row for each box, whose columns are known by their names."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from ....core.arrays import Array
from ....core.errors import InputError
from ....core.labels import label_key
from ....core.text import listing, quoted
from ....image_store import IMAGE_FILE
from ....tables import forms, names
from ....tables.source import Source
from ....tables.table import Column, Table
from ...annotations import (
    ImageInfo,
    RawAnnotations,
    Readings,
    known_size,
    likeliest_for_bbox,
    open_readings,
)
from ...box_formats import are_fractions
from ...data import ONLY_CLASS
from ...written_shapes import WrittenRotated
from .declaration import FileBatch, Format
from .pointing import BOX_ROLES, columns_needed, pointed_at

_IMAGE = "filename imagename imagefile imagepath filepath image file path img image imageid imgid frame frameid"
_CLASS = "classname labelname categoryname class label category name categoryid classid labelid cls"
_SCORE = "score confidence conf prob probability confidencescore scores"
_CROWD = "iscrowd crowd isgroupof"
_DIFFICULT = "difficult isdifficult"
_ANGLE = "angle theta rotation"
_WIDTH = "w width bboxwidth bboxw boxwidth"
_HEIGHT = "h height bboxheight bboxh boxheight"
_BOX_COLUMNS = (
    (("xmin", "ymin", "xmax", "ymax"), ["xyxy"]),
    (("x1", "y1", "x2", "y2"), ["xyxy"]),
    (("x0", "y0", "x1", "y1"), ["xyxy"]),
    (("left xtl", "top ytl", "right xbr", "bottom ybr"), ["xyxy"]),
    (("cx xc xcenter xcentre centerx centrex", "cy yc ycenter ycentre centery centrey", _WIDTH, _HEIGHT), ["cxcywh"]),
    (("xmin left x1 bboxleft", "ymin top y1 bboxtop", _WIDTH, _HEIGHT), ["xywh"]),
    (("x bboxx", "y bboxy", _WIDTH, _HEIGHT), ["xywh", "cxcywh"]),
    (("bbox0 box0", "bbox1 box1", "bbox2 box2", "bbox3 box3"), ["xywh", "xyxy", "cxcywh"]),
)
"""The names that a box's four columns may have, and the box formats that those allow."""


def _all_named(table: Table, choices: str) -> Iterator[Column]:
    """The columns that have one of these names, in the order of the names. 'box.x1' is also called 'x1'."""
    for choice in choices.split():
        exact = [column for column in table.columns if _key(column.header) == choice]
        if len(exact) > 1:
            raise InputError(f"{table.name} has the columns {listing(c.name for c in exact)}. Keep just one of them.")
        inner = [column for column in table.columns if _key(column.header.rpartition(".")[2]) == choice]
        if exact:
            yield exact[0]
        elif len(inner) == 1 and choice != "name":
            yield inner[0]


def _key(header: str) -> str:
    return "".join(names.words(header))


def _named(table: Table, choices: str) -> Column | None:
    return next(_all_named(table, choices), None)


def _with_box_spread(table: Table) -> Table:
    """A column of whole boxes, as in '[1, 2, 3, 4]', becomes four."""
    whole = _named(table, "bbox box")
    if whole is None:
        return table
    parts = whole.text.str.extract_all(r"[^\s,;()\[\]]+")
    is_faulty = ~parts.list.len().is_in([0, 4])
    if is_faulty.any():
        row = is_faulty.arg_true()[0]
        raise InputError(f"{whole.where(row)}: {quoted(whole.text[row])} is not four numbers. Correct it.")
    four = [
        replace(whole, header=f"bbox {index}", values=parts.list.get(index, null_on_oob=True)) for index in range(4)
    ]
    return replace(table, columns=(*table.columns, *four))


def _box_columns(table: Table) -> tuple[list[Column], list[str]] | None:
    """Return a box's four columns and the box formats that their names allow, or None."""
    for choices, box_formats in _BOX_COLUMNS:
        columns = [column for column in (_named(table, one) for one in choices) if column]
        if len(columns) == 4:
            return columns, box_formats
    return None


def _flags(column: Column | None) -> Array | None:
    """Return a column of yes and no as booleans. Refuse any other value."""
    if column is None:
        return None
    meanings = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False, "-1": False}
    for text in column.spellings:
        if label_key(text) not in meanings:
            row = int(column.among([text]).argmax())
            raise InputError(f"{column.where(row)}: {quoted(text)} is neither 1 nor 0. Correct it.")
    return column.among([text for text in column.spellings if meanings[label_key(text)]])


def guessed_roles(table: Table) -> dict[str, Column]:
    """The columns whose names suggest a role, under the names that ``pointed_at`` takes."""
    roles = {
        "image": column_of_images(table),
        "class": next(_class_columns(table), None),
        "score": _named(table, _SCORE),
    }
    box = _box_columns(table)
    if box:
        roles |= dict(zip(BOX_ROLES[box[1][0]], box[0], strict=True))
    return {role: column for role, column in roles.items() if column}


def _holds_file_names(column: Column) -> bool:
    return any(IMAGE_FILE.search(value) for value in column.text.head(5).drop_nulls())


def column_of_images(table: Table) -> Column | None:
    """Return the column that names the images, if any does."""
    return _named(table, _IMAGE) or next(filter(_holds_file_names, table.columns), None)


def _class_columns(table: Table) -> Iterator[Column]:
    return (column for column in _all_named(table, _CLASS) if not _holds_file_names(column))


def _could_have_classes(table: Table, used: list[Column]) -> bool:
    """Whether a column of another name could hold them, so that a table cannot be taken to have none."""
    known = (
        f"{_IMAGE} {_SCORE} {_CROWD} {_DIFFICULT} {_ANGLE} area id bbox box imagewidth imageheight width height".split()
    )
    others = (column for column in table.columns if column not in used and _key(column.header) not in known)
    return any(not names.is_index(one.header) and (one.is_whole or not one.is_numeric) for one in others)


def _images(table: Table, image: pl.Series, box: list[Column]) -> dict[str, ImageInfo]:
    """Return each image, with the size that its first row states."""
    first_rows = image.arg_unique().to_list()
    sides = []
    for side in ("width", "height"):
        column = _named(table, f"image{side} img{side} {side}")
        if column is None or column in box:
            sides.append(np.zeros(len(first_rows)))
        else:
            sides.append(column.numbers[first_rows])
    rows = zip(image.gather(first_rows), *sides, strict=True)
    return {name: ImageInfo(name, known_size(width, height)) for name, width, height in rows}


def read_table(whole: Table, batch: FileBatch) -> Readings:
    """The boxes of a table whose columns have known names, or have been pointed at."""
    original = whole
    if batch.columns:
        whole = pointed_at(whole, batch.columns)
    whole = _with_box_spread(whole)
    box = _box_columns(whole)
    image_column = column_of_images(whole)
    if box is None:
        raise columns_needed(original, guessed_roles(original), "a box", batch.is_truth)
    if image_column is None:
        raise columns_needed(original, guessed_roles(original), "the image", batch.is_truth)
    box_columns, box_formats = box
    has_classes = next(_class_columns(whole), None) is not None
    if not has_classes and not batch.columns and _could_have_classes(whole, [*box_columns, image_column]):
        raise columns_needed(original, guessed_roles(original), "the class", batch.is_truth)

    # A row without a box names an image that has no objects.
    is_bare = np.all([column.missing_numbers() for column in box_columns], axis=0)
    rows = np.flatnonzero(~is_bare)
    image = image_column.complete_text()
    annotations = replace(
        _rows(whole.take(rows), image.gather(rows), box_formats[0], batch.is_truth),
        images=_images(whole, image, box_columns),
        has_image_ids=_key(image_column.header).endswith("id") and image_column.is_whole,
    )
    if annotations.has_image_ids:  # which are no file names
        annotations = replace(
            annotations, images={key: ImageInfo(size=one.size) for key, one in annotations.images.items()}
        )
    angle = _named(whole, _ANGLE)
    if angle is not None and angle.is_numeric and "cxcywh" in box_formats and "xyxy" not in box_formats:
        return [_turned(annotations, angle.numbers[rows])]
    if len(box_formats) == 1:
        return [annotations]
    if "xyxy" in box_formats:
        box_formats = likeliest_for_bbox(annotations)
    return open_readings(annotations, box_formats)


def _turned(annotations: RawAnnotations, angles: Array) -> RawAnnotations:
    """Return boxes that are given by their centres as rotated boxes. An empty angle is 0."""
    rotated = WrittenRotated.of_angles(np.vstack([annotations.numbers, np.nan_to_num(angles)]))
    shapes = {"rotated": lambda: rotated}
    return replace(annotations, numbers=rotated.bounds(), box_format="xyxy", shapes=shapes, states_boxes=False)


def _rows(table: Table, image: pl.Series, box_format: str, is_truth: bool) -> RawAnnotations:
    """Return the annotations of a table in which every row has a box."""
    box = _box_columns(table)
    assert box is not None
    numbers = np.array([column.complete_numbers() for column in box[0]])
    origin = table.columns[0].origin
    score_column = None if is_truth else _named(table, _SCORE)
    area_column = _named(table, "area")
    classes = list(_class_columns(table))
    label = classes[0].complete_text() if classes else pl.repeat(ONLY_CLASS, len(image), eager=True)
    score = None
    if score_column is not None and not score_column.missing_numbers().all():
        score = score_column.complete_numbers()
    area = area_column.numbers if area_column and area_column.is_numeric else None
    annotations = RawAnnotations(
        name=table.name,
        image=image,
        label=label,
        numbers=numbers,
        box_format=box_format,
        where=lambda row: f"{table.name}, {origin.unit} {origin.lines[row]}",
        score=score,
        area=area,
        crowd=_flags(_named(table, _CROWD)),
        difficult=_flags(_named(table, _DIFFICULT)),
        fractions=are_fractions(numbers),
        has_classes=bool(classes),
        notes=table.notes,
    )
    numbered = next((column for column in classes if column.is_whole), None)
    named = next((column for column in classes if not column.is_numeric), None)
    if numbered and named and not named.text.has_nulls() and not numbered.text.has_nulls():
        return replace(annotations, label=numbered.text).with_class_names(named.text)
    return annotations


def _read(batch: FileBatch) -> Readings:
    (member,) = batch.members
    table = forms.read_table(Source(batch.name, member.read()), batch.limits, encoding=batch.encoding)
    return read_table(table, batch)


TABLE = Format("Table", lambda sample: True, _read)
