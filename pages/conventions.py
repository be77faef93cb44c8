"""Why do two tools disagree?"""

from ui.detection.protocols import show_protocols
from ui.retrieval.overview import show_every_map
from ui.scores.disagreement import show_conventions
from ui.shell.frame import frame

BODIES = {"scores": show_conventions, "detection": show_protocols, "search": show_every_map}

with frame("conventions") as page:
    BODIES[page.place.kind](page)
