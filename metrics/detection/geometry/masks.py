"""Masks, held as COCO's run lengths. The mask library rasterises polygons and measures overlaps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np

from ...core.arrays import Array, Json
from ...core.cancellation import checkpoint
from ...core.lazy_import import coco_mask, contourpy, shapely
from ...core.limits import MOST_MASK_PIXELS
from ...packing import PayloadReader, PayloadWriter, require, typed
from ...present.drawing import Drawing, Stroke
from . import run_lengths
from .declaration import Geometry, OverlapRules, ShapePairs, Shapes

Polygons = Sequence[Sequence[float]]
"""The parts of one mask, each as x1, y1, x2, y2 and so on."""
_DRAWING_GRID = 160
"""A mask is outlined from at most this many samples along each side."""
_MOST_OUTLINES = 20


def rasterise(masks: Sequence[Polygons], width: int, height: int) -> list[str]:
    """Return the run lengths of masks on images of one size. Their polygons must have been checked."""
    every_polygon = [polygon for polygons in masks for polygon in polygons]
    parts = coco_mask.frPyObjects(every_polygon, height, width) if every_polygon else []
    texts = []
    for start, end in pairwise(accumulate(map(len, masks), initial=0)):
        whole = parts[start] if end - start == 1 else coco_mask.merge(parts[start:end])
        texts.append(whole["counts"].decode())
    return texts


def compress(counts: Sequence[int], width: int, height: int) -> str:
    """Return the text of runs that are given as numbers. They must add up to the size."""
    return coco_mask.frPyObjects({"size": [height, width], "counts": counts}, height, width)["counts"].decode()


def encode(bitmap: Array) -> str:
    """Return the run lengths of a bitmap of the shape (height, width)."""
    return coco_mask.encode(np.asfortranarray(bitmap, np.uint8))["counts"].decode()


@dataclass(frozen=True, eq=False)
class Masks(Shapes):
    """The masks of n instances. Make them with ``of``, which checks them."""

    counts: Array
    """(n,) of text."""
    size: Array
    """(2, n): the width and height of each one's image, in pixels."""
    pixels: Array
    """(n,): how many each covers."""
    pixel_bounds: Array
    """(4, n)."""
    pixel_side: float = 1
    """The length of a pixel. It is less than 1 where lengths are fractions of the image."""

    @classmethod
    def of(cls, counts: Sequence[str], size: Array, pixel_side: float = 1) -> Self:
        """Return the masks with these run lengths, or raise ``BadMask``."""
        pixels, bounds = run_lengths.measure(counts, size)
        return cls(np.fromiter(counts, object, len(counts)), size, pixels, bounds, pixel_side)

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, rows: Array) -> Self:
        return replace(
            self,
            counts=self.counts.take(rows),
            size=self.size.take(rows, axis=1),
            pixels=self.pixels.take(rows),
            pixel_bounds=self.pixel_bounds.take(rows, axis=1),
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(
            counts=np.concatenate([part.counts for part in parts]),
            size=np.hstack([part.size for part in parts]),
            pixels=np.concatenate([part.pixels for part in parts]),
            pixel_bounds=np.hstack([part.pixel_bounds for part in parts]),
            pixel_side=parts[0].pixel_side,
        )

    @property
    def nbytes(self) -> int:
        return sum(map(len, self.counts)) + 120 * len(self)

    def area(self) -> Array:
        return self.pixels * self.pixel_side**2

    def bounds(self) -> Array:
        return self.pixel_bounds * self.pixel_side

    def identity(self) -> Array:
        # Each hash goes in two halves, since a float cannot hold all of its 64 bits.
        hashes = np.fromiter(map(hash, self.counts), np.int64, len(self))
        return hashes.view(np.int32).reshape(-1, 2).T

    def records(self, rows: Array) -> list[dict[str, Json]]:
        """Return the masks at ``rows`` as COCO writes them, and as the mask library takes them."""
        sizes = self.size[::-1, rows].T.tolist()
        return [{"size": size, "counts": counts} for size, counts in zip(sizes, self.counts[rows], strict=True)]

    def drawing(self, row: int) -> Drawing:
        left, top, right, bottom = self.bounds()[:, row]
        strokes = [Stroke("outline", (outline * self.pixel_side).tolist()) for outline in self._outlines(row)]
        return Drawing((left, top, right - left, bottom - top), tuple(strokes))

    def _outlines(self, row: int) -> list[Array]:
        """Return the longest edges of a mask, each as (points, 2), from a grid of its pixels and not a whole bitmap."""
        if not self.pixels[row]:
            return []
        left, top, right, bottom = self.pixel_bounds[:, row].astype(int)
        step = -(-max(right - left, bottom - top) // _DRAWING_GRID)
        xs = np.arange(left, right, step)
        ys = np.arange(top, bottom, step)
        runs = run_lengths.decode([self.counts[row]])
        run_ends = np.cumsum(np.column_stack([runs.empty, runs.filled]))
        # A pixel is filled if an odd number of runs end at or before it.
        is_filled = np.searchsorted(run_ends, xs * self.size[1, row] + ys[:, None], "right") % 2
        padded = np.pad(is_filled, 1)  # the margin closes every edge
        edges: Any = contourpy.contour_generator(z=padded).lines(0.5)
        longest = sorted(edges, key=len, reverse=True)[:_MOST_OUTLINES]
        smoothed = [shapely.get_coordinates(shapely.linestrings(edge).simplify(0.6)) for edge in longest]
        return [(edge - 0.5) * step + (left, top) for edge in smoothed]

    def cell_text(self, row: int) -> str:
        left, top, _, _ = self.pixel_bounds[:, row]
        return f"{self.pixels[row]:,.0f} pixels from ({left:g}, {top:g})"


@dataclass(frozen=True)
class MaskGeometry(Geometry[Masks]):
    """Masks overlap by the pixels that they share, divided by the pixels that they cover."""

    key = "mask"
    noun = "mask"
    plural = "masks"

    def overlap(self, detections: Masks, truth: Masks, pairs: ShapePairs, rules: OverlapRules) -> Array:
        """Return each pair's IoU. The library is called once for each object, with all the detections near it."""
        order = np.argsort(pairs.truth, kind="stable")
        firsts = np.flatnonzero(np.diff(pairs.truth[order], prepend=-1))
        detected = detections.records(pairs.detection[order])
        objects = truth.records(pairs.truth[order][firsts])
        crowds = pairs.is_crowd[order][firsts].tolist()
        library_iou = coco_mask.iou
        in_order = np.empty((len(order), 1))
        for (start, end), true, is_crowd in zip(pairwise([*firsts.tolist(), len(order)]), objects, crowds, strict=True):
            checkpoint()
            in_order[start:end] = library_iou(detected[start:end], [true], [is_crowd])
        iou = np.empty(len(order))
        iou[order] = in_order[:, 0]
        return iou

    def as_coco(self, shapes: Masks) -> dict[str, list[Json]]:
        return {"segmentation": shapes.records(np.arange(len(shapes)))}

    def pack(self, writer: PayloadWriter, shapes: Masks) -> dict[str, Json]:
        counts = writer.column(shapes.counts.tolist())
        return {"mask": {"counts": counts, "size": writer.column(shapes.size), "pixel": float(shapes.pixel_side)}}

    def unpack(self, reader: PayloadReader, entries: Json, count: int) -> Masks:
        own = entries["mask"]
        counts = reader.text(own["counts"]).to_list()
        size = reader.numbers(own["size"], "i", low=1, high=MOST_MASK_PIXELS).reshape(2, count)
        require(len(counts) == count and 0 < typed(own["pixel"], float) <= 1)
        return Masks.of(counts, size, own["pixel"])

    def are_comparable(self, detections: Masks, truth: Masks, detection_image: Array, truth_image: Array) -> bool:
        """Return whether all the masks of each image have one size."""
        image = np.concatenate([detection_image, truth_image])
        with_sizes = np.vstack([image, np.hstack([detections.size, truth.size])])
        return np.unique(with_sizes, axis=1).shape[1] == len(np.unique(image))


MASK = MaskGeometry()
