"""DOTA's text: ground truth with a file for each image, and results with a file for each class."""

import re
from pathlib import PurePosixPath

from ....core.errors import InputError
from ...annotations import ImageInfo, Readings
from ..collector import Collector, ExtraShape, bounds
from .declaration import FileBatch, Format, Sample
from .lines import Line, lines_of

_LABEL = "N{8}[WN]N?"
"""Four corners, a class, and any flag for difficult."""
_RESULTS_FILE = re.compile(r"(?i)task[12]_(.+)")


def _is_heading(line: Line) -> bool:
    return line.text.lstrip().lower().startswith(("imagesource", "gsd", "acquisition"))


def _is_labels(sample: Sample) -> bool:
    lines = [line for line in sample.lines if not _is_heading(line)]
    if not lines:
        return bool(sample.lines)
    return 2 * sum(re.fullmatch("N{8}WN?", line.shape) is not None for line in lines) > len(lines)


def _read_labels(batch: FileBatch) -> Readings:
    collector = Collector(batch.name)
    for file in batch.files():
        collector.images[file.image] = ImageInfo()
        for line in lines_of(file.name, file.text):
            if _is_heading(line):
                continue
            if not re.fullmatch(_LABEL, line.shape):
                raise line.unlike("four corners, a class and a flag for difficult")
            corners = line.numbers(0, 8)
            is_difficult = any(line.numbers(9))
            extra = ExtraShape(corners=corners)
            collector.add(line.place, file.image, line.fields[8], bounds(corners), difficult=is_difficult, extra=extra)
    return [collector.annotations("xyxy")]


def _class_of(file: str) -> str | None:
    match = _RESULTS_FILE.fullmatch(PurePosixPath(file).stem)
    return match[1] if match else None


def _is_results(sample: Sample) -> bool:
    """Its name alone could be that of an image's labels, which never start with a name or have ten fields."""
    return _class_of(sample.name) is not None and all(
        re.fullmatch(".N{9}|[WI]N{5}", one.shape) for one in sample.lines[:1]
    )


def _read_results(batch: FileBatch) -> Readings:
    """Task 1 has rotated boxes, and Task 2 upright ones."""
    collector = Collector(batch.name)
    for file in batch.files():
        label = _class_of(file.name)
        if label is None:
            raise InputError(f"{file.name} is not named for a class, as in Task1_ship.txt. Move or rename it.")
        for line in lines_of(file.name, file.text):
            if not re.fullmatch(".N{5}|.N{9}", line.shape):
                raise line.unlike("an image, a score and four corners")
            score, *corners = line.numbers(1)
            extra = ExtraShape(corners=corners) if len(corners) == 8 else None
            collector.add(line.place, line.fields[0], label, bounds(corners), score=score, extra=extra)
    return [collector.annotations("xyxy")]


DOTA = Format("DOTA", _is_labels, _read_labels, many_files=True)
DOTA_RESULTS = Format("DOTA results", _is_results, _read_results, many_files=True)
