"""The settings of the pages about a detector."""

import math
from dataclasses import dataclass

from metrics.core.thresholds import RULES
from metrics.detection.errors import KINDS
from metrics.detection.geometry import GEOMETRIES
from metrics.detection.protocols import PROTOCOLS
from ui.settings.fields import KindSettings, choice, number

DETECTION_SOURCES = {
    "simulated": "Simulated detector",
    "handwriting": "Sample: handwriting",
    "upload": "Your files",
    "link": "From the shared link",
}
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
    ),
)


@dataclass(frozen=True)
class DetectionView:
    """Which detections are shown, and under which protocol."""

    boxes: str = choice("simulated", DETECTION_SOURCES)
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
