"""Boxes from an object detector look like a table of labels and scores, but mean something else."""

import re

import numpy as np

from ...core.errors import InputError
from ...core.notes import Fix, Option
from ...tables import names
from ...tables.lists import families
from ...tables.table import Column, Table
from .classes import sum_to_one
from .roles import LabelSign, label_sign, usual_positive

_ATTRIBUTES = names.vocabulary("iscrowd crowd occluded truncated difficult ignore group depiction inside attributes")
_SIDES = (
    {"xmin", "ymin", "xmax", "ymax"},
    {"x1", "y1", "x2", "y2"},
    {"x", "y", "w", "h"},
    {"x", "y", "width", "height"},
    {"left", "top", "width", "height"},
    {"left", "top", "right", "bottom"},
    {"cx", "cy", "w", "h"},
    {"xcenter", "ycenter", "width", "height"},
)


def has_box_columns(table: Table) -> bool:
    """Whether the table's names are those of a box's four numbers."""
    headers = {"".join(names.words(column.header.rpartition(".")[2])) for column in table.columns}
    lists = (name for name, members in families(table.columns).items() if len(members) == 4)
    return any(sides <= headers for sides in _SIDES) or any(re.search("box|xyxy|xywh", name.lower()) for name in lists)


def _has_bare_boxes(table: Table) -> bool:
    """Whether a table without a header has a class, then a box, with any confidence before or after it."""
    label, *rest = table.columns
    if table.headed or not 4 <= len(rest) <= 6 or not all(c.is_numeric for c in rest):
        return False
    values = np.column_stack([column.numbers[:1000] for column in rest])
    if (label.is_numeric and not label.is_whole) or not (values >= 0).all() or sum_to_one(rest):
        return False
    for start in range(min(2, len(rest) - 3)):
        middle = values[:, start : start + 2]
        size = values[:, start + 2 : start + 4]

        if (np.abs(middle - 0.5) + size / 2 <= 0.52).all() and (size > 0).all():  # as fractions of the image
            return True
    confidences = [place for place, column in enumerate(rest) if column.is_probability]
    return len(rest) == 5 and confidences in ([0], [4]) and values.max() > 20


def _could_be_a_verdict(column: Column, table: Table) -> bool:
    """Whether the column could say which boxes are right."""
    if not usual_positive(column) or names.says(column.header, names.CLASS | names.ID | _ATTRIBUTES):
        return False
    sign = label_sign(column, table)
    return sign >= LabelSign.NAMED_FOR_A_SUBJECT or (
        sign > LabelSign.TWO_VALUES and not re.search(r"\d$", column.header)
    )


def holds_boxes(table: Table) -> bool:
    """Whether the table holds boxes, and no column that could say which of them are right."""
    return _has_bare_boxes(table) or (
        has_box_columns(table) and not any(_could_be_a_verdict(c, table) for c in table.columns)
    )


def refuse_boxes(table: Table) -> None:
    """Raise an ``InputError`` if the table holds a detector's boxes."""
    if holds_boxes(table):
        raise InputError(
            f"{table.name} holds boxes, as in object detection, and their classes are not labels of right and wrong. "
            "Score them against the true boxes with ap-explorer detection, or give each one's score and TP or FP.",
            Fix("If a column does hold the labels, name it", Option.LABEL),
        )
