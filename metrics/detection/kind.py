"""The declaration of detection."""

import re
from contextlib import suppress

from ..album import PICTURE
from ..core.arrays import spread
from ..core.errors import InputError
from ..core.limits import Limits
from ..kind import Kind
from ..scores.read.boxes import holds_boxes
from ..tables.forms import as_table, glimpse
from ..tables.members import is_archive
from ..tables.source import Source, zip_names, zip_starts
from .boxes import Boxes, Detectors
from .packing import pack_detectors, unpack_detectors
from .read.files import DetectionFiles
from .summary.base import Settings
from .summary.overview import Overview

_START = 50_000
_SIGNS = (
    rb"\s*+(<\?xml[^>]*+>\s*+)?<annotations?[\s>]",
    rb'(?s)\s*+[\[{](?=.*?"(image_id|file_name|shape_type)")(?=.*?"(category_id|categories|height|points)")',
)


def _is_boxes(source: Source, limits: Limits) -> bool:
    if any(re.match(sign, source.data[:_START].removeprefix(b"\xef\xbb\xbf")) for sign in _SIGNS):
        return True
    with suppress(InputError):
        return (content := glimpse(source, limits)) is not None and holds_boxes(as_table(content, limits))
    return False


def _recognises(source: Source, limits: Limits) -> bool:
    """VOC's or CVAT's XML, COCO's or LabelMe's JSON, or a table of boxes; or a zip of those."""
    if not is_archive(source):
        return _is_boxes(source, limits)
    names = [name for name in zip_names(source.name, source.data) if not PICTURE.search(name) and name[-1:] != "/"]
    starts = zip_starts(source.name, source.data, [names[place] for place in spread(len(names), 8)], _START)
    return any(_is_boxes(start, limits) for start in starts)


def _weight(boxes: Boxes) -> float:
    own = 400 * len(boxes.found.score) + 400 * len(boxes.truth.image) + 200 * len(boxes.images)
    return own + sum(_weight(mend.boxes) / 2 for mend in boxes.mends)


def _weigh(detectors: Detectors) -> float:
    return sum(map(_weight, detectors.models)) + detectors.models[0].album.nbytes


DETECTION = Kind(
    "boxes",
    "boxes",
    "the boxes, with their classes and scores and the pictures' names, but no pictures",
    "detection",
    "detection",
    _recognises,
    DetectionFiles,
    lambda detectors: Overview(detectors.models[-1], Settings()),
    pack_detectors,
    unpack_detectors,
    _weigh,
    format=2,
    notes=lambda detectors: [note for boxes in detectors.models for note in boxes.findings],
)
