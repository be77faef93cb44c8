"""Text whose columns have no names, but an order that a benchmark or a tool has fixed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import polars as pl

from ....core.arrays import Array
from ....core.errors import InputError
from ...annotations import ImageInfo, RawAnnotations, Readings, open_readings
from ...box_formats import are_fractions
from ...data import ONLY_CLASS
from ..collector import Collector
from .declaration import FileBatch, Format, Sample, TextFile
from .lines import Line, lines_of


def _lines(file: TextFile, pattern: str, expected: str) -> Iterator[Line]:
    """The file's lines, which must all have a shape that matches."""
    is_sound = re.compile(pattern).fullmatch
    for line in lines_of(file.name, file.text):
        if not is_sound(line.shape):
            raise line.unlike(expected)
        yield line


def _columns(sample: Sample, pattern: str, start: int = 0) -> Array | None:
    """The sample's numbers from the field ``start`` on, by column; or None, unless most lines match."""
    if not sample.has_lines_like(pattern):
        return None
    rows = [line.numbers(start) for line in sample.lines if re.fullmatch(pattern, line.shape)]
    width = min(map(len, rows))
    return np.array([row[:width] for row in rows]).T


def _are_whole(values: Array, low: float, high: float = np.inf) -> bool:
    return bool(((values == np.round(values)) & (low <= values) & (values <= high)).all())


def _under_our_protocol(annotations: RawAnnotations, benchmark: str, is_truth: bool) -> Readings:
    note = f"{benchmark}'s benchmark has rules of its own. This number follows the chosen protocol instead."
    if is_truth:
        annotations = annotations.noting(note)
    return [annotations]


# KITTI: class, truncation, occlusion, angle, the corners, seven numbers in 3D, and a detection's score.
_KITTI = "WN{14,15}"


def _is_kitti(sample: Sample) -> bool:
    columns = _columns(sample, _KITTI, start=1)
    return columns is not None and _are_whole(columns[1], -1, 3) and bool((np.abs(columns[0]) <= 2).all())


def _read_kitti(batch: FileBatch) -> Readings:
    collector = Collector(batch.name)
    for file in batch.files():
        image = file.image
        collector.images[image] = ImageInfo()
        for line in _lines(file, _KITTI, "KITTI's 15 fields"):
            score = float(line.fields[15]) if len(line.fields) > 15 else None
            collector.add(line.place, image, line.fields[0], line.numbers(4, 8), score=score)
    return _under_our_protocol(collector.annotations("xyxy"), "KITTI", batch.is_truth)


# VisDrone: left, top, width, height, score, class, truncation, occlusion.
_VISDRONE = "N{8}"
_VISDRONE_CLASSES = "pedestrian people bicycle car van truck tricycle awning-tricycle bus motor"
_VISDRONE_NAMES = {str(number): name for number, name in enumerate(_VISDRONE_CLASSES.split(), 1)}


def _is_visdrone(sample: Sample) -> bool:
    columns = _columns(sample, _VISDRONE)
    if columns is None or are_fractions(columns[1:4]):
        return False
    return _are_whole(columns[5], 0, 11) and _are_whole(columns[6:], -1, 2)


def _read_visdrone(batch: FileBatch) -> Readings:
    collector = Collector(batch.name)
    for file in batch.files():
        image = file.image
        collector.images[image] = ImageInfo()
        for line in _lines(file, _VISDRONE, "VisDrone's eight numbers"):
            *box, score, number = line.numbers(0, 6)
            label = f"{number:g}"
            is_ignored = score == 0 or label not in _VISDRONE_NAMES  # the class 0 is a region, and 11 is "others"
            collector.add(line.place, image, label, box, score=score, region=batch.is_truth and is_ignored)
    collector.class_names = _VISDRONE_NAMES
    return _under_our_protocol(collector.annotations("xywh"), "VisDrone", batch.is_truth)


# MOTChallenge: frame, track, left, top, width, height, confidence; then a class and a visibility, or x, y and z.
_MOT = "N{7}(N{2,3})?"


def _is_mot(sample: Sample) -> bool:
    columns = _columns(sample, _MOT)
    if columns is None or not _are_whole(columns[0], 0) or not _are_whole(columns[1], -1):
        return False
    if are_fractions(columns[2:6]):
        return False
    has_no_tracks = (columns[1] == -1).all()
    if len(columns) == 7:  # as many as a class, a box, a score and a track id
        return bool(has_no_tracks) or PurePosixPath(sample.name).stem in ("gt", "det")
    # In a polygon's line, these would be pixels.
    return bool(has_no_tracks or (np.abs(columns[6]) <= 1).all() or (columns[7:] == -1).all())


def _sequence(file: str) -> str:
    """MOTChallenge keeps a sequence in SEQUENCE/gt/gt.txt, and a tracker's results for it in SEQUENCE.txt."""
    path = PurePosixPath(file)
    names = [part for part in (*path.parent.parts, path.stem) if part not in ("gt", "det")]
    return names[-1] if names else ""


def _read_mot(batch: FileBatch) -> Readings:
    other_side = "det" if batch.is_truth else "gt"
    members = [member for member in batch.members if member.path.stem != other_side] or batch.members
    collector = Collector(batch.name)
    classes: set[str] = set()
    for file in map(batch.decoded, members):
        folder = f"{_sequence(file.name)}/" if len(members) > 1 else ""
        for line in _lines(file, _MOT, "MOTChallenge's frame, track, box and confidence"):
            frame, _, *box, confidence = line.numbers(0, 7)
            label = f"{float(line.fields[7]):g}" if len(line.fields) == 9 else "-1"
            is_ignored = batch.is_truth and confidence == 0
            if not is_ignored:
                classes.add(label)
            collector.add(line.place, f"{folder}{frame:06.0f}", label, box, score=confidence, region=is_ignored)
    annotations = collector.annotations("xywh")
    if len(classes) <= 1:
        annotations = replace(annotations, label=pl.repeat(ONLY_CLASS, len(annotations), eager=True), has_classes=False)
    return _under_our_protocol(annotations, "MOTChallenge", batch.is_truth)


# RetinaNet: image, corners, class. An image without objects stands alone. Scripts add a score, or drop the class.
_RETINANET = "I(N{4}(W|WN|NW|N|NN)?)?"


def _is_retinanet(sample: Sample) -> bool:
    with_boxes = [line for line in sample.lines if len(line.fields) > 1]
    if not with_boxes or not sample.has_lines_like(_RETINANET):
        return False
    rows = [line.numbers(1) for line in with_boxes if re.fullmatch("IN{5,6}", line.shape)]
    if not rows:
        return True
    # Where the class is a number, it could also stand before the box. It is the column with the small numbers.
    largest_first = max(row[0] for row in rows)
    return max(min(row[4:]) for row in rows) < max(largest_first, 2)


def _class_and_score(line: Line) -> tuple[str | None, float | None]:
    """From the fields after the box, of which a score is the one with decimals."""
    label = None
    score = None
    for field, letter in zip(line.fields[5:], line.shape[5:], strict=True):
        is_class = letter == "W" or (label is None and "W" not in line.shape and field.isdecimal())
        if is_class:
            label = field
        else:
            score = float(field)
    return label, score


def _read_retinanet(batch: FileBatch) -> Readings:
    (file,) = batch.files()
    collector = Collector(batch.name)
    lines = list(_lines(file, _RETINANET, "an image, its box's corners and a class"))
    has_classes = all(_class_and_score(line)[0] for line in lines if len(line.fields) > 1)
    for line in lines:
        collector.images[line.fields[0]] = ImageInfo()
        if len(line.fields) == 1:
            continue
        label, score = _class_and_score(line)
        if not has_classes:
            if line.shape not in ("INNNN", "INNNNN"):
                raise line.unlike("like the lines that have no class")
            label = ONLY_CLASS
            score = float(line.fields[5]) if len(line.fields) > 5 else None
        collector.add(line.place, line.fields[0], label, line.numbers(1, 5), score=score)
    annotations = replace(collector.annotations("xyxy"), has_classes=has_classes)
    likeliest, *others = open_readings(annotations, ["xyxy", "xywh", "cxcywh"])
    if has_classes and likeliest.box_format == "xyxy":  # RetinaNet's own form, and so no guess
        likeliest = replace(likeliest, guess="")
    return [likeliest, *others]


# YOLO for Keras: an image, and then "left,top,right,bottom,class" for each of its boxes, between spaces.
# A match starts only at the first space of a run, or a long run would be read again from each of its spaces.
_KERAS_BOX = r"(?<!\s)\s++(?:-?[\d.]++,){4}\d++(?!\S)"


def _is_keras(sample: Sample) -> bool:
    return any(re.fullmatch(rf"[^,]+?({_KERAS_BOX})++\s*+", line.text) for line in sample.lines[:20])


def _read_keras(batch: FileBatch) -> Readings:
    (file,) = batch.files()
    collector = Collector(batch.name)
    for line in lines_of(file.name, file.text, strict=False):
        image = re.sub(_KERAS_BOX, "", line.text).strip()
        if "," in image:
            raise InputError(f"{line.place} is not an image, and left,top,right,bottom,class for each box. Correct it.")
        collector.images[image] = ImageInfo()
        for box in re.findall(_KERAS_BOX, line.text):
            *corners, label = box.split(",")
            try:
                collector.add(line.place, image, label, list(map(float, corners)))
            except ValueError:
                raise line.unlike("an image and its boxes") from None
    return [collector.annotations("xyxy", lists_every_image=True)]


KITTI = Format("KITTI", _is_kitti, _read_kitti, many_files=True)
VISDRONE = Format("VisDrone", _is_visdrone, _read_visdrone, many_files=True)
MOT = Format("MOTChallenge", _is_mot, _read_mot, many_files=True, whole_data_sets=True, both_sides=True)
RETINANET = Format("RetinaNet", _is_retinanet, _read_retinanet)
KERAS = Format("YOLO for Keras", _is_keras, _read_keras)
