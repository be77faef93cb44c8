"""The declaration of detection."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from pycocotools.coco import COCO

from ..core.arrays import spread
from ..core.errors import InputError
from ..core.limits import Limits
from ..image_store import IMAGE_FILE
from ..kind import Kind
from ..scores.read.boxes import holds_boxes
from ..tables.forms import as_table, glimpse
from ..tables.members import Member, is_archive
from ..tables.source import Source, zip_names, zip_starts
from .data import DetectionData, Detectors
from .packing import pack_detectors, unpack_detectors
from .read.formats import format_of
from .read.formats.coco import COCO_RESULTS
from .read.formats.headerless import MOT, RETINANET, VISDRONE
from .read.formats.table import TABLE
from .read.formats.text import TEXT, VOC_KIT
from .read.formats.unknown_json import UNKNOWN_JSON
from .read.formats.xml import VOC
from .summary.base import DetectionSettings
from .summary.overview import Overview
from .uploads import DetectionFiles

_START = 50_000


def _is_boxes(source: Source, limits: Limits) -> bool:
    """Where a format has no sure sign, as bare numbers have none, the file must look like a table of boxes."""
    start = source.data[:_START]
    file_format = format_of([Member(PurePosixPath(source.name), start)])
    if file_format in (COCO, COCO_RESULTS):
        return bool(
            re.search(rb'"(image_id|file_name)"', start) and re.search(rb'"(category_id|categories|height)"', start)
        )
    if file_format is VOC:
        return bool(re.search(rb"<annotation[\s>]", start[:1000]))
    if file_format not in (TABLE, TEXT, VOC_KIT, MOT, VISDRONE, RETINANET, UNKNOWN_JSON):
        return True
    with suppress(InputError):
        content = glimpse(source, limits)
        return content is not None and holds_boxes(as_table(content, limits))
    return False


def _recognises(source: Source, limits: Limits) -> bool:
    """A file of boxes, or a zip of those."""
    if not is_archive(source):
        return _is_boxes(source, limits)
    names = [name for name in zip_names(source.name, source.data) if not IMAGE_FILE.search(name) and name[-1:] != "/"]
    starts = zip_starts(source.name, source.data, [names[place] for place in spread(len(names), 8)], _START)
    return any(_is_boxes(start, limits) for start in starts)


def _weight(boxes: DetectionData) -> float:
    own = 400 * len(boxes.found.score) + 400 * len(boxes.truth.image) + 200 * len(boxes.images)
    return own + sum(_weight(mend.boxes) / 2 for mend in boxes.corrections)


def _weigh(detectors: Detectors) -> float:
    return sum(map(_weight, detectors.models)) + detectors.models[0].image_store.nbytes


DETECTION = Kind(
    "boxes",
    "boxes",
    "the boxes, with their classes and scores and the pictures' names, but no pictures",
    "detection",
    "detection",
    _recognises,
    DetectionFiles,
    lambda detectors: Overview(detectors.models[-1], DetectionSettings()),
    pack_detectors,
    unpack_detectors,
    _weigh,
    format=2,
    notes=lambda detectors: [note for boxes in detectors.models for note in boxes.findings],
)
