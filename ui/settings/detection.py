"""The settings of the pages about a detector."""

import math
from dataclasses import dataclass

from metrics.core.thresholds import RULES
from metrics.detection.errors import KINDS
from metrics.detection.geometry import GEOMETRIES
from metrics.detection.protocols import PROTOCOLS
from ui.settings.fields import KindSettings, choice, number

DETECTION_SOURCES = {
    "drone": "Sample: drone images",
    "simulated": "Simulated scenes",
    "handwriting": "Sample: handwriting",
    "upload": "Your files",
    "link": "From the shared link",
}
LOOKS = {"errors": "Kinds of error", "images": "Every image", "labels": "Likely label errors"}
IMAGE_ORDERS = ("errors", "fp", "fn", "name")
SCOPE_SETTINGS = ("images_where", "merge", "ignore_class", "class_agnostic", "image_unit", "slice_by", "choose_images")
"""Those that name classes or metadata, and so can stay when another detector joins the same ground truth."""
DETECTION_SETTINGS = KindSettings(
    "boxes",
    (
        "detector",
        "shape",
        "label",
        "picture",
        "box",
        "confidence",
        "actual",
        "said",
        "error_page",
        "cell_page",
        "find_boxes",
        "image_slice",
        "image_page",
        "opened",
        "beside",
        "suspect_page",
        *SCOPE_SETTINGS,
    ),
)


@dataclass(frozen=True)
class DetectionView:
    """Which detections are shown, and under which protocol."""

    boxes: str = choice("drone", DETECTION_SOURCES)
    scenes: int = number(60, 1, 5000, int)
    loose: float = number(0.3, 0, 1)
    confused: float = number(0.1, 0, 1)
    duplicates: float = number(0.15, 0, 1)
    false_alarms: float = number(0.3, 0, 1)
    misses: float = number(0.1, 0, 1)
    shape: str = choice("", GEOMETRIES)
    """Which of the data's shapes is scored; or which one the simulated detector makes."""
    protocol: str = choice("", PROTOCOLS)
    """Without one, the data's own."""
    iou: float = number(0.5, 0.05, 0.95)
    max_detections: int | None = number(None, 1, 1e9, int)
    confidence: float | None = number(None, -math.inf, math.inf)
    """Set by hand. Without it ``confidence_rule`` chooses, with the targets of /threshold."""
    confidence_rule: str = choice("f", RULES)
    detector: str = ""
    label: str = ""
    picture: str = ""
    box: int = number(1, 1, 1e15, int)
    bridge: str = choice("", (*PROTOCOLS, *GEOMETRIES))
    own_ious: bool = False
    find_boxes: str = ""
    error: str = choice("", (*KINDS, "all"))
    error_page: int = number(1, 1, 1e15, int)
    actual: str = ""
    said: str = ""
    cell_page: int = number(1, 1, 1e15, int)
    # Which images and classes count. Those that are lists have an entry on each line.
    images_where: str = ""
    merge: str = ""
    ignore_class: str = ""
    class_agnostic: bool = False
    image_unit: str = ""
    # /classes
    slice_by: str = ""
    sizes: str = ""
    # /threshold
    per_class: bool = False
    choose_images: str = ""
    ship: bool = False
    """Whether /threshold and /compare show the brief."""
    # /mistakes
    look: str = choice("errors", LOOKS)
    image_order: str = choice("errors", IMAGE_ORDERS)
    image_error: str = choice("", KINDS)
    image_slice: str = ""
    image_page: int = number(1, 1, 1e15, int)
    opened: int = number(0, 0, 1e15, int)
    """Which of the listed images is at full size, from 1."""
    beside: str = ""
    suspect_page: int = number(1, 1, 1e15, int)
    label_errors: str = ""
    model_errors: str = ""
    """The keys of the suspect labels that are marked either way, with a full stop between them."""
