"""Which parts of the data are hard?"""

from ui.detection.classes import show_classes_and_sizes
from ui.retrieval.mistakes import show_query_classes
from ui.scores.classes import show_classes
from ui.shell.frame import frame

BODIES = {"scores": show_classes, "detection": show_classes_and_sizes, "search": show_query_classes}

with frame("classes") as page:
    BODIES[page.place.kind](page)
