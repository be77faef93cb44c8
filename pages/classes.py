"""Which parts of the data are hard?"""

from ui.detection.classes import show_classes_and_sizes
from ui.scores.classes import show_classes
from ui.shell.frame import frame

with frame("classes") as page:
    {"scores": show_classes, "detection": show_classes_and_sizes}[page.place.kind](page)
