"""Boxes whose numbers cannot be right. A slip whose meaning is plain is put right, and anything else is refused."""

from dataclasses import replace

import numpy as np

from ...core.errors import InputError
from ...core.notes import Fix, Note, Option
from ...core.text import counted
from ..annotations import RawAnnotations
from ..box_formats import BOX_FORMATS, CORNER_FORMATS, are_few, from_xywh

_LARGEST = 1e15
_SLIVER_PIXELS = 2
_SLIVER_FRACTION = 0.004
"""A box that is clipped to its image can end this far before it starts."""


def checked(annotations: RawAnnotations, option: Option) -> RawAnnotations:
    """With sound boxes, and a note on any guess. ``option`` is the one that sets this side's box format."""
    is_finite = (np.abs(annotations.numbers) < _LARGEST).all(axis=0)
    if not is_finite.all():
        place = annotations.where(int(is_finite.argmin()))
        raise InputError(f"{place}: the box has a number that is not finite. Correct it, or delete it.")
    if (annotations.box[2:] < 0).any():
        annotations = _without_negative_sizes(annotations, option)
    if option is Option.BOXES and annotations.score is not None and np.isnan(annotations.score).any():
        place = annotations.where(int(np.isnan(annotations.score).argmax()))
        raise InputError(f"{place}: the detection has no score. Give it one, or delete it.")
    if annotations.guess:
        return annotations.noting(Note(annotations.guess, Fix("You can say what the box format is", option)))
    return annotations


def _without_negative_sizes(annotations: RawAnnotations, option: Option) -> RawAnnotations:
    """Corners that were dragged backwards are swapped, and any other box of negative size becomes empty."""
    box = annotations.box
    size = box[2:]
    is_negative = (size < 0).any(axis=0)
    is_sliver = (size >= -(_SLIVER_FRACTION if annotations.fractions else _SLIVER_PIXELS)).all(axis=0)
    is_flipped = np.asarray(is_negative & ~is_sliver)
    if is_flipped.any() and not are_few(is_flipped):
        raise InputError(
            f"{annotations.where(int(is_flipped.argmax()))}: read as {BOX_FORMATS[annotations.box_format]}, "
            "the box has a negative size. Correct it.",
            Fix("Or say what the box format is", option),
        )
    if annotations.box_format in CORNER_FORMATS:
        box = np.concatenate([box[:2] + size.clip(max=0), np.abs(size)])
        outcome = "Its corners were swapped"
    else:
        box = np.concatenate([box[:2], size.clip(min=0)])
        outcome = "It is taken as empty, and so matches nothing"
    others = int(is_negative.sum()) - 1
    also = f", like {counted(others, 'other')}" if others else ""
    note = f"{annotations.where(int(is_negative.argmax()))}: the box has a negative size{also}. {outcome}."
    numbers = np.where(is_negative, from_xywh(box, annotations.box_format), annotations.numbers)
    return replace(annotations, numbers=numbers).noting(note)
