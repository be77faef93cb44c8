"""The declaration of detection."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from ..core.arrays import spread
from ..core.errors import InputError
from ..core.limits import Limits
from ..image_store import IMAGE_FILE
from ..kind import Kind
from ..scores.read.boxes import holds_boxes
from ..tables.forms import as_table, glimpse
from ..tables.members import Member, is_archive
from ..tables.source import Source, zip_names, zip_starts
from . import packing
from .data import DetectionData, Detectors
from .packing import pack_detectors, unpack_detectors
from .read.formats import format_of
from .read.formats.coco import COCO, COCO_RESULTS
from .read.formats.headerless import MOT, RETINANET, VISDRONE
from .read.formats.table import TABLE
from .read.formats.text import TEXT, VOC_KIT
from .read.formats.unknown_json import UNKNOWN_JSON
from .read.formats.xml import VOC
from .summary.base import DetectionSettings
from .summary.overview import Overview
from .uploads import DetectionFiles

_START = 50_000
"""Bytes of a file that are looked at to recognise it."""
_BYTES_AN_INSTANCE = 368
"""Apart from its shape."""


def _is_boxes(source: Source, limits: Limits) -> bool:
    """Return whether a file surely holds boxes.

    Where a format has no sure sign, as bare numbers have none, the file must look like a table of boxes.
    """
    start = source.data[:_START]
    file_format = format_of([Member(PurePosixPath(source.name), start)])
    if file_format in (COCO, COCO_RESULTS):
        names_images = re.search(rb'"(image_id|file_name)"', start)
        return bool(names_images and re.search(rb'"(category_id|categories|height)"', start))
    if file_format is VOC:
        return bool(re.search(rb"<annotation[\s>]", start[:1000]))
    if file_format not in (TABLE, TEXT, VOC_KIT, MOT, VISDRONE, RETINANET, UNKNOWN_JSON):
        return True
    with suppress(InputError):
        content = glimpse(source, limits)
        return content is not None and holds_boxes(as_table(content, limits))
    return False


def _recognises(source: Source, limits: Limits) -> bool:
    """Return whether a source is a file of boxes, or a zip of those."""
    if not is_archive(source):
        return _is_boxes(source, limits)
    names = zip_names(source.name, source.data)
    files = [name for name in names if not IMAGE_FILE.search(name) and not name.endswith("/")]
    sample = [files[position] for position in spread(len(files), 8)]
    starts = zip_starts(source.name, source.data, sample, _START)
    return any(_is_boxes(start, limits) for start in starts)


def _bytes_needed(data: DetectionData) -> float:
    """Return roughly the memory that one detector takes, with the results that will be kept on it."""
    own = 200 * len(data.images)
    for instances in (data.detections, data.truth):
        own += _BYTES_AN_INSTANCE * len(instances) + instances.shapes.nbytes
        own += sum(shapes.nbytes + _BYTES_AN_INSTANCE * len(shapes) for shapes in instances.other_shapes.values())
    return own + sum(_bytes_needed(correction.data) / 2 for correction in data.corrections)


def _weigh(detectors: Detectors) -> float:
    return sum(map(_bytes_needed, detectors.models)) + detectors.models[0].image_store.nbytes


DETECTION = Kind(
    key="boxes",
    holds="boxes",
    shares="the boxes and other shapes, with their classes and scores and the images' names, but no images",
    page="detection",
    command="detection",
    recognises=_recognises,
    files=DetectionFiles,
    summarise=lambda detectors: Overview(detectors.models[-1], DetectionSettings()),
    pack=pack_detectors,
    unpack=unpack_detectors,
    weigh=_weigh,
    format=2,
    format_of=packing.format_of,
    notes=lambda detectors: [note for data in detectors.models for note in data.findings],
)
