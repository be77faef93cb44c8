"""The order in which detections take their turn. It is the same for every protocol, so it is found once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Array
from ..core.memo import memoize
from .data import DetectionData


@dataclass(frozen=True, eq=False)
class Ranking:
    """The detections that are kept, by class and then by falling score. A "ranked detection" is a position here."""

    rows: Array
    """Each one's position among the data's detections."""
    rank_in_image: Array
    """Its rank among those of its image and class, from 0."""
    image: Array
    label: Array
    score: Array
    class_edges: Array
    """(classes + 1,): where each class starts, and where the last ends."""

    def of_class(self, label: int) -> slice:
        """Return where one class's detections lie."""
        return slice(self.class_edges[label], self.class_edges[label + 1])

    @cached_property
    def by_score(self) -> Array:
        """Positions by falling score, with the classes pooled."""
        return by_falling_score(self.score)

    @cached_property
    def most_in_an_image(self) -> int:
        """The most detections that any image has of one class."""
        return int(self.rank_in_image.max(initial=-1)) + 1


def ranking(data: DetectionData, max_detections: int | None, whole_image: bool = False) -> Ranking:
    """Rank the detections, keeping the best ``max_detections`` of each image and class, or all of them.

    With ``whole_image``, that many are kept for each image, over all its classes.
    """
    whole = _rank_all(data)
    if max_detections is None:
        return whole
    if whole_image:
        return _capped_over_classes(data, max_detections)
    if whole.most_in_an_image <= max_detections:
        return whole
    return _capped(whole, max_detections)


@memoize()
def most_objects_in_a_group(data: DetectionData) -> int:
    """Return the most objects, other than crowds, that any image has of one class."""
    groups = data.group(data.truth.image, data.truth.label)[~data.truth.crowd]
    _, group_sizes = np.unique(groups, return_counts=True)
    return int(group_sizes.max(initial=0))


@memoize()
def _rank_all(data: DetectionData) -> Ranking:
    detections = data.detections
    # Stable sorts, the least important key first: equal scores stay in the order of their images.
    rows = stable_order(detections.image, len(data.images))
    rows = rows[by_falling_score(detections.score[rows])]
    rows = rows[stable_order(detections.label[rows], len(data.classes))]
    image = detections.image[rows]
    label = detections.label[rows]

    by_image = stable_order(image, len(data.images))
    rank_in_image = np.empty(len(rows), np.intp)
    rank_in_image[by_image] = positions_in_runs(data.group(image, label)[by_image])
    return Ranking(
        rows=rows,
        rank_in_image=rank_in_image,
        image=image,
        label=label,
        score=detections.score[rows],
        class_edges=np.searchsorted(label, np.arange(len(data.classes) + 1)),
    )


@memoize(keep=2)
def _capped(whole: Ranking, max_detections: int) -> Ranking:
    return _only(whole, np.flatnonzero(whole.rank_in_image < max_detections))


@memoize(keep=2)
def _capped_over_classes(data: DetectionData, max_detections: int) -> Ranking:
    """Of equal scores, those that come first in the file are kept, as by the LVIS API."""
    whole = _rank_all(data)
    image = data.detections.image
    if np.bincount(image).max(initial=0) <= max_detections:
        return whole
    rows = by_falling_score(data.detections.score)
    rows = rows[stable_order(image[rows], len(data.images))]
    is_kept = np.empty(len(rows), bool)
    is_kept[rows] = positions_in_runs(image[rows]) < max_detections
    return _only(whole, np.flatnonzero(is_kept[whole.rows]))


def _only(whole: Ranking, kept: Array) -> Ranking:
    return Ranking(
        rows=whole.rows[kept],
        rank_in_image=whole.rank_in_image[kept],
        image=whole.image[kept],
        label=whole.label[kept],
        score=whole.score[kept],
        class_edges=np.searchsorted(kept, whole.class_edges),
    )


def stable_order(codes: Array, count: int) -> Array:
    """Return the order that sorts whole numbers below ``count``, with ties left as they are.

    They are made as narrow as can be, since NumPy sorts integers of up to 16 bits in linear time.
    """
    return np.argsort(codes.astype(np.min_scalar_type(count)), kind="stable")


def by_falling_score(score: Array) -> Array:
    """Return the order from the highest score to the lowest, with ties left as they are.

    The bits of a positive float sort as the float does. So each score's 32 bits and its position go into one integer,
    and NumPy sorts bare integers several times as quickly as it finds an order.
    """
    with np.errstate(over="ignore"):
        narrow = (score + 0.0).astype(np.float32)  # adding 0 turns -0.0 into 0.0, so that they tie
    keys = -narrow.view(np.int32).astype(np.int64) << 32
    keys |= np.arange(len(score))
    keys.sort()
    order = keys & 0xFFFF_FFFF
    ordered = score[order]
    if (ordered[1:] <= ordered[:-1]).all():
        return order
    # Some scores are negative, or differ only beyond 32 bits. The rest are in order, which makes this sort quick.
    return order[np.argsort(-ordered, kind="stable")]


def positions_in_runs(values: Array) -> Array:
    """Return each value's position in its run of equal values: [4, 4, 7, 7, 7] gives [0, 1, 0, 1, 2]."""
    index = np.arange(len(values))
    starts_a_run = np.diff(values, prepend=-1) != 0
    run_start = np.maximum.accumulate(np.where(starts_a_run, index, 0))
    return index - run_start
