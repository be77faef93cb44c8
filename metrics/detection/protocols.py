"""How each tool gets from detections to mAP, declared as independent rules."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

from ..core.arrays import Array, as_float
from ..core.errors import InputError, check_choice, check_whole
from ..core.text import quoted
from .areas import AllPointArea, Area, SampledArea, TrapezoidArea
from .data import DetectionData
from .geometry.declaration import OverlapRules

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

MOST_SIZES = 9


def size_ranges(sides: Sequence[float]) -> tuple[SizeRange, ...]:
    """Return the ranges that these sides in pixels divide objects into, as 32 and 96 do for COCO."""
    edges = [0.0, *(as_float(side, "A size") for side in sides), math.inf]
    if not 0 < len(sides) <= MOST_SIZES or not all(low < high for low, high in pairwise(edges)) or edges[-2] > 1e9:
        given = quoted(",".join(f"{side:g}" for side in edges[1:-1]))
        raise InputError(f"Sizes are up to {MOST_SIZES} rising sides in pixels, as in 16,32; got {given}.")
    ranges = []
    for low, high in pairwise(edges):
        if high == math.inf:
            words = f"beyond {low:g} px"
        else:
            words = f"{low:g} to {high:g} px" if low else f"up to {high:g} px"
        ranges.append(SizeRange(words, low**2, high**2, words))
    return tuple(ranges)


def sides_of(text: str) -> tuple[float, ...]:
    """Return the sides in a text such as 16,32, once they are checked."""
    try:
        sides = tuple(float(word) for word in text.replace(",", " ").split())
    except ValueError:
        raise InputError(f"{quoted(text)} is not a list of sizes. Give sides in pixels, as in 16,32.") from None
    if sides:
        size_ranges(sides)
    return sides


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
    caps_whole_image: bool = False
    """Whether that many are kept for each image instead, over all its classes."""
    exceeds: bool = False
    """Whether an overlap must be above the threshold, rather than reach it."""
    ignores_unverified: bool = False
    """Whether a detection is ignored if nobody looked for its class on its image."""
    ignores_partly_labelled: bool = False
    """Whether an unmatched detection is ignored if not every object of its class is labelled on its image."""
    prob_iou: bool = False
    area_from_box: bool = False
    even_sigmas: bool = False
    ignores_unlabelled: bool = True
    """As in ``OverlapRules``."""
    overlap: str = "IoU"
    """What the overlap is called."""
    caveat: str = ""
    """What its users should know about it, for the shape that it is applied to."""
    usual_for: tuple[str, ...] = ("box", "mask")
    """The shapes for which it is listed. It can be asked for with any."""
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

    @property
    def map_name(self) -> str:
        """What the field calls its mAP: mAP50 at an IoU threshold of 0.5, or mAP50-95 over the ten."""
        if len(self.ious) == 1:
            return f"mAP{100 * self.ious[0]:.10g}"
        return "mAP50-95"

    @property
    def is_federated(self) -> bool:
        """Whether it needs to know which classes were looked for on each image."""
        return self.ignores_unverified or self.ignores_partly_labelled

    @property
    def cap_words(self) -> str:
        return "each image" if self.caps_whole_image else "each image and class"

    def overlap_rules(self, in_pixels: bool = True) -> OverlapRules:
        """Return what it says about measuring overlap. A pixel can be added only to lengths that are in pixels."""
        return OverlapRules(
            plus_one=self.plus_one and in_pixels,
            prob_iou=self.prob_iou,
            area_from_box=self.area_from_box,
            even_sigmas=self.even_sigmas,
            ignores_unlabelled=self.ignores_unlabelled,
        )

    def at(self, iou: float) -> "Protocol":
        """Return the protocol with this one IoU threshold, and without the numbers by size."""
        return replace(self, ious=(iou,), sizes=False)


_ELEVEN_POINT = "the mean interpolated precision at 11 recall levels (11-point interpolated AP)"
_COCO = Protocol(
    key="coco",
    title="COCO",
    area=SampledArea(
        "the mean interpolated precision at 101 recall levels (101-point interpolated AP)",
        convention="coco101",
        grid="float",
    ),
    used_by="pycocotools",
    last_of_equals=True,
    crowds="regions",
    max_detections=100,
    sizes=True,
    usual_for=("box", "mask", "keypoints", "rotated"),
)
_VOC10 = Protocol(
    key="voc10",
    title="VOC 2010+",
    area=AllPointArea("the area under the interpolated precision (all-point interpolated AP)"),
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
        _COCO,
        replace(
            _VOC10,
            key="voc07",
            title="VOC 2007",
            area=SampledArea(_ELEVEN_POINT, convention="voc07", grid="matlab"),
            used_by="the PASCAL VOC kit, before 2010",
        ),
        _VOC10,
        Protocol(
            key="ultralytics",
            title="Ultralytics",
            area=TrapezoidArea(
                "the trapezoid area under the interpolated precision, up to the last recall reached", drops=True
            ),
            used_by="Ultralytics, from 8.4.176",
            usual_for=_COCO.usual_for,
            drops_repeats=True,
        ),
        Protocol(
            key="yolov5",
            title="YOLOv5",
            area=TrapezoidArea(
                "the trapezoid area under the interpolated precision, "
                "carried on to recall 1 even if that is never reached",
                drops=False,
            ),
            used_by="YOLOv5, and Ultralytics up to 8.4.36",
            best_only=True,
            drops_repeats=True,
        ),
        replace(
            _COCO,
            key="lvis",
            title="LVIS",
            used_by="the LVIS API",
            max_detections=300,
            caps_whole_image=True,
            ignores_unverified=True,
            ignores_partly_labelled=True,
            lower_recall_caps=(),
            usual_for=("box", "mask"),
        ),
        replace(
            _VOC10,
            key="dota",
            title="DOTA",
            area=SampledArea(_ELEVEN_POINT, convention="voc07", grid="float"),
            used_by="the DOTA kit",
            plus_one=False,
            exceeds=True,
            usual_for=("rotated",),
        ),
    )
}
"""As they are for boxes."""

_COARSE_MASKS = (
    "Ultralytics scores masks at a lower resolution than their images', which files cannot reproduce. "
    "These are its rules at full resolution, so its own number will differ a little."
)
_FOR_SHAPE: dict[tuple[str, str], dict[str, Any]] = {
    ("coco", "keypoints"): {"max_detections": 20, "size_ranges": _COCO_SIZES[1:], "lower_recall_caps": ()},
    ("ultralytics", "keypoints"): {"area_from_box": True, "even_sigmas": True, "ignores_unlabelled": False},
    ("ultralytics", "mask"): {"caveat": _COARSE_MASKS},
    ("yolov5", "mask"): {"caveat": _COARSE_MASKS},
    ("ultralytics", "rotated"): {
        "prob_iou": True,
        "caveat": "Ultralytics compares rotated boxes by ProbIoU, which is far more generous than their polygons' IoU.",
    },
}
"""How a protocol's rules differ for a shape."""


def protocol_of(key: str, iou: float | None = None, max_detections: int | None = None, shape: str = "box") -> Protocol:
    """Return a protocol for one shape, with the IoU threshold and the cap that a user gave, once they are checked."""
    check_choice(key, PROTOCOLS, "protocol")
    protocol = replace(PROTOCOLS[key], **_FOR_SHAPE.get((key, shape), {}))
    if shape != "box":
        protocol = replace(protocol, plus_one=False)
    if shape == "keypoints":
        protocol = replace(protocol, overlap="OKS")
    if iou is not None:
        if not isinstance(iou, Real) or not 0 < iou <= 1:
            raise InputError(f"The IoU must be above 0 and at most 1, such as 0.5; got {quoted(iou)}.")
        protocol = replace(protocol, ious=(float(iou),))
    if max_detections is not None:
        check_whole(max_detections, "The number of detections kept", 1)
        protocol = replace(protocol, max_detections=max_detections)
    return protocol


def protocol_for(
    data: DetectionData, key: str = "", iou: float | None = None, max_detections: int | None = None
) -> Protocol:
    """Return a protocol for this data, or refuse one that cannot score it. Without a key it is the data's own."""
    is_federated = data.detections.coverage is not None
    if not key:
        key = "lvis" if is_federated and data.geometry.key in PROTOCOLS["lvis"].usual_for else "coco"
    protocol = protocol_of(key, iou, max_detections, data.geometry.key)
    if protocol.is_federated and not is_federated:
        raise InputError(
            f"The {protocol.title} protocol needs ground truth whose images have 'neg_category_ids'. "
            "This has none, so choose another protocol."
        )
    data.geometry.check(protocol.overlap_rules())
    return protocol


def usual_protocols(data: DetectionData) -> list[str]:
    """Return the keys of the protocols that are used for such data and can score it, the data's own first."""
    shape = data.geometry.key
    if not any(shape in protocol.usual_for for protocol in PROTOCOLS.values()):
        shape = "box"
    keys = []
    for key, protocol in PROTOCOLS.items():
        if shape in protocol.usual_for:
            with suppress(InputError):
                keys.append(protocol_for(data, key).key)
    return sorted(keys, key=lambda key: key != "lvis")
