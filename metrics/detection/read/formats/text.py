"""A text file for each image, as YOLO and many scripts write; or for each class, as the VOC kit does."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import PurePosixPath

import numpy as np

from ....core.arrays import Array
from ....core.errors import InputError
from ....core.text import counted
from ...annotations import ImageInfo, RawAnnotations, Readings, open_readings
from ...box_formats import are_fractions, from_xywh, to_xywh, within_unit_square
from ...written_shapes import WrittenMasks
from ..collector import Collector, ExtraShape, bounds
from .declaration import FileBatch, Format, Sample
from .lines import Line, lines_of

_KIT_FILE = re.compile(r"(?:comp\d[^_]*+_(?:[0-9a-f-]{36}_)?)?det_(?:test|val|train)[^_]*+_(.+)")
_CLASS_AND_NUMBERS = re.compile(r"[WN]N{4,}")
_SAMPLE = 300


def _box_lines(batch: FileBatch, collector: Collector) -> Iterator[tuple[str, Line, bool]]:
    """Each line with its image, and whether it ends in the word 'difficult'."""
    for file in batch.files():
        image = file.image
        collector.images[image] = ImageInfo()
        for line in lines_of(file.name, file.text):
            is_difficult = line.fields[-1].lower() == "difficult"
            if is_difficult:
                line = line._replace(fields=line.fields[:-1], shape=line.shape[:-1])
            if not _CLASS_AND_NUMBERS.fullmatch(line.shape):
                raise line.unlike("a class and a box's numbers")
            yield image, line, is_difficult


def _read_per_image(batch: FileBatch) -> Readings:
    first_lines = islice(_box_lines(batch, Collector(batch.name)), _SAMPLE)
    rows = [line.numbers(1) for _, line, _ in first_lines]
    keypoints = _keypoint_shape(rows, batch.keypoint_shape)
    if keypoints:
        return [_read_poses(batch, *keypoints)]
    if any(_is_polygon(row, batch.is_truth) for row in rows):
        return [_read_polygons(batch)]
    return _read_boxes(batch)


def _is_polygon(numbers: list[float], is_truth: bool) -> bool:
    """Six numbers are a triangle, unless they are a box, a score and a track id."""
    if len(numbers) == 6:
        return (is_truth and are_fractions(np.array(numbers))) or not numbers[5].is_integer()
    return len(numbers) > 6


def _keypoint_shape(rows: list[list[float]], declared: tuple[int, int] | None) -> tuple[int, int] | None:
    """Return how many keypoints follow each box, and how many numbers each has; or None, if these are no poses."""
    widths = {len(row) for row in rows}
    if len(widths) != 1:
        return None
    after_box = widths.pop() - 4
    if declared and after_box - declared[0] * declared[1] in (0, 1, 2):  # a score and a track id may follow
        return declared
    table = np.array(rows)
    for each in (3, 2):
        count = after_box - after_box % each
        if count < 2 * each or after_box - count > 1:
            continue
        points = table[:, 4 : 4 + count].reshape(len(rows), -1, each)
        has_flags = each == 3 and np.isin(points[..., 2], (0, 1, 2)).all()
        if has_flags or (count > 4 and len(rows) > 1 and _lie_in_their_boxes(points[..., :2], table[:, :4])):
            return count // each, each
    return None


def _lie_in_their_boxes(points: Array, cxcywh: Array) -> bool:
    """Whether points of the shape (n, k, 2) lie in boxes that lie in the image, as a polygon's vertices would not."""
    centre = cxcywh[:, None, :2]
    size = cxcywh[:, None, 2:]
    is_in_image = (np.abs(centre - 0.5) + size / 2 <= 0.52).all(axis=-1)
    is_in_box = (np.abs(points - centre) <= 0.6 * size).all(axis=-1) | (points == 0).all(axis=-1)
    # Read as a box, a polygon's first two vertices give a size that is nearly the centre.
    is_polygon = np.median(np.abs(size - centre).max(axis=-1)) < 0.05
    return bool(is_in_image.mean() > 0.8 and is_in_box.mean() > 0.9 and not is_polygon)


def _read_poses(batch: FileBatch, keypoints: int, numbers_each: int) -> RawAnnotations:
    """A class, a box, the keypoints, and then any score."""
    collector = Collector(batch.name)
    end = 4 + keypoints * numbers_each
    for image, line, _ in _box_lines(batch, collector):
        numbers = line.numbers(1)
        if not end <= len(numbers) <= end + 2:
            raise line.unlike(f"a class, a box and the {end - 4} numbers of its keypoints")
        points = numbers[4:end]
        if numbers_each == 2:  # without flags, a point that is not labelled is negative
            pairs = zip(points[0::2], points[1::2], strict=True)
            points = [value for x, y in pairs for value in (x, y, float(x >= 0 and y >= 0))]
        score = numbers[end] if len(numbers) > end else None
        extra = ExtraShape(keypoints=array("d", points))
        collector.add(line.place, image, line.fields[0], numbers[:4], score=score, extra=extra)
    return _without_track_ids(collector.annotations("cxcywh"))


def _read_polygons(batch: FileBatch) -> RawAnnotations:
    """A class, the vertices, and then any score. Plain boxes may stand among them."""
    collector = Collector(batch.name)
    for image, line, is_difficult in _box_lines(batch, collector):
        numbers = line.numbers(1)
        if not _are_vertices(numbers):
            raise InputError(
                f"{line.place} has {len(numbers)} numbers after its class, in no format that is known. "
                "Give each box as a class and four numbers, with any score before or after those."
            )
        if len(numbers) % 2 == 0 and numbers[-1] > 1.5:
            numbers.pop()  # a track id, after the score
        score = numbers.pop() if len(numbers) % 2 else None
        extra = None
        if len(numbers) > 4:
            corners = bounds(numbers)
            extra = ExtraShape.polygon(numbers)
        else:
            corners = from_xywh(to_xywh(np.array(numbers), "cxcywh"), "xyxy").tolist()
        collector.add(line.place, image, line.fields[0], corners, score=score, difficult=is_difficult, extra=extra)
    return _rotated_if_rectangles(_without_track_ids(collector.annotations("xyxy")))


def _rotated_if_rectangles(annotations: RawAnnotations) -> RawAnnotations:
    """YOLO writes a rotated box as it does a polygon. Take them as rotated boxes if that is what nearly all are."""
    masks = annotations.shapes["mask"]() if "mask" in annotations.shapes else None
    rotated = masks.as_rotated() if isinstance(masks, WrittenMasks) else None
    if rotated is None:
        return annotations
    # In fractions of an oblong image a rectangle's angles change, but its diagonals still cross at their middles.
    corners = rotated.corners
    off_centre = np.abs(corners[:, 0] + corners[:, 2] - corners[:, 1] - corners[:, 3]).max(axis=1)
    if np.mean(off_centre <= 0.1 * np.ptp(corners, axis=1).max(axis=1)) < 0.7:
        return annotations
    return replace(annotations, shapes={"rotated": lambda: rotated})


def _without_track_ids(annotations: RawAnnotations) -> RawAnnotations:
    """Without save_conf, Ultralytics' tracker writes each track's id where the score would be."""
    score = annotations.score
    if score is not None and annotations.fractions and (score == np.round(score)).all() and score.max() > 1:
        return replace(annotations, score=None).noting(f"The lines of {annotations.name} end in a track id.")
    return annotations


def _read_boxes(batch: FileBatch) -> Readings:
    """A class and four numbers. A fifth may be a score before or after them, or a flag, and a sixth a track id."""
    collector = Collector(batch.name)
    fifth = array("d")
    first: Line | None = None
    for image, line, is_difficult in _box_lines(batch, collector):
        first = first or line
        numbers = line.numbers(1)
        if _is_polygon(numbers, batch.is_truth):
            return [_read_polygons(batch)]
        if len(line.fields) != len(first.fields):
            raise InputError(
                f"{line.place} has {counted(len(numbers), 'number')} after its class, but {first.place} has "
                f"{len(first.fields) - 1}. Give every box the same numbers."
            )
        collector.add(line.place, image, line.fields[0], numbers[:4], difficult=is_difficult)
        fifth.extend(numbers[4:5])
    annotations = collector.annotations("xyxy")
    if not fifth:
        return _readings(annotations)
    if not batch.is_truth:
        return _readings_with_scores(annotations, np.array(fifth))
    if np.isin(fifth, (0, 1)).all():
        return _readings(replace(annotations, difficult=np.array(fifth) == 1), ", and then a flag for difficult")
    if _without_track_ids(replace(annotations, score=np.array(fifth))).score is None:
        return _readings(annotations)
    raise InputError(f"{annotations.where(0)} has a score, as a detection does. Are the two given the wrong way round?")


def _readings(annotations: RawAnnotations, more_words: str = "", is_yolos_order: bool = True) -> Readings:
    """Fractions are likeliest to be YOLO's centres, and pixels to be corners."""
    annotations = replace(annotations, fractions=are_fractions(annotations.numbers))
    if not annotations.fractions:
        return open_readings(annotations, ["xyxy", "xywh", "cxcywh"], more_words)
    likeliest, *others = open_readings(annotations, ["cxcywh", "xywh", "xyxy"], more_words)
    if is_yolos_order:
        likeliest = replace(likeliest, guess="")
    return [likeliest, *others]


def _readings_with_scores(annotations: RawAnnotations, fifth: Array) -> Readings:
    """``annotations`` has each line's first four numbers. The score is either the first or the fifth."""
    first = annotations.numbers[0]
    score_last = _without_track_ids(replace(annotations, score=fifth))
    if score_last.score is None:
        return _readings(score_last)
    score_first = replace(annotations, numbers=np.vstack([annotations.numbers[1:], fifth]), score=first)
    if_last = _readings(score_last, ", before the score")
    if_first = _readings(score_first, ", after the score", is_yolos_order=False)
    if annotations.fractions or (_are_probabilities(fifth) and not _are_probabilities(first)):
        return if_last + if_first
    return if_first + if_last


def _are_probabilities(values: Array) -> bool:
    return bool(((values >= 0) & (values <= 1)).all())


def _is_per_image(sample: Sample) -> bool:
    """Its first line is a class and numbers, and not a header or an image's name."""
    if not sample.name.lower().endswith(".txt") or sample.is_json:
        return False
    if not sample.lines:
        return True
    first = sample.lines[0]
    if re.fullmatch("[WN]N{7,}", first.shape):
        return _are_vertices([number for number in first.numbers(1) if number != 2])  # 2: a visible keypoint
    return bool(re.fullmatch("[WN]NN[WN]*", first.shape))


def _are_vertices(numbers: list[float]) -> bool:
    """YOLO's polygons are in fractions. Other long lines could mean anything."""
    return within_unit_square(np.array(numbers[:-2]))


def _class_of(file: str) -> str | None:
    match = _KIT_FILE.fullmatch(PurePosixPath(file).stem)
    return match[1] if match else None


def _read_kit(batch: FileBatch) -> Readings:
    collector = Collector(batch.name)
    for file in batch.files():
        label = _class_of(file.name)
        if label is None:
            raise InputError(f"{file.name} is not named for a class, as the VOC kit's results are. Move or rename it.")
        for line in lines_of(file.name, file.text):
            if line.shape[1:] != "NNNNN":
                raise line.unlike("an image, a score and four corners")
            score, *corners = line.numbers(1)
            collector.add(line.place, line.fields[0], label, corners, score=score)
    return [collector.annotations("xyxy")]


VOC_KIT = Format("VOC kit", lambda sample: _class_of(sample.name) is not None, _read_kit, many_files=True)
TEXT = Format("Text", _is_per_image, _read_per_image, many_files=True)
