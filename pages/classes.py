"""Which parts of the data are hard?"""

from ui.detection.classes import show_classes_and_sizes
from ui.retrieval.mistakes import show_search_classes
from ui.scores.classes import show_classes
from ui.shell.frame import frame

with frame("classes") as page:
    {"scores": show_classes, "detection": show_classes_and_sizes, "search": show_search_classes}[page.place.kind](page)
