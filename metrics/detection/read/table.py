"""Any table with a row for each box, Open Images' included."""

from dataclasses import replace

import numpy as np

from ...core.arrays import Array
from ...core.errors import InputError, listing, quoted
from ...core.labels import label_key
from ...tables import names
from ...tables.table import Column, Table
from .listed import Listed, are_fractions, open_layouts, picture

_IMAGE = "imageid image imagename imagefile imagepath filename filepath file path img imgid picture frame frameid"
_CLASS = "classname labelname categoryname class label category name categoryid classid labelid cls"
_SCORE = "score confidence conf prob probability confidencescore scores"
_WIDE, _TALL = "w width bboxwidth bboxw boxwidth", "h height bboxheight bboxh boxheight"
_BOXES = (
    (("xmin", "ymin", "xmax", "ymax"), ["xyxy"]),
    (("x1", "y1", "x2", "y2"), ["xyxy"]),
    (("x0", "y0", "x1", "y1"), ["xyxy"]),
    (("left xtl", "top ytl", "right xbr", "bottom ybr"), ["xyxy"]),
    (("cx xc xcenter xcentre centerx centrex", "cy yc ycenter ycentre centery centrey", _WIDE, _TALL), ["cxcywh"]),
    (("xmin left x1 bboxleft", "ymin top y1 bboxtop", _WIDE, _TALL), ["xywh"]),
    (("x bboxx", "y bboxy", _WIDE, _TALL), ["xywh", "cxcywh"]),
    (("bbox0 box0", "bbox1 box1", "bbox2 box2", "bbox3 box3"), ["xywh", "xyxy", "cxcywh"]),
)
"""The names that a box's four columns may have, and the layouts that those allow."""


def _find(table: Table, choices: str) -> Column | None:
    for choice in choices.split():
        found = [column for column in table.columns if "".join(names.words(column.header)) == choice]
        if len(found) > 1:
            raise InputError(f"{table.name} has the columns {listing(c.name for c in found)}. Keep just one of them.")
        if found:
            return found[0]
    return None


def _needed(table: Table, choices: str, what: str) -> Column:
    if (column := _find(table, choices)) is None:
        raise InputError(f"{table.name} has no column for {what}. Its columns are {listing(table.names, most=20)}.")
    return column


def _spread(table: Table) -> Table:
    """A column of whole boxes, as in '[1, 2, 3, 4]', becomes four."""
    if (whole := _find(table, "bbox box")) is None:
        return table
    parts = whole.text.str.extract_all(r"[^\s,;()\[\]]+")
    for row in (~parts.list.len().is_in([0, 4])).arg_true()[:1]:
        raise InputError(f"{whole.where(row)}: {quoted(whole.text[row])} is not four numbers. Correct it.")
    four = (replace(whole, header=f"bbox {i}", values=parts.list.get(i, null_on_oob=True)) for i in range(4))
    return replace(table, columns=(*table.columns, *four))


def _box_columns(table: Table) -> tuple[list[Column], list[str]]:
    for choices, layouts in _BOXES:
        if len(columns := [column for one in choices if (column := _find(table, one))]) == 4:
            return columns, layouts
    raise InputError(
        f"{table.name} has no columns for a box, such as xmin, ymin, xmax and ymax, or x, y, width and height. "
        f"Its columns are {listing(table.names, most=20)}."
    )


def _flags(column: Column | None) -> Array | None:
    if column is None:
        return None
    meanings = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False, "-1": False}
    for text in column.spellings:
        if label_key(text) not in meanings:
            row = int(column.among([text]).argmax())
            raise InputError(f"{column.where(row)}: {quoted(text)} is neither 1 nor 0. Correct it.")
    return column.among([text for text in column.spellings if meanings[label_key(text)]])


def read_table(whole: Table, is_truth: bool) -> list[Listed]:
    whole = _spread(whole)
    (box, layouts), label = _box_columns(whole), _needed(whole, _CLASS, "the class, such as class or label")
    images = _needed(whole, _IMAGE, "the picture, such as image or filename").complete_text()
    width, height = (_find(whole, f"image{side} img{side} {side}") for side in ("width", "height"))
    firsts = images.arg_unique().to_list()
    sizes = [np.zeros(len(firsts)) if side is None or side in box else side.numbers[firsts] for side in (width, height)]
    pictures = {name: picture(name, *size) for name, *size in zip(images.gather(firsts), *sizes, strict=True)}
    bare = np.all([label.text.is_null().to_numpy(), *(column.missing_numbers() for column in box)], axis=0)
    table = whole.take(rows := np.flatnonzero(~bare))  # the others name a picture that has no boxes
    numbers, origin = np.array([column.complete_numbers() for column in _box_columns(table)[0]]), label.origin
    score, area = None if is_truth else _find(table, _SCORE), _find(table, "area")
    listed = Listed(
        table.name,
        images.gather(rows),
        table.column(label.name).complete_text(),
        numbers,
        layouts[0],
        lambda row: f"{table.name}, {origin.unit} {origin.lines[rows[row]]}",
        None if score is None or score.missing_numbers().all() else score.complete_numbers(),
        None if area is None or not area.is_numeric else area.numbers,
        _flags(_find(table, "iscrowd crowd isgroupof")),
        _flags(_find(table, "difficult isdifficult")),
        are_fractions(numbers),
        pictures,
        notes=table.notes,
    )
    return open_layouts(listed, layouts) if len(layouts) > 1 else [listed]
