"""How each tool gets from detections to mAP, declared as independent rules."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal, NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError, check_choice, check_whole, quoted
from .areas import AllPointArea, Area, SampledArea, TrapezoidArea

_TEN_IOUS = tuple(np.linspace(0.5, 0.95, 10).tolist())


class SizeRange(NamedTuple):
    """A range of areas, in square pixels, for which AP and recall are also given."""

    name: str
    low: float
    high: float
    words: str

    def holds(self, area: Array) -> Array:
        """Return which areas are in the range. As in pycocotools, one on a boundary is in the ranges on both sides."""
        return (self.low <= area) & (area <= self.high)


_COCO_SIZES = (
    SizeRange("small", 0, 32**2, "up to 32 × 32 pixels"),
    SizeRange("medium", 32**2, 96**2, "up to 96 × 96"),
    SizeRange("large", 96**2, math.inf, "beyond 96 × 96"),
)


@dataclass(frozen=True)
class Protocol:
    """One tool's rules for matching detections and for measuring the area under their curve."""

    key: str
    title: str
    area: Area
    used_by: str
    ious: tuple[float, ...] = _TEN_IOUS
    """The IoU thresholds, rising."""
    plus_one: bool = False
    """Whether a side's length counts the pixels at both ends."""
    best_only: bool = False
    """Whether a detection is a false positive when its best object is taken, rather than trying the next."""
    last_of_equals: bool = False
    """Whether a detection takes the last of the objects that it overlaps equally, rather than the first."""
    ignores_difficult: bool = False
    crowds: Literal["regions", "difficult", "removed"] = "removed"
    drops_repeats: bool = False
    """Whether a label that repeats another exactly is dropped."""
    max_detections: int | None = None
    """How many detections are kept for each image and class."""
    sizes: bool = False
    """Whether it also gives AP for each of ``size_ranges``, and recall for those and for ``recall_caps``."""
    size_ranges: tuple[SizeRange, ...] = _COCO_SIZES
    lower_recall_caps: tuple[int, ...] = (1, 10)
    """The recall caps below ``max_detections``, which is always the last."""

    @property
    def recall_caps(self) -> tuple[float, ...]:
        """The numbers of detections for each image and class at which mean recall is given: COCO's 1, 10 and 100."""
        highest = self.max_detections or math.inf
        lower = [cap for cap in self.lower_recall_caps if cap < highest]
        return (*lower, highest)

    @property
    def iou_words(self) -> str:
        if len(self.ious) == 1:
            return f"{self.ious[0]:g}"
        return "0.50, 0.55, …, 0.95"

    def at(self, iou: float) -> "Protocol":
        """Return the protocol with this one IoU threshold, and without the numbers by size."""
        return replace(self, ious=(iou,), sizes=False)


_VOC10 = Protocol(
    key="voc10",
    title="VOC 2010+",
    area=AllPointArea("the whole area under the envelope"),
    used_by="the PASCAL VOC kit, from 2010",
    ious=(0.5,),
    plus_one=True,
    best_only=True,
    ignores_difficult=True,
    crowds="difficult",
)
PROTOCOLS = {
    protocol.key: protocol
    for protocol in (
        Protocol(
            key="coco",
            title="COCO",
            area=SampledArea("the mean of the envelope at 101 recalls", convention="coco101", grid="float"),
            used_by="pycocotools",
            last_of_equals=True,
            crowds="regions",
            max_detections=100,
            sizes=True,
        ),
        replace(
            _VOC10,
            key="voc07",
            title="VOC 2007",
            area=SampledArea("the mean of the envelope at 11 recalls", convention="voc07", grid="matlab"),
            used_by="the PASCAL VOC kit, before 2010",
        ),
        _VOC10,
        Protocol(
            key="ultralytics",
            title="Ultralytics",
            area=TrapezoidArea(
                "the area under the envelope's joined points, up to the last recall reached", drops=True
            ),
            used_by="Ultralytics, from 8.4.176",
            drops_repeats=True,
        ),
        Protocol(
            key="yolov5",
            title="YOLOv5",
            area=TrapezoidArea(
                "the area under the envelope and a line from its end to recall 1, which credits recall never reached",
                drops=False,
            ),
            used_by="YOLOv5, and Ultralytics up to 8.4.36",
            best_only=True,
            drops_repeats=True,
        ),
    )
}


def protocol_of(key: str, iou: float | None = None, max_detections: int | None = None) -> Protocol:
    """Return the protocol of this key, with the IoU threshold and the cap that a user gave, once they are checked."""
    check_choice(key, PROTOCOLS, "protocol")
    protocol = PROTOCOLS[key]
    if iou is not None:
        if not isinstance(iou, Real) or not 0 < iou <= 1:
            raise InputError(f"The IoU must be above 0 and at most 1, such as 0.5; got {quoted(iou)}.")
        protocol = replace(protocol, ious=(float(iou),))
    if max_detections is not None:
        check_whole(max_detections, "The number of detections kept", 1)
        protocol = replace(protocol, max_detections=max_detections)
    return protocol
