"""Is one really better than another?"""

from ui.detection.comparing import show_detectors
from ui.retrieval.comparing import show_runs
from ui.scores.comparing import show_models
from ui.shell.frame import frame

BODIES = {"scores": show_models, "detection": show_detectors, "search": show_runs}

with frame("compare") as page:
    BODIES[page.place.kind](page)
