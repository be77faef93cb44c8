"""Every format of boxes, and how a file's is recognised."""

import re
from collections.abc import Sequence
from contextlib import suppress

from ....core.arrays import spread
from ....core.errors import InputError
from ....tables.members import Member
from ....tables.source import utf8
from .coco import COCO, COCO_RESULTS
from .declaration import Format, Sample
from .dota import DOTA, DOTA_RESULTS
from .headerless import KERAS, KITTI, MOT, RETINANET, VISDRONE
from .label_studio import LABEL_STUDIO
from .nested import CREATE_ML, DARKNET, HUGGING_FACE, LABELME, ROBOFLOW, ULTRALYTICS
from .table import TABLE
from .text import TEXT, VOC_KIT
from .unknown_json import UNKNOWN_JSON
from .xml import CVAT, VOC

FORMATS = (
    CVAT,
    VOC,
    LABELME,
    LABEL_STUDIO,
    CREATE_ML,
    DARKNET,
    HUGGING_FACE,
    COCO,
    ULTRALYTICS,
    COCO_RESULTS,
    ROBOFLOW,
    UNKNOWN_JSON,
    VOC_KIT,
    DOTA_RESULTS,
    DOTA,
    KITTI,
    VISDRONE,
    MOT,
    KERAS,
    RETINANET,
    TEXT,
    TABLE,
)
"""The first that recognises a file reads it, so the particular come before the general."""

_START = 60_000
_BINARY = re.compile(rb"PK|PAR1|ARROW1|FEA1|\xd0\xcf")
_FILES_SAMPLED = 24


def _start_as_text(member: Member, encoding: str | None) -> bytes:
    start = member.start(_START)
    if _BINARY.match(start):
        return b""
    is_cut = len(start) == _START
    if start.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in start:
        with suppress(InputError):
            start = utf8(member.path.name, start, encoding)[0]
    # Any other encoding has ASCII's keys, numbers and separators, which is all that is looked at.
    start = start.removeprefix(b"\xef\xbb\xbf").replace(b"\r", b"\n")
    start = re.sub(rb"^\s*+```\w*+", b"", start)  # as when it was copied from a chat
    if is_cut and b"\n" in start and not re.match(rb"\s*+[\[{<]", start):
        return start.rpartition(b"\n")[0]
    return start


def sample_of(members: Sequence[Member]) -> list[Member]:
    """A few of the files, from first to last."""
    return [members[place] for place in spread(len(members), _FILES_SAMPLED)]


def format_of(members: Sequence[Member], encoding: str | None = None) -> Format:
    """The format of a file; or that of a folder's text files, by a few lines from each of several."""
    some = sample_of(members)
    starts = [_start_as_text(member, encoding) for member in some]
    if len(members) > 1:
        starts = [b"\n".join(start.split(b"\n", 20)[:20]) for start in starts]
    sample = Sample(str(members[0].path), b"\n".join(starts))
    return next(one for one in FORMATS if one.recognises(sample))
