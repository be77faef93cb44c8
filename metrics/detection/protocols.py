"""How each tool gets from boxes to mAP, declared as independent rules."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Literal

import numpy as np

from ..core.conventions import Rises
from ..core.errors import InputError, check_choice, check_whole, quoted

_TEN = tuple(np.linspace(0.5, 0.95, 10).tolist())
_RECALLS = np.linspace(0, 1, 101)


def _convention(key: str, grid: str, rises: Rises, false_alarms: int) -> float:
    return rises.ap(key, grid)


def _joined(drops: bool, rises: Rises, false_alarms: int) -> float:
    """Trapezoids under the envelope's points, joined by straight lines and sampled at 101 recalls."""
    if not (found := len(rises.tp)):
        return 0.0
    recall = rises.tp / rises.total
    before = np.maximum(rises.precision_before, rises.envelope)
    x = np.column_stack([np.append(0, recall[:-1]), recall]).ravel()
    y = np.column_stack([before, rises.envelope]).ravel()
    x = np.append(x, [recall[-1], recall[-1] if drops else 1, 1])
    y = np.append(y, [found / (found + false_alarms), 0, 0])
    return float(np.trapezoid(np.interp(_RECALLS, x, y), _RECALLS))


@dataclass(frozen=True)
class Protocol:
    key: str
    title: str
    area: Callable[[Rises, int], float]
    """A class's AP, from where its recall rises and from all its false alarms."""
    area_words: str
    ious: tuple[float, ...] = _TEN
    plus_one: bool = False
    """Whether a side's length counts the pixels at both ends."""
    best_only: bool = False
    """Whether a detection is false when its best box is taken, rather than trying the next."""
    last_of_equals: bool = False
    ignores_difficult: bool = False
    crowds: Literal["regions", "difficult", "removed"] = "removed"
    kept: int | None = None
    """Detections for each picture and class."""
    sizes: bool = False
    """Whether it also gives AP by size, and recall."""

    @property
    def iou_words(self) -> str:
        return f"{self.ious[0]:g}" if len(self.ious) == 1 else "0.50, 0.55, …, 0.95"


_VOC10 = Protocol(
    "voc10",
    "VOC 2010+",
    partial(_convention, "voc10", "exact"),
    "the whole area under the envelope",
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
            partial(_convention, "coco101", "float"),
            "the mean of the envelope at 101 recalls",
            last_of_equals=True,
            crowds="regions",
            kept=100,
            sizes=True,
        ),
        replace(
            _VOC10,
            key="voc07",
            title="VOC 2007",
            area=partial(_convention, "voc07", "matlab"),
            area_words="the mean of the envelope at 11 recalls",
        ),
        _VOC10,
        Protocol(
            "ultralytics", "Ultralytics", partial(_joined, True), "trapezoids under the envelope, to the last recall"
        ),
        Protocol(
            "yolov5",
            "YOLOv5",
            partial(_joined, False),
            "trapezoids under the envelope, and under a line from its end to recall 1",
            best_only=True,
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
