"""Where should the threshold be?"""

from ui.detection.confidence import show_confidence
from ui.scores.choosing import show_threshold
from ui.shell.frame import frame

BODIES = {"scores": show_threshold, "detection": show_confidence}

with frame("threshold") as page:
    BODIES[page.place.kind](page)
