"""mAP for an object detector, with its curve, its classes, and one image judged."""

from ui.detection.overview import show_overview
from ui.shell.frame import frame

with frame("detection") as page:
    show_overview(page)
