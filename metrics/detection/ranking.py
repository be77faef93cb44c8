"""The order in which detections take their turn. It is the same for every protocol, so it is found once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..core.memo import memoize
from .data import DetectionData


@dataclass(frozen=True, eq=False)
class Ranking:
    rows: Array
    """The detections that are kept, by class and then by rank. The next four are in this order."""
    place: Array
    """Its rank among those of its picture and class, from 0."""
    image: Array
    label: Array
    score: Array
    edges: Array
    """Where each class starts, and where the last ends."""

    @cached_property
    def by_score(self) -> Array:
        """Positions, with the classes pooled."""
        return by_falling_score(self.score)

    @cached_property
    def deepest(self) -> int:
        return int(self.place.max(initial=-1)) + 1


def ranking(boxes: DetectionData, kept: int | None) -> Ranking:
    whole = _whole(boxes)
    return whole if kept is None or whole.deepest <= kept else _cut(whole, kept)


@memoize()
def _whole(boxes: DetectionData) -> Ranking:
    found, pictures, classes = boxes.found, len(boxes.images), len(boxes.classes)
    rows = stable_order(found.image, pictures)
    rows = rows[by_falling_score(found.score[rows])]
    rows = rows[stable_order(found.label[rows], classes)]
    image, label = found.image[rows], found.label[rows]
    by_image, place = stable_order(image, pictures), np.empty(len(rows), np.intp)
    place[by_image] = places((image * classes + label)[by_image])
    return Ranking(rows, place, image, label, found.score[rows], np.searchsorted(label, np.arange(classes + 1)))


@memoize(keep=2)
def _cut(whole: Ranking, kept: int) -> Ranking:
    stay = np.flatnonzero(whole.place < kept)
    columns = (whole.rows, whole.place, whole.image, whole.label, whole.score)
    rows, place, image, label, score = (column[stay] for column in columns)
    return Ranking(rows, place, image, label, score, np.searchsorted(stay, whole.edges))


def stable_order(codes: Array, count: int) -> Array:
    """NumPy sorts integers of up to 16 bits in linear time."""
    return np.argsort(codes.astype(np.min_scalar_type(count)), kind="stable")


def by_falling_score(score: Array) -> Array:
    """Ties stay in order. Polars sorts on every core."""
    rows = pl.DataFrame({"score": score + 0.0}).with_row_index().sort("score", descending=True, maintain_order=True)
    return rows["index"].to_numpy().astype(np.intp)


def places(runs: Array) -> Array:
    """Each value's position in its run of equal values."""
    index = np.arange(len(runs))
    return index - np.maximum.accumulate(np.where(np.diff(runs, prepend=-1) != 0, index, 0))
