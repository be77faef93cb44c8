"""How each tool gets from boxes to mAP, declared as independent rules."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal

import numpy as np

from ..core.errors import InputError, check_choice, check_whole, quoted
from .areas import AllPointArea, Area, SampledArea, TrapezoidArea

_TEN = tuple(np.linspace(0.5, 0.95, 10).tolist())


@dataclass(frozen=True)
class Protocol:
    key: str
    title: str
    area: Area
    used_by: str
    ious: tuple[float, ...] = _TEN
    plus_one: bool = False
    """Whether a side's length counts the pixels at both ends."""
    best_only: bool = False
    """Whether a detection is false when its best box is taken, rather than trying the next."""
    last_of_equals: bool = False
    ignores_difficult: bool = False
    crowds: Literal["regions", "difficult", "removed"] = "removed"
    drops_repeats: bool = False
    """Whether a label that repeats another exactly is dropped."""
    kept: int | None = None
    """Detections for each picture and class."""
    sizes: bool = False
    """Whether it also gives AP by size, and recall."""

    @property
    def iou_words(self) -> str:
        return f"{self.ious[0]:g}" if len(self.ious) == 1 else "0.50, 0.55, …, 0.95"

    def at(self, iou: float) -> "Protocol":
        """With this one IoU, and without the numbers by size."""
        return replace(self, ious=(iou,), sizes=False)


_VOC10 = Protocol(
    "voc10",
    "VOC 2010+",
    AllPointArea("the whole area under the envelope"),
    "the PASCAL VOC kit, from 2010",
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
            "coco",
            "COCO",
            SampledArea("the mean of the envelope at 101 recalls", "coco101", "float"),
            "pycocotools",
            last_of_equals=True,
            crowds="regions",
            kept=100,
            sizes=True,
        ),
        replace(
            _VOC10,
            key="voc07",
            title="VOC 2007",
            area=SampledArea("the mean of the envelope at 11 recalls", "voc07", "matlab"),
            used_by="the PASCAL VOC kit, before 2010",
        ),
        _VOC10,
        Protocol(
            "ultralytics",
            "Ultralytics",
            TrapezoidArea("the area under the envelope's joined points, up to the last recall reached", drops=True),
            "Ultralytics, from 8.4.176",
            drops_repeats=True,
        ),
        Protocol(
            "yolov5",
            "YOLOv5",
            TrapezoidArea(
                "the area under the envelope and a line from its end to recall 1, which credits recall never reached",
                drops=False,
            ),
            "YOLOv5, and Ultralytics up to 8.4.36",
            best_only=True,
            drops_repeats=True,
        ),
    )
}


def protocol_of(key: str, iou: float | None = None, max_detections: int | None = None) -> Protocol:
    check_choice(key, PROTOCOLS, "protocol")
    protocol = PROTOCOLS[key]
    if iou is not None:
        if not isinstance(iou, Real) or not 0 < iou <= 1:
            raise InputError(f"The IoU must be above 0 and at most 1, such as 0.5; got {quoted(iou)}.")
        protocol = replace(protocol, ious=(float(iou),))
    if max_detections is not None:
        check_whole(max_detections, "The number of detections kept", 1)
        protocol = replace(protocol, kept=max_detections)
    return protocol
